//! A Codex process as lines in and lines out, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, PipeReader};
use std::mem;
#[cfg(unix)]
use std::os::fd::OwnedFd as Handle;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as Handle;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::timeout;

use super::Error;
use super::locate::{self, Tree};

pub const LONGEST_LINE: usize = 8 << 20;
/// Of a line that is too long, this much is kept at each end, and it may be this many times too long.
const END_KEPT: usize = 1 << 10;
const SKIPPED_LENGTHS: usize = 64;
const STDERR_KEPT: usize = 16 << 10;
/// For anything that involves no model.
pub const PATIENCE: Duration = Duration::from_secs(15);

/// Text for a process's stdin, which closes with the last clone.
pub type Input = mpsc::UnboundedSender<String>;

/// Dropping it kills the whole tree.
pub struct Process {
    tree: Option<Tree>,
    stdout: BufReader<ChildStdout>,
    line: Vec<u8>,
    stderr: JoinHandle<String>,
    has_succeeded: bool,
    _feeder: JoinSet<io::Result<()>>,
}

impl Process {
    pub fn start(command: Command) -> Result<(Self, Input), Error> {
        Self::spawn(command).map_err(|error| Error::Start(error.into()))
    }

    fn spawn(mut command: Command) -> io::Result<(Self, Input)> {
        let (reader, writer) = io::pipe()?;
        let stdin = ChildStdin::from_std(Handle::from(writer).into())?;
        command
            .stdin(reader.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut tree = locate::spawn(command)?;
        let (stdout, stderr) = tree
            .stdout()
            .take()
            .zip(tree.stderr().take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let (input, texts) = mpsc::unbounded_channel();
        let _feeder = JoinSet::from_iter([feed(stdin, reader, texts)]);
        let (stdout, stderr) = (BufReader::new(stdout), tokio::spawn(tail(stderr)));
        Ok((
            Self {
                tree: Some(tree),
                stdout,
                line: Vec::new(),
                stderr,
                has_succeeded: false,
                _feeder,
            },
            input,
        ))
    }

    /// The stdout of a short command that succeeds.
    pub async fn output(command: Command) -> Result<Vec<u8>, Error> {
        let (mut process, _) = Self::start(command)?;
        let read = async {
            let mut output = Vec::new();
            while let Some(line) = process.next_line().await? {
                output.extend(line);
                if output.len() > LONGEST_LINE {
                    return Err(Error::LineTooLong);
                }
            }
            if let Some(tree) = &mut process.tree {
                process.has_succeeded = tree.wait().await.is_ok_and(|status| status.success());
            }
            if process.has_succeeded {
                Ok(output)
            } else {
                Err(process.exit_error().await)
            }
        };
        timeout(PATIENCE, read)
            .await
            .unwrap_or(Err(Error::Unresponsive))
    }

    /// `None` at the end of the output.
    pub async fn next_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        loop {
            let mut limited = (&mut self.stdout).take((LONGEST_LINE + 1 - self.line.len()) as u64);
            tokio::select! {
                biased;
                // A pipe that fails has ended.
                _ = limited.read_until(b'\n', &mut self.line) => break,
                // A descendant could hold the pipe open for ever.
                Some(status) = async { self.tree.as_mut()?.wait().await.ok() } => {
                    self.has_succeeded = status.success();
                    self.tree = None;
                }
            }
        }
        if self.line.len() > LONGEST_LINE && !self.line.ends_with(b"\n") {
            return Err(Error::LineTooLong);
        }
        Ok(Some(mem::take(&mut self.line)).filter(|line| !line.is_empty()))
    }

    /// After `Error::LineTooLong`, reads on to the end of that line and gives its two ends.
    pub async fn skip_line(&mut self) -> Result<String, Error> {
        let start = self.line[..END_KEPT].to_vec();
        for _ in 0..SKIPPED_LENGTHS {
            self.line.drain(..self.line.len() - END_KEPT);
            if let Ok(rest) = self.next_line().await {
                let rest = rest.unwrap_or_default();
                let end = &rest[rest.len().saturating_sub(END_KEPT)..];
                return Ok(String::from_utf8_lossy(&[&start, end].concat()).into());
            }
        }
        Err(Error::LineTooLong)
    }

    pub fn is_running(&mut self) -> bool {
        self.tree
            .as_mut()
            .is_some_and(|tree| matches!(tree.try_wait(), Ok(None)))
    }

    /// Why the output ended early.
    pub async fn exit_error(mut self) -> Error {
        self.tree = None;
        let stderr = timeout(Duration::from_secs(1), self.stderr).await;
        Error::from_exit(&stderr.ok().and_then(Result::ok).unwrap_or_default())
    }
}

/// Holds the pipe's other end too. Writing to a pipe with no reader raises SIGPIPE, which Godot leaves fatal.
async fn feed(
    mut stdin: ChildStdin,
    _reader: PipeReader,
    mut texts: mpsc::UnboundedReceiver<String>,
) -> io::Result<()> {
    while let Some(text) = texts.recv().await {
        stdin.write_all(text.as_bytes()).await?;
        stdin.flush().await?;
    }
    Ok(())
}

async fn tail(mut stderr: ChildStderr) -> String {
    let (mut kept, mut chunk) = (VecDeque::new(), vec![0; STDERR_KEPT]);
    while let Ok(size @ 1..) = stderr.read(&mut chunk).await {
        kept.extend(&chunk[..size]);
        kept.drain(..kept.len().saturating_sub(STDERR_KEPT));
    }
    String::from_utf8_lossy(kept.make_contiguous()).into()
}
