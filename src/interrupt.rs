//! Tells work when to stop: at Ctrl-C or SIGTERM, or when its time is up.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

static SIGNALLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
    static IN_OVERTIME: Cell<bool> = const { Cell::new(false) };
}

/// From now on a signal raises a flag instead of ending the process.
/// Only a command whose waits all poll [`requested`] may call this.
pub fn catch_signals() {
    // Without a handler the signal still ends the run; it only loses the partial report.
    let _ = ctrlc::set_handler(|| SIGNALLED.store(true, Ordering::Relaxed));
}

/// Whether the user has asked the whole run to stop.
pub fn signalled() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Whether this thread's work has to stop, for a signal or for a deadline.
pub fn requested() -> bool {
    !IN_OVERTIME.get() && (signalled() || DEADLINE.get().is_some_and(|end| Instant::now() >= end))
}

/// Does a call that settles what has been seen already. Cut short, it would lose a breach or make one up.
pub fn in_overtime<T>(work: impl FnOnce() -> T) -> T {
    let outer = IN_OVERTIME.replace(true);
    let done = work();
    IN_OVERTIME.set(outer);
    done
}

/// Why work was [`requested`] to stop, as the start of a sentence.
pub fn reason() -> &'static str {
    if signalled() {
        "a signal came"
    } else {
        "time ran out"
    }
}

/// Does work that is [`requested`] to stop at the deadline, unless an outer one comes first.
pub fn until<T>(deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
    let outer = DEADLINE.get();
    DEADLINE.set(outer.into_iter().chain(deadline).min());
    let done = work();
    DEADLINE.set(outer);
    done
}
