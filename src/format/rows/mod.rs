//! Builds a quadtree from cells that arrive row by row, as they do in RLE and in plaintext files.
//!
//! [`RowCollector`] packs each row into 64-bit words, and keeps only the words that have a live
//! cell. After every eight rows, it transposes their words into the 8x8 *blocks* that are the
//! quadtree's leaves. So its time and memory depend on the live cells, not on the area.

mod higher_states;

use std::fmt;

use higher_states::HigherStates;

use crate::base::{Allowance, Coordinate, Error, ErrorKind, Limit, Limits, Result};
use crate::pattern::CellTree;
use crate::pattern::tree::{Block, BlockWriter};
use crate::rule::State;

/// The most columns or rows that a file may span, which is the whole range of `i64`.
pub(super) const MAX_SPAN_CELLS: u128 = 1 << 64;

/// If one row reaches this many words, the buffered rows are turned into blocks early, to bound
/// their memory.
const MAX_ROW_WORDS: usize = 1 << 18;

/// The position of the first cell of a file's first row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    pub(crate) x: Coordinate,
    pub(crate) y: Coordinate,
}

impl Origin {
    /// Returns this origin as `i64` coordinates, with 0 in place of a coordinate that does not fit.
    /// A [`RowCollector`] collects its rows there, and moves them to the true origin when it
    /// finishes.
    pub(crate) fn within_i64(&self) -> [i64; 2] {
        [&self.x, &self.y].map(|coordinate| i64::try_from(coordinate).unwrap_or(0))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({}, {})", self.x, self.y)
    }
}

/// 64 cells of a row.
#[derive(Clone, Copy, Default)]
struct Word {
    /// The word's position in its row, in words, from the left edge of the block in which the row
    /// starts.
    index: u64,
    /// One bit for each cell, with the leftmost in the lowest bit.
    bits: u64,
}

/// Collects cells in reading order, and builds a quadtree of them.
pub(crate) struct RowCollector<'a> {
    limits: &'a Limits,
    /// The cells in state 1.
    blocks: BlockWriter,
    /// The cells in states above 1, or `None` until the first such cell arrives.
    higher: Option<Box<HigherStates>>,
    /// The number of cells so far that are not in state 0.
    live_cells: u64,
    /// The x of the first cell of each row.
    left: i64,
    /// The y of the first row.
    top: i64,
    /// The non-empty words of each of the eight rows in the current row of blocks.
    buffered_rows: [Vec<Word>; 8],
    /// The word that is being filled.
    word: Word,
    /// The number of cells of `word` that are filled. In a row's first word, this includes the
    /// padding from the block's edge to `left`.
    word_cells: u32,
    /// The index of the current row, from 0.
    row: u128,
    /// The length of the longest finished row.
    widest: u128,
}

impl<'a> RowCollector<'a> {
    /// Creates a collector whose first row starts at `origin`. If `origin` is beyond `i64`, the
    /// cells only get there when [`RowCollector::finish_at`] moves them.
    pub(crate) fn new(origin: &Origin, limits: &'a Limits) -> Self {
        let [left, top] = origin.within_i64();
        Self {
            limits,
            blocks: BlockWriter::new(&Allowance::unmetered(limits)),
            higher: None,
            live_cells: 0,
            left,
            top,
            buffered_rows: Default::default(),
            word: Word::default(),
            word_cells: padding_before(left),
            row: 0,
            widest: 0,
        }
    }

    /// Returns the number of cells so far in the current row.
    pub(crate) fn column(&self) -> u128 {
        u128::from(self.word.index) * 64 + u128::from(self.word_cells)
            - u128::from(padding_before(self.left))
    }

    /// Returns the number of rows above the current one.
    pub(crate) fn row(&self) -> u128 {
        self.row
    }

    /// Returns the length of the longest row so far, dead cells included.
    pub(super) fn width(&self) -> u128 {
        self.widest.max(self.column())
    }

    /// Returns the number of rows so far. The current row counts once it has a cell.
    pub(super) fn height(&self) -> u128 {
        self.row + u128::from(self.column() > 0)
    }

    /// Adds `length` cells, at most 64, with the first in the lowest bit of `bits`.
    #[inline]
    pub(super) fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        let before = self.word_cells;
        self.word.bits |= bits << before;
        self.word_cells = (before + length) % 64;
        if before + length >= 64 {
            self.store_word()?;
            // The cells that did not fit start the next word. The shift has two steps because it
            // may total 64.
            self.word = Word { index: self.word.index + 1, bits: bits >> 1 >> (63 - before) };
        }
        Ok(())
    }

    /// Adds a run of `length` live or dead cells.
    #[inline]
    pub(crate) fn push_run(&mut self, alive: bool, length: u64) -> Result<()> {
        match length {
            // The bits are `length` ones if `alive`, and otherwise 0.
            ..64 => self.push((u64::from(alive) << length) - u64::from(alive), length as u32),
            _ => self.push_long_run(alive, length),
        }
    }

    /// Adds a run of any state.
    #[inline]
    pub(super) fn push_state(&mut self, state: State, length: u64) -> Result<()> {
        if state <= 1 {
            self.push_run(state == 1, length)
        } else {
            self.push_higher_state(state, length)
        }
    }

    fn push_higher_state(&mut self, state: State, length: u64) -> Result<()> {
        let x = i128::from(self.left) + self.column() as i128;
        let row = self.tree_row();
        // The cells count as dead in the tree of state 1.
        self.push_run(false, length)?;
        self.live_cells = self.live_cells.saturating_add(length);
        self.limits.check(Limit::Cells, self.live_cells)?;
        let create = || Box::new(HigherStates::new(Allowance::unmetered(self.limits)));
        self.higher.get_or_insert_with(create).push(x, row, state, length)
    }

    /// Adds a run of at least 64 cells. A dead run takes constant time.
    fn push_long_run(&mut self, alive: bool, length: u64) -> Result<()> {
        check_span(self.column() + u128::from(length))?;
        if alive {
            // Reject a huge run before spending time on it. The run needs a block for every eight
            // cells.
            self.limits.check(Limit::Cells, length)?;
            self.limits.check(Limit::Nodes, length / 8)?;
            (0..length / 64).try_for_each(|_| self.push(u64::MAX, 64))?;
        } else {
            self.store_word()?;
            self.word.index += length / 64;
        }
        self.push_run(alive, length % 64)
    }

    /// Ends the current row, and moves to the start of the row that is `rows` further down.
    pub(crate) fn go_down(&mut self, rows: u64) -> Result<()> {
        self.store_word()?;
        self.widest = self.width();
        check_span(self.widest.max(self.row + u128::from(rows)))?;
        // Store the buffered rows if the new row is in another row of blocks.
        if self.tree_row() >> 3 != (self.tree_row() + i128::from(rows)) >> 3 {
            self.store_block_row()?;
        }
        self.row += u128::from(rows);
        self.word = Word::default();
        self.word_cells = padding_before(self.left);
        Ok(())
    }

    /// Starts again with a first row at (`left`, `top`), keeping the cells so far.
    pub(super) fn restart_at(&mut self, left: i64, top: i64) -> Result<()> {
        self.store_word()?;
        self.store_block_row()?;
        (self.left, self.top) = (left, top);
        self.row = 0;
        self.word = Word::default();
        self.word_cells = padding_before(left);
        Ok(())
    }

    /// Returns the cells, at the position where they were collected.
    pub(crate) fn finish(mut self) -> Result<CellTree> {
        check_span(self.width().max(self.height()))?;
        self.store_word()?;
        self.store_block_row()?;
        let ones = self.blocks.finish()?;
        match self.higher {
            Some(higher) => higher.join(&ones).map(CellTree::from),
            None => Ok(ones.into()),
        }
    }

    /// Returns the cells, moved if necessary so that the first row starts at `origin`.
    pub(super) fn finish_at(self, origin: &Origin) -> Result<CellTree> {
        let (dx, dy) = (&origin.x - &self.left.into(), &origin.y - &self.top.into());
        let allowance = Allowance::unmetered(self.limits);
        self.finish()?.moved(dx, dy, &allowance)
    }

    /// Returns the current row as a row of the quadtree, which is its y minus one. To match the
    /// macrocell format, the tree's 8x8 blocks begin at y = 1, 9, 17 and so on, but at x = 0, 8,
    /// 16.
    fn tree_row(&self) -> i128 {
        i128::from(self.top) - 1 + self.row as i128
    }

    /// Moves the live cells of `word`, if it has any, to the buffer of the current row.
    fn store_word(&mut self) -> Result<()> {
        if self.word.bits == 0 {
            return Ok(());
        }
        self.live_cells = self.live_cells.saturating_add(self.word.bits.count_ones().into());
        self.limits.check(Limit::Cells, self.live_cells)?;
        let words = &mut self.buffered_rows[(self.tree_row() & 7) as usize];
        words.push(self.word);
        self.word.bits = 0;
        if words.len() < MAX_ROW_WORDS { Ok(()) } else { self.store_block_row() }
    }

    /// Turns the eight buffered rows into blocks, from left to right, and empties the buffers.
    fn store_block_row(&mut self) -> Result<()> {
        let y = (self.tree_row() >> 3) as i64;
        let mut rows = self.buffered_rows.each_ref().map(Vec::as_slice);
        // Find the leftmost remaining word of any row, and take the word at that index from each
        // row. A row that has no word there is dead there.
        while let Some(index) = rows.iter().filter_map(|row| Some(row.first()?.index)).min() {
            let mut words = rows.each_mut().map(|row| match row.split_first() {
                Some((word, rest)) if word.index == index => {
                    *row = rest;
                    word.bits
                }
                _ => 0,
            });
            transpose_bytes(&mut words);
            let first_block_x = (self.left >> 3) + 8 * index as i64;
            for (x, bits) in (first_block_x..).zip(words) {
                self.blocks.push(Block { x, y, bits })?;
            }
        }
        for row in &mut self.buffered_rows {
            row.clear();
        }
        Ok(())
    }
}

/// Returns the number of cells between column `left` and the left edge of its block.
#[inline]
fn padding_before(left: i64) -> u32 {
    (left & 7) as u32
}

/// Turns eight rows of 64 cells into eight blocks: byte `j` of word `i` goes to byte `i` of word
/// `j`.
#[inline]
fn transpose_bytes(words: &mut [u64; 8]) {
    // Swap squares of 4x4 bytes across the diagonal, then squares of 2x2, and then single bytes.
    for (step, mask) in [(4, 0xffff_ffff), (2, 0xffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for upper in (0..8).filter(|row| row & step == 0) {
            let difference = (words[upper] >> (8 * step) ^ words[upper + step]) & mask;
            words[upper] ^= difference << (8 * step);
            words[upper + step] ^= difference;
        }
    }
}

/// Fails if `span` columns or rows are more than [`MAX_SPAN_CELLS`].
fn check_span(span: u128) -> Result<()> {
    if span <= MAX_SPAN_CELLS {
        return Ok(());
    }
    let cause = "the counts add up to more than 2^64 columns or rows, the limit of this format";
    Err(Error::new(ErrorKind::OutOfRange, cause))
}
