//! Finding one pattern in another.

use pyo3::prelude::*;
use sparselife::workbench::{self, Leeway, Workbench};
use sparselife::{Budget, Rect};

use crate::failure::Result;
use crate::pattern::{Caption, Pattern, on_workbench};
use crate::running::{interruptible, released};
use crate::values::Int;

/// x, y, orientation and phase.
type Match = (i64, i64, String, u64);

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Matches {
    matches: workbench::Matches,
    /// The haystack's.
    caption: Caption,
}

#[pymethods]
impl Matches {
    #[new]
    fn new(
        py: Python<'_>,
        haystack: &Pattern,
        needle: &Pattern,
        any_orientation: bool,
        any_phase: bool,
        loose: bool,
        timeout: Option<f64>,
    ) -> Result<Self> {
        let leeway = Leeway::new();
        let leeway = if any_orientation { leeway.any_orientation() } else { leeway };
        let leeway = if any_phase { leeway.any_phase() } else { leeway };
        let leeway = if loose { leeway.any_surroundings() } else { leeway };
        let matches = interruptible(py, Budget::new(), timeout, |budget| {
            Workbench::new().budget(budget).find(&haystack.value, &needle.value, leeway)
        })?;
        Ok(Self { matches, caption: haystack.caption.clone() })
    }

    fn count(&self, py: Python<'_>) -> Result<Int> {
        released(py, || Ok(self.matches.count().into()))
    }

    /// A stretch of those within `i64`. The crate's iterator borrows, so it cannot be kept.
    fn stretch(&self, py: Python<'_>, skipped: usize, most: usize) -> Result<Vec<Match>> {
        released(py, || {
            let stretch = self.matches.within(Rect::ALL).skip(skipped).take(most);
            Ok(stretch
                .map(|it| (it.corner.x, it.corner.y, it.orientation.to_string(), it.phase))
                .collect())
        })
    }

    fn replaced(&self, py: Python<'_>, replacement: &Pattern) -> Result<Pattern> {
        let whole = on_workbench(py, |bench| bench.replace(&self.matches, &replacement.value))?;
        Ok(self.caption.on(whole))
    }
}
