//! The walk over the squares that show, down to the size of a pixel.

use super::cut::{Cut, Parts};
use super::patch::{PATCH_LEVELS, Patch};
use super::screen::Screen;
use super::search::Search;
use super::{Drawable, sweep};
use crate::pattern::tree::{LEAF_LEVEL, NodeId};

/// A view is drawn in pieces of this many levels above a pixel, to tell how much of it is left.
const PIECE_LEVELS: u32 = 5;

/// A step of a search takes about as long as sweeping so many nodes.
const NODES_PER_STEP: u64 = 8;

/// The rest of a search is not foretold until it has cost one part in so many of a sweep.
const TRIAL_SHARE: u64 = 8;

/// The most patches that are kept: few enough to stay in the processor's cache.
const KEPT_PATCHES: usize = 1 << 12;

/// A node, and the pixel that its first cell is under.
pub(super) type Shown<Node = NodeId> = (Node, [i64; 2]);

pub(super) struct Scanner<'a, Q: Drawable, P> {
    tree: &'a Q,
    /// A pixel is 2^`scale` cells wide.
    scale: u32,
    size: [i64; 2],
    cuts: &'a [Cut; 2],
    /// How many cells into its first pixel a leaf starts, if it is larger than a pixel.
    inset: [u32; 2],
    search: Search<'a, Q>,
    /// The parts of all the squares of a pixel's size, once searching has proved to cost more.
    swept: Option<Vec<Parts>>,
    /// Patches of the full size, by the low bits of their nodes.
    kept: Vec<(Option<Q::Node>, Patch)>,
    screen: Screen<'a, P>,
}

impl<'a, Q: Drawable, P: Copy> Scanner<'a, Q, P> {
    pub(super) fn new(
        tree: &'a Q,
        scale: u32,
        size: [i64; 2],
        cuts: &'a [Cut; 2],
        screen: Screen<'a, P>,
    ) -> Self {
        let inset = cuts.each_ref().map(|cut| cut.inset(scale));
        let search = Search::new(tree, cuts);
        Self { tree, scale, size, cuts, inset, search, swept: None, kept: Vec::new(), screen }
    }

    /// Draws squares of one level.
    pub(super) fn draw(mut self, top: u32, squares: impl Iterator<Item = Shown<Q::Node>>) {
        if self.scale == 0 || top <= self.scale + PATCH_LEVELS {
            return squares.for_each(|square| self.visit(top, square));
        }
        let (level, mut pieces) = (top.min(self.scale + PIECE_LEVELS), Vec::new());
        squares.for_each(|square| self.gather(top, square, level, &mut pieces));
        let tree = self.tree.as_tree();
        let distinct = tree.map_or(usize::MAX, |tree| tree.nodes(self.scale + PATCH_LEVELS).len());
        let patches = distinct.min(pieces.len() << (2 * (PIECE_LEVELS - PATCH_LEVELS)));
        self.kept = vec![(None, Patch::default()); patches.min(KEPT_PATCHES).next_power_of_two()];

        let Some(tree) = tree else {
            return pieces.into_iter().for_each(|piece| self.visit(level, piece));
        };
        // A search is quick where cells are dense or little of the tree shows, and a sweep elsewhere.
        let sweep_cost = sweep::cost(tree, self.scale);
        for (done, &piece) in pieces.iter().enumerate() {
            let (spent, left) = (self.search.steps() * NODES_PER_STEP, pieces.len() - done);
            if self.swept.is_none()
                && spent > sweep_cost / TRIAL_SHARE
                && spent.saturating_mul(left as u64) / done as u64 > sweep_cost
            {
                self.swept = Some(sweep::parts_by_node(tree, self.cuts, self.scale));
            }
            self.visit(level, piece);
        }
    }

    /// The pixels from a square's first to its last.
    #[inline]
    fn side(&self, level: u32) -> i64 {
        1 << level.saturating_sub(self.scale)
    }

    #[inline]
    fn shows(&self, level: u32, [x, y]: [i64; 2]) -> bool {
        x < self.size[0] && y < self.size[1] && x.min(y) + self.side(level) >= 0
    }

    #[inline]
    fn shows_whole(&self, level: u32, [x, y]: [i64; 2]) -> bool {
        x.min(y) >= 0 && x + self.side(level) < self.size[0] && y + self.side(level) < self.size[1]
    }

    #[inline]
    fn for_each_quarter(
        &mut self,
        level: u32,
        (node, [x, y]): Shown<Q::Node>,
        mut take: impl FnMut(&mut Self, Shown<Q::Node>),
    ) {
        let half = self.side(level) / 2;
        for (index, quarter) in (0..).zip(self.tree.quarters(level, node)) {
            if let Some(quarter) = quarter {
                take(self, (quarter, [x + index % 2 * half, y + index / 2 * half]));
            }
        }
    }

    /// Lists the squares of level `lowest` that show within `square`.
    fn gather(
        &mut self,
        level: u32,
        square: Shown<Q::Node>,
        lowest: u32,
        pieces: &mut Vec<Shown<Q::Node>>,
    ) {
        if !self.shows(level, square.1) {
            return;
        }
        if level == lowest {
            return pieces.push(square);
        }
        self.for_each_quarter(level, square, |this, quarter| {
            this.gather(level - 1, quarter, lowest, pieces)
        });
    }

    fn visit(&mut self, level: u32, square @ (node, corner @ [x, y]): Shown<Q::Node>) {
        if !self.shows(level, corner) {
            return;
        }
        if level == LEAF_LEVEL && self.scale == 0 {
            let mut bits = self.tree.bits(node);
            while bits != 0 {
                let bit = i64::from(bits.trailing_zeros());
                self.light_if_shown(x + bit % 8, y + bit / 8);
                bits &= bits - 1;
            }
        } else if level <= self.scale + PATCH_LEVELS && self.shows_whole(level, corner) {
            let patch = self.kept_patch(level, node);
            self.screen.paint(x as usize, y as usize, patch);
        } else if level <= self.scale.max(LEAF_LEVEL) {
            let patch = self.patch(level, Some(node));
            patch.for_each(|column, row| self.light_if_shown(x + column as i64, y + row as i64));
        } else {
            self.for_each_quarter(level, square, |this, quarter| this.visit(level - 1, quarter));
        }
    }

    #[inline]
    fn light_if_shown(&mut self, x: i64, y: i64) {
        if (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y) {
            self.screen.light(x as usize, y as usize);
        }
    }

    #[inline]
    fn kept_patch(&mut self, level: u32, node: Q::Node) -> Patch {
        if level != self.scale + PATCH_LEVELS || self.kept.is_empty() {
            return self.patch(level, Some(node));
        }
        let slot = Q::number(node) & (self.kept.len() - 1);
        if self.kept[slot].0 != Some(node) {
            self.kept[slot] = (Some(node), self.patch(level, Some(node)));
        }
        self.kept[slot].1
    }

    #[inline(always)] // Most calls end at once, in a look-up.
    fn patch(&mut self, level: u32, node: Option<Q::Node>) -> Patch {
        match &self.swept {
            // The empty square's parts are first in the list, which spares a branch.
            Some(parts) if level <= self.scale => Patch::of_parts(parts[node.map_or(0, Q::number)]),
            _ => node.map_or_else(Patch::default, |node| self.new_patch(level, node)),
        }
    }

    fn new_patch(&mut self, level: u32, node: Q::Node) -> Patch {
        if level <= self.scale {
            return Patch::of_parts(self.search.parts_of(level, node));
        }
        if level == LEAF_LEVEL {
            return Patch::of_leaf(self.tree.bits(node), self.scale, self.inset);
        }
        let [nw, ne, sw, se] = self.tree.quarters(level, node);
        let below = level - 1;
        let quarters = [
            self.patch(below, nw),
            self.patch(below, ne),
            self.patch(below, sw),
            self.patch(below, se),
        ];
        Patch::join(quarters, self.side(below) as u32)
    }
}
