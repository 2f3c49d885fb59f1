//! `sparselife edit`: a pattern editor that runs in a browser, backed by a local web server.
//!
//! The `server` sends the *page* (the files in `page/`) to the browser. Each tab then opens a
//! WebSocket, which `connection` handles. A tab holds only its own view and selection. The pattern
//! and its history stay in this process, behind the one `Editor` that all tabs share.
//!
//! An edit travels like this:
//!
//! 1. The page sends a request over its socket, in the format that `message` defines.
//! 2. The request thread turns the request into an operation for the `Player`. [`crate::editing`]
//!    explains the player, the worker thread and the timeline.
//! 3. The worker thread applies the operation to the timeline, and returns a *snapshot*: a copy of
//!    the pattern and its status.
//! 4. The main thread collects the snapshot. The request thread then replies to the tab.
//! 5. Each tab's connection sends an *update*, with the new status and a *frame*: an image of the
//!    cells in that tab's view. The page colors the frame and paints it.
//!
//! | Thread | Job |
//! |---|---|
//! | Main | Polls the player, and saves any unsaved edits when a signal ends the program |
//! | Server | Reads and writes the sockets, and has Tokio's blocking pool draw each `frame` |
//! | Worker | Runs and edits the pattern, and draws `live` frames when play skips snapshots |
//! | Requests | Handles the `requests` of all tabs, one at a time, in order of arrival |
//! | Highlights | Searches the latest snapshot for matches or captured regions (`highlights`) |
//! | One per query | Answers one of the read-only `queries`, such as a copy or an export |

mod clipboard;
mod connection;
mod editor;
mod files;
mod frame;
mod highlights;
mod live;
mod message;
mod population_history;
mod queries;
mod random;
mod requests;
mod server;

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use clap::Args;
use editor::Editor;
use server::Server;

use crate::editing::EditingOptions;
use crate::failure::Result;
use crate::options::InputOptions;
use crate::{console, signals};

/// The shortest time between the steps of play. It is slightly less than the time between refreshes
/// of a 60 Hz display, so that every refresh has a new generation to show.
const STEP_INTERVAL: Duration = Duration::from_micros(1_000_000 / 64);

/// The apgcode of the empty pattern, which is the default input.
const EMPTY_APGCODE: &str = "xs0_0";

/// Watch and edit a pattern or a map in a browser
///
/// Starts a web server that only this machine can reach, prints its address, and opens that address
/// in a browser. The page can save only to the input file. Ctrl-C ends the program and writes any
/// unsaved edits to a new file.
#[derive(Args, Debug)]
#[command(mut_arg("file", |file| {
    let help = "The pattern or map to open: a file in any format, an apgcode, a name such as \
                gosper-gun, or - for standard input [default: an empty pattern]";
    file.required(false)
        .default_value(EMPTY_APGCODE)
        .hide_default_value(true)
        .value_name("INPUT")
        .help(help)
}))]
#[command(after_help = "\
Examples:
  sparselife edit patterns/gosper-gun.rle
  sparselife edit --rule B36/S23 --no-open")]
pub(crate) struct EditCommand {
    /// Listen on this port [default: any free port]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Print the editor's address, but do not open a browser
    #[arg(long)]
    no_open: bool,

    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    editing: EditingOptions,
}

impl EditCommand {
    /// Starts the threads, and serves the page until a signal ends the program.
    pub(crate) fn execute(self) -> Result {
        let limits = self.editing.limits();
        let budget = self.editing.budget();
        let reader = self.input.reader_for(&self.input.file, &limits);
        let (content, origin) = files::read_input(&self.input, &limits)?;
        let (player, unsaved) =
            self.editing.start(content, self.input.counting(), STEP_INTERVAL)?;
        let editor =
            Arc::new(Editor::new(player, origin, self.input.counting(), reader, limits, budget));
        let termination = signals::cancel_on_termination()?;

        // Port 0 asks the system for any free port.
        let server = Server::bind(self.port.unwrap_or(0))?;
        console::print(format!("{}\n", server.address()))?;
        // The browser gets an address that works only once, because other users can see its command
        // line.
        if !self.no_open
            && let Err(error) = open::that_detached(server.one_time_address())
        {
            console::warn(format_args!(
                "no browser could be opened: {error}; open the address yourself"
            ));
        }
        let (request_sender, request_receiver) = mpsc::channel();
        let request_editor = editor.clone();
        thread::Builder::new()
            .spawn(move || requests::handle_all(&request_editor, request_receiver))?;
        let highlight_editor = editor.clone();
        thread::Builder::new().spawn(move || highlights::keep_up_to_date(&highlight_editor))?;
        server.spawn(editor.clone(), request_sender)?;

        let outcome = editor.run_until(&termination);
        // `rescue` writes any unsaved edits to a new file, and returns a message that says where.
        match (outcome, unsaved.rescue("edit")) {
            (Ok(()), Some(rescued)) => console::note(rescued),
            (Err(failure), Some(rescued)) => return Err(rescued.prefixed_with(failure)),
            (outcome, None) => outcome?,
        }
        Ok(())
    }
}
