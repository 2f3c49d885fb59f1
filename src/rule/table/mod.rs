//! Reads and compiles Golly's rule files, which define a rule of up to 256 states on the 3x3
//! neighborhood.
//!
//! A rule file is a series of *sections*, each of which starts with a *heading* such as `@TABLE`:
//!
//! ```text
//! @RULE Drift                      # The name
//! @TABLE                           # How cells change
//! n_states:3
//! neighborhood:oneDimensional
//! var a={0,1,2}
//! var b=a
//! var c=a
//! a,b,c,b                          # A cell takes the state of its left neighbor
//! @COLORS                          # Optional: a state, then red, green and blue
//! 1 255 0 0
//! ```
//!
//! The file defines how cells change in one of two ways. Both give a [`GollyTable`].
//!
//! - A `@TABLE` section lists *transitions*. Each gives the states of a cell and its neighbors, and
//!   then the cell's next state. The first transition that matches applies. [`transitions`] parses
//!   the section and expands its variables, [`symmetry`] lists the orders in which the neighbors
//!   may match, and [`matcher`] compiles the transitions into bit masks that test 64 transitions at
//!   once.
//! - A `@TREE` section is a decision tree that is ready to run. [`decision_tree`] reads it.
//!
//! Either form computes the next state of one cell at a time. For more speed, `diagram` can compile
//! it further into a decision diagram, from which an engine builds its own lookup tables.

mod decision_tree;
#[cfg(feature = "states")]
mod diagram;
mod matcher;
mod symmetry;
mod transitions;

use std::hash::{Hash, Hasher};

use decision_tree::DecisionTree;
#[cfg(feature = "states")]
pub(crate) use diagram::Diagram;
use matcher::Matcher;

use super::StateNeighborhood;
use super::colors::{Color, interpolate_color};
use crate::base::text::{Line, Source, TextPosition, is_blank, malformed, quoted};
use crate::base::{Error, ErrorKind, Limit, Limits, Result, Work};
use crate::rule::State;

const RULE: &str = "@RULE";
pub(super) const TABLE: &str = "@TABLE";
pub(super) const TREE: &str = "@TREE";
const COLORS: &str = "@COLORS";

/// The *decorations*: the sections that affect only how cells are displayed.
const DECORATIONS: [&str; 3] = [COLORS, "@ICONS", "@NAMES"];

/// A compiled rule file, from either a `@TABLE` or a `@TREE`. Two are equal when their texts are.
pub(crate) struct GollyTable {
    name: String,
    /// The whole text of the rule file, starting with a `@RULE` line, as it is saved with patterns.
    text: String,
    states: u16,
    compiled: CompiledSection,
    /// The color of each state, where `@COLORS` gives one.
    colors: Vec<Option<Color>>,
}

/// The compiled section that computes a cell's next state.
enum CompiledSection {
    Table(Matcher),
    Tree(DecisionTree),
}

/// The limits on compiling one rule file.
#[derive(Clone, Copy)]
struct CompileLimits<'a> {
    limits: &'a Limits,
    /// The memory that the file's text already takes, which counts toward [`Limit::Table`].
    text_bytes: u64,
}

impl CompileLimits<'_> {
    /// Fails if the text plus a compiled form of `bytes` would exceed [`Limit::Table`].
    fn check_memory(self, bytes: u64) -> Result<()> {
        self.limits.check(Limit::Table, self.text_bytes.saturating_add(bytes))
    }
}

impl GollyTable {
    /// Compiles the text of a rule file, and names it after its first `@RULE` line.
    pub(crate) fn from_text(text: &str, limits: &Limits) -> Result<Self> {
        let lines =
            Source::open(&mut text.as_bytes(), limits)?.read_whole(Source::remaining_lines)?;
        let rule_line = lines.iter().find(|line| heading(line) == Some(RULE));
        let rule_line = rule_line.ok_or_else(|| {
            TextPosition::START.attach_to(malformed("a rule starts with `@RULE` and its name"))
        })?;
        let name = rule_name(rule_line);
        if !super::lookup::is_name(name) {
            let cause = format!("{} cannot be the name of a table", quoted(name));
            return Err(rule_line.error(name, cause));
        }
        Self::from_file(&lines, name, None, limits)
    }

    /// Finds and compiles the rule called `name`. `lines` may hold several rules and other text.
    pub(super) fn find_in(lines: &[Line<'_>], name: &str, limits: &Limits) -> Result<Option<Self>> {
        rule_named(lines, name).map(|lines| Self::from_file(lines, name, None, limits)).transpose()
    }

    /// Compiles the lines of one rule file.
    ///
    /// If the file has no headings, all of it is read as the section `default_section`. As in
    /// Golly, the first `@TABLE` or `@TREE` is used, and `name` (the file's name) overrides the
    /// name in the `@RULE` line.
    pub(super) fn from_file(
        lines: &[Line<'_>],
        name: &str,
        default_section: Option<&str>,
        limits: &Limits,
    ) -> Result<Self> {
        let end = lines.last().map_or(TextPosition::START, |line| line.start);
        let implied_heading =
            default_section.filter(|_| lines.iter().all(|line| heading(line).is_none()));
        let sections = lines.chunk_by(|_, next| heading(next).is_none());
        // Each section becomes its heading, its position in the file and its body. Text before the
        // first heading is skipped.
        let sections = sections.filter_map(|lines| match heading(&lines[0]) {
            Some(heading) => Some((heading, lines[0].start, &lines[1..])),
            None => Some((implied_heading?, lines[0].start, lines)),
        });
        let (kind, start, body) =
            sections.clone().find(|(kind, ..)| [TABLE, TREE].contains(kind)).ok_or_else(|| {
                end.attach_to(malformed(format!("the rule {name:?} has no {TABLE} and no {TREE}")))
            })?;
        // The text is in memory twice: in `lines`, and in the copy that the table keeps.
        let line_bytes =
            lines.iter().map(|line| (size_of::<Line<'_>>() + 2 * line.text().len()) as u64);
        let compile_limits = CompileLimits { limits, text_bytes: line_bytes.sum() };
        let parsed = match kind {
            TABLE => transitions::parse(body, compile_limits)
                .map(|matcher| (matcher.states(), CompiledSection::Table(matcher))),
            _ => DecisionTree::parse(body, compile_limits)
                .map(|tree| (tree.states(), CompiledSection::Tree(tree))),
        };
        let (states, compiled) = parsed.map_err(|error| start.attach_to(error))?;
        let mut colors = vec![None; states.into()];
        for (.., lines) in sections.filter(|(kind, ..)| *kind == COLORS) {
            for line in lines {
                read_color_line(line, &mut colors);
            }
        }
        let text = text_to_save(lines, name, implied_heading);
        let table = Self { name: name.to_owned(), text, states, compiled, colors };
        let empty_space = [0; 9];
        // `&mut 0` is a work counter whose total is not needed.
        match table.next_state(&empty_space, &mut 0) {
            0 => Ok(table),
            state => Err(start.attach_to(Error::new(
                ErrorKind::Unsupported,
                format!(
                    "the rule {name:?} turns empty space to state {state}, which is not supported"
                ),
            ))),
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn states(&self) -> u16 {
        self.states
    }

    /// Returns the number of bytes allocated for the text and the compiled form.
    pub(super) fn bytes(&self) -> u64 {
        let compiled_bytes = match &self.compiled {
            CompiledSection::Table(matcher) => matcher.bytes(),
            CompiledSection::Tree(tree) => tree.bytes(),
        };
        (self.text.capacity() + compiled_bytes) as u64
    }

    /// Returns the indexes in a [`StateNeighborhood`] of the cells that the rule reads. The center
    /// cell is always read, but may be missing from the list.
    pub(super) fn neighbors(&self) -> &'static [usize] {
        match &self.compiled {
            CompiledSection::Table(matcher) => matcher.neighbors,
            CompiledSection::Tree(tree) => tree.order,
        }
    }

    /// Returns the color that the `@COLORS` section gives to `state`, if any.
    pub(super) fn color(&self, state: State) -> Option<Color> {
        *self.colors.get(usize::from(state))?
    }

    /// Returns whether a cell may ever leave state 0. For a `@TABLE`, it is `false` only if no
    /// transition takes a cell out of state 0. For a `@TREE`, it is always `true`.
    pub(super) fn may_have_births(&self) -> bool {
        match &self.compiled {
            CompiledSection::Table(matcher) => matcher.may_have_births(),
            CompiledSection::Tree(_) => true,
        }
    }

    /// Returns the next state of the center cell, and adds the cost of matching to `work`.
    pub(super) fn next_state(&self, around: &StateNeighborhood, work: &mut Work) -> State {
        match &self.compiled {
            CompiledSection::Table(matcher) => matcher.next_state(around, work),
            CompiledSection::Tree(tree) => tree.next_state(around),
        }
    }
}

impl PartialEq for GollyTable {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for GollyTable {}

impl Hash for GollyTable {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

/// Splits `lines` into rules, each starting at its `@RULE` line. Text before the first is skipped.
fn rules<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = &'a [Line<'a>]> + Clone {
    let rules = lines.chunk_by(|_, next| heading(next) != Some(RULE));
    rules.filter(|rule| heading(&rule[0]) == Some(RULE))
}

/// Returns the lines of the first rule called `name`, skipping rules that have only decorations.
///
/// An exact match is preferred, but case is otherwise ignored, as it is in built-in names. If it
/// were not, `move` would skip a table called `Move` and select the built-in rule.
fn rule_named<'a>(lines: &'a [Line<'a>], name: &str) -> Option<&'a [Line<'a>]> {
    let mut rules = rules(lines).filter(|rule| !has_only_decorations(rule));
    let exact = rules.clone().find(|rule| rule_name(&rule[0]) == name);
    exact.or_else(|| rules.find(|rule| rule_name(&rule[0]).eq_ignore_ascii_case(name)))
}

/// Returns the `@RULE` line of the first rule in `lines`, other than the one that `name` selects.
pub(super) fn first_unused<'a>(lines: &'a [Line<'a>], name: &str) -> Option<&'a Line<'a>> {
    let used = rule_named(lines, name);
    let unused = rules(lines).find(|&rule| used.is_none_or(|used| !std::ptr::eq(used, rule)));
    unused.map(|rule| &rule[0])
}

/// Returns whether any rule in `lines` has more than decorations, and so may define how cells
/// change.
pub(crate) fn has_any_table(lines: &[Line<'_>]) -> bool {
    rules(lines).any(|rule| !has_only_decorations(rule))
}

/// Returns whether a rule file gives only colors, icons or names, for a rule that is defined
/// elsewhere.
///
/// A file with no sections, or with an unknown section, may be a damaged table, so it gives
/// `false`.
pub(super) fn has_only_decorations(lines: &[Line<'_>]) -> bool {
    let mut sections =
        lines.iter().filter_map(heading).filter(|&section| section != RULE).peekable();
    sections.peek().is_some() && sections.all(|section| DECORATIONS.contains(&section))
}

/// Returns the text of `lines` with exactly one `@RULE` line, at the top. A second one would end
/// the rule early once it is embedded in a pattern file.
///
/// `implied_heading` is the heading to add to a file that has none.
fn text_to_save(lines: &[Line<'_>], name: &str, implied_heading: Option<&str>) -> String {
    let mut text = format!("{RULE} {name}\n");
    if let Some(heading) = implied_heading {
        text.extend([heading, "\n"]);
    }
    // The preamble is the text before the first section other than `@RULE`.
    let mut is_in_preamble = true;
    for lines in lines.chunk_by(|_, next| heading(next).is_none()) {
        let kept = match heading(&lines[0]) {
            None => lines,
            Some(RULE) if is_in_preamble => &lines[1..],
            // A later `@RULE` section is dropped whole. Without its heading, its lines would become
            // part of the previous section.
            Some(RULE) => &[],
            Some(_) => {
                is_in_preamble = false;
                lines
            }
        };
        for line in kept {
            text.extend([line.text(), "\n"]);
        }
    }
    text
}

/// Returns the line's first word if it is a section heading, such as `@TABLE`.
fn heading<'a>(line: &'a Line<'_>) -> Option<&'a str> {
    line.text().split(is_blank).next().filter(|word| word.starts_with('@'))
}

/// Returns the name that a `@RULE` line gives.
fn rule_name<'a>(line: &'a Line<'_>) -> &'a str {
    without_comment(line)[RULE.len()..].trim_start_matches(is_blank)
}

/// Returns the line without any `#` comment.
fn without_comment<'a>(line: &'a Line<'_>) -> &'a str {
    line.text().split('#').next().unwrap_or_default().trim_end_matches(is_blank)
}

/// Parses `word`, a slice of `line`, as a number within `allowed`. The error calls it `what`.
fn parse_number(
    line: &Line<'_>,
    word: &str,
    allowed: std::ops::RangeInclusive<u32>,
    what: &str,
) -> Result<u32> {
    word.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (min, max) = allowed.into_inner();
        line.error(word, format!("{what} must be from {min} to {max}, not {}", quoted(word)))
    })
}

/// Applies one line of a `@COLORS` section to `colors`.
///
/// Four numbers are a state and its color. Six are the two end colors of a gradient over all states
/// except state 0. Five are read as four, and more than six as six. Any other line is ignored, as
/// in Golly, because colors do not affect how cells change.
fn read_color_line(line: &Line<'_>, colors: &mut [Option<Color>]) {
    let words = without_comment(line).split(is_blank).filter(|word| !word.is_empty());
    match Vec::from_iter(words.map_while(|word| word.parse::<u8>().ok()))[..] {
        [r1, g1, b1, r2, g2, b2, ..] => {
            // The gradient runs from state 1 to the last state.
            let steps = colors.len() as u16 - 2;
            for (step, color) in (0..).zip(&mut colors[1..]) {
                *color = Some(interpolate_color([[r1, g1, b1], [r2, g2, b2]], step, steps));
            }
        }
        [state, red, green, blue, ..] if usize::from(state) < colors.len() => {
            colors[usize::from(state)] = Some([red, green, blue]);
        }
        _ => {}
    }
}
