//! The `#` lines of pattern files: which are settings, and which only text.

use crate::base::text;
use crate::base::text::{Line, after, split_pair};
use crate::rule::Rule;

/// How a setting's tag may be written, its usual tag, and what tells its value from prose.
type Setting = (&'static str, &'static str, fn(&str) -> bool);

const SETTINGS: [Setting; 9] = [
    ("CXRLE", "CXRLE", |fields| fields.contains('=')),
    ("Rule", "R", is_rule),
    ("R", "R", is_rule),
    ("R", "R", is_pair),
    ("Position", "P", is_pair),
    ("P", "P", is_pair),
    ("Generation", "G", is_number),
    ("Gen", "G", is_number),
    ("G", "G", is_number),
];

impl Line<'_> {
    /// For a line such as `#N Glider`, the tag `N` and the text after one blank.
    pub(super) fn tagged(&self) -> Option<(&str, &str)> {
        let rest = self.text().strip_prefix('#')?;
        Some(rest.split_once(text::is_blank).unwrap_or((rest, &rest[rest.len()..])))
    }

    /// As [`tagged`](Self::tagged), but it also knows a setting by its value where the blank is
    /// left out or the tag is spelled out: `#P-1 2`, `#G100`, `#Rule B36/S23`. Prose is left alone.
    pub(super) fn setting(&self) -> Option<(&str, &str)> {
        let rest = self.text().strip_prefix('#')?;
        let settings = SETTINGS.iter().filter_map(|&(written, tag, fits)| {
            let is_filler = |character| matches!(character, ':' | '=') || text::is_blank(character);
            let value = after(rest, written)?.trim_start_matches(is_filler);
            fits(value).then_some((tag, value))
        });
        settings.chain(self.tagged()).next()
    }
}

pub(super) fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_pair(text: &str) -> bool {
    split_pair(text).is_some_and(|pair| pair.into_iter().all(is_number))
}

/// A rule, or one word that is plainly meant as one and must be refused rather than passed over.
pub(super) fn is_rule(text: &str) -> bool {
    let counts = text.strip_prefix(['B', 'b', 'S', 's']).unwrap_or(text);
    let is_meant = counts.starts_with(|c: char| c == '/' || c.is_ascii_digit())
        && text.contains('/')
        && !text.contains(text::is_blank);
    // A bare number or a letter or two may parse, as in `#Rule 30` and `#Rules`.
    is_meant || (text.len() > 2 && !is_number(text) && text.parse::<Rule>().is_ok())
}
