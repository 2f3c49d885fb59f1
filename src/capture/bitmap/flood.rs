//! Parts the O that can reach the edge from the O that cannot, a word at a time.
//!
//! The flood goes down the map, then up, then down again, visiting only the words that it has newly
//! reached. Finishing a row before the next lets one visit serve many of a word's runs.

use super::Bitmap;
use crate::base::Result;
use crate::capture::mark::{Connectivity, Mark};

/// A word's row, and its place in that row.
type Spot = (usize, usize);

struct Flood {
    /// The O that have not been flooded.
    dry: Bitmap,
    /// The O that have been reached. A word waits its turn while some of these are still dry.
    reached: Bitmap,
    connectivity: Connectivity,
}

impl Flood {
    /// Reaches some cells of a word, and lists the word if that sets it waiting.
    #[inline(always)]
    fn reach(&mut self, (row, place): Spot, cells: u64, waiting: &mut Vec<Spot>) {
        let index = row * self.dry.stride + place;
        let (dry, reached) = (self.dry.words[index], &mut self.reached.words[index]);
        if (cells & dry != 0) & (*reached & dry == 0) {
            waiting.push((row, place));
        }
        *reached |= cells & dry;
    }

    /// Reaches into the words on each side of one, from those of `cells` that touch them.
    #[inline(always)]
    fn reach_sideways(&mut self, (row, place): Spot, cells: u64, waiting: &mut Vec<Spot>) {
        if place > 0 {
            self.reach((row, place - 1), cells << 63, waiting);
        }
        if place + 1 < self.dry.stride {
            self.reach((row, place + 1), cells >> 63, waiting);
        }
    }

    /// Reaches a word from the `cells` straight above or below it.
    #[inline(always)]
    fn reach_across(&mut self, spot: Spot, cells: u64, waiting: &mut Vec<Spot>) {
        match self.connectivity {
            Connectivity::Four => self.reach(spot, cells, waiting),
            Connectivity::Eight => {
                self.reach(spot, cells << 1 | cells | cells >> 1, waiting);
                self.reach_sideways(spot, cells, waiting);
            }
        }
    }

    /// Floods the runs of a word that have been reached, and returns them.
    #[inline(always)]
    fn soak(&mut self, (row, place): Spot) -> u64 {
        let index = row * self.dry.stride + place;
        let wet = runs_holding(self.dry.words[index], self.reached.words[index]);
        self.dry.words[index] &= !wet;
        self.reached.words[index] |= wet;
        wet
    }

    /// Floods from `seeds`, a stack whose top is the first row of the pass.
    fn run(&mut self, mut seeds: Vec<Spot>) {
        let height = self.dry.words.len() / self.dry.stride;
        let (mut here, mut ahead, mut behind) = (Vec::new(), Vec::new(), Vec::new());
        let mut step = -1;
        while !seeds.is_empty() {
            while let Some(&(row, _)) = here.last().or(seeds.last()) {
                here.extend(std::iter::from_fn(|| seeds.pop_if(|seed| seed.0 == row)));
                let [next, last] = [step, -step].map(|step| row.wrapping_add_signed(step));
                let mut done = 0;
                while let Some(&spot) = here.get(done) {
                    let wet = self.soak(spot);
                    self.reach_sideways(spot, wet, &mut here);
                    if next < height {
                        self.reach_across((next, spot.1), wet, &mut ahead);
                    }
                    if last < height {
                        self.reach_across((last, spot.1), wet, &mut behind);
                    }
                    done += 1;
                }
                here.clear();
                std::mem::swap(&mut here, &mut ahead);
            }
            std::mem::swap(&mut seeds, &mut behind);
            step = -step;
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
        let (stride, height) = (self.stride, self.words.len() / self.stride);
        let reached = Self::new(self.bounds, Mark::X)?;
        let (mut flood, mut seeds) =
            (Flood { dry: self.clone(), reached, connectivity }, Vec::new());
        let last_column = 1 << (self.column(self.bounds.right()) % 64);
        for row in 0..height {
            if row == 0 || row == height - 1 {
                (0..stride).for_each(|place| flood.reach((row, place), u64::MAX, &mut seeds));
            }
            flood.reach((row, 0), 1, &mut seeds);
            flood.reach((row, stride - 1), last_column, &mut seeds);
        }
        flood.run(seeds);
        Ok((flood.reached, flood.dry))
    }
}
