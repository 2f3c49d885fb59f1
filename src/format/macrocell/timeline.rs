//! Finds the root of a macrocell file that holds a Golly *timeline*: several frames of one run,
//! which share their nodes.
//!
//! ```text
//! #FRAMES 3 0 2^4      three frames, from generation 0, 2^4 generations apart
//! #FRAME 0 17          the root of frame 0 is node 17
//! ```
//!
//! A file's root is normally its last node. With a timeline, Golly writes the frames, and then any
//! nodes of the current generation (the one in the `#G` line) that are not written yet. If the
//! current generation is itself an earlier frame, there are no such nodes. The last node then
//! belongs to a later frame, so the earlier frame's root must be used instead.

use crate::base::text::malformed;
use crate::base::{Count, Limits, Result};

/// The `#FRAMES` and `#FRAME` lines of a file.
#[derive(Default)]
pub(super) struct GollyTimeline {
    /// The contents of the `#FRAMES` line.
    schedule: Option<FrameSchedule>,
    frames: Vec<GollyFrame>,
}

/// The generations of the frames: the first is at `start`, and they are `base^exponent` apart.
struct FrameSchedule {
    start: Count,
    base: u32,
    exponent: u32,
}

/// The contents of a `#FRAME` line.
struct GollyFrame {
    index: u64,
    /// The number of the frame's root node.
    root: usize,
}

impl GollyTimeline {
    /// Reads `#FRAMES count start base^exponent` or `#FRAME index node`. A malformed line is
    /// ignored.
    pub(super) fn read_line(&mut self, tag: &str, value: &str, limits: &Limits) {
        match (tag, &Vec::from_iter(value.split([' ', '^']))[..]) {
            ("FRAMES", [_, start, base, exponent]) => {
                let start = Count::parse_with(start, limits).ok();
                let base = base.parse().ok().filter(|&base| base > 1);
                self.schedule = match (start, base, exponent.parse()) {
                    (Some(start), Some(base), Ok(exponent)) => {
                        Some(FrameSchedule { start, base, exponent })
                    }
                    _ => None,
                };
            }
            ("FRAME", [index, root]) => {
                if let (Ok(index), Ok(root)) = (index.parse(), root.parse()) {
                    self.frames.push(GollyFrame { index, root });
                }
            }
            _ => {}
        }
    }

    /// Returns the number of the node that is the pattern at `generation`, in a file whose last
    /// node has the number `last`.
    pub(super) fn root_at(&self, generation: &Count, last: usize) -> Result<usize> {
        if self.frames.iter().any(|frame| frame.root > last) {
            return Err(malformed(
                "a frame of the timeline has no node: the file is cut off (truncated) or damaged",
            ));
        }
        // A last node that is not the root of any frame is the root of the current generation.
        let ends_in_frame = self.frames.iter().any(|frame| frame.root == last);
        let wanted = self.index_at(generation).filter(|_| ends_in_frame);
        let frame = self.frames.iter().find(|frame| Some(frame.index) == wanted);
        Ok(frame.map_or(last, |frame| frame.root))
    }

    /// Returns the index that a frame at `generation` would have, or `None` if no frame falls on
    /// that generation.
    fn index_at(&self, generation: &Count) -> Option<u64> {
        let FrameSchedule { start, base, exponent } = self.schedule.as_ref()?;
        let mut index = generation.checked_sub(start)?;
        // Divide the generations since `start` by the base repeatedly, since `base^exponent` could
        // be far too large to compute.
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
