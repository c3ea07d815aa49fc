//! Keeps track of the processes that a test started, so as to count them, and to end those and no
//! others.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::command::cannot_start;

/// The environment variable that holds a child's tag. Its descendants inherit it, which identifies
/// them after their parent has died.
const TAG_VARIABLE: &str = "GODEX_TEST_OWNER";

/// A process that was running when it was listed.
#[derive(Clone, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    /// The program and its arguments, with spaces between them.
    pub command: String,
    /// The same, one by one.
    pub(crate) words: Vec<String>,
    pub(crate) parent: Option<u32>,
}

impl Process {
    /// The running processes whose working directory is `folder`.
    pub fn working_in(folder: &Path) -> Vec<Self> {
        running(&process_table(), |process| process.cwd() == Some(folder))
    }

    pub fn is_running(&self) -> bool {
        let table = process_table();
        table.process(Pid::from_u32(self.id)).is_some_and(is_alive)
    }

    pub fn kill(&self) {
        if let Some(process) = process_table().process(Pid::from_u32(self.id)) {
            process.kill();
        }
    }

    fn new(process: &sysinfo::Process) -> Self {
        let words: Vec<String> = process
            .cmd()
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        Self {
            id: process.pid().as_u32(),
            command: words.join(" "),
            words,
            parent: process.parent().map(Pid::as_u32),
        }
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.id, self.command)
    }
}

/// A child that is killed on drop, with its descendants.
pub struct OwnedChild {
    child: RefCell<Child>,
    /// The tag as `NAME=value`, which is how the system lists an environment.
    environment_entry: OsString,
}

impl OwnedChild {
    /// Starts the command. `tag` marks its descendants, so it must be unique on the machine.
    pub fn spawn(command: &mut Command, tag: &str) -> Result<Self> {
        command.env(TAG_VARIABLE, tag);
        let child = command.spawn().with_context(|| cannot_start(command))?;
        Ok(Self {
            child: RefCell::new(child),
            environment_entry: format!("{TAG_VARIABLE}={tag}").into(),
        })
    }

    pub fn id(&self) -> u32 {
        self.child.borrow().id()
    }

    /// How the child ended, or `None` while it runs.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.borrow_mut().try_wait().ok().flatten()
    }

    /// Kills the child alone, and waits for its end.
    pub fn kill(&self) {
        let mut child = self.child.borrow_mut();
        // These fail only if the child has gone already.
        let _ = child.kill();
        let _ = child.wait();
    }

    pub fn descendants(&self) -> Vec<Process> {
        let table = process_table();
        running(&table, |process| {
            process.pid().as_u32() != self.id() && self.owns(process, &table)
        })
    }

    /// Whether the process or one of its ancestors has the tag. The ancestors count because a
    /// process may be started with an empty environment.
    fn owns(&self, process: &sysinfo::Process, table: &System) -> bool {
        // Ids are reused, so a chain of parents can run in a circle.
        let mut seen = HashSet::new();
        let mut next = Some(process);
        while let Some(ancestor) = next {
            if ancestor.environ().contains(&self.environment_entry) {
                return true;
            }
            if !seen.insert(ancestor.pid()) {
                return false;
            }
            next = ancestor.parent().and_then(|id| table.process(id));
        }
        false
    }
}

impl Drop for OwnedChild {
    fn drop(&mut self) {
        // Those without the tag can be found only while their ancestors live.
        let descendants = self.descendants();
        self.kill();
        for process in descendants {
            process.kill();
        }
    }
}

fn process_table() -> System {
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always)
        .with_environ(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    let mut table = System::new();
    table.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    table
}

fn running(table: &System, is_wanted: impl Fn(&sysinfo::Process) -> bool) -> Vec<Process> {
    table
        .processes()
        .values()
        .filter(|process| is_alive(process) && is_wanted(process))
        .map(Process::new)
        .collect()
}

fn is_alive(process: &sysinfo::Process) -> bool {
    !matches!(
        process.status(),
        ProcessStatus::Zombie | ProcessStatus::Dead
    )
}
