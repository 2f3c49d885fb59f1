//! Tests of the errors from operations on patterns: mismatched rules, positions outside the grid,
//! and exceeded limits.

use sparselife::{Count, ErrorKind, Limit, Limits, Pattern, Rect, Rule, SetOperation};

use crate::{are_congruent, glider};

fn glider_under(rule: &str) -> Pattern {
    glider().with_rule(rule.parse().unwrap()).unwrap()
}

#[test]
fn patterns_with_different_rules_or_grids_cannot_be_combined() {
    for rule in ["B36/S23", "B3/S23:T20,20"] {
        let error = glider().union(&glider_under(rule)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.to_string().contains(rule), "{error}");
        assert!(are_congruent(&glider(), &glider_under(rule)).is_err());
    }
}

#[test]
fn even_and_odd_generations_can_be_combined_unless_the_background_alternates() {
    for (rule, mixes) in [("B3/S23", true), ("B03/S238", true), ("B03/S23", false)] {
        let at = |generation: u64| glider_under(rule).with_generation(generation);
        assert_eq!(at(2).union(&at(3)).is_ok(), mixes, "{rule}");
        assert_eq!(at(1).union(&at(3)).unwrap(), at(1), "{rule}");
    }
}

#[test]
fn a_move_off_the_grid_is_an_error() {
    let glider = glider_under("B3/S23:T20,20");
    assert!(glider.translate(7, 0).is_ok());
    assert_eq!(glider.translate(8, 0).unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn a_move_may_reach_the_depth_limit_but_not_pass_it() {
    let limits = Limits::new().with(Limit::Depth, 10);
    assert!(glider().translate_with(509, 0, &limits).is_ok());
    for dx in [510u32.into(), Count::power_of_two(1 << 24)] {
        let error = glider().translate_with(dx, 0, &limits).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit(Limit::Depth));
    }
}

#[test]
fn the_limit_on_nodes_applies() {
    let soup = Pattern::soup(Rule::LIFE, Rect::new(0, 0, 200, 200).unwrap(), 0.5, 1).unwrap();
    let limits = Limits::new().with(Limit::Nodes, 100);
    let moved = soup.translate_with(1, 1, &limits);
    let joined = soup.combine_with(&glider(), SetOperation::Union, &limits);
    for result in [moved, joined] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Limit(Limit::Nodes));
    }
}

#[test]
fn a_pattern_can_be_cropped_to_its_bounds_unless_they_exceed_i64() {
    let bounds = glider().bounds().unwrap();
    assert_eq!(glider().crop(bounds.clone()).unwrap(), glider());
    assert!(glider().cleared(bounds).unwrap().is_empty());
    let far = glider().translate(Count::power_of_two(70), 0).unwrap();
    assert_eq!(far.crop(far.bounds().unwrap()).unwrap_err().kind(), ErrorKind::OutOfRange);
}

/// The compiler does the checking: this test builds only if each statement causes the warning.
#[test]
#[deny(unfulfilled_lint_expectations)]
fn discarding_a_result_causes_a_warning() -> sparselife::Result<()> {
    #[expect(unused_must_use)]
    glider().advanced(4)?;
    #[expect(unused_must_use)]
    "XXX\nXOX\nXXX".parse::<sparselife::capture::Map>()?.capture()?;
    Ok(())
}
