//! What the keys and the mouse do.

use std::ops::ControlFlow;
use std::path::PathBuf;

use ratatui::crossterm::event::{
    KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use sparselife::{Count, Point};

use super::camera::EDITING_ZOOM;
use super::viewer::{Dialog, TOO_FAR, Viewer};
use crate::editing::Order;
use crate::failure::Failure;
use crate::report::brief;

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
  c                draw in the next state, under a rule that has more
  left button      draw, or erase if it starts on a cell in the state drawn
  right button     erase
  s                save the generation that shows
  ?                list the keys
  q, esc, ctrl-c   quit; esc first puts the cursor away";

/// The keys.
impl Viewer {
    /// Acts on `key`, and breaks if it is time to quit.
    pub(super) fn press(&mut self, key: KeyEvent) -> ControlFlow<()> {
        self.player.notice = None;
        self.pointer = None;
        self.stroke = None;
        if self.question().is_some() {
            return self.answer(key);
        }
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Esc, _) if self.cursor.is_some() => self.cursor = None,
            (KeyCode::Char('q') | KeyCode::Esc, _) | (KeyCode::Char('c'), true) => {
                if !self.player.has_unsaved_work() {
                    return ControlFlow::Break(());
                }
                self.ask(Dialog::Quit);
            }
            (KeyCode::Char(_), true) => {}
            (code, _) => self.obey(code),
        }
        ControlFlow::Continue(())
    }

    fn obey(&mut self, key: KeyCode) {
        let player = &mut self.player;
        match key {
            KeyCode::Char(' ') => player.play_or_pause(),
            KeyCode::Char('n') | KeyCode::Enter => {
                player.order(Order::Advance(player.step_length()))
            }
            KeyCode::Char('b') | KeyCode::Backspace => {
                player.order(Order::Back(player.step_length()))
            }
            KeyCode::Char(']') => player.change_speed(1),
            KeyCode::Char('[') => player.change_speed(-1),
            KeyCode::Char('g') => self.ask(Dialog::GoTo(String::new())),
            KeyCode::Char('r') => self.reset(Order::GoTo(self.player.shown.first())),
            KeyCode::Char('R') => self.reset(Order::Revert),
            KeyCode::Char('h') | KeyCode::Left => self.nudge(-1, 0),
            KeyCode::Char('j') | KeyCode::Down => self.nudge(0, 1),
            KeyCode::Char('k') | KeyCode::Up => self.nudge(0, -1),
            KeyCode::Char('l') | KeyCode::Right => self.nudge(1, 0),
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
            KeyCode::Char(pen @ ('d' | 'x')) => match self.cursor {
                Some(cell) => self.edit(vec![cell], pen == 'd'),
                None => self.tell("press e for a cursor to draw and erase with"),
            },
            KeyCode::Char('c') => self.change_pen(),
            KeyCode::Char('s') => {
                let name = player.shown.file.as_ref().map(|path| path.display().to_string());
                self.ask(Dialog::SaveAs(name.unwrap_or_default()));
            }
            KeyCode::Char('?') => self.dialog = Some(Dialog::Keys),
            _ => {}
        }
    }

    fn ask(&mut self, dialog: Dialog) {
        self.player.pause();
        self.dialog = Some(dialog);
    }

    fn reset(&mut self, order: Order) {
        self.player.pause();
        self.player.order(order);
    }

    /// Moves the cursor by a cell or, if there is none, pans.
    fn nudge(&mut self, right: i32, down: i32) {
        match &mut self.cursor {
            Some(Point { x, y }) => {
                *x = x.saturating_add(right.into());
                *y = y.saturating_add(down.into());
            }
            None => self.pan(right, down),
        }
    }

    fn pan(&mut self, right: i32, down: i32) {
        self.camera.pan(right, down);
        if self.cursor.is_some() {
            self.place_cursor();
        }
    }
}

/// The answers to a question.
impl Viewer {
    /// Takes `key` as the answer to the question, or part of it. Breaks if that is to quit.
    fn answer(&mut self, key: KeyEvent) -> ControlFlow<()> {
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let cancels = key.code == KeyCode::Esc || (is_control && key.code == KeyCode::Char('c'));
        let agrees = match key.code {
            _ if cancels => Some(false),
            KeyCode::Char('y' | 'Y') => Some(true),
            KeyCode::Char('n' | 'N') => Some(false),
            _ => None,
        };
        let enters = key.code == KeyCode::Enter;
        match (self.dialog.take(), agrees) {
            (None, Some(agrees)) => self.player.release(agrees),
            (Some(Dialog::Keys), _) => {}
            (Some(Dialog::GoTo(_) | Dialog::SaveAs(_)), _) if cancels => {}
            (Some(Dialog::GoTo(text)), _) if enters => self.go_to(text.trim()),
            (Some(Dialog::SaveAs(text)), _) if enters => self.save_as(text.trim()),
            (Some(Dialog::GoTo(text)), _) => self.dialog = Some(Dialog::GoTo(typed(text, key))),
            (Some(Dialog::SaveAs(text)), _) => self.dialog = Some(Dialog::SaveAs(typed(text, key))),
            (Some(Dialog::Replace(path)), Some(true)) => self.player.order(Order::Save(path)),
            (Some(Dialog::Quit), Some(true)) => return ControlFlow::Break(()),
            (_, Some(false)) => {}
            (unanswered, None) => self.dialog = unanswered,
        }
        ControlFlow::Continue(())
    }

    /// Adds pasted text to a generation or a name that is being typed. It never acts as keys, so it
    /// neither enters that answer nor gives one to any other question.
    pub(super) fn paste(&mut self, pasted: &str) {
        let line = pasted.trim_matches(['\r', '\n']);
        match &mut self.dialog {
            Some(Dialog::GoTo(text) | Dialog::SaveAs(text)) if !line.contains(char::is_control) => {
                text.push_str(line);
            }
            _ => self.tell("only one line can be pasted, after g or s"),
        }
    }

    fn go_to(&mut self, text: &str) {
        match Count::parse_with(text, &self.limits) {
            _ if text.is_empty() => {}
            Ok(goal) if goal < self.player.shown.first() => {
                self.tell(format!(
                    "the pattern starts at generation {}",
                    brief(&self.player.shown.first())
                ));
            }
            Ok(goal) => self.player.order(Order::GoTo(goal)),
            Err(error) => self.tell(Failure::from(error)),
        }
    }

    fn save_as(&mut self, name: &str) {
        let path = PathBuf::from(name);
        if path.exists() && self.player.shown.file.as_ref() != Some(&path) {
            self.dialog = Some(Dialog::Replace(path));
        } else if !name.is_empty() {
            self.player.order(Order::Save(path));
        }
    }
}

/// `text` after `key` has been typed at its end.
fn typed(mut text: String, key: KeyEvent) -> String {
    match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = text.pop(),
        (KeyCode::Char('u'), true) => text.clear(),
        (KeyCode::Char(letter), false) => text.push(letter),
        _ => {}
    }
    text
}

/// The mouse.
impl Viewer {
    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let viewport = self.camera.viewport();
        let pixel @ [column, row] = [mouse.column.into(), 2 * u32::from(mouse.row)];
        let is_on_board = column < viewport.width() && row < viewport.height();
        self.pointer = Some(pixel).filter(|_| is_on_board);
        if !is_on_board || self.question().is_some() {
            self.stroke = self.stroke.filter(|_| matches!(mouse.kind, MouseEventKind::Drag(_)));
            return;
        }
        match (mouse.kind, self.stroke.take()) {
            (MouseEventKind::ScrollUp, _) => self.zoom_at(1, pixel),
            (MouseEventKind::ScrollDown, _) => self.zoom_at(-1, pixel),
            (MouseEventKind::Down(button @ (MouseButton::Left | MouseButton::Right)), _) => {
                let cell = viewport.point_at(column, row);
                let is_drawn =
                    cell.is_ok_and(|cell| self.player.shown.pattern.state(cell) == self.pen);
                self.player.notice = None;
                self.drag(pixel, pixel, button == MouseButton::Left && !is_drawn);
            }
            (MouseEventKind::Drag(_), Some((from, alive))) => self.drag(from, pixel, alive),
            _ => {}
        }
    }

    fn zoom_at(&mut self, steps: i16, pixel: [u32; 2]) {
        self.camera.zoom_at(steps, pixel);
        self.cursor = self.cursor.filter(|&cell| self.camera.pixel_of(cell).is_some());
    }

    /// Edits a line of cells, since a quick mouse skips some.
    fn drag(&mut self, from: [u32; 2], to: [u32; 2], alive: bool) {
        let viewport = self.camera.viewport();
        let zoom = viewport.zoom();
        if zoom < EDITING_ZOOM {
            return self.tell("zoom in to 2:1 to draw");
        }
        let [first, last] = [from, to].map(|pixel| pixel.map(|along| along >> zoom));
        let steps = first[0].abs_diff(last[0]).max(first[1].abs_diff(last[1])).max(1);
        let cells = (0..=steps).map(|step| {
            let mix = |axis: usize| first[axis] * (steps - step) + last[axis] * step;
            let [column, row] = [0, 1].map(|axis| ((mix(axis) + steps / 2) / steps) << zoom);
            viewport.point_at(column, row)
        });
        let Ok(cells) = cells.collect::<Result<Vec<_>, _>>() else { return self.tell(TOO_FAR) };
        self.cursor = self.cursor.and(cells.last().copied());
        self.stroke = Some((to, alive));
        self.edit(cells, alive);
    }
}
