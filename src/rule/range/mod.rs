//! Range rules, in which births and survivals depend on a weighted count of the cells within some
//! distance. They are known as Larger than Life and as HROT (higher-range outer-totalistic).
//! [`notation`] shows how they are written.
//!
//! Each position in the neighborhood has a weight, and so has each state. Usually every position
//! has weight 1, state 1 has weight 1, and the other states have weight 0. There are two ways to
//! total a neighborhood, both of which include the *middle*, the cell itself:
//!
//! - The *count* is the total of position weight times state weight. A rule's births and survivals
//!   are lists of counts.
//! - The *sum* is what engines compute. It is a similar total, taken over the stored states with
//!   [`RangeRule::state_weight`], so that empty space always has the sum 0.
//!
//! The two differ if state 0 has a weight, or if the rule has B0 (births in empty space). Under B0
//! the background may be alive. A cell's *stored state* is then inverted, so that the *stored
//! cells* are those that differ from the background.

mod counts;
mod neighbors;
mod notation;

use counts::Counts;
use neighbors::RangeNeighborhood;
pub(crate) use neighbors::Shape;
pub(super) use notation::is_notation;

use super::{
    CENTER_INDEX, StateNeighborhood, TwoStateRule, TwoStateTable, bit_at, next_state_with_decay,
};
use crate::base::Point;
use crate::rule::{CENTER, Grid, State, Topology};

/// A Larger than Life or HROT rule, without a grid.
#[derive(Clone)]
pub(crate) struct RangeRule {
    pub(crate) neighbors: RangeNeighborhood,
    /// The number of states. With more than two, a dying cell passes through each higher state in
    /// turn before it reaches 0.
    pub(crate) states: u16,
    births: Counts,
    survivals: Counts,
    /// Whether a live cell adds 1 to its own count, as the field `M1` of a rule string says.
    counts_middle: bool,
    /// The total of the negative position weights and the total of the positive ones, without the
    /// middle.
    totals: [i32; 2],
    /// Whether the rule prints in HROT notation, with lists of counts, rather than as Larger than
    /// Life.
    has_lists: bool,
}

impl RangeRule {
    /// Returns the weight of `state` in a count, as the rule string defines it.
    fn declared_weight(&self, state: State) -> i32 {
        let explicit = self
            .neighbors
            .explicit()
            .and_then(|explicit| explicit.state_weights.get(usize::from(state)));
        explicit.map_or(i32::from(state == 1), |&weight| weight.into())
    }

    /// Returns the weight of `state` in a sum. It is relative to state 0, which therefore has
    /// weight 0.
    pub(crate) fn state_weight(&self, state: State) -> i32 {
        self.declared_weight(state) - self.declared_weight(0)
    }

    /// Returns the [`state_weight`](Self::state_weight) of each state, in order.
    pub(crate) fn state_weights(&self) -> impl Iterator<Item = i32> {
        (0..self.states).map(|state| self.state_weight(state as State))
    }

    /// Returns what to add to a live cell's count before looking it up in the survivals.
    ///
    /// This adds 1 if [`counts_middle`](Self::counts_middle) is set. For an unweighted shape it
    /// also subtracts 1, because the count includes the middle, which is not a neighbor there.
    fn middle_correction(&self) -> i32 {
        i32::from(self.counts_middle) - i32::from(!self.neighbors.weighs_middle())
    }

    /// Returns the count of a neighborhood in which every cell, including the middle, is in
    /// `state`.
    fn uniform_count(&self, state: State) -> i32 {
        let [negative, positive] = self.totals;
        (negative + positive + self.neighbors.weight(0, 0)) * self.declared_weight(state)
    }

    /// Returns whether a cell with this `count` is alive in the next generation. `is_alive` is its
    /// actual state, not its stored one.
    fn lives(&self, is_alive: bool, count: i32) -> bool {
        match is_alive {
            false => self.births.contains(count),
            true => self.survivals.contains(count + self.middle_correction()),
        }
    }

    /// Returns whether cells are born in empty space.
    pub(crate) fn has_b0(&self) -> bool {
        self.lives(false, self.uniform_count(0))
    }

    /// Returns whether the background is alive in odd generations and dead in even ones.
    pub(crate) fn has_alternating_background(&self) -> bool {
        let [in_even, in_odd] = [false, true].map(|is_odd| self.has_live_background(is_odd));
        in_odd && !in_even
    }

    /// Returns whether the background is alive in odd generations (if `is_odd`) or in even ones.
    pub(crate) fn has_live_background(&self, is_odd: bool) -> bool {
        let survives_when_full = || self.lives(true, self.uniform_count(1));
        self.states == 2 && self.has_b0() && (is_odd || survives_when_full())
    }

    /// Returns whether the stored cells follow one rule in even generations and another in odd
    /// ones.
    pub(crate) fn depends_on_parity(&self) -> bool {
        let (even, odd) = (false, true);
        self.has_alternating_background() && self.sums_to_live(even) != self.sums_to_live(odd)
    }

    /// Returns the next stored state of a cell, given its stored `state` and its `sum`. `is_odd` is
    /// the parity of the generation before the step.
    pub(crate) fn next_state(&self, state: State, sum: i32, is_odd: bool) -> State {
        // On a live background, the stored cells are the dead ones, so each lowers the count.
        let lives = match self.has_live_background(is_odd) {
            false => self.lives(state != 0, self.uniform_count(0) + sum),
            true => self.lives(state == 0, self.uniform_count(1) - sum),
        };
        let differs_from_background = lives != self.has_live_background(!is_odd);
        next_state_with_decay(state, differs_from_background, self.states)
    }

    /// Returns a lower and an upper bound on the sum of a cell in `state`.
    pub(crate) fn possible_sums(&self, state: State) -> [i32; 2] {
        // A rule has at least two states, so neither fallback is used.
        let lightest = self.state_weights().min().unwrap_or(0);
        let heaviest = self.state_weights().max().unwrap_or(0);
        let [negative, positive] = self.totals;
        let own = self.neighbors.weight(0, 0) * self.state_weight(state);
        [
            own + negative * heaviest + positive * lightest,
            own + negative * lightest + positive * heaviest,
        ]
    }

    /// Returns, for the stored states 0 and 1, the possible sums for which
    /// [`next_state`](Self::next_state) is 1.
    pub(crate) fn sums_to_live(&self, is_odd: bool) -> [Counts; 2] {
        let is_inverted = self.has_live_background(is_odd);
        [0, 1].map(|state| {
            let is_alive = (state == 1) != is_inverted;
            // The counts, and then the sums, at which the cell is alive after the step.
            let counts = match is_alive {
                false => self.births.clone(),
                true => self.survivals.map(|count| count - self.middle_correction()),
            };
            let sums = match is_inverted {
                false => counts.map(|count| count - self.uniform_count(0)),
                true => counts.map(|count| self.uniform_count(1) - count),
            };
            // If the next background is alive, the cells that are stored as 1 are the dead ones.
            match self.has_live_background(!is_odd) {
                false => sums.within(self.possible_sums(state)),
                true => sums.complement(self.possible_sums(state)),
            }
        })
    }

    /// Returns whether the neighborhood of `cell` is flipped vertically, as it is for half of the
    /// cells of a triangular rule.
    ///
    /// As in Golly, the orientations alternate like the squares of a chessboard. The top-left cell
    /// of a bounded grid is upright, and so is the origin of the unbounded plane.
    pub(crate) fn is_upside_down(&self, cell: Point, grid: &Grid) -> bool {
        // The lowest bit of an XOR is the parity of a sum. `corner` has the parity of x + y at the
        // grid's top-left cell, which is (-width / 2, -height / 2).
        let corner = i64::from((grid.width / 2) ^ (grid.height / 2));
        self.neighbors.alternates_orientation() && (cell.x ^ cell.y ^ corner) & 1 == 1
    }

    /// Returns whether a cell's next state depends only on its 3x3 neighborhood, and not on its
    /// position or the generation.
    pub(crate) fn is_local(&self) -> bool {
        self.neighbors.reach() == 1 && !self.neighbors.alternates_orientation() && !self.has_b0()
    }

    /// Returns the next state of the middle cell. The rule must be [local](Self::is_local).
    pub(super) fn next_state_3x3(&self, around: &StateNeighborhood) -> State {
        let weights = self.neighbors.offsets().map(|(dx, dy)| self.neighbors.weight(dx, dy));
        let sum =
            weights.zip(around).map(|(weight, &state)| weight * self.state_weight(state)).sum();
        // A local rule has no B0, so the parity of the generation makes no difference.
        self.next_state(around[CENTER_INDEX], sum, false)
    }

    /// Returns the equivalent two-state rule on the 3x3 neighborhood, if there is one.
    pub(super) fn as_two_state(&self) -> Option<TwoStateRule> {
        if self.states > 2 || self.neighbors.reach() > 1 || self.neighbors.alternates_orientation()
        {
            return None;
        }
        // Each cell's bit in a two-state neighborhood, and its weight.
        let weights = Vec::from_iter(
            self.neighbors
                .offsets()
                .map(|(dx, dy)| (bit_at(dx.into(), dy.into()), self.neighbors.weight(dx, dy))),
        );
        let table = TwoStateTable::from_fn(|cells| {
            let terms = weights
                .iter()
                .map(|&(bit, weight)| weight * self.declared_weight((cells & bit != 0).into()));
            self.lives(cells & CENTER != 0, terms.sum())
        });
        let used_cells =
            weights.iter().filter(|&&(_, weight)| weight != 0).map(|&(bit, _)| bit).sum();
        Some(TwoStateRule::from_table_of_cells(table, used_cells))
    }

    /// Returns `grid` with each side raised to at least twice the reach (the distance to the
    /// farthest neighbor), as Golly does. Even a side of 0, which is otherwise infinite, is raised.
    pub(super) fn enlarged(&self, grid: Grid) -> Grid {
        let [width, height] = [grid.width, grid.height].map(|side| side.max(self.min_grid_side()));
        Grid { width, height, ..grid }
    }

    fn min_grid_side(&self) -> u32 {
        2 * self.neighbors.reach().unsigned_abs()
    }

    /// Checks that the rule supports `grid`. The error is the text for a
    /// [`RuleError::Unsupported`](super::RuleError::Unsupported).
    pub(super) fn check_grid(&self, grid: &Grid) -> Result<(), String> {
        let is_plain = matches!(
            grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        // A strip is finite along one axis only.
        let is_strip = grid.is_bounded() != grid.is_finite();
        if !is_plain || is_strip {
            Err("is Larger than Life, whose only grids are finite, with walls or as a plain torus"
                .into())
        } else if grid.is_finite() && self.enlarged(*grid) != *grid {
            Err(format!("needs a grid of at least {} cells a side", self.min_grid_side()))
        } else if grid.is_finite() {
            // Skip `check_runnable`. Release 1.1.0 saved patterns with B0 and more than two states
            // on finite grids, and those files must still open.
            Ok(())
        } else {
            self.check_runnable()
        }
    }

    /// Checks that the rule can be run at all. The error is the text for a
    /// [`RuleError::Unsupported`](super::RuleError::Unsupported).
    pub(super) fn check_runnable(&self) -> Result<(), String> {
        if self.states > 2 && self.has_b0() {
            return Err("has B0, which is not supported with more than two states".into());
        }
        Ok(())
    }

    /// Returns the fields that equality and hashing use: all that define the rule, but not the
    /// notation that it prints in.
    fn comparison_key(&self) -> impl Eq + std::hash::Hash {
        (&self.neighbors, self.states, &self.births, &self.survivals, self.counts_middle)
    }
}

impl PartialEq for RangeRule {
    fn eq(&self, other: &Self) -> bool {
        self.comparison_key() == other.comparison_key()
    }
}

impl Eq for RangeRule {}

impl std::hash::Hash for RangeRule {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.comparison_key().hash(hasher);
    }
}
