//! Seeded random patterns.

use super::Pattern;
use super::shift::shift;
use crate::base::{Allowance, Count, Error, ErrorKind, Limit, Limits, Rect, Result, out_of_memory};
use crate::pattern::tree::{Block, BlockWriter, Tree};
use crate::rule::Rule;

impl Pattern {
    /// Fills `rect` at random: each cell is in state 1 with probability `density`. The cost follows
    /// the area.
    ///
    /// The cells depend only on the rectangle's size, the density and the seed, and are the same
    /// on every platform and in every release.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Rule};
    ///
    /// let square = Rect::new(0, 0, 16, 16)?;
    /// let soup = Pattern::soup(Rule::LIFE, square, 0.5, 42)?;
    /// assert_eq!(soup, Pattern::soup(Rule::LIFE, square, 0.5, 42)?);
    /// assert_ne!(soup, Pattern::soup(Rule::LIFE, square, 0.5, 43)?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # The generator
    /// Words come from SplitMix64, whose state starts as `seed`. Each row is cut into runs of 64
    /// cells from the left, the last perhaps short, and the runs are drawn in reading order, with
    /// the leftmost cell in bit 0. A run starts as zeros and takes one word for each binary digit
    /// of the density, from its last 1 back to the point: by OR for a 1 and by AND for a 0. Digits
    /// past the 64th are ignored. So at density 0.5, a run is simply the next word.
    ///
    /// # Errors
    /// If `density` is not from 0 to 1, `rect` is not within the rule's bounded grid, or its area
    /// passes the default limit on cells.
    pub fn soup(rule: Rule, rect: Rect, density: f64, seed: u64) -> Result<Self> {
        Self::soup_with(rule, rect, density, seed, &Limits::default())
    }

    /// As [`soup`](Self::soup), under the caller's own limits.
    ///
    /// # Errors
    /// As `soup`.
    pub fn soup_with(
        rule: Rule,
        rect: Rect,
        density: f64,
        seed: u64,
        limits: &Limits,
    ) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            let cause = format!("a soup's density must be from 0 to 1, not {density}");
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        rule.grid().require_inside(&rect.into())?;
        limits.check(Limit::Cells, rect.area().saturating_u64())?;
        let aligned =
            fill(rect, Noise { state: seed, chance: (density * CERTAIN as f64) as u128 }, limits)?;
        let (dx, dy) = (rect.left().into(), (i128::from(rect.top()) - 1).into());
        Self::from_tree(
            shift(&aligned, &dx, &dy, &Allowance::unmetered(limits))?,
            rule,
            Count::ZERO,
        )
    }
}

/// Noise of the size of `rect`, with its top-left cell at that of block (0, 0).
fn fill(rect: Rect, mut noise: Noise, limits: &Limits) -> Result<Tree> {
    let width = usize::try_from(rect.width()).map_err(out_of_memory)?;
    let height = i64::try_from(rect.height()).map_err(out_of_memory)?;
    let in_last_block = u64::from_ne_bytes([0xff >> (width.wrapping_neg() % 8); 8]);
    let mut band: Vec<u64> = Vec::new();
    band.try_reserve_exact(width.div_ceil(8)).map_err(out_of_memory)?;
    band.resize(width.div_ceil(8), 0);

    let mut writer = BlockWriter::new(&Allowance::unmetered(limits));
    for (y, top) in (0..).zip((0..height).step_by(8)) {
        for row in 0..(height - top).min(8) {
            for blocks in band.chunks_mut(8) {
                for (block, cells) in blocks.iter_mut().zip(noise.run().to_le_bytes()) {
                    *block |= u64::from(cells) << (8 * row);
                }
            }
        }
        band[(width - 1) / 8] &= in_last_block;
        for (x, block) in (0..).zip(&mut band) {
            writer.push(Block { x, y, bits: std::mem::take(block) })?;
        }
    }
    writer.finish()
}

const CERTAIN: u128 = 1 << u64::BITS;

struct Noise {
    state: u64,
    /// Out of [`CERTAIN`].
    chance: u128,
}

impl Noise {
    /// The next word of SplitMix64.
    #[inline]
    fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// The next 64 cells.
    #[inline]
    fn run(&mut self) -> u64 {
        let Ok(digits) = u64::try_from(self.chance) else { return u64::MAX };
        (digits.trailing_zeros()..u64::BITS).fold(0, |cells, digit| {
            if digits >> digit & 1 == 1 { cells | self.word() } else { cells & self.word() }
        })
    }
}
