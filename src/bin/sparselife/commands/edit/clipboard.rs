//! Parses text that the user pastes into the editor's web page, and decides which rule the pasted
//! cells run under. The result becomes a preview that follows the mouse, or a paste edit.

use serde_json::json;
use sparselife::render::Viewport;
use sparselife::{Limits, Orientation, Pattern, Point, Rule};

use super::editor::Editor;
use super::files::read_upload;
use super::frame::{self, CellSource};
use super::message::{Message, area_json};
use crate::editing::{PatternEdit, Snapshot, on_plane};
use crate::failure::{Failure, Result};

/// The maximum width and height of the preview image.
const MAX_PREVIEW_SIDE_PIXELS: u32 = 1024;

/// The cells parsed from pasted text, ready to be previewed or placed.
pub(super) struct PastedCells {
    /// The cells, on the unbounded plane so that they can be moved anywhere.
    cells: Pattern,
    /// The rule that the cells will run under, including its grid.
    rule: Rule,
    /// Whether `rule` comes from the text and will replace the rule of the open pattern. That
    /// happens only if the open pattern is empty, and is not a map of walls and open ground.
    sets_rule: bool,
    warnings: Vec<String>,
}

impl PastedCells {
    /// Parses `text` for pasting into the pattern of `snapshot`, and applies `turns`, the names of
    /// rotations and flips, in order.
    pub(super) fn read(
        text: &[u8],
        turns: &[String],
        snapshot: &Snapshot,
        editor: &Editor,
    ) -> Result<Self> {
        let current_rule = snapshot.pattern.rule();
        // Some RLE can only be read with the open pattern's rule: multistate RLE without a header,
        // and RLE that names a rule table which only the open pattern has.
        let document = match read_upload(text, &editor.reader, &editor.limits) {
            Ok(content) => content.document,
            Err(failure) => editor
                .reader
                .clone()
                .rule(current_rule.without_grid())
                .read(text)
                .map_err(|_| failure)?,
        };
        document.check_runnable()?;
        let mut warnings = Vec::from_iter(document.warnings().iter().map(ToString::to_string));
        let pasted_rule = document.pattern().rule();
        // The pasted rule counts as the current rule if it is identical, or if it only lacks the
        // bounded grid, or both the grid and the markings (a History or Super rule's extra states).
        let gridless_rule = current_rule.without_grid();
        let is_for_another_rule =
            ![&current_rule, &gridless_rule, &gridless_rule.without_markings()]
                .contains(&&pasted_rule);
        // Text that names no rule is read as Life, so Life does not count as a choice of rule.
        let sets_rule = is_for_another_rule
            && pasted_rule != Rule::LIFE
            && snapshot.bounds.is_none()
            && !snapshot.loaded.is_map;
        if sets_rule {
            warnings.push(format!("the rule is now {pasted_rule}, as in the pasted text"));
        } else if is_for_another_rule {
            warnings.push(format!(
                "the pasted cells will run under {current_rule}, and not under {pasted_rule}"
            ));
        }
        let rule = if sets_rule { pasted_rule } else { current_rule };
        // Under a B0 rule, the empty space around a pattern may be alive in every other generation.
        let [is_pasted_background_live, is_open_background_live] =
            [document.pattern(), &snapshot.pattern]
                .map(|pattern| rule.has_live_background(pattern.generation()));
        if is_pasted_background_live != is_open_background_live {
            return Err(Failure::failed(
                "the background alternates between dead and alive, and the pasted pattern has \
                 the opposite background; step one generation first",
            ));
        }
        let mut orientation = Orientation::Identity;
        for turn in turns {
            orientation = orientation.then(turn.parse()?);
        }
        let cells = on_plane(document.pattern())?.with_rule(rule.without_grid())?;
        warnings.extend(lost_markings_warning(document.pattern(), &cells));
        Ok(Self {
            cells: cells.orient_with(orientation, &editor.limits)?,
            rule,
            sets_rule,
            warnings,
        })
    }

    /// Returns the reply to a preview request: the bounding box and an image of the cells, and any
    /// warnings to show before they are placed.
    pub(super) fn preview(&self) -> Result<Message> {
        let bounds =
            self.cells.occupied_bounds().ok_or(Failure::failed("the pasted text has no cells"))?;
        // The page enlarges the image itself, so use at most one pixel for each cell, which is zoom
        // 0.
        let zoom = Viewport::new(MAX_PREVIEW_SIDE_PIXELS, MAX_PREVIEW_SIDE_PIXELS)
            .fitted(bounds.clone())
            .zoom()
            .min(0);
        let picture = frame::draw(
            &Viewport::covering(bounds.clone(), zoom)?,
            CellSource::Snapshot(&self.cells),
            Some(&bounds),
            &[],
        )?;
        let header = json!({
            "area": area_json(Some(bounds)),
            "frame": picture.header,
            "setsRule": self.sets_rule,
            "warnings": self.warnings,
        });
        Ok(Message { header, attachment: picture.attachment })
    }

    /// Returns the edit that places the cells with their top left at `corner` or, without a corner,
    /// at their own coordinates.
    pub(super) fn into_edit(self, corner: Option<Point>, limits: &Limits) -> Result<PatternEdit> {
        let cells = match corner {
            Some(Point { x, y }) => {
                self.cells.to_origin_with(limits)?.translate_with(x, y, limits)?
            }
            None => self.cells,
        };
        Ok(PatternEdit::Paste(cells.with_rule(self.rule)?))
    }
}

/// Returns a warning if a change of rule, which turned `before` into `after`, dropped any cells.
/// That happens to cells in the extra states of a History or Super rule.
pub(super) fn lost_markings_warning(before: &Pattern, after: &Pattern) -> Option<String> {
    let rule = after.rule();
    (after.occupied_population() < before.occupied_population()).then(|| {
        format!("only the live cells are kept, since {rule} has no markings and no boundary cells")
    })
}
