//! Chooses one pattern of a collection.

use super::{Entry, Wanted};
use crate::base::text::{malformed, quoted};
use crate::base::{Error, ErrorKind, Limit, Remedy, Result};
use crate::format::Reader;
use crate::format::io::{Warning, WarningKind};

/// An error lists at most so many of the patterns that could be picked.
const MOST_LISTED: usize = 8;

#[derive(Clone, Debug)]
pub(in crate::format) enum Pick {
    Number(u64),
    Name(String),
}

/// Gives the entries of a collection in turn.
type Next<'a> = &'a mut dyn FnMut(Wanted) -> Option<Entry>;

/// The entry that `reader` picks, or else the first. The rest is passed over to its end, since only that shows a
/// file to be whole.
pub(super) fn choose(reader: &Reader, next: Next<'_>) -> Result<Entry> {
    match &reader.pick {
        None => first(next),
        Some(Pick::Number(number)) => numbered(*number, next),
        Some(Pick::Name(name)) => named(name, next),
    }
}

fn first(next: Next<'_>) -> Result<Entry> {
    let mut first = next(Wanted::Document).ok_or_else(|| malformed("no pattern found"))?;
    let Ok(document) = &mut first.document else { return Ok(first) };
    let (mut second, mut count) = (None, 1);
    while let Some(entry) = next(Wanted::Place) {
        count = entry.number;
        second.get_or_insert_with(|| match &entry.member {
            Some(member) if entry.member != first.member => member.clone(),
            _ => format!("line {}", entry.line),
        });
        require_sound(entry, first.member.as_deref())?;
    }
    if let Some(second) = second {
        let message = format!(
            "{second}: another pattern follows, and only the first of {count} patterns is read"
        );
        document
            .warnings
            .push(Warning::new(WarningKind::Ignored, message).with_remedy(Remedy::Pick));
    }
    Ok(first)
}

fn numbered(number: u64, next: Next<'_>) -> Result<Entry> {
    let (mut count, mut chosen) = (0, None::<Entry>);
    while let Some(entry) = next(if count + 1 == number { Wanted::Document } else { Wanted::Place })
    {
        count = entry.number;
        if count == number {
            chosen = Some(entry);
        } else {
            require_sound(entry, chosen.as_ref().and_then(Entry::member))?;
        }
    }
    chosen.ok_or_else(|| {
        let held = if count == 1 { "only one".to_owned() } else { format!("1 to {count}") };
        Error::new(
            ErrorKind::Invalid,
            format!("there is no pattern {number}: the file holds {held}"),
        )
    })
}

fn named(name: &str, next: Next<'_>) -> Result<Entry> {
    let mut chosen: Option<(Likeness, Entry)> = None;
    let (mut rivals, mut names, mut count) = (Vec::new(), Vec::new(), 0);
    while let Some(entry) = next(Wanted::Document) {
        count = entry.number;
        if names.len() <= MOST_LISTED {
            names.extend(entry.name().or(entry.member()).map(quoted));
        }
        let best = chosen.as_ref().map(|(likeness, _)| *likeness);
        match likeness(name.trim(), &entry) {
            Some(likeness) if Some(likeness) > best => {
                rivals = vec![count.to_string()];
                chosen = Some((likeness, entry));
            }
            likeness => {
                if likeness.is_some() && likeness == best && rivals.len() <= MOST_LISTED {
                    rivals.push(count.to_string());
                }
                require_sound(entry, chosen.as_ref().and_then(|(_, entry)| entry.member()))?;
            }
        }
    }
    let name = quoted(name);
    let cause = match chosen {
        Some((_, entry)) if rivals.len() == 1 => return Ok(entry),
        Some(_) => {
            format!("several patterns are called {name}; pick by number from {}", listed(&rivals))
        }
        None if names.is_empty() => {
            format!("no pattern is called {name}: the file holds {count}, and names none")
        }
        None => {
            format!("no pattern is called {name}: the file holds {count}, with {}", listed(&names))
        }
    };
    Err(Error::new(ErrorKind::Invalid, cause))
}

/// How well a name fits a pattern, from the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    InAnotherCase,
    Exact,
    /// No two files of a zip have one path, so this tells apart those that are otherwise alike.
    WholePath,
}

fn likeness(wanted: &str, entry: &Entry) -> Option<Likeness> {
    if entry.member() == Some(wanted) {
        return Some(Likeness::WholePath);
    }
    let file = entry.member().and_then(|path| path.rsplit(['/', '\\']).next());
    let stems = [entry.member(), file].map(|path| {
        let path = path?.strip_suffix(".gz").or(path)?;
        Some(path.rsplit_once('.').map_or(path, |(stem, _)| stem))
    });
    let names = [entry.name(), entry.member(), file].into_iter().chain(stems).flatten();
    let folded = |name| str::chars(name).flat_map(char::to_lowercase);
    let likenesses = names.filter_map(|name| match name == wanted {
        true => Some(Likeness::Exact),
        false => folded(name).eq(folded(wanted)).then_some(Likeness::InAnotherCase),
    });
    likenesses.max()
}

/// Fails if `entry`, which is not the chosen one, shows that the chosen one's file is damaged or that the input is too
/// large. In a zip, that file is `member`.
fn require_sound(entry: Entry, member: Option<&str>) -> Result<()> {
    let is_same_file = entry.member.is_none() || entry.member() == member;
    match entry.document {
        Err(error) if entry.ends_file => {
            let is_too_large = error.kind() == ErrorKind::Limit(Limit::Bytes);
            if is_same_file || is_too_large { Err(error) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

fn listed(items: &[String]) -> String {
    let more = if items.len() > MOST_LISTED { " and more" } else { "" };
    items[..items.len().min(MOST_LISTED)].join(", ") + more
}
