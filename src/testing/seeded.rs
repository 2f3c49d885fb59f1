//! The configuration of every property test.

use proptest::test_runner::{Config, RngSeed};

/// Returns a configuration that runs `cases` cases from a fixed seed, so that every run tests the
/// same cases.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}
