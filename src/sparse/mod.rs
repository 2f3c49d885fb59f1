//! The sparse board: a hash set of live cells, stepped in one pass.

// The algorithm is in `step.rs`, so start there. The other files support it.

mod budget;
mod buffers;
mod collection;
mod edges;
mod lists;
mod neighborhoods;
mod step;
mod stepper;

use buffers::StepBuffers;
pub use collection::{IntoIter, Iter};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::base::{Budget, Count, HashSet, Limits, Meter, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

type CellSet = HashSet<Point>;

/// A set of live cells on `i64` coordinates, stepped in one pass over those cells.
///
/// Time and memory depend on the population, and never on the area. The board is a collection like
/// `HashSet`, and has the same set operators. It is also the reference against which the faster
/// engines of a [`Universe`](crate::Universe) are tested.
///
/// It runs only two-state rules. It can be parsed from the text of a pattern file, and it prints as
/// RLE. Two boards are equal when their cells, rules and generations are equal.
///
/// Under a rule with B0 (birth with no live neighbors), empty space may itself be alive. A live
/// cell here is then one that *differs from the background*, as in a [`Pattern`]: see
/// [`Rule::has_live_background`].
///
/// ```
/// use sparselife::SparseBoard;
///
/// let mut board: SparseBoard = [(0, 0), (1, 0), (2, 0)].into_iter().collect();
/// board.step()?;
/// assert!(board.contains((1, -1)) && board.contains((1, 0)) && board.contains((1, 1)));
///
/// let row: SparseBoard = "3o!".parse()?;
/// assert!((&board & &row).iter().eq([(1, 0).into()]));
/// assert_eq!(board.to_string().parse::<SparseBoard>()?, board);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SparseBoard {
    live: CellSet,
    rule: Rule,
    generation: Count,
    buffers: StepBuffers,
}

impl SparseBoard {
    /// Creates an empty board under Life.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates an empty board under `rule`. Unless that is a two-state rule, the board cannot be
    /// stepped.
    pub fn empty(rule: Rule) -> Self {
        Self { rule, ..Self::default() }
    }

    /// Creates a board with a pattern's cells, rule and generation.
    ///
    /// ```
    /// use sparselife::{Pattern, SparseBoard};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let mut board = SparseBoard::from_pattern(&glider)?;
    /// board.advance(4)?;
    /// assert!(board.to_pattern()?.has_same_cells(&glider.translate(1, 1)?));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rule is not two-state, a cell lies beyond `i64`, or the population exceeds the
    /// default [`Limit::Cells`](crate::Limit::Cells).
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        Self::load(pattern, &Limits::new(), &mut Meter::new(&Budget::new()))
    }

    /// Returns the board's cells, rule and generation as an immutable pattern.
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid.
    #[allow(clippy::disallowed_methods, reason = "a board by itself has no budget")]
    pub fn to_pattern(&self) -> Result<Pattern> {
        Ok(Pattern::from_cells(self.rule(), self)?.with_generation(self.generation()))
    }

    /// Returns the rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// Returns the generation that the cells belong to.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// Advances by one generation.
    ///
    /// # Errors
    /// If the rule is not two-state, a cell would be born beyond `i64`, a cell was inserted outside
    /// the rule's bounded grid, or memory runs out. The board is then unchanged.
    pub fn step(&mut self) -> Result<()> {
        self.advance(1)
    }

    /// Advances by `generations`, one at a time. For a long run, a [`Universe`](crate::Universe) is
    /// far faster.
    ///
    /// # Errors
    /// If a [`step`](Self::step) fails. The board then holds the last generation that was
    /// completed.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let budget = Budget::new();
        let mut meter = Meter::new(&budget);
        for _ in 0..generations {
            self.step_within(&mut meter).map_err(|error| error.at_generation(self.generation()))?;
        }
        Ok(())
    }

    /// Advances by one generation, within the budget of `meter`.
    fn step_within(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.buffers.step(&mut self.live, &self.rule, self.generation.is_odd(), meter)?;
        self.generation += 1;
        Ok(())
    }

    /// Returns the number of live cells.
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Returns whether there are no live cells.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// Returns whether `cell` is alive.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        self.live.contains(&cell.into())
    }

    /// Makes `cell` alive, and returns whether it was dead.
    pub fn insert(&mut self, cell: impl Into<Point>) -> bool {
        self.live.insert(cell.into())
    }

    /// Makes `cell` dead, and returns whether it was alive.
    pub fn remove(&mut self, cell: impl Into<Point>) -> bool {
        self.live.remove(&cell.into())
    }

    /// Keeps only the cells for which `keep` returns true.
    pub fn retain(&mut self, mut keep: impl FnMut(Point) -> bool) {
        self.live.retain(|&cell| keep(cell));
    }

    /// Makes every cell dead.
    pub fn clear(&mut self) {
        self.live.clear();
    }

    /// Returns the live cells, in an unspecified order.
    pub fn iter(&self) -> Iter<'_> {
        self.into_iter()
    }

    /// Returns the smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        Rect::bounding_box_of(self)
    }
}

/// A board is stored as the [`Pattern`] that it holds.
impl Serialize for SparseBoard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_pattern().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SparseBoard {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_pattern(&Pattern::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
