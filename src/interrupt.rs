//! Tells work when to stop: at Ctrl-C or SIGTERM, when its time is up, or when the machine fails us.

use std::{
    cell::Cell,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use crate::sync::lock;

static SIGNALLED: AtomicBool = AtomicBool::new(false);
/// The first failure of framebreak's own in the work on one target, and whether there is one.
static OBSTACLE: Mutex<Option<String>> = Mutex::new(None);
static IS_OBSTRUCTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
    static IN_OVERTIME: Cell<bool> = const { Cell::new(false) };
}

/// From now on a signal raises a flag instead of ending the process.
/// Only a command whose waits all poll [`requested`] may call this.
pub fn catch_signals() {
    // Without a handler the signal still ends the run; it only loses the partial report.
    let _ = ctrlc::set_handler(signal);
}

/// Asks the whole run to stop, as a signal does.
pub fn signal() {
    SIGNALLED.store(true, Ordering::Relaxed);
}

/// Whether the user has asked the whole run to stop.
pub fn signalled() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Stops the work on the target in hand, for a failure that is not the target's: a full disk, or a
/// process that cannot be started. Whoever drops the lost call, the run is then inconclusive.
pub fn obstruct(why: impl ToString) {
    lock(&OBSTACLE).get_or_insert_with(|| why.to_string());
    IS_OBSTRUCTED.store(true, Ordering::Relaxed);
}

/// What has [obstructed](obstruct) the work, if anything has. Later work may go on.
pub fn take_obstacle() -> Option<String> {
    IS_OBSTRUCTED.store(false, Ordering::Relaxed);
    let why = lock(&OBSTACLE).take()?;
    Some(format!(
        "a call could not be made, which is no finding: {why}"
    ))
}

/// Whether this thread's work has to stop, for a signal, an obstacle or a deadline.
pub fn requested() -> bool {
    let is_late = || DEADLINE.get().is_some_and(|end| Instant::now() >= end);
    signalled() || (!IN_OVERTIME.get() && (IS_OBSTRUCTED.load(Ordering::Relaxed) || is_late()))
}

/// Does a call that settles what has been seen already. Cut short, it would lose a breach or make one up.
/// Only a signal stops it, and then what it was to settle has no verdict.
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
    } else if IS_OBSTRUCTED.load(Ordering::Relaxed) {
        "a call could not be made"
    } else {
        "time ran out"
    }
}

/// The time at which half of what is left to this thread's work has passed, if that has an end.
pub fn halfway() -> Option<Instant> {
    let now = Instant::now();
    Some(now + DEADLINE.get()?.saturating_duration_since(now) / 2)
}

/// Does work that is [`requested`] to stop at the deadline, unless an outer one comes first.
pub fn until<T>(deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
    let outer = DEADLINE.get();
    DEADLINE.set(outer.into_iter().chain(deadline).min());
    let done = work();
    DEADLINE.set(outer);
    done
}
