//! Reads the header of an RLE file, and the `#` lines around it.
//!
//! ```text
//! #CXRLE Pos=-1,-1 Gen=100
//! #R B36/S23
//! #P -1 -1
//! x = 3, y = 3, rule = B36/S23
//! ```
//!
//! The *header* is the last of these lines. `#CXRLE` is Golly's extension for the position and the
//! generation. `#P` is an older way to give the position, and `#R` gives either a rule or a
//! position.

use crate::base::text::{self, Line, Source, is_blank, quoted, strip_prefix_ignoring_case};
use crate::base::{Bounds, Count, Rect, Result};
use crate::format::builder::{DocumentBuilder, check_consistent};
use crate::format::io::WarningKind;
use crate::format::rows::{Origin, RowCollector};
use crate::rule::Rule;

/// How many bytes at the start of a line [`is_header`] examines.
pub(super) const HEADER_START_BYTES: usize = 64;

/// Returns whether `bytes` start with an RLE header.
///
/// The `x` must be followed by `=`, since `x` alone is also a live cell. An assignment of an array,
/// such as `x = [[0, 1]]`, is not a header.
pub(crate) fn is_header(bytes: &[u8]) -> bool {
    let start = text::from_bytes(&bytes[..bytes.len().min(HEADER_START_BYTES)]);
    // If the examined bytes are not all valid UTF-8, a blank of several bytes may be decoded as
    // non-ASCII characters that are not blank. So those may also come between `x` and `=`.
    let is_filler = |character: char| is_blank(character) || !character.is_ascii();
    let value = strip_prefix_ignoring_case(&start, "x")
        .and_then(|rest| rest.trim_start_matches(is_filler).strip_prefix('='));
    value.is_some_and(|value| {
        !value.contains(['[', '{']) || value.trim_start().starts_with(char::is_numeric)
    })
}

/// Returns the text of the rule in a header `line`, without validating it.
pub(in crate::format) fn rule_of_header(line: &str) -> Option<&str> {
    let mut after_previous_equals = 0;
    line.match_indices('=').find_map(|(at, _)| {
        let before = &line[after_previous_equals..at];
        after_previous_equals = at + 1;
        let key = before.trim_end_matches(is_blank).rsplit(is_separator).next()?;
        let value = &line[at + 1..];
        let is_rule = ["rule", "r"].iter().any(|known| known.eq_ignore_ascii_case(key));
        is_rule.then(|| value[..next_key(value).unwrap_or(value.len())].trim_matches(is_separator))
    })
}

/// The size from an RLE header, and the position from a `#P` or `#R` line. The other settings,
/// including a `#CXRLE` position, go into the [`DocumentBuilder`].
#[derive(Default)]
pub(crate) struct RleHeader {
    /// The width and height, if the file has a header. A side is 0 if it is unknown.
    pub(super) size: Option<(Count, Count)>,
    /// The position from `#P` or `#R`. A `#CXRLE` position takes precedence, because Golly adds
    /// a `#CXRLE` line when it saves a file that already has one of these older lines.
    corner: Option<Origin>,
}

impl RleHeader {
    /// Reads `#` lines until another kind of line comes.
    pub(in crate::format) fn read_comments(
        &mut self,
        source: &mut Source<'_>,
        builder: &mut DocumentBuilder<'_>,
    ) -> Result<()> {
        while source.skip_blanks()? == Some('#') {
            self.read_comment(&source.line()?, builder)?;
        }
        Ok(())
    }

    /// Reads one `#` line, as a setting or as text.
    pub(in crate::format) fn read_comment(
        &mut self,
        line: &Line<'_>,
        builder: &mut DocumentBuilder<'_>,
    ) -> Result<()> {
        builder.charge_text(line)?;
        // `#R` may also give a position, which has neither a `/` nor a letter.
        let is_rule = |text: &str| text.contains(|c: char| c == '/' || c.is_alphabetic());
        // A line that has no tag gets an empty one, and so is read as text by the last arm.
        match line.setting().unwrap_or_default() {
            (tag, fields) if tag.eq_ignore_ascii_case("CXRLE") => {
                read_cxrle_fields(line, fields, builder)?
            }
            ("R" | "r", rule) if is_rule(rule) => builder.set_rule(rule, line.position_of(rule))?,
            ("P" | "p" | "R" | "r", "") => {}
            ("P" | "p" | "R" | "r", pair) => {
                let corner = builder.parse_origin(line, pair)?;
                check_consistent("position", self.corner.as_ref(), &corner)
                    .map_err(|error| line.position_of(pair).attach_to(error))?;
                self.corner = Some(corner);
            }
            _ => builder.add_hash_line(line)?,
        }
        Ok(())
    }

    /// Reads the header `x = W, y = H, rule = R`, and any other fields that Golly accepts in that
    /// line.
    pub(super) fn read_size_line(
        &mut self,
        line: &Line<'_>,
        builder: &mut DocumentBuilder<'_>,
    ) -> Result<()> {
        let mut rest = line.text();
        let mut sides = [None, None];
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
                _ if is_rule => builder.set_rule(value, line.position_of(value))?,
                "x" | "y" => {
                    // Some programs write a negative number, or nothing, for a size that they do
                    // not know. Both become 0.
                    let side = if value.is_empty() {
                        0.into()
                    } else {
                        line.parse_coordinate(value, builder.limits)?
                    };
                    let side = Count(side.0.try_into().unwrap_or_default());
                    let axis = usize::from(key == "y");
                    let known = &mut sides[axis];
                    check_consistent(&key, known.as_ref(), &side)
                        .map_err(|error| line.position_of(value).attach_to(error))?;
                    *known = Some(side);
                }
                // These fields are offsets, which Golly ignores too.
                "h" | "v" => _ = line.parse_coordinate(value, builder.limits)?,
                // An unknown key that starts with `r` is probably a misspelled `rule`.
                _ if key.starts_with('r') || !key.chars().all(char::is_alphanumeric) => {
                    return Err(line.error(
                        value,
                        format!("expected `rule =` in the header, but found {}", quoted(&key)),
                    ));
                }
                _ => ignore_field("header's", line, &key, value, builder)?,
            }
        }
        self.size = Some(sides.map(Option::unwrap_or_default).into());
        Ok(())
    }

    /// Returns the position that the file states, if any.
    pub(in crate::format) fn position<'a>(
        &'a self,
        builder: &'a DocumentBuilder<'_>,
    ) -> Option<&'a Origin> {
        builder.position.as_ref().or(self.corner.as_ref())
    }

    /// Returns the position of the body's top-left cell: the stated one, or else the default.
    pub(super) fn origin(&self, builder: &DocumentBuilder<'_>) -> Origin {
        self.position(builder)
            .cloned()
            .unwrap_or_else(|| builder.default_origin(self.size.as_ref()))
    }

    /// Returns the box with the header's size and its top-left cell at `origin`. Returns `None` if
    /// the size is unknown or the box reaches beyond `i64`.
    pub(super) fn declared_box(&self, origin: &Origin) -> Option<Rect> {
        let (width, height) = self.size.clone().filter(|(w, h)| *w > 0 && *h > 0)?;
        Bounds { x: origin.x.clone(), y: origin.y.clone(), width, height }.to_rect().ok()
    }

    /// Adds a warning if the cells in `collector` do not fit in the header's size.
    pub(super) fn warn_of_wrong_size(
        &self,
        collector: &RowCollector<'_>,
        builder: &mut DocumentBuilder<'_>,
    ) {
        // A header may be larger than its cells, and many programs write 0 for a size that they do
        // not know.
        let Some((width, height)) = self.size.as_ref().filter(|(w, h)| *w > 0 && *h > 0) else {
            return;
        };
        let (columns, rows) = (collector.width(), collector.height());
        if *width < columns || *height < rows {
            let message = format!(
                "the header says {width} by {height}, but the cells span {columns} by {rows}; \
                 all of them are kept"
            );
            builder.warn(WarningKind::WrongSize, message);
        }
    }
}

/// Warns that the unknown field `key` is ignored, or fails if the field is clearly meant to change
/// the pattern. `line_name` is "header's" or "#CXRLE", for the message.
fn ignore_field(
    line_name: &str,
    line: &Line<'_>,
    key: &str,
    value: &str,
    builder: &mut DocumentBuilder<'_>,
) -> Result<()> {
    let field = format!("the {line_name} field {}", quoted(key));
    // A `z` would be the depth of a three-dimensional pattern.
    let is_setting =
        matches!(key, "rule" | "gen" | "generation" | "pos" | "position" | "grid" | "z");
    if is_setting || (value.contains('/') && value.parse::<Rule>().is_ok()) {
        let cause = format!(
            "{field} cannot be applied; put a rule after `rule =` in the header, and put a \
             position or a generation in `#CXRLE Pos=X,Y Gen=N`"
        );
        return Err(line.error(value, cause));
    }
    builder.warn(WarningKind::Ignored, format!("{field} is ignored"));
    Ok(())
}

fn is_separator(character: char) -> bool {
    matches!(character, ',' | ';') || is_blank(character)
}

/// Returns the offset of the first `key =` in `text` that follows a separator.
fn next_key(text: &str) -> Option<usize> {
    let mut after_previous_equals = 0;
    text.match_indices('=').find_map(|(at, _)| {
        let start = std::mem::replace(&mut after_previous_equals, at + 1);
        let through_key = text[start..at].trim_end_matches(is_blank);
        let before_key =
            through_key.trim_end_matches(|character: char| character.is_ascii_alphabetic());
        let has_key = before_key.len() < through_key.len();
        (has_key && before_key.ends_with(is_separator)).then_some(start + before_key.len())
    })
}

/// Reads the `fields` of a `#CXRLE` line: `Pos=X,Y Gen=N`.
fn read_cxrle_fields(
    line: &Line<'_>,
    fields: &str,
    builder: &mut DocumentBuilder<'_>,
) -> Result<()> {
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
                let position = builder.parse_origin(line, value)?;
                check_consistent("position", builder.position.as_ref(), &position)
                    .map_err(|error| line.position_of(value).attach_to(error))?;
                builder.position = Some(position);
            }
            "gen" => builder.set_generation(line, value)?,
            key => ignore_field("#CXRLE", line, key, value, builder)?,
        }
        rest = others;
    }
    Ok(())
}
