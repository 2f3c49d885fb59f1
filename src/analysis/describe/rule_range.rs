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
    /// Starts an empty record. Returns `None` unless `rule` is two-state and has no B0 (birth with
    /// no live neighbors), since a range covers only such rules.
    pub(super) fn new(rule: &Rule) -> Option<Self> {
        let rule = rule.require_two_states("a rule range").ok().filter(|rule| !rule.has_b0())?;
        // The empty neighborhood always occurs, in the space around the object.
        let occurs = std::array::from_fn(|neighborhood| neighborhood == 0);
        Some(Self { table: *rule.table(), occurs })
    }

    /// Records the neighborhoods of one phase, whose cells are in reading order.
    pub(super) fn add_phase(&mut self, phase: &[Point], meter: &mut Meter) -> Result<()> {
        scan(phase, meter, |_, neighborhood, _| self.occurs[usize::from(neighborhood)] = true)
    }

    /// Returns the two ends of the range. The first is the rule in which every free neighborhood
    /// gives a dead cell.
    ///
    /// Returns `None` if a neighborhood and a rotation or reflection of it had different outcomes,
    /// as they may under a hexagonal rule.
    pub(super) fn range(&self) -> Option<(Rule, Rule)> {
        // For each neighborhood, the outcome that a rule in the range must give, unless it is free.
        let mut required = [None; ALL_ALIVE as usize + 1];
        let used = Vec::from_iter(
            (0..=ALL_ALIVE).filter(|&neighborhood| self.occurs[usize::from(neighborhood)]),
        );
        // The first eight isometries are the rotations and reflections of a square.
        let square_symmetries = Isometry::all().take(8);
        for isometry in square_symmetries {
            let images = isometry.images_of_neighborhoods();
            for &neighborhood in &used {
                let lives = self.table.next_state(neighborhood);
                let image = usize::from(images[usize::from(neighborhood)]);
                let earlier_outcome = required[image].replace(lives);
                if earlier_outcome == Some(!lives) {
                    return None;
                }
            }
        }
        let rule_with_free_outcome = |free_outcome: bool| {
            let lives = |neighborhood: Neighborhood| {
                required[usize::from(neighborhood)].unwrap_or(free_outcome)
            };
            Rule::from_two_state_table(TwoStateTable::from_fn(lives))
        };
        Some((rule_with_free_outcome(false), rule_with_free_outcome(true)))
    }
}
