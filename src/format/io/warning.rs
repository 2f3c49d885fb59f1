//! What a reader let pass, and what a writer left out.

use std::fmt;

use crate::base::Remedy;

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An RLE header gives a size that is less than the body's. The body was trusted.
    WrongSize,
    /// Nothing marks the end of the file, though nothing shows that it was cut off.
    MissingEnd,
    /// Part of the file was passed over, such as a second pattern.
    Ignored,
    /// The format written cannot hold the rule, or a comment names one that cannot be used.
    LostRule,
    /// The format written cannot hold the position.
    LostPosition,
    /// The format written cannot hold the generation.
    LostGeneration,
    /// The file written is whole and right, but Golly, LifeViewer or lifelib would misread it.
    Unportable,
    /// A script would change the cells, so the pattern must not be run. See [`Document::check_runnable`](crate::Document::check_runnable).
    LostCells,
    /// The format written cannot hold the name, the author or the comments.
    LostText,
}

/// A harmless oddity in a file that was read, or something amiss with one that was written.
/// It prints as one line meant for the user.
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

    /// The warning that a file in `format` was written without `what`.
    pub(crate) fn lost(kind: WarningKind, format: impl fmt::Display, what: &str) -> Self {
        Self::new(kind, format!("the {format} format cannot hold the {what}, which is lost"))
    }

    /// What this is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The choice that would do away with this warning, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.message)
    }
}
