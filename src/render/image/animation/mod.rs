//! Defines [`Animation`], which draws a run as a looping GIF.
//!
//! `plan` chooses the frames and the view, and `period` helps it to find a seamless loop. `view`
//! describes how the view moves, and `writer` encodes the GIF.

mod period;
mod plan;
mod view;
mod writer;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use plan::AnimationPlan;
use writer::GifWriter;

use super::{Canvas, coloring};
use crate::base::{Budget, Count, Error, ErrorKind, IntoCount, Meter, Result};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// Draws a run as a GIF that loops. [`Animation::default`] picks the number of frames.
///
/// The pattern is run twice: once to find a view that contains every frame, and once to draw the
/// frames. With a [region](Canvas::region), the first run is needed only if the view follows the
/// pattern. Picking the number of frames takes extra runs. Each frame of the file stores only what
/// has changed since the previous frame.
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
    /// The number of frames, or `None` to choose a number that makes a seamless loop.
    frames: Option<u32>,
    /// The number of generations between frames.
    step: Count,
    follow: bool,
    /// The view's velocity, as `([dx, dy], period)`: it moves `dx` and `dy` cells in `period`
    /// generations.
    velocity: Option<([i64; 2], u64)>,
    frame_time: Duration,
    canvas: Canvas,
    budget: Budget,
}

impl Animation {
    /// Creates an animation of `frames` frames, one generation and a tenth of a second apart, with
    /// a fixed view. The first frame shows the pattern as given.
    pub fn new(frames: u32) -> Self {
        Self { frames: Some(frames), ..Self::default() }
    }

    /// Sets the number of generations between frames.
    #[must_use]
    pub fn step(self, generations: impl IntoCount) -> Self {
        Self { step: generations.into(), ..self }
    }

    /// Sets whether the view moves with the pattern, at the pattern's average velocity.
    #[must_use]
    pub fn follow(self, follow: bool) -> Self {
        Self { follow, ..self }
    }

    /// Moves the view `dx` cells right and `dy` cells down every `period` generations. This
    /// overrides [`follow`](Self::follow). Combined with a [region](Canvas::region), which sets
    /// where the view starts, it can track the head of a puffer.
    #[must_use]
    pub fn velocity(self, dx: i64, dy: i64, period: u64) -> Self {
        Self { velocity: Some(([dx, dy], period)), ..self }
    }

    /// Sets how long each frame is shown, rounded to the nearest hundredth of a second.
    #[must_use]
    pub fn frame_time(self, frame_time: Duration) -> Self {
        Self { frame_time, ..self }
    }

    /// Draws each frame with this canvas's options. If the canvas has no size or zoom, the frames
    /// shrink until all of them together fit the pixel limit.
    #[must_use]
    pub fn canvas(self, canvas: Canvas) -> Self {
        Self { canvas, ..self }
    }

    /// Sets the budget for running and drawing, which replaces the canvas's budget. A timeout
    /// applies to the whole animation.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Saves the GIF. The file is replaced whole or not at all.
    ///
    /// # Errors
    /// The same as for [`Animation::write_gif`].
    pub fn save_gif(&self, pattern: &Pattern, path: impl AsRef<Path>) -> Result<()> {
        crate::format::io::write_file(path.as_ref(), |output| self.write_gif(pattern, output))
    }

    /// Writes the GIF.
    ///
    /// # Errors
    /// If all the frames together exceed [`Limit::Pixels`](crate::Limit::Pixels), where each frame
    /// counts as at least 1,024 pixels, or if the budget runs out or `output` fails. A GIF also
    /// needs at least one frame, sides below 65,536 pixels, and a frame time from 0.01 to 655
    /// seconds. A velocity needs a period of at least 1.
    pub fn write_gif(&self, pattern: &Pattern, output: impl Write) -> Result<()> {
        // GIF counts time in hundredths of a second. A time that is too long becomes 0 here, and so
        // is rejected below.
        let delay = u16::try_from((self.frame_time.as_millis() + 5) / 10).unwrap_or(0);
        if delay == 0 || self.frames == Some(0) {
            let cause = "a GIF needs at least one frame, shown for 0.01 to 655 seconds";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        if self.velocity.is_some_and(|(_, period)| period == 0) {
            return Err(Error::new(ErrorKind::Invalid, "a velocity needs a period of at least 1"));
        }
        let budget = self.budget.started();
        let AnimationPlan { frames, view } = self.plan(pattern, &budget)?;
        let (width, height) = self.canvas.picture_size(&view.first);
        let [Ok(width), Ok(height)] = [width, height].map(u16::try_from) else {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "a GIF can be at most 65535 pixels wide or high",
            ));
        };
        // The picture takes one byte per pixel, in addition to the writer's buffers. The budget
        // counts these as held memory, so requiring 0 more bytes checks that they fit.
        let held_bytes = (1 + writer::BYTES_PER_PIXEL) * u64::from(width) * u64::from(height);
        let budget = budget.with_held_memory(held_bytes);
        Meter::new(&budget).require_memory(0)?;
        let palette = coloring::palette(&pattern.rule(), self.canvas.theme);
        let mut gif = GifWriter::new(output, width, height, &palette, delay)?;
        let mut picture = self.canvas.blank_with_palette(palette, width.into(), height.into())?;
        let relevant = view.crop_to_relevant_cells(pattern, frames.end, &self.step, &budget)?;
        let mut universe = self.new_universe(&relevant, &budget)?;
        for frame in frames {
            universe.advance_to(self.generation_of(frame, pattern))?;
            let budget = budget.clone().with_held_memory(held_bytes + universe.memory_usage());
            let mut meter = Meter::new(&budget);
            let viewport = view.at(frame);
            let visible = viewport.visible_cells(&universe, &meter)?;
            self.canvas.paint(&visible, &viewport, &mut picture, &mut meter)?;
            gif.add_frame(&picture.indexes)?;
        }
        gif.finish()
    }

    /// Creates a universe that runs `pattern` under the canvas's limits and `budget`.
    fn new_universe(&self, pattern: &Pattern, budget: &Budget) -> Result<Universe> {
        Universe::builder().limits(self.canvas.limits.clone()).budget(budget.clone()).build(pattern)
    }

    /// Returns the generation that `frame` shows. Frame 0 shows `pattern` as given.
    fn generation_of(&self, frame: u32, pattern: &Pattern) -> Count {
        pattern.generation() + self.step.clone() * frame.into()
    }
}

impl Default for Animation {
    /// Like [`Animation::new`], but chooses the number of frames that makes a seamless loop, or 100
    /// if it finds none.
    ///
    /// A loop ends when the pattern is back in its starting state. A spaceship gets back only in a
    /// view that moves with it, and then the loop continues until the grid lines also line up
    /// again.
    ///
    /// With a [region](Canvas::region), or when [ships are ignored](Canvas::ignore_ships), only the
    /// visible cells must repeat, unless the view [follows](Self::follow) the pattern. A gun's loop
    /// then starts a whole number of periods later, once its stream has crossed the view.
    ///
    /// The search is short. It finds loops of up to 1,000 frames, and only shorter ones in patterns
    /// with many cells.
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
