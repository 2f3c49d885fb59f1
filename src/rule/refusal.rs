//! Why a rule string is refused.

use crate::base::{Error, ErrorKind};

/// Why a rule string was refused, in words that follow the rule's own name.
pub(crate) enum Refusal {
    Malformed(String),
    Unsupported(String),
    /// It is in no notation that the parser knows, so it may be the name of a table.
    Unknown,
}

impl Refusal {
    pub(super) fn malformed(cause: impl Into<String>) -> Self {
        Self::Malformed(cause.into())
    }

    pub(super) fn triangular() -> Self {
        Self::family("triangular rule")
    }

    pub(crate) fn family(family: &str) -> Self {
        Self::Unsupported(format!("is a {family}, a family that is not supported"))
    }

    pub(crate) fn naming(self, rule: &str) -> Error {
        let (kind, what) = match self {
            Self::Malformed(cause) => (ErrorKind::Parse, format!("is malformed: {cause}")),
            Self::Unsupported(what) => (ErrorKind::Unsupported, what),
            Self::Unknown => (
                ErrorKind::Unsupported,
                "is not known, and cannot be the name of a rule file, which has no folder in it and \
                 no mark that a header or a file's name cannot have"
                    .to_owned(),
            ),
        };
        let shown: String = rule.chars().take(120).collect();
        Error::new(kind, format!("the rule {shown:?} {what}"))
    }
}
