//! Works out where lines went in an edit, of which the editor only says which lines it touched.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Range;

use super::diff::{self, Difference};

/// Neighbouring edits, taken as one. Godot makes one action (move a line, convert the indent,
/// reload the file) from several edits, and only their sum shows where the text went.
#[derive(Debug)]
pub struct PendingEdit {
    old: VecDeque<String>,
    /// The lines that now stand in place of `old`.
    new: Range<usize>,
}

/// Maps lines from before a [`PendingEdit`] to lines after it. It ignores indentation.
pub struct LineMap<'a> {
    lines: &'a [String],
    edit: PendingEdit,
    /// Inside the edit. Only a span that starts or ends there needs them.
    differences: OnceCell<Vec<Difference>>,
}

impl PendingEdit {
    pub fn at(line: usize) -> Self {
        Self {
            old: VecDeque::new(),
            new: line..line,
        }
    }

    pub fn touches(&self, lines: &Range<usize>) -> bool {
        lines.start <= self.new.end && self.new.start <= lines.end
    }

    /// Takes in an edit that is about to replace `replaced` of `lines` with `new_length` lines.
    pub fn add(&mut self, lines: &[String], replaced: &Range<usize>, new_length: usize) {
        let start = self.new.start.min(replaced.start);
        let end = self.new.end.max(replaced.end);
        for line in lines[start..self.new.start].iter().rev() {
            self.old.push_front(line.clone());
        }
        self.old.extend(lines[self.new.end..end].iter().cloned());
        self.new = start..end + new_length - replaced.len();
    }

    /// True for nearly every keystroke, which moves nothing.
    pub fn is_within_one_line(&self) -> bool {
        self.old.len() == 1 && self.new.len() == 1
    }
}

impl<'a> LineMap<'a> {
    /// `lines` are the text after the edit.
    pub fn new(lines: &'a [String], edit: PendingEdit) -> Self {
        Self {
            lines,
            edit,
            differences: OnceCell::new(),
        }
    }

    pub fn follow(&self, span: Range<usize>) -> Range<usize> {
        if span.is_empty() {
            return 0..0;
        }
        let edited = self.edited_lines();
        let moved = self.follow_line(span.start).start..self.follow_line(span.end - 1).end;
        if span.end <= edited.start || span.start >= edited.end {
            return moved;
        }
        let text = self.old_lines(span.clone());
        if self.new_lines(moved.clone()) == text {
            return moved;
        }
        // A diff reads two swapped lines as one of them deleted and added. Look for the text
        // itself.
        let start = edited.start.min(span.start);
        let end = edited.end.max(span.end);
        let old = self.old_lines(start..end);
        let new = self.new_lines(start..self.past_edit(end));
        match (diff::find_once(&old, &text), diff::find_once(&new, &text)) {
            (Some(_), Some(found)) => start + found.start..start + found.end,
            _ => moved,
        }
    }

    /// The lines that an old line became: itself, what replaced it, or none.
    fn follow_line(&self, line: usize) -> Range<usize> {
        let edited = self.edited_lines();
        if line < edited.start {
            return line..line + 1;
        }
        if line >= edited.end {
            return self.past_edit(line)..self.past_edit(line) + 1;
        }
        let differences = self.differences.get_or_init(|| {
            let new = self.new_lines(self.edit.new.clone());
            diff::differences(&self.old_lines(edited.clone()), &new)
        });
        let offset = line - edited.start;
        let mut moved = line;
        for Difference { old, new } in differences {
            if old.end <= offset {
                moved = moved + new.len() - old.len();
            } else if old.contains(&offset) && old.len() != new.len() {
                return edited.start + new.start..edited.start + new.end;
            }
        }
        moved..moved + 1
    }

    /// The lines that the edit replaced.
    fn edited_lines(&self) -> Range<usize> {
        self.edit.new.start..self.edit.new.start + self.edit.old.len()
    }

    /// The new number of a line below the edit.
    fn past_edit(&self, line: usize) -> usize {
        line + self.edit.new.len() - self.edit.old.len()
    }

    fn old_lines(&self, lines: Range<usize>) -> Vec<&str> {
        let edited = self.edited_lines();
        let mut texts = Vec::with_capacity(lines.len());
        for line in lines {
            let text = if line < edited.start {
                &self.lines[line]
            } else if line < edited.end {
                &self.edit.old[line - edited.start]
            } else {
                &self.lines[self.past_edit(line)]
            };
            texts.push(text.trim());
        }
        texts
    }

    fn new_lines(&self, lines: Range<usize>) -> Vec<&str> {
        self.lines[lines].iter().map(|line| line.trim()).collect()
    }
}
