//! The HashLife recursion, which computes the center of a node after a jump from the centers of its
//! nine overlapping sub-nodes. The `hashlife` module explains it with a drawing.
//!
//! The recursion works on a batch at a time: a list of node ids of one level. The center after a
//! node's longest jump (a quarter of its side, in generations) is its *result*, which is cached in
//! the node. The center after a shorter jump is cached in a *memo*, a table entry whose key is the
//! node and the jump.
//!
//! StreamLife, a variant of HashLife for long streams of spaceships, shares this code. It splits
//! the cells into two *layers*, so a memo's key and its value each have space for two nodes. Plain
//! HashLife leaves the second node empty.

use super::id_list::IdList;
use super::leaf::Leaf;
use super::planner::Jump;
use super::query::{CacheLocation, Interruptible, Query};
use super::store::{AUX_NODE_TAG, AUX_SLOT, Layers, RESULT_SLOT, Root};
use super::worker::JumpWorker;
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// Returns the center of `root` after `jump`, by plain HashLife. All the cells must be in the
/// root's first layer.
pub(super) fn advance_root<T: Leaf>(
    worker: &mut JumpWorker<'_, '_, T>,
    root: Root,
    jump: Jump,
) -> Interruptible<Root> {
    let mut nodes = worker.list_of(&root.layers[..1]);
    worker.advance(root.level, &mut nodes, jump)?;
    Ok(Root::new(root.level - 1, &nodes))
}

/// Returns the key of the memo that caches the center of `layers` after `jump`. Empty layers get
/// the all-zero key, whose memo always holds the empty node.
#[inline]
pub(crate) fn memo_key(layers: Layers, jump: Jump) -> Quadrants {
    let [first, second] = layers;
    let [kind, length] = std::hint::select_unpredictable(layers == [EMPTY; 2], [0; 2], jump.code());
    [first, second, kind, length]
}

impl<T: Leaf> JumpWorker<'_, '_, T> {
    /// Replaces each node by its center after `jump`. The jump's generations must be at most a
    /// quarter of the node's side.
    #[inline]
    pub(crate) fn advance(&mut self, level: u32, nodes: &mut IdList, jump: Jump) -> Interruptible {
        // `compute` is a closure in both cases, because a path such as `Self::compute_results`
        // would not be generic over the worker's lifetimes.
        if jump == Jump::longest_at(level) {
            let compute = |worker: &mut JumpWorker<'_, '_, T>, query: &_, batch: &_| {
                worker.compute_results(query, batch)
            };
            let location = CacheLocation::NodeResult;
            return self.evaluate(&Query { level, jump, location, compute }, nodes);
        }
        self.replace_by_memos(level, nodes, jump)?;
        let compute = |worker: &mut JumpWorker<'_, '_, T>, query: &_, batch: &_| {
            worker.compute_memos(query, batch)
        };
        self.evaluate(&Query { level, jump, location: CacheLocation::MemoTable, compute }, nodes)
    }

    /// Replaces each node's id by the id of its memo for `jump`, and creates the memos that are
    /// new.
    #[inline]
    pub(super) fn replace_by_memos(
        &mut self,
        level: u32,
        nodes: &mut IdList,
        jump: Jump,
    ) -> Interruptible {
        let memos = self.intern_memos(level, nodes.len(), |_, keys| {
            for (position, &id) in nodes.iter().enumerate() {
                keys.put(position, memo_key([id, EMPTY], jump));
            }
        })?;
        self.recycle(std::mem::replace(nodes, memos));
        Ok(())
    }

    /// Returns the first node in the key of each memo of `batch`.
    #[inline]
    pub(crate) fn nodes_of_memos(&mut self, level: u32, batch: &[NodeId]) -> IdList {
        self.layers_of_memos(level, batch, 1)
    }

    /// Returns the first node in the key of each memo of `batch`, and then the second node of each.
    #[inline]
    pub(crate) fn pairs_of_memos(&mut self, level: u32, batch: &[NodeId]) -> IdList {
        self.layers_of_memos(level, batch, 2)
    }

    /// Returns the first `layers` nodes in the key of each memo of `batch`, one layer after the
    /// other.
    #[inline]
    fn layers_of_memos(&mut self, level: u32, batch: &[NodeId], layers: usize) -> IdList {
        let mut nodes = self.new_list(layers * batch.len());
        let memos = self.store().level(level).memos.entries();
        for (layer, layer_nodes) in nodes.chunks_exact_mut(batch.len()).enumerate() {
            for (node, &id) in layer_nodes.iter_mut().zip(batch) {
                *node = memos[id as usize].quadrants()[layer];
            }
        }
        nodes
    }

    /// Computes and caches the results of a batch of nodes.
    fn compute_results(&mut self, query: &Query<T>, batch: &[NodeId]) -> Interruptible {
        let centers = self.centers(query, batch)?;
        self.cache_results(query.level, batch, centers);
        Ok(())
    }

    /// Computes and caches the centers that a batch of memos stand for.
    fn compute_memos(&mut self, query: &Query<T>, batch: &[NodeId]) -> Interruptible {
        let nodes = self.nodes_of_memos(query.level, batch);
        let centers = self.centers(query, &nodes)?;
        self.cache_in_memos(query.level, batch, centers);
        self.recycle(nodes);
        Ok(())
    }

    /// Caches `values[i]` in the memo `batch[i]`, with an empty second layer.
    #[inline]
    pub(crate) fn cache_in_memos(&mut self, level: u32, batch: &[NodeId], values: IdList) {
        let memos = self.store().level(level).memos.entries();
        for (&id, &value) in batch.iter().zip(&*values) {
            // The auxiliary slot holds the second layer, tagged to show that it is a node.
            memos[id as usize].cache[AUX_SLOT].set(AUX_NODE_TAG + EMPTY);
            memos[id as usize].cache[RESULT_SLOT].set(value);
        }
        self.recycle(values);
    }

    /// Caches `results[i]` in the node `batch[i]`.
    #[inline]
    pub(crate) fn cache_results(&mut self, level: u32, batch: &[NodeId], results: IdList) {
        let entries = self.store().nodes(level);
        for (&id, &result) in batch.iter().zip(&*results) {
            entries[id as usize].cache[RESULT_SLOT].set(result);
        }
        self.recycle(results);
    }

    /// Computes the center of each node after the query's jump, without consulting the cache of
    /// this level.
    fn centers(&mut self, query: &Query<T>, nodes: &[NodeId]) -> Interruptible<IdList> {
        let Query { level, jump, .. } = *query;
        if level == T::BASE_LEVEL {
            return self.base_cases(nodes, jump);
        }
        self.advance_in_halves(level, nodes, jump, |worker, subnodes, jump| {
            worker.advance(level - 1, subnodes, jump)
        })
    }

    /// Returns the center of each node after `jump`. This is the recursive step of HashLife.
    ///
    /// It advances the nine sub-nodes by the first half of the jump, joins their centers into four
    /// nodes, and advances those by the second half. A jump that the sub-nodes can make in one go
    /// has no first half.
    ///
    /// `advance_subnodes` must replace nodes of `level - 1` by their centers after the given jump.
    #[inline]
    pub(crate) fn advance_in_halves(
        &mut self,
        level: u32,
        nodes: &[NodeId],
        jump: Jump,
        mut advance_subnodes: impl FnMut(&mut Self, &mut IdList, Jump) -> Interruptible,
    ) -> Interruptible<IdList> {
        let (first_half, second_half) = self.inputs.plan.halves(level, jump);
        let nines = match first_half {
            Some(first_half) => {
                let mut nines = self.split_into_nine(level, nodes)?;
                advance_subnodes(self, &mut nines, first_half)?;
                nines
            }
            None => self.centers_of_nine(level, nodes)?,
        };
        let mut fours = self.join_nine_into_four(level - 1, nines)?;
        advance_subnodes(self, &mut fours, second_half)?;
        self.join_quadrants(level - 1, fours)
    }

    /// Returns nine ids for each node: its overlapping sub-nodes of half the side, in reading
    /// order. Those at the corners are its quadrants.
    pub(crate) fn split_into_nine(
        &mut self,
        level: u32,
        nodes: &[NodeId],
    ) -> Interruptible<IdList> {
        self.intern_nodes(level - 1, 9 * nodes.len(), |store, keys| {
            let (entries, below) = (store.nodes(level), store.nodes(level - 1));
            for (index, &id) in nodes.iter().enumerate().filter(|&(_, &id)| id != EMPTY) {
                let start = 9 * index;
                let node = &entries[id as usize];
                let [nw, ne, sw, se] = node.quadrants();
                let [north, west, center, east, south] = node.straddling_subnodes(below);
                // The corners have ids already, and the other five are looked up by their
                // quadrants.
                keys.put_id(start + 8, se);
                keys.put_id(start + 6, sw);
                keys.put_id(start + 2, ne);
                keys.put_id(start, nw);
                keys.put(start + 1, north);
                keys.put(start + 3, west);
                keys.put(start + 4, center);
                keys.put(start + 5, east);
                keys.put(start + 7, south);
            }
        })
    }

    /// Returns nine ids for each node: the centers of its nine sub-nodes, without advancing them.
    fn centers_of_nine(&mut self, level: u32, nodes: &[NodeId]) -> Interruptible<IdList> {
        if level == T::BASE_LEVEL + 1 {
            // The centers are leaves here, so a base case of 0 generations cuts them out. It does
            // not matter whether the generation is odd, since nothing is stepped.
            let mut nines = self.split_into_nine(level, nodes)?;
            self.advance(T::BASE_LEVEL, &mut nines, Jump::Short { generations: 0, odd: false })?;
            return Ok(nines);
        }
        self.intern_nodes(level - 2, 9 * nodes.len(), |store, keys| {
            let [entries, below, lowest] = [0, 1, 2].map(|down| store.nodes(level - down));
            for (start, &id) in (0..).step_by(9).zip(nodes) {
                let grandchildren = entries[id as usize].grandchildren(below);
                // The quadrants of each of the node's 4x4 grandchildren, by row and column.
                let mut grid = [[[EMPTY; 4]; 4]; 4];
                for index in 0..16 {
                    let (row, column) = (index / 4, index % 4);
                    let child = row / 2 * 2 + column / 2;
                    let within_child = row % 2 * 2 + column % 2;
                    let grandchild = grandchildren[child][within_child];
                    grid[row][column] = lowest[grandchild as usize].quadrants();
                }
                // A sub-node is 2x2 grandchildren, and its center is the inner quadrant of each.
                for index in 0..9 {
                    let (row, column) = (index / 3, index % 3);
                    let (upper, lower) = (&grid[row], &grid[row + 1]);
                    let [_, _, _, nw] = upper[column];
                    let [_, _, ne, _] = upper[column + 1];
                    let [_, sw, _, _] = lower[column];
                    let [se, _, _, _] = lower[column + 1];
                    keys.put(start + index, [nw, ne, sw, se]);
                }
            }
        })
    }

    /// Takes `nines` as 3x3 grids of nodes, and returns four ids for each grid: the overlapping
    /// nodes of `level` that its 2x2 groups form.
    pub(crate) fn join_nine_into_four(
        &mut self,
        level: u32,
        nines: IdList,
    ) -> Interruptible<IdList> {
        let fours = self.intern_nodes(level, nines.len() / 9 * 4, |_, keys| {
            for (index, nine @ &[a, b, c, d, e, f, g, h, i]) in
                nines.as_chunks().0.iter().enumerate()
            {
                // Skip a grid whose nodes are all empty (id 0), which leaves its four ids empty.
                // Under StreamLife, most nodes of the second layer are empty.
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

    /// Takes each four ids of `fours` as quadrants, and returns the nodes of `level` that they
    /// form.
    pub(crate) fn join_quadrants(&mut self, level: u32, fours: IdList) -> Interruptible<IdList> {
        let joined = self.intern_nodes(level, fours.len() / 4, |_, keys| {
            for (position, &quadrants) in fours.as_chunks().0.iter().enumerate() {
                keys.put(position, quadrants);
            }
        });
        self.recycle(fours);
        joined
    }

    /// Returns four ids for each node: its quadrants.
    pub(crate) fn quadrants_of(&mut self, level: u32, nodes: &[NodeId]) -> IdList {
        let mut list = self.new_list(4 * nodes.len());
        let entries = self.store().nodes(level);
        for (quadrants, &id) in list.as_chunks_mut().0.iter_mut().zip(nodes) {
            *quadrants = entries[id as usize].quadrants();
        }
        list
    }

    /// Returns the leaf at the center of each node of four leaves, after `jump`.
    fn base_cases(&mut self, nodes: &[NodeId], jump: Jump) -> Interruptible<IdList> {
        let (generations, odd) = jump.at_base(T::BASE_LEVEL);
        let leaves = self.quadrants_of(T::BASE_LEVEL, nodes);
        let centers = T::base_cases(self, leaves.as_chunks().0, generations, odd);
        self.recycle(leaves);
        centers
    }
}
