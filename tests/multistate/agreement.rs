//! Tests that the fast engines give the same states as the reference, `Engine::Sparse`, under
//! random rules of every family. Under History and Super rules, the live cells must also match
//! those of the two-state rule.
//!
//! The `edits` module uses the strategies that are defined here too.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{Count, Engine, ErrorKind, Pattern, Rect, Rule, Universe};

use crate::seeded::seeded;
use crate::{advanced, cells, pattern, rule, soup, universes};

/// Generates a two-state rule without B0: usually a totalistic one on the Moore, hexagonal or von
/// Neumann neighborhood.
fn two_state_rules() -> impl Strategy<Value = String> {
    let digits = |bits: u16, max_count| {
        let counts = (0..=max_count).filter(|count| bits >> count & 1 == 1);
        String::from_iter(counts.map(|count| count.to_string()))
    };
    let totalistic = (any::<u16>(), any::<u16>(), select(vec![("", 8), ("H", 6), ("V", 4)]))
        .prop_map(move |(b, s, (suffix, max_count))| {
            format!("B{}/S{}{suffix}", digits(b & !1, max_count), digits(s, max_count))
        });
    prop_oneof![3 => totalistic, 1 => Just("B2ce3-j/S2-a3ik".to_owned())]
}

/// Generates a rule of range 1: a Generations, History or Super rule, or WireWorld.
pub(crate) fn range_one_rules() -> impl Strategy<Value = String> {
    let suffixes = vec!["/2", "/3", "/4", "/5", "/8", "/25", "/256", "History", "History", "Super"];
    let spelled = (two_state_rules(), select(suffixes)).prop_map(|(base, suffix)| base + suffix);
    prop_oneof![8 => spelled, 1 => Just("WireWorld".to_owned())]
}

/// Returns the text that follows `N` in a Larger than Life rule, for the neighborhood `letter`.
///
/// Custom and weighted neighborhoods are filled from the random hexadecimal `digits`. Two letters
/// are this function's own: `w` has two digits for each weight, and `s` adds state weights.
fn neighborhood(letter: char, range: usize, states: usize, digits: &[u8]) -> String {
    let hex = |skipped, count| {
        String::from_iter(digits[skipped..][..count].iter().map(|digit| format!("{digit:x}")))
    };
    let cells = (2 * range + 1).pow(2);
    let grid = ["", "H", "L", "L"][usize::from(digits[0] % 4)];
    match letter {
        '@' => format!("@{}{grid}", hex(1, cells / 4)),
        'W' => format!("W{}{grid}", hex(1, cells)),
        'w' => format!("W{}{grid}", hex(1, 2 * cells)),
        's' => format!("W{},{}{grid}", hex(1, cells), hex(256, states)),
        _ => letter.to_string(),
    }
}

/// Generates a Larger than Life rule on any neighborhood, with a few random intervals of survival
/// and birth counts. Some of the two-state rules have B0.
pub(crate) fn larger_than_life_rules() -> impl Strategy<Value = String> {
    let letters = select(Vec::from_iter("MMMNC2BD+X*#HA3LLG@WWws".chars()));
    // Each interval is a start and a length, as fractions of the neighborhood's rough size.
    let shares = || vec((0.0..0.4, 0.0..0.2), 0..4);
    let counts = (shares(), shares(), 0..2, select(vec!["", "", "0,", "0-1,"]), any::<bool>());
    (letters, 1..=9usize, select(vec![2, 2, 3, 256]), vec(0..16u8, 800), counts)
        .prop_map(
            |(
                letter,
                range,
                states,
                digits,
                (births, survivals, middle, b0, has_high_survivals),
            )| {
                let shape = neighborhood(letter, range, states, &digits);
                let cells = match letter {
                    '+' | 'X' | '3' | 'A' | '*' | '#' => 6 * range,
                    'G' => (range + 1).pow(4),
                    _ => 3 * range * (range + 1),
                };
                let at = |share: f64| (share * cells as f64) as usize;
                let list = |shares: &[(f64, f64)], min_count: usize| {
                    let ends = shares.iter().map(|&(from, more)| (min_count + at(from), at(more)));
                    Vec::from_iter(ends.map(|(from, more)| format!("{from}-{}", from + more)))
                };
                let mut survivals = list(&survivals, 0);
                survivals.extend(
                    has_high_survivals.then(|| format!("{}-{}", at(0.4), (2 * range + 1).pow(2))),
                );
                let (survivals, births) = (survivals.join(","), list(&births, 1).join(","));
                let b0 = if states == 2 { b0 } else { "" };
                format!("R{range},C{states},M{middle},S{survivals},B{b0}{births},N{shape}")
            },
        )
        .prop_filter("the counts must be possible", |text| text.parse::<Rule>().is_ok())
}

/// Generates the text of a rule table named `T`, with three states and no symmetry. In half of the
/// tables, a cell in state 0 never changes.
pub(crate) fn tables() -> impl Strategy<Value = String> {
    let shapes = vec![("Moore", 8), ("hexagonal", 6), ("vonNeumann", 4), ("oneDimensional", 2)];
    let lines = vec((0..3u8, vec(0..12u8, 8), 0..3u8), 6..30);
    (select(shapes), lines, any::<bool>()).prop_map(|((shape, count), lines, has_births)| {
        let mut text = format!("@RULE T\n@TABLE\nn_states:3\nneighborhood:{shape}\n");
        for index in 0..count {
            text += &format!("var v{index}={{0,1,2}}\n");
        }
        for (own, inputs, next) in lines {
            let inputs = &inputs[..count];
            // Empty space must stay empty, so a birth needs a neighbor in state 1 or 2.
            if own != 0 || (has_births && inputs.iter().any(|input| (1..3).contains(input))) {
                // An input of 3 or more stands for a variable, which matches any state.
                let word = |(index, &input)| {
                    if input < 3 { format!("{input},") } else { format!("v{index},") }
                };
                let words = String::from_iter(inputs.iter().enumerate().map(word));
                text += &format!("{own},{words}{next}\n");
            }
        }
        text
    })
}

/// Returns a soup in a place that suits the rule's grid. It fills a small grid, lies in a corner of
/// a large one, and lies at the origin on a strip. On the unbounded plane its top-left cell is
/// `corner`, so that it can cross the edges of tiles.
pub(crate) fn placed_soup(rule: Rule, corner: (i64, i64), seed: u64) -> Pattern {
    let rect = Rect::new(corner.0, corner.1, 20, 18).unwrap();
    let rect = match rule.bounds() {
        Some(grid) if grid.area() < 1000 => grid,
        Some(grid) if rule.is_finite() => {
            Rect::new(grid.left(), grid.bottom() - 13, 14, 14).unwrap()
        }
        Some(grid) => Rect::new(-9, -9, 20, 18).unwrap().intersection(grid).unwrap(),
        None => rect,
    };
    soup(&rule, rect, seed)
}

/// Advances `start` by each of `strides` in turn, and checks after each that every engine matches
/// the reference.
fn check_strides(start: &Pattern, strides: &[u64]) -> Result<(), TestCaseError> {
    let mut universes = universes(start);
    for &stride in strides {
        for universe in &mut universes {
            universe.advance(stride).unwrap();
        }
        let expected = universes[0].to_pattern().unwrap();
        for universe in &universes {
            prop_assert_eq!(&universe.to_pattern().unwrap(), &expected, "{}", universe.engine());
            prop_assert_eq!(universe.population(), expected.population());
            prop_assert_eq!(universe.bounds(), expected.bounds());
        }
    }
    Ok(())
}

/// Rule suffixes for grids of every kind. The unbounded plane is repeated so that it is chosen more
/// often.
pub(crate) const GRIDS: [&str; 21] = [
    "",
    "",
    "",
    "",
    ":P20,15",
    ":T1,2",
    ":T56,56",
    ":T64,62",
    ":K66*,65",
    ":C64,2",
    ":T113,60",
    ":T70+9,64",
    ":T9,12-5",
    ":K112*,57",
    ":K12,10*+1",
    ":C65,114",
    ":C3,4",
    ":S120",
    ":S7",
    ":T0,9",
    ":P11,0",
];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn engines_match_the_reference_at_range_one(
        name in range_one_rules(), grid in select(&GRIDS[..]), corner in (-70..60i64, -70..60i64), seed: u64,
        strides in vec(0..14u64, 1..5),
    ) {
        check_strides(&placed_soup(rule(&(name + grid)), corner, seed), &strides)?;
    }

    #[test]
    fn engines_match_the_reference_under_any_table(
        table in tables(), grid in select(&GRIDS[..]), corner in (-70..60i64, -70..60i64), seed: u64,
        strides in vec(0..14u64, 1..5),
    ) {
        let rule = pattern(&format!("T{grid}"), &format!("!\n{table}")).rule();
        check_strides(&placed_soup(rule, corner, seed), &strides)?;
    }

    #[test]
    fn engines_match_the_reference_under_larger_than_life(
        name in larger_than_life_rules(), grid in select(vec!["", "", "", ":P20,15", ":T14,15", ":T131,70", ":P128,128"]),
        corner in (-70..60i64, -70..60i64), seed: u64, generation in 0..2u64, strides in vec(0..3u64, 1..3),
    ) {
        let start = placed_soup(rule(&(name + grid)), corner, seed).with_generation(generation);
        check_strides(&start, &strides)?;
    }

    #[test]
    fn a_larger_than_life_rule_round_trips_through_text(name in larger_than_life_rules(), grid in select(vec!["", ":T3,90"])) {
        let written = rule(&(name + grid));
        let read = rule(&written.to_string());
        prop_assert_eq!(read.to_string(), written.to_string());
        prop_assert_eq!(read, written);
    }

    #[test]
    fn markings_never_change_the_two_state_pattern(
        base in two_state_rules(), suffix in select(vec!["History", "Super"]), seed: u64,
    ) {
        let marked = placed_soup(rule(&format!("{base}{suffix}")), (-9, -9), seed);
        let boundary = marked.select(|state| state == 6).unwrap();
        let marked = marked.with_states(boundary.cells().unwrap().map(|cell| (cell, 0))).unwrap();
        let alive = |pattern: &Pattern| pattern.select(|state| state % 2 == 1).unwrap();
        let expected = alive(&marked).with_rule(base.parse().unwrap()).unwrap().advanced(9).unwrap();
        prop_assert!(alive(&advanced(&marked, 9)).has_same_cells(&expected));
    }
}

#[test]
fn a_sleeping_tile_stays_correct_when_the_stride_changes() {
    let blinker = pattern("LifeHistory", "3A!");
    check_strides(&blinker, &[40, 1, 40, 3, 2, 41]).unwrap();
}

#[test]
fn long_ranges_match_the_reference() {
    let shapes = "MN2BD+X*#HA3L".chars().map(|shape| format!("R14,C2,S1-3,B1,3,N{shape}"));
    let others = [
        "R40,C3,M1,S1..9,B12..13,NN",
        "R70,C0,M0,S0..40,B9..9,NC:T150,140",
        // These need sums of 32 bits.
        "R130,C0,M0,S0..40,B10..10,NM",
        "R16,C0,S200-900,B700-720,NG",
    ];
    for text in shapes.chain(others.map(String::from)) {
        let start = soup(&rule(&text), Rect::new(-3, -3, 7, 6).unwrap(), 4);
        let generations = if text.starts_with("R130") { 1 } else { 2 };
        assert_ne!(cells(&advanced(&start, generations)), cells(&start), "{text}");
    }
    // One cell gives birth to its whole neighborhood.
    for (shape, area) in [("M", 1001 * 1001), ("N", 2 * 500 * 501 + 1)] {
        let mut universe =
            Universe::new(pattern(&format!("R500,C0,M1,S1..1,B1..1,N{shape}"), "o!"));
        universe.advance(1).unwrap();
        assert_eq!(universe.population(), area);
    }
}

#[test]
fn many_tiles_give_the_same_cells_on_any_number_of_threads() {
    let start = soup(&rule("345/2/4"), Rect::new(0, 0, 1000, 900).unwrap(), 1);
    let [one, several, tree] =
        [(Engine::Tiles, 1), (Engine::Tiles, 3), (Engine::HashLife, 1)].map(|(engine, threads)| {
            let mut universe =
                Universe::builder().engine(engine).threads(threads).build(&start).unwrap();
            universe.advance(8).unwrap();
            universe.to_pattern().unwrap()
        });
    assert!(one == several && one == tree);
}

#[test]
fn a_large_larger_than_life_soup_does_not_depend_on_threads_or_position() {
    let cases = [
        (crate::BOSCO, 900),
        ("R3,C4,S5-21,32,B21-38,44,NL", 900),
        ("R2,C2,S2,11,B0,2-4,10,N#", 900),
        // The engine steps this soup as one rectangle, which it must divide among the threads.
        ("R30,C2,S900-1500,B1000-1450,NC", 280),
    ];
    for (text, width) in cases {
        let start = soup(&rule(text), Rect::new(0, 0, width, width * 2 / 3).unwrap(), 1);
        let [one, several] = [(1, 0), (3, 333)].map(|(threads, shift)| {
            let moved = start.translate(shift, shift).unwrap();
            let mut universe = Universe::builder().threads(threads).build(moved).unwrap();
            universe.advance(3).unwrap();
            universe.to_pattern().unwrap().translate(-shift, -shift).unwrap()
        });
        assert!(one == several && one.population() > 1000, "{text}");
    }
}

#[test]
fn auto_chooses_hashlife_for_a_gun_and_tiles_for_chaos() {
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    let gun = gun.with_rule(rule("LifeHistory")).unwrap();
    let mut universe = Universe::new(gun);
    universe.advance(1_000_000_000).unwrap();
    let alive = universe.to_pattern().unwrap().select(|state| state == 1).unwrap();
    assert_eq!((alive.population(), universe.engine()), (166_666_713u64.into(), Engine::HashLife));

    let mut universe = Universe::new(soup(&rule("345/2/4"), Rect::new(0, 0, 60, 60).unwrap(), 1));
    universe.advance(400).unwrap();
    assert_eq!(universe.engine(), Engine::Tiles);
}

#[test]
fn a_ship_goes_past_i64_on_auto_but_not_on_tiles() {
    let ship = pattern("/2/3", "2A$2B!");
    let far = Count::power_of_two(1000);
    let mut universe = Universe::new(&ship);
    universe.advance(&far).unwrap();
    universe.advance(3).unwrap();
    let end = universe.to_pattern().unwrap();
    assert_eq!(end.translate(0, far).unwrap().with_generation(0), ship.translate(0, -3).unwrap());
    let error = Universe::builder().engine(Engine::Tiles).build(&end).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
    let mut again = Universe::new(&end);
    again.advance(1).unwrap();
    assert_eq!(again.population(), 4);
}

#[test]
fn an_engine_that_cannot_run_a_rule_is_named_in_the_error() {
    for (engine, text) in [
        (Engine::Dense, "/2/3:T9"),
        (Engine::StreamLife, "/2/3"),
        (Engine::HashLife, "5,34,45,34,58"),
    ] {
        let error = Universe::builder().engine(engine).build(pattern(text, "A!")).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported
                && error.to_string().contains(&engine.to_string())
        );
    }
}

#[test]
fn auto_skips_cycles_on_a_finite_grid_until_an_edit_breaks_them() {
    // The electron and the ship each go around their torus in 7 generations. 10^30 - 1 is a
    // multiple of 7, so generation 10^30 equals generation 1.
    for start in [pattern("WireWorld:T7,3", "BA5C!"), pattern("/2/3:T6,7", "2A$2B!")] {
        let mut universe = Universe::new(&start);
        universe.advance(Count::from(10u128.pow(30))).unwrap();
        let next = advanced(&start, 1);
        assert_eq!(universe.to_pattern().unwrap().with_generation(1), next);

        let head = next.select(|state| state == 1).unwrap().cells().unwrap().next().unwrap();
        universe.set_states([(head, 0)]).unwrap();
        universe.advance(7 << 13).unwrap();
        let mut plain = Universe::builder()
            .engine(Engine::Tiles)
            .build(next.with_states([(head, 0)]).unwrap())
            .unwrap();
        plain.advance(7 << 13).unwrap();
        assert_eq!(cells(&universe.to_pattern().unwrap()), cells(&plain.to_pattern().unwrap()));
    }
}

#[test]
fn the_tile_engine_frees_the_tiles_that_a_ship_has_left() {
    // State 13 leaves no trail.
    let ship = pattern("LifeSuper", ".M$2.M$3M!");
    let mut universe = Universe::builder().engine(Engine::Tiles).build(&ship).unwrap();
    universe.advance(400_000).unwrap();
    assert_eq!(universe.bounds(), ship.translate(100_000, 100_000).unwrap().bounds());
    assert!(universe.memory_usage() < 1 << 20);
}
