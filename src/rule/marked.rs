//! History and Super: a two-state rule on the odd states, whose cells carry markings.
//!
//! | State | Means |
//! |---|---|
//! | 1, 2 | Alive, and once alive |
//! | 3, 4 | Marked: alive and dead |
//! | 5 | Alive from the start; it dies to 4 |
//! | 6 | A boundary, which is never born and kills its neighbors |
//! | 7, 8 | Marked in another way (Super only, as are the rest) |
//! | 9 to 12 | Two colors that spread, each with its trail |
//! | Odd, from 13 | Colors that spread and leave no trail |
//! | Even, from 14 | Labels, some of which change when touched |

use super::{Around, MIDDLE};
use crate::rule::{Neighborhood, State};

pub(crate) const BOUNDARY: State = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Marking {
    History,
    Super,
}

/// Some states, a bit each.
#[derive(Clone, Copy)]
struct Seen(u32);

impl Seen {
    const LIVE: u32 = 0xaaaa_aaaa;

    fn has(self, state: State) -> bool {
        self.0 >> state & 1 == 1
    }

    fn live(self) -> Self {
        Self(self.0 & Self::LIVE)
    }

    fn without(self, state: State) -> Self {
        Self(self.0 & !(1 << state))
    }

    fn only(self) -> Option<State> {
        self.0.is_power_of_two().then(|| self.0.trailing_zeros() as State)
    }
}

impl Marking {
    /// The two-state rule in front of a suffix.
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

    pub(super) fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
        }
    }

    /// The state that `state` leaves when an edit kills the cell: its mark, if it has one. A dead state stays.
    pub(crate) fn killed(state: State) -> State {
        match state {
            3 | 5 => 4,
            7 => 8,
            _ if state % 2 == 1 => 0,
            _ => state,
        }
    }

    /// The state of a cell to which two parts give `first` and `second`. A live state beats a dead one, and
    /// otherwise the higher wins; but a plain live cell takes on the mark that it lands on.
    pub(crate) fn overlaid(first: State, second: State) -> State {
        match (first.min(second), first.max(second)) {
            (1, mark @ (4 | 8)) => mark - 1,
            (lower, higher) if lower % 2 > higher % 2 => lower,
            (_, higher) => higher,
        }
    }

    /// `lives` is the two-state rule's verdict. History is Super on its first seven states.
    pub(super) fn next_state(around: &Around, neighbors: Neighborhood, lives: bool) -> State {
        let state = around[MIDDLE];
        let near = (0..9).filter(|at| neighbors >> (8 - at) & 1 == 1).map(|at| around[at]);
        let seen = Seen(near.fold(0, |seen, state| seen | 1 << state));
        let is_alive = state % 2 == 1;
        match state {
            BOUNDARY => BOUNDARY,
            7 | 8 | 13.. if seen.has(BOUNDARY) => 0,
            _ if is_alive && lives && !seen.has(BOUNDARY) => state,
            5 => 4,
            13.. if is_alive => 0,
            _ if is_alive => state + 1,
            4 | 8 if lives => state - 1,
            _ if lives => inherited(seen.live()),
            14 => 0,
            16 if seen.live().0 != 0 || seen.has(14) => 14,
            18 if seen.has(22) => 22,
            20 if seen.has(18) => 18,
            22 if seen.has(20) => 20,
            24 if seen.live().0 != 0 || seen.has(14) || seen.has(18) => 18,
            _ => state,
        }
    }
}

/// The state of a cell that is born of these live ones.
fn inherited(parents: Seen) -> State {
    match (parents.only(), parents.without(3).only(), parents.without(7).only()) {
        (Some(color @ 9..), ..) | (_, Some(color @ 13..), _) | (.., Some(color @ (9 | 11))) => {
            color
        }
        _ if parents.0 != 0 && parents.without(7).0.trailing_zeros() >= 13 => 13,
        _ => 1,
    }
}
