//! Which marks a board may use, and which of them go together.

use crate::base::text::malformed;
use crate::base::{Remedy, Result};
use crate::format::io::grid::DEAD_MARKS;

/// The marks of a live cell. A board uses those of one group.
const LIVE_MARKS: [&str; 8] = ["Oo*", "Xx", "#", "@", "1", "■", "█", "●"];

pub(in crate::format) fn is_mark(character: char) -> bool {
    character == '0' || DEAD_MARKS.contains(&character) || group_of(character).is_some()
}

fn group_of(mark: char) -> Option<usize> {
    LIVE_MARKS.iter().position(|group| group.contains(mark))
}

pub(in crate::format) const IS_A_MAP: &str =
    "this is a grid of X and O, which is a map for capture";

/// The first mark of each kind that a board has shown.
#[derive(Default)]
pub(super) struct Pair {
    dead: Option<char>,
    pub(super) live: Option<char>,
}

impl Pair {
    pub(super) fn has_digits(&self) -> bool {
        self.dead == Some('0') || self.live == Some('1')
    }

    /// Whether these are the marks of a `.cells` file, in which an indent means nothing.
    pub(super) fn is_plaintext(&self) -> bool {
        self.dead.is_none_or(|dead| dead == '.')
            && self.live.is_none_or(|live| group_of(live) == Some(0))
    }

    /// Whether `mark` is a live cell, if it goes with the marks before it.
    pub(super) fn admit(&mut self, mark: char) -> Result<bool> {
        let is_live = group_of(mark).is_some();
        if !is_mark(mark) && mark != ' ' {
            let stray = format!("unexpected character {mark:?} in a grid, whose marks are");
            return Err(match mark {
                '2'..='9' => malformed(format!(
                    "{stray} 0 and 1; remove any line that gives its size or, if it is a list of cells, \
                     read it as coordinates"
                ))
                .with_remedy(Remedy::Reading),
                _ => malformed(format!("{stray} a pair such as `.` and `O`, or 0 and 1")),
            });
        }
        let first = *if is_live { &mut self.live } else { &mut self.dead }.get_or_insert(mark);
        let cause = match (self.dead, self.live) {
            _ if [first, mark].iter().all(|it| "XxOo".contains(*it))
                && group_of(first) != group_of(mark) =>
            {
                format!("{IS_A_MAP}: it has {first:?} and {mark:?}")
            }
            _ if first != mark && (!is_live || group_of(first) != group_of(mark)) => format!(
                "the marks are ambiguous: {first:?} and {mark:?} either both stand for {} cells, or \
                 differ; use one mark for live cells and one for dead",
                if is_live { "live" } else { "dead" }
            ),
            (Some('0'), Some(live)) if live != '1' => format!(
                "the marks are ambiguous: beside {live:?}, '0' is either a dead cell or the letter \
                 O; use 0 with 1, or `.` with {live:?}"
            ),
            _ => return Ok(is_live),
        };
        Err(malformed(cause))
    }
}
