//! One running adapter: its pipes, and waits that always end.

use std::{
    io::{self, Read, Write},
    process::{Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicIsize, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::family::Family;
use crate::{interrupt, targets::FailureKind};

/// How often a wait looks for Ctrl-C, an exit and a flood.
pub const TICK: Duration = Duration::from_millis(20);
/// How long the last of a child's output, or its exit status, may take to arrive.
pub const LAST_WORDS: Duration = Duration::from_millis(500);
/// How far a live child's stderr may lag behind its stdout.
const STDERR_LAG: Duration = Duration::from_millis(2);
/// While so many answers are due, they are left to gather for a moment. Waking two threads for
/// each would cost more than a quick call does.
const MANY_DUE: isize = 32;
const GATHERING: Duration = Duration::from_micros(200);
const KEPT_STDERR_BYTES: usize = 2000;
const CHUNK_BYTES: usize = 64 << 10;
/// With the size of a chunk, this bounds the output that waits in memory.
const QUEUED_CHUNKS: usize = 256;

pub struct Child {
    /// How many calls it has answered, which is the id of the last one.
    pub answered: u64,
    family: Family,
    input: Sender<Vec<u8>>,
    output: Receiver<Vec<u8>>,
    /// The lines sent, less the lines that have arrived.
    due: Arc<AtomicIsize>,
    /// Output that has arrived, of which the first `taken` bytes have been given out.
    buffer: Vec<u8>,
    taken: usize,
    stderr: Arc<Stderr>,
    /// Disconnects at the end of stderr.
    stderr_open: Receiver<()>,
}

/// Why no line came.
pub enum Silence {
    Interrupted,
    Failed(FailureKind, String),
}

impl Silence {
    fn flooded(limit: usize) -> Self {
        let cause = format!("it wrote more than {} MiB for one answer", limit >> 20);
        Self::Failed(FailureKind::Flooded, cause)
    }

    fn hung(timeout: Duration) -> Self {
        Self::Failed(
            FailureKind::Hung,
            format!("it gave no answer in {timeout:.1?}"),
        )
    }
}

impl Child {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut family = Family::spawn(command)?;
        let head = &mut family.head;
        let pipes = (head.stdin().take(), head.stdout().take());
        let ((Some(mut stdin), Some(stdout)), Some(errors)) = (pipes, head.stderr().take()) else {
            return Err(io::Error::other("its pipes are missing"));
        };
        // Each pipe has a thread, so that a child that neither reads nor writes blocks no caller.
        let (input, requests) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new()
            .spawn(move || requests.iter().try_for_each(|sent| stdin.write_all(&sent)))?;
        let (chunks, output) = mpsc::sync_channel(QUEUED_CHUNKS);
        let due = Arc::new(AtomicIsize::new(0));
        let still_due = Arc::clone(&due);
        thread::Builder::new().spawn(move || {
            drain(stdout, |chunk| {
                let (lines, is_taken) = (lines_in(chunk), chunks.send(chunk.to_vec()).is_ok());
                let left = still_due.fetch_sub(lines, Ordering::Relaxed) - lines;
                if left >= MANY_DUE && chunk.len() < CHUNK_BYTES / 4 {
                    thread::sleep(GATHERING);
                }
                is_taken
            });
        })?;
        let stderr = Arc::new(Stderr::default());
        let (kept, (open, stderr_open)) = (Arc::clone(&stderr), mpsc::channel());
        thread::Builder::new().spawn(move || {
            drain(errors, |chunk| {
                kept.push(chunk);
                true
            });
            drop(open);
        })?;
        Ok(Self {
            answered: 0,
            family,
            input,
            output,
            due,
            buffer: Vec::new(),
            taken: 0,
            stderr,
            stderr_open,
        })
    }

    /// Queues requests, and forgets the stderr of earlier ones.
    pub fn send(&self, requests: Vec<u8>) {
        self.stderr.lock().end.clear();
        self.due.fetch_add(lines_in(&requests), Ordering::Relaxed);
        // A child that has stopped reading shows as one that gives no answer.
        let _ = self.input.send(requests);
    }

    /// The next line of stdout. More than `limit` bytes on either stream before it are a flood.
    pub fn next_line(&mut self, timeout: Duration, limit: usize) -> Result<&[u8], Silence> {
        let mut deadline = Instant::now() + timeout;
        let stderr_before = self.stderr.lock().total;
        let mut exited = false;
        let mut searched = 0;
        loop {
            let start = self.taken;
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[start + searched..]) {
                self.taken += searched + at + 1;
                return Ok(&self.buffer[start..self.taken - 1]);
            }
            self.buffer.drain(..start);
            self.taken = 0;
            searched = self.buffer.len();
            if interrupt::requested() {
                return Err(Silence::Interrupted);
            }
            // Looked at before the pipe, so that a run that was suspended takes what has arrived.
            let late = Instant::now() >= deadline;
            let line_ended = match self.output.recv_timeout(TICK) {
                Ok(chunk) => {
                    self.buffer.extend_from_slice(&chunk);
                    chunk.contains(&b'\n')
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.exit()),
                Err(RecvTimeoutError::Timeout) => {
                    // A process that it started may hold the pipe open after it has gone.
                    if !exited && matches!(self.family.head.try_wait(), Ok(Some(_))) {
                        exited = true;
                        deadline = deadline.min(Instant::now() + LAST_WORDS);
                    }
                    false
                }
            };
            if line_ended {
                continue;
            }
            let printed = self.stderr.lock().total - stderr_before;
            if printed.max(self.buffer.len() as u64) > limit as u64 {
                return Err(Silence::flooded(limit));
            } else if late && exited {
                return Err(self.exit());
            } else if late {
                return Err(Silence::hung(timeout));
            }
        }
    }

    /// Sends all that the child will get, and waits for its status and its whole stdout.
    pub fn finish(
        &mut self,
        input: Vec<u8>,
        timeout: Duration,
        limit: usize,
    ) -> Result<(ExitStatus, &[u8]), Silence> {
        self.send(input);
        self.input = mpsc::channel().0;
        let mut deadline = Instant::now() + timeout;
        while !interrupt::requested() {
            let late = Instant::now() >= deadline;
            let status = self.family.head.try_wait().ok().flatten();
            match (self.output.recv_timeout(TICK), status) {
                (Ok(chunk), _) => self.buffer.extend_from_slice(&chunk),
                (Err(RecvTimeoutError::Disconnected), Some(status)) => {
                    return Ok((status, &self.buffer));
                }
                (Err(RecvTimeoutError::Disconnected), None) => thread::sleep(STDERR_LAG / 4),
                // A process that it started may hold the pipe open after it has gone.
                (_, Some(status)) if late => return Ok((status, &self.buffer)),
                (_, Some(_)) => deadline = deadline.min(Instant::now() + LAST_WORDS),
                (_, None) => {}
            }
            if self.stderr.lock().total.max(self.buffer.len() as u64) > limit as u64 {
                return Err(Silence::flooded(limit));
            } else if late && status.is_none() {
                return Err(Silence::hung(timeout));
            }
        }
        Err(Silence::Interrupted)
    }

    /// The cause, followed by what the live child has printed since the last [`Child::send`].
    pub fn explain(&self, cause: String) -> String {
        thread::sleep(STDERR_LAG);
        self.stderr.after(cause)
    }

    /// Ends the child, and gives the cause followed by the end of its stderr.
    pub fn end(self, cause: String) -> String {
        drop(self.family);
        let _ = self.stderr_open.recv_timeout(LAST_WORDS);
        self.stderr.after(cause)
    }

    fn exit(&mut self) -> Silence {
        let deadline = Instant::now() + LAST_WORDS;
        let cause = loop {
            match self.family.head.try_wait() {
                Ok(Some(status)) => break format!("it ended with {status}"),
                Ok(None) if Instant::now() < deadline => thread::sleep(STDERR_LAG),
                _ => break "it closed its output".into(),
            }
        };
        Silence::Failed(FailureKind::Exited, cause)
    }
}

fn lines_in(bytes: &[u8]) -> isize {
    memchr::memchr_iter(b'\n', bytes).count().cast_signed()
}

/// Hands each piece of a pipe to `take`, until the pipe ends or `take` declines.
pub fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match pipe.read(&mut chunk) {
            Ok(size) if size > 0 && take(&chunk[..size]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

#[derive(Default)]
pub struct Stderr(Mutex<Printed>);

#[derive(Default)]
struct Printed {
    end: Vec<u8>,
    total: u64,
}

impl Stderr {
    fn lock(&self) -> MutexGuard<'_, Printed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, chunk: &[u8]) {
        let mut printed = self.lock();
        printed.total += chunk.len() as u64;
        printed.end.extend_from_slice(chunk);
        let excess = printed.end.len().saturating_sub(KEPT_STDERR_BYTES);
        printed.end.drain(..excess);
    }

    pub fn after(&self, cause: String) -> String {
        match String::from_utf8_lossy(&self.lock().end).trim_end() {
            "" => cause,
            end => format!("{cause}\nstderr:\n{end}"),
        }
    }
}
