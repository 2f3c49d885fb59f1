//! A command's result: lines for people, or one JSON object.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use clap::Args;
use serde::Serialize;
use sparselife::analysis::{Object, Sighting, Speed};
use sparselife::{Bounds, Count, Pattern, Rule, Universe};

use crate::console;
use crate::failure::Result;

/// Which cells a population and its bounds take in. The two differ only under History and Super.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counting {
    LiveCells,
    /// Every cell that is not in state 0.
    AllStates,
}

impl Counting {
    pub(crate) fn population(self, pattern: &Pattern) -> Count {
        match self {
            Self::LiveCells => pattern.population(),
            Self::AllStates => pattern.occupied_population(),
        }
    }

    pub(crate) fn bounds(self, pattern: &Pattern) -> Option<Bounds> {
        match self {
            Self::LiveCells => pattern.bounds(),
            Self::AllStates => pattern.occupied_bounds(),
        }
    }
}

/// Named facts, in the order that they are shown.
#[derive(Default)]
pub(crate) struct Report {
    /// Each value is JSON text, since a `serde_json::Value` would sort the keys within it.
    keys: Vec<(&'static str, String)>,
    lines: Vec<(&'static str, String)>,
}

impl Report {
    /// The generation, population, rule and bounds of a pattern.
    pub(crate) fn pattern(&mut self, pattern: &Pattern, counting: Counting) -> &mut Self {
        let population = counting.population(pattern);
        self.summary(&pattern.generation(), &population, &pattern.rule(), counting.bounds(pattern))
    }

    /// The same facts of a universe, which gives them without the memory that a snapshot takes.
    pub(crate) fn universe(&mut self, universe: &Universe, counting: Counting) -> &mut Self {
        let (population, bounds) = match counting {
            Counting::LiveCells => (universe.population(), universe.bounds()),
            Counting::AllStates => (universe.occupied_population(), universe.occupied_bounds()),
        };
        self.summary(&universe.generation(), &population, &universe.rule(), bounds)
    }

    fn summary(
        &mut self,
        generation: &Count,
        population: &Count,
        rule: &Rule,
        bounds: Option<Bounds>,
    ) -> &mut Self {
        // A rule's serde form would bring the whole text of its table.
        self.count("generation", generation)
            .count("population", population)
            .fact("rule", rule.to_string());
        if rule.has_live_background(generation) {
            self.line(
                "background",
                "alive: the population and the bounds are those of the dead cells",
            );
        }
        self.key("bounds", &bounds);
        self.line("bounds", bounds.map_or("none".into(), |bounds| bounds.to_string()))
    }

    /// The cells in each state. A reader is shown them only if the rule has more than two states.
    pub(crate) fn states(&mut self, pattern: &Pattern) -> &mut Self {
        let populations = BTreeMap::from_iter(pattern.populations());
        if pattern.rule().states() > 2 {
            let line = |(state, cells): (&u8, &Count)| format!("{state:<3} {}", grouped(cells));
            self.list("states", populations.iter().map(line));
        }
        self.key("states", populations)
    }

    /// How an object or a source of them repeats.
    pub(crate) fn motion(
        &mut self,
        period: u64,
        (dx, dy): (i64, i64),
        speed: Option<Speed>,
    ) -> &mut Self {
        let speed = speed.map(|speed| speed.to_string());
        self.count("period", period)
            .key("dx", dx.to_string())
            .key("dy", dy.to_string())
            .list("moves", speed.as_ref().map(|_| format!("({dx}, {dy}) each period")))
            .key("speed", &speed)
            .list("speed", speed)
    }

    /// Adds objects in their places to the JSON alone.
    pub(crate) fn sightings(&mut self, sightings: &[Sighting]) -> &mut Self {
        let keys = |sighting: &Sighting| {
            let (mut report, object, bounds) =
                (Self::default(), sighting.object(), sighting.bounds());
            report.key("apgcode", object.apgcode()).key("name", object.name());
            report
                .key("x", bounds.x)
                .key("y", bounds.y)
                .key("width", bounds.width)
                .key("height", bounds.height);
            report.count("phase", sighting.phase()).motion(
                object.period(),
                object.displacement(),
                object.speed(),
            );
            report
        };
        self.nest_all("objects", sightings.iter().map(keys))
    }

    /// Objects and how many there are of each, the commonest first.
    pub(crate) fn objects<'a>(
        &mut self,
        name: &'static str,
        objects: impl Iterator<Item = (&'a Object, u64)>,
    ) -> &mut Self {
        let (mut counts, mut lines, mut width) = (BTreeMap::<&str, Count>::new(), Vec::new(), 0);
        for (object, count) in objects {
            // Objects too large to spell out can share a code.
            *counts.entry(object.apgcode()).or_default() += count;
            width = width.max(count.to_string().len());
            lines.push(format!("{count:>width$}  {object}"));
        }
        self.key(name, counts).list(name, lines)
    }

    /// Adds a fact to both forms.
    pub(crate) fn fact(
        &mut self,
        name: &'static str,
        value: impl Display + Serialize,
    ) -> &mut Self {
        self.key(name, &value).line(name, value)
    }

    /// Adds a number that may be large to both forms. JSON gets it as a decimal string.
    pub(crate) fn count(&mut self, name: &'static str, count: impl Into<Count>) -> &mut Self {
        let count = count.into();
        self.key(name, &count).line(name, grouped(&count))
    }

    /// Adds a fact to the JSON alone.
    pub(crate) fn key(&mut self, name: &'static str, value: impl Serialize) -> &mut Self {
        let value = serde_json::to_string(&value).expect("facts have only strings for keys");
        self.keys.push((name, value));
        self
    }

    /// Adds a fact to the JSON alone, if it applies.
    pub(crate) fn key_if_any(
        &mut self,
        name: &'static str,
        value: Option<impl Serialize>,
    ) -> &mut Self {
        match value {
            Some(value) => self.key(name, value),
            None => self,
        }
    }

    /// Adds an object to the JSON alone.
    pub(crate) fn nest(&mut self, name: &'static str, inner: &Self) -> &mut Self {
        self.keys.push((name, inner.json()));
        self
    }

    /// Adds a list of objects to the JSON alone.
    pub(crate) fn nest_all(
        &mut self,
        name: &'static str,
        inner: impl Iterator<Item = Self>,
    ) -> &mut Self {
        self.keys
            .push((name, format!("[{}]", Vec::from_iter(inner.map(|it| it.json())).join(","))));
        self
    }

    /// Makes sure that the JSON has these keys, whatever the outcome.
    pub(crate) fn null_unless_set(&mut self, names: &[&'static str]) -> &mut Self {
        for name in names {
            if self.keys.iter().all(|(known, _)| known != name) {
                self.key(name, ());
            }
        }
        self
    }

    /// Adds a line to the readable form alone.
    pub(crate) fn line(&mut self, label: &'static str, text: impl Display) -> &mut Self {
        self.lines.push((label, console::printable(&text.to_string())));
        self
    }

    /// Adds lines to the readable form, under one label.
    pub(crate) fn list(
        &mut self,
        mut label: &'static str,
        items: impl IntoIterator<Item = impl Display>,
    ) -> &mut Self {
        for item in items {
            self.line(std::mem::take(&mut label), item);
        }
        self
    }

    fn readable(&self) -> String {
        let width = self.lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        self.lines.iter().fold(String::new(), |mut all, (label, text)| {
            let _ = writeln!(all, "{}", format!("{label:width$}  {text}").trim_end());
            all
        })
    }

    fn json(&self) -> String {
        let members = self.keys.iter().map(|(name, value)| format!("\"{name}\":{value}"));
        format!("{{{}}}", members.collect::<Vec<_>>().join(","))
    }
}

#[derive(Args, Debug)]
pub(crate) struct ReportOptions {
    /// Print the result as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
}

impl ReportOptions {
    /// Prints `report` on standard output.
    pub(crate) fn print(&self, report: &Report) -> Result {
        console::print(self.text(report))
    }

    /// Prints `report` on standard output or, if that is `taken` by a file, on standard error.
    pub(crate) fn print_unless(&self, taken: bool, report: &Report) -> Result {
        if !taken {
            return self.print(report);
        }
        // Between the stages of a pipeline, a summary that nobody asked for is noise.
        if self.json {
            console::print_aside(&self.text(report));
        }
        Ok(())
    }

    /// As [`print_unless`](Self::print_unless), with one more list at the end. That is printed a piece at
    /// a time, so that its length takes no memory: as `objects` in JSON, and otherwise as `lines`.
    pub(crate) fn print_with_long_list(
        &self,
        taken: bool,
        report: &Report,
        name: &'static str,
        objects: impl Iterator<Item = Report>,
        lines: impl Iterator<Item = String>,
    ) -> Result {
        const PIECE: usize = 1 << 16;
        let mut text = String::new();
        let mut add = |more: &str, is_last: bool| {
            text.push_str(more);
            if text.len() < PIECE && !is_last {
                return Ok(());
            }
            let piece = std::mem::take(&mut text);
            if !taken {
                return console::print(piece);
            }
            if self.json {
                console::print_aside(&piece);
            }
            Ok(())
        };
        if self.json {
            let members = report.keys.iter().map(|(name, value)| format!("\"{name}\":{value},"));
            add(&format!("{{{}\"{name}\":[", String::from_iter(members)), false)?;
            for (index, object) in objects.enumerate() {
                add(if index == 0 { "" } else { "," }, false)?;
                add(&object.json(), false)?;
            }
            return add("]}\n", true);
        }
        let width = report.lines.iter().map(|(label, _)| label.len()).fold(name.len(), usize::max);
        let labels = std::iter::once(name).chain(std::iter::repeat(""));
        for (label, line) in report.lines.iter().cloned().chain(labels.zip(lines)) {
            add(&format!("{label:width$}  {line}\n"), false)?;
        }
        add("", true)
    }

    fn text(&self, report: &Report) -> String {
        if self.json { report.json() + "\n" } else { report.readable() }
    }
}

/// `count` with commas between its thousands, if it has five digits or more.
pub(crate) fn grouped(count: &Count) -> String {
    let mut text = count.to_string();
    if text.len() > 4 {
        for place in (1..text.len()).rev().skip(2).step_by(3) {
            text.insert(place, ',');
        }
    }
    text
}

/// `count` in full if it is short, and otherwise its first digits, marked as rough.
pub(crate) fn brief(count: &Count) -> String {
    match count.to_string() {
        digits if digits.len() <= 12 => grouped(count),
        digits => format!("~{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1),
    }
}
