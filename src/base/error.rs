//! The error type that every fallible operation in the crate returns.
//!
//! The code that detects a problem creates the [`Error`] with a kind and a message. Its callers add
//! the context that they know, such as the line, the file or the generation.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::base::budget::{StopReason, note_allocation_failure};
use crate::base::count::Count;
use crate::base::limits::Limit;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The category of an [`Error`], for programs that handle some failures differently from others.
///
/// ```
/// use sparselife::{ErrorKind, Rect};
///
/// assert_eq!(Rect::new(0, 0, 0, 1).unwrap_err().kind(), ErrorKind::Invalid);
/// assert_eq!(Rect::new(i64::MAX, 0, 2, 1).unwrap_err().kind(), ErrorKind::OutOfRange);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed. [`Error::io_kind`] says how.
    Io,
    /// A file, a rule or a number is malformed.
    Parse,
    /// The request makes sense, but not for this rule, grid, engine or format version.
    Unsupported,
    /// The arguments do not make sense, alone or together.
    Invalid,
    /// A cell or a number lies outside the grid, the box or the integer type that must hold it.
    OutOfRange,
    /// The input is larger than one of the [`Limits`](crate::Limits) allows.
    Limit(Limit),
    /// The [`Budget`](crate::Budget) ran out, or the system could not allocate memory. After a run,
    /// [`Error::generation`] is the last generation that was completed.
    Stopped(StopReason),
}

/// A setting that the caller can change to resolve an error.
///
/// The error's message says what to change in general terms. A program can use the remedy to add a
/// hint for its own users, such as the name of a command-line option.
///
/// ```
/// use sparselife::{Pattern, Remedy};
///
/// // This text could be a grid of cells or a list of coordinates.
/// let error = "0 1\n1 0\n1 1".parse::<Pattern>().unwrap_err();
/// assert_eq!(error.remedy(), Some(Remedy::Reading));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Choose a [`Reading`](crate::Reading), which says how to interpret an ambiguous file.
    Reading,
    /// Say which two characters or colors stand for walls and for open ground in the file of a
    /// [`Map`](crate::capture::Map). For characters, use
    /// [`Map::read_with_marks`](crate::capture::Map::read_with_marks).
    Marks,
    /// Give the [`Reader`](crate::Reader) the folder that contains the rule's file.
    RuleFolder,
    /// [Pick](crate::Reader::pick) one of the patterns of a collection.
    Pick,
}

/// Why an operation failed, and where.
///
/// It prints as one complete line that is meant for the user. An [`io::Error`] converts into an
/// `Error`, and becomes its [`source`](std::error::Error::source).
///
/// ```
/// use sparselife::{ErrorKind, Rule};
///
/// let error = "B39/S23".parse::<Rule>().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Parse);
/// ```
pub struct Error(Box<Details>);

/// The contents of an [`Error`]. They are boxed to keep every [`Result`] small.
struct Details {
    kind: ErrorKind,
    /// The message, without the file, position or generation that is printed before it.
    cause: String,
    path: Option<PathBuf>,
    /// The file within a zip archive.
    member: Option<String>,
    /// The line and column, counted from 1.
    position: Option<(u64, u64)>,
    /// Whether [`Error::at`] is ignored, so that an error without a position never gets one.
    is_position_final: bool,
    generation: Option<Count>,
    remedy: Option<Remedy>,
    source: Option<io::Error>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details {
            kind,
            cause,
            path: None,
            member: None,
            position: None,
            is_position_final: false,
            generation: None,
            remedy: None,
            source: None,
        }))
    }

    /// Adds the line and column, counted from 1, unless the error already has them.
    pub(crate) fn at(mut self, line: u64, column: u64) -> Self {
        if !self.0.is_position_final {
            self.0.position.get_or_insert((line, column));
        }
        self
    }

    /// Prevents callers from adding a line and column. Use it when the problem is not at the
    /// position that they have read up to.
    pub(crate) fn with_final_position(mut self) -> Self {
        self.0.is_position_final = true;
        self
    }

    /// Adds the file's path, unless the error already has one.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Adds the name of a file within a zip archive, unless the error already names a file.
    pub(crate) fn in_member(mut self, member: &str) -> Self {
        if self.0.path.is_none() {
            self.0.member.get_or_insert_with(|| member.to_owned());
        }
        self
    }

    /// Returns a copy. An underlying [`io::Error`] cannot be cloned, so it is replaced by a new one
    /// of the same kind.
    pub(crate) fn duplicate(&self) -> Self {
        let Details { cause, path, member, generation, source, .. } = &*self.0;
        Self(Box::new(Details {
            cause: cause.clone(),
            path: path.clone(),
            member: member.clone(),
            generation: generation.clone(),
            source: source.as_ref().map(|source| source.kind().into()),
            ..*self.0
        }))
    }

    /// Adds the generation at which a run stopped.
    pub(crate) fn at_generation(mut self, generation: Count) -> Self {
        self.0.generation = Some(generation);
        self
    }

    /// Removes the generation that [`Self::at_generation`] added.
    pub(crate) fn without_generation(mut self) -> Self {
        self.0.generation = None;
        self
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
        self
    }

    /// Returns the category of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the path of the file that was being read or written, if it has one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// Returns the line of the input that caused the error, counted from 1.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let error = "x = 3, y = 1\n2o?!".parse::<Pattern>().unwrap_err();
    /// assert_eq!((error.line(), error.column()), (Some(2), Some(3)));
    /// ```
    pub fn line(&self) -> Option<u64> {
        self.0.position.map(|(line, _)| line)
    }

    /// Returns the column of the input that caused the error, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.position.map(|(_, column)| column)
    }

    /// Returns the last generation that a run completed before it stopped early.
    /// [`CancelToken`](crate::CancelToken) has an example.
    pub fn generation(&self) -> Option<&Count> {
        self.0.generation.as_ref()
    }

    /// Returns the kind of the underlying [`io::Error`], for an error of kind [`ErrorKind::Io`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.source.as_ref().map(io::Error::kind)
    }

    /// Returns the setting that may resolve this error, if there is one. An error of kind
    /// [`ErrorKind::Limit`] has none, because its kind already names the limit to raise.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Error")
            .field("kind", &self.kind())
            .field("message", &self.to_string())
            .finish()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_ref()?)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for Details {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(formatter, "{}: ", path.display())?;
        }
        if let Some(member) = &self.member {
            write!(formatter, "{member}: ")?;
        }
        if let Some((line, column)) = self.position {
            write!(formatter, "line {line}, column {column}: ")?;
        }
        if let Some(generation) = &self.generation {
            write!(formatter, "stopped at generation {generation}: ")?;
        }
        formatter.write_str(&self.cause)
    }
}

impl From<io::Error> for Error {
    /// Wraps an I/O error. If the I/O error is itself a wrapper, made to pass one of this crate's
    /// errors through a `Read` or a `Write`, returns that inner error instead.
    fn from(error: io::Error) -> Self {
        error.downcast::<Self>().unwrap_or_else(|error| {
            let mut ours = Self::new(ErrorKind::Io, error.to_string());
            ours.0.source = Some(error);
            ours
        })
    }
}

impl From<StopReason> for Error {
    fn from(reason: StopReason) -> Self {
        Self::new(ErrorKind::Stopped(reason), reason.to_string())
    }
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

/// Returns the error for a failed allocation, and records the failure for later memory checks. The
/// argument is ignored, so that this fits `map_err`.
#[cold]
pub(crate) fn out_of_memory<E>(_: E) -> Error {
    note_allocation_failure();
    Error::new(ErrorKind::Stopped(StopReason::Memory), "the system has no more memory to give")
}

/// Returns the one of `choices` that prints as `name`, ignoring case. If there is none, the error
/// lists them all. `what` is the word for a choice in that message, such as "orientation".
pub(crate) fn find_named<T: Copy + fmt::Display>(
    what: &str,
    choices: &[T],
    name: &str,
) -> Result<T> {
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    let found = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
    found.map(|index| choices[index]).ok_or_else(|| {
        Error::new(
            ErrorKind::Parse,
            format!("no {what} is called {name:?}; choose from {}", names.join(", ")),
        )
    })
}
