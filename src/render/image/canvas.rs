//! Defines [`Canvas`], which holds the options for drawing pictures, and chooses each picture's
//! size, zoom and position.
//!
//! A picture's *subject* is the rectangle of cells that it must show. At a *zoom* of z, a cell is
//! 2^z pixels wide, so a higher zoom is closer and `i16::MIN` is the furthest.

use super::picture::Picture;
use super::theme::Color;
use super::{Theme, cells, coloring, counter, escaping_ships, map, plot};
use crate::base::{Bounds, Budget, Count, Error, ErrorKind, Limit, Limits, Meter, Rect, Result};
use crate::capture::Capture;
use crate::pattern::Pattern;
use crate::render::{PopulationCurve, Viewport};

/// The most pixels that the subject may take in each direction, excluding margins, when no size is
/// given.
pub(super) const MAX_SUBJECT_PIXELS: u32 = 1024;

/// The closest zoom that is chosen automatically, so that a small subject is not magnified too
/// much.
const MAX_AUTO_ZOOM: i16 = 5;

/// A side whose length has at most this many bits fits in one pixel at the furthest zoom.
const MAX_SIDE_BITS: u64 = i16::MIN.unsigned_abs() as u64;

/// A preview leaves out escaping ships only if that gains at least this many zoom steps, which
/// makes the rest four times as large.
const MIN_ZOOM_GAIN_WITHOUT_SHIPS: i16 = 2;

/// The default and the minimum width and height of a population plot, in pixels.
const PLOT_SIZE: (u32, u32) = (960, 540);
const MIN_PLOT_SIZE: (u32, u32) = (320, 200);

/// Draws pictures of patterns, maps of enclosed regions (see [`Capture`]) and population curves.
///
/// A picture's *subject* is the rectangle of cells that it must show, such as a pattern's bounding
/// box. By default a picture is cropped to its subject, and is at most about 1000 pixels a side.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::render::Canvas;
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let picture = Canvas::new().size(320, 200).draw_pattern(&glider)?;
/// let mut png = Vec::new();
/// picture.write_png(&mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Canvas {
    size: Option<(u32, u32)>,
    zoom: Option<i16>,
    pub(super) region: Option<Rect>,
    pub(super) ignores_ships: bool,
    /// Whether shading by density is turned off.
    is_unshaded: bool,
    has_counter: bool,
    pub(super) theme: Theme,
    pub(super) limits: Limits,
    budget: Budget,
}

impl Canvas {
    /// Creates a canvas that fits each picture to its subject.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes pictures exactly this size in pixels, with the subject in the middle.
    #[must_use]
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Draws each cell 2^`zoom` pixels wide, instead of choosing the closest zoom that fits.
    #[must_use]
    pub fn zoom(self, zoom: i16) -> Self {
        Self { zoom: Some(zoom), ..self }
    }

    /// Shows this rectangle of cells, with no margin, instead of the whole pattern or map.
    #[must_use]
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Sets whether to leave out the spaceships that are flying away from a pattern when fitting
    /// its picture. If the pattern has nothing else, the picture is fitted to those ships.
    ///
    /// To be recognized, a ship must have no other cell within two cells of it, at most 128 cells,
    /// a bounding box of at most 30 by 30, and a period of at most 32 (or 64, if it is even). On a
    /// finite grid, no ship is left out.
    #[must_use]
    pub fn ignore_ships(self, ignore: bool) -> Self {
        Self { ignores_ships: ignore, ..self }
    }

    /// Sets whether a pixel that covers many cells is shaded by their density, as in
    /// [`Viewport::draw_shaded`]. Shading is on by default. Without it, one live cell lights its
    /// pixel fully.
    #[must_use]
    pub fn shading(self, shading: bool) -> Self {
        Self { is_unshaded: !shading, ..self }
    }

    /// Sets whether to write the pattern's generation on a strip below the cells. If a size is
    /// given, that size includes the strip.
    #[must_use]
    pub fn counter(self, counter: bool) -> Self {
        Self { has_counter: counter, ..self }
    }

    /// Sets the color theme.
    #[must_use]
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Sets the limits. [`Limit::Pixels`] bounds the size of a picture.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the budget for drawing a pattern and for writing the picture as a PNG. The picture
    /// counts against the budget's memory cap.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Draws a pattern, at the same cost as [`Viewport::draw_shaded`]. An empty pattern gives a
    /// blank picture. Under a rule that is not two-state, each state has the rule's
    /// [color](crate::Rule::color), shaded as by [`Viewport::draw_shaded_states`].
    ///
    /// # Errors
    /// If the size is empty, is too small for the counter or exceeds [`Limit::Pixels`], if the
    /// pattern is too wide for the furthest zoom, or if the budget runs out. Ignoring ships also
    /// fails unless the pattern is within 2^126 cells of the origin, and its rule is a two-state
    /// rule or the History or Super variant of one.
    pub fn draw_pattern(&self, pattern: &Pattern) -> Result<Picture> {
        let budget = self.budget.started();
        let without_ships = match self.ignores_ships && self.region.is_none() {
            true => escaping_ships::bounds_without_ships(pattern, &mut Meter::new(&budget))?,
            false => None,
        };
        self.draw_subject(pattern, without_ships.or_else(|| pattern.occupied_bounds()), budget)
    }

    /// Draws a pattern with automatic framing, as a notebook's preview does.
    ///
    /// The picture [ignores ships](Self::ignore_ships) only if they would make the rest hard to
    /// see: that is, if a cell would be under 8 pixels wide with them, and at least four times as
    /// wide without them. Otherwise, or if ships cannot be detected in this pattern, it shows the
    /// whole pattern.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::render::Canvas;
    ///
    /// let late = Pattern::open("patterns/acorn.rle")?.advanced(100_000)?;
    /// let ash = Canvas::new().ignore_ships(true).draw_pattern(&late)?;
    /// assert_eq!(Canvas::new().draw_preview(&late)?, ash);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Canvas::draw_pattern`] when ships are not ignored.
    pub fn draw_preview(&self, pattern: &Pattern) -> Result<Picture> {
        let budget = self.budget.started();
        let whole = pattern.occupied_bounds();
        let zoom_for = |subject: &Option<Bounds>| {
            let viewport = self.fit_viewport_with_counter(
                subject.clone(),
                &pattern.generation(),
                MAX_SUBJECT_PIXELS,
            );
            viewport.map(|viewport| viewport.zoom())
        };
        let zoom = zoom_for(&whole)?;
        // At `MIN_GRID_LINE_ZOOM` a cell is 8 pixels wide, which is large enough to see.
        if zoom >= cells::MIN_GRID_LINE_ZOOM {
            return self.draw_subject(pattern, whole, budget);
        }
        let without_ships =
            match escaping_ships::bounds_without_ships(pattern, &mut Meter::new(&budget)) {
                // Ships cannot be detected in this pattern.
                Err(error)
                    if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::OutOfRange) =>
                {
                    None
                }
                without_ships => without_ships?,
            };
        let is_closer = without_ships.is_some()
            && zoom_for(&without_ships)? >= zoom + MIN_ZOOM_GAIN_WITHOUT_SHIPS;
        self.draw_subject(pattern, if is_closer { without_ships } else { whole }, budget)
    }

    /// Draws `pattern` in a picture that is fitted to `subject`.
    fn draw_subject(
        &self,
        pattern: &Pattern,
        subject: Option<Bounds>,
        budget: Budget,
    ) -> Result<Picture> {
        let viewport =
            self.fit_viewport_with_counter(subject, &pattern.generation(), MAX_SUBJECT_PIXELS)?;
        let (width, height) = self.picture_size(&viewport);
        // The picture takes a byte for each pixel. Count those bytes as held, so that requiring 0
        // more checks that the picture fits under the memory cap.
        let budget = budget.with_held_memory(u64::from(width) * u64::from(height));
        let mut meter = Meter::new(&budget);
        meter.require_memory(0)?;
        let mut picture =
            self.blank_with_palette(coloring::palette(&pattern.rule(), self.theme), width, height)?;
        self.paint(pattern, &viewport, &mut picture, &mut meter)?;
        Ok(picture)
    }

    /// Draws a [`Capture`], which is a map of walls (X) and other cells (O) with the regions that
    /// the walls enclose. X is dark, open O is light, and captured regions are colored. If
    /// everything except a small part of the map is background, the picture shows only that part.
    /// Thin walls and small regions stay visible at any zoom.
    ///
    /// ```
    /// use sparselife::capture::Map;
    /// use sparselife::render::Canvas;
    ///
    /// let capture = Map::from_rows(["XXX", "XOX", "XXX"])?.capture()?;
    /// let canvas = Canvas::new().region(capture.map().bounds()).zoom(0);
    /// let pixels: Vec<_> = canvas.draw_capture(&capture)?.pixels().collect();
    /// assert_eq!(pixels[0], pixels[8]); // Two walls.
    /// assert_ne!(pixels[0], pixels[4]); // A wall, and the captured cell.
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the size has no pixels or more than [`Limit::Pixels`], or the map takes more rectangles
    /// than [`Limit::Rects`].
    pub fn draw_capture(&self, capture: &Capture) -> Result<Picture> {
        map::draw(capture, self)
    }

    /// Plots population against time, with labeled axes. Only the canvas's size, theme and limits
    /// apply. If time is logarithmic and the population varies by a factor of 100 or more, the
    /// population axis is logarithmic too.
    ///
    /// # Errors
    /// If the size is below 320 by 200, or has more pixels than [`Limit::Pixels`].
    pub fn draw_curve(&self, curve: &PopulationCurve) -> Result<Picture> {
        let (width, height) = self.size.unwrap_or(PLOT_SIZE);
        require_size((width, height), MIN_PLOT_SIZE)?;
        let mut picture = self.blank(width, height)?;
        plot::draw(curve, &mut picture);
        Ok(picture)
    }

    /// Creates a blank picture with the theme's palette.
    pub(super) fn blank(&self, width: u32, height: u32) -> Result<Picture> {
        self.blank_with_palette(self.theme.palette(), width, height)
    }

    /// Creates a blank picture with the given palette.
    pub(super) fn blank_with_palette(
        &self,
        palette: Vec<Color>,
        width: u32,
        height: u32,
    ) -> Result<Picture> {
        Picture::blank(width, height, palette, &self.limits, self.budget.clone())
    }

    /// Draws the cells and any counter, overwriting all of `picture`. Its size must be the one that
    /// [`Self::picture_size`] gives for the viewport.
    pub(super) fn paint(
        &self,
        pattern: &Pattern,
        viewport: &Viewport,
        picture: &mut Picture,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        cells::draw(pattern, viewport, !self.is_unshaded, picture, meter)?;
        if self.has_counter {
            counter::draw(&pattern.generation(), picture);
        }
        Ok(())
    }

    /// Returns the width and height of a pattern's picture: the viewport, plus the counter strip if
    /// there is one.
    pub(super) fn picture_size(&self, viewport: &Viewport) -> (u32, u32) {
        let strip = if self.has_counter { counter::HEIGHT } else { 0 };
        (viewport.width(), viewport.height() + strip)
    }

    /// Like [`Canvas::fit_viewport_within`], but leaves space for the counter, if there is one, to
    /// show generations up to `last_generation`.
    pub(super) fn fit_viewport_with_counter(
        &self,
        subject: Option<Bounds>,
        last_generation: &Count,
        max_side: u32,
    ) -> Result<Viewport> {
        if !self.has_counter {
            return self.fit_viewport_within(subject, max_side);
        }
        let counter_width = counter::width(last_generation);
        if let Some(size) = self.size {
            require_size(size, (counter_width, counter::HEIGHT + 1))?;
        }
        let size = self.size.map(|(width, height)| (width, height - counter::HEIGHT));
        let viewport = Self { size, ..self.clone() }.fit_viewport_within(subject, max_side)?;
        let width = viewport.width().max(counter_width);
        let height = viewport.height().min(u32::MAX - counter::HEIGHT);
        self.check_pixels(u64::from(width) * u64::from(height + counter::HEIGHT))?;
        Ok(viewport.resized(width, height))
    }

    /// Calls [`Canvas::fit_viewport_within`] with the default maximum size.
    pub(super) fn fit_viewport(&self, subject: Option<Bounds>) -> Result<Viewport> {
        self.fit_viewport_within(subject, MAX_SUBJECT_PIXELS)
    }

    /// Chooses the viewport for a picture of `subject`, or of the canvas's region if it has one. If
    /// the canvas has no size or zoom, the subject takes at most `max_side` pixels in each
    /// direction.
    fn fit_viewport_within(&self, subject: Option<Bounds>, max_side: u32) -> Result<Viewport> {
        // An empty pattern is shown as a blank square of 8 by 8 cells.
        let default_subject = || Rect::from_corners((0, 0), (7, 7)).into();
        let subject = self.region.map(Bounds::from).or(subject).unwrap_or_else(default_subject);
        if self.zoom.is_none()
            && subject.width.0.bits().max(subject.height.0.bits()) > MAX_SIDE_BITS
        {
            let cause = format!(
                "a zoom cannot be chosen automatically for an area with a side of \
                     2^{MAX_SIDE_BITS} cells or more"
            );
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        let has_margin = self.region.is_none();
        let zoom_for = |width: u32, height: u32| {
            let closest = Viewport::new(width, height).fitted(subject.clone()).zoom();
            self.zoom.unwrap_or(closest.min(MAX_AUTO_ZOOM))
        };
        // In both cases, `margins` is the total of two opposite margins, in pixels.
        let (width, height, zoom) = if let Some((width, height)) = self.size {
            require_size((width, height), (1, 1))?;
            let margins = if has_margin { width.min(height) / 32 } else { 0 };
            (width, height, zoom_for(width - margins, height - margins))
        } else {
            let zoom = zoom_for(max_side, max_side);
            let tight = Viewport::covering(subject.clone(), zoom);
            // If the size overflows, prefer to report the pixel limit.
            let tight = tight.or_else(|error| self.check_pixels(u64::MAX).and(Err(error)))?;
            // A margin is as wide as a cell, clamped to between 16 and 32 pixels. It is narrower if
            // `max_side` is small.
            let margin: u32 = 1 << zoom.clamp(4, MAX_AUTO_ZOOM);
            let margins = if has_margin { (2 * margin).min(max_side / 2) } else { 0 };
            let side = |tight: u32| tight.saturating_add(margins);
            (side(tight.width()), side(tight.height()), zoom)
        };
        self.check_pixels(u64::from(width) * u64::from(height))?;
        Ok(Viewport::new(width, height).with_zoom(zoom).centered_on_area(&subject))
    }

    pub(super) fn check_pixels(&self, pixels: u64) -> Result<()> {
        self.limits.check(Limit::Pixels, pixels)
    }
}

/// Returns an error if the width or the height is below its minimum.
fn require_size((width, height): (u32, u32), (min_width, min_height): (u32, u32)) -> Result<()> {
    if width >= min_width && height >= min_height {
        return Ok(());
    }
    let cause = format!(
        "a picture of {width} by {height} is too small; this one needs {min_width} by {min_height}"
    );
    Err(Error::new(ErrorKind::Invalid, cause))
}
