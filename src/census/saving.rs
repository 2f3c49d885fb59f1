//! Saves a census to a file that other searches may be saving to as well.
//!
//! A save takes a lock, reads the census in the file, and replaces it only with a census that
//! includes all of its soups. So no save can lose the soups of another. The [parent module](super)
//! explains soups, and how they are numbered and made from a seed.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{Census, CensusEntry};
use crate::base::{Error, ErrorKind, Result};
use crate::format::io::{check_can_write_file, replaced_file, write_file, write_json};

impl Census {
    /// Writes the census as JSON. The file is written completely or not at all, and is compressed
    /// if its name ends in `.gz`.
    ///
    /// # Errors
    /// If the file cannot be written, or holds anything that would be lost: a soup that this census
    /// lacks, or data that is not a census. The file is then left unchanged.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_under_lock(path.as_ref(), self, |on_disk| {
            if on_disk.soups() > 0 {
                self.spec.require_same(&on_disk.spec)?;
            }
            let first_lost = on_disk.ranges().flat_map(|range| self.missing(range)).next();
            match first_lost {
                Some(lost) => Err(Error::new(
                    ErrorKind::Invalid,
                    format!("the file has soup {}, which would be lost", lost.start),
                )),
                None if !self.could_include(on_disk) => Err(other_patterns_error()),
                None => Ok(self.clone()),
            }
        })
    }

    /// Returns whether the objects of `part` are consistent with this census, given that this
    /// census has every soup number that `part` has.
    ///
    /// That always holds for seeded soups, because the seed determines them. But in a [census of
    /// patterns](Census::of_patterns), the user supplies the soups, and may by mistake give two
    /// different sets of them the same name.
    fn could_include(&self, part: &Self) -> bool {
        if self.is_seeded() || part.soups() == 0 {
            return true;
        }
        let is_included = |entry: &CensusEntry| {
            self.entries.get(&entry.apgcode).is_some_and(|own| {
                // An entry keeps only the lowest numbers of the soups that held its object, so a
                // higher number may have been dropped.
                let has_sample =
                    |soup| own.samples.contains(soup) || own.samples.last() < Some(soup);
                own.count >= entry.count && entry.samples.iter().all(has_sample)
            })
        };
        // Censuses of the same soups must be equal. If `part` has fewer soups, its objects must be
        // among those of `self`.
        self == part || (self.done != part.done && part.entries.values().all(is_included))
    }

    /// Returns the census of the soups that are in `self` or in `other`. `earlier` is an earlier
    /// state of `self`.
    ///
    /// Counts are totals and cannot be split by soup. So this fails unless the soups that the two
    /// censuses share are none at all, all the soups of one census, or exactly the soups of
    /// `earlier`.
    fn union(&self, other: &Self, earlier: &Self) -> Result<Self> {
        self.spec.require_same(&other.spec)?;
        let common = self.done.intersection(&other.done);
        // This census already has every soup of `other`.
        if common == other.done {
            return if self.could_include(other) {
                Ok(self.clone())
            } else {
                Err(other_patterns_error())
            };
        }
        let mut union = other.clone();
        if common == earlier.done {
            union.merge(&self.added_since(earlier))?;
        } else if common.count() == 0 {
            union.merge(self)?;
        } else if common != self.done {
            // The censuses overlap in a way that cannot be subtracted.
            let cause = "another search has saved some of the same soups to this file, so they \
                         would be counted twice";
            return Err(Error::new(ErrorKind::Invalid, cause));
        } else if !other.could_include(self) {
            // `other` has all of this census's soup numbers, but different objects for them.
            return Err(other_patterns_error());
        }
        Ok(union)
    }

    /// Returns what this census has gained since it was `earlier`, for merging into a census that
    /// already has the soups of `earlier`.
    fn added_since(&self, earlier: &Self) -> Self {
        // Only the counts are subtracted. The sample soups and the lifespans can stay, because a
        // merge ignores duplicates among them.
        let mut added = Self { done: self.done.difference(&earlier.done), ..self.clone() };
        for (apgcode, entry) in &mut added.entries {
            entry.count = entry.count.saturating_sub(earlier.count(apgcode));
        }
        added
    }
}

/// A file that a search is resumed from and saved to. Searches of different soups may share one
/// file.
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
    /// The search's census as of the last save or resume. The file is known to have all of these
    /// soups.
    saved: Census,
}

impl CensusFile {
    /// Merges the census in the file at `path` into `census`, and returns a handle for later saves.
    /// The file may be missing or empty.
    ///
    /// # Errors
    /// If the file cannot be written, cannot be [opened](Census::open), or cannot be
    /// [merged](Census::merge) into `census`.
    pub fn resume(path: impl AsRef<Path>, census: &mut Census) -> Result<Self> {
        let path = path.as_ref();
        check_can_write_file(path)?;
        let saved = read_if_present(path)?.unwrap_or_else(|| Census::empty(census.spec.clone()));
        census.merge(&saved).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), saved })
    }

    /// Adds to the file the soups of `census` that it lacks, and keeps any that other searches have
    /// saved.
    ///
    /// # Errors
    /// If the file cannot be read or written, or holds the census of another seed, rule or
    /// symmetry. Also if another search has saved some of the same new soups, and each search has
    /// soups that the other lacks. The file is then left unchanged.
    pub fn save(&mut self, census: &Census) -> Result<()> {
        self.saved.spec.require_same(&census.spec)?;
        write_under_lock(&self.path, census, |on_disk| census.union(on_disk, &self.saved))?;
        self.saved = census.clone();
        Ok(())
    }
}

fn other_patterns_error() -> Error {
    let cause = "the file is a census of other patterns that have the same name and numbers";
    Error::new(ErrorKind::Invalid, cause)
}

/// Reads the census at `path`, or returns `None` if the path is not a regular file or the file is
/// empty.
fn read_if_present(path: &Path) -> Result<Option<Census>> {
    let has_contents =
        path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
    has_contents.then(|| Census::open(path)).transpose()
}

/// Writes `census` to `path`, under the lock. If the file already holds a census, writes what
/// `combine` returns for that census instead.
fn write_under_lock(
    path: &Path,
    census: &Census,
    combine: impl FnOnce(&Census) -> Result<Census>,
) -> Result<()> {
    let write = |census: &Census| write_file(path, |output| write_json(census, output));
    let attempt = || {
        // A stream, such as a pipe, has no contents to lose and needs no lock.
        let Some(target_path) = replaced_file(path)? else { return write(census) };
        let _lock = SaveLock::take(&target_path)?;
        match read_if_present(path)? {
            Some(on_disk) => write(&combine(&on_disk)?),
            None => write(census),
        }
    };
    attempt().map_err(|error| error.in_file(path))
}

/// The exclusive right to replace a census file.
///
/// The census file itself cannot be locked, because it may not exist yet, and because a save
/// replaces it with a new file. So a separate lock file exists next to it for the duration of the
/// save.
struct SaveLock {
    /// The path of the lock file.
    path: PathBuf,
    /// The open lock file. The system releases the lock when this is closed, even if the process is
    /// killed. It is `None` on a file system that has no locks.
    _handle: Option<Handle>,
}

impl SaveLock {
    /// Takes the lock for `file`, waiting until no other save holds it.
    fn take(file: &Path) -> io::Result<Self> {
        // A long name is truncated so that the lock file's name fits. If two files then share a
        // lock, their saves merely take turns.
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let path = file.with_file_name(format!(".{name:.50}.lock"));
        loop {
            let opened = OpenOptions::new().write(true).create(true).truncate(false).open(&path);
            // A lock file that another user created may be read-only, which is enough to lock it.
            let lock = opened.or_else(|error| File::open(&path).map_err(|_| error))?;
            match lock.lock() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                // Save without a lock. Never saving would lose more than the rare case of two saves
                // at the same instant.
                Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                    return Ok(Self { path, _handle: None });
                }
                result => result?,
            }
            // While this save waited, the previous holder may have removed the lock file, and a
            // third save may have created a new one. The lock counts only if the path still names
            // the file that was locked.
            let handle = Handle::from_file(lock)?;
            match Handle::from_path(&path) {
                Ok(named) if named == handle => return Ok(Self { path, _handle: Some(handle) }),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                // The lock file was removed or replaced, so try again.
                _ => {}
            }
        }
    }
}

impl Drop for SaveLock {
    fn drop(&mut self) {
        // A leftover lock file does no harm: the next save locks it and removes it.
        let _ = fs::remove_file(&self.path);
    }
}
