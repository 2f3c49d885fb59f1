//! Detects a Golly rule table that behaves like a rule of another [`Family`], so that it can run on
//! that family's faster engines.

use super::table::GollyTable;
use super::{
    ALL_ALIVE, CENTER_INDEX, Family, Neighborhood, Rule, State, StateNeighborhood, TwoStateRule,
    TwoStateTable, notation,
};

/// Returns the family that `table` can run as, if any.
///
/// Every table of two states is a two-state rule. Golly also comes with a table named LifeHistory,
/// which is Life with extra states that mark cells. A table of that name runs as the built-in
/// LifeHistory if the two [agree](agrees_on_sample).
pub(super) fn family_of(table: &GollyTable) -> Option<Family> {
    if table.states() == 2 {
        let next_state = |cells| next_state_of(table, &states_of_bits(cells)) == 1;
        let two_state_table = TwoStateTable::from_fn(next_state);
        return Some(Family::TwoState(TwoStateRule::from_any_table(two_state_table)));
    }
    // The names are compared by parsing them, because LifeHistory has several spellings.
    let life_history = notation::parse("LifeHistory").ok()?;
    let named = notation::parse(table.name()).ok().filter(|named| *named == life_history)?;
    agrees_on_sample(table, &Rule::from_family(named.clone())).then_some(named)
}

/// Returns the next state of the center cell under `table`, without counting the work.
fn next_state_of(table: &GollyTable, around: &StateNeighborhood) -> State {
    table.next_state(around, &mut 0)
}

/// Expands the bits of `cells` to states 0 and 1. Bit 8 is the top-left cell.
fn states_of_bits(cells: Neighborhood) -> StateNeighborhood {
    std::array::from_fn(|index| (cells >> (8 - index) & 1) as State)
}

/// Returns whether `table` and `rule` give the same next state on a sample of neighborhoods.
///
/// The sample has every arrangement of states 0 and 1. It also has, for each state of the center,
/// one arrangement of each multiset of neighbor states. Testing all 7^9 arrangements of
/// LifeHistory's 7 states would take seconds for each file that is opened.
fn agrees_on_sample(table: &GollyTable, rule: &Rule) -> bool {
    let agrees = |around: &StateNeighborhood| {
        next_state_of(table, around) == rule.next_state(around, &mut 0)
    };
    if table.states() != rule.states()
        || !(0..=ALL_ALIVE).all(|cells| agrees(&states_of_bits(cells)))
    {
        return false;
    }
    let last_state = (rule.states() - 1) as State;
    // The first eight entries go through every nondecreasing sequence of neighbor states.
    let mut sorted: StateNeighborhood = [0; 9];
    loop {
        for center in 0..=last_state {
            let mut around = sorted;
            // Move the neighbor that is at the center's index to the spare ninth entry.
            around[8] = std::mem::replace(&mut around[CENTER_INDEX], center);
            if !agrees(&around) {
                return false;
            }
        }
        // Go to the next sequence: raise the last entry that can rise, and copy it to those after
        // it. If none can rise, every sequence has been tested.
        let Some(index) = sorted[..8].iter().rposition(|&state| state < last_state) else {
            return true;
        };
        let raised = sorted[index] + 1;
        sorted[index..8].fill(raised);
    }
}
