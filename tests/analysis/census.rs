//! Tests of soup searches. A `Census` counts the objects that a range of numbered soups leave. It
//! must equal the sum of what `settle` finds in each soup, whether the search was threaded, split,
//! merged, stopped or saved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use sparselife::analysis::{Census, Search, Symmetry, settle};
use sparselife::{Budget, CancelToken, ErrorKind, Rule, StopReason};

use crate::HEXAGONAL_MAP;

/// A census file of format version 1, which must always open.
const FROZEN: &str = include_str!("frozen/census-v1.json");

/// A census of the first ten soups of the seed `k_abc` under B2/S34H, saved by release 1. That
/// release's hexagonal soups were mirror images of Catagolue's.
const FROZEN_HEXAGONAL: &str = include_str!("frozen/census-v1-hexagonal.json");

/// Searches the soups with these numbers, and returns their census.
fn census_of(rule: &str, symmetry: &str, seed: &str, soups: Range<u64>) -> Census {
    let mut census = Census::new(rule.parse().unwrap(), symmetry.parse().unwrap(), seed).unwrap();
    Search::new().run(&mut census, soups).unwrap();
    census
}

/// Returns the census of these asymmetric Life soups, from a fixed seed.
fn life_census(soups: Range<u64>) -> Census {
    census_of("Life", "C1", "k_shared", soups)
}

/// Asserts that the counts, names, sample soups and longest lifespans in `census` are those that
/// `settle` finds, and that no soup is undecided.
fn assert_matches_settle(census: &Census) {
    let mut entries = BTreeMap::new();
    let mut longest = Vec::new();
    for soup in census.ranges().flatten() {
        let cells =
            census.symmetry().soup(census.rule(), &format!("{}{soup}", census.seed())).unwrap();
        let ash = settle(&cells).unwrap().into_ash().unwrap();
        longest.push((soup, u64::try_from(ash.lifespan()).unwrap()));
        for (object, count) in ash.census() {
            let blank = (object.name().map(String::from), 0, Vec::new());
            let (_, total, samples) = entries.entry(object.apgcode().to_owned()).or_insert(blank);
            *total += count;
            // A census keeps the first five soups in which each object appears.
            if samples.len() < 5 && samples.last() != Some(&soup) {
                samples.push(soup);
            }
        }
    }
    longest.sort_by_key(|&(_, lifespan)| Reverse(lifespan));
    longest.truncate(10);
    let found = census.entries().map(|entry| {
        (
            entry.apgcode().into(),
            (entry.name().map(String::from), entry.count(), entry.samples().to_vec()),
        )
    });
    let context = format!("{} {}", census.rule(), census.symmetry());
    assert_eq!(BTreeMap::from_iter(found), entries, "{context}");
    assert_eq!(Vec::from_iter(census.longest()), longest, "{context}");
    assert_eq!(census.undecided().len(), 0, "{context}");
}

#[test]
fn a_census_is_the_sum_of_what_settle_finds() {
    for (rule, symmetry, soups) in [
        ("Life", "C1", 200),
        ("Life", "D8_1", 80),
        ("Life", "1x256", 40),
        ("B36/S23", "C2_2", 40),
        ("B3/S2-i34q", "C1", 80),
        ("B2/S34H", "C1", 80),
        ("B0123478/S01234678", "C1", 40),
        ("B3/S", "C1", 40),
    ] {
        assert_matches_settle(&census_of(rule, symmetry, "k_test", 0..soups));
    }
}

#[test]
fn a_hexagonal_census_matches_lifelib() {
    // From the classifier of lifelib 2.5.6, after 4,096 generations of each soup.
    for (rule, symmetry, expected) in [
        ("B2/S34H", "C1", "xp2_13 2, xp2_142 9, xp2_145 3, xp2_3 38, xp4_29 2"),
        (
            "B2/S34H",
            "C4_4",
            "xp12_387 2, xp2_13 2, xp2_142 14, xp2_145 2, xp2_3 92, xp3_356 2, xp4_14g 8, xp4_29 12",
        ),
        (
            HEXAGONAL_MAP,
            "8x32",
            "xp2_16 11, xp2_1ek6 1, xp3_16rdmo 1, xp4_12s 1, xp8_5f 3, xq4_3oe 2",
        ),
    ] {
        let census = census_of(rule, symmetry, "k_abc", 0..10);
        let counts = census.entries().map(|entry| format!("{} {}", entry.apgcode(), entry.count()));
        assert_eq!(BTreeSet::from_iter(counts), expected.split(", ").map(String::from).collect());
    }
}

#[test]
fn an_old_hexagonal_census_opens_but_is_never_mixed_with_new_soups() {
    let mut old: Census = serde_json::from_str(FROZEN_HEXAGONAL).unwrap();
    assert_eq!(serde_json::to_string(&old).unwrap(), FROZEN_HEXAGONAL.trim_end());
    assert!(old.has_mirrored_soups());
    let (soup, lifespan) = old.longest().next().unwrap();
    let ash = settle(&old.soup(soup).unwrap()).unwrap().into_ash().unwrap();
    assert_eq!(ash.lifespan(), lifespan);

    let mut new = census_of("B2/S34H", "C1", "k_abc", 10..20);
    assert!(!new.has_mirrored_soups());
    let before = (old.clone(), new.clone());
    for result in [old.merge(&new), new.merge(&old), Search::new().run(&mut old, 0..20)] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.to_string().contains("mirror images"), "{error}");
    }
    assert_eq!((old, new), before);
}

#[test]
fn a_new_hexagonal_census_has_a_version_that_release_1_rejects() {
    let census = census_of("B2/S34H", "C1", "k_abc", 0..3);
    let json = serde_json::to_string(&census).unwrap();
    assert!(json.starts_with(r#"{"version":2,"#), "{json}");
    assert_eq!(serde_json::from_str::<Census>(&json).unwrap(), census);
    let stored = postcard::to_stdvec(&census).unwrap();
    assert_eq!(postcard::from_bytes::<Census>(&stored).unwrap(), census);
    for edited in [json.replacen(":2,", ":1,", 1), FROZEN_HEXAGONAL.replacen(":1,", ":2,", 1)] {
        let error = serde_json::from_str::<Census>(&edited).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{error}");
    }
}

#[test]
fn long_lived_soups_are_counted_as_settle_finds_them() {
    let mut census = life_census(157..158);
    for soup in [12_368, 13_367, 24_487] {
        Search::new().run(&mut census, soup..soup + 1).unwrap();
    }
    assert!(census.longest().all(|(_, lifespan)| lifespan > 8000));
    assert_matches_settle(&census);
}

#[test]
fn switch_engines_get_the_codes_that_catagolue_gives_them() {
    for (soup, code) in [
        (56_712, "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        (170_056, "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
    ] {
        let census = life_census(soup..soup + 1);
        assert_eq!(
            (census.count(code), census.undecided().len(), census.longest().len()),
            (1, 0, 0)
        );
        assert!(census.count("xs4_33") > 0, "the ash around it counts too");
    }
}

#[test]
fn two_puffers_side_by_side_count_as_two() {
    // The second soup supplies the puffer's apgcode.
    let [one, other] = [63, 2].map(|soup| census_of("B368/S245", "D2_+2", "z", soup..soup + 1));
    let puffer = other.entries().find(|entry| entry.apgcode().starts_with("yl170_1_8_")).unwrap();
    assert_eq!(one.count(puffer.apgcode()), 2);
}

#[test]
fn a_replicator_is_listed_as_undecided() {
    let census = census_of("B36/S23", "C1", "t", 627..628);
    assert_eq!((census.soups(), census.entries().len()), (1, 0));
    assert_eq!(Vec::from_iter(census.undecided()), [627]);
}

#[test]
fn threads_merges_and_stops_do_not_change_a_census() {
    let whole = life_census(0..3000);

    let mut alone = life_census(0..0);
    Search::new().threads(1).run(&mut alone, 0..3000).unwrap();
    assert_eq!(alone, whole);

    let mut merged = life_census(2000..3000);
    merged.merge(&life_census(0..700)).unwrap();
    assert!(merged.missing(100..2500).eq(std::iter::once(700..2000)));
    merged.merge(&life_census(700..2000)).unwrap();
    assert_eq!(merged, whole);

    let mut resumed = life_census(0..0);
    let token = CancelToken::new();
    let reported_soups = Arc::new(AtomicU64::new(0));
    let listener = reported_soups.clone();
    let search = Search::new().threads(1).budget(Budget::new().cancel_on(token.clone()));
    let search = search.on_progress(move |soups| {
        listener.store(soups, Ordering::Relaxed);
        if soups > 100 {
            token.cancel();
        }
    });
    let stop = search.run(&mut resumed, 0..u64::MAX).unwrap_err();
    assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
    assert_eq!(resumed.soups(), reported_soups.load(Ordering::Relaxed));
    let end = resumed.ranges().last().unwrap().end.max(3000);
    Search::new().run(&mut resumed, 0..end).unwrap();
    Search::new().run(&mut alone, 0..end).unwrap();
    assert_eq!(resumed, alone);
}

#[test]
fn a_stop_while_lifespans_are_unmeasured_leaves_an_exact_census() {
    // Under this rule, measuring a lifespan takes far longer than finding the ash.
    let (rule, symmetry) = ("B3678/S34678", "D8_1");
    let mut stopped = census_of(rule, symmetry, "a", 0..0);
    let token = CancelToken::new();
    let search = Search::new().threads(1).budget(Budget::new().cancel_on(token.clone()));
    let reports = AtomicU64::new(0);
    let search = search.on_progress(move |soups| {
        if soups >= 32 && reports.fetch_add(1, Ordering::Relaxed) == 4 {
            token.cancel();
        }
    });
    let stop = search.run(&mut stopped, 0..u64::MAX).unwrap_err();
    assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
    let end = stopped.ranges().last().unwrap().end;
    Search::new().run(&mut stopped, 0..end).unwrap();
    assert_eq!(stopped, census_of(rule, symmetry, "a", 0..end));
}

#[test]
fn an_invalid_merge_reports_the_cause_and_adds_nothing() {
    let mut census = life_census(0..20);
    let before = census.clone();
    for (other, words) in [
        (life_census(15..30), "overlap: soups 15 to 19"),
        (census_of("B36/S23", "C1", "k_shared", 20..21), "rule is B36/S23"),
        (census_of("Life", "D2_x", "k_shared", 20..21), "symmetry is D2_x"),
        (census_of("Life", "C1", "k_other", 20..21), "seed is \"k_other\""),
    ] {
        let error = census.merge(&other).unwrap_err();
        assert_eq!((error.kind(), &census), (ErrorKind::Invalid, &before));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn bounded_and_explosive_rules_cannot_be_searched() {
    let bounded = Census::new("B3/S23:T64,64".parse().unwrap(), Symmetry::default(), "");
    assert_eq!(bounded.unwrap_err().kind(), ErrorKind::Unsupported);

    let mut census = Census::new("B3/S12345".parse().unwrap(), Symmetry::default(), "").unwrap();
    let error = Search::new().run(&mut census, 0..u64::MAX).unwrap_err();
    assert!(error.to_string().contains("explode"), "{error}");
    assert_eq!(
        (error.kind(), census.soups(), census.undecided().len()),
        (ErrorKind::Unsupported, 32, 32)
    );
}

#[test]
fn a_cap_that_is_too_small_stops_the_search_and_a_modest_one_does_not() {
    let mut census = Census::new(Rule::LIFE, Symmetry::default(), "k_shared").unwrap();
    let with_cap = |bytes| Search::new().budget(Budget::new().memory(bytes));
    assert_eq!(
        with_cap(1 << 20).run(&mut census, 0..50).unwrap_err().kind(),
        ErrorKind::Stopped(StopReason::Memory)
    );
    with_cap(8 << 20).run(&mut census, 0..50).unwrap();
    assert_eq!(census, life_census(0..50));
}

#[test]
fn a_version_1_file_opens_and_is_written_back_unchanged() {
    let census = Census::open("tests/analysis/frozen/census-v1.json").unwrap();
    assert_eq!(census, census_of("B36/S23", "D2_+1", "k_frozen", 5..45));
    assert_eq!(serde_json::to_string(&census).unwrap(), FROZEN.trim_end());
    assert_eq!(
        postcard::from_bytes::<Census>(&postcard::to_stdvec(&census).unwrap()).unwrap(),
        census
    );
}

#[test]
fn a_damaged_file_never_opens_as_a_different_census() {
    let whole: Census = serde_json::from_str(FROZEN).unwrap();
    let bytes = FROZEN.trim_end().as_bytes();
    for place in 0..bytes.len() {
        let mut flipped = bytes.to_vec();
        flipped[place] ^= 1;
        let dropped = [&bytes[..place], &bytes[place + 1..]].concat();
        for damaged in [&flipped, &dropped, &bytes[..place]] {
            assert!(
                serde_json::from_slice::<Census>(damaged).ok().is_none_or(|read| read == whole),
                "{place}"
            );
        }
    }
}

#[test]
fn the_error_for_a_newer_file_names_its_version() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, FROZEN.replace("\"version\":1", "\"version\":4,\"more\":0")).unwrap();
    let error = Census::open(&file).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Unsupported, Some(file.path())));
    assert!(error.to_string().contains("version 4"), "{error}");
}
