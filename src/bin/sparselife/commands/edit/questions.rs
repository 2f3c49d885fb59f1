//! The requests that change no cell. Each is answered from a snapshot, so the pattern can run or be edited meanwhile.

use std::time::Duration;

use serde_json::json;
use sparselife::analysis::{Analyzer, Description};
use sparselife::render::{Animation, Canvas, Theme};
use sparselife::workbench::Leeway;
use sparselife::{Budget, Count, Document, ErrorKind, Format, Pattern, StopReason};

use super::editor::Editor;
use super::highlights::Wanted;
use super::message::{Area, Message};
use crate::editing::{Snapshot, on_plane};
use crate::failure::{Failure, Result};

#[derive(serde::Deserialize)]
#[serde(tag = "question", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Question {
    /// The cells of an area, as RLE.
    Copy { area: Area },
    /// What the cells of an area are, or else the whole pattern.
    Describe { area: Option<Area> },
    /// Highlights the matches of the cells of an area.
    Find { area: Area },
    /// The whole pattern, in the format of the extension of `name`.
    Download { name: String },
    /// A GIF of an area at a zoom, or else of the whole pattern. It has so many frames, or else one period.
    Animate {
        view: Option<(Area, i16)>,
        frames: Option<u32>,
        step: String,
        milliseconds: u32,
        is_light: bool,
    },
}

impl Question {
    pub(super) fn answer(
        self,
        shown: &Snapshot,
        editor: &Editor,
        budget: Budget,
    ) -> Result<Message> {
        let limits = &editor.limits;
        let analyzer = Analyzer::new().limits(limits.clone()).budget(budget.clone());
        let mut bytes = Vec::new();
        let header = match self {
            Self::Copy { area } => {
                let mut cells = selected(&shown.pattern, area)?;
                // The generation matters to a copy only while it means that the background is alive.
                if !cells.rule().has_live_background(cells.generation()) {
                    cells = cells.with_generation(Count::ZERO);
                }
                if cells.rule().bounds().is_none() {
                    cells = cells.to_origin_with(limits)?;
                }
                Document::new(cells).write_with(&mut bytes, Format::Rle, limits)?;
                json!({})
            }
            Self::Describe { area } => {
                let cells =
                    area.map_or(Ok(shown.pattern.clone()), |area| selected(&shown.pattern, area))?;
                json!({"text": analyzer.describe(&cells)?.to_string()})
            }
            Self::Find { area } => {
                let needle = on_plane(&selected(&shown.pattern, area)?)?;
                let mut leeway = Leeway::new().any_orientation();
                match analyzer.describe(&needle) {
                    Ok(Description::Periodic { .. }) => leeway = leeway.any_phase(),
                    Err(error) if error.kind() == ErrorKind::Stopped(StopReason::Cancelled) => {
                        return Err(error.into());
                    }
                    // Cells that cannot be described can still be found as they are.
                    _ => {}
                }
                editor.change(|state| {
                    if state.player.shown.opened_before == shown.opened_before {
                        state.highlights.want(Some(Wanted::Matches { needle, leeway }));
                    }
                });
                json!({})
            }
            Self::Download { name } => {
                let losses = shown.content().write(&name, &mut bytes, limits)?;
                json!({"warnings": Vec::from_iter(losses.iter().map(ToString::to_string))})
            }
            Self::Animate { view, frames, step, milliseconds, is_light } => {
                let theme = if is_light { Theme::Light } else { Theme::Dark };
                let mut canvas = Canvas::new().limits(limits.clone()).theme(theme);
                if let Some((Area(area), zoom)) = view {
                    canvas = canvas.region(area).zoom(zoom);
                }
                frames
                    .map_or_else(Animation::default, Animation::new)
                    .step(Count::parse_with(&step, limits)?)
                    .frame_time(Duration::from_millis(milliseconds.into()))
                    .canvas(canvas)
                    .budget(budget)
                    .write_gif(&shown.pattern, &mut bytes)?;
                json!({})
            }
        };
        Ok(Message::with(header, bytes))
    }
}

/// The cells of `area` by themselves. They keep a bounded grid only if all of that is selected.
fn selected(pattern: &Pattern, Area(area): Area) -> Result<Pattern> {
    let cells = pattern.crop(area)?;
    if cells.occupied_bounds().is_none() {
        return Err(Failure::failed("the selection has no cells"));
    }
    let is_whole_grid = cells.rule().bounds().is_some_and(|grid| area.contains_rect(grid));
    Ok(if is_whole_grid { cells } else { on_plane(&cells)? })
}
