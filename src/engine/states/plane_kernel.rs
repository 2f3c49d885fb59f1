//! The vectorized step for three families of multi-state rules: Generations, History and Super. The
//! `planes` engine and HashLife share it.
//!
//! It works on *windows* of 64x64 cells, one in each vector lane. The states are stored as *bit
//! planes*: plane `n` holds bit `n` of every cell's state, with a `u64` for each row.
//!
//! Each of these rules is built on a two-state rule. The two-state kernel first finds which cells
//! that rule would make alive, and a few more bitwise operations then update all the planes. The
//! result must match [`Rule::next_state`], which handles one cell at a time and is easier to read.
//! The module `rule::marked` lists the states of History and Super.

use crate::base::Work;
use crate::engine::kernel::{KernelJob, Lanes, Program};
use crate::rule::{BOUNDARY, Family, Neighborhood, Rule, State, TwoStateRule, bit_at};

/// The number of planes that 256 states need.
pub(super) const MAX_PLANES: usize = 8;

/// The `odd` argument of the two-state kernel. The parity of the generation matters only under B0
/// (birth with no live neighbors), which these rules cannot have.
const ANY_PARITY: bool = false;

/// One plane of a window in each lane. Element `r` holds row `r` of all the windows.
pub(super) type PlaneWindow<L> = [L; 64];

/// Returns whether the kernel can run `rule`.
pub(super) fn supports(rule: &Rule) -> bool {
    matches!(rule.family(), Family::Generations { .. } | Family::Marked { .. })
}

/// A Generations, History or Super rule, compiled for bit planes.
#[derive(Clone)]
pub(crate) struct PlaneKernel {
    /// The rule's highest state.
    last_state: u16,
    /// The underlying two-state rule.
    two_state: Program,
    /// The neighborhood within which special states take effect under History and Super, such as
    /// state 6, the *boundary*, which kills its live neighbors. It is `None` under Generations.
    neighbors: Option<Neighborhood>,
}

impl PlaneKernel {
    /// Compiles `rule`, which the kernel must [support](supports).
    pub(super) fn compile(rule: &Rule) -> Self {
        let (base, neighbors) = match *rule.family() {
            Family::Marked { base, neighbors, .. } => (base, Some(neighbors)),
            Family::Generations { base, .. } => (base, None),
            // The caller has ruled out every other family.
            _ => (TwoStateRule::LIFE, None),
        };
        Self {
            last_state: rule.states() - 1,
            two_state: Program::compile(base.step_tables()),
            neighbors,
        }
    }

    /// Returns the number of planes needed to hold every state of the rule.
    pub(super) fn planes(&self) -> usize {
        self.last_state.ilog2() as usize + 1
    }

    /// Returns the number of planes that a pattern will ever need if it has no state above
    /// `highest`. Under History and Super, states 0 to 2 lead only to each other, and so do states
    /// 0 to 6.
    pub(super) fn planes_for(&self, highest: State) -> usize {
        let is_history_or_super = self.neighbors.is_some();
        match highest {
            ..=2 if is_history_or_super => 2,
            ..=BOUNDARY if is_history_or_super => 3,
            _ => self.planes(),
        }
    }

    /// Estimates the work of filling one window, advancing it by `generations` and reading it back.
    pub(super) fn work(&self, generations: usize) -> Work {
        let planes = self.planes() as Work;
        let to_fill_and_read = 200 + 100 * planes;
        let per_generation = 2 * self.two_state.work() + 10 * planes;
        to_fill_and_read + generations as Work * per_generation
    }

    /// Advances the windows by `generations`. Each generation makes one more ring of cells at their
    /// edges invalid.
    #[inline(always)]
    pub(super) fn advance<L: Lanes>(&self, planes: &mut [PlaneWindow<L>], generations: usize) {
        let words = bytemuck::must_cast_slice_mut(planes.as_flattened_mut());
        L::call(AdvanceJob { kernel: self, words, generations });
    }

    /// Advances under a Generations rule. A cell in state 1 is alive. If it does not survive, it is
    /// *dying*: it counts up through the higher states, one per generation, and then returns to 0.
    #[inline(always)]
    fn advance_generations_rule<L: Lanes>(
        &self,
        planes: &mut [PlaneWindow<L>],
        generations: usize,
    ) {
        let zero = L::splat(0);
        let Some((lowest, higher)) = planes.split_first_mut() else { return };
        let mut dying = [zero; 64];
        let mut two_state_next = [zero; 64];
        for generation in 0..generations {
            // Any cell above state 1 is dying, and only the cells in state 1 go to the two-state
            // kernel. Each generation has one valid row fewer at the top and at the bottom.
            for row in generation..64 - generation {
                dying[row] = zero;
                for plane in &*higher {
                    dying[row] = dying[row].or(plane[row]);
                }
                two_state_next[row] = lowest[row].and_not(dying[row]);
            }
            self.two_state.advance(&mut two_state_next[generation..64 - generation], 1, ANY_PARITY);
            for row in generation + 1..63 - generation {
                let lives = two_state_next[row].and_not(dying[row]);
                // A nonzero cell that does not live moves up one state, or from the last state to
                // 0.
                let aging = lowest[row].or(dying[row]).and_not(lives);
                // Find the aging cells that are in the last state. No state is higher, so it is
                // enough to test the bits that are set in `last_state`.
                let mut is_last =
                    if self.last_state & 1 == 1 { aging.and(lowest[row]) } else { aging };
                for (bit, plane) in (1..).zip(&*higher) {
                    if self.last_state >> bit & 1 == 1 {
                        is_last = is_last.and(plane[row]);
                    }
                }
                // Add 1 to the aging cells, carrying from each plane to the next.
                let mut carry = aging.and(lowest[row]);
                lowest[row] = lowest[row].xor(aging).and_not(is_last).or(lives);
                for plane in &mut *higher {
                    let next_carry = carry.and(plane[row]);
                    plane[row] = plane[row].xor(carry).and_not(is_last);
                    carry = next_carry;
                }
            }
        }
    }

    /// Advances cells in states 0 to 6. These are all the states of History, and under Super they
    /// lead to no others.
    #[inline(always)]
    fn advance_history<L: Lanes>(
        &self,
        planes: &mut [PlaneWindow<L>],
        generations: usize,
        masks: NeighborMasks<L>,
    ) {
        // The planes for the state's bits of value 1, 2 and 4. The odd states are the live ones.
        let [alive, twos, fours, ..] = planes else { return };
        // Find the cells next to a boundary (state 6), which kills them. Boundaries never change.
        let mut near_boundary = *twos;
        for row in 0..64 {
            near_boundary[row] = near_boundary[row].and(fours[row]);
        }
        masks.dilate(&mut near_boundary);
        for generation in 0..generations {
            let mut two_state_next = *alive;
            self.two_state.advance(&mut two_state_next[generation..64 - generation], 1, ANY_PARITY);
            for row in generation + 1..63 - generation {
                let was_alive = alive[row];
                let two = twos[row];
                let four = fours[row];
                // A boundary is never born, and a live cell next to one dies.
                let lives = two_state_next[row]
                    .and_not(two.and(four))
                    .and_not(was_alive.and(near_boundary[row]));
                let born = lives.and_not(was_alive);
                let died = was_alive.and_not(lives);
                // Of the live cells, those in state 3 or 5.
                let marked = two.or(four);
                let changed = born.or(died);
                alive[row] = lives;
                // A birth turns 4 into 3, and 0 or 2 into 1. A death turns 1 into 2, and 3 or 5
                // into 4.
                twos[row] = two.and_not(changed).or(born.and(four)).or(died.and_not(marked));
                fours[row] = four.and_not(changed).or(died.and(marked));
            }
        }
    }

    /// Advances cells in any of the 26 states of Super.
    #[inline(always)]
    fn advance_super<L: Lanes>(
        &self,
        planes: &mut [PlaneWindow<L>; 5],
        generations: usize,
        masks: NeighborMasks<L>,
    ) {
        // For each kind of cell in `SuperRow::kinds`, the cells that are of that kind or next to
        // one.
        let mut near_kind = [[L::splat(0); 64]; KINDS];
        for generation in 0..generations {
            for row in generation..64 - generation {
                for (window, cells) in near_kind.iter_mut().zip(SuperRow::of(planes, row).kinds()) {
                    window[row] = cells;
                }
            }
            for window in &mut near_kind {
                masks.dilate(&mut window[generation..64 - generation]);
            }
            let mut two_state_next = planes[0];
            self.two_state.advance(&mut two_state_next[generation..64 - generation], 1, ANY_PARITY);
            for row in generation + 1..63 - generation {
                let mut is_near = [L::splat(0); KINDS];
                for (cells, window) in is_near.iter_mut().zip(&near_kind) {
                    *cells = window[row];
                }
                let SuperRow(next) = SuperRow::of(planes, row).next(two_state_next[row], is_near);
                for (plane, cells) in planes.iter_mut().zip(next) {
                    plane[row] = cells;
                }
            }
        }
    }
}

/// The body of [`PlaneKernel::advance`]. The code is large, so running it as a job lets tiles and
/// HashLife leaves share one copy instead of each inlining it.
struct AdvanceJob<'a> {
    kernel: &'a PlaneKernel,
    /// The windows of all the planes, as plain words.
    words: &'a mut [u64],
    generations: usize,
}

impl KernelJob for AdvanceJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { kernel, words, generations } = self;
        let planes = bytemuck::cast_slice_mut::<_, L>(words).as_chunks_mut::<64>().0;
        let Some(neighbors) = kernel.neighbors else {
            return kernel.advance_generations_rule(planes, generations);
        };
        let masks = NeighborMasks::new(neighbors);
        // Super's states need five planes. A pattern that is stored in fewer cannot have a state
        // that History lacks.
        match planes.first_chunk_mut() {
            Some(planes) if has_super_only_states(planes) => {
                kernel.advance_super(planes, generations, masks)
            }
            _ => kernel.advance_history(planes, generations, masks),
        }
    }
}

/// Returns whether any cell is above state 6, which is the last state of History.
#[inline(always)]
fn has_super_only_states<L: Lanes>(
    [ones, twos, fours, eights, sixteens]: &[PlaneWindow<L>; 5],
) -> bool {
    let mut cells = L::splat(0);
    for row in 0..64 {
        let in_state_7 = ones[row].and(twos[row]).and(fours[row]);
        let above_state_7 = eights[row].or(sixteens[row]);
        cells = cells.or(in_state_7).or(above_state_7);
    }
    has_any(cells)
}

/// Returns whether any lane has a bit set.
#[inline(always)]
fn has_any<L: Lanes>(cells: L) -> bool {
    cells.lanes().iter().any(|&row| row != 0)
}

/// Says which diagonal neighbors a rule has. Each mask is all ones or all zeros. Every rule has the
/// four orthogonal neighbors.
#[derive(Clone, Copy)]
struct NeighborMasks<L> {
    north_west_and_south_east: L,
    north_east_and_south_west: L,
}

impl<L: Lanes> NeighborMasks<L> {
    #[inline(always)]
    fn new(neighbors: Neighborhood) -> Self {
        // A neighborhood that includes an upper corner also includes the opposite lower one.
        let has_upper_corner = |dx| if neighbors & bit_at(dx, -1) != 0 { u64::MAX } else { 0 };
        Self {
            north_west_and_south_east: L::splat(has_upper_corner(-1)),
            north_east_and_south_west: L::splat(has_upper_corner(1)),
        }
    }

    /// Grows the set of cells in `rows` to include all their neighbors. The first and last rows are
    /// not updated, and so become invalid.
    #[inline(always)]
    fn dilate(self, rows: &mut [L]) {
        let mut all = L::splat(0);
        for &row in &*rows {
            all = all.or(row);
        }
        if !has_any(all) {
            return;
        }
        let mut above = rows[0];
        for index in 1..rows.len() - 1 {
            let (own, below) = (rows[index], rows[index + 1]);
            let nw_se = self.north_west_and_south_east;
            let ne_sw = self.north_east_and_south_west;
            // The cells of the three rows that spread one column east, and those that spread one
            // column west.
            let from_west = own.or(above.and(nw_se)).or(below.and(ne_sw));
            let from_east = own.or(above.and(ne_sw)).or(below.and(nw_se));
            rows[index] =
                above.or(own).or(below).or(from_west.shifted_east(1)).or(from_east.shifted_west(1));
            above = own;
        }
    }
}

/// The number of kinds of neighbor that can affect a cell under Super. [`SuperRow::kinds`] lists
/// them.
const KINDS: usize = 18;

/// One row of cells under Super, as five bit planes starting with the lowest.
#[derive(Clone, Copy)]
struct SuperRow<L>([L; 5]);

impl<L: Lanes> SuperRow<L> {
    /// Reads row number `row` from the planes.
    #[inline(always)]
    fn of(planes: &[PlaneWindow<L>; 5], row: usize) -> Self {
        Self([planes[0][row], planes[1][row], planes[2][row], planes[3][row], planes[4][row]])
    }

    /// Returns the cells in `state`.
    #[inline(always)]
    fn is(self, state: State) -> L {
        let mut cells = L::splat(u64::MAX);
        for bit in 0..5 {
            let plane = self.0[bit];
            cells = if state >> bit & 1 == 1 { cells.and(plane) } else { cells.and_not(plane) };
        }
        cells
    }

    /// Returns the cells in state 13 or higher.
    #[inline(always)]
    fn is_high(self) -> L {
        let [ones, twos, fours, eights, sixteens] = self.0;
        sixteens.or(eights.and(fours).and(twos.or(ones)))
    }

    /// Puts `cells` in `state`.
    #[inline(always)]
    fn set(&mut self, cells: L, state: State) {
        for bit in 0..5 {
            let plane = self.0[bit];
            self.0[bit] =
                if state >> bit & 1 == 1 { plane.or(cells) } else { plane.and_not(cells) };
        }
    }

    /// Returns the cells of each kind, in the order in which [`next`](Self::next) unpacks them.
    ///
    /// The last eight kinds describe the *high colors*, which are the live states from 13 up: for
    /// each of the four upper bits, the cells that have it set, and then those that have it clear.
    /// That is enough to detect whether a cell's neighbors have just one high color, and which.
    #[inline(always)]
    fn kinds(self) -> [L; KINDS] {
        let [alive, twos, fours, eights, sixteens] = self.0;
        let high = alive.and(self.is_high());
        [
            self.is(1).or(self.is(5)),
            self.is(3),
            self.is(BOUNDARY),
            self.is(7),
            self.is(9),
            self.is(11),
            self.is(14),
            self.is(18),
            self.is(20),
            self.is(22),
            high.and(twos),
            high.and(fours),
            high.and(eights),
            high.and(sixteens),
            high.and_not(twos),
            high.and_not(fours),
            high.and_not(eights),
            high.and_not(sixteens),
        ]
    }

    /// Returns the next states of the row. `lives` has the cells that the two-state rule would make
    /// alive. For each of the [kinds](Self::kinds), `is_near` has the cells that are of that kind
    /// or next to one.
    #[inline(always)]
    fn next(self, lives: L, is_near: [L; KINDS]) -> Self {
        let [near_1_or_5, near_3, near_boundary, near_7, near_9, near_11, others @ ..] = is_near;
        let [near_14, near_18, near_20, near_22, high_color_bits @ ..] = others;
        let (near_bit_set, near_bit_clear) = high_color_bits.split_at(4);
        let [alive, ..] = self.0;
        let mut next = self;
        // Any one bit is either set or clear in each high color, so these two kinds cover them all.
        let near_high = near_bit_set[0].or(near_bit_clear[0]);
        let near_live = near_1_or_5.or(near_3).or(near_7).or(near_9).or(near_11).or(near_high);

        // Each call of `set` overrides the earlier ones. First come the labels, which are the even
        // states from 14 up.
        next.set(self.is(14), 0);
        next.set(self.is(16).and(near_live.or(near_14)), 14);
        next.set(self.is(18).and(near_22), 22);
        next.set(self.is(20).and(near_18), 18);
        next.set(self.is(22).and(near_20), 20);
        next.set(self.is(24).and(near_live.or(near_14).or(near_18)), 18);

        // A newborn cell takes its color from its live neighbors if they agree, and is otherwise in
        // state 1 or 13. The low colors are 9 and 11. A birth on a mark (state 4 or 8) keeps the
        // mark.
        let born = lives.and_not(alive).and_not(self.is(BOUNDARY));
        let may_get_color = born.and_not(near_1_or_5);
        let may_get_low_color = may_get_color.and_not(near_3.or(near_high));
        let may_get_high_color = may_get_color.and_not(near_9.or(near_11));
        // The neighbors are mixed if one is in state 7, or if their high colors differ in a bit.
        let mut is_mixed = near_7;
        for (&set, &clear) in near_bit_set.iter().zip(near_bit_clear) {
            is_mixed = is_mixed.or(set.and(clear));
        }
        let gets_high_color = may_get_high_color.and(near_high).and_not(is_mixed);
        next.set(born, 1);
        next.set(may_get_low_color.and(near_9).and_not(near_11), 9);
        next.set(may_get_low_color.and(near_11).and_not(near_9), 11);
        next.set(may_get_high_color.and(is_mixed).and_not(near_3), 13);
        // These cells are in state 1 so far, and get the four upper bits of their neighbors' color.
        for (plane, &set) in next.0[1..].iter_mut().zip(near_bit_set) {
            *plane = plane.or(gets_high_color.and(set));
        }
        next.set(born.and(self.is(4)), 3);
        next.set(born.and(self.is(8)), 7);

        // A cell that dies leaves a trail state, unless it has a high color. A boundary erases its
        // neighbors in states 7, 8 and 13 up.
        let died = alive.and_not(lives.and_not(near_boundary));
        for (live, dead) in [(1, 2), (3, 4), (5, 4), (7, 8), (9, 10), (11, 12)] {
            next.set(died.and(self.is(live)), dead);
        }
        next.set(died.and(self.is_high()), 0);
        next.set(near_boundary.and(self.is_high().or(self.is(7)).or(self.is(8))), 0);
        next
    }
}
