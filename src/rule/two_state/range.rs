//! Rules of range 1 in the notations of Larger than Life: `R1,C0,M0,S2..3,B3..3,NM`, `R1,C2,S2-3,B3`
//! and `1,3,3,3,4`.

use super::neighbors::Neighbors;
use super::{CENTER, RuleTable};
use crate::rule::Refusal;

/// The counts of live cells that give birth or survival, a bit each.
type Counts = u16;

pub(super) fn parse(text: &str) -> Result<(RuleTable, Neighbors), Refusal> {
    let text = text.to_ascii_lowercase().replace(' ', "");
    let text = match Vec::from_iter(text.split(','))[..] {
        [range, b, most_b, s, most_s] if !range.starts_with('r') => {
            format!("r{range},m1,s{s}-{most_s},b{b}-{most_b}")
        }
        _ => text,
    };
    let (mut neighbors, mut counts_center) = (Neighbors::Moore, false);
    let (mut lists, mut list): ([Option<Counts>; 2], _) = ([None; 2], None);
    for field in text.split(',') {
        let (key, value) =
            field.split_at(usize::from(field.starts_with(|it: char| it.is_ascii_lowercase())));
        let before = list.take();
        match (key, value) {
            ("r", "1") | ("c", "0" | "1" | "2") => {}
            ("r" | "c", _) => return Err(Refusal::Unknown),
            ("m", "0" | "1") => counts_center = value == "1",
            // At this range, the circle and the star are the square, and the cross is the diamond.
            ("n", "m" | "c" | "*") => neighbors = Neighbors::Moore,
            ("n", "n" | "+" | "2") => neighbors = Neighbors::VonNeumann,
            ("n", "h") => neighbors = Neighbors::Hexagonal,
            ("n", "l") => return Err(Refusal::triangular()),
            ("n", _) => {
                return Err(Refusal::family(
                    "Larger than Life rule with a neighborhood of its own",
                ));
            }
            ("b", _) if lists[0].is_none() => list = Some(0),
            ("s", _) if lists[1].is_none() => list = Some(1),
            ("", _) if before.is_some() => list = before,
            _ => {
                return Err(Refusal::malformed(format!(
                    "{field:?} does not belong where it stands"
                )));
            }
        }
        if let Some(list) = list {
            *lists[list].get_or_insert(0) |= counts(value)?;
        }
    }
    let [Some(births), Some(survivals)] = lists else {
        return Err(Refusal::malformed("it should have one S list and one B list"));
    };
    let seen = neighbors.mask() | if counts_center { CENTER } else { 0 };
    // Golly lets a count go up to the size of the neighborhood, center included.
    if (births | survivals) >> (neighbors.count() + 2) != 0 {
        return Err(Refusal::malformed("it counts more cells than its neighborhood has"));
    }
    // Under B0, Larger than Life stores real states, and not those that differ from the background.
    if births & 1 == 1 {
        return Err(Refusal::Unknown);
    }
    let list = |cells| if cells & CENTER == 0 { births } else { survivals };
    Ok((RuleTable::from_fn(|cells| list(cells) >> (cells & seen).count_ones() & 1 == 1), neighbors))
}

/// Reads `3`, `2-3`, `2..3` or nothing.
fn counts(text: &str) -> Result<Counts, Refusal> {
    let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    match [least, most].map(str::parse::<u8>) {
        _ if text.is_empty() => Ok(0),
        [Ok(least), Ok(most @ ..=9)] if least <= most => Ok((2 << most) - (1 << least)),
        _ => Err(Refusal::malformed(format!(
            "{text:?} is not a count from 0 to 9, or a range of them"
        ))),
    }
}
