//! Times a call in this process, so that a busy machine does not make it look slow.

use std::{
    fs,
    time::{Duration, Instant},
};

/// The call's elapsed time, less what the thread spent waiting for a processor. The thread's own
/// processor time would miss work that the call hands to another thread or process.
pub fn time<T>(call: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    let before = time_in_run_queue();
    let value = call();
    let queued = time_in_run_queue().saturating_sub(before);
    (value, started.elapsed().saturating_sub(queued))
}

/// Zero where the system does not tell; Linux does.
fn time_in_run_queue() -> Duration {
    let counters = fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanoseconds = counters.split(' ').nth(1).and_then(|it| it.parse().ok());
    Duration::from_nanos(nanoseconds.unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use std::{hint, num::NonZeroUsize, path::Path, thread};

    use super::*;

    const A_WHILE: Duration = Duration::from_millis(100);

    #[test]
    fn waiting_for_other_work_counts() {
        assert!(time(|| thread::sleep(A_WHILE)).1 > A_WHILE / 2);
    }

    #[test]
    fn waiting_for_a_processor_does_not_count() {
        if !Path::new("/proc/thread-self/schedstat").exists() {
            return;
        }
        let spin = || {
            let started = Instant::now();
            let ((), counted) = time(|| {
                while started.elapsed() < A_WHILE {
                    hint::spin_loop();
                }
            });
            counted < started.elapsed() / 2
        };
        let crowd = 8 * thread::available_parallelism().map_or(1, NonZeroUsize::get);
        thread::scope(|scope| {
            let spinners: Vec<_> = (0..crowd).map(|_| scope.spawn(spin)).collect();
            assert!(spinners.into_iter().any(|it| it.join().unwrap()));
        });
    }
}
