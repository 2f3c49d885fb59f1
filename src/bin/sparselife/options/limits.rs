//! `--limit`.

use clap::Args;
use sparselife::{Limit, Limits};

use super::values;

#[derive(Args, Debug)]
pub(crate) struct LimitOptions {
    #[arg(long = "limit", value_name = "NAME=N", value_parser = values::limit, help = help())]
    changes: Vec<(Limit, u64)>,
}

fn help() -> String {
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
}
