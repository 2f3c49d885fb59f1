//! Catagolue's soups: the bits of a hash, and their images under a symmetry.
//!
//! apgsearch lays the bits of a row from right to left. Under a rule that treats left and right alike,
//! a soup and its mirror image leave the same objects, and the bits are laid from left to right, as
//! release 1 laid them. Under any other rule they are laid as apgsearch lays them.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::analysis::settings::Settings;
use crate::base::{Count, Error, ErrorKind, Point, Result, find_named};
use crate::pattern::Pattern;
use crate::rule::{Around, Family, Rule, State};

/// One of Catagolue's kinds of soup, such as `C1`, `D4_+2` or `8x32`. It parses from its name and
/// prints as that. The default is `C1`, which is 16x16 and has no symmetry.
///
/// ```
/// use sparselife::Rule;
/// use sparselife::analysis::Symmetry;
///
/// let plain = Symmetry::default().soup(Rule::LIFE, "k_abc0")?;
/// let fourfold = "C4_4".parse::<Symmetry>()?.soup(Rule::LIFE, "k_abc0")?;
/// assert_eq!(fourfold.population(), plain.population() * 4u32.into());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symmetry {
    name: &'static str,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layout {
    /// The bits fill rows of this width.
    Rows(usize),
    /// What fills the south-east, north-west, north-east and south-west quarters, each mirrored into
    /// place; and whether the axes run between columns and between rows, not through them.
    Quarters([Fill; 4], [bool; 2]),
}

/// The direction in which the bits of the hash fill a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BitOrder {
    LeftToRight,
    RightToLeft,
}

impl BitOrder {
    /// The order of Catagolue's soups under `rule`.
    pub(super) fn of(rule: &Rule) -> Self {
        let treats_its_image_alike = |live: u32| {
            let cells: Around = std::array::from_fn(|at| (live >> at & 1) as State);
            let image = [2, 1, 0, 5, 4, 3, 8, 7, 6].map(|at| cells[at]);
            rule.next_state(&cells, &mut 0) == rule.next_state(&image, &mut 0)
        };
        let is_symmetric = match rule.family() {
            // Their higher states have the symmetry of the first two.
            Family::TwoState(_) | Family::Generations { .. } | Family::Marked { .. } => {
                (0..1 << 9).all(treats_its_image_alike)
            }
            Family::Range(range) => range.neighbors.is_own_mirror_image(),
            // A table may have too many neighborhoods to compare, and apgsearch's order is always right.
            Family::Table(_) => false,
        };
        if is_symmetric { Self::LeftToRight } else { Self::RightToLeft }
    }
}

/// A 16x16 square that is made from the bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fill {
    Empty,
    Plain,
    Transposed,
    /// The bits on or above the diagonal, mirrored in it.
    Upper,
    /// Those on or below it.
    Lower,
}

impl Symmetry {
    /// Every kind.
    pub const ALL: &[Self] = {
        use Fill::{Empty, Lower, Plain, Transposed, Upper};

        const fn rows(name: &'static str, width: usize) -> Symmetry {
            Symmetry { name, layout: Layout::Rows(width) }
        }
        const fn quarters(name: &'static str, fills: [Fill; 4], between: [bool; 2]) -> Symmetry {
            Symmetry { name, layout: Layout::Quarters(fills, between) }
        }
        let (cell, side, corner) = ([false, false], [true, false], [true, true]);
        &[
            rows("C1", 16),
            quarters("C2_1", [Plain, Plain, Empty, Empty], cell),
            quarters("C2_2", [Transposed, Transposed, Empty, Empty], side),
            quarters("C2_4", [Plain, Plain, Empty, Empty], corner),
            quarters("C4_1", [Plain, Plain, Transposed, Transposed], cell),
            quarters("C4_4", [Plain, Plain, Transposed, Transposed], corner),
            quarters("D2_+1", [Plain, Empty, Plain, Empty], cell),
            quarters("D2_+2", [Plain, Empty, Plain, Empty], corner),
            quarters("D2_x", [Upper, Empty, Empty, Empty], cell),
            quarters("D4_+1", [Plain; 4], cell),
            quarters("D4_+2", [Plain; 4], side),
            quarters("D4_+4", [Plain; 4], corner),
            quarters("D4_x1", [Upper, Upper, Lower, Lower], cell),
            quarters("D4_x4", [Upper, Upper, Lower, Lower], corner),
            quarters("D8_1", [Upper; 4], cell),
            quarters("D8_4", [Upper; 4], corner),
            rows("8x32", 32),
            rows("4x64", 64),
            rows("2x128", 128),
            rows("1x256", 256),
        ]
    };

    /// Stands for the caller's own patterns.
    pub(super) const INPUT: Self =
        Self { name: "input", layout: Layout::Quarters([Fill::Empty; 4], [false; 2]) };

    pub(super) fn require_seeded(self) -> Result<()> {
        if self == Self::INPUT {
            let cause = "a census of patterns has no seed, so no soup can be made for it";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        Ok(())
    }

    /// The soup that Catagolue makes from the SHA-256 hash of `id`. In a [`Census`](super::Census),
    /// the id of a soup is the seed and then its number, in decimal.
    ///
    /// Under a rule that treats left and right alike, it is the mirror image of apgsearch's soup, and
    /// leaves the same objects. Under any other, such as a hexagonal one, and under a rule table, it faces
    /// as apgsearch's does.
    ///
    /// # Errors
    /// If the soup does not fit the rule's bounded grid, or this is the symmetry of a
    /// [census of patterns](super::Census::of_patterns).
    pub fn soup(self, rule: Rule, id: &str) -> Result<Pattern> {
        self.require_seeded()?;
        let cells = self.cells(id, BitOrder::of(&rule));
        Settings::new().pattern(rule, cells, Count::ZERO)
    }

    /// The rows of a soup that is a plain square of 16 by 16, with bit 0 for the leftmost column.
    pub(super) fn square_rows(self, id: &str, order: BitOrder) -> Option<[u16; 16]> {
        matches!(self.layout, Layout::Rows(16)).then(|| {
            let hash = Sha256::digest(id);
            let rows = std::array::from_fn(|y| u16::from_be_bytes([hash[2 * y], hash[2 * y + 1]]));
            if order == BitOrder::RightToLeft { rows } else { rows.map(u16::reverse_bits) }
        })
    }

    pub(super) fn centered_cells(self, id: &str, order: BitOrder) -> Vec<Point> {
        let (dx, dy) = match self.layout {
            Layout::Rows(width) => (width as i64 / 2, 128 / width as i64),
            Layout::Quarters(..) => (0, 0),
        };
        self.cells(id, order).into_iter().map(|cell| Point::new(cell.x - dx, cell.y - dy)).collect()
    }

    /// In no order. One that lies on an axis may come twice.
    pub(super) fn cells(self, id: &str, order: BitOrder) -> Vec<Point> {
        let hash = Sha256::digest(id);
        let mut cells = Vec::with_capacity(256);
        match self.layout {
            Layout::Rows(width) => for_each_bit(&hash, |bit| {
                cells.push(Point::new((bit & (width - 1)) as i64, (bit >> width.ilog2()) as i64));
            }),
            Layout::Quarters(mut fills, between) => {
                // Catagolue keeps an older layout for these ids.
                if self.name == "C2_2" && id.starts_with("l_") {
                    fills[..2].fill(Fill::Plain);
                }
                let flips = [[false, false], [true, true], [false, true], [true, false]];
                for (fill, flips) in fills.into_iter().zip(flips) {
                    let place = |axis: usize, at: usize| match flips[axis] {
                        true => -(at as i64) - i64::from(between[axis]),
                        false => at as i64,
                    };
                    for_each_bit(&hash, |bit| {
                        let images = fill.images(bit % 16, bit / 16);
                        cells.extend(images.map(|(x, y)| Point::new(place(0, x), place(1, y))));
                    });
                }
            }
        }
        if order == BitOrder::RightToLeft {
            let left_plus_right = match self.layout {
                Layout::Rows(width) => width as i64 - 1,
                Layout::Quarters(_, [between_columns, _]) => -i64::from(between_columns),
            };
            for cell in &mut cells {
                cell.x = left_plus_right - cell.x;
            }
        }
        cells
    }
}

impl Fill {
    /// The cells that the bit in a column and a row gives.
    fn images(self, x: usize, y: usize) -> impl Iterator<Item = (usize, usize)> {
        let (plain, transposed) = match self {
            Self::Empty => (false, false),
            Self::Plain => (true, false),
            Self::Transposed => (false, true),
            Self::Upper => (x >= y, x > y),
            Self::Lower => (x <= y, x < y),
        };
        plain.then_some((x, y)).into_iter().chain(transposed.then_some((y, x)))
    }
}

/// Visits the number of each bit that is set, counting from the high bit of the first byte.
fn for_each_bit(hash: &[u8], mut visit: impl FnMut(usize)) {
    for (index, &bytes) in hash.as_chunks().0.iter().enumerate() {
        let mut bits = u64::from_be_bytes(bytes).reverse_bits();
        while bits != 0 {
            visit(64 * index + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("symmetry", Self::ALL, name)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Symmetry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
