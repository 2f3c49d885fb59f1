//! Tests of saving a census. A save must never lose a soup that the file already holds, even when
//! several searches share the file.

use std::ops::Range;
use std::path::Path;
use std::{fs, thread};

use sparselife::analysis::{Census, CensusFile, Search, Symmetry};
use sparselife::{ErrorKind, Rule};
use tempfile::TempDir;

/// Searches the Life soups of `seed` whose numbers are in `ranges`, and returns their census.
fn census_of(seed: &str, ranges: impl IntoIterator<Item = Range<u64>>) -> Census {
    let mut census = Census::new(Rule::LIFE, Symmetry::default(), seed).unwrap();
    for soups in ranges {
        Search::new().threads(1).run(&mut census, soups).unwrap();
    }
    census
}

/// One of several searches that share a census file.
struct Searcher {
    census: Census,
    file: CensusFile,
}

impl Searcher {
    /// Starts a search from the census at `path`, or from nothing if there is no such file.
    fn resume(path: &Path) -> Self {
        let mut census = census_of("k_abc", []);
        let file = CensusFile::resume(path, &mut census).unwrap();
        Self { census, file }
    }

    /// Searches the soups with these numbers, and saves the census to the shared file.
    fn add_and_save(&mut self, soups: Range<u64>) -> sparselife::Result<()> {
        Search::new().threads(1).run(&mut self.census, soups).unwrap();
        self.file.save(&self.census)
    }
}

#[test]
fn searches_that_take_turns_keep_each_others_soups() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("census.json");
    census_of("k_abc", Some(0..5)).save(&path).unwrap();
    let [mut one, mut other] = [&path; 2].map(|path| Searcher::resume(path));
    one.add_and_save(5..10).unwrap();
    other.add_and_save(100..110).unwrap();
    one.add_and_save(10..20).unwrap();
    other.add_and_save(110..115).unwrap();
    assert_eq!(Census::open(&path).unwrap(), census_of("k_abc", [0..20, 100..115]));
}

#[test]
fn searches_that_save_at_once_keep_each_others_soups_and_leave_no_other_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("census.json.gz");
    let searchers = [0, 10, 20, 30].map(|first| (first, Searcher::resume(&path)));
    thread::scope(|scope| {
        for (first, mut searcher) in searchers {
            scope.spawn(move || {
                for soup in first..first + 10 {
                    searcher.add_and_save(soup..soup + 1).unwrap();
                }
            });
        }
    });
    assert_eq!(Census::open(&path).unwrap(), census_of("k_abc", Some(0..40)));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn soups_that_two_searches_share_are_counted_once_or_rejected() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("census.json");
    let [mut one, mut other] = [&path; 2].map(|path| Searcher::resume(path));
    one.add_and_save(0..10).unwrap();
    other.add_and_save(0..5).unwrap();
    assert_eq!(Census::open(&path).unwrap(), one.census);
    other.add_and_save(5..15).unwrap();
    assert_eq!(Census::open(&path).unwrap(), other.census);

    one.add_and_save(20..25).unwrap();
    let held = census_of("k_abc", [0..15, 20..25]);
    assert_eq!(other.add_and_save(22..30).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(Census::open(&path).unwrap(), held);
}

#[test]
fn a_save_replaces_a_file_only_if_no_soup_would_be_lost() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("census.json");
    census_of("k_abc", Some(0..3)).save(&path).unwrap();
    let held = census_of("k_abc", Some(0..6));
    held.save(&path).unwrap();
    for (other, words) in [
        (census_of("k_abc", [0..4, 5..9]), "soup 4, which would be lost"),
        (census_of("k_xyz", Some(0..6)), "seed"),
    ] {
        let error = other.save(&path).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Invalid, Some(&*path)));
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(Census::open(&path).unwrap(), held);
    }
    fs::write(&path, "notes").unwrap();
    assert!(held.save(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "notes");
}
