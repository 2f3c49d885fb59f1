//! A temporary file that is renamed over its target once it is complete, so that a failed save
//! never damages the old file.
//!
//! On Linux, the file is created without a name where possible, so that even a killed process
//! leaves nothing behind. Otherwise it has a hidden temporary name in the target's folder.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

/// A new file that will replace `target`. Dropping it without a [`commit`](Self::commit) deletes
/// it.
pub(super) struct ReplacementFile<'a> {
    target: &'a Path,
    file: File,
    /// The temporary name, or `None` if the file has no name yet.
    name: Option<TempPath>,
}

impl<'a> ReplacementFile<'a> {
    /// Creates an empty file in the folder of `target`. `old` is the metadata of the existing file,
    /// if any, whose owner and permissions the new file gets.
    pub(super) fn create(target: &'a Path, old: Option<&Metadata>) -> io::Result<Self> {
        // Open the old file for writing to check that this is allowed. A rename alone would replace
        // even a read-only file.
        let old_file = old.map(|_| OpenOptions::new().write(true).open(target)).transpose()?;
        let mut options = OpenOptions::new();
        options.write(true);
        // Keep the new file private until it has the old file's permissions.
        #[cfg(unix)]
        if old.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let (file, name) = match unnamed::create(folder_of(target), &options) {
            Some(file) => (file, None),
            None => {
                let named =
                    create_with_temp_name(target, |name| options.create_new(true).open(name))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        if let Some(old_file) = &old_file {
            super::access::copy(old_file, &file)?;
        }
        Ok(Self { target, file, name })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Syncs the file to disk, and renames it to the target.
    pub(super) fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        let name = match self.name {
            Some(name) => name,
            None => create_with_temp_name(self.target, |name| unnamed::link(&self.file, name))?
                .into_temp_path(),
        };
        name.persist(self.target).map_err(|failure| failure.error)?;
        // Errors are ignored: the file is complete either way, and not every system can sync a
        // folder.
        let _ = File::open(folder_of(self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Deletes the file instead of committing it. Fails if [`commit`](Self::commit) would certainly
    /// have failed.
    pub(super) fn check_can_commit(self) -> io::Result<()> {
        #[cfg(unix)]
        if let Ok(old) = self.target.metadata() {
            use std::os::unix::fs::MetadataExt;

            const STICKY: u32 = 0o1000;

            // In a sticky folder only the file's owner, the folder's owner or a privileged user may
            // replace a file. The new file's owner can stand for this user in the test: it is this
            // user, unless they are privileged and so have given the file to the old one's owner.
            let folder = folder_of(self.target).metadata()?;
            let owner = self.file.metadata()?.uid();
            if folder.mode() & STICKY != 0 && owner != old.uid() && owner != folder.uid() {
                let cause = "it may not be replaced: it is another user's file in a sticky folder";
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
            }
        }
        Ok(())
    }
}

/// Returns the folder that contains `path`, which is `.` for a bare file name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Calls `make` to create a file with an unused temporary name in the folder of `target`.
fn create_with_temp_name<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".sparselife-").suffix(".tmp").make_in(folder_of(target), make)
}

/// Files that have no name until they are linked into a folder, made with `O_TMPFILE`.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    use super::{File, OpenOptions, Path, io};

    /// Creates an unnamed file in `folder`. Returns `None` if the file system does not support
    /// that, or if `/proc`, which [`link`] needs, is not available.
    pub(super) fn create(folder: &Path, options: &OpenOptions) -> Option<File> {
        let file = options.clone().custom_flags(OFlags::TMPFILE.bits() as i32).open(folder).ok()?;
        std::fs::metadata(proc_path(&file)).is_ok().then_some(file)
    }

    /// Gives the unnamed `file` the path `name`.
    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, proc_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    /// Returns the path in `/proc` that refers to the open `file`.
    fn proc_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

/// Stubs for systems that have no unnamed files.
#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, OpenOptions, Path, io};

    pub(super) fn create(_: &Path, _: &OpenOptions) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
