//! Golly's timeline: frames of one run, which share the nodes of a macrocell file.
//!
//! Golly writes the frames, and then whichever nodes of the present generation are not written yet. If the present
//! generation is an earlier frame, there are none, and the last node is not the pattern that `#G` speaks of.

use crate::base::text::malformed;
use crate::base::{Count, Limits, Result};

#[derive(Default)]
pub(super) struct Timeline {
    /// The first frame's generation, and the generations between frames as a base and an exponent.
    times: Option<(Count, u32, u32)>,
    /// Each frame's index, and the number of its root node.
    frames: Vec<(u64, usize)>,
}

impl Timeline {
    /// Takes `#FRAMES count start base^exponent` or `#FRAME index node`. It passes over a malformed one.
    pub(super) fn take(&mut self, tag: &str, value: &str, limits: &Limits) {
        match (tag, &Vec::from_iter(value.split([' ', '^']))[..]) {
            ("FRAMES", [_, start, base, exponent]) => {
                let start = Count::parse_with(start, limits).ok();
                let step = base.parse().ok().filter(|&base| base > 1).zip(exponent.parse().ok());
                self.times =
                    start.zip(step).map(|(start, (base, exponent))| (start, base, exponent));
            }
            ("FRAME", [index, node]) => {
                self.frames.extend(index.parse().ok().zip(node.parse().ok()))
            }
            _ => {}
        }
    }

    /// The number of the node that is the pattern at `generation`, in a file whose last node is `last`.
    pub(super) fn root_at(&self, generation: &Count, last: usize) -> Result<usize> {
        if self.frames.iter().any(|&(_, node)| node > last) {
            return Err(malformed(
                "a frame of the timeline has no node: the file is cut off (truncated) or damaged",
            ));
        }
        let ends_in_frame = self.frames.iter().any(|&(_, node)| node == last);
        let wanted = self.index_at(generation).filter(|_| ends_in_frame);
        let frame = self.frames.iter().find(|&&(index, _)| Some(index) == wanted);
        Ok(frame.map_or(last, |&(_, node)| node))
    }

    fn index_at(&self, generation: &Count) -> Option<u64> {
        let (start, base, exponent) = self.times.as_ref()?;
        let mut index = generation.checked_sub(start)?;
        // The step itself could be far too large to compute.
        for _ in 0..*exponent {
            if index.is_zero() {
                break;
            }
            if !Count(&index.0 % *base).is_zero() {
                return None;
            }
            index.0 /= *base;
        }
        index.try_into().ok()
    }
}
