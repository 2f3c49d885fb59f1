//! The crate's errors, as Python's exceptions.

use std::error::Error as _;
use std::io;
use std::path::Path;

use pyo3::exceptions::{PyMemoryError, PyOSError, PyTimeoutError};
use pyo3::prelude::*;
use sparselife::{Error, ErrorKind, Remedy, StopReason};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// Either kind of error, so that `?` takes both.
pub(crate) enum Failure {
    Crate(Error),
    /// With what it is about, where the crate's message does not say.
    About(String, Error),
    Python(PyErr),
}

impl Failure {
    /// Starts the message of one of the crate's errors with `subject`.
    pub(crate) fn about(self, subject: String) -> Self {
        match self {
            Self::Crate(error) => Self::About(subject, error),
            other => other,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Crate(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Crate(error) => exception(&error, error.to_string()),
            Failure::About(subject, error) => exception(&error, format!("{subject}: {error}")),
            Failure::Python(error) => error,
        }
    }
}

/// A `sparselife.Error`, for what the crate has not had the chance to refuse.
pub(crate) fn refusal(cause: String) -> Failure {
    ours("Error", cause, None).into()
}

fn exception(error: &Error, cause: String) -> PyErr {
    let message = match error.kind() {
        ErrorKind::Limit(limit) => {
            format!("{cause}; in a call that takes `limits`, give `limits={{\"{limit}\": N}}`")
        }
        _ => with_advice(cause, error.remedy()),
    };
    match error.kind() {
        ErrorKind::Io => os_error(error, message),
        ErrorKind::Stopped(StopReason::Memory) => PyMemoryError::new_err(message),
        ErrorKind::Stopped(StopReason::Time) => PyTimeoutError::new_err(message),
        ErrorKind::Parse => ours("ParseError", message, Some(error)),
        ErrorKind::Limit(_) => ours("LimitError", message, Some(error)),
        _ => ours("Error", message, Some(error)),
    }
}

/// Adds to `message` how to apply `remedy` in Python. Each piece of advice names the calls that have
/// the keyword, since the same message can come from one that does not.
pub(crate) fn with_advice(message: String, remedy: Option<Remedy>) -> String {
    let advice = match remedy {
        Some(Remedy::Reading) => {
            r#"`Pattern` and `Pattern.open` take `read_as="grid"` or `"coordinates"`"#
        }
        Some(Remedy::RuleFolder) => "a `Pattern` is given the folders to look in with `rules=`",
        Some(Remedy::Marks) => "`capture` and `Map.open` take `marks=`, with the one for X first",
        Some(Remedy::Pick) => "`Pattern.open` takes `pick=`, and `read_all` gives every pattern",
        _ => return message,
    };
    format!("{message}; {advice}")
}

/// An instance of one of the classes in `_errors.py`.
fn ours(class: &str, message: String, source: Option<&Error>) -> PyErr {
    let made = Python::attach(|py| {
        let exception = py.import("sparselife._errors")?.getattr(class)?.call1((message,))?;
        if let Some(error) = source {
            exception.setattr("path", error.path().map(Path::as_os_str))?;
            exception.setattr("line", error.line())?;
            exception.setattr("column", error.column())?;
        }
        Ok(PyErr::from_value(exception))
    });
    made.unwrap_or_else(|error| error)
}

fn os_error(error: &Error, message: String) -> PyErr {
    // On Windows the system's number is no `errno`.
    if cfg!(unix)
        && let Some(source) = error.source().and_then(|it| it.downcast_ref::<io::Error>())
        && let Some(errno) = source.raw_os_error()
        && let Some(path) = error.path()
    {
        // Python prints the number itself.
        let cause = source.to_string().replace(&format!(" (os error {errno})"), "");
        return PyOSError::new_err((errno, cause, path.as_os_str().to_owned()));
    }
    io::Error::new(error.io_kind().unwrap_or(io::ErrorKind::Other), message).into()
}
