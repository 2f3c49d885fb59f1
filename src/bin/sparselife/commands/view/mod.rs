//! `sparselife view`.
//!
//! The keys and the mouse (`controls`) act on the `Viewer`, and `paint` draws it on the `Screen`.
//! The viewer's `Player` runs and edits the pattern.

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

use board::Style;
use clap::Args;
use controls::KEYS;
use ratatui::crossterm::event::{self, Event, KeyEventKind, MouseEventKind};
use screen::Screen;
use sparselife::Document;
use viewer::Viewer;

use crate::console;
use crate::editing::{EditingOptions, Unsaved};
use crate::failure::{Failure, Result};
use crate::options::{Input, ThemeName};

/// How long to wait for a key while a step is due or under way, and while all is still.
const BUSY_WAIT: Duration = Duration::from_millis(5);
const IDLE_WAIT: Duration = Duration::from_millis(100);

/// The least time between two steps.
const FRAME: Duration = Duration::from_millis(32);

/// Watch and edit a pattern in the terminal
#[derive(Args, Debug)]
#[command(after_help = format!("\
{KEYS}

Example:
  sparselife view patterns/spacefiller.rle --play"))]
pub(crate) struct View {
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
    input: Input,
    #[command(flatten)]
    editing: EditingOptions,
}

impl View {
    pub(crate) fn execute(self) -> Result {
        if !io::stdout().is_terminal() {
            return Err(Failure::failed(
                "`view` needs a terminal, and standard output is not one; `draw` writes a picture",
            ));
        }
        let document = self.input.read(&self.editing.limits())?;
        let (viewer, unsaved) = self.open(document, console::allows_color())?;
        watch(viewer, &unsaved).map_err(|failure| match unsaved.rescue("view") {
            Some(rescued) => rescued.of(failure),
            None => failure,
        })
    }

    fn open(self, document: Document, has_color: bool) -> Result<(Viewer, Unsaved)> {
        let limits = self.editing.limits();
        let (mut player, unsaved) =
            self.editing.start(document.into(), self.input.counting(), FRAME)?;
        player.playing = self.play;
        let style = Style { theme: has_color.then_some(self.theme), is_shaded: !self.no_shading };
        Ok((Viewer::new(player, style, limits), unsaved))
    }
}

fn watch(mut viewer: Viewer, unsaved: &Unsaved) -> Result {
    let mut screen = Screen::open(unsaved.clone())?;
    let mut changed = true;
    loop {
        if viewer.player.tick(Duration::ZERO)? | changed {
            screen.draw(&mut viewer)?;
        }
        changed = event::poll(if viewer.player.is_active() { BUSY_WAIT } else { IDLE_WAIT })?;
        // Keys that are held down come faster than frames, so all are taken before the next.
        while event::poll(Duration::ZERO)? {
            if take(&event::read()?, &mut viewer)?.is_break() {
                return Ok(());
            }
            changed = true;
        }
    }
}

/// Acts on `event`, and breaks if it is time to quit.
fn take(event: &Event, viewer: &mut Viewer) -> Result<ControlFlow<()>> {
    match *event {
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            // A key that comes before the next frame must act as if it came after.
            viewer.player.settle()?;
            viewer.frame();
            return Ok(viewer.press(key));
        }
        Event::Mouse(mouse) => {
            if matches!(mouse.kind, MouseEventKind::Down(_)) {
                viewer.player.settle()?;
            }
            viewer.point(mouse);
        }
        Event::Paste(ref text) => viewer.paste(text),
        _ => {}
    }
    Ok(ControlFlow::Continue(()))
}
