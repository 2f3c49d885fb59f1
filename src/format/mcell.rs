//! MCell: keyword lines, of which those marked `#L` join into one RLE body.

use super::draft::Draft;
use super::rle::Body;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::text::{Line, Place, Source, after, malformed, quoted};
use crate::base::{Allowance, Bounds, Coordinate, Count, Error, ErrorKind, Rect, Result};
use crate::pattern::tree;
use crate::rule::Refusal;

pub(super) fn read(source: &mut Source<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let (collector, board) = read_runs(source, &mut draft)?;
    let mut cells = collector.finish()?;
    if let Some((board, bounds)) = board.zip(tree::bounds(cells.occupied())) {
        let [dx, dy] = shift_onto(board, bounds);
        cells = cells.moved(dx, dy, &Allowance::unmetered(draft.limits))?;
    }
    draft.finish(cells, Format::MCell)
}

/// As in Golly, the body starts in the board's corner and moves by the live cells' margin.
fn shift_onto(board: Rect, cells: Bounds) -> [Coordinate; 2] {
    let shift = |corner: i64, side: u128, taken: Count| {
        Coordinate((Coordinate::from(side + 1) - taken.into()).0 / 2 + corner)
    };
    [
        shift(board.left(), board.width(), cells.width),
        shift(board.top(), board.height(), cells.height),
    ]
}

/// The runs, which start at the origin, and the board if there is one.
fn read_runs<'a>(
    source: &mut Source<'_>,
    draft: &mut Draft<'a>,
) -> Result<(RowCollector<'a>, Option<Rect>)> {
    source.line()?;
    let (mut settings, mut body) = (Settings::default(), None);
    while let Some(line) = source.next_line()? {
        let Some((tag, value)) = keyed(&line) else {
            return Err(line.error(line.text(), "every line of an MCell file must start with `#`"));
        };
        if !tag.eq_ignore_ascii_case("L") {
            draft.charge(&line)?;
            settings.take(&line, draft)?;
            continue;
        }
        // The rule is read now, so that one which cannot be run is named before its states are met.
        if body.is_none()
            && let Some((rule, place)) = settings.rule()?
        {
            draft.expect_rule(rule, *place)?;
        }
        let body = body
            .get_or_insert_with(|| Body::new(RowCollector::new(&Origin::default(), draft.limits)));
        // Small letters start the high states here: from `a`, where RLE starts from `p`.
        let as_rle = |byte: u8| match byte {
            b'a'..=b'j' if draft.last_state > 1 => Some(byte - b'a' + b'p'),
            _ => (!byte.is_ascii_lowercase()).then_some(byte),
        };
        let (used, result) =
            body.feed(&Vec::from_iter(value.bytes().map_while(as_rle)), draft.last_state);
        result.map_err(|error| line.place_of(&value[used..]).mark(error))?;
        if let Some(found) = value[used..].chars().next() {
            let cause = format!("unexpected character {found:?} among the MCell cells");
            return Err(line.error(&value[used..], cause));
        }
    }
    settings.apply(draft)?;
    let body = body.ok_or_else(|| malformed("no pattern found: no `#L` line gives any cells"))?;
    let grid = draft.grid();
    Ok((body.finish()?, (settings.board.is_some() && grid.is_bounded()).then(|| grid.rect())))
}

/// A line's keyword and value, with or without a blank between them.
fn keyed<'a>(line: &'a Line<'_>) -> Option<(&'a str, &'a str)> {
    let (tag, value) = line.tagged()?;
    let keywords = ["BOARD", "DIV", "GAME", "GOLLY", "RULE", "WRAP", "L"];
    let is_prose = |keyword| keyword == "L" && tag.contains(char::is_lowercase);
    Some(
        match keywords.into_iter().find(|it| tag.starts_with(it) && tag != *it && !is_prose(*it)) {
            Some(keyword) => (keyword, &line.text()[1 + keyword.len()..]),
            None => (tag, value),
        },
    )
}

#[derive(Default)]
struct Settings {
    game: Option<(String, Place)>,
    rule: Option<(String, Place)>,
    /// Golly's name for the rule, which overrides the game and the rule.
    golly: Option<(String, Place)>,
    board: Option<(Count, Count, Place)>,
    wraps: bool,
    /// The first active `#DIV` line, by which MCell adds or removes cells during the run.
    diversity: Option<Place>,
    diversities_are_off: bool,
}

impl Settings {
    fn take(&mut self, line: &Line<'_>, draft: &mut Draft<'_>) -> Result<()> {
        let (tag, value) = keyed(line).unwrap_or_default();
        let (value, place) = (value.trim(), line.place_of(value));
        match tag.to_ascii_uppercase().as_str() {
            "GAME" => self.game = Some((value.to_owned(), place)),
            "GOLLY" => self.golly = Some((value.to_owned(), place)),
            "RULE" => self.rule.get_or_insert((String::new(), place)).0.push_str(value),
            "BOARD" => {
                let sides = value.split_once(['x', 'X']);
                let (width, height) =
                    sides.ok_or_else(|| line.error(value, "expected a board such as 60x40"))?;
                let [width, height] = [width, height].map(|it| line.count(it.trim(), draft.limits));
                self.board = Some((width?, height?, place));
            }
            "WRAP" if matches!(value, "0" | "1") => self.wraps = value == "1",
            "WRAP" => return Err(line.error(value, "#WRAP must be 0 or 1")),
            "" | "C" | "CXRLE" | "D" | "N" | "O" => draft.note(line)?,
            "DIV" => {
                let is_active =
                    value.split(',').any(|field| field.trim().eq_ignore_ascii_case("act=1"));
                if after(value, "#SYSTEM").is_some() {
                    self.diversities_are_off = !is_active;
                } else if is_active {
                    self.diversity.get_or_insert(line.start);
                }
            }
            // The rest set up MCell's display.
            _ => {}
        }
        Ok(())
    }

    fn rule(&self) -> Result<Option<&(String, Place)>> {
        let is_known = |game: &str| {
            ["Life", "Generations", "Larger than Life"]
                .iter()
                .any(|it| game.eq_ignore_ascii_case(it))
        };
        if let (None, Some((game, place))) = (&self.golly, &self.game)
            && !is_known(game)
        {
            let rule = self.rule.as_ref().map_or("", |(rule, _)| rule);
            let family = format!("rule of the game {}", quoted(game));
            return Err(place.mark(Refusal::family(&family).naming(rule)));
        }
        Ok(self.golly.as_ref().or(self.rule.as_ref()))
    }

    /// Gives `draft` the rule, with the board as its grid.
    fn apply(&self, draft: &mut Draft<'_>) -> Result<()> {
        if let Some(place) = self.diversity.filter(|_| !self.diversities_are_off) {
            let cause = "this `#DIV` line has MCell change cells during the run, which is \
                         not supported; remove it";
            return Err(place.mark(Error::new(ErrorKind::Unsupported, cause)));
        }
        let stated = self.rule()?;
        let Some((width, height, place)) = &self.board else {
            return stated.map_or(Ok(()), |(rule, place)| draft.set_rule(rule, *place));
        };
        let (rule, place) = stated.map_or(("B3/S23", place), |(rule, place)| (rule, place));
        let topology = if self.wraps { 'T' } else { 'P' };
        draft.set_rule(&format!("{rule}:{topology}{width},{height}"), *place)
    }
}
