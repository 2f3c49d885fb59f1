//! Lists the objects in the current generation of a pattern, even if they will later collide.
//!
//! An object is a part that stays independent of all other cells for a while, and repeats when it
//! is run alone. A quick *search for ash* comes first, which succeeds if the whole pattern is ash:
//! objects that never interact. Then come several passes over the cells that are not yet in an
//! object. Each pass requires independence for fewer generations than the last. The final pass
//! tries each *island* (a set of cells that touch) by itself, which finds gliders that are about to
//! collide.
//!
//! Each pass has a *quota*: the number of cells that it may step, summed over generations.

use serde::{Deserialize, Serialize};

use super::cell_list::{RuleSchedule, TOUCHING_REACH, Time};
use super::scene::{
    EffortTracker, OrbitCache, PlacedObject, ProvedScene, find_scene, independent_parts,
};
use super::settings::AnalysisSettings;
use super::sighting::{Sighting, sightings};
use crate::base::{
    Count, Error, ErrorKind, HashMap, Point, Result, cluster_cells, group_by_number,
};
use crate::pattern::Pattern;

/// The longest period of an object that is recognized.
const MAX_PERIOD: Time = 512;

/// For each pass: its *lead-in*, which is the generations to run first so that sparks (cells that
/// soon die) are gone, and then the generations for which a part must stay independent.
const PASSES: [(Time, Time); 5] = [(32, MAX_PERIOD), (4, 64), (2, 16), (2, 4), (0, 1)];

/// The basic quota of a pass.
const PASS_QUOTA: u64 = 1 << 25;

/// Cells that are added to the population when the quota of the search for ash is computed, so that
/// a tiny pattern still gets a useful one.
const QUOTA_PADDING_CELLS: u64 = 16;

/// About how many generations the first, quick search for ash may step.
const ASH_SEARCH_GENERATIONS: u64 = 64;

/// If objects interact within this many generations, the search for ash tries to see them as one
/// larger object.
const ASH_RETRY_GENERATIONS: Time = 32;

/// The result of [`objects`](super::objects): the objects in a pattern, and the cells that are left
/// over.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::objects;
///
/// // A block, and a lone cell that is about to die.
/// let inventory = objects(&"2o8bo$2o!".parse::<Pattern>()?)?;
/// assert_eq!(inventory.objects().len(), 1);
/// assert_eq!(inventory.objects()[0].object().name(), Some("block"));
/// assert_eq!(inventory.rest().population(), 1);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Inventory {
    objects: Vec<Sighting>,
    pub(super) rest: Pattern,
}

impl Inventory {
    /// Returns the objects, in the reading order of their top-left corners.
    pub fn objects(&self) -> &[Sighting] {
        &self.objects
    }

    /// Returns the live cells that are in no object. Under a History or Super rule, whose extra
    /// states annotate a pattern, each cell keeps the state that it had.
    pub fn rest(&self) -> &Pattern {
        &self.rest
    }
}

/// Divides `pattern` into objects and leftover cells.
pub(super) fn list_objects(settings: &AnalysisSettings, pattern: &Pattern) -> Result<Inventory> {
    let relocated = settings.moved_near_origin(pattern, "divided into objects")?;
    let start = relocated.as_ref().map_or(pattern, |(moved, _)| moved);
    let schedule = &RuleSchedule::new(pattern)?;
    let effort = &mut EffortTracker::new(&settings.budget);
    let (placed, leftover_cells) = divide(settings, start, effort)?;
    // The objects were placed at time 0, and are described at that same time.
    let mut objects = sightings(&placed, 0, 0, schedule, effort)?;
    let mut rest = settings.pattern(pattern.rule(), leftover_cells, pattern.generation())?;
    // If the pattern was moved to the origin, move the results back to its original `bounds`.
    if let Some((_, bounds)) = relocated {
        for object in &mut objects {
            object.move_by(&bounds);
        }
        rest = rest.moved(bounds.x, bounds.y, &settings.allowance())?;
    }
    Ok(Inventory { objects, rest })
}

/// Returns `pattern` as it was `generations` ago, by tracing each object backward. Fails if any
/// cell is in no object, or if running the result forward does not give `pattern`.
///
/// A generation number cannot be negative, so the result's number is that of `pattern`, plus 1 if
/// `generations` is odd. That gives it the right parity, on which a B0 rule's steps may depend.
pub(super) fn rewind(
    settings: &AnalysisSettings,
    pattern: &Pattern,
    generations: u64,
) -> Result<Pattern> {
    let error = |why: &str| {
        Error::new(
            ErrorKind::Invalid,
            format!("the pattern cannot be rewound by {generations}: {why}"),
        )
    };
    let relocated = settings.moved_near_origin(pattern, "rewound")?;
    let start = relocated.as_ref().map_or(pattern, |(moved, _)| moved);
    let time = Time::try_from(generations)
        .ok()
        .filter(|&time| time <= 1 << 60)
        .ok_or_else(|| error("that is more than 2^60"))?;
    let (objects, rest) = divide(settings, start, &mut EffortTracker::new(&settings.budget))?;
    if !rest.is_empty() {
        return Err(error(&format!("{} of its cells are in no object", rest.len())));
    }
    let cells = objects.iter().flat_map(|object| object.cells_at(-time)).collect();
    let earlier =
        settings.pattern(start.rule(), cells, start.generation() + Count::from(generations % 2))?;
    let mut universe = settings.universe(&earlier)?;
    universe.advance(generations)?;
    if !settings.snapshot(&universe)?.has_same_cells(start) {
        return Err(error("its objects would have disturbed one another on the way"));
    }
    match relocated {
        Some((_, bounds)) => earlier.moved(bounds.x, bounds.y, &settings.allowance()),
        None => Ok(earlier),
    }
}

/// Returns the objects of `pattern`, placed at time 0, and the cells that are in none.
fn divide(
    settings: &AnalysisSettings,
    pattern: &Pattern,
    effort: &mut EffortTracker,
) -> Result<(Vec<PlacedObject>, Vec<Point>)> {
    let schedule = &RuleSchedule::new(pattern)?;
    let mut rest = settings.list_cells(pattern, &mut effort.meter)?;
    // This recognizes and caches the parts that repeat, given their cells at time 0.
    let mut orbits = OrbitCache::new(0, MAX_PERIOD, schedule);
    let mut objects = Vec::new();
    // First try the search that `settle` uses. It recognizes ash quickly, and makes the two
    // analyses divide ash in the same way. `until: None` means that the objects never interact.
    effort.begin_attempt(ASH_SEARCH_GENERATIONS * (rest.len() as u64 + QUOTA_PADDING_CELLS));
    if let Some(ProvedScene { scene, until: None }) =
        find_scene(&rest, 0, ASH_RETRY_GENERATIONS, schedule, effort)?
    {
        // The objects count time from the scene's epoch, so for them time 0 is `-scene.epoch`.
        let parts = scene.objects.iter().map(|object| object.cells_at(-scene.epoch).collect());
        rest = claim(rest, parts.collect(), &mut orbits, &mut objects, effort)?;
    }
    for (lead_in, duration) in PASSES {
        // On top of the basic quota, allow for stepping every cell a little past the lead-in.
        effort.renew_quota(PASS_QUOTA + (lead_in as u64 + 4) * rest.len() as u64);
        let mut later_orbits = OrbitCache::new(lead_in, MAX_PERIOD, schedule);
        let mut parts = Vec::new();
        let times = lead_in..lead_in + duration;
        for cells in independent_parts(rest.clone(), 0, times, schedule, effort)? {
            if let Some(object) = later_orbits.place(&cells, effort)? {
                // Trace the object back to time 0, where `claim` checks that it is really there.
                parts.push(object.cells_at(-lead_in).collect());
            }
        }
        rest = claim(rest, parts, &mut orbits, &mut objects, effort)?;
    }
    effort.renew_quota(PASS_QUOTA);
    let (island_count, island_of) =
        cluster_cells(&rest, TOUCHING_REACH, &mut effort.meter)?.numbered();
    let parts = group_by_number(island_count, &island_of, rest.iter().copied());
    rest = claim(rest, parts, &mut orbits, &mut objects, effort)?;
    Ok((objects, rest))
}

/// Adds to `objects` each of `parts` that consists of whole islands of `cells`, and repeats when it
/// is run alone. `cells` must be sorted. Returns the cells that remain.
fn claim(
    mut cells: Vec<Point>,
    parts: Vec<Vec<Point>>,
    orbits: &mut OrbitCache,
    objects: &mut Vec<PlacedObject>,
    effort: &mut EffortTracker,
) -> Result<Vec<Point>> {
    let (island_count, island_of) =
        cluster_cells(&cells, TOUCHING_REACH, &mut effort.meter)?.numbered();
    // For each island, the number of its cells that are in no object.
    let mut free = vec![0; island_count];
    for &island in &island_of {
        free[island] += 1;
    }
    for part in parts {
        // For each island, the number of its cells that are in this part.
        let mut taken: HashMap<usize, usize> = HashMap::default();
        let mut cells_found = 0;
        for index in part.iter().map_while(|cell| cells.binary_search(cell).ok()) {
            *taken.entry(island_of[index]).or_default() += 1;
            cells_found += 1;
        }
        if cells_found == part.len()
            && taken.iter().all(|(&island, &count)| free[island] == count)
            && let Some(object) = orbits.place(&part, effort)?
        {
            for &island in taken.keys() {
                free[island] = 0;
            }
            objects.push(object);
        }
    }
    // `retain` visits the cells in order, so `islands` gives the island of each.
    let mut islands = island_of.iter();
    cells.retain(|_| islands.next().is_some_and(|&island| free[island] > 0));
    Ok(cells)
}
