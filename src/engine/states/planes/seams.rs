//! The cells that a tile sees over the joined edges of a grid.

use super::{Key, MARGIN, SIDE, rect_of};
use crate::base::{HashMap, Point, Rect};
use crate::rule::{Grid, Topology};

/// How far past an edge the cells can be fetched, which is the most generations of a visit. Past the corners of
/// the other grids, only the nearest cells are defined.
pub(super) fn depth(grid: &Grid) -> u64 {
    if matches!(grid.topology, Topology::Plane | Topology::Torus { .. }) {
        MARGIN as u64
    } else {
        1
    }
}

/// Those that lie in one other tile. Seeing is mutual, so that tile sees this one too.
pub(super) struct Seam {
    pub(super) source: Key,
    /// Each one's column and row in the window, and then in the source.
    pub(super) cells: Vec<[u8; 4]>,
}

/// For the tiles at an edge that have been awake of late.
#[derive(Default)]
pub(super) struct Seams(HashMap<Key, Vec<Seam>>);

impl Seams {
    /// A tile's, if it is at an edge and has been [kept for](Self::keep_for).
    #[inline]
    pub(super) fn of(&self, key: Key) -> &[Seam] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    pub(super) fn find(&mut self, key: Key, grid: &Grid) -> &[Seam] {
        if grid.topology == Topology::Plane
            || grid.rect().contains_rect(rect_of(key).grown(depth(grid)))
        {
            return &[];
        }
        self.0.entry(key).or_insert_with(|| trace(key, grid))
    }

    pub(super) fn keep_for(&mut self, awake: &[Key], grid: &Grid) {
        if self.0.len() > 4 * awake.len() + 64 {
            self.0.clear();
        }
        awake.iter().for_each(|&key| _ = self.find(key, grid));
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.0.allocation_size() + self.0.len() * 4 * MARGIN * SIDE * size_of::<[u8; 4]>()) as u64
    }
}

fn trace(key: Key, grid: &Grid) -> Vec<Seam> {
    let (window, mut seams) = (rect_of(key).grown(MARGIN as u64), Vec::<Seam>::new());
    let within =
        |rect: Rect, cell: Point| [(cell.x - rect.left()) as u8, (cell.y - rect.top()) as u8];
    let around = rect_of(key)
        .intersection(grid.rect())
        .into_iter()
        .flat_map(|it| it.grown(depth(grid)).points());
    for ghost in around.filter(|&cell| !grid.rect().contains(cell)) {
        let Some(cell) = grid.resolve(ghost) else { continue };
        let source = [cell.x, cell.y - 1].map(|at| at.div_euclid(SIDE as i64));
        let ([x, y], [column, row]) = (within(window, ghost), within(rect_of(source), cell));
        match seams.iter_mut().find(|seam| seam.source == source) {
            Some(seam) => seam.cells.push([x, y, column, row]),
            None => seams.push(Seam { source, cells: vec![[x, y, column, row]] }),
        }
    }
    seams
}
