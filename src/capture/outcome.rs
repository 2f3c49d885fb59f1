//! Capturing a map, and what comes of it.

use std::fmt;

use super::bitmap::Bitmap;
use super::map::{Map, Storage};
use super::mark::{Connectivity, Mark};
use super::pieces::{Pieces, area_of};
use crate::base::{Count, Limits, Point, Rect, Result, out_of_memory};

impl Map {
    /// Finds the regions of O that cannot reach the edge of the box through their four neighbors.
    ///
    /// It costs O(log *n*) for each rectangle of the map and each of [`Map::rects`] for O. Those
    /// are O(*n*) unless rectangles cross: *k* long walls each way make *k*² rooms.
    ///
    /// # Errors
    /// If the O make more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn capture(&self) -> Result<Capture> {
        self.capture_with(Connectivity::Four, &Limits::default())
    }

    /// As [`Map::capture`], with a choice of neighbors and under the caller's own limits.
    ///
    /// # Errors
    /// If the O make more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn capture_with(&self, connectivity: Connectivity, limits: &Limits) -> Result<Capture> {
        let found = match &self.store {
            Storage::Rects(_) => self.sweep(connectivity, limits)?,
            Storage::Bitmap(bitmap) => self.flood(bitmap, connectivity)?,
        };
        #[cfg(feature = "files")]
        let found = Found { map: found.map.with_marks(self.marks), ..found };
        Ok(Capture {
            #[cfg(feature = "images")]
            before: self.clone(),
            found,
            connectivity,
            limits: limits.clone(),
        })
    }

    fn sweep(&self, connectivity: Connectivity, limits: &Limits) -> Result<Found> {
        let bounds = self.bounds();
        let Pieces { mut rects, mut sets, .. } = self.pieces(Mark::O, connectivity, limits)?;
        sets.reserve(1)?;
        let edge = sets.add();
        for (label, _) in (0..).zip(&rects).filter(|(_, rect)| touches_edge(bounds, **rect)) {
            sets.join(label, edge);
        }
        let (outside, mut labels) = (sets.leader(edge), 0..);
        let mut is_open = || labels.next().is_some_and(|label| sets.leader(label) == outside);
        let enclosed: Vec<Rect> = rects.extract_if(.., |_| !is_open()).collect();
        let (captured, open) = (area_of(&enclosed), area_of(&rects));
        let (mut map, added) = match self.background() {
            Mark::O => (self.clone(), enclosed.clone()),
            Mark::X => (Self::new(bounds, Mark::X), rects),
        };
        map.add(added);
        let mut only_enclosed = Self::new(bounds, Mark::X);
        only_enclosed.add(enclosed);
        Ok(Found { map, only_enclosed, regions: sets.count() - 1, captured, open })
    }

    fn flood(&self, bitmap: &Bitmap, connectivity: Connectivity) -> Result<Found> {
        let (open, enclosed) = bitmap.flood(connectivity)?;
        Ok(Found {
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

/// What [`Map::capture`] found.
#[derive(Clone)]
#[must_use = "capturing leaves the map as it was; the captured map is in the result"]
pub struct Capture {
    #[cfg(feature = "images")]
    before: Map,
    found: Found,
    connectivity: Connectivity,
    limits: Limits,
}

#[derive(Clone)]
struct Found {
    map: Map,
    /// A map whose O are the captured cells.
    only_enclosed: Map,
    regions: u64,
    captured: Count,
    open: Count,
}

impl Capture {
    /// The map that was captured.
    #[cfg(feature = "images")]
    pub(crate) fn before(&self) -> &Map {
        &self.before
    }

    /// The map with every captured cell turned to X. Capturing it again changes nothing.
    pub fn map(&self) -> &Map {
        &self.found.map
    }

    /// Gives up the rest for [`Capture::map`].
    pub fn into_map(self) -> Map {
        self.found.map
    }

    /// The number of regions that were captured.
    pub fn region_count(&self) -> u64 {
        self.found.regions
    }

    /// The number of cells that were captured.
    pub fn captured(&self) -> Count {
        self.found.captured.clone()
    }

    /// The number of cells left as O.
    pub fn open(&self) -> Count {
        self.found.open.clone()
    }

    /// The captured regions, in the reading order of their first cells. Each call builds the list,
    /// at the cost of [`Map::rects`].
    ///
    /// # Errors
    /// If they have more rectangles than the capture's [`Limit::Rects`](crate::Limit::Rects), as
    /// a vast and busy grid may.
    pub fn regions(&self) -> Result<Vec<Region>> {
        let Pieces { rects, mut sets, .. } =
            self.found.only_enclosed.pieces(Mark::O, self.connectivity, &self.limits)?;
        let mut regions: Vec<Region> = Vec::new();
        regions.try_reserve_exact(sets.count() as usize).map_err(out_of_memory)?;
        let mut region_of: Vec<u32> = Vec::with_capacity(rects.len());
        for (label, rect) in (0..).zip(rects) {
            // A leader comes before the rest of its set.
            let known = region_of.get(sets.leader(label) as usize).copied();
            region_of.push(known.unwrap_or(regions.len() as u32));
            match known {
                Some(number) => regions[number as usize].rects.push(rect),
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
            .field("regions", &self.found.regions)
            .field("captured", &self.found.captured)
            .field("open", &self.found.open)
            .finish_non_exhaustive()
    }
}

/// Connected cells of O that could not reach the edge.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Region {
    /// Never empty.
    rects: Vec<Rect>,
}

impl Region {
    /// The number of cells.
    pub fn area(&self) -> Count {
        area_of(&self.rects)
    }

    /// The smallest rectangle around the cells.
    pub fn bounds(&self) -> Rect {
        self.rects.iter().fold(self.rects[0], |hull, &rect| hull.hull(rect))
    }

    /// The cells as rectangles that do not overlap, in the form and order of [`Map::rects`].
    pub fn rects(&self) -> &[Rect] {
        &self.rects
    }

    /// Whether `cell` is in the region, at a cost that follows its rectangles.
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

    /// Every cell, found as it is asked for, rectangle by rectangle.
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
