//! Puts the terminal into full-screen raw mode for the viewer, and restores it however the program
//! ends.

use std::io::{self, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::time::Duration;
use std::{process, thread};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use sparselife::CancelToken;

use super::paint::paint;
use super::viewer::Viewer;
use crate::editing::UnsavedEdits;
use crate::failure::{Failure, Result};
use crate::{console, signals};

/// How often to check for a termination signal or a hang-up.
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The terminal in full-screen mode. The terminal is restored when this is dropped, when any thread
/// panics, and on a termination signal.
///
/// The `Terminal` is never dropped, because its own clean-up panics if the terminal has hung up.
pub(super) struct Screen {
    terminal: ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>,
}

impl Screen {
    /// Takes over the terminal. On a termination signal or a hang-up, `unsaved` is written to a
    /// file before the process exits.
    pub(super) fn open(unsaved: UnsavedEdits) -> Result<Self> {
        let unusable = |error| Failure::failed(format!("`view` cannot use the terminal: {error}"));
        let terminal = Terminal::new(CrosstermBackend::new(io::stdout())).map_err(unusable)?;
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let termination = signals::cancel_on_termination()?;
        thread::Builder::new().spawn(move || exit_when(&termination, &unsaved))?;
        terminal::enable_raw_mode().map_err(unusable)?;
        // From here on, an early return drops `screen`, which restores the terminal.
        let screen = Self { terminal: ManuallyDrop::new(terminal) };
        execute!(io::stdout(), EnterAlternateScreen, terminal::Clear(terminal::ClearType::All))?;
        execute!(io::stdout(), EnableMouseCapture)?;
        // Bracketed paste delivers pasted text as one event instead of as keys. Old Windows
        // consoles do not support it, so an error is ignored.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(screen)
    }

    pub(super) fn draw(&mut self, viewer: &mut Viewer) -> Result {
        self.terminal.try_draw(|frame| {
            paint(viewer, frame.area(), frame.buffer_mut()).map_err(io::Error::other)
        })?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Waits for a termination signal or a hang-up, saves any unsaved edits, and exits the process.
/// This needs its own thread, because the main thread blocks forever if it reads keys from a
/// terminal that has hung up.
fn exit_when(termination: &CancelToken, unsaved: &UnsavedEdits) {
    // After a hang-up (as when the terminal's window is closed), `is_terminal` returns false.
    while !termination.is_cancelled() && io::stdout().is_terminal() {
        thread::sleep(EXIT_POLL_INTERVAL);
    }
    // Save the edits first, because a write to a terminal that nobody reads may block forever.
    let rescued = unsaved.rescue("view");
    // Holding the lock stops the main thread from drawing over the restored terminal.
    let _stdout_lock = io::stdout().lock();
    restore();
    if let Some(rescued) = rescued {
        console::note(rescued);
    }
    process::exit(0);
}

/// Returns the terminal to its normal mode, if it is in raw mode. Errors are ignored.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, Show);
        let _ = execute!(io::stdout(), DisableBracketedPaste);
    }
}
