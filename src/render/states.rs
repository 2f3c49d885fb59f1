//! Finds the state that each pixel shows.

use super::Viewport;
use crate::base::{Budget, Limits, Meter, Result, out_of_memory};
use crate::pattern::states::{StateQuadtree, StateTree};
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, MIN_ROOT_LEVEL, NodeId};
use crate::pattern::{CellTree, Pattern};
use crate::rule::State;

impl Viewport {
    /// Fills `pixels`, row by row from the top, with the states of the cells. A pixel over
    /// many cells gets the lowest state but 0 that any of them has. It costs the pixels, and a move of the
    /// part that shows.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let (wire, mut screen) = ("x = 5, y = 1, rule = WireWorld\nCB.AC!".parse()?, [9; 3]);
    /// Viewport::new(3, 1).with_zoom(-1).draw_states(&wire, &mut screen)?;
    /// assert_eq!(screen, [2, 1, 3]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `pixels` is not as long as the width times the height, or memory runs out.
    pub fn draw_states(&self, pattern: &Pattern, pixels: &mut [u8]) -> Result<()> {
        self.check_length(pixels)?;
        draw(self, pattern, pixels, &mut Meter::new(&Budget::new()))
    }
}

/// `pixels` has the viewport's size.
pub(super) fn draw(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [State],
    meter: &mut Meter<'_>,
) -> Result<()> {
    pixels.fill(0);
    let Some(bounds) = viewport.bounds() else { return Ok(()) };
    // With the first cell in the corner of the south-east quadrant, pixels line up with squares.
    let (allowance, within) = (meter.allowance(&Limits::none()), bounds.to_rect().ok());
    let (dx, dy) = (-bounds.x, crate::Coordinate::from(1) - bounds.y);
    let shown =
        within.map_or_else(|| Ok(pattern.clone()), |rect| pattern.inside(rect, &allowance))?;
    let tree = match shown.cell_tree().moved(dx, dy, &allowance)? {
        CellTree::TwoState(tree) => StateTree::uniform(&tree, 1)?.into(),
        CellTree::States(tree) => tree,
    };

    let (width, height) = (u64::from(viewport.width()), u64::from(viewport.height()));
    let (scale, dot) =
        (u32::from(viewport.zoom().min(0).unsigned_abs()), viewport.zoom().clamp(0, 32));
    let size = [width, height].map(|pixels| pixels.div_ceil(1 << dot));
    let mut show = |[column, row]: [u64; 2], state: State| {
        let span =
            |at: u64, pixels: u64| (at << dot) as usize..((at + 1) << dot).min(pixels) as usize;
        if column < size[0] && row < size[1] {
            for y in span(row, height) {
                let run = &mut pixels[y * width as usize..][span(column, width)];
                run.fill(lower(run[0], state));
            }
        }
    };
    let level = scale.clamp(LEAF_LEVEL, tree.shape().root_level() - 1);
    let squares = shown_squares(&tree, level, scale, size, meter)?;
    if scale >= LEAF_LEVEL {
        let lowest = lowest_states(&tree, level);
        squares.into_iter().for_each(|(id, place)| show(place, lowest[id as usize]));
        return Ok(());
    }
    for (id, [x, y]) in squares {
        meter.spend(200)?;
        for (at, state) in (0..).zip(tree.states(id)).filter(|it| it.1 != 0) {
            show([(8 * x + at % 8) >> scale, (8 * y + at / 8) >> scale], state);
        }
    }
    Ok(())
}

/// The lower of two states, where 0 is no state.
fn lower(first: State, second: State) -> State {
    first.wrapping_sub(1).min(second.wrapping_sub(1)).wrapping_add(1)
}

/// For each square of `level`.
fn lowest_states(tree: &StateTree, level: u32) -> Vec<State> {
    let of_leaves =
        tree.blocks().iter().map(|block| block.iter().copied().fold(0, lower)).collect();
    (MIN_ROOT_LEVEL..=level).fold(of_leaves, |below: Vec<State>, level| {
        let lowest =
            |quarters: &[NodeId; 4]| quarters.iter().map(|&id| below[id as usize]).fold(0, lower);
        tree.shape().nodes(level).iter().map(lowest).collect()
    })
}

/// The squares of level `floor` in the south-east quadrant that start within `size` squares of level
/// `scale`, each with its column and row.
fn shown_squares(
    tree: &StateTree,
    floor: u32,
    scale: u32,
    size: [u64; 2],
    meter: &mut Meter<'_>,
) -> Result<Vec<(NodeId, [u64; 2])>> {
    let (shape, top) = (tree.shape(), tree.shape().root_level());
    let mut squares = vec![(shape.nodes(top)[shape.root() as usize][3], [0, 0])];
    for level in (floor..top - 1).rev() {
        let mut parts = Vec::new();
        meter.spend(20 * squares.len() as u64)?;
        meter.need_room_for(5 * size_of_val(&*squares) as u64)?;
        parts.try_reserve(4 * squares.len()).map_err(out_of_memory)?;
        for (id, [x, y]) in squares {
            for (at, part) in (0..).zip(shape.nodes(level + 1)[id as usize]) {
                let place = [2 * x + at % 2, 2 * y + at / 2];
                let shows = |axis: usize| {
                    u128::from(place[axis]) << (level - scale).min(64) < size[axis].into()
                };
                parts.extend((part != EMPTY && shows(0) && shows(1)).then_some((part, place)));
            }
        }
        squares = parts;
    }
    Ok(squares)
}
