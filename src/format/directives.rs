//! Recognizes comments that affect what a pattern file means.
//!
//! There are three kinds of such directive:
//!
//! ```text
//! #C Rule: HighLife           names the rule
//! #I glider.lif 10 20         includes another file (Xlife); rejected
//! #C [[ PASTE 3o! 0 0 ]]      a LifeViewer script that changes cells; opens, but cannot be run
//! ```

use super::Document;
use super::tags::is_rule;
use crate::base::text::{Line, is_blank, strip_prefix_ignoring_case};
use crate::base::{Error, ErrorKind, Result};
use crate::format::io::WarningKind;

/// Returns the rule that a comment such as `Rule: HighLife`, `Rule 23/36` or `B36/S23` names.
///
/// After `Rule:` or `Rule=`, a single word counts even if it is not a known rule, since it may be
/// the name of a rule table.
pub(super) fn named_rule(comment: &str) -> Option<&str> {
    let comment = comment.trim();
    let Some(rest) = strip_prefix_ignoring_case(comment, "Rules")
        .or(strip_prefix_ignoring_case(comment, "Rule"))
        .map(str::trim_start)
    else {
        // With no label, the comment must be a rule in `B/S` notation and nothing else.
        return (comment.to_ascii_uppercase().contains("/S") && is_rule(comment))
            .then_some(comment);
    };
    let after_sign = rest.strip_prefix([':', '=']);
    let has_sign = after_sign.is_some();
    let value = after_sign.unwrap_or(rest);
    // The rule is either the whole value, up to any remark in parentheses, or, after a `:` or `=`,
    // any word of the value that has a `/`.
    let whole = value.split('(').next()?.trim().trim_end_matches('.');
    let words = value.split([' ', '(', ')']).map(|word| word.trim_end_matches([',', '.', ';']));
    let mut words = words.filter(|word| has_sign && word.contains('/'));
    let is_one_word = has_sign && !whole.is_empty() && !whole.contains(is_blank);
    if is_rule(whole) || is_one_word { Some(whole) } else { words.find(|word| is_rule(word)) }
}

/// Fails if `line` is Xlife's `#I file x y`, which adds the cells of another file. A comment that
/// merely starts with the word `I` is accepted.
pub(super) fn reject_include(line: &Line<'_>) -> Result<()> {
    let Some(rest) = line.text().strip_prefix("#I") else { return Ok(()) };
    let words = Vec::from_iter(rest.split_whitespace());
    // A file name has a dot that is not the end of a sentence.
    let is_file = |word: &&str| word.trim_end_matches('.').contains('.');
    let has_offset =
        words.windows(2).any(|pair| pair.iter().all(|word| word.parse::<i64>().is_ok()));
    // With no blank after it, `#I` may be the start of a word, so more evidence is needed.
    let is_include = match rest.starts_with(is_blank) {
        true => words.len() == 1 || has_offset || words.first().is_some_and(is_file),
        false => has_offset && words.first().is_some_and(is_file),
    };
    if !is_include {
        return Ok(());
    }
    let cause = "`#I` includes the cells of another file, which is not supported; remove the line, \
                 and combine the two patterns";
    Err(line.start.attach_to(Error::new(ErrorKind::Unsupported, cause)))
}

/// Adds a warning if the comments hold a LifeViewer script, between `[[` and `]]`, with a command
/// that changes the cells.
///
/// The document still opens, since the script is kept among its comments and is saved with them.
pub(super) fn warn_of_script(document: &mut Document) {
    let mut in_script = false;
    let mut in_quotes = false;
    let mut words = document.comments.iter().flat_map(|text| text.split(is_blank));
    let command = words.find_map(|word| {
        // A `]]` or a command inside a quoted string is only text. A word with an odd number of `"`
        // opens or closes such a string.
        in_script = word == "[[" || (in_script && (in_quotes || word != "]]"));
        let toggles_quotes = word.matches('"').count() % 2 == 1;
        in_quotes = in_script && in_quotes != toggles_quotes;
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
    /// Checks that [`pattern`](Self::pattern) is the pattern that the file means. It is not if the
    /// file has a script that would add or remove cells, or a comment that names a rule which
    /// cannot be used. [`Pattern::open`](crate::Pattern::open) makes this check itself.
    ///
    /// ```
    /// let document: sparselife::Document = "#C [[ PASTE 3o! 9 9 ]]\nx = 3, y = 1\n3o!".parse()?;
    /// assert!(document.check_runnable().is_err());
    /// # Ok::<(), sparselife::Error>(())
    /// ```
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
