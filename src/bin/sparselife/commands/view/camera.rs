//! What part of the plane the viewer shows.

use sparselife::render::Viewport;
use sparselife::{Coordinate, Count, Point};

use crate::editing::Snapshot;

/// From this zoom a cell is whole characters, so that it can be pointed at.
pub(super) const EDITING_ZOOM: i16 = 1;

/// Past this a few cells fill the screen.
const CLOSEST_ZOOM: i16 = 4;

/// Fitting never blows a small pattern up past this.
const CLOSEST_FIT: i16 = 1;

/// The keystrokes that pan by one screen.
const PANS_PER_SCREEN: u32 = 8;

pub(super) struct Camera {
    viewport: Viewport,
    framing: Framing,
    /// The generation that was last framed.
    generation: Count,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// The next frame is to be fitted to the pattern.
    Refit,
    /// The view stays until the pattern leaves it, or time goes back to when it was smaller.
    Fitted,
    /// The user has moved the view.
    Manual,
}

impl Camera {
    pub(super) fn new() -> Self {
        Self { viewport: Viewport::new(0, 0), framing: Framing::Refit, generation: Count::ZERO }
    }

    pub(super) fn viewport(&self) -> &Viewport {
        &self.viewport
    }

    pub(super) fn pan(&mut self, right: i32, down: i32) {
        let [across, along] = [self.viewport.width(), self.viewport.height()]
            .map(|side| side.div_ceil(PANS_PER_SCREEN) as i32);
        self.look(self.viewport.panned(right * across, down * along));
    }

    pub(super) fn zoom(&mut self, steps: i16) {
        if self.viewport.zoom().saturating_add(steps) <= CLOSEST_ZOOM {
            self.look(self.viewport.zoomed(steps));
        }
    }

    /// Zooms, and keeps the same cell under a pixel.
    pub(super) fn zoom_at(&mut self, steps: i16, [column, row]: [u32; 2]) {
        let (x, y) = self.viewport.cell_at(column, row);
        self.zoom(steps);
        let (dx, dy) = self.viewport.at(0, 0).cell_at(column, row);
        self.look(self.viewport.at(x - dx, y - dy));
    }

    /// Puts `cell` in the middle, if it does not show.
    pub(super) fn show(&mut self, cell: Point) {
        if self.pixel_of(cell).is_none() {
            self.look(self.viewport.centered_on(cell.x, cell.y));
        }
    }

    /// The first pixel of `cell`, if it shows and can be pointed at.
    pub(super) fn pixel_of(&self, cell: Point) -> Option<[u32; 2]> {
        let zoom = Some(self.viewport.zoom()).filter(|&zoom| zoom >= EDITING_ZOOM)?;
        let (left, top) = self.viewport.cell_at(0, 0);
        let pixel = |cell: i64, first, pixels: u32| {
            let cells = u32::try_from(Coordinate::from(cell) - first).ok()?;
            cells.checked_mul(1 << zoom).filter(|&pixel| pixel < pixels)
        };
        Some([
            pixel(cell.x, left, self.viewport.width())?,
            pixel(cell.y, top, self.viewport.height())?,
        ])
    }

    /// Stops fitting the pattern, so that the view stays where it is.
    pub(super) fn hold(&mut self) {
        self.framing = Framing::Manual;
    }

    fn look(&mut self, viewport: Viewport) {
        self.viewport = viewport;
        self.framing = Framing::Manual;
    }

    pub(super) fn fit(&mut self) {
        self.framing = Framing::Refit;
    }

    pub(super) fn resize(&mut self, width: u32, height: u32) {
        if (width, height) != (self.viewport.width(), self.viewport.height()) {
            self.viewport = self.viewport.resized(width, height);
        }
    }

    /// Does any fitting that is due.
    pub(super) fn frame(&mut self, shown: &Snapshot) {
        let before = std::mem::replace(&mut self.generation, shown.pattern.generation());
        let must_fit = match self.framing {
            Framing::Refit => true,
            Framing::Fitted => !self.shows_all(shown),
            Framing::Manual => return,
        };
        self.framing = Framing::Fitted;
        if must_fit || self.generation < before {
            // A finite grid is shown whole, so that the view never has to move.
            let rule = shown.pattern.rule();
            let grid = rule.bounds().filter(|_| rule.is_finite()).map(Into::into);
            let Some(subject) = grid.or_else(|| shown.bounds.clone()) else { return };
            let fitted = self.viewport.fitted(subject);
            let fitted = fitted.zoomed(CLOSEST_FIT.saturating_sub(fitted.zoom()).min(0));
            if must_fit || fitted.zoom() > self.viewport.zoom() {
                self.viewport = fitted;
            }
        }
    }

    fn shows_all(&self, shown: &Snapshot) -> bool {
        self.viewport.bounds().zip(shown.bounds.as_ref()).is_none_or(|(view, cells)| {
            (view.x <= cells.x && cells.right() <= view.right())
                && (view.y <= cells.y && cells.bottom() <= view.bottom())
        })
    }
}
