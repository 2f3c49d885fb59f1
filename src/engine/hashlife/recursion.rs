//! The recursion: a square's middle, some generations on, from the same for its parts.

use super::leaf::Leaf;
use super::list::List;
use super::pace::Jump;
use super::question::{Attempt, Place, Question};
use super::store::{Layers, NOTE, RESULT, Root, SECOND_LAYER};
use super::worker::Worker;
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// HashLife's way to find the middle of a root. All the cells are in its first layer.
pub(super) fn advance_root<T: Leaf>(
    worker: &mut Worker<'_, '_, T>,
    root: Root,
    jump: Jump,
) -> Attempt<Root> {
    let mut squares = worker.list_of(&root.layers[..1]);
    worker.advance(root.level, &mut squares, jump)?;
    Ok(Root::new(root.level - 1, &squares))
}

/// The key of the memo of `layers` after `jump`.
#[inline]
pub(crate) fn memo_key(layers: Layers, jump: Jump) -> Quarters {
    let [kind, length] = jump.code();
    let code = std::hint::select_unpredictable(layers == [EMPTY; 2], [0; 2], [kind, length]);
    [layers[0], layers[1], code[0], code[1]]
}

impl<T: Leaf> Worker<'_, '_, T> {
    /// Replaces each square by its middle after `jump`, which is at most a quarter of its side.
    #[inline]
    pub(crate) fn advance(&mut self, level: u32, squares: &mut List, jump: Jump) -> Attempt {
        if jump == Jump::longest_at(level) {
            let answer = |worker: &mut Worker<'_, '_, T>, question: &_, batch: &_| {
                worker.find_results(question, batch)
            };
            return self.ask(&Question { level, jump, place: Place::Result, answer }, squares);
        }
        self.replace_by_memos(level, squares, jump)?;
        let answer = |worker: &mut Worker<'_, '_, T>, question: &_, batch: &_| {
            worker.find_memos(question, batch)
        };
        self.ask(&Question { level, jump, place: Place::Memo, answer }, squares)
    }

    /// Replaces each square by its memo for `jump`.
    #[inline]
    pub(super) fn replace_by_memos(
        &mut self,
        level: u32,
        squares: &mut List,
        jump: Jump,
    ) -> Attempt {
        let memos = self.intern_memos(level, squares.len(), |_, keys| {
            for (position, &id) in squares.iter().enumerate() {
                keys.put(position, memo_key([id, EMPTY], jump));
            }
        })?;
        self.recycle(std::mem::replace(squares, memos));
        Ok(())
    }

    /// Lists the squares that some memos are about, in so many `layers`, one layer after the other.
    #[inline]
    pub(crate) fn layers_of_memos(&mut self, level: u32, batch: &[NodeId], layers: usize) -> List {
        let mut squares = self.list(layers * batch.len());
        let memos = self.store().level(level).memos.entries();
        for (layer, squares) in squares.chunks_exact_mut(batch.len()).enumerate() {
            for (square, &id) in squares.iter_mut().zip(batch) {
                *square = memos[id as usize].quarters()[layer];
            }
        }
        squares
    }

    fn find_results(&mut self, question: &Question<T>, batch: &[NodeId]) -> Attempt {
        let middles = self.middles(question, batch)?;
        self.record_results(question.level, batch, middles);
        Ok(())
    }

    fn find_memos(&mut self, question: &Question<T>, batch: &[NodeId]) -> Attempt {
        let squares = self.layers_of_memos(question.level, batch, 1);
        let middles = self.middles(question, &squares)?;
        self.record_memos(question.level, batch, middles);
        self.recycle(squares);
        Ok(())
    }

    /// Stores the answers of a batch of memos, which have nothing in a second layer.
    #[inline]
    pub(crate) fn record_memos(&mut self, level: u32, batch: &[NodeId], answers: List) {
        let memos = self.store().level(level).memos.entries();
        for (&id, &answer) in batch.iter().zip(&*answers) {
            memos[id as usize].answers[NOTE].set(SECOND_LAYER + EMPTY);
            memos[id as usize].answers[RESULT].set(answer);
        }
        self.recycle(answers);
    }

    /// Stores the results of a batch of squares.
    #[inline]
    pub(crate) fn record_results(&mut self, level: u32, batch: &[NodeId], results: List) {
        let nodes = self.store().nodes(level);
        for (&id, &result) in batch.iter().zip(&*results) {
            nodes[id as usize].answers[RESULT].set(result);
        }
        self.recycle(results);
    }

    fn middles(&mut self, question: &Question<T>, squares: &[NodeId]) -> Attempt<List> {
        let Question { level, jump, .. } = *question;
        if level == T::BASE_LEVEL {
            return self.base_cases(squares, jump);
        }
        self.in_two_halves(level, squares, jump, |worker, parts, jump| {
            worker.advance(level - 1, parts, jump)
        })
    }

    /// Returns the middle of each square after `jump`. Nine overlapping parts of half the side are
    /// advanced, their middles are joined into four, and those are advanced again.
    #[inline]
    pub(crate) fn in_two_halves(
        &mut self,
        level: u32,
        squares: &[NodeId],
        jump: Jump,
        mut advance_parts: impl FnMut(&mut Self, &mut List, Jump) -> Attempt,
    ) -> Attempt<List> {
        let (first_half, second_half) = self.inputs.plan.halves(level, jump);
        let nines = match first_half {
            Some(first_half) => {
                let mut nines = self.split_in_nine(level, squares)?;
                advance_parts(self, &mut nines, first_half)?;
                nines
            }
            None => self.take_nine_middles(level, squares)?,
        };
        let mut fours = self.join_nines_in_fours(level - 1, nines)?;
        advance_parts(self, &mut fours, second_half)?;
        self.join_fours(level - 1, fours)
    }

    /// Returns, for each square, those of half the side at its corners, edges and middle, in reading order.
    pub(crate) fn split_in_nine(&mut self, level: u32, squares: &[NodeId]) -> Attempt<List> {
        self.intern_squares(level - 1, 9 * squares.len(), |store, keys| {
            let (nodes, below) = (store.nodes(level), store.nodes(level - 1));
            for (index, &id) in squares.iter().enumerate().filter(|&(_, &id)| id != EMPTY) {
                let start = 9 * index;
                let node = &nodes[id as usize];
                let [nw, ne, sw, se] = node.quarters();
                let [north, west, middle, east, south] = node.between_quarters(below);
                keys.put_id(start + 8, se);
                keys.put_id(start + 6, sw);
                keys.put_id(start + 2, ne);
                keys.put_id(start, nw);
                keys.put(start + 1, north);
                keys.put(start + 3, west);
                keys.put(start + 4, middle);
                keys.put(start + 5, east);
                keys.put(start + 7, south);
            }
        })
    }

    /// Returns the middles of those nine, as they are now.
    fn take_nine_middles(&mut self, level: u32, squares: &[NodeId]) -> Attempt<List> {
        if level == T::BASE_LEVEL + 1 {
            let mut nines = self.split_in_nine(level, squares)?;
            self.advance(T::BASE_LEVEL, &mut nines, Jump::Short { generations: 0, odd: false })?;
            return Ok(nines);
        }
        self.intern_squares(level - 2, 9 * squares.len(), |store, keys| {
            let [nodes, below, lowest] = [0, 1, 2].map(|down| store.nodes(level - down));
            for (start, &id) in (0..).step_by(9).zip(squares) {
                let parts = nodes[id as usize].sixteenths(below);
                let mut grid = [[[EMPTY; 4]; 4]; 4];
                for index in 0..16 {
                    let (row, column) = (index / 4, index % 4);
                    let part = parts[row / 2 * 2 + column / 2][row % 2 * 2 + column % 2];
                    grid[row][column] = lowest[part as usize].quarters();
                }
                for index in 0..9 {
                    let (upper, lower, at) = (&grid[index / 3], &grid[index / 3 + 1], index % 3);
                    let key = [upper[at][3], upper[at + 1][2], lower[at][1], lower[at + 1][0]];
                    keys.put(start + index, key);
                }
            }
        })
    }

    /// Returns, for each three by three squares, the four of `level` that they make up.
    pub(crate) fn join_nines_in_fours(&mut self, level: u32, nines: List) -> Attempt<List> {
        let fours = self.intern_squares(level, nines.len() / 9 * 4, |_, keys| {
            for (index, nine @ &[a, b, c, d, e, f, g, h, i]) in
                nines.as_chunks().0.iter().enumerate()
            {
                // Under StreamLife, most squares of the second layer are empty.
                if nine.iter().fold(0, |all, id| all | id) == EMPTY {
                    continue;
                }
                let start = 4 * index;
                keys.put(start, [a, b, d, e]);
                keys.put(start + 1, [b, c, e, f]);
                keys.put(start + 2, [d, e, g, h]);
                keys.put(start + 3, [e, f, h, i]);
            }
        });
        self.recycle(nines);
        fours
    }

    /// Returns, for each four squares, the one of `level` that they make up.
    pub(crate) fn join_fours(&mut self, level: u32, fours: List) -> Attempt<List> {
        let joined = self.intern_squares(level, fours.len() / 4, |_, keys| {
            for (position, &quarters) in fours.as_chunks().0.iter().enumerate() {
                keys.put(position, quarters);
            }
        });
        self.recycle(fours);
        joined
    }

    /// Lists the four quarters of each square.
    pub(crate) fn quarters_of(&mut self, level: u32, squares: &[NodeId]) -> List {
        let mut quarters = self.list(4 * squares.len());
        let nodes = self.store().nodes(level);
        for (quarters, &id) in quarters.as_chunks_mut().0.iter_mut().zip(squares) {
            *quarters = nodes[id as usize].quarters();
        }
        quarters
    }

    /// Returns the leaf at the middle of each square of four leaves, after `jump`.
    fn base_cases(&mut self, squares: &[NodeId], jump: Jump) -> Attempt<List> {
        let ((generations, odd), leaves) =
            (jump.at_base(T::BASE_LEVEL), self.quarters_of(T::BASE_LEVEL, squares));
        let middles = T::base_cases(self, leaves.as_chunks().0, generations, odd);
        self.recycle(leaves);
        middles
    }
}
