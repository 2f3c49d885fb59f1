//! Queries: the requests from the editor's web page that read the pattern without changing it. Each
//! query runs on its own thread and reads a snapshot, so the pattern can be run or edited
//! meanwhile.

use std::time::Duration;

use serde_json::json;
use sparselife::analysis::{Analyzer, Description};
use sparselife::render::{Animation, Canvas, Theme};
use sparselife::workbench::Leeway;
use sparselife::{Budget, Count, Document, ErrorKind, Format, Pattern, StopReason};

use super::editor::Editor;
use super::highlights::HighlightKind;
use super::message::{AreaText, Message};
use crate::editing::{Snapshot, on_plane};
use crate::failure::{Failure, Result};

/// The JSON header of a [`Message`] of type `ask`. Its `question` field names the variant.
#[derive(serde::Deserialize)]
#[serde(tag = "question", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum EditorQuery {
    /// Returns the cells of an area as RLE.
    Copy { area: AreaText },
    /// Analyzes the cells of an area, or the whole pattern if there is no area.
    Describe { area: Option<AreaText> },
    /// Highlights all occurrences of the cells of an area.
    Find { area: AreaText },
    /// Returns the whole pattern as a file, in the format that the extension of `name` names.
    Download { name: String },
    /// Returns an animated GIF.
    Animate {
        /// The area and the zoom to show, or `None` for the whole pattern.
        view: Option<(AreaText, i16)>,
        /// The number of frames, or `None` for enough to make a seamless loop, if one is found.
        frames: Option<u32>,
        /// The number of generations between frames.
        step: String,
        /// How long each frame is displayed.
        milliseconds: u32,
        /// Whether to use the light theme.
        is_light: bool,
    },
}

impl EditorQuery {
    /// Runs the query on `snapshot`, and returns the reply.
    pub(super) fn answer(
        self,
        snapshot: &Snapshot,
        editor: &Editor,
        budget: Budget,
    ) -> Result<Message> {
        let limits = &editor.limits;
        let analyzer = Analyzer::new().limits(limits.clone()).budget(budget.clone());
        let mut bytes = Vec::new();
        let header = match self {
            Self::Copy { area } => {
                let mut cells = selected_cells(&snapshot.pattern, area)?;
                // A copy starts at generation 0, unless empty space (the background) is alive in
                // its generation, as it can be under a B0 rule. The stored cells are then the dead
                // ones, and a reader of the RLE may need the generation number to know that.
                if !cells.rule().has_live_background(cells.generation()) {
                    cells = cells.with_generation(Count::ZERO);
                }
                // Cells on the unbounded plane are moved to the origin. Cells on a bounded grid
                // keep their position within that grid.
                if cells.rule().bounds().is_none() {
                    cells = cells.to_origin_with(limits)?;
                }
                Document::new(cells).write_with(&mut bytes, Format::Rle, limits)?;
                json!({})
            }
            Self::Describe { area } => {
                let cells = match area {
                    Some(area) => selected_cells(&snapshot.pattern, area)?,
                    None => snapshot.pattern.clone(),
                };
                json!({"text": analyzer.describe(&cells)?.to_string()})
            }
            Self::Find { area } => {
                // The needle is the pattern to search for, and the leeway says which of its
                // orientations and phases count as matches.
                let needle = on_plane(&selected_cells(&snapshot.pattern, area)?)?;
                let mut leeway = Leeway::new().any_orientation();
                match analyzer.describe(&needle) {
                    Ok(Description::Periodic { .. }) => leeway = leeway.any_phase(),
                    Err(error) if error.kind() == ErrorKind::Stopped(StopReason::Cancelled) => {
                        return Err(error.into());
                    }
                    // If the cells are not known to be periodic, search only for their current
                    // phase.
                    _ => {}
                }
                editor.change(|state| {
                    // The user may have opened another pattern during the analysis.
                    if state.player.snapshot.pattern_id == snapshot.pattern_id {
                        state.highlights.set_kind(Some(HighlightKind::Matches { needle, leeway }));
                    }
                });
                json!({})
            }
            Self::Download { name } => {
                let warnings = snapshot.content().write(&name, &mut bytes, limits)?;
                json!({"warnings": Vec::from_iter(warnings.iter().map(ToString::to_string))})
            }
            Self::Animate { view, frames, step, milliseconds, is_light } => {
                let theme = if is_light { Theme::Light } else { Theme::Dark };
                let mut canvas = Canvas::new().limits(limits.clone()).theme(theme);
                if let Some((AreaText(area), zoom)) = view {
                    canvas = canvas.region(area).zoom(zoom);
                }
                frames
                    .map_or_else(Animation::default, Animation::new)
                    .step(Count::parse_with(&step, limits)?)
                    .frame_time(Duration::from_millis(milliseconds.into()))
                    .canvas(canvas)
                    .budget(budget)
                    .write_gif(&snapshot.pattern, &mut bytes)?;
                json!({})
            }
        };
        Ok(Message::with(header, bytes))
    }
}

/// Returns the cells of `pattern` within `area`, or an error if there are none. The result keeps
/// the rule's grid only if `area` contains the whole grid.
fn selected_cells(pattern: &Pattern, AreaText(area): AreaText) -> Result<Pattern> {
    let cells = pattern.crop(area)?;
    if cells.occupied_bounds().is_none() {
        return Err(Failure::failed("the selection has no cells"));
    }
    let is_whole_grid = cells.rule().bounds().is_some_and(|grid| area.contains_rect(grid));
    Ok(if is_whole_grid { cells } else { on_plane(&cells)? })
}
