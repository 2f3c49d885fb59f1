//! Exposes the search for one pattern, the needle, inside another, the haystack.

use pyo3::prelude::*;
use sparselife::workbench::{self, Leeway, Workbench};
use sparselife::{Budget, Rect};

use crate::convert::Int;
use crate::error::Result;
use crate::gil::{run_interruptible, run_without_gil};
use crate::lock::NonBlockingLock;
use crate::pattern::{Metadata, Pattern, on_workbench};

/// One match: `(x, y, orientation, phase)`.
type MatchTuple = (i64, i64, String, u64);

/// The result of a search, in the library's compressed form.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Matches {
    matches: workbench::Matches,
    /// The haystack's metadata, which the result of `replaced` keeps.
    metadata: Metadata,
}

#[pymethods]
impl Matches {
    /// Runs the search. `dead` holds extra cells that must be dead in a match. `leeway` packs three
    /// arguments of Python's `find`: `(any_orientation, any_phase, loose)`. `loose` lets other live
    /// cells touch a match.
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
        let matches = run_interruptible(py, Budget::new(), timeout, |budget| {
            let bench = Workbench::new().budget(budget);
            bench.find_with_dead(&haystack.value, &needle.value, &dead.value, leeway)
        })?;
        Ok(Self { matches, metadata: haystack.metadata.clone() })
    }

    fn count(&self, py: Python<'_>) -> Result<Int> {
        run_without_gil(py, || Ok(self.matches.count().into()))
    }

    /// Returns an iterator over the matches whose coordinates fit in `i64`.
    fn listing(&self) -> MatchListing {
        MatchListing(NonBlockingLock::new(
            "listing of matches",
            Box::new(self.matches.within(Rect::ALL)),
        ))
    }

    /// Returns the haystack with `replacement` in place of every match.
    fn replaced(&self, py: Python<'_>, replacement: &Pattern) -> Result<Pattern> {
        let whole = on_workbench(py, |bench| bench.replace(&self.matches, &replacement.value))?;
        Ok(self.metadata.attach_to(whole))
    }
}

/// An iterator over matches, which Python reads in batches.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct MatchListing(NonBlockingLock<Box<dyn Iterator<Item = workbench::Match> + Send>>);

#[pymethods]
impl MatchListing {
    /// Returns up to `max_count` more matches. An empty list means that there are no more.
    fn take(&self, max_count: usize) -> Result<Vec<MatchTuple>> {
        let to_tuple = |found: workbench::Match| {
            (found.corner.x, found.corner.y, found.orientation.to_string(), found.phase)
        };
        Ok(self.0.acquire()?.by_ref().take(max_count).map(to_tuple).collect())
    }
}
