//! Generates the random soups of a census from their ids, as the search program apgsearch does for
//! the Catagolue database.
//!
//! The 256 bits of the SHA-256 hash of the id become 256 cells. They either fill a rectangle row by
//! row, or fill a 16x16 square that is then mirrored or rotated to make a symmetric soup.
//!
//! apgsearch lays the bits of a row from right to left, and release 1 of this crate laid them from
//! left to right. Under a rule that treats left and right alike, a soup and its mirror image leave
//! the same objects, so the order of release 1 is kept. Under any other rule, the order of
//! apgsearch is used.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::analysis::settings::AnalysisSettings;
use crate::base::{Count, Error, ErrorKind, Point, Result, find_named};
use crate::pattern::Pattern;
use crate::rule::{Family, Rule, State, StateNeighborhood};

/// The shape and symmetry of a soup, by Catagolue's name for it, such as `C1`, `D4_+2` or `8x32`.
/// It parses from that name and prints as it. The default is `C1`, which is 16x16 and has no
/// symmetry.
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
    layout: SoupLayout,
}

/// How the 256 bits of the hash are arranged into a soup.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SoupLayout {
    /// The bits fill rows of this width.
    Rows(usize),
    /// The soup is four 16x16 quadrants, each mirrored into place.
    Quadrants {
        /// The contents of the southeast, northwest, northeast and southwest quadrants.
        fills: [QuadrantFill; 4],
        /// Whether the vertical axis runs between two columns (rather than through one), and
        /// whether the horizontal axis runs between two rows.
        axes_between_cells: [bool; 2],
    },
}

/// The direction in which the bits of the hash fill a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BitOrder {
    LeftToRight,
    RightToLeft,
}

impl BitOrder {
    /// Returns the order to use under `rule`, so that soups leave the same objects as Catagolue's.
    pub(super) fn of(rule: &Rule) -> Self {
        // `live` has one bit for each cell of a 3x3 neighborhood.
        let mirror_has_same_result = |live: u32| {
            let cells: StateNeighborhood =
                std::array::from_fn(|index| (live >> index & 1) as State);
            // Reverse each row of three cells.
            let mirrored = [2, 1, 0, 5, 4, 3, 8, 7, 6].map(|index| cells[index]);
            let ignored_work = &mut 0;
            rule.next_state(&cells, ignored_work) == rule.next_state(&mirrored, ignored_work)
        };
        let is_symmetric = match rule.family() {
            // These families may have more than two states: Generations has states for dying cells,
            // and `Marked` (History and Super) has states that mark cells. Those states have the
            // same symmetry as states 0 and 1.
            Family::TwoState(_) | Family::Generations { .. } | Family::Marked { .. } => {
                (0..1 << 9).all(mirror_has_same_result)
            }
            Family::Range(range) => range.neighbors.is_own_mirror_image(),
            // A rule table may have too many neighborhoods to compare, so it gets apgsearch's
            // order, which is correct under any rule.
            Family::Table(_) => false,
        };
        if is_symmetric { Self::LeftToRight } else { Self::RightToLeft }
    }
}

/// How the bits of the hash fill one 16x16 quadrant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum QuadrantFill {
    Empty,
    /// The bits fill the quadrant row by row.
    Plain,
    /// The bits fill the quadrant column by column.
    Transposed,
    /// The bits on or above the main diagonal are used, and mirrored across it.
    Upper,
    /// The bits on or below the main diagonal are used, and mirrored across it.
    Lower,
}

impl Symmetry {
    /// Every supported symmetry.
    pub const ALL: &[Self] = {
        use QuadrantFill::{Empty, Lower, Plain, Transposed, Upper};

        const fn rows(name: &'static str, width: usize) -> Symmetry {
            Symmetry { name, layout: SoupLayout::Rows(width) }
        }
        const fn quadrants(
            name: &'static str,
            fills: [QuadrantFill; 4],
            axes_between_cells: [bool; 2],
        ) -> Symmetry {
            Symmetry { name, layout: SoupLayout::Quadrants { fills, axes_between_cells } }
        }
        // Where the center of symmetry is: in the middle of a cell, in the middle of a cell's side,
        // or at a cell's corner.
        let cell = [false, false];
        let side = [true, false];
        let corner = [true, true];
        &[
            rows("C1", 16),
            quadrants("C2_1", [Plain, Plain, Empty, Empty], cell),
            quadrants("C2_2", [Transposed, Transposed, Empty, Empty], side),
            quadrants("C2_4", [Plain, Plain, Empty, Empty], corner),
            quadrants("C4_1", [Plain, Plain, Transposed, Transposed], cell),
            quadrants("C4_4", [Plain, Plain, Transposed, Transposed], corner),
            quadrants("D2_+1", [Plain, Empty, Plain, Empty], cell),
            quadrants("D2_+2", [Plain, Empty, Plain, Empty], corner),
            quadrants("D2_x", [Upper, Empty, Empty, Empty], cell),
            quadrants("D4_+1", [Plain; 4], cell),
            quadrants("D4_+2", [Plain; 4], side),
            quadrants("D4_+4", [Plain; 4], corner),
            quadrants("D4_x1", [Upper, Upper, Lower, Lower], cell),
            quadrants("D4_x4", [Upper, Upper, Lower, Lower], corner),
            quadrants("D8_1", [Upper; 4], cell),
            quadrants("D8_4", [Upper; 4], corner),
            rows("8x32", 32),
            rows("4x64", 64),
            rows("2x128", 128),
            rows("1x256", 256),
        ]
    };

    /// The placeholder symmetry of a census of the caller's own patterns.
    pub(super) const INPUT: Self = Self {
        name: "input",
        layout: SoupLayout::Quadrants {
            fills: [QuadrantFill::Empty; 4],
            axes_between_cells: [false; 2],
        },
    };

    /// Returns an error if this is the placeholder [`INPUT`](Self::INPUT), which cannot make soups.
    pub(super) fn require_seeded(self) -> Result<()> {
        if self == Self::INPUT {
            let cause = "a census of patterns has no seed, so no soup can be made for it";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        Ok(())
    }

    /// Returns the soup that Catagolue makes from the SHA-256 hash of `id`. In a
    /// [`Census`](super::Census), the id of a soup is the seed followed by the soup's number in
    /// decimal.
    ///
    /// Under a rule that treats left and right alike, the result is the mirror image of apgsearch's
    /// soup, and leaves the same objects. Under any other rule, such as a hexagonal one, and under
    /// a rule table, it has the same orientation as apgsearch's soup.
    ///
    /// # Errors
    /// If the soup does not fit the rule's bounded grid, or this is the symmetry of a
    /// [census of patterns](super::Census::of_patterns).
    pub fn soup(self, rule: Rule, id: &str) -> Result<Pattern> {
        self.require_seeded()?;
        let cells = self.cells(id, BitOrder::of(&rule));
        AnalysisSettings::new().pattern(rule, cells, Count::ZERO)
    }

    /// Returns the rows of a `C1` soup, with bit 0 for the leftmost column. Returns `None` for any
    /// other symmetry.
    pub(super) fn square_rows(self, id: &str, order: BitOrder) -> Option<[u16; 16]> {
        matches!(self.layout, SoupLayout::Rows(16)).then(|| {
            let hash = Sha256::digest(id);
            let rows = std::array::from_fn(|y| u16::from_be_bytes([hash[2 * y], hash[2 * y + 1]]));
            if order == BitOrder::RightToLeft { rows } else { rows.map(u16::reverse_bits) }
        })
    }

    /// Returns the soup's [cells](Self::cells), moved so that its center is at the origin.
    pub(super) fn centered_cells(self, id: &str, order: BitOrder) -> Vec<Point> {
        let (center_x, center_y) = match self.layout {
            // The height is 256 / width, so half of it is 128 / width.
            SoupLayout::Rows(width) => (width as i64 / 2, 128 / width as i64),
            SoupLayout::Quadrants { .. } => (0, 0),
        };
        let centered = |cell: Point| Point::new(cell.x - center_x, cell.y - center_y);
        self.cells(id, order).into_iter().map(centered).collect()
    }

    /// Returns the live cells of the soup, in no particular order. A cell on an axis of symmetry
    /// may be listed twice.
    pub(super) fn cells(self, id: &str, order: BitOrder) -> Vec<Point> {
        let hash = Sha256::digest(id);
        let mut cells = Vec::with_capacity(256);
        match self.layout {
            SoupLayout::Rows(width) => for_each_bit(&hash, |bit| {
                // The width is a power of two, so this is (bit % width, bit / width).
                cells.push(Point::new((bit & (width - 1)) as i64, (bit >> width.ilog2()) as i64));
            }),
            SoupLayout::Quadrants { mut fills, axes_between_cells } => {
                // For ids that start with `l_`, Catagolue keeps an older layout, which is not
                // transposed.
                if self.name == "C2_2" && id.starts_with("l_") {
                    fills[..2].fill(QuadrantFill::Plain);
                }
                // For each quadrant, whether x and whether y is mirrored.
                let quadrant_flips = [[false, false], [true, true], [false, true], [true, false]];
                for (fill, flips) in fills.into_iter().zip(quadrant_flips) {
                    // Converts an index within the quadrant to a coordinate on axis 0 (x) or 1 (y).
                    let coordinate = |axis: usize, index: usize| match flips[axis] {
                        true => -(index as i64) - i64::from(axes_between_cells[axis]),
                        false => index as i64,
                    };
                    for_each_bit(&hash, |bit| {
                        let images = fill.images(bit % 16, bit / 16);
                        cells.extend(
                            images.map(|(x, y)| Point::new(coordinate(0, x), coordinate(1, y))),
                        );
                    });
                }
            }
        }
        if order == BitOrder::RightToLeft {
            // Flip the soup left to right, about its own middle.
            let left_plus_right = match self.layout {
                SoupLayout::Rows(width) => width as i64 - 1,
                SoupLayout::Quadrants { axes_between_cells: [between_columns, _], .. } => {
                    -i64::from(between_columns)
                }
            };
            for cell in &mut cells {
                cell.x = left_plus_right - cell.x;
            }
        }
        cells
    }
}

impl QuadrantFill {
    /// Returns the cells of the quadrant (none, one or two) that are alive if the hash bit for
    /// column `x` and row `y` is set.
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

/// Calls `visit` with the index of each set bit of `hash`, counting from the high bit of the first
/// byte.
fn for_each_bit(hash: &[u8], mut visit: impl FnMut(usize)) {
    let (words, _) = hash.as_chunks();
    for (index, &bytes) in words.iter().enumerate() {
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
