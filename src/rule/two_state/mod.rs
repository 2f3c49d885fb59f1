//! Two-state rules on the 3x3 neighborhood: their tables, and the ways in which they are written.

mod birth_survival;
mod map;
pub(super) mod names;
mod neighbors;
mod table;
mod wolfram;

use std::fmt;
use std::hash::{Hash, Hasher};

use neighbors::Neighbors;
pub(crate) use table::{CENTER, FULL, Neighborhood, RuleTable, bit_at};

use super::Refusal;

/// A two-state rule, without a grid. Two are equal when their tables are, however they were written.
#[derive(Clone, Copy)]
pub(crate) struct TwoStateRule {
    table: RuleTable,
    neighbors: Neighbors,
    spelling: Spelling,
}

#[derive(Clone, Copy)]
enum Spelling {
    BirthSurvival,
    Map,
    Wolfram(u8),
}

impl TwoStateRule {
    pub(crate) const LIFE: Self = Self::from_table(RuleTable::LIFE);

    /// The rule of an isotropic `table`, which prints as births and survivals.
    pub(super) const fn from_table(table: RuleTable) -> Self {
        Self { table, neighbors: Neighbors::Moore, spelling: Spelling::BirthSurvival }
    }

    /// The rule of any `table`. It prints as births and survivals if it is isotropic, and otherwise as a `MAP`.
    pub(super) fn from_any_table(table: RuleTable) -> Self {
        Self::from_table_of_cells(table, FULL)
    }

    /// The same for a table that looks only at the cells `seen`, which give it the suffix `V` or `H` if they
    /// are the neighbors of one.
    pub(super) fn from_table_of_cells(table: RuleTable, seen: Neighborhood) -> Self {
        let neighbors = Neighbors::ALL.into_iter().find(|it| it.mask() == seen & !CENTER);
        let as_counts =
            Self { neighbors: neighbors.unwrap_or(Neighbors::Moore), ..Self::from_table(table) };
        match Self::parse(&as_counts.to_string()) {
            Ok(read_back) if read_back == as_counts => as_counts,
            _ => Self { spelling: Spelling::Map, ..Self::from_table(table) },
        }
    }

    /// Reads a rule that has no grid after it.
    pub(super) fn parse(text: &str) -> Result<Self, Refusal> {
        let is_number =
            |text: &&str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        if let Some(digits) = strip_map_prefix(text) {
            let (table, neighbors) = map::parse(digits)?;
            Ok(Self { table, neighbors, spelling: Spelling::Map })
        } else if let Some(digits) = text.strip_prefix(['W', 'w']).filter(is_number) {
            let (table, number) = wolfram::parse(digits)?;
            Ok(Self { table, neighbors: Neighbors::Moore, spelling: Spelling::Wolfram(number) })
        } else {
            let (table, neighbors) = parse_name_or_counts(text)?;
            Ok(Self { table, neighbors, spelling: Spelling::BirthSurvival })
        }
    }

    /// What becomes of each cell's real state.
    pub(crate) fn table(&self) -> &RuleTable {
        &self.table
    }

    /// Whether a dead cell with no live neighbor is born.
    pub(crate) fn has_b0(&self) -> bool {
        self.table.next_state(0)
    }

    /// Whether the background is alive in odd generations only, as under B0 without S8.
    pub(crate) fn flashes(&self) -> bool {
        self.has_b0() && !self.table.next_state(FULL)
    }

    /// The neighbors that its notation speaks of.
    pub(super) fn neighbors(&self) -> Neighborhood {
        self.neighbors.mask()
    }

    /// What becomes of the stored cells, which are those that differ from the background: first
    /// in a step from an even generation, then from an odd one. Both keep empty space empty.
    pub(crate) fn steps(&self) -> [RuleTable; 2] {
        let table = self.table;
        match (table.next_state(0), table.next_state(FULL)) {
            (false, _) => [table; 2],
            // The background is always alive.
            (true, true) => [RuleTable::from_fn(|cells| !table.next_state(cells ^ FULL)); 2],
            // The background is alive in odd generations.
            (true, false) => [
                RuleTable::from_fn(|cells| !table.next_state(cells)),
                RuleTable::from_fn(|cells| table.next_state(cells ^ FULL)),
            ],
        }
    }
}

/// In any other case, `map` may start a name, so it counts only before a table of the right length.
fn strip_map_prefix(rule: &str) -> Option<&str> {
    let (prefix, digits) = rule.split_at_checked(map::PREFIX.len())?;
    let in_any_case =
        prefix.eq_ignore_ascii_case(map::PREFIX) && map::neighbors_of(digits).is_some();
    (prefix == map::PREFIX || in_any_case).then_some(digits)
}

/// Reads a common name, or births and survivals.
fn parse_name_or_counts(rule: &str) -> Result<(RuleTable, Neighbors), Refusal> {
    let rule = names::look_up(rule).unwrap_or(rule);
    match rule.to_ascii_lowercase().as_bytes() {
        [] => Err(Refusal::malformed("it is empty")),
        [b'0'..=b'9' | b'/', ..]
        | [b'b' | b's']
        | [b'b' | b's', b'0'..=b'9' | b'/' | b'_' | b' ', ..]
        | [b'b', b's']
        | [b'b', b's', b'0'..=b'9', ..]
        | [b's', b'b', b'0'..=b'9', ..] => birth_survival::parse(rule),
        _ => Err(Refusal::Unknown),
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
        match self.spelling {
            Spelling::BirthSurvival => {
                birth_survival::write(&self.table, self.neighbors, &mut text)?
            }
            Spelling::Map => map::write(&self.table, self.neighbors, &mut text),
            Spelling::Wolfram(number) => text = format!("W{number}"),
        }
        formatter.write_str(&text)
    }
}
