//! Tests that the census boards, which run several soups (random patterns) at once, step as
//! `SparseBoard` does. Also tests their [`Outline`]s, which summarize where the cells are.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::testing::{rules, seeded};
use crate::{Budget, Pattern, SparseBoard};

proptest! {
    #![proptest_config(seeded(32))]

    /// Soups start anywhere in [`SoupBoards::safe_area`], and a board is cleared when its cells
    /// leave that area.
    #[test]
    fn boards_advance_as_the_sparse_board_does(
        rule in rules(),
        edits in prop::collection::vec((-240..240i64, -240..240i64, any::<u64>()), 6),
    ) {
        let budget = Budget::new();
        let rule = rule.parse::<Rule>()?;
        let meter = &mut Meter::new(&budget);
        let mut boards = SoupBoards::new(&rule, meter)?;
        let mut references = [0, 1, SoupBoards::COUNT - 1].map(|board| (board, SparseBoard::empty(rule.clone())));
        for (turn, (x, y, seed)) in edits.into_iter().enumerate() {
            let (board, reference) = &mut references[turn % 3];
            let patch = Rect::new(x - 20, y - 20, 40, 40)?.intersection(SoupBoards::safe_area());
            let cells = Vec::from_iter(Pattern::soup(rule.clone(), patch.expect("they meet"), 0.3, seed)?.cells()?);
            for &cell in &cells {
                _ = reference.insert(cell);
            }
            boards.add_cells(*board, &cells);
            // Erase a few arbitrary rows, to test removal too.
            let erased = Vec::from_iter(reference.iter().filter(|cell| cell.y % 64 == 1));
            for &cell in &erased {
                _ = reference.remove(cell);
            }
            boards.remove_cells(*board, &erased);

            boards.advance(meter)?;
            for (board, reference) in &mut references {
                reference.advance(SoupBoards::ROUND_GENERATIONS)?;
                let outline = boards.outline(*board);
                let mut listed = outline.bounds().map_or(Vec::new(), |bounds| boards.cells(*board, bounds));
                listed.sort_unstable();
                prop_assert_eq!(outline.population, reference.len() as u64);
                prop_assert_eq!(listed, Vec::from_iter(BTreeSet::from_iter(reference.iter())));
                if outline.bounds().is_some_and(|bounds| !SoupBoards::safe_area().contains_rect(bounds)) {
                    boards.clear(*board);
                    reference.clear();
                }
            }
        }
    }
}

#[test]
fn an_outlying_group_is_far_from_the_center_and_from_the_other_cells() -> Result<()> {
    let outlying_groups = |cells: &[(i64, i64)]| {
        let mut boards = SoupBoards::new(&Rule::LIFE, &Meter::new(&Budget::new()))?;
        let board = 3;
        boards.add_cells(board, &Vec::from_iter(cells.iter().map(|&cell| Point::from(cell))));
        Ok::<_, crate::Error>(Vec::from_iter(boards.outline(board).outlying_groups()))
    };
    // Outlines measure in blocks of 4x4 cells. An outlying group needs a gap of five blocks.
    assert_eq!(outlying_groups(&[(0, 0), (23, 0)])?, []);
    assert_eq!(outlying_groups(&[(0, 0), (24, 0)])?, [Rect::new(24, 0, 4, 4)?]);
    // Only the outermost group on a side can be outlying, so (5, -60) is not. The last two cells
    // are close enough to form one group. Its box is as wide as the whole pattern, so it includes
    // the column of (5, -60).
    assert_eq!(
        outlying_groups(&[(0, 0), (5, -60), (0, -103), (0, -120)])?,
        [Rect::new(0, -120, 8, 20)?]
    );
    Ok(())
}
