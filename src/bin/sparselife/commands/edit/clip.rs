//! Text from the clipboard, and the rule that its cells come under.

use serde_json::json;
use sparselife::render::Viewport;
use sparselife::{Limits, Orientation, Pattern, Point, Rule};

use super::editor::Editor;
use super::files::read_upload;
use super::frame::{self, Cells};
use super::message::{Message, area_of};
use crate::editing::{Edit, Snapshot, on_plane};
use crate::failure::{Failure, Result};

/// The most pixels across or down in the picture of a paste that follows the mouse.
const PREVIEW_SIDE: u32 = 1024;

pub(super) struct Clip {
    /// They have no bounded grid, so that they can be moved.
    cells: Pattern,
    /// The rule that they are to be under, with its grid.
    rule: Rule,
    /// Whether that is the text's own rule, which an empty pattern takes.
    sets_rule: bool,
    warnings: Vec<String>,
}

impl Clip {
    pub(super) fn read(
        text: &[u8],
        turns: &[String],
        shown: &Snapshot,
        editor: &Editor,
    ) -> Result<Self> {
        let present = shown.pattern.rule();
        // Bare RLE with states, or RLE that names a table which only the open pattern has, needs to be given the rule.
        let document = match read_upload(text, &editor.reader, &editor.limits) {
            Ok(content) => content.document,
            Err(failure) => editor
                .reader
                .clone()
                .rule(present.without_grid())
                .read(text)
                .map_err(|_| failure)?,
        };
        document.check_runnable()?;
        let mut warnings = Vec::from_iter(document.warnings().iter().map(ToString::to_string));
        let own = document.pattern().rule();
        let plane = present.without_grid();
        let is_for_another_rule = ![&present, &plane, &plane.without_markings()].contains(&&own);
        // Life is also the rule of a text that names none.
        let sets_rule = is_for_another_rule
            && own != Rule::LIFE
            && shown.bounds.is_none()
            && !shown.loaded.is_map;
        if sets_rule {
            warnings.push(format!("the rule is now {own}, as in the pasted text"));
        } else if is_for_another_rule {
            warnings
                .push(format!("the pasted cells will run under {present}, and not under {own}"));
        }
        let rule = if sets_rule { own } else { present };
        let [then, now] = [document.pattern(), &shown.pattern]
            .map(|it| rule.has_live_background(it.generation()));
        if then != now {
            return Err(Failure::failed(
                "the background flashes, and the pasted text is of its other phase; step one generation first",
            ));
        }
        let orientation = turns
            .iter()
            .try_fold(Orientation::Identity, |all, turn| turn.parse().map(|turn| all.then(turn)))?;
        let cells = on_plane(document.pattern())?.with_rule(rule.without_grid())?;
        warnings.extend(loss_of_markings(document.pattern(), &cells));
        Ok(Self {
            cells: cells.orient_with(orientation, &editor.limits)?,
            rule,
            sets_rule,
            warnings,
        })
    }

    /// Its bounds and a picture, and what the user should know before it is put down.
    pub(super) fn preview(&self) -> Result<Message> {
        let bounds =
            self.cells.occupied_bounds().ok_or(Failure::failed("the pasted text has no cells"))?;
        let zoom = Viewport::new(PREVIEW_SIDE, PREVIEW_SIDE).fitted(bounds.clone()).zoom().min(0);
        let picture = frame::draw(
            &Viewport::covering(bounds.clone(), zoom)?,
            Cells::Snapshot(&self.cells),
            Some(&bounds),
            &[],
        )?;
        let header = json!({
            "area": area_of(Some(bounds)),
            "frame": picture.header,
            "setsRule": self.sets_rule,
            "warnings": self.warnings,
        });
        Ok(Message { header, attachment: picture.attachment })
    }

    /// The edit that puts it down with its top left at `corner`, or else where the text has it.
    pub(super) fn into_edit(self, corner: Option<Point>, limits: &Limits) -> Result<Edit> {
        let cells = match corner {
            Some(Point { x, y }) => {
                self.cells.to_origin_with(limits)?.translate_with(x, y, limits)?
            }
            None => self.cells,
        };
        Ok(Edit::Paste(cells.with_rule(self.rule)?))
    }
}

/// What to tell the user, if giving cells another rule has dropped some of them.
pub(super) fn loss_of_markings(before: &Pattern, after: &Pattern) -> Option<String> {
    let rule = after.rule();
    (after.occupied_population() < before.occupied_population()).then(|| {
        format!("only the live cells are kept, since {rule} has no markings and no boundary cells")
    })
}
