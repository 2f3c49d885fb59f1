//! Decodes the runs of an RLE body, which may arrive in chunks of any size.
//!
//! ```text
//! bo$2bo$3o        two states: `b` is dead, `o` is alive, and `$` ends a row
//! .A$2.B$3pA       more states: `.` is 0, `A` to `X` are 1 to 24, and `pA` to `yO` are 25 to 255
//! ```
//!
//! The fast path, in `short_runs`, decodes eight bytes at a time while every count has at most one
//! digit. The slow path here decodes anything, one byte at a time.

use super::short_runs::{GROUP_BYTES, ShortRuns};
use crate::base::text::malformed;
use crate::base::{Error, ErrorKind, Result};
use crate::format::builder::checked_state;
use crate::format::rows::RowCollector;
use crate::rule::State;

/// How many bytes the slow path decodes before the fast path is tried again. The number doubles, up
/// to the maximum, while the fast path keeps failing, as it does in a sparse pattern.
const MIN_SLOW_PATH_BYTES: usize = GROUP_BYTES;
const MAX_SLOW_PATH_BYTES: usize = 256;

/// The whitespace since the last digit of a count. A count may continue after a line end, but not
/// after only a space. The variants are ordered so that a line end outranks a space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Whitespace {
    None,
    Space,
    LineEnd,
}

/// A decoder that turns the bytes of an RLE body into cells.
pub(in crate::format) struct BodyDecoder<'a> {
    collector: RowCollector<'a>,
    /// The count of the current run, as far as its digits have been read.
    count: Option<u64>,
    whitespace: Whitespace,
    /// A pending letter from `p` to `y`, which may be the first half of a two-letter state.
    prefix: Option<u8>,
    /// The state to store for each state in the file. Only the reader of the MCell format, where
    /// the two may differ, sets this.
    state_map: Option<Box<[State; 256]>>,
}

impl<'a> BodyDecoder<'a> {
    pub(in crate::format) fn new(collector: RowCollector<'a>) -> Self {
        Self { collector, count: None, whitespace: Whitespace::None, prefix: None, state_map: None }
    }

    /// Makes the decoder accept every state up to 255, and store each as the state that `map_state`
    /// maps it to.
    pub(in crate::format) fn with_state_map(self, map_state: impl Fn(State) -> State) -> Self {
        Self {
            state_map: Some(Box::new(std::array::from_fn(|state| map_state(state as State)))),
            ..self
        }
    }

    /// Decodes `bytes` up to the first that is invalid or is not part of a run. Returns the number
    /// of bytes consumed, and any error. `max_state` is the highest state allowed.
    pub(in crate::format) fn feed(
        &mut self,
        bytes: &[u8],
        max_state: State,
    ) -> (usize, Result<()>) {
        let mut used = 0;
        let mut slow_path_bytes = MIN_SLOW_PATH_BYTES;
        while used < bytes.len() {
            if self.count.is_none() && self.prefix.is_none() {
                match self.decode_short_runs(&bytes[used..]) {
                    Ok(0) => slow_path_bytes = MAX_SLOW_PATH_BYTES.min(2 * slow_path_bytes),
                    Ok(length) => {
                        used += length;
                        slow_path_bytes = MIN_SLOW_PATH_BYTES;
                    }
                    Err(error) => return (used, Err(error)),
                }
            }
            // The fast path can resume only between runs, so the slow path goes on past
            // `slow_path_end` while a count is pending.
            let slow_path_end = used + slow_path_bytes;
            while used < bytes.len() && (used < slow_path_end || self.count.is_some()) {
                match self.decode_byte(bytes[used], max_state) {
                    Ok(true) => used += 1,
                    Ok(false) => return (used, Ok(())),
                    Err(error) => return (used, Err(error)),
                }
            }
        }
        (used, Ok(()))
    }

    /// The fast path: decodes groups of bytes for as long as they hold only short runs, and returns
    /// the number of bytes consumed.
    fn decode_short_runs(&mut self, bytes: &[u8]) -> Result<usize> {
        let mut cells = ShortRuns::NONE;
        let mut used = 0;
        let (groups, _) = bytes.as_chunks::<GROUP_BYTES>();
        for group in groups {
            let Some(next) = cells.next(group) else { break };
            self.collector.push(next.bits, next.length)?;
            cells = next;
            used += GROUP_BYTES;
        }
        // A final digit belongs to a run that is not complete, so leave it for the slow path.
        Ok(used - usize::from(cells.ends_in_digit()))
    }

    /// The slow path: decodes one byte. Returns false if the byte cannot be part of a body.
    #[inline]
    fn decode_byte(&mut self, byte: u8, max_state: State) -> Result<bool> {
        if self.prefix.is_some() && !matches!(byte, b'A'..=b'X' | b'\n') {
            self.flush_prefix()?;
        }
        match byte {
            b'0'..=b'9' => self.add_digit(byte - b'0')?,
            b'b' | b'.' | b'o' => self.add_run((byte == b'o').into())?,
            b'$' => {
                let rows = self.take_count()?;
                self.collector.go_down(rows)?;
            }
            b'A'..=b'X' => self.add_state_run(byte, max_state)?,
            b'p'..=b'y' => self.prefix = Some(byte),
            b'\n' => self.whitespace = Whitespace::LineEnd,
            b' ' | b'\t' => self.add_blank()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Handles a space or another blank within a line.
    pub(super) fn add_blank(&mut self) -> Result<()> {
        self.whitespace = self.whitespace.max(Whitespace::Space);
        self.flush_prefix()
    }

    #[inline]
    fn add_digit(&mut self, digit: u8) -> Result<()> {
        if let (Some(count), Whitespace::Space) = (self.count, self.whitespace) {
            return Err(malformed(format!(
                "a space splits a count: it is either one number that starts {count}{digit}, or \
                 two with a letter missing between them"
            )));
        }
        let count = self.count.unwrap_or(0).checked_mul(10);
        let count = count.and_then(|tens| tens.checked_add(digit.into())).ok_or_else(|| {
            let cause = "a run's count is too large: the limit of this format is 2^64 - 1";
            Error::new(ErrorKind::OutOfRange, cause)
        })?;
        self.count = Some(count);
        self.whitespace = Whitespace::None;
        Ok(())
    }

    /// Returns the pending count, or 1 if there is none, and clears it.
    #[inline]
    fn take_count(&mut self) -> Result<u64> {
        match self.count.take() {
            Some(0) => Err(malformed("a count of 0 is ambiguous: programs read it as 0 or as 1")),
            count => Ok(count.unwrap_or(1)),
        }
    }

    /// Adds a run of `state`, with the pending count as its length.
    #[inline]
    fn add_run(&mut self, state: u8) -> Result<()> {
        let length = self.take_count()?;
        self.collector.push_state(state, length)
    }

    /// Adds a run of the state that `letter`, from `A` to `X`, forms with any pending prefix.
    fn add_state_run(&mut self, letter: u8, max_state: State) -> Result<()> {
        // Each prefix from `p` on adds 24, the number of letters from `A` to `X`.
        let prefix_rank = self.prefix.take().map_or(0, |prefix| prefix - b'p' + 1);
        let state = 24 * u64::from(prefix_rank) + u64::from(letter - b'A' + 1);
        if let Some(state_map) = &self.state_map {
            return self.add_run(state_map[usize::from(checked_state(state, State::MAX)?)]);
        }
        if max_state == 1 && prefix_rank == 0 && matches!(letter, b'B' | b'O') {
            let lowercase = char::from(letter.to_ascii_lowercase());
            let letter = char::from(letter);
            return Err(malformed(format!(
                "the character `{letter}` is ambiguous: it is either state {state}, which a \
                 two-state rule does not have, or `{lowercase}` written as a capital"
            )));
        }
        self.add_run(checked_state(state, max_state)?)
    }

    /// Handles a pending prefix that no capital letter follows. Old files use a lone `x` or `y` for
    /// some of their live cells; any other lone prefix is an error.
    fn flush_prefix(&mut self) -> Result<()> {
        match self.prefix.take().map(char::from) {
            None => Ok(()),
            Some('x' | 'y') => self.add_run(1),
            Some(letter) => Err(malformed(format!(
                "unexpected character '{letter}' just before here: it is only the first letter \
                 of a two-letter state"
            ))),
        }
    }

    /// Returns the decoded cells. Fails if the body ends in the middle of a run.
    pub(in crate::format) fn finish(mut self) -> Result<RowCollector<'a>> {
        self.flush_prefix()?;
        match self.count {
            None => Ok(self.collector),
            Some(count) => Err(malformed(format!(
                "the cells end in the count {count} with nothing after it: the file is cut off \
                 or damaged"
            ))),
        }
    }
}
