use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::testing::{rules, seeded};
use crate::{Budget, Pattern, SparseBoard};

proptest! {
    #![proptest_config(seeded(32))]

    /// Soups start anywhere in the room, and a pen is cleared when its cells have left that.
    #[test]
    fn pens_step_as_the_sparse_board_does(
        rule in rules(),
        edits in prop::collection::vec((-240..240i64, -240..240i64, any::<u64>()), 6),
    ) {
        let (budget, rule) = (Budget::new(), rule.parse::<Rule>()?);
        let meter = &mut Meter::new(&budget);
        let mut pens = Pens::new(&rule, meter)?;
        let mut boards = [0, 1, Pens::COUNT - 1].map(|pen| (pen, SparseBoard::empty(rule.clone())));
        for (turn, (x, y, seed)) in edits.into_iter().enumerate() {
            let (pen, board) = &mut boards[turn % 3];
            let patch = Rect::new(x - 20, y - 20, 40, 40)?.intersection(Pens::room());
            let cells = Vec::from_iter(Pattern::soup(rule.clone(), patch.expect("they meet"), 0.3, seed)?.cells()?);
            cells.iter().for_each(|&cell| _ = board.insert(cell));
            pens.set(*pen, &cells, true);
            let erased = Vec::from_iter(board.iter().filter(|cell| cell.y % 64 == 1));
            erased.iter().for_each(|&cell| _ = board.remove(cell));
            pens.set(*pen, &erased, false);

            pens.advance(meter)?;
            for (pen, board) in &mut boards {
                board.advance(Pens::LEG)?;
                let outline = pens.outline(*pen);
                let mut listed = outline.bounds().map_or(Vec::new(), |bounds| pens.cells(*pen, bounds));
                listed.sort_unstable();
                prop_assert_eq!(outline.population, board.len() as u64);
                prop_assert_eq!(listed, Vec::from_iter(BTreeSet::from_iter(board.iter())));
                if outline.bounds().is_some_and(|bounds| !Pens::room().contains_rect(bounds)) {
                    pens.clear(*pen);
                    board.clear();
                }
            }
        }
    }
}

#[test]
fn a_fringe_is_far_from_the_middle_and_from_the_rest() -> Result<()> {
    let fringes = |cells: &[(i64, i64)]| {
        let mut pens = Pens::new(&Rule::LIFE, &Meter::new(&Budget::new()))?;
        pens.set(3, &Vec::from_iter(cells.iter().map(|&cell| Point::from(cell))), true);
        Ok::<_, crate::Error>(Vec::from_iter(pens.outline(3).fringes()))
    };
    assert_eq!(fringes(&[(0, 0), (23, 0)])?, []);
    assert_eq!(fringes(&[(0, 0), (24, 0)])?, [Rect::new(24, 0, 4, 4)?]);
    assert_eq!(fringes(&[(0, 0), (5, -60), (0, -103), (0, -120)])?, [Rect::new(0, -120, 8, 20)?]);
    Ok(())
}
