//! Starts a process so that neither it nor its descendants outlive their owner, even if the editor is killed.

use std::io;
use std::ops::{Deref, DerefMut};

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::Command;

/// A running process with `stdin()`, `stdout()`, `stderr()`, `id()` and `wait()`. Dropping it kills the whole tree.
#[derive(Debug)]
pub struct Tree {
    child: Box<dyn ChildWrapper>,
    guard: Option<Box<dyn ChildWrapper>>,
}

/// The process joins the group of a guard, a shell that kills that group when its input closes. The system closes
/// that pipe however the editor ends. Linux's parent-death signal would not do: it follows the spawning thread, misses
/// whatever a wrapper script starts, and has no match on macOS.
#[cfg(unix)]
pub fn spawn(mut command: Command) -> io::Result<Tree> {
    use std::process::Stdio;

    // A group that touches the editor's terminal is stopped as a whole, and a stopped guard is none.
    let guard = CommandWrap::with_new("/bin/sh", |guard| {
        guard
            .args(["-c", "trap '' HUP TERM TTIN TTOU; read _; kill -s KILL 0"])
            .env_clear()
            .current_dir("/");
        guard
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
    })
    .wrap(process_wrap::tokio::ProcessGroup::leader())
    .spawn()?;
    let group = guard
        .id()
        .and_then(|id| i32::try_from(id).ok())
        .ok_or(io::ErrorKind::NotFound)?;
    command.process_group(group);
    Ok(Tree {
        child: CommandWrap::from(command).wrap(KillOnDrop).spawn()?,
        guard: Some(guard),
    })
}

/// An interactive shell gets a session of its own, or it would fight for the terminal that the editor came from.
#[cfg(unix)]
pub fn spawn_shell(command: Command) -> io::Result<Tree> {
    Ok(Tree {
        child: CommandWrap::from(command)
            .wrap(process_wrap::tokio::ProcessSession)
            .spawn()?,
        guard: None,
    })
}

#[cfg(windows)]
pub use spawn as spawn_shell;

/// The process joins a job object, which Windows ends when the editor's handle to it closes.
#[cfg(windows)]
pub fn spawn(command: Command) -> io::Result<Tree> {
    use process_wrap::tokio::{CreationFlags, JobObject};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut command = CommandWrap::from(command);
    let child = command
        .wrap(CreationFlags(CREATE_NO_WINDOW))
        .wrap(KillOnDrop)
        .wrap(JobObject)
        .spawn()?;
    Ok(Tree { child, guard: None })
}

impl Drop for Tree {
    fn drop(&mut self) {
        for process in self.guard.iter_mut().chain([&mut self.child]) {
            // This fails only when there is nothing left to kill.
            let _ = process.start_kill();
        }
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
