//! Pattern files: reading, writing, and the serde forms.
//!
//! `collection` finds where each pattern of a file starts and ends. `read` picks the format's reader, which takes lines from a [`Source`](crate::base::text::Source), and
//! puts cells in `rows` and all else in a `draft`. `write` checks a document against the limits and
//! hands it to the format's writer.

mod apgcode;
mod board;
mod built_in;
mod collection;
mod coordinates;
mod dblife;
mod document;
mod draft;
mod emit;
mod frame;
#[cfg(feature = "files")]
mod held;
pub(crate) mod io;
mod kind;
mod life106;
mod macrocell;
mod mcell;
mod names;
mod plaintext;
mod portability;
mod read;
mod reader;
mod requests;
mod rle;
mod rows;
mod sniff;
mod stored;
mod table;
mod tags;
mod write;

pub use built_in::built_in;
pub use collection::{Collection, Entry};
pub use document::Document;
#[cfg(feature = "files")]
pub use held::check_writable;
#[cfg(feature = "files")]
pub(crate) use held::replaceable_document;
pub use kind::{Format, Reading};
pub(crate) use names::name_of;
pub use reader::Reader;
pub(crate) use rle::is_header;
pub use stored::migrate;
