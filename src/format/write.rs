//! The ways out, and the checks that come before anything is written.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use super::frame::Frame;
#[cfg(feature = "files")]
use super::held;
use super::macrocell::SmallNodes;
use super::rows::MOST_SPAN;
use super::stored::Stored;
use super::{Document, Format, life106, macrocell, plaintext, portability, rle, stored, table};
use crate::base::text::needs_files;
use crate::base::{Allowance, Bounds, Coordinate, Count, Error, ErrorKind, Limit, Limits, Result};
use crate::format::io::grid::Style;
use crate::format::io::{Warning, WarningKind, buffered, check_length};
#[cfg(feature = "files")]
use crate::format::io::{is_stream, write_file, write_json};
use crate::pattern::Pattern;
use crate::rule::Rule;

impl Document {
    /// Saves to `path` in the format that its extension names, with gzip if it ends in `.gz`.
    /// Returns a warning for each thing that the format cannot hold, and if other programs would
    /// misread the file.
    ///
    /// Only RLE, macrocell and JSON hold more than two states. They hold the text of a rule table
    /// too, so the file opens under the same rule wherever it is taken.
    ///
    /// The file is replaced whole or not at all: it is written beside the target, synced and
    /// renamed. A symlink is followed and permissions are kept. A device or a pipe is written
    /// directly. Macrocell and JSON cost time by the tree's nodes, and the others by the cells.
    ///
    /// # Errors
    /// If the extension is unknown, or writing fails. Before anything is touched, with
    /// [`ErrorKind::Unsupported`] if the format cannot hold the rule or its states, with
    /// [`ErrorKind::Invalid`] if the old file holds what the new one could not, such as a second pattern, with
    /// [`ErrorKind::Limit`] if the pattern could not be read back under the default limits, and with
    /// [`ErrorKind::OutOfRange`] if it is wider or further out than the format can ever hold.
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.save_with(&path, Format::from_path(&path)?, &Limits::default())
    }

    /// As [`save`](Self::save), in the given format and under the caller's own limits.
    ///
    /// # Errors
    /// As [`save`](Self::save), or if the format is only read.
    #[cfg(feature = "files")]
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        format: Format,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        let path = path.as_ref();
        let plan = WritePlan::new(self, format, path.parent(), limits);
        let plan = plan.map_err(|error| error.in_file(path))?;
        let losses = plan.losses();
        if !is_stream(path) {
            plan.require_safe_to_save(path, &losses, limits)?;
        }
        write_file(path, |output| plan.write(output))?;
        Ok(losses)
    }

    /// Writes to `output`, which needs no buffer, and flushes it. Returns a warning for each thing
    /// that the format cannot hold. Unlike [`save`](Self::save), it does not refuse to leave out the rule.
    ///
    /// # Errors
    /// As [`save`](Self::save), or if the format is only read.
    pub fn write(&self, output: impl Write, format: Format) -> Result<Vec<Warning>> {
        self.write_with(output, format, &Limits::default())
    }

    /// As [`write`](Self::write), under the caller's own limits.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_with(
        &self,
        output: impl Write,
        format: Format,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        let plan = WritePlan::new(self, format, None, limits)?;
        buffered(output, |output| plan.write(output))?;
        Ok(plan.losses())
    }
}

impl Pattern {
    /// Saves to `path`, whole or not at all, in the format that its extension names. Returns a
    /// warning for each thing that the format cannot hold. [`Document::save`] says more.
    ///
    /// ```no_run
    /// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
    /// glider.save("glider.mc.gz")?;
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Document::save`].
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        Document::new(self).save(path)
    }

    /// The text of an RLE file, which parses to an equal pattern.
    ///
    /// ```
    /// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
    /// assert!(glider.to_rle()?.ends_with("bo$2bo$3o!\n"));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it could not be read back under the default limits.
    pub fn to_rle(&self) -> Result<String> {
        let mut text = Vec::new();
        Document::new(self).write(&mut text, Format::Rle)?;
        String::from_utf8(text).map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))
    }
}

/// Whether `format` keeps the states, the rule and its table, the position, the generation and the text.
fn holds_everything(format: Format) -> bool {
    matches!(format, Format::Rle | Format::Macrocell | Format::Json)
}

fn draws_every_cell(format: Format) -> bool {
    matches!(format, Format::Plaintext | Format::Array | Format::Csv)
}

/// A document that is known to fit its format.
struct WritePlan<'a> {
    document: Cow<'a, Document>,
    format: Format,
    /// Where the file goes, if that is known.
    folder: Option<&'a Path>,
    /// The box to spell out, in the formats that do. An empty pattern has none.
    frame: Option<Frame>,
    /// For macrocell in the multi-state layout.
    small_nodes: Option<SmallNodes>,
}

impl<'a> WritePlan<'a> {
    /// Refuses what a reader under the same limits would.
    fn new(
        document: &'a Document,
        format: Format,
        folder: Option<&'a Path>,
        limits: &Limits,
    ) -> Result<Self> {
        if !format.is_writable() {
            let cause = format!("the {format} format can be read, but not written");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        if !cfg!(feature = "files") && !matches!(format, Format::Rle | Format::Macrocell) {
            return Err(needs_files(format_args!("the {format} format")));
        }
        let (pattern, rule) = (document.pattern(), document.pattern().rule());
        if rule.states() > 2 && !holds_everything(format) {
            let mut cause = format!(
                "the {format} format cannot hold the rule {rule} and its states; use .rle, .mc or .json"
            );
            if rule.is_marked() {
                cause += &format!(
                    ", or give the pattern the rule {} to keep only its live cells",
                    rule.without_markings()
                );
            }
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        stored::check_size(document, limits)?;
        let mut to_write = Cow::Borrowed(document);
        if rule.has_table() && !holds_everything(format) {
            // Without the table, its name could be taken for another rule's.
            to_write.to_mut().pattern = pattern.with_rule(rule.spelled_out())?;
        }
        let mut plan = Self { document: to_write, format, folder, frame: None, small_nodes: None };
        let mut nodes = pattern.occupied().node_count();
        // Golly reads only the multi-state layout under a table, even one of two states.
        if format == Format::Macrocell && (!rule.is_two_state() || rule.has_table()) {
            let small = plan.small_nodes.insert(SmallNodes::of(&*pattern.state_tree()?)?);
            nodes += small.below_leaves();
            limits.check(Limit::Nodes, nodes)?;
        }
        // No node or cell takes more bytes than this, and no header more than its numbers, its rule and 1024.
        let mut most_bytes = 140 * u128::from(nodes);
        if !matches!(format, Format::Macrocell | Format::Json) {
            let cells = pattern.occupied().population().saturating_u64();
            limits.check(Limit::Cells, cells)?;
            most_bytes = 64 * u128::from(cells);
            plan.frame = plan.find_frame(limits)?;
        }
        if let Some(frame) = plan.frame.as_ref().filter(|_| draws_every_cell(format)) {
            let area = frame.width().saturating_mul(frame.height());
            limits.check(Limit::Cells, u64::try_from(area).unwrap_or(u64::MAX))?;
            most_bytes = area.saturating_mul(if format == Format::Plaintext { 2 } else { 6 });
        }
        let numbers = u64::from(pattern.occupied().root_level()) + pattern.generation().digits();
        let text: u128 = document.texts().map(|text| 2 * text.len() as u128 + 16).sum();
        let table = 6 * rule.as_saved_in(folder).1.unwrap_or_default().len() as u128;
        let rest = u128::from(numbers) + text + table + rule.to_string().len() as u128 + 1024;
        if most_bytes.saturating_add(rest) > limits.get(Limit::Bytes).into() {
            check_length(limits, |output| plan.write(output))?;
        }
        Ok(plan)
    }

    fn find_frame(&self, limits: &Limits) -> Result<Option<Frame>> {
        let pattern = self.document.pattern();
        let Some(bounds) = self.wider_bounds().or_else(|| pattern.occupied_bounds()) else {
            return Ok(None);
        };
        let too_large = |what: &str| {
            let cause = format!(
                "the pattern {what}, which is a fixed limit of the {} format; save it as macrocell",
                self.format
            );
            Err(Error::new(ErrorKind::OutOfRange, cause))
        };
        if bounds.width > MOST_SPAN || bounds.height > MOST_SPAN {
            return too_large("spans more than 2^64 columns or rows");
        }
        if self.format == Format::Life106 && bounds.to_rect().is_err() {
            return too_large("lies beyond i64");
        }
        if self.format == Format::Rle {
            let numbers = [&bounds.x, &bounds.y].map(|it| Count(it.0.magnitude().clone()));
            let mut numbers = numbers.iter().chain([&bounds.width, &bounds.height]);
            numbers.try_for_each(|number| limits.check(Limit::Digits, number.digits()))?;
        }
        let frame = Frame::new(pattern, bounds, limits)?;
        // A reader holds every leaf that has a cell, where it reads it, before it finds equal ones.
        let origin = frame.origin();
        let [x, y] = if draws_every_cell(self.format) { [0; 2] } else { origin.within_i64() };
        let (dx, dy) = (Coordinate::from(x) - origin.x, Coordinate::from(y) - origin.y);
        let as_read = pattern.cell_tree().moved(dx, dy, &Allowance::unmetered(limits))?;
        limits.check(Limit::Nodes, as_read.occupied().placed_leaves()).map_err(|error| {
            Error::new(
                error.kind(),
                format!("to read it back would take {error}; or save it as macrocell"),
            )
        })?;
        Ok(Some(frame))
    }

    /// The box to write in place of the cells' bounds, if the format keeps one and it can be written.
    fn wider_bounds(&self) -> Option<Bounds> {
        let (document, rule) = (&self.document, self.document.pattern().rule());
        let wider = match self.format {
            Format::Rle => document.declared_box(),
            Format::Array | Format::Csv => {
                rule.bounds().filter(|_| rule.is_finite()).or(document.declared_box())
            }
            _ => None,
        }?;
        let fits_grid = rule.bounds().is_none_or(|grid| grid.contains_rect(wider));
        let holds_cells =
            document.pattern().occupied_bounds().is_none_or(|cells| cells.is_within(wider));
        (holds_cells && fits_grid).then(|| wider.into())
    }

    fn write(&self, output: &mut dyn Write) -> Result<()> {
        let (document, frame, rule) =
            (&*self.document, self.frame.as_ref(), self.document.pattern().rule());
        let (rule, table) = rule.as_saved_in(self.folder);
        match self.format {
            Format::Macrocell => {
                macrocell::write(document, (&rule, table), self.small_nodes.as_ref(), output)
            }
            #[cfg(feature = "files")]
            Format::Json => write_json(&Stored::Document(document), output),
            Format::Plaintext => plaintext::write(document, frame, output),
            Format::Life106 => life106::write(document, frame, output),
            Format::Array => table::write(frame, Style::Array, output),
            Format::Csv => table::write(frame, Style::Csv, output),
            _ => rle::write(document, (&rule, table), frame, output),
        }
    }

    /// Refuses a file that would open under another rule, or that lacks something of the file that it replaces.
    #[cfg(feature = "files")]
    fn require_safe_to_save(&self, path: &Path, losses: &[Warning], limits: &Limits) -> Result<()> {
        let (format, rule) = (self.format, self.document.pattern().rule());
        let loses = |kind| losses.iter().any(|loss| loss.kind() == kind);
        if loses(WarningKind::LostRule) {
            let cause = format!(
                "the {format} format cannot hold the rule {rule}, so the file would run differently; use \
                 .rle, .mc or .json, or give the pattern the rule Life to keep only its cells"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause).in_file(path));
        }
        let old = held::replaceable_document(path, limits)?;
        let Some(old) = old.filter(|_| matches!(format, Format::Array | Format::Csv)) else {
            return Ok(());
        };
        let is_unplaced = old.format().is_some_and(draws_every_cell)
            && old.declared_box().is_some_and(|it| it.left() == 0 && it.top() == 0);
        let what = if old.texts().next().is_some() {
            "a name, an author or comments"
        } else if !old.pattern().generation().is_zero() {
            "a generation"
        } else if loses(WarningKind::LostPosition) && !is_unplaced {
            "a position"
        } else {
            return Ok(());
        };
        Err(held::refusal(path, &format!("{what}, which the {format} format cannot")))
    }

    fn losses(&self) -> Vec<Warning> {
        let (pattern, format) = (self.document.pattern(), self.format);
        let mut losses = Vec::new();
        let mut lose = |kind, what: String| losses.push(Warning::lost(kind, format, &what));
        let is_bare_board = matches!(format, Format::Array | Format::Csv);
        // Such a board is its own grid, and is given its walls or joins again as it is read.
        let is_own_grid = is_bare_board && pattern.rule().is_finite();
        if is_bare_board {
            let rule = pattern.rule();
            let (width, height) = (rule.grid().width, rule.grid().height);
            let usual = [
                Ok(Rule::LIFE),
                Rule::LIFE.with_walls(width, height),
                Rule::LIFE.on_torus(width, height),
            ];
            if !usual.into_iter().flatten().any(|usual| usual == rule) {
                lose(WarningKind::LostRule, format!("rule {rule}"));
            }
            if self.document.texts().next().is_some() {
                lose(WarningKind::LostText, "text of the name, author and comments".into());
            }
        }
        let origin = self.frame.as_ref().map(Frame::origin).unwrap_or_default();
        if is_bare_board && !is_own_grid && (origin.x != 0 || origin.y != 0) {
            lose(WarningKind::LostPosition, format!("position {origin}"));
        }
        let misreading = portability::misreading(&self.document, format, self.frame.as_ref());
        losses.extend(misreading.map(|why| Warning::new(WarningKind::Unportable, why)));
        losses
    }
}
