//! The analyses. Their reports go over as tuples, which `_analysis.py` gives names to.

use pyo3::prelude::*;
use sparselife::Budget;
use sparselife::analysis::{self, Cutoff, Growth, Identity, ObjectKind, Outcome, Undecided};

use crate::failure::{Failure, Result, refusal};
use crate::pattern::Pattern;
use crate::running::interruptible;
use crate::values::{Extent, Int, extent};

type Object = (Option<String>, Option<String>, &'static str, u64, (i64, i64), Option<String>);
type Sighting = (Object, Extent, u64);
type Counts = Vec<(String, u64)>;
type Ash = (Int, Pattern, Counts, Vec<Sighting>, Option<u64>);
type Source = (u64, (i64, i64), Option<String>, Counts);

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Analyzer {
    analyzer: analysis::Analyzer,
    timeout: Option<f64>,
}

#[pymethods]
impl Analyzer {
    #[new]
    fn new(generations: Option<u64>, growth: Option<u64>, timeout: Option<f64>) -> Self {
        let analyzer = analysis::Analyzer::new();
        let analyzer = generations.into_iter().fold(analyzer, analysis::Analyzer::generations);
        let analyzer = growth.into_iter().fold(analyzer, analysis::Analyzer::growth);
        Self { analyzer, timeout }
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
            Outcome::Settled(ash) => Ok((
                ash.lifespan().into(),
                pattern.caption.on(ash.pattern().clone()),
                counts(ash.census()),
                sightings(ash.objects())?,
                ash.cycle(),
            )),
            Outcome::Undecided(it) => {
                Err(undecided(py, "the pattern was not proved to settle", it))
            }
            other => Err(unknown(&other)),
        }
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
