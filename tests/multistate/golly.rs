//! Tests every engine against the results of bgolly, Golly's command-line program, on small soups.
//! The soups and results are in `golly.txt`.

use sparselife::Pattern;

use crate::{advanced, cells, pattern};

#[test]
fn every_family_symmetry_and_grid_matches_bgolly() {
    let cases = Vec::from_iter(include_str!("golly.txt").split("=== ").skip(1));
    assert_eq!(cases.len(), 53);
    for case in cases {
        let (generations, rest) = case.split_once('\n').unwrap();
        let (start, end) = rest.split_once("---\n").unwrap();
        let ours = advanced(&start.parse::<Pattern>().unwrap(), generations.parse().unwrap());
        // bgolly's result has no position, so compare the states at the origin, under a rule that
        // allows all 256 of them.
        let ours = ours.with_rule(crate::rule("B/S/256")).unwrap().to_origin().unwrap();
        assert_eq!(cells(&ours), cells(&pattern("B/S/256", end).to_origin().unwrap()), "{case}");
    }
}
