//! The vectorized step for Generations, History and Super rules, which the `planes` engine and
//! HashLife share.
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
    /// The neighborhood within which special states, such as the boundary, take effect under
    /// History and Super. It is `None` under Generations.
    neighbors: Option<Neighborhood>,
}

impl PlaneKernel {
    /// Compiles `rule`, which the kernel must [support](supports).
    pub(super) fn compile(rule: &Rule) -> Self {
        let (base, neighbors) = match *rule.family() {
            Family::Marked { base, neighbors, .. } => (base, Some(neighbors)),
            Family::Generations { base, .. } => (base, None),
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
        match highest {
            ..=2 if self.neighbors.is_some() => 2,
            ..=BOUNDARY if self.neighbors.is_some() => 3,
            _ => self.planes(),
        }
    }

    /// Estimates the work of filling one window, advancing it by `generations` and reading it back.
    pub(super) fn work(&self, generations: usize) -> Work {
        let planes = self.planes() as Work;
        200 + 100 * planes + generations as Work * (2 * self.two_state.work() + 10 * planes)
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
            for row in generation..64 - generation {
                dying[row] = zero;
                for plane in &*higher {
                    dying[row] = dying[row].or(plane[row]);
                }
                two_state_next[row] = lowest[row].and_not(dying[row]);
            }
            self.two_state.advance(&mut two_state_next[generation..64 - generation], 1, false);
            for row in generation + 1..63 - generation {
                let lives = two_state_next[row].and_not(dying[row]);
                // Every other nonzero cell moves up one state, or from the last state to 0.
                let aging = lowest[row].or(dying[row]).and_not(lives);
                // No state exceeds the last, so only the bits that are set in the last need
                // testing.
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
        let [alive, twos, fours, ..] = planes else { return };
        // Find the cells next to a boundary (state 6), which kills them. Boundaries never change.
        let mut near_boundary = *twos;
        for row in 0..64 {
            near_boundary[row] = near_boundary[row].and(fours[row]);
        }
        masks.dilate(&mut near_boundary);
        for generation in 0..generations {
            let mut two_state_next = *alive;
            self.two_state.advance(&mut two_state_next[generation..64 - generation], 1, false);
            for row in generation + 1..63 - generation {
                let was_alive = alive[row];
                let two = twos[row];
                let four = fours[row];
                let lives = two_state_next[row]
                    .and_not(two.and(four))
                    .and_not(was_alive.and(near_boundary[row]));
                let born = lives.and_not(was_alive);
                let died = was_alive.and_not(lives);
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
                for (near_kind, cells) in
                    near_kind.iter_mut().zip(SuperRow::of(planes, row).kinds())
                {
                    near_kind[row] = cells;
                }
            }
            for near_kind in &mut near_kind {
                masks.dilate(&mut near_kind[generation..64 - generation]);
            }
            let mut two_state_next = planes[0];
            self.two_state.advance(&mut two_state_next[generation..64 - generation], 1, false);
            for row in generation + 1..63 - generation {
                let mut is_near = [L::splat(0); KINDS];
                for (is_near, near_kind) in is_near.iter_mut().zip(&near_kind) {
                    *is_near = near_kind[row];
                }
                let next = SuperRow::of(planes, row).next(two_state_next[row], is_near);
                for (plane, cells) in planes.iter_mut().zip(next.0) {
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
        cells =
            cells.or(ones[row].and(twos[row]).and(fours[row])).or(eights[row].or(sixteens[row]));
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
        let has = |dx| if neighbors & bit_at(dx, -1) != 0 { u64::MAX } else { 0 };
        Self {
            north_west_and_south_east: L::splat(has(-1)),
            north_east_and_south_west: L::splat(has(1)),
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
            let falling = self.north_west_and_south_east;
            let rising = self.north_east_and_south_west;
            let to_the_west = own.or(above.and(falling)).or(below.and(rising));
            let to_the_east = own.or(above.and(rising)).or(below.and(falling));
            rows[index] = above.or(own).or(below).or(to_the_west.east(1)).or(to_the_east.west(1));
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
        let [plain, three, boundary, seven, nine, eleven, labels @ .., _, _, _, _, _, _, _, _] =
            is_near;
        let [fourteen, eighteen, twenty, twenty_two] = labels;
        let (set_bits, clear_bits) = is_near[10..].split_at(4);
        let alive = self.0[0];
        let mut next = self;
        let high = set_bits[0].or(clear_bits[0]);
        let any_live = plain.or(three).or(seven).or(nine).or(eleven).or(high);

        // Each call of `set` overrides the earlier ones. First come the labels, which are the even
        // states from 14 up.
        next.set(self.is(14), 0);
        next.set(self.is(16).and(any_live.or(fourteen)), 14);
        next.set(self.is(18).and(twenty_two), 22);
        next.set(self.is(20).and(eighteen), 18);
        next.set(self.is(22).and(twenty), 20);
        next.set(self.is(24).and(any_live.or(fourteen).or(eighteen)), 18);

        // A newborn cell takes its color from its live neighbors if they agree, and is otherwise in
        // state 1 or 13. A birth on a mark (state 4 or 8) keeps the mark.
        let born = lives.and_not(alive).and_not(self.is(BOUNDARY));
        let of_colors = born.and_not(plain);
        let of_low_colors = of_colors.and_not(three.or(high));
        let of_high_colors = of_colors.and_not(nine.or(eleven));
        let mut is_mixed = seven;
        for (&set, &clear) in set_bits.iter().zip(clear_bits) {
            is_mixed = is_mixed.or(set.and(clear));
        }
        let of_one_high_color = of_high_colors.and(high).and_not(is_mixed);
        next.set(born, 1);
        next.set(of_low_colors.and(nine).and_not(eleven), 9);
        next.set(of_low_colors.and(eleven).and_not(nine), 11);
        next.set(of_high_colors.and(is_mixed).and_not(three), 13);
        for (plane, &set) in next.0[1..].iter_mut().zip(set_bits) {
            *plane = plane.or(of_one_high_color.and(set));
        }
        next.set(born.and(self.is(4)), 3);
        next.set(born.and(self.is(8)), 7);

        // A cell that dies leaves a trail state, unless it has a high color. A boundary erases its
        // neighbors in states 7, 8 and 13 up.
        let died = alive.and_not(lives.and_not(boundary));
        for (live, dead) in [(1, 2), (3, 4), (5, 4), (7, 8), (9, 10), (11, 12)] {
            next.set(died.and(self.is(live)), dead);
        }
        next.set(died.and(self.is_high()), 0);
        next.set(boundary.and(self.is_high().or(self.is(7)).or(self.is(8))), 0);
        next
    }
}
