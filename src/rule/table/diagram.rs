//! A table or a tree as a reduced decision diagram, from which an engine can make quicker look-ups.
//!
//! The diagram asks for the state of one cell at each level, in a fixed order that ends with the middle. It is
//! built from the top: two series of states lead to the same node if they have the same *summary*, which is
//! whatever the table still needs to know of them, such as the transitions that may yet match. Equal nodes are then
//! merged from the bottom.

use super::decisions::{MOORE, VON_NEUMANN};
use super::{Steps, Table};
use crate::base::{HashMap, Work};
use crate::rule::{Around, MIDDLE, State};

/// The most answers of one level, so that a `u16` can number them.
const MOST_ANSWERS: usize = 1 << 16;

/// The most words in the summaries of one level.
const MOST_WORDS: usize = 1 << 16;

/// What looking up a summary or a node costs, besides its words.
const WORK_PER_LOOK_UP: Work = 30;

/// After this, the states that have not been tried stay active.
const MOST_WORK_ON_ACTIVITY: Work = 2_000_000;

/// The first level has one node.
#[derive(Clone)]
pub(crate) struct Diagram(Vec<Level>);

/// The nodes that ask about one cell.
#[derive(Clone)]
pub(crate) struct Level {
    /// Where that cell lies in an [`Around`].
    place: usize,
    states: usize,
    /// For each node and state: a node of the next level or, at the last, the next state.
    answers: Vec<u16>,
}

impl Level {
    pub(crate) fn place(&self) -> usize {
        self.place
    }

    /// The answers of each node, by state.
    pub(crate) fn nodes(&self) -> std::slice::Chunks<'_, u16> {
        self.answers.chunks(self.states)
    }

    fn answer(&self, node: u16, state: usize) -> u16 {
        self.answers[usize::from(node) * self.states + state]
    }

    /// Sorts the states into classes that no node tells apart. Returns the class of each state, and the first state
    /// of each class.
    pub(crate) fn classes(&self) -> (Vec<u8>, Vec<usize>) {
        let mut firsts = Vec::new();
        let classes = Vec::from_iter((0..self.states).map(|state| {
            let is_alike = |&first: &usize| self.nodes().all(|node| node[first] == node[state]);
            firsts.iter().position(is_alike).unwrap_or_else(|| {
                firsts.push(state);
                firsts.len() - 1
            }) as u8
        }));
        (classes, firsts)
    }

    /// The number of answers, if each node has one for each class.
    pub(crate) fn size(&self) -> usize {
        self.nodes().len() * self.classes().1.len()
    }

    /// Keeps one of each set of equal nodes, and has the level `above` lead to that one.
    fn merge_equal_nodes(&mut self, above: &mut Self) {
        let unmerged = std::mem::take(&mut self.answers);
        let mut numbers = HashMap::<&[u16], u16>::default();
        let renumbered = Vec::from_iter(unmerged.chunks(self.states).map(|node| {
            *numbers.entry(node).or_insert_with(|| {
                self.answers.extend(node);
                (self.answers.len() / self.states - 1) as u16
            })
        }));
        for answer in &mut above.answers {
            *answer = renumbered[usize::from(*answer)];
        }
    }
}

impl Diagram {
    /// About the most bytes that building one takes.
    pub(crate) const MOST_BYTES: u64 = 8 << 20;

    /// Returns `None` if it would be too large, or if `work` reaches `most_work` first.
    pub(in crate::rule) fn of(table: &Table, work: &mut Work, most_work: Work) -> Option<Self> {
        let has_corners = table.neighbors().iter().any(|place| !VON_NEUMANN.contains(place));
        let order = if has_corners { MOORE } else { VON_NEUMANN };
        let states = usize::from(table.states());
        let mut levels = Vec::new();
        // Each node's summary, and one series of states that leads to it.
        let mut nodes: Vec<(Vec<u64>, Around)> = vec![(table.steps.first_summary(), [0; 9])];
        let mut summary = Vec::new();
        for &place in order {
            let (mut answers, mut below) = (Vec::new(), Vec::new());
            let mut numbers = HashMap::<Vec<u64>, u16>::default();
            for (before, around) in &nodes {
                for state in (0..states).map(|state| state as State) {
                    let mut around = *around;
                    around[place] = state;
                    *work += WORK_PER_LOOK_UP + 2 * before.len() as Work;
                    if *work > most_work
                        || below.len() * states >= MOST_ANSWERS
                        || below.len() * before.len() >= MOST_WORDS
                    {
                        return None;
                    }
                    if place == MIDDLE {
                        answers.push(table.next_state(&around, work).into());
                        continue;
                    }
                    summary.clone_from(before);
                    table.steps.narrow(&mut summary, place, state);
                    answers.push(*numbers.entry_ref(&summary[..]).or_insert_with(|| {
                        below.push((summary.clone(), around));
                        (below.len() - 1) as u16
                    }));
                }
            }
            levels.push(Level { place, states, answers });
            nodes = below;
        }
        let mut diagram = Self(levels);
        for level in (1..diagram.0.len()).rev() {
            let (above, below) = diagram.0.split_at_mut(level);
            below[0].merge_equal_nodes(&mut above[level - 1]);
        }
        Some(diagram)
    }

    pub(crate) fn levels(&self) -> &[Level] {
        &self.0
    }

    /// The sum of its levels' [sizes](Level::size).
    pub(crate) fn size(&self) -> usize {
        self.0.iter().map(Level::size).sum()
    }

    /// Makes it smaller by *sifting*, until `work` reaches `most_work`: each level in turn is tried at every depth,
    /// and is left at the best.
    pub(crate) fn reorder(&mut self, work: &mut Work, most_work: Work) {
        for place in Vec::from_iter(self.0.iter().rev().map(Level::place)) {
            let start = self.clone();
            let depth = start.0.iter().position(|level| level.place == place).unwrap_or(0);
            let mut least = start.size();
            for swaps in
                [Vec::from_iter((0..depth).rev()), Vec::from_iter(depth..start.0.len() - 1)]
            {
                let mut trial = start.clone();
                for upper in swaps {
                    let pairs = trial.0[upper].answers.len() * trial.0[upper].states;
                    *work += 8 * (pairs + least) as Work;
                    if *work > most_work || pairs > MOST_ANSWERS {
                        break;
                    }
                    trial.swap(upper);
                    let size = trial.size();
                    if size < least {
                        least = size;
                        self.clone_from(&trial);
                    }
                }
            }
        }
    }

    /// Makes the level `upper` and the one below it ask in the other order.
    fn swap(&mut self, upper: usize) {
        let [first, second, ..] = &mut self.0[upper..] else { return };
        let mut answers = Vec::new();
        for node in first.nodes() {
            for state in 0..first.states {
                answers.extend(node.iter().map(|&below| second.answer(below, state)));
            }
        }
        second.answers = answers;
        first.answers = (0..first.answers.len() as u16).collect();
        std::mem::swap(&mut first.place, &mut second.place);
        second.merge_equal_nodes(first);
    }

    /// For each state, the places in a neighborhood where it is *active*, a bit each. A cell can change only if some
    /// state in its neighborhood is active where it lies. State 0 never is, and of the others as few as a greedy
    /// search finds. It adds what that cost to `work`. The last level must ask about the middle, as it does until the
    /// diagram is [reordered](Self::reorder).
    pub(crate) fn active_places(&self, work: &mut Work) -> [u16; 256] {
        let each = || self.0.iter().map(|level| 1 << level.place);
        let everywhere = each().sum();
        let mut active = [everywhere; 256];
        active[0] = 0;
        let most_work = *work + MOST_WORK_ON_ACTIVITY;
        // States that are passive everywhere go first, since no other choice is worth making one of them active.
        for places in [everywhere].into_iter().chain(each()) {
            for state in 1..self.0[0].states {
                let before = active[state];
                if before & places != 0 && *work < most_work {
                    active[state] &= !places;
                    if !self.is_still_without(&active, work) {
                        active[state] = before;
                    }
                }
            }
        }
        active
    }

    /// Whether each neighborhood that has no `active` state leaves its middle as it is.
    fn is_still_without(&self, active: &[u16; 256], work: &mut Work) -> bool {
        let (mut nodes, mut is_reached) = (vec![0], Vec::new());
        for (level, below) in self.0.iter().zip(&self.0[1..]) {
            is_reached.clear();
            is_reached.resize(below.nodes().len(), false);
            for state in (0..level.states).filter(|&state| active[state] >> level.place & 1 == 0) {
                nodes
                    .iter()
                    .for_each(|&node| is_reached[usize::from(level.answer(node, state))] = true);
                *work += 2 + nodes.len() as Work;
            }
            *work += WORK_PER_LOOK_UP + (level.states + is_reached.len()) as Work;
            nodes.clear();
            nodes.extend(
                (0..is_reached.len()).filter(|&node| is_reached[node]).map(|node| node as u16),
            );
        }
        self.0.last().is_some_and(|last| {
            let mut passive = (0..last.states).filter(|&state| active[state] >> MIDDLE & 1 == 0);
            passive.all(|state| {
                nodes.iter().all(|&node| usize::from(last.answer(node, state)) == state)
            })
        })
    }
}

impl Steps {
    /// The summary before any state is known.
    fn first_summary(&self) -> Vec<u64> {
        match self {
            Self::Table(matcher) => matcher.first_summary(),
            Self::Tree(decisions) => vec![decisions.root() as u64],
        }
    }

    /// Adds to `summary` that the neighbor at `place` is in `state`.
    fn narrow(&self, summary: &mut [u64], place: usize, state: State) {
        match self {
            Self::Table(matcher) => matcher.narrow(summary, place, state),
            Self::Tree(decisions) => {
                summary[0] = decisions.answer(summary[0] as usize, state) as u64
            }
        }
    }
}
