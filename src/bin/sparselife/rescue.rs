//! Rescues a result whose save has failed by writing it to another file, so that the work of a long
//! run is not lost.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::failure::{Failure, Status};
use crate::options::Target;

/// The file name, without its extension, of a rescued result that was meant for a stream.
const DEFAULT_STEM: &str = "sparselife-result";

/// Writes results to a fallback file. Later results, such as a run's later checkpoints, replace the
/// earlier ones in that file.
pub(crate) struct Rescue {
    /// What messages call the format of the fallback file, such as "macrocell".
    format_name: &'static str,
    /// The extension of the fallback file, without the dot.
    extension: &'static str,
    /// The fallback file that was last written.
    path: Option<PathBuf>,
}

impl Rescue {
    pub(crate) fn new(format_name: &'static str, extension: &'static str) -> Self {
        Self { format_name, extension, path: None }
    }

    /// Calls `save` to write a fallback file, after saving to `target` has ended in `failure`.
    /// Returns `failure` with a note of where the result went, or of why that failed too.
    ///
    /// It tries the previous fallback file, and then a new file in each of three places: beside
    /// `target`, in the current folder, and in the temporary folder. Nothing is rescued if
    /// `failure` is a closed pipe.
    pub(crate) fn save_elsewhere(
        &mut self,
        failure: Failure,
        target: &Target,
        save: impl Fn(&Path) -> sparselife::Result<()>,
    ) -> Failure {
        if failure.status() == Status::ClosedPipe {
            return failure;
        }
        let Self { format_name, extension, .. } = *self;
        let mut saved = match self.path.clone() {
            Some(path) => save(&path).map(|()| path),
            // There is no previous file. This error is only a placeholder, which the loop replaces.
            None => Err(io::Error::from(io::ErrorKind::NotFound).into()),
        };
        // A device or a pipe has no useful name or folder, so it is treated as a stream.
        let target_path =
            target.path().filter(|path| path.is_file() || path.is_dir() || !path.exists());
        for stem in candidate_stems(target_path) {
            // `or_else` does nothing once a save has succeeded.
            saved = saved.or_else(|_| {
                let path = create_unused_file(&stem, extension, target_path)?;
                // A file that could not be written is removed again.
                save(&path).inspect_err(|_| _ = fs::remove_file(&path)).map(|()| path)
            });
        }
        match saved {
            Ok(path) => {
                let path = self.path.insert(path).display();
                failure.followed_by(format_args!("saved as {format_name} to {path} instead"))
            }
            Err(last_error) => {
                failure.followed_by(format_args!("saving it elsewhere failed too: {last_error}"))
            }
        }
    }
}

/// Returns the paths to try, without extensions: beside `target`, in the current folder, and in the
/// temporary folder.
fn candidate_stems(target: Option<&Path>) -> [PathBuf; 3] {
    let mut beside = target.map_or(DEFAULT_STEM.into(), Path::to_owned);
    // A name such as `out.rle.gz` loses both of its extensions.
    if beside.extension().is_some_and(|extension| extension == "gz") {
        beside.set_extension("");
    }
    beside.set_extension("");
    let in_current_folder = PathBuf::from(beside.file_name().unwrap_or(DEFAULT_STEM.as_ref()));
    [beside, in_current_folder.clone(), env::temp_dir().join(in_current_folder)]
}

/// Creates an empty file with a new name, and returns its path. For the stem `out` and the
/// extension `mc`, it tries `out.mc`, `out-2.mc` and so on, skipping `target` and existing files.
fn create_unused_file(stem: &Path, extension: &str, target: Option<&Path>) -> io::Result<PathBuf> {
    let mut number = 0u64;
    loop {
        number += 1;
        let mut name = stem.as_os_str().to_owned();
        name.push(if number == 1 {
            format!(".{extension}")
        } else {
            format!("-{number}.{extension}")
        });
        if target.is_some_and(|target| target == name) {
            continue;
        }
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|_| name.into()),
        }
    }
}
