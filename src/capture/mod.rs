//! Captures surrounded regions on maps of X and O.
//!
//! A [`Map`] is a rectangle of cells, called its *box*, in which each cell holds one of two
//! [`Mark`]s: X (a wall) or O (open ground). A *region* is a group of O cells that are connected
//! through their sides, or optionally through their corners too (see [`Connectivity`]). To
//! *capture* a map is to turn every region that does not touch the edge of the box into X:
//!
//! ```text
//!   before        after
//!   X X X X       X X X X
//!   X O O X       X X X X     These three O are surrounded, so they are captured.
//!   X X O X       X X X X
//!   X O X X       X O X X     This O is on the edge of the box, so it stays open.
//! ```
//!
//! ```
//! use sparselife::capture::Map;
//!
//! let capture = Map::from_rows(["XXXX", "XOOX", "XXOX", "XOXX"])?.capture()?;
//! assert_eq!(capture.captured(), 3);
//! assert_eq!(*capture.map(), Map::from_rows(["XXXX", "XXXX", "XXXX", "XOXX"])?);
//! # Ok::<(), sparselife::Error>(())
//! ```
//!
//! # How it works
//!
//! There are three algorithms, which capture the same cells:
//!
//! - A sparse [`Map`] is stored as a list of rectangles. A sweep from the top row down cuts the O
//!   cells into rectangles, and a union-find joins the rectangles that touch each other. Each set
//!   that does not touch the edge is a captured region. The cost depends on the number of
//!   rectangles, and not on the area.
//! - A dense [`Map`] is stored as one bit per cell. A flood fill starts from the edge and handles
//!   64 cells at a time. The O cells that the fill does not reach are captured.
//! - [`capture_in_place`] runs a simple breadth-first flood fill on the caller's own rows.
//!
//! # More examples
//!
//! Four walls enclose a room of about 10^30 cells:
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
//! A Life pattern can be a map whose X are the live cells. A beehive encloses two dead cells:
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
mod pieces;
mod sparse;
mod stored;
mod to_tree;

#[cfg(feature = "files")]
pub use file::{MapFormat, Marks};
pub use in_place::{capture_in_place, capture_in_place_with};
pub use map::Map;
pub use mark::{Connectivity, Mark};
pub use outcome::{Capture, Region};
