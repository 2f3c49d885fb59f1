//! The one error type.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::base::budget::{StopReason, note_refusal};
use crate::base::count::Count;
use crate::base::limits::Limit;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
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
    /// The [`Budget`](crate::Budget) ran out, or the system refused an allocation. After a run,
    /// [`Error::generation`] is the whole generation that it reached.
    Stopped(StopReason),
}

/// A choice that the caller can make to get past an error. The message says what to choose, and a
/// program can add how its own users choose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Choose a [`Reading`](crate::Reading).
    Reading,
    /// Name the marks of a map, as [`Map::read_with_marks`](crate::capture::Map::read_with_marks) does.
    Marks,
    /// Give the [`Reader`](crate::Reader) the folder that has the rule's file.
    RuleFolder,
    /// [Pick](crate::Reader::pick) one of the patterns of a collection.
    Pick,
}

/// Why an operation failed, and where. It prints as one whole line meant for the user. An [`io::Error`]
/// converts into one, and is then its [`source`](std::error::Error::source).
///
/// ```
/// use sparselife::{ErrorKind, Rule};
///
/// let error = "B39/S23".parse::<Rule>().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Parse);
/// ```
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    cause: String,
    path: Option<PathBuf>,
    /// The file within a zip archive.
    member: Option<String>,
    place: Option<(u64, u64)>,
    /// Whether a missing place must stay so.
    is_place_final: bool,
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
            place: None,
            is_place_final: false,
            generation: None,
            remedy: None,
            source: None,
        }))
    }

    /// Names the place, counted from 1, unless a nearer caller already has.
    pub(crate) fn at(mut self, line: u64, column: u64) -> Self {
        if !self.0.is_place_final {
            self.0.place.get_or_insert((line, column));
        }
        self
    }

    /// Keeps callers from naming a place, for a fault that is not at the place that they have read to.
    pub(crate) fn with_final_place(mut self) -> Self {
        self.0.is_place_final = true;
        self
    }

    /// Names the file, unless a nearer caller already has.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Names the file within a zip archive, unless a nearer caller has named a file.
    pub(crate) fn in_member(mut self, member: &str) -> Self {
        if self.0.path.is_none() {
            self.0.member.get_or_insert_with(|| member.to_owned());
        }
        self
    }

    /// A copy, which has only the kind of any [`io::Error`] that is its source.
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

    /// Names the generation at which a run ended.
    pub(crate) fn at_generation(mut self, generation: Count) -> Self {
        self.0.generation = Some(generation);
        self
    }

    pub(crate) fn at_no_generation(mut self) -> Self {
        self.0.generation = None;
        self
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that was being read or written, if it has a name.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.place.map(|(line, _)| line)
    }

    /// The column of the input at fault, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.place.map(|(_, column)| column)
    }

    /// The whole generation that a run reached before it ended early.
    pub fn generation(&self) -> Option<&Count> {
        self.0.generation.as_ref()
    }

    /// How the system failed, for an error of kind [`ErrorKind::Io`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.source.as_ref().map(io::Error::kind)
    }

    /// The choice that may get past this error, if there is one. An error of kind [`ErrorKind::Limit`]
    /// has none, since its kind names the limit to raise.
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
        if let Some((line, column)) = self.place {
            write!(formatter, "line {line}, column {column}: ")?;
        }
        if let Some(generation) = &self.generation {
            write!(formatter, "stopped at generation {generation}: ")?;
        }
        formatter.write_str(&self.cause)
    }
}

impl From<io::Error> for Error {
    /// Unwraps an error of ours that had to travel through a `Read` or a `Write`.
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

/// The error for an allocation that the system refused.
#[cold]
pub(crate) fn out_of_memory<E>(_: E) -> Error {
    note_refusal();
    Error::new(ErrorKind::Stopped(StopReason::Memory), "the system has no more memory to give")
}

/// Finds the choice that prints as `name`, or lists them all in the error.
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
