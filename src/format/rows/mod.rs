//! Takes cells row by row, as files give them, at a cost that follows the live ones.

mod higher;

use std::fmt;

use higher::HigherStates;

use crate::base::{Allowance, Coordinate, Error, ErrorKind, Limit, Limits, Result};
use crate::pattern::CellTree;
use crate::pattern::tree::{Block, BlockWriter};
use crate::rule::State;

/// The most columns or rows that the rows span: all of `i64`.
pub(super) const MOST_SPAN: u128 = 1 << 64;

/// A row that gathers this many words is passed on at once, to bound the band's memory.
const MOST_WORDS: usize = 1 << 18;

/// Where a file's first row starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    pub(crate) x: Coordinate,
    pub(crate) y: Coordinate,
}

impl Origin {
    /// Where rows that start here are collected: on an axis beyond `i64`, at 0.
    pub(crate) fn within_i64(&self) -> [i64; 2] {
        [&self.x, &self.y].map(|it| i64::try_from(it).unwrap_or(0))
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
    /// Counted from the block in which the rows start.
    index: u64,
    bits: u64,
}

pub(crate) struct RowCollector<'a> {
    limits: &'a Limits,
    /// The cells in state 1.
    blocks: BlockWriter,
    higher: Option<Box<HigherStates>>,
    /// The cells so far that are not in state 0.
    live_cells: u64,
    left: i64,
    top: i64,
    /// The words with a live cell, for each row of the blocks that the present row runs through.
    band: [Vec<Word>; 8],
    /// The word being filled, and how many of its cells are behind us.
    word: Word,
    used: u32,
    row: u128,
    widest: u128,
}

impl<'a> RowCollector<'a> {
    /// An origin beyond `i64` is reached by a move, in [`RowCollector::finish_at`].
    pub(crate) fn new(origin: &Origin, limits: &'a Limits) -> Self {
        let [left, top] = origin.within_i64();
        Self {
            limits,
            blocks: BlockWriter::new(&Allowance::unmetered(limits)),
            higher: None,
            live_cells: 0,
            left,
            top,
            band: Default::default(),
            word: Word::default(),
            used: (left & 7) as u32,
            row: 0,
            widest: 0,
        }
    }

    /// The cells given so far in the present row.
    pub(crate) fn column(&self) -> u128 {
        u128::from(self.word.index) * 64 + u128::from(self.used) - (self.left & 7) as u128
    }

    /// The rows above the present one.
    pub(crate) fn row(&self) -> u128 {
        self.row
    }

    /// The longest row so far, dead cells included.
    pub(super) fn width(&self) -> u128 {
        self.widest.max(self.column())
    }

    /// The rows so far, the present one included once it has a cell.
    pub(super) fn height(&self) -> u128 {
        self.row + u128::from(self.column() > 0)
    }

    /// Adds up to 64 cells, the first in the lowest bit.
    #[inline]
    pub(super) fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        let before = self.used;
        self.word.bits |= bits << before;
        self.used = (before + length) % 64;
        if before + length >= 64 {
            self.store_word()?;
            self.word = Word { index: self.word.index + 1, bits: bits >> 1 >> (63 - before) };
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn push_run(&mut self, alive: bool, length: u64) -> Result<()> {
        match length {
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
        let (x, row) = (i128::from(self.left) + self.column() as i128, self.tree_row());
        self.push_run(false, length)?;
        self.live_cells = self.live_cells.saturating_add(length);
        self.limits.check(Limit::Cells, self.live_cells)?;
        let start = || Box::new(HigherStates::new(Allowance::unmetered(self.limits)));
        self.higher.get_or_insert_with(start).push(x, row, state, length)
    }

    fn push_long_run(&mut self, alive: bool, length: u64) -> Result<()> {
        check_span(self.column() + u128::from(length))?;
        if alive {
            self.limits.check(Limit::Cells, length)?;
            self.limits.check(Limit::Nodes, length / 8)?;
            (0..length / 64).try_for_each(|_| self.push(u64::MAX, 64))?;
        } else {
            self.store_word()?;
            self.word.index += length / 64;
        }
        self.push_run(alive, length % 64)
    }

    /// Ends the present row, and goes to the start of the one `rows` below.
    pub(crate) fn go_down(&mut self, rows: u64) -> Result<()> {
        self.store_word()?;
        self.widest = self.width();
        check_span(self.widest.max(self.row + u128::from(rows)))?;
        if self.tree_row() >> 3 != (self.tree_row() + i128::from(rows)) >> 3 {
            self.store_band()?;
        }
        self.row += u128::from(rows);
        (self.word, self.used) = (Word::default(), (self.left & 7) as u32);
        Ok(())
    }

    /// Starts again with a first row at (`left`, `top`), keeping the cells so far.
    pub(super) fn restart_at(&mut self, left: i64, top: i64) -> Result<()> {
        self.store_word()?;
        self.store_band()?;
        (self.left, self.top, self.row) = (left, top, 0);
        (self.word, self.used) = (Word::default(), (left & 7) as u32);
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<CellTree> {
        check_span(self.width().max(self.height()))?;
        self.store_word()?;
        self.store_band()?;
        let ones = self.blocks.finish()?;
        match self.higher {
            Some(higher) => higher.join(&ones).map(CellTree::from),
            None => Ok(ones.into()),
        }
    }

    /// The cells, moved if need be so that the first row starts at `origin`.
    pub(super) fn finish_at(self, origin: &Origin) -> Result<CellTree> {
        let (dx, dy) = (&origin.x - &self.left.into(), &origin.y - &self.top.into());
        let allowance = Allowance::unmetered(self.limits);
        self.finish()?.moved(dx, dy, &allowance)
    }

    fn tree_row(&self) -> i128 {
        i128::from(self.top) - 1 + self.row as i128
    }

    fn store_word(&mut self) -> Result<()> {
        if self.word.bits == 0 {
            return Ok(());
        }
        self.live_cells = self.live_cells.saturating_add(self.word.bits.count_ones().into());
        self.limits.check(Limit::Cells, self.live_cells)?;
        let words = &mut self.band[(self.tree_row() & 7) as usize];
        words.push(self.word);
        self.word.bits = 0;
        if words.len() < MOST_WORDS { Ok(()) } else { self.store_band() }
    }

    /// Merges the band's rows into blocks, from left to right.
    fn store_band(&mut self) -> Result<()> {
        let y = (self.tree_row() >> 3) as i64;
        let mut rows = self.band.each_ref().map(Vec::as_slice);
        while let Some(index) = rows.iter().filter_map(|row| Some(row.first()?.index)).min() {
            let mut words = rows.each_mut().map(|row| match row.split_first() {
                Some((word, rest)) if word.index == index => {
                    *row = rest;
                    word.bits
                }
                _ => 0,
            });
            transpose_bytes(&mut words);
            for (x, bits) in ((self.left >> 3) + 8 * index as i64..).zip(words) {
                self.blocks.push(Block { x, y, bits })?;
            }
        }
        self.band.iter_mut().for_each(Vec::clear);
        Ok(())
    }
}

/// Turns eight rows of 64 cells into eight blocks: byte `j` of word `i` goes to byte `i` of word `j`.
#[inline]
fn transpose_bytes(words: &mut [u64; 8]) {
    for (step, mask) in [(4, 0xffff_ffff), (2, 0xffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for upper in (0..8).filter(|row| row & step == 0) {
            let difference = (words[upper] >> (8 * step) ^ words[upper + step]) & mask;
            words[upper] ^= difference << (8 * step);
            words[upper + step] ^= difference;
        }
    }
}

fn check_span(span: u128) -> Result<()> {
    if span <= MOST_SPAN {
        return Ok(());
    }
    let cause = "the counts add up to more than 2^64 columns or rows, the limit of this format";
    Err(Error::new(ErrorKind::OutOfRange, cause))
}
