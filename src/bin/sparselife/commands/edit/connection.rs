//! Serves the WebSocket of one browser tab. The tab's requests are forwarded to the request thread,
//! and the replies are sent back. Whenever the editor's state or the tab's view changes, the tab
//! also gets an *update*: the current status and, if needed, a new frame (an image of the cells).

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;

use axum::extract::ws::{self, WebSocket};
use serde_json::json;
use sparselife::Rule;
use sparselife::render::Viewport;
use tokio::sync::mpsc;

use super::editor::Editor;
use super::frame::{self, CellSource, ViewRequest};
use super::message::Message;
use super::requests::{QueuedRequest, ReplySender};

/// The most updates that may be sent before the tab acknowledges one with a `seen` message. A slow
/// tab or link therefore gets fewer updates instead of falling behind.
const MAX_UNSEEN_UPDATES: u32 = 2;

/// The ID for the next tab that connects.
static NEXT_TAB_ID: AtomicU64 = AtomicU64::new(0);

/// One tab's view, and what the tab has already been sent.
#[derive(Default)]
struct Tab {
    /// An ID that no other tab has.
    id: u64,
    view: Option<Viewport>,
    /// The pattern ID and the rule in the last `about` section that was sent. That section of an
    /// update holds the pattern's name, comments, rule and colors.
    sent_about: Option<(u64, Rule)>,
    /// The revisions (change counters) of the cells and of the [highlights](super::highlights) in
    /// the last frame that was drawn from a snapshot (a copy of the pattern). A change of view
    /// resets this to `None`.
    sent_revisions: Option<(u64, u64)>,
}

/// Exchanges messages with one tab until its socket closes or it sends a malformed message.
pub(super) async fn serve(
    mut socket: WebSocket,
    editor: Arc<Editor>,
    request_queue: Sender<QueuedRequest>,
) {
    let (outbox, mut replies) = mpsc::unbounded_channel();
    let mut changes = editor.subscribe();
    let mut tab = Tab { id: NEXT_TAB_ID.fetch_add(1, Ordering::Relaxed), ..Tab::default() };
    let mut unseen_updates = 0;
    let mut is_outdated = true;
    loop {
        let outgoing = tokio::select! {
            // Read the tab's messages first, so that frames are drawn for its latest view.
            biased;
            incoming = socket.recv() => {
                let message = match incoming {
                    Some(Ok(ws::Message::Binary(bytes))) => Message::decode(&bytes),
                    Some(Ok(ws::Message::Ping(_) | ws::Message::Pong(_))) => continue,
                    _ => None,
                };
                let Some(message) = message else { return };
                let reply = ReplySender { id: message.header["id"].clone(), outbox: outbox.clone() };
                // Three types of message are handled here, because they must not queue behind a
                // slow edit.
                match message.header["type"].as_str() {
                    Some("seen") => unseen_updates = u32::saturating_sub(unseen_updates, 1),
                    Some("cancel") => editor.cancel(),
                    Some("view") => match message.parse().and_then(|view: ViewRequest| view.viewport(&editor.limits)) {
                        Ok(view) => {
                            tab.view = Some(view);
                            tab.sent_revisions = None;
                            is_outdated = true;
                        }
                        Err(failure) => reply.send(Err(failure)),
                    },
                    _ => _ = request_queue.send(QueuedRequest::new(&editor, message, reply)),
                }
                continue;
            }
            Some(reply) = replies.recv() => reply,
            Ok(()) = changes.changed() => {
                is_outdated = true;
                continue;
            }
            // This branch is always ready, so it runs when an update is due and nothing above is
            // waiting.
            () = async {}, if is_outdated && unseen_updates < MAX_UNSEEN_UPDATES => {
                let editor = editor.clone();
                let task = tokio::task::spawn_blocking(move || (tab.update(&editor), tab));
                let Ok((update, updated_tab)) = task.await else { return };
                tab = updated_tab;
                unseen_updates += 1;
                is_outdated = false;
                update
            }
        };
        // Ignore a failure to send: a closed tab may have sent an edit that has not been read yet.
        // A failure to read ends the loop.
        let _ = socket.send(ws::Message::Binary(outgoing.encode())).await;
    }
}

impl Tab {
    /// Builds the tab's next update: the status, plus the `about` section and a frame if those have
    /// changed.
    fn update(&mut self, editor: &Editor) -> Message {
        let state = editor.lock();
        let snapshot = state.player.snapshot.clone();
        let layers = state.highlights.layers_for(&snapshot);
        let mut update = Message::from(json!({"type": "update", "status": state.status()}));
        let about = Some((snapshot.pattern_id, snapshot.pattern.rule()));
        if self.sent_about != about {
            self.sent_about = about;
            update.header["about"] = state.about(&editor.limits);
        }
        let revisions = Some((snapshot.revision, state.highlights.revision));
        let live_generation = state.live_generation.clone();
        drop(state);

        let Some(view) = &self.view else { return update };
        editor.live.register_view(self.id, view.clone());
        let frame = match live_generation {
            // The playing pattern has moved on since the snapshot (the latest copy of its cells),
            // so send the frame that the worker thread drew straight from the engine.
            Some(live_generation) => live_generation.frames.get(&self.id).cloned().map(Ok),
            None if self.sent_revisions == revisions => None,
            None => {
                self.sent_revisions = revisions;
                Some(frame::draw(
                    view,
                    CellSource::Snapshot(&snapshot.pattern),
                    snapshot.bounds.as_ref(),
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
