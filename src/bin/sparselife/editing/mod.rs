//! A pattern that is run, edited and wound back, apart from any screen. `view` and `edit` both show
//! one.
//!
//! A screen gives orders to the [`Player`], which queues them for the `Worker`. On the worker's
//! thread, a `Session` carries them out on the `Timeline` and on files. Imports run in that
//! direction only.

mod checkpoints;
mod content;
mod edit;
mod player;
mod session;
mod timeline;
mod worker;

use std::time::Duration;

use clap::Args;
pub(crate) use content::Content;
pub(crate) use edit::{Edit, on_plane};
pub(crate) use player::Player;
use session::Session;
pub(crate) use session::{Done, Order, Snapshot, Unsaved};
use sparselife::{Budget, Limits};
use timeline::Timeline;
use worker::Worker;

use crate::failure::{Failure, Result};
use crate::options::{EngineOptions, LimitOptions, MemoryOption, headings, values};
use crate::report::Counting;

/// Checkpoints take at most so many bytes, and at most one part in so many of `--memory`.
const CHECKPOINT_BYTES: u64 = 128 << 20;
const CHECKPOINT_SHARE: u64 = 8;

#[derive(Args, Debug)]
pub(crate) struct EditingOptions {
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    memory: MemoryOption,

    /// Stop any single step or jump that takes longer than this, such as 30s
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    #[arg(help_heading = headings::LIMITS)]
    timeout: Option<Duration>,

    #[command(flatten)]
    limits: LimitOptions,
}

impl EditingOptions {
    pub(crate) fn limits(&self) -> Limits {
        self.limits.within(&self.memory)
    }

    /// The budget of one order, or of one question about the pattern.
    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::new();
        if let Some(cap) = self.memory.memory {
            budget = budget.memory(cap - self.room_for_checkpoints());
        }
        if let Some(timeout) = self.timeout {
            budget = budget.timeout(timeout);
        }
        budget
    }

    fn room_for_checkpoints(&self) -> u64 {
        self.memory.memory.map_or(u64::MAX, |cap| cap / CHECKPOINT_SHARE).min(CHECKPOINT_BYTES)
    }

    /// Starts the worker on `content`. In play, steps are at least a `frame` apart.
    pub(crate) fn start(
        self,
        content: Content,
        counting: Counting,
        frame: Duration,
    ) -> Result<(Player, Unsaved)> {
        let limits = self.limits();
        let budget = self.budget();
        let room = self.room_for_checkpoints();
        let engine_limits = limits.clone();
        let build =
            Box::new(move |pattern, budget| self.engine.universe(pattern, &engine_limits, budget));
        let timeline =
            Timeline::new(content.pattern().clone(), build, limits.clone(), room, &budget)
                .map_err(Failure::outside_a_run)?;
        let session = Session::new(timeline, content, limits, counting);
        let shown = session.snapshot();
        let unsaved = session.unsaved.clone();
        Ok((Player::new(Worker::spawn(session, budget, self.timeout)?, shown, frame), unsaved))
    }
}
