//! X/O maps and their capture.

use std::fs::File;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sparselife::Limits;
use sparselife::capture::{self, Capture, Connectivity, MapFormat, capture_in_place_with};

use crate::failure::Result;
use crate::lock::Lock;
use crate::running::released;
use crate::values::{self, Corners, Extent, Int, NamedLimits, extent, messages, rect};

fn connectivity(diagonal: bool) -> Connectivity {
    if diagonal { Connectivity::Eight } else { Connectivity::Four }
}

#[pyfunction]
pub(crate) fn capture_rows(
    py: Python<'_>,
    rows: Vec<String>,
    diagonal: bool,
) -> Result<Vec<String>> {
    released(py, || {
        let mut grid = Vec::from_iter(rows.into_iter().map(|row| Vec::from_iter(row.chars())));
        capture_in_place_with(&mut grid, connectivity(diagonal))?;
        Ok(grid.into_iter().map(String::from_iter).collect())
    })
}

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Map(Lock<capture::Map>);

impl From<capture::Map> for Map {
    fn from(map: capture::Map) -> Self {
        Self(Lock::new("map", map))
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
        released(py, || capture::Map::from_rows(rows).map(Self::from))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, limits: NamedLimits) -> Result<Self> {
        released(py, || capture::Map::open_with(path, &values::limits(&limits)?).map(Self::from))
    }

    #[staticmethod]
    fn open_marked(
        py: Python<'_>,
        path: PathBuf,
        marks: &str,
        limits: NamedLimits,
    ) -> Result<Self> {
        let (marks, limits) = (marks.parse()?, values::limits(&limits)?);
        released(py, || {
            capture::Map::read_marked(File::open(&path)?, marks, &limits).map(Self::from)
        })
        .map_err(|failure| failure.about(path.display().to_string()))
    }

    /// From a byte for each cell, row by row. Any but 0 is X.
    #[staticmethod]
    fn from_mask(py: Python<'_>, mask: &[u8], width: usize) -> Result<Self> {
        released(py, || capture::Map::from_mask(mask, width).map(Self::from))
    }

    /// A byte for each cell, row by row: 1 for X and 0 for O.
    fn to_mask<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyByteArray>> {
        let size = usize::try_from(self.0.take()?.bounds().area())?;
        Ok(PyByteArray::new_with(
            py,
            size,
            |mask| Ok(self.with(py, |map| map.copy_to_mask(mask))?),
        )?)
    }

    #[staticmethod]
    fn load(py: Python<'_>, stored: &[u8]) -> Result<Self> {
        released(py, || capture::Map::read_with(stored, &Limits::none()).map(Self::from))
    }

    fn store(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.written(py, MapFormat::Json, &Limits::none())
    }

    fn to_text(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.written(py, MapFormat::Text, &Limits::new())
    }

    fn save(&self, py: Python<'_>, path: PathBuf, limits: NamedLimits) -> Result<Vec<String>> {
        self.with(py, |map| {
            let (format, limits) = (MapFormat::from_path(&path)?, values::limits(&limits)?);
            Ok(messages(&map.save_with(path, format, &limits)?))
        })
    }

    fn bounds(&self) -> Result<Extent> {
        Ok(extent(self.0.take()?.bounds()))
    }

    fn get(&self, py: Python<'_>, x: i64, y: i64) -> Result<Option<char>> {
        self.with(py, |map| Ok(map.get((x, y)).map(char::from)))
    }

    fn fill(&self, py: Python<'_>, corners: Corners, mark: char) -> Result<()> {
        self.with(py, |map| map.fill(rect(corners), mark.try_into()?))
    }

    fn count(&self, py: Python<'_>, mark: char) -> Result<Int> {
        self.with(py, |map| Ok(map.count(mark.try_into()?).into()))
    }

    fn equals(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        if std::ptr::eq(self, other) {
            return Ok(true);
        }
        let other = &*other.0.take()?;
        self.with(py, |map| Ok(map == other))
    }

    fn captured(&self, py: Python<'_>, diagonal: bool, limits: NamedLimits) -> Result<Self> {
        self.with(py, |map| Ok(capture(map, diagonal, &limits)?.into_map().into()))
    }

    fn regions(&self, py: Python<'_>, diagonal: bool, limits: NamedLimits) -> Result<Vec<Region>> {
        self.with(py, |map| {
            Ok(capture(map, diagonal, &limits)?.regions()?.iter().map(region).collect())
        })
    }
}

impl Map {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut capture::Map) -> sparselife::Result<T> + Send,
    ) -> Result<T> {
        let map = &mut *self.0.take()?;
        released(py, || job(map))
    }

    fn written(&self, py: Python<'_>, format: MapFormat, limits: &Limits) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.with(py, |map| map.write_with(&mut bytes, format, limits))?;
        Ok(bytes)
    }
}

fn capture(
    map: &capture::Map,
    diagonal: bool,
    limits: &NamedLimits,
) -> sparselife::Result<Capture> {
    map.capture_with(connectivity(diagonal), &values::limits(limits)?)
}

/// The area, the bounds and the rectangles.
type Region = (Int, Extent, Vec<Extent>);

fn region(region: &capture::Region) -> Region {
    let rects = region.rects().iter().copied().map(extent).collect();
    (region.area().into(), extent(region.bounds()), rects)
}
