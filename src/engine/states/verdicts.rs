//! Any rule of range 1, sped up by remembering what it made of each neighborhood.

use crate::base::{Result, Work, out_of_memory};
use crate::rule::{Rule, State};

/// What a cell costs if its neighborhood is remembered.
pub(super) const WORK_PER_CELL: Work = 3;

/// The table starts with two to the one power of slots, and grows to the other if they are too few.
const FIRST_BITS: u32 = 10;
const MOST_BITS: u32 = 16;

/// Three rows of three states, with the verdict in the spare byte of the middle one. All zeros is
/// true of every rule that can be loaded.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Slot {
    outer: u64,
    middle: u32,
}

pub(crate) struct Verdicts {
    rule: Rule,
    /// The bytes of the upper and lower rows that the rule looks at.
    outer_mask: u64,
    /// A neighborhood has one slot, and takes it from any other.
    slots: Vec<Slot>,
    /// What leaves the bits of a hash that choose its slot.
    shift: u32,
    misses: usize,
}

impl Verdicts {
    pub(super) fn new(rule: Rule) -> Self {
        let bytes = rule.cells_seen().map(|is_seen| if is_seen { u8::MAX } else { 0 });
        let [a, b, c, _, _, _, x, y, z] = bytes;
        let outer_mask = u64::from_le_bytes([a, b, c, 0, x, y, z, 0]);
        let slots = vec![Slot::default(); 1 << FIRST_BITS];
        Self { rule, outer_mask, slots, shift: 64 - FIRST_BITS, misses: 0 }
    }

    pub(super) fn bytes(&self) -> u64 {
        size_of_val(&*self.slots) as u64
    }

    /// Call it now and then, to let the table grow.
    #[inline]
    pub(super) fn review(&mut self) -> Result<()> {
        if self.misses > self.slots.len() / 4 && self.slots.len() < 1 << MOST_BITS {
            let (mut slots, length) = (Vec::new(), 4 * self.slots.len());
            slots.try_reserve_exact(length).map_err(out_of_memory)?;
            slots.resize(length, Slot::default());
            (self.slots, self.shift, self.misses) = (slots, 64 - length.ilog2(), 0);
        }
        Ok(())
    }

    /// What becomes of a cell. Each word has three states of a row in its low bytes, from the west.
    #[inline(always)]
    pub(super) fn next_state(&mut self, [above, row, below]: [u32; 3], work: &mut Work) -> State {
        let outer = (u64::from(above) | u64::from(below) << 32) & self.outer_mask;
        let middle = row & 0xff_ffff;
        let hash = outer
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(u64::from(middle).wrapping_mul(0xc2b2_ae3d_27d4_eb4f));
        let index = (hash >> self.shift) as usize;
        let mut slot = self.slots[index];
        if (slot.outer ^ outer) | u64::from((slot.middle ^ middle) << 8) != 0 {
            let cost;
            (slot, cost) = self.judge(outer, middle);
            self.slots[index] = slot;
            *work += cost;
        }
        *work += WORK_PER_CELL;
        (slot.middle >> 24) as State
    }

    #[cold]
    fn judge(&mut self, outer: u64, middle: u32) -> (Slot, Work) {
        let ([a, b, c, _, x, y, z, _], [west, own, east, _]) =
            (outer.to_le_bytes(), middle.to_le_bytes());
        let mut work = 0;
        let verdict = self.rule.next_state(&[a, b, c, west, own, east, x, y, z], &mut work);
        self.misses = self.misses.saturating_add(1);
        (Slot { outer, middle: middle | u32::from(verdict) << 24 }, work)
    }
}
