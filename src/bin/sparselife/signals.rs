//! Turns signals into orderly stops.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use sparselife::CancelToken;

use crate::failure::Result;

/// A token that Ctrl-C and SIGTERM cancel. A second Ctrl-C ends the process at once.
///
/// SIGHUP is left alone, since a handler would undo `nohup`.
pub(crate) fn interruption() -> Result<CancelToken> {
    let interrupted = Arc::new(AtomicBool::new(false));
    // Handlers run in this order, so the first finds the flag set only the second time.
    flag::register_conditional_default(SIGINT, interrupted.clone())?;
    cancel_on(&[SIGINT, SIGTERM], interrupted)
}

/// A token that is cancelled by any of the signals that ask a process to end.
pub(crate) fn termination() -> Result<CancelToken> {
    let ended = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, ended.clone())?;
    cancel_on(signal_hook::consts::TERM_SIGNALS, ended)
}

/// Makes a write past the system's limit on file size fail, where it would kill the process.
pub(crate) fn survive_file_size_limit() -> Result {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(())
}

fn cancel_on(signals: &[i32], cancelled: Arc<AtomicBool>) -> Result<CancelToken> {
    for &signal in signals {
        flag::register(signal, cancelled.clone())?;
    }
    Ok(cancelled.into())
}
