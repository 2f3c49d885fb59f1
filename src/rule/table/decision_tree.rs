//! Parses and evaluates the `@TREE` section of a Golly rule file, which is a decision tree.
//!
//! For example, under this tree no cell ever changes its state:
//!
//! ```text
//! num_states=2
//! num_neighbors=4
//! num_nodes=5
//! 1 0 1
//! 2 0 0
//! 3 1 1
//! 4 2 2
//! 5 3 3
//! ```
//!
//! Each line after the settings is a node: its *depth*, and then one *branch* for each state. Nodes
//! are numbered from 0, and the last is the root. A node tests the state of one cell and follows
//! that state's branch. The branches of a node of depth 1 are next states. Those of any other node
//! are the numbers of earlier nodes, whose depth is one less.

use super::{CompileLimits, parse_number, without_comment};
use crate::base::text::{Line, is_blank, malformed, quoted};
use crate::base::{Result, out_of_memory};
use crate::rule::{State, StateNeighborhood};

/// The cells that a tree with 4 neighbors tests, from the root down, as indexes in a
/// [`StateNeighborhood`]: N, W, E, S and the center.
pub(super) const VON_NEUMANN: &[usize] = &[1, 3, 5, 7, 4];

/// The cells that a tree with 8 neighbors tests: NW, NE, SW, SE, and then as [`VON_NEUMANN`].
pub(super) const MOORE: &[usize] = &[0, 2, 6, 8, 1, 3, 5, 7, 4];

/// A parsed `@TREE`.
pub(super) struct DecisionTree {
    states: usize,
    /// The cells that the tree tests: [`VON_NEUMANN`] or [`MOORE`].
    pub(super) order: &'static [usize],
    /// The branches of all nodes, in order. Each node has `states` of them, and the root is last.
    branches: Vec<u32>,
}

impl DecisionTree {
    /// Parses the lines that follow a `@TREE` heading.
    pub(super) fn parse(lines: &[Line<'_>], compile_limits: CompileLimits<'_>) -> Result<Self> {
        let mut lines = lines.iter().filter(|line| !without_comment(line).is_empty()).peekable();
        let mut states = None;
        let mut order = None;
        let mut nodes = None;
        while let Some(line) = lines.next_if(|line| without_comment(line).contains('=')) {
            // The line has an `=`, so the split cannot fail.
            let (key, value) = without_comment(line).split_once('=').unwrap_or_default();
            match (key.trim(), value.trim()) {
                ("num_states", value) => states = Some(parse_number(line, value, 2..=256, key)?),
                ("num_nodes", value) => nodes = Some(parse_number(line, value, 1..=u32::MAX, key)?),
                ("num_neighbors", "4") => order = Some(VON_NEUMANN),
                ("num_neighbors", "8") => order = Some(MOORE),
                ("num_neighbors", value) => {
                    return Err(line.error(value, "a tree has 4 or 8 neighbors"));
                }
                _ => return Err(line.error(key, format!("a tree has no setting {}", quoted(key)))),
            }
        }
        let (Some(states), Some(order), Some(nodes)) = (states, order, nodes) else {
            return Err(malformed("a tree starts with num_states, num_neighbors and num_nodes"));
        };
        let mut tree = Self { states: states as usize, order, branches: Vec::new() };
        let mut depths = Vec::new();
        for line in lines {
            // Each node has a depth and its branches. A growing list may allocate twice the memory
            // that it uses.
            let node_bytes = u64::from(states + 1) * size_of::<u32>() as u64;
            compile_limits.check_memory(2 * (depths.len() as u64 + 1) * node_bytes)?;
            let depth = tree.add_node(line, &depths)?;
            depths.push(depth);
        }
        if depths.len() != nodes as usize {
            let found = depths.len();
            return Err(malformed(format!("the tree has {found} nodes, but num_nodes is {nodes}")));
        }
        if depths.last() != Some(&(order.len() as u32)) {
            return Err(malformed(format!("a tree's last node must have depth {}", order.len())));
        }
        Ok(tree)
    }

    /// Parses and appends the node on `line`, and returns its depth. `depths` holds the depths of
    /// the earlier nodes.
    fn add_node(&mut self, line: &Line<'_>, depths: &[u32]) -> Result<u32> {
        let words =
            Vec::from_iter(without_comment(line).split(is_blank).filter(|word| !word.is_empty()));
        let Some((depth, branches)) =
            words.split_first().filter(|(_, rest)| rest.len() == self.states)
        else {
            let cause = format!("a node is its depth, and {} more numbers", self.states);
            return Err(line.error(line.text(), cause));
        };
        let depth = parse_number(line, depth, 1..=self.order.len() as u32, "a node's depth")?;
        self.branches.try_reserve(self.states).map_err(out_of_memory)?;
        for word in branches {
            let is_one_lower = |node: &u32| depths.get(*node as usize) == Some(&(depth - 1));
            self.branches.push(match depth {
                1 => parse_number(line, word, 0..=self.states as u32 - 1, "a state")?,
                _ => word.parse().ok().filter(is_one_lower).ok_or_else(|| {
                    let cause =
                        format!("{} is not an earlier node of depth {}", quoted(word), depth - 1);
                    line.error(word, cause)
                })?,
            });
        }
        Ok(depth)
    }

    pub(super) fn states(&self) -> u16 {
        self.states as u16
    }

    /// Returns the number of bytes allocated.
    pub(super) fn bytes(&self) -> usize {
        self.branches.capacity() * size_of::<u32>()
    }

    /// Returns the number of the root node.
    pub(super) fn root(&self) -> usize {
        self.branches.len() / self.states - 1
    }

    /// Returns where `node` leads for `state`: to another node or, from depth 1, to the next state.
    pub(super) fn branch(&self, node: usize, state: State) -> usize {
        self.branches[node * self.states + usize::from(state)] as usize
    }

    /// Returns the next state of the center cell.
    pub(super) fn next_state(&self, around: &StateNeighborhood) -> State {
        self.order.iter().fold(self.root(), |node, &cell| self.branch(node, around[cell])) as State
    }
}
