//! Tests that the cross-check catches an engine that is wrong only when it advances many
//! generations in one call. The number of generations in a call is its *stride*.

use super::{CrossCheck, Mismatch};
use crate::{Budget, Pattern, Point, SparseBoard};

/// Cross-checks a glider on a faulty engine, and returns the mismatch. The engine adds a stray cell
/// in any call, other than its first, that advances by `faulty_stride` generations or more. Without
/// `mixed_strides`, every stride is 1.
fn check(generations: u64, mixed_strides: bool, faulty_stride: u64) -> Option<Mismatch> {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let report =
        CrossCheck::new(generations).compare(&glider, &Budget::new(), mixed_strides, &mut || {
            let mut board = SparseBoard::from_pattern(&glider)?;
            Ok(Box::new(move |stride, _, _| {
                let is_faulty = stride >= faulty_stride && board.generation() > 0;
                board.advance(stride)?;
                if is_faulty {
                    board.extend([(-3, 9)]);
                }
                board.to_pattern()
            }))
        });
    report.unwrap().mismatch
}

#[test]
fn a_fault_in_long_calls_is_narrowed_to_its_first_generation() {
    assert_eq!(check(70, false, 12), None);
    // The mixed strides begin 16, 7, 40. The first call is never faulty and 7 is too short, so the
    // third call fails. Its stride is then narrowed from 40 to 12.
    let generation = (16 + 7 + 12u32).into();
    let cell = Point::new(-3, 9);
    assert_eq!(
        check(70, true, 12),
        Some(Mismatch { generation, cell, expected: false, stride: 12 })
    );
}

#[test]
fn the_last_stride_is_cut_to_fit_and_still_compared() {
    // After 16 + 7 generations, the last stride is 11 in the first check and 12 in the second.
    assert_eq!(check(34, true, 12), None);
    assert_eq!(check(35, true, 12).map(|mismatch| mismatch.generation), Some(35u32.into()));
}

#[test]
fn an_engine_is_given_long_calls_by_default() {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let report = CrossCheck::new(20).run_engine(&glider, |pattern, _, _, _| {
        let mut board = SparseBoard::from_pattern(pattern)?;
        // This engine takes one step whatever the stride, so a stride of 2 is the first to go
        // wrong.
        Ok(Box::new(move |_, _, _| board.step().and_then(|()| board.to_pattern())))
    });
    assert_eq!(report.unwrap().mismatch.map(|mismatch| mismatch.stride), Some(2));
}
