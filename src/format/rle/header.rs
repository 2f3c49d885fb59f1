//! The lines of an RLE file that hold no cells.

use crate::base::text::{self, Line, Source, after, is_blank, quoted};
use crate::base::{Bounds, Count, Rect, Result};
use crate::format::draft::{Draft, agree};
use crate::format::io::WarningKind;
use crate::format::rows::{Origin, RowCollector};
use crate::rule::Rule;

/// Only `x` and then `=` starts a header, since `x` is also a live cell; and it may name an array.
pub(crate) fn is_header(bytes: &[u8]) -> bool {
    let start = text::from_bytes(&bytes[..bytes.len().min(64)]);
    let is_filler = |character: char| is_blank(character) || !character.is_ascii();
    let value =
        after(&start, "x").and_then(|rest| rest.trim_start_matches(is_filler).strip_prefix('='));
    value.is_some_and(|value| {
        !value.contains(['[', '{']) || value.trim_start().starts_with(char::is_numeric)
    })
}

/// The text of the rule in a header `line`, which is not checked.
pub(in crate::format) fn rule_of_header(line: &str) -> Option<&str> {
    let mut from = 0;
    line.match_indices('=').find_map(|(at, _)| {
        let before = &line[std::mem::replace(&mut from, at + 1)..at];
        let key = before.trim_end_matches(is_blank).rsplit(is_separator).next()?;
        let value = &line[at + 1..];
        let is_rule = ["rule", "r"].iter().any(|it| it.eq_ignore_ascii_case(key));
        is_rule.then(|| value[..next_key(value).unwrap_or(value.len())].trim_matches(is_separator))
    })
}

#[derive(Default)]
pub(crate) struct Header {
    pub(super) size: Option<(Count, Count)>,
    /// From `#P` or `#R`. It yields to `#CXRLE`, which Golly adds when it saves such a file.
    corner: Option<Origin>,
}

impl Header {
    /// Takes `#` lines for as long as they come.
    pub(in crate::format) fn take_comments(
        &mut self,
        source: &mut Source<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<()> {
        while source.skip_blanks()? == Some('#') {
            self.take_comment(&source.line()?, draft)?;
        }
        Ok(())
    }

    pub(in crate::format) fn take_comment(
        &mut self,
        line: &Line<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<()> {
        draft.charge(line)?;
        let is_rule = |text: &str| text.contains(|c: char| c == '/' || c.is_alphabetic());
        match line.setting().unwrap_or_default() {
            (tag, fields) if tag.eq_ignore_ascii_case("CXRLE") => {
                take_extension(line, fields, draft)?
            }
            ("R" | "r", rule) if is_rule(rule) => draft.set_rule(rule, line.place_of(rule))?,
            ("P" | "p" | "R" | "r", "") => {}
            ("P" | "p" | "R" | "r", pair) => {
                let corner = draft.origin(line, pair)?;
                agree("position", self.corner.as_ref(), &corner)
                    .map_err(|error| line.place_of(pair).mark(error))?;
                self.corner = Some(corner);
            }
            _ => draft.note(line)?,
        }
        Ok(())
    }

    /// Takes `x = W, y = H, rule = R`, and whatever else Golly lets stand in that line.
    pub(super) fn take_size_line(&mut self, line: &Line<'_>, draft: &mut Draft<'_>) -> Result<()> {
        let (mut rest, mut size) = (line.text(), [None, None]);
        while !rest.is_empty() {
            let Some((key, value)) = rest.split_once('=') else {
                let found = quoted(rest);
                return Err(
                    line.error(rest, format!("expected `rule =` in the header, but found {found}"))
                );
            };
            let key = key.trim_matches(is_blank).to_ascii_lowercase();
            let value = value.trim_start_matches(is_blank);
            // A rule may hold commas and blanks, so it ends where the next key starts.
            let is_rule = matches!(&*key, "rule" | "r");
            let end = if is_rule { next_key(value) } else { value.find(is_separator) };
            let (value, others) = value.split_at(end.unwrap_or(value.len()));
            let value = value.trim_end_matches(is_separator);
            rest = others.trim_start_matches(is_separator);
            match &*key {
                _ if is_rule => draft.set_rule(value, line.place_of(value))?,
                "x" | "y" => {
                    // Some programs write a negative size, or none, for one that they do not know.
                    let side = if value.is_empty() {
                        0.into()
                    } else {
                        line.coordinate(value, draft.limits)?
                    };
                    let side = Count(side.0.try_into().unwrap_or_default());
                    let known = &mut size[usize::from(key == "y")];
                    agree(&key, known.as_ref(), &side)
                        .map_err(|error| line.place_of(value).mark(error))?;
                    *known = Some(side);
                }
                // Offsets, which Golly passes over too.
                "h" | "v" => _ = line.coordinate(value, draft.limits)?,
                _ if key.starts_with('r') || !key.chars().all(char::is_alphanumeric) => {
                    return Err(line.error(
                        value,
                        format!("expected `rule =` in the header, but found {}", quoted(&key)),
                    ));
                }
                _ => pass_over_field("header's", line, &key, value, draft)?,
            }
        }
        self.size = Some(size.map(Option::unwrap_or_default).into());
        Ok(())
    }

    /// The position that the file states, if it does.
    pub(in crate::format) fn position<'a>(&'a self, draft: &'a Draft<'_>) -> Option<&'a Origin> {
        draft.position.as_ref().or(self.corner.as_ref())
    }

    /// Where the body starts.
    pub(super) fn origin(&self, draft: &Draft<'_>) -> Origin {
        self.position(draft).cloned().unwrap_or_else(|| draft.usual_origin(self.size.as_ref()))
    }

    pub(super) fn declared_box(&self, origin: &Origin) -> Option<Rect> {
        let (width, height) = self.size.clone().filter(|(w, h)| *w > 0 && *h > 0)?;
        Bounds { x: origin.x.clone(), y: origin.y.clone(), width, height }.to_rect().ok()
    }

    pub(super) fn warn_of_wrong_size(&self, collector: &RowCollector<'_>, draft: &mut Draft<'_>) {
        // A roomy header is legal, and many programs write 0 for a size that they do not know.
        let Some((width, height)) = self.size.as_ref().filter(|(w, h)| *w > 0 && *h > 0) else {
            return;
        };
        let (columns, rows) = (collector.width(), collector.height());
        if *width < columns || *height < rows {
            let message = format!(
                "the header says {width} by {height}, but the cells that follow, which are kept, \
                 take {columns} by {rows}"
            );
            draft.warn(WarningKind::WrongSize, message);
        }
    }
}

/// Warns of a field that no program reads, but refuses one that is plainly meant to change the pattern.
fn pass_over_field(
    owner: &str,
    line: &Line<'_>,
    key: &str,
    value: &str,
    draft: &mut Draft<'_>,
) -> Result<()> {
    let field = format!("the {owner} field {}", quoted(key));
    let is_setting =
        matches!(key, "rule" | "gen" | "generation" | "pos" | "position" | "grid" | "z");
    if is_setting || (value.contains('/') && value.parse::<Rule>().is_ok()) {
        let cause = format!(
            "{field} cannot be obeyed; a rule goes after `rule =` in the header, and a position and a \
             generation in `#CXRLE Pos=X,Y Gen=N`"
        );
        return Err(line.error(value, cause));
    }
    draft.warn(WarningKind::Ignored, format!("{field} is ignored"));
    Ok(())
}

fn is_separator(character: char) -> bool {
    matches!(character, ',' | ';') || is_blank(character)
}

/// Where the first `key =` after a separator starts.
fn next_key(text: &str) -> Option<usize> {
    let mut from = 0;
    text.match_indices('=').find_map(|(at, _)| {
        let start = std::mem::replace(&mut from, at + 1);
        let key = text[start..at].trim_end_matches(is_blank);
        let before = key.trim_end_matches(|it: char| it.is_ascii_alphabetic());
        (before.len() < key.len() && before.ends_with(is_separator)).then_some(start + before.len())
    })
}

/// Takes the `Pos=X,Y Gen=N` of a `#CXRLE` line.
fn take_extension(line: &Line<'_>, fields: &str, draft: &mut Draft<'_>) -> Result<()> {
    let mut rest = fields.trim_start();
    while !rest.is_empty() {
        let Some((key, value)) = rest.split_once('=') else {
            return Err(line.error(rest, "expected `Pos=X,Y` or `Gen=N` after #CXRLE"));
        };
        // A value may hold blanks, so it ends where the next key starts.
        let starts_key = |&(at, _): &(usize, &str)| value[..at].ends_with(is_blank);
        let next_key = value.match_indices(char::is_alphabetic).find(starts_key);
        let (value, others) = value.split_at(next_key.map_or(value.len(), |(at, _)| at));
        let value = value.trim().trim_end_matches(',');
        match key.trim().to_ascii_lowercase().as_str() {
            "pos" => {
                let position = draft.origin(line, value)?;
                agree("position", draft.position.as_ref(), &position)
                    .map_err(|error| line.place_of(value).mark(error))?;
                draft.position = Some(position);
            }
            "gen" => draft.set_generation(line, value)?,
            key => pass_over_field("#CXRLE", line, key, value, draft)?,
        }
        rest = others;
    }
    Ok(())
}
