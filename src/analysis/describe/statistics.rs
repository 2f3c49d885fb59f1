//! Measures the statistics that LifeWiki lists for an object, such as heat and volatility, in one
//! pass over its phases.

use std::fmt;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::rule_range::UsedNeighborhoods;
use super::symmetry::symmetry_of;
use crate::analysis::cell_list::WORK_PER_CELL;
use crate::analysis::identify::prime_factors;
use crate::analysis::object::{Object, ObjectKind};
use crate::analysis::report::counted;
use crate::analysis::settings::{AnalysisSettings, MAX_EXTENT, listable_area, width_plus_height};
use crate::base::{Coordinate, HashMap, Meter, Point, Result, bytes_per_entry, out_of_memory};
use crate::pattern::Pattern;
use crate::rule::{Isometry, Rule, State};

/// Copying a phase out of the engine costs about as much as listing this many cells.
const CELLS_PER_SNAPSHOT: u64 = 64;

/// The most times that a rotation or reflection must be applied to get back to the start: six, for
/// a 60-degree turn under a hexagonal rule. So the period is at most this many times the
/// [mod](Statistics::mod_period).
const MAX_ISOMETRY_ORDER: u64 = 6;

/// The statistics of a still life, an oscillator or a spaceship. A statistic that does not apply to
/// the object is `None`.
///
/// Its `Display` prints the statistics that apply, as in `mod 2, heat 4.000, 5 cells, symmetry C1,
/// rules B3ai/S2ae3j to …`.
///
/// ```
/// use sparselife::analysis::{Description, describe};
///
/// let Description::Periodic { statistics: Some(blinker), .. } = describe(&"3o!".parse()?)? else {
///     panic!("it repeats")
/// };
/// assert_eq!(blinker.mod_period(), Some(1)); // After one generation it is back, rotated.
/// assert_eq!(blinker.heat(), Some(4.0)); // Two cells die and two are born.
/// assert_eq!(blinker.volatility(), Some(0.8)); // Of five cells, only the center never changes.
/// assert_eq!((blinker.min_population(), blinker.max_population()), (3, 3));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    period: NonZeroU64,
    mod_period: Option<u64>,
    /// The number of times that any cell changes state in one period.
    changes: Option<u64>,
    cell_counts: Option<CellCounts>,
    min_population: u64,
    max_population: u64,
    symmetry: Option<String>,
    rule_range: Option<Box<(Rule, Rule)>>,
}

/// The numbers of an oscillator's cells that are ever alive, that change, and that change with the
/// full period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct CellCounts {
    ever_alive: u64,
    changing: u64,
    with_full_period: u64,
}

impl Statistics {
    /// Returns the *mod*: the first generation at which the object has its starting shape again,
    /// possibly rotated or reflected. Only rotations and reflections that are symmetries of the
    /// rule count. The mod divides the period.
    ///
    /// It is `None` under a rule table and on a grid of triangles. On a finite grid it is `None`
    /// unless the rule is two-state and the object would evolve in the same way on the plane.
    pub fn mod_period(&self) -> Option<u64> {
        self.mod_period
    }

    /// Returns the mean number of cells that change state in a generation. It is `None` if the
    /// background (the empty space around the object) is alive in every other generation, as under
    /// B0 without S8.
    pub fn heat(&self) -> Option<f64> {
        self.changes.map(|changes| changes as f64 / self.period.get() as f64)
    }

    /// Returns the fraction of an oscillator's cells that change, out of all that are ever alive.
    /// It is `None` for any other object, and whenever the [heat](Self::heat) is.
    pub fn volatility(&self) -> Option<f64> {
        self.cell_counts.map(|cells| cells.changing as f64 / cells.ever_alive as f64)
    }

    /// Returns the [`volatility`](Self::volatility), counting only the cells that change with the
    /// oscillator's full period.
    pub fn strict_volatility(&self) -> Option<f64> {
        self.cell_counts.map(|cells| cells.with_full_period as f64 / cells.ever_alive as f64)
    }

    /// Returns the population of the phase with the fewest cells.
    pub fn min_population(&self) -> u64 {
        self.min_population
    }

    /// Returns the population of the phase with the most cells.
    pub fn max_population(&self) -> u64 {
        self.max_population
    }

    /// Returns the symmetry that every phase has, as Catagolue names it: `C1` for none, `D2_+1`,
    /// `C4_4`, `D8_1` and so on.
    ///
    /// It is `None` whenever the [mod](Self::mod_period) is, and under a rule that lacks some of
    /// the square's eight symmetries, such as a hexagonal rule.
    pub fn symmetry(&self) -> Option<&str> {
        self.symmetry.as_deref()
    }

    /// Returns the isotropic rules without B0 that have the fewest and the most transitions, among
    /// those under which the object has the same phases.
    ///
    /// It is `None` whenever the [mod](Self::mod_period) is. It is also `None` if the object's own
    /// rule has B0 or is not two-state, or if no isotropic rule gives the same phases.
    pub fn rule_range(&self) -> Option<(&Rule, &Rule)> {
        self.rule_range.as_deref().map(|(least, greatest)| (least, greatest))
    }

    /// Measures `object` by running its phase `start` for one period. Returns `None` if the pattern
    /// is too wide for a list of its cells' coordinates, or if the phases cost more than
    /// `max_cells` in all. A phase costs its population plus [`CELLS_PER_SNAPSHOT`]. The total is
    /// first estimated from `start`, and then counted during the run.
    pub(super) fn measure(
        settings: &AnalysisSettings,
        start: &Pattern,
        object: &Object,
        max_cells: u64,
    ) -> Result<Option<Self>> {
        let cost = |population: u64| population.saturating_add(CELLS_PER_SNAPSHOT);
        let population = start.population().saturating_u64();
        let is_affordable = cost(population).saturating_mul(object.period) <= max_cells;
        let Some(period) = NonZeroU64::new(object.period).filter(|_| is_affordable) else {
            return Ok(None);
        };
        let Some(start) = moved_near_origin(settings, start)? else { return Ok(None) };
        let rule = start.rule();
        let allowance = &settings.allowance();
        let meter = &mut settings.meter();
        // On a finite grid, whether the object evolves as it would on the plane can be checked only
        // under a two-state rule. Under other rules it is assumed not to.
        let evolves_as_on_plane = !rule.is_finite()
            || (rule.is_two_state() && settings.evolves_as_on_plane(&start, object.period)?);
        let isometries = rule.isometries().filter(|_| evolves_as_on_plane);
        let mut neighborhoods = UsedNeighborhoods::new(&rule).filter(|_| evolves_as_on_plane);
        let mut changes = ChangeLog::new(object.kind() == ObjectKind::Oscillator);
        let mut mod_period = None;
        let mut cells_left = max_cells;

        let mut universe = settings.universe(&start)?;
        let mut before = sorted_cells(&start, settings, meter)?;
        let (mut min_population, mut max_population) = (population, population);
        for time in 1..=object.period {
            if let Some(neighborhoods) = &mut neighborhoods {
                neighborhoods
                    .add_phase(&Vec::from_iter(before.iter().map(|&(cell, _)| cell)), meter)?;
            }
            universe.advance(1u64)?;
            // Other phases may be far larger than the first.
            match cells_left.checked_sub(cost(universe.population().saturating_u64())) {
                Some(left) => cells_left = left,
                None => return Ok(None),
            }
            let phase = settings.snapshot(&universe)?;
            let cells = sorted_cells(&phase, settings, meter)?;
            changes.record_step(&before, &cells, time, meter)?;
            let phase_population = cells.len() as u64;
            min_population = min_population.min(phase_population);
            max_population = max_population.max(phase_population);
            before = cells;

            let may_be_mod =
                object.period.is_multiple_of(time) && object.period / time <= MAX_ISOMETRY_ORDER;
            if let Some(isometries) = &isometries
                && may_be_mod
                && mod_period.is_none()
            {
                let key = |phase: &Pattern| phase.shape_key_under(isometries, allowance);
                let is_back = time == object.period
                    || (phase_population == population && key(&phase)? == key(&start)?);
                mod_period = is_back.then_some(time);
            }
        }

        let has_square_symmetry =
            isometries.is_some_and(|all| Isometry::are_square_symmetries(&all));
        let on_the_plane = start.with_rule(rule.without_grid())?;
        // If the background alternates between dead and alive, infinitely many cells change.
        let changes = (!rule.has_alternating_background()).then_some(changes);
        Ok(Some(Self {
            period,
            mod_period,
            changes: changes.as_ref().map(|changes| changes.count),
            cell_counts: changes.and_then(|changes| changes.cell_counts(&before, object.period)),
            min_population,
            max_population,
            symmetry: has_square_symmetry
                .then(|| symmetry_of(&on_the_plane, allowance))
                .transpose()?,
            rule_range: neighborhoods.and_then(|neighborhoods| neighborhoods.range()).map(Box::new),
        }))
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = match (self.min_population, self.max_population) {
            (min, max) if min == max => counted(max, "cell"),
            (min, max) => format!("{min} to {max} cells"),
        };
        let is_still = self.changes == Some(0);
        let facts = [
            self.mod_period.filter(|_| !is_still).map(|time| format!("mod {time}")),
            self.heat().filter(|_| !is_still).map(|heat| format!("heat {heat:.3}")),
            self.volatility().map(|share| format!("volatility {share:.3}")),
            self.strict_volatility().map(|share| format!("strict volatility {share:.3}")),
            Some(cells),
            self.symmetry().map(|name| format!("symmetry {name}")),
            self.rule_range().map(|(least, greatest)| format!("rules {least} to {greatest}")),
        ];
        formatter.write_str(&Vec::from_iter(facts.into_iter().flatten()).join(", "))
    }
}

/// Returns `pattern`, moved if necessary so that its coordinates fit in a list of cells, or `None`
/// if it is too wide. The move is even along both axes, so that triangular cells keep their
/// direction.
fn moved_near_origin(settings: &AnalysisSettings, pattern: &Pattern) -> Result<Option<Pattern>> {
    let Some(bounds) = pattern.bounds().filter(|bounds| !bounds.is_within(listable_area())) else {
        return Ok(Some(pattern.clone()));
    };
    if width_plus_height(pattern) >= MAX_EXTENT as u64 {
        return Ok(None);
    }
    let round_down_to_even = |Coordinate(value)| value >> 1u8 << 1u8;
    let [dx, dy] = [bounds.x, bounds.y].map(|start| Coordinate(-round_down_to_even(start)));
    pattern.moved(dx, dy, &settings.allowance()).map(Some)
}

/// Returns the cells of `phase` and their states, in reading order.
fn sorted_cells(
    phase: &Pattern,
    settings: &AnalysisSettings,
    meter: &mut Meter,
) -> Result<Vec<(Point, State)>> {
    let mut cells = phase.list_states(&settings.allowance())?;
    meter.spend(WORK_PER_CELL * cells.len() as u64)?;
    meter.sort_by_key(&mut cells, &|&(cell, _)| cell)?;
    Ok(cells)
}

/// A generation in which a cell takes a new state, and that state.
type Change = (u64, State);

/// A record of the changes of state in the phases so far.
struct ChangeLog {
    /// The total number of changes.
    count: u64,
    /// The changes of each cell, in order. They are kept only for an oscillator.
    by_cell: Option<HashMap<Point, Vec<Change>>>,
}

impl ChangeLog {
    fn new(is_oscillator: bool) -> Self {
        Self { count: 0, by_cell: is_oscillator.then(HashMap::default) }
    }

    /// Records the changes in the step from `before` to `after`, which ends at `time`. Both lists
    /// are in reading order.
    fn record_step(
        &mut self,
        before: &[(Point, State)],
        after: &[(Point, State)],
        time: u64,
        meter: &Meter,
    ) -> Result<()> {
        if let Some(by_cell) = &mut self.by_cell {
            // The table and the lists may each be about to double. `[Change; 2]` is an estimate of
            // each list's spare capacity.
            let cells = (by_cell.len() + after.len()) as u64;
            let bytes = cells * bytes_per_entry::<(Point, Vec<Change>, [Change; 2])>()
                + self.count * size_of::<Change>() as u64;
            meter.require_memory(2 * bytes)?;
            by_cell.try_reserve(after.len()).map_err(out_of_memory)?;
        }
        // Merge the two lists. A cell that is missing from one is in state 0 there.
        let (mut before, mut after) = (before.iter().peekable(), after.iter().peekable());
        while let Some(cell) =
            [before.peek(), after.peek()].into_iter().flatten().map(|&&(cell, _)| cell).min()
        {
            let [old, new] = [&mut before, &mut after].map(|list| {
                list.next_if(|&&(next, _)| next == cell).map_or(0, |&(_, state)| state)
            });
            if old != new {
                self.count += 1;
                if let Some(by_cell) = &mut self.by_cell {
                    by_cell.entry(cell).or_default().push((time, new));
                }
            }
        }
        Ok(())
    }

    /// Counts the cells of an oscillator, once a whole `period` has been recorded. `phase` is any
    /// of its phases. Returns `None` for any other kind of object.
    fn cell_counts(self, phase: &[(Point, State)], period: u64) -> Option<CellCounts> {
        let by_cell = self.by_cell?;
        let primes = prime_factors(period);
        let unchanging = phase.iter().filter(|(cell, _)| !by_cell.contains_key(cell)).count();
        // Any shorter period of a cell must divide `period / prime` for some prime factor.
        let has_full_period = |changes: &&Vec<Change>| {
            primes.iter().all(|&prime| !repeats(changes, prime, period / prime))
        };
        Some(CellCounts {
            ever_alive: (unchanging + by_cell.len()) as u64,
            changing: by_cell.len() as u64,
            with_full_period: by_cell.values().filter(has_full_period).count() as u64,
        })
    }
}

/// Returns whether `changes` consist of `copies` identical runs, each `period` generations long.
fn repeats(changes: &[Change], copies: u64, period: u64) -> bool {
    let changes_per_period = (changes.len() as u64 / copies) as usize;
    (changes.len() as u64).is_multiple_of(copies)
        && changes
            .iter()
            .zip(&changes[changes_per_period..])
            .all(|(&(time, state), &later)| later == (time + period, state))
}
