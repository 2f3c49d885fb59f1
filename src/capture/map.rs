//! Defines [`Map`], and the ways to edit and query it. A map is a rectangle of cells that each hold
//! a *mark*: X (a wall) or O (open ground).
//!
//! A map is stored as a list of rectangles or as a bitmap. Capturing, which fills the regions that
//! walls surround, is in `outcome.rs`.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::bitmap::{Bitmap, RowWriter};
use super::mark::{Connectivity, Mark};
use super::pieces::PieceBuilder;
use super::sparse::{self, Coverage, RectSet};
use crate::base::{Count, Error, ErrorKind, Limits, Point, Rect, Result, out_of_memory};

/// The shortest list of rectangles that is ever converted to a bitmap.
const MIN_RECTS_FOR_BITMAP: u128 = 1024;

/// A rectangle of cells, called the *box*, in which every cell is X or O.
///
/// A map starts out filled with one mark, its *background*. The other mark is added as cells and
/// rectangles, which may overlap. Memory use depends on their number and not on their area. If
/// there are many of them, and a bitmap with one bit per cell would be smaller, the map may switch
/// to one. In the costs below, *n* is the number of rectangles.
///
/// Two maps are equal if they have the same box and the same mark in every cell, whatever their
/// backgrounds and however they were built. Comparing costs O(*n* log *n*).
///
/// Serde stores `version`, `bounds`, `background`, and the other mark as `cells` and `rects`.
///
/// ```
/// use sparselife::Rect;
/// use sparselife::capture::{Map, Mark};
///
/// let mut level = Map::new(Rect::new(0, 0, 1 << 40, 1 << 40)?, Mark::X);
/// level.fill(Rect::new(10, 10, 8, 6)?, Mark::O)?;
/// assert_eq!(level.capture()?.regions()?[0].area(), 48);
///
/// level.fill(Rect::new(0, 12, 10, 1)?, Mark::O)?; // A corridor to the edge.
/// assert_eq!(level.capture()?.region_count(), 0);
///
/// level.set((9, 12), Mark::X)?; // A door.
/// assert_eq!(level.capture()?.region_count(), 1);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone)]
pub struct Map {
    bounds: Rect,
    background: Mark,
    pub(super) storage: MapStorage,
    /// The characters or colors that stand for X and O when the map is written to a file.
    #[cfg(feature = "files")]
    pub(super) marks: Option<super::Marks>,
}

/// The two ways to store a map's cells.
#[derive(Clone)]
pub(super) enum MapStorage {
    /// The cells that differ from the background.
    Rects(RectSet),
    /// One bit for every cell of the box.
    Bitmap(Bitmap),
}

impl Map {
    /// Creates a map in which every cell of `bounds` holds `background`.
    pub fn new(bounds: Rect, background: Mark) -> Self {
        Self::with_storage(bounds, background, MapStorage::Rects(RectSet::default()))
    }

    fn with_storage(bounds: Rect, background: Mark, storage: MapStorage) -> Self {
        Self {
            bounds,
            background,
            storage,
            #[cfg(feature = "files")]
            marks: None,
        }
    }

    /// Creates a map from rows of the letters X and O, in upper or lower case. Rows are strings or
    /// bytes. The map's top-left cell is (0, 0), and its background is O.
    ///
    /// # Errors
    /// If there are no letters, the rows differ in length, or a letter is neither X nor O.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Self> {
        let limits = Limits::none();
        let mut writer = RowWriter::new(&limits);
        for (line, row) in (1..).zip(rows) {
            // Groups of 64 capital letters take a fast path, and the rest go one at a time.
            let bytes_taken = writer.push_letters(row.as_ref())?;
            String::from_utf8_lossy(&row.as_ref()[bytes_taken..])
                .chars()
                .try_for_each(|letter| writer.push(letter.try_into()?))
                .and_then(|()| writer.end_row())
                .map_err(|error| error.at(line, writer.column() as u64 + 1))?;
        }
        Ok(Self::from_bitmap(writer.finish()?, Mark::O))
    }

    pub(super) fn from_bitmap(bitmap: Bitmap, background: Mark) -> Self {
        Self::with_storage(bitmap.bounds(), background, MapStorage::Bitmap(bitmap))
    }

    /// Returns the map as a bitmap. The caller must have checked that the area is not too large.
    pub(super) fn to_bitmap(&self, limits: &Limits) -> Result<Cow<'_, Bitmap>> {
        if let MapStorage::Bitmap(bitmap) = &self.storage {
            return Ok(Cow::Borrowed(bitmap));
        }
        let mut bitmap = Bitmap::new(self.bounds, self.background)?;
        let mark = !self.background;
        for rect in self.rects_with(mark, limits)? {
            bitmap.fill(rect, mark);
        }
        Ok(Cow::Owned(bitmap))
    }

    /// Returns the map's box.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// Returns the background: the mark of every cell that the map's list of rectangles does not
    /// cover.
    pub fn background(&self) -> Mark {
        self.background
    }

    /// Returns the mark of `cell`, or `None` if the cell is outside the box.
    ///
    /// The lookup uses an index. The first call builds that index in O(*n* log *n*), and edits keep
    /// it up to date.
    pub fn get(&self, cell: impl Into<Point>) -> Option<Mark> {
        let cell = cell.into();
        self.bounds.contains(cell).then(|| match &self.storage {
            MapStorage::Rects(rects) if rects.contains(cell) => !self.background,
            MapStorage::Rects(_) => self.background,
            MapStorage::Bitmap(bitmap) => bitmap.get(cell),
        })
    }

    /// Sets the mark of one cell. This costs one lookup, plus O(log² *n*) on average to update the
    /// index.
    ///
    /// # Errors
    /// If `cell` is outside the box.
    pub fn set(&mut self, cell: impl Into<Point>, mark: Mark) -> Result<()> {
        let cell = cell.into();
        if self.get(cell) == Some(mark) { Ok(()) } else { self.fill(cell.into(), mark) }
    }

    /// Sets the mark of every cell in `rect`. Filling with the background cuts a hole in each
    /// stored rectangle that `rect` overlaps.
    ///
    /// # Errors
    /// If any of `rect` is outside the box. The map is then unchanged.
    pub fn fill(&mut self, rect: Rect, mark: Mark) -> Result<()> {
        require_inside(self.bounds, rect)?;
        match &mut self.storage {
            MapStorage::Rects(rects) if mark == self.background => rects.erase(rect),
            MapStorage::Rects(rects) => rects.add(vec![rect]),
            MapStorage::Bitmap(bitmap) => bitmap.fill(rect, mark),
        }
        Ok(())
    }

    /// Sets [`Point`]s or [`Rect`]s to the mark that is not the background. They may come in any
    /// order, and may overlap. To add a run of cells, pass a rectangle that is one row high.
    ///
    /// # Errors
    /// If any cell is outside the box. The map is then unchanged.
    pub fn try_extend(&mut self, shapes: impl IntoIterator<Item = impl Into<Rect>>) -> Result<()> {
        let mut rects = Vec::new();
        for rect in shapes.into_iter().map(Into::into) {
            require_inside(self.bounds, rect)?;
            rects.try_reserve(1).map_err(out_of_memory)?;
            rects.push(rect);
        }
        self.add(rects);
        Ok(())
    }

    /// Like [`Map::try_extend`], for rectangles that are known to be inside the box. Switches the
    /// storage to a bitmap if [`suits_a_bitmap`] says so.
    pub(super) fn add(&mut self, added: Vec<Rect>) {
        let mark = !self.background;
        match &mut self.storage {
            MapStorage::Bitmap(bitmap) => {
                for rect in added {
                    bitmap.fill(rect, mark);
                }
            }
            MapStorage::Rects(rects) => {
                let old_length = rects.len();
                rects.add(added);
                // `suits_a_bitmap` scans the whole list, so call it only when the length reaches a
                // new power of two.
                if rects.len().checked_ilog2() > old_length.checked_ilog2()
                    && suits_a_bitmap(self.bounds, rects)
                    && let Ok(mut bitmap) = Bitmap::new(self.bounds, self.background)
                {
                    for rect in rects.iter() {
                        bitmap.fill(rect, mark);
                    }
                    self.storage = MapStorage::Bitmap(bitmap);
                }
            }
        }
    }

    /// Returns the number of cells that hold `mark`. Costs O(*n* log *n*), however the rectangles
    /// cross.
    pub fn count(&self, mark: Mark) -> Count {
        let (counted_mark, Count(count)) = match &self.storage {
            MapStorage::Rects(rects) => (!self.background, sparse::union_area(rects.to_vec())),
            MapStorage::Bitmap(bitmap) => (Mark::O, bitmap.count().into()),
        };
        if mark == counted_mark {
            return Count(count);
        }
        let Count(area) = self.bounds.area();
        Count(area - count)
    }

    /// Returns the cells that hold `mark`, as rectangles that do not overlap. Each rectangle is a
    /// horizontal run of cells, merged with any identical runs directly below it. The rectangles
    /// come in reading order, and equal maps give equal lists.
    ///
    /// The cost is O(log *n*) for each rectangle that is stored or returned.
    ///
    /// ```
    /// use sparselife::Rect;
    /// use sparselife::capture::{Map, Mark};
    ///
    /// let map = Map::from_rows(["XOO", "XOO", "XXX"])?;
    /// assert_eq!(map.rects(Mark::X)?, [Rect::new(0, 0, 1, 2)?, Rect::new(0, 2, 3, 1)?]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are more than [`Limit::Rects`](crate::Limit::Rects), as when thousands of long
    /// walls cross.
    pub fn rects(&self, mark: Mark) -> Result<Vec<Rect>> {
        self.rects_with(mark, &Limits::default())
    }

    /// Like [`Map::rects`], but uses the given limits.
    ///
    /// # Errors
    /// If there are more than [`Limit::Rects`](crate::Limit::Rects).
    pub fn rects_with(&self, mark: Mark, limits: &Limits) -> Result<Vec<Rect>> {
        Ok(self.pieces(mark, Connectivity::Four, limits)?.rects)
    }

    /// Returns a lazy iterator that yields each cell holding `mark` once, in an unspecified order.
    ///
    /// # Errors
    /// The same as for [`Map::rects`].
    pub fn cells(&self, mark: Mark) -> Result<impl Iterator<Item = Point> + use<>> {
        Ok(self.rects(mark)?.into_iter().flat_map(|rect| rect.points()))
    }

    /// Cuts the cells that hold `mark` into the rectangles of [`Map::rects`], and finds which of
    /// those rectangles are connected.
    pub(super) fn pieces<'a>(
        &self,
        mark: Mark,
        connectivity: Connectivity,
        limits: &'a Limits,
    ) -> Result<PieceBuilder<'a>> {
        let mut pieces = PieceBuilder::new(self.bounds, connectivity, limits);
        match &self.storage {
            MapStorage::Rects(rects) => {
                let coverage =
                    if mark == self.background { Coverage::Uncovered } else { Coverage::Covered };
                sparse::find_pieces(self.bounds, rects.to_vec(), coverage, &mut pieces)?;
            }
            MapStorage::Bitmap(bitmap) => bitmap.find_pieces(mark, &mut pieces)?,
        }
        Ok(pieces)
    }

    /// Returns rectangles that cover exactly the cells that differ from the background. They may
    /// overlap.
    pub(super) fn foreground_rects(&self) -> Vec<Rect> {
        let bitmap = match &self.storage {
            MapStorage::Rects(rects) => return rects.to_vec(),
            MapStorage::Bitmap(bitmap) => bitmap,
        };
        let mut rects = Vec::new();
        let mut runs = Vec::new();
        for y in self.bounds.top()..=self.bounds.bottom() {
            // `u64::MAX` puts no limit on the number of runs.
            bitmap.list_runs(y, !self.background, u64::MAX, &mut runs);
            rects.extend(runs.iter().map(|run| run.in_rows(y, y)));
        }
        rects
    }

    /// Returns the number of stored rectangles, which is 0 for a bitmap.
    pub(super) fn stored_rect_count(&self) -> u64 {
        match &self.storage {
            MapStorage::Rects(rects) => rects.len() as u64,
            MapStorage::Bitmap(_) => 0,
        }
    }
}

/// Returns whether to convert `rects` to a bitmap. The list must be long, the bitmap must be no
/// larger (a rectangle takes four words), and drawing must be cheap (at most 64 words for the
/// average rectangle).
fn suits_a_bitmap(bounds: Rect, rects: &RectSet) -> bool {
    let length = rects.len() as u128;
    length >= MIN_RECTS_FOR_BITMAP
        && Bitmap::words_for(bounds) <= 4 * length
        && rects.iter().map(Bitmap::words_for).sum::<u128>() <= 64 * length
}

/// Returns an error unless `rect` lies entirely inside `bounds`.
#[inline]
pub(super) fn require_inside(bounds: Rect, rect: Rect) -> Result<()> {
    if bounds.contains_rect(rect) {
        return Ok(());
    }
    let culprit = match (rect.width(), rect.height()) {
        (1, 1) => format!("the cell {} is", Point::new(rect.left(), rect.top())),
        _ => format!("the rectangle of {rect} reaches"),
    };
    Err(Error::new(ErrorKind::OutOfRange, format!("{culprit} outside the box of {bounds}")))
}

impl PartialEq for Map {
    /// Compares the maps by counting cells. Comparing [`Map::rects`] could be far slower, because
    /// rectangles that cross cut each other into very many pieces.
    fn eq(&self, other: &Self) -> bool {
        if let (MapStorage::Bitmap(ours), MapStorage::Bitmap(theirs)) =
            (&self.storage, &other.storage)
        {
            return ours == theirs;
        }
        if self.bounds != other.bounds {
            return false;
        }
        let mark = !self.background;
        let count = self.count(mark);
        // Given equal counts, two lists of rectangles with the same mark match if their union is no
        // larger than either list. Lists with opposite marks match if their union is the whole box.
        if count != other.count(mark) {
            return false;
        }
        let union =
            sparse::union_area([self.foreground_rects(), other.foreground_rects()].concat());
        let same_mark = self.background == other.background;
        union == if same_mark { count } else { self.bounds.area() }
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.bounds, self.count(Mark::X)).hash(state);
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Map")
            .field("bounds", &format_args!("{}", self.bounds))
            .field("background", &self.background)
            .field("x_count", &self.count(Mark::X))
            .finish_non_exhaustive()
    }
}
