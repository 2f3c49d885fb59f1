//! The History and Super families, such as `LifeHistory` and `B36/S23Super`.
//!
//! Cells in odd states are alive and cells in even states are dead, and they follow a two-state
//! *base rule*. The exact state adds a *marking*, which people use to annotate a pattern. History
//! has states 0 to 6, and Super has states 0 to 25.
//!
//! | State | Meaning |
//! |---|---|
//! | 1, 2 | Alive; dead but alive earlier |
//! | 3, 4 | Marked and alive; marked and dead |
//! | 5 | Alive from the start. It becomes 4 when it dies |
//! | 6 | A boundary, which is never born and kills its live neighbors |
//! | 7, 8 | A second kind of mark, alive and dead |
//! | 9 to 12 | Two colors that newborn cells inherit (9, 11), and their trails (10, 12) |
//! | Odd, from 13 | Colors that newborn cells inherit, and that leave no trail |
//! | Even, from 14 | Labels, some of which change when they are next to certain states |

use super::{CENTER_INDEX, StateNeighborhood};
use crate::rule::{Neighborhood, State};

/// The state of a boundary cell.
pub(crate) const BOUNDARY: State = 6;

/// The set of markings that a rule has, which its suffix names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Marking {
    History,
    Super,
}

/// A set of states below 32, with one bit for each.
#[derive(Clone, Copy)]
struct StateMask(u32);

impl StateMask {
    /// The bits of the odd states.
    const LIVE: u32 = 0xaaaa_aaaa;

    fn has(self, state: State) -> bool {
        self.0 >> state & 1 == 1
    }

    fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether no state of the set is below `state`.
    fn has_none_below(self, state: State) -> bool {
        self.0.trailing_zeros() >= u32::from(state)
    }

    /// Returns only the live states of the set.
    fn live(self) -> Self {
        Self(self.0 & Self::LIVE)
    }

    fn without(self, state: State) -> Self {
        Self(self.0 & !(1 << state))
    }

    /// Returns the state in the set, if it has exactly one.
    fn only(self) -> Option<State> {
        self.0.is_power_of_two().then(|| self.0.trailing_zeros() as State)
    }
}

impl Marking {
    /// Splits a rule string that ends in `History` or `Super`, in any case, into its base rule and
    /// its suffix. `History` alone means `LifeHistory`.
    pub(super) fn split(text: &str) -> Option<(&str, Self)> {
        [Self::History, Self::Super].into_iter().find_map(|marking| {
            let length = text.len().checked_sub(marking.suffix().len())?;
            let (base, suffix) = text.split_at_checked(length)?;
            let base = if base.is_empty() && marking == Self::History { "Life" } else { base };
            suffix.eq_ignore_ascii_case(marking.suffix()).then_some((base, marking))
        })
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
        }
    }

    /// Returns the number of states, including state 0.
    pub(super) fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
        }
    }

    /// Returns the new state of a cell in `state` that an edit kills. A marked cell keeps its mark,
    /// any other live cell becomes 0, and a dead cell is unchanged.
    pub(crate) fn killed(state: State) -> State {
        match state {
            3 | 5 => 4,
            7 => 8,
            _ if state % 2 == 1 => 0,
            _ => state,
        }
    }

    /// Returns the state of a cell where two overlapping patterns have the states `first` and
    /// `second`.
    ///
    /// A live state wins over a dead one, and otherwise the higher state wins. As an exception,
    /// state 1 on a dead mark (4 or 8) gives the live form of that mark.
    pub(crate) fn overlaid(first: State, second: State) -> State {
        match (first.min(second), first.max(second)) {
            (1, mark @ (4 | 8)) => mark - 1,
            // The lower state is alive (odd), and the higher is dead.
            (lower, higher) if lower % 2 > higher % 2 => lower,
            (_, higher) => higher,
        }
    }

    /// Returns the next state of the center cell. `lives` is whether the base rule makes it alive,
    /// and `neighbors` selects the cells that count as its neighbors.
    ///
    /// This serves both families, because History is Super restricted to its first seven states.
    pub(super) fn next_state(
        around: &StateNeighborhood,
        neighbors: Neighborhood,
        lives: bool,
    ) -> State {
        let state = around[CENTER_INDEX];
        // Bit 8 of `neighbors` is the first cell of `around`.
        let is_neighbor = |index: &usize| neighbors >> (8 - index) & 1 == 1;
        let neighbor_states = (0..9).filter(is_neighbor).map(|index| around[index]);
        let nearby = StateMask(neighbor_states.fold(0, |mask, state| mask | 1 << state));
        let is_alive = state % 2 == 1;
        match state {
            BOUNDARY => BOUNDARY,
            // A boundary erases these states completely.
            7 | 8 | 13.. if nearby.has(BOUNDARY) => 0,
            // A live cell survives.
            _ if is_alive && lives && !nearby.has(BOUNDARY) => state,
            // A live cell dies. Most states leave the next higher state as their trail.
            5 => 4,
            13.. if is_alive => 0,
            _ if is_alive => state + 1,
            // A dead cell is born. A marked cell keeps its mark.
            4 | 8 if lives => state - 1,
            _ if lives => newborn_state(nearby.live()),
            // A dead cell stays dead, but a label may change. These changes follow no pattern: they
            // are simply part of the definition of Super.
            14 => 0,
            16 if !nearby.live().is_empty() || nearby.has(14) => 14,
            18 if nearby.has(22) => 22,
            20 if nearby.has(18) => 18,
            22 if nearby.has(20) => 20,
            24 if !nearby.live().is_empty() || nearby.has(14) || nearby.has(18) => 18,
            _ => state,
        }
    }
}

/// Returns the state of a newborn cell, given the states of its live neighbors.
fn newborn_state(parents: StateMask) -> State {
    // A color is inherited if all parents have it. For the colors from 13, parents in state 3 are
    // ignored. For the colors 9 and 11, parents in state 7 are ignored.
    match (parents.only(), parents.without(3).only(), parents.without(7).only()) {
        (Some(color @ 9..), ..) | (_, Some(color @ 13..), _) | (.., Some(color @ (9 | 11))) => {
            color
        }
        // If every parent is in state 7 or has a color from 13, the cell gets state 13.
        _ if !parents.is_empty() && parents.without(7).has_none_below(13) => 13,
        _ => 1,
    }
}
