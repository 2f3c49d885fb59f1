//! A captured map.

use std::ops::Range;

use super::Canvas;
use super::cells::RULED_ZOOM;
use super::picture::Picture;
use super::theme::{GROUND, HUES, Ink, OPEN, OPEN_BY_WALL, REGION, WALL};
use crate::base::{Rect, Result};
use crate::capture::{Capture, Mark, Region};
use crate::render::Viewport;

/// In pixels.
const LONG_WALL: u128 = 16;

pub(super) fn draw(capture: &Capture, canvas: &Canvas) -> Result<Picture> {
    let (before, limits) = (capture.before(), &canvas.limits);
    let mut walls = before.rects_with(Mark::X, limits)?;
    let open = capture.map().rects_with(Mark::O, limits)?;
    let regions = capture.regions()?;
    let detail = match before.background() {
        Mark::O => Rect::around(walls.iter().copied()),
        Mark::X => Rect::around(open.iter().copied().chain(regions.iter().map(Region::bounds))),
    };
    let longer_side = |rect: Rect| rect.width().max(rect.height());
    let bounds = before.bounds();
    let is_lost = |detail: &Rect| longer_side(bounds) > (4 * longer_side(*detail)).max(256);
    let viewport = canvas.frame(Some(detail.filter(is_lost).unwrap_or(bounds).into()))?;

    let picture = canvas.blank(viewport.width(), viewport.height())?;
    let mut painter = Painter { origin: origin(&viewport), zoom: viewport.zoom(), picture };
    painter.paint(&open, |_| OPEN);
    for (region, hue) in regions.iter().zip((0..HUES).cycle()) {
        painter.paint(region.rects(), |_| REGION + hue);
    }
    // A pixel that a wall shares with something else takes a darker shade of that.
    painter.paint(&walls, |ink| match ink {
        GROUND => WALL,
        OPEN => OPEN_BY_WALL,
        _ if (REGION..REGION + HUES).contains(&ink) => ink + HUES,
        _ => ink,
    });
    // Long walls are drawn as lines however thin they are, but never hide a whole region.
    let in_pixels = |cells: u128| cells >> viewport.zoom().min(0).unsigned_abs().min(127);
    walls.retain(|&wall| in_pixels(longer_side(wall)) >= LONG_WALL);
    painter.paint(&walls, |_| WALL);
    for (region, hue) in regions.iter().zip((0..HUES).cycle()) {
        if region.rects().iter().all(|rect| in_pixels(rect.width().min(rect.height())) < 3) {
            painter
                .paint(region.rects(), |ink| if ink == WALL { REGION + HUES + hue } else { ink });
        }
    }
    painter.rule();
    Ok(painter.picture)
}

/// The first cell, or `None` if the zoom is so far out that it is beyond `i128`.
fn origin(viewport: &Viewport) -> [Option<i128>; 2] {
    let (x, y) = viewport.cell_at(0, 0);
    [x, y].map(|start| i128::try_from(start).ok().filter(|start| *start > i128::MIN / 2))
}

struct Painter {
    origin: [Option<i128>; 2],
    zoom: i16,
    picture: Picture,
}

impl Painter {
    /// The pixels along one axis that show any of the cells from `first` to `last`.
    fn span(&self, axis: usize, first: i64, last: i64) -> Range<usize> {
        let pixels = [self.picture.width(), self.picture.height()][axis];
        let Some(origin) = self.origin[axis] else {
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

    fn paint(&mut self, rects: &[Rect], mix: impl Fn(Ink) -> Ink) {
        let (width, mut previous) = (self.picture.width() as usize, None);
        for rect in rects {
            let columns = self.span(0, rect.left(), rect.right());
            let spans = (columns, self.span(1, rect.top(), rect.bottom()));
            if previous.as_ref() != Some(&spans) {
                for row in spans.1.clone() {
                    let inks = &mut self.picture.inks[row * width..][spans.0.clone()];
                    inks.iter_mut().for_each(|ink| *ink = mix(*ink));
                }
                previous = Some(spans);
            }
        }
    }

    /// Draws a line between cells, if there is room.
    fn rule(&mut self) {
        if self.zoom < RULED_ZOOM {
            return;
        }
        let is_line = |pixel: u64| pixel.is_multiple_of(1 << self.zoom.min(32));
        for (y, row) in (0..).zip(self.picture.rows_mut()) {
            for (_, ink) in (0..).zip(row).filter(|&(x, _)| is_line(x) || is_line(y)) {
                *ink = GROUND;
            }
        }
    }
}
