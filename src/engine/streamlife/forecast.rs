//! Whether StreamLife would do better than a HashLife that is running.
//!
//! It costs two or three times as much wherever it proves nothing. So it pays only if most of the new
//! squares are ships alone, and HashLife will not soon have learned them: either many go both ways, or the
//! run is over before HashLife gains from learning them.

use super::heading::{HEADINGS, PERIOD};
use super::sort::steady;
use crate::base::hash_of;
use crate::engine::hashlife::bit_leaf::{self, BASE_LEVEL};
use crate::engine::hashlife::{Jumper, Recent};
use crate::engine::kernel::{Job, Lanes, Stack, sound_columns};
use crate::pattern::tree::{EMPTY, Quarters};

/// The squares that are looked at, and the windows of each.
const SQUARES: usize = 100;
const WINDOWS: usize = 8;

/// The rows and columns of a window whose cells can be judged after a period.
const SOUND: std::ops::Range<usize> = 8..56;

/// The share of new squares that must be seen to go both ways, which is about half of the true share.
/// Streams that a pattern starts with are mostly tapes. Those that it makes are mostly periodic, and
/// HashLife learns them in the end.
const GIVEN_STREAMS: f64 = 0.12;
const GROWN_STREAMS: f64 = 0.45;

/// A first jump may be a long one. Once it has made the store this many times as large, it is at work on
/// what the pattern has made.
const GROWN: usize = 12;

/// A run is short if its generations are at most this share of the pattern's width. Few ships then reach the
/// end of their streams, so there is little else to compute.
const SHORT_RUN: f64 = 1.0 / 128.0;

pub(crate) fn has_passing_streams(tree: &mut Jumper, is_on_first_jump: bool) -> bool {
    let Some(recent) = tree.recent(SQUARES) else { return false };
    let [ships, both_ways] = recent.isa.run(CountPassing(&recent));
    let are_streams_given = is_on_first_jump && recent.growth < GROWN;
    let both_ways_enough = match are_streams_given {
        true if recent.goal_for_width <= SHORT_RUN => 0.0,
        true => GIVEN_STREAMS,
        false => GROWN_STREAMS,
    };
    let seen = recent.squares.len().max(SQUARES / 2);
    3 * ships >= 2 * seen && both_ways as f64 >= both_ways_enough * seen as f64
}

/// Counts the squares that are ships alone and those of them that go both ways, by a few windows each.
struct CountPassing<'a>(&'a Recent<'a>);

impl CountPassing<'_> {
    /// One of a square's windows that has cells, by a path that `seed` picks.
    fn window(&self, (level, id): (u32, u32), seed: usize) -> Quarters {
        let store = self.0.store;
        let base = (BASE_LEVEL + 1..=level).rev().fold(id, |id, level| {
            let quarters = store.quarters(level, id);
            let occupied = quarters.into_iter().filter(|&quarter| quarter != EMPTY);
            occupied.max_by_key(|&quarter| hash_of(&(seed as u32, quarter))).unwrap_or(EMPTY)
        });
        store.quarters(BASE_LEVEL, base)
    }
}

impl Job for CountPassing<'_> {
    type Output = [usize; 2];

    #[inline(always)]
    fn run<L: Lanes>(self) -> [usize; 2] {
        let (mut stack, mut ships, mut counts) = (Stack::<L>::new(), [L::splat(0); 64], [0; 2]);
        let any = |cells: L| cells.lanes().iter().any(|row| row & sound_columns(SOUND.start) != 0);
        for &square in &self.0.squares {
            let windows: [_; WINDOWS] = std::array::from_fn(|seed| self.window(square, seed));
            let (mut has_others, mut has_layer) = (false, [false; 2]);
            for windows in windows.chunks(L::COUNT) {
                bit_leaf::fill(&mut stack, self.0.store, [windows]);
                let before = stack.rows;
                stack.advance(self.0.program, PERIOD, false);
                let mut others = stack.rows;
                for (index, heading) in HEADINGS.into_iter().enumerate() {
                    steady(heading, [&before, &stack.rows], SOUND, &mut ships);
                    for row in SOUND {
                        has_layer[index % 2] |= any(ships[row]);
                        others[row] = others[row].and_not(ships[row]);
                    }
                }
                has_others |= others[SOUND].iter().copied().any(any);
            }
            counts[0] += usize::from(!has_others);
            counts[1] += usize::from(!has_others && has_layer == [true; 2]);
        }
        counts
    }
}
