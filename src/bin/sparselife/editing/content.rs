//! The thing that is open in an editor: either a pattern with its name and comments, or a map.
//!
//! A map is the rectangle of X and O marks that the `capture` command works on. The editor stores a
//! map as a pattern, so that the same tools can edit both.
//!
//! The *declared box* is the rectangle that a file gives for its pattern, which may include blank
//! rows and columns.

use std::path::Path;

use sparselife::capture::{Map, MapFormat};
use sparselife::{Document, Format, Limits, Pattern, Rect, Result, Rule, Warning};

/// A pattern with its metadata, or a map that is stored as a pattern.
#[derive(Clone, Default)]
pub(crate) struct EditorContent {
    pub(crate) document: Document,
    /// Whether `document` represents a map. If so, its live cells are the map's X marks, and its
    /// declared box is the map's bounds.
    pub(crate) is_map: bool,
}

impl From<Document> for EditorContent {
    fn from(document: Document) -> Self {
        Self { document, is_map: false }
    }
}

impl EditorContent {
    pub(crate) fn from_map(map: &Map, limits: &Limits) -> Result<Self> {
        let document = Document::new(map.to_pattern_with(Rule::LIFE, limits)?);
        Ok(Self { document: document.with_declared_box(map.bounds()), is_map: true })
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        self.document.pattern()
    }

    /// Returns a copy with its cells replaced by `pattern`. The declared box is kept only if the
    /// generation is unchanged.
    pub(crate) fn with_pattern(&self, pattern: Pattern) -> Self {
        let is_same_generation = pattern.generation() == self.pattern().generation();
        let declared_box = self.document.declared_box().filter(|_| is_same_generation);
        let document = self.document.clone().with_pattern(pattern).with_declared_box(declared_box);
        Self { document, is_map: self.is_map }
    }

    /// Returns the map that has an X at each live cell. The map's bounds are the declared box,
    /// enlarged to include any cells outside it.
    pub(crate) fn to_map(&self, limits: &Limits) -> Result<Map> {
        let cell_bounds = self.pattern().bounds().map(|bounds| bounds.to_rect()).transpose()?;
        let bounds = match (self.document.declared_box(), cell_bounds) {
            (Some(a), Some(b)) => Rect::from_corners(
                (a.left().min(b.left()), a.top().min(b.top())),
                (a.right().max(b.right()), a.bottom().max(b.bottom())),
            ),
            (Some(only), None) | (None, Some(only)) => only,
            // A map has at least one cell.
            (None, None) => Rect::from_corners((0, 0), (0, 0)),
        };
        Map::from_pattern_with(bounds, self.pattern(), limits)
    }

    /// Saves the content in the format that the extension of `path` names. Returns warnings about
    /// anything that the format could not store.
    pub(crate) fn save(&self, path: &Path, limits: &Limits) -> Result<Vec<Warning>> {
        if self.is_map {
            self.to_map(limits)?.save_with(path, MapFormat::from_path(path)?, limits)
        } else {
            self.document.save_with(path, Format::from_path(path)?, limits)
        }
    }

    /// Appends to `bytes` what [`save`](Self::save) would write to a file called `name`, and
    /// returns the same warnings.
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
