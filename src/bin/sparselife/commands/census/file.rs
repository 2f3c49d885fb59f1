//! The `-o` output of `census`, which runs *soups* (starting patterns, usually random) and counts
//! the objects that they leave. A census file is never replaced in a way that would lose the
//! results of a soup.

use std::io::{self, Write};
use std::path::Path;

use sparselife::ErrorKind;
use sparselife::analysis::{Census, CensusFile};

use crate::failure::{Failure, Result};
use crate::options::Target;
use crate::rescue::Rescue;

/// The destination of a search's census, which may be saved many times during the search.
pub(super) struct CensusOutput {
    target: Target,
    /// The census file, or `None` for standard output.
    file: Option<CensusFile>,
    rescue: Rescue,
}

impl CensusOutput {
    /// Opens the output for a search whose soups are generated from `--seed`. Adds any census that
    /// `target` already holds to `census`, and checks that `target` can be written.
    pub(super) fn resume(target: &Target, census: &mut Census) -> Result<Self> {
        let file = target.path().map(|path| CensusFile::resume(path, census));
        let file = file.transpose().map_err(|error| file_failure(error, "give another OUT"))?;
        Ok(Self { target: target.clone(), file, rescue: Rescue::new("a census", "json") })
    }

    /// Opens the output for a census of the user's own patterns. Such a census is never resumed,
    /// because its inputs may have changed, so `target` must be new, empty, or a census of no
    /// soups.
    pub(super) fn start(target: &Target, census: &mut Census) -> Result<Self> {
        let is_in_use = |path: &Path| {
            path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
                && !Census::open(path).is_ok_and(|existing| existing.soups() == 0)
        };
        if target.path().is_some_and(is_in_use) {
            let cause =
                "the file exists, and a census of `--input` would replace it; give another OUT";
            return Err(Failure::failed(cause).prefixed_with(target));
        }
        // The target holds no soups, so this only opens it and adds none to `census`.
        Self::resume(target, census)
    }

    /// Returns whether the output is a regular file, or will be one. Checkpoints need that.
    pub(super) fn can_be_rewritten(&self) -> bool {
        self.target.path().is_some_and(|path| path.is_file() || !path.exists())
    }

    /// Saves `census` to the output or, if that fails, to a fallback file.
    pub(super) fn save(&mut self, census: &Census) -> Result {
        let saved = match &mut self.file {
            Some(file) => file.save(census).map_err(Failure::outside_a_run),
            None => replace(&self.target, census),
        };
        saved.map_err(|failure| {
            self.rescue.save_elsewhere(failure, &self.target, |path| census.save(path))
        })
    }
}

/// Writes `census` to `target`. Fails if an existing file there has a soup that `census` lacks.
pub(super) fn replace(target: &Target, census: &Census) -> Result {
    let Some(path) = target.path() else {
        let mut stdout = io::stdout().lock();
        let written = serde_json::to_writer(&mut stdout, census).map_err(io::Error::from);
        let written = written.and_then(|()| stdout.write_all(b"\n"));
        return written.map_err(|error| Failure::from(error).prefixed_with(target));
    };
    census.save(path).map_err(|error| file_failure(error, "merge it too, or give another OUT"))
}

/// Converts an error in resuming or replacing a census file. Appends `advice` if the cause is a
/// conflict with the census that the file holds.
fn file_failure(error: sparselife::Error, advice: &str) -> Failure {
    match error.kind() {
        ErrorKind::Io => Failure::outside_a_run(error),
        ErrorKind::Invalid => Failure::from(error).followed_by(advice),
        _ => Failure::outside_a_run(error).followed_by("the file is left as it is"),
    }
}
