//! Tests that the threaded engines still work after `fork`.
//!
//! A child process inherits its parent's thread pools but not their threads, so the library must
//! replace those pools. It must not mistake a pool that is only busy for one that has no threads.
#![allow(unsafe_code)]

use sparselife::{Engine, Universe};

use crate::support::*;

/// Forks, and asserts that `is_right` returns true in the child process.
fn assert_after_fork(is_right: impl FnOnce() -> bool) {
    let mut status = 0;
    // SAFETY: the child uses only its own copies of the test's values, and leaves by `_exit`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // If the child hangs, this alarm kills it and the test fails.
            libc::alarm(60);
            libc::_exit(i32::from(!is_right()));
        }
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
    }
    assert_eq!(status, 0);
}

#[test]
fn a_large_step_finishes_after_a_fork() {
    let start = soup("Life", 700, 1);
    let expected = run(Engine::HashLife, &start, 128).population();
    let builders_for = |engine| {
        [Universe::builder(), Universe::builder().threads(2)].map(|builder| builder.engine(engine))
    };
    for options in [Engine::Tiles, Engine::HashLife].into_iter().flat_map(builders_for) {
        let mut universe = options.build(&start).unwrap();
        universe.advance(64).unwrap();
        assert_after_fork(|| universe.advance(64).is_ok() && universe.population() == expected);
    }
}

/// Tests in which the program starts rayon's global pool before it first calls the library.
#[cfg(feature = "threads")]
mod global_pool {
    use std::process::Command;
    use std::time::Duration;
    use std::{env, fs, thread};

    use super::*;

    /// The size of the global pool.
    const THREADS: usize = 3;

    /// Runs `test` in a process of its own, since a process has only one global pool.
    fn with_global_pool(test: impl FnOnce()) {
        const IS_ALONE: &str = "SPARSELIFE_TEST_IS_ALONE";
        if env::var_os(IS_ALONE).is_some() {
            rayon::ThreadPoolBuilder::new().num_threads(THREADS).build_global().unwrap();
            rayon::broadcast(|_| ());
            return test();
        }
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", thread::current().name().unwrap()]).env(IS_ALONE, "1");
        let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert!(report.contains("ok. 1 passed"), "{report}");
    }

    /// Runs a soup that is large enough to be stepped in parallel, and returns how many threads the
    /// process gained.
    fn threads_started_by_a_large_step() -> usize {
        let threads = || fs::read_dir("/proc/self/task").unwrap().count();
        let before = threads();
        let _ = run(Engine::Tiles, &soup("Life", 700, 1), 64);
        threads() - before
    }

    #[test]
    fn is_used_even_if_it_is_busy() {
        with_global_pool(|| {
            rayon::spawn_broadcast(|_| thread::sleep(Duration::from_secs(1)));
            assert_eq!(threads_started_by_a_large_step(), 0);
        });
    }

    #[test]
    fn is_replaced_by_one_of_the_same_size_after_a_fork() {
        with_global_pool(|| assert_after_fork(|| threads_started_by_a_large_step() == THREADS));
    }
}
