//! Finds an object's *rule range*: the isotropic rules under which it has the same phases.
//!
//! A rule is isotropic if it treats all rotations and reflections of a neighborhood alike. Each 3x3
//! neighborhood that occurs in the object must keep its outcome, and all others are free. The range
//! runs from the rule in which every free neighborhood gives a dead cell to the rule in which every
//! one gives a live cell.

use crate::analysis::cell_list::scan;
use crate::base::{Meter, Point, Result};
use crate::rule::{ALL_ALIVE, Isometry, Neighborhood, Rule, TwoStateTable};

/// A record of which neighborhoods occur in an object's phases.
pub(super) struct UsedNeighborhoods {
    /// The object's own rule.
    table: TwoStateTable,
    /// For each neighborhood, whether it has occurred.
    occurs: [bool; ALL_ALIVE as usize + 1],
}

impl UsedNeighborhoods {
    /// Starts an empty record. Returns `None` unless `rule` is two-state and has no B0, since a
    /// range covers only such rules.
    pub(super) fn new(rule: &Rule) -> Option<Self> {
        let rule = rule.require_two_states("a rule range").ok().filter(|rule| !rule.has_b0())?;
        // The empty neighborhood always occurs, in the space around the object.
        let occurs = std::array::from_fn(|cells| cells == 0);
        Some(Self { table: *rule.table(), occurs })
    }

    /// Records the neighborhoods of one phase, whose cells are in reading order.
    pub(super) fn add_phase(&mut self, phase: &[Point], meter: &mut Meter) -> Result<()> {
        scan(phase, meter, |_, cells, _| self.occurs[usize::from(cells)] = true)
    }

    /// Returns the two ends of the range, the rule with the fewest transitions first.
    ///
    /// Returns `None` if a neighborhood and a rotation or reflection of it had different outcomes,
    /// as they may under a hexagonal rule.
    pub(super) fn range(&self) -> Option<(Rule, Rule)> {
        let mut required = [None; ALL_ALIVE as usize + 1];
        let used = Vec::from_iter((0..=ALL_ALIVE).filter(|&cells| self.occurs[usize::from(cells)]));
        for isometry in Isometry::all().take(8) {
            let images = isometry.images_of_neighborhoods();
            for &cells in &used {
                let lives = self.table.next_state(cells);
                let image = usize::from(images[usize::from(cells)]);
                if required[image].replace(lives) == Some(!lives) {
                    return None;
                }
            }
        }
        let rule = |otherwise: bool| {
            let lives = |cells: Neighborhood| required[usize::from(cells)].unwrap_or(otherwise);
            Rule::from_two_state_table(TwoStateTable::from_fn(lives))
        };
        Some((rule(false), rule(true)))
    }
}
