//! A copy of a text that follows each edit, and spans of lines that move with their text.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::{Rc, Weak};

use super::tracking::{LineMap, PendingEdit};

#[derive(Debug)]
pub struct Document {
    lines: Vec<String>,
    spans: Vec<Weak<RefCell<Range<usize>>>>,
    pending: Option<PendingEdit>,
}

/// Whole lines of a [`Document`]. It becomes empty when they are deleted.
#[derive(Debug)]
pub struct Span(Rc<RefCell<Range<usize>>>);

impl Document {
    pub fn new(text: &str) -> Self {
        Self {
            lines: text.split('\n').map(str::to_owned).collect(),
            spans: Vec::new(),
            pending: None,
        }
    }

    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    /// Starts to follow `lines`, for as long as the span lives.
    pub fn track(&mut self, lines: Range<usize>) -> Span {
        self.settle();
        let span = Rc::new(RefCell::new(lines));
        self.spans.push(Rc::downgrade(&span));
        Span(span)
    }

    /// Records one edit. Spans follow at the next [`Self::settle`].
    pub fn replace(&mut self, old: Range<usize>, new: Vec<String>) {
        if self
            .pending
            .as_ref()
            .is_some_and(|edit| !edit.touches(&old))
        {
            self.settle();
        }
        if !self.spans.is_empty() {
            let pending = self
                .pending
                .get_or_insert_with(|| PendingEdit::at(old.start));
            pending.add(&self.lines, &old, new.len());
        }
        self.lines.splice(old, new);
    }

    /// Moves every span through the edits so far. Call it when an action of the user's has ended.
    pub fn settle(&mut self) {
        let Some(pending) = self.pending.take() else {
            return;
        };
        self.spans.retain(|span| span.strong_count() > 0);
        if pending.is_within_one_line() {
            return;
        }
        let map = LineMap::new(&self.lines, pending);
        for span in self.spans.iter().filter_map(Weak::upgrade) {
            span.replace_with(|lines| map.follow(lines.clone()));
        }
    }
}

impl Span {
    pub fn lines(&self) -> Range<usize> {
        self.0.borrow().clone()
    }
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
        let reload = [(0..7, ""), (0..1, "new a x y b x y c")];
        assert_eq!(follow("a x y b x y c", 4..6, &reload), 5..7);
    }
}
