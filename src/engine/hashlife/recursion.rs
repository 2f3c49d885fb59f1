//! The recursion: a square's middle, some generations on, from the same for its parts.

use super::leaf::BaseCases;
use super::pace::Jump;
use super::store::{BASE_LEVEL, Layers};
use super::worker::{Attempt, Place, Question, Worker};
use crate::base::Work;
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// The key of the memo of `layers` after `jump`.
#[inline]
pub(in crate::engine) fn memo_key(layers: Layers, jump: Jump) -> Quarters {
    let [kind, length] = jump.code();
    if layers == [EMPTY; 2] { [EMPTY; 4] } else { [layers[0], layers[1], kind, length] }
}

impl Worker<'_, '_> {
    /// Replaces each square by its middle after `jump`, which is at most a quarter of its side.
    pub(in crate::engine) fn advance(
        &mut self,
        level: u32,
        squares: &mut Vec<NodeId>,
        jump: Jump,
    ) -> Attempt {
        let place = if jump == Jump::longest_at(level) { Place::Result } else { Place::Memo };
        if place == Place::Memo {
            self.node_keys().0.extend(squares.iter().map(|&id| memo_key([id, EMPTY], jump)));
            self.intern_memos(level, squares)?;
        }
        let answer =
            |worker: &mut Worker<'_, '_>, question, batch: &_| worker.find_middles(question, batch);
        self.ask(Question { level, jump, place, answer }, squares)
    }

    fn find_middles(&mut self, question: Question, batch: &[NodeId]) -> Attempt {
        let (Question { level, jump, place, .. }, mut squares) = (question, self.list());
        squares.extend_from_slice(batch);
        if place == Place::Memo {
            let memos = self.store().level(level).memos.entries();
            squares.iter_mut().for_each(|id| *id = memos[*id as usize].quarters()[0]);
        }
        if level == BASE_LEVEL {
            self.base_cases(&mut squares, jump)?;
        } else {
            self.in_two_halves(level, &mut squares, jump, |worker, parts, jump| {
                worker.advance(level - 1, parts, jump)
            })?;
        }
        self.record(question, batch, &squares);
        self.recycle(squares);
        Ok(())
    }

    /// Replaces each square by its middle after `jump`. Nine overlapping parts of half the side are
    /// advanced, their middles are joined into four, and those are advanced again.
    #[inline]
    pub(in crate::engine) fn in_two_halves(
        &mut self,
        level: u32,
        squares: &mut Vec<NodeId>,
        jump: Jump,
        advance_parts: impl Fn(&mut Self, &mut Vec<NodeId>, Jump) -> Attempt,
    ) -> Attempt {
        let (first_half, second_half) = self.brief.plan.halves(level, jump);
        if let Some(first_half) = first_half {
            self.split_in_nine(level, squares)?;
            advance_parts(self, squares, first_half)?;
        } else {
            self.take_nine_middles(level, squares)?;
        }
        self.join_nines_in_fours(level - 1, squares)?;
        advance_parts(self, squares, second_half)?;
        self.join_fours(level - 1, squares)
    }

    /// Replaces each square by those of half the side at its corners, edges and middle, in reading
    /// order.
    pub(in crate::engine) fn split_in_nine(
        &mut self,
        level: u32,
        squares: &mut Vec<NodeId>,
    ) -> Attempt {
        let (mut between, mut nines) = (self.list(), self.list());
        let (keys, store) = self.node_keys();
        let (nodes, below) = (store.nodes(level), store.nodes(level - 1));
        for &id in &*squares {
            keys.extend_from_slice(&nodes[id as usize].between_quarters(below));
        }
        self.intern_squares(level - 1, &mut between)?;
        let nodes = self.store().nodes(level);
        for (&id, &[north, west, middle, east, south]) in squares.iter().zip(between.as_chunks().0)
        {
            let [nw, ne, sw, se] = nodes[id as usize].quarters();
            nines.extend_from_slice(&[nw, north, ne, west, middle, east, sw, south, se]);
        }
        self.recycle(between);
        self.recycle(std::mem::replace(squares, nines));
        Ok(())
    }

    /// Replaces each square by the middles of those nine, as they are now.
    fn take_nine_middles(&mut self, level: u32, squares: &mut Vec<NodeId>) -> Attempt {
        if level == BASE_LEVEL + 1 {
            self.split_in_nine(level, squares)?;
            return self.base_cases(squares, Jump::Short { generations: 0, odd: false });
        }
        let (keys, store) = self.node_keys();
        let [nodes, below, lowest] = [0, 1, 2].map(|down| store.nodes(level - down));
        for &id in &*squares {
            let parts = nodes[id as usize].sixteenths(below);
            let mut grid = [[[EMPTY; 4]; 4]; 4];
            for index in 0..16 {
                let (row, column) = (index / 4, index % 4);
                let part = parts[row / 2 * 2 + column / 2][row % 2 * 2 + column % 2];
                grid[row][column] = lowest[part as usize].quarters();
            }
            keys.extend_from_slice(&std::array::from_fn::<_, 9, _>(|index| {
                let (upper, lower, at) = (&grid[index / 3], &grid[index / 3 + 1], index % 3);
                [upper[at][3], upper[at + 1][2], lower[at][1], lower[at + 1][0]]
            }));
        }
        self.intern_squares(level - 2, squares)
    }

    /// Replaces each three by three squares by the four of `level` that they make up.
    fn join_nines_in_fours(&mut self, level: u32, squares: &mut Vec<NodeId>) -> Attempt {
        let keys = self.node_keys().0;
        for &[a, b, c, d, e, f, g, h, i] in squares.as_chunks().0 {
            keys.extend_from_slice(&[[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]);
        }
        self.intern_squares(level, squares)
    }

    /// Replaces each four squares by the one of `level` that they make up.
    pub(in crate::engine) fn join_fours(
        &mut self,
        level: u32,
        squares: &mut Vec<NodeId>,
    ) -> Attempt {
        self.node_keys().0.extend_from_slice(squares.as_chunks().0);
        self.intern_squares(level, squares)
    }

    /// The four leaves of each square of the base level.
    pub(in crate::engine) fn leaves_of(&mut self, squares: &[NodeId]) -> Vec<NodeId> {
        let mut leaves = self.list();
        let nodes = self.store().nodes(BASE_LEVEL);
        squares.iter().for_each(|&id| leaves.extend(nodes[id as usize].quarters()));
        leaves
    }

    /// Replaces each square of four leaves by the leaf at its middle after `jump`.
    fn base_cases(&mut self, squares: &mut Vec<NodeId>, jump: Jump) -> Attempt {
        let ((generations, odd), brief) = (jump.at_base(), self.brief);
        let leaves = self.leaves_of(squares);
        let ((middles, store), program) = (self.record_keys(), brief.program);
        brief.isa.run(BaseCases {
            squares: leaves.as_chunks().0,
            store,
            program,
            generations,
            odd,
            middles,
        });
        self.recycle(leaves);
        self.unreported += squares.len() as Work * Work::from(generations) * program.work();
        self.intern_leaves(squares)
    }
}
