//! The terminal viewer's input handling: commands on keys, answers to dialogs, and drawing with the
//! mouse.
//!
//! The *board* is the part of the terminal that shows the cells. Each of its characters holds two
//! *pixels*, one above the other, and a cell is 2^zoom pixels wide. The *pen* is the cell state
//! that drawing sets, and a *stroke* is one drag of the mouse with a button held. The viewer's
//! `Player` queues operations on the pattern, which a worker thread carries out.

use std::ops::ControlFlow;
use std::path::PathBuf;

use ratatui::crossterm::event::{
    KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use sparselife::{Count, Point};

use super::camera::MIN_EDITING_ZOOM;
use super::viewer::{Dialog, TOO_FAR_NOTICE, Viewer};
use crate::editing::Operation;
use crate::failure::Failure;
use crate::report::abbreviated;

/// The list of keys, which both `--help` and the `?` key show.
pub(super) const KEYS: &str = "\
Keys:
  space            play or pause; a pause cuts short a long step
  n, enter         one step
  b, backspace     one step back
  ] [              faster, slower
  g                go to a generation
  r                reset to the first generation, with the edits made in it
  R                reset to the pattern as it was loaded
  arrows, h j k l  pan, or move the cursor
  H J K L          pan
  + -, wheel       zoom in, out
  f                fit the pattern, and keep it fitted until the view is moved
  e                show the cursor, or put it away
  d x              draw, erase the cell at the cursor
  c                draw in the next state, under a multi-state rule
  left button      draw, or erase if it starts on a cell in the state drawn
  right button     erase
  s                save the generation that is shown
  ?                list the keys
  q, esc, ctrl-c   quit; esc first puts the cursor away";

/// Keyboard commands.
impl Viewer {
    /// Handles a key press. Returns `Break` if the viewer should quit.
    pub(super) fn handle_key(&mut self, key: KeyEvent) -> ControlFlow<()> {
        self.player.notice = None;
        self.pointer = None;
        self.stroke = None;
        if self.prompt().is_some() {
            return self.answer_prompt(key);
        }
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, has_control) {
            (KeyCode::Esc, _) if self.cursor.is_some() => self.cursor = None,
            (KeyCode::Char('q') | KeyCode::Esc, _) | (KeyCode::Char('c'), true) => {
                if !self.player.has_unsaved_work() {
                    return ControlFlow::Break(());
                }
                self.open_dialog(Dialog::Quit);
            }
            (KeyCode::Char(_), true) => {}
            (code, _) => self.run_key_command(code),
        }
        ControlFlow::Continue(())
    }

    /// Runs the command that is bound to `key`, if there is one.
    fn run_key_command(&mut self, key: KeyCode) {
        let player = &mut self.player;
        match key {
            KeyCode::Char(' ') => player.play_or_pause(),
            KeyCode::Char('n') | KeyCode::Enter => {
                player.enqueue(Operation::Advance(player.step_length()))
            }
            KeyCode::Char('b') | KeyCode::Backspace => {
                player.enqueue(Operation::Back(player.step_length()))
            }
            KeyCode::Char(']') => player.change_speed(1),
            KeyCode::Char('[') => player.change_speed(-1),
            KeyCode::Char('g') => self.open_dialog(Dialog::GoTo(String::new())),
            KeyCode::Char('r') => {
                self.reset(Operation::GoTo(self.player.snapshot.first_generation()))
            }
            KeyCode::Char('R') => self.reset(Operation::Revert),
            KeyCode::Char('h') | KeyCode::Left => self.move_cursor_or_pan(-1, 0),
            KeyCode::Char('j') | KeyCode::Down => self.move_cursor_or_pan(0, 1),
            KeyCode::Char('k') | KeyCode::Up => self.move_cursor_or_pan(0, -1),
            KeyCode::Char('l') | KeyCode::Right => self.move_cursor_or_pan(1, 0),
            KeyCode::Char('H') => self.pan(-1, 0),
            KeyCode::Char('J') => self.pan(0, 1),
            KeyCode::Char('K') => self.pan(0, -1),
            KeyCode::Char('L') => self.pan(1, 0),
            KeyCode::Char('+' | '=') => self.camera.zoom(1),
            KeyCode::Char('-' | '_') => self.camera.zoom(-1),
            KeyCode::Char('f') => {
                self.cursor = None;
                self.camera.fit();
            }
            KeyCode::Char('e') if self.cursor.is_some() => self.cursor = None,
            KeyCode::Char('e') => {
                player.pause();
                self.place_cursor();
            }
            KeyCode::Char(letter @ ('d' | 'x')) => match self.cursor {
                Some(cell) => self.edit(vec![cell], letter == 'd'),
                None => self.show_notice("press e for a cursor to draw and erase with"),
            },
            KeyCode::Char('c') => self.change_pen(),
            KeyCode::Char('s') => {
                let name = player.snapshot.file.as_ref().map(|path| path.display().to_string());
                self.open_dialog(Dialog::SaveAs(name.unwrap_or_default()));
            }
            KeyCode::Char('?') => self.dialog = Some(Dialog::Keys),
            _ => {}
        }
    }

    /// Pauses, and opens `dialog`.
    fn open_dialog(&mut self, dialog: Dialog) {
        self.player.pause();
        self.dialog = Some(dialog);
    }

    /// Pauses, and queues `operation`, which goes back to the start.
    fn reset(&mut self, operation: Operation) {
        self.player.pause();
        self.player.enqueue(operation);
    }

    /// Moves the cursor by one cell, or pans if the cursor is hidden.
    fn move_cursor_or_pan(&mut self, right: i32, down: i32) {
        match &mut self.cursor {
            Some(Point { x, y }) => {
                *x = x.saturating_add(right.into());
                *y = y.saturating_add(down.into());
            }
            None => self.pan(right, down),
        }
    }

    /// Pans the view, and moves a visible cursor to the new center.
    fn pan(&mut self, right: i32, down: i32) {
        self.camera.pan(right, down);
        if self.cursor.is_some() {
            self.place_cursor();
        }
    }
}

/// Input to dialogs.
impl Viewer {
    /// Handles a key press while a prompt (a dialog, or a question from the `Player`) is showing.
    /// Returns `Break` if the user confirms quitting.
    fn answer_prompt(&mut self, key: KeyEvent) -> ControlFlow<()> {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let is_cancel = key.code == KeyCode::Esc || (has_control && key.code == KeyCode::Char('c'));
        let is_enter = key.code == KeyCode::Enter;
        let yes_or_no = match key.code {
            _ if is_cancel => Some(false),
            KeyCode::Char('y' | 'Y') => Some(true),
            KeyCode::Char('n' | 'N') => Some(false),
            _ => None,
        };
        // Taking the dialog closes it, unless an arm puts it back.
        match (self.dialog.take(), yes_or_no) {
            // With no dialog open, the prompt is from the `Player`, which asks to discard edits.
            (None, Some(is_yes)) => self.player.resolve_confirmation(is_yes),
            (Some(Dialog::Keys), _) => {}
            (Some(Dialog::GoTo(_) | Dialog::SaveAs(_)), _) if is_cancel => {}
            (Some(Dialog::GoTo(text)), _) if is_enter => self.go_to(text.trim()),
            (Some(Dialog::SaveAs(text)), _) if is_enter => self.save_as(text.trim()),
            (Some(Dialog::GoTo(text)), _) => self.dialog = Some(Dialog::GoTo(edit_text(text, key))),
            (Some(Dialog::SaveAs(text)), _) => {
                self.dialog = Some(Dialog::SaveAs(edit_text(text, key)))
            }
            (Some(Dialog::Replace(path)), Some(true)) => self.player.enqueue(Operation::Save(path)),
            (Some(Dialog::Quit), Some(true)) => return ControlFlow::Break(()),
            (_, Some(false)) => {}
            (unanswered, None) => self.dialog = unanswered,
        }
        ControlFlow::Continue(())
    }

    /// Appends pasted text to the generation or file name that is being typed. Pasted text is never
    /// treated as key presses, so it cannot submit a dialog or answer a yes/no question.
    pub(super) fn paste(&mut self, pasted: &str) {
        let line = pasted.trim_matches(['\r', '\n']);
        match &mut self.dialog {
            Some(Dialog::GoTo(text) | Dialog::SaveAs(text)) if !line.contains(char::is_control) => {
                text.push_str(line);
            }
            _ => self.show_notice("only one line can be pasted, after g or s"),
        }
    }

    /// Seeks to the generation that the user typed.
    fn go_to(&mut self, text: &str) {
        match Count::parse_with(text, &self.limits) {
            _ if text.is_empty() => {}
            Ok(goal) if goal < self.player.snapshot.first_generation() => {
                self.show_notice(format!(
                    "the pattern starts at generation {}",
                    abbreviated(&self.player.snapshot.first_generation())
                ));
            }
            Ok(goal) => self.player.enqueue(Operation::GoTo(goal)),
            Err(error) => self.show_notice(Failure::from(error)),
        }
    }

    /// Saves to the file that the user named. Asks before replacing an existing file, unless that
    /// is the file last saved to.
    fn save_as(&mut self, name: &str) {
        let path = PathBuf::from(name);
        if path.exists() && self.player.snapshot.file.as_ref() != Some(&path) {
            self.dialog = Some(Dialog::Replace(path));
        } else if !name.is_empty() {
            self.player.enqueue(Operation::Save(path));
        }
    }
}

/// Returns `text` as edited by `key`, which may append a character, delete the last one, or clear
/// it all.
fn edit_text(mut text: String, key: KeyEvent) -> String {
    let has_control = key.modifiers == KeyModifiers::CONTROL;
    match (key.code, has_control) {
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = text.pop(),
        (KeyCode::Char('u'), true) => text.clear(),
        (KeyCode::Char(letter), false) => text.push(letter),
        _ => {}
    }
    text
}

/// Mouse input.
impl Viewer {
    /// Handles a mouse event: the wheel zooms, and the buttons draw or erase.
    pub(super) fn handle_mouse(&mut self, mouse: MouseEvent) {
        let viewport = self.camera.viewport();
        // The upper pixel of the character under the mouse.
        let (column, row) = (u32::from(mouse.column), 2 * u32::from(mouse.row));
        let pixel = [column, row];
        let is_on_board = column < viewport.width() && row < viewport.height();
        self.pointer = is_on_board.then_some(pixel);
        if !is_on_board || self.prompt().is_some() {
            // A stroke survives a drag off the board, and continues when the mouse returns.
            self.stroke = self.stroke.filter(|_| matches!(mouse.kind, MouseEventKind::Drag(_)));
            return;
        }
        match (mouse.kind, self.stroke.take()) {
            (MouseEventKind::ScrollUp, _) => self.zoom_at(1, pixel),
            (MouseEventKind::ScrollDown, _) => self.zoom_at(-1, pixel),
            (MouseEventKind::Down(button @ (MouseButton::Left | MouseButton::Right)), _) => {
                let cell = viewport.point_at(column, row);
                let has_pen_state =
                    cell.is_ok_and(|cell| self.player.snapshot.pattern.state(cell) == self.pen);
                let draws = button == MouseButton::Left && !has_pen_state;
                self.player.notice = None;
                self.drag(pixel, pixel, draws);
            }
            (MouseEventKind::Drag(_), Some((from, draws))) => self.drag(from, pixel, draws),
            _ => {}
        }
    }

    /// Zooms around `pixel`, and hides the cursor if it is then out of view.
    fn zoom_at(&mut self, steps: i16, pixel: [u32; 2]) {
        self.camera.zoom_at(steps, pixel);
        self.cursor = self.cursor.filter(|&cell| self.camera.pixel_of(cell).is_some());
    }

    /// Draws (if `draws`) or erases the line of cells between two pixels. A line is needed because
    /// a fast mouse skips cells between events.
    fn drag(&mut self, from: [u32; 2], to: [u32; 2], draws: bool) {
        let viewport = self.camera.viewport();
        let zoom = viewport.zoom();
        if zoom < MIN_EDITING_ZOOM {
            return self.show_notice("zoom in to 2:1 to draw");
        }
        // The ends of the line, in cells from the top left of the view.
        let [[first_x, first_y], [last_x, last_y]] =
            [from, to].map(|pixel| pixel.map(|coordinate| coordinate >> zoom));
        let steps = first_x.abs_diff(last_x).max(first_y.abs_diff(last_y)).max(1);
        let cells = (0..=steps).map(|step| {
            // Interpolates along one axis, rounding to the nearest cell.
            let between =
                |first: u32, last: u32| (first * (steps - step) + last * step + steps / 2) / steps;
            viewport.point_at(between(first_x, last_x) << zoom, between(first_y, last_y) << zoom)
        });
        let Ok(cells) = cells.collect::<Result<Vec<_>, _>>() else {
            return self.show_notice(TOO_FAR_NOTICE);
        };
        if self.cursor.is_some() {
            self.cursor = cells.last().copied();
        }
        self.stroke = Some((to, draws));
        self.edit(cells, draws);
    }
}
