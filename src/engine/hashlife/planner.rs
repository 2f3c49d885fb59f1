//! The [`JumpPlanner`], which chooses how many generations each HashLife jump covers.
//!
//! A jump produces no intermediate generation, so a run that is stopped loses the jump in progress.
//! Jumps therefore start short, and double in length as long as they are quick or doubling makes
//! them more efficient.
//!
//! However, every jump *walks* the whole tree, and for a regular pattern that may be most of its
//! cost. So the planner starts with a *trial*: one jump that covers as much of the goal as
//! possible. The trial is abandoned once it has cost [`TRIAL_WORK_PER_NODE`] for each node of the
//! tree. The results that it computed stay cached.
//!
//! Lengths are measured against a full *base case*, which is the longest jump of a node of four
//! leaves (16 generations for two-state leaves). A node of *level* n is 2^n cells wide.

use super::store::MemoKind;
use crate::base::{Count, Work};

/// The cost of computing one node's value, not counting its sub-nodes.
pub(super) const NODE_WORK: Work = 170;

/// A jump that costs less than this is quick enough for the next one to be longer.
const QUICK_JUMP_WORK: Work = 1_000_000_000;

/// Above this tree level or jump exponent, the exponent changes by a fraction of itself from one
/// jump to the next. Changing it by one would take time quadratic in the depth of the tree.
const DEEP_TREE_LEVEL: u32 = 64;

/// A jump that computes fewer results than this per level counts as a mere walk. This assumes a
/// regular pattern, whose tree has only a few distinct nodes at each level.
const WALK_RESULTS_PER_LEVEL: Work = 96;

/// Returns the work below which a jump in a tree of `level` counts as a mere walk.
pub(super) fn walk_work(level: u32) -> Work {
    Work::from(level) * WALK_RESULTS_PER_LEVEL * NODE_WORK
}

/// The length of one jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    /// Fewer generations than a full base case. `odd` says whether the starting generation is odd.
    Short { generations: u8, odd: bool },
    /// 2^`exponent` generations, which is at least a full base case. If the rule steps odd and even
    /// generations differently, the jump must start from an even one.
    Long { exponent: u32 },
    /// Several long jumps in one pass, one for each set bit of [`JumpPlan::generations`]. Each node
    /// makes those that are shorter than its own longest jump. `serial` stands for the length in
    /// cache keys: jumps with the same serial number have the same length.
    Mixed { serial: u32 },
}

impl Jump {
    /// Returns the longest jump that a node of `level` can make, which is as many generations as a
    /// quarter of the node's width.
    pub(crate) fn longest_at(level: u32) -> Self {
        Self::Long { exponent: level - 2 }
    }

    /// Returns the kind and the length that identify this jump in the key of a memo. A memo is a
    /// table entry that caches one value for a node.
    pub(super) fn code(self) -> [u32; 2] {
        match self {
            Self::Short { generations, odd } => {
                let kind =
                    if odd { MemoKind::ShortJumpFromOdd } else { MemoKind::ShortJumpFromEven };
                [kind as u32, generations.into()]
            }
            Self::Long { exponent } => [MemoKind::LongJump as u32, exponent],
            Self::Mixed { serial } => [MemoKind::MixedJump as u32, serial],
        }
    }

    /// Returns the generations that a base case steps for this jump, and whether it starts from an
    /// odd generation.
    pub(crate) fn at_base(self, base_level: u32) -> (u32, bool) {
        match self {
            Self::Short { generations, odd } => (generations.into(), odd),
            _ => (1 << (base_level - 2), false),
        }
    }
}

/// The exponent of the largest power of two that the trial jump may include.
const MAX_TRIAL_EXPONENT: u32 = 40;

/// The work that the trial jump may cost, per node of the tree.
const TRIAL_WORK_PER_NODE: Work = 64 * NODE_WORK;

/// After a failed trial, jumps start at 2^3 base cases. Starting at one base case was measured to
/// be slower.
const DOUBLINGS_AFTER_TRIAL: u32 = 3;

/// A whole jump of the root, and its length in generations.
pub(super) struct JumpPlan {
    pub(super) jump: Jump,
    pub(super) generations: Count,
}

impl JumpPlan {
    fn short(generations: u64, odd: bool) -> Self {
        Self {
            jump: Jump::Short { generations: generations as u8, odd },
            generations: generations.into(),
        }
    }

    /// Returns the exponent of the largest power of two in the jump's length.
    fn exponent(&self) -> u32 {
        self.generations.0.bits() as u32 - 1
    }

    /// Returns the level of the smallest node that can make this jump.
    pub(super) fn level(&self) -> u32 {
        match self.jump {
            Jump::Long { exponent } => exponent + 2,
            // A node makes these jumps only if they are shorter than its longest one.
            Jump::Short { .. } | Jump::Mixed { .. } => self.exponent() + 3,
        }
    }

    /// Splits `jump`, which a node of `level` makes as part of this plan, into two consecutive
    /// jumps for its sub-nodes. The first is `None` if the second covers the whole jump.
    pub(super) fn halves(&self, level: u32, jump: Jump) -> (Option<Jump>, Jump) {
        let subnode_longest = Jump::longest_at(level - 1);
        match jump {
            Jump::Mixed { .. } => {
                let bits = &self.generations.0;
                // `top_bit` is the exponent of `subnode_longest`, and the set bits below it make up
                // `rest`. If there is only one of those, `rest` is a plain long jump.
                let top_bit = u64::from(level - 3);
                // A mixed jump's length is never 0, so it always has a lowest set bit.
                let lowest_bit = bits.trailing_zeros().unwrap_or(0);
                let has_several = (lowest_bit + 1..top_bit).any(|bit| bits.bit(bit));
                let rest =
                    if has_several { jump } else { Jump::Long { exponent: lowest_bit as u32 } };
                if bits.bit(top_bit) { (Some(rest), subnode_longest) } else { (None, rest) }
            }
            _ if jump == Jump::longest_at(level) => (Some(subnode_longest), subnode_longest),
            _ => (None, jump),
        }
    }
}

/// Chooses the length of each jump from what the earlier jumps cost.
#[derive(Clone, Default)]
pub(super) struct JumpPlanner {
    /// A full base case is two to this power generations.
    base_exponent: u32,
    /// The longest jump currently allowed is a base case, doubled this many times.
    doublings: u32,
    /// The work that the jump in progress has cost so far.
    work: Work,
    /// The work of the last jump of the longest allowed length, or 0 if the length did not grow
    /// after it.
    previous_work: Work,
    /// The length of the last mixed jump.
    mixed_generations: Count,
    /// The serial number of the last mixed jump.
    mixed_serial: u32,
    /// The work at which the trial jump is abandoned. It is `None` once the trial has succeeded or
    /// failed.
    trial_work_limit: Option<Work>,
}

impl JumpPlanner {
    /// Creates a planner for a tree of `nodes` nodes, in which a node of four leaves has
    /// `base_level`.
    pub(super) fn new(nodes: u64, base_level: u32) -> Self {
        let base_exponent = base_level - 2;
        let doublings = MAX_TRIAL_EXPONENT - base_exponent;
        Self {
            base_exponent,
            doublings,
            trial_work_limit: Some(nodes * TRIAL_WORK_PER_NODE),
            ..Self::default()
        }
    }

    /// Returns the work to do before the next pause, given that the caller wants one after
    /// `wanted`. Resuming a jump has a cost, so a long jump pauses less often.
    pub(super) fn work_until_pause(&self, wanted: Work) -> Work {
        let until_trial_ends =
            self.trial_work_limit.map_or(Work::MAX, |limit| limit.saturating_sub(self.work));
        let min_between_pauses = self.work.min(QUICK_JUMP_WORK) / 8;
        wanted.max(min_between_pauses).min(until_trial_ends)
    }

    pub(super) fn has_trial_failed(&self) -> bool {
        self.trial_work_limit.is_some_and(|limit| self.work >= limit)
    }

    pub(super) fn abandon_trial(&mut self) {
        self.trial_work_limit = None;
        self.doublings = DOUBLINGS_AFTER_TRIAL;
        self.work = 0;
    }

    /// Plans the next jump, of at most `limit` generations, toward a goal that is `remaining`
    /// generations away. `odd` is the parity of the current generation, or `None` if the rule steps
    /// odd and even generations alike.
    ///
    /// The low bits of `remaining` go first, while the pattern is still small, so that the run ends
    /// with its longest jump. All the bits up to the longest allowed jump are combined into one
    /// jump, since each jump walks the tree.
    pub(super) fn plan(&mut self, remaining: &Count, limit: &Count, odd: Option<bool>) -> JumpPlan {
        let base_generations = 1 << self.base_exponent;
        // The generations that are left over after full base cases. A short jump covers them. They
        // depend only on the lowest 64-bit digit of `remaining`, which is missing if `remaining` is
        // 0.
        let mut remainder = remaining.0.iter_u64_digits().next().unwrap_or(0) % base_generations;
        // A long jump must start from an even generation. If the short jump would end on an odd
        // one, leave one generation for the end of the run.
        let ends_on_odd = odd.is_some_and(|odd| odd != (remainder % 2 == 1));
        if ends_on_odd {
            remainder = (remainder + base_generations - 1) % base_generations;
        }
        let short_limit = limit.saturating_u64();
        if short_limit < base_generations {
            return JumpPlan::short(short_limit, odd == Some(true));
        }
        if remainder > 0 {
            return JumpPlan::short(remainder, odd == Some(true));
        }
        let limit_exponent = limit.0.bits() - 1;
        let max_exponent = u64::from(self.longest_exponent()).min(limit_exponent) as u32;
        // A mask of the bits from a base case up to the longest jump.
        let allowed_bits = Count::power_of_two(max_exponent + 1).0 - base_generations;
        let low_bits = Count(&remaining.0 & allowed_bits);
        if low_bits.0.count_ones() > 1 && low_bits <= *limit {
            if low_bits != self.mixed_generations {
                self.mixed_generations = low_bits.clone();
                // Wrapping is safe: the memos of 2^32 mixed jumps would not fit in memory, so the
                // old ones are gone before a serial number repeats.
                self.mixed_serial = self.mixed_serial.wrapping_add(1);
            }
            return JumpPlan {
                jump: Jump::Mixed { serial: self.mixed_serial },
                generations: low_bits,
            };
        }
        // Jump by the lowest of those bits, or as far as allowed if none is set.
        let exponent = low_bits.0.trailing_zeros().map_or(max_exponent, |lowest| lowest as u32);
        JumpPlan { jump: Jump::Long { exponent }, generations: Count::power_of_two(exponent) }
    }

    /// Returns the exponent of the longest jump currently allowed.
    fn longest_exponent(&self) -> u32 {
        self.base_exponent + self.doublings
    }

    /// Adds to the cost of the jump in progress.
    pub(super) fn add_work(&mut self, work: Work) {
        self.work += work;
    }

    /// Records a finished jump in a tree of `level`, and decides whether the next may be longer.
    /// `has_spare_memory` says whether a jump of twice the length is likely to fit in memory.
    pub(super) fn record_finished_jump(
        &mut self,
        plan: &JumpPlan,
        level: u32,
        has_spare_memory: bool,
    ) {
        // The first jump that is not a short one is the trial. Later jumps grow from its length.
        if plan.exponent() >= self.base_exponent && self.trial_work_limit.take().is_some() {
            self.doublings = plan.exponent() - self.base_exponent;
        }
        let work = std::mem::take(&mut self.work);
        let longest_exponent = self.longest_exponent();
        if plan.exponent() == longest_exponent {
            // The last doubling paid off if it raised the cost by less than half.
            let doubling_paid = work < self.previous_work / 2 * 3;
            let should_lengthen = has_spare_memory && (work < QUICK_JUMP_WORK || doubling_paid);
            let was_deep_walk = level > DEEP_TREE_LEVEL && work < walk_work(level);
            if should_lengthen {
                self.doublings += match was_deep_walk || longest_exponent > DEEP_TREE_LEVEL {
                    true => longest_exponent / 2,
                    // If this jump was very quick, and cost less than the shorter one before it,
                    // walks are most of the work, so double the length twice.
                    false if work < self.previous_work.min(QUICK_JUMP_WORK / 8) => 2,
                    false => 1,
                };
            }
            self.previous_work = if should_lengthen { work } else { 0 };
        }
    }

    /// Shortens the jumps after `plan` did not fit in memory. Returns false if there is no shorter
    /// jump to try.
    pub(super) fn shorten_after_out_of_memory(&mut self, plan: &JumpPlan) -> bool {
        self.work = 0;
        self.previous_work = 0;
        if self.trial_work_limit.take().is_some() {
            self.doublings = 0;
            return true;
        }
        let exponent = plan.exponent();
        let halvings = if exponent > DEEP_TREE_LEVEL { exponent / 4 } else { 1 };
        let shorter_exponent = exponent.saturating_sub(halvings);
        let Some(doublings) = shorter_exponent.checked_sub(self.base_exponent) else {
            return false;
        };
        self.doublings = doublings;
        true
    }
}
