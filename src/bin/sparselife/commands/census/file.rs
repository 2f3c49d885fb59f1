//! Where a search's census goes.

use std::io::{self, Write};
use std::path::Path;

use sparselife::ErrorKind;
use sparselife::analysis::{Census, CensusFile};

use crate::failure::{Failure, Result};
use crate::options::Target;
use crate::rescue::Rescue;

pub(super) struct Output {
    target: Target,
    /// `None` for standard output.
    file: Option<CensusFile>,
    rescue: Rescue,
}

impl Output {
    /// Adds what `target` holds to `census`, and fails now if it cannot be written.
    pub(super) fn resume(target: &Target, census: &mut Census) -> Result<Self> {
        let file = target.path().map(|path| CensusFile::resume(path, census));
        let file = file.transpose().map_err(|error| refusal(error, "give another OUT"))?;
        Ok(Self { target: target.clone(), file, rescue: Rescue::new("a census", "json") })
    }

    /// The same, for a census of patterns. That is never resumed, since its inputs may have changed.
    pub(super) fn start(target: &Target, census: &mut Census) -> Result<Self> {
        let is_in_use = |path: &Path| {
            path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
                && !Census::open(path).is_ok_and(|held| held.soups() == 0)
        };
        if target.path().is_some_and(is_in_use) {
            let cause = "it exists, and a census of `--input` would replace it; give another OUT";
            return Err(Failure::failed(cause).of(target));
        }
        Self::resume(target, census)
    }

    pub(super) fn can_be_rewritten(&self) -> bool {
        self.target.path().is_some_and(|path| path.is_file() || !path.exists())
    }

    pub(super) fn save(&mut self, census: &Census) -> Result {
        let saved = match &mut self.file {
            Some(file) => file.save(census).map_err(Failure::outside_a_run),
            None => replace(&self.target, census),
        };
        saved.map_err(|failure| self.rescue.after(failure, &self.target, |path| census.save(path)))
    }
}

/// Writes `census` in place of what `target` holds, unless a soup would be lost.
pub(super) fn replace(target: &Target, census: &Census) -> Result {
    let Some(path) = target.path() else {
        let mut stdout = io::stdout().lock();
        let written = serde_json::to_writer(&mut stdout, census).map_err(io::Error::from);
        let written = written.and_then(|()| stdout.write_all(b"\n"));
        return written.map_err(|error| Failure::from(error).of(target));
    };
    census.save(path).map_err(|error| refusal(error, "merge it too, or give another OUT"))
}

/// Adds the `advice`, if `error` is about the soups that a file holds.
fn refusal(error: sparselife::Error, advice: &str) -> Failure {
    match error.kind() {
        ErrorKind::Io => Failure::outside_a_run(error),
        ErrorKind::Invalid => Failure::from(error).and(advice),
        _ => Failure::outside_a_run(error).and("the file is left as it is"),
    }
}
