//! A survey for long periods, which spends its time only where something has yet to repeat.
//!
//! Each round watches for longer than the last. What has been found to be an object stays dormant,
//! until a restless cell or a ship comes near it. As in any survey, [`Scene`] supplies the proof.

use super::baseline::Baseline;
use super::box_tree::{BoxTree, Numbered};
use super::owners::Ownership;
use super::{Effort, Orbits, Placed, Scene, owners_within};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::base::{
    HashSet, MovingBox, Point, Rect, Result, Velocity, bytes_per_entry, group_by_number,
};

const FIRST_WATCH: Time = 16;

/// The generations between two looks for what must wake, and the side of the squares that are looked at.
const STINT: Time = 16;

/// A scene that `cells`, the pattern at `start`, are part of for ever, with periods up to `longest`.
pub(crate) fn slow_survey(
    cells: &[Point],
    start: Time,
    longest: Time,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Option<Scene>> {
    let restless = owners_within(cells.to_vec(), start, start..start + 1, schedule, effort)?;
    let (mut parts, mut watch, mut clash) =
        (Parts { epoch: start, restless, objects: Vec::new() }, FIRST_WATCH, start);
    while watch < 4 * longest {
        let Some((scene, later)) = parts.watch(clash, watch, schedule, effort)? else { break };
        (parts, watch) = (later, 4 * watch);
        let Some(scene) = scene else { continue };
        let Some(until) = scene.holds_until(effort)? else {
            // What was dormant was only taken to be undisturbed. This shows that the scene is the pattern.
            let is_true = scene.cells_at(start, &mut effort.meter)? == cells
                && scene.last_clash(start, effort)?.is_none();
            return Ok(is_true.then_some(scene));
        };
        clash = until.max(parts.wake_those_that_clash(schedule, effort)?);
    }
    Ok(None)
}

/// All the cells at an epoch. Ships are among the restless.
struct Parts {
    epoch: Time,
    restless: Vec<Vec<Point>>,
    objects: Vec<Placed>,
}

impl Parts {
    /// Objects may seem apart in a short watch, and yet touch now and then. Returns a time by which all have.
    fn wake_those_that_clash(
        &mut self,
        schedule: &RuleSchedule,
        effort: &mut Effort,
    ) -> Result<Time> {
        let (scene, mut latest) = (
            Scene::new(self.epoch, std::mem::take(&mut self.objects), *schedule, effort)?,
            self.epoch,
        );
        for (index, convoy) in scene.convoys.iter().enumerate() {
            let objects = convoy.objects.iter().map(|&object| &scene.objects[object]);
            match scene.convoy_holds_until(index, None, effort)? {
                Some(clash) => {
                    latest = latest.max(clash);
                    self.restless.extend(objects.map(|object| object.cells_at(0).collect()));
                }
                None => self.objects.extend(objects.cloned()),
            }
        }
        Ok(latest)
    }

    /// Runs until all are back, but past `clash` and for no more than `watch`. Gives the parts then and, if all
    /// were objects, their scene.
    fn watch(
        self,
        clash: Time,
        watch: Time,
        schedule: &RuleSchedule,
        effort: &mut Effort,
    ) -> Result<Option<(Option<Scene>, Self)>> {
        let Self { epoch, restless, objects: dormant } = self;
        let mut hulls: Vec<Numbered> = dormant.iter().map(Placed::hull).enumerate().collect();
        let tree =
            (!hulls.is_empty()).then(|| BoxTree::new(&mut hulls, &mut effort.meter)).transpose()?;
        let mut dormant = Vec::from_iter(dormant.into_iter().map(Some));

        // A merged owner takes the lowest number, so those below `wakers` are the ones that can go anywhere.
        let (wakers, mut visited) = (restless.len(), HashSet::default());
        let mut ownership = Ownership::among(wakers)?;
        ownership.now.add(
            restless
                .into_iter()
                .zip(0..)
                .flat_map(|(cells, owner)| cells.into_iter().map(move |it| (it, owner))),
        );
        let mut baseline = Baseline::new(epoch, &ownership);
        let mut time = epoch;
        while time < epoch + watch {
            if effort.is_spent() {
                return Ok(None);
            }
            if (time - epoch) % STINT == 0 {
                let mut woken = Vec::new();
                for (cell, &owner) in ownership.now.cells.iter().zip(&ownership.now.owners) {
                    let square = Point::new(cell.x & -STINT, cell.y & -STINT);
                    if let Some(tree) =
                        tree.as_ref().filter(|_| owner < wakers && visited.insert(square))
                    {
                        let wake = &mut |index: usize, _| woken.extend(dormant[index].take());
                        tree.for_each_near(
                            &within_a_stint(square),
                            (0, 0),
                            &mut effort.meter,
                            wake,
                        )?;
                    }
                }
                effort.need_room_for(2 * visited.len() * bytes_per_entry::<Point>() as usize)?;
                wake(&woken, time - epoch, &mut ownership, &mut baseline)?;
            }
            effort.spend(ownership.now.cells.len().max(ownership.owner_count))?;
            if ownership.step(schedule.table(time), &mut effort.meter)? {
                baseline.follow_merges(&mut ownership);
            }
            time += 1;
            if (time - epoch) % schedule.cycle == 0
                && baseline.all_are_back(&ownership)
                && time > clash
            {
                break;
            }
        }

        let (mut orbits, mut are_all_objects) = (Orbits::new(epoch, watch, schedule), true);
        let (mut objects, mut restless) =
            (Vec::from_iter(dormant.into_iter().flatten()), Vec::new());
        let now =
            group_by_number(ownership.owner_count, &ownership.now.owners, ownership.now.cells);
        for (owner, cells) in baseline.parts() {
            let object =
                if baseline.awaited[owner] { None } else { orbits.place(&cells, effort)? };
            are_all_objects &= object.is_some();
            if !object.as_ref().is_some_and(stays_in_place) && !now[owner].is_empty() {
                restless.push(now[owner].clone());
            }
            objects.extend(object);
        }
        let scene = are_all_objects
            .then(|| Scene::new(epoch, objects.clone(), *schedule, effort))
            .transpose()?;
        objects.retain(stays_in_place);
        objects.iter_mut().for_each(|object| object.age += time - epoch);
        Ok(Some((scene, Self { epoch: time, restless, objects })))
    }
}

fn stays_in_place(object: &Placed) -> bool {
    object.orbit.displacement == (0, 0)
}

/// All that the cells of a square can reach before the next look.
fn within_a_stint(square: Point) -> MovingBox {
    let rect = Rect::from_corners(square, (square.x + STINT - 1, square.y + STINT - 1));
    MovingBox { rect: rect.grown(STINT as u64), velocity: Velocity::new((0, 0), 1) }
}

/// Adds `objects` to a run that has gone on for `elapsed`.
fn wake(
    objects: &[Placed],
    elapsed: Time,
    ownership: &mut Ownership,
    baseline: &mut Baseline,
) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    let owners = objects.iter().map(|_| ownership.add_owner()).collect::<Result<Vec<_>>>()?;
    let cells_at = |time| {
        objects
            .iter()
            .zip(&owners)
            .flat_map(move |(it, &owner)| it.cells_at(time).map(move |cell| (cell, owner)))
    };
    ownership.now.add(cells_at(elapsed));
    baseline.add(cells_at(0), ownership);
    Ok(())
}
