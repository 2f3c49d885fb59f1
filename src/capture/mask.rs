//! Converts a [`Map`], whose cells are each X (a wall) or O (open ground), to and from a *mask*: a
//! flat array with one value per cell, as image libraries and NumPy use.

use super::bitmap::RowWriter;
use super::map::Map;
use super::mark::Mark;
use crate::base::{Error, ErrorKind, Limits, Result};

impl Map {
    /// Creates a map from a mask that is stored row by row, with `width` cells in each row. The
    /// cells are `bool` or `u8`: false or 0 is O, and any other value is X. The map's top-left cell
    /// is (0, 0), and its background (the mark that a [`Map`] starts out filled with) is O.
    ///
    /// ```
    /// use sparselife::capture::Map;
    ///
    /// let mut mask = [0u8, 1, 0,
    ///                 1, 0, 1,
    ///                 0, 1, 0];
    /// let capture = Map::from_mask(&mask, 3)?.capture()?;
    /// assert_eq!(capture.regions()?[0].area(), 1);
    ///
    /// capture.map().copy_to_mask(&mut mask)?;
    /// assert_eq!(mask, [0, 1, 0,
    ///                   1, 1, 1,
    ///                   0, 1, 0]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no cells, or they are not a whole number of rows.
    pub fn from_mask<Cell: Copy + Into<u8>>(cells: &[Cell], width: usize) -> Result<Self> {
        if cells.is_empty() || !cells.len().is_multiple_of(width) {
            let cause = format!(
                "a mask needs one or more whole rows, but this has {} cells in rows of {width}",
                cells.len()
            );
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let limits = Limits::none();
        let mut rows = RowWriter::new(&limits);
        for row in cells.chunks(width) {
            rows.push_row(row, |cell| cell.into() != 0)?;
        }
        Ok(Self::from_bitmap(rows.finish()?, Mark::O))
    }

    /// Sets each of `cells`, in reading order, to true or 1 where the map has X, and to false or 0
    /// where it has O.
    ///
    /// # Errors
    /// If the length of `cells` differs from the map's area. `cells` is then unchanged.
    pub fn copy_to_mask<Cell: From<bool>>(&self, cells: &mut [Cell]) -> Result<()> {
        let bounds = self.bounds();
        if bounds.area() != cells.len() as u64 {
            let length = cells.len();
            let (width, height) = (bounds.width(), bounds.height());
            let cause =
                format!("a mask of {length} cells cannot hold a map of {width} by {height}");
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let bitmap = self.to_bitmap(&Limits::none())?;
        let rows = cells.chunks_mut(bounds.width() as usize);
        for (y, row) in (bounds.top()..=bounds.bottom()).zip(rows) {
            bitmap.copy_row(y, row, |mark| (mark == Mark::X).into());
        }
        Ok(())
    }
}
