//! Finding one pattern in another.

use pyo3::prelude::*;
use sparselife::workbench::{self, Leeway, Workbench};
use sparselife::{Budget, Rect};

use crate::failure::Result;
use crate::lock::Lock;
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
        dead: &Pattern,
        leeway: (bool, bool, bool),
        timeout: Option<f64>,
    ) -> Result<Self> {
        let (any_orientation, any_phase, loose) = leeway;
        let leeway = Leeway::new();
        let leeway = if any_orientation { leeway.any_orientation() } else { leeway };
        let leeway = if any_phase { leeway.any_phase() } else { leeway };
        let leeway = if loose { leeway.any_surroundings() } else { leeway };
        let matches = interruptible(py, Budget::new(), timeout, |budget| {
            let bench = Workbench::new().budget(budget);
            bench.find_with_dead(&haystack.value, &needle.value, &dead.value, leeway)
        })?;
        Ok(Self { matches, caption: haystack.caption.clone() })
    }

    fn count(&self, py: Python<'_>) -> Result<Int> {
        released(py, || Ok(self.matches.count().into()))
    }

    /// Those within `i64`.
    fn listing(&self) -> MatchListing {
        MatchListing(Lock::new("listing of matches", Box::new(self.matches.within(Rect::ALL))))
    }

    fn replaced(&self, py: Python<'_>, replacement: &Pattern) -> Result<Pattern> {
        let whole = on_workbench(py, |bench| bench.replace(&self.matches, &replacement.value))?;
        Ok(self.caption.on(whole))
    }
}

/// Matches, handed over in batches.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct MatchListing(Lock<Box<dyn Iterator<Item = workbench::Match> + Send>>);

#[pymethods]
impl MatchListing {
    fn take(&self, most: usize) -> Result<Vec<Match>> {
        let facts =
            |it: workbench::Match| (it.corner.x, it.corner.y, it.orientation.to_string(), it.phase);
        Ok(self.0.take()?.by_ref().take(most).map(facts).collect())
    }
}
