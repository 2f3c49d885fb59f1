//! Exposes the library's analyses, such as `describe`, `identify` and `settle`.
//!
//! Reports are returned as tuples and dicts, which `_analysis.py` converts to the classes in
//! `_reports.py`. Those classes document each field.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparselife::Budget;
use sparselife::analysis::{
    self, Cutoff, Description, Growth, Identity, ObjectKind, Outcome, Undecided,
};

use crate::convert::{BoundsTuple, Int, bounds_tuple};
use crate::error::{BindingError, Result, plain_error};
use crate::gil::{run_batch, run_interruptible};
use crate::pattern::Pattern;

/// A periodic object: `(apgcode, name, kind, period, displacement, speed)`.
type ObjectTuple = (Option<String>, Option<String>, &'static str, u64, (i64, i64), Option<String>);

/// An object at its place in a pattern: `(object, bounding box, phase)`.
type SightingTuple = (ObjectTuple, BoundsTuple, u64);

/// Pairs of an apgcode (the standard identifier of an object) and how many objects have it.
type Counts = Vec<(String, u64)>;

/// The *ash* that a pattern settled into: `(lifespan, final pattern, counts, objects, cycle)`. The
/// cycle is the period of the whole pattern on a finite grid, or `None` on the plane.
type AshTuple = (Int, Pattern, Counts, Vec<SightingTuple>, Option<u64>);

/// A source of growth (a gun, puffer or rake), which emits objects for ever:
/// `(period, displacement, speed, objects emitted per period)`.
type SourceTuple = (u64, (i64, i64), Option<String>, Counts);

/// The fields of Python's `Description` that apply to a pattern, keyed by name. `_analysis.py`
/// expands the extra key `object` into several fields.
type Facts<'py> = Bound<'py, PyDict>;

/// The library's analyzer, with a time limit for each call.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Analyzer {
    analyzer: analysis::Analyzer,
    /// The time limit, in seconds.
    timeout: Option<f64>,
}

#[pymethods]
impl Analyzer {
    /// `generations` and `growth` are Python's `max_generations` and `max_growth`. An option that
    /// is `None` keeps the library's default.
    #[new]
    fn new(
        generations: Option<u64>,
        growth: Option<u64>,
        threads: Option<usize>,
        timeout: Option<f64>,
    ) -> Self {
        let mut analyzer = analysis::Analyzer::new();
        if let Some(generations) = generations {
            analyzer = analyzer.generations(generations);
        }
        if let Some(growth) = growth {
            analyzer = analyzer.growth(growth);
        }
        if let Some(threads) = threads {
            analyzer = analyzer.threads(threads);
        }
        Self { analyzer, timeout }
    }

    fn describe<'py>(&self, py: Python<'py>, pattern: &Pattern) -> Result<Facts<'py>> {
        let description = self.run(py, |analyzer| analyzer.describe(&pattern.value))?;
        let facts = PyDict::new(py);
        facts.set_item("kind", description.kind())?;
        facts.set_item("summary", description.to_string())?;
        match description {
            Description::Periodic { object, statistics, .. } => {
                facts.set_item("object", object_tuple(&object)?)?;
                if let Some(statistics) = &statistics {
                    add_statistics(statistics, &facts)?;
                }
            }
            Description::Grows { since, sources, .. } => {
                facts.set_item("since", Int::from(since))?;
                facts.set_item("sources", Vec::from_iter(sources.iter().map(source_tuple)))?;
            }
            Description::Settles(ash) => {
                facts.set_item("lifespan", Int::from(ash.lifespan()))?;
                facts.set_item("census", counts(ash.census()))?;
            }
            Description::Becomes { generations, object, .. } => {
                facts.set_item("lifespan", Int::from(generations))?;
                facts.set_item("becomes", object_tuple(&object)?)?;
            }
            Description::Undecided(undecided) => {
                facts.set_item("generations", Int::from(undecided.generations))?
            }
            other => return Err(unknown_variant_error(&other)),
        }
        Ok(facts)
    }

    /// Returns `(outcome, generations until that outcome, object)`. With `period`, checks only for
    /// that period and its divisors.
    fn identify(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
        period: Option<u64>,
    ) -> Result<(&'static str, Int, Option<ObjectTuple>)> {
        let identity = self.run(py, |analyzer| match period {
            Some(period) => analyzer.confirm_period(&pattern.value, period),
            None => analyzer.identify(&pattern.value),
        })?;
        match identity {
            Identity::Periodic(object) => {
                Ok(("periodic", Int(0.into()), Some(object_tuple(&object)?)))
            }
            Identity::Becomes { generations, object, .. } => {
                Ok(("becomes", generations.into(), Some(object_tuple(&object)?)))
            }
            Identity::Dies { generations, .. } => Ok(("dies", generations.into(), None)),
            Identity::Undecided(undecided) => {
                Err(undecided_error(py, "no repeat was found", undecided))
            }
            other => Err(unknown_variant_error(&other)),
        }
    }

    fn settle(&self, py: Python<'_>, pattern: &Pattern) -> Result<AshTuple> {
        match self.run(py, |analyzer| analyzer.settle(&pattern.value))? {
            Outcome::Settled(ash) => ash_tuple(&ash, pattern),
            Outcome::Undecided(undecided) => {
                Err(undecided_error(py, "the pattern was not proved to settle", undecided))
            }
            other => Err(unknown_variant_error(&other)),
        }
    }

    /// Returns the ash of each pattern, in order, or `None` for a pattern that is undecided.
    fn settle_all(
        &self,
        py: Python<'_>,
        patterns: Vec<Py<Pattern>>,
    ) -> Result<Vec<Option<AshTuple>>> {
        // `run_batch` may stop this closure and call it again, so the closure skips the patterns
        // that are done.
        let outcomes = run_batch(py, self.timeout, |done_count, budget| {
            let rest = patterns[done_count..].iter().map(|pattern| &pattern.get().value);
            self.analyzer.clone().budget(budget).settle_all(rest)
        })?;
        let to_tuple = |(pattern, outcome): (&Py<Pattern>, Outcome)| {
            // Converting a large batch takes long enough that Ctrl-C must be able to stop it.
            py.check_signals()?;
            outcome.into_ash().map(|ash| ash_tuple(&ash, pattern.get())).transpose()
        };
        patterns.iter().zip(outcomes).map(to_tuple).collect()
    }

    /// Returns `(outcome, generation at which linear growth starts, sources of the growth)`.
    fn growth(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
    ) -> Result<(&'static str, Option<Int>, Vec<SourceTuple>)> {
        match self.run(py, |analyzer| analyzer.explain_growth(&pattern.value))? {
            Growth::Linear { since, sources, .. } => {
                Ok(("linear", Some(since.into()), sources.iter().map(source_tuple).collect()))
            }
            Growth::Bounded => Ok(("bounded", None, Vec::new())),
            Growth::Undecided(undecided) => {
                Err(undecided_error(py, "no law of growth was proved", undecided))
            }
            other => Err(unknown_variant_error(&other)),
        }
    }

    /// Returns the objects in `pattern`, and a pattern of the cells that belong to none of them.
    fn objects(&self, py: Python<'_>, pattern: &Pattern) -> Result<(Vec<SightingTuple>, Pattern)> {
        let inventory = self.run(py, |analyzer| analyzer.objects(&pattern.value))?;
        Ok((
            sighting_tuples(inventory.objects())?,
            pattern.metadata.attach_to(inventory.rest().clone()),
        ))
    }

    /// Splits `pattern` into parts. Cells at most `reach` apart in both x and y are in one part.
    fn components(&self, py: Python<'_>, pattern: &Pattern, reach: u64) -> Result<Vec<Pattern>> {
        let parts = self.run(py, |analyzer| analyzer.components(&pattern.value, reach))?;
        Ok(parts.into_iter().map(Pattern::from).collect())
    }
}

impl Analyzer {
    /// Runs `job` with a copy of the analyzer that the timeout or Ctrl-C can stop.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl Fn(analysis::Analyzer) -> sparselife::Result<T> + Sync,
    ) -> Result<T> {
        run_interruptible(py, Budget::new(), self.timeout, |budget| {
            job(self.analyzer.clone().budget(budget))
        })
    }
}

fn object_tuple(object: &analysis::Object) -> Result<ObjectTuple> {
    let kind = match object.kind() {
        ObjectKind::StillLife => "still life",
        ObjectKind::Oscillator => "oscillator",
        ObjectKind::Spaceship => "spaceship",
        other => return Err(unknown_variant_error(&other)),
    };
    let name = object.name().map(Into::into);
    let speed = object.speed().map(|speed| speed.to_string());
    // The library gives an empty code under rules that have no apgcodes.
    let apgcode = Some(object.apgcode()).filter(|code| !code.is_empty()).map(Into::into);
    Ok((apgcode, name, kind, object.period(), object.displacement(), speed))
}

fn add_statistics(statistics: &analysis::Statistics, facts: &Facts<'_>) -> PyResult<()> {
    let (min_rule, max_rule) = statistics.rule_range().unzip();
    facts.set_item("mod", statistics.mod_period())?;
    facts.set_item("heat", statistics.heat())?;
    facts.set_item("volatility", statistics.volatility())?;
    facts.set_item("strict_volatility", statistics.strict_volatility())?;
    facts.set_item("min_population", statistics.min_population())?;
    facts.set_item("max_population", statistics.max_population())?;
    facts.set_item("symmetry", statistics.symmetry())?;
    facts.set_item("min_rule", min_rule.map(ToString::to_string))?;
    facts.set_item("max_rule", max_rule.map(ToString::to_string))
}

/// Converts `ash` for Python. Its pattern gets the name, author and comments of `start`.
fn ash_tuple(ash: &analysis::Ash, start: &Pattern) -> Result<AshTuple> {
    Ok((
        ash.lifespan().into(),
        start.metadata.attach_to(ash.pattern().clone()),
        counts(ash.census()),
        sighting_tuples(ash.objects())?,
        ash.cycle(),
    ))
}

fn sighting_tuples(sightings: &[analysis::Sighting]) -> Result<Vec<SightingTuple>> {
    sightings
        .iter()
        .map(|sighting| {
            Ok((
                object_tuple(sighting.object())?,
                bounds_tuple(sighting.bounds()),
                sighting.phase(),
            ))
        })
        .collect()
}

fn counts<'a>(objects: impl Iterator<Item = (&'a analysis::Object, u64)>) -> Counts {
    objects.map(|(object, count)| (object.apgcode().into(), count)).collect()
}

fn source_tuple(source: &analysis::GrowthSource) -> SourceTuple {
    let speed = source.speed().map(|speed| speed.to_string());
    (source.period(), source.displacement(), speed, counts(source.emits()))
}

/// Returns a `sparselife.UndecidedError` whose message starts with `finding`.
fn undecided_error(py: Python<'_>, finding: &str, undecided: Undecided) -> BindingError {
    let Undecided { cutoff, generations, population, .. } = undecided;
    let advice = match cutoff {
        Cutoff::Generations => "; `max_generations` was reached",
        Cutoff::Growth => "; `max_growth` was reached",
        Cutoff::Endless => "; it grows for ever, and `describe` says how",
        _ => "",
    };
    let message =
        format!("{finding} in {generations} generations, at a population of {population}{advice}");
    let create = || {
        let class = py.import("sparselife._errors")?.getattr("UndecidedError")?;
        let exception = class.call1((message,))?;
        exception.setattr("generations", Int::from(generations))?;
        exception.setattr("population", Int::from(population))?;
        Ok(PyErr::from_value(exception))
    };
    // If creating the exception fails, that failure is raised instead.
    create().unwrap_or_else(|error: PyErr| error).into()
}

/// Returns the error for an enum variant that this binding does not know. The library's enums are
/// non-exhaustive, and a new variant must not be reported as one of the known ones.
fn unknown_variant_error(variant: &impl std::fmt::Debug) -> BindingError {
    plain_error(format!("the Python package cannot represent this result: {variant:?}"))
}
