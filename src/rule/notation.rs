//! Parses and prints a rule string without its *grid*, the optional suffix (such as `:T100,80`)
//! that gives the size and shape of the universe. Rule tables are not parsed here, and are printed
//! as their names.
//!
//! | Notation | Examples | Parser |
//! |---|---|---|
//! | Two states | `B3/S23`, `MAP…`, `W30`, `HighLife` | [`two_state`](super::two_state) |
//! | Larger than Life | `R5,C0,M1,S34..58,B34..45,NM` | [`range`] |
//! | History and Super | `LifeHistory`, `B36/S23Super` | Here: a two-state rule and a suffix |
//! | Generations | `345/2/4`, `B2/S345/C4`, `g4b2s345` | Here: a two-state rule and a number of states |
//!
//! Under a *Generations* rule, a dying cell passes through extra states before it is dead.
//! *History* and *Super* add states that only annotate cells or form boundaries. A *range rule*
//! counts neighbors over a longer distance. It is a rule of Larger than Life or of HROT
//! (higher-range outer-totalistic), which extends that with lists of counts.
//!
//! This file also recognizes families that only other programs run, so that the error can name the
//! family.

use super::two_state::names;
use super::{Family, Marking, RangeRule, RuleError, TwoStateRule, range};

/// The suffixes by which other programs add states to a two-state rule, besides History and Super.
const OTHER_SUFFIXES: [&str; 3] = ["Investigator", "Symbiosis", "DeadlyEnemies"];

/// Parses a rule string that has no grid. A Generations rule with two states, or a range rule with
/// two states and range 1, gives a two-state rule where one is equivalent.
pub(super) fn parse(text: &str) -> Result<Family, RuleError> {
    // If no other notation applies either, this is the error to report.
    let error = match TwoStateRule::parse(text) {
        Ok(rule) => return Ok(Family::TwoState(rule)),
        Err(error) => error,
    };
    if let Some(family) = other_family(text) {
        return Err(RuleError::unsupported_family(&family));
    }
    // History or Super on a range rule, which must be equivalent to a two-state rule.
    if let Some((base, marking)) = Marking::split(text).filter(|_| range::is_notation(text)) {
        let family = format!("range rule with the suffix {}", marking.suffix());
        let base = RangeRule::parse(base)?
            .as_two_state()
            .ok_or_else(|| RuleError::unsupported_family(&family))?;
        return Ok(Family::Marked { base, neighbors: base.neighbors(), marking });
    }
    if range::is_notation(text) {
        let rule = RangeRule::parse(text)?;
        return Ok(rule.as_two_state().map_or(Family::Range(rule.into()), Family::TwoState));
    }
    // History and Super are tried before Generations, because the base64 of a `MAP` may have a
    // slash followed by digits, which looks like a number of states.
    if let Some((base, marking)) = Marking::split(text) {
        let base = TwoStateRule::parse(base.trim_end())?;
        return Ok(Family::Marked { base, neighbors: base.neighbors(), marking });
    }
    if let Some((base, digits)) = split_generations(text) {
        let states = digits.parse().ok().filter(|states| (2..=256).contains(states));
        let states = states.ok_or_else(|| RuleError::malformed("a rule has 2 to 256 states"))?;
        let base = TwoStateRule::parse(&base)?;
        return Ok(if states == 2 {
            Family::TwoState(base)
        } else {
            Family::Generations { base, states }
        });
    }
    Err(error)
}

/// Returns the name of the family of `text`, if it is one that only other programs run. Families
/// whose notation extends HROT are left to the parser in [`range`].
fn other_family(text: &str) -> Option<String> {
    let lowercase = text.to_ascii_lowercase();
    let is_range_rule = range::is_notation(text);
    let suffix =
        OTHER_SUFFIXES.iter().find(|suffix| lowercase.ends_with(&suffix.to_ascii_lowercase()));
    if let Some(suffix) = suffix.filter(|_| is_range_rule || text.contains('/')) {
        return Some(format!("rule with the suffix {suffix}"));
    }
    // The fields after the births and the survivals. A `MAP` has none, though its base64 may
    // contain slashes.
    let extras =
        Vec::from_iter(lowercase.split('/').skip(2).filter(|_| !lowercase.starts_with("map")));
    // Extended Generations gives a list of lengths, such as `0-1-2`, in place of a number of
    // states.
    let is_lengths = |field: &str| {
        let lengths = field.trim_start_matches(['c', 'g']);
        lengths.contains('-') && lengths.split('-').all(|length| length.parse::<u8>().is_ok())
    };
    let family = match extras[..] {
        _ if text.split_once('|').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty()) => {
            "pair of alternating rules"
        }
        _ if is_margolus(text) => "Margolus rule",
        _ if lowercase.starts_with("2pca4,") => "partitioned cellular automaton",
        _ if lowercase.starts_with("3d") && text.contains('/') => "three-dimensional rule",
        ["d" | "d0" | "d1"] => "Deficient rule",
        [field] if is_lengths(field) => "rule of Extended Generations",
        [_, _, _] if ["/f", "/k", "/l"].iter().all(|key| lowercase.contains(key)) => "BSFKL rule",
        _ => return None,
    };
    Some(family.to_owned())
}

/// Returns whether `text` is a Margolus rule, which lists 16 blocks: `MS,D0;8;4;…` in MCell, or
/// `M0,8,4,…` in LifeViewer.
fn is_margolus(text: &str) -> bool {
    let blocks = text.strip_prefix("MS,D").or_else(|| text.strip_prefix('M'));
    blocks.is_some_and(|blocks| blocks.split([',', ';']).count() == 16)
}

/// Returns whether `text` is a common name such as `Move`, with or without the suffix History or
/// Super.
pub(super) fn is_common_name(text: &str) -> bool {
    let base = Marking::split(text).map_or(text, |(base, _)| base.trim_end());
    names::look_up(base).is_some()
}

/// Splits a Generations rule, such as `345/2/4V`, `B2/S345/C4` or `g4b2s345`, into its two-state
/// rule and the digits of its number of states. For example, `345/2/4V` gives `345/2V` and `4`.
fn split_generations(text: &str) -> Option<(String, &str)> {
    let leading_digits = |text: &'_ str| text.bytes().take_while(u8::is_ascii_digit).count();
    // The form `g4b2s345`, in which the number of states comes first.
    if let Some(rest) = text.strip_prefix(['g', 'G']) {
        let (states, base) = rest.split_at(leading_digits(rest));
        let has_states_and_base = !states.is_empty() && base.starts_with(['b', 'B']);
        return has_states_and_base.then(|| (base.to_owned(), states));
    }
    // In the other forms, the number of states follows the last slash.
    let (base, last_field) = text.rsplit_once('/')?;
    let last_field = last_field.trim().trim_start_matches(['c', 'C', 'g', 'G']);
    let (states, neighborhood_suffix) = last_field.split_at(leading_digits(last_field));
    // The text before that slash must be a whole two-state rule. In `23/3`, for example, it is not:
    // that slash separates survivals from births.
    let is_whole_base = base.contains('/')
        || base.starts_with("MAP")
        || (base.contains(['b', 'B']) && base.contains(['s', 'S']));
    (is_whole_base && !states.is_empty()).then(|| (format!("{base}{neighborhood_suffix}"), states))
}

/// Returns the rule string of `family` as Golly writes it, without a grid.
pub(super) fn spelling(family: &Family) -> String {
    match family {
        Family::TwoState(rule) => rule.to_string(),
        Family::Generations { base, states } => {
            // Rearrange `B2/S345V` to `345/2/4V`. A `MAP` or a `W` rule is left as it is.
            let text = base.to_string();
            match text.strip_prefix('B').and_then(|rest| rest.split_once("/S")) {
                Some((births, rest)) => {
                    let (survivals, neighborhood_suffix) =
                        rest.split_at(rest.trim_end_matches(['H', 'V']).len());
                    format!("{survivals}/{births}/{states}{neighborhood_suffix}")
                }
                None => format!("{text}/{states}"),
            }
        }
        Family::Marked { base, marking, .. } if base.to_string() == "B3/S23" => {
            format!("Life{}", marking.suffix())
        }
        Family::Marked { base, marking, .. } => format!("{base}{}", marking.suffix()),
        Family::Range(range) => range.to_string(),
        Family::Table(table) => table.name().to_owned(),
    }
}
