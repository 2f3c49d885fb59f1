//! Taking over the terminal, and giving it back.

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
use crate::editing::Unsaved;
use crate::failure::{Failure, Result};
use crate::{console, signals};

/// Restores the terminal when it is dropped, when any thread panics, and on a signal to end.
///
/// Ratatui's own clean-up is not used: it panics if the terminal has hung up.
pub(super) struct Screen(ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>);

impl Screen {
    pub(super) fn open(unsaved: Unsaved) -> Result<Self> {
        let unusable = |error| Failure::failed(format!("`view` cannot use the terminal: {error}"));
        let terminal = Terminal::new(CrosstermBackend::new(io::stdout())).map_err(unusable)?;
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let ended = signals::termination()?;
        thread::Builder::new().spawn(move || exit_when(&ended, &unsaved))?;
        terminal::enable_raw_mode().map_err(unusable)?;
        let screen = Self(ManuallyDrop::new(terminal));
        execute!(io::stdout(), EnterAlternateScreen, terminal::Clear(terminal::ClearType::All))?;
        execute!(io::stdout(), EnableMouseCapture)?;
        // Pasted text then comes as one event, and not as keys. An old Windows console refuses this.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(screen)
    }

    pub(super) fn draw(&mut self, viewer: &mut Viewer) -> Result {
        self.0.try_draw(|frame| {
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

/// Ends the process on a signal or a hang-up. The main thread cannot, since reading keys from a
/// terminal that has hung up never returns.
fn exit_when(ended: &CancelToken, unsaved: &Unsaved) {
    while !ended.is_cancelled() && io::stdout().is_terminal() {
        thread::sleep(Duration::from_millis(50));
    }
    // The edits come first, since a write to a terminal that nobody reads may never return.
    let rescued = unsaved.rescue("view");
    let _no_more_frames = io::stdout().lock();
    restore();
    if let Some(rescued) = rescued {
        console::note(rescued);
    }
    process::exit(0);
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, Show);
        let _ = execute!(io::stdout(), DisableBracketedPaste);
    }
}
