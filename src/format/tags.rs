//! Splits a `#` line of a pattern file into its tag and its value.
//!
//! The *tag* is the word right after the `#`, such as `N` in `#N Glider`. A *setting* is a line
//! that gives the rule, the position or the generation, as opposed to text:
//!
//! ```text
//! #R B36/S23          #Rule B36/S23
//! #P -1 2             #P-1 2
//! #G 100              #CXRLE Pos=-1,2 Gen=100
//! ```

use crate::base::text;
use crate::base::text::{Line, split_pair, strip_prefix_ignoring_case};
use crate::rule::Rule;

/// One way to write a setting: the tag as written, the standard tag that it stands for, and a test
/// that distinguishes a valid value from prose.
type Setting = (&'static str, &'static str, fn(&str) -> bool);

const SETTINGS: [Setting; 9] = [
    ("CXRLE", "CXRLE", |fields| fields.contains('=')),
    ("Rule", "R", is_rule),
    ("R", "R", is_rule),
    // In RLE, `#R` may also give the position.
    ("R", "R", is_pair),
    ("Position", "P", is_pair),
    ("P", "P", is_pair),
    ("Generation", "G", is_number),
    ("Gen", "G", is_number),
    ("G", "G", is_number),
];

impl Line<'_> {
    /// Splits a `#` line at its first blank: `#N Glider` gives `("N", "Glider")`. Returns `None` if
    /// the line has no leading `#`.
    pub(super) fn tagged(&self) -> Option<(&str, &str)> {
        let rest = self.text().strip_prefix('#')?;
        // An empty value is still a slice of the line, so that an error can give its position.
        Some(rest.split_once(text::is_blank).unwrap_or((rest, &rest[rest.len()..])))
    }

    /// Returns the tag and the value like [`tagged`](Self::tagged), but also recognizes a setting
    /// whose blank is left out or whose tag is spelled out, such as `#P-1 2`, `#G100` or
    /// `#Rule B36/S23`. Those get their standard tag. Prose such as `#Rule found by chance` does
    /// not.
    pub(super) fn setting(&self) -> Option<(&str, &str)> {
        let rest = self.text().strip_prefix('#')?;
        let mut settings = SETTINGS.iter().filter_map(|&(written, tag, is_valid)| {
            let is_filler = |character| matches!(character, ':' | '=') || text::is_blank(character);
            let value = strip_prefix_ignoring_case(rest, written)?.trim_start_matches(is_filler);
            is_valid(value).then_some((tag, value))
        });
        settings.next().or(self.tagged())
    }
}

/// Returns whether `text` is an integer, with an optional sign.
pub(super) fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether `text` is two integers, written `x y` or `x,y`.
pub(super) fn is_pair(text: &str) -> bool {
    split_pair(text).is_some_and(|pair| pair.into_iter().all(is_number))
}

/// Returns whether `text` is a valid rule, or a word such as `B9/S23` that is clearly meant as one.
/// An invalid rule must cause an error rather than be ignored as prose.
pub(super) fn is_rule(text: &str) -> bool {
    let counts = text.strip_prefix(['B', 'b', 'S', 's']).unwrap_or(text);
    let is_meant_as_rule = counts.starts_with(|c: char| c == '/' || c.is_ascii_digit())
        && text.contains('/')
        && !text.contains(text::is_blank);
    // A bare number or a letter or two may parse as a rule by accident, as in `#Rule 30` and
    // `#Rules`.
    is_meant_as_rule || (text.len() > 2 && !is_number(text) && text.parse::<Rule>().is_ok())
}
