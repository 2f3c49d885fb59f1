//! The runs of an RLE body, taken in pieces of any size.

use super::short_runs::{GROUP, ShortRuns};
use crate::base::text::malformed;
use crate::base::{Error, ErrorKind, Result};
use crate::format::draft::checked_state;
use crate::format::rows::RowCollector;
use crate::rule::State;

/// The bytes read one by one after a group that was not all short runs. It doubles while the
/// groups keep failing, as they do in a sparse pattern.
const FIRST_DETOUR: usize = GROUP;
const LONGEST_DETOUR: usize = 256;

/// What has come since the last digit of a count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    LineEnd,
}

pub(in crate::format) struct Body<'a> {
    collector: RowCollector<'a>,
    count: Option<u64>,
    gap: Gap,
    /// A letter from `p` to `y`, which may be the first half of a state.
    prefix: Option<u8>,
    /// The state that each written state stands for, in a format where the two may differ.
    meanings: Option<Box<[State; 256]>>,
}

impl<'a> Body<'a> {
    pub(in crate::format) fn new(collector: RowCollector<'a>) -> Self {
        Self { collector, count: None, gap: Gap::None, prefix: None, meanings: None }
    }

    /// Takes every state up to 255, and stores it as the state that `meaning` gives.
    pub(in crate::format) fn renumbering(self, meaning: impl Fn(State) -> State) -> Self {
        Self { meanings: Some(Box::new(std::array::from_fn(|it| meaning(it as State)))), ..self }
    }

    /// Takes bytes up to the first that is wrong or no part of a run, and says how many.
    pub(in crate::format) fn feed(
        &mut self,
        bytes: &[u8],
        last_state: State,
    ) -> (usize, Result<()>) {
        let (mut used, mut detour) = (0, FIRST_DETOUR);
        while used < bytes.len() {
            if self.count.is_none() && self.prefix.is_none() {
                match self.take_short_runs(&bytes[used..]) {
                    Ok(0) => detour = LONGEST_DETOUR.min(2 * detour),
                    Ok(length) => (used, detour) = (used + length, FIRST_DETOUR),
                    Err(error) => return (used, Err(error)),
                }
            }
            let resume = used + detour;
            while used < bytes.len() && (used < resume || self.count.is_some()) {
                match self.take(bytes[used], last_state) {
                    Ok(true) => used += 1,
                    result => return (used, result.map(drop)),
                }
            }
        }
        (used, Ok(()))
    }

    /// Takes whole runs for as long as they are short, and says how many bytes they were.
    fn take_short_runs(&mut self, bytes: &[u8]) -> Result<usize> {
        let (mut cells, mut used) = (ShortRuns::NONE, 0);
        for group in bytes.as_chunks().0 {
            let Some(next) = cells.next(group) else { break };
            self.collector.push(next.bits, next.length)?;
            (cells, used) = (next, used + GROUP);
        }
        Ok(used - usize::from(cells.ends_in_digit()))
    }

    /// Whether `byte` is part of a body.
    #[inline]
    fn take(&mut self, byte: u8, last_state: State) -> Result<bool> {
        if self.prefix.is_some() && !matches!(byte, b'A'..=b'X' | b'\n') {
            self.take_lone_prefix()?;
        }
        match byte {
            b'0'..=b'9' => self.take_digit(byte - b'0')?,
            b'b' | b'.' | b'o' => self.take_run((byte == b'o').into())?,
            b'$' => {
                let rows = self.take_count()?;
                self.collector.go_down(rows)?;
            }
            b'A'..=b'X' => self.take_state(byte, last_state)?,
            b'p'..=b'y' => self.prefix = Some(byte),
            b'\n' => self.gap = Gap::LineEnd,
            b' ' | b'\t' => self.take_blank()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn take_blank(&mut self) -> Result<()> {
        self.gap = self.gap.max(Gap::Space);
        self.take_lone_prefix()
    }

    #[inline]
    fn take_digit(&mut self, digit: u8) -> Result<()> {
        if let (Some(count), Gap::Space) = (self.count, self.gap) {
            return Err(malformed(format!(
                "a space splits a count: it is either one number that starts {count}{digit}, or \
                 two with a letter missing between them"
            )));
        }
        let count = self.count.unwrap_or(0).checked_mul(10);
        self.count =
            Some(count.and_then(|tens| tens.checked_add(digit.into())).ok_or_else(|| {
                let cause = "a run's count is too large: the limit of this format is 2^64 - 1";
                Error::new(ErrorKind::OutOfRange, cause)
            })?);
        self.gap = Gap::None;
        Ok(())
    }

    #[inline]
    fn take_count(&mut self) -> Result<u64> {
        match self.count.take() {
            Some(0) => Err(malformed("a count of 0 is ambiguous: programs read it as 0 or as 1")),
            count => Ok(count.unwrap_or(1)),
        }
    }

    #[inline]
    fn take_run(&mut self, state: u8) -> Result<()> {
        let length = self.take_count()?;
        self.collector.push_state(state, length)
    }

    fn take_state(&mut self, letter: u8, last_state: State) -> Result<()> {
        let high = self.prefix.take().map_or(0, |prefix| prefix - b'p' + 1);
        let state = 24 * u64::from(high) + u64::from(letter - b'A' + 1);
        if let Some(meanings) = &self.meanings {
            return self.take_run(meanings[usize::from(checked_state(state, State::MAX)?)]);
        }
        if last_state == 1 && high == 0 && matches!(letter, b'B' | b'O') {
            let (letter, small) = (char::from(letter), char::from(letter.to_ascii_lowercase()));
            return Err(malformed(format!(
                "the character `{letter}` is ambiguous: it is either state {state}, which a \
                 two-state rule does not have, or `{small}` written as a capital"
            )));
        }
        self.take_run(checked_state(state, last_state)?)
    }

    /// Old files mark some of their live cells with `x` and `y`.
    fn take_lone_prefix(&mut self) -> Result<()> {
        match self.prefix.take().map(char::from) {
            None => Ok(()),
            Some('x' | 'y') => self.take_run(1),
            Some(letter) => Err(malformed(format!(
                "unexpected character '{letter}' just before here: it is half of a state's name"
            ))),
        }
    }

    pub(in crate::format) fn finish(mut self) -> Result<RowCollector<'a>> {
        self.take_lone_prefix()?;
        match self.count {
            None => Ok(self.collector),
            Some(count) => Err(malformed(format!(
                "the cells end in the count {count} with nothing to count: the file is cut off \
                 or damaged"
            ))),
        }
    }
}
