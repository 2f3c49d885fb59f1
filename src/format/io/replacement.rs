//! A new file that takes the place of another only once it is whole.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

/// Until it is committed, dropping it leaves no trace.
pub(super) struct Replacement<'a> {
    target: &'a Path,
    file: File,
    /// `None` where a file can have no name, so that not even a killed process leaves it behind.
    name: Option<TempPath>,
}

impl<'a> Replacement<'a> {
    /// An empty file beside `target`, with the access that the `old` file there has.
    pub(super) fn create(target: &'a Path, old: Option<&Metadata>) -> io::Result<Self> {
        // A rename would pass over a read-only file's protection.
        let old_file = old.map(|_| OpenOptions::new().write(true).open(target)).transpose()?;
        let mut options = OpenOptions::new();
        options.write(true);
        #[cfg(unix)]
        if old.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let (file, name) = match nameless::create(folder_of(target), &options) {
            Some(file) => (file, None),
            None => {
                let named = name_beside(target, |name| options.create_new(true).open(name))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        old_file.iter().try_for_each(|old| super::access::copy(old, &file))?;
        Ok(Self { target, file, name })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        let name = match self.name {
            Some(name) => name,
            None => {
                name_beside(self.target, |name| nameless::link(&self.file, name))?.into_temp_path()
            }
        };
        name.persist(self.target).map_err(|failure| failure.error)?;
        // The file is whole either way, and not every system can sync a folder.
        let _ = File::open(folder_of(self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Fails if [`commit`](Self::commit) is sure to.
    pub(super) fn rehearse(self) -> io::Result<()> {
        #[cfg(unix)]
        if let Ok(old) = self.target.metadata() {
            use std::os::unix::fs::MetadataExt;

            const STICKY: u32 = 0o1000;

            // In a sticky folder only the file's owner, the folder's owner or a privileged user may
            // replace a file. The new file belongs to this user or, if they are privileged, has
            // been given to the old one's owner.
            let (folder, owner) = (folder_of(self.target).metadata()?, self.file.metadata()?.uid());
            if folder.mode() & STICKY != 0 && owner != old.uid() && owner != folder.uid() {
                let cause = "it may not be replaced: it is another user's file in a sticky folder";
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
            }
        }
        Ok(())
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Has `make` create a file under a fresh name in the folder of `target`.
fn name_beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".sparselife-").suffix(".tmp").make_in(folder_of(target), make)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    use super::{File, OpenOptions, Path, io};

    /// A file in `folder` with no name, if the file system has them and it can be given one later.
    pub(super) fn create(folder: &Path, options: &OpenOptions) -> Option<File> {
        let file = options.clone().custom_flags(OFlags::TMPFILE.bits() as i32).open(folder).ok()?;
        std::fs::metadata(handle(&file)).is_ok().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, OpenOptions, Path, io};

    pub(super) fn create(_: &Path, _: &OpenOptions) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
