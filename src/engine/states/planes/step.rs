//! A visit to some tiles, one in each lane. The two-state kernel judges the live cells, and a few more
//! operations keep the other states.

use super::seams::Seams;
use super::{Key, MARGIN, Plane, SIDE, Tiles, rect_of};
use crate::base::{AROUND, Rect, Work};
use crate::engine::kernel::{Job, Lanes, Program};
use crate::rule::{Family, Marking, Rule, RuleTable, TwoStateRule};

/// The planes of 256 states.
const MOST_PLANES: usize = 8;

const COLUMNS: u64 = (1 << SIDE) - 1;

/// Row `r` of each lane's window, in one plane.
type Window<L> = [L; 64];

pub(super) fn suits(rule: &Rule) -> bool {
    matches!(
        rule.family(),
        Family::Generations { .. } | Family::Marked { marking: Marking::History, .. }
    )
}

pub(super) struct Kernel {
    pub(super) planes: usize,
    last_state: u16,
    live: Program,
    /// Under History, finds the cells beside a boundary.
    beside: Option<Program>,
}

impl Kernel {
    pub(super) fn compile(rule: &Rule) -> Self {
        let (base, beside) = match *rule.family() {
            Family::Marked { base, neighbors, .. } => {
                (base, Some(RuleTable::from_fn(|cells| cells & neighbors != 0)))
            }
            Family::Generations { base, .. } => (base, None),
            _ => (TwoStateRule::LIFE, None),
        };
        let last_state = rule.states() - 1;
        Self {
            planes: last_state.ilog2() as usize + 1,
            last_state,
            live: Program::compile(base.steps()),
            beside: beside.map(|table| Program::compile([table; 2])),
        }
    }

    /// What one tile's visit costs.
    pub(super) fn work(&self, generations: usize) -> Work {
        let planes = self.planes as Work;
        200 + 100 * planes + generations as Work * (2 * self.live.work() + 10 * planes)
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
                    (plane[row], carry) =
                        (plane[row].xor(carry).and_not(is_last), carry.and(plane[row]));
                }
            }
        }
    }

    #[inline(always)]
    fn history<L: Lanes>(&self, planes: &mut [Window<L>], generations: usize, beside: &Program) {
        let [alive, twos, fours] = planes else { return };
        let (mut doomed, mut any) = (*alive, L::splat(0));
        for row in 0..64 {
            doomed[row] = twos[row].and(fours[row]);
            any = any.or(doomed[row]);
        }
        if any.lanes().iter().any(|&cells| cells != 0) {
            beside.advance(&mut doomed, 1, false);
        }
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
}

/// What a visit made of a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// The tiles whose windows have changed, a bit each in the order of [`AROUND`].
    pub(super) seen_by: u16,
    pub(super) was_empty: bool,
    pub(super) is_empty: bool,
}

pub(super) struct Visit<'a> {
    pub(super) tiles: &'a Tiles,
    pub(super) seams: &'a Seams,
    pub(super) kernel: &'a Kernel,
    pub(super) grid: Rect,
    pub(super) generations: usize,
    pub(super) keys: &'a [Key],
    pub(super) fresh: &'a mut [Plane],
    pub(super) outcomes: &'a mut [Outcome],
}

const NOTHING: &[Plane] = &[[0; SIDE]; MOST_PLANES];

impl Job for &mut Visit<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (kernel, mut windows) = (self.kernel, [[L::splat(0); 64]; MOST_PLANES]);
        let windows = &mut windows[..kernel.planes];
        for first in (0..self.keys.len()).step_by(L::COUNT) {
            let indexes = first..self.keys.len().min(first + L::COUNT);
            for index in indexes.clone() {
                self.gather(self.keys[index], index - first, windows);
            }
            match &kernel.beside {
                Some(beside) => kernel.history(windows, self.generations, beside),
                None => kernel.decay(windows, self.generations),
            }
            for index in indexes {
                self.outcomes[index] = self.scatter(index, index - first, windows);
            }
        }
    }
}

impl<'a> Visit<'a> {
    #[inline(always)]
    fn tile(&self, key: Key) -> &'a [Plane] {
        self.tiles.get(&key).map_or(NOTHING, Vec::as_slice)
    }

    #[inline(always)]
    fn gather<L: Lanes>(&self, key @ [x, y]: Key, lane: usize, windows: &mut [Window<L>]) {
        let near = AROUND.map(|(dx, dy)| self.tile([x + dx, y + dy]));
        for (bit, window) in windows.iter_mut().enumerate() {
            let mut rows = [0; 64];
            let mut join = |band: usize, from: usize, to: usize, length: usize| {
                let [west, own, east] =
                    [0, 1, 2].map(|column| &near[3 * band + column][bit][from..from + length]);
                for (index, row) in rows[to..to + length].iter_mut().enumerate() {
                    *row = west[index] >> (SIDE - MARGIN)
                        | own[index] << MARGIN
                        | east[index] << (SIDE + MARGIN);
                }
            };
            join(0, SIDE - MARGIN, 0, MARGIN);
            join(1, 0, MARGIN, SIDE);
            join(2, 0, MARGIN + SIDE, MARGIN);
            for (lanes, row) in window.iter_mut().zip(rows) {
                lanes.lanes_mut()[lane] = row;
            }
        }
        for seam in self.seams.of(key) {
            for (window, source) in windows.iter_mut().zip(self.tile(seam.source)) {
                for &[x, y, column, row] in &seam.cells {
                    window[usize::from(y)].lanes_mut()[lane] |=
                        (source[usize::from(row)] >> column & 1) << x;
                }
            }
        }
    }

    #[inline(always)]
    fn scatter<L: Lanes>(&mut self, index: usize, lane: usize, windows: &[Window<L>]) -> Outcome {
        let (old, rect) = (self.tile(self.keys[index]), rect_of(self.keys[index]));
        let (columns, rows) = self.grid.line_masks((rect.left().into(), rect.top().into()));
        let (mut changes, mut had, mut has) = ([0; SIDE], 0, 0);
        for ((window, fresh), old) in
            windows.iter().zip(&mut self.fresh[index * windows.len()..]).zip(old)
        {
            for row in 0..SIDE {
                fresh[row] = window[MARGIN + row].lanes()[lane];
            }
            for row in 0..SIDE {
                fresh[row] =
                    fresh[row] >> MARGIN & COLUMNS & columns & (rows >> row & 1).wrapping_neg();
                changes[row] |= fresh[row] ^ old[row];
                (had, has) = (had | old[row], has | fresh[row]);
            }
        }
        let bands = [&changes[..MARGIN], &changes[..], &changes[SIDE - MARGIN..]];
        let mut seen_by = 0;
        for (band, rows) in bands.into_iter().enumerate() {
            let cells = rows.iter().fold(0, |cells, row| cells | row);
            let sides = [cells << (64 - MARGIN), cells, cells >> (SIDE - MARGIN)];
            seen_by |= sides.iter().rev().fold(0, |bits, &side| bits << 1 | u16::from(side != 0))
                << (3 * band);
        }
        Outcome { seen_by, was_empty: had == 0, is_empty: has == 0 }
    }
}
