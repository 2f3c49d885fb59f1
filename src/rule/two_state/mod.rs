//! Two-state rules on the 3x3 neighborhood, such as Life.
//!
//! Every such rule is held as a [`TwoStateTable`], which has the next state for each of the 512
//! neighborhoods. [`TwoStateRule`] adds the notation to print it in.
//!
//! | Notation | Examples | Module |
//! |---|---|---|
//! | Births and survivals | `B36/S23`, `23/36`, `B2-a/S12`, `B2/S34H` | [`birth_survival`] |
//! | A common name | `HighLife`, `Day & Night` | [`names`] |
//! | The whole table | `MAPARYXfhZo…` | [`map`] |
//! | One-dimensional | `W30` | [`wolfram`] |

mod birth_survival;
mod map;
pub(super) mod names;
mod neighbors;
mod table;
mod wolfram;

use std::fmt;
use std::hash::{Hash, Hasher};

use neighbors::NeighborhoodKind;
pub(crate) use table::{ALL_ALIVE, CENTER, Neighborhood, TwoStateTable, bit_at};

use super::RuleError;

/// A two-state rule, without a grid. Two are equal when their tables are, however they were
/// written.
#[derive(Clone, Copy)]
pub(crate) struct TwoStateRule {
    table: TwoStateTable,
    /// The neighborhood that the rule was written for. The table ignores any other cells.
    neighbors: NeighborhoodKind,
    notation: Notation,
}

/// The notation that a rule prints in.
#[derive(Clone, Copy)]
enum Notation {
    BirthSurvival,
    Map,
    Wolfram(u8),
}

impl TwoStateRule {
    pub(crate) const LIFE: Self = Self::from_table(TwoStateTable::LIFE);

    /// Returns the rule of `table`, which must be *isotropic*: unchanged by rotations and
    /// reflections. The rule prints as births and survivals.
    pub(super) const fn from_table(table: TwoStateTable) -> Self {
        Self { table, neighbors: NeighborhoodKind::Moore, notation: Notation::BirthSurvival }
    }

    /// Returns the rule of any `table`. It prints as births and survivals if it is isotropic, and
    /// otherwise as a `MAP`.
    pub(super) fn from_any_table(table: TwoStateTable) -> Self {
        Self::from_table_of_cells(table, ALL_ALIVE)
    }

    /// Returns the rule of a `table` that depends only on `used_cells`.
    ///
    /// The rule prints as births and survivals if that text parses back to the same table, and
    /// otherwise as a `MAP`. Births and survivals get the suffix `V` or `H` if `used_cells` is the
    /// von Neumann or the hexagonal neighborhood.
    pub(super) fn from_table_of_cells(table: TwoStateTable, used_cells: Neighborhood) -> Self {
        let neighbors =
            NeighborhoodKind::ALL.into_iter().find(|kind| kind.mask() == used_cells & !CENTER);
        let as_birth_survival = Self {
            neighbors: neighbors.unwrap_or(NeighborhoodKind::Moore),
            ..Self::from_table(table)
        };
        match Self::parse(&as_birth_survival.to_string()) {
            Ok(read_back) if read_back == as_birth_survival => as_birth_survival,
            _ => Self { notation: Notation::Map, ..Self::from_table(table) },
        }
    }

    /// Parses a rule in any two-state notation, without a grid.
    pub(super) fn parse(text: &str) -> Result<Self, RuleError> {
        let is_number =
            |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if let Some(digits) = strip_map_prefix(text) {
            let (table, neighbors) = map::parse(digits)?;
            Ok(Self { table, neighbors, notation: Notation::Map })
        } else if let Some(digits) = text.strip_prefix(['W', 'w']).filter(is_number) {
            let (table, number) = wolfram::parse(digits)?;
            Ok(Self {
                table,
                neighbors: NeighborhoodKind::Moore,
                notation: Notation::Wolfram(number),
            })
        } else {
            let (table, neighbors) = parse_name_or_birth_survival(text)?;
            Ok(Self { table, neighbors, notation: Notation::BirthSurvival })
        }
    }

    /// Returns the table of the rule as it is defined. Under B0, engines use
    /// [`step_tables`](Self::step_tables) instead.
    pub(crate) fn table(&self) -> &TwoStateTable {
        &self.table
    }

    /// Returns whether the rule has B0: a dead cell with no live neighbors is born.
    pub(crate) fn has_b0(&self) -> bool {
        self.table.next_state(0)
    }

    /// Returns whether the background (empty space) is alive in odd generations and dead in even
    /// ones. That happens under B0 without S8, which is survival with all eight neighbors alive.
    pub(crate) fn has_alternating_background(&self) -> bool {
        self.has_b0() && !self.table.next_state(ALL_ALIVE)
    }

    /// Returns the mask of the neighborhood that the rule was written for: Moore, hexagonal or von
    /// Neumann.
    pub(super) fn neighbors(&self) -> Neighborhood {
        self.neighbors.mask()
    }

    /// Returns the tables that engines apply: first for a step from an even generation, then for a
    /// step from an odd one.
    ///
    /// These tables act on the *stored cells*, which are those that differ from the background, so
    /// both keep empty space empty. Without B0, both are the rule's own table.
    pub(crate) fn step_tables(&self) -> [TwoStateTable; 2] {
        let table = self.table;
        // To read stored cells on a live background, a table inverts its input. To write them, it
        // inverts its result.
        let has_s8 = table.next_state(ALL_ALIVE);
        match (self.has_b0(), has_s8) {
            (false, _) => [table; 2],
            // The background is always alive.
            (true, true) => {
                [TwoStateTable::from_fn(|cells| !table.next_state(cells ^ ALL_ALIVE)); 2]
            }
            // The background is alive in odd generations.
            (true, false) => [
                TwoStateTable::from_fn(|cells| !table.next_state(cells)),
                TwoStateTable::from_fn(|cells| table.next_state(cells ^ ALL_ALIVE)),
            ],
        }
    }
}

/// Returns the text after a `MAP` prefix, if `rule` has one.
///
/// A prefix that is not all uppercase could be the start of a name, so it counts only if the rest
/// has a valid length.
fn strip_map_prefix(rule: &str) -> Option<&str> {
    let (prefix, digits) = rule.split_at_checked(map::PREFIX.len())?;
    let in_any_case =
        prefix.eq_ignore_ascii_case(map::PREFIX) && map::neighbors_of(digits).is_some();
    (prefix == map::PREFIX || in_any_case).then_some(digits)
}

/// Parses a common name, or births and survivals. Text that does not start like either gives
/// [`RuleError::Unknown`], since it may be the name of a rule table.
fn parse_name_or_birth_survival(
    rule: &str,
) -> Result<(TwoStateTable, NeighborhoodKind), RuleError> {
    let rule = names::look_up(rule).unwrap_or(rule);
    match rule.to_ascii_lowercase().as_bytes() {
        [] => Err(RuleError::malformed("it is empty")),
        // These start like `23/3`, `B`, `B3/S23`, `BS`, `BS23` and `SB3`, in that order.
        [b'0'..=b'9' | b'/', ..]
        | [b'b' | b's']
        | [b'b' | b's', b'0'..=b'9' | b'/' | b'_' | b' ', ..]
        | [b'b', b's']
        | [b'b', b's', b'0'..=b'9', ..]
        | [b's', b'b', b'0'..=b'9', ..] => birth_survival::parse(rule),
        _ => Err(RuleError::Unknown),
    }
}

impl PartialEq for TwoStateRule {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
    }
}

impl Eq for TwoStateRule {}

impl Hash for TwoStateRule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.table.hash(hasher);
    }
}

impl fmt::Display for TwoStateRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        match self.notation {
            Notation::BirthSurvival => {
                birth_survival::write(&self.table, self.neighbors, &mut text)?
            }
            Notation::Map => map::write(&self.table, self.neighbors, &mut text),
            Notation::Wolfram(number) => text = format!("W{number}"),
        }
        formatter.write_str(&text)
    }
}
