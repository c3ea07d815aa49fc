//! Reads the unsaved text of another script.

use godex::project::EditorSnapshot;
use godot::classes::CodeEdit;
use godot::prelude::*;

use super::Reading;

/// A buffer that keeps changing while it is read is given up on, and its saved text stands in.
const MAX_RESTARTS: u32 = 8;

pub struct ScriptReader {
    path: String,
    edit: Gd<CodeEdit>,
    version: u32,
    restarts: u32,
    next_line: i32,
    text: String,
}

impl ScriptReader {
    pub fn new(path: String, edit: Gd<CodeEdit>) -> Self {
        Self {
            version: edit.get_version(),
            restarts: 0,
            next_line: 0,
            text: String::new(),
            path,
            edit,
        }
    }

    /// Reads one line, since `get_text` on a huge script takes longer than a frame.
    pub(super) fn read_next(&mut self, snapshot: &mut EditorSnapshot) -> Reading {
        if !self.edit.is_instance_valid() || self.restarts > MAX_RESTARTS {
            return Reading::Done;
        }
        let version = self.edit.get_version();
        if version != self.version {
            self.version = version;
            self.restarts += 1;
            self.next_line = 0;
            self.text.clear();
        }
        self.text += &self.edit.get_line(self.next_line).to_string();
        self.next_line += 1;
        if self.next_line < self.edit.get_line_count() {
            self.text.push('\n');
            return Reading::GoesOn;
        }
        let text = std::mem::take(&mut self.text);
        snapshot.scripts.push((self.path.clone(), text));
        Reading::Done
    }
}
