//! Comments that ask for something: a rule, another file, or a script's cells.

use super::Document;
use super::tags::is_rule;
use crate::base::text::{Line, after, is_blank, quoted};
use crate::base::{Error, ErrorKind, Result};
use crate::format::io::WarningKind;

/// The rule in a comment such as `Rule: HighLife`, `Rule B36/S23` or `B36/S23`.
pub(super) fn named_rule(comment: &str) -> Option<&str> {
    let rest = after(comment.trim_start(), "Rule").map(str::trim_start);
    let Some(value) = rest.and_then(|rest| rest.strip_prefix([':', '='])) else {
        let value = rest.unwrap_or(comment).trim();
        return (value.to_ascii_uppercase().contains("/S") && is_rule(value)).then_some(value);
    };
    let words = value.split([' ', '(', ')']).map(|word| word.trim_end_matches([',', '.', ';']));
    let mut candidates =
        [without_remark(value)].into_iter().chain(words.filter(|it| it.contains('/')));
    candidates.find(|candidate| is_rule(candidate))
}

/// A rule's text without a remark in brackets after it.
pub(super) fn without_remark(rule: &str) -> &str {
    rule.split('(').next().unwrap_or_default().trim()
}

/// Fails for Xlife's `#I file x y`, which adds the cells of another file.
pub(super) fn refuse_include(line: &Line<'_>) -> Result<()> {
    let Some(("I", rest)) = line.tagged() else { return Ok(()) };
    let mut words = rest.split_whitespace();
    let Some(file) = words.next().filter(|_| words.all(|word| word.parse::<i64>().is_ok())) else {
        return Ok(());
    };
    let cause = format!(
        "`#I` includes the cells of {}, which is not supported; remove the line, and combine the \
         two patterns",
        quoted(file)
    );
    Err(line.start.mark(Error::new(ErrorKind::Unsupported, cause)))
}

/// Notes that a LifeViewer script, between `[[` and `]]`, has a command that changes the cells.
///
/// The document still opens, since the script is kept among its comments and is saved with them.
pub(super) fn warn_of_script(document: &mut Document) {
    let mut in_script = false;
    let unquoted = document.comments.iter().flat_map(|comment| comment.split('"').step_by(2));
    let command = unquoted.flat_map(|text| text.split(is_blank)).find_map(|word| {
        in_script = word == "[[" || (in_script && word != "]]");
        let mut commands = ["PASTE", "RANDOMIZE", "KILLGLIDERS"].into_iter();
        commands.find(|command| in_script && word.eq_ignore_ascii_case(command))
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
    /// Fails if the file that this was read from has a script that would add or remove cells, so that
    /// [`pattern`](Self::pattern) is not what the file means. [`Pattern::open`](crate::Pattern::open) checks this itself.
    ///
    /// # Errors
    /// With [`ErrorKind::Unsupported`], naming the script's command.
    pub fn check_runnable(&self) -> Result<()> {
        match self.warnings().iter().find(|warning| warning.kind() == WarningKind::LostCells) {
            Some(warning) => Err(Error::new(ErrorKind::Unsupported, warning.to_string())),
            None => Ok(()),
        }
    }
}
