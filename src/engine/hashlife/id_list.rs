//! A reusable list of node ids. Each recursive call of HashLife handles a list of nodes of one
//! level, and keeps it in this type.

use std::ops::{Deref, DerefMut};

use crate::pattern::tree::NodeId;

/// A list like `Vec<NodeId>`, except that growing within its capacity does not initialize the new
/// elements. Most lists of the recursion are so short that zeroing them would cost as much as
/// filling them.
#[derive(Default)]
pub(crate) struct IdList {
    /// The whole allocation. The list is its first `len` ids.
    buffer: Box<[NodeId]>,
    len: usize,
}

impl IdList {
    /// Sets the length. Any added elements hold stale ids, so write them before reading them.
    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        if len > self.buffer.len() {
            self.grow(len);
        }
        self.len = len;
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let mut buffer = Vec::from(std::mem::take(&mut self.buffer));
        buffer.resize(len.next_power_of_two(), 0);
        self.buffer = buffer.into();
    }
}

impl Deref for IdList {
    type Target = [NodeId];

    #[inline]
    fn deref(&self) -> &[NodeId] {
        &self.buffer[..self.len]
    }
}

impl DerefMut for IdList {
    #[inline]
    fn deref_mut(&mut self) -> &mut [NodeId] {
        &mut self.buffer[..self.len]
    }
}
