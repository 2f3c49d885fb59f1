//! Tests of multistate and Larger than Life rule strings: how they parse and print, and why some
//! are rejected. The last test checks the transitions of Super rules.

use sparselife::{ErrorKind, Rule};

use crate::{advanced, pattern, rule};

#[test]
fn every_spelling_prints_as_golly_prints_it() {
    let map = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA/5";
    // Each case is a rule as written, its canonical form, and its number of states.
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
        ("R2,C0,M1,S0..9,B7..8,NM", "R2,C0,M1,S1..9,B7..8,NM", 2),
        ("R2,C0,M1,S0..0,B7..8,NM", "R2,C0,S,B7-8", 2),
        ("R2,C0,M1,S3..7,B0..4,NM", "R2,C0,M0,S2..6,B0..4,NM", 2),
        ("R3,C2,S27,0,7-9,10-12,B8,12,N2", "R3,C0,S0,7-12,27,B8,12,N2", 2),
        ("R2,C4,S,B,N#", "R2,C4,S,B,N#", 4),
        ("R3,C2,M0,S24..31,B24..28,NG", "R3,C0,M0,S24..31,B24..28,NG", 2),
        ("R2,C2,S1,B2,NL:T5", "R2,C0,S1,B2,NL:T8,8", 2),
        ("R2,C0,S1,B2,N@3AAFAAh", "R2,C0,S1,B2,N@3aafaaH", 2),
        ("R1,C3,S3,B4,NW0810080A850A081008,0B1L", "R1,C3,S3,B4,NW0810080a850a081008,0b1L", 3),
        ("R1,C2,S2-3,B0,3", "B03/S23", 2),
        ("R1,C2,S3-4,B2,NH", "B2/S34H", 2),
        ("R1,C2,S2-3,B3,NW111101111", "B3/S23", 2),
    ];
    for (written, printed, states) in cases {
        assert_eq!((&*rule(written).to_string(), rule(written).states()), (printed, states));
        assert_eq!(rule(printed), rule(written));
    }
}

#[test]
fn the_error_for_a_bad_or_unsupported_rule_says_why() {
    use ErrorKind::{Parse, Unsupported};
    let cases = [
        ("345/2/257", Parse, "2 to 256 states"),
        ("345/9/4", Parse, "counts 9"),
        ("345/2/4:Q3", Parse, "grid"),
        ("345/02/4", Unsupported, "B0"),
        ("B03/S23History", Unsupported, "B0"),
        ("R501,C0,M1,S1..2,B1..2,NM", Parse, "from 1 to 500"),
        ("R2,C0,M1,S1..26,B1..2,NM", Parse, "to 25"),
        ("R2,C3,M1,S1..2,B0..2,NM", Unsupported, "B0"),
        ("R2,C0,M1,S1..2,B1..2,NM:K9*,9", Unsupported, "plain torus"),
        ("R251,C2,S1,B2,NL", Parse, "from 1 to 250"),
        ("R51,C2,S1,B2,NG", Parse, "from 1 to 50"),
        ("R2,C2,S1,B20,N+", Parse, "no count above 8"),
        ("R2,C2,S1,,3,B2", Parse, "a count"),
        ("R2,C2,S1,B2,N@12345", Parse, "6 digits, not 5"),
        ("R1,C2,S1,B2,NW1234", Parse, "9 or 18 digits"),
        ("R1,C2,S1,B2,NW12340132x", Parse, "'X'"),
        ("R1,C3,S1,B2,NW123401323,01", Parse, "3 states, but 2 state weights"),
        // State 0 has a weight of 1 here, so empty space has a count of 2, and B2 acts as B0.
        ("R1,C3,S1,B2,NW110000000,120", Unsupported, "B0"),
        ("R2,I4,S2-4,B3,NM", Unsupported, "Integer"),
        ("R2,D1,S2-4,B3,NM", Unsupported, "Deficient"),
        ("R2,B3,S2-4,G1-2-1,NN", Unsupported, "Extended"),
        ("R2,B3,S2,F0,K4,L1,NM", Unsupported, "BSFKL"),
        ("R2,C2,W1234", Unsupported, "one-dimensional"),
        ("R2,C2,S2,B3,NK", Unsupported, "neighborhood NK"),
        ("R2,C2,S2,B3,N@", Unsupported, "comments"),
        ("R2,C2,S2,B3,NMHistory", Unsupported, "suffix History"),
        ("B3/S23Symbiosis", Unsupported, "suffix Symbiosis"),
        ("B3/S23|B36/S23", Unsupported, "alternating"),
        ("2PCA4,0,2,4,3,8,5,6,7,1,9,10,11,12,13,14,15", Unsupported, "partitioned"),
        ("3D4,5/5", Unsupported, "three-dimensional"),
        ("23/3/1-1-1", Unsupported, "Extended"),
        ("B3/S23/F0/K4/L1", Unsupported, "BSFKL"),
        ("Langtons-Loops", Unsupported, "no folder was given"),
        ("JvN29", Unsupported, "built into Golly"),
        ("../WireWorld", Unsupported, "must not contain a folder"),
    ];
    for (text, kind, words) in cases {
        let error = text.parse::<Rule>().unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{text}: {error:?}");
    }
    assert!(rule("5,34,45,34,58").on_torus(9, 10).is_err());
    let weighted =
        |range: usize| format!("R{range},C2,S,B1,NW{}", "1".repeat((2 * range + 1).pow(2)));
    assert_eq!(rule(&weighted(62)).states(), 2);
    assert!(weighted(63).parse::<Rule>().unwrap_err().to_string().contains("longer than"));
}

/// Each case is a 3x3 neighborhood in RLE, and the next state of its middle cell as Golly 4 defines
/// it.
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
