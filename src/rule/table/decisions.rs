//! A `@TREE`: each node asks for one cell's state, and the last answer is the next state.

use super::{Room, content, number};
use crate::base::text::{Line, is_blank, malformed, quoted};
use crate::base::{Result, out_of_memory};
use crate::rule::{Around, State};

/// The cells that are asked about, in order, as places in an [`Around`].
pub(super) const VON_NEUMANN: &[usize] = &[1, 3, 5, 7, 4];
pub(super) const MOORE: &[usize] = &[0, 2, 6, 8, 1, 3, 5, 7, 4];

pub(super) struct Decisions {
    states: usize,
    pub(super) order: &'static [usize],
    /// For each node and state, a node or a next state. The root is last.
    answers: Vec<u32>,
}

impl Decisions {
    pub(super) fn parse(lines: &[Line<'_>], room: Room<'_>) -> Result<Self> {
        let mut lines = lines.iter().filter(|line| !content(line).is_empty()).peekable();
        let (mut states, mut order, mut nodes) = (None, None, None);
        while let Some(line) = lines.next_if(|line| content(line).contains('=')) {
            let (key, value) = content(line).split_once('=').unwrap_or_default();
            match (key.trim(), value.trim()) {
                ("num_states", value) => states = Some(number(line, value, 2..=256, key)?),
                ("num_nodes", value) => nodes = Some(number(line, value, 1..=u32::MAX, key)?),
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
        let (mut tree, mut depths) =
            (Self { states: states as usize, order, answers: Vec::new() }, Vec::new());
        for line in lines {
            // A list that grows by doubling may take twice its length.
            room.require(
                2 * (depths.len() as u64 + 1) * u64::from(states + 1) * size_of::<u32>() as u64,
            )?;
            let depth = tree.take_node(line, &depths)?;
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

    /// Returns its depth, given those of the nodes before it.
    fn take_node(&mut self, line: &Line<'_>, depths: &[u32]) -> Result<u32> {
        let words = Vec::from_iter(content(line).split(is_blank).filter(|word| !word.is_empty()));
        let Some((depth, answers)) = words.split_first().filter(|(_, it)| it.len() == self.states)
        else {
            let cause = format!("a node is its depth, and {} more numbers", self.states);
            return Err(line.error(line.text(), cause));
        };
        let depth = number(line, depth, 1..=self.order.len() as u32, "a node's depth")?;
        self.answers.try_reserve(self.states).map_err(out_of_memory)?;
        for word in answers {
            let is_below = |node: &u32| depths.get(*node as usize) == Some(&(depth - 1));
            self.answers.push(match depth {
                1 => number(line, word, 0..=self.states as u32 - 1, "a state")?,
                _ => word.parse().ok().filter(is_below).ok_or_else(|| {
                    let cause =
                        format!("{} is no earlier node of depth {}", quoted(word), depth - 1);
                    line.error(word, cause)
                })?,
            });
        }
        Ok(depth)
    }

    pub(super) fn states(&self) -> u16 {
        self.states as u16
    }

    pub(super) fn bytes(&self) -> usize {
        self.answers.capacity() * size_of::<u32>()
    }

    pub(super) fn root(&self) -> usize {
        self.answers.len() / self.states - 1
    }

    pub(super) fn answer(&self, node: usize, state: State) -> usize {
        self.answers[node * self.states + usize::from(state)] as usize
    }

    pub(super) fn next_state(&self, around: &Around) -> State {
        self.order.iter().fold(self.root(), |node, &cell| self.answer(node, around[cell])) as State
    }
}
