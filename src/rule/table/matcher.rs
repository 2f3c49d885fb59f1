//! The compiled form of a Golly `@TABLE`, which finds the first transition that matches a cell.
//!
//! A transition's *inputs* are the sets of states that it allows for the cell and for each
//! neighbor. Transitions are tested in *groups* of 64. For each group, input and state, a 64-bit
//! mask holds the transitions that allow that state at that input. The AND of the masks for a cell
//! and its neighbors gives the transitions that match, and its lowest set bit is the first match.
//!
//! A symmetry is applied by matching the neighbors in several orders. The transitions are not
//! copied, so a symmetry does not make the table larger. The symmetry `permute` allows too many
//! orders to try, so there the masks only select candidates, and each candidate is checked by
//! bipartite matching of neighbors to inputs.

use super::symmetry::TableSymmetry;
use crate::base::{Result, Work, out_of_memory, set_bit_indexes};
use crate::rule::{CENTER_INDEX, State, StateNeighborhood};

/// The work of looking up the center cell's mask in one group.
const GROUP_WORK: Work = 2;

/// The work of matching one group against the neighbors in one order.
const ORDER_WORK: Work = 8;

/// The work of checking one candidate by bipartite matching.
const CANDIDATE_WORK: Work = 100;

/// A set of cell states, with one bit for each of the 256.
#[derive(Clone, Copy)]
pub(super) struct StateSet([u64; 4]);

impl StateSet {
    pub(super) fn of(states: &[State]) -> Self {
        let mut set = Self([0; 4]);
        for &state in states {
            set.insert(state);
        }
        set
    }

    /// Adds `state`, and returns whether it was absent.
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
        (0..4).flat_map(move |word| {
            set_bit_indexes(self.0[word]).map(move |bit| 64 * word + bit as usize)
        })
    }
}

/// One transition of a table. A variable that must have the same value in several places has been
/// expanded, into one transition for each value.
pub(super) struct Transition {
    /// The states allowed for the cell and then for each neighbor, as indexes into
    /// [`Matcher::sets`]. Entries beyond the last neighbor are unused.
    pub(super) inputs: [u32; 9],
    /// The cell's next state if the inputs match.
    pub(super) result: State,
}

/// A compiled `@TABLE`.
pub(super) struct Matcher {
    /// The number of cell states.
    states: usize,
    /// The neighbors in the order in which a transition lists them, as indexes in a
    /// [`StateNeighborhood`].
    pub(super) neighbors: &'static [usize],
    symmetry: TableSymmetry,
    /// The sets of states that the transitions refer to.
    sets: Vec<StateSet>,
    transitions: Vec<Transition>,
    /// The masks, indexed by group, then input, then state. Under `permute`, the mask of every
    /// neighbor holds the transitions that allow the state for at least one neighbor.
    masks: Vec<u64>,
}

impl Matcher {
    /// Builds the masks for `transitions`. Fails if there is no memory for them.
    pub(super) fn new(
        states: usize,
        neighbors: &'static [usize],
        symmetry: TableSymmetry,
        sets: Vec<StateSet>,
        transitions: Vec<Transition>,
    ) -> Result<Self> {
        let inputs = neighbors.len() + 1;
        let mut masks = Vec::new();
        let length = transitions.len().div_ceil(64) * inputs * states;
        masks.try_reserve_exact(length).map_err(out_of_memory)?;
        masks.resize(length, 0);
        for (index, transition) in transitions.iter().enumerate() {
            let (group, bit) = (index / 64, index % 64);
            // Input 0 is the cell itself, and the rest are its neighbors.
            let mut allowed = transition.inputs.map(|set| sets[set as usize]);
            if matches!(symmetry, TableSymmetry::Permute) {
                let for_any_neighbor =
                    allowed[1..inputs].iter().copied().fold(StateSet::of(&[]), StateSet::union);
                allowed[1..].fill(for_any_neighbor);
            }
            for (input, set) in allowed[..inputs].iter().enumerate() {
                let mask_by_state = &mut masks[(group * inputs + input) * states..];
                for state in set.iter() {
                    mask_by_state[state] |= 1 << bit;
                }
            }
        }
        Ok(Self { states, neighbors, symmetry, sets, transitions, masks })
    }

    pub(super) fn states(&self) -> u16 {
        self.states as u16
    }

    /// Returns the number of bytes allocated.
    pub(super) fn bytes(&self) -> usize {
        self.sets.capacity() * size_of::<StateSet>()
            + self.transitions.capacity() * size_of::<Transition>()
            + size_of_val(&*self.masks)
    }

    /// Returns whether some transition takes a cell from state 0 to another state.
    pub(super) fn may_have_births(&self) -> bool {
        self.transitions.iter().any(|transition| {
            let [center, ..] = transition.inputs;
            self.sets[center as usize].contains(0) && transition.result != 0
        })
    }

    /// Returns the result of the first transition that matches, or the center cell's own state if
    /// none does. Adds the cost to `work`.
    pub(super) fn next_state(&self, around: &StateNeighborhood, work: &mut Work) -> State {
        let groups = self.masks.chunks_exact((self.neighbors.len() + 1) * self.states);
        for (masks, transitions) in groups.zip(self.transitions.chunks(64)) {
            // The transitions that allow the center cell's state.
            let center_mask = masks[usize::from(around[CENTER_INDEX])];
            *work += GROUP_WORK;
            if center_mask == 0 {
                continue;
            }
            // Returns the transitions that match when the neighbors are taken in `order`.
            let matching = |order: &[usize]| {
                let neighbors = masks[self.states..].chunks_exact(self.states).zip(order);
                neighbors.fold(center_mask, |all, (mask_by_state, &cell)| {
                    all & mask_by_state[usize::from(around[cell])]
                })
            };
            let first = match &self.symmetry {
                TableSymmetry::Orders(orders) => {
                    *work += ORDER_WORK * orders.len() as Work;
                    let in_any_order = orders.iter().fold(0, |any, order| any | matching(order));
                    set_bit_indexes(in_any_order).next()
                }
                TableSymmetry::Permute => {
                    set_bit_indexes(matching(self.neighbors)).find(|&index| {
                        *work += CANDIDATE_WORK;
                        self.matches_in_some_order(&transitions[index as usize], around)
                    })
                }
            };
            if let Some(index) = first {
                return transitions[index as usize].result;
            }
        }
        around[CENTER_INDEX]
    }

    /// Returns the summary for when no neighbor's state is known yet.
    ///
    /// A *summary* holds all that matters about the neighbors that are known so far. The `diagram`
    /// module builds a decision diagram from summaries. For each order of the neighbors and each
    /// group, a summary has a mask of the transitions that can still match. Under `permute` it is
    /// instead one `u64`, whose bytes are the known states in ascending order, with 0 for each
    /// unknown one.
    pub(super) fn initial_summary(&self) -> Vec<u64> {
        match &self.symmetry {
            TableSymmetry::Orders(orders) => {
                vec![u64::MAX; orders.len() * self.transitions.len().div_ceil(64)]
            }
            TableSymmetry::Permute => vec![0],
        }
    }

    /// Updates a [summary](Self::initial_summary) with the fact that the cell at index `position`
    /// is in `state`. A cell outside the table's neighborhood changes nothing.
    pub(super) fn update_summary(&self, summary: &mut [u64], position: usize, state: State) {
        match &self.symmetry {
            TableSymmetry::Orders(orders) => {
                let groups = self.masks.chunks_exact((self.neighbors.len() + 1) * self.states);
                for (order_index, order) in orders.iter().enumerate() {
                    let Some(neighbor) = order.iter().position(|&cell| cell == position) else {
                        // All orders have the same cells, so no other order has this one either.
                        return;
                    };
                    // Input 0 is the center cell.
                    let input = neighbor + 1;
                    let order_summary = &mut summary[order_index * groups.len()..];
                    for (matching, masks) in order_summary.iter_mut().zip(groups.clone()) {
                        *matching &= masks[input * self.states + usize::from(state)];
                    }
                }
            }
            TableSymmetry::Permute if self.neighbors.contains(&position) => {
                let mut states = summary[0].to_le_bytes();
                // The lowest byte is 0, because at least this neighbor was still unknown.
                states[0] = state;
                states.sort_unstable();
                summary[0] = u64::from_le_bytes(states);
            }
            TableSymmetry::Permute => {}
        }
    }

    /// Returns whether the neighbors can be assigned, one to one, to slots that allow their states.
    /// The *slots* are the inputs of `transition` other than the center cell.
    fn matches_in_some_order(&self, transition: &Transition, around: &StateNeighborhood) -> bool {
        let slots = &transition.inputs[1..=self.neighbors.len()];
        // For each neighbor, one bit for each slot, which is set if the slot allows its state.
        let mut allowed = [0; 8];
        for (allowed, &cell) in allowed.iter_mut().zip(self.neighbors) {
            let allows = |&set: &u32| u64::from(self.sets[set as usize].contains(around[cell]));
            *allowed = slots.iter().rev().fold(0, |all, set| all << 1 | allows(set));
        }
        let mut holders = [None; 8];
        (0..slots.len()).all(|neighbor| {
            let mut tried = 0;
            assign_slot(neighbor, &allowed, &mut holders, &mut tried)
        })
    }
}

/// Assigns `neighbor` to a slot that allows it and whose bit is not set in `tried`. Returns whether
/// it succeeded.
///
/// `holders` has the neighbor that is assigned to each slot. If a slot is taken, its neighbor is
/// reassigned recursively. This is the augmenting-path step of bipartite matching.
fn assign_slot(
    neighbor: usize,
    allowed: &[u64; 8],
    holders: &mut [Option<usize>; 8],
    tried: &mut u64,
) -> bool {
    while let Some(slot) = set_bit_indexes(allowed[neighbor] & !*tried).next() {
        *tried |= 1 << slot;
        if holders[slot as usize].is_none_or(|holder| assign_slot(holder, allowed, holders, tried))
        {
            holders[slot as usize] = Some(neighbor);
            return true;
        }
    }
    false
}
