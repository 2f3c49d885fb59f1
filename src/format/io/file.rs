//! Writing a file whole or not at all.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::buffered;
use super::replacement::{Replacement, folder_of};
use crate::base::{Error, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Fails if [`write_file`] is sure to, and leaves no trace.
pub(crate) fn rehearse_write(path: &Path) -> Result<()> {
    let attempt = || match Destination::find(path)? {
        // Opening a pipe would wait for its reader, and closing it would end that reader's input.
        Destination::Stream => Ok(()),
        Destination::File { path, old } => Replacement::create(&path, old.as_ref())?.rehearse(),
    };
    attempt().map_err(|error| Error::from(error).in_file(path))
}

/// Replaces the file at `path` with what `content` writes, or leaves it as it was. The writer is
/// buffered, and compresses if the name ends in `.gz`. A device or a pipe is written directly.
pub(crate) fn write_file(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        if !wants_gzip(path) {
            return buffered(file, content);
        }
        let mut encoder = GzEncoder::new(file, Compression::new(4));
        buffered(&mut encoder, content)?;
        Ok(encoder.try_finish()?)
    };
    let attempt = || match Destination::find(path)? {
        Destination::Stream => fill(&OpenOptions::new().append(true).open(path)?),
        Destination::File { path, old } => {
            let new = Replacement::create(&path, old.as_ref())?;
            fill(new.file())?;
            Ok(new.commit()?)
        }
    };
    attempt().map_err(|error| error.in_file(path))
}

pub(crate) fn wants_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

pub(crate) fn is_stream(path: &Path) -> bool {
    matches!(Destination::find(path), Ok(Destination::Stream))
}

/// The file that a save to `path` would replace or create, past any links. A stream has none.
#[cfg(feature = "analysis")]
pub(crate) fn replaced_file(path: &Path) -> io::Result<Option<PathBuf>> {
    Ok(match Destination::find(path)? {
        Destination::Stream => None,
        Destination::File { path, .. } => Some(path),
    })
}

enum Destination {
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Stream,
    /// Where the links end, and what is there now.
    File { path: PathBuf, old: Option<Metadata> },
}

impl Destination {
    fn find(path: &Path) -> io::Result<Self> {
        let old = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(old) if !old.is_file() => return Ok(Self::Stream),
            Ok(old) => Some(old),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Ok(link) = fs::read_link(&path) else { break };
            // `/dev/stdout` leads through here when the shell has sent it to a file.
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
