//! Remembers the nodes that an operation on trees has made.

use std::hash::Hash;

use crate::error::{Result, out_of_memory};
use crate::hash::HashMap;
use crate::limits::{Limit, Limits};
use crate::tree::{MIN_ROOT_LEVEL, NodeId};

/// Results by level and key.
///
/// Its entries count against [`Limit::Nodes`], since many keys can give one node.
pub(super) struct Memo<K> {
    results: HashMap<(u32, K), NodeId>,
    limits: Limits,
}

impl<K: Copy + Eq + Hash> Memo<K> {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { results: HashMap::default(), limits: limits.clone() }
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
            self.limits.check(Limit::Nodes, self.results.len() as u64 + 1)?;
            self.results.try_reserve(1).map_err(out_of_memory)?;
            self.results.insert((level, key), result);
        }
        Ok(result)
    }
}
