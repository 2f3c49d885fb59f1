//! A frame: the board, a line of status, and a line for help or a question.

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
use crate::report::{brief, grouped};

const HINTS: &str = "q quit  ? keys  space play  n step  b back  g go to  e edit  s save";
const EDITING_HINTS: &str = "e done  arrows move  d draw  x erase  s save  ? keys";

pub(super) fn paint(
    viewer: &mut Viewer,
    area: Rect,
    buffer: &mut Buffer,
) -> sparselife::Result<()> {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [board, status_line, last_line] = Layout::vertical(rows).areas(area);
    viewer.camera.resize(board.width.into(), 2 * u32::from(board.height));
    viewer.frame();
    board::paint(
        &viewer.player.shown.pattern,
        &viewer.camera,
        viewer.cursor,
        viewer.style,
        board,
        buffer,
    )?;
    let zoom = viewer.camera.viewport().zoom().into();
    let status = Some(status(&viewer.player, zoom, grouped))
        .filter(|exact| exact.len() <= status_line.width.into())
        .unwrap_or_else(|| status(&viewer.player, zoom, brief));
    Line::from(status).reversed().render(status_line, buffer);

    if matches!(viewer.dialog, Some(Dialog::Keys)) {
        overlay(KEYS.lines().map(str::to_owned).collect(), board, buffer);
    } else if let Some(notice) = &viewer.player.notice {
        let letters = Vec::from_iter(printable(notice).chars());
        let lines = letters.chunks(board.width.max(1).into()).map(String::from_iter);
        overlay(lines.collect(), board, buffer);
    }
    if let Some(question) = viewer.question() {
        // What is being typed is at the end, so that is what must show.
        let question = Line::from(printable(&question)).bold();
        let is_long = question.width() > last_line.width.into();
        if is_long { question.right_aligned() } else { question }.render(last_line, buffer);
        return Ok(());
    }
    let (x, y) = viewer.place();
    let place = Line::from(format!("  x {}  y {}", signed(&x), signed(&y)));
    let columns = [Constraint::Fill(1), Constraint::Length(place.width() as u16)];
    let [left, right] = Layout::horizontal(columns).areas(last_line);
    let hints = if viewer.cursor.is_some() { EDITING_HINTS } else { HINTS };
    Line::from(whole_hints(hints, left.width.into())).render(left, buffer);
    place.render(right, buffer);
    Ok(())
}

/// As many of `hints` as fit in `width`.
fn whole_hints(hints: &str, width: usize) -> &str {
    let ends = hints.match_indices("  ").map(|(end, _)| end).chain([hints.len()]);
    &hints[..ends.filter(|&end| end <= width).max().unwrap_or(0)]
}

/// Writes `lines` over the foot of the board.
fn overlay(lines: Vec<String>, board: Rect, buffer: &mut Buffer) {
    let rows = board.rows().skip(usize::from(board.height).saturating_sub(lines.len()));
    for (line, row) in lines.into_iter().zip(rows) {
        Clear.render(row, buffer);
        Line::from(line).render(row, buffer);
    }
}

pub(super) fn status(player: &Player, zoom: i32, write: fn(&Count) -> String) -> String {
    let state = match (player.playing, player.is_active()) {
        (true, _) => "playing",
        (false, true) => "working",
        (false, false) => "paused ",
    };
    let speed = match player.speed {
        ..=0 => format!("{:.0}/s", player.frame_time().as_secs_f64().recip()),
        doublings => format!("step {}", power_of_two(doublings)),
    };
    let (generation, population) = (player.shown.pattern.generation(), &player.shown.population);
    let (pixels, cells) = (power_of_two(zoom.max(0)), power_of_two(-zoom.min(0)));
    let unsaved = if player.shown.is_unsaved { "  unsaved" } else { "" };
    format!(
        " {state}  {speed}  zoom {pixels}:{cells}  gen {}  pop {}{unsaved}",
        write(&generation),
        write(population)
    )
}

fn power_of_two(exponent: i32) -> String {
    if exponent <= 10 { (1 << exponent).to_string() } else { format!("2^{exponent}") }
}

/// `coordinate` in full if it fits an `i64`, and otherwise its first digits, marked as rough.
fn signed(coordinate: &Coordinate) -> String {
    let text = coordinate.to_string();
    let (sign, digits) = text.split_at(text.starts_with('-').into());
    match digits.len() {
        ..=19 => text,
        length => format!("~{sign}{}.{}e{}", &digits[..1], &digits[1..4], length - 1),
    }
}
