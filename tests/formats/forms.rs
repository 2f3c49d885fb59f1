//! Tests the reader on the sample files in `forms/`, which cover the ways in which people save
//! patterns, and some broken files. `forms/expected.json` gives the expected result for each.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;
use sparselife::{Document, Pattern, Point, Rect};

/// One entry of `forms/expected.json`: a sample file, and what reading it should give.
#[derive(Deserialize)]
pub(crate) struct SampleFile {
    /// The file's name within `forms/`.
    pub(crate) file: String,
    /// The live cells, relative to the top-left corner of their bounding box.
    #[serde(default)]
    cells: Vec<Point>,
    /// For a multistate rule, the x, y and state of every cell, relative to the same corner.
    states: Option<Vec<(i64, i64, u8)>>,
    #[serde(default)]
    rule: String,
    #[serde(default)]
    generation: u64,
    /// Where that corner should be. `None` skips the check.
    origin: Option<Point>,
    /// `Some` if the file must be rejected. The error message must then contain one of these words.
    pub(crate) refuse: Option<Vec<String>>,
}

impl SampleFile {
    /// Returns every entry of `forms/expected.json`.
    pub(crate) fn all() -> Vec<Self> {
        serde_json::from_str(include_str!("forms/expected.json")).unwrap()
    }

    /// Returns the file's path from the root of the repository.
    pub(crate) fn path(&self) -> PathBuf {
        PathBuf::from("tests/formats/forms").join(&self.file)
    }
}

#[test]
fn ordinary_files_give_their_cells_rule_generation_and_position() {
    for sample in SampleFile::all().iter().filter(|sample| sample.refuse.is_none()) {
        let pattern = Pattern::open(sample.path()).unwrap();
        let corner = pattern.bounds().map_or(Point::default(), |bounds| {
            let rect = bounds.to_rect().unwrap();
            Point::new(rect.left(), rect.top())
        });
        let from_corner = |cell: Point| Point::new(cell.x - corner.x, cell.y - corner.y);
        let mut cells: Vec<Point> = pattern.cells().unwrap().map(from_corner).collect();
        let mut expected = sample.cells.clone();
        cells.sort();
        expected.sort();
        assert_eq!(cells, expected, "{}", sample.file);
        if let Some(expected) = &sample.states {
            let states = pattern
                .states_in(Rect::ALL)
                .map(|(cell, state)| (cell.x - corner.x, cell.y - corner.y, state));
            assert_eq!(
                BTreeSet::from_iter(states),
                expected.iter().copied().collect(),
                "{}",
                sample.file
            );
        }
        assert_eq!(pattern.rule().to_string(), sample.rule, "{}", sample.file);
        assert_eq!(pattern.generation(), sample.generation, "{}", sample.file);
        assert_eq!(corner, sample.origin.unwrap_or(corner), "{}", sample.file);
    }
}

#[test]
fn broken_files_are_rejected_with_their_path_line_column_and_cause() {
    for sample in SampleFile::all() {
        let Some(words) = &sample.refuse else { continue };
        let error = Document::open(sample.path()).expect_err(&sample.file);
        assert_eq!(error.path(), Some(&*sample.path()));
        assert!(error.line().is_some() && error.column().is_some(), "{error}");
        let message = error.to_string().replace(&sample.file, "").to_lowercase();
        assert!(words.iter().any(|word| message.contains(word)), "{error}");
    }
}
