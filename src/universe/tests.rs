use super::{Engine, Universe};
use crate::budget::StopReason;
use crate::error::ErrorKind;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::testing::FUSE;

#[test]
fn a_stop_at_any_poll_leaves_a_true_generation_and_resumes_to_the_same_cells() {
    for (engine, rule, side, generations) in [
        (Engine::Sparse, "Life", 40, 120u64),
        (Engine::Dense, "Life:K60*,60", 60, 300),
        (Engine::Tiles, "B34/S34:T500,500", 500, 403),
        (Engine::HashLife, "Life", 200, 1500),
        (Engine::HashLife, "B013/S23:T50,50", 50, 80),
        (Engine::Auto, "Life", 250, 1_000_000),
    ] {
        let rect = Rect::new(-side / 2, -side / 2, side as u64, side as u64).unwrap();
        let start = Pattern::soup(rule.parse().unwrap(), rect, 0.5, 1).unwrap();
        let on = |engine| Universe::builder().engine(engine).threads(1).build(&start).unwrap();
        let unbroken = |generations: u64| {
            let mut universe = on(Engine::Tiles);
            universe.advance(generations).and_then(|()| universe.to_pattern()).unwrap()
        };
        let expected = unbroken(generations);
        for polls in 0.. {
            let mut universe = on(engine);
            FUSE.set(Some(polls));
            let outcome = universe.advance(generations);
            FUSE.set(None);
            let Err(stop) = outcome else {
                assert!(polls > 5, "{engine} polled only {polls} times");
                break;
            };
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
            let reached = stop.generation().unwrap().try_into().unwrap();
            assert_eq!(universe.to_pattern().unwrap(), unbroken(reached), "{engine}, poll {polls}");
            universe.advance_to(generations).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), expected, "{engine}, after poll {polls}");
        }
    }
}
