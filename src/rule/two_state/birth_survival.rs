//! Rules written as births and survivals: `B36/S23`, `23/36`, `B2-a/S12`, `B2/S34H`.

use std::fmt;

use super::neighbors::{Neighbors, letters, oriented};
use super::{CENTER, FULL, Neighborhood, RuleTable};
use crate::base::Orientation;
use crate::rule::Refusal;

/// For each arrangement of neighbors, whether it is listed.
type Listed = [bool; FULL as usize + 1];

pub(super) fn parse(text: &str) -> Result<(RuleTable, Neighbors), Refusal> {
    let text = text.to_ascii_lowercase().replace(' ', "");
    if ["l", "le", "lv", "li", "lo"].iter().any(|suffix| text.ends_with(suffix)) {
        return Err(Refusal::triangular());
    }
    let (text, neighbors) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(rest), _) => (rest, Neighbors::Hexagonal),
        (_, Some(rest)) => (rest, Neighbors::VonNeumann),
        _ => (&*text, Neighbors::Moore),
    };
    let (births, survivals) = halves(text)?;
    let (births, survivals) = (listed(births, neighbors)?, listed(survivals, neighbors)?);
    let table = RuleTable::from_fn(|cells| {
        let half = if cells & CENTER == 0 { &births } else { &survivals };
        half[usize::from(cells & neighbors.mask())]
    });
    Ok((table, neighbors))
}

/// The births and the survivals, less their `b` and `s`.
fn halves(text: &str) -> Result<(&str, &str), Refusal> {
    if text.contains('_') && !text.contains(|c: char| c.is_alphabetic() && !"bs".contains(c)) {
        return Err(Refusal::malformed("`_` stands for `/` only in a rule with isotropic letters"));
    }
    let second_marker = text.rfind(['b', 's']).filter(|&at| at > 0 && text.starts_with(['b', 's']));
    let (first, second) = match (text.split_once(['/', '_']), second_marker) {
        (Some(halves), _) => halves,
        (None, Some(at)) => text.split_at(at),
        (None, None) if text.starts_with(['b', 's']) => (text, ""),
        (None, None) => {
            return Err(Refusal::malformed(
                "it does not say which digits are births and which survivals, as B3/S23 does",
            ));
        }
    };
    let births_first = first.starts_with('b') || second.starts_with('s');
    let (births, survivals) = if births_first { (first, second) } else { (second, first) };
    let births = births.strip_prefix('b').unwrap_or(births);
    Ok((births, survivals.strip_prefix('s').unwrap_or(survivals)))
}

/// Reads one half: digits, each with its letters.
fn listed(mut half: &str, neighbors: Neighbors) -> Result<Listed, Refusal> {
    let mut listed = [false; FULL as usize + 1];
    // For each digit seen so far, whether it had a minus.
    let mut seen = [None; 9];
    while let Some(digit) = half.chars().next() {
        let count = digit.to_digit(10).ok_or_else(|| misplaced(digit))?;
        if count > neighbors.count() {
            let most = neighbors.count();
            return Err(Refusal::malformed(format!(
                "it counts {count} neighbors, but a cell has only {most}"
            )));
        }
        let rest = &half[1..];
        let selection;
        (selection, half) = rest.split_at(rest.find(char::is_numeric).unwrap_or(rest.len()));
        let minus = selection.starts_with('-');
        if seen[count as usize].replace(minus).is_some_and(|earlier| earlier || minus) {
            return Err(Refusal::malformed(format!(
                "{count} comes twice and with a minus, so its letters could add up or cancel out"
            )));
        }
        let named = named(count, &selection[usize::from(minus)..], neighbors)?;
        if minus && named.is_empty() {
            return Err(Refusal::malformed(format!("no letter follows the minus after {count}")));
        }
        for cells in neighbors.arrangements().filter(|cells| cells.count_ones() == count) {
            listed[usize::from(cells)] |= named.is_empty() || named.contains(&cells) != minus;
        }
    }
    Ok(listed)
}

/// The arrangements of `count` neighbors that the letters of `selection` name.
fn named(count: u32, selection: &str, neighbors: Neighbors) -> Result<Vec<Neighborhood>, Refusal> {
    let mut named = Vec::new();
    for wanted in selection.chars() {
        if neighbors == Neighbors::Hexagonal && "omp".contains(wanted) {
            return Err(Refusal::Unsupported(
                "is a hexagonal isotropic rule, a family that is not supported; write it as a MAP"
                    .into(),
            ));
        }
        if !letters(4).any(|(letter, _)| letter == wanted) {
            return Err(misplaced(wanted));
        }
        if neighbors != Neighbors::Moore {
            let suffix = neighbors.suffix();
            return Err(Refusal::malformed(format!(
                "`{wanted}` cannot go with the suffix {suffix}"
            )));
        }
        let (_, cells) = letters(count).find(|&(letter, _)| letter == wanted).ok_or_else(|| {
            Refusal::malformed(format!("no arrangement of {count} neighbors is called `{wanted}`"))
        })?;
        named.extend(Orientation::ALL.map(|orientation| oriented(cells, orientation)));
    }
    Ok(named)
}

fn misplaced(character: char) -> Refusal {
    Refusal::malformed(match character {
        'b' | 's' | '/' | '_' => "it should have one B half and one S half, as B3/S23 does".into(),
        'h' | 'v' => "the suffix H or V must come last".into(),
        _ => format!("{character:?} does not belong where it stands"),
    })
}

pub(super) fn write(table: &RuleTable, neighbors: Neighbors, out: &mut String) -> fmt::Result {
    use fmt::Write;

    for (marker, center) in [("B", 0), ("/S", CENTER)] {
        out.write_str(marker)?;
        let lives = |cells| table.next_state(cells | center);
        for count in 0..=neighbors.count() {
            if !neighbors.arrangements().any(|cells| cells.count_ones() == count && lives(cells)) {
                continue;
            }
            let those = |wanted: bool| -> String {
                let chosen = letters(count).filter(|&(_, cells)| lives(cells) == wanted);
                chosen.map(|(letter, _)| letter).collect()
            };
            let (plain, others) = (those(true), those(false));
            if neighbors != Neighbors::Moore || others.is_empty() {
                write!(out, "{count}")?;
            } else if plain.len() <= others.len() + 1 {
                write!(out, "{count}{plain}")?;
            } else {
                write!(out, "{count}-{others}")?;
            }
        }
    }
    out.write_str(neighbors.suffix())
}
