//! `sparselife edit`.
//!
//! The `server` gives the files of `page/` to a browser, and each tab then opens a WebSocket, its
//! `connection`. A tab holds only its view and its selection. The pattern and its history are in
//! the one `Editor` that all tabs share.
//!
//! | Thread | Its job |
//! |---|---|
//! | Main | Keeps the player going, and rescues the edits at a signal |
//! | Server | Reads and writes the sockets, and has each `frame` drawn from the latest snapshot |
//! | Worker | Runs and edits the pattern, and draws the `live` frames of play that is too quick for snapshots |
//! | Requests | Carries out the `requests` of all tabs, one at a time and in the order that they came |
//! | Highlights | Finds the matches or the captured regions of the latest snapshot |
//! | One for each question | Copies, describes or exports a snapshot, as `questions` has it |

mod clip;
mod connection;
mod curve;
mod editor;
mod files;
mod frame;
mod highlights;
mod live;
mod message;
mod questions;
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
use crate::options::Input;
use crate::{console, signals};

/// The least time between two steps. It is a little less than a frame of most screens, so that none
/// is missed.
const FRAME: Duration = Duration::from_micros(1_000_000 / 64);

/// The apgcode of the empty pattern, which stands in for an input.
const EMPTY: &str = "xs0_0";

/// Watch and edit a pattern or a map in a browser
///
/// Starts a web server that only this machine can reach, prints its address, and opens it in a
/// browser. The page can save to the input file and to no other. Ctrl-C ends the program and writes
/// any unsaved edits to a new file.
#[derive(Args, Debug)]
#[command(mut_arg("file", |file| {
    let help = "The pattern or map to open: a file in any format, an apgcode, a name such as \
                gosper-gun, or - for standard input [default: an empty pattern]";
    file.required(false).default_value(EMPTY).hide_default_value(true).value_name("INPUT").help(help)
}))]
#[command(after_help = "\
Examples:
  sparselife edit patterns/gosper-gun.rle
  sparselife edit --rule B36/S23 --no-open")]
pub(crate) struct Edit {
    /// Listen on this port [default: any free port]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Print the editor's address, but do not open a browser
    #[arg(long)]
    no_open: bool,

    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    editing: EditingOptions,
}

impl Edit {
    pub(crate) fn execute(self) -> Result {
        let limits = self.editing.limits();
        let budget = self.editing.budget();
        let reader = self.input.reader_for(&self.input.file, &limits);
        let (content, source) = files::read_input(&self.input, &limits)?;
        let (player, unsaved) = self.editing.start(content, self.input.counting(), FRAME)?;
        let editor =
            Arc::new(Editor::new(player, source, self.input.counting(), reader, limits, budget));
        let ended = signals::termination()?;

        let server = Server::bind(self.port.unwrap_or(0))?;
        console::print(format!("{}\n", server.address()))?;
        if !self.no_open
            && let Err(error) = open::that_detached(server.one_time_address())
        {
            console::warn(format_args!(
                "no browser could be opened: {error}; open the address yourself"
            ));
        }
        let (jobs, queue) = mpsc::channel();
        let shared = editor.clone();
        thread::Builder::new().spawn(move || requests::carry_out_all(&shared, queue))?;
        let shared = editor.clone();
        thread::Builder::new().spawn(move || highlights::keep_up_to_date(&shared))?;
        server.spawn(editor.clone(), jobs)?;

        match (editor.run_until(&ended), unsaved.rescue("edit")) {
            (Ok(()), Some(rescued)) => console::note(rescued),
            (Err(failure), Some(rescued)) => return Err(rescued.of(failure)),
            (outcome, None) => outcome?,
        }
        Ok(())
    }
}
