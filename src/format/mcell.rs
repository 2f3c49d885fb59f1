//! MCell: keyword lines, of which those marked `#L` join into one RLE body.

use super::draft::Draft;
use super::rle::Body;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::text::{Line, Place, Source, after, malformed, quoted};
use crate::base::{Allowance, Bounds, Coordinate, Count, Error, ErrorKind, Rect, Result};
use crate::pattern::tree;
use crate::rule::{Refusal, State};

/// The rules that are known by their tables in MCell's game "Rules table". A table is three settings, and then a
/// row of ten next states for each state. Zeros at the end are left out.
const TABLES: [(&str, &str); 3] = [
    ("B3/S23", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1"),
    ("LifeHistory", HISTORICAL_LIFE),
    (
        "WireWorld",
        "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,0,3,1,1,3,3,3,3,3,3",
    ),
];
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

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
    let mut has_higher_states = false;
    while let Some(line) = source.next_line()? {
        let Some((tag, value)) = keyed(&line) else {
            return Err(line.error(line.text(), "every line of an MCell file must start with `#`"));
        };
        if !tag.eq_ignore_ascii_case("L") {
            draft.charge(&line)?;
            settings.take(&line, draft)?;
            continue;
        }
        let (body, reading) = match &mut body {
            Some(started) => started,
            None => {
                // The rule is read now, so that one which cannot be run is named before its states are met.
                let reading = settings.reading(draft)?;
                let collector = RowCollector::new(&Origin::default(), draft.limits);
                body.insert((Body::new(collector).renumbering(|it| reading.meaning(it)), reading))
            }
        };
        has_higher_states |= value.contains(|it: char| it.is_ascii_alphabetic() && it != 'A');
        // Small letters start the high states here: from `a`, where RLE starts from `p`.
        let as_rle = |byte: u8| match byte {
            b'a'..=b'j' if reading.last_state > 1 || settings.has_many_colors => {
                Some(byte - b'a' + b'p')
            }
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
    let board = settings.apply(draft)?;
    let (body, reading) =
        body.ok_or_else(|| malformed("no pattern found: no `#L` line gives any cells"))?;
    if has_higher_states && reading != settings.reading(draft)? {
        return Err(malformed("the rule must come before the `#L` lines that use its states"));
    }
    Ok((body.finish()?, board))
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

/// How the states that are written become those of the rule.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Reading {
    last_state: State,
    /// Whether the table is HistoricalLife with marked states, which it numbers otherwise than LifeHistory.
    has_marked_history: bool,
}

impl Reading {
    fn meaning(self, written: State) -> State {
        // HistoricalLife has the starting cells in state 3, and the marked ones in 5 and 8.
        let state = match written {
            3 if self.has_marked_history => 5,
            5 if self.has_marked_history => 3,
            8 if self.has_marked_history => 4,
            _ => written,
        };
        // MCell saves the age of a live cell as its state.
        if state > self.last_state { 1 } else { state }
    }
}

#[derive(Default)]
struct Settings {
    game: Option<(String, Place)>,
    rule: Option<(String, Place)>,
    /// Golly's name for the rule, which overrides the game and the rule.
    golly: Option<(String, Place)>,
    board: Option<(Count, Count, Place)>,
    wraps: bool,
    /// Whether the palette is so large that an age may take two letters.
    has_many_colors: bool,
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
            "CCOLORS" => self.has_many_colors = value.parse().is_ok_and(|it: u32| it > 25),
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

    /// The rule that the file states, in our notation.
    fn rule(&self) -> Result<Option<(&str, Place)>> {
        let stated = self.golly.as_ref().or(self.rule.as_ref());
        let stated = stated.map(|(rule, place)| (rule.as_str(), *place));
        let rule = stated.map_or("", |(rule, _)| rule);
        let is_known = |game: &str| {
            ["Life", "Generations", "Larger than Life"]
                .iter()
                .any(|it| game.eq_ignore_ascii_case(it))
        };
        match (&self.golly, &self.game, self.name_of_table()) {
            (None, _, Some(name)) => Ok(stated.map(|(_, place)| (name, place))),
            (None, Some((game, place)), _) if !is_known(game) => {
                let family = format!("rule of the game {}", quoted(game));
                Err(place.mark(Refusal::family(&family).naming(rule)))
            }
            _ => Ok(stated),
        }
    }

    /// The text of `#RULE`, without the blanks and the final zeros that a table may have.
    fn table(&self) -> String {
        let text = self.rule.as_ref().map_or("", |(rule, _)| rule).replace(' ', "");
        text.trim_end_matches(',').trim_end_matches(",0").to_owned()
    }

    fn name_of_table(&self) -> Option<&'static str> {
        let table = if self.has_marked_history() { HISTORICAL_LIFE.into() } else { self.table() };
        TABLES.into_iter().find(|&(_, known)| known == table).map(|(name, _)| name)
    }

    /// Whether the table is HistoricalLife with more rows. As in Golly, those are taken for marked states.
    fn has_marked_history(&self) -> bool {
        let table = self.table();
        let more = table.strip_prefix(HISTORICAL_LIFE);
        self.golly.is_none() && more.is_some_and(|rows| rows.starts_with(','))
    }

    /// How the cells are to be read under the rule that has been stated so far.
    fn reading(&self, draft: &mut Draft<'_>) -> Result<Reading> {
        let mut states = None;
        // The file's own rule says which states are ages, even if the reader has another for the pattern.
        if let Some((rule, place)) = self.rule()? {
            let written = draft.expect_rule(rule, place)?;
            states = match written.is_name() {
                false => written.most_states().ok(),
                // A rule that is not found yet may be embedded further on. If not, the error comes at the end.
                true if draft.embedded.is_empty() => {
                    draft.find_rule(rule).ok().map(|rule| rule.states())
                }
                true => None,
            };
        }
        Ok(Reading {
            last_state: states.map_or(draft.last_state, |states| (states - 1) as State),
            has_marked_history: self.has_marked_history(),
        })
    }

    /// Gives `draft` the rule, with the board as its grid, and returns the board if there is one.
    fn apply(&self, draft: &mut Draft<'_>) -> Result<Option<Rect>> {
        if let Some(place) = self.diversity.filter(|_| !self.diversities_are_off) {
            let cause = "this `#DIV` line has MCell change cells during the run, which is \
                         not supported; remove it";
            return Err(place.mark(Error::new(ErrorKind::Unsupported, cause)));
        }
        let stated = self.rule()?;
        let board =
            self.board.as_ref().filter(|(width, height, _)| !(width.is_zero() && height.is_zero()));
        let Some((width, height, place)) = board else {
            stated.map_or(Ok(()), |(rule, place)| draft.set_rule(rule, place))?;
            return Ok(None);
        };
        let (rule, place) = stated.unwrap_or(("B3/S23", *place));
        let topology = if self.wraps { 'T' } else { 'P' };
        let on_board = format!("{rule}:{topology}{width},{height}");
        let grid = draft.expect_rule(&on_board, place)?.grid();
        // No cell is ever born under WireWorld, so walls would change nothing but which engines can run it.
        let needs_no_grid = self.golly.is_none() && rule == "WireWorld" && !self.wraps;
        draft.set_rule(if needs_no_grid { rule } else { &on_board }, place)?;
        Ok(grid.is_bounded().then(|| grid.rect()))
    }
}
