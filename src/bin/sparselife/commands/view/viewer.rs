//! All that is on the screen, and what can be done to it by keys and mouse alike.

use std::path::PathBuf;

use sparselife::{Coordinate, Limits, Point};

use super::board::Style;
use super::camera::{Camera, EDITING_ZOOM};
use crate::editing::Player;
use crate::report::brief;

/// A question that the viewer asks.
pub(super) enum Dialog {
    /// The list of keys, which any key puts away.
    Keys,
    GoTo(String),
    SaveAs(String),
    Replace(PathBuf),
    Quit,
}

pub(super) struct Viewer {
    pub(super) player: Player,
    pub(super) camera: Camera,
    pub(super) style: Style,
    pub(super) limits: Limits,
    pub(super) dialog: Option<Dialog>,
    /// The cell that the keys edit, while they do.
    pub(super) cursor: Option<Point>,
    /// The state that is drawn.
    pub(super) pen: u8,
    /// The pixel under the mouse, if that has been used since the keys.
    pub(super) pointer: Option<[u32; 2]>,
    /// While a button is down: the pixel that it was last at, and whether it draws or erases.
    pub(super) stroke: Option<([u32; 2], bool)>,
}

impl Viewer {
    pub(super) fn new(player: Player, style: Style, limits: Limits) -> Self {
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

    /// Fits the view if that is due, and keeps the cursor in it or, too far out, puts that away.
    pub(super) fn frame(&mut self) {
        self.camera.frame(&self.player.shown);
        self.cursor = self.cursor.filter(|_| self.camera.viewport().zoom() >= EDITING_ZOOM);
        if let Some(cell) = self.cursor {
            self.camera.show(cell);
        }
    }

    /// The cell whose coordinates show: at the mouse, or else the cursor, or else in the middle.
    pub(super) fn place(&self) -> (Coordinate, Coordinate) {
        match (self.pointer, self.cursor) {
            (Some([column, row]), _) => self.camera.viewport().cell_at(column, row),
            (None, Some(cell)) => (cell.x.into(), cell.y.into()),
            (None, None) => self.camera.viewport().center(),
        }
    }

    /// What the user is being asked, if anything.
    pub(super) fn question(&self) -> Option<String> {
        Some(match &self.dialog {
            Some(Dialog::Keys) => "Press any key".to_owned(),
            Some(Dialog::GoTo(text)) => format!("Go to generation: {text}_"),
            Some(Dialog::SaveAs(text)) => format!("Save as: {text}_"),
            Some(Dialog::Replace(path)) => format!("Replace {}? (y/n)", path.display()),
            Some(Dialog::Quit) => "Quit, and lose what is not saved? (y/n)".to_owned(),
            None => match self.player.goal_of(self.player.held.as_ref()?) {
                Some(goal) => {
                    format!("Drop the edits made after generation {}? (y/n)", brief(&goal))
                }
                None => "Drop all edits? (y/n)".to_owned(),
            },
        })
    }

    pub(super) fn tell(&mut self, notice: impl ToString) {
        self.player.notice = Some(notice.to_string());
    }

    /// Puts the cursor in the middle, and zooms in until it can be seen.
    pub(super) fn place_cursor(&mut self) {
        let (x, y) = self.camera.viewport().center();
        let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) else {
            self.cursor = None;
            return self.tell(TOO_FAR);
        };
        self.camera.zoom(EDITING_ZOOM.saturating_sub(self.camera.viewport().zoom()).max(0));
        self.cursor = Some(Point::new(x, y));
    }

    /// Draws or erases those of `cells` that are on the grid.
    pub(super) fn edit(&mut self, mut cells: Vec<Point>, alive: bool) {
        if let Some(grid) = self.player.shown.pattern.rule().bounds() {
            if !cells.iter().all(|&cell| grid.contains(cell)) {
                self.tell("that cell is outside the grid");
            }
            cells.retain(|&cell| grid.contains(cell));
        }
        self.camera.hold();
        self.player.draw(cells, if alive { self.pen } else { 0 });
    }

    /// Draws with the next state of the rule, or after the last with the first.
    pub(super) fn change_pen(&mut self) {
        let last = (self.player.shown.pattern.rule().states() - 1) as u8;
        self.pen = self.pen % last + 1;
        self.tell(format!("drawing in state {} of {last}", self.pen));
    }
}

pub(super) const TOO_FAR: &str = "cells beyond the range of i64 cannot be edited";
