//! Tests of `Census::of_patterns`, a census of patterns that the caller supplies instead of soups
//! that are generated from a seed.

use std::collections::BTreeMap;

use sparselife::analysis::{Census, ObjectKind, Search, Symmetry, settle};
use sparselife::{Budget, CancelToken, ErrorKind, Pattern, Rect, Rule};

/// Opens a pattern from the repository's `patterns/` folder.
fn open(name: &str) -> Pattern {
    Pattern::open(format!("patterns/{name}.rle")).unwrap()
}

/// Returns the census of `patterns`, which are numbered from 1.
fn census_of(patterns: &[Pattern]) -> Census {
    let mut census = Census::of_patterns(patterns[0].rule(), "test").unwrap();
    Search::new().run_patterns(&mut census, (1..).zip(patterns)).unwrap();
    census
}

/// Returns `count` soups of varied sizes, positions and generations.
fn soups(rule: &str, count: u64) -> Vec<Pattern> {
    let soup = |seed: u64| {
        // Some are too wide for the fixed area in which the search runs soups, and some are far
        // from the origin.
        let width = if seed % 8 == 3 { 440 + seed } else { 1 + seed % 11 };
        let rect = Rect::new(-(seed as i64) << (seed % 56), 5, width, 3 + seed % 5).unwrap();
        let density = if width > 400 { 0.12 } else { 0.5 };
        Pattern::soup(rule.parse().unwrap(), rect, density, seed).unwrap().with_generation(seed % 3)
    };
    (0..count).map(soup).collect()
}

#[test]
fn a_census_of_patterns_is_the_sum_of_what_settle_finds() {
    // Under the last rule, the background alternates between dead and alive.
    for rule in ["Life", "B2/S34H", "B0124/S013V"] {
        let soups = soups(rule, 40);
        let census = census_of(&soups);
        let undecided = Vec::from_iter(census.undecided());
        assert!(undecided.len() < 20, "{rule}");
        // For each apgcode: its total count, and the number of the first soup that has it.
        let mut expected: BTreeMap<String, (u64, u64)> = BTreeMap::new();
        let mut lifespans = Vec::new();
        for (number, soup) in (1..).zip(&soups).filter(|(number, _)| !undecided.contains(number)) {
            let ash = settle(soup).unwrap().into_ash().unwrap();
            lifespans.push((number, u64::try_from(ash.lifespan()).unwrap()));
            for (object, count) in ash.census() {
                expected.entry(object.apgcode().to_owned()).or_insert((0, number)).0 += count;
            }
        }
        let found = census
            .entries()
            .map(|entry| (entry.apgcode().into(), (entry.count(), entry.samples()[0])));
        assert_eq!(BTreeMap::from_iter(found), expected, "{rule}");
        lifespans.sort_by_key(|&(_, lifespan)| std::cmp::Reverse(lifespan));
        assert_eq!(Vec::from_iter(census.longest()), lifespans[..10], "{rule}");
    }
}

#[test]
fn known_patterns_leave_their_published_ash() {
    let far_apart = Pattern::from_cells(Rule::LIFE, [(i64::MIN, 0), (i64::MAX, 0)]).unwrap();
    let marked = open("r-pentomino").with_rule("LifeHistory".parse::<Rule>().unwrap()).unwrap();
    let empty = Pattern::empty(Rule::LIFE);
    let census = census_of(&[marked, open("lwss"), open("gosper-gun"), empty, far_apart]);
    assert_eq!((census.rule(), census.soups()), (Rule::LIFE, 5));
    assert_eq!([census.count("xs4_33"), census.count("xq4_153")], [8, 6]);
    assert_eq!(census.longest().next(), Some((1, 1103)));
    assert_eq!(Vec::from_iter(census.undecided()), [5]);

    let facts = |prefix: &str| {
        let entry = census.entries().find(|entry| entry.apgcode().starts_with(prefix)).unwrap();
        let speed = census.speed(entry).map(|speed| speed.to_string());
        (entry.samples()[0], entry.kind(), entry.period(), speed)
    };
    assert_eq!(facts("xs4_33"), (1, Some(ObjectKind::StillLife), Some(1), None));
    assert_eq!(facts("xp2_7"), (1, Some(ObjectKind::Oscillator), Some(2), None));
    let speed = Some("c/2 orthogonal".to_owned());
    assert_eq!(facts("xq4_6frc"), (2, Some(ObjectKind::Spaceship), Some(4), speed));
    assert_eq!(facts("yl"), (3, None, None, None));
}

#[test]
fn a_stopped_census_resumes_and_counts_each_pattern_once() {
    let soups = soups("Life", 30);
    let mut census = Census::of_patterns(Rule::LIFE, "test").unwrap();
    Search::new().run_patterns(&mut census, (1..).zip(&soups).step_by(3)).unwrap();
    let token = CancelToken::new();
    token.cancel();
    let stopped = Search::new().budget(Budget::new().cancel_on(token));
    assert!(stopped.run_patterns(&mut census, (1..).zip(&soups)).is_err());
    let twice = (1..31).zip(&soups).chain((1..31).zip(&soups));
    Search::new().threads(1).run_patterns(&mut census, twice).unwrap();
    assert_eq!(census, census_of(&soups));
}

#[test]
fn a_census_of_patterns_is_saved_whole_and_never_mixed_with_another() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("census.json");
    let mut census = census_of(&[open("acorn")]);
    census.save(&path).unwrap();
    assert_eq!(Census::open(&path).unwrap(), census);
    assert!(!census.is_seeded());

    let mut other = Census::of_patterns(Rule::LIFE, "other").unwrap();
    Search::new().run_patterns(&mut other, [(1, open("glider"))]).unwrap();
    let mut seeded = Census::new(Rule::LIFE, Symmetry::default(), "test").unwrap();
    let highlife = open("glider").with_rule("B36/S23".parse::<Rule>().unwrap()).unwrap();
    for result in [
        other.save(&path),
        census.merge(&seeded),
        Search::new().run(&mut census, 5..6),
        Search::new().run_patterns(&mut seeded, [(1, open("glider"))]),
        Search::new().run_patterns(&mut census, [(2, highlife)]),
        census.soup(1).map(drop),
        census.symmetry().soup(Rule::LIFE, "test1").map(drop),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Invalid);
    }
    assert_eq!(Census::open(&path).unwrap(), census);
}

#[test]
fn patterns_from_a_slow_iterator_are_counted_before_it_ends() {
    let token = CancelToken::new();
    let stop = token.clone();
    let search = Search::new().budget(Budget::new().cancel_on(token)).on_progress(move |soups| {
        if soups > 0 {
            stop.cancel();
        }
    });
    let slowly = (1..1000).map(|number| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        (number, open("glider"))
    });
    let mut census = Census::of_patterns(Rule::LIFE, "test").unwrap();
    assert!(search.run_patterns(&mut census, slowly).is_err());
    assert!((1..500).contains(&census.count("xq4_153")));
}
