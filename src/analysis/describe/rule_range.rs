//! The least and the greatest isotropic rule under which an object does just what it does.

use crate::analysis::cell_list::scan;
use crate::base::{Meter, Point, Result};
use crate::rule::{FULL, Isometry, Neighborhood, Rule, RuleTable};

/// The neighborhoods that occur in some phases.
pub(super) struct Transitions {
    table: RuleTable,
    occurs: [bool; FULL as usize + 1],
}

impl Transitions {
    /// Returns `None` unless `rule` is two-state and has no B0, as the rules of a range are.
    pub(super) fn new(rule: &Rule) -> Option<Self> {
        let rule = rule.require_two_states("a rule range").ok().filter(|rule| !rule.has_b0())?;
        // Empty space is always there.
        let occurs = std::array::from_fn(|cells| cells == 0);
        Some(Self { table: *rule.table(), occurs })
    }

    /// Takes in the cells of one phase, in reading order.
    pub(super) fn look_at(&mut self, phase: &[Point], meter: &mut Meter) -> Result<()> {
        scan(phase, meter, |_, cells, _| self.occurs[usize::from(cells)] = true)
    }

    /// The least rule has only the transitions that were used, and the greatest lacks only those that had to be
    /// absent. Returns `None` if a neighborhood and its turned image had different outcomes, as they may under a
    /// hexagonal rule.
    pub(super) fn range(&self) -> Option<(Rule, Rule)> {
        let mut required = [None; FULL as usize + 1];
        let used = Vec::from_iter((0..=FULL).filter(|&cells| self.occurs[usize::from(cells)]));
        for isometry in Isometry::all().take(8) {
            let images = isometry.images_of_neighborhoods();
            for &cells in &used {
                let lives = self.table.next_state(cells);
                if required[usize::from(images[usize::from(cells)])].replace(lives) == Some(!lives)
                {
                    return None;
                }
            }
        }
        let rule = |otherwise: bool| {
            let lives = |cells: Neighborhood| required[usize::from(cells)].unwrap_or(otherwise);
            Rule::from_two_state_table(RuleTable::from_fn(lives))
        };
        Some((rule(false), rule(true)))
    }
}
