//! One tab: its requests go to the queue, and it is sent their replies and each change of what it shows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;

use axum::extract::ws::{self, WebSocket};
use serde_json::json;
use sparselife::Rule;
use sparselife::render::Viewport;
use tokio::sync::mpsc;

use super::editor::Editor;
use super::frame::{self, Cells, View};
use super::message::Message;
use super::requests::{Job, Reply};

/// The most updates that a tab may have yet to show. A slow tab or a slow link is so sent fewer, and never falls
/// behind.
const MOST_UNSEEN: u32 = 2;

/// How many tabs have connected.
static TABS: AtomicU64 = AtomicU64::new(0);

/// What a tab is known to have.
#[derive(Default)]
struct Tab {
    /// No other tab has it.
    number: u64,
    view: Option<Viewport>,
    /// The number of the pattern, and the rule, that it was last told about.
    about: Option<(u64, Rule)>,
    /// The revisions of the cells and of the highlights in its last frame, unless its view has changed since.
    frame: Option<(u64, u64)>,
}

pub(super) async fn serve(mut socket: WebSocket, editor: Arc<Editor>, jobs: Sender<Job>) {
    let (outbox, mut replies) = mpsc::unbounded_channel();
    let mut changes = editor.subscribe();
    let mut tab = Tab { number: TABS.fetch_add(1, Ordering::Relaxed), ..Tab::default() };
    let mut unseen = 0;
    let mut is_outdated = true;
    loop {
        let outgoing = tokio::select! {
            // What the tab has sent comes first, so that a frame is drawn for its latest view.
            biased;
            incoming = socket.recv() => {
                let message = match incoming {
                    Some(Ok(ws::Message::Binary(bytes))) => Message::decode(&bytes),
                    Some(Ok(ws::Message::Ping(_) | ws::Message::Pong(_))) => continue,
                    _ => None,
                };
                let Some(message) = message else { return };
                let reply = Reply { id: message.header["id"].clone(), outbox: outbox.clone() };
                // These must not wait their turn behind a long edit.
                match message.header["type"].as_str() {
                    Some("seen") => unseen = u32::saturating_sub(unseen, 1),
                    Some("cancel") => editor.cancel(),
                    Some("view") => match message.parse().and_then(|view: View| view.viewport(&editor.limits)) {
                        Ok(view) => {
                            tab.view = Some(view);
                            tab.frame = None;
                            is_outdated = true;
                        }
                        Err(failure) => reply.send(Err(failure)),
                    },
                    _ => _ = jobs.send(Job::new(&editor, message, reply)),
                }
                continue;
            }
            Some(reply) = replies.recv() => reply,
            Ok(()) = changes.changed() => {
                is_outdated = true;
                continue;
            }
            () = async {}, if is_outdated && unseen < MOST_UNSEEN => {
                let editor = editor.clone();
                let task = tokio::task::spawn_blocking(move || (tab.update(&editor), tab));
                let Ok((update, updated_tab)) = task.await else { return };
                tab = updated_tab;
                unseen += 1;
                is_outdated = false;
                update
            }
        };
        // A tab that has gone may have sent an edit before it went, so only a failure to read ends the loop.
        let _ = socket.send(ws::Message::Binary(outgoing.encode())).await;
    }
}

impl Tab {
    /// The status, and whatever else has changed.
    fn update(&mut self, editor: &Editor) -> Message {
        let state = editor.lock();
        let shown = state.player.shown.clone();
        let layers = state.highlights.layers_for(&shown);
        let mut update = Message::from(json!({"type": "update", "status": state.status()}));
        let about = Some((shown.opened_before, shown.pattern.rule()));
        if self.about != about {
            self.about = about;
            update.header["about"] = state.about(&editor.limits);
        }
        let revisions = Some((shown.revision, state.highlights.revision));
        let glimpse = state.glimpse.clone();
        drop(state);

        let Some(view) = &self.view else { return update };
        editor.live.ask(self.number, view.clone());
        let frame = match glimpse {
            Some(glimpse) => glimpse.frames.get(&self.number).cloned().map(Ok),
            None if self.frame == revisions => None,
            None => {
                self.frame = revisions;
                Some(frame::draw(
                    view,
                    Cells::Snapshot(&shown.pattern),
                    shown.bounds.as_ref(),
                    &layers,
                ))
            }
        };
        match frame {
            Some(Ok(frame)) => {
                update.header["frame"] = frame.header;
                update.attachment = frame.attachment;
            }
            Some(Err(failure)) => update.header["error"] = json!(failure.to_string()),
            None => {}
        }
        update
    }
}
