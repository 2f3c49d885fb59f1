//! What the commands of the workbench share.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

use clap::Args;
use sparselife::workbench::{Leeway, Placement, Workbench};
use sparselife::{Bounds, Coordinate, Document, Limits};

use super::reading::InputFile;
use super::resources::{BudgetOptions, LimitOptions};
use crate::failure::{Failure, Result};

#[derive(Args, Debug)]
pub(crate) struct BenchOptions {
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl BenchOptions {
    /// The workbench, whose timeout starts now, and its limits.
    pub(crate) fn start(&self) -> (Workbench, Limits) {
        let limits = self.limits.within(&self.budget.memory);
        (Workbench::new().limits(limits.clone()).budget(self.budget.start()), limits)
    }
}

#[derive(Args, Debug)]
pub(crate) struct LeewayOptions {
    /// Allow any turn or flip, and any position
    #[arg(long)]
    any_orientation: bool,

    /// Allow any phase of an object, and any position
    #[arg(long)]
    any_phase: bool,
}

impl LeewayOptions {
    pub(crate) fn get(&self) -> Leeway {
        let leeway =
            if self.any_orientation { Leeway::new().any_orientation() } else { Leeway::new() };
        if self.any_phase { leeway.any_phase() } else { leeway }
    }
}

/// The size of a file's box, or else of the bounds of its cells and markings.
pub(crate) fn own_size(document: &Document) -> Result<(u64, u64)> {
    let bounds =
        document.declared_box().map(Bounds::from).or_else(|| document.pattern().occupied_bounds());
    let size = bounds.and_then(|it| it.width.try_into().ok().zip(it.height.try_into().ok()));
    size.ok_or_else(|| {
        Failure::usage("the pattern is empty or too large to set the pitch; give `--pitch`")
    })
}

/// An input with a placement: `FILE@DX,DY,ORIENTATION,PHASE`.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) file: InputFile,
    /// What follows the `@`.
    placement: Option<String>,
}

impl Part {
    pub(crate) fn placement(&self, limits: &Limits) -> Result<Placement> {
        match &self.placement {
            Some(text) => parse_placement(text, limits).map_err(|failure| failure.of(&self.file)),
            None => Ok(Placement::new()),
        }
    }
}

/// The move comes first. The orientation and the phase may each be left out.
fn parse_placement(text: &str, limits: &Limits) -> Result<Placement> {
    let refuse = |why: &dyn Display| {
        Failure::usage(format_args!("`@{text}` is not @DX,DY[,ORIENTATION][,PHASE]: {why}"))
    };
    let number = |text: &str| {
        Coordinate::parse_with(text, limits).map_err(|error| refuse(&Failure::from(error)))
    };
    let fields = Vec::from_iter(text.split(',').map(str::trim));
    let (dx, dy, orientation, phase) = match fields[..] {
        [dx, dy] => (dx, dy, "identity", "0"),
        [dx, dy, orientation] if orientation.starts_with(char::is_alphabetic) => {
            (dx, dy, orientation, "0")
        }
        [dx, dy, phase] => (dx, dy, "identity", phase),
        [dx, dy, orientation, phase] => (dx, dy, orientation, phase),
        _ => return Err(refuse(&"it needs from two to four values")),
    };
    Ok(Placement::new()
        .advanced(number(phase)?.try_into().map_err(|error| refuse(&error))?)
        .oriented(orientation.parse().map_err(|error| refuse(&error))?)
        .moved(number(dx)?, number(dy)?))
}

impl From<OsString> for Part {
    fn from(name: OsString) -> Self {
        let placed = name
            .to_str()
            .filter(|_| !Path::new(&name).exists())
            .and_then(|name| name.rsplit_once('@'));
        match placed {
            Some((file, placement)) => {
                Self { file: OsString::from(file).into(), placement: Some(placement.into()) }
            }
            None => Self { file: name.into(), placement: None },
        }
    }
}
