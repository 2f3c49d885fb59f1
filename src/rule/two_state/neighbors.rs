//! Which cells a rule looks at, and the letters for their arrangements.

use super::{CENTER, FULL, Neighborhood, bit_at};
use crate::base::{AROUND, Orientation};

const NW: Neighborhood = bit_at(-1, -1);
const N: Neighborhood = bit_at(0, -1);
const NE: Neighborhood = bit_at(1, -1);
const W: Neighborhood = bit_at(-1, 0);
const E: Neighborhood = bit_at(1, 0);
const SW: Neighborhood = bit_at(-1, 1);
const S: Neighborhood = bit_at(0, 1);
const SE: Neighborhood = bit_at(1, 1);

/// The neighbors that a rule's notation speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Neighbors {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbors {
    pub(super) const ALL: [Self; 3] = [Self::Moore, Self::Hexagonal, Self::VonNeumann];

    pub(super) fn mask(self) -> Neighborhood {
        match self {
            Self::Moore => FULL & !CENTER,
            Self::Hexagonal => NW | N | W | E | S | SE,
            Self::VonNeumann => N | W | E | S,
        }
    }

    pub(super) fn count(self) -> u32 {
        self.mask().count_ones()
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    /// Every arrangement of these neighbors, around a dead cell.
    pub(super) fn arrangements(self) -> impl Iterator<Item = Neighborhood> {
        (0..=FULL).filter(move |cells| cells & !self.mask() == 0)
    }

    /// Every state of these neighbors and their cell, in the order of a MAP rule's bits.
    pub(super) fn states(self) -> impl Iterator<Item = Neighborhood> {
        // From the highest bit of a state's number. Golly and LifeViewer turn the hexagon over.
        let cells: &[Neighborhood] = match self {
            Self::Moore => &[NW, N, NE, W, CENTER, E, SW, S, SE],
            Self::Hexagonal => &[S, SE, W, CENTER, E, NW, N],
            Self::VonNeumann => &[N, W, CENTER, E, S],
        };
        (0..1 << cells.len()).map(move |number: u16| {
            cells.iter().rev().zip(0..).map(|(cell, bit)| cell * (number >> bit & 1)).sum()
        })
    }
}

/// One arrangement for each letter of 1 to 4 live neighbors, in the order that letters print.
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

/// The letters of `count` live neighbors, each with one of its arrangements.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, Neighborhood)> {
    let (row, complement) = match count {
        1..=4 => (LETTERS[count as usize - 1], 0),
        5..=7 => (LETTERS[7 - count as usize], Neighbors::Moore.mask()),
        _ => (&[][..], 0),
    };
    row.iter().map(move |&(letter, cells)| (letter, cells ^ complement))
}

/// `cells`, turned or flipped.
pub(super) fn oriented(cells: Neighborhood, orientation: Orientation) -> Neighborhood {
    AROUND
        .into_iter()
        .filter(|&(dx, dy)| cells & bit_at(dx, dy) != 0)
        .filter_map(|offset| orientation.apply(offset))
        .fold(0, |turned, offset| turned | bit_at(offset.x, offset.y))
}
