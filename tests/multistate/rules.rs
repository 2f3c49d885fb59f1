//! Rules that are spelled out.

use sparselife::{ErrorKind, Rule};

use crate::{advanced, pattern, rule};

#[test]
fn every_spelling_prints_as_gollys() {
    let map = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA/5";
    let cases = [
        ("345/2/4", "345/2/4", 4),
        ("B2/S345/C4", "345/2/4", 4),
        ("b2s345/4", "345/2/4", 4),
        ("S345/B2/G4", "345/2/4", 4),
        ("g4b2s345", "345/2/4", 4),
        ("B2/S34H/3", "34/2/3H", 3),
        ("/2/256v:t9", "/2/256V:T9,9", 256),
        ("B2-a/S12/C3", "12/2-a/3", 3),
        ("Brian's Brain", "/2/3", 3),
        (map, map, 5),
        ("23/3/2", "B3/S23", 2),
        ("History", "LifeHistory", 7),
        ("b36s23super:S30", "B36/S23Super:S30", 26),
        ("wireworld", "WireWorld", 4),
        ("R2,C0,M0,S2..25,B3..25,NN", "R2,C0,M0,S2..12,B3..12,NN", 2),
        ("5,34,45,34,58", "R5,C0,M1,S34..58,B34..45,NM", 2),
        ("R5,C2,S33-57,B34-45", "R5,C0,M0,S33..57,B34..45,NM", 2),
        ("r10,c255,m1,s2..3,b3..3,nc:T5,50", "R10,C255,M1,S2..3,B3..3,NC:T20,50", 255),
    ];
    for (written, printed, states) in cases {
        assert_eq!((&*rule(written).to_string(), rule(written).states()), (printed, states));
        assert_eq!(rule(printed), rule(written));
    }
}

#[test]
fn a_refusal_says_why() {
    use ErrorKind::{Parse, Unsupported};
    let cases = [
        ("345/2/257", Parse, "2 to 256 states"),
        ("345/9/4", Parse, "counts 9"),
        ("345/2/4:Q3", Parse, "grid"),
        ("345/02/4", Unsupported, "B0"),
        ("B03/S23History", Unsupported, "B0"),
        ("R501,C0,M1,S1..2,B1..2,NM", Parse, "from 1 to 500"),
        ("R2,C0,M1,S1..26,B1..2,NM", Parse, "to 25"),
        ("R2,C0,M1,S1..2,B0..2,NM", Unsupported, "B0"),
        ("R2,C0,M1,S1..2,B1..2,NM:K9*,9", Unsupported, "plain torus"),
        ("R2,C0,M1,S1..2,B1..2,N+", Unsupported, "NM, NN and NC"),
        ("R2,C2,S1,3,B2", Unsupported, "lists"),
        ("Langtons-Loops", Unsupported, "no folder was given"),
        ("JvN29", Unsupported, "in code"),
        ("../WireWorld", Unsupported, "no folder in it"),
    ];
    for (text, kind, words) in cases {
        let error = text.parse::<Rule>().unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{text}: {error:?}");
    }
    assert!(rule("5,34,45,34,58").on_torus(9, 10).is_err());
}

/// Each case is three rows, and the next state of the middle cell, as Golly 4 defines it.
#[test]
fn super_passes_on_colors_and_moves_labels() {
    let cases = [
        ("3I$3.$3.", 9),
        ("2IG$3.$3.", 9),
        ("2IK$3.$3.", 1),
        ("2OC$3.$3.", 15),
        ("2OQ$3.$3.", 13),
        ("2OA$3.$3.", 1),
        ("3O$.H$3.", 7),
        ("3.$.K$3.", 12),
        ("3.$.O$3.", 0),
        ("2AF$.I$3.", 10),
        ("F$.H$3.", 0),
        ("3.$.N$3.", 0),
        ("A$.P$3.", 14),
        ("V$.R$3.", 22),
        ("R$.T$3.", 18),
        ("T$.V$3.", 20),
        ("N$.X$3.", 18),
        ("3.$.X$3.", 24),
    ];
    for (rows, next) in cases {
        assert_eq!(
            advanced(&pattern("LifeSuper", &format!("{rows}!")), 1).state((1, 1)),
            next,
            "{rows}"
        );
    }
}
