//! Proves that a soup has settled from what is already known of its shapes.
//!
//! Each shape of cluster is proved once to repeat when it is alone, and is split into objects as `settle`
//! would. If no cluster ever comes within reach of another, each is alone for ever.

use std::rc::Rc;

use super::clusters::{Clusters, Shape, as_word, cells_of};
use super::tally::{Kind, Tally};
use crate::analysis::apgcode::Isometry;
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{Effort, Orbit, Placed, Survey, survey};
use crate::base::{HashMap, MovingBox, Point, REACH, Rect, Result, Work, bytes_per_entry, connect};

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

    /// Whether the two keep pace, and may come within `reach`.
    fn is_within(&self, reach: i64, other: &Self) -> bool {
        let [a, b] = [self, other].map(|site| site.hull().rect);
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
    /// The shapes that [fit in a word](as_word), which is quicker to hash and to compare. Nearly all do.
    small_shapes: HashMap<u64, Option<Rc<Known>>>,
    /// By the first phase of an object.
    kinds: HashMap<Vec<Point>, Kind>,
    bytes: usize,
}

impl Sieve {
    pub(super) fn new(schedule: RuleSchedule) -> Self {
        Self {
            isometries: Isometry::of(&schedule),
            schedule,
            shapes: HashMap::default(),
            small_shapes: HashMap::default(),
            kinds: HashMap::default(),
            bytes: 0,
        }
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
            let is_beside = |&index: &usize| {
                own_box.is_near(boxes[index]) && site.is_within(REACH as i64, &sites[index])
            };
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
        if let Some(known) = self.remembered(shape) {
            return Ok(known.clone());
        }
        let cells = Vec::from_iter(cells_of(Point::default(), shape));
        let known = self.study(&cells, tally, effort)?;
        let held = |it: &Known| {
            size_of::<Known>() + size_of_val(&*it.envelope) + size_of_val(&*it.objects)
        };
        self.note_growth(size_of_val(shape) + known.as_ref().map_or(0, held));
        let known = known.map(Rc::new);
        match as_word(shape) {
            Some(word) => self.small_shapes.insert(word, known.clone()),
            None => self.shapes.insert(shape.into(), known.clone()),
        };
        Ok(known)
    }

    /// What was found when `shape` was studied, if it has been.
    #[inline]
    fn remembered(&self, shape: &Shape) -> Option<&Option<Rc<Known>>> {
        match as_word(shape) {
            Some(word) => self.small_shapes.get(&word),
            None => self.shapes.get(shape),
        }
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
        let objects = match self.known_islands(cells, &envelope, effort)? {
            Some(objects) => objects,
            None => match survey(cells, 0, LONGEST_PERIOD, &self.schedule, effort)? {
                Some(Survey { scene, until: None }) => {
                    self.kinds_of(&scene.objects, tally, effort)?
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(Known { hull, envelope: envelope.into(), objects: objects.into() }))
    }

    /// The objects of a shape that stays in place, if each of its islands is one that is already known. Most new
    /// shapes are like that, and this is far quicker than a survey.
    ///
    /// The islands' own envelopes must not touch, so a cell in one sees no other island. They must also make up the
    /// whole `envelope`, so no cell is ever born outside them. Each island then does just what it does alone.
    fn known_islands(
        &self,
        cells: &[Point],
        envelope: &[[i8; 2]],
        effort: &mut Effort,
    ) -> Result<Option<Vec<Kind>>> {
        let mut islands = Clusters::default();
        for island in connect(cells, 1, &mut effort.meter)?.groups(cells.iter().copied()) {
            islands.add_one(&island);
        }
        let mut sites: Vec<Site> = Vec::with_capacity(islands.len());
        for cluster in 0..islands.len() {
            let (corner, shape) = islands.get(cluster);
            let Some(Some(known)) = self.remembered(shape) else { return Ok(None) };
            let site = Site { cluster, corner, known: known.clone() };
            let touches = sites.iter().any(|other| site.is_within(1, other));
            if touches || known.objects.len() != 1 || is_moving(&known.hull) {
                return Ok(None);
            }
            sites.push(site);
        }
        let is_in_envelope = |site: &Site| {
            site.known.envelope.iter().all(|&[x, y]| {
                let cell = [site.corner.x + i64::from(x), site.corner.y + i64::from(y)];
                envelope.binary_search_by_key(&cell, |it| it.map(i64::from)).is_ok()
            })
        };
        let cells: usize = sites.iter().map(|site| site.known.envelope.len()).sum();
        let is_whole = cells == envelope.len() && sites.iter().all(is_in_envelope);
        Ok(is_whole.then(|| sites.iter().map(|site| site.known.objects[0]).collect()))
    }

    /// Makes room for an entry that holds so many bytes.
    fn note_growth(&mut self, bytes: usize) {
        if self.bytes > MOST_BYTES {
            *self = Self::new(self.schedule);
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
