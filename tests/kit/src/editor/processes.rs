//! Keeps track of the processes that a test started, so as to count them and to end those and no others.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Descendants inherit it, which identifies them after their parent has died.
const TAG: &str = "GODEX_TEST_OWNER";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub command: String,
}

impl Process {
    /// The running processes whose working directory is `folder`.
    pub fn working_in(folder: &Path) -> Vec<Self> {
        running(&snapshot(), |process| process.cwd() == Some(folder))
    }

    pub fn is_running(&self) -> bool {
        snapshot()
            .process(Pid::from_u32(self.id))
            .is_some_and(is_alive)
    }

    pub fn kill(&self) {
        snapshot()
            .process(Pid::from_u32(self.id))
            .map(sysinfo::Process::kill);
    }
}

/// A child that is killed on drop, with its descendants.
pub struct Owned {
    child: RefCell<Child>,
    tag: OsString,
}

impl Owned {
    /// `tag` must be unique on the machine.
    pub fn spawn(command: &mut Command, tag: &str) -> Result<Self> {
        let child = command.env(TAG, tag).spawn();
        let child = child.with_context(|| {
            format!(
                "Cannot start {}. Is it installed?",
                command.get_program().display()
            )
        })?;
        Ok(Self {
            child: RefCell::new(child),
            tag: format!("{TAG}={tag}").into(),
        })
    }

    pub fn id(&self) -> u32 {
        self.child.borrow().id()
    }

    pub fn status(&self) -> Option<ExitStatus> {
        self.child.borrow_mut().try_wait().ok().flatten()
    }

    pub fn kill(&self) {
        let mut child = self.child.borrow_mut();
        let _ = child.kill();
        let _ = child.wait();
    }

    pub fn descendants(&self) -> Vec<Process> {
        let system = snapshot();
        let is_ours = |process: &sysinfo::Process| {
            let mut seen = HashSet::new();
            std::iter::successors(Some(process), |process| system.process(process.parent()?))
                .take_while(|ancestor| seen.insert(ancestor.pid()))
                .any(|ancestor| ancestor.environ().contains(&self.tag))
        };
        running(&system, |process| {
            process.pid().as_u32() != self.id() && is_ours(process)
        })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let descendants = self.descendants();
        self.kill();
        descendants.iter().for_each(Process::kill);
    }
}

fn snapshot() -> System {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        wanted
            .with_environ(UpdateKind::Always)
            .with_cwd(UpdateKind::Always),
    );
    system
}

fn running(system: &System, is_wanted: impl Fn(&sysinfo::Process) -> bool) -> Vec<Process> {
    let wanted = system
        .processes()
        .values()
        .filter(|process| is_alive(process) && is_wanted(process));
    wanted
        .map(|process| Process {
            id: process.pid().as_u32(),
            command: process.cmd().join(" ".as_ref()).display().to_string(),
        })
        .collect()
}

fn is_alive(process: &sysinfo::Process) -> bool {
    !matches!(
        process.status(),
        ProcessStatus::Zombie | ProcessStatus::Dead
    )
}
