//! Parts the O that can reach the edge from the O that cannot, a word at a time.

use std::collections::VecDeque;

use super::Bitmap;
use crate::capture::mark::{Connectivity, Mark};
use crate::error::Result;

struct Flood {
    /// The O that have not been flooded.
    dry: Bitmap,
    /// The O that have been reached. Those that are still dry as well wait their turn.
    reached: Bitmap,
    /// The index and the place in its row of each word that waits, once each.
    queue: VecDeque<(usize, usize)>,
}

impl Flood {
    #[inline]
    fn reach(&mut self, index: usize, place: usize, cells: u64) {
        let (dry, reached) = (self.dry.words[index], &mut self.reached.words[index]);
        if cells & dry != 0 && *reached & dry == 0 {
            self.queue.push_back((index, place));
        }
        *reached |= cells & dry;
    }

    /// Reaches into the words on each side of one, from those of `cells` that touch them.
    #[inline]
    fn reach_sideways(&mut self, index: usize, place: usize, cells: u64) {
        if place > 0 {
            self.reach(index - 1, place - 1, cells << 63);
        }
        if place + 1 < self.dry.stride {
            self.reach(index + 1, place + 1, cells >> 63);
        }
    }
}

/// The runs of `word` that hold any of `seeds`.
#[inline]
fn runs_holding(word: u64, seeds: u64) -> u64 {
    let seeds = seeds & word;
    // A carry runs to the high end. Doubling strides cover the way back.
    let (mut filled, mut clear) = (seeds | word & !word.wrapping_add(seeds), word);
    for stride in [1, 2, 4, 8, 16, 32] {
        filled |= clear & filled >> stride;
        clear &= clear >> stride;
    }
    filled
}

impl Bitmap {
    /// The O that can reach the edge, and the O that cannot.
    pub(in crate::capture) fn flood(&self, connectivity: Connectivity) -> Result<(Self, Self)> {
        let (stride, length) = (self.stride, self.words.len());
        let reached = Self::new(self.bounds, Mark::X)?;
        let mut flood = Flood { dry: self.clone(), reached, queue: VecDeque::new() };
        for place in 0..stride {
            flood.reach(place, place, u64::MAX);
            flood.reach(length - stride + place, place, u64::MAX);
        }
        let last_column = 1 << (self.column(self.bounds.right()) % 64);
        for start in (0..length).step_by(stride) {
            flood.reach(start, 0, 1);
            flood.reach(start + stride - 1, stride - 1, last_column);
        }
        while let Some((index, place)) = flood.queue.pop_front() {
            let wet = runs_holding(flood.dry.words[index], flood.reached.words[index]);
            flood.dry.words[index] &= !wet;
            flood.reached.words[index] |= wet;
            flood.reach_sideways(index, place, wet);
            for neighbor in [index.wrapping_sub(stride), index + stride] {
                match connectivity {
                    _ if neighbor >= length => {}
                    Connectivity::Four => flood.reach(neighbor, place, wet),
                    Connectivity::Eight => {
                        flood.reach(neighbor, place, wet << 1 | wet | wet >> 1);
                        flood.reach_sideways(neighbor, place, wet);
                    }
                }
            }
        }
        Ok((flood.reached, flood.dry))
    }
}
