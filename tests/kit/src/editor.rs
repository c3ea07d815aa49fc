//! A remote control for a real Godot editor. Every call waits for the editor, and panics with its
//! log on failure.
//!
//! ```no_run
//! let editor = godex_testkit::editor::Editor::builder().start();
//! editor.open("res://player.gd", "extends Node\n");
//! editor.type_text("var health := 3");
//! assert_eq!(editor.text(), "extends Node\nvar health := 3");
//! editor.finish();
//! ```

mod builder;
mod controls;
mod display;
mod driver;
mod godex;
mod log;
mod ports;
mod processes;
mod sandbox;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::wait::WAIT_TIMEOUT;
use display::VirtualDisplay;
use driver::Driver;
use processes::OwnedChild;

pub use crate::wait::eventually;
pub use builder::Builder;
pub use log::{count_panics, problems_in};
pub use processes::Process;
pub use sandbox::Sandbox;

/// How long the processes that the editor started may outlive it.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(10);

/// A running editor. Dropping it kills all that it started.
///
/// Lines and columns count from 0, and columns are in characters, as in Godot.
pub struct Editor {
    // Fields drop in this order, so Godot ends before its display and its folders go.
    godot: OwnedChild,
    display: Option<VirtualDisplay>,
    driver: Driver,
    lsp_port: u16,
    allowed_problems: Vec<String>,
    sandbox: Sandbox,
}

impl Editor {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs the body of a GDScript function, which may await, and returns its value. In it, `edit`
    /// is the current `CodeEdit` and `d` is `driver.gd`.
    pub fn run(&self, body: &str) -> Value {
        self.run_with(body, ())
    }

    /// Does the same as [`Self::run`], with a value in `args`. Its numbers arrive as floats.
    pub fn run_with(&self, body: &str, args: impl Serialize) -> Value {
        let log_start = log::length(&self.sandbox.log_file());
        let value = match self.driver.run(body, args) {
            Ok(value) => value,
            Err(error) => self.fail(&format!("No answer ({error}) to:\n{body}")),
        };
        let logged = log::read_from(&self.sandbox.log_file(), log_start);
        match value {
            Some(value) if !log::has_driver_error(&logged) => value,
            _ => self.fail(&format!("This script failed:\n{body}")),
        }
    }

    /// Does the same as [`Self::run_with`], and converts the value to a Rust type.
    pub fn evaluate<T: DeserializeOwned>(&self, body: &str, args: impl Serialize) -> T {
        match serde_json::from_value(self.run_with(body, args)) {
            Ok(value) => value,
            Err(error) => self.fail(&format!("{body}: {error}")),
        }
    }

    /// Polls the condition, and fails if it is still false after a minute.
    #[track_caller]
    pub fn wait_until(&self, condition: impl FnMut(&Self) -> bool) {
        self.wait_within(WAIT_TIMEOUT, condition);
    }

    /// Polls the condition, and fails if it is still false after `timeout`.
    #[track_caller]
    pub fn wait_within(&self, timeout: Duration, mut condition: impl FnMut(&Self) -> bool) {
        if eventually(timeout, || condition(self)) {
            return;
        }
        let text: String = self.evaluate("return edit.text.left(8000) if edit else ''", ());
        self.fail(&format!(
            "Still waiting after {timeout:?}.\n--- buffer ---\n{text}"
        ));
    }

    /// All that the editor has printed, without colours.
    pub fn log(&self) -> String {
        log::read(&self.sandbox.log_file())
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn project(&self) -> &Path {
        &self.sandbox.project
    }

    /// Where a `res://` path is on disk.
    pub fn file(&self, path: &str) -> PathBuf {
        self.sandbox.file(path)
    }

    /// The port of the editor's language server.
    pub fn lsp_port(&self) -> u16 {
        self.lsp_port
    }

    /// The editor's own X display, for programs such as `xdotool`.
    pub fn display(&self) -> Option<&str> {
        self.display.as_ref().map(VirtualDisplay::name)
    }

    pub fn pid(&self) -> u32 {
        self.godot.id()
    }

    /// The running processes that the editor started, directly or not. Orphans count, also after
    /// [`Self::kill`].
    pub fn descendants(&self) -> Vec<Process> {
        self.godot.descendants()
    }

    /// Kills the editor alone, as a crash would.
    pub fn kill(&self) {
        self.godot.kill();
    }

    /// Lets [`Self::finish`] pass log lines that contain this text.
    pub fn allow(&mut self, text: &str) {
        self.allowed_problems.push(text.into());
    }

    /// Quits and returns the log. Fails on a bad exit, on errors, panics or leaks in the log, and
    /// on a process that is left behind.
    #[track_caller]
    pub fn finish(self) -> String {
        self.quit();
        self.assert_no_problem_is_logged();
        if !eventually(CLEANUP_TIMEOUT, || self.descendants().is_empty()) {
            let left = self.descendants();
            self.fail(&format!("The editor left processes behind: {left:#?}"));
        }
        self.log()
    }

    /// Fails on the errors, panics and leaks in the log that are not allowed.
    #[track_caller]
    pub(crate) fn assert_no_problem_is_logged(&self) {
        let log = self.log();
        let mut problems = problems_in(&log);
        problems.retain(|line| !self.is_allowed(line));
        if !problems.is_empty() {
            let problems = problems.join("\n");
            self.fail(&format!("The editor logged problems:\n{problems}"));
        }
    }

    #[track_caller]
    fn quit(&self) {
        self.driver.hang_up();
        eventually(WAIT_TIMEOUT, || self.godot.exit_status().is_some());
        let Some(status) = self.godot.exit_status() else {
            self.fail("The editor did not quit.");
        };
        if !status.success() {
            self.fail(&format!("The editor ended badly ({status})."));
        }
    }

    fn is_allowed(&self, problem: &str) -> bool {
        let allowed = &self.allowed_problems;
        allowed.iter().any(|text| problem.contains(text))
    }

    /// Panics with the message and the end of the editor's log.
    #[track_caller]
    pub(crate) fn fail(&self, message: &str) -> ! {
        panic!("{message}\n--- editor log ---\n{}", log::tail(&self.log()))
    }
}
