//! What a file has said so far, other than its cells.

use std::fmt::Display;

use super::collection::{SharedRules, free_text};
use super::emit::{CONTINUED, LONGEST_TEXT};
use super::rows::Origin;
use super::{Document, Format, Reader, requests};
use crate::base::text::{Line, Place, malformed};
use crate::base::{Coordinate, Count, Limits, Result, text};
use crate::format::io::WarningKind;
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Grid, Rule, State, WrittenRule};

/// Starts each line of a rule file that is kept among a pattern's `#` lines.
pub(crate) const RULE_LINE: &str = "#@";

pub(crate) struct Draft<'a> {
    pub(crate) limits: &'a Limits,
    pub(super) reader: &'a Reader,
    shared: SharedRules<'a>,
    pub(super) document: Document,
    /// The highest state that a cell may have, as far as is known.
    pub(super) last_state: State,
    /// The lines of any rule tables that are in the file.
    pub(super) embedded: Vec<Line<'static>>,
    pub(super) position: Option<Origin>,
    rule: Option<FileRule>,
    generation: Option<Count>,
    text_size: u64,
    /// Where the last text went.
    last_text: Option<TextField>,
    /// Whether the free text so far ends within a LifeViewer script, whose runs are no other pattern.
    in_script: bool,
}

/// The rule that a file states.
#[derive(Clone)]
pub(super) struct FileRule {
    written: WrittenRule,
    /// What it means if no table has its name. Tables are looked for last, because one may follow the cells.
    spelled: Option<Rule>,
    last_state: State,
    place: Place,
}

#[derive(Clone, Copy)]
enum TextField {
    Name,
    Author,
    Comment,
}

impl<'a> Draft<'a> {
    pub(super) fn new(reader: &'a Reader, shared: SharedRules<'a>) -> Self {
        Self {
            limits: &reader.limits,
            reader,
            shared,
            document: Document::default(),
            last_state: (reader.most_states() - 1) as State,
            embedded: Vec::new(),
            position: None,
            rule: None,
            generation: None,
            text_size: 0,
            last_text: None,
            in_script: false,
        }
    }

    pub(super) fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        self.document.warn(kind, message);
    }

    /// Counts a line that holds no cells against the limit.
    pub(super) fn charge(&mut self, line: &Line<'_>) -> Result<()> {
        self.text_size += line.raw.len() as u64 + text::LINE_OVERHEAD;
        text::check_size(self.text_size, self.limits).map_err(|error| line.start.mark(error))
    }

    /// Takes a `#` line that the format has no other use for, as a name, an author or a comment.
    pub(super) fn note(&mut self, line: &Line<'_>) -> Result<()> {
        if let Some(rest) = line.text().strip_prefix(RULE_LINE)
            && (!self.embedded.is_empty() || rest.trim_start().starts_with("@RULE"))
        {
            // No other reader keeps a table's blank lines, and tables are compared by their text.
            if !rest.is_empty() {
                let start = line.place_of(rest);
                self.embedded.push(Line { raw: rest.to_owned().into(), start });
            }
            return Ok(());
        }
        if line.setting().is_some_and(|(tag, _)| tag == "CXRLE") {
            return Err(line.error(line.text(), "`#CXRLE` is ambiguous outside RLE; remove it"));
        }
        if ["#C+", "#D+"].iter().any(|tag| self.continues_text(line, tag)) {
            return Ok(());
        }
        requests::refuse_include(line)?;
        let whole = line.text().trim_start_matches('#');
        // The blank after a tag is sometimes left out, as in `#NGlider`.
        let tagged = match whole.as_bytes() {
            [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] => Some(whole.split_at(1)),
            _ => line.tagged(),
        };
        match tagged {
            Some(("N" | "n", name)) => self.name(name),
            Some(("O" | "o", author)) => self.author(author),
            Some(("" | "C" | "c" | "D" | "d", comment)) => self.comment(comment),
            _ => self.comment(whole),
        }
        Ok(())
    }

    /// If `line` has `tag` and follows text that was cut for its length, joins the two.
    pub(super) fn continues_text(&mut self, line: &Line<'_>, tag: &str) -> bool {
        let text = match self.last_text {
            Some(TextField::Name) => self.document.name.as_mut(),
            Some(TextField::Author) => self.document.author.as_mut(),
            Some(TextField::Comment) => self.document.comments.last_mut(),
            None => None,
        };
        let cut = text.filter(|text| text.len() > LONGEST_TEXT - 3 && text.ends_with(CONTINUED));
        let Some((text, more)) = cut.zip(line.text().strip_prefix(tag)) else { return false };
        text.pop();
        text.push_str(&text::one_line(more));
        true
    }

    /// A second name becomes a comment.
    pub(super) fn name(&mut self, name: &str) {
        match self.document.name {
            None => {
                (self.document.name, self.last_text) = (text::label(name), Some(TextField::Name))
            }
            Some(_) => self.comment(name),
        }
    }

    /// A second author becomes a comment.
    pub(super) fn author(&mut self, author: &str) {
        match self.document.author {
            None => {
                (self.document.author, self.last_text) =
                    (text::label(author), Some(TextField::Author))
            }
            Some(_) => self.comment(author),
        }
    }

    pub(super) fn comment(&mut self, comment: &str) {
        self.document.comments.push(text::one_line(comment));
        self.last_text = Some(TextField::Comment);
    }

    /// Keeps a line with no `#` as a comment, and warns if it could be a pattern.
    pub(super) fn free_text(&mut self, line: &Line<'_>, starts_line: bool) {
        let text = line.text();
        let [opens, closes] = ["[[", "]]"].map(|bracket| text.rfind(bracket));
        let is_script = self.in_script || opens.is_some();
        self.in_script = opens > closes || (self.in_script && closes.is_none());
        if let Some(doubt) = free_text::doubt(line, starts_line).filter(|_| !is_script) {
            self.warn(WarningKind::Ignored, doubt);
        }
        if !free_text::is_tag(text) {
            self.comment(text);
        }
    }

    pub(super) fn has_generation(&self) -> bool {
        self.generation.is_some()
    }

    pub(super) fn has_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// The grid that the file states, by which its cells are placed.
    pub(super) fn grid(&self) -> Grid {
        self.rule.as_ref().map_or(Grid::UNBOUNDED, |rule| rule.written.grid())
    }

    /// Where the cells start if the file does not say. On a bounded grid a box of this `size` is centered if it fits.
    pub(super) fn usual_origin(&self, size: Option<&(Count, Count)>) -> Origin {
        let grid = self.grid();
        let fits = |side: &Count, most: u32| *side > 0 && (most == 0 || *side <= most);
        let (width, height) = match size {
            _ if !grid.is_bounded() => return Origin::default(),
            Some((width, height)) if fits(width, grid.width) && fits(height, grid.height) => {
                (width.clone(), height.clone())
            }
            _ => (grid.width.into(), grid.height.into()),
        };
        let start = |side: Count| -Coordinate::from(Count(side.0 >> 1u8));
        Origin { x: start(width), y: start(height) }
    }

    /// In a file that has no line for its rule, takes the rule from any comment that names one.
    pub(super) fn obey_rule_in_comments(&mut self) {
        if self.has_rule() || self.reader.has_rule() {
            return;
        }
        let named = self.document.comments.iter().filter_map(|it| requests::named_rule(it));
        let named = Vec::from_iter(named.map(str::to_owned));
        let obeyed = named.iter().try_for_each(|rule| {
            self.find_rule(rule)?;
            self.set_rule(rule, Place::START)
        });
        // The comment may be prose in a file that we saved, so the file must still open.
        if let Err(error) = obeyed {
            let message = format!(
                "the pattern cannot be run until its rule is given, since the one in its comments \
                 cannot be used: {error}"
            );
            self.warn(WarningKind::LostRule, message);
        }
    }

    pub(super) fn set_rule(&mut self, text: &str, place: Place) -> Result<()> {
        let rule = self.parse_rule(text, place)?;
        let agreed = match (&self.rule, &rule.spelled) {
            (Some(FileRule { spelled: Some(earlier), .. }), Some(later)) => {
                agree("rule", Some(earlier), later)
            }
            (earlier, _) => {
                let earlier = earlier.as_ref().map(|it| it.written.text());
                agree("rule", earlier.as_ref(), &rule.written.text())
            }
        };
        agreed.map_err(|error| place.mark(error))?;
        // Of `Move` and `B368/S245`, only the first can be a table's name.
        if self.rule.as_ref().is_none_or(|it| !it.written.is_name() || rule.written.is_name()) {
            self.rule = Some(rule);
        }
        Ok(())
    }

    /// Parsing a rule takes longer than reading a small pattern, so the last one of a collection is kept.
    fn parse_rule(&mut self, text: &str, place: Place) -> Result<FileRule> {
        let mut last = self.shared.last_stated();
        if let Some(rule) = last.as_ref().filter(|rule| rule.written.text() == text) {
            self.last_state = self.last_state.max(rule.last_state);
            return Ok(FileRule { place, ..rule.clone() });
        }
        let (written, last_state) = self.written_rule(text, place)?;
        self.last_state = self.last_state.max(last_state);
        let spelled = match written.spelled() {
            Err(_) if self.reader.has_rule() => None,
            spelled => spelled.map_err(|error| place.mark(error))?,
        };
        Ok(last.insert(FileRule { written, spelled, last_state, place }).clone())
    }

    /// The rule that `text` spells out or names, wherever its table is.
    pub(super) fn find_rule(&self, text: &str) -> Result<Rule> {
        self.shared.find(self.reader.lookup(&self.embedded), text)
    }

    /// Lets the cells have the states of the rule `text`, which need not have its grid yet.
    pub(super) fn expect_rule(&mut self, text: &str, place: Place) -> Result<WrittenRule> {
        let (written, last_state) = self.written_rule(text, place)?;
        self.last_state = self.last_state.max(last_state);
        Ok(written)
    }

    /// The rule `text`, and the highest state that it may have.
    fn written_rule(&self, text: &str, place: Place) -> Result<(WrittenRule, State)> {
        let written =
            WrittenRule::new(&text::one_line(text.trim())).map_err(|error| place.mark(error))?;
        let states = match written.most_states() {
            Err(_) if self.reader.has_rule() => 256,
            states => states.map_err(|error| place.mark(error))?,
        };
        Ok((written, (states - 1) as State))
    }

    pub(super) fn set_generation(&mut self, line: &Line<'_>, part: &str) -> Result<()> {
        let generation = line.count(part.trim(), self.limits)?;
        agree("generation", self.generation.as_ref(), &generation)
            .map_err(|error| line.place_of(part).mark(error))?;
        self.generation = Some(generation);
        Ok(())
    }

    /// Reads `x y` or `x,y`.
    pub(super) fn origin(&self, line: &Line<'_>, part: &str) -> Result<Origin> {
        let [x, y] = line.pair(part)?;
        Ok(Origin { x: line.coordinate(x, self.limits)?, y: line.coordinate(y, self.limits)? })
    }

    /// Gives the file's rule and generation to `cells`.
    pub(super) fn finish(mut self, cells: impl Into<CellTree>, format: Format) -> Result<Document> {
        if !matches!(format, Format::Rle | Format::Macrocell | Format::MCell) {
            self.obey_rule_in_comments();
        }
        let (cells, written) = (cells.into(), self.rule.as_ref().map(|rule| &rule.written));
        let pattern = match self.reader.under_given_rule(
            &cells,
            written,
            &self.embedded,
            |name| self.shared.find(self.reader.lookup(&self.embedded), name),
            &mut self.document,
        )? {
            Some(pattern) => pattern,
            None => self.under_own_rule(cells)?,
        };
        let pattern = pattern.with_generation(self.generation.unwrap_or_default());
        let mut document = Document { pattern, format: Some(format), ..self.document };
        requests::warn_of_script(&mut document);
        Ok(document)
    }

    fn under_own_rule(&self, cells: CellTree) -> Result<Pattern> {
        let Some(FileRule { written, place, .. }) = &self.rule else {
            return Pattern::from_tree(cells, Rule::LIFE, Count::ZERO);
        };
        let rule = self.find_rule(written.text());
        rule.and_then(|rule| Pattern::from_tree(cells, rule, Count::ZERO))
            .map_err(|error| place.mark(error))
    }
}

/// Returns a state that a file gives by its number, unless that is past `last_state`.
#[inline]
pub(super) fn checked_state(state: u64, last_state: State) -> Result<State> {
    State::try_from(state).ok().filter(|&state| state <= last_state).ok_or_else(|| {
        malformed(match last_state {
            State::MAX => format!("a cell has state {state}, but no rule has any past 255"),
            _ => {
                format!("a cell has state {state}, but the rule has only states 0 to {last_state}")
            }
        })
    })
}

/// Refuses a file that says two different things.
pub(super) fn agree<T: PartialEq + Display>(
    what: &str,
    earlier: Option<&T>,
    later: &T,
) -> Result<()> {
    earlier.filter(|&earlier| earlier != later).map_or(Ok(()), |earlier| {
        Err(malformed(format!(
            "the file is ambiguous: its {what} is either {earlier} or {later}; remove one"
        )))
    })
}
