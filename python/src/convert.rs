//! Converts numbers, rectangles, limits and warnings between their Python and library forms.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::PyInt;
use sparselife::{Bounds, Coordinate, Count, Limits, Rect, Warning};

use crate::error::{BindingError, Result, with_advice};

/// A Python `int` of any size.
///
/// A value beyond `i64` is converted through decimal text. The conversion uses `decimal.Decimal`,
/// because Python's `int` and `str` reject numbers of more than 4,300 digits.
pub(crate) struct Int(pub(crate) Coordinate);

impl Int {
    /// Converts the value to a `Count`, or returns an error if it is negative.
    pub(crate) fn count(&self) -> sparselife::Result<Count> {
        match u128::try_from(&self.0) {
            Ok(small) => Ok(small.into()),
            // The parser accepts a value that is too large for `u128`, and rejects a negative one.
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
    type Error = BindingError;

    fn extract(number: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        if let Ok(small) = number.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        let text = decimal_class(number.py())?.call1((number,))?.str()?;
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
            Err(_) => {
                // In Python, this is `int(Decimal(text))`.
                let decimal = decimal_class(py)?.call1((self.0.to_string(),))?;
                py.get_type::<PyInt>().call1((decimal,))
            }
        }
    }
}

/// Returns the class `decimal.Decimal`.
fn decimal_class(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    py.import("decimal")?.getattr("Decimal")
}

/// A rectangle as it is returned to Python: `(x, y, width, height)`.
pub(crate) type BoundsTuple = (Int, Int, Int, Int);

pub(crate) fn bounds_tuple(bounds: impl Into<Bounds>) -> BoundsTuple {
    let Bounds { x, y, width, height, .. } = bounds.into();
    (Int(x), Int(y), width.into(), height.into())
}

/// A rectangle as it is received from Python: its top-left cell and its bottom-right cell.
pub(crate) type Corners = ((i64, i64), (i64, i64));

pub(crate) fn rect((top_left, bottom_right): Corners) -> Rect {
    Rect::from_corners(top_left, bottom_right)
}

/// Cells, each with its state.
pub(crate) type States = Vec<((i64, i64), u8)>;

/// Python's `limits` argument, which maps the names of limits to their new values.
pub(crate) type NamedLimits = BTreeMap<String, u64>;

/// Returns the default limits with the overrides in `named`. An unknown name is an error.
pub(crate) fn limits(named: &NamedLimits) -> sparselife::Result<Limits> {
    named
        .iter()
        .try_fold(Limits::new(), |limits, (name, &value)| Ok(limits.with(name.parse()?, value)))
}

/// Returns the text of each warning, with any advice for Python users appended.
pub(crate) fn warning_messages(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(|warning| with_advice(warning.to_string(), warning.remedy())).collect()
}
