//! `sparselife view`: a pattern viewer and editor that runs in the terminal.
//!
//! The `Viewer` holds the state of the user interface. The event loop in this file passes keys and
//! mouse events to `controls`, which changes the viewer, and then `paint` draws the viewer on the
//! `Screen`. The viewer's `Player` runs and edits the pattern on another thread; see
//! [`crate::editing`].

mod board;
mod camera;
mod controls;
mod paint;
mod screen;
#[cfg(test)]
mod tests;
mod viewer;

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::Duration;

use board::BoardStyle;
use clap::Args;
use controls::KEYS;
use ratatui::crossterm::event::{self, Event, KeyEventKind, MouseEventKind};
use screen::Screen;
use sparselife::Document;
use viewer::Viewer;

use crate::console;
use crate::editing::{EditingOptions, UnsavedEdits};
use crate::failure::{Failure, Result};
use crate::options::{InputOptions, ThemeName};

/// How long the event loop waits for input while the pattern is playing or work is pending.
const ACTIVE_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// How long the event loop waits for input while the player is idle.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The time between the steps of play at full speed.
const STEP_INTERVAL: Duration = Duration::from_millis(32);

/// Watch and edit a pattern in the terminal
#[derive(Args, Debug)]
#[command(after_help = format!("\
{KEYS}

Example:
  sparselife view patterns/spacefiller.rle --play"))]
pub(crate) struct ViewCommand {
    /// Start running the pattern as soon as the viewer opens
    #[arg(long)]
    play: bool,

    /// Use this color theme
    #[arg(long, value_name = "NAME", default_value = "dark")]
    theme: ThemeName,

    /// When zoomed out, light a pixel fully if it covers any live cell, instead of shading it by
    /// density
    #[arg(long)]
    no_shading: bool,

    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    editing: EditingOptions,
}

impl ViewCommand {
    pub(crate) fn execute(self) -> Result {
        if !io::stdout().is_terminal() {
            return Err(Failure::failed(
                "`view` needs a terminal, and standard output is not one; `draw` writes a picture",
            ));
        }
        let document = self.input.read(&self.editing.limits())?;
        let (viewer, unsaved) = self.open(document, console::allows_color())?;
        // If the viewer fails, save any unsaved edits to a new file, and say in the error message
        // where they went.
        run_event_loop(viewer, &unsaved).map_err(|failure| match unsaved.rescue("view") {
            Some(rescued) => rescued.prefixed_with(failure),
            None => failure,
        })
    }

    /// Starts the worker thread on `document`. Returns the viewer, and a handle for saving its
    /// edits if the program has to exit.
    fn open(self, document: Document, has_color: bool) -> Result<(Viewer, UnsavedEdits)> {
        let limits = self.editing.limits();
        let (mut player, unsaved) =
            self.editing.start(document.into(), self.input.counting(), STEP_INTERVAL)?;
        player.playing = self.play;
        let style =
            BoardStyle { theme: has_color.then_some(self.theme), is_shaded: !self.no_shading };
        Ok((Viewer::new(player, style, limits), unsaved))
    }
}

/// Takes over the terminal, and draws frames and handles input until the user quits.
fn run_event_loop(mut viewer: Viewer, unsaved: &UnsavedEdits) -> Result {
    let mut screen = Screen::open(unsaved.clone())?;
    let mut had_input = true; // Forces the first frame to be drawn.
    loop {
        // An operation is a piece of work on the other thread, such as a step or an edit.
        let has_operation_finished = viewer.player.tick(Duration::ZERO)?;
        if has_operation_finished || had_input {
            screen.draw(&mut viewer)?;
        }
        let max_wait =
            if viewer.player.is_active() { ACTIVE_POLL_INTERVAL } else { IDLE_POLL_INTERVAL };
        had_input = event::poll(max_wait)?;
        // A held key repeats faster than frames are drawn, so handle all pending events before
        // drawing again.
        while event::poll(Duration::ZERO)? {
            if handle_event(&event::read()?, &mut viewer)?.is_break() {
                return Ok(());
            }
            had_input = true;
        }
    }
}

/// Handles one input event. Returns `Break` if the viewer should quit.
fn handle_event(event: &Event, viewer: &mut Viewer) -> Result<ControlFlow<()>> {
    match *event {
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            // Bring the viewer up to date first, so that a key has the same effect whether or not a
            // frame was drawn since the previous key.
            viewer.player.wait_briefly()?;
            viewer.update_view();
            return Ok(viewer.handle_key(key));
        }
        Event::Mouse(mouse) => {
            if matches!(mouse.kind, MouseEventKind::Down(_)) {
                viewer.player.wait_briefly()?;
            }
            viewer.handle_mouse(mouse);
        }
        Event::Paste(ref text) => viewer.paste(text),
        _ => {}
    }
    Ok(ControlFlow::Continue(()))
}
