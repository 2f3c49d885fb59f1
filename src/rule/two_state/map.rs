//! Rules written as their whole table, in base64: `MAPARYXfhZo…`.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use base64::{Engine, alphabet};

use super::neighbors::Neighbors;
use super::{CENTER, FULL, RuleTable};
use crate::rule::Refusal;

pub(super) const PREFIX: &str = "MAP";

/// The last character holds four spare bits, which other programs do not always leave at zero.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// The neighbors that a table of this length is for.
pub(super) fn neighbors_of(digits: &str) -> Option<Neighbors> {
    let length = digits.trim_end_matches('=').len();
    Neighbors::ALL.into_iter().find(|neighbors| (2usize << neighbors.count()).div_ceil(6) == length)
}

/// Reads what follows the prefix.
pub(super) fn parse(digits: &str) -> Result<(RuleTable, Neighbors), Refusal> {
    let digits = digits.trim_end_matches('=');
    let neighbors = neighbors_of(digits).ok_or_else(|| {
        Refusal::malformed(format!(
            "a MAP has 86, 22 or 6 characters of base64, and this one has {}",
            digits.chars().count()
        ))
    })?;
    let bytes = BASE64.decode(digits).map_err(|_| {
        Refusal::malformed("a MAP is base64, which has only letters, digits, `+` and `/`")
    })?;
    let mut next_states = [false; FULL as usize + 1];
    for (bit, cells) in neighbors.states().enumerate() {
        next_states[usize::from(cells)] = bytes[bit / 8] << (bit % 8) & 0x80 != 0;
    }
    let seen = neighbors.mask() | CENTER;
    Ok((RuleTable::from_fn(|cells| next_states[usize::from(cells & seen)]), neighbors))
}

pub(super) fn write(table: &RuleTable, neighbors: Neighbors, out: &mut String) {
    let bits: Vec<u8> = neighbors.states().map(|cells| table.next_state(cells).into()).collect();
    let bytes = bits.chunks(8).map(|eight| eight.iter().fold(0, |byte, bit| byte << 1 | bit));
    out.push_str(PREFIX);
    BASE64.encode_string(bytes.collect::<Vec<u8>>(), out);
}
