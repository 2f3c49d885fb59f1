//! The common names of objects in Life, with their *apgcodes*: the standard strings that identify
//! objects, such as `xq4_153` for the glider. The analyses use this list to name the objects that
//! they find, and the function [`built_in`](super::built_in()) uses it to turn a name into a
//! pattern.

/// Defines `FILES` and `name_of` from a list of apgcodes and names.
///
/// The apgcode of a growing pattern does not encode its cells. Such an entry therefore ends with
/// the word `from` and the RLE of a *seed*, which is a small pattern that evolves into it.
macro_rules! objects {
    ($($code:literal $name:literal $(from $seed:literal)?),* $(,)?) => {
        /// Each name, and the text of a pattern file for its object. The file has a `#N` line with
        /// the name, followed by the apgcode, which is itself a format that can be read, or by the
        /// seed's RLE.
        const FILES: &[(&str, &str)] =
            &[$(($name, concat!("#N ", $name, "\n", objects!(@cells $code $($seed)?), "\n"))),*];

        /// Returns the common name of the object with this apgcode.
        pub(crate) fn name_of(apgcode: &str) -> Option<&'static str> {
            match apgcode {
                $($code => Some($name),)*
                _ => None,
            }
        }
    };
    (@cells $code:literal) => { $code };
    (@cells $code:literal $seed:literal) => {
        concat!("#C A seed, which leaves some debris as it becomes ", $code, ".\n", $seed)
    };
}

objects![
    "xs4_33" "block",
    "xs4_252" "tub",
    "xs5_253" "boat",
    "xs6_696" "beehive",
    "xs6_356" "ship",
    "xs6_25a4" "barge",
    "xs6_39c" "aircraft carrier",
    "xs6_bd" "snake",
    "xs7_2596" "loaf",
    "xs7_25ac" "long boat",
    "xs7_178c" "eater 1",
    "xs7_3lo" "long snake",
    "xs8_6996" "pond",
    "xs8_69ic" "mango",
    "xs8_25ak8" "long barge",
    "xs8_35ac" "long ship",
    "xs8_3pm" "shillelagh",
    "xs8_178k8" "tub with tail",
    "xs8_312ko" "canoe",
    "xs8_32qk" "hook with tail",
    "xs9_31ego" "integral sign",
    "xs9_4aar" "hat",
    "xs9_178ko" "trans-boat with tail",
    "xs9_178kc" "cis-boat with tail",
    "xs9_25ako" "very long boat",
    "xs10_g8o652z01" "boat-tie",
    "xs10_35ako" "very long ship",
    "xs10_178kk8" "beehive with tail",
    "xs10_69ar" "loop",
    "xs11_g8o652z11" "boat tie ship",
    "xs11_g0s453z11" "elevener",
    "xs12_g8o653z11" "ship-tie",
    "xs12_raar" "table on table",
    "xs12_330f96" "block on cap",
    "xs14_g88m952z121" "half-bakery",
    "xs14_69bqic" "paperclip",
    "xs14_g88b96z123" "big S",
    "xs16_g88m996z1221" "bi-pond",
    "xs16_69egmiczx1" "scorpion",
    "xs17_2ege1ege2" "twin hat",
    "xs18_rhe0ehr" "dead spark coil",
    "xp2_7" "blinker",
    "xp2_7e" "toad",
    "xp2_318c" "beacon",
    "xp2_2a54" "clock",
    "xp2_31ago" "bipole",
    "xp2_0g0k053z32" "quadpole",
    "xp2_rhewehr" "spark coil",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401" "pulsar",
    "xp4_37bkic" "mold",
    "xp5_3pmwmp3zx11" "fumarole",
    "xp5_idiidiz01w1" "octagon 2",
    "xp6_ccb7w66z066" "unix",
    "xp8_gk2gb3z11" "figure eight",
    "xp14_j9d0d9j" "tumbler",
    "xp15_4r4z4r4" "pentadecathlon",
    "xp30_w33z8kqrqk8zzzw33" "cis-queen bee shuttle",
    "xp30_w33z8kqrqk8zzzx33" "trans-queen bee shuttle",
    "xq4_153" "glider",
    "xq4_6frc" "lightweight spaceship",
    "xq4_27dee6" "middleweight spaceship",
    "xq4_27deee6" "heavyweight spaceship",
    "yl144_1_16_afb5f3db909e60548f086e22ee3353ac" "block-laying switch engine"
        from "x = 8, y = 6\n6bo$4bob2o$4bobo$4bo$2bo$obo!",
    "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326" "glider-producing switch engine"
        from "x = 15, y = 6\nbo11b2o$obo4bo6bo$7bo4bo$2bo2bo3bo2bo$2b2o6bo$3bo!",
];

/// Returns the text of a pattern file that holds the object called `name`.
pub(super) fn file_of(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| is_same_name(known, name)).map(|(_, text)| *text)
}

/// Returns whether two names are equal apart from case, spaces, hyphens and underscores.
pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| {
        name.bytes().filter(|byte| !b" -_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    });
    one.eq(other)
}
