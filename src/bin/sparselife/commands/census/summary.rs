//! Builds the report that `sparselife census` prints: the objects that the soups (starting
//! patterns) left, and how often each appeared. Soups are identified by number, and an object's
//! *samples* are the numbers of the first few soups that contained it.

use std::collections::BTreeMap;

use sparselife::Count;
use sparselife::analysis::{Census, CensusEntry, ObjectKind};

use crate::report::{Report, with_commas};

/// The most items that one line of the text report lists.
const MAX_ITEMS_PER_LINE: usize = 8;

/// The sections of the text report, each with the kind of object in it. Growing patterns have no
/// kind.
const SECTIONS: [(&str, Option<ObjectKind>); 4] = [
    ("still lifes", Some(ObjectKind::StillLife)),
    ("oscillators", Some(ObjectKind::Oscillator)),
    ("spaceships", Some(ObjectKind::Spaceship)),
    ("growing", None),
];

/// The note for a census from release 1 whose soups are mirror images of those that the Catagolue
/// database makes from the same seed.
const MIRRORED_SOUPS_NOTE: &str = "these soups were made by sparselife 1, and are mirror images \
    of Catagolue's; see `convert --orient flip-x`";

/// Returns the report of `census`, in both JSON and text. The report's `json` methods add only to
/// the JSON, its `text` methods only to the text, and its `field` methods to both.
pub(super) fn summarize(census: &Census) -> Report {
    // Maps each entry's apgcode (the standard code for an object) to its `value`, and skips the
    // entries that have none.
    let by_apgcode = |value: &dyn Fn(&CensusEntry) -> Option<serde_json::Value>| {
        BTreeMap::from_iter(
            census.entries().filter_map(|entry| Some((entry.apgcode(), value(entry)?))),
        )
    };
    let ranges =
        Vec::from_iter(census.ranges().map(|range| [range.start, range.end].map(Count::from)));
    let lifespan_report = |(soup, lifespan): (u64, u64)| {
        let mut report = Report::default();
        report.count_field("soup", soup).count_field("lifespan", lifespan);
        report
    };
    let mut report = Report::default();
    report
        .field("rule", census.rule())
        .json("symmetry", census.symmetry().to_string())
        .json("seed", census.seed());
    if census.is_seeded() {
        report.text("symmetry", census.symmetry()).text("seed", census.seed());
    } else {
        // A census of the user's own patterns stores the names of its inputs as its seed.
        report.text("input", census.seed());
    }
    report
        .count_field("soups", census.soups())
        .json("mirrored", census.has_mirrored_soups())
        .text_lines("", census.has_mirrored_soups().then_some(MIRRORED_SOUPS_NOTE))
        .json("ranges", ranges)
        .json("census", by_apgcode(&|entry| Some(entry.count().to_string().into())))
        .json("names", by_apgcode(&|entry| entry.name().map(Into::into)))
        .json(
            "samples",
            by_apgcode(&|entry| Some(entry.samples().iter().map(u64::to_string).collect())),
        )
        .json("undecided", Vec::from_iter(census.undecided().map(Count::from)))
        .json_array("longest", census.longest().map(lifespan_report));
    add_text_sections(census, &mut report);
    report
}

/// Adds the body of the text report: the ranges of soups searched, a line for each object, and the
/// longest-lived and undecided soups.
fn add_text_sections(census: &Census, report: &mut Report) {
    // The first entry is the most common, so its count is the widest.
    let width = census.entries().next().map_or(0, |first| with_commas(&first.count().into()).len());
    let line = |entry: &CensusEntry| {
        let count = with_commas(&entry.count().into());
        let code = entry.apgcode();
        let mut object = entry.name().map_or(code.into(), |name| format!("{name} ({code})"));
        let is_still_life = entry.kind() == Some(ObjectKind::StillLife);
        if let Some(period) = entry.period()
            && !is_still_life
        {
            object += &format!(", period {period}");
        }
        if let Some(speed) = census.speed(entry) {
            object += &format!(", {speed}");
        }
        let samples = shortened_list(entry.samples().iter().map(u64::to_string));
        format!("{count:>width$}  {object:48}  in {samples}")
    };
    let ranges = census.ranges().map(|range| format!("{} to {}", range.start, range.end - 1));
    let lifespan_line = |(soup, lifespan): (u64, u64)| {
        format!("{} generations, in {soup}", with_commas(&lifespan.into()))
    };
    report.text("numbers", shortened_list(ranges));
    for (label, kind) in SECTIONS {
        report.text_lines(label, census.entries().filter(|entry| entry.kind() == kind).map(line));
    }
    report
        .text_lines("longest", census.longest().map(lifespan_line))
        .text("undecided", shortened_list(census.undecided().map(|soup| soup.to_string())));
}

/// Joins the first [`MAX_ITEMS_PER_LINE`] items with commas, and says how many more there are.
pub(super) fn shortened_list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_ITEMS_PER_LINE);
    match Vec::from_iter(items.take(MAX_ITEMS_PER_LINE)).join(", ") {
        listed if listed.is_empty() => "none".into(),
        listed if more == 0 => listed,
        listed => format!("{listed} and {more} more, which `--json` lists"),
    }
}
