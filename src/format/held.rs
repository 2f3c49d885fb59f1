//! What a file holds already, so that a save does not replace it with less.
//!
//! The file is looked at when it is about to be replaced, and nothing is remembered from reading it. So the answer
//! is the same whether the pattern came from that path, from a link to it, or through a pipe.

use std::path::Path;

use super::collection::{first_bytes, is_zip};
use super::io::grid::is_second_board;
use super::io::{WarningKind, rehearse_write};
use super::{Document, Reader, Reading};
use crate::base::{Error, ErrorKind, Limits, Remedy, Result};

/// Finds out now whether a file could be saved at `path` later, and leaves no trace.
///
/// Call it before a long run. It cannot foresee a disk that fills.
///
/// ```
/// assert!(sparselife::check_writable("no/such/folder/out.rle").is_err());
/// ```
///
/// # Errors
/// If the folder is missing or read-only, or `path` is a folder or a file that may not be replaced. One that
/// holds more than reading it gives, such as a file of several patterns, may not.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    rehearse_write(path.as_ref())?;
    replaceable_document(path.as_ref(), &Limits::default()).map(drop)
}

/// The document that a save to `path` would replace, without its cells and its rule. It is `None` if no pattern
/// file is there. Fails if reading the file passes over any part of it, since no document could put that back.
pub(crate) fn replaceable_document(path: &Path, limits: &Limits) -> Result<Option<Document>> {
    if !path.is_file() || is_picture(path) {
        return Ok(None);
    }
    let reader = Reader::without_cells().limits(limits.clone());
    if is_zip(path) {
        return Err(refusal(path, "a zip archive"));
    }
    let held = match reader.open(path) {
        Err(error) if error.remedy() == Some(Remedy::Reading) => {
            Reading::ALL.iter().find_map(|&reading| reader.clone().reading(reading).open(path).ok())
        }
        Err(error) if is_second_board(&error) => return Err(refusal(path, "several boards")),
        // The first pattern of a collection may be the only one that is broken.
        Err(_) if reader.open_all(path).is_ok_and(|mut all| all.nth(1).is_some()) => {
            return Err(refusal(path, "several patterns"));
        }
        held => held.ok(),
    };
    let mut warnings = held.iter().flat_map(Document::warnings);
    match warnings.find(|warning| warning.kind() == WarningKind::Ignored) {
        Some(unread) => Err(refusal(path, &format!("more than reading it gives ({unread})"))),
        None => Ok(held),
    }
}

/// Whether it is a GIF or a PNG. If those were read as text, their bytes could pass for several boards.
fn is_picture(path: &Path) -> bool {
    first_bytes(path).is_some_and(|start| [b"GIF8", b"\x89PNG"].contains(&&start))
}

/// The error for a save that would lose `what` the file at `path` holds.
pub(super) fn refusal(path: &Path, what: &str) -> Error {
    let cause = format!(
        "the file is not replaced, since it holds {what}; save to another file, or delete this one first"
    );
    Error::new(ErrorKind::Invalid, cause).in_file(path)
}
