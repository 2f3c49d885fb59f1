//! Turns signals into orderly stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use sparselife::CancelToken;

use crate::failure::Result;

/// Interrupts closer together than this are one: `timeout` sends each signal twice.
const ECHO: Duration = Duration::from_millis(10);

/// The signals that ask for an orderly stop. A terminal that closes sends SIGHUP, and the system
/// sends SIGXCPU at the soft limit on processor time.
const STOPS: &[i32] = &[
    SIGINT,
    SIGTERM,
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
    #[cfg(unix)]
    signal_hook::consts::SIGXCPU,
];

/// A token that any of [`STOPS`] cancels. A second Ctrl-C ends the process at once.
///
/// If there is `work_to_save`, a thread tells a second Ctrl-C from an echo of the first.
pub(crate) fn interruption(work_to_save: bool) -> Result<CancelToken> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let armed = if work_to_save { follow(interrupted.clone()) } else { interrupted.clone() };
    // Handlers run in this order, so the first finds the flag set only the second time.
    if !is_ignored(SIGINT) {
        flag::register_conditional_default(SIGINT, armed)?;
    }
    cancel_on(STOPS, interrupted)
}

/// A flag that is set a little after `leader` is or, if no thread can be had, with it.
fn follow(leader: Arc<AtomicBool>) -> Arc<AtomicBool> {
    let follower = Arc::new(AtomicBool::new(false));
    let (watched, late) = (leader.clone(), follower.clone());
    let watcher = thread::Builder::new().spawn(move || {
        while !watched.load(Ordering::Relaxed) {
            thread::sleep(ECHO);
        }
        thread::sleep(ECHO);
        late.store(true, Ordering::Relaxed);
    });
    if watcher.is_ok() { follower } else { leader }
}

/// A token that is cancelled by any of the signals that ask a process to end.
pub(crate) fn termination() -> Result<CancelToken> {
    let ended = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    cancel_on(&[signal_hook::consts::SIGQUIT], ended.clone())?;
    cancel_on(STOPS, ended)
}

/// Makes a write past the system's limit on file size fail, where it would kill the process.
pub(crate) fn survive_file_size_limit() -> Result {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(())
}

fn cancel_on(signals: &[i32], cancelled: Arc<AtomicBool>) -> Result<CancelToken> {
    for &signal in signals.iter().filter(|&&signal| !is_ignored(signal)) {
        flag::register(signal, cancelled.clone())?;
    }
    Ok(cancelled.into())
}

/// Whether our parent has us ignore `signal`, as `nohup` does SIGHUP, and a shell does Ctrl-C for a
/// job in the background.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0
            && present.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: i32) -> bool {
    false
}
