//! Saving a census to a file that other searches may be saving to.
//!
//! A save takes a lock, reads what the file holds, and replaces the file only by a census that has all
//! of those soups. So no save can lose the soups of another.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{Census, CensusEntry};
use crate::base::{Error, ErrorKind, Result};
use crate::format::io::{rehearse_write, replaced_file, write_file, write_json};

impl Census {
    /// Writes its serde form as JSON, whole or not at all. A name that ends in `.gz` compresses it.
    ///
    /// # Errors
    /// If the file cannot be written, or holds anything that would be lost: a soup that this census
    /// lacks, or something that is no census. The file is then left as it is.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), self, |held| {
            if held.soups() > 0 {
                self.recipe.require_same(&held.recipe)?;
            }
            match held.ranges().flat_map(|range| self.missing(range)).next() {
                Some(lost) => Err(Error::new(
                    ErrorKind::Invalid,
                    format!("it has soup {}, which would be lost", lost.start),
                )),
                None if !self.could_include(held) => Err(other_patterns()),
                None => Ok(self.clone()),
            }
        })
    }

    /// Whether the objects of `part`, whose soups are all among these, are too. A seed fixes its soups, but a
    /// name may be given to other patterns by mistake.
    fn could_include(&self, part: &Self) -> bool {
        if self.is_seeded() || part.soups() == 0 {
            return true;
        }
        let is_included = |entry: &CensusEntry| {
            self.entries.get(&entry.apgcode).is_some_and(|own| {
                // Only the lowest samples are kept, so a later one may have been dropped.
                let has = |soup| own.samples.contains(soup) || own.samples.last() < Some(soup);
                own.count >= entry.count && entry.samples.iter().all(has)
            })
        };
        self == part || (self.done != part.done && part.entries.values().all(is_included))
    }

    /// The census of the soups that are in this or in `other`. Counts cannot be divided by soup, so the
    /// soups that are in both must be none, all of either, or just those of `earlier`.
    fn union(&self, other: &Self, earlier: &Self) -> Result<Self> {
        self.recipe.require_same(&other.recipe)?;
        let common = self.done.intersection(&other.done);
        if common == other.done {
            return if self.could_include(other) {
                Ok(self.clone())
            } else {
                Err(other_patterns())
            };
        }
        let mut union = other.clone();
        if common == earlier.done {
            union.merge(&self.gain_since(earlier))?;
        } else if common.count() == 0 {
            union.merge(self)?;
        } else if common != self.done {
            let cause = "another search has saved some of the same soups to it, \
                         which would be counted twice";
            return Err(Error::new(ErrorKind::Invalid, cause));
        } else if !other.could_include(self) {
            return Err(other_patterns());
        }
        Ok(union)
    }

    /// What must be merged into a census that has the soups of `earlier`, to give it these too.
    fn gain_since(&self, earlier: &Self) -> Self {
        // The samples and the lifespans stay, since a merge takes each soup only once.
        let mut gain = Self { done: self.done.difference(&earlier.done), ..self.clone() };
        for (apgcode, entry) in &mut gain.entries {
            entry.count = entry.count.saturating_sub(earlier.count(apgcode));
        }
        gain
    }
}

/// The file that a search is resumed from and saved to. Searches of different soups may share one.
///
/// ```
/// use sparselife::Rule;
/// use sparselife::analysis::{Census, CensusFile, Search, Symmetry};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("night.json");
/// let mut census = Census::new(Rule::LIFE, Symmetry::default(), "k_abc")?;
/// let mut file = CensusFile::resume(&path, &mut census)?;
/// for end in [20, 40] {
///     Search::new().run(&mut census, 0..end)?;
///     file.save(&census)?;
/// }
/// assert_eq!(Census::open(&path)?.soups(), 40);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Debug)]
pub struct CensusFile {
    path: PathBuf,
    /// The search's census, when the file last had all of it.
    saved: Census,
}

impl CensusFile {
    /// Adds to `census` what the file at `path` holds, if there is one and it is not empty.
    ///
    /// # Errors
    /// If the file cannot be written, cannot be [opened](Census::open), or cannot be
    /// [merged](Census::merge) into `census`.
    pub fn resume(path: impl AsRef<Path>, census: &mut Census) -> Result<Self> {
        let path = path.as_ref();
        rehearse_write(path)?;
        let saved = held_in(path)?.unwrap_or_else(|| Census::empty(census.recipe.clone()));
        census.merge(&saved).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), saved })
    }

    /// Gives the file the soups of `census` that it lacks, and keeps any that other searches have saved.
    ///
    /// # Errors
    /// If the file cannot be read or written, or now holds the census of another seed, rule or symmetry. Also if
    /// another search has saved some of the same new soups, and each has soups that the other lacks. The
    /// file is then left as it is.
    pub fn save(&mut self, census: &Census) -> Result<()> {
        self.saved.recipe.require_same(&census.recipe)?;
        replace(&self.path, census, |held| census.union(held, &self.saved))?;
        self.saved = census.clone();
        Ok(())
    }
}

fn other_patterns() -> Error {
    let cause = "it is the census of other patterns that have the same name and numbers";
    Error::new(ErrorKind::Invalid, cause)
}

fn held_in(path: &Path) -> Result<Option<Census>> {
    let is_in_use = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    is_in_use.then(|| Census::open(path)).transpose()
}

/// Writes `census` to `path` or, if a census is there, what `in_place_of` makes of that.
fn replace(
    path: &Path,
    census: &Census,
    in_place_of: impl FnOnce(&Census) -> Result<Census>,
) -> Result<()> {
    let write = |census: &Census| write_file(path, |output| write_json(census, output));
    let attempt = || {
        let Some(file) = replaced_file(path)? else { return write(census) };
        let _lock = Lock::take(&file)?;
        match held_in(path)? {
            Some(held) => write(&in_place_of(&held)?),
            None => write(census),
        }
    };
    attempt().map_err(|error| error.in_file(path))
}

/// The sole right to replace a file. The file itself cannot carry the lock, since it may not exist and a
/// save gives its name to another. So a file beside it does, for as long as the save takes.
struct Lock {
    path: PathBuf,
    /// The system releases the lock when this is closed, as it is if the process is killed.
    /// It is `None` on a file system that has no locks.
    _handle: Option<Handle>,
}

impl Lock {
    /// Waits until no other save has it.
    fn take(file: &Path) -> io::Result<Self> {
        // A long name is cut to leave room for the rest. Files that then share a lock only take turns.
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let path = file.with_file_name(format!(".{name:.50}.lock"));
        loop {
            let opened = OpenOptions::new().write(true).create(true).truncate(false).open(&path);
            // One that another user made may only be read, which is enough for a lock.
            let lock = opened.or_else(|error| File::open(&path).map_err(|_| error))?;
            match lock.lock() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                // A search that could never save would lose more than two that save in the same instant.
                Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                    return Ok(Self { path, _handle: None });
                }
                outcome => outcome?,
            }
            // The save that had the lock removed its file, and a third may have made another since.
            let handle = Handle::from_file(lock)?;
            match Handle::from_path(&path) {
                Ok(named) if named == handle => return Ok(Self { path, _handle: Some(handle) }),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that is left does no harm: the next save locks it and removes it.
        let _ = fs::remove_file(&self.path);
    }
}
