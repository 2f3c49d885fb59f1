//! Comments that ask for something: a rule, another file, or a script's cells.

use super::Document;
use super::tags::is_rule;
use crate::base::text::{Line, after, is_blank};
use crate::base::{Error, ErrorKind, Result};
use crate::format::io::WarningKind;

/// The rule in a comment such as `Rule: HighLife`, `Rule 23/36` or `B36/S23`. After `Rule:`, a single word
/// counts even if it is not known, since it may be the name of a table.
pub(super) fn named_rule(comment: &str) -> Option<&str> {
    let comment = comment.trim();
    let Some(rest) = after(comment, "Rules").or(after(comment, "Rule")).map(str::trim_start) else {
        return (comment.to_ascii_uppercase().contains("/S") && is_rule(comment))
            .then_some(comment);
    };
    let labelled = rest.strip_prefix([':', '=']);
    let value = labelled.unwrap_or(rest);
    let whole = value.split('(').next()?.trim().trim_end_matches('.');
    let words = value.split([' ', '(', ')']).map(|word| word.trim_end_matches([',', '.', ';']));
    let mut words = words.filter(|word| labelled.is_some() && word.contains('/'));
    let is_one_word = labelled.is_some() && !whole.is_empty() && !whole.contains(is_blank);
    if is_rule(whole) || is_one_word { Some(whole) } else { words.find(|word| is_rule(word)) }
}

/// Fails for Xlife's `#I file x y`, which adds the cells of another file. A sentence that starts with `I` is a comment.
pub(super) fn refuse_include(line: &Line<'_>) -> Result<()> {
    let Some(rest) = line.text().strip_prefix("#I") else { return Ok(()) };
    let words = Vec::from_iter(rest.split_whitespace());
    let is_file = |word: &&str| word.trim_end_matches('.').contains('.');
    let has_offset = words.windows(2).any(|pair| pair.iter().all(|it| it.parse::<i64>().is_ok()));
    let is_include = match rest.starts_with(is_blank) {
        true => words.len() == 1 || has_offset || words.first().is_some_and(is_file),
        false => has_offset && words.first().is_some_and(is_file),
    };
    if !is_include {
        return Ok(());
    }
    let cause = "`#I` includes the cells of another file, which is not supported; remove the line, \
                 and combine the two patterns";
    Err(line.start.mark(Error::new(ErrorKind::Unsupported, cause)))
}

/// Notes that a LifeViewer script, between `[[` and `]]`, has a command that changes the cells.
///
/// The document still opens, since the script is kept among its comments and is saved with them.
pub(super) fn warn_of_script(document: &mut Document) {
    let mut in_script = false;
    let mut in_quotes = false;
    let mut words = document.comments.iter().flat_map(|text| text.split(is_blank));
    let command = words.find_map(|word| {
        in_script = word == "[[" || (in_script && (in_quotes || word != "]]"));
        in_quotes = in_script && in_quotes != (word.matches('"').count() % 2 == 1);
        let mut commands = ["PASTE", "RANDOMIZE", "KILLGLIDERS"].into_iter();
        commands.find(|command| in_script && !in_quotes && word.eq_ignore_ascii_case(command))
    });
    if let Some(command) = command {
        let message = format!(
            "a LifeViewer script changes the cells with {command}, which is not supported, so the \
             pattern cannot be run until that command is removed"
        );
        document.warn(WarningKind::LostCells, message);
    }
}

impl Document {
    /// Fails if the file that this was read from has a script that would add or remove cells, or a comment that
    /// names a rule which cannot be used, so that
    /// [`pattern`](Self::pattern) is not what the file means. [`Pattern::open`](crate::Pattern::open) checks this itself.
    ///
    /// # Errors
    /// With [`ErrorKind::Unsupported`], naming the command or the rule.
    pub fn check_runnable(&self) -> Result<()> {
        let kinds = [WarningKind::LostCells, WarningKind::LostRule];
        match self.warnings().iter().find(|warning| kinds.contains(&warning.kind())) {
            Some(warning) => Err(Error::new(ErrorKind::Unsupported, warning.to_string())),
            None => Ok(()),
        }
    }
}
