//! Steps Generations, History and Super on windows that hold a plane for each bit of the state.
//!
//! The two-state kernel judges the live cells, and a few more operations keep the other states. It does what
//! [`Rule::next_state`] does for one cell, for 64 cells in each lane.

use crate::base::Work;
use crate::engine::kernel::{Job, Lanes, Program};
use crate::rule::{BOUNDARY, Family, Neighborhood, Rule, State, TwoStateRule, bit_at};

/// The planes of 256 states.
pub(super) const MOST_PLANES: usize = 8;

/// Row `r` of each lane's window, in one plane.
pub(super) type Window<L> = [L; 64];

pub(super) fn suits(rule: &Rule) -> bool {
    matches!(rule.family(), Family::Generations { .. } | Family::Marked { .. })
}

#[derive(Clone)]
pub(crate) struct PlaneKernel {
    last_state: u16,
    live: Program,
    /// Under History and Super, the cells that markings act on.
    neighbors: Option<Neighborhood>,
}

impl PlaneKernel {
    /// The rule must [suit](suits).
    pub(super) fn compile(rule: &Rule) -> Self {
        let (base, neighbors) = match *rule.family() {
            Family::Marked { base, neighbors, .. } => (base, Some(neighbors)),
            Family::Generations { base, .. } => (base, None),
            _ => (TwoStateRule::LIFE, None),
        };
        Self { last_state: rule.states() - 1, live: Program::compile(base.steps()), neighbors }
    }

    pub(super) fn planes(&self) -> usize {
        self.last_state.ilog2() as usize + 1
    }

    /// The number of planes that a pattern with no state above `highest` will ever need. Under History and Super,
    /// states 0 to 2 lead only to each other, and so do states 0 to 6.
    pub(super) fn planes_for(&self, highest: State) -> usize {
        match highest {
            ..=2 if self.neighbors.is_some() => 2,
            ..=BOUNDARY if self.neighbors.is_some() => 3,
            _ => self.planes(),
        }
    }

    /// What it costs to fill one window, advance it and read it back.
    pub(super) fn work(&self, generations: usize) -> Work {
        let planes = self.planes() as Work;
        200 + 100 * planes + generations as Work * (2 * self.live.work() + 10 * planes)
    }

    /// Advances the windows of all the planes. Each generation spoils one more cell all round their edge.
    #[inline(always)]
    pub(super) fn advance<L: Lanes>(&self, planes: &mut [Window<L>], generations: usize) {
        let words = bytemuck::must_cast_slice_mut(planes.as_flattened_mut());
        L::call(Advance { kernel: self, words, generations });
    }

    #[inline(always)]
    fn decay<L: Lanes>(&self, planes: &mut [Window<L>], generations: usize) {
        let zero = L::splat(0);
        let Some((lowest, higher)) = planes.split_first_mut() else { return };
        let (mut dying, mut verdicts) = ([zero; 64], [zero; 64]);
        for age in 0..generations {
            for row in age..64 - age {
                dying[row] = zero;
                for plane in &*higher {
                    dying[row] = dying[row].or(plane[row]);
                }
                verdicts[row] = lowest[row].and_not(dying[row]);
            }
            self.live.advance(&mut verdicts[age..64 - age], 1, false);
            for row in age + 1..63 - age {
                let lives = verdicts[row].and_not(dying[row]);
                // Every other cell that is not in state 0 gains one, unless it is in the last.
                let aging = lowest[row].or(dying[row]).and_not(lives);
                let mut is_last =
                    if self.last_state & 1 == 1 { aging.and(lowest[row]) } else { aging };
                for (bit, plane) in (1..).zip(&*higher) {
                    if self.last_state >> bit & 1 == 1 {
                        is_last = is_last.and(plane[row]);
                    }
                }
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

    /// Advances the first seven states, which are all of History and lead to no others under Super.
    #[inline(always)]
    fn history<L: Lanes>(&self, planes: &mut [Window<L>], generations: usize, near: Near<L>) {
        let [alive, twos, fours, ..] = planes else { return };
        let mut doomed = *twos;
        for row in 0..64 {
            doomed[row] = doomed[row].and(fours[row]);
        }
        near.spread(&mut doomed);
        for age in 0..generations {
            let mut verdicts = *alive;
            self.live.advance(&mut verdicts[age..64 - age], 1, false);
            for row in age + 1..63 - age {
                let (was, two, four) = (alive[row], twos[row], fours[row]);
                let lives = verdicts[row].and_not(two.and(four)).and_not(was.and(doomed[row]));
                let (born, died, marked) = (lives.and_not(was), was.and_not(lives), two.or(four));
                let changed = born.or(died);
                alive[row] = lives;
                twos[row] = two.and_not(changed).or(born.and(four)).or(died.and_not(marked));
                fours[row] = four.and_not(changed).or(died.and(marked));
            }
        }
    }

    /// Advances all the states of Super.
    #[inline(always)]
    fn colors<L: Lanes>(&self, planes: &mut [Window<L>; 5], generations: usize, near: Near<L>) {
        let mut seen = [[L::splat(0); 64]; KINDS];
        for age in 0..generations {
            for row in age..64 - age {
                for (seen, cells) in seen.iter_mut().zip(Row::of(planes, row).kinds()) {
                    seen[row] = cells;
                }
            }
            for seen in &mut seen {
                near.spread(&mut seen[age..64 - age]);
            }
            let mut verdicts = planes[0];
            self.live.advance(&mut verdicts[age..64 - age], 1, false);
            for row in age + 1..63 - age {
                let mut sees = [L::splat(0); KINDS];
                for (sees, seen) in sees.iter_mut().zip(&seen) {
                    *sees = seen[row];
                }
                let next = Row::of(planes, row).next(verdicts[row], sees);
                for (plane, cells) in planes.iter_mut().zip(next.0) {
                    plane[row] = cells;
                }
            }
        }
    }
}

/// The kernel is large, so tiles and leaves call one copy of it.
struct Advance<'a> {
    kernel: &'a PlaneKernel,
    words: &'a mut [u64],
    generations: usize,
}

impl Job for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { kernel, words, generations } = self;
        let planes = bytemuck::cast_slice_mut::<_, L>(words).as_chunks_mut::<64>().0;
        let Some(neighbors) = kernel.neighbors else { return kernel.decay(planes, generations) };
        let near = Near::new(neighbors);
        match planes.first_chunk_mut() {
            Some(planes) if has_states_of_super(planes) => kernel.colors(planes, generations, near),
            _ => kernel.history(planes, generations, near),
        }
    }
}

/// Whether any cell is in a state that History lacks.
#[inline(always)]
fn has_states_of_super<L: Lanes>([ones, twos, fours, eights, sixteens]: &[Window<L>; 5]) -> bool {
    let mut cells = L::splat(0);
    for row in 0..64 {
        cells =
            cells.or(ones[row].and(twos[row]).and(fours[row])).or(eights[row].or(sixteens[row]));
    }
    has_any(cells)
}

#[inline(always)]
fn has_any<L: Lanes>(cells: L) -> bool {
    cells.lanes().iter().any(|&row| row != 0)
}

/// Which diagonal neighbors a rule has, each as all ones or none. Every rule has the other four.
#[derive(Clone, Copy)]
struct Near<L> {
    north_west_and_south_east: L,
    north_east_and_south_west: L,
}

impl<L: Lanes> Near<L> {
    #[inline(always)]
    fn new(neighbors: Neighborhood) -> Self {
        let has = |dx| if neighbors & bit_at(dx, -1) != 0 { u64::MAX } else { 0 };
        Self {
            north_west_and_south_east: L::splat(has(-1)),
            north_east_and_south_west: L::splat(has(1)),
        }
    }

    /// Adds to some cells their neighbors. The first row and the last are spoiled.
    #[inline(always)]
    fn spread(self, rows: &mut [L]) {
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
            let (falling, rising) =
                (self.north_west_and_south_east, self.north_east_and_south_west);
            let to_the_west = own.or(above.and(falling)).or(below.and(rising));
            let to_the_east = own.or(above.and(rising)).or(below.and(falling));
            rows[index] = above.or(own).or(below).or(to_the_west.east(1)).or(to_the_east.west(1));
            above = own;
        }
    }
}

/// The number of kinds of cell that a cell under Super may need to find among its neighbors.
const KINDS: usize = 18;

/// One row of the five planes of Super.
#[derive(Clone, Copy)]
struct Row<L>([L; 5]);

impl<L: Lanes> Row<L> {
    #[inline(always)]
    fn of(planes: &[Window<L>; 5], row: usize) -> Self {
        Self([planes[0][row], planes[1][row], planes[2][row], planes[3][row], planes[4][row]])
    }

    /// The cells in `state`.
    #[inline(always)]
    fn is(self, state: State) -> L {
        let mut cells = L::splat(u64::MAX);
        for bit in 0..5 {
            let plane = self.0[bit];
            cells = if state >> bit & 1 == 1 { cells.and(plane) } else { cells.and_not(plane) };
        }
        cells
    }

    /// The cells in state 13 or higher.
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

    /// The cells of each kind, in the order that [`next`](Self::next) names them. The live states from 13 up
    /// are told apart by which of their four upper bits are set, and which are clear.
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

    /// The next states, given the two-state rule's verdict and the cells that are beside each kind.
    #[inline(always)]
    fn next(self, lives: L, sees: [L; KINDS]) -> Self {
        let [plain, three, boundary, seven, nine, eleven, labels @ .., _, _, _, _, _, _, _, _] =
            sees;
        let [fourteen, eighteen, twenty, twenty_two] = labels;
        let (set_bits, clear_bits) = sees[10..].split_at(4);
        let (alive, mut next) = (self.0[0], self);
        let high = set_bits[0].or(clear_bits[0]);
        let any_live = plain.or(three).or(seven).or(nine).or(eleven).or(high);

        // Each of these steps overrides those before it.
        next.set(self.is(14), 0);
        next.set(self.is(16).and(any_live.or(fourteen)), 14);
        next.set(self.is(18).and(twenty_two), 22);
        next.set(self.is(20).and(eighteen), 18);
        next.set(self.is(22).and(twenty), 20);
        next.set(self.is(24).and(any_live.or(fourteen).or(eighteen)), 18);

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

        let died = alive.and_not(lives.and_not(boundary));
        for (live, dead) in [(1, 2), (3, 4), (5, 4), (7, 8), (9, 10), (11, 12)] {
            next.set(died.and(self.is(live)), dead);
        }
        next.set(died.and(self.is_high()), 0);
        next.set(boundary.and(self.is_high().or(self.is(7)).or(self.is(8))), 0);
        next
    }
}
