//! The recursion: a square's middle, some generations on, from the same for its parts.

use super::leaf::{BaseCase, LEAF_LEVEL};
use super::store::{BASE_LEVEL, Jump, Store};
use super::table::UNKNOWN;
use crate::budget::{Meter, Work};
use crate::error::{Error, out_of_memory};
use crate::kernel::{Isa, Program};
use crate::tree::{EMPTY, NodeId, Quarters, descend};

/// The cost of finding a node's result, apart from its parts' results.
pub(super) const NODE_WORK: Work = 110;

/// The cost of storing a base case's leaf.
const LEAF_WORK: Work = 40;

/// The generations of a whole base case.
pub(super) const BASE_EXPONENT: u32 = BASE_LEVEL - 2;

/// The work between two looks at the budget.
const POLL_WORK: Work = 100_000;

/// The most squares that one table can gain between two looks at the budget.
const SQUARES_PER_POLL: usize = 13 * (POLL_WORK / NODE_WORK) as usize;

/// Why the recursion was left unfinished. Every result found so far is kept, so starting it again
/// comes quickly back to the same place.
pub(super) enum Halt {
    /// It has done the work that it was given.
    Paused,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Outcome<T> = Result<T, Halt>;

pub(super) struct Recursion<'a, 'b> {
    pub(super) store: &'a mut Store,
    pub(super) program: &'a Program,
    pub(super) isa: Isa,
    pub(super) meter: &'a mut Meter<'b>,
    /// The meter's reading at which to pause.
    pub(super) pause_at: Work,
    /// Work that the meter has not been told of.
    pub(super) unreported: Work,
}

impl Recursion<'_, '_> {
    /// The middle of a square after `jump`, which is at most a quarter of its side.
    pub(super) fn after(&mut self, level: u32, id: NodeId, jump: Jump) -> Outcome<NodeId> {
        if id == EMPTY || jump == (Jump::Long { exponent: level - 2 }) {
            return self.result(level, id);
        }
        if let Some(&result) = self.store.partial_results.get(&(level, id, jump)) {
            return Ok(result);
        }
        let result = match jump {
            Jump::Short { generations, odd } if level == BASE_LEVEL => {
                self.base_case(id, generations.into(), odd)?
            }
            _ => descend(level, || self.partial_result(level, id, jump))?,
        };
        self.store.partial_results.try_reserve(1).map_err(out_of_memory)?;
        self.store.partial_results.insert((level, id, jump), result);
        self.charge(NODE_WORK)?;
        Ok(result)
    }

    /// The middle of a square after a quarter of its side's generations.
    #[inline(always)]
    fn result(&mut self, level: u32, id: NodeId) -> Outcome<NodeId> {
        match self.store.table(level).entries[id as usize].result {
            UNKNOWN => self.find_result(level, id),
            known => Ok(known),
        }
    }

    fn find_result(&mut self, level: u32, id: NodeId) -> Outcome<NodeId> {
        let (result, work) = if level == BASE_LEVEL {
            (self.base_case(id, 1 << BASE_EXPONENT, false)?, 0)
        } else {
            (descend(level, || self.two_half_jumps(level, id))?, NODE_WORK)
        };
        self.store.table_mut(level).entries[id as usize].result = result;
        self.charge(work)?;
        Ok(result)
    }

    #[inline(always)]
    fn two_half_jumps(&mut self, level: u32, id: NodeId) -> Outcome<NodeId> {
        let mut nine = self.nine_overlapping(level, id)?;
        for square in &mut nine {
            *square = self.result(level - 1, *square)?;
        }
        let mut four = self.store.join_all(level - 1, four_overlapping(nine))?;
        for square in &mut four {
            *square = self.result(level - 1, *square)?;
        }
        Ok(self.store.join(level - 1, four)?)
    }

    /// Like `two_half_jumps`, but no time passes in the first half.
    fn partial_result(&mut self, level: u32, id: NodeId, jump: Jump) -> Outcome<NodeId> {
        let mut nine = self.nine_overlapping(level, id)?;
        for square in &mut nine {
            *square = self.middle(level - 1, *square)?;
        }
        let mut four = self.store.join_all(level - 1, four_overlapping(nine))?;
        for square in &mut four {
            *square = self.after(level - 1, *square, jump)?;
        }
        Ok(self.store.join(level - 1, four)?)
    }

    /// The squares of half the side at the corners, the edges and the middle, in reading order.
    #[inline(always)]
    fn nine_overlapping(&mut self, level: u32, id: NodeId) -> Outcome<[NodeId; 9]> {
        let [nw, ne, sw, se] = self.store.quarters(level, id);
        let [a, b, c, d] = self.store.sixteenths(level, id);
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let [north, west, middle, east, south] = self.store.join_all(level - 1, between)?;
        Ok([nw, north, ne, west, middle, east, sw, south, se])
    }

    fn middle(&mut self, level: u32, id: NodeId) -> Outcome<NodeId> {
        if id == EMPTY {
            return Ok(EMPTY);
        }
        if level - 1 == LEAF_LEVEL {
            return self.base_case(id, 0, false);
        }
        let [a, b, c, d] = self.store.sixteenths(level, id);
        Ok(self.store.join(level - 1, [a[3], b[2], c[1], d[0]])?)
    }

    fn base_case(&mut self, id: NodeId, generations: u32, odd: bool) -> Outcome<NodeId> {
        let quarters = self.store.quarters(BASE_LEVEL, id).map(|leaf| self.store.leaf(leaf));
        let leaf = self.isa.run(BaseCase { quarters, program: self.program, generations, odd });
        self.unreported += LEAF_WORK + Work::from(generations) * self.program.work();
        Ok(self.store.add_leaf(&leaf)?)
    }

    /// Called only once a result is stored, so that even the shortest run of work makes progress.
    #[inline]
    fn charge(&mut self, work: Work) -> Outcome<()> {
        self.unreported += work;
        if self.unreported < POLL_WORK { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Outcome<()> {
        self.meter.spend(std::mem::take(&mut self.unreported))?;
        self.meter.need_room_for(self.store.bytes(SQUARES_PER_POLL))?;
        if self.meter.spent() < self.pause_at { Ok(()) } else { Err(Halt::Paused) }
    }
}

/// The four two-by-two groups of nine squares.
#[inline(always)]
fn four_overlapping([a, b, c, d, e, f, g, h, i]: [NodeId; 9]) -> [Quarters; 4] {
    [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]
}
