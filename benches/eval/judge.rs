//! Plays a second copy of the game, without Godex, under `checks.gd`.

use std::fs::{self, File};
use std::time::Duration;

use godex_testkit::editor::{Builder, Sandbox, eventually};

use crate::tasks::Task;

/// An answer may loop for ever.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Judge(Sandbox);

#[derive(PartialEq)]
pub enum Verdict {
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
            .file("checks.gd", include_str!("checks.gd"));
        let game = game.project_settings("[autoload]\nChecks=\"*res://checks.gd\"");
        let judge = Self(game.sandbox().expect("the game can be copied"));
        // Only an import makes the scripts' class names known.
        judge.godot(&["--import"]).expect("the game imports");
        judge
    }

    /// Runs the task's check with `text` in place of its script.
    pub fn verdict(&self, task: &Task, text: &str) -> Verdict {
        let script = self.0.file(task.script);
        let saved = fs::read(&script).expect("examples/ has the script");
        fs::write(&script, text).expect("the copy is writable");
        let log = self.godot(&["--fixed-fps", "60", "--quit-after", "600", "--", task.check]);
        fs::write(&script, saved).expect("the copy is writable");
        match log {
            None => Verdict::Hangs,
            Some(log) if log.contains("Parse Error") || log.contains("Compile Error") => {
                Verdict::DoesNotCompile
            }
            Some(log) if log.contains("SCRIPT ERROR") => Verdict::RaisesAnError,
            Some(log) if log.contains("Check passed: true") => Verdict::Passes,
            Some(_) => Verdict::FailsTheCheck,
        }
    }

    /// All that Godot printed, unless it had to be killed.
    fn godot(&self, arguments: &[&str]) -> Option<String> {
        let path = self.0.temporary.join("game.log");
        let log = File::create(&path).expect("the copy is writable");
        let mut command = self.0.godot().expect("Godot can be installed");
        command
            .arg("--headless")
            .args(arguments)
            .stdout(log.try_clone().expect("a file can be shared"))
            .stderr(log);
        let mut godot = command.spawn().expect("Godot starts");
        let ended = eventually(PATIENCE, || matches!(godot.try_wait(), Ok(Some(_))));
        godot.kill().and(godot.wait()).expect("Godot ends");
        ended.then(|| fs::read_to_string(path).expect("Godot prints UTF-8"))
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Passes => "passes",
            Self::FailsTheCheck => "fails the check",
            Self::DoesNotCompile => "does not compile",
            Self::RaisesAnError => "raises an error",
            Self::Hangs => "hangs",
        })
    }
}
