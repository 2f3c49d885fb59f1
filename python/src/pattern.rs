//! Exposes immutable patterns, together with their name, author and comments.
//!
//! `sparselife/_pattern.py` wraps this class and documents its operations for users.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sparselife::workbench::{Placement, Workbench};
use sparselife::{Budget, Document, Format, Limit, Limits, Rect};

use crate::convert::{
    self, BoundsTuple, Corners, Int, NamedLimits, States, bounds_tuple, rect, warning_messages,
};
use crate::error::Result;
use crate::gil::{run_interruptible, run_without_gil};
use crate::lock::NonBlockingLock;
use crate::rule::Rule;
use crate::universe_cache::CacheHandle;

/// A `sparselife::Pattern` and its metadata. Equality and hashing use [`Pattern::comparison_key`].
#[pyclass(frozen, eq, hash, module = "sparselife._native")]
pub(crate) struct Pattern {
    pub(crate) value: sparselife::Pattern,
    pub(crate) metadata: Metadata,
    /// The handle of the cached universe that produced this pattern, if a universe did. With it,
    /// advancing the pattern further can reuse that universe.
    pub(crate) cache_handle: Option<CacheHandle>,
}

/// A pattern's name, author and comments, stored as a document with no cells. Derived patterns
/// share one copy, so long comments do not slow their operations.
#[derive(Clone, Default)]
pub(crate) struct Metadata(Arc<Document>);

impl Metadata {
    /// Returns a Python pattern that has the cells of `value` and this metadata.
    pub(crate) fn attach_to(&self, value: sparselife::Pattern) -> Pattern {
        Pattern { value, metadata: self.clone(), cache_handle: None }
    }
}

#[pymethods]
impl Pattern {
    #[staticmethod]
    fn built_in(py: Python<'_>, name: &str) -> Result<Self> {
        run_without_gil(py, || sparselife::built_in(name)?.parse::<Document>().map(Self::from))
    }

    #[staticmethod]
    fn from_cells(py: Python<'_>, cells: Vec<(i64, i64)>) -> Result<Self> {
        let life = sparselife::Rule::LIFE;
        run_without_gil(py, || sparselife::Pattern::from_cells(life, cells).map(Self::from))
    }

    #[staticmethod]
    fn from_states(py: Python<'_>, rule: &Rule, cells: States) -> Result<Self> {
        run_without_gil(py, || {
            sparselife::Pattern::from_states(rule.0.clone(), cells).map(Self::from)
        })
    }

    #[staticmethod]
    fn soup(
        py: Python<'_>,
        rule: &Rule,
        corners: Corners,
        density: f64,
        seed: u64,
    ) -> Result<Self> {
        run_without_gil(py, || {
            sparselife::Pattern::soup(rule.0.clone(), rect(corners), density, seed).map(Self::from)
        })
    }

    /// Builds a pattern from one state byte per cell, row by row, with the first cell at (0, 0).
    #[staticmethod]
    fn from_bytes(py: Python<'_>, rule: &Rule, bytes: &[u8], width: usize) -> Result<Self> {
        // `chunks` panics on a width of 0, which an empty array can have.
        let cells = bytes.chunks(width.max(1)).zip(0..).flat_map(|(row, y)| {
            let occupied = row.iter().zip(0..).filter(|(state, _)| **state != 0);
            occupied.map(move |(&state, x)| ((x, y), state))
        });
        let rule = rule.0.clone();
        run_without_gil(py, || {
            // `from_cells` stores a bit per cell instead of a byte, so it needs an eighth of the
            // memory.
            let built = if rule.states() == 2 {
                sparselife::Pattern::from_cells(rule, cells.map(|(cell, _)| cell))
            } else {
                sparselife::Pattern::from_states(rule, cells)
            };
            built.map(Self::from)
        })
    }

    /// Returns one state byte per cell, row by row, for the rectangle whose top-left is (0, 0).
    fn to_bytes<'py>(
        &self,
        py: Python<'py>,
        width: u64,
        height: u64,
    ) -> Result<Bound<'py, PyByteArray>> {
        let window = Rect::new(0, 0, width, height)?;
        let size = usize::try_from(window.area())?;
        Ok(PyByteArray::new_with(py, size, |bytes| {
            let write_cell = |(cell, state): (sparselife::Point, u8)| {
                bytes[cell.y as usize * width as usize + cell.x as usize] = state;
            };
            py.detach(|| self.value.states_in(window).for_each(write_cell));
            Ok(())
        })?)
    }

    /// Returns the library's default `cells` limit, which Python applies to the size of an array.
    #[staticmethod]
    fn max_cells() -> u64 {
        Limits::new().get(Limit::Cells)
    }

    /// Restores a pattern from the bytes that `store` returned for a pickle. A pickle is trusted,
    /// so no limits apply: any pattern that could be built can be pickled and restored.
    #[staticmethod]
    fn load(py: Python<'_>, stored: &[u8]) -> Result<Self> {
        run_without_gil(py, || Document::read_with(stored, &Limits::none()).map(Self::from))
    }

    /// Returns the pattern and its metadata as JSON, to be stored in a pickle.
    fn store(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.encode(py, Format::Json, &Limits::none())
    }

    /// Writes the format that the extension of `path` names, and returns any warnings.
    fn save(&self, py: Python<'_>, path: PathBuf, limits: NamedLimits) -> Result<Vec<String>> {
        run_without_gil(py, || {
            let format = Format::from_path(&path)?;
            let limits = convert::limits(&limits)?;
            Ok(warning_messages(&self.document().save_with(path, format, &limits)?))
        })
    }

    fn to_rle(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.encode(py, Format::Rle, &Limits::new())
    }

    fn name(&self) -> Option<&str> {
        self.metadata.0.name()
    }

    fn author(&self) -> Option<&str> {
        self.metadata.0.author()
    }

    fn comments(&self) -> &[String] {
        self.metadata.0.comments()
    }

    fn with_name(&self, name: &str) -> Self {
        self.document().with_name(name).into()
    }

    fn with_author(&self, author: &str) -> Self {
        self.document().with_author(author).into()
    }

    fn with_comments(&self, comments: Vec<String>) -> Self {
        self.document().with_comments(comments).into()
    }

    fn rule(&self) -> Rule {
        Rule(self.value.rule())
    }

    fn generation(&self) -> Int {
        self.value.generation().into()
    }

    fn is_empty(&self) -> bool {
        self.value.is_empty()
    }

    fn population(&self, py: Python<'_>) -> Result<Int> {
        run_without_gil(py, || Ok(self.value.population().into()))
    }

    fn populations(&self, py: Python<'_>) -> Result<Vec<(u8, Int)>> {
        let populations = run_without_gil(py, || Ok(self.value.populations()))?;
        Ok(populations.into_iter().map(|(state, count)| (state, count.into())).collect())
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<BoundsTuple>> {
        run_without_gil(py, || Ok(self.value.bounds().map(bounds_tuple)))
    }

    fn occupied_bounds(&self, py: Python<'_>) -> Result<Option<BoundsTuple>> {
        run_without_gil(py, || Ok(self.value.occupied_bounds().map(bounds_tuple)))
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        self.value.state((x, y))
    }

    fn contains(&self, x: i64, y: i64) -> bool {
        self.value.contains((x, y))
    }

    fn has_same_cells(&self, other: &Self) -> bool {
        self.value.has_same_cells(&other.value)
    }

    fn is_subset(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        run_without_gil(py, || self.value.is_subset(&other.value))
    }

    fn grown(&self, py: Python<'_>, radius: u64) -> Result<Self> {
        run_without_gil(py, || self.value.grown(radius).map(Self::from))
    }

    fn envelope(&self, py: Python<'_>, generations: u64, timeout: Option<f64>) -> Result<Self> {
        run_interruptible(py, Budget::new(), timeout, |budget| {
            Workbench::new().budget(budget).envelope(&self.value, generations).map(Self::from)
        })
    }

    fn cells(&self, py: Python<'_>) -> Result<Cells> {
        run_without_gil(py, || Ok(Cells(NonBlockingLock::new("iterator", self.value.cells()?))))
    }

    fn selected(&self, py: Python<'_>, states: Vec<u8>) -> Result<Self> {
        run_without_gil(py, || self.value.select(|state| states.contains(&state)).map(Self::from))
    }

    fn with_rule(&self, py: Python<'_>, rule: &Rule) -> Result<Self> {
        run_without_gil(py, || Ok(self.metadata.attach_to(self.value.with_rule(rule.0.clone())?)))
    }

    fn with_generation(&self, generation: Int) -> Result<Self> {
        Ok(self.metadata.attach_to(self.value.with_generation(generation.count()?)))
    }

    fn with_states(&self, py: Python<'_>, cells: States) -> Result<Self> {
        run_without_gil(py, || Ok(self.metadata.attach_to(self.value.with_states(cells)?)))
    }

    fn cropped(&self, py: Python<'_>, corners: Corners) -> Result<Self> {
        run_without_gil(py, || Ok(self.metadata.attach_to(self.value.crop(rect(corners))?)))
    }

    /// Returns a pattern with no cells, and with the same rule, generation and metadata.
    fn emptied(&self) -> Self {
        let empty = sparselife::Pattern::empty(self.value.rule());
        self.metadata.attach_to(empty.with_generation(self.value.generation()))
    }

    fn moved(&self, py: Python<'_>, dx: Int, dy: Int) -> Result<Self> {
        self.placed(py, &Placement::new().moved(dx.0, dy.0))
    }

    fn oriented(&self, py: Python<'_>, orientation: &str) -> Result<Self> {
        self.placed(py, &Placement::new().oriented(orientation.parse()?))
    }

    /// Applies the set operation named `operation`, such as "union". The result has no metadata.
    fn combined(&self, py: Python<'_>, other: &Self, operation: &str) -> Result<Self> {
        let operation = operation.parse()?;
        let parts = [&self.value, &other.value];
        on_workbench(py, |bench| bench.combine(parts.map(Clone::clone), operation)).map(Self::from)
    }
}

impl Pattern {
    /// Returns the pattern with its generation replaced by 1 if the background (empty space) is
    /// alive, as it can be under a B0 rule, and by 0 otherwise. The generation then affects
    /// equality only through the background.
    fn comparison_key(&self) -> sparselife::Pattern {
        let is_alive = self.value.rule().has_live_background(self.value.generation());
        self.value.with_generation(u64::from(is_alive))
    }

    /// Returns the cells and the metadata as one document.
    fn document(&self) -> Document {
        Document::clone(&self.metadata.0).with_pattern(&self.value)
    }

    /// Returns the bytes of a file that holds the pattern in `format`.
    fn encode(&self, py: Python<'_>, format: Format, limits: &Limits) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        run_without_gil(py, || self.document().write_with(&mut bytes, format, limits))?;
        Ok(bytes)
    }

    /// Returns the pattern moved or reoriented by `placement`.
    fn placed(&self, py: Python<'_>, placement: &Placement) -> Result<Self> {
        Ok(self.metadata.attach_to(on_workbench(py, |bench| bench.place(&self.value, placement))?))
    }
}

impl From<sparselife::Pattern> for Pattern {
    fn from(value: sparselife::Pattern) -> Self {
        Metadata::default().attach_to(value)
    }
}

impl From<Document> for Pattern {
    fn from(document: Document) -> Self {
        let value = document.pattern().clone();
        let without_cells = document.with_pattern(sparselife::Pattern::default());
        Metadata(without_cells.into()).attach_to(value)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.comparison_key() == other.comparison_key()
    }
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.comparison_key().hash(hasher);
    }
}

/// Runs `job` on a workbench so that Ctrl-C can stop it. The equivalent methods of the library's
/// `Pattern` take no budget, so they cannot be stopped.
pub(crate) fn on_workbench(
    py: Python<'_>,
    job: impl Fn(Workbench) -> sparselife::Result<sparselife::Pattern> + Sync,
) -> Result<sparselife::Pattern> {
    run_interruptible(py, Budget::new(), None, |budget| job(Workbench::new().budget(budget)))
}

/// An iterator over live cells, which Python reads in batches.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Cells(NonBlockingLock<sparselife::Cells>);

#[pymethods]
impl Cells {
    /// Returns up to `max_count` more cells. An empty list means that there are no more.
    fn take(&self, max_count: usize) -> Result<Vec<(i64, i64)>> {
        Ok(self.0.acquire()?.by_ref().take(max_count).map(Into::into).collect())
    }
}
