//! The fast path of the RLE decoder: decodes eight bytes of a dense body, such as `2bo3b2ob`, with
//! no branch that depends on them.
//!
//! A *short run* is a run of dead or live cells whose count is absent or has one digit, as nearly
//! every run in a random pattern is. Among short runs, the cells that a byte adds depend only on
//! that byte and the one before it. So a lookup table supplies the cells, and they are shifted into
//! place.

/// The number of bytes that are decoded together, as one *group*.
pub(super) const GROUP_BYTES: usize = 8;

// Each byte is first reduced to a class of four bits. A digit from 1 to 9 is its own class.
const LINE_END: u8 = 0;
const DEAD: u8 = 10;
const ALIVE: u8 = 11;
const OTHER: u8 = 12;

/// The length given to a byte that the fast path cannot decode. A valid group always has fewer
/// cells than this, so one comparison at the end detects such a byte.
const INVALID_LENGTH: u32 = 64;

/// The class of each byte.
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

/// Returns the cells that a byte of `class` adds after a byte of `previous_class`: their bits, and
/// their number.
const fn cells_of(previous_class: u8, class: u8) -> (u16, u16) {
    let is_counted = matches!(previous_class, 1..=9);
    let length = if is_counted { previous_class as u16 } else { 1 };
    match class {
        DEAD => (0, length),
        ALIVE => ((1 << length) - 1, length),
        // A line end or a digit adds no cells itself. One that follows a digit is invalid here, and
        // is left to the slow path.
        LINE_END..=9 if !is_counted => (0, 0),
        _ => (0, INVALID_LENGTH as u16),
    }
}

/// The cells that a pair of bytes adds: their bits, and their number. The index holds three classes
/// of four bits each. From the lowest bits, they are those of the byte before the pair, its first
/// byte and its second byte.
static PAIRS: [(u16, u16); 4096] = {
    let mut pairs = [(0, 0); 4096];
    let mut index = 0;
    while index < 4096 {
        let previous = index as u8 % 16;
        let first = index as u8 / 16;
        let second = (index >> 8) as u8;
        let (first_bits, first_length) = cells_of(previous, first);
        let (second_bits, second_length) = cells_of(first, second);
        let bits = first_bits | second_bits.wrapping_shl(first_length as u32);
        pairs[index] = (bits, first_length + second_length);
        index += 1;
    }
    pairs
};

/// The cells that one group of bytes decodes to.
pub(super) struct ShortRuns {
    /// One bit for each cell, with the first cell in the lowest bit.
    pub(super) bits: u64,
    /// The number of cells.
    pub(super) length: u32,
    /// The class of the last byte.
    last_class: usize,
}

impl ShortRuns {
    /// The value to start from, for a group that begins between two runs.
    pub(super) const NONE: Self = Self { bits: 0, length: 0, last_class: LINE_END as usize };

    /// Decodes the `group` that follows this one. Returns `None` if it holds anything but short
    /// runs and line ends.
    #[inline]
    pub(super) fn next(&self, group: &[u8; GROUP_BYTES]) -> Option<Self> {
        let mut cells = Self { last_class: self.last_class, ..Self::NONE };
        let (pairs, _) = group.as_chunks::<2>();
        for pair in pairs {
            let [first, second] = pair.map(|byte| usize::from(CLASSES[usize::from(byte)]));
            // The index is always in range. The `%` only removes the bounds check.
            let (bits, length) =
                PAIRS[(cells.last_class + 16 * first + 256 * second) % PAIRS.len()];
            cells.bits |= u64::from(bits).wrapping_shl(cells.length);
            cells.length += u32::from(length);
            cells.last_class = second;
        }
        (cells.length < INVALID_LENGTH).then_some(cells)
    }

    /// Returns whether the group ends in a digit, whose run is still to come.
    pub(super) fn ends_in_digit(&self) -> bool {
        matches!(self.last_class, 1..=9)
    }
}
