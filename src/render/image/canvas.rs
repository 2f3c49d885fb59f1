//! How large a picture is, what part of the plane it shows, and in what style.

use super::picture::Picture;
use super::theme::Color;
use super::{Theme, body, cells, counter, inks, map, plot};
use crate::base::{Bounds, Budget, Count, Error, ErrorKind, Limit, Limits, Meter, Rect, Result};
use crate::capture::Capture;
use crate::pattern::Pattern;
use crate::render::{PopulationCurve, Viewport};

/// The pixels, margins aside, that a subject may take each way when no size is given.
pub(super) const ROOM: u32 = 1024;

/// A small subject is not blown up past this.
const CLOSEST_ZOOM: i16 = 5;

/// A side of this many bits fits in a pixel at the furthest zoom.
const WIDEST_BITS: u64 = i16::MIN.unsigned_abs() as u64;

/// A preview leaves ships out only if the rest is then drawn this many zooms closer, at four times the size.
const ZOOMS_WORTH_SHIPS: i16 = 2;

const PLOT_SIZE: (u32, u32) = (960, 540);

/// Draws pictures. By default each is cut to its subject, and is at most about 1000 pixels a side.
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
    is_flat: bool,
    has_counter: bool,
    pub(super) theme: Theme,
    pub(super) limits: Limits,
    budget: Budget,
}

impl Canvas {
    /// A canvas that fits each picture to its subject.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes pictures exactly this size, with the subject in the middle.
    #[must_use]
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Draws a cell 2^`zoom` pixels wide, in place of the closest zoom that fits.
    #[must_use]
    pub fn zoom(self, zoom: i16) -> Self {
        Self { zoom: Some(zoom), ..self }
    }

    /// Takes these cells as the subject, with no margin.
    #[must_use]
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Whether a pattern's picture is fitted to what stays, and not to the ships that are flying
    /// away from it. If there is nothing else, it is fitted to them.
    ///
    /// A ship here has no other cell within two of it, has at most 128 cells in a square of 30, and
    /// has a period of up to 32. Nothing escapes from a finite grid.
    #[must_use]
    pub fn ignore_ships(self, ignore: bool) -> Self {
        Self { ignores_ships: ignore, ..self }
    }

    /// Whether a pixel over many cells is shaded by their density, as it is by default and as
    /// [`Viewport::draw_shaded`] does it. If not, one live cell lights it fully.
    #[must_use]
    pub fn shading(self, shading: bool) -> Self {
        Self { is_flat: !shading, ..self }
    }

    /// Whether a pattern's generation is written on a strip under it. The strip is part of the
    /// size, if that is given.
    #[must_use]
    pub fn counter(self, counter: bool) -> Self {
        Self { has_counter: counter, ..self }
    }

    /// Draws in these colors.
    #[must_use]
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Draws under these limits, of which [`Limit::Pixels`] bounds the size.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Draws patterns under this budget, against whose memory cap the picture counts. Writing the picture as
    /// a PNG obeys it too.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Draws a pattern, at the cost of [`Viewport::draw_shaded`]. An empty one draws an empty
    /// picture. Under a rule that is not two-state, the states have the [colors](crate::Rule::color) of the
    /// rule, shaded as by [`Viewport::draw_shaded_states`].
    ///
    /// # Errors
    /// If the size has no pixels, no room for the counter or more than [`Limit::Pixels`], or the
    /// pattern is too wide for the furthest zoom. Ships can be ignored only within 2^126 cells of
    /// the origin, and only under a two-state rule or its History or Super. Also if the budget runs out.
    pub fn draw_pattern(&self, pattern: &Pattern) -> Result<Picture> {
        let budget = self.budget.started();
        let body = match self.ignores_ships && self.region.is_none() {
            true => body::bounds(pattern, &mut Meter::new(&budget))?,
            false => None,
        };
        self.draw_subject(pattern, body.or_else(|| pattern.occupied_bounds()), budget)
    }

    /// Draws a pattern for a first look, as a notebook does. The picture
    /// [ignores ships](Self::ignore_ships) only where they would make the rest hard to see: where a
    /// cell of the whole pattern would be under 8 pixels wide, and is at least four times as wide
    /// without them. Otherwise, and wherever ships cannot be told apart, it has the whole pattern.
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
    /// As [`Canvas::draw_pattern`] where ships are not ignored.
    pub fn draw_preview(&self, pattern: &Pattern) -> Result<Picture> {
        let budget = self.budget.started();
        let whole = pattern.occupied_bounds();
        let zoom_for = |subject: &Option<Bounds>| {
            let viewport = self.frame_cells(subject.clone(), &pattern.generation(), ROOM);
            viewport.map(|viewport| viewport.zoom())
        };
        let zoom = zoom_for(&whole)?;
        if zoom >= cells::RULED_ZOOM {
            return self.draw_subject(pattern, whole, budget);
        }
        let body = match body::bounds(pattern, &mut Meter::new(&budget)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::OutOfRange) =>
            {
                None
            }
            body => body?,
        };
        let is_closer = body.is_some() && zoom_for(&body)? >= zoom + ZOOMS_WORTH_SHIPS;
        self.draw_subject(pattern, if is_closer { body } else { whole }, budget)
    }

    /// Draws the picture of `pattern` that is fitted to `subject`.
    fn draw_subject(
        &self,
        pattern: &Pattern,
        subject: Option<Bounds>,
        budget: Budget,
    ) -> Result<Picture> {
        let viewport = self.frame_cells(subject, &pattern.generation(), ROOM)?;
        let (width, height) = self.size_around(&viewport);
        let budget = budget.beside(u64::from(width) * u64::from(height));
        let mut meter = Meter::new(&budget);
        meter.need_room_for(0)?;
        let mut picture =
            self.blank_in(inks::palette(&pattern.rule(), self.theme), width, height)?;
        self.paint(pattern, &viewport, &mut picture, &mut meter)?;
        Ok(picture)
    }

    /// Draws a map with its X dark, its open O light and its captured regions in colors. If all
    /// but a small part of the box is background, that part is the subject. Thin walls and small
    /// regions stay visible at any zoom.
    ///
    /// # Errors
    /// If the size has no pixels or more than [`Limit::Pixels`], or the map takes more rectangles
    /// than [`Limit::Rects`].
    pub fn draw_capture(&self, capture: &Capture) -> Result<Picture> {
        map::draw(capture, self)
    }

    /// Plots population against time, with labeled axes. Only the size, theme and limits apply.
    /// Under logarithmic time, a population that spans a factor of 100 is logarithmic too.
    ///
    /// # Errors
    /// If the size is below 320 by 200, or has more pixels than [`Limit::Pixels`].
    pub fn draw_curve(&self, curve: &PopulationCurve) -> Result<Picture> {
        let (width, height) = self.size.unwrap_or(PLOT_SIZE);
        require_size((width, height), (320, 200))?;
        let mut picture = self.blank(width, height)?;
        plot::draw(curve, &mut picture);
        Ok(picture)
    }

    pub(super) fn blank(&self, width: u32, height: u32) -> Result<Picture> {
        self.blank_in(self.theme.palette(), width, height)
    }

    pub(super) fn blank_in(&self, palette: Vec<Color>, width: u32, height: u32) -> Result<Picture> {
        Picture::blank(width, height, palette, &self.limits, self.budget.clone())
    }

    /// Draws over all of `picture`, whose size is that [around](Self::size_around) the viewport.
    pub(super) fn paint(
        &self,
        pattern: &Pattern,
        viewport: &Viewport,
        picture: &mut Picture,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        cells::draw(pattern, viewport, !self.is_flat, picture, meter)?;
        if self.has_counter {
            counter::draw(&pattern.generation(), picture);
        }
        Ok(())
    }

    /// The size of a pattern's picture: its viewport, and any counter.
    pub(super) fn size_around(&self, viewport: &Viewport) -> (u32, u32) {
        let strip = if self.has_counter { counter::HEIGHT } else { 0 };
        (viewport.width(), viewport.height() + strip)
    }

    /// As [`Canvas::frame_within`], with room for any counter to reach generation `last`.
    pub(super) fn frame_cells(
        &self,
        subject: Option<Bounds>,
        last: &Count,
        room: u32,
    ) -> Result<Viewport> {
        if !self.has_counter {
            return self.frame_within(subject, room);
        }
        let least = (counter::width(last), counter::HEIGHT + 1);
        self.size.into_iter().try_for_each(|size| require_size(size, least))?;
        let size = self.size.map(|(width, height)| (width, height - counter::HEIGHT));
        let viewport = Self { size, ..self.clone() }.frame_within(subject, room)?;
        let width = viewport.width().max(least.0);
        let height = viewport.height().min(u32::MAX - counter::HEIGHT);
        self.check_pixels(u64::from(width) * u64::from(height + counter::HEIGHT))?;
        Ok(viewport.resized(width, height))
    }

    /// The viewport of a picture of `subject`.
    pub(super) fn frame(&self, subject: Option<Bounds>) -> Result<Viewport> {
        self.frame_within(subject, ROOM)
    }

    /// The same, with `room` in place of [`ROOM`].
    fn frame_within(&self, subject: Option<Bounds>, room: u32) -> Result<Viewport> {
        let nothing = || Rect::from_corners((0, 0), (7, 7)).into();
        let subject = self.region.map(Bounds::from).or(subject).unwrap_or_else(nothing);
        if self.zoom.is_none() && subject.width.0.bits().max(subject.height.0.bits()) > WIDEST_BITS
        {
            let cause = format!("no zoom is sure to show a side of 2^{WIDEST_BITS} cells or more");
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        let has_margin = u32::from(self.region.is_none());
        let fit = |width: u32, height: u32| {
            let closest = Viewport::new(width, height).fitted(subject.clone()).zoom();
            self.zoom.unwrap_or(closest.min(CLOSEST_ZOOM))
        };
        let (width, height, zoom) = if let Some((width, height)) = self.size {
            require_size((width, height), (1, 1))?;
            let margins = has_margin * width.min(height) / 32;
            (width, height, fit(width - margins, height - margins))
        } else {
            let zoom = fit(room, room);
            let tight = Viewport::covering(subject.clone(), zoom);
            let tight = tight.or_else(|error| self.check_pixels(u64::MAX).and(Err(error)))?;
            let margins = (has_margin << (zoom.clamp(4, CLOSEST_ZOOM) + 1)).min(room / 2);
            let side = |tight: u32| tight.saturating_add(margins);
            (side(tight.width()), side(tight.height()), zoom)
        };
        self.check_pixels(u64::from(width) * u64::from(height))?;
        Ok(Viewport::new(width, height).with_zoom(zoom).around(&subject))
    }

    pub(super) fn check_pixels(&self, pixels: u64) -> Result<()> {
        self.limits.check(Limit::Pixels, pixels)
    }
}

fn require_size((width, height): (u32, u32), least: (u32, u32)) -> Result<()> {
    if width >= least.0 && height >= least.1 {
        return Ok(());
    }
    let cause = format!(
        "a picture of {width} by {height} is too small; this one needs {} by {}",
        least.0, least.1
    );
    Err(Error::new(ErrorKind::Invalid, cause))
}
