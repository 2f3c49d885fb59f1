//! Comments that ask for something which is not done, so that the pattern may not be the one meant.

use super::{Document, Format};
use crate::base::text::{after, is_blank, quoted};
use crate::format::io::WarningKind;
use crate::rule::Rule;

/// If the caller has given the rule, what the comments say of it does not matter.
pub(super) fn warn(document: &mut Document, is_rule_given: bool) {
    let comments = &document.comments;
    let lost_cells = if pastes(comments) {
        Some(
            "a LifeViewer script has PASTE, which is not run, so its cells are left out".to_owned(),
        )
    } else {
        let file = comments.iter().find_map(|comment| included(comment));
        file.map(|file| {
            format!("`#I` includes {}, which is not read, so its cells are left out", quoted(file))
        })
    };
    let holds_no_rule = matches!(
        document.format,
        Some(Format::Plaintext | Format::Dblife | Format::Csv | Format::Array | Format::Life106)
    );
    let is_other = |rule: &&str| rule.parse::<Rule>().ok() != Some(document.pattern.rule());
    let rule =
        if holds_no_rule { comments.iter().find_map(|comment| named_rule(comment)) } else { None };
    let lost_rule = rule.filter(|rule| !is_rule_given && is_other(rule)).map(|rule| {
        format!("a comment names the rule {}, but comments do not set it", quoted(rule))
    });
    for (kind, message) in
        [(WarningKind::LostCells, lost_cells), (WarningKind::LostRule, lost_rule)]
    {
        message.into_iter().for_each(|message| document.warn(kind, message));
    }
}

/// Whether a script, between `[[` and `]]`, has the command that adds cells.
fn pastes(comments: &[String]) -> bool {
    let mut in_script = false;
    let unquoted = comments.iter().flat_map(|comment| comment.split('"').step_by(2));
    unquoted.flat_map(|text| text.split(is_blank)).any(|word| {
        in_script = word == "[[" || (in_script && word != "]]");
        in_script && word.eq_ignore_ascii_case("PASTE")
    })
}

/// The file of Xlife's `#I file x y`, which is kept as the comment `I file x y`.
fn included(comment: &str) -> Option<&str> {
    let mut words = comment.strip_prefix("I ")?.split_whitespace();
    words.next().filter(|_| words.all(|word| word.parse::<i64>().is_ok()))
}

/// The rule of `Rule: B36/S23`, less any remark in brackets. One such as that needs no label.
fn named_rule(comment: &str) -> Option<&str> {
    let unlabelled = after(comment.trim_start(), "Rule").map(str::trim_start);
    let rule = unlabelled.and_then(|rest| rest.strip_prefix([':', '='])).or_else(|| {
        let is_rule = |text: &&str| text.contains("/S") && text.parse::<Rule>().is_ok();
        Some(unlabelled.unwrap_or(comment).trim()).filter(is_rule)
    })?;
    rule.split('(').next().map(str::trim).filter(|rule| !rule.is_empty())
}
