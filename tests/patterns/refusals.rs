use sparselife::{Count, ErrorKind, Limit, Limits, Pattern, Rect, Rule, SetOperation};

use crate::{are_congruent, glider};

fn glider_under(rule: &str) -> Pattern {
    glider().with_rule(rule.parse().unwrap()).unwrap()
}

#[test]
fn rules_and_grids_do_not_mix() {
    for rule in ["B36/S23", "B3/S23:T20,20"] {
        let error = glider().union(&glider_under(rule)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.to_string().contains(rule), "{error}");
        assert!(are_congruent(&glider(), &glider_under(rule)).is_err());
    }
}

#[test]
fn parities_mix_unless_the_background_alternates() {
    for (rule, mixes) in [("B3/S23", true), ("B03/S238", true), ("B03/S23", false)] {
        let at = |generation: u64| glider_under(rule).with_generation(generation);
        assert_eq!(at(2).union(&at(3)).is_ok(), mixes, "{rule}");
        assert_eq!(at(1).union(&at(3)).unwrap(), at(1), "{rule}");
    }
}

#[test]
fn a_move_off_the_grid_is_refused() {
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
fn bounds_can_be_cropped_to_unless_they_pass_i64() {
    let bounds = glider().bounds().unwrap();
    assert_eq!(glider().crop(bounds.clone()).unwrap(), glider());
    assert!(glider().cleared(bounds).unwrap().is_empty());
    let far = glider().translate(Count::power_of_two(70), 0).unwrap();
    assert_eq!(far.crop(far.bounds().unwrap()).unwrap_err().kind(), ErrorKind::OutOfRange);
}

/// The check is the compiler's: this does not build unless each statement draws the warning.
#[test]
#[deny(unfulfilled_lint_expectations)]
fn a_result_that_is_thrown_away_draws_a_warning() -> sparselife::Result<()> {
    #[expect(unused_must_use)]
    glider().advanced(4)?;
    #[expect(unused_must_use)]
    "XXX\nXOX\nXXX".parse::<sparselife::capture::Map>()?.capture()?;
    Ok(())
}
