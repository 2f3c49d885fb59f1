//! A bounding volume hierarchy over boxes that all move at one velocity.
//!
//! It finds the few boxes that another moving box comes *near*, which means close enough for cells
//! in the two to share a neighbor. A scene uses it to avoid testing every pair of objects.

use crate::base::{Meter, MovingBox, Result, Work};

/// The most boxes in a leaf of the tree. A leaf's boxes are tested one by one.
const MAX_LEAF_BOXES: usize = 8;

/// The cost of testing one pair of boxes.
const TEST_WORK: Work = 20;

/// A moving box, after the index by which the caller knows it.
pub(super) type IndexedBox = (usize, MovingBox);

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
    /// `times`. It passes the box's index, and the first and last times at which the two are near.
    pub(super) fn for_each_near(
        &self,
        other: &MovingBox,
        times @ (from, to): (i128, i128),
        meter: &mut Meter,
        visit: &mut impl FnMut(usize, (i128, i128)),
    ) -> Result<()> {
        meter.spend(TEST_WORK)?;
        match &self.halves {
            _ if self.bounds.times_near(other, from, to).is_none() => {}
            Some(halves) => {
                halves.iter().try_for_each(|half| half.for_each_near(other, times, meter, visit))?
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
    boxes.select_nth_unstable_by_key(middle, |(_, moving_box)| moving_box.rect.spans()[axis][0]);
    let (first, second) = boxes.split_at_mut(middle);
    arrange(first, meter)?;
    arrange(second, meter)
}

/// Returns the smallest box around all of `boxes`.
fn enclosing_box(boxes: &[IndexedBox]) -> MovingBox {
    boxes.iter().fold(boxes[0].1, |all, (_, one)| all.hull(one))
}
