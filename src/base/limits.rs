//! Size limits that keep a hostile or mistaken input from exhausting memory or time.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, ErrorKind, Result};

/// One of the sizes that [`Limits`] restricts. It prints and parses as its name on the command
/// line.
///
/// ```
/// use sparselife::{Limit, Limits};
///
/// let limit: Limit = "depth".parse()?;
/// assert_eq!(limit, Limit::Depth);
/// assert_eq!(Limits::new().get(limit), 4096);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes of input, after decompression.
    /// By default 2^30.
    Bytes,
    /// Levels of a pattern's quadtree. A pattern of depth `d` lies within a square of side 2^`d`.
    /// By default 4096.
    Depth,
    /// Nodes of a pattern's quadtree, including its 8x8 leaves.
    /// By default 2^24.
    Nodes,
    /// Decimal digits of a count or a coordinate.
    /// By default 1300.
    Digits,
    /// Cells, when a pattern or an X/O [map](crate::capture::Map) is expanded into a list or a grid
    /// of them. By default 2^28.
    Cells,
    /// Rectangles and runs of cells in an X/O [map](crate::capture::Map), and in the search for its
    /// enclosed regions. By default 2^24.
    Rects,
    /// Pixels of a picture, or of all the frames of an animation.
    /// By default 2^28.
    Pixels,
    /// Transitions of a rule table. A line that uses a variable more than once counts as one
    /// transition for each combination of values of its repeated variables. By default 2^18.
    Transitions,
    /// Bytes of memory for a rule table while it is being compiled. During a run the table also
    /// counts against the [memory cap](crate::Budget::memory), so this limit should be no higher
    /// than that cap. By default 2^30.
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

    /// Returns this limit's name, description and default.
    const fn info(self) -> LimitInfo {
        let (name, counted, default) = match self {
            Self::Bytes => ("bytes", "bytes of input", 1 << 30),
            Self::Depth => ("depth", "tree levels", 4096),
            Self::Nodes => ("nodes", "tree nodes", 1 << 24),
            Self::Digits => ("digits", "digits in a number", 1300),
            Self::Cells => ("cells", "cells to expand", 1 << 28),
            Self::Rects => ("rects", "rectangles and runs", 1 << 24),
            Self::Pixels => ("pixels", "pixels", 1 << 28),
            Self::Transitions => ("transitions", "transitions in a rule table", 1 << 18),
            Self::Table => ("table", "bytes of memory for a rule table", 1 << 30),
        };
        LimitInfo { name, counted, default }
    }

    /// Returns the error for an input that needs more than `max`.
    #[cold]
    fn exceeded_error(self, max: u64) -> Error {
        let LimitInfo { name, counted, .. } = self.info();
        Error::new(
            ErrorKind::Limit(self),
            format!("more than {max} {counted}, which is the `{name}` limit and can be raised"),
        )
    }
}

/// The fixed facts about one [`Limit`].
struct LimitInfo {
    /// The limit's name on the command line.
    name: &'static str,
    /// What the limit counts, in the words of its error message.
    counted: &'static str,
    default: u64,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.info().name)
    }
}

impl FromStr for Limit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::base::error::find_named("limit", Self::ALL, name)
    }
}

/// Upper limits on the size of what is read, built or expanded, so that no file can exhaust the
/// resources of the program that reads it.
///
/// The defaults are well above what real files need. An operation that would exceed a limit fails
/// with [`ErrorKind::Limit`]. Deserializing with serde always uses the defaults; to read JSON under
/// other limits, use [`Document::read_with`](crate::Document::read_with).
///
/// Limits do not restrict how large a pattern grows during a run. Use a [`Budget`](crate::Budget)
/// for that.
///
/// ```
/// use sparselife::{ErrorKind, Limit, Limits, Pattern};
///
/// // The text of this glider is ten bytes long.
/// let strict = Limits::new().with(Limit::Bytes, 5);
/// let error = Pattern::parse_with("bo$2bo$3o!", &strict).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Limit(Limit::Bytes));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Limits {
    /// Returns the default limits.
    pub fn new() -> Self {
        Self(std::array::from_fn(|index| Limit::ALL[index].info().default))
    }

    /// Returns limits that allow any size, for trusted input.
    pub fn none() -> Self {
        Self([u64::MAX; Limit::ALL.len()])
    }

    /// Returns these limits with `limit` raised or lowered to `max`.
    #[must_use]
    pub fn with(mut self, limit: Limit, max: u64) -> Self {
        self.0[limit as usize] = max;
        self
    }

    /// Returns the largest size that `limit` allows.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// Returns an error if `needed` exceeds `limit`.
    #[inline]
    pub(crate) fn check(&self, limit: Limit, needed: u64) -> Result<()> {
        let max = self.get(limit);
        if needed <= max { Ok(()) } else { Err(limit.exceeded_error(max)) }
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
