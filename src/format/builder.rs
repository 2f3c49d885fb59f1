//! Builds a [`Document`] while a pattern file is read.
//!
//! The reader of each format passes everything but the cells to a [`DocumentBuilder`]: the name,
//! author, comments, rule, generation and position. At the end it calls [`DocumentBuilder::finish`]
//! with the cells.
//!
//! A *rule table* defines a rule by its transitions, in the format of Golly's `.rule` files. A
//! table is *embedded* if its text is in the pattern file itself.

use std::fmt::Display;

use super::collection::{SharedRules, free_text};
use super::reader::MAX_RULE_STATES;
use super::rows::Origin;
use super::write_helpers::{CONTINUATION_MARK, MIN_TEXT_PIECE_BYTES};
use super::{Document, Format, Reader, directives};
use crate::base::text::{Line, TextPosition, malformed};
use crate::base::{Coordinate, Count, Limits, Result, text};
use crate::format::io::WarningKind;
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Grid, Rule, RuleString, State};

/// The prefix of each line of a rule table that is embedded among a pattern's `#` lines.
pub(crate) const TABLE_LINE_PREFIX: &str = "#@";

/// Everything except the cells that has been read from a pattern's text so far.
pub(crate) struct DocumentBuilder<'a> {
    pub(crate) limits: &'a Limits,
    /// The user's options for reading.
    pub(super) reader: &'a Reader,
    /// The rules and rule tables that the patterns of the same file share.
    shared: SharedRules<'a>,
    /// The result so far. Its pattern is filled in by `finish`.
    pub(super) document: Document,
    /// The highest state that a cell may have. It starts at 1, or at what the user's overriding
    /// rule may allow, and rises to allow the states of each rule that is read.
    pub(super) max_state: State,
    /// The lines of any rule tables that are in the file.
    pub(super) embedded: Vec<Line<'static>>,
    /// The position of the top-left cell, if the file has stated one.
    pub(super) position: Option<Origin>,
    rule: Option<FileRule>,
    generation: Option<Count>,
    /// The total bytes of the lines so far that hold no cells, as counted against the limit on
    /// comments.
    text_size: u64,
    /// The field that received the last text, which a continuation line would extend.
    last_text: Option<TextField>,
    /// Whether the free text (text with no `#`) so far ends inside a LifeViewer script
    /// (`[[ ... ]]`). RLE in a script must not be reported as another pattern.
    in_script: bool,
}

/// The rule that a file states.
#[derive(Clone)]
pub(super) struct FileRule {
    /// The rule string as the file has it.
    written: RuleString,
    /// The rule that the string means if no rule table has that name. Tables are looked up only in
    /// `finish`, because an embedded table may follow the cells.
    parsed: Option<Rule>,
    /// The highest state that the rule may have.
    max_state: State,
    /// Where the file states the rule, for error messages.
    place: TextPosition,
}

/// A field of a [`Document`] that holds text.
#[derive(Clone, Copy)]
enum TextField {
    Name,
    Author,
    Comment,
}

impl<'a> DocumentBuilder<'a> {
    pub(super) fn new(reader: &'a Reader, shared: SharedRules<'a>) -> Self {
        Self {
            limits: &reader.limits,
            reader,
            shared,
            document: Document::default(),
            max_state: (reader.max_states() - 1) as State,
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

    /// Counts a line that holds no cells against the limit on the total size of comments.
    pub(super) fn charge_text(&mut self, line: &Line<'_>) -> Result<()> {
        self.text_size += line.raw.len() as u64 + text::LINE_OVERHEAD_BYTES;
        text::check_size(self.text_size, self.limits).map_err(|error| line.start.attach_to(error))
    }

    /// Adds a `#` line that has no special meaning in the file's format. It becomes the name, the
    /// author, a comment, or a line of an embedded rule table.
    pub(super) fn add_hash_line(&mut self, line: &Line<'_>) -> Result<()> {
        if let Some(rest) = line.text().strip_prefix(TABLE_LINE_PREFIX)
            // Such a line belongs to a table only if a table has started, or starts here.
            && (!self.embedded.is_empty() || rest.trim_start().starts_with("@RULE"))
        {
            // Blank lines are dropped from a table wherever else it is read. Drop them here too,
            // because tables are compared by their text.
            if !rest.is_empty() {
                let start = line.position_of(rest);
                self.embedded.push(Line { raw: rest.to_owned().into(), start });
            }
            return Ok(());
        }
        if line.setting().is_some_and(|(tag, _)| tag == "CXRLE") {
            return Err(line.error(line.text(), "`#CXRLE` is ambiguous outside RLE; remove it"));
        }
        if ["#C+", "#D+"].iter().any(|tag| self.try_continue_text(line, tag)) {
            return Ok(());
        }
        directives::reject_include(line)?;
        let untagged = line.text().trim_start_matches('#');
        // The blank after a tag is sometimes left out, as in `#NGlider`.
        let tagged = match untagged.as_bytes() {
            [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] => Some(untagged.split_at(1)),
            _ => line.tagged(),
        };
        match tagged {
            Some(("N" | "n", name)) => self.add_name(name),
            Some(("O" | "o", author)) => self.add_author(author),
            Some(("" | "C" | "c" | "D" | "d", comment)) => self.add_comment(comment),
            _ => self.add_comment(untagged),
        }
        Ok(())
    }

    /// Appends `line` to the previous text, if that text was split for being too long when the file
    /// was saved, and `line` starts with the continuation `tag`. Returns whether it did.
    pub(super) fn try_continue_text(&mut self, line: &Line<'_>, tag: &str) -> bool {
        let text = match self.last_text {
            Some(TextField::Name) => self.document.name.as_mut(),
            Some(TextField::Author) => self.document.author.as_mut(),
            Some(TextField::Comment) => self.document.comments.last_mut(),
            None => None,
        };
        // A text that is continued has at least `MIN_TEXT_PIECE_BYTES` bytes, followed by
        // `CONTINUATION_MARK`.
        let unfinished = text
            .filter(|text| text.len() > MIN_TEXT_PIECE_BYTES && text.ends_with(CONTINUATION_MARK));
        let Some((text, more)) = unfinished.zip(line.text().strip_prefix(tag)) else {
            return false;
        };
        // Replace the mark with the next piece.
        text.pop();
        text.push_str(&text::one_line(more));
        true
    }

    /// Sets the name, or adds a comment if there is a name already.
    pub(super) fn add_name(&mut self, name: &str) {
        match self.document.name {
            None => {
                self.document.name = text::clean_label(name);
                self.last_text = Some(TextField::Name);
            }
            Some(_) => self.add_comment(name),
        }
    }

    /// Sets the author, or adds a comment if there is an author already.
    pub(super) fn add_author(&mut self, author: &str) {
        match self.document.author {
            None => {
                self.document.author = text::clean_label(author);
                self.last_text = Some(TextField::Author);
            }
            Some(_) => self.add_comment(author),
        }
    }

    pub(super) fn add_comment(&mut self, comment: &str) {
        self.document.comments.push(text::one_line(comment));
        self.last_text = Some(TextField::Comment);
    }

    /// Keeps a line of free text (text with no `#`) as a comment, and warns if it looks like a
    /// pattern. `starts_line` is false if the text follows something else on its line.
    pub(super) fn add_free_text(&mut self, line: &Line<'_>, starts_line: bool) {
        let text = line.text();
        let [last_open, last_close] = ["[[", "]]"].map(|bracket| text.rfind(bracket));
        let is_script = self.in_script || last_open.is_some();
        // `None` compares as less than any offset, so this is true if the last bracket seen is
        // `[[`.
        self.in_script = last_open > last_close || (self.in_script && last_close.is_none());
        if let Some(warning) =
            free_text::possible_pattern_warning(line, starts_line).filter(|_| !is_script)
        {
            self.warn(WarningKind::Ignored, warning);
        }
        // A line that only opens or closes a quotation of code, such as `[code]`, is dropped.
        if !free_text::is_code_tag(text) {
            self.add_comment(text);
        }
    }

    pub(super) fn has_generation(&self) -> bool {
        self.generation.is_some()
    }

    pub(super) fn has_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Returns the grid in the file's own rule, which determines where the cells are placed.
    pub(super) fn grid(&self) -> Grid {
        self.rule.as_ref().map_or(Grid::UNBOUNDED, |rule| rule.written.grid())
    }

    /// Returns the position of the top-left cell for a file that states none.
    ///
    /// On the unbounded plane that is (0, 0). On a bounded grid, a box of `size` (width, height) is
    /// centered if it fits, and otherwise starts at the grid's corner.
    pub(super) fn default_origin(&self, size: Option<&(Count, Count)>) -> Origin {
        let grid = self.grid();
        // A grid side of 0 means that the grid is unbounded along that axis.
        let fits =
            |side: &Count, grid_side: u32| *side > 0 && (grid_side == 0 || *side <= grid_side);
        let (width, height) = match size {
            _ if !grid.is_bounded() => return Origin::default(),
            Some((width, height)) if fits(width, grid.width) && fits(height, grid.height) => {
                (width.clone(), height.clone())
            }
            _ => (grid.width.into(), grid.height.into()),
        };
        let minus_half = |side: Count| -Coordinate::from(Count(side.0 >> 1u8));
        Origin { x: minus_half(width), y: minus_half(height) }
    }

    /// Takes the rule from any comment that names one, unless the file has a rule line or the user
    /// overrides the rule.
    pub(super) fn adopt_rule_from_comments(&mut self) {
        if self.has_rule() || self.reader.overrides_rule() {
            return;
        }
        let named =
            self.document.comments.iter().filter_map(|comment| directives::named_rule(comment));
        let named = Vec::from_iter(named.map(str::to_owned));
        let result = named.iter().try_for_each(|rule| {
            // The lookup only checks that the rule exists and can be used.
            self.find_rule(rule)?;
            self.set_rule(rule, TextPosition::START)
        });
        // The comment may be mere prose, even in a file that this library saved. So an unusable
        // rule is only a warning, and the file still opens.
        if let Err(error) = result {
            let message = format!(
                "the pattern cannot be run until its rule is given, since the one in its comments \
                 cannot be used: {error}"
            );
            self.warn(WarningKind::LostRule, message);
        }
    }

    /// Records the rule `text`, which the file states at `place`. Fails if it is malformed, or
    /// differs from a rule that the file stated earlier.
    pub(super) fn set_rule(&mut self, text: &str, place: TextPosition) -> Result<()> {
        let rule = self.parse_rule(text, place)?;
        // Compare parsed rules where possible, so that two spellings of one rule agree.
        let consistency = match (&self.rule, &rule.parsed) {
            (Some(FileRule { parsed: Some(earlier), .. }), Some(later)) => {
                check_consistent("rule", Some(earlier), later)
            }
            (earlier, _) => {
                let earlier = earlier.as_ref().map(|rule| rule.written.text());
                check_consistent("rule", earlier.as_ref(), &rule.written.text())
            }
        };
        consistency.map_err(|error| place.attach_to(error))?;
        // If the file gives both a name and a notation, such as `Move` and `B368/S245`, keep the
        // name, because only a name can refer to a rule table.
        let earlier_is_name = self.rule.as_ref().is_some_and(|earlier| earlier.written.is_name());
        if !earlier_is_name || rule.written.is_name() {
            self.rule = Some(rule);
        }
        Ok(())
    }

    /// Parses the rule `text`, and raises `max_state` to allow its states.
    ///
    /// Parsing a rule takes longer than reading a small pattern, so the last result is cached for
    /// the next pattern in the file.
    fn parse_rule(&mut self, text: &str, place: TextPosition) -> Result<FileRule> {
        let mut last = self.shared.last_stated();
        if let Some(rule) = last.as_ref().filter(|rule| rule.written.text() == text) {
            self.max_state = self.max_state.max(rule.max_state);
            return Ok(FileRule { place, ..rule.clone() });
        }
        let (written, max_state) = self.written_rule(text, place)?;
        self.max_state = self.max_state.max(max_state);
        let parsed = match written.resolve_without_tables() {
            // The user overrides the file's rule, so a malformed one is no error.
            Err(_) if self.reader.overrides_rule() => None,
            parsed => parsed.map_err(|error| place.attach_to(error))?,
        };
        Ok(last.insert(FileRule { written, parsed, max_state, place }).clone())
    }

    /// Returns the rule that `text` spells out or names, searching every place where a rule table
    /// may be.
    pub(super) fn find_rule(&self, text: &str) -> Result<Rule> {
        self.shared.find(self.reader.lookup(&self.embedded), text)
    }

    /// Raises `max_state` to allow the states of the rule `text`, without recording it as the
    /// file's rule. MCell needs this, because a later line may still add a grid to the rule.
    pub(super) fn allow_states_of(
        &mut self,
        text: &str,
        place: TextPosition,
    ) -> Result<RuleString> {
        let (written, max_state) = self.written_rule(text, place)?;
        self.max_state = self.max_state.max(max_state);
        Ok(written)
    }

    /// Returns the rule string `text` with its grid parsed, and the highest state that the rule may
    /// have.
    fn written_rule(&self, text: &str, place: TextPosition) -> Result<(RuleString, State)> {
        let written = RuleString::new(&text::one_line(text.trim()))
            .map_err(|error| place.attach_to(error))?;
        let states = match written.max_states() {
            // The user overrides the file's rule, so a malformed one is no error.
            Err(_) if self.reader.overrides_rule() => MAX_RULE_STATES,
            states => states.map_err(|error| place.attach_to(error))?,
        };
        Ok((written, (states - 1) as State))
    }

    /// Records the generation in `text`, which is a slice of `line`. Fails if the file stated a
    /// different one earlier.
    pub(super) fn set_generation(&mut self, line: &Line<'_>, text: &str) -> Result<()> {
        let generation = line.parse_count(text.trim(), self.limits)?;
        check_consistent("generation", self.generation.as_ref(), &generation)
            .map_err(|error| line.position_of(text).attach_to(error))?;
        self.generation = Some(generation);
        Ok(())
    }

    /// Parses the position `x y` or `x,y` in `text`, which is a slice of `line`.
    pub(super) fn parse_origin(&self, line: &Line<'_>, text: &str) -> Result<Origin> {
        let [x, y] = line.pair(text)?;
        Ok(Origin {
            x: line.parse_coordinate(x, self.limits)?,
            y: line.parse_coordinate(y, self.limits)?,
        })
    }

    /// Combines `cells` with the rule, generation and text that were read, and returns the
    /// document.
    pub(super) fn finish(mut self, cells: impl Into<CellTree>, format: Format) -> Result<Document> {
        // These three formats have a field for the rule, so a rule in their comments is mere prose.
        if !matches!(format, Format::Rle | Format::Macrocell | Format::MCell) {
            self.adopt_rule_from_comments();
        }
        let cells = cells.into();
        let written = self.rule.as_ref().map(|rule| &rule.written);
        let pattern = match self.reader.apply_rule_override(
            &cells,
            written,
            &self.embedded,
            |name| self.shared.find(self.reader.lookup(&self.embedded), name),
            &mut self.document,
        )? {
            Some(pattern) => pattern,
            None => self.apply_file_rule(cells)?,
        };
        let pattern = pattern.with_generation(self.generation.unwrap_or_default());
        let mut document = Document { pattern, format: Some(format), ..self.document };
        directives::warn_of_script(&mut document);
        Ok(document)
    }

    /// Returns `cells` as a pattern under the file's rule, or under Life if the file states none.
    fn apply_file_rule(&self, cells: CellTree) -> Result<Pattern> {
        let Some(FileRule { written, place, .. }) = &self.rule else {
            return Pattern::from_tree(cells, Rule::LIFE, Count::ZERO);
        };
        let rule = self.find_rule(written.text());
        rule.and_then(|rule| Pattern::from_tree(cells, rule, Count::ZERO))
            .map_err(|error| place.attach_to(error))
    }
}

/// Converts a state number from a file to a [`State`]. Fails if it is above `max_state`.
#[inline]
pub(super) fn checked_state(state: u64, max_state: State) -> Result<State> {
    State::try_from(state).ok().filter(|&state| state <= max_state).ok_or_else(|| {
        malformed(match max_state {
            State::MAX => format!("a cell has state {state}, but no rule has a state above 255"),
            _ => {
                format!("a cell has state {state}, but the rule has only states 0 to {max_state}")
            }
        })
    })
}

/// Fails if a file gives two different values for one setting. `what` names the setting in the
/// error.
pub(super) fn check_consistent<T: PartialEq + Display>(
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
