//! Builds and prints a command's result, as text for people or as one JSON object for `--json`.
//!
//! A command fills in both forms of a [`Report`], and [`ReportOptions`] prints one of them. Numbers
//! in the JSON are decimal strings, since they may be too large for a JSON reader.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use clap::Args;
use serde::Serialize;
use sparselife::analysis::{Object, Sighting, Speed};
use sparselife::{Bounds, Count, Pattern, Rule, Universe};

use crate::console;
use crate::failure::Result;
use crate::options::headings;

/// Which cells count toward a reported population and bounding box. The two choices differ only
/// under History and Super rules, whose dead cells can be in nonzero states (markings).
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

/// A command's result in two forms, JSON and text. Each form keeps the order in which its items
/// were added.
///
/// The `json…` methods add only to the JSON, and the `text…` methods only to the text.
/// [`field`](Self::field) and [`count_field`](Self::count_field) add to both.
#[derive(Default)]
pub(crate) struct Report {
    /// The key and value of each JSON member. The value is kept as JSON text, because a
    /// `serde_json::Value` would sort the keys of a nested object.
    members: Vec<(&'static str, String)>,
    /// The label and content of each line of text.
    lines: Vec<(&'static str, String)>,
}

impl Report {
    /// Adds the generation, population, rule and bounding box of a pattern.
    pub(crate) fn pattern(&mut self, pattern: &Pattern, counting: Counting) -> &mut Self {
        let population = counting.population(pattern);
        self.summary(&pattern.generation(), &population, &pattern.rule(), counting.bounds(pattern))
    }

    /// Adds the generation, population, rule and bounding box of a universe. Unlike converting the
    /// universe to a pattern first, this needs no memory for a copy.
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
        // The rule is added as a string, because serializing a `Rule` includes its whole table.
        self.count_field("generation", generation)
            .count_field("population", population)
            .field("rule", rule.to_string());
        if rule.has_live_background(generation) {
            self.text(
                "background",
                "alive: the population and the bounds are those of the dead cells",
            );
        }
        self.json("bounds", &bounds);
        self.text("bounds", bounds.map_or("none".into(), |bounds| bounds.to_string()))
    }

    /// Adds the number of cells in each state. The text shows these numbers only if the rule has
    /// more than two states.
    pub(crate) fn states(&mut self, pattern: &Pattern) -> &mut Self {
        let populations = BTreeMap::from_iter(pattern.populations());
        if pattern.rule().states() > 2 {
            let line = |(state, cells): (&u8, &Count)| format!("{state:<3} {}", with_commas(cells));
            self.text_lines("states", populations.iter().map(line));
        }
        self.json("states", populations)
    }

    /// Adds the period of an object or a source of growth (such as a gun), its displacement per
    /// period, and its speed.
    pub(crate) fn motion(
        &mut self,
        period: u64,
        (dx, dy): (i64, i64),
        speed: Option<Speed>,
    ) -> &mut Self {
        let speed = speed.map(|speed| speed.to_string());
        self.count_field("period", period)
            .json("dx", dx.to_string())
            .json("dy", dy.to_string())
            .text_lines("moves", speed.as_ref().map(|_| format!("({dx}, {dy}) each period")))
            .json("speed", &speed)
            .text_lines("speed", speed)
    }

    /// Adds the name, position, phase and motion of each object, to the JSON only.
    pub(crate) fn sightings(&mut self, sightings: &[Sighting]) -> &mut Self {
        let to_report = |sighting: &Sighting| {
            let object = sighting.object();
            let bounds = sighting.bounds();
            let mut report = Self::default();
            report
                .json("apgcode", object.apgcode())
                .json("name", object.name())
                .json("x", bounds.x)
                .json("y", bounds.y)
                .json("width", bounds.width)
                .json("height", bounds.height)
                .count_field("phase", sighting.phase())
                .motion(object.period(), object.displacement(), object.speed());
            report
        };
        self.json_array("objects", sightings.iter().map(to_report))
    }

    /// Adds how many there are of each object. `objects` must give the most common first, because
    /// the first count sets the width of the column in the text.
    pub(crate) fn object_counts<'a>(
        &mut self,
        name: &'static str,
        objects: impl Iterator<Item = (&'a Object, u64)>,
    ) -> &mut Self {
        let mut counts = BTreeMap::<&str, Count>::new();
        let mut lines = Vec::new();
        let mut width = 0;
        for (object, count) in objects {
            // An apgcode normally encodes the cells, but objects too large for that can share one.
            *counts.entry(object.apgcode()).or_default() += count;
            width = width.max(count.to_string().len());
            lines.push(format!("{count:>width$}  {object}"));
        }
        self.json(name, counts).text_lines(name, lines)
    }

    /// Adds a value to both the JSON and the text.
    pub(crate) fn field(
        &mut self,
        name: &'static str,
        value: impl Display + Serialize,
    ) -> &mut Self {
        self.json(name, &value).text(name, value)
    }

    /// Adds a number of any size to both forms. It is a decimal string in the JSON, and has
    /// thousands separators in the text.
    pub(crate) fn count_field(&mut self, name: &'static str, count: impl Into<Count>) -> &mut Self {
        let count = count.into();
        self.json(name, &count).text(name, with_commas(&count))
    }

    /// Adds a value to the JSON only. A [`Count`] or a `Coordinate` serializes as a decimal string,
    /// but the caller must convert a primitive integer to a string.
    pub(crate) fn json(&mut self, name: &'static str, value: impl Serialize) -> &mut Self {
        let value =
            serde_json::to_string(&value).expect("a report's maps have only strings for keys");
        self.members.push((name, value));
        self
    }

    /// Adds a value to the JSON only, or leaves the key out if `value` is `None`.
    pub(crate) fn json_if_some(
        &mut self,
        name: &'static str,
        value: Option<impl Serialize>,
    ) -> &mut Self {
        match value {
            Some(value) => self.json(name, value),
            None => self,
        }
    }

    /// Adds `inner` as a nested object, to the JSON only.
    pub(crate) fn json_object(&mut self, name: &'static str, inner: &Self) -> &mut Self {
        self.members.push((name, inner.to_json()));
        self
    }

    /// Adds an array of nested objects, to the JSON only.
    pub(crate) fn json_array(
        &mut self,
        name: &'static str,
        inner: impl Iterator<Item = Self>,
    ) -> &mut Self {
        let objects = Vec::from_iter(inner.map(|report| report.to_json()));
        self.members.push((name, format!("[{}]", objects.join(","))));
        self
    }

    /// Adds `null` to the JSON for each of `names` that has no value yet, so that scripts can rely
    /// on those keys whatever the outcome.
    pub(crate) fn null_unless_set(&mut self, names: &[&'static str]) -> &mut Self {
        for name in names {
            if self.members.iter().all(|(known, _)| known != name) {
                self.json(name, serde_json::Value::Null);
            }
        }
        self
    }

    /// Adds a line to the text only.
    pub(crate) fn text(&mut self, label: &'static str, text: impl Display) -> &mut Self {
        self.lines.push((label, console::printable(&text.to_string())));
        self
    }

    /// Adds a line for each item, to the text only. Only the first line shows `label`. Passing an
    /// `Option` adds one line or none.
    pub(crate) fn text_lines(
        &mut self,
        mut label: &'static str,
        items: impl IntoIterator<Item = impl Display>,
    ) -> &mut Self {
        for item in items {
            // Taking the label leaves it empty for the later lines.
            self.text(std::mem::take(&mut label), item);
        }
        self
    }

    /// Formats the lines in two aligned columns, the labels and their contents.
    fn to_text(&self) -> String {
        let width = self.lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let mut output = String::new();
        for (label, text) in &self.lines {
            let _ = writeln!(output, "{}", format!("{label:width$}  {text}").trim_end());
        }
        output
    }

    fn to_json(&self) -> String {
        let members = self.members.iter().map(|(name, value)| format!("\"{name}\":{value}"));
        format!("{{{}}}", members.collect::<Vec<_>>().join(","))
    }
}

/// The `--json` option, which chooses the form in which a report is printed.
#[derive(Args, Debug)]
pub(crate) struct ReportOptions {
    /// Print the result as one JSON object
    #[arg(long, help_heading = headings::OUTPUT)]
    pub(crate) json: bool,
}

impl ReportOptions {
    /// Prints `report` on standard output.
    pub(crate) fn print(&self, report: &Report) -> Result {
        console::print(self.format(report))
    }

    /// Prints `report` for a command that may also write its output file to standard output.
    ///
    /// If it does (`is_stdout_taken`), a JSON report goes to standard error, and a text report is
    /// not printed.
    pub(crate) fn print_beside_output(&self, is_stdout_taken: bool, report: &Report) -> Result {
        if !is_stdout_taken {
            return self.print(report);
        }
        // In the middle of a pipeline, a report that the user did not ask for would be noise.
        if self.json {
            console::print_to_stderr(&self.format(report));
        }
        Ok(())
    }

    /// Prints `report` as [`print_beside_output`](Self::print_beside_output) does, followed by a
    /// list called `name`. The list's items are `objects` in the JSON and `lines` in the text.
    ///
    /// The list is printed in chunks, so the memory used does not depend on its length.
    pub(crate) fn print_with_long_list(
        &self,
        is_stdout_taken: bool,
        report: &Report,
        name: &'static str,
        objects: impl Iterator<Item = Report>,
        lines: impl Iterator<Item = String>,
    ) -> Result {
        const CHUNK_BYTES: usize = 1 << 16;
        let print_chunk = |chunk: &str| {
            if !is_stdout_taken {
                return console::print(chunk);
            }
            if self.json {
                console::print_to_stderr(chunk);
            }
            Ok(())
        };
        let mut buffer = String::new();
        let mut add = |text: &str| {
            buffer.push_str(text);
            if buffer.len() < CHUNK_BYTES {
                return Ok(());
            }
            print_chunk(&std::mem::take(&mut buffer))
        };
        if self.json {
            // The report's object is left open, so that the list can be its last member.
            let members = report.members.iter().map(|(name, value)| format!("\"{name}\":{value},"));
            add(&format!("{{{}\"{name}\":[", String::from_iter(members)))?;
            for (index, object) in objects.enumerate() {
                add(if index == 0 { "" } else { "," })?;
                add(&object.to_json())?;
            }
            add("]}\n")?;
        } else {
            let label_lengths = report.lines.iter().map(|(label, _)| label.len());
            let width = label_lengths.fold(name.len(), usize::max);
            // Only the first line of the list has a label.
            let labels = std::iter::once(name).chain(std::iter::repeat(""));
            for (label, line) in report.lines.iter().cloned().chain(labels.zip(lines)) {
                add(&format!("{label:width$}  {line}\n"))?;
            }
        }
        print_chunk(&buffer)
    }

    fn format(&self, report: &Report) -> String {
        if self.json { report.to_json() + "\n" } else { report.to_text() }
    }
}

/// Formats `count` with commas as thousands separators, if it has five digits or more.
pub(crate) fn with_commas(count: &Count) -> String {
    let mut text = count.to_string();
    if text.len() > 4 {
        // Insert a comma 3, 6, 9, ... digits from the end. Going from right to left keeps an
        // insertion from shifting the positions still to come.
        for position in (1..text.len()).rev().skip(2).step_by(3) {
            text.insert(position, ',');
        }
    }
    text
}

/// Formats `count` in full if it has at most 12 digits, and otherwise in a form such as
/// `~1.234e15`.
pub(crate) fn abbreviated(count: &Count) -> String {
    match count.to_string() {
        digits if digits.len() <= 12 => with_commas(count),
        digits => format!("~{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1),
    }
}
