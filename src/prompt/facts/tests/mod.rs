//! Facts are tested as they are printed, on projects that are written to disk.

mod mentions;
mod project;
mod scenes;
mod scripts;
mod window;

use super::{Facts, MentionError, Query, gather};
use crate::gdscript::Script;
use crate::project::fixture::TestProject;
use crate::prompt::FactSection;

impl TestProject {
    /// Gathers for the script at `path`, with the marker on the line of `source` that holds `#I`.
    fn gather_for(&self, path: &str, source: &str, prompt: &str) -> Result<Facts, MentionError> {
        let script = Script::new(source);
        let marker = script.lines.iter().find(|line| line.text.contains("#I"));
        let line = marker.unwrap().number;
        let query = Query {
            path,
            script: &script,
            target: line..line + 1,
            prompt,
            live: &self.editor,
            is_question: false,
        };
        gather(&self.project, &query)
    }

    /// The facts for `hero.gd`, whose buffer holds `source`.
    fn facts_in(&self, source: &str, prompt: &str) -> Facts {
        self.gather_for("res://hero.gd", source, prompt).unwrap()
    }

    /// The facts for a `hero.gd` that declares nothing.
    fn facts(&self, prompt: &str) -> Facts {
        self.facts_in("extends Node\n#I", prompt)
    }
}

fn printed<'a>(sections: impl IntoIterator<Item = &'a FactSection>) -> String {
    sections.into_iter().map(FactSection::to_string).collect()
}

#[track_caller]
fn assert_chosen(facts: &Facts, part: &str) {
    let text = printed(&facts.chosen);
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
fn assert_not_chosen(facts: &Facts, part: &str) {
    let text = printed(&facts.chosen);
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// Comments that make a script too long to be shown whole.
fn padding() -> String {
    format!("#{}\n", "-".repeat(200)).repeat(20)
}

/// A `hero.gd` for `TestProject::with_scripts`, whose first lines are outside the window.
fn long_hero() -> String {
    format!(
        "extends Actor\nvar health := 3\n{}func hit() -> void:\n\t#I\n",
        padding()
    )
}
