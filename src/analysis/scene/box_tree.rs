//! Finds, among many boxes of one velocity, the few that another comes near.

use crate::base::{Meter, MovingBox, Result, Work};

/// So few boxes are tested one by one.
const FEW: usize = 8;

/// The cost of testing one pair of boxes.
const TEST_WORK: Work = 20;

/// A box, and the caller's number for it.
pub(super) type Numbered = (usize, MovingBox);

/// Boxes, halved again and again along the longer side of the box around them.
pub(super) struct BoxTree<'a> {
    hull: MovingBox,
    boxes: &'a [Numbered],
    halves: Option<Box<[Self; 2]>>,
}

impl<'a> BoxTree<'a> {
    /// `boxes` must not be empty.
    pub(super) fn new(boxes: &'a mut [Numbered], meter: &mut Meter) -> Result<Self> {
        arrange(boxes, meter)?;
        Ok(Self::over(boxes))
    }

    fn over(boxes: &'a [Numbered]) -> Self {
        let (first, second) = boxes.split_at(boxes.len() / 2);
        let halves = (boxes.len() > FEW).then(|| Box::new([first, second].map(Self::over)));
        let hull = match halves.as_deref() {
            Some([first, second]) => first.hull.hull(&second.hull),
            None => around(boxes),
        };
        Self { hull, boxes, halves }
    }

    pub(super) fn boxes(&self) -> &'a [Numbered] {
        self.boxes
    }

    /// Visits the number of each box that `other` is near within `times`, and the first and last
    /// times at which it is.
    pub(super) fn for_each_near(
        &self,
        other: &MovingBox,
        times @ (from, to): (i128, i128),
        meter: &mut Meter,
        visit: &mut impl FnMut(usize, (i128, i128)),
    ) -> Result<()> {
        meter.spend(TEST_WORK)?;
        match &self.halves {
            _ if self.hull.times_near(other, from, to).is_none() => {}
            Some(halves) => {
                halves.iter().try_for_each(|half| half.for_each_near(other, times, meter, visit))?
            }
            None => {
                for (number, own) in self.boxes {
                    own.times_near(other, from, to)
                        .into_iter()
                        .for_each(|times| visit(*number, times));
                }
            }
        }
        Ok(())
    }
}

/// Puts the boxes of each half together, and so on within each.
fn arrange(boxes: &mut [Numbered], meter: &mut Meter) -> Result<()> {
    if boxes.len() <= FEW {
        return Ok(());
    }
    meter.spend(boxes.len() as Work * TEST_WORK)?;
    let (rect, middle) = (around(boxes).rect, boxes.len() / 2);
    let axis = usize::from(rect.height() > rect.width());
    boxes.select_nth_unstable_by_key(middle, |(_, own)| own.rect.spans()[axis][0]);
    let (first, second) = boxes.split_at_mut(middle);
    arrange(first, meter).and_then(|()| arrange(second, meter))
}

fn around(boxes: &[Numbered]) -> MovingBox {
    boxes.iter().fold(boxes[0].1, |all, (_, one)| all.hull(one))
}
