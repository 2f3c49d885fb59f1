//! The objects of a pattern as it stands, whatever is to become of them.
//!
//! Cells that leave all others alone for a while, and repeat when they are alone, are an object. What is left
//! is watched again for less long, and at last taken island by island, which finds the gliders that are about
//! to collide.

use serde::{Deserialize, Serialize};

use super::cell_list::{RuleSchedule, Time};
use super::scene::{Effort, Orbits, Placed, Survey, owners_within, survey};
use super::settings::Settings;
use super::sighting::{Sighting, sightings};
use crate::base::{Count, Error, ErrorKind, HashMap, Point, Result, connect, group_by_number};
use crate::pattern::Pattern;

const LONGEST_PERIOD: Time = 512;

/// For each watch: the time for sparks to die before it starts, and its length.
const WATCHES: [(Time, Time); 5] = [(32, LONGEST_PERIOD), (4, 64), (2, 16), (2, 4), (0, 1)];

/// A watch is cut short once it has stepped this many cells.
const ALLOWANCE: u64 = 1 << 25;

/// What [`objects`](super::objects) found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Inventory {
    objects: Vec<Sighting>,
    pub(super) rest: Pattern,
}

impl Inventory {
    /// The objects, in the reading order of their top-left corners.
    pub fn objects(&self) -> &[Sighting] {
        &self.objects
    }

    /// The live cells that are in none of them, with any markings.
    pub fn rest(&self) -> &Pattern {
        &self.rest
    }
}

pub(super) fn take(settings: &Settings, pattern: &Pattern) -> Result<Inventory> {
    let near = settings.bring_near(pattern, "divided into objects")?;
    let (schedule, effort) = (&RuleSchedule::new(pattern)?, &mut Effort::new(&settings.budget));
    let (found, rest) = divide(settings, near.as_ref().map_or(pattern, |(near, _)| near), effort)?;
    let mut objects = sightings(&found, (0, 0), schedule, effort)?;
    let mut rest = settings.pattern(pattern.rule(), rest, pattern.generation())?;
    if let Some((_, bounds)) = near {
        objects.iter_mut().for_each(|object| object.move_by(&bounds));
        rest = rest.moved(bounds.x, bounds.y, &settings.allowance())?;
    }
    Ok(Inventory { objects, rest })
}

/// The objects traced backward, if running them gives `pattern` again. It keeps the parity of the generation.
pub(super) fn rewind(settings: &Settings, pattern: &Pattern, generations: u64) -> Result<Pattern> {
    let refuse = |why: &str| {
        Error::new(
            ErrorKind::Invalid,
            format!("the pattern cannot be rewound by {generations}: {why}"),
        )
    };
    let near = settings.bring_near(pattern, "rewound")?;
    let start = near.as_ref().map_or(pattern, |(near, _)| near);
    let time = Time::try_from(generations)
        .ok()
        .filter(|&time| time <= 1 << 60)
        .ok_or_else(|| refuse("that is more than 2^60"))?;
    let (objects, rest) = divide(settings, start, &mut Effort::new(&settings.budget))?;
    if !rest.is_empty() {
        return Err(refuse(&format!("{} of its cells are in no object", rest.len())));
    }
    let cells = objects.iter().flat_map(|object| object.cells_at(-time)).collect();
    let earlier =
        settings.pattern(start.rule(), cells, start.generation() + Count::from(generations % 2))?;
    let mut universe = settings.universe(&earlier)?;
    universe.advance(generations)?;
    if !settings.snapshot(&universe)?.has_same_cells(start) {
        return Err(refuse("its objects would have disturbed one another on the way"));
    }
    near.map_or(Ok(earlier.clone()), |(_, bounds)| {
        earlier.moved(bounds.x, bounds.y, &settings.allowance())
    })
}

/// The objects, placed at time 0, and the other cells.
fn divide(
    settings: &Settings,
    pattern: &Pattern,
    effort: &mut Effort,
) -> Result<(Vec<Placed>, Vec<Point>)> {
    let (schedule, mut rest) =
        (&RuleSchedule::new(pattern)?, settings.list(pattern, &mut effort.meter)?);
    let (mut orbits, mut objects) = (Orbits::new(0, LONGEST_PERIOD, schedule), Vec::new());
    // Ash is quickly known for what it is, and is divided just as `settle` divides it.
    effort.begin(64 * (rest.len() as u64 + 16));
    if let Some(Survey { scene, until: None }) = survey(&rest, 0, 32, schedule, effort)? {
        let parts = scene.objects.iter().map(|object| object.cells_at(-scene.epoch).collect());
        rest = claim(rest, parts.collect(), &mut orbits, &mut objects, effort)?;
    }
    for (epoch, watch) in WATCHES {
        effort.renew(ALLOWANCE + (epoch as u64 + 4) * rest.len() as u64);
        let (mut later, mut parts) = (Orbits::new(epoch, LONGEST_PERIOD, schedule), Vec::new());
        for cells in owners_within(rest.clone(), 0, epoch..epoch + watch, schedule, effort)? {
            parts.extend(
                later.place(&cells, effort)?.map(|object| object.cells_at(-epoch).collect()),
            );
        }
        rest = claim(rest, parts, &mut orbits, &mut objects, effort)?;
    }
    effort.renew(ALLOWANCE);
    let (islands, island_of) = connect(&rest, 1, &mut effort.meter)?.numbered();
    let parts = group_by_number(islands, &island_of, rest.iter().copied());
    rest = claim(rest, parts, &mut orbits, &mut objects, effort)?;
    Ok((objects, rest))
}

/// Adds to `objects` each of `parts` that is whole islands of `cells`, and returns the other cells.
fn claim(
    mut cells: Vec<Point>,
    parts: Vec<Vec<Point>>,
    orbits: &mut Orbits,
    objects: &mut Vec<Placed>,
    effort: &mut Effort,
) -> Result<Vec<Point>> {
    let (islands, island_of) = connect(&cells, 1, &mut effort.meter)?.numbered();
    // By island, its cells that are in no object.
    let mut free = vec![0; islands];
    island_of.iter().for_each(|&island| free[island] += 1);
    for part in parts {
        let mut taken: HashMap<usize, usize> = HashMap::default();
        let places = part.iter().map_while(|cell| cells.binary_search(cell).ok());
        let is_there = places.map(|index| *taken.entry(island_of[index]).or_default() += 1).count()
            == part.len();
        if is_there
            && taken.iter().all(|(&island, &count)| free[island] == count)
            && let Some(object) = orbits.place(&part, effort)?
        {
            taken.keys().for_each(|&island| free[island] = 0);
            objects.push(object);
        }
    }
    let mut islands = island_of.iter();
    cells.retain(|_| islands.next().is_some_and(|&island| free[island] > 0));
    Ok(cells)
}
