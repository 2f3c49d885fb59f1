//! The options shared by `combine`, `tile`, `metafy`, `find` and `compare`. These commands use the
//! library's [`Workbench`], which builds, searches and compares patterns.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

use clap::Args;
use sparselife::workbench::{Leeway, Placement, Workbench};
use sparselife::{Bounds, Coordinate, Document, Limits};

use super::reading::InputFile;
use super::resources::{BudgetOptions, LimitOptions};
use crate::failure::{Failure, Result};

/// The options that limit a [`Workbench`]: `--memory`, `--timeout` and `--limit`.
#[derive(Args, Debug)]
pub(crate) struct WorkbenchOptions {
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl WorkbenchOptions {
    /// Returns the workbench and its limits. Its timeout starts at this call.
    pub(crate) fn start(&self) -> (Workbench, Limits) {
        let limits = self.limits.within(&self.budget.memory);
        (Workbench::new().limits(limits.clone()).budget(self.budget.start()), limits)
    }
}

/// The options that let two patterns differ in orientation or phase and still match.
#[derive(Args, Debug)]
pub(crate) struct LeewayOptions {
    /// Also match the pattern when it is rotated or flipped, at any position
    #[arg(long)]
    any_orientation: bool,

    /// Also match the other phases of an oscillator or spaceship, at any position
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

/// Returns the distance between copies of `document` when there is no `--pitch`. It is the size
/// that the file declares or, if it declares none, the size of the bounding box of all nonzero
/// cells.
pub(crate) fn default_pitch(document: &Document) -> Result<(u64, u64)> {
    let bounds =
        document.declared_box().map(Bounds::from).or_else(|| document.pattern().occupied_bounds());
    let size =
        bounds.and_then(|bounds| bounds.width.try_into().ok().zip(bounds.height.try_into().ok()));
    size.ok_or_else(|| {
        Failure::usage(
            "the pattern is empty or too large, so the pitch cannot be chosen automatically; \
             give `--pitch`",
        )
    })
}

/// An argument of `combine`: an input with an optional placement, as in
/// `FILE@DX,DY,ORIENTATION,PHASE`.
#[derive(Clone, Debug)]
pub(crate) struct PartArgument {
    pub(crate) file: InputFile,
    /// The text after the `@`. It is parsed later, once the limits on numbers are known.
    placement: Option<String>,
}

impl PartArgument {
    pub(crate) fn placement(&self, limits: &Limits) -> Result<Placement> {
        match &self.placement {
            Some(text) => {
                parse_placement(text, limits).map_err(|failure| failure.prefixed_with(&self.file))
            }
            None => Ok(Placement::new()),
        }
    }
}

/// Parses `DX,DY[,ORIENTATION][,PHASE]`.
fn parse_placement(text: &str, limits: &Limits) -> Result<Placement> {
    let reject = |why: &dyn Display| {
        Failure::usage(format_args!("`@{text}` is not @DX,DY[,ORIENTATION][,PHASE]: {why}"))
    };
    let number = |text: &str| {
        Coordinate::parse_with(text, limits).map_err(|error| reject(&Failure::from(error)))
    };
    let fields = Vec::from_iter(text.split(',').map(str::trim));
    let (dx, dy, orientation, phase) = match fields[..] {
        [dx, dy] => (dx, dy, "identity", "0"),
        [dx, dy, orientation] if orientation.starts_with(char::is_alphabetic) => {
            (dx, dy, orientation, "0")
        }
        [dx, dy, phase] => (dx, dy, "identity", phase),
        [dx, dy, orientation, phase] => (dx, dy, orientation, phase),
        _ => return Err(reject(&"it needs from two to four values")),
    };
    Ok(Placement::new()
        .advanced(number(phase)?.try_into().map_err(|error| reject(&error))?)
        .oriented(orientation.parse().map_err(|error| reject(&error))?)
        .moved(number(dx)?, number(dy)?))
}

impl From<OsString> for PartArgument {
    /// Splits the argument at its last `@`, unless the whole argument names an existing file.
    fn from(name: OsString) -> Self {
        let file_and_placement = name
            .to_str()
            .filter(|_| !Path::new(&name).exists())
            .and_then(|name| name.rsplit_once('@'));
        match file_and_placement {
            Some((file, placement)) => {
                Self { file: OsString::from(file).into(), placement: Some(placement.into()) }
            }
            None => Self { file: name.into(), placement: None },
        }
    }
}
