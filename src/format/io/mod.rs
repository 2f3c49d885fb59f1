//! Input and output code that the file formats share: text grids, JSON and serde helpers, warnings,
//! and atomic saving. It is used for patterns, for pictures, and for the `capture` module's maps,
//! which are rectangles of cells that are each X (a wall) or O (open ground).

#[cfg(feature = "files")]
mod access;
mod fields;
#[cfg(feature = "files")]
mod file;
pub(crate) mod grid;
#[cfg(feature = "files")]
mod json;
mod output;
#[cfg(feature = "files")]
mod replacement;
mod warning;

pub(crate) use fields::{CheckedList, ErrorSlot, SmallNumber, VersionCheck, for_each_field};
#[cfg(feature = "analysis")]
pub(crate) use file::replaced_file;
#[cfg(feature = "files")]
pub(crate) use file::{check_can_write_file, is_stream, wants_gzip, write_file};
#[cfg(feature = "files")]
pub(crate) use json::{parse_json, write_json};
pub(crate) use output::{buffered, check_length};
pub use warning::{Warning, WarningKind};
