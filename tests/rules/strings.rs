//! Tests of parsing, printing and comparing rule strings, and of the errors for bad ones. Where a
//! test names bgolly, Golly's command-line program, its expected values come from there.

use std::collections::HashSet;

use proptest::prelude::*;
use sparselife::{ErrorKind, Rect, Rule};

/// Conway's Life in `MAP` notation, which lists the result of every 3x3 neighborhood in base64.
const LIFE_AS_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

/// The second of each pair is what bgolly 3.3 saves for the first.
#[test]
fn rules_print_as_golly_prints_them() {
    for (text, canonical) in [
        ("b36/s23", "B36/S23"),
        ("S23/B36", "B36/S23"),
        ("b36s23", "B36/S23"),
        ("s23b36", "B36/S23"),
        ("23/36", "B36/S23"),
        ("B633/S32", "B36/S23"),
        ("B3/23", "B3/S23"),
        ("23/B3", "B3/S23"),
        ("S23/3", "B3/S23"),
        ("3/S23", "B3/S23"),
        ("b2", "B2/S"),
        ("/2", "B2/S"),
        ("S23", "B/S23"),
        ("B2-a/S12", "B2-a/S12"),
        ("B2a2c/S", "B2ac/S"),
        ("B2_S2a", "B2/S2a"),
        ("B2ceaikn3aceijk/S4aceijkn", "B23-nqry/S4aceijkn"),
        ("B2/S34H", "B2/S34H"),
        ("b2s013v", "B2/S013V"),
        ("MAPAAAAAA==", "MAPAAAAAA"),
        (LIFE_AS_MAP, LIFE_AS_MAP),
        ("B3/S23:t10-3,8", "B3/S23:T10-3,8"),
        ("B3/S23:T10,8+9", "B3/S23:T10,8+1"),
        ("B3/S23:T10+10,8", "B3/S23:T10,8"),
        ("B3/S23:T10+2", "B3/S23:T10+2,10"),
        ("B3/S23:T0,5", "B3/S23:T0,5"),
        ("B3/S23:P0,0", "B3/S23"),
        ("B3/S23:K10,8", "B3/S23:K10,8*"),
        ("B3/S23:K10*", "B3/S23:K10*,10"),
        ("B3/S23:K10*+3,8", "B3/S23:K10*+1,8"),
        ("B3/S23:K11*+1,8", "B3/S23:K11*,8"),
        ("B3/S23:C5", "B3/S23:C5,5"),
        ("B3/S23:S10", "B3/S23:S10"),
    ] {
        assert_eq!(rule(text).to_string(), canonical, "{text}");
    }
}

#[test]
fn common_names_are_recognized_in_upper_or_lower_case() {
    for (name, canonical) in [
        ("LIFE", "B3/S23"),
        ("Conway's Life", "B3/S23"),
        ("highlife:T8", "B36/S23:T8,8"),
        ("Seeds", "B2/S"),
        ("Day & Night", "B3678/S34678"),
        ("DayAndNight", "B3678/S34678"),
        ("tlife", "B3/S2-i34q"),
        ("2x2", "B36/S125"),
    ] {
        assert_eq!(rule(name).to_string(), canonical, "{name}");
    }
}

#[test]
fn equality_ignores_the_spelling() {
    let lives = ["Life", LIFE_AS_MAP, "B3aceijknqry/S23", "23/3/2", "B3/S23:T0,0"];
    assert_eq!(lives.map(rule).into_iter().collect::<HashSet<_>>(), [Rule::LIFE].into());
    assert_eq!(rule("Life:T10-3,8"), rule("Life:T10+7,8"));
    assert_eq!(rule("B/S01234V"), rule("B/S012345678"));
    assert_ne!(rule("Life:T8"), rule("Life:P8"));
}

/// The two rules of each pair give the same results in bgolly 3.3, which runs the first with its
/// Larger than Life algorithm.
#[test]
fn larger_than_life_of_range_1_is_an_ordinary_rule() {
    for (text, ordinary) in [
        ("R1,C0,M0,S2..3,B3..3,NM", "B3/S23"),
        ("R1,C0,M1,S3..5,B3..4,NM", "B34/S234"),
        ("R1,C0,M1,S2..3,B2..2,NN", "B2/S12V"),
    ] {
        assert_eq!(rule(text).to_string(), ordinary);
    }
    assert_eq!(rule("R1,C2,S2-3,B3,6:T8"), rule("B36/S23:T8"));
}

#[test]
fn a_strip_is_bounded_but_not_finite() {
    assert_eq!(rule("Life:P5,4").bounds(), Some(Rect::from_corners((-2, -2), (2, 1))));
    assert!(rule("Life:P5,4").is_finite());
    assert!(rule("Life:T5,0").bounds().is_some() && !rule("Life:T5,0").is_finite());
    assert!(Rule::LIFE.bounds().is_none() && !Rule::LIFE.is_finite());
}

/// Asserts that each `(text, cause)` fails to parse with an error of `kind`, and that the message
/// contains the word "rule", the text and the cause.
fn assert_rejected(kind: ErrorKind, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let error = text.parse::<Rule>().unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), kind, "{message}");
        assert!(["rule", text, cause].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn every_family_parses_as_a_rule() {
    for (text, states) in [
        ("345/2/4", 4),
        ("/2/3:T10", 3),
        ("B2/S/C3", 3),
        ("g3b2s", 3),
        ("MAPAAAAAA/3", 3),
        ("R5,C0,M1,S34..58,B34..45,NM", 2),
        ("R1,C3,M0,S2..3,B3..3,NM", 3),
        ("History", 7),
        ("WireWorld", 4),
        ("LifeHistory", 7),
        ("B36/S23Super:T8", 26),
    ] {
        assert_eq!(rule(text).states(), states, "{text}");
    }
}

#[test]
fn the_error_for_an_unsupported_family_names_it() {
    let cases = [
        ("R1,C3,M0,S2..3,B0..3,NM", "B0"),
        ("W31", "odd one-dimensional"),
        ("B456/S34L", "triangular"),
        ("B2/S12LE:T8", "triangular"),
        ("B2o/S2m34H", "hexagonal isotropic"),
        ("Banks-I", "Banks-I.rule"),
        ("LifeInvestigator", "LifeInvestigator.rule"),
    ];
    assert_rejected(ErrorKind::Unsupported, &cases);
}

#[test]
fn the_error_for_a_malformed_rule_gives_the_cause() {
    let cases = [
        ("", "empty"),
        ("B39/S23", "9 neighbors"),
        ("B2/S5V", "only 4"),
        ("23", "which digits"),
        ("B3/B2", "one B half"),
        ("B2H/S34", "last"),
        ("B2z/S", "`z`"),
        ("B0c/S", "`c`"),
        ("B2a/SV", "suffix V"),
        ("B2-/S", "minus"),
        ("B2-a2a/S", "twice"),
        ("B3/S2é", "'é'"),
        ("MAPAAAA", "has 4"),
        ("MAPAA!AAA", "base64"),
        ("Life:", "grid"),
        ("Life:T10,x", "side"),
        ("Life:T2000000001", "side"),
        ("Life:T10+1,8+1", "one side"),
        ("Life:T0,8+1", "infinite"),
        ("Life:P10+1,8", "shift"),
        ("Life:T10*,8", "`*`"),
        ("Life:K10+1,8*", "shift"),
        ("Life:K10*,8*", "one side"),
        ("Life:C0,8", "side of 0"),
        ("Life:S10,8", "square"),
    ];
    assert_rejected(ErrorKind::Parse, &cases);
}

#[test]
fn serde_stores_the_string() {
    let torus = rule("23/36:t8");
    assert_eq!(serde_json::to_string(&torus).unwrap(), r#""B36/S23:T8,8""#);
    let bytes = postcard::to_stdvec(&torus).unwrap();
    assert_eq!(postcard::from_bytes::<Rule>(&bytes).unwrap(), torus);
    assert!(serde_json::from_str::<Rule>(r#""B9""#).is_err());
}

proptest! {
    #![proptest_config(crate::seeded::seeded(256))]

    #[test]
    fn a_rule_round_trips_through_text(
        text in "(B0?(2-?[aceikn]{1,5})?(5-?[aceijknqry]{1,9})?/S(4-?[aceijknqrtwyz]{1,12})?8?\
                 |B[0-4]{0,4}/S[0-4]{0,4}[VH]?|MAP[A-Za-z0-9+/]{6}|MAP[A-Za-z0-9+/]{22}\
                 |MAP[A-Za-z0-9+/]{86})(:T[1-9][+-][0-9],7|:K8,[1-9]\\*\\+1|:[PCS][1-9])?",
    ) {
        let printed = rule(&text).to_string();
        prop_assert_eq!(rule(&printed), rule(&text));
        prop_assert_eq!(rule(&printed).to_string(), printed);
    }

    #[test]
    fn any_text_is_a_rule_or_an_error_about_one(text in "(MAP|B|S)?[BSbs0-9/_:,*+TKVHac²é-]{0,10}") {
        match text.parse::<Rule>() {
            Ok(parsed) => prop_assert_eq!(rule(&parsed.to_string()), parsed),
            Err(error) => prop_assert!(error.to_string().starts_with("the rule")),
        }
    }
}

#[test]
fn a_rule_is_at_most_16384_bytes() {
    let padded = |length: usize| format!("B3/S2{}", "3".repeat(length - 5));
    assert_eq!(rule(&padded(16384)), Rule::LIFE);
    let error = padded(16385).parse::<Rule>().unwrap_err();
    assert!(
        error.kind() == ErrorKind::Parse && error.to_string().contains("16384 bytes"),
        "{error}"
    );
}

#[test]
fn a_name_may_have_separators_only_between_its_words() {
    for (name, rule) in [
        ("Conway--", "B3/S2-ei3"),
        ("Conway's Game of Life", "B3/S23"),
        ("high-life", "B36/S23"),
        ("Day & Night", "B3678/S34678"),
        ("day_and_night", "B3678/S34678"),
        ("3-4 Life", "B34/S34"),
    ] {
        assert_eq!(name.parse::<Rule>().unwrap().to_string(), rule);
    }
    for name in ["Conway-", "Conway++", "Life'", "-Life", "Li-fe", "High--Life", "Seeds_"] {
        assert_eq!(name.parse::<Rule>().unwrap_err().kind(), ErrorKind::Unsupported, "{name}");
    }
}
