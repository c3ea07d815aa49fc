//! A copy of one script's buffer that follows each edit, and spans of lines that move with their text.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::{Rc, Weak};

use similar::{DiffOp, DiffTag};

use crate::gdscript::{Scanner, Script};
use crate::request::marker;
use crate::text::diff;

#[derive(Debug)]
pub struct Document {
    lines: Vec<String>,
    /// The scanner's state at the start of each line, as far as anyone has asked since the last edit.
    scanned: RefCell<Vec<Scanner>>,
    marker_like_lines: usize,
    spans: Vec<Weak<Cell<(usize, usize)>>>,
    unsettled: Option<Unsettled>,
}

/// Whole lines of a [`Document`]. It becomes empty when they are deleted.
#[derive(Debug)]
pub struct Span(Rc<Cell<(usize, usize)>>);

/// Neighbouring edits that spans have not followed yet. Godot makes one action (move a line, convert its indent,
/// reload the file) from several edits, and only their sum shows where the text went.
#[derive(Debug)]
struct Unsettled {
    old: VecDeque<String>,
    new: Range<usize>,
}

impl Document {
    pub fn new(text: &str) -> Self {
        let lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
        let marker_like_lines = count_marker_like(&lines);
        Self {
            lines,
            scanned: RefCell::default(),
            marker_like_lines,
            spans: Vec::new(),
            unsettled: None,
        }
    }

    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    pub fn script(&self) -> Script<'_> {
        Script::from_lines(self.lines.iter().map(String::as_str))
    }

    /// False for nearly every script, which then costs nothing to draw.
    pub fn may_hold_markers(&self) -> bool {
        self.marker_like_lines > 0
    }

    pub fn starts_in_string(&self, line: usize) -> bool {
        let mut scanned = self.scanned.borrow_mut();
        while scanned.len() <= line {
            let mut scanner = scanned.last().copied().unwrap_or_default();
            if let Some(previous) = scanned.len().checked_sub(1) {
                scanner.scan(&self.lines[previous], &self.lines[previous + 1..]);
            }
            scanned.push(scanner);
        }
        scanned[line].is_in_string()
    }

    pub fn track(&mut self, lines: Range<usize>) -> Span {
        self.settle();
        let span = Rc::new(Cell::new((lines.start, lines.end)));
        self.spans.push(Rc::downgrade(&span));
        Span(span)
    }

    /// Records one edit. Spans follow at the next [`Self::settle`].
    pub fn replace(&mut self, old: Range<usize>, new: Vec<String>) {
        let old = old.start.min(self.lines.len())..old.end.min(self.lines.len());
        if self
            .unsettled
            .as_ref()
            .is_some_and(|open| old.start > open.new.end || old.end < open.new.start)
        {
            self.settle();
        }
        if !self.spans.is_empty() {
            let open = self.unsettled.get_or_insert(Unsettled {
                old: VecDeque::new(),
                new: old.start..old.start,
            });
            let (start, end) = (open.new.start.min(old.start), open.new.end.max(old.end));
            self.lines[start..open.new.start]
                .iter()
                .rev()
                .for_each(|line| open.old.push_front(line.clone()));
            open.old
                .extend(self.lines[open.new.end..end].iter().cloned());
            open.new = start..end + new.len() - old.len();
        }
        self.marker_like_lines += count_marker_like(&new);
        self.marker_like_lines -= count_marker_like(&self.lines[old.clone()]);
        self.scanned.get_mut().clear();
        self.lines.splice(old, new);
    }

    /// Moves every span through the edits so far. Call it when an action has ended.
    pub fn settle(&mut self) {
        let Some(unsettled) = self.unsettled.take() else {
            return;
        };
        self.spans.retain(|span| span.strong_count() > 0);
        // One line typed in, which is nearly every edit, moves nothing.
        if unsettled.old.len() == 1 && unsettled.new.len() == 1 {
            return;
        }
        let change = Change {
            lines: &self.lines,
            unsettled,
            steps: Default::default(),
        };
        for span in self.spans.iter().filter_map(Weak::upgrade).map(Span) {
            let moved = change.follow(span.lines());
            span.0.set((moved.start, moved.end));
        }
    }
}

impl Span {
    pub fn lines(&self) -> Range<usize> {
        let (start, end) = self.0.get();
        start..end
    }
}

struct Change<'a> {
    lines: &'a [String],
    unsettled: Unsettled,
    steps: std::cell::OnceCell<Vec<DiffOp>>,
}

impl Change<'_> {
    fn follow(&self, span: Range<usize>) -> Range<usize> {
        let (start, old_end) = (self.unsettled.new.start, self.old_end());
        if span.is_empty() {
            return 0..0;
        }
        let moved = self.place(span.start).start..self.place(span.end - 1).end;
        if span.end <= start || span.start >= old_end {
            return moved;
        }
        // A diff reads two swapped lines as either one deleted and added. The text itself tells which.
        let text: Vec<&str> = span.clone().map(|line| self.old_line(line)).collect();
        if moved
            .clone()
            .map(|line| self.lines[line].trim())
            .eq(text.iter().copied())
        {
            return moved;
        }
        let near = start.min(span.start);
        let old: Vec<&str> = (near..old_end.max(span.end))
            .map(|line| self.old_line(line))
            .collect();
        let new = &self.lines[near..self.unsettled.new.end + span.end.saturating_sub(old_end)];
        let new: Vec<&str> = new.iter().map(|line| line.trim()).collect();
        match (diff::find_once(&old, &text), diff::find_once(&new, &text)) {
            (Some(_), Some(found)) => near + found.start..near + found.end,
            _ => moved,
        }
    }

    /// The lines that an old line became: itself, what replaced it, or none.
    fn place(&self, line: usize) -> Range<usize> {
        let Unsettled { old, new } = &self.unsettled;
        let single = |line: usize| line..line + 1;
        if line < new.start {
            return single(line);
        }
        let steps = || {
            let old: Vec<&str> = old.iter().map(|line| line.trim()).collect();
            let new: Vec<&str> = self.lines[new.clone()]
                .iter()
                .map(|line| line.trim())
                .collect();
            diff::steps(&old, &new)
        };
        let inner = line - new.start;
        let holds_line = |step: &&DiffOp| step.old_range().contains(&inner);
        match (inner < old.len())
            .then(|| self.steps.get_or_init(steps).iter().find(holds_line))
            .flatten()
        {
            None => single(line - old.len() + new.len()),
            Some(step)
                if step.tag() == DiffTag::Equal
                    || step.old_range().len() == step.new_range().len() =>
            {
                single(line - step.old_range().start + step.new_range().start)
            }
            Some(step) => new.start + step.new_range().start..new.start + step.new_range().end,
        }
    }

    fn old_end(&self) -> usize {
        self.unsettled.new.start + self.unsettled.old.len()
    }

    fn old_line(&self, line: usize) -> &str {
        let Unsettled { old, new } = &self.unsettled;
        match line.checked_sub(new.start) {
            None => self.lines[line].trim(),
            Some(inner) => old
                .get(inner)
                .unwrap_or_else(|| &self.lines[line - old.len() + new.len()])
                .trim(),
        }
    }
}

fn count_marker_like(lines: &[String]) -> usize {
    lines.iter().filter(|line| marker::resembles(line)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lines are words. Each edit is a range of them and what replaces it; all form one action.
    fn follow(text: &str, span: Range<usize>, edits: &[(Range<usize>, &str)]) -> Range<usize> {
        let mut document = Document::new(&text.replace(' ', "\n"));
        let span = document.track(span);
        for (old, new) in edits {
            document.replace(old.clone(), new.split(' ').map(str::to_owned).collect());
        }
        document.settle();
        span.lines()
    }

    #[test]
    fn enter_at_either_end_of_a_line_leaves_the_span_on_its_text() {
        assert_eq!(follow("a M b", 1..2, &[(1..2, " M")]), 2..3);
        assert_eq!(follow("a M b", 1..2, &[(1..2, "M ")]), 1..2);
    }

    #[test]
    fn a_deleted_line_does_not_pass_its_span_to_a_twin() {
        assert!(follow("M a M b", 2..3, &[(2..4, "b")]).is_empty());
        assert_eq!(follow("M a M b", 2..3, &[(0..2, "a")]), 1..2);
    }

    #[test]
    fn a_moved_line_takes_its_span_along() {
        let swap = [(0..1, ""), (0..1, "b"), (1..2, ""), (1..2, "a")];
        assert_eq!(follow("a b c", 0..1, &swap), 1..2);
        assert_eq!(follow("a b c", 1..2, &swap), 0..1);
    }

    #[test]
    fn a_reload_keeps_twins_apart() {
        assert_eq!(
            follow(
                "a x y b x y c",
                4..6,
                &[(0..8, ""), (0..1, "new a x y b x y c")]
            ),
            5..7
        );
    }

    #[test]
    fn strings_are_rescanned_after_an_edit() {
        let mut document = Document::new("a\nb\n'''");
        assert!(!document.starts_in_string(2));
        document.replace(0..1, vec!["a = '''".into()]);
        assert!(document.starts_in_string(2));
    }
}
