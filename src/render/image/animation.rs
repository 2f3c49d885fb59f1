//! Animated GIFs.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use num_bigint::BigInt;

use super::canvas::ROOM;
use super::{Canvas, body, inks};
use crate::base::{
    Bounds, Budget, Coordinate, Count, Error, ErrorKind, IntoCount, Meter, Rect, Result,
    out_of_memory,
};
use crate::pattern::Pattern;
use crate::render::Viewport;
use crate::universe::Universe;

/// The least that a frame counts against the limit, since its bounds are held until all are known.
const LEAST_FRAME_PIXELS: u64 = 1024;

/// Draws a run as a GIF that loops.
///
/// The pattern is run twice: once to find a view that holds every frame, and once to draw them.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::render::Animation;
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut gif = Vec::new();
/// Animation::new(32).follow(true).write_gif(&glider, &mut gif)?;
/// assert!(gif.starts_with(b"GIF89a"));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Animation {
    frames: u32,
    step: Count,
    follow: bool,
    /// Cells right and down, and the generations that they take.
    velocity: Option<([i64; 2], u64)>,
    frame_time: Duration,
    canvas: Canvas,
    budget: Budget,
}

impl Animation {
    /// So many frames, one generation and a tenth of a second apart, seen from one place. The first
    /// is the pattern as it is.
    pub fn new(frames: u32) -> Self {
        Self {
            frames,
            step: 1u32.into(),
            follow: false,
            velocity: None,
            frame_time: Duration::from_millis(100),
            canvas: Canvas::new(),
            budget: Budget::new(),
        }
    }

    /// Advances so many generations between frames.
    #[must_use]
    pub fn step(self, generations: impl IntoCount) -> Self {
        Self { step: generations.into(), ..self }
    }

    /// Whether the view travels with the pattern, at its average velocity.
    #[must_use]
    pub fn follow(self, follow: bool) -> Self {
        Self { follow, ..self }
    }

    /// Moves the view `dx` cells right and `dy` down in every `period` generations, in place of
    /// [`follow`](Self::follow). With a [region](Canvas::region), which is where the view starts,
    /// it can keep to the head of a puffer.
    #[must_use]
    pub fn velocity(self, dx: i64, dy: i64, period: u64) -> Self {
        Self { velocity: Some(([dx, dy], period)), ..self }
    }

    /// Shows each frame this long, to the nearest hundredth of a second.
    #[must_use]
    pub fn frame_time(self, frame_time: Duration) -> Self {
        Self { frame_time, ..self }
    }

    /// Draws each frame as this canvas would. With no size or zoom, many frames are made small
    /// enough for the limit on pixels.
    #[must_use]
    pub fn canvas(self, canvas: Canvas) -> Self {
        Self { canvas, ..self }
    }

    /// Runs and draws under this budget, in place of the canvas's. A timeout covers the whole animation.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Saves the GIF. The file is replaced whole or not at all.
    ///
    /// # Errors
    /// As [`Animation::write_gif`].
    pub fn save_gif(&self, pattern: &Pattern, path: impl AsRef<Path>) -> Result<()> {
        crate::format::io::write_file(path.as_ref(), |output| self.write_gif(pattern, output))
    }

    /// Writes the GIF.
    ///
    /// # Errors
    /// If all the frames together pass [`Limit::Pixels`](crate::Limit::Pixels), with each
    /// counting as at least 1,024, or if the budget runs out or `output` fails. A GIF also needs at
    /// least one frame, sides below 65,536 pixels, and a frame time from 0.01 to 655 seconds.
    /// A velocity needs a period of at least 1.
    pub fn write_gif(&self, pattern: &Pattern, output: impl Write) -> Result<()> {
        let delay = u16::try_from((self.frame_time.as_millis() + 5) / 10).unwrap_or(0);
        if delay == 0 || self.frames == 0 {
            let cause = "a GIF needs at least one frame, shown for 0.01 to 655 seconds";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        if matches!(self.velocity, Some((_, 0))) {
            return Err(Error::new(ErrorKind::Invalid, "a velocity needs a period of at least 1"));
        }
        let budget = self.budget.started();
        let (viewport, travel) = self.plan(pattern, &budget)?;
        let (width, height) = self.canvas.size_around(&viewport);
        let [Ok(width), Ok(height)] = [width, height].map(u16::try_from) else {
            return Err(Error::new(ErrorKind::Unsupported, "a GIF's sides end at 65535 pixels"));
        };
        // A frame is also held compressed, which at worst takes a byte and a half for each pixel.
        let held = 3 * u64::from(width) * u64::from(height);
        let budget = budget.beside(held);
        Meter::new(&budget).need_room_for(0)?;
        let palette = inks::palette(&pattern.rule(), self.canvas.theme);
        let mut picture = self.canvas.blank_in(palette.clone(), width.into(), height.into())?;
        let mut encoder =
            gif::Encoder::new(output, width, height, palette.as_flattened()).map_err(from_gif)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(from_gif)?;
        let mut universe = self.start(pattern, &budget)?;
        let (x, y) = viewport.cell_at(0, 0);
        for frame in 0..self.frames {
            if frame > 0 {
                universe.advance_to(&(&universe.generation() + &self.step))?;
            }
            let budget = budget.clone().beside(held + universe.memory_usage());
            let (mut meter, [dx, dy]) = (Meter::new(&budget), travel.by(frame));
            let viewport = viewport.at(&x + &dx, &y + &dy);
            let cells = viewport.cells_shown(&universe, &meter)?;
            self.canvas.paint(&cells, &viewport, &mut picture, &mut meter)?;
            let buffer = picture.inks.as_slice().into();
            let frame = gif::Frame { width, height, delay, buffer, ..Default::default() };
            encoder.write_frame(&frame).map_err(from_gif)?;
        }
        Ok(encoder.into_inner().map_err(from_gif)?.flush()?)
    }

    fn start(&self, pattern: &Pattern, budget: &Budget) -> Result<Universe> {
        Universe::builder().limits(self.canvas.limits.clone()).budget(budget.clone()).build(pattern)
    }

    /// The first frame's viewport, and how it moves.
    fn plan(&self, pattern: &Pattern, budget: &Budget) -> Result<(Viewport, Travel)> {
        let last = pattern.generation() + self.step.clone() * (self.frames - 1).into();
        // No frame is smaller than that of one cell, so a hopeless run need not start.
        self.frame(Some(Rect::from_corners((0, 0), (0, 0)).into()), &last)?;

        let follows = self.follow && self.velocity.is_none();
        // The frame after the last is where a ship must be for the loop to close.
        let extents = self.extents(pattern, u64::from(self.frames) + u64::from(follows), budget)?;
        let travel = match (self.velocity, &extents[0], &extents[extents.len() - 1]) {
            (Some((cells, period)), ..) => Travel {
                cells: cells.map(|cells| BigInt::from(self.step.0.clone()) * cells),
                frames: period,
            },
            (None, Some(first), Some(last)) if follows => Travel {
                cells: [
                    (&last.x.0 + last.right().0 - &first.x.0 - first.right().0) / 2,
                    (&last.y.0 + last.bottom().0 - &first.y.0 - first.bottom().0) / 2,
                ],
                frames: self.frames.into(),
            },
            _ => Travel { cells: Default::default(), frames: 1 },
        };
        let seen = (0..self.frames).zip(extents).filter_map(|(frame, extent)| {
            let ([dx, dy], extent) = (travel.by(frame), extent?);
            Some(Bounds { x: extent.x - dx, y: extent.y - dy, ..extent })
        });
        Ok((self.frame(seen.reduce(hull), &last)?, travel))
    }

    /// What each of so many frames must show.
    fn extents(
        &self,
        pattern: &Pattern,
        frames: u64,
        budget: &Budget,
    ) -> Result<Vec<Option<Bounds>>> {
        let mut universe = self.start(pattern, budget)?;
        let (mut extents, mut held, mut has_body) = (Vec::new(), 0, false);
        for frame in 0..frames {
            if frame > 0 {
                universe.count_against_cap(held)?;
                universe.advance_to(&(&universe.generation() + &self.step))?;
            }
            let mut body = None;
            if self.canvas.ignores_ships {
                let budget = budget.clone().beside(held + universe.memory_usage());
                let mut meter = Meter::new(&budget);
                body = body::bounds(&universe.snapshot(None, &meter)?, &mut meter)?;
            }
            // Frames with only ships that are leaving count only if all are like that.
            if body.is_some() && !std::mem::replace(&mut has_body, true) {
                extents.fill(None);
            }
            let extent = if has_body { body } else { universe.occupied_bounds() };
            held += extent.as_ref().map_or(0, Bounds::bytes);
            extents.try_reserve(1).map_err(out_of_memory)?;
            extents.push(extent);
        }
        Ok(extents)
    }

    /// The view of `subject`, in a run that ends at generation `last`. Unless its size is given, it
    /// shrinks until all the frames fit the limit.
    fn frame(&self, subject: Option<Bounds>, last: &Count) -> Result<Viewport> {
        let within = |room: u32| {
            let viewport = self.canvas.frame_cells(subject.clone(), last, room)?;
            let (width, height) = self.canvas.size_around(&viewport);
            let pixels = u64::from(width) * u64::from(height);
            let all = pixels.max(LEAST_FRAME_PIXELS).saturating_mul(self.frames.into());
            self.canvas.check_pixels(all).map(|()| viewport)
        };
        (1..=ROOM.ilog2())
            .fold(within(ROOM), |found, halvings| found.or_else(|_| within(ROOM >> halvings)))
    }
}

/// The view moves so many cells, right and down, in so many frames.
struct Travel {
    cells: [BigInt; 2],
    frames: u64,
}

impl Travel {
    /// How far the view has come by `frame`.
    fn by(&self, frame: u32) -> [Coordinate; 2] {
        self.cells.each_ref().map(|cells| Coordinate(cells * frame / self.frames))
    }
}

fn hull(a: Bounds, b: Bounds) -> Bounds {
    let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let side =
        |first: &Coordinate, last: Coordinate| Count((last.0 - &first.0 + 1u8).into_parts().1);
    Bounds { width: side(&x, right), height: side(&y, bottom), x, y }
}

fn from_gif(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        error => io::Error::other(error).into(),
    }
}
