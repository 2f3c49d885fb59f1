//! The common names of rules.

/// Names are in lower case, with letters and digits only.
const NAMES: &[(&str, &str)] = &[
    ("2x2", "B36/S125"),
    ("34life", "B34/S34"),
    ("amoeba", "B357/S1358"),
    ("anneal", "B4678/S35678"),
    ("antilife", "B0123478/S01234678"),
    ("assimilation", "B345/S4567"),
    ("coagulations", "B378/S235678"),
    ("conway", "B3/S23"),
    ("conwaysgameoflife", "B3/S23"),
    ("conwayslife", "B3/S23"),
    ("coral", "B3/S45678"),
    ("dayandnight", "B3678/S34678"),
    ("daynight", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"),
    ("dotlife", "B3/S023"),
    ("drylife", "B37/S23"),
    ("eightlife", "B3/S238"),
    ("flock", "B3/S12"),
    ("gameoflife", "B3/S23"),
    ("gnarl", "B1/S1"),
    ("highlife", "B36/S23"),
    ("honeylife", "B38/S238"),
    ("justfriends", "B2-a/S12"),
    ("life", "B3/S23"),
    ("lifewithoutdeath", "B3/S012345678"),
    ("livefreeordie", "B2/S0"),
    ("longlife", "B345/S5"),
    ("maze", "B3/S12345"),
    ("mazectric", "B3/S1234"),
    ("morley", "B368/S245"),
    ("move", "B368/S245"),
    ("pedestrianlife", "B38/S23"),
    ("pseudolife", "B357/S238"),
    ("replicator", "B1357/S1357"),
    ("seeds", "B2/S"),
    ("serviettes", "B234/S"),
    ("stains", "B3678/S235678"),
    ("tlife", "B3/S2-i34q"),
    ("walledcities", "B45678/S2345"),
];

/// The births and survivals of the rule called `name`, whatever its case and punctuation.
pub(super) fn look_up(name: &str) -> Option<&'static str> {
    let plain = name.to_ascii_lowercase().replace([' ', '-', '_', '&', '\'', '’'], "");
    NAMES.iter().find(|&&(known, _)| known == plain).map(|&(_, rule)| rule)
}
