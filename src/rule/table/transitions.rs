//! Parses the `@TABLE` section of a Golly rule file into a [`Matcher`].
//!
//! ```text
//! n_states:3                 # Settings
//! neighborhood:vonNeumann
//! symmetries:rotate4
//! var a={1,2}                # Variables, each a set of states
//! var b={0,1,2}
//! 0,a,0,0,b,a                # Transitions: the cell, its neighbors, and its next state
//! 100002                     # With at most 10 states, digits need no commas
//! ```
//!
//! The *inputs* of a transition are the cell and its neighbors, and its *result* is the next state.
//! A variable that appears once in a transition, like `b` above, matches any of its states. A
//! variable that appears more than once, like `a`, is *bound*: it has the same state everywhere in
//! that transition. The parser expands a line into one [`Transition`] for each combination of
//! values of its bound variables, so the matcher deals only with sets of states.

use super::matcher::{Matcher, StateSet, Transition};
use super::symmetry::{NEIGHBORHOODS, TableNeighborhood};
use super::{CompileLimits, parse_number, without_comment};
use crate::base::text::{Line, is_blank, malformed, quoted, strip_prefix_ignoring_case};
use crate::base::{Error, ErrorKind, HashMap, Limit, Result, bytes_per_entry, out_of_memory};
use crate::rule::State;

/// The prefixes of the neighborhood names that are in Golly's specification, but that Golly runs
/// only by emulation.
const EMULATED_PREFIXES: [&str; 3] = ["Margolus", "square4", "triangular"];

/// Parses and compiles the lines that follow a `@TABLE` heading.
pub(super) fn parse(lines: &[Line<'_>], compile_limits: CompileLimits<'_>) -> Result<Matcher> {
    let lines = lines.iter().filter(|line| !without_comment(line).is_empty());
    // The first pass reads the settings, and the second the variables and transitions. Only the
    // first word after a setting's colon counts.
    let mut settings = TableSettings::default();
    for line in lines.clone() {
        if let Some((key, value)) = without_comment(line).split_once(':') {
            settings.record(
                line,
                key.trim(),
                value.trim().split(is_blank).next().unwrap_or_default(),
            )?;
        }
    }
    // The transitions of a Margolus table contain colons, so they look like unknown settings.
    // Checking the neighborhood first gives such a table the more helpful error.
    let neighborhood = match settings.neighborhood {
        Some((line, name)) => Some((line, neighborhood_named(line, name)?)),
        None => None,
    };
    if let Some((line, key)) = settings.unknown {
        return Err(line.error(key, format!("a table has no setting {}", quoted(key))));
    }
    let (Some((states_line, states)), Some((neighborhood_line, neighborhood))) =
        (settings.states, neighborhood)
    else {
        return Err(malformed("a table must give its `n_states:` and its `neighborhood:`"));
    };
    let states = parse_number(states_line, states, 2..=256, "n_states")?;
    let (line, name) = settings.symmetry.unwrap_or((neighborhood_line, "none"));
    let symmetry = neighborhood.symmetry(name).ok_or_else(|| {
        let shown = quoted(name);
        let names = neighborhood.symmetry_names();
        line.error(
            name,
            format!("{} has no symmetry called {shown}; choose from {names}", neighborhood.name),
        )
    })?;
    let mut builder = TableBuilder::new(states, neighborhood, compile_limits);
    for line in lines.filter(|line| !without_comment(line).contains(':')) {
        let words = without_comment(line)
            .trim_end_matches(';')
            .split(|character: char| is_blank(character) || ",={}".contains(character));
        match &Vec::from_iter(words.filter(|word| !word.is_empty()))[..] {
            [var, name, values @ ..] if var.eq_ignore_ascii_case("var") => {
                builder.define_variable(line, name, values)
            }
            words => match without_comment(line).find(['{', '}', '=']) {
                Some(at) => Err(line.error(
                    &without_comment(line)[at..],
                    "a set of states must be given a name, by `var`",
                )),
                None => builder.add_transition(line, words),
            },
        }
        .map_err(|error| line.start.attach_to(error))?;
    }
    Matcher::new(
        states as usize,
        neighborhood.neighbors,
        symmetry,
        builder.sets,
        builder.transitions,
    )
}

/// Returns the neighborhood called `name`, in any case. `name` is a slice of `line`.
fn neighborhood_named(line: &Line<'_>, name: &str) -> Result<&'static TableNeighborhood> {
    NEIGHBORHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let shown = quoted(name);
        let names = NEIGHBORHOODS.map(|known| known.name).join(", ");
        if !EMULATED_PREFIXES.iter().any(|start| strip_prefix_ignoring_case(name, start).is_some()) {
            return line.error(name, format!("no neighborhood is called {shown}; choose from {names}"));
        }
        let cause = format!(
            "the neighborhood {shown} is not supported; Golly's RuleTableToTree.py makes a rule file that \
             emulates it in one of {names}"
        );
        line.position_of(name).attach_to(Error::new(ErrorKind::Unsupported, cause))
    })
}

/// A setting's line and its value, or `None` if the table lacks that setting.
type Setting<'a> = Option<(&'a Line<'a>, &'a str)>;

/// The `key:value` lines of a table, with their values not yet parsed.
#[derive(Default)]
struct TableSettings<'a> {
    states: Setting<'a>,
    neighborhood: Setting<'a>,
    symmetry: Setting<'a>,
    /// The first line with an unknown key, and that key.
    unknown: Setting<'a>,
}

impl<'a> TableSettings<'a> {
    /// Records one `key:value` line. Fails if an earlier line gave the key a different value.
    fn record(&mut self, line: &'a Line<'a>, key: &'a str, value: &'a str) -> Result<()> {
        let setting = match &*key.to_ascii_lowercase() {
            "n_states" => &mut self.states,
            "neighborhood" => &mut self.neighborhood,
            "symmetries" => &mut self.symmetry,
            _ => {
                self.unknown.get_or_insert((line, key));
                return Ok(());
            }
        };
        match setting.replace((line, value)) {
            Some((_, earlier)) if earlier != value => Err(line.error(
                value,
                format!(
                    "the table is ambiguous: its {key} is either {} or {}",
                    quoted(earlier),
                    quoted(value)
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// A set of states that a `var` line has named.
struct Variable {
    /// The states, in the order in which they are tried when the variable is bound.
    values: Vec<State>,
    /// The index of the same states in [`TableBuilder::sets`].
    set: u32,
}

/// Collects the variables and transitions of a table, line by line.
struct TableBuilder<'a> {
    states: u32,
    /// The number of inputs of each transition: the cell and its neighbors.
    inputs: usize,
    compile_limits: CompileLimits<'a>,
    variables: HashMap<&'a str, Variable>,
    /// The sets of states that transitions refer to by index. For each state `s`, set `s` holds
    /// only that state. The sets of the variables follow.
    sets: Vec<StateSet>,
    transitions: Vec<Transition>,
}

impl<'a> TableBuilder<'a> {
    fn new(
        states: u32,
        neighborhood: &TableNeighborhood,
        compile_limits: CompileLimits<'a>,
    ) -> Self {
        Self {
            states,
            inputs: neighborhood.neighbors.len() + 1,
            compile_limits,
            variables: HashMap::default(),
            sets: (0..states).map(|state| StateSet::of(&[state as State])).collect(),
            transitions: Vec::new(),
        }
    }

    /// Fails if adding `extra_transitions` would make the builder, together with the [`Matcher`]
    /// that will be made from it, exceed the memory limit.
    fn check_memory(&self, extra_transitions: u64) -> Result<()> {
        let states = u64::from(self.states);
        // A list that grows by doubling may take twice its length.
        let per_variable =
            2 * (size_of::<StateSet>() as u64 + states) + bytes_per_entry::<(&str, Variable)>();
        // The matcher's masks take one bit for each transition, input and state.
        let mask_bytes = (self.inputs as u64 * states).div_ceil(8);
        let per_transition = 2 * size_of::<Transition>() as u64 + mask_bytes;
        let transition_bytes =
            (self.transitions.len() as u64 + extra_transitions).saturating_mul(per_transition);
        self.compile_limits.check_memory(
            transition_bytes.saturating_add(self.variables.len() as u64 * per_variable),
        )
    }

    /// Parses `word` as a state. The caller has already checked that no variable has that name.
    fn parse_state(&self, line: &Line<'_>, word: &str) -> Result<State> {
        if !word.starts_with(|character: char| character.is_ascii_digit()) {
            return Err(line.error(word, format!("no variable {} is defined above", quoted(word))));
        }
        Ok(parse_number(line, word, 0..=self.states - 1, "a state")? as State)
    }

    /// Defines the variable `name` as the union of `words`, which are states or earlier variables.
    fn define_variable(&mut self, line: &Line<'_>, name: &'a str, words: &[&str]) -> Result<()> {
        let mut values = Vec::new();
        let mut set = StateSet::of(&[]);
        for word in words {
            let states = match self.variables.get(word) {
                Some(variable) => &variable.values[..],
                None => &[self.parse_state(line, word)?],
            };
            // Keep only the first occurrence of each state.
            values.extend(states.iter().filter(|&&state| set.insert(state)));
        }
        if values.is_empty() {
            return Err(line.error(name, format!("the variable {} has no states", quoted(name))));
        }
        // The number of variables has the same limit as the number of transitions. `sets` also
        // holds up to 256 sets of single states, which must not count toward it.
        self.compile_limits
            .limits
            .check(Limit::Transitions, (self.sets.len() as u64).saturating_sub(256))?;
        self.check_memory(0)?;
        self.variables.insert(name, Variable { values, set: self.sets.len() as u32 });
        self.sets.push(set);
        Ok(())
    }

    /// Parses the `words` of a transition, and adds one [`Transition`] for each combination of
    /// values of its bound variables.
    fn add_transition(&mut self, line: &Line<'_>, words: &[&str]) -> Result<()> {
        // Digits need no commas between them.
        let words = match words {
            [digits] if self.states <= 10 && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                Vec::from_iter((0..digits.len()).map(|at| &digits[at..=at]))
            }
            _ => words.to_vec(),
        };
        if words.len() != self.inputs + 1 {
            let wanted = self.inputs + 1;
            let found = words.len();
            let cause = format!("a transition here has {wanted} entries, but this has {found}");
            return Err(line.error(words.get(wanted).unwrap_or(&line.text()), cause));
        }
        let bound = self.bound_variables(&words);
        let mut entries = Vec::new();
        for (index, word) in words.iter().enumerate() {
            entries.push(
                match (bound.iter().position(|name| name == word), self.variables.get(word)) {
                    (Some(which), _) => TransitionEntry::Bound(which),
                    // The set that holds only state `s` has index `s`.
                    (_, Some(Variable { values, .. })) if values.len() == 1 => {
                        TransitionEntry::Set(values[0].into())
                    }
                    // The entry after the inputs is the result.
                    (_, Some(_)) if index == self.inputs => {
                        let cause = format!(
                            "the result {} is a variable that is not among the inputs, so it has \
                             no single value",
                            quoted(word)
                        );
                        return Err(line.error(word, cause));
                    }
                    (_, Some(variable)) => TransitionEntry::Set(variable.set),
                    (_, None) => TransitionEntry::Set(self.parse_state(line, word)?.into()),
                },
            );
        }
        let values = Vec::from_iter(bound.iter().map(|name| &self.variables[name].values));
        let combinations = values.iter().map(|values| values.len() as u64).product::<u64>();
        self.compile_limits
            .limits
            .check(Limit::Transitions, self.transitions.len() as u64 + combinations)?;
        self.check_memory(combinations)?;
        let combinations = usize::try_from(combinations).map_err(out_of_memory)?;
        self.transitions.try_reserve(combinations).map_err(out_of_memory)?;
        // `combination` is a mixed-radix number with one digit for each bound variable.
        for combination in 0..combinations {
            let set_index = |entry: &TransitionEntry| match *entry {
                TransitionEntry::Set(set) => set,
                TransitionEntry::Bound(which) => {
                    let stride: usize = values[..which].iter().map(|values| values.len()).product();
                    values[which][combination / stride % values[which].len()].into()
                }
            };
            // There is room for the cell and eight neighbors. A smaller neighborhood leaves the
            // rest unused.
            let mut inputs = [0; 9];
            for (input, entry) in inputs.iter_mut().zip(&entries[..self.inputs]) {
                *input = set_index(entry);
            }
            // The result is a set of one state, so its index is that state.
            let result = set_index(&entries[self.inputs]) as State;
            self.transitions.push(Transition { inputs, result });
        }
        Ok(())
    }

    /// Returns the variables that appear more than once in `words`, sorted by name.
    ///
    /// The order matters because, under a symmetry, several combinations of their values may match
    /// the same cell, and the first match wins. As in Golly, the variable that sorts first changes
    /// fastest.
    fn bound_variables<'w>(&self, words: &[&'w str]) -> Vec<&'w str> {
        let is_bound = |word: &&str| {
            self.variables.contains_key(word)
                && words.iter().filter(|other| *other == word).count() > 1
        };
        let mut bound = Vec::from_iter(words.iter().copied().filter(is_bound));
        bound.sort_unstable();
        bound.dedup();
        bound
    }
}

/// One input or the result of a transition, before bound variables are expanded.
enum TransitionEntry {
    /// A state or an unbound variable, as an index into [`TableBuilder::sets`].
    Set(u32),
    /// A bound variable, as an index into the list from [`TableBuilder::bound_variables`].
    Bound(usize),
}
