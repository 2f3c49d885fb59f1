//! Animated GIFs.

mod period;
mod plan;
mod view;
mod writer;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use plan::Plan;
use writer::GifWriter;

use super::{Canvas, inks};
use crate::base::{Budget, Count, Error, ErrorKind, IntoCount, Meter, Result};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// Draws a run as a GIF that loops. [`Animation::default`] picks the number of frames.
///
/// The pattern is run twice: once to find a view that holds every frame, and once to draw them. A
/// [region](Canvas::region) that does not follow the pattern needs only the second run. Each frame of
/// the file holds only what has changed since the one before.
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
    /// `None` if they are to close the loop.
    frames: Option<u32>,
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
        Self { frames: Some(frames), ..Self::default() }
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
        if delay == 0 || self.frames == Some(0) {
            let cause = "a GIF needs at least one frame, shown for 0.01 to 655 seconds";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        if matches!(self.velocity, Some((_, 0))) {
            return Err(Error::new(ErrorKind::Invalid, "a velocity needs a period of at least 1"));
        }
        let budget = self.budget.started();
        let Plan { frames, view } = self.plan(pattern, &budget)?;
        let (width, height) = self.canvas.size_around(&view.first);
        let [Ok(width), Ok(height)] = [width, height].map(u16::try_from) else {
            return Err(Error::new(ErrorKind::Unsupported, "a GIF's sides end at 65535 pixels"));
        };
        let held = (1 + writer::BYTES_PER_PIXEL) * u64::from(width) * u64::from(height);
        let budget = budget.beside(held);
        Meter::new(&budget).need_room_for(0)?;
        let palette = inks::palette(&pattern.rule(), self.canvas.theme);
        let mut gif = GifWriter::new(output, width, height, &palette, delay)?;
        let mut picture = self.canvas.blank_in(palette, width.into(), height.into())?;
        let cells = view.cells_that_matter(pattern, frames.end, &self.step, &budget)?;
        let mut universe = self.start(&cells, &budget)?;
        for frame in frames {
            universe.advance_to(self.generation_of(frame, pattern))?;
            let budget = budget.clone().beside(held + universe.memory_usage());
            let mut meter = Meter::new(&budget);
            let viewport = view.at(frame);
            let cells = viewport.cells_shown(&universe, &meter)?;
            self.canvas.paint(&cells, &viewport, &mut picture, &mut meter)?;
            gif.add_frame(&picture.inks)?;
        }
        gif.finish()
    }

    fn start(&self, pattern: &Pattern, budget: &Budget) -> Result<Universe> {
        Universe::builder().limits(self.canvas.limits.clone()).budget(budget.clone()).build(pattern)
    }

    /// The generation that `frame` shows, where frame 0 is `pattern` as it is.
    fn generation_of(&self, frame: u32, pattern: &Pattern) -> Count {
        pattern.generation() + self.step.clone() * frame.into()
    }
}

impl Default for Animation {
    /// As [`Animation::new`], with as many frames as close the loop, or 100 if no such number is found.
    ///
    /// The loop closes when the pattern is back as it began. A spaceship is back only in a view that
    /// travels with it, and then it flies on until the ruling of the paper is back too. Under a
    /// [region](Canvas::region), or where [ships are ignored](Canvas::ignore_ships), only the cells that
    /// show must repeat, unless the view [follows](Self::follow) the pattern. A gun's loop then starts
    /// a whole number of periods later, when its stream has crossed the view.
    ///
    /// The search is short. It finds loops of up to 1,000 frames, and fewer as the cells grow many.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::render::Animation;
    ///
    /// let pulsar = Pattern::open("patterns/pulsar.rle")?;
    /// let (mut one_period, mut three_frames) = (Vec::new(), Vec::new());
    /// Animation::default().write_gif(&pulsar, &mut one_period)?;
    /// Animation::new(3).write_gif(&pulsar, &mut three_frames)?;
    /// assert_eq!(one_period, three_frames);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    fn default() -> Self {
        Self {
            frames: None,
            step: 1u32.into(),
            follow: false,
            velocity: None,
            frame_time: Duration::from_millis(100),
            canvas: Canvas::new(),
            budget: Budget::new(),
        }
    }
}
