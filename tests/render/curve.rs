//! Tests of `PopulationCurve`, which samples a pattern's population as it advances.

use sparselife::render::{PopulationCurve, TimeScale};
use sparselife::{
    Budget, CancelToken, Count, ErrorKind, Limit, Limits, Pattern, StopReason, Universe,
};

use crate::{GLIDER, pattern};

/// Returns `curve` after it has recorded a run of `start`.
fn recorded(mut curve: PopulationCurve, start: Pattern) -> PopulationCurve {
    curve.record(&mut Universe::new(start)).unwrap();
    curve
}

/// Returns the generations at which `curve` takes its samples.
fn sampled_generations(curve: PopulationCurve) -> Vec<u64> {
    let curve = recorded(curve, pattern(GLIDER));
    curve.points().iter().map(|(generation, _)| generation.try_into().unwrap()).collect()
}

#[test]
fn samples_are_spread_as_asked_and_include_both_ends() {
    let linear =
        |total: u64, samples| sampled_generations(PopulationCurve::new(total).samples(samples));
    assert_eq!(linear(100, 4), [0, 25, 50, 75, 100]);
    assert_eq!(linear(3, 50), [0, 1, 2, 3]);
    assert_eq!(linear(9, 0), [0, 9]);
    assert_eq!(linear(0, 5), [0]);
    let logarithmic = |total: u64, samples| {
        sampled_generations(
            PopulationCurve::new(total).samples(samples).scale(TimeScale::Logarithmic),
        )
    };
    assert_eq!(logarithmic(1_000_000_000, 4), [0, 1, 1000, 1_000_000, 1_000_000_000]);
    assert_eq!(logarithmic(6, 6), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(logarithmic(5000, 100).len(), 101);
}

#[test]
fn the_r_pentomino_has_its_published_populations() {
    // The R-pentomino peaks at 319 cells in generation 821, and settles with 116 in generation
    // 1103.
    let curve = recorded(PopulationCurve::new(1103).samples(2000), pattern("b2o$2o$bo!"));
    let peak = curve.points().iter().max_by_key(|(_, population)| population).unwrap();
    assert_eq!(*peak, (821u32.into(), 319u32.into()));
    assert_eq!(curve.points()[1103], (1103u32.into(), 116u32.into()));
}

#[test]
fn counts_past_64_bits_are_saved_exactly() {
    let start = pattern(GLIDER).with_generation(7);
    let curve = recorded(PopulationCurve::new(Count::power_of_two(70)).samples(1), start);
    let file = tempfile::NamedTempFile::new().unwrap();
    curve.save_csv(&file).unwrap();
    let csv = std::fs::read_to_string(&file).unwrap();
    assert_eq!(csv, "generation,population\n7,5\n1180591620717411303431,5\n");
}

#[test]
fn a_stopped_recording_resumes() {
    let soup = pattern("b2o$2o$bo!");
    let token = CancelToken::new();
    let mut universe = Universe::new(&soup);
    let mut curve = PopulationCurve::new(300);
    token.cancel();
    universe.set_budget(Budget::new().cancel_on(token));
    let error = curve.record(&mut universe).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Cancelled));
    universe.set_budget(Budget::new());
    curve.record(&mut universe).unwrap();
    assert_eq!(curve, recorded(PopulationCurve::new(300), soup));
}

#[test]
fn samples_count_against_the_limit_before_any_is_taken() {
    let mut universe = Universe::new(pattern(GLIDER));
    // A sample counts as 256 pixels, so this limit allows 10 samples besides the starting point.
    let limited =
        |total: u64| PopulationCurve::new(total).limits(Limits::new().with(Limit::Pixels, 2560));
    for mut curve in [PopulationCurve::new(u64::MAX).samples(u32::MAX), limited(11)] {
        assert_eq!(
            curve.record(&mut universe).unwrap_err().kind(),
            ErrorKind::Limit(Limit::Pixels)
        );
        assert!(curve.points().is_empty() && universe.generation().is_zero());
    }
    assert_eq!(sampled_generations(limited(10)).len(), 11);
}
