//! A rule as a look-up table.

/// A cell and its eight neighbors, a bit each. From bit 8 down: NW N NE W center E SW S SE.
pub(crate) type Neighborhood = u16;

/// The cell's own bit in a [`Neighborhood`].
pub(crate) const CENTER: Neighborhood = bit_at(0, 0);

/// The [`Neighborhood`] in which every cell is alive.
pub(crate) const FULL: Neighborhood = 0x1ff;

/// The bit of the neighbor `dx` to the right and `dy` below.
#[inline]
pub(crate) const fn bit_at(dx: i64, dy: i64) -> Neighborhood {
    1 << (4 - 3 * dy - dx)
}

/// The next state of a cell, for each [`Neighborhood`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RuleTable([u64; 8]);

impl RuleTable {
    pub(crate) const LIFE: Self = {
        let (mut words, mut cells) = ([0; 8], 0);
        while cells <= FULL {
            let neighbors = (cells & !CENTER).count_ones();
            let alive = neighbors == 3 || (neighbors == 2 && cells & CENTER != 0);
            words[cells as usize / 64] |= (alive as u64) << (cells % 64);
            cells += 1;
        }
        Self(words)
    };

    pub(crate) fn from_fn(mut next_state: impl FnMut(Neighborhood) -> bool) -> Self {
        let mut words = [0; 8];
        for cells in 0..=FULL {
            words[usize::from(cells / 64)] |= u64::from(next_state(cells)) << (cells % 64);
        }
        Self(words)
    }

    #[inline]
    pub(crate) fn next_state(&self, cells: Neighborhood) -> bool {
        self.0[usize::from(cells / 64 % 8)] >> (cells % 64) & 1 == 1
    }
}
