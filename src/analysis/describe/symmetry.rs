//! Names the symmetry of a pattern in the notation of Catagolue, the online census of soups.

use crate::base::{Allowance, Orientation, Result};
use crate::pattern::Pattern;

/// Returns the name of the group of rotations and reflections that leave `pattern` unchanged, apart
/// from its position. An example is `D4_+2`.
///
/// `C` means rotations only, and `D` means that there are mirror lines too. The next digit is the
/// size of the group. Mirror lines are horizontal or vertical (`+`), or diagonal (`x`). The last
/// digit is the number of cells that touch the center. For a single `+` mirror, it is 1 if the line
/// runs through cells and 2 if it runs between them.
pub(super) fn symmetry_of(pattern: &Pattern, allowance: &Allowance) -> Result<String> {
    let cells = pattern.moved_to_origin(allowance)?;
    let is_unchanged_by = |orientation| -> Result<bool> {
        let turned = cells.oriented(orientation, allowance)?.moved_to_origin(allowance)?;
        Ok(turned.has_same_cells(&cells))
    };
    let sides = cells.bounds().map(|bounds| [bounds.width, bounds.height]).unwrap_or_default();
    // The center touches one column if the width is odd, and otherwise two. The height gives the
    // number of rows in the same way.
    let [middle_columns, middle_rows] = sides.map(|side| if side.is_odd() { 1 } else { 2 });
    let center_cells = middle_columns * middle_rows;
    if is_unchanged_by(Orientation::Rotate180)? {
        let group = match (
            is_unchanged_by(Orientation::FlipX)?,
            is_unchanged_by(Orientation::Transpose)?,
        ) {
            (true, true) => "D8_",
            (true, false) => "D4_+",
            (false, true) => "D4_x",
            (false, false) if is_unchanged_by(Orientation::Rotate90)? => "C4_",
            (false, false) => "C2_",
        };
        return Ok(format!("{group}{center_cells}"));
    }
    Ok(if is_unchanged_by(Orientation::FlipX)? {
        format!("D2_+{middle_columns}")
    } else if is_unchanged_by(Orientation::FlipY)? {
        format!("D2_+{middle_rows}")
    } else if is_unchanged_by(Orientation::Transpose)?
        || is_unchanged_by(Orientation::AntiTranspose)?
    {
        "D2_x".to_owned()
    } else {
        "C1".to_owned()
    })
}
