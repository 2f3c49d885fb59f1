//! Mixed strides, against an engine that is wrong only in long calls.

use super::{CrossCheck, Mismatch};
use crate::{Budget, Pattern, Point, SparseBoard};

/// Checks a glider on a board that gains a cell in any call, after its first, of at least `length`.
fn check(generations: u64, mixed: bool, length: u64) -> Option<Mismatch> {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let report = CrossCheck::new(generations).compare(&glider, &Budget::new(), mixed, &mut || {
        let mut board = SparseBoard::from_pattern(&glider)?;
        Ok(Box::new(move |stride, _, _| {
            let is_faulty = stride >= length && board.generation() > 0;
            board.advance(stride)?;
            board.extend(is_faulty.then_some((-3, 9)));
            board.to_pattern()
        }))
    });
    report.unwrap().mismatch
}

#[test]
fn a_fault_in_long_calls_is_narrowed_to_its_first_generation() {
    assert_eq!(check(70, false, 12), None);
    // Strides of 16 and 7 are right, and that of 40 is wrong from its twelfth generation.
    let (generation, cell) = ((16 + 7 + 12u32).into(), Point::new(-3, 9));
    assert_eq!(
        check(70, true, 12),
        Some(Mismatch { generation, cell, expected: false, stride: 12 })
    );
}

#[test]
fn the_last_stride_is_cut_to_fit_and_still_compared() {
    assert_eq!(check(34, true, 12), None);
    assert_eq!(check(35, true, 12).map(|mismatch| mismatch.generation), Some(35u32.into()));
}

#[test]
fn an_engine_is_given_long_calls_by_default() {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let report = CrossCheck::new(20).run_engine(&glider, |pattern, _, _, _| {
        let mut board = SparseBoard::from_pattern(pattern)?;
        Ok(Box::new(move |_, _, _| board.step().and_then(|()| board.to_pattern())))
    });
    assert_eq!(report.unwrap().mismatch.map(|mismatch| mismatch.stride), Some(2));
}
