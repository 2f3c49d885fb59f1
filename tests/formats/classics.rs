//! Checks that the well-known patterns in `patterns/` open, and have their published populations.

use sparselife::Document;

#[test]
fn each_classic_pattern_has_its_published_population_a_name_and_no_warnings() {
    for (file, population) in [
        ("acorn", 7),
        ("diehard", 7),
        ("glider", 5),
        ("gosper-gun", 36),
        ("lidka", 13),
        ("lwss", 9),
        ("pentadecathlon", 12),
        ("puffer", 22),
        ("pulsar", 48),
        ("r-pentomino", 5),
        ("replicator", 12),
        ("spacefiller", 187),
        ("torus", 5),
    ] {
        let document = Document::open(format!("patterns/{file}.rle")).unwrap();
        assert_eq!(document.pattern().population(), population, "{file}");
        assert!(document.name().is_some() && document.warnings().is_empty(), "{file}");
    }
}
