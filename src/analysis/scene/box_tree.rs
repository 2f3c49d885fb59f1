//! A bounding volume hierarchy over boxes that all move at one velocity.
//!
//! It finds the few boxes that another moving box comes *near*, which means close enough for cells
//! in the two to share a neighbor. The [parent module](super) uses it to avoid testing every pair
//! of objects for a collision.

use crate::base::{Meter, MovingBox, Result, Work};

/// The most boxes in a leaf of the tree. A leaf's boxes are tested one by one.
const MAX_LEAF_BOXES: usize = 8;

/// The cost of testing one pair of boxes.
const TEST_WORK: Work = 20;

/// The interval that holds only time 0. It is enough for boxes of one velocity, which are near
/// either always or never.
pub(super) const AT_TIME_ZERO: (i128, i128) = (0, 0);

/// The index by which the caller knows a moving box, and the box.
pub(super) type IndexedBox = (usize, MovingBox);

pub(super) fn have_same_velocity((_, a): &IndexedBox, (_, b): &IndexedBox) -> bool {
    a.velocity == b.velocity
}

/// A node of the tree. It splits its boxes into two halves, along the longer side of the box around
/// them.
pub(super) struct BoxTree<'a> {
    /// The box around all of `boxes`.
    bounds: MovingBox,
    boxes: &'a [IndexedBox],
    /// The two children, or `None` for a leaf.
    halves: Option<Box<[Self; 2]>>,
}

impl<'a> BoxTree<'a> {
    /// Reorders `boxes` and builds a tree over them. There must be at least one.
    pub(super) fn new(boxes: &'a mut [IndexedBox], meter: &mut Meter) -> Result<Self> {
        arrange(boxes, meter)?;
        Ok(Self::from_arranged(boxes))
    }

    /// Builds the tree over `boxes`, which [`arrange`] has put in order.
    fn from_arranged(boxes: &'a [IndexedBox]) -> Self {
        let (first, second) = boxes.split_at(boxes.len() / 2);
        let halves = (boxes.len() > MAX_LEAF_BOXES)
            .then(|| Box::new([first, second].map(Self::from_arranged)));
        let bounds = match halves.as_deref() {
            Some([first, second]) => first.bounds.hull(&second.bounds),
            None => enclosing_box(boxes),
        };
        Self { bounds, boxes, halves }
    }

    pub(super) fn boxes(&self) -> &'a [IndexedBox] {
        self.boxes
    }

    /// Calls `visit` for each box that `other` is near at some time in the inclusive interval
    /// `times`. It passes the box's index, and the first and last of those times at which the two
    /// are near.
    pub(super) fn for_each_near(
        &self,
        other: &MovingBox,
        times @ (from, to): (i128, i128),
        meter: &mut Meter,
        visit: &mut impl FnMut(usize, (i128, i128)),
    ) -> Result<()> {
        meter.spend(TEST_WORK)?;
        if self.bounds.times_near(other, from, to).is_none() {
            return Ok(());
        }
        match self.halves.as_deref() {
            Some([first, second]) => {
                first.for_each_near(other, times, meter, visit)?;
                second.for_each_near(other, times, meter, visit)?;
            }
            None => {
                for (index, candidate) in self.boxes {
                    if let Some(times_near) = candidate.times_near(other, from, to) {
                        visit(*index, times_near);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Partitions `boxes` at the median of the longer axis, and then each half in the same way.
fn arrange(boxes: &mut [IndexedBox], meter: &mut Meter) -> Result<()> {
    if boxes.len() <= MAX_LEAF_BOXES {
        return Ok(());
    }
    meter.spend(boxes.len() as Work * TEST_WORK)?;
    let rect = enclosing_box(boxes).rect;
    let middle = boxes.len() / 2;
    let axis = usize::from(rect.height() > rect.width());
    boxes.select_nth_unstable_by_key(middle, |(_, moving_box)| {
        let [left_or_top, _] = moving_box.rect.spans()[axis];
        left_or_top
    });
    let (first, second) = boxes.split_at_mut(middle);
    arrange(first, meter)?;
    arrange(second, meter)
}

/// Returns the smallest box around all of `boxes`.
fn enclosing_box(boxes: &[IndexedBox]) -> MovingBox {
    let (_, first) = boxes[0];
    boxes.iter().fold(first, |all, (_, one)| all.hull(one))
}
