//! Connected components.

use super::settings::Settings;
use crate::base::{Error, ErrorKind, Label, Point, Result, connect};
use crate::pattern::Pattern;
use crate::pattern::states::StateTree;
use crate::pattern::tree::{Quarters, Tree};
use crate::rule::Topology;

/// A pattern of a few cells, whose tree has a few nodes on each of a dozen levels.
const BYTES_PER_PART: u64 =
    (size_of::<(Pattern, Tree)>() + 12 * size_of::<(Vec<Quarters>, [Quarters; 3])>()) as u64;

pub(super) fn components(
    settings: &Settings,
    pattern: &Pattern,
    reach: u64,
) -> Result<Vec<Pattern>> {
    let rule = pattern.rule();
    let has_joins = rule.grid().topology != Topology::Plane;
    if has_joins && reach > 1 {
        let cause = format!("the edges of {rule} are joined, so the reach can be at most 1");
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }
    pattern.bounds().map(|bounds| bounds.to_rect()).transpose()?;
    let mut meter = settings.meter();
    let cells = settings.list(pattern, &mut meter)?;
    let mut sets = connect(&cells, reach, &mut meter)?;
    if has_joins && reach == 1 {
        for (index, cell) in cells.iter().enumerate() {
            meter.spend(20)?;
            let over_an_edge = (rule.grid().outside_neighbors(*cell))
                .filter_map(|neighbor| cells.binary_search(&rule.grid().resolve(neighbor)?).ok());
            for other in over_an_edge {
                sets.join(index as Label, other as Label);
            }
        }
    }
    meter.need_room_for(sets.count() * BYTES_PER_PART)?;
    let part = |cells: Vec<Point>| {
        meter.spend(1000 + 20 * cells.len() as u64)?;
        if !pattern.has_states() {
            return settings.pattern(rule.clone(), cells, pattern.generation());
        }
        let cells = cells.into_iter().map(|cell| (cell, pattern.state(cell)));
        pattern.with_tree(StateTree::from_cells(cells, &settings.allowance())?)
    };
    sets.groups(cells).into_iter().map(part).collect()
}
