//! Saves files atomically: the path holds either the old file or the complete new one.
//!
//! The content is written to a temporary [`ReplacementFile`], which is then renamed over the old
//! file. A *stream* (a device, a pipe or an open descriptor) cannot be replaced, so it is written
//! directly.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::buffered;
use super::replacement::{ReplacementFile, folder_of};
use crate::base::{Error, Result};

/// The limit on the symbolic links that are followed. Linux has the same limit.
const MAX_SYMLINKS: usize = 40;

/// The compression level, from 0 (none) to 9 (the smallest output, and the slowest).
const GZIP_LEVEL: u32 = 4;

/// Checks in advance that `path` can be written, without changing any file. An error means that
/// [`write_file`] would fail, but success is no guarantee.
pub(crate) fn check_can_write_file(path: &Path) -> Result<()> {
    let attempt = || match Destination::find(path)? {
        // A stream is not tested. Opening a pipe would wait for its reader, and closing it would
        // end that reader's input.
        Destination::Stream => Ok(()),
        Destination::File { path, old } => {
            ReplacementFile::create(&path, old.as_ref())?.check_can_commit()
        }
    };
    attempt().map_err(|error| Error::from(error).in_file(path))
}

/// Replaces the file at `path` with what `content` writes. After an error, the file is unchanged.
///
/// The writer is buffered, and compresses with gzip if the name ends in `.gz`. A stream is written
/// directly, so an error may leave partial output there.
pub(crate) fn write_file(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        if !wants_gzip(path) {
            return buffered(file, content);
        }
        let mut encoder = GzEncoder::new(file, Compression::new(GZIP_LEVEL));
        buffered(&mut encoder, content)?;
        Ok(encoder.try_finish()?)
    };
    let attempt = || match Destination::find(path)? {
        Destination::Stream => fill(&OpenOptions::new().append(true).open(path)?),
        Destination::File { path, old } => {
            let new = ReplacementFile::create(&path, old.as_ref())?;
            fill(new.file())?;
            Ok(new.commit()?)
        }
    };
    attempt().map_err(|error| error.in_file(path))
}

/// Returns whether `path` has the extension `.gz`, in upper or lower case.
pub(crate) fn wants_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Returns whether `path` is a device, a pipe or an open descriptor.
pub(crate) fn is_stream(path: &Path) -> bool {
    matches!(Destination::find(path), Ok(Destination::Stream))
}

/// Returns the file that saving to `path` would replace or create, after following symbolic links.
/// Returns `None` for a stream.
#[cfg(feature = "analysis")]
pub(crate) fn replaced_file(path: &Path) -> io::Result<Option<PathBuf>> {
    Ok(match Destination::find(path)? {
        Destination::Stream => None,
        Destination::File { path, .. } => Some(path),
    })
}

/// What a path to be written refers to.
enum Destination {
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Stream,
    /// A regular file: its path after following symbolic links, and its metadata if it already
    /// exists.
    File { path: PathBuf, old: Option<Metadata> },
}

impl Destination {
    /// Determines what `path` refers to. Fails for a folder, or a path that cannot name a file.
    fn find(path: &Path) -> io::Result<Self> {
        let old = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(old) if !old.is_file() => return Ok(Self::Stream),
            Ok(old) => Some(old),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let mut path = path.to_owned();
        for _ in 0..MAX_SYMLINKS {
            let Ok(link) = fs::read_link(&path) else { break };
            // A link in `/proc` is an open descriptor. `/dev/stdout` leads to one, even when the
            // shell has redirected it to a regular file.
            if fs::canonicalize(folder_of(&path))?.starts_with("/proc") {
                return Ok(Self::Stream);
            }
            path = folder_of(&path).join(link);
        }
        if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "this is not a file's name"));
        }
        Ok(Self::File { path, old })
    }
}
