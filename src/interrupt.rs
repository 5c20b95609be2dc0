//! The flag that Ctrl-C and SIGTERM raise, so that a run can stop in good order.

use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on a signal raises the flag instead of ending the process.
/// Only a command whose waits all poll [`requested`] may call this.
pub fn catch_signals() {
    // Without a handler the signal still ends the run; it only loses the partial report.
    let _ = ctrlc::set_handler(|| REQUESTED.store(true, Ordering::Relaxed));
}

/// Whether the user has asked the run to stop.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
