//! The options that set what a command may use: memory, time, sizes of data, threads and the
//! engine.

use std::time::{Duration, Instant};

use clap::Args;
use sparselife::{Budget, Engine, Limit, Limits, Pattern, Universe};

use super::headings;
use super::values::{self, OneOf};

/// The `--memory` option, which sets the memory cap in bytes.
#[derive(Args, Debug)]
pub(crate) struct MemoryOption {
    /// Stop if the work needs more memory than this, such as 128M [default: half of the machine's
    /// memory]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes, help_heading = headings::LIMITS)]
    pub(crate) memory: Option<u64>,
}

/// The `--memory` and `--timeout` options, which together make a [`Budget`].
#[derive(Args, Debug)]
pub(crate) struct BudgetOptions {
    #[command(flatten)]
    pub(crate) memory: MemoryOption,

    /// Stop after this much time, such as 30s or 8h
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    #[arg(help_heading = headings::LIMITS)]
    timeout: Option<Duration>,
}

impl BudgetOptions {
    /// Returns the instant at which the timeout would end if it started at this call.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))
    }

    /// Returns the budget. Its timeout starts at this call.
    pub(crate) fn start(&self) -> Budget {
        let mut budget = Budget::new();
        if let Some(bytes) = self.memory.memory {
            budget = budget.memory(bytes);
        }
        if let Some(deadline) = self.deadline() {
            budget = budget.deadline(deadline);
        }
        budget
    }
}

/// The `--limit` option, which changes the library's [`Limits`] on the size of data.
#[derive(Args, Debug)]
pub(crate) struct LimitOptions {
    #[arg(long = "limit", value_name = "NAME=N", value_parser = values::limit, help = limit_help())]
    #[arg(help_heading = headings::LIMITS)]
    changes: Vec<(Limit, u64)>,
}

/// Returns the help of `--limit`, which lists every limit with its default.
fn limit_help() -> String {
    let limits = Limits::default();
    let defaults = Limit::ALL.iter().map(|&limit| format!("{limit}={}", limits.get(limit)));
    let defaults = defaults.collect::<Vec<_>>().join(", ");
    format!(
        "Set one of the limits on the size of patterns, files and pictures, or remove it with \
         NAME=none. Can be repeated [defaults: {defaults}]"
    )
}

impl LimitOptions {
    /// Returns the default limits with the user's changes applied.
    pub(crate) fn get(&self) -> Limits {
        let changes = self.changes.iter();
        changes.fold(Limits::default(), |limits, &(limit, value)| limits.with(limit, value))
    }

    /// Returns the limits for a command that also has `--memory`. The limit on the size of a rule
    /// table is lowered to the memory cap, if that is smaller.
    pub(crate) fn within(&self, cap: &MemoryOption) -> Limits {
        let limits = self.get();
        let max_table_bytes = limits.get(Limit::Table).min(cap.memory.unwrap_or(u64::MAX));
        limits.with(Limit::Table, max_table_bytes)
    }
}

/// The `--threads` option.
#[derive(Args, Debug)]
pub(crate) struct ThreadsOption {
    /// Use at most N threads [default: one for each core]
    #[arg(long = "threads", value_name = "N", value_parser = values::positive::<usize>)]
    #[arg(help_heading = headings::ENGINE)]
    pub(crate) max_threads: Option<usize>,
}

/// The `--engine` and `--threads` options of a command that runs a pattern.
#[derive(Args, Debug)]
pub(crate) struct EngineOptions {
    /// Run the pattern with this engine. All engines give the same result; dense needs a bounded
    /// grid
    #[arg(long, value_name = "NAME", default_value_t = Engine::Auto)]
    #[arg(value_parser = OneOf(Engine::ALL.to_vec()), help_heading = headings::ENGINE)]
    pub(crate) engine: Engine,

    #[command(flatten)]
    threads: ThreadsOption,
}

impl EngineOptions {
    /// Builds a universe that runs `pattern` with the chosen engine and threads.
    pub(crate) fn universe(
        &self,
        pattern: Pattern,
        limits: &Limits,
        budget: Budget,
    ) -> sparselife::Result<Universe> {
        let mut builder =
            Universe::builder().engine(self.engine).limits(limits.clone()).budget(budget);
        if let Some(max_threads) = self.threads.max_threads {
            builder = builder.threads(max_threads);
        }
        builder.build(pattern)
    }
}
