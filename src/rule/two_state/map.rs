//! Parses and prints two-state rules in MAP notation, such as `MAPARYXfhZo…`, which can express any
//! table.
//!
//! After `MAP` comes a string of bits in base64. Each bit is the next state for one configuration
//! of a cell and its neighbors, in the order of [`NeighborhoodKind::configurations`]. The length
//! selects the neighborhood: 86 characters for Moore, 22 for hexagonal and 6 for von Neumann.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use base64::{Engine, alphabet};

use super::neighbors::NeighborhoodKind;
use super::{ALL_ALIVE, CENTER, TwoStateTable};
use crate::rule::RuleError;

pub(super) const PREFIX: &str = "MAP";

/// A base64 codec that ignores the four spare bits of the last character, which other programs do
/// not always leave at zero.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// Returns the neighborhood whose MAP has as many characters as `digits`, not counting `=` padding.
pub(super) fn neighbors_of(digits: &str) -> Option<NeighborhoodKind> {
    let length = digits.trim_end_matches('=').len();
    // There is one bit for each configuration of the neighbors and the center, and a character of
    // base64 holds six bits.
    let length_for = |neighbors: &NeighborhoodKind| (2usize << neighbors.count()).div_ceil(6);
    NeighborhoodKind::ALL.into_iter().find(|neighbors| length_for(neighbors) == length)
}

/// Parses the base64 that follows `MAP`.
pub(super) fn parse(digits: &str) -> Result<(TwoStateTable, NeighborhoodKind), RuleError> {
    let digits = digits.trim_end_matches('=');
    let neighbors = neighbors_of(digits).ok_or_else(|| {
        RuleError::malformed(format!(
            "a MAP has 86, 22 or 6 characters of base64, and this one has {}",
            digits.chars().count()
        ))
    })?;
    let bytes = BASE64.decode(digits).map_err(|_| {
        RuleError::malformed("a MAP is base64, which has only letters, digits, `+` and `/`")
    })?;
    let mut next_states = [false; ALL_ALIVE as usize + 1];
    for (bit, cells) in neighbors.configurations().enumerate() {
        // Within each byte, the highest bit comes first.
        next_states[usize::from(cells)] = bytes[bit / 8] << (bit % 8) & 0x80 != 0;
    }
    let used_cells = neighbors.mask() | CENTER;
    Ok((TwoStateTable::from_fn(|cells| next_states[usize::from(cells & used_cells)]), neighbors))
}

/// Appends `table` to `out` in MAP notation, including the prefix.
pub(super) fn write(table: &TwoStateTable, neighbors: NeighborhoodKind, out: &mut String) {
    let bits: Vec<u8> =
        neighbors.configurations().map(|cells| table.next_state(cells).into()).collect();
    let bytes = bits.chunks(8).map(|eight| eight.iter().fold(0, |byte, bit| byte << 1 | bit));
    out.push_str(PREFIX);
    BASE64.encode_string(bytes.collect::<Vec<u8>>(), out);
}
