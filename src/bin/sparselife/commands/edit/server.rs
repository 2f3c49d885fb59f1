//! The HTTP server of `sparselife edit`. It serves the files and the WebSocket of the editor's web
//! page, but only to clients that know its secret address.
//!
//! Listening on loopback is not enough: any program on this machine can reach the port, and any
//! website can make a browser send requests to it. Each request must therefore pass three checks:
//!
//! - Its path starts with a random secret.
//! - Its `Host` header names loopback, so that a site cannot point its own domain at this port (DNS
//!   rebinding).
//! - Its `Origin` header, if it has one, is the page's own origin.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread;

use axum::Router;
use axum::extract::State;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use sparselife::Limit;

use super::connection;
use super::editor::Editor;
use super::random::random_u64;
use super::requests::QueuedRequest;
use crate::failure::{Failure, Result};

macro_rules! page_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

/// The name and the contents of each file of the page, embedded at compile time.
const FILES: &[(&str, &str)] = page_files![
    "index.html",
    "style.css",
    "icon.svg",
    "actions.js",
    "board.js",
    "camera.js",
    "connection.js",
    "dialogs.js",
    "dom.js",
    "edits.js",
    "files.js",
    "frame.js",
    "geometry.js",
    "graph.js",
    "main.js",
    "numbers.js",
    "panels.js",
    "pointer.js",
    "state.js",
];

/// Response headers that let the page run only its own scripts, keep it out of other sites' frames,
/// and keep its secret address out of referrers and caches.
const SECURITY_HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// A WebSocket message may exceed the limit on a file's size by this much, because a message that
/// uploads a file also holds some JSON (see the `message` module).
const MESSAGE_MARGIN_BYTES: u64 = 1 << 20;

/// A server that has bound its port but is not serving yet.
pub(super) struct Server {
    listener: TcpListener,
    access: AccessControl,
}

/// The port and the secrets that requests are checked against.
struct AccessControl {
    port: u16,
    /// The first segment of the page's path.
    secret: String,
    /// The secret in the address that the browser is launched with, which redirects to the real
    /// address. It works only once, because other users of the machine can read the browser's
    /// command line.
    one_time_secret: String,
    /// Whether `one_time_secret` has been used.
    is_one_time_secret_used: AtomicBool,
}

/// The state that the handler of HTTP requests needs.
struct ServerState {
    access: AccessControl,
    editor: Arc<Editor>,
    request_queue: Sender<QueuedRequest>,
}

impl Server {
    /// Binds `port` on loopback, or any free port if `port` is 0, and generates the secrets.
    pub(super) fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| Failure::from(error).prefixed_with(format_args!("port {port}")))?;
        listener.set_nonblocking(true)?;
        let new_secret =
            || Ok::<_, Failure>(format!("{:016x}{:016x}", random_u64()?, random_u64()?));
        let access = AccessControl {
            port: listener.local_addr()?.port(),
            secret: new_secret()?,
            one_time_secret: new_secret()?,
            is_one_time_secret_used: AtomicBool::new(false),
        };
        Ok(Self { listener, access })
    }

    /// Returns the page's URL.
    pub(super) fn address(&self) -> String {
        self.access.address_of(&self.access.secret)
    }

    /// Returns a URL that redirects to the page the first time that it is used.
    pub(super) fn one_time_address(&self) -> String {
        self.access.address_of(&self.access.one_time_secret)
    }

    /// Starts serving on a new thread, which runs until the program exits.
    pub(super) fn spawn(self, editor: Arc<Editor>, request_queue: Sender<QueuedRequest>) -> Result {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener =
            runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) })?;
        // Turn off Nagle's algorithm, which would delay small messages.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let state = Arc::new(ServerState { access: self.access, editor, request_queue });
        let router = Router::new().fallback(get(respond)).with_state(state);
        thread::Builder::new()
            .spawn(move || runtime.block_on(async { axum::serve(listener, router).await }))?;
        Ok(())
    }
}

impl AccessControl {
    fn address_of(&self, secret: &str) -> String {
        format!("http://127.0.0.1:{}/{secret}/", self.port)
    }

    /// Returns whether the request has exactly one `Host`, which names this port on loopback, and
    /// no `Origin` other than that host.
    fn has_allowed_host_and_origin(&self, headers: &HeaderMap) -> bool {
        let hosts = Vec::from_iter(headers.get_all(header::HOST).iter().map(|host| host.to_str()));
        let [Ok(host)] = hosts[..] else { return false };
        // A browser omits the port if it is the default, 80.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost")
            && port == self.port.to_string()
            && headers
                .get_all(header::ORIGIN)
                .iter()
                .all(|origin| *origin == format!("http://{host}"))
    }
}

/// Compares two strings in a time that does not depend on where they differ, so that timing cannot
/// reveal the secret one character at a time.
fn is_same_secret(given: &str, secret: &str) -> bool {
    let differing_bits = given.bytes().zip(secret.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
    given.len() == secret.len() && differing_bits == 0
}

/// Handles a GET request: checks access, and then redirects, opens the WebSocket or sends a file.
async fn respond(
    State(state): State<Arc<ServerState>>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let forbidden =
        |why: &'static str| (StatusCode::FORBIDDEN, SECURITY_HEADERS, why).into_response();
    let access = &state.access;
    if !access.has_allowed_host_and_origin(&headers) {
        return forbidden(
            "Use the host and the port that `sparselife edit` printed. A tunnel must keep the same port.\n",
        );
    }
    // The path has the form `/SECRET/FILE`, so its first segment is empty.
    let mut segments = uri.path().splitn(3, '/').skip(1);
    let given_secret = segments.next().unwrap_or_default();
    let file_name = segments.next();
    let redirect_to_page =
        || (SECURITY_HEADERS, Redirect::to(&format!("/{}/", access.secret))).into_response();
    if is_same_secret(given_secret, &access.one_time_secret)
        && !access.is_one_time_secret_used.swap(true, Ordering::Relaxed)
    {
        return redirect_to_page();
    }
    if !is_same_secret(given_secret, &access.secret) {
        return forbidden("Open the whole address that `sparselife edit` printed.\n");
    }
    match (file_name, upgrade) {
        // The page's relative links need the slash after the secret.
        (None, _) => redirect_to_page(),
        (Some("socket"), Ok(upgrade)) => {
            let max_bytes =
                state.editor.limits.get(Limit::Bytes).saturating_add(MESSAGE_MARGIN_BYTES);
            let max_bytes = usize::try_from(max_bytes).unwrap_or(usize::MAX);
            upgrade.max_message_size(max_bytes).max_frame_size(max_bytes).on_upgrade(
                move |socket| {
                    connection::serve(socket, state.editor.clone(), state.request_queue.clone())
                },
            )
        }
        (Some(""), _) => page_file("index.html"),
        (Some(name), _) => page_file(name),
    }
}

/// Returns the response for the page's file called `name`, or a 404.
fn page_file(name: &str) -> Response {
    let Some(&(_, text)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    (SECURITY_HEADERS, [(header::CONTENT_TYPE, content_type)], text).into_response()
}
