//! A two-state rule as a 512-bit lookup table, which is indexed by the bits of a 3x3 neighborhood.

/// A cell and its eight neighbors, with a bit set for each live cell. The bits are numbered:
///
/// ```text
/// 8 7 6
/// 5 4 3
/// 2 1 0
/// ```
pub(crate) type Neighborhood = u16;

/// The bit of the center cell in a [`Neighborhood`].
pub(crate) const CENTER: Neighborhood = bit_at(0, 0);

/// The [`Neighborhood`] in which every cell is alive.
pub(crate) const ALL_ALIVE: Neighborhood = 0x1ff;

/// Returns the bit of the cell that is `dx` to the right of the center and `dy` below it. Each is
/// -1, 0 or 1.
#[inline]
pub(crate) const fn bit_at(dx: i64, dy: i64) -> Neighborhood {
    1 << (4 - 3 * dy - dx)
}

/// The next state of the center cell for each [`Neighborhood`], as one bit each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TwoStateTable([u64; 8]);

impl TwoStateTable {
    /// The table of Conway's Life, `B3/S23`.
    pub(crate) const LIFE: Self = {
        let mut words = [0; 8];
        let mut cells = 0;
        while cells <= ALL_ALIVE {
            let neighbors = (cells & !CENTER).count_ones();
            let alive = neighbors == 3 || (neighbors == 2 && cells & CENTER != 0);
            words[cells as usize / 64] |= (alive as u64) << (cells % 64);
            cells += 1;
        }
        Self(words)
    };

    /// Builds a table by calling `next_state` on every neighborhood.
    pub(crate) fn from_fn(mut next_state: impl FnMut(Neighborhood) -> bool) -> Self {
        let mut words = [0; 8];
        for cells in 0..=ALL_ALIVE {
            words[usize::from(cells / 64)] |= u64::from(next_state(cells)) << (cells % 64);
        }
        Self(words)
    }

    /// Returns whether the center of `cells` is alive in the next generation.
    #[inline]
    pub(crate) fn next_state(&self, cells: Neighborhood) -> bool {
        // `% 8` changes no valid index, and lets the compiler drop the bounds check.
        self.0[usize::from(cells / 64 % 8)] >> (cells % 64) & 1 == 1
    }
}
