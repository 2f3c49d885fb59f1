//! Defines [`Viewport`], which maps a rectangle of pixels onto the plane and draws cells into the
//! caller's buffer. The drawing algorithms are in the `raster` module.

use num_bigint::{BigInt, BigUint};

use super::raster::{self, Screen};
use super::shade;
use crate::base::{Bounds, Budget, Coordinate, Count, Error, ErrorKind, Meter, Point, Result};
use crate::engine::CellsInPlace;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// A rectangle of pixels that shows any part of the plane, even beyond `i64` coordinates.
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
    /// The coordinates of the top-left cell.
    x: Coordinate,
    y: Coordinate,
    /// The size in pixels.
    width: u32,
    height: u32,
    zoom: i16,
}

impl Viewport {
    /// Creates a viewport of `width` by `height` pixels at zoom 0 (one pixel per cell), with the
    /// cell (0, 0) at the top left.
    pub fn new(width: u32, height: u32) -> Self {
        Self { x: 0.into(), y: 0.into(), width, height, zoom: 0 }
    }

    /// Returns the smallest viewport at `zoom` that has the same top-left cell as `area` and shows
    /// all of it.
    ///
    /// ```
    /// use sparselife::Rect;
    /// use sparselife::render::Viewport;
    ///
    /// let view = Viewport::covering(Rect::new(0, 0, 10, 3)?, 2)?; // Four pixels per cell.
    /// assert_eq!((view.width(), view.height()), (40, 12));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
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

    /// Returns a copy with the cell (`x`, `y`) at the top left.
    #[must_use]
    pub fn at(&self, x: impl Into<Coordinate>, y: impl Into<Coordinate>) -> Self {
        Self { x: x.into(), y: y.into(), ..*self }
    }

    /// Returns a copy with the cell (`x`, `y`) in the middle.
    #[must_use]
    pub fn centered_on(&self, x: impl Into<Coordinate>, y: impl Into<Coordinate>) -> Self {
        let [across, down] = self.half_span();
        self.at(x.into() - across, y.into() - down)
    }

    /// Returns a copy with the given zoom and the same top-left cell.
    #[must_use]
    pub fn with_zoom(&self, zoom: i16) -> Self {
        Self { zoom, ..self.clone() }
    }

    /// Returns a copy with the given size in pixels and the same center.
    #[must_use]
    pub fn resized(&self, width: u32, height: u32) -> Self {
        let (x, y) = self.center();
        Self { width, height, ..self.clone() }.centered_on(x, y)
    }

    /// Returns a copy with the same center, zoomed in by `steps`, or out if `steps` is negative.
    /// Each step is a factor of two. The zoom saturates at the ends of `i16`.
    #[must_use]
    pub fn zoomed(&self, steps: i16) -> Self {
        let (x, y) = self.center();
        self.with_zoom(self.zoom.saturating_add(steps)).centered_on(x, y)
    }

    /// Returns a copy moved by `right` and `down` pixels. The distances are rounded away from zero
    /// to whole cells.
    #[must_use]
    pub fn panned(&self, right: i32, down: i32) -> Self {
        let signed_cells = |pixels: i32| {
            Coordinate(BigInt::from(self.cells_for(pixels.unsigned_abs())) * pixels.signum())
        };
        self.at(&self.x + &signed_cells(right), &self.y + &signed_cells(down))
    }

    /// Returns a copy of the same size, centered on `area`, at the closest zoom that shows all of
    /// it. The furthest zoom, `i16::MIN`, is enough for any pattern whose quadtree has up to 32,768
    /// levels.
    ///
    /// ```
    /// use sparselife::Rect;
    /// use sparselife::render::Viewport;
    ///
    /// // 400 cells fit in 100 pixels when a pixel is 2^2 cells wide.
    /// assert_eq!(Viewport::new(100, 100).fitted(Rect::new(0, 0, 400, 50)?).zoom(), -2);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    #[must_use]
    pub fn fitted(&self, area: impl Into<Bounds>) -> Self {
        let area = area.into();
        let closest = |side: &Count, pixels: u32| {
            // Estimate the zoom from the bit lengths, then step out once if the side does not fit.
            let pixels = pixels.max(1);
            let pixel_bits = pixels.ilog2() as i32 + 1;
            let side_bits = side.0.bits().min(1 << 30) as i32; // The cap prevents overflow.
            let zoom = i16::try_from(pixel_bits - side_bits).unwrap_or(i16::MIN);
            let is_too_close = pixels_for(side, zoom).is_none_or(|needed| needed > pixels);
            zoom.saturating_sub(is_too_close.into())
        };
        let zoom = closest(&area.width, self.width).min(closest(&area.height, self.height));
        self.with_zoom(zoom).centered_on_area(&area)
    }

    /// Returns a copy that is centered on `area`.
    pub(super) fn centered_on_area(&self, area: &Bounds) -> Self {
        let start = |Coordinate(first): &Coordinate, Count(side): &Count, pixels: u32| {
            let spare_cells = BigInt::from(self.cells_for(pixels)) - BigInt::from(side.clone());
            Coordinate(first - (spare_cells >> 1))
        };
        self.at(start(&area.x, &area.width, self.width), start(&area.y, &area.height, self.height))
    }

    /// Returns the width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Returns the height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Returns the zoom: a cell is 2^zoom pixels wide.
    pub fn zoom(&self) -> i16 {
        self.zoom
    }

    /// Returns the cell in the middle.
    pub fn center(&self) -> (Coordinate, Coordinate) {
        let [across, down] = self.half_span();
        (&self.x + &across, &self.y + &down)
    }

    /// Returns the top-left cell under a pixel, such as the pixel that was clicked.
    pub fn cell_at(&self, column: u32, row: u32) -> (Coordinate, Coordinate) {
        let [dx, dy] = [column, row]
            .map(|pixel| Coordinate(div_by_power_of_two(pixel.into(), self.zoom).into()));
        (&self.x + &dx, &self.y + &dy)
    }

    /// Like [`cell_at`](Self::cell_at), but returns a [`Point`], which [`Universe::set`] accepts.
    ///
    /// # Errors
    /// If the cell is beyond `i64`.
    pub fn point_at(&self, column: u32, row: u32) -> Result<Point> {
        let (x, y) = self.cell_at(column, row);
        Ok(Point::new(x.try_into()?, y.try_into()?))
    }

    /// Returns the rectangle of cells that are fully or partly visible, or `None` if the viewport
    /// has no pixels.
    pub fn bounds(&self) -> Option<Bounds> {
        let [width, height] = [self.width, self.height].map(|side| Count(self.cells_for(side)));
        let (x, y) = (self.x.clone(), self.y.clone());
        (self.width > 0 && self.height > 0).then_some(Bounds { x, y, width, height })
    }

    /// Fills `pixels`, row by row from the top, with `live` where there is a live cell and `dead`
    /// elsewhere.
    ///
    /// The cost depends on the number of pixels, not on the population. The pattern's quadtree is
    /// walked down to squares the size of a pixel. Such a square may overlap several pixels, so it
    /// is then searched to find which of them have live cells. If those searches prove slow, one
    /// pass over the tree's nodes replaces them.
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
        let (view, screen) = self.prepare_screen(pixels, dead, live)?;
        raster::scan(&**pattern.tree(), &view, screen);
        Ok(())
    }

    /// Like [`Viewport::draw`], for the current generation of a universe.
    ///
    /// It draws directly from the tile, HashLife and StreamLife engines. With any other engine it
    /// first copies the visible cells, which costs as much as [`Universe::to_pattern_in`].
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
            let (view, screen) = self.prepare_screen(pixels, dead, live)?;
            match cells {
                CellsInPlace::Tiles(tiles) => raster::scan_tiles(tiles, &view, screen),
                CellsInPlace::Tree(tree) | CellsInPlace::StateTree(_, Some(tree)) => {
                    raster::scan(&tree, &view, screen)
                }
                // The engine keeps no separate tree of its live cells.
                CellsInPlace::StateTree(_, None) => {
                    return self.draw_live_by_states(universe, pixels, live);
                }
                CellsInPlace::StateTiles(tiles) => {
                    // `is_marked` means a History or Super rule, under which only the odd states
                    // are alive.
                    raster::scan_state_tiles(tiles, universe.rule().is_marked(), &view, screen)?;
                }
            }
            return Ok(());
        }
        self.draw(&self.visible_cells(universe, &Meter::new(&Budget::new()))?, pixels, dead, live)
    }

    /// Returns a snapshot of `universe` that contains every visible cell. Cells outside the
    /// viewport may be missing.
    pub(super) fn visible_cells(&self, universe: &Universe, meter: &Meter<'_>) -> Result<Pattern> {
        universe.snapshot_near(self.bounds().and_then(|bounds| bounds.to_rect().ok()), meter)
    }

    /// Fills `pixels`, row by row from the top, with each pixel's density: the fraction of its
    /// cells that are alive, from 0 to 1.
    ///
    /// The density is 0 only if no cell is alive, and is exact down to zoom -12. Further out it has
    /// the rounding errors of `f32` sums, and a nonzero density stops falling at about 10^-33.
    ///
    /// The cost is one pass over the pixels, and one over the quadtree nodes that are no larger
    /// than a pixel.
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

    /// Fills `pixels` with `shades`, chosen by density. A pixel with no live cell gets the first
    /// shade, and denser pixels get later shades.
    ///
    /// The scale is fitted to the view, so the densest pixels get the last shade. So does every
    /// live cell at zoom 0 or closer. How the other pixels are spread over the shades may change
    /// between releases. The cost is the same as for [`Viewport::draw_density`].
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let cells = "2o2bo$2o!".parse()?; // A block and a lone cell.
    /// let mut screen = ['?'; 3];
    /// Viewport::new(3, 1).with_zoom(-1).draw_shaded(&cells, &mut screen, &[' ', '.', '#'])?;
    /// assert_eq!(screen, ['#', ' ', '.']);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Viewport::draw_density`]. Also if there are fewer than two shades.
    pub fn draw_shaded<P: Copy>(
        &self,
        pattern: &Pattern,
        pixels: &mut [P],
        shades: &[P],
    ) -> Result<()> {
        self.check_length(pixels)?;
        shade::draw(self, pattern, pixels, shades, &mut Meter::new(&Budget::new()))
    }

    /// Like [`Viewport::draw_shaded`], for the current generation of a universe.
    ///
    /// At zoom 0 or closer, the cost is the same as for [`Viewport::draw_universe`]. Further out,
    /// it draws directly from the two-state tile engine, and with any other engine it first copies
    /// the visible cells.
    ///
    /// # Errors
    /// The same as for [`Viewport::draw_shaded`]. Also if the copy fails.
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
                shade::draw_from(self, shade::ShadedCells::Tiles(tiles), pixels, shades, meter)
            }
            _ => shade::draw(self, &self.visible_cells(universe, meter)?, pixels, shades, meter),
        }
    }

    /// Prepares for drawing by filling `pixels` with `dead`. Returns a viewport of the same cells
    /// whose zoom is at most 0, and a screen that magnifies each of that viewport's pixels to this
    /// one's zoom.
    pub(super) fn prepare_screen<'a, P: Copy>(
        &self,
        pixels: &'a mut [P],
        dead: P,
        live: P,
    ) -> Result<(Self, Screen<'a, P>)> {
        self.check_length(pixels)?;
        pixels.fill(dead);
        // The width of a cell in pixels, or 1 if the view is zoomed out.
        let magnification = 1usize.checked_shl(self.zoom.max(0) as u32).unwrap_or(usize::MAX);
        let [width, height] = [self.width, self.height]
            .map(|pixels| (pixels as usize).div_ceil(magnification) as u32);
        let view = Self { width, height, zoom: self.zoom.min(0), ..self.clone() };
        Ok((view, Screen { pixels, width: self.width as usize, live, magnification }))
    }

    /// Returns an error unless `pixels` has one element for each pixel of the viewport.
    pub(super) fn check_length<P>(&self, pixels: &[P]) -> Result<()> {
        if pixels.len() as u64 != u64::from(self.width) * u64::from(self.height) {
            let length = pixels.len();
            let (width, height) = (self.width, self.height);
            let cause = format!("the buffer has {length} pixels, not {width} by {height}");
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        Ok(())
    }

    /// Returns the number of cells that are fully or partly visible in a row of `pixels` pixels.
    fn cells_for(&self, pixels: u32) -> BigUint {
        match pixels.checked_sub(1) {
            // When zoomed in, count the cells up to the one under the last pixel.
            Some(last) if self.zoom > 0 => div_by_power_of_two(last.into(), self.zoom) + 1u8,
            _ => div_by_power_of_two(pixels.into(), self.zoom),
        }
    }

    /// Returns half the viewport's width and height, in cells.
    fn half_span(&self) -> [Coordinate; 2] {
        [self.width, self.height].map(|side| Count(self.cells_for(side) >> 1).into())
    }
}

/// Returns `value` divided by 2^`exponent`, rounded down. The exponent may be negative.
fn div_by_power_of_two(value: BigUint, exponent: i16) -> BigUint {
    if exponent < 0 { value << exponent.unsigned_abs() } else { value >> exponent }
}

/// Returns the number of pixels needed to show a row of `cells` cells, or `None` if it exceeds
/// `u32`.
fn pixels_for(Count(cells): &Count, zoom: i16) -> Option<u32> {
    let pixels = match zoom {
        // At such a zoom, even one cell is too wide.
        32.. => return None,
        0.. => cells << zoom,
        _ if *cells == BigUint::ZERO => BigUint::ZERO,
        // Divide by the width of a pixel, rounding up.
        _ => ((cells - 1u8) >> zoom.unsigned_abs()) + 1u8,
    };
    pixels.try_into().ok()
}
