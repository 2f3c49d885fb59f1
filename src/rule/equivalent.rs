//! Detects a Golly rule table that behaves like a rule of another family, so that it can run on
//! that family's faster engines.

use super::table::GollyTable;
use super::{
    CENTER_INDEX, Family, Neighborhood, Rule, State, StateNeighborhood, TwoStateRule,
    TwoStateTable, notation,
};

/// Returns the family that `table` can run as, if any.
///
/// Every table of two states is a two-state rule. A table that is named LifeHistory, as one of
/// Golly's is, runs as the built-in LifeHistory if the two [agree](agrees_on_counts).
pub(super) fn family_of(table: &GollyTable) -> Option<Family> {
    if table.states() == 2 {
        let next_state = |cells| table.next_state(&two_state_around(cells), &mut 0) == 1;
        return Some(Family::TwoState(TwoStateRule::from_any_table(TwoStateTable::from_fn(
            next_state,
        ))));
    }
    let history = notation::parse("LifeHistory").ok();
    let history =
        notation::parse(table.name()).ok().filter(|named| Some(named) == history.as_ref())?;
    agrees_on_counts(table, &Rule::from_family(history.clone())).then_some(history)
}

/// Expands the bits of `cells` to states 0 and 1.
fn two_state_around(cells: Neighborhood) -> StateNeighborhood {
    std::array::from_fn(|at| (cells >> (8 - at) & 1) as State)
}

/// Returns whether `table` and `rule` give the same next state on a sample of neighborhoods.
///
/// The sample has every arrangement of states 0 and 1. It also has, for each state of the center,
/// one arrangement of each multiset of neighbor states. Testing all 7^9 arrangements would take
/// seconds for each file that is opened.
fn agrees_on_counts(table: &GollyTable, rule: &Rule) -> bool {
    let agrees = |around: &StateNeighborhood| {
        table.next_state(around, &mut 0) == rule.next_state(around, &mut 0)
    };
    if table.states() != rule.states() || !(0..512).all(|cells| agrees(&two_state_around(cells))) {
        return false;
    }
    let last = (rule.states() - 1) as State;
    // The first eight entries go through every nondecreasing sequence of neighbor states.
    let mut sorted: StateNeighborhood = [0; 9];
    loop {
        for own in 0..=last {
            let mut around = sorted;
            // Move the neighbor that is at the center's index to the spare ninth entry.
            around[8] = std::mem::replace(&mut around[CENTER_INDEX], own);
            if !agrees(&around) {
                return false;
            }
        }
        let Some(place) = sorted[..8].iter().rposition(|&state| state < last) else { return true };
        let raised = sorted[place] + 1;
        sorted[place..8].fill(raised);
    }
}
