//! What is being edited: a pattern with its name and comments, or a map for capture.

use std::path::Path;

use sparselife::capture::{Map, MapFormat};
use sparselife::{Document, Format, Limits, Pattern, Rect, Result, Rule, Warning};

#[derive(Clone, Default)]
pub(crate) struct Content {
    pub(crate) document: Document,
    /// A map is held as the pattern whose live cells are its X, with its bounds as the declared box.
    pub(crate) is_map: bool,
}

impl From<Document> for Content {
    fn from(document: Document) -> Self {
        Self { document, is_map: false }
    }
}

impl Content {
    pub(crate) fn of_map(map: &Map, limits: &Limits) -> Result<Self> {
        let document = Document::new(map.to_pattern_with(Rule::LIFE, limits)?);
        Ok(Self { document: document.with_declared_box(map.bounds()), is_map: true })
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        self.document.pattern()
    }

    /// The same, with other cells. The declared box is kept unless they are of another generation.
    pub(crate) fn with_pattern(&self, pattern: Pattern) -> Self {
        let is_same_generation = pattern.generation() == self.pattern().generation();
        let declared_box = self.document.declared_box().filter(|_| is_same_generation);
        let document = self.document.clone().with_pattern(pattern).with_declared_box(declared_box);
        Self { document, is_map: self.is_map }
    }

    /// The map whose X are the live cells. Its box is the declared one, grown to hold any cells outside that.
    pub(crate) fn to_map(&self, limits: &Limits) -> Result<Map> {
        let around_cells = self.pattern().bounds().map(|bounds| bounds.to_rect()).transpose()?;
        let bounds = match (self.document.declared_box(), around_cells) {
            (Some(a), Some(b)) => Rect::from_corners(
                (a.left().min(b.left()), a.top().min(b.top())),
                (a.right().max(b.right()), a.bottom().max(b.bottom())),
            ),
            (a, b) => a.or(b).unwrap_or(Rect::from_corners((0, 0), (0, 0))),
        };
        Map::from_pattern_with(bounds, self.pattern(), limits)
    }

    /// Saves it in the format of the extension. Returns what that could not hold.
    pub(crate) fn save(&self, path: &Path, limits: &Limits) -> Result<Vec<Warning>> {
        if self.is_map {
            self.to_map(limits)?.save_with(path, MapFormat::from_path(path)?, limits)
        } else {
            self.document.save_with(path, Format::from_path(path)?, limits)
        }
    }

    /// As [`save`](Self::save), but adds to `bytes` what a file of that `name` would hold.
    pub(crate) fn write(
        &self,
        name: &str,
        bytes: &mut Vec<u8>,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        if self.is_map {
            self.to_map(limits)?.write_with(bytes, MapFormat::from_path(name)?, limits)
        } else {
            self.document.write_with(bytes, Format::from_path(name)?, limits)
        }
    }
}
