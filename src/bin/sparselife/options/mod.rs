//! Groups of options that several commands share, with the code that acts on them.
//!
//! A command includes a group with `#[command(flatten)]`. The doc comments on a group's fields are
//! the text of `--help`.

mod analysis;
mod collection;
pub(crate) mod headings;
mod input;
mod output;
mod pick;
mod picture;
mod reading;
mod resources;
pub(crate) mod values;
mod workbench;

pub(crate) use analysis::{
    AnalysisCommand, AnalysisOptions, AnalyzerOptions, advice_if_growth_is_linear,
    cutoff_option_name,
};
pub(crate) use collection::{CollectionOptions, InputPattern, all_patterns};
pub(crate) use input::InputOptions;
pub(crate) use output::{FormatOption, OutputOptions, PatternFile, Target};
pub(crate) use pick::{PickOption, PicksOption};
pub(crate) use picture::{CanvasOptions, CellOptions, ThemeName, sized_canvas};
pub(crate) use reading::{InputFile, ReadOptions, ReadPurpose, RuleFolders, read_under_rule};
pub(crate) use resources::{
    BudgetOptions, EngineOptions, LimitOptions, MemoryOption, ThreadsOption,
};
pub(crate) use workbench::{LeewayOptions, PartArgument, WorkbenchOptions, default_pitch};
