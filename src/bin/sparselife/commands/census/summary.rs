//! What is printed of a census.

use std::collections::BTreeMap;

use sparselife::Count;
use sparselife::analysis::{Census, CensusEntry, ObjectKind};

use crate::report::{Report, grouped};

/// A line of the readable form lists at most so many things.
const LISTED: usize = 8;

const GROUPS: [(&str, Option<ObjectKind>); 4] = [
    ("still lifes", Some(ObjectKind::StillLife)),
    ("oscillators", Some(ObjectKind::Oscillator)),
    ("spaceships", Some(ObjectKind::Spaceship)),
    ("growing", None),
];

const MIRRORED: &str =
    "sparselife 1 made them, as the mirror images of Catagolue's; see `convert --orient flip-x`";

pub(super) fn summarize(census: &Census) -> Report {
    let counts = |numbers: &[u64]| Vec::from_iter(numbers.iter().copied().map(Count::from));
    let by_code = |value: &dyn Fn(&CensusEntry) -> Option<serde_json::Value>| {
        BTreeMap::from_iter(census.entries().filter_map(|it| Some((it.apgcode(), value(it)?))))
    };
    let lifespan = |(soup, lifespan): (u64, u64)| {
        let mut report = Report::default();
        report.count("soup", soup).count("lifespan", lifespan);
        report
    };
    let mut report = Report::default();
    report
        .fact("rule", census.rule())
        .key("symmetry", census.symmetry().to_string())
        .key("seed", census.seed());
    if census.is_seeded() {
        report.line("symmetry", census.symmetry()).line("seed", census.seed());
    } else {
        report.line("input", census.seed());
    }
    report
        .count("soups", census.soups())
        .key("mirrored", census.has_mirrored_soups())
        .list("", census.has_mirrored_soups().then_some(MIRRORED))
        .key("ranges", Vec::from_iter(census.ranges().map(|it| counts(&[it.start, it.end]))))
        .key("census", by_code(&|it| Some(it.count().to_string().into())))
        .key("names", by_code(&|it| it.name().map(Into::into)))
        .key("samples", by_code(&|it| Some(it.samples().iter().map(u64::to_string).collect())))
        .key("undecided", Vec::from_iter(census.undecided().map(Count::from)))
        .nest_all("longest", census.longest().map(lifespan));
    describe(census, &mut report);
    report
}

fn describe(census: &Census, report: &mut Report) {
    let width = census.entries().next().map_or(0, |most| grouped(&most.count().into()).len());
    let line = |entry: &CensusEntry| {
        let count = grouped(&entry.count().into());
        let code = entry.apgcode();
        let mut what = entry.name().map_or(code.into(), |name| format!("{name} ({code})"));
        if let Some(period) = entry.period().filter(|_| entry.kind() != Some(ObjectKind::StillLife))
        {
            what += &format!(", period {period}");
        }
        if let Some(speed) = census.speed(entry) {
            what += &format!(", {speed}");
        }
        let samples = some_of(entry.samples().iter().map(u64::to_string));
        format!("{count:>width$}  {what:48}  in {samples}")
    };
    let ranges = census.ranges().map(|range| format!("{} to {}", range.start, range.end - 1));
    let lifespan = |(soup, lifespan): (u64, u64)| {
        format!("{} generations, in {soup}", grouped(&lifespan.into()))
    };
    report.line("numbers", some_of(ranges));
    for (label, kind) in GROUPS {
        report.list(label, census.entries().filter(|entry| entry.kind() == kind).map(line));
    }
    report
        .list("longest", census.longest().map(lifespan))
        .line("undecided", some_of(census.undecided().map(|soup| soup.to_string())));
}

pub(super) fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(LISTED);
    match Vec::from_iter(items.take(LISTED)).join(", ") {
        listed if listed.is_empty() => "none".into(),
        listed if more == 0 => listed,
        listed => format!("{listed} and {more} more, which `--json` lists"),
    }
}
