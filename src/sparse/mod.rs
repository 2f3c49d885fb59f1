//! The sparse board: a hash set of live cells, stepped in one pass.

// `step.rs` has the idea, and the other files serve it.

mod collection;
mod edges;
mod room;
mod scratch;
mod step;
mod stepper;
mod tally;

pub use collection::{IntoIter, Iter};
use scratch::Scratch;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::base::{Budget, Count, HashSet, Limits, Meter, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

type CellSet = HashSet<Point>;

/// A set of live cells on `i64` coordinates, stepped in one pass over those cells.
///
/// Time and memory follow the population, never the area. It is a collection like `HashSet`, with the same
/// set operators, and the reference to which the faster engines of a [`Universe`](crate::Universe) are held.
/// It parses from the text of a pattern file, and prints as RLE. It runs the two-state rules.
/// Two boards are equal when their cells, rules and generations are.
///
/// Under a rule with B0, a live cell here is one that *differs from the background*, as in a
/// [`Pattern`]: see [`Rule::has_live_background`].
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
    scratch: Scratch,
}

impl SparseBoard {
    /// An empty board under Life.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty board under `rule`. Unless that is a two-state rule, the board cannot be stepped.
    pub fn empty(rule: Rule) -> Self {
        Self { rule, ..Self::default() }
    }

    /// A board with a pattern's cells, rule and generation.
    ///
    /// # Errors
    /// If the rule is not two-state, a cell lies beyond `i64`, or there are more than the default
    /// [`Limit::Cells`](crate::Limit::Cells).
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        Self::load(pattern, &Limits::new(), &mut Meter::new(&Budget::new()))
    }

    /// The board as an immutable value.
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid.
    #[allow(clippy::disallowed_methods, reason = "a board by itself has no budget")]
    pub fn to_pattern(&self) -> Result<Pattern> {
        Ok(Pattern::from_cells(self.rule(), self)?.with_generation(self.generation()))
    }

    /// The rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// Advances by one generation.
    ///
    /// # Errors
    /// If a cell would be born beyond `i64`, a cell was inserted outside the rule's bounded grid,
    /// or memory runs out. The board is then unchanged.
    pub fn step(&mut self) -> Result<()> {
        self.advance(1)
    }

    /// Advances by `generations`, each at a cost that follows the population.
    ///
    /// # Errors
    /// As for [`step`](Self::step). The board then holds the last whole generation.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let budget = Budget::new();
        let mut meter = Meter::new(&budget);
        for _ in 0..generations {
            self.step_within(&mut meter).map_err(|error| error.at_generation(self.generation()))?;
        }
        Ok(())
    }

    fn step_within(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.scratch.step(&mut self.live, &self.rule, self.generation.is_odd(), meter)?;
        self.generation += 1;
        Ok(())
    }

    /// The number of live cells.
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Whether there are no live cells.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// Whether `cell` is alive.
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

    /// Keeps only the cells of which `keep` approves.
    pub fn retain(&mut self, mut keep: impl FnMut(Point) -> bool) {
        self.live.retain(|&cell| keep(cell));
    }

    /// Makes every cell dead.
    pub fn clear(&mut self) {
        self.live.clear();
    }

    /// The live cells, in no stated order.
    pub fn iter(&self) -> Iter<'_> {
        self.into_iter()
    }

    /// The smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self)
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
