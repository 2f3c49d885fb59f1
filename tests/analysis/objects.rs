//! Tests of `objects`, which lists the periodic objects in a pattern with their positions and
//! phases, and of the serde forms of analysis reports.

use proptest::prelude::*;
use sparselife::analysis::{Sighting, growth, identify, objects, settle};
use sparselife::{Count, Orientation, Pattern};

use crate::seeded::seeded;
use crate::{BLOCK, GLIDER, GOSPER_GUN, LWSS, PENTADECATHLON, R_PENTOMINO, after, life, union_at};

/// A heavyweight spaceship that moves left.
const HWSS: &str = "3b2o$bo4bo$o$o5bo$6o!";

/// Sample objects. Each is its RLE, apgcode, period, and displacement in one period.
const OBJECTS: [(&str, &str, u64, (i64, i64)); 5] = [
    (BLOCK, "xs4_33", 1, (0, 0)),
    (GLIDER, "xq4_153", 4, (1, 1)),
    (LWSS, "xq4_6frc", 4, (-2, 0)),
    (HWSS, "xq4_27deee6", 4, (-2, 0)),
    (PENTADECATHLON, "xp15_4r4z4r4", 15, (0, 0)),
];

proptest! {
    #![proptest_config(seeded(32))]

    /// Most of the ships will hit something later. The R-pentomino is not periodic, so it must be
    /// left in the inventory's `rest`.
    #[test]
    fn each_object_is_found_with_its_place_and_heading(
        parts in prop::collection::vec((0..OBJECTS.len(), 0..8usize, 0..15u64), 1..9),
    ) {
        let r_pentomino = life(R_PENTOMINO).translate(-90, -90)?;
        let mut pattern = r_pentomino.clone();
        let mut expected = Vec::new();
        for (place, (kind, orientation, phase)) in (0..).zip(parts) {
            let (text, code, _, heading) = OBJECTS[kind];
            let orientation = Orientation::ALL[orientation];
            let part = after(&life(text), phase).orient(orientation)?.to_origin()?.translate(place % 3 * 70, place / 3 * 70)?;
            expected.push((code, part.bounds(), orientation.apply(heading).map(Into::into)));
            pattern = pattern.union(&part)?;
        }
        let inventory = objects(&pattern)?;
        let found = inventory.objects().iter().map(|sighting| (sighting.object().apgcode(), Some(sighting.bounds()), Some(sighting.object().displacement())));
        prop_assert_eq!(Vec::from_iter(found), expected);
        prop_assert_eq!(inventory.rest(), &r_pentomino);
    }
}

#[test]
fn the_phase_goes_up_by_one_in_each_generation() {
    for (text, _, period, _) in OBJECTS {
        let phase =
            |generations| objects(&after(&life(text), generations)).unwrap().objects()[0].phase();
        assert!(
            (0..2 * period)
                .all(|generations| phase(generations) == (phase(0) + generations) % period),
            "{text}"
        );
    }
}

#[test]
fn gliders_that_are_about_to_collide_are_still_gliders() {
    let pair = union_at(&life(GLIDER), &life(GLIDER).orient(Orientation::Rotate180).unwrap(), 8, 8);
    assert_ne!(after(&pair, 8).population(), 10);
    let headings = Vec::from_iter(
        objects(&pair).unwrap().objects().iter().map(|sighting| sighting.object().displacement()),
    );
    assert_eq!(headings, [(1, 1), (-1, -1)]);
}

#[test]
fn gliders_are_gliders_up_to_the_generation_before_they_meet() {
    let first = life(GLIDER);
    // At these offsets the gliders interact before their cells touch. Cells that touch would be
    // treated as one group.
    for (dx, dy) in [(8, 8), (9, 8), (10, 8), (12, 9)] {
        let second = first.orient(Orientation::Rotate180).unwrap().translate(dx, dy).unwrap();
        let apart = |time| after(&first, time).union(&after(&second, time)).unwrap();
        let last = (0..40).find(|&time| after(&apart(time), 1) != apart(time + 1)).unwrap();
        let inventory = objects(&apart(last)).unwrap();
        let codes =
            Vec::from_iter(inventory.objects().iter().map(|sighting| sighting.object().apgcode()));
        assert_eq!(codes, ["xq4_153"; 2], "{dx}, {dy}");
    }
}

#[test]
fn ash_says_where_its_objects_are_even_beyond_i64() {
    let far = life(R_PENTOMINO).translate(Count::power_of_two(70), 0).unwrap();
    let ash = settle(&far).unwrap().into_ash().unwrap();
    assert_eq!(ash.objects(), objects(ash.pattern()).unwrap().objects());
    let is_ship = |sighting: &&Sighting| sighting.object().speed().is_some();
    assert_eq!((ash.objects().len(), ash.objects().iter().filter(is_ship).count()), (25, 6));
    assert_eq!(ash.objects()[0].bounds().y, ash.pattern().bounds().unwrap().y);
}

#[test]
fn reports_round_trip_through_serde() {
    fn round_trip<
        T: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
    >(
        report: T,
    ) {
        assert_eq!(
            serde_json::from_str::<T>(&serde_json::to_string(&report).unwrap()).unwrap(),
            report
        );
        assert_eq!(
            postcard::from_bytes::<T>(&postcard::to_stdvec(&report).unwrap()).unwrap(),
            report
        );
    }
    for pattern in [life(GLIDER), life("2o$o!"), life(R_PENTOMINO), Pattern::default()] {
        round_trip(identify(&pattern).unwrap());
        round_trip(settle(&pattern).unwrap());
        round_trip(objects(&pattern).unwrap());
    }
    round_trip(growth(&life(GOSPER_GUN)).unwrap());
}

#[test]
fn the_json_form_of_an_identity_does_not_change() {
    let stored =
        r#"{"periodic":{"apgcode":"xq4_153","period":4,"displacement":[1,1],"name":"glider"}}"#;
    assert_eq!(serde_json::to_string(&identify(&life(GLIDER)).unwrap()).unwrap(), stored);
}
