//! Handles signals such as Ctrl-C by canceling a [`CancelToken`], so that a command can stop
//! cleanly and save its work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use sparselife::CancelToken;

use crate::failure::Result;

/// Two interrupts closer together than this count as one, because the `timeout` program sends each
/// signal twice.
const DUPLICATE_SIGNAL_WINDOW: Duration = Duration::from_millis(10);

/// The signals that ask for a clean stop. A terminal sends SIGHUP when it closes, and the system
/// sends SIGXCPU at the soft limit on processor time.
const STOP_SIGNALS: &[i32] = &[
    SIGINT,
    SIGTERM,
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
    #[cfg(unix)]
    signal_hook::consts::SIGXCPU,
];

/// Returns a token that any of [`STOP_SIGNALS`] cancels. A second Ctrl-C ends the process at once.
///
/// If the command `has_work_to_save`, the second Ctrl-C must come at least
/// [`DUPLICATE_SIGNAL_WINDOW`] after the first, so that a duplicated signal cannot prevent the
/// save.
pub(crate) fn cancel_on_interrupt(has_work_to_save: bool) -> Result<CancelToken> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let quit_on_interrupt =
        if has_work_to_save { delayed_copy(interrupted.clone()) } else { interrupted.clone() };
    // This handler ends the process if `quit_on_interrupt` is set. Handlers run in the order of
    // registration, so on the first Ctrl-C it runs before the one that sets `interrupted`.
    if !is_ignored(SIGINT) {
        flag::register_conditional_default(SIGINT, quit_on_interrupt)?;
    }
    cancel_on(STOP_SIGNALS, interrupted)
}

/// Returns a flag that a new thread sets at least [`DUPLICATE_SIGNAL_WINDOW`] after `original` is
/// set. Returns `original` itself if the thread cannot be started.
fn delayed_copy(original: Arc<AtomicBool>) -> Arc<AtomicBool> {
    let copy = Arc::new(AtomicBool::new(false));
    let watcher = thread::Builder::new().spawn({
        let original = original.clone();
        let copy = copy.clone();
        move || {
            while !original.load(Ordering::Relaxed) {
                thread::sleep(DUPLICATE_SIGNAL_WINDOW);
            }
            thread::sleep(DUPLICATE_SIGNAL_WINDOW);
            copy.store(true, Ordering::Relaxed);
        }
    });
    if watcher.is_ok() { copy } else { original }
}

/// Returns a token that SIGQUIT or any of [`STOP_SIGNALS`] cancels. A second Ctrl-C has no further
/// effect.
pub(crate) fn cancel_on_termination() -> Result<CancelToken> {
    let ended = Arc::new(AtomicBool::new(false));
    // Both calls share one flag, so either of the tokens that they return will do.
    #[cfg(unix)]
    cancel_on(&[signal_hook::consts::SIGQUIT], ended.clone())?;
    cancel_on(STOP_SIGNALS, ended)
}

/// Makes a write that exceeds the system's limit on file size return an error, instead of killing
/// the process.
pub(crate) fn survive_file_size_limit() -> Result {
    // Any handler replaces the default action, so the flag is never read.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(())
}

/// Makes each of `signals` set the `canceled` flag, unless the process ignores that signal.
/// Returns the flag as a token.
fn cancel_on(signals: &[i32], canceled: Arc<AtomicBool>) -> Result<CancelToken> {
    for &signal in signals.iter().filter(|&&signal| !is_ignored(signal)) {
        flag::register(signal, canceled.clone())?;
    }
    Ok(canceled.into())
}

/// Returns whether the process was started with `signal` ignored. For example, `nohup` ignores
/// SIGHUP, and a shell ignores Ctrl-C for a background job.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`. The new action is null, so the call only writes the
    // current one to `action`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: i32) -> bool {
    false
}
