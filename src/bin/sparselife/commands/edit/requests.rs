//! What a page can ask for. The requests of all tabs are carried out in one order, so no two can get in each other's
//! way.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;
use std::thread;

use serde_json::{Value, json};
use sparselife::capture::{Connectivity, Map, Mark};
use sparselife::{Coordinate, Count, Rect, Rule};
use tokio::sync::mpsc::UnboundedSender;

use super::clip::{Clip, loss_of_markings};
use super::editor::{Editor, State};
use super::files::{OwnFile, Source, read_upload};
use super::highlights::{self, Wanted};
use super::message::{Area, Cell, Message, area_of};
use super::questions::Question;
use super::server;
use crate::editing::{Content, Done, Edit, Order, Snapshot};
use crate::failure::{Failure, Result};
use crate::report::brief;

/// The page knows this error, and shows it as no fault.
const CANCELLED: &str = "cancelled";

/// The size of a new map, which grows to hold what is drawn outside it.
const NEW_MAP: (u64, u64) = (48, 32);

/// A message of the type `ask` is a [`Question`] instead.
#[derive(serde::Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    PlayOrPause,
    /// Its reply comes once the step that was under way has ended.
    Pause,
    /// Reads coordinates as people type them.
    Place {
        x: String,
        y: String,
    },
    /// By one generation, or else by the length of a step.
    Step {
        is_single: bool,
    },
    Back {
        is_single: bool,
    },
    GoTo {
        generation: String,
    },
    /// Says whether the move that is held may undo the edits that it goes back past.
    Answer {
        may_undo_edits: bool,
    },
    SetSpeed {
        speed: i32,
    },
    ChangeSpeed {
        doublings: i32,
    },
    ToggleDoubling,
    Undo,
    Redo,
    Draw {
        cells: Vec<Cell>,
        state: u8,
    },
    Clear {
        area: Area,
    },
    Fill {
        area: Area,
        density: f64,
    },
    Move {
        area: Area,
        orientation: String,
        corner: Cell,
    },
    Advance {
        area: Area,
    },
    Rule {
        rule: String,
    },
    /// The size and a picture of the attached text, after it is turned in each of these ways.
    Preview {
        turns: Vec<String>,
    },
    /// With no `corner`, the cells go where the text has them.
    Paste {
        turns: Vec<String>,
        corner: Option<Cell>,
    },
    ShowRegions {
        is_diagonal: bool,
    },
    FillRegions {
        is_diagonal: bool,
    },
    HideHighlights,
    /// The page must say that unsaved edits may be dropped, so that it cannot drop any that it has not heard of.
    Open {
        what: Opening,
        may_drop_edits: bool,
    },
    Save,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
enum Opening {
    EmptyPattern,
    EmptyMap,
    BuiltIn(String),
    /// The attachment, and its name.
    File(String),
}

pub(super) struct Job {
    message: Message,
    reply: Reply,
}

/// The way back to the tab that made a request.
#[derive(Clone)]
pub(super) struct Reply {
    pub(super) id: Value,
    pub(super) outbox: UnboundedSender<Message>,
}

impl Reply {
    pub(super) fn send(self, answer: Result<Message>) {
        let mut message =
            answer.unwrap_or_else(|failure| json!({"error": failure.to_string()}).into());
        message.header["type"] = json!("reply");
        message.header["id"] = self.id;
        // The tab may have been closed.
        let _ = self.outbox.send(message);
    }
}

impl Job {
    pub(super) fn new(editor: &Editor, message: Message, reply: Reply) -> Self {
        editor.pending.fetch_add(1, Ordering::SeqCst);
        Self { message, reply }
    }
}

pub(super) fn carry_out_all(editor: &Arc<Editor>, jobs: Receiver<Job>) {
    for Job { message, reply } in jobs {
        let shown = editor.lock().player.shown.clone();
        match check_is_current(&message, &shown) {
            Err(failure) => reply.send(Err(failure)),
            Ok(()) if message.header["type"] == "ask" => {
                if let Err(failure) = start_answering(&message, reply.clone(), editor) {
                    reply.send(Err(failure));
                }
            }
            Ok(()) => reply.send(carry_out(&message, &shown, editor)),
        }
        editor.pending.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Fails if the tab had yet to hear of a change that matters. Each request names the pattern that it is for. One that
/// is safe only for the very cells that its user saw names their revision too.
fn check_is_current(message: &Message, shown: &Snapshot) -> Result {
    if message.header["pattern"] != shown.opened_before {
        return Err(Failure::failed("another pattern has been opened, so nothing was done"));
    }
    if message.header.get("revision").is_some_and(|revision| *revision != shown.revision) {
        return Err(Failure::failed("the cells have changed meanwhile, so nothing was done"));
    }
    Ok(())
}

fn start_answering(message: &Message, reply: Reply, editor: &Arc<Editor>) -> Result {
    let question: Question = message.parse()?;
    // Play ends, so that the answer is about what shows. A long jump goes on, since what shows stays the same.
    let is_changing = {
        let player = &editor.lock().player;
        player.playing || player.is_ahead()
    };
    let shown = if is_changing { pause(editor)? } else { editor.lock().player.shown.clone() };
    let cancel = editor.lock().cancel_questions.clone();
    let budget = editor.budget.clone().cancel_on(cancel.clone());
    let editor = editor.clone();
    thread::Builder::new().spawn(move || {
        let answer = question.answer(&shown, &editor, budget);
        reply.send(if cancel.is_cancelled() { Err(Failure::failed(CANCELLED)) } else { answer });
    })?;
    Ok(())
}

fn carry_out(message: &Message, shown: &Snapshot, editor: &Editor) -> Result<Message> {
    let request = message.parse()?;
    let attachment = &message.attachment;
    let limits = &editor.limits;
    let step_length =
        |is_single| if is_single { Count::from(1u8) } else { editor.lock().player.step_length() };
    let edit = |edit| order_and_wait(Order::Edit(edit), editor);
    // A move may take any time, so the requests after it do not wait for it.
    let start = |order| editor.change(|state| state.player.order(order));
    let is_for_life = matches!(
        request,
        Request::PlayOrPause
            | Request::Step { .. }
            | Request::GoTo { .. }
            | Request::Advance { .. }
            | Request::Rule { .. }
    );
    if shown.loaded.is_map && is_for_life {
        return Err(Failure::failed("a map has no rule and does not run"));
    }
    // Nothing starts while a move is held, and to ask for something else is to refuse it.
    if !matches!(request, Request::Answer { .. }) && editor.lock().player.held.is_some() {
        editor.change(|state| state.player.release(false));
    }
    match request {
        Request::PlayOrPause => editor.change(|state| state.player.play_or_pause()),
        Request::Pause => {
            let shown = pause(editor)?;
            let generation = shown.pattern.generation().to_string();
            let area = area_of(shown.bounds);
            let header =
                json!({"revision": shown.revision, "generation": generation, "area": area});
            return Ok(header.into());
        }
        Request::Place { x, y } => {
            let [x, y] = [x, y].map(|text| Coordinate::parse_with(&text, limits));
            return Ok(json!({"x": x?.to_string(), "y": y?.to_string()}).into());
        }
        Request::Step { is_single } => start(Order::Advance(step_length(is_single))),
        Request::Back { is_single } => start(Order::Back(step_length(is_single))),
        Request::GoTo { generation } => {
            let goal = Count::parse_with(&generation, limits)?;
            if goal < shown.first() {
                return Err(Failure::failed(format!(
                    "the pattern starts at generation {}",
                    brief(&shown.first())
                )));
            }
            editor.change(|State { player, .. }| {
                player.pause();
                if goal == shown.first() {
                    player.speed = player.doubling_from.unwrap_or(player.speed);
                }
                player.order(Order::GoTo(goal));
            });
        }
        Request::Answer { may_undo_edits } => {
            editor.change(|state| state.player.release(may_undo_edits))
        }
        Request::SetSpeed { speed } => {
            editor.change(|state| {
                state.player.change_speed(speed.saturating_sub(state.player.speed))
            });
        }
        Request::ChangeSpeed { doublings } => {
            editor.change(|state| state.player.change_speed(doublings))
        }
        Request::ToggleDoubling => editor.change(|State { player, .. }| {
            player.doubling_from = player.doubling_from.xor(Some(player.speed));
        }),
        Request::Undo => return order_and_wait(Order::Undo, editor),
        Request::Redo => return order_and_wait(Order::Redo, editor),
        Request::Draw { cells, state } => {
            return edit(Edit::Draw(cells.into_iter().map(|Cell(cell)| (cell, state)).collect()));
        }
        Request::Clear { area: Area(area) } => return edit(Edit::Clear(area)),
        Request::Fill { area: Area(area), density } => {
            return edit(Edit::Fill { area, density, seed: server::random()? });
        }
        Request::Move { area: Area(area), orientation, corner: Cell(corner) } => {
            return edit(Edit::Move {
                area,
                orientation: orientation.parse()?,
                corner,
                overlap: None,
            });
        }
        Request::Advance { area: Area(area) } => {
            return edit(Edit::Advance(area, step_length(false)));
        }
        Request::Rule { rule } => {
            let rule = find_rule(rule.trim(), shown, editor)?;
            let before = pause(editor)?.pattern;
            let mut reply = edit(Edit::Rule(rule))?;
            let loss = loss_of_markings(&before, &editor.lock().player.shown.pattern);
            reply.header["warnings"] = json!(loss.as_slice());
            return Ok(reply);
        }
        Request::Preview { turns } => {
            return Clip::read(attachment, &turns, shown, editor)?.preview();
        }
        Request::Paste { turns, corner } => {
            let clip = Clip::read(attachment, &turns, shown, editor)?;
            return edit(clip.into_edit(corner.map(|Cell(corner)| corner), limits)?);
        }
        Request::ShowRegions { is_diagonal } => {
            editor.change(|state| {
                state.highlights.want(Some(Wanted::Regions(connectivity(is_diagonal))))
            });
        }
        Request::FillRegions { is_diagonal } => {
            let shown = pause(editor)?;
            let capture = highlights::capture(&shown, connectivity(is_diagonal), limits)?;
            let cells = capture.map().to_pattern_with(shown.pattern.rule(), limits)?;
            let captured =
                cells.with_generation(shown.pattern.generation()).difference(&shown.pattern)?;
            return edit(Edit::Paste(captured));
        }
        Request::HideHighlights => editor.change(|state| state.highlights.want(None)),
        Request::Open { may_drop_edits: false, .. } if shown.is_unsaved => {
            return Err(Failure::failed("there are unsaved edits, so nothing was opened"));
        }
        Request::Open { what, .. } => return open(what, attachment, editor),
        Request::Save => return save(editor),
    }
    Ok(json!({}).into())
}

/// Ends play, and returns what shows once the orders before have been carried out.
fn pause(editor: &Editor) -> Result<Snapshot> {
    if editor.lock().player.is_active() {
        order_and_wait(Order::CatchUp, editor)?;
    }
    Ok(editor.lock().player.shown.clone())
}

/// Ends play, has `order` carried out, and waits for it.
fn order_and_wait(order: Order, editor: &Editor) -> Result<Message> {
    let report = editor.change(|state| {
        state.player.pause();
        state.player.order_with_report(order)
    });
    let done = report.recv().unwrap_or(Ok(Done::Cancelled)).map_err(Failure::failed)?;
    let mut header = json!({"revision": editor.lock().player.shown.revision});
    match done {
        Done::Finished => {}
        Done::Cancelled => return Err(Failure::failed(CANCELLED)),
        Done::Placed(area) => header["area"] = area_of(Some(area)),
        Done::Saved(text) => header["text"] = json!(text),
    }
    Ok(header.into())
}

fn connectivity(is_diagonal: bool) -> Connectivity {
    if is_diagonal { Connectivity::Eight } else { Connectivity::Four }
}

/// The rule that `text` spells out or names. The present rule's table may be in no folder, but only in the pattern's
/// file.
fn find_rule(text: &str, shown: &Snapshot, editor: &Editor) -> Result<Rule> {
    let present = shown.pattern.rule().without_grid();
    let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
    if name == present.to_string()
        && let Ok(life_on_grid) = format!("Life{grid}").parse()
    {
        return Ok(present.with_grid_of(&life_on_grid)?);
    }
    Ok(editor.reader.find_rule(text)?)
}

fn open(what: Opening, attachment: &[u8], editor: &Editor) -> Result<Message> {
    let read = |bytes, name: &str| {
        read_upload(bytes, &editor.reader, &editor.limits).map_err(|it| it.of(name))
    };
    let (content, name) = match what {
        Opening::EmptyPattern => (Content::default(), None),
        Opening::EmptyMap => {
            let map = Map::new(Rect::new(0, 0, NEW_MAP.0, NEW_MAP.1)?, Mark::O);
            (Content::of_map(&map, &editor.limits)?, None)
        }
        Opening::BuiltIn(name) => {
            (read(sparselife::built_in(&name)?.as_bytes(), &name)?, Some(name))
        }
        Opening::File(name) => (read(attachment, &name)?, Some(name)),
    };
    let warnings = Vec::from_iter(content.document.warnings().iter().map(ToString::to_string));
    order_and_wait(Order::Open(content), editor)?;
    editor.change(|state| {
        state.source = Source { name, file: None, warnings };
        state.start_pattern();
    });
    Ok(json!({}).into())
}

fn save(editor: &Editor) -> Result<Message> {
    let path = match &editor.lock().source.file {
        Some(file) => file.check_unchanged().map(|()| file.path.clone())?,
        None => return Err(Failure::failed("this pattern has no file to save to; download it")),
    };
    let saved = order_and_wait(Order::Save(path.clone()), editor)?;
    editor.change(|state| {
        state.source.file = Some(OwnFile::new(path, state.player.shown.pattern.generation()));
    });
    Ok(saved)
}
