//! Splits a pattern into connected components, for
//! [`Analyzer::components`](super::Analyzer::components).

use super::settings::AnalysisSettings;
use crate::base::{Error, ErrorKind, Label, Point, Result, Work, cluster_cells};
use crate::pattern::Pattern;
use crate::pattern::states::StateTree;
use crate::pattern::tree::{Quadrants, Tree};
use crate::rule::Topology;

/// The estimated memory for one component: a small pattern, whose tree has a few nodes on each of a
/// dozen levels.
const BYTES_PER_COMPONENT: u64 =
    (size_of::<(Pattern, Tree)>() + 12 * size_of::<(Vec<Quadrants>, [Quadrants; 3])>()) as u64;

/// The cost of checking one cell for neighbors across an edge, or of copying it into a component.
const WORK_PER_CELL: Work = 20;

/// The fixed cost of building one component.
const WORK_PER_COMPONENT: Work = 1000;

/// Returns the components of `pattern`. Two cells are connected if they are at most `reach` apart
/// in both x and y.
pub(super) fn components(
    settings: &AnalysisSettings,
    pattern: &Pattern,
    reach: u64,
) -> Result<Vec<Pattern>> {
    let rule = pattern.rule();
    let has_joins = rule.grid().topology != Topology::Plane;
    if has_joins && reach > 1 {
        let cause = format!("the edges of {rule} are joined, so the reach can be at most 1");
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }
    // Fail if any cell is beyond `i64`.
    pattern.bounds().map(|bounds| bounds.to_rect()).transpose()?;
    let mut meter = settings.meter();
    let cells = settings.list_cells(pattern, &mut meter)?;
    let mut sets = cluster_cells(&cells, reach, &mut meter)?;
    if has_joins && reach == 1 {
        // Also connect the cells that touch across the joined edges of the grid.
        for (index, cell) in cells.iter().enumerate() {
            meter.spend(WORK_PER_CELL)?;
            let across_joins = (rule.grid().outside_neighbors(*cell))
                .filter_map(|neighbor| cells.binary_search(&rule.grid().resolve(neighbor)?).ok());
            for other in across_joins {
                sets.union(index as Label, other as Label);
            }
        }
    }
    meter.require_memory(sets.set_count() * BYTES_PER_COMPONENT)?;
    let build_component = |cells: Vec<Point>| {
        meter.spend(WORK_PER_COMPONENT + WORK_PER_CELL * cells.len() as u64)?;
        if !pattern.has_states_above_one() {
            return settings.pattern(rule.clone(), cells, pattern.generation());
        }
        let cells = cells.into_iter().map(|cell| (cell, pattern.state(cell)));
        pattern.with_tree(StateTree::from_cells(cells, &settings.allowance())?)
    };
    sets.groups(cells).into_iter().map(build_component).collect()
}
