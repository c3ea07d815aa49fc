//! All that one answer changes, as a value that can be compiled, shown and applied.

use std::ops::Range;
use std::sync::Arc;

use crate::text::{Hunk, apply_hunks};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChangeSet {
    /// Each script that changes, once. They are written all together or not at all.
    pub scripts: Vec<ScriptChange>,
    /// What is to be done outside scripts. The answer's schema has no field for these.
    pub steps: Vec<EditorStep>,
}

/// Edits at any number of places in one script, which form one undo step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScriptChange {
    pub path: String,
    /// The whole text that the hunks apply to. They must never be applied to any other.
    pub expected: Arc<str>,
    pub hunks: Vec<Hunk>,
}

/// A change of a scene or of the project's settings. Node paths start at the scene's root, `.`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EditorStep {
    AddAction {
        name: String,
        keys: Vec<String>,
    },
    AddNode {
        scene: String,
        parent: String,
        name: String,
        class: String,
    },
    SetProperty {
        scene: String,
        node: String,
        property: String,
        value: String,
    },
    Connect {
        scene: String,
        from: String,
        signal: String,
        to: String,
        method: String,
    },
    AddToGroup {
        scene: String,
        node: String,
        group: String,
    },
}

impl ChangeSet {
    pub fn is_empty(&self) -> bool {
        self.scripts.is_empty() && self.steps.is_empty()
    }

    pub fn script(&self, path: &str) -> Option<&ScriptChange> {
        self.scripts.iter().find(|script| script.path == path)
    }
}

impl ScriptChange {
    /// The script's lines once the hunks are applied.
    pub fn new_lines(&self) -> Vec<&str> {
        let lines: Vec<&str> = self.expected.split('\n').collect();
        apply_hunks(&lines, &self.hunks)
    }

    /// Which of [`Self::new_lines`] are new or changed.
    pub fn written(&self) -> Vec<Range<usize>> {
        let mut written = Vec::new();
        let mut old_end = 0;
        let mut new_end = 0;
        for hunk in &self.hunks {
            let start = new_end + hunk.old.start - old_end;
            old_end = hunk.old.end;
            new_end = start + hunk.new.len();
            if !hunk.new.is_empty() {
                written.push(start..new_end);
            }
        }
        written
    }
}
