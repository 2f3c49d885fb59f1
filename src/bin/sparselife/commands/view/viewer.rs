//! The state of the terminal viewer, and the actions that the keyboard and the mouse share.

use std::path::PathBuf;

use sparselife::{Coordinate, Limits, Point};

use super::board::BoardStyle;
use super::camera::{Camera, MIN_EDITING_ZOOM};
use crate::editing::Player;
use crate::report::abbreviated;

/// The notice for an attempt to edit too far from the origin.
pub(super) const TOO_FAR_NOTICE: &str = "cells beyond the range of i64 cannot be edited";

/// A prompt that takes over the keyboard until it is answered.
pub(super) enum Dialog {
    /// The list of keys, which any key closes.
    Keys,
    /// Asks for a generation, and holds the text typed so far.
    GoTo(String),
    /// Asks for a file name, and holds the text typed so far.
    SaveAs(String),
    /// Asks whether to overwrite this file.
    Replace(PathBuf),
    /// Asks whether to quit despite unsaved work.
    Quit,
}

/// Everything that the terminal viewer displays, and the state of its input.
pub(super) struct Viewer {
    /// Runs and edits the pattern on a worker thread, and holds the latest snapshot of it.
    pub(super) player: Player,
    pub(super) camera: Camera,
    pub(super) style: BoardStyle,
    pub(super) limits: Limits,
    pub(super) dialog: Option<Dialog>,
    /// The cell that the editing keys act on, or `None` if the cursor is hidden.
    pub(super) cursor: Option<Point>,
    /// The cell state that drawing gives to cells.
    pub(super) pen: u8,
    /// The pixel under the mouse, if the mouse has been used since the last key press.
    pub(super) pointer: Option<[u32; 2]>,
    /// While a mouse button is down: the mouse's last pixel, and whether it draws (`true`) or
    /// erases.
    pub(super) stroke: Option<([u32; 2], bool)>,
}

impl Viewer {
    pub(super) fn new(player: Player, style: BoardStyle, limits: Limits) -> Self {
        let camera = Camera::new();
        Self {
            player,
            camera,
            style,
            limits,
            dialog: None,
            cursor: None,
            pen: 1,
            pointer: None,
            stroke: None,
        }
    }

    /// Fits the view to the pattern if needed, and keeps the cursor in view. Hides the cursor if
    /// the zoom is too low for editing.
    pub(super) fn update_view(&mut self) {
        self.camera.update_view(&self.player.snapshot);
        self.cursor = self.cursor.filter(|_| self.camera.viewport().zoom() >= MIN_EDITING_ZOOM);
        if let Some(cell) = self.cursor {
            self.camera.scroll_to(cell);
        }
    }

    /// Returns the coordinates to display: those of the mouse, or else of the cursor, or else of
    /// the center of the view.
    pub(super) fn coordinates(&self) -> (Coordinate, Coordinate) {
        match (self.pointer, self.cursor) {
            (Some([column, row]), _) => self.camera.viewport().cell_at(column, row),
            (None, Some(cell)) => (cell.x.into(), cell.y.into()),
            (None, None) => self.camera.viewport().center(),
        }
    }

    /// Returns the prompt of the open dialog or of an operation that awaits confirmation, or `None`
    /// if there is neither.
    pub(super) fn prompt(&self) -> Option<String> {
        Some(match &self.dialog {
            Some(Dialog::Keys) => "Press any key".to_owned(),
            Some(Dialog::GoTo(text)) => format!("Go to generation: {text}_"),
            Some(Dialog::SaveAs(text)) => format!("Save as: {text}_"),
            Some(Dialog::Replace(path)) => format!("Replace {}? (y/n)", path.display()),
            Some(Dialog::Quit) => "Quit, and lose what is not saved? (y/n)".to_owned(),
            None => match self.player.goal_of(self.player.unconfirmed.as_ref()?) {
                Some(goal) => {
                    format!("Drop the edits made after generation {}? (y/n)", abbreviated(&goal))
                }
                // An operation with no goal generation needs confirmation only if it is
                // `Operation::Revert`.
                None => "Drop all edits? (y/n)".to_owned(),
            },
        })
    }

    pub(super) fn show_notice(&mut self, notice: impl ToString) {
        self.player.notice = Some(notice.to_string());
    }

    /// Puts the cursor at the center of the view, and zooms in far enough for editing.
    pub(super) fn place_cursor(&mut self) {
        let (x, y) = self.camera.viewport().center();
        let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) else {
            self.cursor = None;
            return self.show_notice(TOO_FAR_NOTICE);
        };
        let zoom_in_steps = MIN_EDITING_ZOOM.saturating_sub(self.camera.viewport().zoom()).max(0);
        self.camera.zoom(zoom_in_steps);
        self.cursor = Some(Point::new(x, y));
    }

    /// Sets `cells` to the pen's state if `draws`, and otherwise erases them. Cells outside a
    /// bounded grid are skipped with a notice.
    pub(super) fn edit(&mut self, mut cells: Vec<Point>, draws: bool) {
        if let Some(grid) = self.player.snapshot.pattern.rule().bounds() {
            if !cells.iter().all(|&cell| grid.contains(cell)) {
                self.show_notice("that cell is outside the grid");
            }
            cells.retain(|&cell| grid.contains(cell));
        }
        self.camera.stop_fitting();
        self.player.draw(cells, if draws { self.pen } else { 0 });
    }

    /// Switches the pen to the next higher cell state, or from the rule's last state back to 1.
    pub(super) fn change_pen(&mut self) {
        let last_state = (self.player.snapshot.pattern.rule().states() - 1) as u8;
        self.pen = self.pen % last_state + 1;
        self.show_notice(format!("drawing in state {} of {last_state}", self.pen));
    }
}
