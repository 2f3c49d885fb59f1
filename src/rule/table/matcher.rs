//! Finds the first transition that matches a cell, 64 transitions at a time.
//!
//! A symmetry turns the neighbors, not the transitions, so it adds nothing to a table's size.

use super::symmetry::Symmetry;
use crate::base::{Result, Work, ones, out_of_memory};
use crate::rule::{Around, MIDDLE, State};

#[derive(Clone, Copy)]
pub(super) struct StateSet([u64; 4]);

impl StateSet {
    pub(super) fn of(states: &[State]) -> Self {
        let mut set = Self([0; 4]);
        states.iter().for_each(|&state| _ = set.insert(state));
        set
    }

    /// Returns whether it is new.
    pub(super) fn insert(&mut self, state: State) -> bool {
        let is_new = !self.contains(state);
        self.0[usize::from(state / 64)] |= 1 << (state % 64);
        is_new
    }

    fn contains(&self, state: State) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        (0..4).flat_map(move |word| ones(self.0[word]).map(move |bit| 64 * word + bit as usize))
    }
}

pub(super) struct Transition {
    /// The set that the cell must be in, and then those of its neighbors.
    pub(super) inputs: [u32; 9],
    pub(super) result: State,
}

pub(super) struct Matcher {
    states: usize,
    pub(super) neighbors: &'static [usize],
    symmetry: Symmetry,
    sets: Vec<StateSet>,
    transitions: Vec<Transition>,
    /// For each 64 transitions, each input and each state: those that allow it there. Under
    /// `permute`, those that allow it of any neighbor.
    allowing: Vec<u64>,
}

impl Matcher {
    pub(super) fn new(
        states: usize,
        neighbors: &'static [usize],
        symmetry: Symmetry,
        sets: Vec<StateSet>,
        transitions: Vec<Transition>,
    ) -> Result<Self> {
        let (inputs, mut allowing) = (neighbors.len() + 1, Vec::new());
        let length = transitions.len().div_ceil(64) * inputs * states;
        allowing.try_reserve_exact(length).map_err(out_of_memory)?;
        allowing.resize(length, 0);
        for (index, transition) in transitions.iter().enumerate() {
            let mut allowed = transition.inputs.map(|set| sets[set as usize]);
            if matches!(symmetry, Symmetry::Permute) {
                let any =
                    allowed[1..inputs].iter().copied().fold(StateSet::of(&[]), StateSet::union);
                allowed[1..].fill(any);
            }
            for (input, set) in allowed[..inputs].iter().enumerate() {
                let words = &mut allowing[(index / 64 * inputs + input) * states..];
                set.iter().for_each(|state| words[state] |= 1 << (index % 64));
            }
        }
        Ok(Self { states, neighbors, symmetry, sets, transitions, allowing })
    }

    pub(super) fn states(&self) -> u16 {
        self.states as u16
    }

    pub(super) fn bytes(&self) -> usize {
        self.sets.capacity() * size_of::<StateSet>()
            + self.transitions.capacity() * size_of::<Transition>()
            + size_of_val(&*self.allowing)
    }

    pub(super) fn may_have_births(&self) -> bool {
        let takes_zero = |it: &Transition| self.sets[it.inputs[0] as usize].contains(0);
        self.transitions.iter().any(|it| takes_zero(it) && it.result != 0)
    }

    pub(super) fn next_state(&self, around: &Around, work: &mut Work) -> State {
        let groups = self.allowing.chunks_exact((self.neighbors.len() + 1) * self.states);
        for (allowing, transitions) in groups.zip(self.transitions.chunks(64)) {
            let own = allowing[usize::from(around[MIDDLE])];
            *work += 2;
            if own == 0 {
                continue;
            }
            let matching = |order: &[usize]| {
                let words = allowing[self.states..].chunks_exact(self.states).zip(order);
                words.fold(own, |all, (words, &cell)| all & words[usize::from(around[cell])])
            };
            let first = match &self.symmetry {
                Symmetry::Orders(orders) => {
                    *work += 8 * orders.len() as Work;
                    ones(orders.iter().fold(0, |any, order| any | matching(order))).next()
                }
                Symmetry::Permute => ones(matching(self.neighbors)).find(|&index| {
                    *work += 100;
                    self.matches_in_some_order(&transitions[index as usize], around)
                }),
            };
            if let Some(index) = first {
                return transitions[index as usize].result;
            }
        }
        around[MIDDLE]
    }

    /// What matters of a cell's neighbors while none is known. For each order of them it is the transitions that
    /// may match, a bit each. Under `permute` it is the bytes of the known states, from the lowest.
    pub(super) fn first_summary(&self) -> Vec<u64> {
        match &self.symmetry {
            Symmetry::Orders(orders) => {
                vec![u64::MAX; orders.len() * self.transitions.len().div_ceil(64)]
            }
            Symmetry::Permute => vec![0],
        }
    }

    /// Adds to a [summary](Self::first_summary) that the neighbor at `place` is in `state`.
    pub(super) fn narrow(&self, summary: &mut [u64], place: usize, state: State) {
        match &self.symmetry {
            Symmetry::Orders(orders) => {
                let groups = self.allowing.chunks_exact((self.neighbors.len() + 1) * self.states);
                for (first, order) in orders.iter().enumerate() {
                    let Some(input) = order.iter().position(|&it| it == place) else { return };
                    for (matching, allowing) in
                        summary[first * groups.len()..].iter_mut().zip(groups.clone())
                    {
                        *matching &= allowing[(input + 1) * self.states + usize::from(state)];
                    }
                }
            }
            Symmetry::Permute if self.neighbors.contains(&place) => {
                let mut states = summary[0].to_le_bytes();
                states[0] = state;
                states.sort_unstable();
                summary[0] = u64::from_le_bytes(states);
            }
            Symmetry::Permute => {}
        }
    }

    /// Whether each neighbor can be given an input of its own that allows it.
    fn matches_in_some_order(&self, transition: &Transition, around: &Around) -> bool {
        let inputs = &transition.inputs[1..=self.neighbors.len()];
        let mut allowed = [0; 8];
        for (allowed, &cell) in allowed.iter_mut().zip(self.neighbors) {
            let allows = |&set: &u32| u64::from(self.sets[set as usize].contains(around[cell]));
            *allowed = inputs.iter().rev().fold(0, |all, set| all << 1 | allows(set));
        }
        let mut holders = [None; 8];
        (0..inputs.len()).all(|neighbor| seat(neighbor, &allowed, &mut holders, &mut 0))
    }
}

/// Gives `neighbor` an input that has not been `tried`, if need be by moving its holder to another.
fn seat(
    neighbor: usize,
    allowed: &[u64; 8],
    holders: &mut [Option<usize>; 8],
    tried: &mut u64,
) -> bool {
    while let Some(input) = ones(allowed[neighbor] & !*tried).next() {
        *tried |= 1 << input;
        if holders[input as usize].is_none_or(|holder| seat(holder, allowed, holders, tried)) {
            holders[input as usize] = Some(neighbor);
            return true;
        }
    }
    false
}
