use sparselife::{Count, Engine, Pattern, Rule, Universe};

const GENERATIONS: u64 = 7;

#[test]
fn every_engine_matches_golly_in_each_family_and_on_each_grid() {
    let mut lines = include_str!("golly.txt").lines().filter(|line| !line.starts_with('#'));
    let soup = lines.next().unwrap().parse::<Pattern>().unwrap().translate(-3, -3).unwrap();
    let shape = |pattern: Pattern| {
        pattern.with_rule(Rule::LIFE).unwrap().with_generation(Count::ZERO).to_origin().unwrap()
    };
    let mut cases = 0;
    for (text, saved) in lines.map(|line| line.split_once(' ').unwrap()) {
        let rule: Rule = text.parse().unwrap();
        assert_eq!(rule.to_string(), text);
        let expected = shape(format!("x = 0, y = 0\n{saved}").parse().unwrap());
        for &engine in Engine::ALL.iter().filter(|&&it| it != Engine::Dense || rule.is_finite()) {
            let start = soup.with_rule(rule.clone()).unwrap();
            let mut universe = Universe::builder().engine(engine).build(start).unwrap();
            universe.advance(GENERATIONS).unwrap();
            assert_eq!(shape(universe.to_pattern().unwrap()), expected, "{rule} on {engine}");
        }
        cases += 1;
    }
    assert_eq!(cases, 115);
}
