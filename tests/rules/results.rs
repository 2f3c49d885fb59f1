//! Tests every engine against bgolly, Golly's command-line program. `golly.txt` holds one soup, and
//! then many rules, each with the cells that bgolly computed from that soup.

use sparselife::{Count, Engine, Pattern, Rule, Universe};

/// The number of generations for which bgolly ran the soup.
const GENERATIONS: u64 = 7;

#[test]
fn every_engine_matches_golly_in_each_family_and_on_each_grid() {
    let mut lines = include_str!("golly.txt").lines().filter(|line| !line.starts_with('#'));
    let soup = lines.next().unwrap().parse::<Pattern>().unwrap().translate(-3, -3).unwrap();
    // bgolly's results have no position, so only the shapes are compared.
    let shape = |pattern: Pattern| {
        pattern.with_rule(Rule::LIFE).unwrap().with_generation(Count::ZERO).to_origin().unwrap()
    };
    let mut cases = 0;
    for (text, saved) in lines.map(|line| line.split_once(' ').unwrap()) {
        let rule: Rule = text.parse().unwrap();
        assert_eq!(rule.to_string(), text);
        let expected = shape(format!("x = 0, y = 0\n{saved}").parse().unwrap());
        let accepts_rule = |engine: &&Engine| **engine != Engine::Dense || rule.is_finite();
        for &engine in Engine::ALL.iter().filter(accepts_rule) {
            let start = soup.with_rule(rule.clone()).unwrap();
            let mut universe = Universe::builder().engine(engine).build(start).unwrap();
            universe.advance(GENERATIONS).unwrap();
            assert_eq!(shape(universe.to_pattern().unwrap()), expected, "{rule} on {engine}");
        }
        cases += 1;
    }
    assert_eq!(cases, 115);
}
