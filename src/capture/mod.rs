//! Captures surrounded regions on maps of X and O.
//!
//! Every region of O that cannot reach the edge of the map's box becomes X. A [`Map`] does this at
//! a cost that follows its description, whatever its area. [`capture_in_place`] does it to the
//! caller's own rows.
//!
//! ```
//! use sparselife::Rect;
//! use sparselife::capture::{Map, Mark};
//!
//! let far = 1_000_000_000_000_000;
//! let mut map = Map::new(Rect::ALL, Mark::O);
//! map.try_extend([
//!     Rect::from_corners((0, 0), (far, 0)),
//!     Rect::from_corners((0, 0), (0, far)),
//!     Rect::from_corners((0, far), (far, far)),
//!     Rect::from_corners((far, 0), (far, far)),
//! ])?;
//! let capture = map.capture()?;
//! assert_eq!(capture.regions()?[0].rects(), [Rect::from_corners((1, 1), (far - 1, far - 1))]);
//! assert_eq!(capture.map().get((7, 7)), Some(Mark::X));
//! # Ok::<(), sparselife::Error>(())
//! ```
//!
//! Which dead cells does a Life pattern enclose?
//!
//! ```
//! use sparselife::capture::Map;
//! use sparselife::{Pattern, Point, Rect};
//!
//! let beehive: Pattern = "b2o$o2bo$b2o!".parse()?;
//! let regions = Map::from_pattern(Rect::ALL, &beehive)?.capture()?.regions()?;
//! assert!(regions[0].cells().eq([Point::new(1, 1), Point::new(2, 1)]));
//! # Ok::<(), sparselife::Error>(())
//! ```

mod bitmap;
mod builder;
#[cfg(feature = "files")]
mod file;
mod in_place;
mod life;
mod map;
mod mark;
mod mask;
mod outcome;
mod paint;
mod pieces;
mod sparse;
mod stored;

#[cfg(feature = "files")]
pub use file::{MapFormat, Marks};
pub use in_place::{capture_in_place, capture_in_place_with};
pub use map::Map;
pub use mark::{Connectivity, Mark};
pub use outcome::{Capture, Region};
