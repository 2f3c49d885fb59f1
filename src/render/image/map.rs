//! Draws a *map*, a rectangle of walls (X) and open cells (O), with its captured regions in several
//! colors. Such a *region* is a group of O cells that walls enclose, and that the capture has
//! turned to X. See [`capture`](crate::capture).

use std::ops::Range;

use super::Canvas;
use super::cells::MIN_GRID_LINE_ZOOM;
use super::picture::Picture;
use super::theme::{BACKGROUND, ColorIndex, FIRST_REGION, HUE_COUNT, OPEN, OPEN_BY_WALL, WALL};
use crate::base::{Rect, Result};
use crate::capture::{Capture, Mark, Region};
use crate::render::Viewport;

/// A wall that is at least this many pixels long is drawn as a solid line, however thin it is.
const LONG_WALL_PIXELS: u128 = 16;

/// A rectangle of a region is thin if it is less than this many pixels across.
const THIN_REGION_PIXELS: u128 = 3;

/// A map's *detail* is the bounding box of the cells that differ from its background, which is the
/// mark (X or O) that a cell has by default. The picture is fitted to the detail if the map is more
/// than this many cells long, and more than [`BOX_TO_DETAIL_RATIO`] times as long as the detail.
/// Otherwise it is fitted to the whole map.
const LARGE_BOX_SIDE: u128 = 256;
const BOX_TO_DETAIL_RATIO: u128 = 4;

/// Implements [`Canvas::draw_capture`].
pub(super) fn draw(capture: &Capture, canvas: &Canvas) -> Result<Picture> {
    let before = capture.before();
    let limits = &canvas.limits;
    let mut walls = before.rects_with(Mark::X, limits)?;
    let open = capture.map().rects_with(Mark::O, limits)?;
    let regions = capture.regions()?;
    let detail = match before.background() {
        Mark::O => Rect::bounding_box_of(walls.iter().copied()),
        Mark::X => {
            Rect::bounding_box_of(open.iter().copied().chain(regions.iter().map(Region::bounds)))
        }
    };
    let longer_side = |rect: Rect| rect.width().max(rect.height());
    let bounds = before.bounds();
    let is_small_part = |detail: &Rect| {
        longer_side(bounds) > (BOX_TO_DETAIL_RATIO * longer_side(*detail)).max(LARGE_BOX_SIDE)
    };
    let viewport =
        canvas.fit_viewport(Some(detail.filter(is_small_part).unwrap_or(bounds).into()))?;

    let picture = canvas.blank(viewport.width(), viewport.height())?;
    let mut painter = MapPainter { origin: origin(&viewport), zoom: viewport.zoom(), picture };
    painter.paint(&open, |_| OPEN);
    for (region, hue) in regions.iter().zip((0..HUE_COUNT).cycle()) {
        painter.paint(region.rects(), |_| FIRST_REGION + hue);
    }
    // A pixel that covers both a wall and something else gets a darker shade of that other color.
    painter.paint(&walls, |color| match color {
        BACKGROUND => WALL,
        OPEN => OPEN_BY_WALL,
        _ if (FIRST_REGION..FIRST_REGION + HUE_COUNT).contains(&color) => color + HUE_COUNT,
        _ => color,
    });
    // Returns a length in pixels when zoomed out. When zoomed in, each cell counts as one.
    let in_pixels = |cells: u128| cells >> viewport.zoom().min(0).unsigned_abs().min(127);
    // Redraw long walls as solid lines. Then restore each thin region that those lines could hide
    // completely.
    walls.retain(|&wall| in_pixels(longer_side(wall)) >= LONG_WALL_PIXELS);
    painter.paint(&walls, |_| WALL);
    let is_thin = |rect: &Rect| in_pixels(rect.width().min(rect.height())) < THIN_REGION_PIXELS;
    for (region, hue) in regions.iter().zip((0..HUE_COUNT).cycle()) {
        if region.rects().iter().all(is_thin) {
            painter.paint(region.rects(), |color| {
                if color == WALL { FIRST_REGION + HUE_COUNT + hue } else { color }
            });
        }
    }
    painter.draw_grid_lines();
    Ok(painter.picture)
}

/// Returns the x and y of the viewport's top-left cell. A coordinate is `None` if the zoom is so
/// far out that arithmetic on it could overflow `i128`.
fn origin(viewport: &Viewport) -> [Option<i128>; 2] {
    let (x, y) = viewport.cell_at(0, 0);
    [x, y].map(|start| i128::try_from(start).ok().filter(|start| *start > i128::MIN / 2))
}

/// Fills rectangles of cells in a picture.
struct MapPainter {
    /// The result of [`origin`] for the picture's viewport.
    origin: [Option<i128>; 2],
    /// A cell is 2^`zoom` pixels wide. Shifts by it are capped so that they cannot overflow.
    zoom: i16,
    picture: Picture,
}

impl MapPainter {
    /// Returns the pixels along one axis (0 is x, 1 is y) that cover any of the cells
    /// `first..=last`.
    fn span(&self, axis: usize, first: i64, last: i64) -> Range<usize> {
        let pixels = [self.picture.width(), self.picture.height()][axis];
        let Some(origin) = self.origin[axis] else {
            // At such a far zoom, the whole map is within the middle pixel.
            return pixels as usize / 2..pixels as usize / 2 + 1;
        };
        let (first, last) = (i128::from(first) - origin, i128::from(last) - origin);
        let (start, end) = if self.zoom >= 0 {
            (first << self.zoom.min(32), (last + 1) << self.zoom.min(32))
        } else {
            let scale = self.zoom.unsigned_abs().min(127);
            (first >> scale, (last >> scale) + 1)
        };
        start.clamp(0, pixels.into()) as usize..end.clamp(0, pixels.into()) as usize
    }

    /// Replaces the color of every pixel that overlaps one of `rects` with `mix` of that color.
    fn paint(&mut self, rects: &[Rect], mix: impl Fn(ColorIndex) -> ColorIndex) {
        let width = self.picture.width() as usize;
        // When zoomed out, consecutive rectangles often cover the same pixels. Those are skipped.
        let mut previous = None;
        for rect in rects {
            let columns = self.span(0, rect.left(), rect.right());
            let spans = (columns, self.span(1, rect.top(), rect.bottom()));
            if previous.as_ref() != Some(&spans) {
                let (columns, rows) = &spans;
                for row in rows.clone() {
                    let pixels = &mut self.picture.indexes[row * width..][columns.clone()];
                    for color in pixels {
                        *color = mix(*color);
                    }
                }
                previous = Some(spans);
            }
        }
    }

    /// Draws grid lines between the cells, if the cells are large enough.
    fn draw_grid_lines(&mut self) {
        if self.zoom < MIN_GRID_LINE_ZOOM {
            return;
        }
        let is_line = |pixel: u64| pixel.is_multiple_of(1 << self.zoom.min(32));
        for (y, row) in (0..).zip(self.picture.rows_mut()) {
            for (_, color) in (0..).zip(row).filter(|&(x, _)| is_line(x) || is_line(y)) {
                *color = BACKGROUND;
            }
        }
    }
}
