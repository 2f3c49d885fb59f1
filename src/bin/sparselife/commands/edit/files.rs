//! Reading what is to be edited, and the one file that the page may save to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sparselife::capture::{Map, MapFormat};
use sparselife::{Count, Error, Format, Limits, Reader};

use super::EMPTY;
use crate::commands::capture::check_holds_only;
use crate::editing::Content;
use crate::failure::{Failure, Result};
use crate::options::{Input, InputFile, Target};

/// Where the open pattern came from.
pub(super) struct Source {
    /// What to call it, if it has a name.
    pub(super) name: Option<String>,
    /// The input, until another pattern is opened. It is `None` if the input is no file that can be saved to.
    pub(super) file: Option<OwnFile>,
    /// What was odd about it.
    pub(super) warnings: Vec<String>,
}

pub(super) struct OwnFile {
    pub(super) path: PathBuf,
    /// The generation that it holds.
    pub(super) generation: Count,
    /// Its time and its length when it was last read or saved.
    stamp: Option<(SystemTime, u64)>,
}

impl OwnFile {
    pub(super) fn new(path: PathBuf, generation: Count) -> Self {
        Self { stamp: stamp_of(&path), path, generation }
    }

    /// Fails if saving would replace what another program has written.
    pub(super) fn check_unchanged(&self) -> Result {
        if stamp_of(&self.path).is_some_and(|now| Some(now) != self.stamp) {
            let cause = "the file has been changed by another program, so it is not replaced; download a copy";
            return Err(Failure::failed(cause).of(self.path.display()));
        }
        Ok(())
    }
}

fn stamp_of(path: &Path) -> Option<(SystemTime, u64)> {
    let facts = fs::metadata(path).ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

/// Reads the command's input, as a pattern or else as a map.
pub(super) fn read_input(input: &Input, limits: &Limits) -> Result<(Content, Source)> {
    let path = match &input.file {
        InputFile::File(path) => Some(path),
        InputFile::Stdin => None,
    };
    let (content, warnings, can_save) = match input.read_with_warnings(limits) {
        Ok((document, warnings)) => {
            let format = path.and_then(|path| Format::from_path(path).ok());
            (Content::from(document), warnings, format.is_some_and(Format::is_writable))
        }
        // A stream cannot be read again.
        Err(failure) if path.is_none_or(|path| path.exists() && !path.is_file()) => {
            return Err(failure);
        }
        Err(failure) => {
            // If the file is a pattern after all, it is the options that do not suit it.
            let reader = input.reader_for(&input.file, limits);
            let as_pattern = input.file.load(|bytes| Ok(reader.read(bytes).err()))?;
            let as_map = input.file.load(|bytes| Ok(Map::read_with(bytes, limits)))?;
            let map = match (as_pattern, as_map) {
                (Some(_), Ok(map)) => map,
                (Some(first), Err(second)) if is_further(&second, &first) => {
                    return Err(Failure::outside_a_run(second).of(&input.file));
                }
                _ => return Err(failure),
            };
            input.check_suits_a_map()?;
            let can_save = path.is_some_and(|path| {
                let target = Target::File(path.clone());
                MapFormat::from_path(path)
                    .is_ok_and(|it| check_holds_only(&map, &target, it, limits).is_ok())
            });
            (Content::of_map(&map, limits)?, Vec::new(), can_save)
        }
    };
    let name = path.and_then(|path| path.file_name()).filter(|name| *name != EMPTY);
    let file =
        path.filter(|path| can_save && path.is_file() && sparselife::check_writable(path).is_ok());
    let source = Source {
        warnings,
        name: name.map(|name| name.to_string_lossy().into_owned()),
        file: file.map(|path| OwnFile::new(path.clone(), content.pattern().generation())),
    };
    Ok((content, source))
}

/// Reads an uploaded file, as a pattern or else as a map.
pub(super) fn read_upload(bytes: &[u8], reader: &Reader, limits: &Limits) -> Result<Content> {
    let first = match reader.read(bytes) {
        Ok(document) => {
            document.check_runnable()?;
            return Ok(document.into());
        }
        Err(error) => error,
    };
    match Map::read_with(bytes, limits) {
        Ok(map) => Ok(Content::of_map(&map, limits)?),
        Err(second) if is_further(&second, &first) => Err(second.into()),
        Err(_) => Err(first.into()),
    }
}

/// Whether one reader got further into a file than another, and so knows better what is wrong with it.
fn is_further(error: &Error, other: &Error) -> bool {
    other.line().is_some() && (error.line(), error.column()) > (other.line(), other.column())
}
