//! The terminal viewer's camera: which part of the plane is visible, and how that follows the
//! pattern. At zoom `z`, a cell is 2^`z` pixels wide. Each character position of the terminal shows
//! two pixels, one above the other.

use sparselife::render::Viewport;
use sparselife::{Coordinate, Count, Point};

use crate::editing::Snapshot;

/// The lowest zoom at which cells can be edited. At this zoom and above, each cell covers whole
/// characters, so the mouse or the cursor can select it.
pub(super) const MIN_EDITING_ZOOM: i16 = 1;

/// The highest zoom. Beyond this, a few cells would fill the screen.
const MAX_ZOOM: i16 = 4;

/// The highest zoom that automatic fitting chooses for a small pattern.
const MAX_FIT_ZOOM: i16 = 1;

/// The number of key presses that pan by one full screen.
const PANS_PER_SCREEN: u32 = 8;

/// The visible part of the plane, which either fits the pattern automatically or is moved by the
/// user.
pub(super) struct Camera {
    viewport: Viewport,
    fit_mode: FitMode,
    /// The generation at the last call of [`update_view`](Self::update_view), which is used to
    /// detect that the user has gone back to an earlier generation.
    generation: Count,
}

/// Whether the camera follows the pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FitMode {
    /// The view will be fitted to the pattern before the next frame.
    Refit,
    /// The view is fitted again when the pattern extends beyond it, or when going back to an
    /// earlier generation makes the pattern small enough for a closer zoom.
    Fitted,
    /// The view stays where the user put it.
    Manual,
}

impl Camera {
    pub(super) fn new() -> Self {
        Self { viewport: Viewport::new(0, 0), fit_mode: FitMode::Refit, generation: Count::ZERO }
    }

    pub(super) fn viewport(&self) -> &Viewport {
        &self.viewport
    }

    /// Moves the view right and down by the given numbers of key presses.
    pub(super) fn pan(&mut self, right: i32, down: i32) {
        let [step_x, step_y] = [self.viewport.width(), self.viewport.height()]
            .map(|side| side.div_ceil(PANS_PER_SCREEN) as i32);
        self.set_manual_view(self.viewport.panned(right * step_x, down * step_y));
    }

    /// Zooms in by `steps` doublings, or out if `steps` is negative. Does nothing if the result
    /// would exceed [`MAX_ZOOM`].
    pub(super) fn zoom(&mut self, steps: i16) {
        if self.viewport.zoom().saturating_add(steps) <= MAX_ZOOM {
            self.set_manual_view(self.viewport.zoomed(steps));
        }
    }

    /// Zooms by `steps` doublings while keeping the same cell under the given pixel.
    pub(super) fn zoom_at(&mut self, steps: i16, [column, row]: [u32; 2]) {
        let (x, y) = self.viewport.cell_at(column, row);
        self.zoom(steps);
        // At the new zoom, the pixel is (`dx`, `dy`) cells from the top left of the view.
        let (dx, dy) = self.viewport.at(0, 0).cell_at(column, row);
        self.set_manual_view(self.viewport.at(x - dx, y - dy));
    }

    /// Centers the view on `cell`, unless that cell is already visible.
    pub(super) fn scroll_to(&mut self, cell: Point) {
        if self.pixel_of(cell).is_none() {
            self.set_manual_view(self.viewport.centered_on(cell.x, cell.y));
        }
    }

    /// Returns the top left pixel of `cell`, or `None` if the cell is out of view or the zoom is
    /// too low for editing.
    pub(super) fn pixel_of(&self, cell: Point) -> Option<[u32; 2]> {
        let zoom = self.viewport.zoom();
        if zoom < MIN_EDITING_ZOOM {
            return None;
        }
        let (left, top) = self.viewport.cell_at(0, 0);
        let along_axis = |cell: i64, first_visible, view_pixels: u32| {
            let offset = u32::try_from(Coordinate::from(cell) - first_visible).ok()?;
            offset.checked_mul(1 << zoom).filter(|&pixel| pixel < view_pixels)
        };
        Some([
            along_axis(cell.x, left, self.viewport.width())?,
            along_axis(cell.y, top, self.viewport.height())?,
        ])
    }

    /// Stops fitting the pattern, so that the view stays where it is.
    pub(super) fn stop_fitting(&mut self) {
        self.fit_mode = FitMode::Manual;
    }

    /// Sets the view, and stops fitting the pattern.
    fn set_manual_view(&mut self, viewport: Viewport) {
        self.viewport = viewport;
        self.fit_mode = FitMode::Manual;
    }

    /// Fits the view to the pattern before the next frame, and keeps it fitted.
    pub(super) fn fit(&mut self) {
        self.fit_mode = FitMode::Refit;
    }

    pub(super) fn resize(&mut self, width: u32, height: u32) {
        if (width, height) != (self.viewport.width(), self.viewport.height()) {
            self.viewport = self.viewport.resized(width, height);
        }
    }

    /// Fits the view to the pattern in `snapshot`, if the current [`FitMode`] calls for that.
    pub(super) fn update_view(&mut self, snapshot: &Snapshot) {
        let previous_generation =
            std::mem::replace(&mut self.generation, snapshot.pattern.generation());
        let must_fit = match self.fit_mode {
            FitMode::Refit => true,
            FitMode::Fitted => !self.shows_all(snapshot),
            FitMode::Manual => return,
        };
        self.fit_mode = FitMode::Fitted;
        if must_fit || self.generation < previous_generation {
            // A finite grid is shown whole, so that the view never has to move.
            let rule = snapshot.pattern.rule();
            let grid = rule.bounds().filter(|_| rule.is_finite()).map(Into::into);
            let Some(area) = grid.or_else(|| snapshot.bounds.clone()) else { return };
            let fitted = self.viewport.fitted(area);
            // If the fitted zoom exceeds `MAX_FIT_ZOOM`, zoom out to `MAX_FIT_ZOOM`.
            let fitted = fitted.zoomed(MAX_FIT_ZOOM.saturating_sub(fitted.zoom()).min(0));
            if must_fit || fitted.zoom() > self.viewport.zoom() {
                self.viewport = fitted;
            }
        }
    }

    /// Returns whether the pattern's whole bounding box is in view.
    fn shows_all(&self, snapshot: &Snapshot) -> bool {
        self.viewport.bounds().zip(snapshot.bounds.as_ref()).is_none_or(|(view, cells)| {
            (view.x <= cells.x && cells.right() <= view.right())
                && (view.y <= cells.y && cells.bottom() <= view.bottom())
        })
    }
}
