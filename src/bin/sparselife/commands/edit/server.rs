//! Serves the page, to those who have its address and to nobody else.
//!
//! Any program on the machine can reach a loopback port, and any web site can have a browser try to. So the path of
//! the page is a secret. The `Host` must be a name for loopback, so that a site cannot point its own name at this port.
//! An `Origin` must be the page's own.

use std::io;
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
use super::requests::Job;
use crate::failure::{Failure, Result};

macro_rules! page_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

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

/// The page runs only its own scripts, is in no other site's frame, and tells nobody its address.
const PROTECTIONS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// A message may be this much longer than the limit on bytes, for the request that goes with a file.
const ROOM_FOR_REQUEST: u64 = 1 << 20;

pub(super) struct Server {
    listener: TcpListener,
    guard: Guard,
}

struct Guard {
    port: u16,
    secret: String,
    /// The secret in the address that the browser is started with. It works only once, because other users of the
    /// machine can read a browser's command line.
    one_time_secret: String,
    is_spent: AtomicBool,
}

struct Site {
    guard: Guard,
    editor: Arc<Editor>,
    jobs: Sender<Job>,
}

impl Server {
    pub(super) fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| Failure::from(error).of(format_args!("port {port}")))?;
        listener.set_nonblocking(true)?;
        let secret = || Ok::<_, Failure>(format!("{:016x}{:016x}", random()?, random()?));
        let guard = Guard {
            port: listener.local_addr()?.port(),
            secret: secret()?,
            one_time_secret: secret()?,
            is_spent: AtomicBool::new(false),
        };
        Ok(Self { listener, guard })
    }

    pub(super) fn address(&self) -> String {
        self.guard.address_of(&self.guard.secret)
    }

    pub(super) fn one_time_address(&self) -> String {
        self.guard.address_of(&self.guard.one_time_secret)
    }

    /// Serves on a thread of its own, for as long as the program runs.
    pub(super) fn spawn(self, editor: Arc<Editor>, jobs: Sender<Job>) -> Result {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener =
            runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) })?;
        // A small message must not wait for another to join it.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let site = Arc::new(Site { guard: self.guard, editor, jobs });
        let router = Router::new().fallback(get(respond)).with_state(site);
        thread::Builder::new()
            .spawn(move || runtime.block_on(async { axum::serve(listener, router).await }))?;
        Ok(())
    }
}

pub(super) fn random() -> Result<u64> {
    Ok(getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?)
}

impl Guard {
    fn address_of(&self, secret: &str) -> String {
        format!("http://127.0.0.1:{}/{secret}/", self.port)
    }

    fn is_from_here(&self, headers: &HeaderMap) -> bool {
        let hosts = Vec::from_iter(headers.get_all(header::HOST).iter().map(|it| it.to_str()));
        let [Ok(host)] = hosts[..] else { return false };
        // A browser leaves out the port if it is the usual one.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost")
            && port == self.port.to_string()
            && headers.get_all(header::ORIGIN).iter().all(|it| *it == format!("http://{host}"))
    }
}

/// It takes as long wherever the two differ, so that a secret cannot be guessed a letter at a time.
fn is_same_secret(given: &str, secret: &str) -> bool {
    let differences = given.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    given.len() == secret.len() && differences == 0
}

async fn respond(
    State(site): State<Arc<Site>>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let refuse = |why: &'static str| (StatusCode::FORBIDDEN, PROTECTIONS, why).into_response();
    let guard = &site.guard;
    if !guard.is_from_here(&headers) {
        return refuse(
            "Use the host and the port that `sparselife edit` printed. A tunnel must keep the same port.\n",
        );
    }
    let mut parts = uri.path().splitn(3, '/').skip(1);
    let given = parts.next().unwrap_or_default();
    let to_page = || (PROTECTIONS, Redirect::to(&format!("/{}/", guard.secret))).into_response();
    if is_same_secret(given, &guard.one_time_secret)
        && !guard.is_spent.swap(true, Ordering::Relaxed)
    {
        return to_page();
    }
    if !is_same_secret(given, &guard.secret) {
        return refuse("Open the whole address that `sparselife edit` printed.\n");
    }
    match (parts.next(), upgrade) {
        (None, _) => to_page(),
        (Some("socket"), Ok(upgrade)) => {
            let longest = site.editor.limits.get(Limit::Bytes).saturating_add(ROOM_FOR_REQUEST);
            let longest = usize::try_from(longest).unwrap_or(usize::MAX);
            upgrade.max_message_size(longest).max_frame_size(longest).on_upgrade(move |socket| {
                connection::serve(socket, site.editor.clone(), site.jobs.clone())
            })
        }
        (Some(""), _) => page_file("index.html"),
        (Some(name), _) => page_file(name),
    }
}

fn page_file(name: &str) -> Response {
    let Some(&(_, text)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    (PROTECTIONS, [(header::CONTENT_TYPE, kind)], text).into_response()
}
