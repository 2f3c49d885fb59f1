//! Parses Wolfram's one-dimensional rules, such as `W30` and `W110`.
//!
//! As in Golly, they run in two dimensions: each row gives birth to the row below it, and no cell
//! dies. The three cells above a dead cell, read as binary digits, form a number `n` from 0 to 7.
//! The cell is born if bit `n` of the rule's number is set.

use super::{CENTER, TwoStateTable};
use crate::rule::RuleError;

/// Parses the digits after the `W`. Returns the rule's table and its number.
pub(super) fn parse(digits: &str) -> Result<(TwoStateTable, u8), RuleError> {
    let number =
        digits.parse::<u8>().map_err(|_| RuleError::malformed("its number is more than 255"))?;
    if number % 2 == 1 {
        let why = "is an odd one-dimensional rule, which fills every empty row; only even ones are supported";
        return Err(RuleError::Unsupported(why.into()));
    }
    let table = TwoStateTable::from_fn(|cells| {
        // The top three of a neighborhood's nine bits are the row above.
        let row_above = cells >> 6;
        cells & CENTER != 0 || number >> row_above & 1 == 1
    });
    Ok((table, number))
}
