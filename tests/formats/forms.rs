//! Small files in the forms that people save, with the answers in `forms/expected.json`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;
use sparselife::{Document, Pattern, Point, Rect};

#[derive(Deserialize)]
pub(crate) struct Form {
    pub(crate) file: String,
    #[serde(default)]
    cells: Vec<Point>,
    /// Under a rule of many states, the x, y and state of every cell, from the same corner.
    states: Option<Vec<(i64, i64, u8)>>,
    #[serde(default)]
    rule: String,
    #[serde(default)]
    generation: u64,
    origin: Option<Point>,
    /// The message must have one of these words.
    pub(crate) refuse: Option<Vec<String>>,
}

impl Form {
    pub(crate) fn all() -> Vec<Self> {
        serde_json::from_str(include_str!("forms/expected.json")).unwrap()
    }

    pub(crate) fn path(&self) -> PathBuf {
        PathBuf::from("tests/formats/forms").join(&self.file)
    }
}

#[test]
fn ordinary_files_give_their_cells_rule_generation_and_position() {
    for form in Form::all().iter().filter(|form| form.refuse.is_none()) {
        let pattern = Pattern::open(form.path()).unwrap();
        let corner = pattern.bounds().map_or(Point::default(), |bounds| {
            let rect = bounds.to_rect().unwrap();
            Point::new(rect.left(), rect.top())
        });
        let from_corner = |cell: Point| Point::new(cell.x - corner.x, cell.y - corner.y);
        let mut cells: Vec<Point> = pattern.cells().unwrap().map(from_corner).collect();
        let mut expected = form.cells.clone();
        cells.sort();
        expected.sort();
        assert_eq!(cells, expected, "{}", form.file);
        if let Some(expected) = &form.states {
            let states = pattern
                .states_in(Rect::ALL)
                .map(|(cell, state)| (cell.x - corner.x, cell.y - corner.y, state));
            assert_eq!(
                BTreeSet::from_iter(states),
                expected.iter().copied().collect(),
                "{}",
                form.file
            );
        }
        assert_eq!(pattern.rule().to_string(), form.rule, "{}", form.file);
        assert_eq!(pattern.generation(), form.generation, "{}", form.file);
        assert_eq!(corner, form.origin.unwrap_or(corner), "{}", form.file);
    }
}

#[test]
fn broken_files_are_refused_with_their_name_place_and_cause() {
    for form in Form::all() {
        let Some(words) = &form.refuse else { continue };
        let error = Document::open(form.path()).expect_err(&form.file);
        assert_eq!(error.path(), Some(&*form.path()));
        assert!(error.line().is_some() && error.column().is_some(), "{error}");
        let message = error.to_string().replace(&form.file, "").to_lowercase();
        assert!(words.iter().any(|word| message.contains(word)), "{error}");
    }
}
