//! The error that the parsers of rule strings return. The caller adds the rule string itself, to
//! make an [`Error`].

use crate::base::{Error, ErrorKind};

/// The reason why a rule string was rejected.
pub(crate) enum RuleError {
    /// The string breaks the syntax of its notation. The text completes the message
    /// `the rule "…" is malformed: `.
    Malformed(String),
    /// The rule is valid but not supported. The text completes the message `the rule "…" `, so it
    /// starts with a verb.
    Unsupported(String),
    /// The string is in no known notation, so it may be the name of a rule table.
    Unknown,
}

impl RuleError {
    pub(super) fn malformed(cause: impl Into<String>) -> Self {
        Self::Malformed(cause.into())
    }

    pub(super) fn triangular() -> Self {
        Self::unsupported_family("triangular rule")
    }

    /// Returns the error for an unsupported `family` of rules, such as "Margolus rule".
    pub(crate) fn unsupported_family(family: &str) -> Self {
        Self::Unsupported(format!("is a {family}, a family that is not supported"))
    }

    /// Converts to an [`Error`] whose message quotes the first 120 characters of `rule`.
    pub(crate) fn into_error(self, rule: &str) -> Error {
        let (kind, what) = match self {
            Self::Malformed(cause) => (ErrorKind::Parse, format!("is malformed: {cause}")),
            Self::Unsupported(what) => (ErrorKind::Unsupported, what),
            // If the string is a valid name for a table, the caller reports the missing table
            // itself. So this message is only for strings that are not valid names.
            Self::Unknown => (
                ErrorKind::Unsupported,
                "is not known, and cannot be the name of a rule file; such a name must not \
                 contain a folder, or a character that is invalid in a header or a file name"
                    .to_owned(),
            ),
        };
        let shown: String = rule.chars().take(120).collect();
        Error::new(kind, format!("the rule {shown:?} {what}"))
    }
}
