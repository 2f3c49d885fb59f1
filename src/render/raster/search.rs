//! The parts of one square, from the top down. It opens only what could change the answer.

use std::convert::Infallible;

use super::cut::{Cut, Parts, SideOfCut, leaf_masks, leaf_parts, quarter_places};
use crate::base::HashMap;
use crate::pattern::tree::{Descent, LEAF_LEVEL, Opened, Quadtree, STACK_LEVELS};

/// A square, if it has cells, and where it lies across and down.
type Placed<Node> = Option<(Node, [SideOfCut; 2])>;

pub(super) struct Search<'a, Q: Quadtree> {
    tree: &'a Q,
    cuts: &'a [Cut; 2],
    known: HashMap<(u32, Q::Node, [SideOfCut; 2]), Parts>,
    steps: u64,
}

impl<'a, Q: Quadtree> Search<'a, Q> {
    pub(super) fn new(tree: &'a Q, cuts: &'a [Cut; 2]) -> Self {
        Self { tree, cuts, known: HashMap::default(), steps: 0 }
    }

    /// The number of cut squares looked at so far.
    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// The parts of a square that is no larger than a pixel.
    #[inline]
    pub(super) fn parts_of(&mut self, level: u32, node: Q::Node) -> Parts {
        let Ok(parts) = self.solve(level, Some((node, self.cuts.each_ref().map(Cut::place))));
        parts
    }

    fn parts(&mut self, level: u32, node: Q::Node, places: [SideOfCut; 2]) -> Parts {
        let possible = SideOfCut::parts(places);
        if possible.is_power_of_two() {
            return possible;
        }
        self.steps += 1;
        if level == LEAF_LEVEL {
            return leaf_parts(self.tree.bits(node), leaf_masks(self.cuts, places));
        }
        // A small square is as quick to search again as to look up.
        let key = (level > LEAF_LEVEL + 3).then_some((level, node, places));
        if let Some(&parts) = key.and_then(|key| self.known.get(&key)) {
            return parts;
        }
        let inner = self.placed_quarters(level, node, places);
        // Uncut quarters answer at once, and may spare a search of the others.
        let uncut = inner.iter().flatten().map(|&(_, places)| SideOfCut::parts(places));
        let mut parts = uncut.filter(|parts| parts.is_power_of_two()).fold(0, |all, one| all | one);
        for (quarter, places) in inner.into_iter().flatten() {
            if SideOfCut::parts(places) & !parts != 0 {
                parts |= self.parts(level - 1, quarter, places);
            }
        }
        self.known.extend(key.map(|key| (key, parts)));
        parts
    }

    #[inline]
    fn placed_quarters(
        &self,
        level: u32,
        node: Q::Node,
        places: [SideOfCut; 2],
    ) -> [Placed<Q::Node>; 4] {
        let quarters = self.tree.quarters(level, node);
        let places = quarter_places(self.cuts, level, places);
        std::array::from_fn(|index| quarters[index].map(|quarter| (quarter, places[index])))
    }
}

/// Leads [`Search::parts`] down the levels that are too many for the stack.
impl<Q: Quadtree> Descent for Search<'_, Q> {
    type Task = Placed<Q::Node>;
    type Value = Parts;
    type Error = Infallible;

    #[inline]
    fn open(
        &mut self,
        level: u32,
        square: Self::Task,
    ) -> Result<Opened<Self::Task, Parts>, Infallible> {
        let Some((node, places)) = square else { return Ok(Opened::Known(0)) };
        let is_quick = level <= STACK_LEVELS
            || SideOfCut::parts(places).is_power_of_two()
            || self.known.contains_key(&(level, node, places));
        Ok(match is_quick {
            true => Opened::Known(self.parts(level, node, places)),
            false => Opened::Parts(self.placed_quarters(level, node, places)),
        })
    }

    fn close(
        &mut self,
        level: u32,
        square: Self::Task,
        parts: [Parts; 4],
    ) -> Result<Parts, Infallible> {
        let parts = parts.into_iter().fold(0, |all, one| all | one);
        self.known.extend(square.map(|(node, places)| ((level, node, places), parts)));
        Ok(parts)
    }
}
