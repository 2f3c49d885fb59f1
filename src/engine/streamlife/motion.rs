//! What StreamLife proves about how a node moves, and when two layers therefore cannot touch. The
//! [parent module](super) explains layers.
//!
//! A *heading* is the velocity of a glider or of a lightweight spaceship, and an *axis* is a pair
//! of opposite headings (see `heading.rs`). A node *has a heading* if, four generations later, all
//! of it but a rim of four cells equals its present cells moved by that heading. Checking this
//! needs no cell from outside the node. By induction the node then keeps moving that way, except in
//! a rim that widens by one cell per generation. A *jump* advances a node and returns its center
//! square. Even in the longest jump, that rim does not reach the center.
//!
//! A *track* is a line of cells parallel to the direction of travel. The node's tracks are those
//! that hold a live cell in the first four generations. Its cells stay on them in all later
//! generations.
//!
//! Take two layers with headings along one axis, whose tracks are too far apart for any 3x3
//! neighborhood to hold cells of both. Each cell's next state then depends on one layer alone, so
//! the future of both is the union of their futures. This holds under every rule, since all rules,
//! as the engine steps them, leave empty space empty.

use std::hint::select_unpredictable;

use super::heading::{AXES, HEADINGS, track};
use crate::base::set_bit_indexes;
use crate::engine::hashlife::store::{Record, RecordEntry};
use crate::pattern::tree::{EMPTY, NodeId};

/// An inclusive range of occupied tracks along one axis. Its end is extended by the axis's
/// `INTERACTION_RANGE`, so ranges that do not overlap cannot interact.
///
/// The high half of the word is the first track, and the low half is the last. The top two bits of
/// each half are the axis, so ranges sort by axis and then by first track.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TrackRange(u64);

impl TrackRange {
    const AXIS_SHIFT: u32 = 30;

    fn new(first: u32, last: u32) -> Self {
        Self(u64::from(first) << 32 | u64::from(last))
    }

    fn first(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn last(self) -> u32 {
        self.0 as u32
    }

    fn axis(self) -> usize {
        (self.first() >> Self::AXIS_SHIFT) as usize
    }
}

/// A builder for the *motion* of a node: its headings, and its tracks along them.
///
/// The finished motion is stored as a [`Record`]. The first word has a bit for each heading that
/// the node lacks, and the other words are its track ranges in order. The empty node has every
/// heading and no tracks, so its record is all zeros.
pub(super) struct Motion {
    /// Bit `i` is set if the node does not have heading `i`.
    missing_headings: u8,
    /// The first `count` are in use. The nine sub-nodes of a node supply up to 15 ranges each. A
    /// node of 64x64 cells, whose ranges come straight from its cells, supplies up to 192, one for
    /// every second track of the four axes.
    ranges: [TrackRange; 256],
    count: usize,
}

impl Default for Motion {
    fn default() -> Self {
        Self { missing_headings: 0, ranges: [TrackRange(0); 256], count: 0 }
    }
}

impl Motion {
    /// The highest level for which motions are computed. Above it, track numbers do not fit in a
    /// [`TrackRange`].
    pub(super) const MAX_LEVEL: u32 = TrackRange::AXIS_SHIFT - 2;

    /// Resets the builder for a node that lacks the given headings.
    pub(super) fn start(&mut self, missing_headings: u8) {
        self.missing_headings = missing_headings;
        self.count = 0;
    }

    pub(super) fn has_heading(&self) -> bool {
        self.missing_headings != u8::MAX
    }

    /// Returns whether the node has either of the two headings of `axis`.
    pub(super) fn travels_along(&self, axis: usize) -> bool {
        let both_headings = 0b11 << (2 * axis);
        self.missing_headings & both_headings != both_headings
    }

    /// Adds the tracks from `first` to `last`, inclusive. The caller must already have extended
    /// `last`, as [`TrackRange`] describes.
    pub(super) fn add_range(&mut self, axis: usize, first: u32, last: u32) {
        let base = (axis as u32) << TrackRange::AXIS_SHIFT;
        self.ranges[self.count] = TrackRange::new(base + first, base + last);
        self.count += 1;
    }

    /// Adds the tracks of a node's nine overlapping sub-nodes. `motion_ids` are the indices of
    /// their motions in `records`, in reading order. `step` is the distance in cells between the
    /// corners of adjacent sub-nodes.
    pub(super) fn add_subnodes(
        &mut self,
        motion_ids: &[NodeId; 9],
        records: &[RecordEntry],
        step: u32,
    ) {
        // The sub-nodes overlap, so most ranges occur several times. `seen` is a small hash table
        // of recent ranges, which filters out most of the repeats.
        let mut seen = [0; 32];
        let mut count = self.count;
        // A bit for each sub-node that is not empty.
        let has_cells = (0..9).map(|index| u64::from(motion_ids[index] != EMPTY) << index).sum();
        for index in set_bit_indexes(has_cells) {
            // For each axis, what to add to a track of the sub-node to get the node's own track.
            // `track` is linear, so it is given the sub-node's corner and the difference between
            // the two nodes' widths.
            let offsets: [u32; AXES] = std::array::from_fn(|axis| {
                track(axis, index % 3 * step, index / 3 * step, 2 * step)
            });
            for range in ranges(&records[motion_ids[index as usize] as usize]) {
                let offset = offsets[range.axis()];
                // One addition moves both ends of the range.
                let moved = TrackRange(range.0 + TrackRange::new(offset, offset).0);
                // The top five bits of the product are an index into `seen`.
                let hash = moved.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59;
                let is_new = std::mem::replace(&mut seen[hash as usize], moved.0) != moved.0;
                // To avoid a branch, the range is always written, but it is counted only if it is
                // needed.
                self.ranges[count] = moved;
                count += usize::from(is_new & self.travels_along(range.axis()));
            }
        }
        self.count = count;
    }

    /// Sorts and merges the ranges, and returns the motion's record.
    pub(super) fn finish(&mut self) -> Record {
        let mut ranges = &mut self.ranges[..self.count];
        let mut record = Record::default();
        ranges.sort_unstable();
        // Merge ranges across ever wider gaps until they fit in the record after its first word.
        // That is safe, since claiming extra tracks can only make a proof fail.
        let mut max_distance = 1;
        ranges = fill_gaps(ranges, max_distance);
        while ranges.len() >= record.len() {
            max_distance *= 2;
            ranges = fill_gaps(ranges, max_distance);
        }
        record[0] = self.missing_headings.into();
        for (word, range) in record[1..].iter_mut().zip(ranges) {
            *word = range.0;
        }
        record
    }

    /// Returns a bit for each heading that the node lacks.
    #[inline]
    pub(super) fn missing_headings_of(motion: &RecordEntry) -> u8 {
        motion.word(0) as u8
    }

    /// Returns the index of one of the node's headings, if it has any. All of them give it the same
    /// future.
    pub(super) fn heading_of(motion: &RecordEntry) -> Option<usize> {
        let lowest = Self::missing_headings_of(motion).trailing_ones() as usize;
        (lowest < HEADINGS.len()).then_some(lowest)
    }

    /// Returns whether the node lacks all four headings that belong in the first layer, which are
    /// those with even indexes.
    #[inline]
    pub(super) fn belongs_in_second_layer(motion: &RecordEntry) -> bool {
        const FIRST_LAYER_HEADINGS: u8 = 0b0101_0101;
        Self::missing_headings_of(motion) & FIRST_LAYER_HEADINGS == FIRST_LAYER_HEADINGS
    }

    /// Returns whether two nodes provably cannot touch. That requires an axis along which `first`
    /// has the first layer's heading, `second` has the opposite one, and their tracks do not
    /// overlap.
    #[inline]
    pub(super) fn cannot_touch(first: &RecordEntry, second: &RecordEntry) -> bool {
        // Bit `2 * axis` is set if the nodes have those two headings on that axis.
        let opposed =
            !(Self::missing_headings_of(first) | (Self::missing_headings_of(second) >> 1));
        (0..AXES).any(|axis| (opposed >> (2 * axis)) & 1 == 1 && !overlap(first, second, axis))
    }
}

/// Merges sorted ranges in place wherever one starts at most `max_distance` tracks after the end of
/// the one before. Returns the merged ranges.
#[inline]
fn fill_gaps(ranges: &mut [TrackRange], max_distance: u32) -> &mut [TrackRange] {
    let Some(&(mut range)) = ranges.first() else { return ranges };
    let mut last_index = 0;
    for index in 1..ranges.len() {
        let next = ranges[index];
        let joins = (next.axis() == range.axis()) & (next.first() <= range.last() + max_distance);
        let merged = TrackRange::new(range.first(), range.last().max(next.last()));
        range = select_unpredictable(joins, merged, next);
        last_index += usize::from(!joins);
        ranges[last_index] = range;
    }
    &mut ranges[..=last_index]
}

/// Returns the track ranges in a motion's record.
#[inline]
fn ranges(motion: &RecordEntry) -> impl Iterator<Item = TrackRange> {
    // Unused words are zero. A real range is never zero, since its end has been extended.
    (1..size_of::<Record>() / 8)
        .map(|index| TrackRange(motion.word(index)))
        .take_while(|range| range.0 != 0)
}

/// Returns whether two motions have overlapping track ranges along `axis`.
fn overlap(first: &RecordEntry, second: &RecordEntry, axis: usize) -> bool {
    // Both lists are sorted, so one pass suffices: skip the other ranges that end before each
    // range, and test the next one.
    let mut others = ranges(second).peekable();
    ranges(first).filter(|range| range.axis() == axis).any(|range| {
        while others.next_if(|other| other.last() < range.first()).is_some() {}
        others.peek().is_some_and(|other| other.first() <= range.last())
    })
}
