//! The tables that a step works in, kept from one generation to the next.

use super::CellSet;
use super::edges::Edges;
use super::room::{LOOK_UP_WORK, Room};
use super::step::successor;
use super::tally::Tally;
use crate::base::{Meter, Result};
use crate::rule::{Rule, RuleTable};

#[derive(Default)]
pub(super) struct Scratch {
    tally: Tally,
    /// The set of the generation before.
    spare: CellSet,
    /// The rule's tables, which take a while to derive.
    steps: Option<[RuleTable; 2]>,
}

impl Scratch {
    /// Replaces `live`, a generation that is `odd` or even, by the next. If that fails, it is as it was.
    pub(super) fn step(
        &mut self,
        live: &mut CellSet,
        rule: &Rule,
        odd: bool,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let edges = Edges::around(live, *rule.grid())?;
        let steps = match &self.steps {
            Some(steps) => steps,
            None => self.steps.insert(rule.require_two_states("the sparse board")?.steps()),
        };
        let table = steps[usize::from(odd)];
        self.clear(live.len());
        let held = (live.allocation_size() + self.memory()) as u64;
        let mut room = Room::new(meter, held, std::mem::take(&mut self.spare));
        let next = room
            .spend(LOOK_UP_WORK)
            .and_then(|()| successor(live, &table, edges, &mut self.tally, &mut room));
        // After a failure, the caller may need the memory to save what it has.
        self.spare = std::mem::replace(live, next.inspect_err(|_| *self = Self::default())?);
        Ok(())
    }

    /// Empties the tables, and drops any that a much larger generation left, since a pass over a
    /// table costs its capacity.
    fn clear(&mut self, population: usize) {
        let roomy = 4 * population + 64;
        if self.spare.capacity() > roomy {
            self.spare = CellSet::default();
        }
        if self.tally.capacity() > 4 * roomy {
            self.tally = Tally::default();
        }
        self.spare.clear();
        self.tally.clear();
    }

    pub(super) fn memory(&self) -> usize {
        self.tally.memory() + self.spare.allocation_size()
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}
