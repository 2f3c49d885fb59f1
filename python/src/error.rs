//! The binding's error type, and the conversion of library errors to Python exceptions.
//!
//! The package's own exception classes are defined in `sparselife/_errors.py`.

use std::error::Error as _;
use std::io;
use std::path::Path;

use pyo3::exceptions::{PyMemoryError, PyOSError, PyTimeoutError};
use pyo3::prelude::*;
use sparselife::{Error, ErrorKind, Remedy, StopReason};

pub(crate) type Result<T> = std::result::Result<T, BindingError>;

/// A library error or a Python exception, so that `?` accepts both.
pub(crate) enum BindingError {
    Library(Error),
    /// A library error and its subject, such as a file name, which the library's message omits.
    WithSubject(String, Error),
    Python(PyErr),
}

impl BindingError {
    /// Prefixes the message of a library error with `subject`. Other errors are left unchanged.
    pub(crate) fn with_subject(self, subject: String) -> Self {
        match self {
            Self::Library(error) => Self::WithSubject(subject, error),
            other => other,
        }
    }
}

impl From<Error> for BindingError {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<PyErr> for BindingError {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<BindingError> for PyErr {
    fn from(error: BindingError) -> Self {
        match error {
            BindingError::Library(error) => to_exception(&error, error.to_string()),
            BindingError::WithSubject(subject, error) => {
                to_exception(&error, format!("{subject}: {error}"))
            }
            BindingError::Python(error) => error,
        }
    }
}

/// Returns a `sparselife.Error` for a problem that the binding found, rather than the library.
pub(crate) fn plain_error(cause: String) -> BindingError {
    package_exception("Error", cause, None).into()
}

/// Returns the Python exception for `error`. Its message is `cause`, followed by any advice on how
/// to avoid the error.
fn to_exception(error: &Error, cause: String) -> PyErr {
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
        ErrorKind::Parse => package_exception("ParseError", message, Some(error)),
        ErrorKind::Limit(_) => package_exception("LimitError", message, Some(error)),
        _ => package_exception("Error", message, Some(error)),
    }
}

/// Appends to `message` advice on which keyword argument applies `remedy`. The advice also names
/// the calls that take that argument, because the same message can come from a call that does not.
pub(crate) fn with_advice(message: String, remedy: Option<Remedy>) -> String {
    let advice = match remedy {
        Some(Remedy::Reading) => {
            r#"`Pattern` and `Pattern.open` take `read_as="grid"` or `"coordinates"`"#
        }
        Some(Remedy::RuleFolder) => "pass `rules=` to a `Pattern` to name the folders to search",
        // A `Map` is a rectangle of X and O marks, which a file may write with other characters.
        Some(Remedy::Marks) => "`capture` and `Map.open` take `marks=`, with the mark for X first",
        Some(Remedy::Pick) => "`Pattern.open` takes `pick=`, and `read_all` gives every pattern",
        _ => return message,
    };
    format!("{message}; {advice}")
}

/// Returns an instance of the class named `class` in `_errors.py`, with the path, line and column
/// of `source`. If creating the instance fails, returns that failure instead.
fn package_exception(class: &str, message: String, source: Option<&Error>) -> PyErr {
    let created = Python::attach(|py| {
        let exception = py.import("sparselife._errors")?.getattr(class)?.call1((message,))?;
        if let Some(error) = source {
            exception.setattr("path", error.path().map(Path::as_os_str))?;
            exception.setattr("line", error.line())?;
            exception.setattr("column", error.column())?;
        }
        Ok(PyErr::from_value(exception))
    });
    created.unwrap_or_else(|error| error)
}

/// Returns the `OSError` for an I/O error, with `errno` and `filename` set where they are known.
fn os_error(error: &Error, message: String) -> PyErr {
    // On Windows, the raw OS error code is not an `errno` value.
    if cfg!(unix)
        && let Some(source) = error.source().and_then(|source| source.downcast_ref::<io::Error>())
        && let Some(errno) = source.raw_os_error()
        && let Some(path) = error.path()
    {
        // Python adds the error number to the message, so remove Rust's copy of it.
        let cause = source.to_string().replace(&format!(" (os error {errno})"), "");
        return PyOSError::new_err((errno, cause, path.as_os_str().to_owned()));
    }
    io::Error::new(error.io_kind().unwrap_or(io::ErrorKind::Other), message).into()
}
