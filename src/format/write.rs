//! The public functions that save and write patterns, and the checks that come before anything is
//! written.
//!
//! Each of them first builds a `WritePlan`, which fails if the document does not fit the format or
//! could not be read back under the same limits. The plan then calls the format's writer, and lists
//! what the format lost.
//!
//! A file's *box* is the rectangle of cells that it lists, which is usually the bounding box.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use super::cell_box::CellBox;
use super::macrocell::SmallNodes;
#[cfg(feature = "files")]
use super::overwrite;
use super::rows::MAX_SPAN_CELLS;
use super::stored::SerializablePattern;
use super::{Document, Format, csv_array, life106, macrocell, plaintext, portability, rle, stored};
use crate::base::text::needs_files;
use crate::base::{Allowance, Bounds, Coordinate, Count, Error, ErrorKind, Limit, Limits, Result};
use crate::format::io::grid::GridStyle;
use crate::format::io::{Warning, WarningKind, buffered, check_length};
#[cfg(feature = "files")]
use crate::format::io::{is_stream, write_file, write_json};
use crate::pattern::Pattern;
use crate::rule::Rule;

impl Document {
    /// Saves to `path` in the format that its extension names, with gzip if it ends in `.gz`.
    /// Returns a warning for each thing that the format cannot hold, and another if other programs
    /// would misread the file.
    ///
    /// Only RLE, macrocell and JSON hold more than two states. They hold the text of a rule table
    /// too, so the file opens under the same rule on any machine.
    ///
    /// The file is replaced whole or not at all: it is written beside the target, synced and
    /// renamed. A symlink is followed and permissions are kept. A device or a pipe is written
    /// directly. Macrocell and JSON take time in proportion to the quadtree's nodes, and the other
    /// formats in proportion to the cells.
    ///
    /// # Errors
    /// If the extension is unknown, or writing fails. These errors are returned before the file is
    /// touched:
    ///
    /// - [`ErrorKind::Unsupported`] if the format cannot hold the rule or its states.
    /// - [`ErrorKind::Invalid`] if the existing file holds something that the new one could not,
    ///   such as a second pattern.
    /// - [`ErrorKind::Limit`] if the pattern could not be read back under the default limits.
    /// - [`ErrorKind::OutOfRange`] if the pattern is wider or further out than the format can ever
    ///   hold.
    #[cfg(feature = "files")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.save_with(&path, Format::from_path(&path)?, &Limits::default())
    }

    /// Saves to `path` like [`save`](Self::save), but in the given format and under the given
    /// limits.
    ///
    /// # Errors
    /// As [`save`](Self::save), or if the format is read-only.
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

    /// Writes to `output`, which need not be buffered, and flushes it. Returns a warning for each
    /// thing that the format cannot hold. Unlike in [`save`](Self::save), losing the rule is only a
    /// warning.
    ///
    /// ```
    /// use sparselife::{Document, Format, WarningKind};
    ///
    /// let document: Document = "#N Blinker\nx = 3, y = 1\n3o!".parse()?;
    /// let mut csv = Vec::new();
    /// let lost = document.write(&mut csv, Format::Csv)?;
    /// assert_eq!(csv, b"1,1,1\n");
    /// assert_eq!(lost[0].kind(), WarningKind::LostText); // CSV has no place for the name.
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`save`](Self::save), or if the format is read-only.
    pub fn write(&self, output: impl Write, format: Format) -> Result<Vec<Warning>> {
        self.write_with(output, format, &Limits::default())
    }

    /// Writes to `output` like [`write`](Self::write), but under the given limits.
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
    /// warning for each thing that the format cannot hold. [`Document::save`] has the details.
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

    /// Returns the text of an RLE file, which parses to an equal pattern.
    ///
    /// ```
    /// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
    /// assert!(glider.to_rle()?.ends_with("bo$2bo$3o!\n"));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text could not be read back under the default limits.
    pub fn to_rle(&self) -> Result<String> {
        let mut text = Vec::new();
        Document::new(self).write(&mut text, Format::Rle)?;
        String::from_utf8(text).map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))
    }
}

/// Returns whether `format` keeps the states, the rule and its table, the position, the generation,
/// and the name, author and comments.
fn holds_everything(format: Format) -> bool {
    matches!(format, Format::Rle | Format::Macrocell | Format::Json)
}

/// Returns whether `format` writes a mark for each cell of its box, live or dead.
fn draws_every_cell(format: Format) -> bool {
    matches!(format, Format::Plaintext | Format::Array | Format::Csv)
}

// Upper bounds on the size of a written file.
const MAX_BYTES_PER_NODE: u128 = 140;
const MAX_BYTES_PER_LIVE_CELL: u128 = 64;
/// The most bytes in a header, apart from its numbers and its rule.
const MAX_FIXED_HEADER_BYTES: u128 = 1024;

/// A document that has been checked to fit its format, with what the format's writer needs.
struct WritePlan<'a> {
    document: Cow<'a, Document>,
    format: Format,
    /// The folder that the file goes in, if known. A rule file there can affect how the rule must
    /// be saved.
    folder: Option<&'a Path>,
    /// The box to write. It is `None` for macrocell and JSON, and for an empty pattern that has no
    /// [wider bounds](Self::wider_bounds).
    cell_box: Option<CellBox>,
    /// The nodes of 8x8 cells and smaller, if the format is macrocell in its multi-state layout,
    /// which the [`macrocell`] module describes.
    small_nodes: Option<SmallNodes>,
}

impl<'a> WritePlan<'a> {
    /// Fails if `format` cannot hold `document`, or if a reader under the same `limits` would
    /// reject the result.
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
        let pattern = document.pattern();
        let rule = pattern.rule();
        if rule.states() > 2 && !holds_everything(format) {
            let mut cause = format!(
                "the {format} format cannot hold the rule {rule} and its states; use .rle, .mc or .json"
            );
            // A History or Super rule is a two-state rule whose extra states mark cells.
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
            // This format cannot hold the table, and its name alone could be mistaken for another
            // rule's.
            to_write.to_mut().pattern = pattern.with_rule(rule.in_notation())?;
        }
        let mut plan =
            Self { document: to_write, format, folder, cell_box: None, small_nodes: None };
        let mut nodes = pattern.occupied().node_count();
        // Under a rule table, Golly reads only the multi-state layout, even if there are two
        // states.
        if format == Format::Macrocell && (!rule.is_two_state() || rule.has_table()) {
            let small_nodes = plan.small_nodes.insert(SmallNodes::of(&*pattern.state_tree()?)?);
            nodes += small_nodes.count_below_leaves();
            limits.check(Limit::Nodes, nodes)?;
        }
        // Compute an upper bound on the file's size. Only if that exceeds the limit is the exact
        // size measured, by a trial write.
        let mut max_cell_bytes = MAX_BYTES_PER_NODE * u128::from(nodes);
        if !matches!(format, Format::Macrocell | Format::Json) {
            let cells = pattern.occupied().population().saturating_u64();
            limits.check(Limit::Cells, cells)?;
            max_cell_bytes = MAX_BYTES_PER_LIVE_CELL * u128::from(cells);
            plan.cell_box = plan.find_cell_box(limits)?;
        }
        if let Some(cell_box) = plan.cell_box.as_ref().filter(|_| draws_every_cell(format)) {
            let area = cell_box.width().saturating_mul(cell_box.height());
            limits.check(Limit::Cells, u64::try_from(area).unwrap_or(u64::MAX))?;
            // The worst case is one cell to a row: `O\n` in plaintext, and `1],\n [` in an array.
            let max_bytes_per_cell = if format == Format::Plaintext { 2 } else { 6 };
            max_cell_bytes = area.saturating_mul(max_bytes_per_cell);
        }
        // A number within a tree of level n has fewer than n decimal digits, so the root's level
        // stands in for the digits of the position and the size.
        let number_bytes =
            u64::from(pattern.occupied().root_level()) + pattern.generation().digits();
        // JSON's escapes can make a text 2 times as long, and a table 6 times. The 16 bytes are for
        // a line's tag and its end.
        let text_bytes: u128 = document.texts().map(|text| 2 * text.len() as u128 + 16).sum();
        let (_, table) = rule.as_saved_in(folder);
        let table_bytes = 6 * table.unwrap_or_default().len() as u128;
        let rule_bytes = rule.to_string().len() as u128;
        let max_other_bytes = u128::from(number_bytes)
            + text_bytes
            + table_bytes
            + rule_bytes
            + MAX_FIXED_HEADER_BYTES;
        if max_cell_bytes.saturating_add(max_other_bytes) > limits.get(Limit::Bytes).into() {
            check_length(limits, |output| plan.write(output))?;
        }
        Ok(plan)
    }

    /// Returns the box to write, or `None` if the pattern is empty and has no [wider
    /// bounds](Self::wider_bounds). Fails if the box is too large for the format, or for a reader
    /// under `limits`.
    fn find_cell_box(&self, limits: &Limits) -> Result<Option<CellBox>> {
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
        if bounds.width > MAX_SPAN_CELLS || bounds.height > MAX_SPAN_CELLS {
            return too_large("spans more than 2^64 columns or rows");
        }
        if self.format == Format::Life106 && bounds.to_rect().is_err() {
            return too_large("lies beyond i64");
        }
        if self.format == Format::Rle {
            let [x, y] =
                [&bounds.x, &bounds.y].map(|coordinate| Count(coordinate.0.magnitude().clone()));
            for number in [&x, &y, &bounds.width, &bounds.height] {
                limits.check(Limit::Digits, number.digits())?;
            }
        }
        let cell_box = CellBox::new(pattern, bounds, limits)?;
        // A reader stores every non-empty leaf before it merges equal ones, so all of them count
        // against the limit on nodes. Their number depends on how the cells align with the leaves,
        // so count them at the position where the reader would collect them. That is (0, 0) for a
        // format that draws every cell, and otherwise the box's corner if that fits `i64`.
        let origin = cell_box.origin();
        let [x, y] = if draws_every_cell(self.format) { [0; 2] } else { origin.within_i64() };
        let (dx, dy) = (Coordinate::from(x) - origin.x, Coordinate::from(y) - origin.y);
        let as_read = pattern.cell_tree().moved(dx, dy, &Allowance::unmetered(limits))?;
        limits.check(Limit::Nodes, as_read.occupied().expanded_leaf_count()).map_err(|error| {
            Error::new(
                error.kind(),
                format!("to read it back would take {error}; or save it as macrocell"),
            )
        })?;
        Ok(Some(cell_box))
    }

    /// Returns the document's [declared box](Document::declared_box) or the rule's grid, if the
    /// format writes that in place of the bounding box. Returns `None` unless it holds every cell
    /// and lies within the grid.
    fn wider_bounds(&self) -> Option<Bounds> {
        let document = &self.document;
        let rule = document.pattern().rule();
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
        let document = &*self.document;
        let cell_box = self.cell_box.as_ref();
        let rule = document.pattern().rule();
        let (rule_text, table) = rule.as_saved_in(self.folder);
        match self.format {
            Format::Macrocell => {
                macrocell::write(document, (&rule_text, table), self.small_nodes.as_ref(), output)
            }
            #[cfg(feature = "files")]
            Format::Json => write_json(&SerializablePattern::Document(document), output),
            Format::Plaintext => plaintext::write(document, cell_box, output),
            Format::Life106 => life106::write(document, cell_box, output),
            Format::Array => csv_array::write(cell_box, GridStyle::Array, output),
            Format::Csv => csv_array::write(cell_box, GridStyle::Csv, output),
            _ => rle::write(document, (&rule_text, table), cell_box, output),
        }
    }

    /// Fails if the saved file would open under another rule, or would lack something that the
    /// existing file at `path` has.
    #[cfg(feature = "files")]
    fn require_safe_to_save(&self, path: &Path, losses: &[Warning], limits: &Limits) -> Result<()> {
        let format = self.format;
        let rule = self.document.pattern().rule();
        let loses = |kind| losses.iter().any(|loss| loss.kind() == kind);
        if loses(WarningKind::LostRule) {
            let cause = format!(
                "the {format} format cannot hold the rule {rule}, so the file would run differently; use \
                 .rle, .mc or .json, or give the pattern the rule Life to keep only its cells"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause).in_file(path));
        }
        let old = overwrite::replaceable_document(path, limits)?;
        // Only arrays and CSV can lose the text, the generation or the position.
        let Some(old) = old.filter(|_| matches!(format, Format::Array | Format::Csv)) else {
            return Ok(());
        };
        // A file that lists every cell from (0, 0) on has no position of its own to lose.
        let had_no_position = old.format().is_some_and(draws_every_cell)
            && old
                .declared_box()
                .is_some_and(|declared| declared.left() == 0 && declared.top() == 0);
        let what = if old.texts().next().is_some() {
            "a name, an author or comments"
        } else if !old.pattern().generation().is_zero() {
            "a generation"
        } else if loses(WarningKind::LostPosition) && !had_no_position {
            "a position"
        } else {
            return Ok(());
        };
        Err(overwrite::overwrite_error(
            path,
            &format!("{what}, which the {format} format cannot store"),
        ))
    }

    /// Returns a warning for each thing that the format cannot hold, and one if another program
    /// would misread the file.
    fn losses(&self) -> Vec<Warning> {
        let pattern = self.document.pattern();
        let format = self.format;
        let mut losses = Vec::new();
        let mut lose = |kind, what: String| losses.push(Warning::lost(kind, format, &what));
        let holds_only_cells = matches!(format, Format::Array | Format::Csv);
        // On a finite grid the whole grid is written. Reading it with walls or as a torus restores
        // the grid and the position, so neither counts as lost.
        let writes_whole_grid = holds_only_cells && pattern.rule().is_finite();
        if holds_only_cells {
            let rule = pattern.rule();
            let (width, height) = (rule.grid().width, rule.grid().height);
            let recoverable = [
                Ok(Rule::LIFE),
                Rule::LIFE.with_walls(width, height),
                Rule::LIFE.on_torus(width, height),
            ];
            if !recoverable.into_iter().flatten().any(|recoverable| recoverable == rule) {
                lose(WarningKind::LostRule, format!("rule {rule}"));
            }
            if self.document.texts().next().is_some() {
                lose(WarningKind::LostText, "text of the name, author and comments".into());
            }
        }
        let origin = self.cell_box.as_ref().map(CellBox::origin).unwrap_or_default();
        if holds_only_cells && !writes_whole_grid && (origin.x != 0 || origin.y != 0) {
            lose(WarningKind::LostPosition, format!("position {origin}"));
        }
        let misread_warning =
            portability::misread_warning(&self.document, format, self.cell_box.as_ref());
        losses.extend(misread_warning.map(|why| Warning::new(WarningKind::Unportable, why)));
        losses
    }
}
