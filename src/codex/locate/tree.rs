//! Starts a process so that neither it nor its descendants outlive their owner, even if the editor
//! is killed.

use std::io;
use std::ops::{Deref, DerefMut};
#[cfg(unix)]
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
#[cfg(windows)]
use process_wrap::tokio::{CreationFlags, JobObject};
#[cfg(unix)]
use process_wrap::tokio::{ProcessGroup, ProcessSession};
use tokio::process::Command;

/// A running process with `stdin()`, `stdout()`, `stderr()`, `id()` and `wait()`. Dropping it kills
/// the whole tree.
#[derive(Debug)]
pub struct Tree {
    child: Box<dyn ChildWrapper>,
    /// The leader of the child's process group, if the child does not lead its own.
    guard: Option<Box<dyn ChildWrapper>>,
}

/// Starts a process in the group of a guard, which kills that group however the editor ends.
///
/// Linux's parent-death signal would not do. It follows the spawning thread, misses whatever a
/// wrapper script starts, and has no match on macOS.
#[cfg(unix)]
pub fn spawn(mut command: Command) -> io::Result<Tree> {
    let guard = spawn_guard()?;
    let group = guard.id().and_then(|id| i32::try_from(id).ok());
    command.process_group(group.ok_or(io::ErrorKind::NotFound)?);
    Ok(Tree {
        child: CommandWrap::from(command).wrap(KillOnDrop).spawn()?,
        guard: Some(guard),
    })
}

/// Starts a shell that leads a new process group, and kills that group when its input closes. The
/// system closes that pipe when the editor ends.
#[cfg(unix)]
fn spawn_guard() -> io::Result<Box<dyn ChildWrapper>> {
    // A group that touches the editor's terminal is stopped as a whole. The guard ignores those
    // signals too, as it could not act while stopped.
    const SCRIPT: &str = "trap '' HUP TERM TTIN TTOU; read _; kill -s KILL 0";
    let mut guard = Command::new("/bin/sh");
    guard
        .args(["-c", SCRIPT])
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    CommandWrap::from(guard)
        .wrap(ProcessGroup::leader())
        .spawn()
}

/// Starts a process in a job object, which Windows ends when the editor's handle to it closes.
#[cfg(windows)]
pub fn spawn(command: Command) -> io::Result<Tree> {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let child = CommandWrap::from(command)
        .wrap(CreationFlags(CREATE_NO_WINDOW))
        .wrap(KillOnDrop)
        .wrap(JobObject)
        .spawn()?;
    Ok(Tree { child, guard: None })
}

/// Starts an interactive shell in a session of its own. In the editor's session it would fight for
/// the terminal that the editor came from.
#[cfg(unix)]
pub fn spawn_shell(command: Command) -> io::Result<Tree> {
    let child = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
    Ok(Tree { child, guard: None })
}

#[cfg(windows)]
pub use spawn as spawn_shell;

impl Drop for Tree {
    fn drop(&mut self) {
        // These fail only when there is nothing left to kill.
        if let Some(guard) = &mut self.guard {
            let _ = guard.start_kill();
        }
        let _ = self.child.start_kill();
    }
}

impl Deref for Tree {
    type Target = dyn ChildWrapper;

    fn deref(&self) -> &Self::Target {
        self.child.as_ref()
    }
}

impl DerefMut for Tree {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.child.as_mut()
    }
}
