//! Compiles a rule file's `@TABLE` or `@TREE` into a reduced decision diagram, from which an engine
//! builds faster lookup tables.
//!
//! The diagram has one *level* for each cell of the neighborhood. Each node of a level tests the
//! state of that level's cell, and has one *branch* for each state. A branch leads to a node of the
//! next level or, from the last level, is the center cell's next state.
//!
//! The diagram is built from the top down, with the center cell last. Each path from the top has a
//! *summary*: what the rule still needs to know about the states along that path, such as which
//! transitions can still match. Paths with equal summaries lead to the same node. Afterwards, nodes
//! with equal branches are merged, from the bottom up.

use super::decision_tree::{MOORE, VON_NEUMANN};
use super::{CompiledSection, GollyTable};
use crate::base::{HashMap, Work};
use crate::rule::{CENTER_INDEX, State, StateNeighborhood};

/// The limit on the branches of one level, so that a `u16` can number them.
const MAX_BRANCHES: usize = 1 << 16;

/// The limit on the total length of one level's summaries, in 64-bit words.
const MAX_SUMMARY_WORDS: usize = 1 << 16;

/// The fixed cost of looking up a summary or a node. The cost that depends on its size is added
/// separately.
const LOOK_UP_WORK: Work = 30;

/// The cost of copying and hashing one word of a summary.
const SUMMARY_WORD_WORK: Work = 2;

/// The cost, for each branch, of swapping two levels and measuring the diagram again.
const SWAP_WORK_PER_BRANCH: Work = 8;

/// The fixed cost of following one state through a level in [`Diagram::is_stable_when_inactive`].
const STATE_WORK: Work = 2;

/// The work after which [`Diagram::active_positions`] stops searching. States that it has not yet
/// tried stay active.
const MAX_ACTIVITY_SEARCH_WORK: Work = 2_000_000;

/// A decision diagram, as its levels from the top down. The first level has one node.
#[derive(Clone)]
pub(crate) struct Diagram {
    levels: Vec<DiagramLevel>,
}

/// The nodes of a [`Diagram`] that test one cell.
#[derive(Clone)]
pub(crate) struct DiagramLevel {
    /// The index of that cell in a [`StateNeighborhood`].
    position: usize,
    states: usize,
    /// The branches of each node in turn, `states` to a node.
    branches: Vec<u16>,
}

impl DiagramLevel {
    /// Returns the index in a [`StateNeighborhood`] of the cell that this level tests.
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// Returns each node, as its branches indexed by state.
    pub(crate) fn nodes(&self) -> std::slice::Chunks<'_, u16> {
        self.branches.chunks(self.states)
    }

    /// Returns where `node` leads for `state`.
    fn branch(&self, node: u16, state: usize) -> u16 {
        self.branches[usize::from(node) * self.states + state]
    }

    /// Groups the states into classes, such that every node of this level has the same branch for
    /// all states of a class. Returns the class of each state, and the lowest state of each class.
    pub(crate) fn classes(&self) -> (Vec<u8>, Vec<usize>) {
        let mut representatives = Vec::new();
        let classes = Vec::from_iter((0..self.states).map(|state| {
            let is_alike = |&first: &usize| self.nodes().all(|node| node[first] == node[state]);
            representatives.iter().position(is_alike).unwrap_or_else(|| {
                representatives.push(state);
                representatives.len() - 1
            }) as u8
        }));
        (classes, representatives)
    }

    /// Returns the number of branches that the level needs if each node has one for each
    /// [class](Self::classes).
    pub(crate) fn size(&self) -> usize {
        let (_, representatives) = self.classes();
        self.nodes().len() * representatives.len()
    }

    /// Removes duplicate nodes, and redirects the branches of the level `above` to the nodes that
    /// remain.
    fn merge_equal_nodes(&mut self, above: &mut Self) {
        let unmerged = std::mem::take(&mut self.branches);
        let mut numbers = HashMap::<&[u16], u16>::default();
        let renumbered = Vec::from_iter(unmerged.chunks(self.states).map(|node| {
            *numbers.entry(node).or_insert_with(|| {
                self.branches.extend(node);
                (self.branches.len() / self.states - 1) as u16
            })
        }));
        for branch in &mut above.branches {
            *branch = renumbered[usize::from(*branch)];
        }
    }
}

impl Diagram {
    /// An approximate upper bound on the memory that building a diagram takes.
    pub(crate) const MAX_BUILD_BYTES: u64 = 8 << 20;

    /// Builds the diagram of `table`, and adds the cost to `work`. Returns `None` if the diagram
    /// would be too large, or if `work` exceeds `max_work` first.
    pub(in crate::rule) fn of(table: &GollyTable, work: &mut Work, max_work: Work) -> Option<Self> {
        let has_corners = table.neighbors().iter().any(|position| !VON_NEUMANN.contains(position));
        // The positions of the cells in the order in which the levels test them.
        let order = if has_corners { MOORE } else { VON_NEUMANN };
        let states = usize::from(table.states());
        let mut levels = Vec::new();
        // For each node of the current level: its summary, and the states along one path to it.
        let mut nodes: Vec<(Vec<u64>, StateNeighborhood)> =
            vec![(table.compiled.initial_summary(), [0; 9])];
        let mut summary = Vec::new();
        for &position in order {
            let mut branches = Vec::new();
            let mut next_nodes = Vec::new();
            // The index in `next_nodes` of each summary.
            let mut numbers = HashMap::<Vec<u64>, u16>::default();
            for (node_summary, neighborhood) in &nodes {
                for state in (0..states).map(|state| state as State) {
                    let mut neighborhood = *neighborhood;
                    neighborhood[position] = state;
                    *work += LOOK_UP_WORK + SUMMARY_WORD_WORK * node_summary.len() as Work;
                    if *work > max_work
                        || next_nodes.len() * states >= MAX_BRANCHES
                        || next_nodes.len() * node_summary.len() >= MAX_SUMMARY_WORDS
                    {
                        return None;
                    }
                    // The center is tested last, so here the whole neighborhood is known.
                    if position == CENTER_INDEX {
                        branches.push(table.next_state(&neighborhood, work).into());
                        continue;
                    }
                    summary.clone_from(node_summary);
                    table.compiled.update_summary(&mut summary, position, state);
                    branches.push(*numbers.entry_ref(&summary[..]).or_insert_with(|| {
                        next_nodes.push((summary.clone(), neighborhood));
                        (next_nodes.len() - 1) as u16
                    }));
                }
            }
            levels.push(DiagramLevel { position, states, branches });
            nodes = next_nodes;
        }
        for depth in (1..levels.len()).rev() {
            let (above, rest) = levels.split_at_mut(depth);
            rest[0].merge_equal_nodes(&mut above[depth - 1]);
        }
        Some(Self { levels })
    }

    /// Returns the levels, from the top down.
    pub(crate) fn levels(&self) -> &[DiagramLevel] {
        &self.levels
    }

    /// Returns the sum of the levels' [sizes](DiagramLevel::size).
    pub(crate) fn size(&self) -> usize {
        self.levels.iter().map(DiagramLevel::size).sum()
    }

    /// Shrinks the diagram by *sifting*: each level in turn is tried at every depth, and is left
    /// where the diagram is smallest. Adds the cost to `work`, and tries no more swaps once that
    /// exceeds `max_work`.
    pub(crate) fn reorder(&mut self, work: &mut Work, max_work: Work) {
        for position in Vec::from_iter(self.levels.iter().rev().map(DiagramLevel::position)) {
            let start = self.clone();
            // Earlier swaps may have moved this cell's level, but it is always found.
            let depth =
                start.levels.iter().position(|level| level.position == position).unwrap_or(0);
            let mut best_size = start.size();
            // The swaps that move this level to the top, and those that move it to the bottom. Each
            // is given by the depth of its upper level.
            let swaps_up = Vec::from_iter((0..depth).rev());
            let swaps_down = Vec::from_iter(depth..start.levels.len() - 1);
            for swaps in [swaps_up, swaps_down] {
                let mut trial = start.clone();
                for upper in swaps {
                    // The lower level has this many branches after the swap, before merging.
                    let new_branches =
                        trial.levels[upper].branches.len() * trial.levels[upper].states;
                    *work += SWAP_WORK_PER_BRANCH * (new_branches + best_size) as Work;
                    if *work > max_work || new_branches > MAX_BRANCHES {
                        break;
                    }
                    trial.swap(upper);
                    let size = trial.size();
                    if size < best_size {
                        best_size = size;
                        self.clone_from(&trial);
                    }
                }
            }
        }
    }

    /// Swaps the level at depth `upper` with the one below it. The diagram computes the same rule
    /// afterwards.
    fn swap(&mut self, upper: usize) {
        let [first, second, ..] = &mut self.levels[upper..] else { return };
        // Each branch of the upper level gets a lower node of its own. That node has the results
        // for one state of the cell that is moving up, indexed by the state of the cell that is
        // moving down.
        let mut branches = Vec::new();
        for node in first.nodes() {
            for state in 0..first.states {
                branches.extend(node.iter().map(|&below| second.branch(below, state)));
            }
        }
        second.branches = branches;
        first.branches = (0..first.branches.len() as u16).collect();
        std::mem::swap(&mut first.position, &mut second.position);
        second.merge_equal_nodes(first);
    }

    /// Returns, for each state, a bit mask of the positions in a [`StateNeighborhood`] at which
    /// that state is *active*.
    ///
    /// The masks guarantee that a cell can change only if some cell of its neighborhood, itself
    /// included, has a state that is active at that position. State 0 is never active, and a greedy
    /// search makes the other masks as small as it can. Adds the cost to `work`.
    ///
    /// The last level must test the center cell, as it does until the diagram is
    /// [reordered](Self::reorder).
    pub(crate) fn active_positions(&self, work: &mut Work) -> [u16; 256] {
        let position_bits = || self.levels.iter().map(|level| 1 << level.position);
        let everywhere = position_bits().sum();
        let mut active = [everywhere; 256];
        active[0] = 0;
        let max_work = *work + MAX_ACTIVITY_SEARCH_WORK;
        // First try to make each state inactive everywhere, which gains more than any other choice.
        // Then try one position at a time.
        for positions in [everywhere].into_iter().chain(position_bits()) {
            for state in 1..self.levels[0].states {
                let before = active[state];
                if before & positions != 0 && *work < max_work {
                    active[state] &= !positions;
                    if !self.is_stable_when_inactive(&active, work) {
                        active[state] = before;
                    }
                }
            }
        }
        active
    }

    /// Returns whether the center cell keeps its state in every neighborhood whose cells are all
    /// inactive, according to the masks in `active`.
    fn is_stable_when_inactive(&self, active: &[u16; 256], work: &mut Work) -> bool {
        let is_inactive = |state: usize, position: usize| active[state] >> position & 1 == 0;
        // The nodes of the current level that inactive states alone can reach.
        let mut nodes = vec![0];
        let mut is_reached = Vec::new();
        for (level, below) in self.levels.iter().zip(&self.levels[1..]) {
            is_reached.clear();
            is_reached.resize(below.nodes().len(), false);
            for state in (0..level.states).filter(|&state| is_inactive(state, level.position)) {
                for &node in &nodes {
                    is_reached[usize::from(level.branch(node, state))] = true;
                }
                *work += STATE_WORK + nodes.len() as Work;
            }
            *work += LOOK_UP_WORK + (level.states + is_reached.len()) as Work;
            nodes.clear();
            nodes.extend(
                (0..is_reached.len()).filter(|&node| is_reached[node]).map(|node| node as u16),
            );
        }
        // The last level tests the center cell, and its branches are next states.
        self.levels.last().is_some_and(|last| {
            let mut inactive = (0..last.states).filter(|&state| is_inactive(state, CENTER_INDEX));
            inactive.all(|state| {
                nodes.iter().all(|&node| usize::from(last.branch(node, state)) == state)
            })
        })
    }
}

impl CompiledSection {
    /// Returns the summary of the empty path. For a `@TREE`, a summary is the number of one of its
    /// nodes.
    fn initial_summary(&self) -> Vec<u64> {
        match self {
            Self::Table(matcher) => matcher.initial_summary(),
            Self::Tree(tree) => vec![tree.root() as u64],
        }
    }

    /// Updates `summary` with the fact that the neighbor at index `position` is in `state`.
    fn update_summary(&self, summary: &mut [u64], position: usize, state: State) {
        match self {
            Self::Table(matcher) => matcher.update_summary(summary, position, state),
            Self::Tree(tree) => summary[0] = tree.branch(summary[0] as usize, state) as u64,
        }
    }
}
