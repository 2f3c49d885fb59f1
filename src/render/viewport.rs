//! A window of pixels onto the plane.

use num_bigint::{BigInt, BigUint};

use super::raster::{self, Screen};
use super::shade;
use crate::base::{Bounds, Budget, Coordinate, Count, Error, ErrorKind, Meter, Point, Result};
use crate::engine::CellsInPlace;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// A rectangle of pixels that shows any part of the plane, beyond `i64` too.
///
/// At *zoom* `z` a cell is 2^`z` pixels wide, so at zoom -3 a pixel covers 8 by 8 cells. A pixel
/// is lit if any cell under it is alive, so a lone cell stays visible however far out the zoom.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::render::Viewport;
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut screen = ['?'; 4 * 3];
/// Viewport::new(4, 3).at(-1, 0).draw(&glider, &mut screen, '.', '#')?;
/// assert_eq!(String::from_iter(screen), ["..#.", "...#", ".###"].concat());
///
/// Viewport::new(4, 3).with_zoom(-100).draw(&glider, &mut screen, '.', '#')?;
/// assert_eq!(String::from_iter(screen), ["#...", "....", "...."].concat());
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// A game loop that steps, edits and draws on every frame:
///
/// ```
/// use sparselife::render::Viewport;
/// use sparselife::{Pattern, Universe};
///
/// let mut universe = Universe::new(Pattern::open("patterns/acorn.rle")?);
/// let view = Viewport::new(80, 24).centered_on(0, 0);
/// let mut screen = [0u32; 80 * 24];
/// for _frame in 0..60 {
///     universe.advance(1)?;
///     universe.set(view.point_at(2, 6)?, true)?;
///     view.draw_universe(&universe, &mut screen, 0x000000, 0xffffff)?;
/// }
/// assert_eq!(screen[6 * 80 + 2], 0xffffff);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    x: Coordinate,
    y: Coordinate,
    width: u32,
    height: u32,
    zoom: i16,
}

impl Viewport {
    /// So many pixels, one to a cell, with the cell (0, 0) at the top left.
    pub fn new(width: u32, height: u32) -> Self {
        Self { x: 0.into(), y: 0.into(), width, height, zoom: 0 }
    }

    /// The smallest viewport at `zoom` that starts where `area` does and shows all of it.
    ///
    /// # Errors
    /// If that takes more than `u32::MAX` pixels across or down.
    pub fn covering(area: impl Into<Bounds>, zoom: i16) -> Result<Self> {
        let area = area.into();
        match [&area.width, &area.height].map(|side| pixels_for(side, zoom)) {
            [Some(width), Some(height)] => Ok(Self { x: area.x, y: area.y, width, height, zoom }),
            _ => Err(Error::new(
                ErrorKind::OutOfRange,
                format!("at zoom {zoom}, a side of {area} passes the limit of 2^32 pixels"),
            )),
        }
    }

    /// This viewport with the cell (`x`, `y`) at the top left.
    #[must_use]
    pub fn at(&self, x: impl Into<Coordinate>, y: impl Into<Coordinate>) -> Self {
        Self { x: x.into(), y: y.into(), ..*self }
    }

    /// This viewport with the cell (`x`, `y`) in the middle.
    #[must_use]
    pub fn centered_on(&self, x: impl Into<Coordinate>, y: impl Into<Coordinate>) -> Self {
        let [across, down] = self.half_span();
        self.at(x.into() - across, y.into() - down)
    }

    /// This viewport at another zoom, with the same cell at the top left.
    #[must_use]
    pub fn with_zoom(&self, zoom: i16) -> Self {
        Self { zoom, ..self.clone() }
    }

    /// This viewport with another number of pixels, about the same middle.
    #[must_use]
    pub fn resized(&self, width: u32, height: u32) -> Self {
        let (x, y) = self.center();
        Self { width, height, ..self.clone() }.centered_on(x, y)
    }

    /// This viewport zoomed in by `steps`, or out if they are negative, about the same middle. The
    /// zoom stops at the ends of `i16`.
    #[must_use]
    pub fn zoomed(&self, steps: i16) -> Self {
        let (x, y) = self.center();
        self.with_zoom(self.zoom.saturating_add(steps)).centered_on(x, y)
    }

    /// This viewport moved right and down by so many pixels, rounded outward to whole cells.
    #[must_use]
    pub fn panned(&self, right: i32, down: i32) -> Self {
        let [dx, dy] = [right, down]
            .map(|pixels| BigInt::from(self.cells_for(pixels.unsigned_abs())) * pixels.signum());
        self.at(&self.x + &Coordinate(dx), &self.y + &Coordinate(dy))
    }

    /// These pixels at the closest zoom that shows all of `area`, with `area` in the middle. The
    /// furthest zoom, `i16::MIN`, is enough for any pattern of depth up to 32,768.
    #[must_use]
    pub fn fitted(&self, area: impl Into<Bounds>) -> Self {
        let area = area.into();
        let closest = |side: &Count, pixels: u32| {
            let (pixels, bits) = (pixels.max(1), side.0.bits().min(1 << 30) as i32);
            let zoom = i16::try_from(pixels.ilog2() as i32 + 1 - bits).unwrap_or(i16::MIN);
            zoom.saturating_sub(pixels_for(side, zoom).is_none_or(|needed| needed > pixels).into())
        };
        let zoom = closest(&area.width, self.width).min(closest(&area.height, self.height));
        self.with_zoom(zoom).around(&area)
    }

    /// This viewport with equal margins around `area`.
    pub(super) fn around(&self, area: &Bounds) -> Self {
        let start = |first: &Coordinate, side: &Count, pixels: u32| {
            let spare = BigInt::from(self.cells_for(pixels)) - BigInt::from(side.0.clone());
            Coordinate(&first.0 - (spare >> 1))
        };
        self.at(start(&area.x, &area.width, self.width), start(&area.y, &area.height, self.height))
    }

    /// The number of pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The power of two that is a cell's width in pixels.
    pub fn zoom(&self) -> i16 {
        self.zoom
    }

    /// The cell in the middle.
    pub fn center(&self) -> (Coordinate, Coordinate) {
        let [across, down] = self.half_span();
        (&self.x + &across, &self.y + &down)
    }

    /// The first cell under a pixel, such as the one that was clicked.
    pub fn cell_at(&self, column: u32, row: u32) -> (Coordinate, Coordinate) {
        let [dx, dy] =
            [column, row].map(|pixel| Coordinate(shifted(pixel.into(), self.zoom).into()));
        (&self.x + &dx, &self.y + &dy)
    }

    /// [`cell_at`](Self::cell_at) as a [`Point`], such as [`Universe::set`] takes.
    ///
    /// # Errors
    /// If the cell is beyond `i64`.
    pub fn point_at(&self, column: u32, row: u32) -> Result<Point> {
        let (x, y) = self.cell_at(column, row);
        Ok(Point::new(x.try_into()?, y.try_into()?))
    }

    /// The cells that show, in whole or in part, or `None` if there are no pixels.
    pub fn bounds(&self) -> Option<Bounds> {
        let [width, height] = [self.width, self.height].map(|side| Count(self.cells_for(side)));
        let (x, y) = (self.x.clone(), self.y.clone());
        (self.width > 0 && self.height > 0).then_some(Bounds { x, y, width, height })
    }

    /// Fills `pixels`, row by row from the top, with `live` where there is a live cell and `dead`
    /// elsewhere.
    ///
    /// The cost follows the pixels, not the population: the pattern's tree is followed down to
    /// squares the size of a pixel, and further only to tell which side of a pixel's edge has cells.
    /// Where one pass over the tree's nodes tells that sooner, it makes that pass instead.
    ///
    /// # Errors
    /// If `pixels` is not as long as the width times the height.
    pub fn draw<P: Copy>(
        &self,
        pattern: &Pattern,
        pixels: &mut [P],
        dead: P,
        live: P,
    ) -> Result<()> {
        let (view, screen) = self.clear(pixels, dead, live)?;
        raster::scan(&**pattern.tree(), &view, screen);
        Ok(())
    }

    /// As [`Viewport::draw`], for the present generation of a universe.
    ///
    /// It draws straight from tiles, HashLife and StreamLife. From any other engine it first copies the part
    /// that shows, which costs as [`Universe::to_pattern_in`] does.
    ///
    /// # Errors
    /// If `pixels` is not as long as the width times the height, or the copy fails.
    pub fn draw_universe<P: Copy>(
        &self,
        universe: &Universe,
        pixels: &mut [P],
        dead: P,
        live: P,
    ) -> Result<()> {
        if let Some(cells) = universe.cells_in_place() {
            let (view, screen) = self.clear(pixels, dead, live)?;
            match cells {
                CellsInPlace::Tiles(tiles) => raster::scan_tiles(tiles, &view, screen),
                CellsInPlace::Tree(tree) | CellsInPlace::StateTree(_, Some(tree)) => {
                    raster::scan(&tree, &view, screen)
                }
                CellsInPlace::StateTree(_, None) => {
                    return self.draw_live_by_states(universe, pixels, live);
                }
                CellsInPlace::StateTiles(tiles) => {
                    raster::scan_state_tiles(tiles, universe.rule().is_marked(), &view, screen)?;
                }
            }
            return Ok(());
        }
        self.draw(&self.cells_shown(universe, &Meter::new(&Budget::new()))?, pixels, dead, live)
    }

    /// A snapshot of `universe` that has every cell that shows, and perhaps no other.
    pub(super) fn cells_shown(&self, universe: &Universe, meter: &Meter<'_>) -> Result<Pattern> {
        universe.snapshot_near(self.bounds().and_then(|bounds| bounds.to_rect().ok()), meter)
    }

    /// Fills `pixels`, row by row from the top, with the share of the cells under each that are
    /// alive, from 0 to 1. It is 0 only where none is, and exact down to zoom -12. Further out it is
    /// rounded, as sums of `f32` are, and stops falling at about 10^-33.
    ///
    /// The cost is the pixels, and one pass over the tree's nodes that are no larger than a pixel.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let mut densities = [0.0; 2 * 2];
    /// Viewport::new(2, 2).with_zoom(-1).draw_density(&"bo$2bo$3o!".parse()?, &mut densities)?;
    /// assert_eq!(densities, [0.25, 0.25, 0.5, 0.25]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `pixels` is not as long as the width times the height, or memory runs out.
    pub fn draw_density(&self, pattern: &Pattern, pixels: &mut [f32]) -> Result<()> {
        if self.zoom >= 0 {
            return self.draw(pattern, pixels, 0.0, 1.0);
        }
        self.check_length(pixels)?;
        pixels.fill(0.0);
        raster::add_densities(pattern.tree(), self, pixels, &mut Meter::new(&Budget::new()))
    }

    /// Fills `pixels` with the first of `shades` where there is no live cell, and elsewhere with one
    /// of the others: the denser, the later. The scale is fitted to the view, so its densest pixels
    /// get the last shade, as does every live cell at zoom 0 or closer. How the rest are spread may
    /// change from one release to the next. It costs as [`Viewport::draw_density`] does.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let (cells, mut screen) = ("2o2bo$2o!".parse()?, ['?'; 3]);
    /// Viewport::new(3, 1).with_zoom(-1).draw_shaded(&cells, &mut screen, &[' ', '.', '#'])?;
    /// assert_eq!(screen, ['#', ' ', '.']);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Viewport::draw_density`], and if there are fewer than two shades.
    pub fn draw_shaded<P: Copy>(
        &self,
        pattern: &Pattern,
        pixels: &mut [P],
        shades: &[P],
    ) -> Result<()> {
        self.check_length(pixels)?;
        shade::draw(self, pattern, pixels, shades, &mut Meter::new(&Budget::new()))
    }

    /// As [`Viewport::draw_shaded`], for the present generation of a universe. At zoom 0 or closer it costs as
    /// [`Viewport::draw_universe`] does. Further out it draws straight from tiles of two states, and from any other
    /// engine it first copies the part that shows.
    ///
    /// # Errors
    /// As for [`Viewport::draw_shaded`], or if the copy fails.
    pub fn draw_universe_shaded<P: Copy>(
        &self,
        universe: &Universe,
        pixels: &mut [P],
        shades: &[P],
    ) -> Result<()> {
        self.check_length(pixels)?;
        let budget = Budget::new();
        let meter = &mut Meter::new(&budget);
        match (universe.cells_in_place(), shades) {
            (_, &[dead, .., live]) if self.zoom >= 0 => {
                self.draw_universe(universe, pixels, dead, live)
            }
            (Some(CellsInPlace::Tiles(tiles)), _) => {
                shade::draw_from(self, shade::Source::Tiles(tiles), pixels, shades, meter)
            }
            _ => shade::draw(self, &self.cells_shown(universe, meter)?, pixels, shades, meter),
        }
    }

    /// Fills `pixels` with `dead`. Returns a viewport of the same cells whose zoom is at most 0, and a screen
    /// that enlarges each of its pixels as this one's zoom asks.
    pub(super) fn clear<'a, P: Copy>(
        &self,
        pixels: &'a mut [P],
        dead: P,
        live: P,
    ) -> Result<(Self, Screen<'a, P>)> {
        self.check_length(pixels)?;
        pixels.fill(dead);
        let dot = 1usize.checked_shl(self.zoom.max(0) as u32).unwrap_or(usize::MAX);
        let [width, height] =
            [self.width, self.height].map(|pixels| (pixels as usize).div_ceil(dot) as u32);
        let view = Self { width, height, zoom: self.zoom.min(0), ..self.clone() };
        Ok((view, Screen { pixels, width: self.width as usize, live, dot }))
    }

    pub(super) fn check_length<P>(&self, pixels: &[P]) -> Result<()> {
        if pixels.len() as u64 != u64::from(self.width) * u64::from(self.height) {
            let (length, width, height) = (pixels.len(), self.width, self.height);
            let cause = format!("the buffer has {length} pixels, not {width} by {height}");
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        Ok(())
    }

    /// The number of cells that so many pixels show, in whole or in part.
    fn cells_for(&self, pixels: u32) -> BigUint {
        match pixels.checked_sub(1) {
            Some(last) if self.zoom > 0 => shifted(last.into(), self.zoom) + 1u8,
            _ => shifted(pixels.into(), self.zoom),
        }
    }

    fn half_span(&self) -> [Coordinate; 2] {
        [self.width, self.height].map(|side| Count(self.cells_for(side) >> 1).into())
    }
}

/// `value` over 2^`exponent`, rounded down.
fn shifted(value: BigUint, exponent: i16) -> BigUint {
    if exponent < 0 { value << exponent.unsigned_abs() } else { value >> exponent }
}

/// The number of pixels that show so many cells, if it fits.
fn pixels_for(cells: &Count, zoom: i16) -> Option<u32> {
    let pixels = match zoom {
        32.. => return None,
        0.. => &cells.0 << zoom,
        _ if cells.is_zero() => BigUint::ZERO,
        _ => ((&cells.0 - 1u8) >> zoom.unsigned_abs()) + 1u8,
    };
    pixels.try_into().ok()
}
