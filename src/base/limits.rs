//! How much an input may ask of us.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, ErrorKind, Result};

/// One of the sizes that [`Limits`] bounds. It prints and parses as its name on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes of input, after decompression.
    /// By default 2^30.
    Bytes,
    /// Levels of a pattern's tree. A pattern of depth `d` lies within a square of side 2^`d`.
    /// By default 4096.
    Depth,
    /// Nodes of a pattern's tree, its 8x8 leaves included.
    /// By default 2^24.
    Nodes,
    /// Decimal digits of a count or a coordinate.
    /// By default 1300.
    Digits,
    /// Cells, when a pattern or a map is expanded into a list or a grid of them.
    /// By default 2^28.
    Cells,
    /// Rectangles and runs of an X/O map, and of the sweep that captures it.
    /// By default 2^24.
    Rects,
    /// Pixels of a picture, or of all the frames of an animation.
    /// By default 2^28.
    Pixels,
    /// Transitions of a rule table, once its bound variables have been given each of their values.
    /// By default 2^18.
    Transitions,
    /// Bytes of memory for a rule table while it is compiled. In a run, the table counts against the
    /// [memory cap](crate::Budget::memory), so a caller who sets that should set this no higher.
    /// By default 2^30.
    Table,
}

impl Limit {
    /// Every limit.
    pub const ALL: &[Self] = &[
        Self::Bytes,
        Self::Depth,
        Self::Nodes,
        Self::Digits,
        Self::Cells,
        Self::Rects,
        Self::Pixels,
        Self::Transitions,
        Self::Table,
    ];

    /// The name, what is counted, and the default.
    const fn facts(self) -> (&'static str, &'static str, u64) {
        match self {
            Self::Bytes => ("bytes", "bytes of input", 1 << 30),
            Self::Depth => ("depth", "tree levels", 4096),
            Self::Nodes => ("nodes", "tree nodes", 1 << 24),
            Self::Digits => ("digits", "digits in a number", 1300),
            Self::Cells => ("cells", "cells to expand", 1 << 28),
            Self::Rects => ("rects", "rectangles and runs", 1 << 24),
            Self::Pixels => ("pixels", "pixels", 1 << 28),
            Self::Transitions => ("transitions", "transitions in a rule table", 1 << 18),
            Self::Table => ("table", "bytes of memory for a rule table", 1 << 30),
        }
    }

    /// The error for an input that needs more than `most`.
    #[cold]
    fn passed(self, most: u64) -> Error {
        let (name, counted, _) = self.facts();
        Error::new(
            ErrorKind::Limit(self),
            format!("more than {most} {counted}, which is the `{name}` limit and can be raised"),
        )
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.facts().0)
    }
}

impl FromStr for Limit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::base::error::find_named("limit", Self::ALL, name)
    }
}

/// Bounds on the size of what is read, built or expanded, so that no file can exhaust its reader.
///
/// The defaults sit well above real files. Past a limit the operation fails with
/// [`ErrorKind::Limit`]. Serde always obeys the defaults; to read JSON under others, use
/// [`Document::read_with`](crate::Document::read_with). Limits do not bound what a run grows into:
/// a [`Budget`](crate::Budget) does.
///
/// ```
/// use sparselife::{Limit, Limits};
///
/// let strict = Limits::new().with(Limit::Bytes, 1 << 20);
/// assert!(strict.get(Limit::Bytes) < Limits::new().get(Limit::Bytes));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Limits {
    /// The default limits.
    pub fn new() -> Self {
        Self(std::array::from_fn(|index| Limit::ALL[index].facts().2))
    }

    /// No limits, for input that is trusted.
    pub fn none() -> Self {
        Self([u64::MAX; Limit::ALL.len()])
    }

    /// These limits with one raised or lowered to `most`.
    #[must_use]
    pub fn with(mut self, limit: Limit, most: u64) -> Self {
        self.0[limit as usize] = most;
        self
    }

    /// The most that `limit` allows.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    #[inline]
    pub(crate) fn check(&self, limit: Limit, needed: u64) -> Result<()> {
        let most = self.get(limit);
        if needed <= most { Ok(()) } else { Err(limit.passed(most)) }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(Limit::ALL.iter().zip(self.0)).finish()
    }
}
