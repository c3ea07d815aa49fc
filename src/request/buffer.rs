//! Godex's copy of one script that is open in the editor.

use std::cell::RefCell;
use std::ops::Range;

use super::marker_line::{self, resembles_marker};
use super::{Snapshot, Target};
use crate::gdscript::{IndentStyle, Scanner, Script};
use crate::text::{Document, Span};

#[derive(Debug)]
pub struct Buffer {
    /// The script's `res://` path.
    pub path: String,
    /// The editor's setting, for a script with no indented line yet.
    pub default_style: IndentStyle,
    document: Document,
    version: u64,
    /// The scanner's state at the start of each line, as far as anyone has asked.
    scanned: RefCell<Vec<Scanner>>,
    marker_like_lines: usize,
}

impl Buffer {
    pub fn new(text: &str) -> Self {
        let document = Document::new(text);
        Self {
            path: String::new(),
            default_style: IndentStyle::Tabs,
            marker_like_lines: count_marker_like(document.lines()),
            document,
            version: 0,
            scanned: RefCell::default(),
        }
    }

    pub fn lines(&self) -> &[String] {
        self.document.lines()
    }

    pub fn script(&self) -> Script<'_> {
        Script::from_strings(self.lines())
    }

    /// Goes up with every edit.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn snapshot(&self, target: Target) -> Snapshot {
        Snapshot {
            path: self.path.clone(),
            text: self.lines().join("\n").into(),
            target,
            marker_tails: Vec::new(),
            default_style: self.default_style,
            version: self.version,
        }
    }

    /// False for nearly every script, which then costs nothing to watch and draw.
    pub fn may_hold_markers(&self) -> bool {
        self.marker_like_lines > 0
    }

    /// True for a line that has a closer, and so is no ordinary comment or code.
    pub fn holds_closed_marker(&self, line: usize) -> bool {
        marker_line::has_closer(&self.lines()[line]) && !self.starts_in_string(line)
    }

    pub fn starts_in_string(&self, line: usize) -> bool {
        let lines = self.lines();
        let mut scanned = self.scanned.borrow_mut();
        if scanned.is_empty() {
            scanned.push(Scanner::default());
        }
        for index in scanned.len() - 1..line {
            let mut scanner = scanned[index];
            scanner.scan(&lines[index], &lines[index + 1..]);
            scanned.push(scanner);
        }
        scanned[line].is_in_string()
    }

    /// See [`Document::track`].
    pub fn track(&mut self, lines: Range<usize>) -> Span {
        self.document.track(lines)
    }

    /// Records one edit. Spans follow at the next [`Self::settle`].
    pub fn replace(&mut self, old: Range<usize>, new: Vec<String>) {
        let length = self.lines().len();
        let old = old.start.min(length)..old.end.min(length);
        self.marker_like_lines += count_marker_like(&new);
        self.marker_like_lines -= count_marker_like(&self.lines()[old.clone()]);

        // States below the edit are outdated, and so are those that looked as far down as the edit.
        let scanned = self.scanned.get_mut();
        scanned.truncate(old.start + 1);
        scanned.truncate(scanned.partition_point(|scanner| !scanner.depends_on(old.start)));

        self.document.replace(old, new);
        self.version += 1;
    }

    /// See [`Document::settle`].
    pub fn settle(&mut self) {
        self.document.settle();
    }
}

fn count_marker_like(lines: &[String]) -> usize {
    lines.iter().filter(|line| resembles_marker(line)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_scanned_again_after_an_edit_of_either_end() {
        let mut buffer = Buffer::new("a\nb\nc\n'''");
        assert!(!buffer.starts_in_string(2));
        buffer.replace(0..1, vec!["a = '''".into()]);
        assert!(buffer.starts_in_string(2));
        buffer.replace(3..4, vec!["d".into()]);
        assert!(!buffer.starts_in_string(2));
    }
}
