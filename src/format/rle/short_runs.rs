//! Decodes eight bytes of a dense RLE body at a time, with no branch that depends on them.
//!
//! In a soup nearly every count is absent or one digit. Then a byte and the one before it tell
//! which cells it adds, so a table gives them, and they are shifted into place.

pub(super) const GROUP: usize = 8;

/// The classes of bytes. A digit from 1 to 9 is its own class.
const LINE_END: u8 = 0;
const DEAD: u8 = 10;
const ALIVE: u8 = 11;
const OTHER: u8 = 12;

/// A length that no group of short runs reaches.
const UNUSUAL: u32 = 64;

static CLASSES: [u8; 256] = {
    let mut classes = [OTHER; 256];
    let mut digit = 1;
    while digit <= 9 {
        classes[(b'0' + digit) as usize] = digit;
        digit += 1;
    }
    classes[b'\n' as usize] = LINE_END;
    classes[b'b' as usize] = DEAD;
    classes[b'.' as usize] = DEAD;
    classes[b'o' as usize] = ALIVE;
    classes[b'A' as usize] = ALIVE;
    classes
};

/// The cells and their number, at 16 times the class of the byte before plus the byte's own.
static CELLS: [(u32, u32); 256] = {
    let mut cells = [(0, UNUSUAL); 256];
    let mut pair = 0;
    while pair < 256 {
        let (before, class) = (pair as u8 / 16, pair as u8 % 16);
        let is_counted = matches!(before, 1..=9);
        let length = if is_counted { before as u32 } else { 1 };
        cells[pair] = match class {
            DEAD => (0, length),
            ALIVE => ((1 << length) - 1, length),
            LINE_END..=9 if !is_counted => (0, 0),
            _ => (0, UNUSUAL),
        };
        pair += 1;
    }
    cells
};

/// The cells of a group.
pub(super) struct Cells {
    /// The first cell is in the lowest bit.
    pub(super) bits: u64,
    pub(super) length: u32,
    /// The class of the last byte.
    last: u8,
}

impl Cells {
    /// What comes before a group that starts between two runs.
    pub(super) const NONE: Self = Self { bits: 0, length: 0, last: LINE_END };

    /// The cells of the next group, unless it holds anything but short runs and line ends.
    #[inline]
    pub(super) fn next(&self, group: &[u8; GROUP]) -> Option<Self> {
        let mut cells = Self { last: self.last, ..Self::NONE };
        for &byte in group {
            let class = CLASSES[usize::from(byte)];
            let (bits, length) = CELLS[usize::from(cells.last << 4 | class)];
            cells.bits |= u64::from(bits).wrapping_shl(cells.length);
            cells.length += length;
            cells.last = class;
        }
        (cells.length < UNUSUAL).then_some(cells)
    }

    /// Whether the group ends in a digit, whose run is still to come.
    pub(super) fn ends_in_digit(&self) -> bool {
        matches!(self.last, 1..=9)
    }
}
