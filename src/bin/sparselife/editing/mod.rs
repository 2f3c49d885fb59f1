//! Running, editing and rewinding a pattern, independently of any user interface. Both front ends
//! are built on this module: `view` in the terminal, and `edit` in a browser.
//!
//! ```text
//! front end's thread                       |  worker thread
//!                               Operation  |
//! front end -> Player -> SessionWorker ----+---> Session -> EditTimeline -> Universe
//!                ^                         |        |
//!                +------- Snapshot --------+--------+
//! ```
//!
//! 1. The front end gives the [`Player`] an [`Operation`], such as "advance", "make this edit" or
//!    "save". The player queues operations. During *play* (continuous running) it also creates an
//!    operation for each step.
//! 2. The [`SessionWorker`] sends one operation at a time to the worker thread, so that a slow
//!    operation never freezes the user interface.
//! 3. On that thread, the [`Session`] executes the operation. It saves files itself, and leaves the
//!    cells to the [`EditTimeline`], which owns the engine and the history of edits. The timeline
//!    reaches an earlier generation by running forward again from a *checkpoint*, a stored copy of
//!    the pattern.
//! 4. The session returns a [`Snapshot`], a copy of the pattern and its status. The front end draws
//!    the latest snapshot while the next operation runs.
//!
//! Each of these parts imports only the parts after it in the top row of the diagram.
//!
//! A *seek* is an operation that goes to another generation, forward or backward. A *step* is a
//! seek by one or more generations, depending on the player's speed setting.

mod checkpoints;
mod content;
mod edit;
mod player;
mod session;
mod timeline;
mod worker;

use std::time::Duration;

use clap::Args;
pub(crate) use content::EditorContent;
pub(crate) use edit::{PatternEdit, on_plane};
pub(crate) use player::Player;
use session::Session;
pub(crate) use session::{Completion, Operation, Snapshot, UnsavedEdits};
use sparselife::{Budget, Limits};
use timeline::EditTimeline;
use worker::SessionWorker;

use crate::failure::{Failure, Result};
use crate::options::{EngineOptions, LimitOptions, MemoryOption, headings, values};
use crate::report::Counting;

/// The most memory that the checkpoints may use together.
const MAX_CHECKPOINT_BYTES: u64 = 128 << 20;

/// If `--memory` is given, the checkpoints may use at most that size divided by this number.
const CHECKPOINT_MEMORY_DIVISOR: u64 = 8;

// The command-line options that `view` and `edit` share. This is not a doc comment, because clap
// could show that as a command's help.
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

    /// Returns the budget for one operation, or for one query about the pattern. Its memory cap
    /// excludes the memory that is reserved for checkpoints.
    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::new();
        if let Some(cap) = self.memory.memory {
            budget = budget.memory(cap - self.checkpoint_bytes());
        }
        if let Some(timeout) = self.timeout {
            budget = budget.timeout(timeout);
        }
        budget
    }

    /// Returns how much memory is reserved for checkpoints.
    fn checkpoint_bytes(&self) -> u64 {
        self.memory
            .memory
            .map_or(u64::MAX, |cap| cap / CHECKPOINT_MEMORY_DIVISOR)
            .min(MAX_CHECKPOINT_BYTES)
    }

    /// Starts the worker thread with `content` open. Returns the player that controls the worker,
    /// and a handle for saving the user's edits if the program has to exit.
    ///
    /// `counting` says which cells the reported population includes. `step_interval` is the time
    /// between the steps of play at full speed.
    pub(crate) fn start(
        self,
        content: EditorContent,
        counting: Counting,
        step_interval: Duration,
    ) -> Result<(Player, UnsavedEdits)> {
        let limits = self.limits();
        let budget = self.budget();
        let checkpoint_bytes = self.checkpoint_bytes();
        let engine_limits = limits.clone();
        let build =
            Box::new(move |pattern, budget| self.engine.universe(pattern, &engine_limits, budget));
        let timeline = EditTimeline::new(
            content.pattern().clone(),
            build,
            limits.clone(),
            checkpoint_bytes,
            &budget,
        )
        .map_err(Failure::outside_a_run)?;
        let session = Session::new(timeline, content, limits, counting);
        let snapshot = session.snapshot();
        let unsaved = session.unsaved.clone();
        let worker = SessionWorker::spawn(session, budget, self.timeout)?;
        Ok((Player::new(worker, snapshot, step_interval), unsaved))
    }
}
