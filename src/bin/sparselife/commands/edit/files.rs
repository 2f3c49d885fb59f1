//! Reads the editor's input, and the files that its web page uploads. Each may be a pattern or a
//! map (a rectangle of X and O cells, as `sparselife capture` reads). Also tracks the input file,
//! which is the only file that the page may save to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sparselife::capture::{Map, MapFormat};
use sparselife::{Count, Error, Format, Limits, Reader};

use super::EMPTY_APGCODE;
use crate::commands::capture::check_file_holds_only_map;
use crate::editing::EditorContent;
use crate::failure::{Failure, Result};
use crate::options::{InputFile, InputOptions, Target};

/// Where the open pattern came from.
pub(super) struct PatternOrigin {
    /// The name to display, if there is one.
    pub(super) name: Option<String>,
    /// The file that Save writes to. It is `None` if the input is not a file that can be saved to,
    /// or if another pattern has been opened since.
    pub(super) file: Option<SaveTarget>,
    /// The warnings from reading the pattern.
    pub(super) warnings: Vec<String>,
}

/// The input file, as a destination for saving.
pub(super) struct SaveTarget {
    pub(super) path: PathBuf,
    /// The generation that the file holds.
    pub(super) generation: Count,
    /// The file's modification time and length when it was last read or saved.
    stamp: Option<(SystemTime, u64)>,
}

impl SaveTarget {
    pub(super) fn new(path: PathBuf, generation: Count) -> Self {
        Self { stamp: stamp_of(&path), path, generation }
    }

    /// Returns an error if another program has changed the file, because saving would overwrite
    /// that change.
    pub(super) fn check_unchanged(&self) -> Result {
        if stamp_of(&self.path).is_some_and(|current| Some(current) != self.stamp) {
            let cause = "the file has been changed by another program, so it is not replaced; download a copy";
            return Err(Failure::failed(cause).prefixed_with(self.path.display()));
        }
        Ok(())
    }
}

/// Returns the modification time and the length of a file.
fn stamp_of(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Reads the command's input as a pattern or, failing that, as a map.
pub(super) fn read_input(
    input: &InputOptions,
    limits: &Limits,
) -> Result<(EditorContent, PatternOrigin)> {
    let path = match &input.file {
        InputFile::File(path) => Some(path),
        InputFile::Stdin => None,
    };
    let (content, warnings, can_save) = match input.read_with_warnings(limits) {
        Ok((document, warnings)) => {
            let format = path.and_then(|path| Format::from_path(path).ok());
            (EditorContent::from(document), warnings, format.is_some_and(Format::is_writable))
        }
        // A stream cannot be read a second time to try it as a map.
        Err(failure) if path.is_none_or(|path| path.exists() && !path.is_file()) => {
            return Err(failure);
        }
        Err(failure) => {
            // Read the file again without the options that modify the pattern. If that succeeds,
            // then the options caused the failure, and the file must not be taken for a map.
            let reader = input.reader_for(&input.file, limits);
            let plain_read_error = input.file.load(|bytes| Ok(reader.read(bytes).err()))?;
            let as_map = input.file.load(|bytes| Ok(Map::read_with(bytes, limits)))?;
            let map = match (plain_read_error, as_map) {
                (Some(_), Ok(map)) => map,
                (Some(pattern_error), Err(map_error)) if is_further(&map_error, &pattern_error) => {
                    return Err(Failure::outside_a_run(map_error).prefixed_with(&input.file));
                }
                _ => return Err(failure),
            };
            input.reject_pattern_only_options()?;
            // Saving must not lose anything that a map cannot store, such as comments.
            let can_save = path.is_some_and(|path| {
                let target = Target::File(path.clone());
                MapFormat::from_path(path).is_ok_and(|format| {
                    check_file_holds_only_map(&map, &target, format, limits).is_ok()
                })
            });
            (EditorContent::from_map(&map, limits)?, Vec::new(), can_save)
        }
    };
    // By default, `path` is not a file name but the code of the empty pattern, which is not shown.
    let name = path.and_then(|path| path.file_name()).filter(|name| *name != EMPTY_APGCODE);
    let save_path =
        path.filter(|path| can_save && path.is_file() && sparselife::check_writable(path).is_ok());
    let origin = PatternOrigin {
        warnings,
        name: name.map(|name| name.to_string_lossy().into_owned()),
        file: save_path.map(|path| SaveTarget::new(path.clone(), content.pattern().generation())),
    };
    Ok((content, origin))
}

/// Reads an uploaded file as a pattern or, failing that, as a map.
pub(super) fn read_upload(bytes: &[u8], reader: &Reader, limits: &Limits) -> Result<EditorContent> {
    let pattern_error = match reader.read(bytes) {
        Ok(document) => {
            document.check_runnable()?;
            return Ok(document.into());
        }
        Err(error) => error,
    };
    match Map::read_with(bytes, limits) {
        Ok(map) => Ok(EditorContent::from_map(&map, limits)?),
        Err(map_error) if is_further(&map_error, &pattern_error) => Err(map_error.into()),
        Err(_) => Err(pattern_error.into()),
    }
}

/// Returns whether both errors have a position in the file, and that of `error` is later. The
/// parser that got further is more likely to have the right format, so its error is the one to
/// report.
fn is_further(error: &Error, other: &Error) -> bool {
    other.line().is_some() && (error.line(), error.column()) > (other.line(), other.column())
}
