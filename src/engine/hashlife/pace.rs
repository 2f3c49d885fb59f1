//! How long the next jump should be.
//!
//! A jump has no generation in its middle, so a run that is stopped loses the one under way. Jumps
//! therefore start short and grow, for as long as they are quick or doubling pays. But each one
//! walks the whole tree, which may be most of its cost. So first comes a leap: a try at all of
//! the goal that one jump can take, which is given up after a few walks' work. What it has learned is kept.

use crate::base::{Count, Work};

/// The cost of answering for a node, apart from its parts.
pub(super) const NODE_WORK: Work = 170;

/// A jump that costs less than this is never too long.
const QUICK: Work = 1_000_000_000;

/// Past this level, or this exponent, doubling by ones would cost the square of the tree's depth.
const VAST: u32 = 64;

/// A jump that finds fewer results than this on each level is little more than a walk down the tree.
const RESULTS_IN_A_WALK: Work = 96;

pub(super) fn walk_work(level: u32) -> Work {
    Work::from(level) * RESULTS_IN_A_WALK * NODE_WORK
}

/// How far one jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    /// Fewer generations than a whole base case has, from an odd generation or an even one.
    Short { generations: u8, odd: bool },
    /// 2^`exponent` generations, at least a whole base case. Under a rule that alternates, from an even one.
    Long { exponent: u32 },
    /// Several long jumps in one pass, of which each square takes those shorter than its own longest.
    /// Jumps with one serial number have the same length.
    Mixed { serial: u32 },
}

impl Jump {
    /// The longest that a square of `level` can make.
    pub(crate) fn longest_at(level: u32) -> Self {
        Self::Long { exponent: level - 2 }
    }

    /// Two words that no other jump has.
    pub(super) fn code(self) -> [u32; 2] {
        match self {
            Self::Short { generations, odd } => [odd.into(), generations.into()],
            Self::Long { exponent } => [2, exponent],
            Self::Mixed { serial } => [3, serial],
        }
    }

    /// The generations of a jump that has come down to a base case, and whether the first is odd.
    pub(crate) fn at_base(self, base_level: u32) -> (u32, bool) {
        match self {
            Self::Short { generations, odd } => (generations.into(), odd),
            _ => (1 << (base_level - 2), false),
        }
    }
}

/// The longest leap is two to this power.
const LEAP_EXPONENT: u32 = 40;

/// What a leap may cost, for each node of the tree.
const LEAP_WORK: Work = 64 * NODE_WORK;

/// After a leap has failed, jumps start at eight base cases. Starting at one was measured to be slower.
const DOUBLINGS_AFTER_LEAP: u32 = 3;

/// A jump, and how far it goes.
pub(super) struct Plan {
    pub(super) jump: Jump,
    pub(super) generations: Count,
}

impl Plan {
    fn short(generations: u64, odd: bool) -> Self {
        Self {
            jump: Jump::Short { generations: generations as u8, odd },
            generations: generations.into(),
        }
    }

    /// That of its longest part.
    fn exponent(&self) -> u32 {
        self.generations.0.bits() as u32 - 1
    }

    /// The level of the smallest square that can make this jump.
    pub(super) fn level(&self) -> u32 {
        match self.jump {
            Jump::Long { exponent } => exponent + 2,
            Jump::Short { .. } | Jump::Mixed { .. } => self.exponent() + 3,
        }
    }

    /// The jumps of the level below that make up `jump`, a part of this plan. If one is enough, it is
    /// the second.
    pub(super) fn halves(&self, level: u32, jump: Jump) -> (Option<Jump>, Jump) {
        let full = Jump::longest_at(level - 1);
        match jump {
            Jump::Mixed { .. } => {
                let (bits, top) = (&self.generations.0, u64::from(level - 3));
                let lowest = bits.trailing_zeros().unwrap_or(0);
                let has_several = (lowest + 1..top).any(|bit| bits.bit(bit));
                let rest = if has_several { jump } else { Jump::Long { exponent: lowest as u32 } };
                if bits.bit(top) { (Some(rest), full) } else { (None, rest) }
            }
            _ if jump == Jump::longest_at(level) => (Some(full), full),
            _ => (None, jump),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Pace {
    /// The generations of a whole base case are two to this power.
    base_exponent: u32,
    /// The longest jump allowed is a base case, doubled this many times.
    doublings: u32,
    /// What the jump under way has cost so far, and what the last full-length one did.
    work: Work,
    previous_work: Work,
    /// The length of the last mixed jump, and its serial number.
    mixed: (Count, u32),
    /// The work at which the leap is given up, until it has been or has landed.
    leap: Option<Work>,
}

impl Pace {
    /// For a tree of so many nodes.
    pub(super) fn new(nodes: u64, base_level: u32) -> Self {
        let base_exponent = base_level - 2;
        let doublings = LEAP_EXPONENT - base_exponent;
        Self { base_exponent, doublings, leap: Some(nodes * LEAP_WORK), ..Self::default() }
    }

    /// The work to do before a pause, when the caller would like one after `wanted`. Coming back to the
    /// same place costs something, so a long jump pauses less often.
    pub(super) fn until_pause(&self, wanted: Work) -> Work {
        let until_leap_ends = self.leap.map_or(Work::MAX, |most| most.saturating_sub(self.work));
        wanted.max(self.work.min(QUICK) / 8).min(until_leap_ends)
    }

    pub(super) fn has_leap_failed(&self) -> bool {
        self.leap.is_some_and(|most| self.work >= most)
    }

    pub(super) fn give_up_leap(&mut self) {
        self.leap = None;
        self.doublings = DOUBLINGS_AFTER_LEAP;
        self.work = 0;
    }

    /// The next jump towards a goal `remaining` generations away, of no more than `most`. `odd` is
    /// the parity of the present generation, under a rule that alternates.
    ///
    /// The goal's low bits go first, while the pattern is young and small, so that the run ends
    /// on its longest jump. All that the pace allows go together, since each jump walks the tree.
    pub(super) fn plan(&mut self, remaining: &Count, most: &Count, odd: Option<bool>) -> Plan {
        let base = 1 << self.base_exponent;
        let mut remainder = remaining.0.iter_u64_digits().next().unwrap_or(0) % base;
        // A long jump must start from an even generation, so one may have to be left for the end.
        if odd.is_some_and(|odd| odd != (remainder % 2 == 1)) {
            remainder = (remainder + base - 1) % base;
        }
        match (most.saturating_u64(), remainder) {
            (few, _) if few < base => return Plan::short(few, odd == Some(true)),
            (_, few @ 1..) => return Plan::short(few, odd == Some(true)),
            _ => {}
        }
        let longest = u64::from(self.longest()).min(most.0.bits() - 1) as u32;
        let allowed = Count::power_of_two(longest + 1).0 - base;
        let low_bits = Count(&remaining.0 & allowed);
        if low_bits.0.count_ones() > 1 && low_bits <= *most {
            if low_bits != self.mixed.0 {
                // Results under a number that has come round again would have filled any memory.
                self.mixed = (low_bits.clone(), self.mixed.1.wrapping_add(1));
            }
            return Plan { jump: Jump::Mixed { serial: self.mixed.1 }, generations: low_bits };
        }
        let exponent = low_bits.0.trailing_zeros().map_or(longest, |lowest| lowest as u32);
        Plan { jump: Jump::Long { exponent }, generations: Count::power_of_two(exponent) }
    }

    fn longest(&self) -> u32 {
        self.base_exponent + self.doublings
    }

    pub(super) fn spent(&mut self, work: Work) {
        self.work += work;
    }

    /// Notes a finished jump in a tree of `level`. `has_room` says whether memory would hold one of
    /// twice the length.
    pub(super) fn finished(&mut self, plan: &Plan, level: u32, has_room: bool) {
        if plan.exponent() >= self.base_exponent && self.leap.take().is_some() {
            self.doublings = plan.exponent() - self.base_exponent;
        }
        let (work, longest) = (std::mem::take(&mut self.work), self.longest());
        if plan.exponent() == longest {
            let doubling_paid = work < self.previous_work / 2 * 3;
            let doubles = has_room && (work < QUICK || doubling_paid);
            let was_a_walk = level > VAST && work < walk_work(level);
            if doubles {
                self.doublings += match was_a_walk || longest > VAST {
                    true => longest / 2,
                    // If the longer jump cost less than the last, the walks are most of the work.
                    false if work < self.previous_work.min(QUICK / 8) => 2,
                    false => 1,
                };
            }
            self.previous_work = if doubles { work } else { 0 };
        }
    }

    /// Notes a jump that did not fit in memory, and returns whether a shorter one is left to try.
    pub(super) fn overflowed(&mut self, plan: &Plan) -> bool {
        (self.work, self.previous_work) = (0, 0);
        if self.leap.take().is_some() {
            self.doublings = 0;
            return true;
        }
        let exponent = plan.exponent();
        let shorter = exponent.saturating_sub(if exponent > VAST { exponent / 4 } else { 1 });
        shorter
            .checked_sub(self.base_exponent)
            .map(|doublings| self.doublings = doublings)
            .is_some()
    }
}
