//! Where the soups of a search come from: a seed, or the caller's own patterns.

use super::Recipe;
use super::judge::MOST_CELLS;
use crate::analysis::settings::Settings;
use crate::base::{Count, Point, Rect, Result};
use crate::pattern::Pattern;

/// A pattern is given up if it is wider or taller than this, so that every position stays well within `i64`.
const WIDEST: u64 = 1 << 40;

pub(super) struct Soups<'a> {
    pub(super) recipe: &'a Recipe,
    /// The caller's patterns and their numbers, in order of those. A seeded search has none.
    pub(super) given: &'a [(u64, Pattern)],
}

/// The cells that a soup is run from.
#[derive(Default)]
pub(super) struct Start {
    /// Their middle is at the origin, and they are of an even generation.
    pub(super) cells: Vec<Point>,
    /// The generations that it took to reach an even one.
    pub(super) generations: u64,
    /// How far the cells of a given pattern reach from their middle. That is too little to matter in a seeded soup.
    pub(super) radius: u64,
}

impl Soups<'_> {
    fn given(&self, soup: u64) -> Option<&Pattern> {
        let index = self.given.binary_search_by_key(&soup, |&(number, _)| number).ok()?;
        Some(&self.given[index].1)
    }

    /// A soup as it is given, near the origin.
    pub(super) fn pattern(&self, soup: u64, settings: &Settings) -> Result<Pattern> {
        let Some(pattern) = self.given(soup) else {
            let cells = self.recipe.centered_cells(soup);
            return settings.pattern(self.recipe.rule.clone(), cells, Count::ZERO);
        };
        Ok(settings
            .bring_near(pattern, "counted")?
            .map_or_else(|| pattern.clone(), |(near, _)| near))
    }

    /// The rows of a seeded soup of 16 by 16, which are much quicker to make and to put in a pen than its cells.
    pub(super) fn square_rows(&self, soup: u64) -> Option<[u16; 16]> {
        let recipe = self.recipe;
        self.given
            .is_empty()
            .then(|| recipe.symmetry.square_rows(&recipe.id(soup), recipe.order))?
    }

    /// Returns `None` if the soup is too large to try.
    pub(super) fn start(&self, soup: u64, settings: &Settings) -> Result<Option<Start>> {
        let Some(pattern) = self.given(soup) else {
            let cells = self.recipe.centered_cells(soup);
            return Ok(Some(Start { cells, generations: 0, radius: 0 }));
        };
        let is_too_wide =
            pattern.bounds().is_some_and(|it| it.width > WIDEST || it.height > WIDEST);
        if is_too_wide || pattern.population() > MOST_CELLS {
            return Ok(None);
        }
        let mut pattern = self.pattern(soup, settings)?;
        let generations = u64::from(pattern.rule().alternates() && pattern.generation().is_odd());
        if generations > 0 {
            let mut universe = settings.universe(&pattern)?;
            universe.advance(generations)?;
            pattern = settings.snapshot(&universe)?;
        }
        let mut cells = settings.list(&pattern, &mut settings.meter())?;
        let Some(bounds) = Rect::around(cells.iter().copied()) else {
            return Ok(Some(Start { cells, generations, radius: 0 }));
        };
        let middle_x = bounds.left().midpoint(bounds.right());
        let middle_y = bounds.top().midpoint(bounds.bottom());
        for cell in &mut cells {
            *cell = Point::new(cell.x - middle_x, cell.y - middle_y);
        }
        let radius = (bounds.width().max(bounds.height()) / 2) as u64;
        Ok(Some(Start { cells, generations, radius }))
    }
}
