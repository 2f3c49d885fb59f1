//! Proves quickly that a soup has settled into ash, using a cache of the shapes seen so far.
//!
//! The input is the soup's cells, split into clusters (see `super::clusters`). A cluster's *shape*
//! is its cells without their position in the soup. The proof has two parts:
//!
//! 1. Each cluster is periodic when it runs alone. This is proved once for each shape, and cached
//!    together with the shape's objects, divided as `Analyzer::settle` would divide them.
//! 2. No two clusters ever come *within reach*: close enough ([`INTERACTION_DISTANCE`]) to affect
//!    each other. So each cluster behaves forever as it does alone.
//!
//! A shape's *moving box* travels with the shape and always contains it. The *envelope* of a
//! stationary shape is the set of cells that are alive in any of its phases.

use std::rc::Rc;

use super::clusters::{Clusters, Shape, as_word, cells_of};
use super::tally::{KindId, SoupTally};
use crate::analysis::apgcode::Isometry;
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{EffortTracker, Orbit, PlacedObject, ProvedScene, find_scene};
use crate::base::{
    HashMap, INTERACTION_DISTANCE, MovingBox, Point, Rect, Result, Work, bytes_per_entry,
    cluster_cells,
};

/// The proof is inconclusive if a cluster has a longer period than this.
const MAX_PERIOD: Time = 256;

/// The proof is inconclusive for a soup with more clusters than this, because every pair of
/// clusters is compared.
const MAX_CLUSTERS: usize = 2048;

/// The limit on the effort of analyzing one shape, in cells stepped by one generation.
const MAX_STEPPED_CELLS: u64 = 1 << 19;

/// The caches are cleared when they take more memory than this.
const MAX_CACHE_BYTES: usize = 4 << 20;

/// Two cells touch if they are at most this far apart on both axes.
const TOUCHING_DISTANCE: u64 = 1;

/// The cost of looking up a shape.
const LOOK_UP_WORK: Work = 100;

/// The result of trying to prove that a soup is ash.
pub(super) enum ProofResult {
    /// The soup consists of these objects, which never interact.
    Ash(Vec<KindId>),
    /// Every cluster is periodic, but two of them may come within reach after this many
    /// generations.
    Encounter(i128),
    /// Some cluster is not known to be periodic, or there are too many clusters.
    Inconclusive,
}

/// What is cached about a shape that is periodic when alone. Positions are relative to the shape's
/// top-left corner.
struct PeriodicShape {
    moving_box: MovingBox,
    /// The sorted `[x, y]` of every cell that is alive in some phase. It is empty for a moving
    /// shape.
    envelope: Box<[[i8; 2]]>,
    /// The objects that the shape consists of.
    objects: Box<[KindId]>,
}

/// A rectangle's left, top, right and bottom, packed into 16 bits each from the low end of a word.
/// One such box is fast to compare with many others.
#[derive(Clone, Copy)]
struct PackedBox(u64);

impl PackedBox {
    /// Coordinates are clamped to this distance from the origin. Clamping can only bring boxes
    /// closer together, so no near pair is missed.
    const MAX_COORDINATE: i64 = 1 << 12;

    const ONE_IN_EACH_FIELD: u64 = 0x0001_0001_0001_0001;

    fn of(rect: Rect) -> Self {
        let edges = [rect.left(), rect.top(), rect.right(), rect.bottom()];
        let to_field = |edge: i64| {
            (edge.clamp(-Self::MAX_COORDINATE, Self::MAX_COORDINATE) + Self::MAX_COORDINATE) as u64
        };
        // The left edge is folded in last, so it ends up in the lowest field.
        Self(edges.into_iter().rfold(0, |packed, edge| packed << 16 | to_field(edge)))
    }

    /// Returns whether the two boxes are within [`INTERACTION_DISTANCE`] of each other on both
    /// axes.
    fn is_near(self, other: Self) -> bool {
        // Line up the left and top of each box with the right and bottom of the other.
        let starts = self.0 & 0xffff_ffff | other.0 << 32;
        let ends = other.0 >> 32 | self.0 & !0xffff_ffff;
        let top_bits = Self::ONE_IN_EACH_FIELD << 15;
        // Compute `end + INTERACTION_DISTANCE - start` in all four fields at once. A field whose
        // result is negative borrows from its top bit, which clears that bit.
        let reach = INTERACTION_DISTANCE * Self::ONE_IN_EACH_FIELD;
        let differences = ends + (top_bits + reach) - starts;
        differences & top_bits == top_bits
    }
}

/// A periodic cluster at its position in the soup.
struct PlacedShape {
    /// The cluster's index in its [`Clusters`].
    cluster: usize,
    corner: Point,
    periodic: Rc<PeriodicShape>,
}

impl PlacedShape {
    fn moving_box(&self) -> MovingBox {
        self.periodic.moving_box.moved(self.corner)
    }

    /// Returns whether the two clusters have the same velocity and may come within `reach` cells of
    /// each other. Stationary clusters are compared by their envelopes, and moving ones only by
    /// their moving boxes.
    fn may_come_within(&self, reach: i64, other: &Self) -> bool {
        let [a, b] = [self, other].map(|placed| placed.moving_box().rect);
        let gap = (a.left() - b.right())
            .max(b.left() - a.right())
            .max(a.top() - b.bottom())
            .max(b.top() - a.bottom());
        if gap > reach || self.periodic.moving_box.velocity != other.periodic.moving_box.velocity {
            return false;
        }
        let offset = [self.corner.x - other.corner.x, self.corner.y - other.corner.y];
        let are_near = |own: &[i8; 2], theirs: &[i8; 2]| {
            (0..2).all(|axis| {
                (offset[axis] + i64::from(own[axis]) - i64::from(theirs[axis])).abs() <= reach
            })
        };
        let [own_envelope, their_envelope] = [self, other].map(|placed| &placed.periodic.envelope);
        is_moving(&self.periodic.moving_box)
            || own_envelope
                .iter()
                .any(|own| their_envelope.iter().any(|theirs| are_near(own, theirs)))
    }
}

/// Proves that soups are ash, and caches what it finds out about each shape.
///
/// All the cells that it is given must be from even generations, because some B0 rules step
/// differently in odd ones. So it can pass 0 as their time to every analysis.
pub(super) struct AshProver {
    pub(super) schedule: RuleSchedule,
    /// The rotations and reflections that are tried to find an object's apgcode.
    isometries: Vec<Isometry>,
    /// The result for each shape analyzed so far that is too large for `small_shapes`. It is `None`
    /// if the shape was not proved periodic.
    shapes: HashMap<Box<Shape>, Option<Rc<PeriodicShape>>>,
    /// The results for the shapes that [fit in a word](as_word), as nearly all do. A word is faster
    /// to hash and to compare.
    small_shapes: HashMap<u64, Option<Rc<PeriodicShape>>>,
    /// The kind of each object seen so far, keyed by the cells of its first phase.
    kinds: HashMap<Vec<Point>, KindId>,
    /// An estimate of the memory that the three maps take.
    cache_bytes: usize,
}

impl AshProver {
    pub(super) fn new(schedule: RuleSchedule) -> Self {
        Self {
            isometries: Isometry::symmetries_of(&schedule),
            schedule,
            shapes: HashMap::default(),
            small_shapes: HashMap::default(),
            kinds: HashMap::default(),
            cache_bytes: 0,
        }
    }

    /// Tries to prove that the soup made of `clusters` is ash. Two clusters with the same velocity
    /// that come within reach are merged, and the merged cluster is appended to `clusters`. New
    /// kinds of object are registered in `tally`.
    pub(super) fn prove_ash(
        &mut self,
        clusters: &mut Clusters,
        tally: &mut SoupTally,
        effort: &mut EffortTracker,
    ) -> Result<ProofResult> {
        if clusters.len() > MAX_CLUSTERS {
            return Ok(ProofResult::Inconclusive);
        }
        let mut placed_shapes: Vec<PlacedShape> = Vec::with_capacity(clusters.len());
        let mut boxes: Vec<PackedBox> = Vec::with_capacity(clusters.len());
        let mut cluster = 0;
        // This is not a `for` loop, because merged clusters are appended while it runs.
        while cluster < clusters.len() {
            // Each comparison with an earlier box costs one unit of work.
            effort.meter.spend(LOOK_UP_WORK + placed_shapes.len() as Work)?;
            let (corner, shape) = clusters.get(cluster);
            let Some(periodic) = self.look_up(shape, tally, effort)? else {
                return Ok(ProofResult::Inconclusive);
            };
            let placed = PlacedShape { cluster, corner, periodic };
            let own_box = PackedBox::of(placed.moving_box().rect);
            let is_neighbor = |&index: &usize| {
                own_box.is_near(boxes[index])
                    && placed.may_come_within(INTERACTION_DISTANCE as i64, &placed_shapes[index])
            };
            // This scan has no branches, and usually rules out a neighbor.
            let is_any_box_near =
                boxes.iter().fold(false, |any, &other| any | own_box.is_near(other));
            let neighbor =
                if is_any_box_near { (0..placed_shapes.len()).find(is_neighbor) } else { None };
            match neighbor {
                // The two clusters may interact, so they must be proved periodic as one cluster.
                Some(index) => {
                    boxes.swap_remove(index);
                    let (other_corner, other_shape) =
                        clusters.get(placed_shapes.swap_remove(index).cluster);
                    let both = Vec::from_iter(
                        cells_of(corner, shape).chain(cells_of(other_corner, other_shape)),
                    );
                    clusters.add_one(&both);
                }
                None => {
                    placed_shapes.push(placed);
                    boxes.push(own_box);
                }
            }
            cluster += 1;
        }
        let mut objects = Vec::with_capacity(2 * placed_shapes.len());
        let encounter = first_encounter(&placed_shapes);
        for placed in placed_shapes {
            // Most shapes are one object, which is faster to push than to copy as a slice.
            match *placed.periodic.objects {
                [object] => objects.push(object),
                ref several => objects.extend(several),
            }
        }
        Ok(encounter.map_or(ProofResult::Ash(objects), ProofResult::Encounter))
    }

    /// Returns whether a shape can be proved periodic when it is alone.
    pub(super) fn is_periodic(
        &mut self,
        shape: &Shape,
        tally: &mut SoupTally,
        effort: &mut EffortTracker,
    ) -> Result<bool> {
        Ok(self.look_up(shape, tally, effort)?.is_some())
    }

    /// Returns the kind of each of `objects`, and registers new kinds in `tally`.
    pub(super) fn kinds_of(
        &mut self,
        objects: &[PlacedObject],
        tally: &mut SoupTally,
        effort: &mut EffortTracker,
    ) -> Result<Vec<KindId>> {
        let kind_of = |PlacedObject { orbit, .. }: &PlacedObject| {
            let cells = Vec::from_iter(orbit.phases[0].cells(Point::default()));
            if let Some(&kind) = self.kinds.get(&cells) {
                return Ok(kind);
            }
            let kind = tally.kind_of(&orbit.object(0, &self.schedule, &self.isometries, effort)?);
            self.count_cache_entry(size_of_val(&cells[..]));
            self.kinds.insert(cells, kind);
            Ok(kind)
        };
        objects.iter().map(kind_of).collect()
    }

    /// Returns what is known about `shape`, which is analyzed and cached if it is new. Returns
    /// `None` if the shape was not proved periodic.
    fn look_up(
        &mut self,
        shape: &Shape,
        tally: &mut SoupTally,
        effort: &mut EffortTracker,
    ) -> Result<Option<Rc<PeriodicShape>>> {
        if let Some(periodic) = self.cached(shape) {
            return Ok(periodic.clone());
        }
        let cells = Vec::from_iter(cells_of(Point::default(), shape));
        let periodic = self.analyze(&cells, tally, effort)?;
        let bytes_of = |periodic: &PeriodicShape| {
            size_of::<PeriodicShape>()
                + size_of_val(&*periodic.envelope)
                + size_of_val(&*periodic.objects)
        };
        self.count_cache_entry(size_of_val(shape) + periodic.as_ref().map_or(0, bytes_of));
        let periodic = periodic.map(Rc::new);
        match as_word(shape) {
            Some(word) => self.small_shapes.insert(word, periodic.clone()),
            None => self.shapes.insert(shape.into(), periodic.clone()),
        };
        Ok(periodic)
    }

    /// Returns the cached result for `shape`, or `None` if it has not been analyzed.
    #[inline]
    fn cached(&self, shape: &Shape) -> Option<&Option<Rc<PeriodicShape>>> {
        match as_word(shape) {
            Some(word) => self.small_shapes.get(&word),
            None => self.shapes.get(shape),
        }
    }

    /// Runs `cells` alone to prove them periodic, and splits them into objects. Returns `None` if
    /// the proof or the split fails, or if the envelope's coordinates do not fit in an `i8`.
    fn analyze(
        &mut self,
        cells: &[Point],
        tally: &mut SoupTally,
        effort: &mut EffortTracker,
    ) -> Result<Option<PeriodicShape>> {
        effort.begin_attempt(MAX_STEPPED_CELLS);
        let Some(Orbit { moving_box, phases, .. }) =
            Orbit::trace(cells, 0, MAX_PERIOD, &self.schedule, effort)?
        else {
            return Ok(None);
        };
        let to_i8 = |cell: Point| Some([cell.x.try_into().ok()?, cell.y.try_into().ok()?]);
        let stationary_cells = phases
            .iter()
            .flat_map(|phase| phase.cells(Point::default()))
            .filter(|_| !is_moving(&moving_box));
        let Some(mut envelope) = stationary_cells.map(to_i8).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        envelope.sort_unstable();
        envelope.dedup();
        let objects = match self.objects_from_islands(cells, &envelope, effort)? {
            Some(objects) => objects,
            // A scene is a list of separate objects. With no `until`, they stay separate forever.
            None => match find_scene(cells, 0, MAX_PERIOD, &self.schedule, effort)? {
                Some(ProvedScene { scene, until: None }) => {
                    self.kinds_of(&scene.objects, tally, effort)?
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(PeriodicShape { moving_box, envelope: envelope.into(), objects: objects.into() }))
    }

    /// Returns the objects of a stationary shape, if each of its islands (groups of touching cells)
    /// is a single object that is already cached. Most new shapes are like that, and this is far
    /// faster than the general [`find_scene`].
    ///
    /// Two conditions prove that each island behaves exactly as it does alone. The islands' own
    /// envelopes must not touch, so no cell of one has a neighbor in another. Together they must
    /// also make up the shape's whole `envelope`, so no cell is ever born outside them.
    fn objects_from_islands(
        &self,
        cells: &[Point],
        envelope: &[[i8; 2]],
        effort: &mut EffortTracker,
    ) -> Result<Option<Vec<KindId>>> {
        let mut islands = Clusters::default();
        let clustering = cluster_cells(cells, TOUCHING_DISTANCE, &mut effort.meter)?;
        for island in clustering.groups(cells.iter().copied()) {
            islands.add_one(&island);
        }
        let mut placed_shapes: Vec<PlacedShape> = Vec::with_capacity(islands.len());
        for cluster in 0..islands.len() {
            let (corner, shape) = islands.get(cluster);
            let Some(Some(periodic)) = self.cached(shape) else { return Ok(None) };
            let placed = PlacedShape { cluster, corner, periodic: periodic.clone() };
            let touches = placed_shapes
                .iter()
                .any(|other| placed.may_come_within(TOUCHING_DISTANCE as i64, other));
            if touches || periodic.objects.len() != 1 || is_moving(&periodic.moving_box) {
                return Ok(None);
            }
            placed_shapes.push(placed);
        }
        let is_in_envelope = |placed: &PlacedShape| {
            placed.periodic.envelope.iter().all(|&[x, y]| {
                let cell = [placed.corner.x + i64::from(x), placed.corner.y + i64::from(y)];
                envelope.binary_search_by_key(&cell, |entry| entry.map(i64::from)).is_ok()
            })
        };
        let island_cell_count: usize =
            placed_shapes.iter().map(|placed| placed.periodic.envelope.len()).sum();
        let fills_envelope =
            island_cell_count == envelope.len() && placed_shapes.iter().all(is_in_envelope);
        Ok(fills_envelope
            .then(|| placed_shapes.iter().map(|placed| placed.periodic.objects[0]).collect()))
    }

    /// Counts a new cache entry that holds `entry_bytes`, after clearing the caches if they are
    /// full.
    fn count_cache_entry(&mut self, entry_bytes: usize) {
        if self.cache_bytes > MAX_CACHE_BYTES {
            *self = Self::new(self.schedule);
        }
        self.cache_bytes += entry_bytes + bytes_per_entry::<(Vec<Point>, KindId)>() as usize;
    }
}

fn is_moving(moving_box: &MovingBox) -> bool {
    moving_box.velocity.cells != [0, 0]
}

/// Returns the number of generations until the moving boxes of two clusters with different
/// velocities first come within reach, or `None` if that never happens.
fn first_encounter(placed_shapes: &[PlacedShape]) -> Option<i128> {
    let boxes_where_moving_is = |moving: bool| {
        placed_shapes
            .iter()
            .filter(move |placed| is_moving(&placed.periodic.moving_box) == moving)
            .map(PlacedShape::moving_box)
    };
    let ships = Vec::from_iter(boxes_where_moving_is(true));
    if ships.is_empty() {
        return None;
    }
    let stationary = || boxes_where_moving_is(false);
    let box_around_stationary = stationary().reduce(|all, one| all.hull(&one));
    let first_encounter_of = |ship: &MovingBox| {
        let meeting_time = |other: MovingBox| {
            let (first_time, _last_time) = ship.times_near(&other, 0, i128::MAX)?;
            Some(first_time)
        };
        // Comparing velocities visits each pair of ships once, and skips pairs that move alike.
        let other_ships = ships.iter().copied().filter(|other| other.velocity < ship.velocity);
        // A ship that misses the box around all the stationary clusters misses each of them.
        if box_around_stationary.and_then(meeting_time).is_some() {
            stationary().chain(other_ships).filter_map(meeting_time).min()
        } else {
            other_ships.filter_map(meeting_time).min()
        }
    };
    ships.iter().filter_map(first_encounter_of).min()
}
