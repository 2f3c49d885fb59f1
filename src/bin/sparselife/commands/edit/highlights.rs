//! Highlights: colored overlays that show either the matches of a selected pattern, or the captured
//! regions (the areas that are enclosed by live cells). A dedicated thread recomputes them after
//! each change to the pattern.
//!
//! The editor can also open a *map*, a rectangle in which each cell is marked X or O. Its X cells
//! enclose regions as live cells do.
//!
//! A *layer* is a set of cells that is highlighted in one color. The `frame` module numbers the
//! layers and draws them.

use serde_json::{Value, json};
use sparselife::capture::{Capture, Connectivity, Map, Mark};
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Budget, CancelToken, Count, Limits, Pattern, Rule, SetOperation};

use super::editor::Editor;
use super::frame::{MATCH_LAYER, REGION_COLORS};
use super::message::area_json;
use crate::editing::{EditorContent, Snapshot};
use crate::failure::Result;

/// What the user has asked to have highlighted.
#[derive(Clone)]
pub(super) enum HighlightKind {
    /// The occurrences of `needle`. `leeway` says which orientations and phases count.
    Matches { needle: Pattern, leeway: Leeway },
    /// The captured regions.
    Regions(Connectivity),
}

impl HighlightKind {
    /// Returns the highlights to show when `content` is opened: regions for a map, and none for a
    /// pattern.
    pub(super) fn default_for(content: &EditorContent) -> Option<Self> {
        content.is_map.then_some(Self::Regions(Connectivity::Four))
    }
}

/// The requested highlights, and the latest result of searching for them.
#[derive(Default)]
pub(super) struct Highlights {
    kind: Option<HighlightKind>,
    result: Option<HighlightResult>,
    /// Cancels the search when the request changes.
    cancel: CancelToken,
    /// Increases whenever the request or the result changes.
    pub(super) revision: u64,
}

/// The result of one search for highlights.
struct HighlightResult {
    /// The revision of the snapshot that was searched.
    snapshot_revision: u64,
    /// The generation of the snapshot that was searched.
    generation: Count,
    /// The counts to display, or an error message, as JSON for the page.
    summary: Value,
    /// The layers, each with its number.
    layers: Vec<(u16, Pattern)>,
}

impl Highlights {
    /// Replaces the request, cancels any running search, and discards the previous result.
    pub(super) fn set_kind(&mut self, kind: Option<HighlightKind>) {
        self.cancel.cancel();
        *self = Self { kind, revision: self.revision + 1, ..Self::default() };
    }

    /// Stops highlighting matches if the rule has changed, because the needle's phases apply only
    /// under its own rule.
    pub(super) fn drop_if_for_another_rule(&mut self, snapshot: &Snapshot) {
        if let Some(HighlightKind::Matches { needle, .. }) = &self.kind
            && needle.rule() != snapshot.pattern.rule().without_grid()
        {
            self.set_kind(None);
        }
    }

    /// Returns the search result if it may be displayed over `snapshot`. After an edit, the old
    /// regions stay until the new ones are ready, to avoid flicker.
    fn result_for(&self, snapshot: &Snapshot) -> Option<&HighlightResult> {
        let is_regions = matches!(self.kind, Some(HighlightKind::Regions(_)));
        self.result.as_ref().filter(|result| {
            result.snapshot_revision == snapshot.revision
                || (is_regions && result.generation == snapshot.pattern.generation())
        })
    }

    /// Returns the layers to draw over `snapshot`.
    pub(super) fn layers_for(&self, snapshot: &Snapshot) -> Vec<(u16, Pattern)> {
        self.result_for(snapshot).map_or(Vec::new(), |result| result.layers.clone())
    }

    /// Returns the highlights' part of the status. `Highlights` in `page/state.js` documents it.
    pub(super) fn status(&self, snapshot: &Snapshot) -> Value {
        let result =
            self.result.as_ref().filter(|result| result.snapshot_revision == snapshot.revision);
        let summary = result.map(|result| &result.summary);
        match self.kind {
            Some(HighlightKind::Matches { .. }) => json!({"kind": "matches", "found": summary}),
            Some(HighlightKind::Regions(connectivity)) => {
                json!({"kind": "regions", "found": summary, "isDiagonal": connectivity == Connectivity::Eight})
            }
            None => Value::Null,
        }
    }
}

/// Runs the highlight thread, which searches whenever the result is out of date, and never returns.
/// It does not search during play, because each result would be out of date before it could be
/// shown.
pub(super) fn keep_up_to_date(editor: &Editor) {
    loop {
        let (kind, snapshot, cancel) = editor.wait_for(|state| {
            let Highlights { kind, result, cancel, .. } = &state.highlights;
            let snapshot = &state.player.snapshot;
            let is_outdated =
                result.as_ref().is_none_or(|result| result.snapshot_revision != snapshot.revision);
            let kind = kind.as_ref().filter(|_| is_outdated && !state.player.playing)?;
            Some((kind.clone(), snapshot.clone(), cancel.clone()))
        });
        let budget = editor.budget.clone().cancel_on(cancel.clone());
        let search = match kind {
            HighlightKind::Matches { needle, leeway } => {
                find_matches(&snapshot.pattern, &needle, leeway, &editor.limits, budget)
            }
            HighlightKind::Regions(connectivity) => {
                find_regions(&snapshot, connectivity, &editor.limits)
            }
        };
        let (summary, layers) =
            search.unwrap_or_else(|failure| (json!({"error": failure.to_string()}), Vec::new()));
        let result = HighlightResult {
            snapshot_revision: snapshot.revision,
            generation: snapshot.pattern.generation(),
            summary,
            layers,
        };
        editor.change(|state| {
            if !cancel.is_cancelled() {
                state.highlights.result = Some(result);
                state.highlights.revision += 1;
            }
        });
    }
}

/// Finds `needle` in `haystack`. Returns the summary, and one layer with the cells of all matches.
fn find_matches(
    haystack: &Pattern,
    needle: &Pattern,
    leeway: Leeway,
    limits: &Limits,
    budget: Budget,
) -> Result<(Value, Vec<(u16, Pattern)>)> {
    let workbench = Workbench::new().limits(limits.clone()).budget(budget);
    let matches = workbench.find(haystack, needle, leeway)?;
    let without_matches = workbench.replace(&matches, &Pattern::default())?;
    let cells = workbench.combine([haystack.clone(), without_matches], SetOperation::Difference)?;
    Ok((json!({"count": matches.count().to_string()}), vec![(MATCH_LAYER, cells)]))
}

/// Treats the live cells of `snapshot` as the X marks of a map, and finds its captured regions.
pub(super) fn capture(
    snapshot: &Snapshot,
    connectivity: Connectivity,
    limits: &Limits,
) -> Result<Capture> {
    Ok(snapshot.content().to_map(limits)?.capture_with(connectivity, limits)?)
}

/// Finds the captured regions. Returns the summary, and one layer for each color. The regions take
/// the colors in rotation.
fn find_regions(
    snapshot: &Snapshot,
    connectivity: Connectivity,
    limits: &Limits,
) -> Result<(Value, Vec<(u16, Pattern)>)> {
    let capture = capture(snapshot, connectivity, limits)?;
    let bounds = capture.map().bounds();
    let regions = capture.regions()?;
    let mut layers = Vec::new();
    let color_count = REGION_COLORS.min(regions.len().try_into().unwrap_or(u16::MAX));
    for color in 0..color_count {
        let of_this_color = regions.iter().skip(color.into()).step_by(REGION_COLORS.into());
        // The layer is built as a map that is X only in these regions.
        let mut map = Map::new(bounds, Mark::O);
        map.try_extend(of_this_color.flat_map(|region| region.rects()).copied())?;
        layers.push((color, map.to_pattern_with(Rule::LIFE, limits)?));
    }
    let summary = json!({
        "count": capture.region_count().to_string(),
        "captured": capture.captured().to_string(),
        "open": capture.open().to_string(),
        "box": area_json(Some(bounds)),
    });
    Ok((summary, layers))
}
