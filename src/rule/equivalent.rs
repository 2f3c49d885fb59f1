//! Recognizes a rule table that does what a rule of another family does, so that it can run as that rule.

use super::table::Table;
use super::{Around, Family, MIDDLE, Neighborhood, Rule, RuleTable, State, TwoStateRule, notation};

/// The family of a table of two states, or of Golly's table for LifeHistory.
pub(super) fn family_of(table: &Table) -> Option<Family> {
    if table.states() == 2 {
        let next_state = |cells| table.next_state(&two_state_around(cells), &mut 0) == 1;
        return Some(Family::TwoState(TwoStateRule::from_any_table(RuleTable::from_fn(
            next_state,
        ))));
    }
    let history = notation::parse("LifeHistory").ok();
    let history =
        notation::parse(table.name()).ok().filter(|named| Some(named) == history.as_ref())?;
    agrees_on_counts(table, &Rule::from_family(history.clone())).then_some(history)
}

fn two_state_around(cells: Neighborhood) -> Around {
    std::array::from_fn(|at| (cells >> (8 - at) & 1) as State)
}

/// Whether the two agree on every arrangement of states 0 and 1, and on one arrangement of each way to share the
/// neighbors among all the states. All 7^9 arrangements would take seconds for each file that is opened.
fn agrees_on_counts(table: &Table, rule: &Rule) -> bool {
    let agrees =
        |around: &Around| table.next_state(around, &mut 0) == rule.next_state(around, &mut 0);
    if table.states() != rule.states() || !(0..512).all(|cells| agrees(&two_state_around(cells))) {
        return false;
    }
    let last = (rule.states() - 1) as State;
    // The neighbors' states never fall from one place to the next. The last place is the cell's own.
    let mut sorted: Around = [0; 9];
    loop {
        for own in 0..=last {
            let mut around = sorted;
            around[8] = std::mem::replace(&mut around[MIDDLE], own);
            if !agrees(&around) {
                return false;
            }
        }
        let Some(place) = sorted[..8].iter().rposition(|&state| state < last) else { return true };
        let raised = sorted[place] + 1;
        sorted[place..8].fill(raised);
    }
}
