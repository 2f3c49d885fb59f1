//! A list of ids that is cheap to use again.

use std::ops::{Deref, DerefMut};

use crate::pattern::tree::NodeId;

/// Like a `Vec`, but making it longer writes nothing. Most lists of the recursion are so short that
/// a call to clear them would cost as much as filling them.
#[derive(Default)]
pub(crate) struct List {
    room: Box<[NodeId]>,
    len: usize,
}

impl List {
    /// Any ids that this adds are left over from an earlier use, and must be written before they are read.
    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        if len > self.room.len() {
            self.make_room(len);
        }
        self.len = len;
    }

    #[cold]
    fn make_room(&mut self, len: usize) {
        let mut room = Vec::from(std::mem::take(&mut self.room));
        room.resize(len.next_power_of_two(), 0);
        self.room = room.into();
    }
}

impl Deref for List {
    type Target = [NodeId];

    #[inline]
    fn deref(&self) -> &[NodeId] {
        &self.room[..self.len]
    }
}

impl DerefMut for List {
    #[inline]
    fn deref_mut(&mut self) -> &mut [NodeId] {
        &mut self.room[..self.len]
    }
}
