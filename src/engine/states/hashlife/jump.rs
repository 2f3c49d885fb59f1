//! The recursion: a square's middle, some generations on, from the same for its parts.
//!
//! It takes many squares of a level at once, so that their cache misses overlap. Its stack is a list, so it
//! can go to any depth and pause between any two turns.

use super::{BASE, Squares, cells};
use crate::base::{Meter, Result, Work};
use crate::engine::hashlife::store::{Lookups, Node, RESULT, Root, Table};
use crate::engine::states::verdicts::Verdicts;
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// The squares of a level that are worked out together.
const BATCH: usize = 128;

/// The most entries that one turn adds to a table.
pub(super) const MOST_GROWTH: usize = 9 * BATCH;

const WORK_PER_LOOKUP: Work = 12;

/// The work at one level.
#[derive(Default)]
struct Frame {
    /// The squares whose middles are wanted or, for a jump that is short at this level, their memos.
    /// In the end, those middles.
    asked: Vec<NodeId>,
    /// All of them before this are answered, or in the batch.
    next: usize,
    batch: Vec<NodeId>,
    stage: Stage,
}

/// What the level below has just done.
#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Nothing,
    /// The middles of the nine overlapping parts of each square of the batch.
    Nines,
    /// The middles of the four that those make up.
    Fours,
}

pub(super) struct Jump {
    /// It is two to this power of generations.
    pub(super) exponent: u32,
    top: u32,
    /// The level whose turn it is. The frames are those from the top down.
    level: u32,
    frames: Vec<Frame>,
    /// What passes between one level and the next.
    squares: Vec<NodeId>,
    keys: KeyList,
    spare: Vec<NodeId>,
}

impl Jump {
    /// `root` must be at least four times the jump's generations wide.
    pub(super) fn new(root: Root, exponent: u32) -> Self {
        Self {
            exponent,
            top: root.level,
            level: root.level + 1,
            frames: (BASE..=root.level).map(|_| Frame::default()).collect(),
            squares: vec![root.layers[0]],
            keys: KeyList::default(),
            spare: Vec::new(),
        }
    }

    /// Takes one turn. Returns the root's middle, if that was the last.
    pub(super) fn go_on(
        &mut self,
        store: &mut Squares,
        verdicts: &mut Verdicts,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Root>> {
        meter.spend(30 + WORK_PER_LOOKUP * self.squares.len() as Work)?;
        if self.level > self.top {
            return self.ask_below(store).map(|()| None);
        }
        let level = self.level;
        match std::mem::take(&mut self.frame().stage) {
            Stage::Nines => {
                let keys = self.keys.start();
                for &[a, b, c, d, e, f, g, h, i] in self.squares.as_chunks().0 {
                    keys.extend_from_slice(&[
                        [a, b, d, e],
                        [b, c, e, f],
                        [d, e, g, h],
                        [e, f, h, i],
                    ]);
                }
                self.intern_squares(store, level - 1)?;
                self.frame().stage = Stage::Fours;
                self.ask_below(store)?;
            }
            Stage::Fours => {
                self.keys.start().extend_from_slice(self.squares.as_chunks().0);
                self.intern_squares(store, level - 1)?;
                self.record(store);
            }
            Stage::Nothing if !self.choose_batch(store) => {
                self.level += 1;
                if level == self.top {
                    return Ok(Some(Root { level: level - 1, layers: [self.squares[0], EMPTY] }));
                }
            }
            Stage::Nothing if level == BASE => {
                self.base_cases(store, 1 << self.exponent.min(BASE - 2), verdicts, meter)?;
                self.record(store);
            }
            Stage::Nothing => {
                self.split_in_nine(store)?;
                self.frame().stage = Stage::Nines;
                match (self.is_short(), level - 1) {
                    (false, _) => self.ask_below(store)?,
                    (true, BASE) => self.base_cases(store, 0, verdicts, meter)?,
                    (true, below) => {
                        let middle = |&id| {
                            let quarters = store.quarters(below, id);
                            std::array::from_fn(|at| {
                                store.quarters(below - 1, quarters[at])[3 - at]
                            })
                        };
                        self.keys.start().extend(self.squares.iter().map(middle));
                        self.intern_squares(store, below - 1)?;
                    }
                }
            }
        }
        Ok(None)
    }

    fn frame(&mut self) -> &mut Frame {
        &mut self.frames[(self.top - self.level) as usize]
    }

    /// Whether the jump is less than the longest that a square of this level allows.
    fn is_short(&self) -> bool {
        self.exponent + 2 < self.level
    }

    /// Where this level's answers are kept.
    fn entries<'a>(&self, store: &'a Squares) -> &'a [Node] {
        let level = store.level(self.level);
        if self.is_short() { level.memos.entries() } else { level.squares.entries() }
    }

    /// Hands `squares` to the level below.
    fn ask_below(&mut self, store: &mut Squares) -> Result<()> {
        self.level -= 1;
        if self.is_short() {
            let key = |&id| if id == EMPTY { [EMPTY; 4] } else { [id, self.exponent, 0, 0] };
            self.keys.start().extend(self.squares.iter().map(key));
            intern(&mut store.level_mut(self.level).memos, &mut self.keys, &mut self.squares)?;
        }
        let frame = &mut self.frames[(self.top - self.level) as usize];
        std::mem::swap(&mut frame.asked, &mut self.squares);
        frame.next = 0;
        Ok(())
    }

    /// Puts the next squares that have no answer in `squares`. If there are none, it puts all the answers there.
    fn choose_batch(&mut self, store: &Squares) -> bool {
        let (entries, is_short) = (self.entries(store), self.is_short());
        let Frame { asked, next, batch, .. } = &mut self.frames[(self.top - self.level) as usize];
        batch.clear();
        while let Some(&id) = asked.get(*next).filter(|_| batch.len() < BATCH) {
            *next += 1;
            if !entries[id as usize].answers[RESULT].is_known() {
                batch.push(id);
            }
        }
        self.squares.clear();
        if batch.is_empty() {
            self.squares.extend(asked.iter().map(|&id| entries[id as usize].answers[RESULT].get()));
            return false;
        }
        batch.sort_unstable();
        batch.dedup();
        let square = |&id: &NodeId| if is_short { entries[id as usize].quarters()[0] } else { id };
        self.squares.extend(batch.iter().map(square));
        true
    }

    /// Takes `squares` for the answers of the batch.
    fn record(&mut self, store: &Squares) {
        let entries = self.entries(store);
        let batch = &self.frames[(self.top - self.level) as usize].batch;
        for (&id, &middle) in batch.iter().zip(&self.squares) {
            entries[id as usize].answers[RESULT].set(middle);
        }
    }

    /// Replaces each square by those of half the side at its corners, edges and middle, in reading order.
    fn split_in_nine(&mut self, store: &mut Squares) -> Result<()> {
        let (level, keys) = (self.level, self.keys.start());
        let (nodes, below) = (store.nodes(level), store.nodes(level - 1));
        self.squares
            .iter()
            .for_each(|&id| keys.extend_from_slice(&nodes[id as usize].between_quarters(below)));
        intern(&mut store.level_mut(level - 1).squares, &mut self.keys, &mut self.spare)?;
        // From the end, so that no square is written over before it is read.
        let count = self.squares.len();
        self.squares.resize(9 * count, EMPTY);
        for (at, &[north, west, middle, east, south]) in
            self.spare.as_chunks().0.iter().enumerate().rev()
        {
            let [nw, ne, sw, se] = store.quarters(level, self.squares[at]);
            self.squares[9 * at..][..9]
                .copy_from_slice(&[nw, north, ne, west, middle, east, sw, south, se]);
        }
        Ok(())
    }

    /// Replaces `squares` by those of `level` whose keys are waiting.
    fn intern_squares(&mut self, store: &mut Squares, level: u32) -> Result<()> {
        intern(&mut store.level_mut(level).squares, &mut self.keys, &mut self.squares)
    }

    /// Replaces each square of four leaves by the leaf at its middle after up to two generations.
    fn base_cases(
        &mut self,
        store: &mut Squares,
        generations: usize,
        verdicts: &mut Verdicts,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let (keys, mut work) = (self.keys.start(), 0);
        for &id in &self.squares {
            let rows: [u64; 8] = bytemuck::must_cast(cells::block(store, id));
            let mut rows = rows.map(u64::from_le);
            // Only the cells that the middle will come to depend on.
            if generations == 2 {
                rows = stepped::<1>(&rows, verdicts, &mut work);
            }
            if generations >= 1 {
                rows = stepped::<2>(&rows, verdicts, &mut work);
            }
            keys.push(std::array::from_fn(|y| ((rows[2 + y] >> 16) as u32).to_le()));
        }
        meter.spend(work)?;
        verdicts.review()?;
        intern(&mut store.leaves, &mut self.keys, &mut self.squares)
    }
}

/// The next states of all but the `MARGIN` lines along each side.
#[inline]
fn stepped<const MARGIN: usize>(
    rows: &[u64; 8],
    verdicts: &mut Verdicts,
    work: &mut Work,
) -> [u64; 8] {
    let mut next = [0; 8];
    for (y, next) in (MARGIN..8 - MARGIN).zip(&mut next[MARGIN..]) {
        for x in MARGIN..8 - MARGIN {
            let word = |y: usize| (rows[y] >> (8 * (x - 1))) as u32;
            let around = [word(y - 1), word(y), word(y + 1)];
            *next |= u64::from(verdicts.next_state(around, work)) << (8 * x);
        }
    }
    next
}

/// Keys to look up together, and the room to do it in.
#[derive(Default)]
struct KeyList {
    keys: Vec<Quarters>,
    lookups: Lookups<Quarters>,
}

impl KeyList {
    /// The list of keys, emptied.
    fn start(&mut self) -> &mut Vec<Quarters> {
        self.keys.clear();
        &mut self.keys
    }
}

/// Replaces `ids` by those of the keys that are waiting.
fn intern(table: &mut Table<Quarters>, list: &mut KeyList, ids: &mut Vec<NodeId>) -> Result<()> {
    ids.resize(list.keys.len(), EMPTY);
    table.intern_each(&list.keys, &mut list.lookups, ids)
}
