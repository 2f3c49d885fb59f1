//! Lays out and draws one frame of the terminal viewer: the board (the cells), a status line, and a
//! last line with key hints or a prompt.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};
use sparselife::{Coordinate, Count};

use super::board;
use super::controls::KEYS;
use super::viewer::{Dialog, Viewer};
use crate::console::printable;
use crate::editing::Player;
use crate::report::{abbreviated, with_commas};

const HINTS: &str = "q quit  ? keys  space play  n step  b back  g go to  e edit  s save";
const EDITING_HINTS: &str = "e done  arrows move  d draw  x erase  s save  ? keys";

/// Draws a whole frame into `area` of `buffer`, after resizing the viewer's camera to match.
pub(super) fn paint(
    viewer: &mut Viewer,
    area: Rect,
    buffer: &mut Buffer,
) -> sparselife::Result<()> {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [board, status_line, last_line] = Layout::vertical(rows).areas(area);
    // Each character is two pixels high.
    viewer.camera.resize(board.width.into(), 2 * u32::from(board.height));
    viewer.update_view();
    board::paint(
        &viewer.player.snapshot.pattern,
        &viewer.camera,
        viewer.cursor,
        viewer.style,
        board,
        buffer,
    )?;
    let zoom = viewer.camera.viewport().zoom().into();
    let mut status_text = status(&viewer.player, zoom, with_commas);
    if status_text.len() > status_line.width.into() {
        status_text = status(&viewer.player, zoom, abbreviated);
    }
    Line::from(status_text).reversed().render(status_line, buffer);

    if matches!(viewer.dialog, Some(Dialog::Keys)) {
        overlay(KEYS.lines().map(str::to_owned).collect(), board, buffer);
    } else if let Some(notice) = &viewer.player.notice {
        let characters = Vec::from_iter(printable(notice).chars());
        let lines = characters.chunks(board.width.max(1).into()).map(String::from_iter);
        overlay(lines.collect(), board, buffer);
    }
    if let Some(prompt) = viewer.prompt() {
        // The user types at the end of the prompt, so keep the end visible if it is too long.
        let mut line = Line::from(printable(&prompt)).bold();
        if line.width() > last_line.width.into() {
            line = line.right_aligned();
        }
        line.render(last_line, buffer);
        return Ok(());
    }
    let (x, y) = viewer.coordinates();
    let coordinates =
        Line::from(format!("  x {}  y {}", format_coordinate(&x), format_coordinate(&y)));
    let columns = [Constraint::Fill(1), Constraint::Length(coordinates.width() as u16)];
    let [left, right] = Layout::horizontal(columns).areas(last_line);
    let hints = if viewer.cursor.is_some() { EDITING_HINTS } else { HINTS };
    Line::from(whole_hints(hints, left.width.into())).render(left, buffer);
    coordinates.render(right, buffer);
    Ok(())
}

/// Returns the longest prefix of `hints` that fits in `width` columns without cutting a hint. Hints
/// are separated by two spaces.
fn whole_hints(hints: &str, width: usize) -> &str {
    let ends = hints.match_indices("  ").map(|(end, _)| end).chain([hints.len()]);
    &hints[..ends.filter(|&end| end <= width).max().unwrap_or(0)]
}

/// Writes `lines` over the bottom rows of the board.
fn overlay(lines: Vec<String>, board: Rect, buffer: &mut Buffer) {
    let rows = board.rows().skip(usize::from(board.height).saturating_sub(lines.len()));
    for (line, row) in lines.into_iter().zip(rows) {
        Clear.render(row, buffer);
        Line::from(line).render(row, buffer);
    }
}

/// Returns the text of the status line. A cell is 2^`zoom` pixels wide. `format_count` formats the
/// generation and the population.
pub(super) fn status(player: &Player, zoom: i32, format_count: fn(&Count) -> String) -> String {
    let state = match (player.playing, player.is_active()) {
        (true, _) => "playing",
        // The player is paused, but a single step, a seek or an edit has not finished yet.
        (false, true) => "working",
        (false, false) => "paused ",
    };
    // The speed is an exponent. Up to 0, each step is one generation, so show the steps per second.
    // Above 0, show the 2^`speed` generations of each step.
    let speed = match player.speed {
        ..=0 => format!("{:.0}/s", player.step_interval().as_secs_f64().recip()),
        doublings => format!("step {}", power_of_two(doublings)),
    };
    let generation = player.snapshot.pattern.generation();
    let population = &player.snapshot.population;
    // The zoom is shown as a ratio of pixels to cells, such as 4:1 or 1:4.
    let pixels = power_of_two(zoom.max(0));
    let cells = power_of_two(-zoom.min(0));
    let unsaved = if player.snapshot.is_unsaved { "  unsaved" } else { "" };
    format!(
        " {state}  {speed}  zoom {pixels}:{cells}  gen {}  pop {}{unsaved}",
        format_count(&generation),
        format_count(population)
    )
}

/// Formats 2^`exponent`: in decimal up to 1024, and as a power above that.
fn power_of_two(exponent: i32) -> String {
    if exponent <= 10 { (1 << exponent).to_string() } else { format!("2^{exponent}") }
}

/// Formats `coordinate` in full if it has at most 19 digits, as any `i64` does, and otherwise
/// approximately, as in `~1.234e30`.
fn format_coordinate(coordinate: &Coordinate) -> String {
    let text = coordinate.to_string();
    let (sign, digits) = text.split_at(text.starts_with('-').into());
    match digits.len() {
        ..=19 => text,
        length => format!("~{sign}{}.{}e{}", &digits[..1], &digits[1..4], length - 1),
    }
}
