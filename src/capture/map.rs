//! A box of X and O.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::bitmap::{Bitmap, RowWriter};
use super::mark::{Connectivity, Mark};
use super::pieces::Pieces;
use super::sparse::{self, RectSet, Side};
use crate::base::{Count, Error, ErrorKind, Limits, Point, Rect, Result, out_of_memory};

/// A box in which every cell is X or O.
///
/// A map starts as all one mark, its *background*, and the other is laid on it as cells and
/// rectangles, which may overlap. Memory follows their number, never their area; a map that is
/// busy enough is held as a bit for each cell instead. Below, *n* is the number of rectangles.
///
/// Two maps are equal when their boxes and marks are, whatever their backgrounds and however they
/// were put together. Comparing costs O(*n* log *n*).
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
    pub(super) store: Storage,
    /// What stands for X and O in the files that it is written to.
    #[cfg(feature = "files")]
    pub(super) marks: Option<super::Marks>,
}

#[derive(Clone)]
pub(super) enum Storage {
    /// The cells that differ from the background.
    Rects(RectSet),
    Bitmap(Bitmap),
}

impl Map {
    /// A box that holds only `background`.
    pub fn new(bounds: Rect, background: Mark) -> Self {
        Self::holding(bounds, background, Storage::Rects(RectSet::default()))
    }

    fn holding(bounds: Rect, background: Mark, store: Storage) -> Self {
        Self {
            bounds,
            background,
            store,
            #[cfg(feature = "files")]
            marks: None,
        }
    }

    /// The map that these rows of letters spell, with its top-left cell at (0, 0) and O as its
    /// background. Rows are strings or bytes, in either case.
    ///
    /// # Errors
    /// If there are no marks, the rows differ in length, or a letter is neither X nor O.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Self> {
        let limits = Limits::none();
        let mut writer = RowWriter::new(&limits);
        for (line, row) in (1..).zip(rows) {
            let taken = writer.push_letters(row.as_ref())?;
            String::from_utf8_lossy(&row.as_ref()[taken..])
                .chars()
                .try_for_each(|letter| writer.push(letter.try_into()?))
                .and_then(|()| writer.end_row())
                .map_err(|error| error.at(line, writer.column() as u64 + 1))?;
        }
        Ok(Self::from_bitmap(writer.finish()?, Mark::O))
    }

    pub(super) fn from_bitmap(bitmap: Bitmap, background: Mark) -> Self {
        Self::holding(bitmap.bounds(), background, Storage::Bitmap(bitmap))
    }

    /// The map as a bit for each cell. The caller has checked that its area is not too large.
    pub(super) fn to_bitmap(&self, limits: &Limits) -> Result<Cow<'_, Bitmap>> {
        if let Storage::Bitmap(bitmap) = &self.store {
            return Ok(Cow::Borrowed(bitmap));
        }
        let (mut bitmap, mark) = (Bitmap::new(self.bounds, self.background)?, !self.background);
        self.rects_with(mark, limits)?.into_iter().for_each(|rect| bitmap.fill(rect, mark));
        Ok(Cow::Owned(bitmap))
    }

    /// The box.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The mark that is left out when the map is stored as a list.
    pub fn background(&self) -> Mark {
        self.background
    }

    /// The mark of `cell`, or `None` if it is outside the box.
    ///
    /// It searches an index, which the first call builds in O(*n* log *n*) and edits keep up.
    pub fn get(&self, cell: impl Into<Point>) -> Option<Mark> {
        let cell = cell.into();
        self.bounds.contains(cell).then(|| match &self.store {
            Storage::Rects(rects) if rects.contains(cell) => !self.background,
            Storage::Rects(_) => self.background,
            Storage::Bitmap(bitmap) => bitmap.get(cell),
        })
    }

    /// Marks one cell. It costs a search, and O(log² *n*) on average to keep up the index.
    ///
    /// # Errors
    /// If `cell` is outside the box.
    pub fn set(&mut self, cell: impl Into<Point>, mark: Mark) -> Result<()> {
        let cell = cell.into();
        if self.get(cell) == Some(mark) { Ok(()) } else { self.fill(cell.into(), mark) }
    }

    /// Marks every cell of `rect`. With the background, it cuts each rectangle that it overlaps.
    ///
    /// # Errors
    /// If any of `rect` is outside the box. The map is then unchanged.
    pub fn fill(&mut self, rect: Rect, mark: Mark) -> Result<()> {
        require_inside(self.bounds, rect)?;
        match &mut self.store {
            Storage::Rects(rects) if mark == self.background => rects.erase(rect),
            Storage::Rects(rects) => rects.add(vec![rect]),
            Storage::Bitmap(bitmap) => bitmap.fill(rect, mark),
        }
        Ok(())
    }

    /// Gives the mark that is not the background to [`Point`]s or [`Rect`]s, in any order and with
    /// any overlap. A run is a rectangle one row high.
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

    /// As [`Map::try_extend`], for rectangles that are known to be inside.
    pub(super) fn add(&mut self, added: Vec<Rect>) {
        let mark = !self.background;
        match &mut self.store {
            Storage::Bitmap(bitmap) => added.into_iter().for_each(|rect| bitmap.fill(rect, mark)),
            Storage::Rects(rects) => {
                let before = rects.len();
                rects.add(added);
                // Weighing the list takes a pass over it, so that waits until it has doubled.
                if rects.len().checked_ilog2() > before.checked_ilog2()
                    && suits_a_bitmap(self.bounds, rects)
                    && let Ok(mut bitmap) = Bitmap::new(self.bounds, self.background)
                {
                    rects.iter().for_each(|rect| bitmap.fill(rect, mark));
                    self.store = Storage::Bitmap(bitmap);
                }
            }
        }
    }

    /// The number of cells that hold `mark`. Costs O(*n* log *n*), however the rectangles cross.
    pub fn count(&self, mark: Mark) -> Count {
        let (counted, count) = match &self.store {
            Storage::Rects(rects) => (!self.background, sparse::union_area(rects.to_vec())),
            Storage::Bitmap(bitmap) => (Mark::O, bitmap.count().into()),
        };
        if mark == counted { count } else { Count(self.bounds.area().0 - count.0) }
    }

    /// The cells that hold `mark`, as rectangles that do not overlap: each run of a row, joined to
    /// the equal runs below it. They come in reading order, and equal maps give equal lists.
    ///
    /// It costs O(log *n*) for each rectangle in and out.
    ///
    /// # Errors
    /// If there are more than [`Limit::Rects`](crate::Limit::Rects), as when thousands of long walls cross.
    pub fn rects(&self, mark: Mark) -> Result<Vec<Rect>> {
        self.rects_with(mark, &Limits::default())
    }

    /// As [`Map::rects`], under the caller's own limits.
    ///
    /// # Errors
    /// If there are more than [`Limit::Rects`](crate::Limit::Rects).
    pub fn rects_with(&self, mark: Mark, limits: &Limits) -> Result<Vec<Rect>> {
        Ok(self.pieces(mark, Connectivity::Four, limits)?.rects)
    }

    /// The cells that hold `mark`, once each, found as they are asked for and in no stated order.
    ///
    /// # Errors
    /// As [`Map::rects`].
    pub fn cells(&self, mark: Mark) -> Result<impl Iterator<Item = Point> + use<>> {
        Ok(self.rects(mark)?.into_iter().flat_map(|rect| rect.points()))
    }

    pub(super) fn pieces<'a>(
        &self,
        mark: Mark,
        connectivity: Connectivity,
        limits: &'a Limits,
    ) -> Result<Pieces<'a>> {
        let mut pieces = Pieces::new(self.bounds, connectivity, limits);
        match &self.store {
            Storage::Rects(rects) => {
                let side = if mark == self.background { Side::Uncovered } else { Side::Covered };
                sparse::find_pieces(self.bounds, rects.to_vec(), side, &mut pieces)?;
            }
            Storage::Bitmap(bitmap) => bitmap.find_pieces(mark, &mut pieces)?,
        }
        Ok(pieces)
    }

    /// Rectangles, which may overlap, of all the cells that differ from the background.
    pub(super) fn listed(&self) -> Vec<Rect> {
        let bitmap = match &self.store {
            Storage::Rects(rects) => return rects.to_vec(),
            Storage::Bitmap(bitmap) => bitmap,
        };
        let (mut rects, mut runs) = (Vec::new(), Vec::new());
        for y in self.bounds.top()..=self.bounds.bottom() {
            bitmap.list_runs(y, !self.background, u64::MAX, &mut runs);
            rects.extend(runs.iter().map(|run| run.in_rows(y, y)));
        }
        rects
    }

    /// The number of rectangles held, of which a bitmap has none.
    pub(super) fn list_length(&self) -> u64 {
        match &self.store {
            Storage::Rects(rects) => rects.len() as u64,
            Storage::Bitmap(_) => 0,
        }
    }
}

/// Whether a bitmap would be smaller than a long list, and about as quick to paint as to read it.
fn suits_a_bitmap(bounds: Rect, rects: &RectSet) -> bool {
    let length = rects.len() as u128;
    length >= 1024
        && Bitmap::words_for(bounds) <= 4 * length
        && rects.iter().map(Bitmap::words_for).sum::<u128>() <= 64 * length
}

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
    /// Compares areas, since the rectangles themselves may cut each other into very many pieces.
    fn eq(&self, other: &Self) -> bool {
        if let (Storage::Bitmap(ours), Storage::Bitmap(theirs)) = (&self.store, &other.store) {
            return ours == theirs;
        }
        if self.bounds != other.bounds {
            return false;
        }
        let mark = !self.background;
        let count = self.count(mark);
        // Lists of one mark must cover no more together than apart, and lists of both everything.
        let same_mark = self.background == other.background;
        count == other.count(mark)
            && sparse::union_area([self.listed(), other.listed()].concat())
                == if same_mark { count } else { self.bounds.area() }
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
