//! What a command may use: memory, time, sizes, threads and the engine.

use std::time::{Duration, Instant};

use clap::Args;
use sparselife::{Budget, Engine, Limit, Limits, Pattern, Universe};

use super::values::{self, OneOf};

#[derive(Args, Debug)]
pub(crate) struct MemoryOption {
    /// Stop rather than use more memory than this, such as 128M [default: half the machine's]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    pub(crate) memory: Option<u64>,
}

#[derive(Args, Debug)]
pub(crate) struct BudgetOptions {
    #[command(flatten)]
    pub(crate) memory: MemoryOption,

    /// Stop after this long, such as 30s or 8h
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    timeout: Option<Duration>,
}

impl BudgetOptions {
    /// When the timeout ends, if it starts now.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))
    }

    /// The budget, with its timeout starting now.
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

#[derive(Args, Debug)]
pub(crate) struct LimitOptions {
    #[arg(long = "limit", value_name = "NAME=N", value_parser = values::limit, help = limit_help())]
    changes: Vec<(Limit, u64)>,
}

fn limit_help() -> String {
    let defaults = Limits::default();
    let each = Limit::ALL.iter().map(|&limit| format!("{limit}={}", defaults.get(limit)));
    let each = each.collect::<Vec<_>>().join(", ");
    format!(
        "Raise or lower a limit on size, or lift it with NAME=none; repeatable [defaults: {each}]"
    )
}

impl LimitOptions {
    pub(crate) fn get(&self) -> Limits {
        let changes = self.changes.iter();
        changes.fold(Limits::default(), |limits, &(limit, most)| limits.with(limit, most))
    }

    /// The limits of a command that has `--memory`, which a rule table must fit in.
    pub(crate) fn within(&self, option: &MemoryOption) -> Limits {
        let limits = self.get();
        let table = limits.get(Limit::Table).min(option.memory.unwrap_or(u64::MAX));
        limits.with(Limit::Table, table)
    }
}

#[derive(Args, Debug)]
pub(crate) struct ThreadsOption {
    /// The most threads to use [default: one for each core]
    #[arg(long = "threads", value_name = "N", value_parser = values::positive::<usize>)]
    pub(crate) most: Option<usize>,
}

#[derive(Args, Debug)]
pub(crate) struct EngineOptions {
    /// The engine. Results never depend on it; `dense` needs a bounded grid
    #[arg(long, value_name = "NAME", default_value_t = Engine::Auto, value_parser = OneOf(Engine::ALL.to_vec()))]
    pub(crate) engine: Engine,

    #[command(flatten)]
    threads: ThreadsOption,
}

impl EngineOptions {
    pub(crate) fn universe(
        &self,
        pattern: Pattern,
        limits: &Limits,
        budget: Budget,
    ) -> sparselife::Result<Universe> {
        let mut builder =
            Universe::builder().engine(self.engine).limits(limits.clone()).budget(budget);
        if let Some(most) = self.threads.most {
            builder = builder.threads(most);
        }
        builder.build(pattern)
    }
}
