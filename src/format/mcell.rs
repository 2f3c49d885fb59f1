//! Reads MCell, the format of Mirek's Cellebration.
//!
//! ```text
//! #MCell 4.20
//! #GAME Life
//! #RULE 23/3
//! #BOARD 60x40
//! #WRAP 1
//! #L .A$..A$3A
//! ```
//!
//! Every line starts with a keyword. The `#L` lines together hold the cells, in nearly the same
//! syntax as multi-state RLE. `#GAME` names a family of rules, and `#BOARD` and `#WRAP` give a
//! bounded grid, here called the *board*.

use super::builder::DocumentBuilder;
use super::rle::BodyDecoder;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::text::{
    Line, Source, TextPosition, malformed, quoted, strip_prefix_ignoring_case,
};
use crate::base::{Allowance, Bounds, Coordinate, Count, Error, ErrorKind, Rect, Result};
use crate::pattern::tree;
use crate::rule::{RuleError, State};

/// The supported rules of MCell's game "Rules table". Each is this library's name for the rule, and
/// MCell's table for it. A table is three settings, and then a row of ten next states for each
/// state. Zeros at the end are left out.
const TABLES: [(&str, &str); 3] = [
    ("B3/S23", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1"),
    ("LifeHistory", HISTORICAL_LIFE),
    (
        "WireWorld",
        "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,0,3,1,1,3,3,3,3,3,3",
    ),
];
/// The table of MCell's rule HistoricalLife, which is read as LifeHistory.
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// Reads an MCell file, starting at its `#MCell` line.
pub(super) fn read(source: &mut Source<'_>, mut builder: DocumentBuilder<'_>) -> Result<Document> {
    let (collector, board) = read_runs(source, &mut builder)?;
    let mut cells = collector.finish()?;
    if let Some((board, bounds)) = board.zip(tree::bounds(cells.occupied())) {
        let [dx, dy] = centering_shift(board, bounds);
        cells = cells.moved(dx, dy, &Allowance::unmetered(builder.limits))?;
    }
    builder.finish(cells, Format::MCell)
}

/// Returns the shift that centers the cells on `board`. As in Golly, the pattern is first put in
/// the board's top-left corner. It then moves by half of the space that the live cells' bounding
/// box, `cells`, leaves free, rounded up.
fn centering_shift(board: Rect, cells: Bounds) -> [Coordinate; 2] {
    let shift = |corner: i64, board_side: u128, cells_side: Count| {
        let free_space_plus_one = Coordinate::from(board_side + 1) - cells_side.into();
        Coordinate(free_space_plus_one.0 / 2 + corner)
    };
    [
        shift(board.left(), board.width(), cells.width),
        shift(board.top(), board.height(), cells.height),
    ]
}

/// Reads every line. Returns the cells, starting at (0, 0), and the board if there is one.
fn read_runs<'a>(
    source: &mut Source<'_>,
    builder: &mut DocumentBuilder<'a>,
) -> Result<(RowCollector<'a>, Option<Rect>)> {
    // Skip the `#MCell` line.
    source.line()?;
    let mut settings = McellSettings::default();
    // The decoder of runs and its state mapping, which are created at the first `#L` line.
    let mut decoding = None;
    // Whether any cell so far is in a state above 1 (`A`).
    let mut has_higher_states = false;
    while let Some(line) = source.next_line()? {
        let Some((tag, value)) = split_keyword(&line) else {
            return Err(line.error(line.text(), "every line of an MCell file must start with `#`"));
        };
        if !tag.eq_ignore_ascii_case("L") {
            builder.charge_text(&line)?;
            settings.read_line(&line, builder)?;
            continue;
        }
        let (body, state_mapping) = match &mut decoding {
            Some(started) => started,
            None => {
                // Parse the rule before the cells, so that an unsupported rule is reported rather
                // than one of its states.
                let state_mapping = settings.state_mapping(builder)?;
                let collector = RowCollector::new(&Origin::default(), builder.limits);
                decoding.insert((
                    BodyDecoder::new(collector)
                        .with_state_map(|state| state_mapping.map_state(state)),
                    state_mapping,
                ))
            }
        };
        has_higher_states |=
            value.contains(|letter: char| letter.is_ascii_alphabetic() && letter != 'A');
        // States above 24 have a lowercase prefix, which starts from `a` in MCell and from `p` in
        // RLE. Any other lowercase letter stops the decoding, and is reported below.
        let as_rle = |byte: u8| match byte {
            b'a'..=b'j' if state_mapping.max_state > 1 || settings.has_many_colors => {
                Some(byte - b'a' + b'p')
            }
            _ => (!byte.is_ascii_lowercase()).then_some(byte),
        };
        let (used, result) =
            body.feed(&Vec::from_iter(value.bytes().map_while(as_rle)), builder.max_state);
        result.map_err(|error| line.position_of(&value[used..]).attach_to(error))?;
        if let Some(found) = value[used..].chars().next() {
            let cause = format!("unexpected character {found:?} among the MCell cells");
            return Err(line.error(&value[used..], cause));
        }
    }
    let board = settings.apply(builder)?;
    let (body, state_mapping) =
        decoding.ok_or_else(|| malformed("no pattern found: no `#L` line gives any cells"))?;
    if has_higher_states && state_mapping != settings.state_mapping(builder)? {
        return Err(malformed("the rule must come before the `#L` lines that use its states"));
    }
    Ok((body.finish()?, board))
}

/// Splits a `#` line into its keyword and its value, with or without a blank between them.
fn split_keyword<'a>(line: &'a Line<'_>) -> Option<(&'a str, &'a str)> {
    let (tag, value) = line.tagged()?;
    let keywords = ["BOARD", "DIV", "GAME", "GOLLY", "RULE", "WRAP", "L"];
    // A tag such as `#Life` is a word, and not `#L` followed by cells.
    let is_prose = |keyword| keyword == "L" && tag.contains(char::is_lowercase);
    let glued_keyword = keywords
        .into_iter()
        .find(|keyword| tag.starts_with(keyword) && tag != *keyword && !is_prose(*keyword));
    Some(match glued_keyword {
        Some(keyword) => (keyword, &line.text()["#".len() + keyword.len()..]),
        None => (tag, value),
    })
}

/// Converts the states that are written in the file to those of the rule.
#[derive(Clone, Copy, PartialEq, Eq)]
struct StateMapping {
    /// The highest state of the rule.
    max_state: State,
    /// Whether the table is HistoricalLife with extra states for marking cells. Their numbers
    /// differ from those in LifeHistory.
    has_marked_history: bool,
}

impl StateMapping {
    /// Returns the rule's state for the state `written` in the file.
    fn map_state(self, written: State) -> State {
        // HistoricalLife has the starting cells in state 3, and the marked ones in 5 and 8.
        // LifeHistory has them in 5, 3 and 4.
        let state = match written {
            3 if self.has_marked_history => 5,
            5 if self.has_marked_history => 3,
            8 if self.has_marked_history => 4,
            _ => written,
        };
        // MCell saves the age of a live cell as its state, so a state that the rule lacks means
        // "alive".
        if state > self.max_state { 1 } else { state }
    }
}

/// The values of the keyword lines so far. Each `TextPosition` says where a value was given, for
/// error messages.
#[derive(Default)]
struct McellSettings {
    game: Option<(String, TextPosition)>,
    rule: Option<(String, TextPosition)>,
    /// Golly's name for the rule, which overrides the game and the rule.
    golly: Option<(String, TextPosition)>,
    /// The width and height from `#BOARD`.
    board: Option<(Count, Count, TextPosition)>,
    /// Whether the board is a torus.
    wraps: bool,
    /// Whether the palette is so large that the age of a cell may take two letters.
    has_many_colors: bool,
    /// The first active `#DIV` line. Such a "diversity" makes MCell add or remove cells during the
    /// run.
    diversity: Option<TextPosition>,
    /// Whether `#DIV #SYSTEM` has switched off all diversities.
    diversities_are_off: bool,
}

impl McellSettings {
    /// Reads any keyword line other than `#L`.
    fn read_line(&mut self, line: &Line<'_>, builder: &mut DocumentBuilder<'_>) -> Result<()> {
        // The caller has already checked that the line has a keyword.
        let (tag, value) = split_keyword(line).unwrap_or_default();
        let place = line.position_of(value);
        let value = value.trim();
        match tag.to_ascii_uppercase().as_str() {
            "GAME" => self.game = Some((value.to_owned(), place)),
            "GOLLY" => self.golly = Some((value.to_owned(), place)),
            // A long rule continues over several lines.
            "RULE" => {
                let (rule, _) = self.rule.get_or_insert((String::new(), place));
                rule.push_str(value);
            }
            "BOARD" => {
                let sides = value.split_once(['x', 'X']);
                let (width, height) =
                    sides.ok_or_else(|| line.error(value, "expected a board such as 60x40"))?;
                let [width, height] =
                    [width, height].map(|side| line.parse_count(side.trim(), builder.limits));
                self.board = Some((width?, height?, place));
            }
            "WRAP" if matches!(value, "0" | "1") => self.wraps = value == "1",
            "WRAP" => return Err(line.error(value, "#WRAP must be 0 or 1")),
            // `.` and the single letters `A` to `X` cover only 25 states.
            "CCOLORS" => self.has_many_colors = value.parse().is_ok_and(|colors: u32| colors > 25),
            // These lines hold comments, the name, the author or an embedded rule table.
            "" | "C" | "CXRLE" | "D" | "N" | "O" => builder.add_hash_line(line)?,
            "DIV" => {
                let is_active =
                    value.split(',').any(|field| field.trim().eq_ignore_ascii_case("act=1"));
                if strip_prefix_ignoring_case(value, "#SYSTEM").is_some() {
                    self.diversities_are_off = !is_active;
                } else if is_active {
                    self.diversity.get_or_insert(line.start);
                }
            }
            // The other keywords only set up MCell's display.
            _ => {}
        }
        Ok(())
    }

    /// Returns the rule that the file states, as a string that this library can parse. Fails if the
    /// game is not supported.
    fn rule(&self) -> Result<Option<(&str, TextPosition)>> {
        let stated = self.golly.as_ref().or(self.rule.as_ref());
        let stated = stated.map(|(rule, place)| (rule.as_str(), *place));
        let rule = stated.map_or("", |(rule, _)| rule);
        let is_known = |game: &str| {
            ["Life", "Generations", "Larger than Life"]
                .iter()
                .any(|known| game.eq_ignore_ascii_case(known))
        };
        match (&self.golly, &self.game, self.name_of_table()) {
            (None, _, Some(name)) => Ok(stated.map(|(_, place)| (name, place))),
            (None, Some((game, place)), _) if !is_known(game) => {
                let family = format!("rule of the game {}", quoted(game));
                Err(place.attach_to(RuleError::unsupported_family(&family).into_error(rule)))
            }
            _ => Ok(stated),
        }
    }

    /// Returns the text of `#RULE`, without the blanks and the final zeros that a table may have.
    fn table(&self) -> String {
        let text = self.rule.as_ref().map_or("", |(rule, _)| rule).replace(' ', "");
        text.trim_end_matches(',').trim_end_matches(",0").to_owned()
    }

    /// Returns the name of the rule, if `#RULE` is one of the [`TABLES`].
    fn name_of_table(&self) -> Option<&'static str> {
        let table = if self.has_marked_history() { HISTORICAL_LIFE.into() } else { self.table() };
        TABLES.into_iter().find(|&(_, known)| known == table).map(|(name, _)| name)
    }

    /// Returns whether the table is HistoricalLife with extra rows. As in Golly, those rows are
    /// assumed to be marked states.
    fn has_marked_history(&self) -> bool {
        let table = self.table();
        let extra_rows = table.strip_prefix(HISTORICAL_LIFE);
        self.golly.is_none() && extra_rows.is_some_and(|rows| rows.starts_with(','))
    }

    /// Returns the mapping of states for the rule that the file has stated so far.
    fn state_mapping(&self, builder: &mut DocumentBuilder<'_>) -> Result<StateMapping> {
        let mut states = None;
        // The file's own rule determines which states are ages, even if the user overrides the
        // rule.
        if let Some((rule, place)) = self.rule()? {
            let written = builder.allow_states_of(rule, place)?;
            states = match written.is_name() {
                false => written.max_states().ok(),
                // A failure to find the name is ignored here, because its table may be embedded
                // further on in the file. If it is not, the error comes at the end.
                true if builder.embedded.is_empty() => {
                    builder.find_rule(rule).ok().map(|rule| rule.states())
                }
                // The name may be that of an embedded table which is not completely read yet.
                true => None,
            };
        }
        Ok(StateMapping {
            max_state: states.map_or(builder.max_state, |states| (states - 1) as State),
            has_marked_history: self.has_marked_history(),
        })
    }

    /// Sets the rule in `builder`, with the board as its grid, and returns the board if there is
    /// one.
    fn apply(&self, builder: &mut DocumentBuilder<'_>) -> Result<Option<Rect>> {
        if let Some(place) = self.diversity.filter(|_| !self.diversities_are_off) {
            let cause = "this `#DIV` line makes MCell change cells during the run, which is not \
                         supported; remove it";
            return Err(place.attach_to(Error::new(ErrorKind::Unsupported, cause)));
        }
        let stated = self.rule()?;
        let board =
            self.board.as_ref().filter(|(width, height, _)| !(width.is_zero() && height.is_zero()));
        let Some((width, height, place)) = board else {
            stated.map_or(Ok(()), |(rule, place)| builder.set_rule(rule, place))?;
            return Ok(None);
        };
        let (rule, place) = stated.unwrap_or(("B3/S23", *place));
        // In a rule's suffix, `T` is a torus and `P` is a grid with walls.
        let topology = if self.wraps { 'T' } else { 'P' };
        let on_board = format!("{rule}:{topology}{width},{height}");
        let grid = builder.allow_states_of(&on_board, place)?.grid();
        // No cell is ever born under WireWorld, so walls would not change the result. They would
        // only limit which engines can run it.
        let needs_no_grid = self.golly.is_none() && rule == "WireWorld" && !self.wraps;
        builder.set_rule(if needs_no_grid { rule } else { &on_board }, place)?;
        Ok(grid.is_bounded().then(|| grid.rect()))
    }
}
