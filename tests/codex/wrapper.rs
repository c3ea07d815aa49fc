//! Shell scripts that stand in front of Codex, as a user's may.

use std::fs;

use godex_testkit::service::write_executable;

use crate::rig::{Rig, assert_contains};

/// A line of script that [`Rig::counted_runs`] counts the runs of.
pub const COUNT_RUN: &str = r#"echo >> "$0.runs""#;

impl Rig {
    /// Puts a script in front of Codex. `$codex` in it is the launcher, which runs if the script
    /// ends.
    pub fn wrap(&mut self, script: &str) {
        let codex = self.service.launcher().display();
        let script = format!("codex='{codex}'\n{script}\nexec \"$codex\" \"$@\"");
        self.launch_through("wrapper", &script);
    }

    /// Puts a script that says nothing in front of the wrapper.
    pub fn hide_wrapper(&mut self) {
        let script = format!("exec '{}' \"$@\"", self.launch.executable);
        self.launch_through("outer", &script);
    }

    /// The text of the launcher with `from` replaced, to use as a wrapper. The launcher itself
    /// pins the base URL and clears keys.
    pub fn edited_launcher(&self, from: &str, to: &str) -> String {
        let script = fs::read_to_string(self.service.launcher()).unwrap();
        assert_contains(&script, from);
        script.replace(from, to)
    }

    /// A wrapper that gives Codex a variable, whatever the launcher does with it.
    pub fn launcher_with_variable(&self, name: &str, value: &str) -> String {
        self.edited_launcher("\nexec ", &format!("\nexport {name}='{value}'\nexec "))
    }

    /// How often the wrapper has reached [`COUNT_RUN`].
    pub fn counted_runs(&self) -> usize {
        let runs = fs::read_to_string(self.folder.path().join("wrapper.runs"));
        runs.unwrap_or_default().lines().count()
    }

    fn launch_through(&mut self, name: &str, script: &str) {
        let path = self.folder.path().join(name);
        write_executable(&path, &format!("#!/bin/sh\n{script}\n")).unwrap();
        self.launch.executable = path.display().to_string();
    }
}

/// Runs `script` only in the processes that have `part` among their arguments.
pub fn when_given(part: &str, script: &str) -> String {
    format!("case \"$*\" in *{part}*)\n{script}\n;; esac\n")
}

/// Runs `script` only in the processes that run turns, which alone are given this key.
pub fn in_turns(script: &str) -> String {
    when_given("model_reasoning_summary", script)
}

/// Runs `script` in place of each line of the app server's input, which is `$line`. What it
/// prints goes to the server.
pub fn for_each_request(script: &str) -> String {
    let pipeline = format!(r#"while read -r line; do {script}; done | "$codex" "$@"; exit"#);
    when_given("app-server", &pipeline)
}

/// Makes Codex report another version.
pub fn with_version(version: &str) -> String {
    format!(r#"[ "$1" != --version ] || exec echo codex-cli {version}"#)
}

/// Adds `arguments` right after the word `exec`.
pub fn after_exec(arguments: &str) -> String {
    format!(
        r#"for word; do
            shift
            set -- "$@" "$word"
            [ "$word" != exec ] || set -- "$@" {arguments}
        done"#
    )
}
