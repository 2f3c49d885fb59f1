//! A cache from a cell's 3x3 neighborhood to its next state, which speeds up any rule of range 1.
//!
//! Applying a rule table directly is slow, but most patterns contain few distinct neighborhoods.
//! The `changes` engine therefore evaluates cells through this cache. So does HashLife when its
//! leaves store a byte for each cell (see `leaves::bytes`).

use crate::base::{Result, Work, out_of_memory};
use crate::rule::{Rule, State};

/// The work of evaluating one cell whose neighborhood is in the cache.
pub(super) const WORK_PER_CELL: Work = 3;

/// The base-2 logarithm of the number of slots in a new cache.
const INITIAL_SLOT_BITS: u32 = 10;

/// The base-2 logarithm of the number of slots at which the cache stops growing.
const MAX_SLOT_BITS: u32 = 16;

/// One cache entry: a neighborhood and the next state of its center cell.
///
/// An all-zero slot says that empty space stays empty. That is true of every rule that can be
/// loaded, so unused slots need no marker.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Slot {
    /// The three states of the upper row in bytes 0 to 2, and of the lower row in bytes 4 to 6.
    outer: u64,
    /// The three states of the middle row in bytes 0 to 2, and the next state in byte 3.
    middle: u32,
}

/// A direct-mapped cache of a rule's results: a neighborhood's hash selects one slot, and a miss
/// overwrites that slot.
pub(crate) struct NeighborhoodCache {
    rule: Rule,
    /// Selects the bytes of [`Slot::outer`] that the rule depends on.
    outer_mask: u64,
    slots: Vec<Slot>,
    /// The right shift that turns a hash into a slot index.
    shift: u32,
    /// The number of misses since the cache last grew.
    misses: usize,
}

impl NeighborhoodCache {
    pub(super) fn new(rule: Rule) -> Self {
        let bytes = rule.cells_read().map(|is_read| if is_read { u8::MAX } else { 0 });
        let [nw, n, ne, _, _, _, sw, s, se] = bytes;
        let outer_mask = u64::from_le_bytes([nw, n, ne, 0, sw, s, se, 0]);
        let slots = vec![Slot::default(); 1 << INITIAL_SLOT_BITS];
        Self { rule, outer_mask, slots, shift: 64 - INITIAL_SLOT_BITS, misses: 0 }
    }

    /// Returns the bytes allocated.
    pub(super) fn bytes(&self) -> u64 {
        size_of_val(&*self.slots) as u64
    }

    /// Replaces the cache with an empty one four times as large, if there have been many misses.
    /// Look-ups never allocate, so the owner should call this regularly.
    #[inline]
    pub(super) fn grow_if_needed(&mut self) -> Result<()> {
        if self.misses > self.slots.len() / 4 && self.slots.len() < 1 << MAX_SLOT_BITS {
            let length = 4 * self.slots.len();
            let mut slots = Vec::new();
            slots.try_reserve_exact(length).map_err(out_of_memory)?;
            slots.resize(length, Slot::default());
            self.slots = slots;
            self.shift = 64 - length.ilog2();
            self.misses = 0;
        }
        Ok(())
    }

    /// Returns the next state of a cell, and adds the cost to `work`.
    ///
    /// Each word holds one row of the cell's neighborhood in its three low bytes, from west to
    /// east. The high byte is ignored.
    #[inline(always)]
    pub(super) fn next_state(&mut self, [above, row, below]: [u32; 3], work: &mut Work) -> State {
        let outer = (u64::from(above) | u64::from(below) << 32) & self.outer_mask;
        let middle = row & 0xff_ffff;
        // Multiplying by large odd constants mixes every cell into the high bits, which pick the
        // slot.
        let hash = outer
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(u64::from(middle).wrapping_mul(0xc2b2_ae3d_27d4_eb4f));
        let index = (hash >> self.shift) as usize;
        let mut slot = self.slots[index];
        // The shift drops the cached next state, so that only the neighborhoods are compared.
        let differing_bits = (slot.outer ^ outer) | u64::from((slot.middle ^ middle) << 8);
        if differing_bits != 0 {
            let cost;
            (slot, cost) = self.evaluate(outer, middle);
            self.slots[index] = slot;
            *work += cost;
        }
        *work += WORK_PER_CELL;
        (slot.middle >> 24) as State
    }

    /// Applies the rule to a neighborhood that is not in the cache. Returns the slot to store, and
    /// the work that it took.
    #[cold]
    fn evaluate(&mut self, outer: u64, middle: u32) -> (Slot, Work) {
        let [nw, n, ne, _, sw, s, se, _] = outer.to_le_bytes();
        let [w, center, e, _] = middle.to_le_bytes();
        let mut work = 0;
        let next = self.rule.next_state(&[nw, n, ne, w, center, e, sw, s, se], &mut work);
        self.misses = self.misses.saturating_add(1);
        (Slot { outer, middle: middle | u32::from(next) << 24 }, work)
    }
}
