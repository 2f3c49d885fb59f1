//! A child of `fork` has its parent's thread pools, but not their threads.
#![allow(unsafe_code)]

use sparselife::{Engine, Universe};

use crate::support::*;

#[test]
fn a_large_step_finishes_after_a_fork() {
    let start = soup("Life", 700, 1);
    let expected = run(Engine::HashLife, &start, 128).population();
    let on =
        |engine| [Universe::builder(), Universe::builder().threads(2)].map(|it| it.engine(engine));
    for options in [Engine::Tiles, Engine::HashLife].into_iter().flat_map(on) {
        let mut universe = options.build(&start).unwrap();
        universe.advance(64).unwrap();
        let mut status = 0;
        // SAFETY: the child uses only its own copy of the universe, and leaves without unwinding.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                // A hang ends in a signal.
                libc::alarm(60);
                let is_right = universe.advance(64).is_ok() && universe.population() == expected;
                libc::_exit(i32::from(!is_right));
            }
            assert_eq!(libc::waitpid(child, &mut status, 0), child);
        }
        assert_eq!(status, 0);
    }
}
