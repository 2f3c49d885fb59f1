//! The figures that LifeWiki lists for an object, from one pass over its phases.

use std::fmt;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::rule_range::Transitions;
use super::symmetry::symmetry_of;
use crate::analysis::cell_list::WORK_PER_CELL;
use crate::analysis::identify::prime_factors;
use crate::analysis::object::{Object, ObjectKind};
use crate::analysis::report::counted;
use crate::analysis::settings::{EXTENT, Settings, near_the_origin, span};
use crate::base::{Coordinate, HashMap, Meter, Point, Result, bytes_per_entry, out_of_memory};
use crate::pattern::Pattern;
use crate::rule::{Isometry, Rule, State};

/// Taking a phase from the engine costs about as much as listing this many cells.
const CELLS_PER_SNAPSHOT: u64 = 64;

/// The most times that a turn or a flip must be repeated to undo itself, which is for a sixth of a turn.
const HIGHEST_ORDER: u64 = 6;

/// The figures of a still life, an oscillator or a spaceship. A figure that does not apply is `None`.
///
/// It prints as `mod 2, heat 4.000, 5 cells, symmetry C1, rules B3ai/S2ae3j to …`, with those that apply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    period: NonZeroU64,
    mod_period: Option<u64>,
    /// The changes of state in a period.
    changes: Option<u64>,
    cell_counts: Option<CellCounts>,
    min_population: u64,
    max_population: u64,
    symmetry: Option<String>,
    rule_range: Option<Box<(Rule, Rule)>>,
}

/// The cells of an oscillator, by how they change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct CellCounts {
    ever_alive: u64,
    changing: u64,
    with_full_period: u64,
}

impl Statistics {
    /// The *mod*: the first generation at which the cells are back in any orientation that the rule treats
    /// alike. It divides the period.
    ///
    /// It is `None` under a rule table, on a grid of triangles, and on a finite grid unless the rule is two-state
    /// and the object would do the same on the plane.
    pub fn mod_period(&self) -> Option<u64> {
        self.mod_period
    }

    /// The mean number of cells that change state in a generation. It is `None` if a B0 background flashes.
    pub fn heat(&self) -> Option<f64> {
        self.changes.map(|changes| changes as f64 / self.period.get() as f64)
    }

    /// Of the cells of an oscillator that are ever alive, the share that change. It is `None` for any other
    /// object, and if a B0 background flashes.
    pub fn volatility(&self) -> Option<f64> {
        self.cell_counts.map(|cells| cells.changing as f64 / cells.ever_alive as f64)
    }

    /// As [`volatility`](Self::volatility), but the share that change with the full period.
    pub fn strict_volatility(&self) -> Option<f64> {
        self.cell_counts.map(|cells| cells.with_full_period as f64 / cells.ever_alive as f64)
    }

    /// The population of the phase with the fewest cells.
    pub fn min_population(&self) -> u64 {
        self.min_population
    }

    /// The population of the phase with the most cells.
    pub fn max_population(&self) -> u64 {
        self.max_population
    }

    /// The symmetry that every phase has, as Catagolue names it: `C1` for none, `D2_+1`, `C4_4`, `D8_1` and so on.
    ///
    /// It is `None` where the [mod](Self::mod_period) is, and under a rule that lacks some of the square's eight
    /// symmetries, such as a hexagonal one.
    pub fn symmetry(&self) -> Option<&str> {
        self.symmetry.as_deref()
    }

    /// The least and the greatest isotropic rule without B0 under which every phase is the same.
    ///
    /// It is `None` where the [mod](Self::mod_period) is, if the object's own rule has B0 or is not two-state,
    /// and if no isotropic rule would do.
    pub fn rule_range(&self) -> Option<(&Rule, &Rule)> {
        self.rule_range.as_deref().map(|(least, greatest)| (least, greatest))
    }

    /// Goes through the phases of `object` from `start`, unless they have more than `most_cells` in all.
    pub(super) fn measure(
        settings: &Settings,
        start: &Pattern,
        object: &Object,
        most_cells: u64,
    ) -> Result<Option<Self>> {
        let cost = |population: u64| population.saturating_add(CELLS_PER_SNAPSHOT);
        let population = start.population().saturating_u64();
        let is_affordable = cost(population).saturating_mul(object.period) <= most_cells;
        let Some(period) = NonZeroU64::new(object.period).filter(|_| is_affordable) else {
            return Ok(None);
        };
        let Some(start) = near_by_an_even_move(settings, start)? else { return Ok(None) };
        let (rule, allowance, meter) = (start.rule(), &settings.allowance(), &mut settings.meter());
        let is_as_on_the_plane = !rule.is_finite()
            || (rule.is_two_state() && settings.is_as_on_the_plane(&start, object.period)?);
        let isometries = rule.isometries().filter(|_| is_as_on_the_plane);
        let mut transitions = Transitions::new(&rule).filter(|_| is_as_on_the_plane);
        let mut changes = Changes::new(object.kind() == ObjectKind::Oscillator);
        let (mut mod_period, mut cells_left) = (None, most_cells);

        let mut universe = settings.universe(&start)?;
        let mut before = sorted_cells(&start, settings, meter)?;
        let (mut min_population, mut max_population) = (population, population);
        for time in 1..=object.period {
            if let Some(transitions) = &mut transitions {
                transitions
                    .look_at(&Vec::from_iter(before.iter().map(|&(cell, _)| cell)), meter)?;
            }
            universe.advance(1u64)?;
            // Other phases may be far larger than the first.
            match cells_left.checked_sub(cost(universe.population().saturating_u64())) {
                Some(left) => cells_left = left,
                None => return Ok(None),
            }
            let phase = settings.snapshot(&universe)?;
            let cells = sorted_cells(&phase, settings, meter)?;
            changes.note(&before, &cells, time, meter)?;
            min_population = min_population.min(cells.len() as u64);
            max_population = max_population.max(cells.len() as u64);
            before = cells;

            let may_be_mod =
                object.period.is_multiple_of(time) && object.period / time <= HIGHEST_ORDER;
            if let Some(isometries) =
                isometries.as_ref().filter(|_| may_be_mod && mod_period.is_none())
            {
                let key = |phase: &Pattern| phase.key_under(isometries, allowance);
                let is_back = time == object.period
                    || (before.len() as u64 == population && key(&phase)? == key(&start)?);
                mod_period = is_back.then_some(time);
            }
        }

        let has_square_symmetry = isometries.is_some_and(|all| Isometry::are_of_the_square(&all));
        let on_the_plane = start.with_rule(rule.without_grid())?;
        // A flashing background is endlessly many cells that change.
        let changes = (!rule.flashes()).then_some(changes);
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
            rule_range: transitions.and_then(|transitions| transitions.range()).map(Box::new),
        }))
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = match (self.min_population, self.max_population) {
            (least, most) if least == most => counted(most, "cell"),
            (least, most) => format!("{least} to {most} cells"),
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

/// `pattern` near enough to the origin to be listed, or `None` if it is too wide. The move is even along both
/// axes, so that triangles point as they did.
fn near_by_an_even_move(settings: &Settings, pattern: &Pattern) -> Result<Option<Pattern>> {
    let Some(bounds) = pattern.bounds().filter(|it| !it.is_within(near_the_origin())) else {
        return Ok(Some(pattern.clone()));
    };
    if span(pattern) >= EXTENT as u64 {
        return Ok(None);
    }
    let [dx, dy] = [bounds.x, bounds.y].map(|start| Coordinate(-(start.0 >> 1u8 << 1u8)));
    pattern.moved(dx, dy, &settings.allowance()).map(Some)
}

/// The cells of `phase` and their states, in reading order.
fn sorted_cells(
    phase: &Pattern,
    settings: &Settings,
    meter: &mut Meter,
) -> Result<Vec<(Point, State)>> {
    let mut cells = phase.listed_states(&settings.allowance())?;
    meter.spend(WORK_PER_CELL * cells.len() as u64)?;
    meter.sort_by_key(&mut cells, &|&(cell, _)| cell).map(|()| cells)
}

/// A generation in which a cell takes a new state, and that state.
type Change = (u64, State);

/// The changes of state in the phases so far.
struct Changes {
    count: u64,
    /// The changes of each cell, in order. They are kept only for an oscillator.
    by_cell: Option<HashMap<Point, Vec<Change>>>,
}

impl Changes {
    fn new(is_oscillator: bool) -> Self {
        Self { count: 0, by_cell: is_oscillator.then(HashMap::default) }
    }

    /// Takes in the step that ends at `time`. Both lists are in reading order.
    fn note(
        &mut self,
        before: &[(Point, State)],
        after: &[(Point, State)],
        time: u64,
        meter: &Meter,
    ) -> Result<()> {
        if let Some(by_cell) = &mut self.by_cell {
            // The table and the lists may each be about to double.
            let cells = (by_cell.len() + after.len()) as u64;
            let bytes = cells * bytes_per_entry::<(Point, Vec<Change>, [Change; 2])>()
                + self.count * size_of::<Change>() as u64;
            meter.need_room_for(2 * bytes)?;
            by_cell.try_reserve(after.len()).map_err(out_of_memory)?;
        }
        let (mut before, mut after) = (before.iter().peekable(), after.iter().peekable());
        while let Some(cell) =
            [before.peek(), after.peek()].into_iter().flatten().map(|it| it.0).min()
        {
            let [old, new] = [&mut before, &mut after]
                .map(|list| list.next_if(|it| it.0 == cell).map_or(0, |&(_, state)| state));
            if old != new {
                self.count += 1;
                if let Some(by_cell) = &mut self.by_cell {
                    by_cell.entry(cell).or_default().push((time, new));
                }
            }
        }
        Ok(())
    }

    /// Counts the cells of an oscillator, given the changes of a whole `period` and the cells of any `phase`.
    fn cell_counts(self, phase: &[(Point, State)], period: u64) -> Option<CellCounts> {
        let (by_cell, primes) = (self.by_cell?, prime_factors(period));
        let constant = phase.iter().filter(|(cell, _)| !by_cell.contains_key(cell)).count();
        // Any shorter period of a cell divides the whole period less one of its prime factors.
        let has_full_period = |changes: &&Vec<Change>| {
            primes.iter().all(|&prime| !repeats(changes, prime, period / prime))
        };
        Some(CellCounts {
            ever_alive: (constant + by_cell.len()) as u64,
            changing: by_cell.len() as u64,
            with_full_period: by_cell.values().filter(has_full_period).count() as u64,
        })
    }
}

/// Whether `changes` are so many equal `laps`, each of which takes `lap_time`.
fn repeats(changes: &[Change], laps: u64, lap_time: u64) -> bool {
    let per_lap = (changes.len() as u64 / laps) as usize;
    (changes.len() as u64).is_multiple_of(laps)
        && changes
            .iter()
            .zip(&changes[per_lap..])
            .all(|(&(time, state), &later)| later == (time + lap_time, state))
}
