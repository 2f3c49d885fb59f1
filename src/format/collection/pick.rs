//! Chooses one pattern of a collection: by its number, by its name, or else the first.
//!
//! An [`Entry`] is one pattern of the collection, or the error that reading it gave. In a zip
//! archive, an entry's *member* is the path of the file that it came from.

use super::{Entry, ReadMode};
use crate::base::text::{malformed, quoted};
use crate::base::{Error, ErrorKind, Limit, Remedy, Result};
use crate::format::Reader;
use crate::format::io::{Warning, WarningKind};

/// The most patterns that an error message lists.
const MAX_LISTED_PATTERNS: usize = 8;

/// The pattern that the user asked for.
#[derive(Clone, Debug)]
pub(in crate::format) enum Pick {
    /// The pattern's position in the collection, from 1.
    Number(u64),
    Name(String),
}

/// A function that returns the next entry of a collection each time it is called.
type NextEntry<'a> = &'a mut dyn FnMut(ReadMode) -> Option<Entry>;

/// Returns the entry that `reader` picks, or else the first. Unless there is an error, the
/// collection is scanned to its end, since only that shows that the file is complete.
pub(super) fn choose(reader: &Reader, next: NextEntry<'_>) -> Result<Entry> {
    match &reader.pick {
        None => pick_first(next),
        Some(Pick::Number(number)) => pick_by_number(*number, next),
        Some(Pick::Name(name)) => pick_by_name(name, next),
    }
}

/// Returns the first entry, with a warning if there are others.
fn pick_first(next: NextEntry<'_>) -> Result<Entry> {
    let mut first = next(ReadMode::Parse).ok_or_else(|| malformed("no pattern found"))?;
    let Ok(document) = &mut first.document else { return Ok(first) };
    // The zip member or the line where the second pattern is, for the warning.
    let mut second_location = None;
    let mut count = 1;
    while let Some(entry) = next(ReadMode::Skip) {
        count = entry.number;
        second_location.get_or_insert_with(|| match &entry.member {
            Some(member) if entry.member != first.member => member.clone(),
            _ => format!("line {}", entry.line),
        });
        check_fatal_error(entry, first.member.as_deref())?;
    }
    if let Some(second) = second_location {
        let message = format!(
            "{second}: another pattern follows, and only the first of {count} patterns is read"
        );
        document
            .warnings
            .push(Warning::new(WarningKind::Ignored, message).with_remedy(Remedy::Pick));
    }
    Ok(first)
}

/// Returns the entry with this `number`. No other entry is parsed.
fn pick_by_number(number: u64, next: NextEntry<'_>) -> Result<Entry> {
    let mut count = 0;
    let mut chosen = None::<Entry>;
    let mode_for = |position| if position == number { ReadMode::Parse } else { ReadMode::Skip };
    while let Some(entry) = next(mode_for(count + 1)) {
        count = entry.number;
        if count == number {
            chosen = Some(entry);
        } else {
            check_fatal_error(entry, chosen.as_ref().and_then(Entry::member))?;
        }
    }
    chosen.ok_or_else(|| {
        let available = if count == 1 { "only one".to_owned() } else { format!("1 to {count}") };
        Error::new(
            ErrorKind::Invalid,
            format!("there is no pattern {number}: the file holds {available}"),
        )
    })
}

/// Returns the entry that matches `name` best. Fails if none matches, or several match equally
/// well.
fn pick_by_name(name: &str, next: NextEntry<'_>) -> Result<Entry> {
    let mut chosen: Option<(NameMatch, Entry)> = None;
    // The numbers of the entries that share the best match so far.
    let mut best_numbers = Vec::new();
    // The first few names, for the error if nothing matches. Both lists keep one item more than is
    // shown, so that `join_first_few` can detect that there are others.
    let mut names = Vec::new();
    let mut count = 0;
    while let Some(entry) = next(ReadMode::Parse) {
        count = entry.number;
        if names.len() <= MAX_LISTED_PATTERNS {
            names.extend(entry.name().or(entry.member()).map(quoted));
        }
        let best = chosen.as_ref().map(|(quality, _)| *quality);
        match match_name(name.trim(), &entry) {
            Some(quality) if Some(quality) > best => {
                best_numbers = vec![entry.number.to_string()];
                chosen = Some((quality, entry));
            }
            quality => {
                let is_tie = quality.is_some() && quality == best;
                if is_tie && best_numbers.len() <= MAX_LISTED_PATTERNS {
                    best_numbers.push(entry.number.to_string());
                }
                check_fatal_error(entry, chosen.as_ref().and_then(|(_, entry)| entry.member()))?;
            }
        }
    }
    let name = quoted(name);
    let cause = match chosen {
        Some((_, entry)) if best_numbers.len() == 1 => return Ok(entry),
        Some(_) => {
            format!(
                "several patterns are called {name}; pick by number from {}",
                join_first_few(&best_numbers)
            )
        }
        None if names.is_empty() => {
            format!("no pattern is called {name}: the file holds {count}, and none has a name")
        }
        None => {
            format!(
                "no pattern is called {name}: the file holds {count}, with {}",
                join_first_few(&names)
            )
        }
    };
    Err(Error::new(ErrorKind::Invalid, cause))
}

/// How well a name matches a pattern, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameMatch {
    /// The names are equal apart from upper and lower case.
    IgnoringCase,
    Exact,
    /// The name is the whole path of the pattern's file in a zip. Paths are unique, so this
    /// distinguishes files that otherwise match equally.
    WholePath,
}

/// Returns how well `query` matches the entry's name, or the path or name of its file in a zip,
/// with or without the extension.
fn match_name(query: &str, entry: &Entry) -> Option<NameMatch> {
    if entry.member() == Some(query) {
        return Some(NameMatch::WholePath);
    }
    let file_name = entry.member().and_then(|path| path.rsplit(['/', '\\']).next());
    let stems = [entry.member(), file_name].map(|path| {
        let path = path?;
        let without_gz = path.strip_suffix(".gz").unwrap_or(path);
        Some(without_gz.rsplit_once('.').map_or(without_gz, |(stem, _)| stem))
    });
    let names = [entry.name(), entry.member(), file_name].into_iter().chain(stems).flatten();
    let lowercase = |name| str::chars(name).flat_map(char::to_lowercase);
    let matches = names.filter_map(|name| match name == query {
        true => Some(NameMatch::Exact),
        false => lowercase(name).eq(lowercase(query)).then_some(NameMatch::IgnoringCase),
    });
    matches.max()
}

/// Fails if the error of `entry`, which was not chosen, also affects the chosen pattern: the file
/// that they share is damaged, or the input is too large. `chosen_member` is the path of the chosen
/// pattern's file, if it is in a zip.
fn check_fatal_error(entry: Entry, chosen_member: Option<&str>) -> Result<()> {
    let is_same_file = entry.member.is_none() || entry.member() == chosen_member;
    match entry.document {
        Err(error) if entry.ends_file => {
            let is_too_large = error.kind() == ErrorKind::Limit(Limit::Bytes);
            if is_same_file || is_too_large { Err(error) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

/// Joins the first [`MAX_LISTED_PATTERNS`] items with commas, and adds "and more" if there are
/// others.
fn join_first_few(items: &[String]) -> String {
    let more = if items.len() > MAX_LISTED_PATTERNS { " and more" } else { "" };
    items[..items.len().min(MAX_LISTED_PATTERNS)].join(", ") + more
}
