//! The requests that the editor's web page can send, and the thread that handles them. The requests
//! of all tabs share one queue and are handled one at a time, so they cannot interfere with each
//! other. The exception is a *query*, which only reads the pattern: it is started in its turn, and
//! then runs on its own thread.
//!
//! Most requests become operations for the `Player`. [`crate::editing`] explains those, and defines
//! *play*, *seek* and *step*. A *map* is a rectangle of X and O marks, and the `highlights` module
//! defines *captured regions*.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;
use std::thread;

use serde_json::{Value, json};
use sparselife::capture::{Connectivity, Map, Mark};
use sparselife::{Coordinate, Count, Rect, Rule};
use tokio::sync::mpsc::UnboundedSender;

use super::clipboard::{PastedCells, lost_markings_warning};
use super::editor::{Editor, EditorState};
use super::files::{PatternOrigin, SaveTarget, read_upload};
use super::highlights::{self, HighlightKind};
use super::message::{AreaText, CellText, Message, area_json};
use super::queries::EditorQuery;
use super::random::random_u64;
use crate::editing::{Completion, EditorContent, Operation, PatternEdit, Snapshot};
use crate::failure::{Failure, Result};
use crate::report::abbreviated;

/// The error text for a cancelled request. The page recognizes it, and shows it as a notice rather
/// than as an error.
const CANCELLED: &str = "cancelled";

/// The size of a new map, in cells. The map grows to include anything drawn outside it.
const NEW_MAP_WIDTH: u64 = 48;
const NEW_MAP_HEIGHT: u64 = 32;

/// The header (the JSON part) of a request's [`Message`]. Its `type` field names the variant. A
/// message of type `ask` is parsed as an [`EditorQuery`] instead.
#[derive(serde::Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    PlayOrPause,
    /// Stops play. The reply is sent once the running step has ended.
    Pause,
    /// Parses coordinates that the user typed, such as `2^100`, and returns them in decimal.
    Place {
        x: String,
        y: String,
    },
    /// Advances by one generation if `is_single`, and otherwise by the current step length.
    Step {
        is_single: bool,
    },
    /// Goes back by one generation if `is_single`, and otherwise by the current step length.
    Back {
        is_single: bool,
    },
    GoTo {
        generation: String,
    },
    /// Confirms or declines a backward seek that would undo edits.
    Answer {
        may_undo_edits: bool,
    },
    /// Sets the speed. The step length is 2^`speed` generations. If `speed` is negative, the step
    /// length is 1 and play waits longer between steps.
    SetSpeed {
        speed: i32,
    },
    ChangeSpeed {
        doublings: i32,
    },
    /// Switches on or off the doubling of the step length after each step of play.
    ToggleDoubling,
    Undo,
    Redo,
    Draw {
        cells: Vec<CellText>,
        state: u8,
    },
    Clear {
        area: AreaText,
    },
    Fill {
        area: AreaText,
        density: f64,
    },
    Move {
        area: AreaText,
        orientation: String,
        corner: CellText,
    },
    /// Advances only the cells of `area`, by the current step length.
    Advance {
        area: AreaText,
    },
    Rule {
        rule: String,
    },
    /// Returns the bounding box and an image of the attached pattern text, after applying the
    /// rotations and flips that `turns` names.
    Preview {
        turns: Vec<String>,
    },
    /// Pastes the attached pattern text with its top left at `corner` or, without a corner, at its
    /// own coordinates.
    Paste {
        turns: Vec<String>,
        corner: Option<CellText>,
    },
    /// Highlights the captured regions. `is_diagonal` says whether diagonal neighbors are
    /// connected.
    ShowRegions {
        is_diagonal: bool,
    },
    /// Makes all cells of the captured regions alive.
    FillRegions {
        is_diagonal: bool,
    },
    HideHighlights,
    /// Opens another pattern or map. If there are unsaved edits, this fails unless `may_drop_edits`
    /// is set, so that a tab cannot discard edits that it does not know about yet.
    Open {
        what: OpenTarget,
        may_drop_edits: bool,
    },
    /// Saves the pattern to the input file.
    Save,
}

/// What an `Open` request opens.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
enum OpenTarget {
    EmptyPattern,
    EmptyMap,
    /// The built-in pattern or map with this name.
    BuiltIn(String),
    /// An uploaded file with this name. Its contents are the message's attachment.
    File(String),
}

/// A request that waits for the request thread.
pub(super) struct QueuedRequest {
    message: Message,
    reply: ReplySender,
}

/// Sends the reply to a request back to the tab that made it.
#[derive(Clone)]
pub(super) struct ReplySender {
    /// The request's ID, which the reply repeats.
    pub(super) id: Value,
    pub(super) outbox: UnboundedSender<Message>,
}

impl ReplySender {
    /// Sends `answer`, or the text of its error.
    pub(super) fn send(self, answer: Result<Message>) {
        let mut message =
            answer.unwrap_or_else(|failure| json!({"error": failure.to_string()}).into());
        message.header["type"] = json!("reply");
        message.header["id"] = self.id;
        // The tab may have been closed.
        let _ = self.outbox.send(message);
    }
}

impl QueuedRequest {
    /// Wraps a request for the queue, and counts it as pending until it has been handled.
    pub(super) fn new(editor: &Editor, message: Message, reply: ReplySender) -> Self {
        editor.pending_requests.fetch_add(1, Ordering::SeqCst);
        Self { message, reply }
    }
}

/// Runs the request thread: handles each request in `request_queue` in order of arrival.
pub(super) fn handle_all(editor: &Arc<Editor>, request_queue: Receiver<QueuedRequest>) {
    for QueuedRequest { message, reply } in request_queue {
        let snapshot = editor.lock().player.snapshot.clone();
        match check_is_current(&message, &snapshot) {
            Err(failure) => reply.send(Err(failure)),
            Ok(()) if message.header["type"] == "ask" => {
                if let Err(failure) = spawn_query(&message, reply.clone(), editor) {
                    reply.send(Err(failure));
                }
            }
            Ok(()) => reply.send(handle_request(&message, &snapshot, editor)),
        }
        editor.pending_requests.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Returns an error if the request was based on outdated state. Every request names the pattern
/// that it is for. A request that is only safe for the exact cells that the user saw, such as the
/// clearing after a cut, also names the revision (version number) of those cells.
fn check_is_current(message: &Message, snapshot: &Snapshot) -> Result {
    if message.header["pattern"] != snapshot.pattern_id {
        return Err(Failure::failed("another pattern has been opened, so nothing was done"));
    }
    if message.header.get("revision").is_some_and(|revision| *revision != snapshot.revision) {
        return Err(Failure::failed("the cells have changed meanwhile, so nothing was done"));
    }
    Ok(())
}

/// Starts a thread that answers the query in `message` and sends the reply.
fn spawn_query(message: &Message, reply: ReplySender, editor: &Arc<Editor>) -> Result {
    let query: EditorQuery = message.parse()?;
    // Stop play, so that the answer is about the displayed generation. `is_ahead` means that play
    // has taken the engine past the latest snapshot. A slow seek need not be stopped, because the
    // display does not change until the seek ends.
    let is_changing = {
        let player = &editor.lock().player;
        player.playing || player.is_ahead()
    };
    let snapshot = if is_changing { pause(editor)? } else { editor.lock().player.snapshot.clone() };
    let cancel = editor.lock().cancel_queries.clone();
    let budget = editor.budget.clone().cancel_on(cancel.clone());
    let editor = editor.clone();
    thread::Builder::new().spawn(move || {
        let answer = query.answer(&snapshot, &editor, budget);
        reply.send(if cancel.is_cancelled() { Err(Failure::failed(CANCELLED)) } else { answer });
    })?;
    Ok(())
}

/// Handles a request that is not a query, and returns the reply. `snapshot` is the latest snapshot.
fn handle_request(message: &Message, snapshot: &Snapshot, editor: &Editor) -> Result<Message> {
    let request = message.parse()?;
    let attachment = &message.attachment;
    let limits = &editor.limits;
    let step_length =
        |is_single| if is_single { Count::from(1u8) } else { editor.lock().player.step_length() };
    let edit = |edit| run_and_wait(Operation::Edit(edit), editor);
    // A seek can take arbitrarily long, so it is only queued, and this thread goes on to the next
    // request.
    let enqueue = |operation| editor.change(|state| state.player.enqueue(operation));
    let needs_rule = matches!(
        request,
        Request::PlayOrPause
            | Request::Step { .. }
            | Request::GoTo { .. }
            | Request::Advance { .. }
            | Request::Rule { .. }
    );
    if snapshot.loaded.is_map && needs_rule {
        return Err(Failure::failed("a map has no rule and does not run"));
    }
    // A seek that awaits confirmation blocks the player. Any request that gets this far, other than
    // `Answer`, counts as declining it.
    if !matches!(request, Request::Answer { .. }) && editor.lock().player.unconfirmed.is_some() {
        editor.change(|state| state.player.resolve_confirmation(false));
    }
    match request {
        Request::PlayOrPause => editor.change(|state| state.player.play_or_pause()),
        Request::Pause => {
            let snapshot = pause(editor)?;
            let generation = snapshot.pattern.generation().to_string();
            let area = area_json(snapshot.bounds);
            let header =
                json!({"revision": snapshot.revision, "generation": generation, "area": area});
            return Ok(header.into());
        }
        Request::Place { x, y } => {
            let [x, y] = [x, y].map(|text| Coordinate::parse_with(&text, limits));
            return Ok(json!({"x": x?.to_string(), "y": y?.to_string()}).into());
        }
        Request::Step { is_single } => enqueue(Operation::Advance(step_length(is_single))),
        Request::Back { is_single } => enqueue(Operation::Back(step_length(is_single))),
        Request::GoTo { generation } => {
            let goal = Count::parse_with(&generation, limits)?;
            if goal < snapshot.first_generation() {
                return Err(Failure::failed(format!(
                    "the pattern starts at generation {}",
                    abbreviated(&snapshot.first_generation())
                )));
            }
            editor.change(|EditorState { player, .. }| {
                player.pause();
                // Going back to the start also restores the speed from before doubling began.
                if goal == snapshot.first_generation() {
                    player.speed = player.doubling_from.unwrap_or(player.speed);
                }
                player.enqueue(Operation::GoTo(goal));
            });
        }
        Request::Answer { may_undo_edits } => {
            editor.change(|state| state.player.resolve_confirmation(may_undo_edits))
        }
        Request::SetSpeed { speed } => {
            editor.change(|state| {
                state.player.change_speed(speed.saturating_sub(state.player.speed))
            });
        }
        Request::ChangeSpeed { doublings } => {
            editor.change(|state| state.player.change_speed(doublings))
        }
        Request::ToggleDoubling => editor.change(|EditorState { player, .. }| {
            player.doubling_from = match player.doubling_from {
                Some(_) => None,
                None => Some(player.speed),
            };
        }),
        Request::Undo => return run_and_wait(Operation::Undo, editor),
        Request::Redo => return run_and_wait(Operation::Redo, editor),
        Request::Draw { cells, state } => {
            return edit(PatternEdit::Draw(
                cells.into_iter().map(|CellText(cell)| (cell, state)).collect(),
            ));
        }
        Request::Clear { area: AreaText(area) } => return edit(PatternEdit::Clear(area)),
        Request::Fill { area: AreaText(area), density } => {
            return edit(PatternEdit::Fill { area, density, seed: random_u64()? });
        }
        Request::Move { area: AreaText(area), orientation, corner: CellText(corner) } => {
            return edit(PatternEdit::Move {
                area,
                orientation: orientation.parse()?,
                corner,
                overlap: None,
            });
        }
        Request::Advance { area: AreaText(area) } => {
            let generations = editor.lock().player.step_length();
            return edit(PatternEdit::Advance(area, generations));
        }
        Request::Rule { rule } => {
            let rule = find_rule(rule.trim(), snapshot, editor)?;
            let before = pause(editor)?.pattern;
            let mut reply = edit(PatternEdit::Rule(rule))?;
            let warning = lost_markings_warning(&before, &editor.lock().player.snapshot.pattern);
            reply.header["warnings"] = json!(warning.as_slice());
            return Ok(reply);
        }
        Request::Preview { turns } => {
            return PastedCells::read(attachment, &turns, snapshot, editor)?.preview();
        }
        Request::Paste { turns, corner } => {
            let pasted = PastedCells::read(attachment, &turns, snapshot, editor)?;
            return edit(pasted.into_edit(corner.map(|CellText(corner)| corner), limits)?);
        }
        Request::ShowRegions { is_diagonal } => {
            editor.change(|state| {
                state.highlights.set_kind(Some(HighlightKind::Regions(connectivity(is_diagonal))))
            });
        }
        Request::FillRegions { is_diagonal } => {
            let snapshot = pause(editor)?;
            let capture = highlights::capture(&snapshot, connectivity(is_diagonal), limits)?;
            // A map's X cells are a pattern's live cells. The captured cells are those that are X
            // after the capture and were not before.
            let after_capture = capture.map().to_pattern_with(snapshot.pattern.rule(), limits)?;
            let captured = after_capture
                .with_generation(snapshot.pattern.generation())
                .difference(&snapshot.pattern)?;
            return edit(PatternEdit::Paste(captured));
        }
        Request::HideHighlights => editor.change(|state| state.highlights.set_kind(None)),
        Request::Open { may_drop_edits: false, .. } if snapshot.is_unsaved => {
            return Err(Failure::failed("there are unsaved edits, so nothing was opened"));
        }
        Request::Open { what, .. } => return open(what, attachment, editor),
        Request::Save => return save(editor),
    }
    Ok(json!({}).into())
}

/// Stops play or a slow seek, waits for the operations that remain, and returns the resulting
/// snapshot.
fn pause(editor: &Editor) -> Result<Snapshot> {
    if editor.lock().player.is_active() {
        // Operations run in order, so once `CatchUp` has finished, all earlier ones have too.
        run_and_wait(Operation::CatchUp, editor)?;
    }
    Ok(editor.lock().player.snapshot.clone())
}

/// Stops play or a slow seek, queues `operation` and waits for it to finish. Returns the reply for
/// the page.
fn run_and_wait(operation: Operation, editor: &Editor) -> Result<Message> {
    let receiver = editor.change(|state| {
        state.player.pause();
        state.player.enqueue_with_result(operation)
    });
    // The channel closes without a result if the operation is discarded from the queue.
    let completion =
        receiver.recv().unwrap_or(Ok(Completion::Cancelled)).map_err(Failure::failed)?;
    let mut header = json!({"revision": editor.lock().player.snapshot.revision});
    match completion {
        Completion::Finished => {}
        Completion::Cancelled => return Err(Failure::failed(CANCELLED)),
        Completion::Placed(area) => header["area"] = area_json(Some(area)),
        Completion::Saved(text) => header["text"] = json!(text),
    }
    Ok(header.into())
}

fn connectivity(is_diagonal: bool) -> Connectivity {
    if is_diagonal { Connectivity::Eight } else { Connectivity::Four }
}

/// Returns the rule that `text` spells out or names. If `text` names the current rule, perhaps with
/// another grid, that rule is reused: its table may exist only in the pattern's own file, where a
/// search of the rule folders would not find it.
fn find_rule(text: &str, snapshot: &Snapshot, editor: &Editor) -> Result<Rule> {
    let current_rule = snapshot.pattern.rule().without_grid();
    let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
    // The grid is parsed as a suffix of `Life`, which needs no rule file, and is then copied to the
    // current rule.
    if name == current_rule.to_string()
        && let Ok(life_on_grid) = format!("Life{grid}").parse()
    {
        return Ok(current_rule.with_grid_of(&life_on_grid)?);
    }
    Ok(editor.reader.find_rule(text)?)
}

/// Replaces the open pattern or map with `what`.
fn open(what: OpenTarget, attachment: &[u8], editor: &Editor) -> Result<Message> {
    let read = |bytes, name: &str| {
        read_upload(bytes, &editor.reader, &editor.limits)
            .map_err(|failure| failure.prefixed_with(name))
    };
    let (content, name) = match what {
        OpenTarget::EmptyPattern => (EditorContent::default(), None),
        OpenTarget::EmptyMap => {
            let map = Map::new(Rect::new(0, 0, NEW_MAP_WIDTH, NEW_MAP_HEIGHT)?, Mark::O);
            (EditorContent::from_map(&map, &editor.limits)?, None)
        }
        OpenTarget::BuiltIn(name) => {
            (read(sparselife::built_in(&name)?.as_bytes(), &name)?, Some(name))
        }
        OpenTarget::File(name) => (read(attachment, &name)?, Some(name)),
    };
    let warnings = Vec::from_iter(content.document.warnings().iter().map(ToString::to_string));
    run_and_wait(Operation::Open(content), editor)?;
    editor.change(|state| {
        state.origin = PatternOrigin { name, file: None, warnings };
        state.reset_for_new_pattern();
    });
    Ok(json!({}).into())
}

/// Saves the pattern to the input file, unless another program has changed that file.
fn save(editor: &Editor) -> Result<Message> {
    let path = match &editor.lock().origin.file {
        Some(file) => file.check_unchanged().map(|()| file.path.clone())?,
        None => return Err(Failure::failed("this pattern has no file to save to; download it")),
    };
    let saved = run_and_wait(Operation::Save(path.clone()), editor)?;
    editor.change(|state| {
        state.origin.file = Some(SaveTarget::new(path, state.player.snapshot.pattern.generation()));
    });
    Ok(saved)
}
