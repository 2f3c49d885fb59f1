//! The matches of a selection, or the captured regions. They are found again after each change, on a thread of their
//! own.

use serde_json::{Value, json};
use sparselife::capture::{Capture, Connectivity, Map, Mark};
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Budget, CancelToken, Count, Limits, Pattern, Rule, SetOperation};

use super::editor::Editor;
use super::frame::{MATCH_LAYER, REGION_COLORS};
use super::message::area_of;
use crate::editing::{Content, Snapshot};
use crate::failure::Result;

#[derive(Clone)]
pub(super) enum Wanted {
    Matches { needle: Pattern, leeway: Leeway },
    Regions(Connectivity),
}

impl Wanted {
    /// What is shown when `content` has just been opened.
    pub(super) fn at_first(content: &Content) -> Option<Self> {
        content.is_map.then_some(Self::Regions(Connectivity::Four))
    }
}

#[derive(Default)]
pub(super) struct Highlights {
    wanted: Option<Wanted>,
    found: Option<Found>,
    /// It stops the search for what is wanted.
    cancel: CancelToken,
    /// It goes up with each change of what is wanted or found.
    pub(super) revision: u64,
}

struct Found {
    /// Those of the snapshot that was searched.
    revision: u64,
    generation: Count,
    /// The counts, or else the error.
    summary: Value,
    layers: Vec<(u16, Pattern)>,
}

impl Highlights {
    pub(super) fn want(&mut self, wanted: Option<Wanted>) {
        self.cancel.cancel();
        *self = Self { wanted, revision: self.revision + 1, ..Self::default() };
    }

    /// A needle's phases were found under its own rule, and mean nothing under another.
    pub(super) fn drop_if_for_another_rule(&mut self, shown: &Snapshot) {
        if let Some(Wanted::Matches { needle, .. }) = &self.wanted
            && needle.rule() != shown.pattern.rule().without_grid()
        {
            self.want(None);
        }
    }

    /// What was found, if it may be shown with `shown`. Regions stay until those of an edit are known, so that they do
    /// not flicker.
    fn found_for(&self, shown: &Snapshot) -> Option<&Found> {
        let is_regions = matches!(self.wanted, Some(Wanted::Regions(_)));
        self.found.as_ref().filter(|found| {
            found.revision == shown.revision
                || is_regions && found.generation == shown.pattern.generation()
        })
    }

    pub(super) fn layers_for(&self, shown: &Snapshot) -> Vec<(u16, Pattern)> {
        self.found_for(shown).map_or(Vec::new(), |found| found.layers.clone())
    }

    /// It is `Highlights` in `page/state.js`.
    pub(super) fn status(&self, shown: &Snapshot) -> Value {
        let found = self.found.as_ref().filter(|found| found.revision == shown.revision);
        let summary = found.map(|found| &found.summary);
        match self.wanted {
            Some(Wanted::Matches { .. }) => json!({"kind": "matches", "found": summary}),
            Some(Wanted::Regions(connectivity)) => {
                json!({"kind": "regions", "found": summary, "isDiagonal": connectivity == Connectivity::Eight})
            }
            None => Value::Null,
        }
    }
}

/// Never returns. Nothing is searched during play, since each answer would come too late to be shown.
pub(super) fn keep_up_to_date(editor: &Editor) {
    loop {
        let (wanted, shown, cancel) = editor.wait_for(|state| {
            let Highlights { wanted, found, cancel, .. } = &state.highlights;
            let shown = &state.player.shown;
            let is_outdated = found.as_ref().is_none_or(|found| found.revision != shown.revision);
            let wanted = wanted.as_ref().filter(|_| is_outdated && !state.player.playing)?;
            Some((wanted.clone(), shown.clone(), cancel.clone()))
        });
        let budget = editor.budget.clone().cancel_on(cancel.clone());
        let outcome = match wanted {
            Wanted::Matches { needle, leeway } => {
                matches(&shown.pattern, &needle, leeway, &editor.limits, budget)
            }
            Wanted::Regions(connectivity) => regions(&shown, connectivity, &editor.limits),
        };
        let (summary, layers) =
            outcome.unwrap_or_else(|failure| (json!({"error": failure.to_string()}), Vec::new()));
        let found = Found {
            revision: shown.revision,
            generation: shown.pattern.generation(),
            summary,
            layers,
        };
        editor.change(|state| {
            if !cancel.is_cancelled() {
                state.highlights.found = Some(found);
                state.highlights.revision += 1;
            }
        });
    }
}

fn matches(
    haystack: &Pattern,
    needle: &Pattern,
    leeway: Leeway,
    limits: &Limits,
    budget: Budget,
) -> Result<(Value, Vec<(u16, Pattern)>)> {
    let bench = Workbench::new().limits(limits.clone()).budget(budget);
    let matches = bench.find(haystack, needle, leeway)?;
    let others = bench.replace(&matches, &Pattern::default())?;
    let cells = bench.combine([haystack.clone(), others], SetOperation::Difference)?;
    Ok((json!({"count": matches.count().to_string()}), vec![(MATCH_LAYER, cells)]))
}

pub(super) fn capture(
    shown: &Snapshot,
    connectivity: Connectivity,
    limits: &Limits,
) -> Result<Capture> {
    Ok(shown.content().to_map(limits)?.capture_with(connectivity, limits)?)
}

fn regions(
    shown: &Snapshot,
    connectivity: Connectivity,
    limits: &Limits,
) -> Result<(Value, Vec<(u16, Pattern)>)> {
    let capture = capture(shown, connectivity, limits)?;
    let bounds = capture.map().bounds();
    let regions = capture.regions()?;
    let mut layers = Vec::new();
    for color in 0..REGION_COLORS.min(regions.len().try_into().unwrap_or(u16::MAX)) {
        let of_this_color = regions.iter().skip(color.into()).step_by(REGION_COLORS.into());
        let mut map = Map::new(bounds, Mark::O);
        map.try_extend(of_this_color.flat_map(|region| region.rects()).copied())?;
        layers.push((color, map.to_pattern_with(Rule::LIFE, limits)?));
    }
    let summary = json!({
        "count": capture.region_count().to_string(),
        "captured": capture.captured().to_string(),
        "open": capture.open().to_string(),
        "box": area_of(Some(bounds)),
    });
    Ok((summary, layers))
}
