//! `sparselife view`.
//!
//! The keys and the mouse (`controls`) act on the `Viewer`, and `paint` draws it on the `Screen`. The
//! viewer's `Player` queues orders for the `Worker`, on whose thread a `Session` carries them out on the
//! `Timeline`. Imports run in that direction only.

mod board;
mod camera;
mod checkpoints;
mod controls;
mod paint;
mod player;
mod screen;
mod session;
#[cfg(test)]
mod tests;
mod timeline;
mod viewer;
mod worker;

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::Duration;

use board::Style;
use clap::Args;
use controls::KEYS;
use player::Player;
use ratatui::crossterm::event::{self, Event, KeyEventKind, MouseEventKind};
use screen::Screen;
use session::{Session, Unsaved};
use sparselife::{Budget, Document};
use timeline::Timeline;
use viewer::Viewer;
use worker::Worker;

use crate::console;
use crate::failure::{Failure, Result};
use crate::options::{EngineOptions, Input, LimitOptions, MemoryOption, ThemeName, values};

/// How long to wait for a key while a step is due or under way, and while all is still.
const BUSY_WAIT: Duration = Duration::from_millis(5);
const IDLE_WAIT: Duration = Duration::from_millis(100);

/// Checkpoints take at most so many bytes, and at most one part in so many of `--memory`.
const CHECKPOINT_BYTES: u64 = 128 << 20;
const CHECKPOINT_SHARE: u64 = 8;

/// Watch and edit a pattern in the terminal
#[derive(Args, Debug)]
#[command(after_help = format!("\
{KEYS}

Example:
  sparselife view patterns/spacefiller.rle --play"))]
pub(crate) struct View {
    /// Start playing at once
    #[arg(long)]
    play: bool,

    /// The colors
    #[arg(long, value_name = "NAME", default_value = "dark")]
    theme: ThemeName,

    /// Light a pixel fully for any live cell, in place of shading it by density
    #[arg(long)]
    no_shading: bool,

    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    memory: MemoryOption,

    /// Stop any one step or jump after this long, such as 30s
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    timeout: Option<Duration>,

    #[command(flatten)]
    limits: LimitOptions,
}

impl View {
    pub(crate) fn execute(self) -> Result {
        if !io::stdout().is_terminal() {
            return Err(Failure::failed(
                "`view` needs a terminal, and standard output is not one; `draw` writes a picture",
            ));
        }
        let document = self.input.read(&self.limits.within(&self.memory))?;
        let (viewer, unsaved) = self.open(document, console::allows_color())?;
        watch(viewer, &unsaved).map_err(|failure| match unsaved.rescue() {
            Some(rescued) => rescued.of(failure),
            None => failure,
        })
    }

    fn open(self, document: Document, has_color: bool) -> Result<(Viewer, Unsaved)> {
        let (limits, cap) = (self.limits.get(), self.memory.memory);
        let room = cap.map_or(u64::MAX, |cap| cap / CHECKPOINT_SHARE).min(CHECKPOINT_BYTES);
        let mut budget = Budget::new();
        if let Some(cap) = cap {
            budget = budget.memory(cap - room);
        }
        let (engine, its_limits) = (self.engine, limits.clone());
        let build = Box::new(move |pattern, budget| engine.universe(pattern, &its_limits, budget));
        let timeline = Timeline::new(document.pattern().clone(), build, room, &budget)
            .map_err(Failure::outside_a_run)?;
        let session = Session::new(timeline, document, limits.clone(), self.input.counting());
        let (shown, unsaved) = (session.snapshot(), session.unsaved.clone());
        let mut player = Player::new(Worker::spawn(session, budget, self.timeout)?, shown);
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
