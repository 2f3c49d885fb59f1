//! The neighborhoods of two-state rules, and the letters of isotropic (Hensel) notation.
//!
//! An *arrangement* is a set of live neighbors. In a rule such as `B2a/S3i`, a count and a letter
//! name one arrangement together with all its rotations and reflections.

use super::{ALL_ALIVE, CENTER, Neighborhood, bit_at};
use crate::base::{OFFSETS_3X3, Orientation};

const NW: Neighborhood = bit_at(-1, -1);
const N: Neighborhood = bit_at(0, -1);
const NE: Neighborhood = bit_at(1, -1);
const W: Neighborhood = bit_at(-1, 0);
const E: Neighborhood = bit_at(1, 0);
const SW: Neighborhood = bit_at(-1, 1);
const S: Neighborhood = bit_at(0, 1);
const SE: Neighborhood = bit_at(1, 1);

/// The neighborhood that a rule's notation is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NeighborhoodKind {
    /// All eight neighbors.
    Moore,
    /// All neighbors but NE and SW.
    Hexagonal,
    /// The four orthogonal neighbors.
    VonNeumann,
}

impl NeighborhoodKind {
    pub(super) const ALL: [Self; 3] = [Self::Moore, Self::Hexagonal, Self::VonNeumann];

    /// Returns the bits of the neighbors, without the center.
    pub(super) fn mask(self) -> Neighborhood {
        match self {
            Self::Moore => ALL_ALIVE & !CENTER,
            Self::Hexagonal => NW | N | W | E | S | SE,
            Self::VonNeumann => N | W | E | S,
        }
    }

    /// Returns the number of neighbors.
    pub(super) fn count(self) -> u32 {
        self.mask().count_ones()
    }

    /// Returns the suffix that selects this neighborhood in birth/survival notation.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    /// Returns every arrangement of these neighbors, with the center dead.
    pub(super) fn arrangements(self) -> impl Iterator<Item = Neighborhood> {
        (0..=ALL_ALIVE).filter(move |cells| cells & !self.mask() == 0)
    }

    /// Returns every configuration of these neighbors and the center. The order is that of a MAP
    /// rule, which is a notation that lists the next state for each configuration as one bit.
    pub(super) fn configurations(self) -> impl Iterator<Item = Neighborhood> {
        // The cell for each bit of a configuration's number, from the highest bit. Golly and
        // LifeViewer list the rows of the hexagon from the bottom up.
        let cells: &[Neighborhood] = match self {
            Self::Moore => &[NW, N, NE, W, CENTER, E, SW, S, SE],
            Self::Hexagonal => &[S, SE, W, CENTER, E, NW, N],
            Self::VonNeumann => &[N, W, CENTER, E, S],
        };
        (0..1 << cells.len()).map(move |number: u16| {
            // Combine the cells whose bits are set in `number`.
            cells.iter().rev().zip(0..).map(|(cell, bit)| cell * (number >> bit & 1)).sum()
        })
    }
}

/// For 1 to 4 live neighbors, each letter and one of its arrangements, in the order in which
/// letters print.
const LETTERS: [&[(char, Neighborhood)]; 4] = [
    &[('c', NE), ('e', N)],
    &[('a', N | NE), ('c', NE | SE), ('e', N | E), ('i', N | S), ('k', N | SE), ('n', NE | SW)],
    &[
        ('a', N | NE | E),
        ('c', NE | SE | SW),
        ('e', N | E | S),
        ('i', NE | E | SE),
        ('j', N | E | SE),
        ('k', N | E | SW),
        ('n', N | NE | SE),
        ('q', N | NE | SW),
        ('r', N | NE | S),
        ('y', N | SE | SW),
    ],
    &[
        ('a', N | NE | E | SE),
        ('c', NE | SE | SW | NW),
        ('e', N | E | S | W),
        ('i', N | NE | SE | S),
        ('j', N | E | S | SW),
        ('k', N | E | SE | SW),
        ('n', NE | E | SE | SW),
        ('q', N | NE | E | SW),
        ('r', N | NE | E | S),
        ('t', N | SE | S | SW),
        ('w', NE | E | S | SW),
        ('y', N | NE | SE | SW),
        ('z', N | NE | S | SW),
    ],
];

/// Returns the letters for `count` live neighbors, each with one of its arrangements.
///
/// Counts 5 to 7 use the letters of `8 - count`, with live and dead neighbors swapped. Counts 0 and
/// 8 have no letters.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, Neighborhood)> {
    let (row, inverted_cells) = match count {
        1..=4 => (LETTERS[count as usize - 1], 0),
        5..=7 => (LETTERS[(8 - count) as usize - 1], NeighborhoodKind::Moore.mask()),
        _ => (&[][..], 0),
    };
    row.iter().map(move |&(letter, cells)| (letter, cells ^ inverted_cells))
}

/// Returns `cells` rotated or reflected by `orientation`.
pub(super) fn oriented(cells: Neighborhood, orientation: Orientation) -> Neighborhood {
    // `apply` fails only on overflow, so `filter_map` drops none of these small offsets.
    OFFSETS_3X3
        .into_iter()
        .filter(|&(dx, dy)| cells & bit_at(dx, dy) != 0)
        .filter_map(|offset| orientation.apply(offset))
        .fold(0, |turned, offset| turned | bit_at(offset.x, offset.y))
}
