//! Proves that a soup has settled from what is already known of its shapes.
//!
//! Each shape of cluster is proved once to repeat when it is alone, and is split into objects as `settle`
//! would. If no cluster ever comes within reach of another, each is alone for ever.

use std::rc::Rc;

use super::clusters::{Clusters, Shape, cells_of};
use super::tally::{Kind, Tally};
use crate::analysis::apgcode::Isometry;
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{Effort, Orbit, Placed, Survey, survey};
use crate::base::{HashMap, MovingBox, Point, REACH, Rect, Result, Work, bytes_per_entry};

/// Slower clusters are left to `settle`.
const LONGEST_PERIOD: Time = 256;

/// So are soups with more clusters, since every pair is compared.
const MOST_CLUSTERS: usize = 2048;

/// The most cells that are stepped to split one cluster.
const ALLOWANCE: u64 = 1 << 19;

/// When the shapes take this much, they are forgotten.
const MOST_BYTES: usize = 4 << 20;

/// The cost of looking up a shape.
const LOOK_UP_WORK: Work = 100;

pub(super) enum Sifting {
    /// The cells are these objects, for ever.
    Ash(Vec<Kind>),
    /// They are objects, of which two come within reach after this long.
    Encounter(i128),
    Unclear,
}

/// What is known of a shape that repeats, with its corner at the origin.
struct Known {
    hull: MovingBox,
    /// If it stays in place, every cell that it ever has.
    envelope: Box<[[i8; 2]]>,
    objects: Box<[Kind]>,
}

/// A rectangle's left, top, right and bottom in 16 bits each, which is quick to compare with many others.
#[derive(Clone, Copy)]
struct ShortBox(u64);

impl ShortBox {
    /// Lines that are further from the origin are moved to this distance. That can only bring boxes nearer.
    const FARTHEST: i64 = 1 << 12;

    const ONE_IN_EACH: u64 = 0x0001_0001_0001_0001;

    fn of(rect: Rect) -> Self {
        let lines = [rect.left(), rect.top(), rect.right(), rect.bottom()];
        let shorten =
            |line: i64| (line.clamp(-Self::FARTHEST, Self::FARTHEST) + Self::FARTHEST) as u64;
        Self(lines.into_iter().rfold(0, |all, line| all << 16 | shorten(line)))
    }

    /// Whether each box ends no more than [`REACH`] before the other starts, on both axes.
    fn is_near(self, other: Self) -> bool {
        let starts = self.0 & 0xffff_ffff | other.0 << 32;
        let ends = other.0 >> 32 | self.0 & !0xffff_ffff;
        let top_bits = Self::ONE_IN_EACH << 15;
        // A top bit is borrowed from where a start is too great.
        (ends + (top_bits + REACH * Self::ONE_IN_EACH) - starts) & top_bits == top_bits
    }
}

/// A cluster that repeats.
struct Site {
    cluster: usize,
    corner: Point,
    known: Rc<Known>,
}

impl Site {
    fn hull(&self) -> MovingBox {
        self.known.hull.moved(self.corner)
    }

    /// Whether the two keep pace, and may be within reach.
    fn is_beside(&self, other: &Self) -> bool {
        let (a, b, reach) = (self.hull().rect, other.hull().rect, REACH as i64);
        let gap = (a.left() - b.right())
            .max(b.left() - a.right())
            .max(a.top() - b.bottom())
            .max(b.top() - a.bottom());
        if gap > reach || self.known.hull.velocity != other.known.hull.velocity {
            return false;
        }
        let apart = [self.corner.x - other.corner.x, self.corner.y - other.corner.y];
        let are_near = |own: &[i8; 2], theirs: &[i8; 2]| {
            (0..2).all(|axis| {
                (apart[axis] + i64::from(own[axis]) - i64::from(theirs[axis])).abs() <= reach
            })
        };
        is_moving(&self.known.hull)
            || self
                .known
                .envelope
                .iter()
                .any(|own| other.known.envelope.iter().any(|theirs| are_near(own, theirs)))
    }
}

/// All the cells that it is given are of even generations.
pub(super) struct Sieve {
    pub(super) schedule: RuleSchedule,
    isometries: Vec<Isometry>,
    shapes: HashMap<Box<Shape>, Option<Rc<Known>>>,
    /// By the first phase of an object.
    kinds: HashMap<Vec<Point>, Kind>,
    bytes: usize,
}

impl Sieve {
    pub(super) fn new(schedule: RuleSchedule) -> Self {
        let (shapes, kinds, bytes) = Default::default();
        Self { isometries: Isometry::of(&schedule), schedule, shapes, kinds, bytes }
    }

    pub(super) fn sift(
        &mut self,
        clusters: &mut Clusters,
        tally: &mut Tally,
        effort: &mut Effort,
    ) -> Result<Sifting> {
        if clusters.len() > MOST_CLUSTERS {
            return Ok(Sifting::Unclear);
        }
        let mut sites: Vec<Site> = Vec::with_capacity(clusters.len());
        let mut boxes: Vec<ShortBox> = Vec::with_capacity(clusters.len());
        let mut cluster = 0;
        while cluster < clusters.len() {
            effort.meter.spend(LOOK_UP_WORK + sites.len() as Work)?;
            let (corner, shape) = clusters.get(cluster);
            let Some(known) = self.look_up(shape, tally, effort)? else {
                return Ok(Sifting::Unclear);
            };
            let site = Site { cluster, corner, known };
            let own_box = ShortBox::of(site.hull().rect);
            let is_beside =
                |&index: &usize| own_box.is_near(boxes[index]) && site.is_beside(&sites[index]);
            let may_be_beside = boxes.iter().fold(false, |any, &it| any | own_box.is_near(it));
            match may_be_beside.then(|| (0..sites.len()).find(is_beside)).flatten() {
                // The two must be proved together.
                Some(index) => {
                    boxes.swap_remove(index);
                    let (other_corner, other_shape) =
                        clusters.get(sites.swap_remove(index).cluster);
                    let both = Vec::from_iter(
                        cells_of(corner, shape).chain(cells_of(other_corner, other_shape)),
                    );
                    clusters.add_one(&both);
                }
                None => {
                    sites.push(site);
                    boxes.push(own_box);
                }
            }
            cluster += 1;
        }
        let mut objects = Vec::with_capacity(2 * sites.len());
        let encounter = first_encounter(&sites);
        for site in sites {
            match *site.known.objects {
                [object] => objects.push(object),
                ref several => objects.extend(several),
            }
        }
        Ok(encounter.map_or(Sifting::Ash(objects), Sifting::Encounter))
    }

    /// Whether a shape is known to repeat when it is alone.
    pub(super) fn repeats(
        &mut self,
        shape: &Shape,
        tally: &mut Tally,
        effort: &mut Effort,
    ) -> Result<bool> {
        Ok(self.look_up(shape, tally, effort)?.is_some())
    }

    pub(super) fn kinds_of(
        &mut self,
        objects: &[Placed],
        tally: &mut Tally,
        effort: &mut Effort,
    ) -> Result<Vec<Kind>> {
        let kind_of = |Placed { orbit, .. }: &Placed| {
            let cells = Vec::from_iter(orbit.phases[0].cells(Point::default()));
            if let Some(&kind) = self.kinds.get(&cells) {
                return Ok(kind);
            }
            let kind = tally.kind_of(&orbit.object(0, &self.schedule, &self.isometries, effort)?);
            self.note_growth(size_of_val(&cells[..]));
            self.kinds.insert(cells, kind);
            Ok(kind)
        };
        objects.iter().map(kind_of).collect()
    }

    fn look_up(
        &mut self,
        shape: &Shape,
        tally: &mut Tally,
        effort: &mut Effort,
    ) -> Result<Option<Rc<Known>>> {
        if let Some(known) = self.shapes.get(shape) {
            return Ok(known.clone());
        }
        let cells = Vec::from_iter(cells_of(Point::default(), shape));
        let known = self.study(&cells, tally, effort)?;
        let held = |it: &Known| {
            size_of::<Known>() + size_of_val(&*it.envelope) + size_of_val(&*it.objects)
        };
        self.note_growth(size_of_val(shape) + known.as_ref().map_or(0, held));
        Ok(self.shapes.entry(shape.into()).or_insert(known.map(Rc::new)).clone())
    }

    fn study(
        &mut self,
        cells: &[Point],
        tally: &mut Tally,
        effort: &mut Effort,
    ) -> Result<Option<Known>> {
        effort.begin(ALLOWANCE);
        let Some(Orbit { hull, phases, .. }) =
            Orbit::trace(cells, 0, LONGEST_PERIOD, &self.schedule, effort)?
        else {
            return Ok(None);
        };
        let Some(Survey { scene, until: None }) =
            survey(cells, 0, LONGEST_PERIOD, &self.schedule, effort)?
        else {
            return Ok(None);
        };
        let narrow = |cell: Point| Some([cell.x.try_into().ok()?, cell.y.try_into().ok()?]);
        let fixed = phases
            .iter()
            .flat_map(|phase| phase.cells(Point::default()))
            .filter(|_| !is_moving(&hull));
        let Some(mut envelope) = fixed.map(narrow).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        envelope.sort_unstable();
        envelope.dedup();
        let objects = self.kinds_of(&scene.objects, tally, effort)?.into();
        Ok(Some(Known { hull, envelope: envelope.into(), objects }))
    }

    /// Makes room for an entry that holds so many bytes.
    fn note_growth(&mut self, bytes: usize) {
        if self.bytes > MOST_BYTES {
            (self.shapes, self.kinds, self.bytes) = Default::default();
        }
        self.bytes += bytes + bytes_per_entry::<(Vec<Point>, Kind)>() as usize;
    }
}

fn is_moving(hull: &MovingBox) -> bool {
    hull.velocity.cells != [0, 0]
}

/// The first time at which clusters of different velocities are within reach.
fn first_encounter(sites: &[Site]) -> Option<i128> {
    let hulls = |moving: bool| {
        sites.iter().filter(move |site| is_moving(&site.known.hull) == moving).map(Site::hull)
    };
    let ships = Vec::from_iter(hulls(true));
    let all_fixed = ships.first().and_then(|_| hulls(false).reduce(|all, one| all.hull(&one)));
    let encounters = ships.iter().flat_map(|&ship| {
        let meets = move |other: MovingBox| Some(ship.times_near(&other, 0, i128::MAX)?.0);
        let fixed = all_fixed.and_then(meets).into_iter().flat_map(|_| hulls(false));
        fixed
            .chain(ships.iter().copied().filter(move |other| other.velocity < ship.velocity))
            .filter_map(meets)
    });
    encounters.min()
}
