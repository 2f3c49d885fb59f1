//! Remembers the nodes that an operation on trees has made.

use std::hash::Hash;

use crate::base::{Allowance, HashMap, Result, bytes_per_entry, out_of_memory};
use crate::pattern::tree::{MIN_ROOT_LEVEL, NodeId};

/// Results by level and key.
///
/// Its entries count against [`Limit::Nodes`](crate::Limit::Nodes), since many keys can give one node.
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

    /// A square of four leaves is as quick to make again as to look up.
    fn keeps(level: u32) -> bool {
        level > MIN_ROOT_LEVEL
    }

    #[inline]
    pub(super) fn get(&self, level: u32, key: &K) -> Option<NodeId> {
        Self::keeps(level).then(|| self.results.get(&(level, *key)).copied()).flatten()
    }

    /// Records `result`, and returns it.
    #[inline]
    pub(super) fn insert(&mut self, level: u32, key: K, result: NodeId) -> Result<NodeId> {
        if Self::keeps(level) {
            self.allowance.grow_to(self.len() + 1, bytes_per_entry::<(u32, K, NodeId)>())?;
            self.results.try_reserve(1).map_err(out_of_memory)?;
            self.results.insert((level, key), result);
        }
        Ok(result)
    }
}
