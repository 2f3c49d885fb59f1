//! Numbers, rectangles, limits and warnings, on their way in and out.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::PyInt;
use sparselife::{Bounds, Coordinate, Count, Limits, Rect, Warning};

use crate::failure::{Failure, Result, with_advice};

/// An `int` of any size. A large one goes as text by way of `Decimal`, since `int` and `str` refuse
/// to convert more than 4,300 digits.
pub(crate) struct Int(pub(crate) Coordinate);

impl Int {
    pub(crate) fn count(&self) -> sparselife::Result<Count> {
        match u128::try_from(&self.0) {
            Ok(small) => Ok(small.into()),
            Err(_) => Count::parse_with(&self.0.to_string(), &Limits::none()),
        }
    }
}

impl From<Count> for Int {
    fn from(count: Count) -> Self {
        Self(count.into())
    }
}

impl<'py> FromPyObject<'_, 'py> for Int {
    type Error = Failure;

    fn extract(number: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        if let Ok(small) = number.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        let text = decimal(number.py())?.call1((number,))?.str()?;
        Ok(Self(Coordinate::parse_with(text.to_str()?, &Limits::none())?))
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match i64::try_from(&self.0) {
            Ok(small) => Ok(PyInt::new(py, small).into_any()),
            Err(_) => py.get_type::<PyInt>().call1((decimal(py)?.call1((self.0.to_string(),))?,)),
        }
    }
}

fn decimal(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    py.import("decimal")?.getattr("Decimal")
}

/// x, y, width and height.
pub(crate) type Extent = (Int, Int, Int, Int);

pub(crate) fn extent(bounds: impl Into<Bounds>) -> Extent {
    let Bounds { x, y, width, height, .. } = bounds.into();
    (Int(x), Int(y), width.into(), height.into())
}

/// The top-left cell and the bottom-right one.
pub(crate) type Corners = ((i64, i64), (i64, i64));

pub(crate) fn rect((first, last): Corners) -> Rect {
    Rect::from_corners(first, last)
}

/// Cells, each with its state.
pub(crate) type States = Vec<((i64, i64), u8)>;

/// The limits that differ from the defaults, by name.
pub(crate) type NamedLimits = BTreeMap<String, u64>;

pub(crate) fn limits(named: &NamedLimits) -> sparselife::Result<Limits> {
    named
        .iter()
        .try_fold(Limits::new(), |limits, (name, &most)| Ok(limits.with(name.parse()?, most)))
}

pub(crate) fn messages(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(|warning| with_advice(warning.to_string(), warning.remedy())).collect()
}
