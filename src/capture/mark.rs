//! The two values that a cell of a [`Map`](super::Map) can hold, and the choice of which cells
//! count as neighbors. The [parent module](super) explains maps and their regions.

use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Error, ErrorKind, Remedy, Result, deserialize_variant};

/// The content of one cell of a map. `!mark` is the opposite mark.
///
/// ```
/// use sparselife::capture::Mark;
///
/// assert_eq!(Mark::try_from('x')?, Mark::X);
/// assert_eq!(!Mark::X, Mark::O);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    /// A wall, or a live cell.
    X,
    /// Open ground, or a dead cell.
    O,
}

impl Not for Mark {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::X => Self::O,
            Self::O => Self::X,
        }
    }
}

impl From<Mark> for char {
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::X => 'X',
            Mark::O => 'O',
        }
    }
}

impl TryFrom<char> for Mark {
    type Error = Error;

    /// Accepts `X` or `O`, in upper or lower case.
    #[inline]
    fn try_from(letter: char) -> Result<Self> {
        match letter {
            'X' | 'x' => Ok(Self::X),
            'O' | 'o' => Ok(Self::O),
            _ => Err(stray_mark_error(letter)),
        }
    }
}

/// Returns the error for a character that is neither X nor O, with a hint for common mistakes.
/// In the hints, to *name* the marks is to say which two characters a file uses for X and O.
#[cold]
pub(super) fn stray_mark_error(letter: char) -> Error {
    let error = |hint: &str| {
        Error::new(
            ErrorKind::Parse,
            format!("stray mark {letter:?}: a map holds only X and O{hint}"),
        )
    };
    match letter {
        '0' => error(
            "; did you mean the letter O for the digit 0? If 0 and 1 are the marks, name them, with the wall first",
        )
        .with_remedy(Remedy::Marks),
        '1' | '#' | '.' => error(", unless other marks are named, with the wall first").with_remedy(Remedy::Marks),
        // Cyrillic and Greek have letters that look just like X and O.
        _ if !letter.is_ascii() => error(&format!(", and this is U+{:04X}", u32::from(letter))),
        _ => error(""),
    }
}

/// The serialized name of each mark, in the order of the variants.
const MARK_NAMES: &[&str] = &["X", "O"];

impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant("Mark", *self as u32, MARK_NAMES[*self as usize])
    }
}

impl<'de> Deserialize<'de> for Mark {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_variant(deserializer, "Mark", MARK_NAMES).map(|index| [Self::X, Self::O][index])
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&char::from(*self), formatter)
    }
}

/// Decides which neighboring O cells belong to the same region.
///
/// ```
/// use sparselife::Limits;
/// use sparselife::capture::{Connectivity, Map};
///
/// // The middle cell touches the corner cells only diagonally.
/// let map = Map::from_rows(["OXO", "XOX", "OXO"])?;
/// assert_eq!(map.capture_with(Connectivity::Four, &Limits::new())?.captured(), 1);
/// assert_eq!(map.capture_with(Connectivity::Eight, &Limits::new())?.captured(), 0);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Connectivity {
    /// Cells are connected if they share a side.
    #[default]
    Four,
    /// Cells are connected if they share a side or a corner, so a region leaks through a diagonal
    /// wall.
    Eight,
}
