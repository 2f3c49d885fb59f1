//! Golly's rule files: a name, a `@TABLE` or a `@TREE`, and perhaps `@COLORS`.

mod decisions;
#[cfg(feature = "states")]
mod diagram;
mod matcher;
mod symmetry;
mod transitions;

use std::hash::{Hash, Hasher};

use decisions::Decisions;
#[cfg(feature = "states")]
pub(crate) use diagram::Diagram;
use matcher::Matcher;

use super::Around;
use super::colors::{Color, between};
use crate::base::text::{Line, Place, Source, is_blank, malformed, quoted};
use crate::base::{Error, ErrorKind, Limit, Limits, Result, Work};
use crate::rule::State;

const RULE: &str = "@RULE";
pub(super) const TABLE: &str = "@TABLE";
pub(super) const TREE: &str = "@TREE";
const COLORS: &str = "@COLORS";

/// The sections that say only how cells look.
const DECORATIONS: [&str; 3] = [COLORS, "@ICONS", "@NAMES"];

/// Two tables are equal when their texts are.
pub(crate) struct Table {
    name: String,
    /// All of it, from a `@RULE` line.
    text: String,
    states: u16,
    steps: Steps,
    colors: Vec<Option<Color>>,
}

enum Steps {
    Table(Matcher),
    Tree(Decisions),
}

/// What compiling a table may take.
#[derive(Clone, Copy)]
struct Room<'a> {
    limits: &'a Limits,
    /// The bytes that its text takes.
    held: u64,
}

impl Room<'_> {
    /// Fails unless the compiled form may take `bytes`.
    fn require(self, bytes: u64) -> Result<()> {
        self.limits.check(Limit::Table, self.held.saturating_add(bytes))
    }
}

impl Table {
    pub(crate) fn from_text(text: &str, limits: &Limits) -> Result<Self> {
        let lines =
            Source::open(&mut text.as_bytes(), limits)?.read_whole(Source::remaining_lines)?;
        let first = lines.iter().find(|line| heading(line) == Some(RULE));
        let first = first.ok_or_else(|| {
            Place::START.mark(malformed("a rule starts with `@RULE` and its name"))
        })?;
        let name = name_in(first);
        if !super::lookup::is_name(name) {
            let cause = format!("{} cannot be the name of a table", quoted(name));
            return Err(first.error(name, cause));
        }
        Self::from_file(&lines, name, None, limits)
    }

    /// The one that is called `name`, among any number and any other text.
    pub(super) fn among(lines: &[Line<'_>], name: &str, limits: &Limits) -> Result<Option<Self>> {
        rule_named(lines, name).map(|lines| Self::from_file(lines, name, None, limits)).transpose()
    }

    /// A file with no headings is all one `section`. As in Golly, the first table or tree counts,
    /// and the file's name wins over the one in it.
    pub(super) fn from_file(
        lines: &[Line<'_>],
        name: &str,
        section: Option<&str>,
        limits: &Limits,
    ) -> Result<Self> {
        let end = lines.last().map_or(Place::START, |line| line.start);
        let section = section.filter(|_| lines.iter().all(|line| heading(line).is_none()));
        let sections = lines.chunk_by(|_, next| heading(next).is_none());
        let sections = sections.filter_map(|lines| match heading(&lines[0]) {
            Some(heading) => Some((heading, lines[0].start, &lines[1..])),
            None => Some((section?, lines[0].start, lines)),
        });
        let (kind, start, body) =
            sections.clone().find(|(it, ..)| [TABLE, TREE].contains(it)).ok_or_else(|| {
                end.mark(malformed(format!("the rule {name:?} has no {TABLE} and no {TREE}")))
            })?;
        // The lines are held meanwhile, and the table keeps a copy of their text.
        let held = lines.iter().map(|line| (size_of::<Line<'_>>() + 2 * line.text().len()) as u64);
        let room = Room { limits, held: held.sum() };
        let parsed = match kind {
            TABLE => transitions::parse(body, room).map(|it| (it.states(), Steps::Table(it))),
            _ => Decisions::parse(body, room).map(|it| (it.states(), Steps::Tree(it))),
        };
        let (states, steps) = parsed.map_err(|error| start.mark(error))?;
        let mut colors = vec![None; states.into()];
        for (.., lines) in sections.filter(|(it, ..)| *it == COLORS) {
            lines.iter().for_each(|line| take_color(line, &mut colors));
        }
        let text = text_to_save(lines, name, section);
        let table = Self { name: name.to_owned(), text, states, steps, colors };
        match table.next_state(&[0; 9], &mut 0) {
            0 => Ok(table),
            state => Err(start.mark(Error::new(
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

    /// The bytes allocated.
    pub(super) fn bytes(&self) -> u64 {
        let steps = match &self.steps {
            Steps::Table(matcher) => matcher.bytes(),
            Steps::Tree(decisions) => decisions.bytes(),
        };
        (self.text.capacity() + steps) as u64
    }

    /// The places in an [`Around`] that it looks at, perhaps without the middle.
    pub(super) fn neighbors(&self) -> &'static [usize] {
        match &self.steps {
            Steps::Table(matcher) => matcher.neighbors,
            Steps::Tree(decisions) => decisions.order,
        }
    }

    pub(super) fn color(&self, state: State) -> Option<Color> {
        *self.colors.get(usize::from(state))?
    }

    pub(super) fn may_have_births(&self) -> bool {
        !matches!(&self.steps, Steps::Table(matcher) if !matcher.may_have_births())
    }

    pub(super) fn next_state(&self, around: &Around, work: &mut Work) -> State {
        match &self.steps {
            Steps::Table(matcher) => matcher.next_state(around, work),
            Steps::Tree(decisions) => decisions.next_state(around),
        }
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Table {}

impl Hash for Table {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

/// The lines of each rule among `lines`, from its `@RULE` line.
fn rules<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = &'a [Line<'a>]> + Clone {
    let rules = lines.chunk_by(|_, next| heading(next) != Some(RULE));
    rules.filter(|rule| heading(&rule[0]) == Some(RULE))
}

/// The first rule that is called `name`. Built-in names may be in any case, so these may be too, or else
/// `move` would pass over a table called `Move`.
fn rule_named<'a>(lines: &'a [Line<'a>], name: &str) -> Option<&'a [Line<'a>]> {
    let mut rules = rules(lines).filter(|rule| !has_only_decorations(rule));
    let exact = rules.clone().find(|rule| name_in(&rule[0]) == name);
    exact.or_else(|| rules.find(|rule| name_in(&rule[0]).eq_ignore_ascii_case(name)))
}

/// The `@RULE` line of the first rule among `lines` that a pattern under `name` has no use for.
pub(super) fn first_unused<'a>(lines: &'a [Line<'a>], name: &str) -> Option<&'a Line<'a>> {
    let used = rule_named(lines, name);
    let unused = rules(lines).find(|&rule| used.is_none_or(|used| !std::ptr::eq(used, rule)));
    unused.map(|rule| &rule[0])
}

/// Whether any rule among `lines` says how cells change.
pub(crate) fn has_any_table(lines: &[Line<'_>]) -> bool {
    rules(lines).any(|rule| !has_only_decorations(rule))
}

/// Whether a rule file gives only colors, icons or names, for a rule that is defined elsewhere. One with no
/// sections, or with a section of another name, may be a damaged table.
pub(super) fn has_only_decorations(lines: &[Line<'_>]) -> bool {
    let mut sections = lines.iter().filter_map(heading).filter(|&it| it != RULE).peekable();
    sections.peek().is_some() && sections.all(|section| DECORATIONS.contains(&section))
}

/// The lines under one `@RULE`, since a second would end an embedded rule.
fn text_to_save(lines: &[Line<'_>], name: &str, section: Option<&str>) -> String {
    let mut text = format!("{RULE} {name}\n");
    section.iter().for_each(|section| text.extend([section, "\n"]));
    let mut is_in_preamble = true;
    for lines in lines.chunk_by(|_, next| heading(next).is_none()) {
        let kept = match heading(&lines[0]) {
            None => lines,
            Some(RULE) if is_in_preamble => &lines[1..],
            // Without their heading, these would join the section before.
            Some(RULE) => &[],
            Some(_) => {
                is_in_preamble = false;
                lines
            }
        };
        kept.iter().for_each(|line| text.extend([line.text(), "\n"]));
    }
    text
}

fn heading<'a>(line: &'a Line<'_>) -> Option<&'a str> {
    line.text().split(is_blank).next().filter(|word| word.starts_with('@'))
}

fn name_in<'a>(line: &'a Line<'_>) -> &'a str {
    content(line)[RULE.len()..].trim_start_matches(is_blank)
}

/// A line up to any comment.
fn content<'a>(line: &'a Line<'_>) -> &'a str {
    line.text().split('#').next().unwrap_or_default().trim_end_matches(is_blank)
}

/// Reads a number that must be within `allowed`.
fn number(
    line: &Line<'_>,
    word: &str,
    allowed: std::ops::RangeInclusive<u32>,
    what: &str,
) -> Result<u32> {
    word.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (least, most) = allowed.into_inner();
        line.error(word, format!("{what} must be from {least} to {most}, not {}", quoted(word)))
    })
}

/// Takes a state and its color, or the two ends of a gradient. A color changes no cell, so any other
/// line is passed over, as it is in Golly.
fn take_color(line: &Line<'_>, colors: &mut [Option<Color>]) {
    let words = content(line).split(is_blank).filter(|word| !word.is_empty());
    match Vec::from_iter(words.map_while(|word| word.parse::<u8>().ok()))[..] {
        [a, b, c, x, y, z, ..] => {
            let steps = colors.len() as u16 - 2;
            for (step, color) in (0..).zip(&mut colors[1..]) {
                *color = Some(between([[a, b, c], [x, y, z]], step, steps));
            }
        }
        [state, red, green, blue, ..] if usize::from(state) < colors.len() => {
            colors[usize::from(state)] = Some([red, green, blue]);
        }
        _ => {}
    }
}
