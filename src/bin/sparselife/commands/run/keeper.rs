//! Saves a run's generations, somewhere else if need be.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use sparselife::{Count, Document, Format, Limits, Pattern};

use crate::failure::{Failure, Result};
use crate::options::PatternFile;

/// Where a rescued result goes when the target is a stream, and so has nothing beside it.
const BESIDE_A_STREAM: &str = "sparselife-result";

pub(super) struct Keeper {
    file: PatternFile,
    limits: Limits,
    /// The input's name, author and comments, without its cells.
    text: Document,
    first_generation: Count,
    /// The file that this run made for results too large for the target.
    rescue: Option<PathBuf>,
}

impl Keeper {
    pub(super) fn new(file: PatternFile, input: Document, limits: &Limits) -> Self {
        Self {
            file,
            limits: limits.clone(),
            first_generation: input.pattern().generation(),
            text: input.with_pattern(Pattern::default()),
            rescue: None,
        }
    }

    /// Saves one generation of the run, in place of the one before.
    pub(super) fn save(&mut self, pattern: Pattern) -> Result {
        let document = self.text.clone().with_pattern(pattern);
        let saved = self.file.save(&document, &self.limits);
        saved.map_err(|failure| self.recover(failure, &document))
    }

    /// Rescues a result that was too large, unless the input holds it already, and says where.
    fn recover(&mut self, failure: Failure, document: &Document) -> Failure {
        if !failure.is_too_large() || document.pattern().generation() == self.first_generation {
            return failure;
        }
        match self.rescue(document) {
            Ok(path) => {
                failure.and(format_args!("saved as macrocell to {} instead", path.display()))
            }
            Err(second) => failure.and(format_args!("saving it as macrocell failed too: {second}")),
        }
    }

    fn rescue(&mut self, document: &Document) -> Result<PathBuf> {
        let path =
            self.rescue.clone().map_or_else(|| claim_name_beside(self.file.target.path()), Ok)?;
        if let Err(error) = document.save_with(&path, Format::Macrocell, &Limits::none()) {
            if self.rescue.is_none() {
                let _ = fs::remove_file(&path);
            }
            return Err(error.into());
        }
        Ok(self.rescue.insert(path).clone())
    }
}

/// Creates `out.mc` for `out.rle` or, if that is taken, `out-2.mc` and so on.
fn claim_name_beside(target: Option<&Path>) -> io::Result<PathBuf> {
    let target = target.filter(|path| path.is_file() || !path.exists());
    let mut stem = target.map_or(BESIDE_A_STREAM.into(), Path::to_owned);
    if stem.extension().is_some_and(|extension| extension == "gz") {
        stem.set_extension("");
    }
    stem.set_extension("");
    let mut number = 1u64;
    loop {
        let mut name = stem.clone().into_os_string();
        name.push(if number == 1 { ".mc".into() } else { format!("-{number}.mc") });
        number += 1;
        if target.is_some_and(|target| target == name) {
            continue;
        }
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|_| name.into()),
        }
    }
}
