//! Parses and prints two-state rules in birth/survival notation.
//!
//! | Example | Meaning |
//! |---|---|
//! | `B36/S23`, `b36s23` | A dead cell is born with 3 or 6 live neighbors, and a live cell survives with 2 or 3 |
//! | `23/36` | The same rule. Without `B` and `S`, the survivals come first |
//! | `B2ce/S12` | Isotropic (Hensel) notation: of the arrangements of 2 neighbors, only `c` and `e` give a birth |
//! | `B2-a/S12` | All arrangements of 2 neighbors except `a` give a birth |
//! | `B2/S34H`, `B2/S013V` | Only the 6 hexagonal or the 4 von Neumann neighbors are counted |
//!
//! The births and the survivals are the two *halves* of the string. An *arrangement* is a set of
//! live neighbors. [`neighbors`](super::neighbors) defines the letters.

use std::fmt;

use super::neighbors::{NeighborhoodKind, letters, oriented};
use super::{ALL_ALIVE, CENTER, Neighborhood, TwoStateTable};
use crate::base::Orientation;
use crate::rule::RuleError;

/// A set of arrangements, indexed by their [`Neighborhood`] bits with the center dead.
type ArrangementSet = [bool; ALL_ALIVE as usize + 1];

/// Parses a rule, and returns its table and the neighborhood that its suffix selects.
pub(super) fn parse(text: &str) -> Result<(TwoStateTable, NeighborhoodKind), RuleError> {
    let text = text.to_ascii_lowercase().replace(' ', "");
    // Other programs use these suffixes for triangular neighborhoods.
    if ["l", "le", "lv", "li", "lo"].iter().any(|suffix| text.ends_with(suffix)) {
        return Err(RuleError::triangular());
    }
    let (text, neighbors) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(rest), _) => (rest, NeighborhoodKind::Hexagonal),
        (_, Some(rest)) => (rest, NeighborhoodKind::VonNeumann),
        _ => (&*text, NeighborhoodKind::Moore),
    };
    let (births, survivals) = split_halves(text)?;
    let births = parse_half(births, neighbors)?;
    let survivals = parse_half(survivals, neighbors)?;
    let table = TwoStateTable::from_fn(|cells| {
        let half = if cells & CENTER == 0 { &births } else { &survivals };
        half[usize::from(cells & neighbors.mask())]
    });
    Ok((table, neighbors))
}

/// Splits lowercase `text` into the births and the survivals, without their leading `b` and `s`.
fn split_halves(text: &str) -> Result<(&str, &str), RuleError> {
    let has_isotropic_letters = text.contains(|c: char| c.is_alphabetic() && !"bs".contains(c));
    if text.contains('_') && !has_isotropic_letters {
        return Err(RuleError::malformed(
            "`_` stands for `/` only in a rule with isotropic letters",
        ));
    }
    // The position of the second `b` or `s`, which divides a rule with no slash, such as `b3s23`.
    let second_marker = text.rfind(['b', 's']).filter(|&at| at > 0 && text.starts_with(['b', 's']));
    let (first, second) = match (text.split_once(['/', '_']), second_marker) {
        (Some(halves), _) => halves,
        (None, Some(at)) => text.split_at(at),
        (None, None) if text.starts_with(['b', 's']) => (text, ""),
        (None, None) => {
            return Err(RuleError::malformed(
                "it does not say which digits are births and which survivals, as B3/S23 does",
            ));
        }
    };
    let births_first = first.starts_with('b') || second.starts_with('s');
    let (births, survivals) = if births_first { (first, second) } else { (second, first) };
    let births = births.strip_prefix('b').unwrap_or(births);
    Ok((births, survivals.strip_prefix('s').unwrap_or(survivals)))
}

/// Parses one half, such as `2-a3`, into the set of arrangements that it lists.
fn parse_half(mut half: &str, neighbors: NeighborhoodKind) -> Result<ArrangementSet, RuleError> {
    let mut listed = [false; ALL_ALIVE as usize + 1];
    // For each digit seen so far, whether it had a minus.
    let mut seen = [None; 9];
    while let Some(digit) = half.chars().next() {
        let count = digit.to_digit(10).ok_or_else(|| misplaced(digit))?;
        if count > neighbors.count() {
            let max = neighbors.count();
            return Err(RuleError::malformed(format!(
                "it counts {count} neighbors, but a cell has only {max}"
            )));
        }
        let rest = &half[1..];
        // The selection is what follows the digit: letters, perhaps after a minus.
        let selection;
        (selection, half) = rest.split_at(rest.find(char::is_numeric).unwrap_or(rest.len()));
        let minus = selection.starts_with('-');
        let earlier_minus = seen[count as usize].replace(minus);
        if earlier_minus.is_some_and(|earlier| earlier || minus) {
            return Err(RuleError::malformed(format!(
                "{count} appears twice, at least once with a minus, so its letters could add up \
                 or cancel out"
            )));
        }
        let chosen_letters = if minus { &selection[1..] } else { selection };
        let named = arrangements_named(count, chosen_letters, neighbors)?;
        if minus && named.is_empty() {
            return Err(RuleError::malformed(format!("no letter follows the minus after {count}")));
        }
        // A digit with no letters lists all its arrangements. A minus lists those not named.
        for cells in neighbors.arrangements().filter(|cells| cells.count_ones() == count) {
            listed[usize::from(cells)] |= named.is_empty() || named.contains(&cells) != minus;
        }
    }
    Ok(listed)
}

/// Returns the arrangements of `count` neighbors that `chosen_letters` name, in every orientation.
fn arrangements_named(
    count: u32,
    chosen_letters: &str,
    neighbors: NeighborhoodKind,
) -> Result<Vec<Neighborhood>, RuleError> {
    let mut named = Vec::new();
    for wanted in chosen_letters.chars() {
        // `o`, `m` and `p` (ortho, meta and para) are the letters of hexagonal isotropic rules.
        if neighbors == NeighborhoodKind::Hexagonal && "omp".contains(wanted) {
            return Err(RuleError::Unsupported(
                "is a hexagonal isotropic rule, a family that is not supported; write it as a MAP"
                    .into(),
            ));
        }
        // `letters(4)` has every isotropic letter, so this rejects any other character.
        if !letters(4).any(|(letter, _)| letter == wanted) {
            return Err(misplaced(wanted));
        }
        if neighbors != NeighborhoodKind::Moore {
            let suffix = neighbors.suffix();
            return Err(RuleError::malformed(format!(
                "`{wanted}` cannot go with the suffix {suffix}"
            )));
        }
        let (_, cells) = letters(count).find(|&(letter, _)| letter == wanted).ok_or_else(|| {
            RuleError::malformed(format!(
                "no arrangement of {count} neighbors is called `{wanted}`"
            ))
        })?;
        named.extend(Orientation::ALL.map(|orientation| oriented(cells, orientation)));
    }
    Ok(named)
}

/// Returns the error for a character that is not valid where it appears.
fn misplaced(character: char) -> RuleError {
    RuleError::malformed(match character {
        'b' | 's' | '/' | '_' => "it should have one B half and one S half, as B3/S23 does".into(),
        'h' | 'v' => "the suffix H or V must come last".into(),
        _ => format!("{character:?} is not allowed at that position"),
    })
}

/// Appends `table` to `out` in birth/survival notation. The text is exact only if the notation can
/// express the table.
///
/// A count is followed by its included letters, or by a minus and its excluded letters if that is
/// shorter.
pub(super) fn write(
    table: &TwoStateTable,
    neighbors: NeighborhoodKind,
    out: &mut String,
) -> fmt::Result {
    use fmt::Write;

    for (marker, center) in [("B", 0), ("/S", CENTER)] {
        out.write_str(marker)?;
        let lives = |cells| table.next_state(cells | center);
        for count in 0..=neighbors.count() {
            if !neighbors.arrangements().any(|cells| cells.count_ones() == count && lives(cells)) {
                continue;
            }
            let letters_giving = |next_state: bool| -> String {
                let chosen = letters(count).filter(|&(_, cells)| lives(cells) == next_state);
                chosen.map(|(letter, _)| letter).collect()
            };
            let (included, excluded) = (letters_giving(true), letters_giving(false));
            if neighbors != NeighborhoodKind::Moore || excluded.is_empty() {
                write!(out, "{count}")?;
            } else if included.len() <= excluded.len() + 1 {
                write!(out, "{count}{included}")?;
            } else {
                write!(out, "{count}-{excluded}")?;
            }
        }
    }
    out.write_str(neighbors.suffix())
}
