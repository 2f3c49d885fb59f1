//! How a command ends when it does not succeed, and which option may help.

use std::fmt::{self, Display};
use std::io;

use sparselife::{Error, ErrorKind, Limit, Remedy, StopReason};

use crate::console;

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// Whoever read our output has stopped, which is no fault.
    ClosedPipe = 0,
    /// Bad input, or failed I/O.
    Failed = 1,
    BadUsage = 2,
    StoppedEarly = 3,
    EnginesDisagree = 4,
}

#[derive(Debug)]
pub(crate) struct Failure {
    status: Status,
    message: String,
    /// The library's name for it, if it came from there.
    kind: Option<ErrorKind>,
}

impl Failure {
    pub(crate) fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), kind: None }
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::new(Status::Failed, message)
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(Status::BadUsage, message)
    }

    /// Running out of memory in reading or saving leaves nothing to go on from, so it is no early stop.
    pub(crate) fn outside_a_run(error: Error) -> Self {
        match Self::from(error) {
            stop @ Self { status: Status::StoppedEarly, .. } => {
                Self { status: Status::Failed, ..stop }
            }
            failure => failure,
        }
    }

    /// Undoes [`outside_a_run`](Self::outside_a_run), for a write that runs a pattern as it goes.
    pub(crate) fn in_running(self) -> Self {
        let stopped = matches!(self.kind, Some(ErrorKind::Stopped(_)));
        if stopped { Self { status: Status::StoppedEarly, ..self } } else { self }
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    /// The same failure, with more said after it.
    pub(crate) fn and(self, more: impl Display) -> Self {
        Self { message: format!("{self}; {more}"), ..self }
    }

    /// The end of a run, with what came of saving its work to a target, if it had one.
    pub(crate) fn with_fate_of_work(self, saved: Option<(Result, impl Display)>) -> Self {
        match saved {
            None => self.and("nothing was saved, as there is no `-o`"),
            Some((Ok(()), target)) => self.and(format_args!("saved to {target}")),
            Some((Err(unsaved), _)) if unsaved.status == Status::ClosedPipe => self,
            Some((Err(unsaved), _)) => Self::failed(self).and(unsaved),
        }
    }

    /// The same failure, said of `subject`.
    pub(crate) fn of(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {self}"), ..self }
    }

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
            Some(advice) => failure.and(advice),
            None => failure,
        }
    }
}

/// The option that may get past `error`. The library says what to choose, but names no option.
fn advice(error: &Error) -> Option<String> {
    if error.kind() == ErrorKind::Limit(Limit::Table) {
        return Some("it is the lesser of `--memory` and `--limit table=N`".to_owned());
    }
    if let ErrorKind::Limit(limit) = error.kind() {
        return Some(format!("use `--limit {limit}=N`"));
    }
    option_for(error.remedy()?).map(str::to_owned)
}

/// How a user of the program makes the choice that `remedy` stands for.
pub(crate) fn option_for(remedy: Remedy) -> Option<&'static str> {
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

/// The value of the key `stopped`, if `error` is an early stop.
pub(crate) fn stop_name(error: &Error) -> Option<&'static str> {
    match error.kind() {
        ErrorKind::Stopped(StopReason::Memory) => Some("memory"),
        ErrorKind::Stopped(StopReason::Time) => Some("time"),
        ErrorKind::Stopped(_) => Some("interrupted"),
        _ => None,
    }
}
