//! The terminal: cells as half blocks, a line of status and a line of help.

use std::io::{self, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::time::Duration;
use std::{process, thread};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sparselife::{CancelToken, Count};

use super::player::Player;
use crate::failure::{Failure, Result};
use crate::report::grouped;
use crate::signals;

const HELP: &str =
    "q quit  space play/pause  n step  [ slower  ] faster  arrows pan  +- zoom  f fit";

/// A character is two pixels. Bit 0 of the index is the upper, and bit 1 the lower.
const HALF_BLOCKS: [char; 4] = [' ', '▀', '▄', '█'];

/// Restores the terminal when it is dropped, when any thread panics, and on a signal to end.
///
/// Ratatui's own clean-up is not used: it panics if the terminal has hung up.
pub(super) struct Screen(ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>);

impl Screen {
    pub(super) fn open() -> Result<Self> {
        let unusable = |error| Failure::failed(format!("`view` cannot use the terminal: {error}"));
        let terminal = Terminal::new(CrosstermBackend::new(io::stdout())).map_err(unusable)?;
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let ended = signals::termination()?;
        thread::Builder::new().spawn(move || exit_when(&ended))?;
        terminal::enable_raw_mode().map_err(unusable)?;
        let screen = Self(ManuallyDrop::new(terminal));
        execute!(io::stdout(), EnterAlternateScreen, terminal::Clear(terminal::ClearType::All))?;
        Ok(screen)
    }

    pub(super) fn draw(&mut self, player: &mut Player) -> Result {
        self.0.try_draw(|frame| {
            paint(player, frame.area(), frame.buffer_mut()).map_err(io::Error::other)
        })?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Ends the process on a signal or a hang-up. The main thread cannot, since reading keys from a
/// terminal that has hung up never returns.
fn exit_when(ended: &CancelToken) {
    while !ended.is_cancelled() && io::stdout().is_terminal() {
        thread::sleep(Duration::from_millis(50));
    }
    let _no_more_frames = io::stdout().lock();
    restore();
    process::exit(0);
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), LeaveAlternateScreen, Show);
    }
}

pub(super) fn paint(
    player: &mut Player,
    area: Rect,
    buffer: &mut Buffer,
) -> sparselife::Result<()> {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [board, status_line, help_line] = Layout::vertical(rows).areas(area);
    let viewport = player.viewport(board.width.into(), 2 * u32::from(board.height)).clone();
    let width = usize::from(board.width);
    let mut pixels = vec![0u8; 2 * width * usize::from(board.height)];
    viewport.draw(&player.shown.pattern, &mut pixels, 0, 1)?;
    for place in board.positions() {
        let upper = 2 * usize::from(place.y - board.y) * width + usize::from(place.x - board.x);
        buffer[place].set_char(HALF_BLOCKS[usize::from(pixels[upper] + 2 * pixels[upper + width])]);
    }
    Line::from(status(player, viewport.zoom().into())).reversed().render(status_line, buffer);
    Line::from(player.trouble.as_deref().unwrap_or(HELP)).render(help_line, buffer);
    Ok(())
}

fn status(player: &Player, zoom: i32) -> String {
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
    format!(
        " {state}  {speed}  zoom {pixels}:{cells}  gen {}  pop {}",
        brief(&generation),
        brief(population)
    )
}

fn power_of_two(exponent: i32) -> String {
    if exponent <= 10 { (1 << exponent).to_string() } else { format!("2^{exponent}") }
}

/// `count` in full if it is short, and otherwise its first digits, marked as rough.
fn brief(count: &Count) -> String {
    match count.to_string() {
        digits if digits.len() <= 12 => grouped(count),
        digits => format!("~{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1),
    }
}
