//! A running agent or MCP server: what it prints, and waits that always end.

use std::{
    io::{self, Read, Write},
    process::{ChildStdin, ChildStdout, ExitStatus, Stdio},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use crate::{
    confine::Confined,
    interrupt,
    sync::lock,
    targets::{
        Failure, FailureKind,
        process::{
            child::{LAST_WORDS, Stderr, TICK, drain},
            family::Family,
        },
    },
};

pub const KEPT_STDOUT_BYTES: usize = 4 << 20;

pub struct Program {
    family: Option<Family>,
    status: Option<ExitStatus>,
    input: Option<mpsc::Sender<Vec<u8>>>,
    /// The end of both streams.
    printed: Arc<Stderr>,
    stdout: Arc<Mutex<Vec<u8>>>,
    /// Each thread that reads a stream holds a copy.
    open: Option<mpsc::Sender<()>>,
    /// Disconnects once it can print no more.
    printing: mpsc::Receiver<()>,
}

/// Why calls got no results.
#[derive(Debug)]
pub enum Lost {
    Interrupted,
    Failed(Failure),
}

impl Lost {
    pub fn new(kind: FailureKind, detail: String) -> Self {
        Self::Failed(Failure { kind, detail })
    }

    pub fn is_hang(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.kind == FailureKind::Hung)
    }

    pub fn is_exit(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.kind == FailureKind::Exited)
    }

    pub fn detail(&self) -> &str {
        match self {
            Self::Interrupted => "the run was stopped",
            Self::Failed(failure) => &failure.detail,
        }
    }
}

impl From<io::Error> for Lost {
    fn from(error: io::Error) -> Self {
        // A broken pipe is the program's doing. What else the system refuses, it refuses us.
        if error.raw_os_error().is_some() && error.kind() != io::ErrorKind::BrokenPipe {
            interrupt::obstruct(error);
            return Self::Interrupted;
        }
        Self::new(FailureKind::Exited, error.to_string())
    }
}

/// What a program finds on its standard input.
pub enum Input {
    /// These bytes, and then the end.
    Whole(Vec<u8>),
    /// This line, and later those of [`Program::send_line`].
    Open(String),
    /// Nothing, and no end.
    Silent,
}

impl Program {
    /// Stands for a server that somebody else runs.
    pub fn elsewhere() -> Self {
        let (open, printing) = mpsc::channel();
        Self {
            family: None,
            status: None,
            input: None,
            printed: Arc::default(),
            stdout: Arc::default(),
            open: Some(open),
            printing,
        }
    }

    /// Starts a program that talks on its standard input and output.
    pub fn with_pipes(confined: Confined) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let mut family = spawn(confined)?;
        let head = &mut family.head;
        let pipes = (head.stdout().take(), head.stdin().take());
        let ((Some(output), Some(input)), Some(errors)) = (pipes, head.stderr().take()) else {
            return Err(io::Error::other("its pipes are missing"));
        };
        let program = Self {
            family: Some(family),
            ..Self::elsewhere()
        };
        program.listen(errors, None)?;
        Ok((program, output, input))
    }

    pub fn start(confined: Confined, input: Input) -> io::Result<Self> {
        let (mut program, stdout, mut stdin) = Self::with_pipes(confined)?;
        program.listen(stdout, Some(Arc::clone(&program.stdout)))?;
        let (sender, queued) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new()
            .spawn(move || queued.iter().try_for_each(|sent| stdin.write_all(&sent)))?;
        match input {
            Input::Whole(bytes) => drop(sender.send(bytes)),
            Input::Open(line) => {
                program.input = Some(sender);
                program.send_line(&line);
            }
            Input::Silent => program.input = Some(sender),
        }
        Ok(program)
    }

    fn listen(
        &self,
        pipe: impl Read + Send + 'static,
        copy: Option<Arc<Mutex<Vec<u8>>>>,
    ) -> io::Result<()> {
        let (printed, open) = (Arc::clone(&self.printed), self.open.clone());
        let listening = thread::Builder::new().spawn(move || {
            drain(pipe, |chunk| {
                printed.push(chunk);
                if let Some(mut copy) = copy.as_deref().map(lock) {
                    let room = KEPT_STDOUT_BYTES - copy.len();
                    copy.extend_from_slice(&chunk[..chunk.len().min(room)]);
                }
                true
            });
            drop(open);
        });
        listening.map(drop)
    }

    /// Does nothing unless the input is [`Input::Open`].
    pub fn send_line(&self, line: &str) {
        if let Some(input) = &self.input {
            // A program that has stopped reading shows as one that sends nothing.
            let _ = input.send(format!("{line}\n").into());
        }
    }

    /// Its standard output so far, up to a limit. That is all of it once the program has ended.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&lock(&self.stdout)).into_owned()
    }

    /// Ends the program, and gives its standard output and the last of its errors.
    pub fn all_printed(&mut self) -> String {
        let last = self.end(FailureKind::Exited, String::new());
        self.stdout() + last.detail()
    }

    /// How it ended by itself, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        let running = self.family.as_mut();
        self.status = (self.status).or_else(|| running?.head.try_wait().ok()?);
        self.status
    }

    /// Calls `poll`, which is to wait no longer than it is told, until that has something.
    pub fn wait<T>(
        &mut self,
        timeout: Duration,
        mut poll: impl FnMut(Duration) -> Option<T>,
    ) -> Result<T, Lost> {
        let since = Instant::now();
        loop {
            // Looked at before the poll, so that what it sent last is still taken.
            let late = since.elapsed() >= timeout;
            let status = self.status();
            // Most programs end right after an answer, and the next one waits for that.
            let tick = match status {
                None => (since.elapsed() / 8).clamp(TICK / 20, TICK),
                Some(_) => TICK,
            };
            if interrupt::requested() {
                return Err(Lost::Interrupted);
            } else if let Some(found) = poll(tick) {
                return Ok(found);
            } else if let Some(status) = status {
                return Err(self.end(FailureKind::Exited, format!("it ended with {status}")));
            } else if late {
                let cause = format!("it sent nothing in {timeout:.1?}");
                return Err(self.end(FailureKind::Hung, cause));
            }
        }
    }

    /// Ends the program, and gives the cause followed by the last that it printed.
    pub fn end(&mut self, kind: FailureKind, cause: String) -> Lost {
        self.status();
        (self.family, self.open) = (None, None);
        let _ = self.printing.recv_timeout(LAST_WORDS);
        Lost::new(kind, self.printed.after(cause))
    }
}

fn spawn(confined: Confined) -> io::Result<Family> {
    let mut command = confined.command;
    let name = command.get_program().display().to_string();
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Family::start(command, confined.is_kept)
        .map_err(|error| io::Error::other(format!("cannot run {name}: {error}")))
}
