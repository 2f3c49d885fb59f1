//! The program's error type, [`Failure`]: a message for the user and an exit status. Converting a
//! library error to a failure adds advice about the option that may fix it.
//!
//! A *stop* is a library error that the memory cap, the timeout or a signal caused. It is an *early
//! stop* if it interrupts a running pattern, which leaves a partial result.

use std::fmt::{self, Display};
use std::io;

use sparselife::{Error, ErrorKind, Limit, Remedy, StopReason};

use crate::console;

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// The exit status of a command that did not finish normally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// The process that was reading the output closed the pipe. This does not count as an error.
    ClosedPipe = 0,
    /// Bad input, or failed I/O.
    Failed = 1,
    /// The options are malformed, conflict, or would have no effect.
    BadUsage = 2,
    /// The memory cap, the timeout or a signal stopped the work.
    StoppedEarly = 3,
    /// `check` found a cell on which two engines differ.
    EnginesDisagree = 4,
}

/// The reason that a command did not finish normally.
#[derive(Debug)]
pub(crate) struct Failure {
    status: Status,
    message: String,
    /// The kind of the library error that this failure was converted from, if any.
    kind: Option<ErrorKind>,
}

impl Failure {
    pub(crate) fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), kind: None }
    }

    /// Creates a failure for bad input or failed I/O, with exit status 1.
    pub(crate) fn failed(message: impl Display) -> Self {
        Self::new(Status::Failed, message)
    }

    /// Creates a failure for bad usage, with exit status 2.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(Status::BadUsage, message)
    }

    /// Converts an error that occurred while no pattern was running, such as in reading or saving.
    ///
    /// A stop, such as running out of memory, gets the status [`Status::Failed`], because it leaves
    /// no partial result to resume from.
    pub(crate) fn outside_a_run(error: Error) -> Self {
        match Self::from(error) {
            stop @ Self { status: Status::StoppedEarly, .. } => {
                Self { status: Status::Failed, ..stop }
            }
            failure => failure,
        }
    }

    /// Gives a stop the status [`Status::StoppedEarly`] again, undoing
    /// [`outside_a_run`](Self::outside_a_run). Commands that do their work while they write the
    /// file, such as `animate`, need this.
    pub(crate) fn restore_early_stop(self) -> Self {
        let stopped = matches!(self.kind, Some(ErrorKind::Stopped(_)));
        if stopped { Self { status: Status::StoppedEarly, ..self } } else { self }
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    /// Appends a semicolon and `more` to the message.
    pub(crate) fn followed_by(self, more: impl Display) -> Self {
        Self { message: format!("{self}; {more}"), ..self }
    }

    /// Extends the message of a run that ended early, to say whether its work was saved.
    ///
    /// `saved` holds the result of the save and the name of the output, or is `None` if there is no
    /// `-o`. A failed save changes the status to [`Status::Failed`], unless the cause is a closed
    /// pipe.
    pub(crate) fn with_save_outcome(self, saved: Option<(Result, impl Display)>) -> Self {
        match saved {
            None => self.followed_by("nothing was saved, as there is no `-o`"),
            Some((Ok(()), target)) => self.followed_by(format_args!("saved to {target}")),
            Some((Err(save_failure), _)) if save_failure.status == Status::ClosedPipe => self,
            Some((Err(save_failure), _)) => Self::failed(self).followed_by(save_failure),
        }
    }

    /// Prefixes the message with `subject`, which is usually a file name, and a colon.
    pub(crate) fn prefixed_with(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {self}"), ..self }
    }

    /// Prints the message, unless the failure is only a closed pipe, and returns the exit status.
    pub(crate) fn report(self) -> u8 {
        match self.status {
            Status::ClosedPipe => {}
            Status::StoppedEarly => console::note(&self.message),
            _ => console::error(&self.message),
        }
        self.status as u8
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Stopped(_) => Status::StoppedEarly,
            _ if error.io_kind() == Some(io::ErrorKind::BrokenPipe) => Status::ClosedPipe,
            _ => Status::Failed,
        };
        let failure = Self { kind: Some(error.kind()), ..Self::new(status, &error) };
        match advice(&error) {
            Some(advice) => failure.followed_by(advice),
            None => failure,
        }
    }
}

/// Returns advice about the option that may fix `error`. The library's messages cannot give this
/// advice, because the library knows nothing of the program's options.
fn advice(error: &Error) -> Option<String> {
    if error.kind() == ErrorKind::Limit(Limit::Table) {
        return Some(
            "the limit is set by `--memory` or `--limit table=N`, whichever is smaller".to_owned(),
        );
    }
    if let ErrorKind::Limit(limit) = error.kind() {
        return Some(format!("use `--limit {limit}=N`"));
    }
    advice_for_remedy(error.remedy()?).map(str::to_owned)
}

/// Returns advice that names the option with which a user applies the library's `remedy`.
pub(crate) fn advice_for_remedy(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::Reading => "use `--read-as grid` or `--read-as coordinates`",
        Remedy::Marks => "use `--marks A,B`",
        Remedy::RuleFolder => "`--rules DIR` adds a folder to look in",
        Remedy::Pick => "`--pick N` or `--pick NAME` chooses one",
        _ => return None,
    })
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Error::from(error).into()
    }
}

/// Returns the name of what caused a stop, for the `stopped` field of a command's report. Returns
/// `None` if `error` is not a stop.
pub(crate) fn stop_reason_name(error: &Error) -> Option<&'static str> {
    match error.kind() {
        ErrorKind::Stopped(StopReason::Memory) => Some("memory"),
        ErrorKind::Stopped(StopReason::Time) => Some("time"),
        ErrorKind::Stopped(_) => Some("interrupted"),
        _ => None,
    }
}
