//! Warnings about files: an oddity that was tolerated in reading, or information that was lost in
//! writing.

use std::fmt;

use crate::base::Remedy;

/// What a [`Warning`] is about.
///
/// ```
/// use sparselife::{Document, Format, WarningKind};
///
/// // CSV holds only rows of cells, so it cannot keep a name.
/// let named = "3o!".parse::<Document>()?.with_name("Blinker");
/// let warnings = named.write(Vec::new(), Format::Csv)?;
/// assert_eq!(warnings[0].kind(), WarningKind::LostText);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An RLE header gives a size that is smaller than the cells that follow. All the cells were
    /// kept.
    WrongSize,
    /// The file has no end marker, but nothing else suggests that it was truncated.
    MissingEnd,
    /// Part of the file was skipped, such as a second pattern.
    Ignored,
    /// The output format cannot hold the rule. In reading, a comment names a rule that cannot be
    /// used, or the pattern's rule is ambiguous.
    LostRule,
    /// The output format cannot hold the position.
    LostPosition,
    /// The output format cannot hold the generation.
    LostGeneration,
    /// The written file is complete and correct, but Golly, LifeViewer or lifelib would misread it.
    Unportable,
    /// The file has a script that would change the cells, so the pattern must not be run. See
    /// [`Document::check_runnable`](crate::Document::check_runnable).
    LostCells,
    /// The output format cannot hold the name, the author or the comments.
    LostText,
}

/// A problem with a file that did not stop it from being read or written. It prints as one line
/// meant for the user.
///
/// ```
/// use sparselife::{Reader, WarningKind};
///
/// // The header says that the pattern is 2 cells wide, but a blinker is 3.
/// let document = Reader::new().read("x = 2, y = 1\n3o!".as_bytes())?;
/// assert_eq!(document.warnings()[0].kind(), WarningKind::WrongSize);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning {
    kind: WarningKind,
    message: String,
    remedy: Option<Remedy>,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), remedy: None }
    }

    pub(crate) fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// Returns the warning that a file was written without `what`, because `format` cannot hold it.
    pub(crate) fn lost(kind: WarningKind, format: impl fmt::Display, what: &str) -> Self {
        Self::new(kind, format!("the {format} format cannot hold the {what}, which is lost"))
    }

    /// Returns what the warning is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// Returns the option that the caller could set to avoid this warning, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.message)
    }
}
