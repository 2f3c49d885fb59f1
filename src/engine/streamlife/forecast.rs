//! Whether StreamLife would do better than a HashLife that is running.
//!
//! It costs two or three times as much wherever it proves nothing, and a lone stream costs HashLife
//! little. So it pays only if most of the new squares are ships alone, going both ways.

use super::heading::{HEADINGS, PERIOD};
use super::sort::steady;
use crate::engine::jumps::{Jumper, Recent, leaf};
use crate::engine::store::BASE_LEVEL;
use crate::hash::hash_of;
use crate::kernel::{Job, Lanes, Stack, Words};
use crate::tree::{EMPTY, Quarters};

/// The squares that are looked at, and how many of them must be seen to be passing streams. The test
/// misses about half, since it sees few windows and not their rims.
const SQUARES: usize = 100;
const ENOUGH: usize = 30;

/// The rows and columns of a window whose cells can be judged after a period.
const SOUND: std::ops::Range<usize> = 8..56;
const SOUND_COLUMNS: u64 = u64::MAX >> (2 * SOUND.start) << SOUND.start;

pub(crate) fn has_passing_streams(tree: &mut Jumper) -> bool {
    tree.recent(SQUARES).is_some_and(|recent| recent.isa.run(CountPassing(&recent)) >= ENOUGH)
}

/// Counts the squares that are passing streams, by a few windows from each.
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
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let (mut stack, mut ships, mut passing) = (Stack::new(), [Words::default(); 64], 0);
        let sound = L::splat(SOUND_COLUMNS);
        for &square in &self.0.squares {
            let windows: [_; Stack::WINDOWS] =
                std::array::from_fn(|seed| self.window(square, seed));
            leaf::fill(&mut stack, self.0.store, &windows);
            let before = stack.rows;
            stack.advance::<L>(self.0.program, PERIOD, false);
            let (mut others, mut has_layer) = (stack.rows, [false; 2]);
            for (index, heading) in HEADINGS.into_iter().enumerate() {
                steady::<L>(heading, [&before, &stack.rows], SOUND, &mut ships);
                for row in SOUND {
                    has_layer[index % 2] |= L::load(&ships[row]).intersects(sound);
                    others[row] = L::load(&others[row]).and_not(L::load(&ships[row])).store();
                }
            }
            let has_others =
                others[SOUND].iter().flat_map(|row| row.0).any(|row| row & SOUND_COLUMNS != 0);
            passing += usize::from(has_layer == [true; 2] && !has_others);
        }
        passing
    }
}
