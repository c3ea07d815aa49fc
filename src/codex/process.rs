//! A Codex process as lines in and lines out, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, PipeReader};
use std::mem;
#[cfg(unix)]
use std::os::fd::OwnedFd as PipeHandle;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as PipeHandle;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::error::Error;
use super::locate::{self, Tree};

/// The longest line that is read, not counting its newline.
pub const MAX_LINE_BYTES: usize = 8 << 20;
/// How long Codex may take over anything that involves no model.
pub const RESPONSE_TIMEOUT: Duration = Duration::from_secs(15);

/// How much is kept of each end of a line that is too long.
const KEPT_END_BYTES: usize = 1 << 10;
/// A line that goes on for this many times [`MAX_LINE_BYTES`] is taken to be endless.
const MAX_SKIPPED_PIECES: usize = 64;
const MAX_STDERR_BYTES: usize = 16 << 10;
const STDERR_TIMEOUT: Duration = Duration::from_secs(1);

/// A running Codex. Dropping it kills the whole tree.
pub struct CodexProcess {
    /// `None` once the process has ended or been killed.
    tree: Option<Tree>,
    exit_status: Option<ExitStatus>,
    stdout: BufReader<ChildStdout>,
    /// What has been read of the next line.
    line: Vec<u8>,
    stderr_reader: JoinSet<String>,
    _stdin_writer: JoinSet<io::Result<()>>,
}

/// A process's stdin, which closes with the last clone.
#[derive(Clone)]
pub struct ProcessInput(mpsc::UnboundedSender<String>);

impl ProcessInput {
    /// Queues `text`. It is lost if the process has gone, which the reader of its output reports.
    pub fn send(&self, text: String) {
        let _ = self.0.send(text);
    }
}

impl CodexProcess {
    pub fn start(command: Command) -> Result<(Self, ProcessInput), Error> {
        Self::spawn(command).map_err(|error| Error::Start(error.into()))
    }

    fn spawn(mut command: Command) -> io::Result<(Self, ProcessInput)> {
        let (read_end, write_end) = io::pipe()?;
        let stdin = ChildStdin::from_std(PipeHandle::from(write_end).into())?;
        command
            .stdin(read_end.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut tree = locate::spawn(command)?;
        let stdout = tree.stdout().take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr = tree.stderr().take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, texts) = mpsc::unbounded_channel();
        let process = Self {
            tree: Some(tree),
            exit_status: None,
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            stderr_reader: JoinSet::from_iter([read_tail(stderr)]),
            _stdin_writer: JoinSet::from_iter([write_texts(texts, stdin, read_end)]),
        };
        Ok((process, ProcessInput(sender)))
    }

    /// Runs a short command with no input, and gives its stdout if it succeeds.
    pub async fn output(command: Command) -> Result<Vec<u8>, Error> {
        let (mut process, _) = Self::start(command)?;
        let output = timeout(RESPONSE_TIMEOUT, process.read_to_exit()).await;
        output.unwrap_or(Err(Error::Unresponsive))
    }

    async fn read_to_exit(&mut self) -> Result<Vec<u8>, Error> {
        let mut output = Vec::new();
        while let Some(line) = self.next_line().await? {
            output.extend(line);
            if output.len() > MAX_LINE_BYTES {
                return Err(Error::LineTooLong);
            }
        }
        if let Some(status) = wait(&mut self.tree).await {
            self.exit_status = Some(status);
        }
        if !self.exit_status.is_some_and(|status| status.success()) {
            return Err(self.exit_error().await);
        }
        Ok(output)
    }

    /// The next line of stdout, or `None` at its end.
    pub async fn next_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        loop {
            let room = MAX_LINE_BYTES + 1 - self.line.len();
            let mut stdout = (&mut self.stdout).take(room as u64);
            tokio::select! {
                biased;
                // A pipe that fails has ended.
                _ = stdout.read_until(b'\n', &mut self.line) => break,
                Some(status) = wait(&mut self.tree) => {
                    self.exit_status = Some(status);
                    // This kills any descendant, which could hold the pipe open for ever.
                    self.tree = None;
                }
            }
        }
        if self.line.is_empty() {
            return Ok(None);
        }
        if self.line.len() > MAX_LINE_BYTES && !self.line.ends_with(b"\n") {
            return Err(Error::LineTooLong);
        }
        Ok(Some(mem::take(&mut self.line)))
    }

    /// Reads on to the end of the line that was [`Error::LineTooLong`], and gives its two ends.
    pub async fn skip_line(&mut self) -> Result<String, Error> {
        let mut ends = self.line[..KEPT_END_BYTES].to_vec();
        for _ in 0..MAX_SKIPPED_PIECES {
            self.line.drain(..self.line.len() - KEPT_END_BYTES);
            if let Ok(rest) = self.next_line().await {
                let rest = rest.unwrap_or_default();
                ends.extend(&rest[rest.len().saturating_sub(KEPT_END_BYTES)..]);
                return Ok(String::from_utf8_lossy(&ends).into());
            }
        }
        Err(Error::LineTooLong)
    }

    pub fn is_running(&mut self) -> bool {
        let Some(tree) = &mut self.tree else {
            return false;
        };
        matches!(tree.try_wait(), Ok(None))
    }

    /// Kills what is left of the process, and tells from its stderr why its output ended early.
    pub async fn exit_error(&mut self) -> Error {
        self.tree = None;
        match timeout(STDERR_TIMEOUT, self.stderr_reader.join_next()).await {
            Ok(Some(Ok(stderr))) => Error::from_exit(&stderr),
            _ => Error::from_exit(""),
        }
    }
}

/// Waits for the process to exit. It gives `None` at once if there is none to wait for.
async fn wait(tree: &mut Option<Tree>) -> Option<ExitStatus> {
    tree.as_mut()?.wait().await.ok()
}

/// Writes each text to stdin.
///
/// It holds the pipe's other end too. Writing to a pipe with no reader raises SIGPIPE, which Godot
/// leaves fatal.
async fn write_texts(
    mut texts: mpsc::UnboundedReceiver<String>,
    mut stdin: ChildStdin,
    _read_end: PipeReader,
) -> io::Result<()> {
    while let Some(text) = texts.recv().await {
        stdin.write_all(text.as_bytes()).await?;
        stdin.flush().await?;
    }
    Ok(())
}

/// Drains stderr, and gives the last of it.
async fn read_tail(mut stderr: ChildStderr) -> String {
    let mut tail = VecDeque::new();
    let mut chunk = vec![0; MAX_STDERR_BYTES];
    while let Ok(size) = stderr.read(&mut chunk).await
        && size > 0
    {
        tail.extend(&chunk[..size]);
        tail.drain(..tail.len().saturating_sub(MAX_STDERR_BYTES));
    }
    String::from_utf8_lossy(tail.make_contiguous()).into()
}
