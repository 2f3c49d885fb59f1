//! Larger than Life and HROT: births and survivals by a weighted count of the cells within a range.
//!
//! A rule lists *counts*. An engine works with a cell's *sum* instead: the weight of each place in the
//! neighborhood, the middle included, times the [weight of the state](RangeRule::state_weight) that is stored
//! there. Empty space always sums to 0, though its count may be another: state 0 may have a weight, and under
//! B0 the stored cells are those that differ from the background, which may be alive.

mod counts;
mod neighbors;
mod notation;

use counts::Counts;
use neighbors::Neighbors;
pub(crate) use neighbors::Shape;
pub(super) use notation::is_notation;

use super::{Around, MIDDLE, RuleTable, TwoStateRule, aged, bit_at};
use crate::base::Point;
use crate::rule::{CENTER, Grid, State, Topology};

#[derive(Clone)]
pub(crate) struct RangeRule {
    pub(crate) neighbors: Neighbors,
    pub(crate) states: u16,
    births: Counts,
    survivals: Counts,
    /// Whether a live cell adds 1 to its own count, as `M1` says.
    counts_middle: bool,
    /// The sums of the negative weights and of the positive ones, without the middle.
    totals: [i32; 2],
    /// Whether it prints as HROT's lists, and not as the two intervals of Larger than Life.
    has_lists: bool,
}

impl RangeRule {
    /// What a cell in `state` adds to the count for each unit of its place's weight.
    fn stated_weight(&self, state: State) -> i32 {
        let listed =
            self.neighbors.listed().and_then(|it| it.state_weights.get(usize::from(state)));
        listed.map_or(i32::from(state == 1), |&weight| weight.into())
    }

    /// What a stored cell in `state` adds to a sum for each unit of its place's weight.
    pub(crate) fn state_weight(&self, state: State) -> i32 {
        self.stated_weight(state) - self.stated_weight(0)
    }

    /// The weights of the states, in order.
    pub(crate) fn state_weights(&self) -> impl Iterator<Item = i32> {
        (0..self.states).map(|state| self.state_weight(state as State))
    }

    /// What is added to a live cell's weighted count to give the number that the survivals are written for.
    fn middle_correction(&self) -> i32 {
        i32::from(self.counts_middle) - i32::from(!self.neighbors.weighs_middle())
    }

    /// The weighted count, with the middle, where every cell is in `state`.
    fn count_among(&self, state: State) -> i32 {
        (self.totals[0] + self.totals[1] + self.neighbors.weight(0, 0)) * self.stated_weight(state)
    }

    /// Whether a cell that is really dead or alive is alive next, given its weighted count with the middle.
    fn lives(&self, is_alive: bool, count: i32) -> bool {
        match is_alive {
            false => self.births.contains(count),
            true => self.survivals.contains(count + self.middle_correction()),
        }
    }

    /// Whether cells are born in empty space.
    pub(crate) fn has_b0(&self) -> bool {
        self.lives(false, self.count_among(0))
    }

    /// Whether the background is alive in odd generations only.
    pub(crate) fn flashes(&self) -> bool {
        self.has_live_background(true) && !self.has_live_background(false)
    }

    /// Whether the background is alive in a generation that `is_odd`, or else even.
    pub(crate) fn has_live_background(&self, is_odd: bool) -> bool {
        self.states == 2 && self.has_b0() && (is_odd || self.lives(true, self.count_among(1)))
    }

    /// Whether the stored cells take one step from even generations and another from odd ones.
    pub(crate) fn alternates(&self) -> bool {
        self.flashes() && self.sums_to_live(false) != self.sums_to_live(true)
    }

    /// What becomes of a stored cell with this `sum`, in a step from a generation that `is_odd`, or else even.
    pub(crate) fn next_state(&self, state: State, sum: i32, is_odd: bool) -> State {
        let lives = match self.has_live_background(is_odd) {
            false => self.lives(state != 0, self.count_among(0) + sum),
            true => self.lives(state == 0, self.count_among(1) - sum),
        };
        aged(state, lives != self.has_live_background(!is_odd), self.states)
    }

    /// The least and the greatest sum that a cell in `state` can have.
    pub(crate) fn possible_sums(&self, state: State) -> [i32; 2] {
        let lightest = self.state_weights().min().unwrap_or(0);
        let heaviest = self.state_weights().max().unwrap_or(0);
        let [negative, positive] = self.totals;
        let own = self.neighbors.weight(0, 0) * self.state_weight(state);
        [
            own + negative * heaviest + positive * lightest,
            own + negative * lightest + positive * heaviest,
        ]
    }

    /// For stored states 0 and 1, the possible sums for which [`next_state`](Self::next_state) is 1.
    pub(crate) fn sums_to_live(&self, is_odd: bool) -> [Counts; 2] {
        let is_inverted = self.has_live_background(is_odd);
        [0, 1].map(|state| {
            let counts = match (state == 1) != is_inverted {
                false => self.births.clone(),
                true => self.survivals.map(|count| count - self.middle_correction()),
            };
            let sums = match is_inverted {
                false => counts.map(|count| count - self.count_among(0)),
                true => counts.map(|count| self.count_among(1) - count),
            };
            match self.has_live_background(!is_odd) {
                false => sums.within(self.possible_sums(state)),
                true => sums.complement(self.possible_sums(state)),
            }
        })
    }

    /// Whether `cell` sees its neighborhood upside down. As in Golly, the cells alternate like the squares of a
    /// chessboard, and the top-left cell of a grid, or else the origin, is upright.
    pub(crate) fn is_upside_down(&self, cell: Point, grid: &Grid) -> bool {
        let corner = i64::from((grid.width / 2) ^ (grid.height / 2));
        self.neighbors.turns_over() && (cell.x ^ cell.y ^ corner) & 1 == 1
    }

    /// Whether the 3x3 square around a cell decides its next state, wherever and whenever that is.
    pub(crate) fn is_local(&self) -> bool {
        self.neighbors.reach() == 1 && !self.neighbors.turns_over() && !self.has_b0()
    }

    /// What becomes of the middle cell, under a rule that [is local](Self::is_local).
    pub(super) fn next_state_among(&self, around: &Around) -> State {
        let weights = self.neighbors.offsets().map(|(dx, dy)| self.neighbors.weight(dx, dy));
        let sum = weights.zip(around).map(|(weight, &it)| weight * self.state_weight(it)).sum();
        self.next_state(around[MIDDLE], sum, false)
    }

    /// The two-state rule that does the same, if there is one.
    pub(super) fn as_two_state(&self) -> Option<TwoStateRule> {
        if self.states > 2 || self.neighbors.reach() > 1 || self.neighbors.turns_over() {
            return None;
        }
        let weights = Vec::from_iter(
            self.neighbors
                .offsets()
                .map(|(dx, dy)| (bit_at(dx.into(), dy.into()), self.neighbors.weight(dx, dy))),
        );
        let table = RuleTable::from_fn(|cells| {
            let parts = weights
                .iter()
                .map(|&(bit, weight)| weight * self.stated_weight((cells & bit != 0).into()));
            self.lives(cells & CENTER != 0, parts.sum())
        });
        let seen = weights.iter().filter(|&&(_, weight)| weight != 0).map(|&(bit, _)| bit).sum();
        Some(TwoStateRule::from_table_of_cells(table, seen))
    }

    /// The grid that Golly takes `grid` to mean: no side is less than twice the reach, even one that is 0.
    pub(super) fn enlarged(&self, grid: Grid) -> Grid {
        let [width, height] = [grid.width, grid.height].map(|side| side.max(self.shortest_side()));
        Grid { width, height, ..grid }
    }

    fn shortest_side(&self) -> u32 {
        2 * self.neighbors.reach().unsigned_abs()
    }

    /// Says what is wrong with putting the rule on `grid`, in words that follow the rule's name.
    pub(super) fn check_grid(&self, grid: &Grid) -> Result<(), String> {
        let is_plain = matches!(
            grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        if !is_plain || grid.is_bounded() != grid.is_finite() {
            Err("is Larger than Life, whose only grids are finite, with walls or as a plain torus"
                .into())
        } else if grid.is_finite() && self.enlarged(*grid) != *grid {
            Err(format!("needs a grid of at least {} cells a side", self.shortest_side()))
        } else if grid.is_finite() {
            // Release 1.1.0 saved patterns with B0 and many states on such grids, and they must still open.
            Ok(())
        } else {
            self.check_runnable()
        }
    }

    /// Says why the rule cannot be run on any grid, in words that follow the rule's name.
    pub(super) fn check_runnable(&self) -> Result<(), String> {
        if self.states > 2 && self.has_b0() {
            return Err("has B0, which is not supported with more than two states".into());
        }
        Ok(())
    }

    /// Everything but the notation that it prints in.
    fn meaning(&self) -> impl Eq + std::hash::Hash {
        (&self.neighbors, self.states, &self.births, &self.survivals, self.counts_middle)
    }
}

impl PartialEq for RangeRule {
    fn eq(&self, other: &Self) -> bool {
        self.meaning() == other.meaning()
    }
}

impl Eq for RangeRule {}

impl std::hash::Hash for RangeRule {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.meaning().hash(hasher);
    }
}
