//! Options that several commands share.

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

pub(crate) use analysis::{AnalysisOptions, AnalyzerOptions, Question, grows_for_ever, option_of};
pub(crate) use collection::{CollectionOptions, Listed, all_patterns};
pub(crate) use input::Input;
pub(crate) use output::{FormatOption, OutputOptions, PatternFile, Target};
pub(crate) use pick::{PickOption, PicksOption};
pub(crate) use picture::{CanvasOptions, CellOptions, ThemeName, sized_canvas};
pub(crate) use reading::{InputFile, Purpose, ReadOptions, RuleFolders, read_under_rule};
pub(crate) use resources::{
    BudgetOptions, EngineOptions, LimitOptions, MemoryOption, ThreadsOption,
};
pub(crate) use workbench::{BenchOptions, LeewayOptions, Part, own_size};
