//! The analyses. Their reports go over as plain values, which `_analysis.py` puts into classes.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparselife::Budget;
use sparselife::analysis::{
    self, Cutoff, Description, Growth, Identity, ObjectKind, Outcome, Undecided,
};

use crate::failure::{Failure, Result, refusal};
use crate::pattern::Pattern;
use crate::running::{batch, interruptible};
use crate::values::{Extent, Int, extent};

type Object = (Option<String>, Option<String>, &'static str, u64, (i64, i64), Option<String>);
type Sighting = (Object, Extent, u64);
type Counts = Vec<(String, u64)>;
type Ash = (Int, Pattern, Counts, Vec<Sighting>, Option<u64>);
type Source = (u64, (i64, i64), Option<String>, Counts);

/// The facts of a description that apply, by the names of the fields of `Description` in Python.
type Facts<'py> = Bound<'py, PyDict>;

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Analyzer {
    analyzer: analysis::Analyzer,
    timeout: Option<f64>,
}

#[pymethods]
impl Analyzer {
    #[new]
    fn new(
        generations: Option<u64>,
        growth: Option<u64>,
        threads: Option<usize>,
        timeout: Option<f64>,
    ) -> Self {
        let analyzer = analysis::Analyzer::new();
        let analyzer = generations.into_iter().fold(analyzer, analysis::Analyzer::generations);
        let analyzer = growth.into_iter().fold(analyzer, analysis::Analyzer::growth);
        let analyzer = threads.into_iter().fold(analyzer, analysis::Analyzer::threads);
        Self { analyzer, timeout }
    }

    fn describe<'py>(&self, py: Python<'py>, pattern: &Pattern) -> Result<Facts<'py>> {
        let description = self.run(py, |analyzer| analyzer.describe(&pattern.value))?;
        let facts = PyDict::new(py);
        facts.set_item("kind", description.kind())?;
        facts.set_item("summary", description.to_string())?;
        match description {
            Description::Periodic { object: it, statistics, .. } => {
                facts.set_item("object", object(&it)?)?;
                statistics.iter().try_for_each(|it| add_statistics(it, &facts))?;
            }
            Description::Grows { since, sources, .. } => {
                facts.set_item("since", Int::from(since))?;
                facts.set_item("sources", Vec::from_iter(sources.iter().map(source)))?;
            }
            Description::Settles(ash) => {
                facts.set_item("lifespan", Int::from(ash.lifespan()))?;
                facts.set_item("census", counts(ash.census()))?;
            }
            Description::Becomes { generations, object: it, .. } => {
                facts.set_item("lifespan", Int::from(generations))?;
                facts.set_item("becomes", object(&it)?)?;
            }
            Description::Undecided(it) => {
                facts.set_item("generations", Int::from(it.generations))?
            }
            other => return Err(unknown(&other)),
        }
        Ok(facts)
    }

    fn identify(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
        period: Option<u64>,
    ) -> Result<(&'static str, Int, Option<Object>)> {
        let identity = self.run(py, |analyzer| match period {
            Some(period) => analyzer.confirm_period(&pattern.value, period),
            None => analyzer.identify(&pattern.value),
        })?;
        match identity {
            Identity::Periodic(it) => Ok(("periodic", Int(0.into()), Some(object(&it)?))),
            Identity::Becomes { generations, object: it, .. } => {
                Ok(("becomes", generations.into(), Some(object(&it)?)))
            }
            Identity::Dies { generations, .. } => Ok(("dies", generations.into(), None)),
            Identity::Undecided(it) => Err(undecided(py, "no repeat was found", it)),
            other => Err(unknown(&other)),
        }
    }

    fn settle(&self, py: Python<'_>, pattern: &Pattern) -> Result<Ash> {
        match self.run(py, |analyzer| analyzer.settle(&pattern.value))? {
            Outcome::Settled(it) => ash(&it, pattern),
            Outcome::Undecided(it) => {
                Err(undecided(py, "the pattern was not proved to settle", it))
            }
            other => Err(unknown(&other)),
        }
    }

    /// `None` stands for a pattern that is undecided.
    fn settle_all(&self, py: Python<'_>, patterns: Vec<Py<Pattern>>) -> Result<Vec<Option<Ash>>> {
        let outcomes = batch(py, self.timeout, |done, budget| {
            let rest = patterns[done..].iter().map(|pattern| &pattern.get().value);
            self.analyzer.clone().budget(budget).settle_all(rest)
        })?;
        let report = |(pattern, outcome): (&Py<Pattern>, Outcome)| {
            py.check_signals()?;
            outcome.into_ash().map(|it| ash(&it, pattern.get())).transpose()
        };
        patterns.iter().zip(outcomes).map(report).collect()
    }

    fn growth(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
    ) -> Result<(&'static str, Option<Int>, Vec<Source>)> {
        match self.run(py, |analyzer| analyzer.explain_growth(&pattern.value))? {
            Growth::Linear { since, sources, .. } => {
                Ok(("linear", Some(since.into()), sources.iter().map(source).collect()))
            }
            Growth::Bounded => Ok(("bounded", None, Vec::new())),
            Growth::Undecided(it) => Err(undecided(py, "no law of growth was proved", it)),
            other => Err(unknown(&other)),
        }
    }

    fn objects(&self, py: Python<'_>, pattern: &Pattern) -> Result<(Vec<Sighting>, Pattern)> {
        let inventory = self.run(py, |analyzer| analyzer.objects(&pattern.value))?;
        Ok((sightings(inventory.objects())?, pattern.caption.on(inventory.rest().clone())))
    }

    fn components(&self, py: Python<'_>, pattern: &Pattern, reach: u64) -> Result<Vec<Pattern>> {
        let parts = self.run(py, |analyzer| analyzer.components(&pattern.value, reach))?;
        Ok(parts.into_iter().map(Pattern::from).collect())
    }
}

impl Analyzer {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl Fn(analysis::Analyzer) -> sparselife::Result<T> + Sync,
    ) -> Result<T> {
        interruptible(py, Budget::new(), self.timeout, |budget| {
            job(self.analyzer.clone().budget(budget))
        })
    }
}

fn object(object: &analysis::Object) -> Result<Object> {
    let kind = match object.kind() {
        ObjectKind::StillLife => "still life",
        ObjectKind::Oscillator => "oscillator",
        ObjectKind::Spaceship => "spaceship",
        other => return Err(unknown(&other)),
    };
    let (name, speed) = (object.name().map(Into::into), object.speed().map(|it| it.to_string()));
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

fn ash(ash: &analysis::Ash, start: &Pattern) -> Result<Ash> {
    Ok((
        ash.lifespan().into(),
        start.caption.on(ash.pattern().clone()),
        counts(ash.census()),
        sightings(ash.objects())?,
        ash.cycle(),
    ))
}

fn sightings(sightings: &[analysis::Sighting]) -> Result<Vec<Sighting>> {
    sightings.iter().map(|it| Ok((object(it.object())?, extent(it.bounds()), it.phase()))).collect()
}

fn counts<'a>(objects: impl Iterator<Item = (&'a analysis::Object, u64)>) -> Counts {
    objects.map(|(object, count)| (object.apgcode().into(), count)).collect()
}

fn source(source: &analysis::GrowthSource) -> Source {
    let speed = source.speed().map(|it| it.to_string());
    (source.period(), source.displacement(), speed, counts(source.emits()))
}

fn undecided(py: Python<'_>, finding: &str, undecided: Undecided) -> Failure {
    let Undecided { cutoff, generations, population, .. } = undecided;
    let advice = match cutoff {
        Cutoff::Generations => "; `max_generations` was reached",
        Cutoff::Growth => "; `max_growth` was reached",
        Cutoff::Endless => "; it grows for ever, and `describe` says how",
        _ => "",
    };
    let message =
        format!("{finding} in {generations} generations, at a population of {population}{advice}");
    let made = || {
        let class = py.import("sparselife._errors")?.getattr("UndecidedError")?;
        let exception = class.call1((message,))?;
        exception.setattr("generations", Int::from(generations))?;
        exception.setattr("population", Int::from(population))?;
        Ok(PyErr::from_value(exception))
    };
    made().unwrap_or_else(|error: PyErr| error).into()
}

/// The crate's enums may grow, and a new answer must not pass for an old one.
fn unknown(answer: &impl std::fmt::Debug) -> Failure {
    refusal(format!("this answer has no form in Python: {answer:?}"))
}
