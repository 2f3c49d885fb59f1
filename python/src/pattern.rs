//! Patterns.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sparselife::workbench::{Placement, Workbench};
use sparselife::{Budget, Document, Format, Limit, Limits, Rect};

use crate::failure::Result;
use crate::kept::Claim;
use crate::lock::Lock;
use crate::rule::Rule;
use crate::running::{interruptible, released};
use crate::values::{self, Corners, Extent, Int, NamedLimits, States, extent, messages, rect};

/// Equality and the hash are those of [`Pattern::compared`].
#[pyclass(frozen, eq, hash, module = "sparselife._native")]
pub(crate) struct Pattern {
    pub(crate) value: sparselife::Pattern,
    pub(crate) caption: Caption,
    /// To the universe that made it, if one did.
    pub(crate) claim: Option<Claim>,
}

/// A name, an author and comments, held as a document with no cells. Patterns that are made from
/// one another share it, so long comments do not slow their operations.
#[derive(Clone, Default)]
pub(crate) struct Caption(Arc<Document>);

impl Caption {
    /// Returns `value` with this caption.
    pub(crate) fn on(&self, value: sparselife::Pattern) -> Pattern {
        Pattern { value, caption: self.clone(), claim: None }
    }
}

#[pymethods]
impl Pattern {
    #[staticmethod]
    fn built_in(py: Python<'_>, name: &str) -> Result<Self> {
        released(py, || sparselife::built_in(name)?.parse::<Document>().map(Self::from))
    }

    #[staticmethod]
    fn from_cells(py: Python<'_>, cells: Vec<(i64, i64)>) -> Result<Self> {
        let life = sparselife::Rule::LIFE;
        released(py, || sparselife::Pattern::from_cells(life, cells).map(Self::from))
    }

    #[staticmethod]
    fn from_states(py: Python<'_>, rule: &Rule, cells: States) -> Result<Self> {
        released(py, || sparselife::Pattern::from_states(rule.0.clone(), cells).map(Self::from))
    }

    #[staticmethod]
    fn soup(
        py: Python<'_>,
        rule: &Rule,
        corners: Corners,
        density: f64,
        seed: u64,
    ) -> Result<Self> {
        released(py, || {
            sparselife::Pattern::soup(rule.0.clone(), rect(corners), density, seed).map(Self::from)
        })
    }

    /// From the state of each cell, row by row, with the first at (0, 0).
    #[staticmethod]
    fn from_bytes(py: Python<'_>, rule: &Rule, bytes: &[u8], width: usize) -> Result<Self> {
        let cells = bytes.chunks(width.max(1)).zip(0..).flat_map(|(row, y)| {
            let occupied = row.iter().zip(0..).filter(|(state, _)| **state != 0);
            occupied.map(move |(&state, x)| ((x, y), state))
        });
        let rule = rule.0.clone();
        released(py, || {
            // A tree of bits is built in an eighth of the memory.
            let built = if rule.states() == 2 {
                sparselife::Pattern::from_cells(rule, cells.map(|(cell, _)| cell))
            } else {
                sparselife::Pattern::from_states(rule, cells)
            };
            built.map(Self::from)
        })
    }

    /// The state of each cell of the rectangle that starts at (0, 0), row by row.
    fn to_bytes<'py>(
        &self,
        py: Python<'py>,
        width: u64,
        height: u64,
    ) -> Result<Bound<'py, PyByteArray>> {
        let window = Rect::new(0, 0, width, height)?;
        let size = usize::try_from(window.area())?;
        Ok(PyByteArray::new_with(py, size, |bytes| {
            let mark = |(cell, state): (sparselife::Point, u8)| {
                bytes[cell.y as usize * width as usize + cell.x as usize] = state;
            };
            py.detach(|| self.value.states_in(window).for_each(mark));
            Ok(())
        })?)
    }

    /// The most cells that may be spelled out.
    #[staticmethod]
    fn most_cells() -> u64 {
        Limits::new().get(Limit::Cells)
    }

    /// A pickle is trusted, so whatever could be built can be stored and loaded.
    #[staticmethod]
    fn load(py: Python<'_>, stored: &[u8]) -> Result<Self> {
        released(py, || Document::read_with(stored, &Limits::none()).map(Self::from))
    }

    fn store(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.written(py, Format::Json, &Limits::none())
    }

    fn save(&self, py: Python<'_>, path: PathBuf, limits: NamedLimits) -> Result<Vec<String>> {
        released(py, || {
            let (format, limits) = (Format::from_path(&path)?, values::limits(&limits)?);
            Ok(messages(&self.document().save_with(path, format, &limits)?))
        })
    }

    fn to_rle(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.written(py, Format::Rle, &Limits::new())
    }

    fn name(&self) -> Option<&str> {
        self.caption.0.name()
    }

    fn author(&self) -> Option<&str> {
        self.caption.0.author()
    }

    fn comments(&self) -> &[String] {
        self.caption.0.comments()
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
        released(py, || Ok(self.value.population().into()))
    }

    fn populations(&self, py: Python<'_>) -> Result<Vec<(u8, Int)>> {
        let populations = released(py, || Ok(self.value.populations()))?;
        Ok(populations.into_iter().map(|(state, count)| (state, count.into())).collect())
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<Extent>> {
        released(py, || Ok(self.value.bounds().map(extent)))
    }

    fn occupied_bounds(&self, py: Python<'_>) -> Result<Option<Extent>> {
        released(py, || Ok(self.value.occupied_bounds().map(extent)))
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
        released(py, || self.value.is_subset(&other.value))
    }

    fn grown(&self, py: Python<'_>, radius: u64) -> Result<Self> {
        released(py, || self.value.grown(radius).map(Self::from))
    }

    fn envelope(&self, py: Python<'_>, generations: u64, timeout: Option<f64>) -> Result<Self> {
        interruptible(py, Budget::new(), timeout, |budget| {
            Workbench::new().budget(budget).envelope(&self.value, generations).map(Self::from)
        })
    }

    fn cells(&self, py: Python<'_>) -> Result<Cells> {
        released(py, || Ok(Cells(Lock::new("iterator", self.value.cells()?))))
    }

    fn selected(&self, py: Python<'_>, states: Vec<u8>) -> Result<Self> {
        released(py, || self.value.select(|state| states.contains(&state)).map(Self::from))
    }

    fn with_rule(&self, py: Python<'_>, rule: &Rule) -> Result<Self> {
        released(py, || Ok(self.caption.on(self.value.with_rule(rule.0.clone())?)))
    }

    fn with_generation(&self, generation: Int) -> Result<Self> {
        Ok(self.caption.on(self.value.with_generation(generation.count()?)))
    }

    fn with_states(&self, py: Python<'_>, cells: States) -> Result<Self> {
        released(py, || Ok(self.caption.on(self.value.with_states(cells)?)))
    }

    fn cropped(&self, py: Python<'_>, corners: Corners) -> Result<Self> {
        released(py, || Ok(self.caption.on(self.value.crop(rect(corners))?)))
    }

    /// The same pattern with no cells.
    fn emptied(&self) -> Self {
        let empty = sparselife::Pattern::empty(self.value.rule());
        self.caption.on(empty.with_generation(self.value.generation()))
    }

    fn moved(&self, py: Python<'_>, dx: Int, dy: Int) -> Result<Self> {
        self.placed(py, &Placement::new().moved(dx.0, dy.0))
    }

    fn oriented(&self, py: Python<'_>, orientation: &str) -> Result<Self> {
        self.placed(py, &Placement::new().oriented(orientation.parse()?))
    }

    fn combined(&self, py: Python<'_>, other: &Self, operation: &str) -> Result<Self> {
        let operation = operation.parse()?;
        let parts = [&self.value, &other.value];
        on_workbench(py, |bench| bench.combine(parts.map(Clone::clone), operation)).map(Self::from)
    }
}

impl Pattern {
    /// The cells and the rule, with only as much of the generation as decides the background.
    fn compared(&self) -> sparselife::Pattern {
        let is_alive = self.value.rule().has_live_background(self.value.generation());
        self.value.with_generation(u64::from(is_alive))
    }

    fn document(&self) -> Document {
        Document::clone(&self.caption.0).with_pattern(&self.value)
    }

    fn written(&self, py: Python<'_>, format: Format, limits: &Limits) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        released(py, || self.document().write_with(&mut bytes, format, limits))?;
        Ok(bytes)
    }

    fn placed(&self, py: Python<'_>, placement: &Placement) -> Result<Self> {
        Ok(self.caption.on(on_workbench(py, |bench| bench.place(&self.value, placement))?))
    }
}

impl From<sparselife::Pattern> for Pattern {
    fn from(value: sparselife::Pattern) -> Self {
        Caption::default().on(value)
    }
}

impl From<Document> for Pattern {
    fn from(document: Document) -> Self {
        let value = document.pattern().clone();
        Caption(document.with_pattern(sparselife::Pattern::default()).into()).on(value)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.compared() == other.compared()
    }
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.compared().hash(hasher);
    }
}

/// A workbench takes a budget, which a pattern's own methods do not.
pub(crate) fn on_workbench(
    py: Python<'_>,
    job: impl Fn(Workbench) -> sparselife::Result<sparselife::Pattern> + Sync,
) -> Result<sparselife::Pattern> {
    interruptible(py, Budget::new(), None, |budget| job(Workbench::new().budget(budget)))
}

/// Live cells, handed over in batches.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Cells(Lock<sparselife::Cells>);

#[pymethods]
impl Cells {
    fn take(&self, most: usize) -> Result<Vec<(i64, i64)>> {
        Ok(self.0.take()?.by_ref().take(most).map(Into::into).collect())
    }
}
