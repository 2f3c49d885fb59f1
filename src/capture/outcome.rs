//! Implements [`Map::capture`], which turns surrounded regions of O into X, and defines its
//! results: [`Capture`] and [`Region`].
//!
//! A map is a rectangle of cells, called its *box*, in which each cell is X (a wall) or O (open
//! ground). The [parent module](super) has an example.

use std::fmt;

use super::bitmap::Bitmap;
use super::map::{Map, MapStorage};
use super::mark::{Connectivity, Mark};
use super::pieces::{PieceBuilder, area_of};
use crate::base::{Count, Limits, Point, Rect, Result, out_of_memory};

impl Map {
    /// Captures every region of O that does not touch the edge of the box. Cells are connected
    /// through their four sides. The result holds the new map, and `self` is unchanged.
    ///
    /// The cost is O(log *n*) for each of the map's *n* rectangles, and for each rectangle that
    /// [`Map::rects`] returns for O. There are O(*n*) of the latter unless rectangles cross: *k*
    /// long walls in each direction make *k*² rooms.
    ///
    /// # Errors
    /// If the O cells make more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn capture(&self) -> Result<Capture> {
        self.capture_with(Connectivity::Four, &Limits::default())
    }

    /// Like [`Map::capture`], but uses the given connectivity and limits.
    ///
    /// # Errors
    /// If the O cells make more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn capture_with(&self, connectivity: Connectivity, limits: &Limits) -> Result<Capture> {
        let outcome = match &self.storage {
            MapStorage::Rects(_) => self.capture_rects(connectivity, limits)?,
            MapStorage::Bitmap(bitmap) => self.capture_bitmap(bitmap, connectivity)?,
        };
        // The new map keeps `marks`, the characters or colors that stand for X and O in a file.
        #[cfg(feature = "files")]
        let outcome = CaptureOutcome { map: outcome.map.with_marks(self.marks), ..outcome };
        Ok(Capture {
            #[cfg(feature = "images")]
            before: self.clone(),
            outcome,
            connectivity,
            limits: limits.clone(),
        })
    }

    /// Captures a map that is stored as rectangles.
    fn capture_rects(&self, connectivity: Connectivity, limits: &Limits) -> Result<CaptureOutcome> {
        let bounds = self.bounds();
        let PieceBuilder { mut rects, mut sets, .. } =
            self.pieces(Mark::O, connectivity, limits)?;
        // `sets` groups the connected rectangles, each under a *label* that is its index in
        // `rects`. One extra set stands for the edge of the box. Every rectangle on the edge joins
        // it.
        sets.reserve(1)?;
        let edge = sets.add();
        for (label, _) in (0..).zip(&rects).filter(|(_, rect)| touches_edge(bounds, **rect)) {
            sets.union(label, edge);
        }
        let open_set = sets.find(edge);
        let mut labels = 0..;
        // `extract_if` visits the rectangles in order, so each call tests the next label.
        let mut is_open = || labels.next().is_some_and(|label| sets.find(label) == open_set);
        let enclosed: Vec<Rect> = rects.extract_if(.., |_| !is_open()).collect();
        let captured = area_of(&enclosed);
        let open = area_of(&rects);
        // A map has a background mark, and stores rectangles of the other mark. On a background of
        // O, the enclosed cells are added to the stored X. On a background of X, only the O that
        // remain open are stored.
        let (mut map, added) = match self.background() {
            Mark::O => (self.clone(), enclosed.clone()),
            Mark::X => (Self::new(bounds, Mark::X), rects),
        };
        map.add(added);
        let mut only_enclosed = Self::new(bounds, Mark::X);
        only_enclosed.add(enclosed);
        // Every set but the edge's is a captured region.
        let regions = sets.set_count() - 1;
        Ok(CaptureOutcome { map, only_enclosed, regions, captured, open })
    }

    /// Captures a map that is stored as a bitmap.
    fn capture_bitmap(
        &self,
        bitmap: &Bitmap,
        connectivity: Connectivity,
    ) -> Result<CaptureOutcome> {
        let (open, enclosed) = bitmap.flood(connectivity)?;
        Ok(CaptureOutcome {
            regions: enclosed.count_regions(connectivity)?,
            captured: enclosed.count().into(),
            open: open.count().into(),
            map: Self::from_bitmap(open, self.background()),
            only_enclosed: Self::from_bitmap(enclosed, Mark::X),
        })
    }
}

fn touches_edge(bounds: Rect, rect: Rect) -> bool {
    rect.left() == bounds.left()
        || rect.top() == bounds.top()
        || rect.right() == bounds.right()
        || rect.bottom() == bounds.bottom()
}

/// The result of [`Map::capture`]: the new map, and the regions that were captured.
///
/// ```
/// use sparselife::capture::Map;
///
/// let capture = Map::from_rows(["XXXXXX", "XOXOOX", "XXXXXO"])?.capture()?;
/// assert_eq!(capture.region_count(), 2);
/// assert_eq!(capture.captured(), 3);
/// assert_eq!(capture.open(), 1); // The bottom-right corner.
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "capturing leaves the map as it was; the captured map is in the result"]
pub struct Capture {
    #[cfg(feature = "images")]
    before: Map,
    outcome: CaptureOutcome,
    connectivity: Connectivity,
    limits: Limits,
}

/// What either capture algorithm computes.
#[derive(Clone)]
struct CaptureOutcome {
    /// The map after the capture.
    map: Map,
    /// A map whose O are the captured cells.
    only_enclosed: Map,
    /// The number of captured regions.
    regions: u64,
    /// The number of captured cells.
    captured: Count,
    /// The number of cells that are still O.
    open: Count,
}

impl Capture {
    /// Returns the map as it was before the capture.
    #[cfg(feature = "images")]
    pub(crate) fn before(&self) -> &Map {
        &self.before
    }

    /// Returns the map with every captured cell turned to X. Capturing that map again changes
    /// nothing.
    pub fn map(&self) -> &Map {
        &self.outcome.map
    }

    /// Consumes the result and returns its [map](Capture::map).
    pub fn into_map(self) -> Map {
        self.outcome.map
    }

    /// Returns the number of regions that were captured.
    pub fn region_count(&self) -> u64 {
        self.outcome.regions
    }

    /// Returns the number of cells that were captured.
    pub fn captured(&self) -> Count {
        self.outcome.captured.clone()
    }

    /// Returns the number of cells that are still O.
    pub fn open(&self) -> Count {
        self.outcome.open.clone()
    }

    /// Returns the captured regions, in the reading order of their first cells. Each call builds
    /// the list again, which costs as much as [`Map::rects`].
    ///
    /// # Errors
    /// If the regions have more rectangles than the [`Limit::Rects`](crate::Limit::Rects) that the
    /// capture used. That can happen on a very large, dense map.
    pub fn regions(&self) -> Result<Vec<Region>> {
        let PieceBuilder { rects, mut sets, .. } =
            self.outcome.only_enclosed.pieces(Mark::O, self.connectivity, &self.limits)?;
        let mut regions: Vec<Region> = Vec::new();
        regions.try_reserve_exact(sets.set_count() as usize).map_err(out_of_memory)?;
        // For each label so far, the index of its region.
        let mut region_of: Vec<u32> = Vec::with_capacity(rects.len());
        for (label, rect) in (0..).zip(rects) {
            // A set's representative has the set's lowest label. So its region is already known,
            // unless it is this very rectangle.
            let known_region = region_of.get(sets.find(label) as usize).copied();
            region_of.push(known_region.unwrap_or(regions.len() as u32));
            match known_region {
                Some(index) => regions[index as usize].rects.push(rect),
                None => regions.push(Region { rects: vec![rect] }),
            }
        }
        Ok(regions)
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Capture")
            .field("regions", &self.outcome.regions)
            .field("captured", &self.outcome.captured)
            .field("open", &self.outcome.open)
            .finish_non_exhaustive()
    }
}

/// One captured region: a connected group of O cells that did not touch the edge of the box.
///
/// ```
/// use sparselife::Rect;
/// use sparselife::capture::Map;
///
/// let regions = Map::from_rows(["XXXX", "XOOX", "XXOX", "XXXX"])?.capture()?.regions()?;
/// assert_eq!(regions[0].area(), 3);
/// assert_eq!(regions[0].bounds(), Rect::new(1, 1, 2, 2)?);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Region {
    /// The region's cells. There is always at least one rectangle.
    rects: Vec<Rect>,
}

impl Region {
    /// Returns the number of cells in the region.
    pub fn area(&self) -> Count {
        area_of(&self.rects)
    }

    /// Returns the region's bounding box.
    pub fn bounds(&self) -> Rect {
        self.rects.iter().fold(self.rects[0], |all, &rect| all.hull(rect))
    }

    /// Returns the cells as rectangles that do not overlap, in the form and order of
    /// [`Map::rects`].
    pub fn rects(&self) -> &[Rect] {
        &self.rects
    }

    /// Returns whether `cell` is in the region. The time is proportional to the number of
    /// rectangles.
    ///
    /// ```
    /// use sparselife::Rect;
    /// use sparselife::capture::{Map, Mark};
    ///
    /// let mut level = Map::new(Rect::ALL, Mark::O);
    /// level.fill(Rect::new(0, 0, 21, 10)?, Mark::X)?; // A house,
    /// level.fill(Rect::new(1, 1, 19, 8)?, Mark::O)?; // hollowed out
    /// level.fill(Rect::new(8, 0, 1, 10)?, Mark::X)?; // and split by a wall.
    /// let rooms = level.capture()?.regions()?;
    /// let clicked = rooms.iter().find(|room| room.contains((12, 4))).unwrap();
    /// assert_eq!(clicked.area(), 88);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        let cell = cell.into();
        self.rects.iter().any(|rect| rect.contains(cell))
    }

    /// Returns a lazy iterator over the region's cells, one rectangle after another.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.rects.iter().flat_map(Rect::points)
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Region")
            .field("area", &self.area())
            .field("bounds", &format_args!("{}", self.bounds()))
            .finish_non_exhaustive()
    }
}
