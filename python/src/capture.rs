//! Exposes maps of X and O cells, and region capture on them.
//!
//! Capture turns every region of O that cannot reach the edge of the map into X. A mark is the
//! letter that a cell holds. Wherever `diagonal` is true, regions connect through corners as well
//! as sides.

use std::fs::File;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sparselife::Limits;
use sparselife::capture::{self, Capture, Connectivity, MapFormat, capture_in_place_with};

use crate::convert::{
    self, BoundsTuple, Corners, Int, NamedLimits, bounds_tuple, rect, warning_messages,
};
use crate::error::Result;
use crate::gil::run_without_gil;
use crate::lock::NonBlockingLock;

fn connectivity(diagonal: bool) -> Connectivity {
    if diagonal { Connectivity::Eight } else { Connectivity::Four }
}

/// Returns `rows` with every enclosed region of O turned into X.
#[pyfunction]
pub(crate) fn capture_rows(
    py: Python<'_>,
    rows: Vec<String>,
    diagonal: bool,
) -> Result<Vec<String>> {
    run_without_gil(py, || {
        let mut grid = Vec::from_iter(rows.into_iter().map(|row| Vec::from_iter(row.chars())));
        capture_in_place_with(&mut grid, connectivity(diagonal))?;
        Ok(grid.into_iter().map(String::from_iter).collect())
    })
}

/// A map behind a lock, so that only one call can use it at a time.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Map(NonBlockingLock<capture::Map>);

impl From<capture::Map> for Map {
    fn from(map: capture::Map) -> Self {
        Self(NonBlockingLock::new("map", map))
    }
}

#[pymethods]
impl Map {
    #[new]
    fn new(corners: Corners, background: char) -> Result<Self> {
        Ok(capture::Map::new(rect(corners), background.try_into()?).into())
    }

    #[staticmethod]
    fn from_rows(py: Python<'_>, rows: Vec<String>) -> Result<Self> {
        run_without_gil(py, || capture::Map::from_rows(rows).map(Self::from))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, limits: NamedLimits) -> Result<Self> {
        run_without_gil(py, || {
            capture::Map::open_with(path, &convert::limits(&limits)?).map(Self::from)
        })
    }

    /// Reads a map whose file represents X and O by other characters or colors. `marks` names the
    /// one for X and the one for O, separated by a comma.
    #[staticmethod]
    fn open_marked(
        py: Python<'_>,
        path: PathBuf,
        marks: &str,
        limits: NamedLimits,
    ) -> Result<Self> {
        let marks = marks.parse()?;
        let limits = convert::limits(&limits)?;
        run_without_gil(py, || {
            capture::Map::read_marked(File::open(&path)?, marks, &limits).map(Self::from)
        })
        .map_err(|error| error.with_subject(path.display().to_string()))
    }

    /// Builds a map from one byte per cell, row by row. 0 is O, and any other byte is X.
    #[staticmethod]
    fn from_mask(py: Python<'_>, mask: &[u8], width: usize) -> Result<Self> {
        run_without_gil(py, || capture::Map::from_mask(mask, width).map(Self::from))
    }

    /// Returns one byte per cell, row by row: 1 for X and 0 for O.
    fn to_mask<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyByteArray>> {
        let size = usize::try_from(self.0.acquire()?.bounds().area())?;
        Ok(PyByteArray::new_with(py, size, |mask| {
            Ok(self.with_lock(py, |map| map.copy_to_mask(mask))?)
        })?)
    }

    /// Restores a map from the state of a pickle. A pickle is trusted, so no limits apply.
    #[staticmethod]
    fn load(py: Python<'_>, stored: &[u8]) -> Result<Self> {
        run_without_gil(py, || capture::Map::read_with(stored, &Limits::none()).map(Self::from))
    }

    /// Returns the state for a pickle, which is JSON.
    fn store(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.encode(py, MapFormat::Json, &Limits::none())
    }

    fn to_text(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.encode(py, MapFormat::Text, &Limits::new())
    }

    /// Writes the format that the extension of `path` names, and returns any warnings.
    fn save(&self, py: Python<'_>, path: PathBuf, limits: NamedLimits) -> Result<Vec<String>> {
        self.with_lock(py, |map| {
            let format = MapFormat::from_path(&path)?;
            let limits = convert::limits(&limits)?;
            Ok(warning_messages(&map.save_with(path, format, &limits)?))
        })
    }

    fn bounds(&self) -> Result<BoundsTuple> {
        Ok(bounds_tuple(self.0.acquire()?.bounds()))
    }

    /// Returns the mark of a cell, or `None` if the cell is outside the map.
    fn get(&self, py: Python<'_>, x: i64, y: i64) -> Result<Option<char>> {
        self.with_lock(py, |map| Ok(map.get((x, y)).map(char::from)))
    }

    fn fill(&self, py: Python<'_>, corners: Corners, mark: char) -> Result<()> {
        self.with_lock(py, |map| map.fill(rect(corners), mark.try_into()?))
    }

    fn count(&self, py: Python<'_>, mark: char) -> Result<Int> {
        self.with_lock(py, |map| Ok(map.count(mark.try_into()?).into()))
    }

    fn equals(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        // Comparing a map with itself would acquire its lock twice, which fails.
        if std::ptr::eq(self, other) {
            return Ok(true);
        }
        let other = &*other.0.acquire()?;
        self.with_lock(py, |map| Ok(map == other))
    }

    fn captured(&self, py: Python<'_>, diagonal: bool, limits: NamedLimits) -> Result<Self> {
        self.with_lock(py, |map| Ok(capture(map, diagonal, &limits)?.into_map().into()))
    }

    fn regions(
        &self,
        py: Python<'_>,
        diagonal: bool,
        limits: NamedLimits,
    ) -> Result<Vec<RegionTuple>> {
        self.with_lock(py, |map| {
            Ok(capture(map, diagonal, &limits)?.regions()?.iter().map(region_tuple).collect())
        })
    }
}

impl Map {
    /// Locks the map and runs `job` on it without the GIL.
    fn with_lock<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut capture::Map) -> sparselife::Result<T> + Send,
    ) -> Result<T> {
        let map = &mut *self.0.acquire()?;
        run_without_gil(py, || job(map))
    }

    /// Returns the bytes of a file that holds the map in `format`.
    fn encode(&self, py: Python<'_>, format: MapFormat, limits: &Limits) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.with_lock(py, |map| map.write_with(&mut bytes, format, limits))?;
        Ok(bytes)
    }
}

fn capture(
    map: &capture::Map,
    diagonal: bool,
    limits: &NamedLimits,
) -> sparselife::Result<Capture> {
    map.capture_with(connectivity(diagonal), &convert::limits(limits)?)
}

/// An enclosed region: `(area, bounding box, rectangles that make it up)`.
type RegionTuple = (Int, BoundsTuple, Vec<BoundsTuple>);

fn region_tuple(region: &capture::Region) -> RegionTuple {
    let rects = region.rects().iter().copied().map(bounds_tuple).collect();
    (region.area().into(), bounds_tuple(region.bounds()), rects)
}
