//! The files in `patterns/`.

use sparselife::Document;

#[test]
fn the_classics_have_their_published_populations_and_no_oddities() {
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
