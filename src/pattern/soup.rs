//! Soups: rectangles filled with random cells, reproducibly from a seed.

use super::Pattern;
use super::shift::shift;
use crate::base::{Allowance, Count, Error, ErrorKind, Limit, Limits, Rect, Result, out_of_memory};
use crate::pattern::tree::{Block, BlockWriter, Tree};
use crate::rule::Rule;

impl Pattern {
    /// Returns a pattern that fills `rect` at random. Each cell is in state 1 with probability
    /// `density`. The time is proportional to the area.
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
    /// Random words come from SplitMix64, with `seed` as its initial state. Each row is split from
    /// the left into chunks of 64 cells, of which the last may be shorter. The chunks are generated
    /// in reading order, with the leftmost cell in bit 0.
    ///
    /// A chunk starts as all zeros. The density is written as a binary fraction, cut off after 64
    /// digits. For each digit, from the last 1 back to the first digit after the point, the next
    /// random word is combined into the chunk: with OR if the digit is 1, and with AND if it is 0.
    /// So at density 0.5, a chunk is simply the next word.
    ///
    /// # Errors
    /// If `density` is not from 0 to 1, `rect` is not within the rule's bounded grid, or its area
    /// exceeds the default limit on cells.
    pub fn soup(rule: Rule, rect: Rect, density: f64, seed: u64) -> Result<Self> {
        Self::soup_with(rule, rect, density, seed, &Limits::default())
    }

    /// Makes a soup like [`soup`](Self::soup), under the given limits.
    ///
    /// # Errors
    /// The same as for `soup`.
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
        let generator =
            CellGenerator { state: seed, probability: (density * PROBABILITY_ONE as f64) as u128 };
        let aligned = fill(rect, generator, limits)?;
        // Move the top-left cell from (0, 1) to that of `rect`.
        let (dx, dy) = (rect.left().into(), (i128::from(rect.top()) - 1).into());
        Self::from_tree(
            shift(&aligned, &dx, &dy, &Allowance::unmetered(limits))?,
            rule,
            Count::ZERO,
        )
    }
}

/// Returns random cells in a rectangle of the same size as `rect`. Its top-left cell is (0, 1),
/// because that is where the tree's 8x8 [`Block`] at position (0, 0) starts.
fn fill(rect: Rect, mut generator: CellGenerator, limits: &Limits) -> Result<Tree> {
    let width = usize::try_from(rect.width()).map_err(out_of_memory)?;
    let height = i64::try_from(rect.height()).map_err(out_of_memory)?;
    // Clears the columns of the rightmost block that lie past the rectangle.
    let excess_columns = width.wrapping_neg() % 8;
    let last_block_mask = u64::from_ne_bytes([0xff >> excess_columns; 8]);
    let mut block_row: Vec<u64> = Vec::new();
    block_row.try_reserve_exact(width.div_ceil(8)).map_err(out_of_memory)?;
    block_row.resize(width.div_ceil(8), 0);

    let mut writer = BlockWriter::new(&Allowance::unmetered(limits));
    for (y, top) in (0..).zip((0..height).step_by(8)) {
        for row in 0..(height - top).min(8) {
            // A chunk of 64 cells gives one byte to each of eight adjacent blocks.
            for blocks in block_row.chunks_mut(8) {
                for (block, cells) in blocks.iter_mut().zip(generator.next_chunk().to_le_bytes()) {
                    *block |= u64::from(cells) << (8 * row);
                }
            }
        }
        block_row[(width - 1) / 8] &= last_block_mask;
        for (x, block) in (0..).zip(&mut block_row) {
            writer.push(Block { x, y, bits: std::mem::take(block) })?;
        }
    }
    writer.finish()
}

/// Probability 1 in fixed point, with 64 bits after the binary point.
const PROBABILITY_ONE: u128 = 1 << u64::BITS;

/// The random generator that [`Pattern::soup`] specifies.
struct CellGenerator {
    /// The state of SplitMix64.
    state: u64,
    /// The probability that a cell is alive, as a fraction of [`PROBABILITY_ONE`].
    probability: u128,
}

impl CellGenerator {
    /// Returns the next word of SplitMix64.
    #[inline]
    fn next_word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Returns the next 64 cells, by the method that [`Pattern::soup`] describes.
    #[inline]
    fn next_chunk(&mut self) -> u64 {
        // Only probability 1 does not fit in 64 binary digits.
        let Ok(digits) = u64::try_from(self.probability) else { return u64::MAX };
        (digits.trailing_zeros()..u64::BITS).fold(0, |cells, digit| {
            if digits >> digit & 1 == 1 {
                cells | self.next_word()
            } else {
                cells & self.next_word()
            }
        })
    }
}
