//! Finds a scene (a pattern as independent objects, see [`super`]) whose objects have long periods.
//!
//! Stepping a whole pattern for a long period is costly, so this search steps only the parts that
//! have yet to repeat. It works in rounds, each allowed four times as many generations as the last.
//!
//! A part that is found to be a still life or an oscillator becomes *dormant*, and is no longer
//! stepped. All other parts, ships included, are *active*. A dormant object is woken when an active
//! cell comes near it. Each cell is labeled with the number of its part, which is called its
//! *owner* (see [`super::owners`]). The result is only a guess until [`Scene`] has checked it.
//!
//! The *quota* is the number of cells that a search may step, summed over generations.

use super::baseline::Baseline;
use super::box_tree::{AT_TIME_ZERO, BoxTree, IndexedBox};
use super::owners::OwnerTracker;
use super::{EffortTracker, OrbitCache, PlacedObject, Scene, independent_parts};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::base::{
    HashSet, MovingBox, Point, Rect, Result, Velocity, bytes_per_entry, group_by_number,
};

/// The most generations in the first round.
const FIRST_ROUND_GENERATIONS: Time = 16;

/// The generations between two checks for dormant objects to wake. It is also the side of the
/// squares into which a check groups the active cells, and must be a power of two.
const WAKE_INTERVAL: Time = 16;

/// Looks for a scene that matches `cells`, the pattern at `start`, and whose objects never
/// interact. It finds periods up to `max_period`. Returns `None` if there is none, or the quota
/// runs out.
pub(crate) fn find_long_period_scene(
    cells: &[Point],
    start: Time,
    max_period: Time,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Option<Scene>> {
    // Start with the parts that stay independent for one generation.
    let active = independent_parts(cells.to_vec(), start, start..start + 1, schedule, effort)?;
    let mut parts = PartitionedPattern { epoch: start, active, dormant: Vec::new() };
    let mut round_length = FIRST_ROUND_GENERATIONS;
    // A round must run past the known interactions, so that it merges the parts involved.
    let mut interaction_time = start;
    // The last round is the first one that is at least `max_period` long.
    while round_length < 4 * max_period {
        let Some((scene, next_parts)) =
            parts.run_round(interaction_time, round_length, schedule, effort)?
        else {
            break;
        };
        parts = next_parts;
        round_length *= 4;
        let Some(scene) = scene else { continue };
        let Some(until) = scene.holds_until(effort)? else {
            // The objects never interact from now on. But the rounds assumed that nothing disturbed
            // the dormant objects, so confirm that by tracing the scene back to the start.
            let matches_pattern = scene.cells_at(start, &mut effort.meter)? == cells
                && scene.last_interaction(start, effort)?.is_none();
            return Ok(matches_pattern.then_some(scene));
        };
        interaction_time = until.max(parts.wake_interacting_groups(schedule, effort)?);
    }
    Ok(None)
}

/// The whole pattern between two rounds, divided into active parts and dormant objects.
struct PartitionedPattern {
    /// The time at which the next round starts. An object's `cells_at` counts time from here.
    epoch: Time,
    /// The cells of each active part.
    active: Vec<Vec<Point>>,
    dormant: Vec<PlacedObject>,
}

impl PartitionedPattern {
    /// Wakes each group of dormant objects that interact with one another. Such objects can seem
    /// independent in a short round, if they touch only rarely.
    ///
    /// Returns a time by which every woken group has had its first interaction.
    fn wake_interacting_groups(
        &mut self,
        schedule: &RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<Time> {
        let scene = Scene::new(self.epoch, std::mem::take(&mut self.dormant), *schedule, effort)?;
        let mut latest = self.epoch;
        for (index, group) in scene.groups.iter().enumerate() {
            let objects = group.objects.iter().map(|&object| &scene.objects[object]);
            match scene.group_holds_until(index, None, effort)? {
                Some(interaction_time) => {
                    latest = latest.max(interaction_time);
                    self.active.extend(objects.map(|object| object.cells_at(0).collect()));
                }
                None => self.dormant.extend(objects.cloned()),
            }
        }
        Ok(latest)
    }

    /// Runs one round. It ends once every active part has repeated and the time is past
    /// `interaction_time`, or else after `round_length` generations.
    ///
    /// Returns a scene if every part turned out to be an object, and the parts for the next round.
    /// Returns `None` if the quota runs out.
    fn run_round(
        self,
        interaction_time: Time,
        round_length: Time,
        schedule: &RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<Option<(Option<Scene>, Self)>> {
        let Self { epoch, active, dormant } = self;
        let mut boxes: Vec<IndexedBox> =
            dormant.iter().map(PlacedObject::moving_box).enumerate().collect();
        let tree = if boxes.is_empty() {
            None
        } else {
            Some(BoxTree::new(&mut boxes, &mut effort.meter)?)
        };
        // An object is taken out of its slot when it is woken.
        let mut dormant = Vec::from_iter(dormant.into_iter().map(Some));

        // Only owners numbered below `active_count` can wake others. A woken object gets a higher
        // number, because it stays in place and so need not wake anything. If it merges with an
        // active part, it takes that part's number.
        let active_count = active.len();
        // Each square of active cells (see `WAKE_INTERVAL`) is checked only once in a round,
        // because the first check wakes all that is near it.
        let mut checked_squares = HashSet::default();
        let mut tracker = OwnerTracker::with_owners(active_count)?;
        tracker.now.add(
            active
                .into_iter()
                .zip(0..)
                .flat_map(|(cells, owner)| cells.into_iter().map(move |cell| (cell, owner))),
        );
        // The baseline records the shape of each part, to detect when that shape repeats.
        let mut baseline = Baseline::new(epoch, &tracker);
        let mut time = epoch;
        while time < epoch + round_length {
            if effort.is_quota_spent() {
                return Ok(None);
            }
            if (time - epoch) % WAKE_INTERVAL == 0 {
                let mut woken = Vec::new();
                for (cell, &owner) in tracker.now.cells.iter().zip(&tracker.now.owners) {
                    // Round down to the corner of the square that contains the cell.
                    let square = Point::new(cell.x & -WAKE_INTERVAL, cell.y & -WAKE_INTERVAL);
                    if let Some(tree) = &tree
                        && owner < active_count
                        && checked_squares.insert(square)
                    {
                        let take_dormant =
                            &mut |index: usize, _| woken.extend(dormant[index].take());
                        // The area and the dormant objects are stationary, so testing one time is
                        // enough.
                        tree.for_each_near(
                            &area_reachable_from(square),
                            AT_TIME_ZERO,
                            &mut effort.meter,
                            take_dormant,
                        )?;
                    }
                }
                // Allow for the set to double in size.
                effort.check_memory(
                    2 * checked_squares.len() * bytes_per_entry::<Point>() as usize,
                )?;
                wake(&woken, time - epoch, &mut tracker, &mut baseline)?;
            }
            effort.charge_cells(tracker.now.cells.len().max(tracker.owner_count))?;
            let any_merged = tracker.step(schedule.table(time), &mut effort.meter)?;
            if any_merged {
                baseline.follow_merges(&mut tracker);
            }
            time += 1;
            if (time - epoch) % schedule.period_multiple == 0
                && baseline.have_all_repeated(&tracker)
                && time > interaction_time
            {
                break;
            }
        }

        // Sort the parts for the next round: stationary objects go dormant, and the rest stay
        // active. An object is built from its cells at `epoch`, which the baseline holds. An active
        // part keeps its current cells, from `cells_by_owner`.
        let mut orbits = OrbitCache::new(epoch, round_length, schedule);
        let mut are_all_objects = true;
        // Start with the objects that were never woken.
        let mut objects = Vec::from_iter(dormant.into_iter().flatten());
        let mut active = Vec::new();
        let cells_by_owner =
            group_by_number(tracker.owner_count, &tracker.now.owners, tracker.now.cells);
        for (owner, cells) in baseline.parts() {
            let object =
                if baseline.yet_to_repeat[owner] { None } else { orbits.place(&cells, effort)? };
            are_all_objects &= object.is_some();
            let is_stationary = object.as_ref().is_some_and(stays_in_place);
            if !is_stationary && !cells_by_owner[owner].is_empty() {
                active.push(cells_by_owner[owner].clone());
            }
            objects.extend(object);
        }
        let scene = if are_all_objects {
            Some(Scene::new(epoch, objects.clone(), *schedule, effort)?)
        } else {
            None
        };
        objects.retain(stays_in_place);
        // The next round's epoch is `time`, so the objects are that much older.
        for object in &mut objects {
            object.age += time - epoch;
        }
        Ok(Some((scene, Self { epoch: time, active, dormant: objects })))
    }
}

fn stays_in_place(object: &PlacedObject) -> bool {
    object.orbit.displacement == (0, 0)
}

/// Returns the area that cells can spread to before the next check, from the square whose top-left
/// corner is `square`.
fn area_reachable_from(square: Point) -> MovingBox {
    let rect =
        Rect::from_corners(square, (square.x + WAKE_INTERVAL - 1, square.y + WAKE_INTERVAL - 1));
    let stationary = Velocity::new((0, 0), 1);
    MovingBox { rect: rect.grown(WAKE_INTERVAL as u64), velocity: stationary }
}

/// Adds dormant `objects`, each as a new owner, to a round that has run for `elapsed` generations.
fn wake(
    objects: &[PlacedObject],
    elapsed: Time,
    tracker: &mut OwnerTracker,
    baseline: &mut Baseline,
) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    let owners = objects.iter().map(|_| tracker.add_owner()).collect::<Result<Vec<_>>>()?;
    let cells_at = |time| {
        objects
            .iter()
            .zip(&owners)
            .flat_map(move |(object, &owner)| object.cells_at(time).map(move |cell| (cell, owner)))
    };
    tracker.now.add(cells_at(elapsed));
    baseline.add(cells_at(0), tracker);
    Ok(())
}
