//! Reads a `@TABLE`: its settings, its variables and its transitions.

use super::matcher::{Matcher, StateSet, Transition};
use super::symmetry::{RINGS, Ring};
use super::{Room, content, number};
use crate::base::text::{Line, after, is_blank, malformed, quoted};
use crate::base::{Error, ErrorKind, HashMap, Limit, Result, bytes_per_entry, out_of_memory};
use crate::rule::State;

/// How the names start of the neighborhoods that Golly's specification has, but that Golly runs only by emulation.
const EMULATED: [&str; 3] = ["Margolus", "square4", "triangular"];

pub(super) fn parse(lines: &[Line<'_>], room: Room<'_>) -> Result<Matcher> {
    let lines = lines.iter().filter(|line| !content(line).is_empty());
    let mut settings = Settings::default();
    for line in lines.clone() {
        if let Some((key, value)) = content(line).split_once(':') {
            settings.take(
                line,
                key.trim(),
                value.trim().split(is_blank).next().unwrap_or_default(),
            )?;
        }
    }
    // The transitions of a Margolus table have colons, so the neighborhood is judged before any unknown setting.
    let ring = settings.ring.map(|(line, name)| Ok::<_, Error>((line, ring_named(line, name)?)));
    let ring = ring.transpose()?;
    if let Some((line, key)) = settings.unknown {
        return Err(line.error(key, format!("a table has no setting {}", quoted(key))));
    }
    let (Some((states_line, states)), Some((ring_line, ring))) = (settings.states, ring) else {
        return Err(malformed("a table must give its `n_states:` and its `neighborhood:`"));
    };
    let states = number(states_line, states, 2..=256, "n_states")?;
    let (line, name) = settings.symmetry.unwrap_or((ring_line, "none"));
    let symmetry = ring.symmetry(name).ok_or_else(|| {
        let (shown, names) = (quoted(name), ring.symmetry_names());
        line.error(
            name,
            format!("{} has no symmetry called {shown}; choose from {names}", ring.name),
        )
    })?;
    let mut table = Draft::new(states, ring, room);
    for line in lines.filter(|line| !content(line).contains(':')) {
        let words = content(line)
            .trim_end_matches(';')
            .split(|it: char| is_blank(it) || ",={}".contains(it));
        match &Vec::from_iter(words.filter(|word| !word.is_empty()))[..] {
            [var, name, values @ ..] if var.eq_ignore_ascii_case("var") => {
                table.define(line, name, values)
            }
            words => match content(line).find(['{', '}', '=']) {
                Some(at) => Err(line
                    .error(&content(line)[at..], "a set of states must be given a name, by `var`")),
                None => table.take_transition(line, words),
            },
        }
        .map_err(|error| line.start.mark(error))?;
    }
    Matcher::new(states as usize, ring.neighbors, symmetry, table.sets, table.transitions)
}

fn ring_named(line: &Line<'_>, name: &str) -> Result<&'static Ring> {
    RINGS.iter().find(|it| it.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let (shown, names) = (quoted(name), RINGS.map(|ring| ring.name).join(", "));
        if !EMULATED.iter().any(|start| after(name, start).is_some()) {
            return line.error(name, format!("no neighborhood is called {shown}; choose from {names}"));
        }
        let cause = format!(
            "the neighborhood {shown} is not supported; Golly's RuleTableToTree.py makes a rule file that \
             emulates it in one of {names}"
        );
        line.place_of(name).mark(Error::new(ErrorKind::Unsupported, cause))
    })
}

type Setting<'a> = Option<(&'a Line<'a>, &'a str)>;

#[derive(Default)]
struct Settings<'a> {
    states: Setting<'a>,
    ring: Setting<'a>,
    symmetry: Setting<'a>,
    /// The first key that is none of those.
    unknown: Setting<'a>,
}

impl<'a> Settings<'a> {
    fn take(&mut self, line: &'a Line<'a>, key: &'a str, value: &'a str) -> Result<()> {
        let setting = match &*key.to_ascii_lowercase() {
            "n_states" => &mut self.states,
            "neighborhood" => &mut self.ring,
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

struct Variable {
    /// In the order that they are tried, if it is bound.
    values: Vec<State>,
    set: u32,
}

struct Draft<'a> {
    states: u32,
    /// The cells of a transition, its result aside.
    inputs: usize,
    room: Room<'a>,
    variables: HashMap<&'a str, Variable>,
    /// First each state alone, then each variable's.
    sets: Vec<StateSet>,
    transitions: Vec<Transition>,
}

impl<'a> Draft<'a> {
    fn new(states: u32, ring: &Ring, room: Room<'a>) -> Self {
        Self {
            states,
            inputs: ring.neighbors.len() + 1,
            room,
            variables: HashMap::default(),
            sets: (0..states).map(|state| StateSet::of(&[state as State])).collect(),
            transitions: Vec::new(),
        }
    }

    /// Fails unless there is room for the draft with `more` transitions, and for the matcher that is made of it.
    fn require_room(&self, more: u64) -> Result<()> {
        let states = u64::from(self.states);
        // A list that grows by doubling may take twice its length.
        let per_variable =
            2 * (size_of::<StateSet>() as u64 + states) + bytes_per_entry::<(&str, Variable)>();
        let per_transition =
            2 * size_of::<Transition>() as u64 + (self.inputs as u64 * states).div_ceil(8);
        let transitions = (self.transitions.len() as u64 + more).saturating_mul(per_transition);
        self.room.require(transitions.saturating_add(self.variables.len() as u64 * per_variable))
    }

    fn state(&self, line: &Line<'_>, word: &str) -> Result<State> {
        if !word.starts_with(|it: char| it.is_ascii_digit()) {
            return Err(line.error(word, format!("no variable {} is defined above", quoted(word))));
        }
        Ok(number(line, word, 0..=self.states - 1, "a state")? as State)
    }

    fn define(&mut self, line: &Line<'_>, name: &'a str, words: &[&str]) -> Result<()> {
        let (mut values, mut set) = (Vec::new(), StateSet::of(&[]));
        for word in words {
            let more = match self.variables.get(word) {
                Some(variable) => &variable.values[..],
                None => &[self.state(line, word)?],
            };
            values.extend(more.iter().filter(|&&state| set.insert(state)));
        }
        if values.is_empty() {
            return Err(line.error(name, format!("the variable {} has no states", quoted(name))));
        }
        self.room.limits.check(Limit::Transitions, (self.sets.len() as u64).saturating_sub(256))?;
        self.require_room(0)?;
        self.variables.insert(name, Variable { values, set: self.sets.len() as u32 });
        self.sets.push(set);
        Ok(())
    }

    fn take_transition(&mut self, line: &Line<'_>, words: &[&str]) -> Result<()> {
        // Digits need no commas between them.
        let words = match words {
            [digits] if self.states <= 10 && digits.bytes().all(|it| it.is_ascii_digit()) => {
                Vec::from_iter((0..digits.len()).map(|at| &digits[at..=at]))
            }
            _ => words.to_vec(),
        };
        if words.len() != self.inputs + 1 {
            let (wanted, found) = (self.inputs + 1, words.len());
            let cause = format!("a transition here has {wanted} entries, but this has {found}");
            return Err(line.error(words.get(wanted).unwrap_or(&line.text()), cause));
        }
        let bound = self.bound_variables(&words);
        let mut terms = Vec::new();
        for (index, word) in words.iter().enumerate() {
            terms.push(match (bound.iter().position(|it| it == word), self.variables.get(word)) {
                (Some(which), _) => Term::Bound(which),
                (_, Some(Variable { values, .. })) if values.len() == 1 => {
                    Term::Set(values[0].into())
                }
                (_, Some(_)) if index == self.inputs => {
                    let cause = format!(
                        "the result {} is not among the inputs, so it has no one value",
                        quoted(word)
                    );
                    return Err(line.error(word, cause));
                }
                (_, Some(variable)) => Term::Set(variable.set),
                (_, None) => Term::Set(self.state(line, word)?.into()),
            });
        }
        let values = Vec::from_iter(bound.iter().map(|name| &self.variables[name].values));
        let ways = values.iter().map(|values| values.len() as u64).product::<u64>();
        self.room.limits.check(Limit::Transitions, self.transitions.len() as u64 + ways)?;
        self.require_room(ways)?;
        let more = usize::try_from(ways).map_err(out_of_memory)?;
        self.transitions.try_reserve(more).map_err(out_of_memory)?;
        for way in 0..more {
            let set = |term: &Term| match *term {
                Term::Set(set) => set,
                Term::Bound(which) => {
                    let faster: usize = values[..which].iter().map(|values| values.len()).product();
                    values[which][way / faster % values[which].len()].into()
                }
            };
            let mut inputs = [0; 9];
            inputs
                .iter_mut()
                .zip(&terms[..self.inputs])
                .for_each(|(input, term)| *input = set(term));
            self.transitions.push(Transition { inputs, result: set(&terms[self.inputs]) as State });
        }
        Ok(())
    }

    /// The variables that come more than once, and so stand for one state throughout. Under a
    /// symmetry several ways to bind them may match. As in Golly, the first by name changes fastest.
    fn bound_variables<'w>(&self, words: &[&'w str]) -> Vec<&'w str> {
        let is_bound = |word: &&str| {
            self.variables.contains_key(word) && words.iter().filter(|it| *it == word).count() > 1
        };
        let mut bound = Vec::from_iter(words.iter().copied().filter(is_bound));
        bound.sort_unstable();
        bound.dedup();
        bound
    }
}

enum Term {
    Set(u32),
    Bound(usize),
}
