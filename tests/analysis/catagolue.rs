//! Tests that `Symmetry::soup` makes the same soups as Catagolue, the public database of soup
//! searches. Expected values come from lifelib, the library behind Catagolue's search program.

use sparselife::analysis::Symmetry;
use sparselife::{ErrorKind, Pattern, Rule};

use crate::HEXAGONAL_MAP;

#[test]
fn a_plain_soup_is_the_hash_of_its_id() {
    // SHA-256 of "abc", from FIPS 180.
    let hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let is_set =
        |bit: &usize| u8::from_str_radix(&hash[bit / 4..][..1], 16).unwrap() << (bit % 4) & 8 != 0;
    let cells = (0..256).filter(is_set).map(|bit| (bit as i64 % 16, bit as i64 / 16));
    assert_eq!(
        Symmetry::default().soup(Rule::LIFE, "abc").unwrap(),
        Pattern::from_cells(Rule::LIFE, cells).unwrap()
    );
}

#[test]
fn every_symmetry_gives_the_soup_that_lifelib_does() {
    // The population and the sum of the squared distances between cells, in lifelib 2.5.6.
    let expected = [
        ("C1", 133, 1465756),
        ("C2_1", 266, 21542808),
        ("C2_2", 266, 22554938),
        ("C2_4", 266, 23714964),
        ("C4_1", 512, 82313216),
        ("C4_4", 532, 94859856),
        ("D2_+1", 257, 12085344),
        ("D2_+2", 266, 13616946),
        ("D2_x", 151, 1934224),
        ("D4_+1", 500, 79034000),
        ("D4_+2", 514, 86064674),
        ("D4_+4", 532, 94859856),
        ("D4_x1", 512, 82313216),
        ("D4_x4", 532, 94859856),
        ("D8_1", 568, 104916416),
        ("D8_4", 604, 126595984),
        ("8x32", 133, 3332580),
        ("4x64", 133, 12520572),
        ("2x128", 133, 49086952),
        ("1x256", 133, 184420844),
    ];
    assert_eq!(expected.len(), Symmetry::ALL.len());
    for (name, population, spread) in expected {
        let soup = name.parse::<Symmetry>().unwrap().soup(Rule::LIFE, "k_shared7").unwrap();
        let cells = Vec::from_iter(soup.cells().unwrap());
        let pairs = cells
            .iter()
            .flat_map(|a| cells.iter().map(move |b| (a.x - b.x).pow(2) + (a.y - b.y).pow(2)));
        assert_eq!((cells.len(), pairs.sum::<i64>()), (population, spread), "{name}");
    }
}

#[test]
fn under_a_rule_without_mirror_symmetry_every_soup_is_oriented_as_in_lifelib() {
    // The sum of (x + 256y)² over the cells, in lifelib 2.5.6, with x and y measured from the
    // corner of the bounding box. Unlike a sum of distances, this changes when a soup is reflected.
    let expected = [
        ("C1", 591062290),
        ("C2_1", 5121060320),
        ("C2_2", 5423400745),
        ("C2_4", 5512627261),
        ("C4_1", 10242907904),
        ("C4_4", 11363363686),
        ("D2_+1", 4979531688),
        ("D2_+2", 5503743524),
        ("D2_x", 785134808),
        ("D4_+1", 9751579094),
        ("D4_+2", 9992552249),
        ("D4_+4", 11043290746),
        ("D4_x1", 10240665344),
        ("D4_x4", 11360785254),
        ("D8_1", 11467429786),
        ("D8_4", 13018509702),
        ("8x32", 136606930),
        ("4x64", 29020626),
        ("2x128", 6505426),
        ("1x256", 3175634),
    ];
    assert_eq!(expected.len(), Symmetry::ALL.len());
    for rule in ["B2/S34H", HEXAGONAL_MAP, "B0124/S1H", "34/2/3H", "B2/S34HHistory"] {
        for (name, expected) in expected {
            let symmetry: Symmetry = name.parse().unwrap();
            let soup = symmetry.soup(rule.parse().unwrap(), "k_shared7").unwrap();
            let cells = Vec::from_iter(soup.cells().unwrap());
            let left = cells.iter().map(|cell| cell.x).min().unwrap();
            let top = cells.iter().map(|cell| cell.y).min().unwrap();
            let squares = cells.iter().map(|cell| (cell.x - left + 256 * (cell.y - top)).pow(2));
            assert_eq!(squares.sum::<i64>(), expected, "{name} under {rule}");
        }
    }
}

#[test]
fn under_a_rule_with_mirror_symmetry_a_soup_has_the_same_cells_as_under_life() {
    let cells_under = |rule: &str| {
        let soup = Symmetry::default().soup(rule.parse().unwrap(), "abc").unwrap();
        Vec::from_iter(soup.cells().unwrap())
    };
    for rule in ["B3/S2-i34q", "B2/S013V", "B0123478/S01234678", "345/2/4", "LifeHistory"] {
        assert_eq!(cells_under(rule), cells_under("Life"), "{rule}");
    }
}

#[test]
fn the_error_for_an_unknown_symmetry_lists_the_known_ones() {
    let error = "C3".parse::<Symmetry>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Parse);
    assert!(Symmetry::ALL.iter().all(|known| error.to_string().contains(&known.to_string())));
}
