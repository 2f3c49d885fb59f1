//! Defines [`Document`], a pattern together with its name, author and comments.
//!
//! Its methods for reading and writing files are in `read` and `write`.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Format;
use crate::base::{Allowance, Error, ErrorKind, Limits, Rect, Result, text};
use crate::format::io::{Warning, WarningKind};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// A [`Pattern`] with its name, author and comments: what readers return and writers take.
///
/// The name, the author and each comment are single lines with no control characters, so that no
/// comment can become a header or cells when it is written. Equality and serde cover the pattern,
/// the text and the declared box, but not the format or the warnings, which only describe how a
/// file was read.
///
/// ```
/// use sparselife::{Document, Format};
///
/// let glider: Document = "#N Glider\nx = 3, y = 3\nbo$2bo$3o!".parse()?;
/// assert_eq!(glider.name(), Some("Glider"));
/// assert_eq!(glider.pattern().population(), 5);
///
/// let mut file = Vec::new();
/// let lost = glider.write(&mut file, Format::Plaintext)?;
/// assert_eq!(file, b"!Name: Glider\n.O.\n..O\nOOO\n");
/// assert!(lost.is_empty()); // There is no warning that the format left something out.
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Document {
    pub(super) pattern: Pattern,
    pub(super) name: Option<String>,
    pub(super) author: Option<String>,
    pub(super) comments: Vec<String>,
    pub(super) declared_box: Option<Rect>,
    pub(super) format: Option<Format>,
    pub(super) warnings: Vec<Warning>,
}

impl Document {
    /// Creates a document with no name, author or comments.
    pub fn new(pattern: impl Into<Pattern>) -> Self {
        Self { pattern: pattern.into(), ..Self::default() }
    }

    /// Returns the cells, rule and generation.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Returns the pattern's name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Returns who found or built the pattern.
    pub fn author(&self) -> Option<&str> {
        self.author.as_deref()
    }

    /// Returns the comments, one line each.
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// Returns the box that the file declares. In a format that lists every cell (a picture, a grid
    /// of characters or an array), that is all of its rows and columns. In RLE it is the size in
    /// the header, placed where the cells start. It need not match the live cells. It is `None` if
    /// the file has no such box, a side is 0, or the box reaches beyond `i64`.
    ///
    /// ```
    /// let document: sparselife::Document = "x = 5, y = 4\n3o!".parse()?;
    /// let size = document.declared_box().map(|declared| (declared.width(), declared.height()));
    /// assert_eq!(size, Some((5, 4)));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn declared_box(&self) -> Option<Rect> {
        self.declared_box
    }

    /// Returns the format that the document was read from, or `None` if it was not read from a
    /// file.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Returns the warnings about the file that the document was read from. Only the first of each
    /// kind is kept. The exception is a warning that other patterns in the file were not read,
    /// which is kept even if there is already one of its kind.
    ///
    /// ```
    /// use sparselife::{Document, WarningKind};
    ///
    /// let document: Document = "x = 2, y = 1\n3o!".parse()?; // The header is too narrow.
    /// assert_eq!(document.warnings()[0].kind(), WarningKind::WrongSize);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Replaces the pattern, for example with a later generation. The name, author and comments are
    /// kept; the declared box, format and warnings are cleared.
    pub fn with_pattern(self, pattern: impl Into<Pattern>) -> Self {
        let Self { name, author, comments, .. } = self;
        Self { name, author, comments, ..Self::new(pattern) }
    }

    /// Sets the name, or clears it if `name` is blank. Line breaks become spaces.
    pub fn with_name(self, name: impl AsRef<str>) -> Self {
        Self { name: text::clean_label(name.as_ref()), ..self }
    }

    /// Sets the author, or clears it if `author` is blank. Line breaks become spaces.
    pub fn with_author(self, author: impl AsRef<str>) -> Self {
        Self { author: text::clean_label(author.as_ref()), ..self }
    }

    /// Replaces the comments. A comment that has several lines becomes several comments.
    pub fn with_comments(self, comments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut lines = Vec::new();
        for comment in comments {
            let comment = comment.as_ref().replace("\r\n", "\n");
            lines.extend(comment.split(['\n', '\r']).map(text::one_line));
        }
        Self { comments: lines, ..self }
    }

    /// Sets the [declared box](Self::declared_box). The RLE, CSV and array formats store that box,
    /// if it holds every cell and lies within the rule's grid.
    pub fn with_declared_box(self, declared_box: impl Into<Option<Rect>>) -> Self {
        Self { declared_box: declared_box.into(), ..self }
    }

    /// Turns the [declared box](Self::declared_box) into a bounded grid with walls, which means
    /// that its edges are not joined. Bounded grids are centered on the origin, so the box and its
    /// cells move there.
    ///
    /// ```
    /// use sparselife::{Document, Format, Universe};
    ///
    /// let board = "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]".parse::<Document>()?.with_walls()?;
    /// let mut universe = Universe::new(board);
    /// universe.advance(1)?;
    ///
    /// let mut text = Vec::new();
    /// Document::new(universe.to_pattern()?).write(&mut text, Format::Csv)?;
    /// assert_eq!(text, b"0,0,0\n1,0,1\n0,1,1\n0,1,0\n");
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no declared box, a cell is outside it, or the rule cannot have a grid of that
    /// size.
    pub fn with_walls(self) -> Result<Self> {
        self.on_declared_box(Rule::with_walls)
    }

    /// Turns the declared box into a bounded grid like [`with_walls`](Self::with_walls), but joins
    /// its opposite edges to make a torus.
    ///
    /// # Errors
    /// As [`with_walls`](Self::with_walls).
    pub fn on_torus(self) -> Result<Self> {
        self.on_declared_box(Rule::on_torus)
    }

    /// Moves the pattern onto a grid the size of the declared box. `on_grid` adds a grid of a given
    /// width and height to a rule.
    fn on_declared_box(self, on_grid: fn(&Rule, u32, u32) -> Result<Rule>) -> Result<Self> {
        let declared = self.declared_box.ok_or_else(|| {
            let cause = "the file has no box of its own to use as a grid; only a picture, a grid, \
                         an array or RLE with a header has one";
            Error::new(ErrorKind::Invalid, cause)
        })?;
        if let Some(cells) =
            self.pattern.occupied_bounds().filter(|cells| !cells.is_within(declared))
        {
            let cause =
                format!("the cells span {cells}, and reach outside the file's box of {declared}");
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        // A side that is too long for `u32` saturates, and `on_grid` rejects it.
        let as_u32 = |side: u128| u32::try_from(side).unwrap_or(u32::MAX);
        let rule =
            on_grid(&self.pattern.rule(), as_u32(declared.width()), as_u32(declared.height()))?;
        let [[grid_left, _], [grid_top, _]] = rule.grid().rect().spans();
        let dx = grid_left - i128::from(declared.left());
        let dy = grid_top - i128::from(declared.top());
        let moved = self.pattern.cell_tree().moved(
            dx.into(),
            dy.into(),
            &Allowance::unmetered(&Limits::none()),
        )?;
        let declared_box = rule.bounds();
        Ok(Self {
            pattern: Pattern::from_tree(moved, rule, self.pattern.generation())?,
            declared_box,
            ..self
        })
    }

    /// Adds a warning, unless there is already one of this kind.
    pub(crate) fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        if self.warnings.iter().all(|warning| warning.kind() != kind) {
            self.warnings.push(Warning::new(kind, message));
        }
    }

    /// Returns the name, the author and each comment.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        self.name.iter().chain(&self.author).chain(&self.comments)
    }

    /// Returns the fields that equality and hashing cover.
    fn content(&self) -> impl Eq + Hash + '_ {
        (&self.pattern, &self.name, &self.author, &self.comments, self.declared_box)
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.content() == other.content()
    }
}

impl Eq for Document {}

impl Hash for Document {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.content().hash(state);
    }
}

impl From<Pattern> for Document {
    fn from(pattern: Pattern) -> Self {
        Self::new(pattern)
    }
}

impl From<Document> for Pattern {
    fn from(document: Document) -> Self {
        document.pattern
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Document")
            .field("pattern", &self.pattern)
            .field("name", &self.name)
            .field("author", &self.author)
            .field("comments", &format_args!("{} lines", self.comments.len()))
            .field("declared_box", &self.declared_box)
            .field("format", &self.format)
            .field("warnings", &self.warnings)
            .finish()
    }
}
