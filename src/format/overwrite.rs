//! Checks that saving over an existing file would not destroy data.
//!
//! Reading a file can skip parts of it, such as every pattern after the first. A user who opens
//! such a file and saves over it would lose those parts, so the save is rejected.
//!
//! The check reads the existing file just before it is replaced, and remembers nothing from an
//! earlier read. So the result is the same whether the pattern came from that path, from a link to
//! it, or through a pipe.

use std::path::Path;

use super::collection::{first_bytes, is_zip};
use super::io::grid::is_second_board;
use super::io::{WarningKind, check_can_write_file};
use super::{Document, Reader, Reading};
use crate::base::{Error, ErrorKind, Limits, Remedy, Result};

/// Checks that a file could be saved at `path`, without creating or changing it.
///
/// Call it before a long run. It cannot foresee a disk that fills.
///
/// ```
/// assert!(sparselife::check_writable("no/such/folder/out.rle").is_err());
/// ```
///
/// # Errors
/// If the folder is missing or read-only, `path` is a folder, or `path` is a file that may not be
/// replaced. A file may not be replaced if reading it skips some of its content, as with a file of
/// several patterns.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    check_can_write_file(path.as_ref())?;
    replaceable_document(path.as_ref(), &Limits::default()).map(drop)
}

/// Returns the document that a save to `path` would replace, without its cells and its rule, or
/// `None` if no pattern file is there.
///
/// Fails if reading the file skips any part of it, since a save would lose that part.
pub(crate) fn replaceable_document(path: &Path, limits: &Limits) -> Result<Option<Document>> {
    if !path.is_file() || is_image(path) {
        return Ok(None);
    }
    let reader = Reader::without_cells().limits(limits.clone());
    if is_zip(path) {
        return Err(overwrite_error(path, "a zip archive"));
    }
    let existing = match reader.open(path) {
        // The text is ambiguous between a grid of cells and a list of coordinates, so try both
        // readings.
        Err(error) if error.remedy() == Some(Remedy::Reading) => {
            Reading::ALL.iter().find_map(|&reading| reader.clone().reading(reading).open(path).ok())
        }
        // A board is a pattern that is written as a grid or an array of cells.
        Err(error) if is_second_board(&error) => {
            return Err(overwrite_error(path, "several boards"));
        }
        // The first pattern is broken, but the file has a second one, which may be intact.
        Err(_) if reader.open_all(path).is_ok_and(|mut all| all.nth(1).is_some()) => {
            return Err(overwrite_error(path, "several patterns"));
        }
        // Any other error is taken to mean that this is no pattern file, so it may be replaced.
        existing => existing.ok(),
    };
    let warnings = existing.as_ref().map_or(&[][..], Document::warnings);
    match warnings.iter().find(|warning| warning.kind() == WarningKind::Ignored) {
        Some(unread) => Err(overwrite_error(
            path,
            &format!("content that is ignored when it is read ({unread})"),
        )),
        None => Ok(existing),
    }
}

/// Returns whether the file is a GIF or a PNG. Read as text, its bytes could be mistaken for
/// several boards.
fn is_image(path: &Path) -> bool {
    first_bytes(path).is_some_and(|start| [b"GIF8", b"\x89PNG"].contains(&&start))
}

/// Returns the error that rejects a save to `path`. `what` describes the content that would be
/// lost.
pub(super) fn overwrite_error(path: &Path, what: &str) -> Error {
    let cause = format!(
        "the file is not replaced, since it holds {what}; save to another file, or delete this one first"
    );
    Error::new(ErrorKind::Invalid, cause).in_file(path)
}
