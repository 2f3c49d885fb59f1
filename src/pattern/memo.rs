//! A cache of the nodes that a quadtree operation has built, so that each distinct input is
//! processed once.

use std::hash::Hash;

use crate::base::{Allowance, HashMap, Result, bytes_per_entry, out_of_memory};
use crate::pattern::tree::{MIN_ROOT_LEVEL, NodeId};

/// Maps a level and a key, such as the ids of the input nodes, to the resulting node.
///
/// Its entries count against [`Limit::Nodes`](crate::Limit::Nodes). Many keys can map to one node,
/// so limiting only the nodes would not bound the cache.
pub(super) struct Memo<K> {
    results: HashMap<(u32, K), NodeId>,
    allowance: Allowance,
}

impl<K: Copy + Eq + Hash> Memo<K> {
    pub(super) fn new(allowance: &Allowance) -> Self {
        Self { results: HashMap::default(), allowance: allowance.clone() }
    }

    pub(super) fn len(&self) -> u64 {
        self.results.len() as u64
    }

    pub(super) fn clear(&mut self) {
        self.results.clear();
    }

    /// Returns whether results of `level` are worth caching. A node of [`MIN_ROOT_LEVEL`] is only
    /// four leaves, so it is as fast to build again as to look up.
    fn is_worth_caching(level: u32) -> bool {
        level > MIN_ROOT_LEVEL
    }

    #[inline]
    pub(super) fn get(&self, level: u32, key: &K) -> Option<NodeId> {
        if Self::is_worth_caching(level) { self.results.get(&(level, *key)).copied() } else { None }
    }

    /// Caches `result` if its level is worth caching, and returns it.
    #[inline]
    pub(super) fn insert(&mut self, level: u32, key: K, result: NodeId) -> Result<NodeId> {
        if Self::is_worth_caching(level) {
            self.allowance.check_growth(self.len() + 1, bytes_per_entry::<(u32, K, NodeId)>())?;
            self.results.try_reserve(1).map_err(out_of_memory)?;
            self.results.insert((level, key), result);
        }
        Ok(result)
    }
}
