//! Wolfram's one-dimensional rules, as Golly runs them: each row gives birth to the one below it, and
//! no cell dies.

use super::{CENTER, RuleTable};
use crate::rule::Refusal;

/// Reads the number after the `W`.
pub(super) fn parse(digits: &str) -> Result<(RuleTable, u8), Refusal> {
    let number =
        digits.parse::<u8>().map_err(|_| Refusal::malformed("its number is more than 255"))?;
    if number % 2 == 1 {
        let why = "is an odd one-dimensional rule, which fills every empty row; only even ones are supported";
        return Err(Refusal::Unsupported(why.into()));
    }
    // The top three bits of a neighborhood are the row above.
    Ok((RuleTable::from_fn(|cells| cells & CENTER != 0 || number >> (cells >> 6) & 1 == 1), number))
}
