//! The common names of two-state rules, such as `HighLife` for `B36/S23`.
//!
//! Case is ignored, and so are separators between words: `DayNight`, `day_night` and `Day & Night`
//! are the same name.

/// Each name and its rule. A name is in lowercase, with a space wherever a separator is allowed.
const NAMES: &[(&str, &str)] = &[
    ("2 x 2", "B36/S125"),
    ("3 4 life", "B34/S34"),
    ("amoeba", "B357/S1358"),
    ("anneal", "B4678/S35678"),
    ("anti life", "B0123478/S01234678"),
    ("assimilation", "B345/S4567"),
    ("coagulations", "B378/S235678"),
    ("conway", "B3/S23"),
    ("conway--", "B3/S2-ei3"),
    ("conway s game of life", "B3/S23"),
    ("conway s life", "B3/S23"),
    ("coral", "B3/S45678"),
    ("day and night", "B3678/S34678"),
    ("day night", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"),
    ("dot life", "B3/S023"),
    ("dry life", "B37/S23"),
    ("eight life", "B3/S238"),
    ("flock", "B3/S12"),
    ("game of life", "B3/S23"),
    ("gnarl", "B1/S1"),
    ("high life", "B36/S23"),
    ("honey life", "B38/S238"),
    ("just friends", "B2-a/S12"),
    ("life", "B3/S23"),
    ("life without death", "B3/S012345678"),
    ("live free or die", "B2/S0"),
    ("long life", "B345/S5"),
    ("maze", "B3/S12345"),
    ("mazectric", "B3/S1234"),
    ("morley", "B368/S245"),
    ("move", "B368/S245"),
    ("pedestrian life", "B38/S23"),
    ("pseudo life", "B357/S238"),
    ("replicator", "B1357/S1357"),
    ("seeds", "B2/S"),
    ("serviettes", "B234/S"),
    ("stains", "B3678/S235678"),
    ("t life", "B3/S2-i34q"),
    ("walled cities", "B45678/S2345"),
];

/// Returns the birth/survival notation of the rule called `name`, ignoring case.
pub(in crate::rule) fn look_up(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    NAMES.iter().find(|(known, _)| is_spelling_of(known, &name)).map(|&(_, rule)| rule)
}

/// Returns whether the lowercase `name` consists of the words of `known`, with an optional
/// [separator](skip_separator) between words.
///
/// Punctuation anywhere else is significant, because it may name another rule, as in `Conway--`.
pub(in crate::rule) fn is_spelling_of(known: &str, name: &str) -> bool {
    let mut words = known.split(' ');
    let rest = words.next().and_then(|first| name.strip_prefix(first));
    let rest = rest.and_then(|rest| {
        words.try_fold(rest, |rest, word| skip_separator(rest).strip_prefix(word))
    });
    rest == Some("")
}

/// Skips a separator at the start of `text`: spaces and underscores, with at most one hyphen,
/// ampersand or apostrophe among them.
fn skip_separator(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '_']);
    text.strip_prefix(['-', '&', '\'', '’']).unwrap_or(text).trim_start_matches([' ', '_'])
}
