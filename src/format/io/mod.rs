//! What the files of patterns, maps and pictures share, whatever their format: grids, JSON, warnings,
//! and output that is written whole or not at all.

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

pub(crate) use fields::{ErrorSlot, List, SmallNumber, Version, for_each_field};
#[cfg(feature = "analysis")]
pub(crate) use file::replaced_file;
#[cfg(feature = "files")]
pub(crate) use file::{is_stream, rehearse_write, wants_gzip, write_file};
#[cfg(feature = "files")]
pub(crate) use json::{parse_json, write_json};
pub(crate) use output::{buffered, check_length};
pub use warning::{Warning, WarningKind};
