//! Plays a second copy of the game, without Godex, under `checks.gd`.

use std::fmt;
use std::fs::{self, File};
use std::time::Duration;

use godex_testkit::editor::{Builder, Sandbox, eventually};

use crate::tasks::EvalTask;

/// How long Godot may run. An answer may loop for ever.
const GAME_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Judge {
    game: Sandbox,
}

/// How a script did in its task's check.
#[derive(PartialEq)]
pub enum Grade {
    Passes,
    FailsTheCheck,
    DoesNotCompile,
    RaisesAnError,
    Hangs,
}

impl Judge {
    pub fn new(game: Builder) -> Self {
        let game = game
            .without_addon()
            .file("checks.gd", include_str!("checks.gd"))
            .project_settings("[autoload]\nChecks=\"*res://checks.gd\"")
            .sandbox()
            .expect("the game can be copied");
        let judge = Self { game };
        // Only an import makes the scripts' class names known.
        judge.run_godot(&["--import"]).expect("the game imports");
        judge
    }

    /// Runs the task's check with `text` in place of its script.
    pub fn grade(&self, task: &EvalTask, text: &str) -> Grade {
        let script = self.game.file(task.script);
        let saved = fs::read(&script).expect("examples/ has the script");
        fs::write(&script, text).expect("the copy is writable");
        let log = self.run_godot(&["--fixed-fps", "60", "--quit-after", "600", "--", task.check]);
        fs::write(&script, saved).expect("the copy is writable");

        let Some(log) = log else {
            return Grade::Hangs;
        };
        if log.contains("Parse Error") || log.contains("Compile Error") {
            Grade::DoesNotCompile
        } else if log.contains("SCRIPT ERROR") {
            Grade::RaisesAnError
        } else if log.contains("Check passed: true") {
            Grade::Passes
        } else {
            Grade::FailsTheCheck
        }
    }

    /// Runs a headless Godot, and returns all that it printed, or `None` if it had to be killed.
    fn run_godot(&self, arguments: &[&str]) -> Option<String> {
        let log_path = self.game.temporary.join("game.log");
        let log = File::create(&log_path).expect("the copy is writable");
        let mut command = self.game.godot().expect("Godot can be installed");
        command
            .arg("--headless")
            .args(arguments)
            .stdout(log.try_clone().expect("a file can be shared"))
            .stderr(log);
        let mut godot = command.spawn().expect("Godot starts");
        let has_ended = eventually(GAME_TIMEOUT, || matches!(godot.try_wait(), Ok(Some(_))));
        // This does nothing to a process that has ended.
        godot.kill().expect("Godot can be killed");
        godot.wait().expect("Godot ends");
        if !has_ended {
            return None;
        }
        Some(fs::read_to_string(log_path).expect("Godot prints UTF-8"))
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Passes => "passes",
            Self::FailsTheCheck => "fails the check",
            Self::DoesNotCompile => "does not compile",
            Self::RaisesAnError => "raises an error",
            Self::Hangs => "hangs",
        })
    }
}
