//! The hash tables and rule tables that the sparse board keeps from one step to the next, so that
//! it need not build them again.

use super::CellSet;
use super::budget::{LOOK_UP_WORK, StepBudget};
use super::edges::require_on_grid;
use super::neighborhoods::NeighborhoodMap;
use super::step::successor;
use crate::base::{Meter, Result};
use crate::rule::{Rule, TwoStateTable};

/// The working memory of the sparse step. It can be dropped between steps without losing anything.
#[derive(Default)]
pub(super) struct StepBuffers {
    neighborhoods: NeighborhoodMap,
    /// The set of the previous generation, whose memory the next generation reuses.
    spare_set: CellSet,
    /// The rule's tables for even and for odd generations, which differ only under some B0 rules.
    /// They are slow to derive, so the first step stores them here.
    rule_tables: Option<[TwoStateTable; 2]>,
}

impl StepBuffers {
    /// Replaces `live` by its next generation. After an error, `live` is unchanged.
    pub(super) fn step(
        &mut self,
        live: &mut CellSet,
        rule: &Rule,
        is_odd_generation: bool,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let grid = *rule.grid();
        require_on_grid(live, grid)?;
        let tables = match &self.rule_tables {
            Some(tables) => tables,
            None => {
                self.rule_tables.insert(rule.require_two_states("the sparse board")?.step_tables())
            }
        };
        let table = tables[usize::from(is_odd_generation)];
        self.clear(live.len());
        let mut budget = StepBudget::new(meter, (live.allocation_size() + self.memory()) as u64);
        let empty_set = std::mem::take(&mut self.spare_set);
        // Charge some work first, so that even a step of an empty board counts against the budget.
        let next = budget.spend(LOOK_UP_WORK).and_then(|()| {
            successor(live, &table, grid, &mut self.neighborhoods, empty_set, &mut budget)
        });
        match next {
            Ok(next) => {
                self.spare_set = std::mem::replace(live, next);
                Ok(())
            }
            Err(error) => {
                // The buffers are freed, since the caller may need the memory to save the cells.
                *self = Self::default();
                Err(error)
            }
        }
    }

    /// Empties the two hash tables. One that is far too large for `population` is freed, since
    /// iterating over a hash table takes time in proportion to its capacity.
    fn clear(&mut self, population: usize) {
        let max_cells = 4 * population + 64;
        if self.spare_set.capacity() > max_cells {
            self.spare_set = CellSet::default();
        }
        // The map stores its entries in chunks of 8x8 cells, and one live cell can touch four
        // chunks.
        if self.neighborhoods.chunk_capacity() > 4 * max_cells {
            self.neighborhoods = NeighborhoodMap::default();
        }
        self.spare_set.clear();
        self.neighborhoods.clear();
    }

    /// Returns the bytes that the buffers have allocated.
    pub(super) fn memory(&self) -> usize {
        self.neighborhoods.memory() + self.spare_set.allocation_size()
    }
}

/// A clone of a board starts with empty buffers.
impl Clone for StepBuffers {
    fn clone(&self) -> Self {
        Self::default()
    }
}
