//! Reads and writes pattern files, and implements serde for patterns.
//!
//! Reading a file has three stages:
//!
//! 1. `collection` finds where each pattern in the file starts and ends.
//! 2. `read` detects the format of one pattern, with the help of `sniff`, and calls that format's
//!    reader: `rle`, `macrocell`, `life106`, `mcell`, `apgcode`, `stored` (JSON) or `board`
//!    (cells drawn as characters, CSV and the like).
//! 3. The reader takes text from a [`Source`](crate::base::text::Source). It collects the cells in
//!    a quadtree, usually through `rows`. Everything else, such as the rule and the comments, goes
//!    into a `DocumentBuilder`, which builds the [`Document`].
//!
//! To write a file, `write` checks that the document fits the format and the limits, and then calls
//! the format's writer.

mod apgcode;
mod board;
mod builder;
mod built_in;
mod cell_box;
mod collection;
mod coordinates;
mod csv_array;
mod dblife;
mod directives;
mod document;
pub(crate) mod io;
mod kind;
mod life106;
mod macrocell;
mod mcell;
mod names;
#[cfg(feature = "files")]
mod overwrite;
mod plaintext;
mod portability;
mod read;
mod reader;
mod rle;
mod rows;
mod sniff;
mod stored;
mod tags;
mod write;
mod write_helpers;

pub use built_in::built_in;
pub use collection::{Collection, Entry};
pub use document::Document;
pub use kind::{Format, Reading};
pub(crate) use names::name_of;
#[cfg(feature = "files")]
pub use overwrite::check_writable;
#[cfg(feature = "files")]
pub(crate) use overwrite::replaceable_document;
pub use reader::Reader;
pub(crate) use rle::is_header;
pub use stored::migrate;
