//! A script in the middle of being changed. Each line knows where it came from, so the hunks of
//! many small steps come out as one list.

use std::borrow::Cow;
use std::ops::Range;

use super::merge::blank_as_empty;
use crate::gdscript::Script;
use crate::text::{Hunk, diff};

pub struct Draft<'a> {
    lines: Vec<DraftLine<'a>>,
    original: Vec<&'a str>,
}

#[derive(Clone)]
struct DraftLine<'a> {
    text: Cow<'a, str>,
    /// The line that this one is or was written over. Its breakpoint and bookmark stay.
    origin: Option<usize>,
    is_result: bool,
}

impl<'a> Draft<'a> {
    pub fn new(original: Vec<&'a str>) -> Self {
        let mut lines = Vec::with_capacity(original.len());
        for (number, text) in original.iter().enumerate() {
            lines.push(DraftLine {
                text: Cow::Borrowed(*text),
                origin: Some(number),
                is_result: false,
            });
        }
        Self { lines, original }
    }

    pub fn script(&self) -> Script<'_> {
        Script::from_lines(self.lines.iter().map(|line| &*line.text))
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_blank(&self, line: usize) -> bool {
        self.lines[line].text.trim().is_empty()
    }

    pub fn origin(&self, line: usize) -> Option<usize> {
        self.lines[line].origin
    }

    /// Where the original's `line` is now or, if it is gone, the next line that is left.
    pub fn position_of(&self, line: usize) -> usize {
        let found = self.lines.iter().position(|own| own.origin >= Some(line));
        found.unwrap_or(self.lines.len())
    }

    /// Makes `lines` say `texts`, and leaves those that already do as they are.
    pub fn rewrite(&mut self, lines: Range<usize>, texts: &[String]) {
        let old: Vec<&str> = self.lines[lines.clone()]
            .iter()
            .map(|line| blank_as_empty(&line.text))
            .collect();
        let new: Vec<&str> = texts.iter().map(|text| blank_as_empty(text)).collect();
        for difference in diff::differences(&old, &new).into_iter().rev() {
            let old = lines.start + difference.old.start..lines.start + difference.old.end;
            let mut replacement = Vec::new();
            let mut written_over = old.clone();
            for text in &texts[difference.new] {
                replacement.push(DraftLine {
                    text: Cow::Owned(text.clone()),
                    origin: written_over.next().and_then(|line| self.lines[line].origin),
                    is_result: false,
                });
            }
            self.lines.splice(old, replacement);
        }
    }

    pub fn insert(&mut self, line: usize, texts: &[String]) {
        self.rewrite(line..line, texts);
    }

    pub fn remove(&mut self, lines: Range<usize>) {
        self.lines.drain(lines);
    }

    /// Marks `lines` as the result, which [`Self::result`] finds again after other changes.
    pub fn mark_result(&mut self, lines: Range<usize>) {
        for line in &mut self.lines[lines] {
            line.is_result = !line.text.trim().is_empty();
        }
    }

    pub fn result(&self) -> Option<Range<usize>> {
        let start = self.lines.iter().position(|line| line.is_result)?;
        let last = self.lines.iter().rposition(|line| line.is_result)?;
        Some(start..last + 1)
    }

    pub fn hunks(&self) -> Vec<Hunk> {
        let mut hunks: Vec<Hunk> = Vec::new();
        let mut added = Vec::new();
        // The first line of the original that has not been accounted for.
        let mut next = 0;
        for line in &self.lines {
            let Some(origin) = line.origin else {
                added.push(line.text.to_string());
                continue;
            };
            push_hunk(&mut hunks, next..origin, std::mem::take(&mut added));
            if line.text != self.original[origin] {
                push_hunk(&mut hunks, origin..origin + 1, vec![line.text.to_string()]);
            }
            next = origin + 1;
        }
        push_hunk(&mut hunks, next..self.original.len(), added);
        hunks
    }
}

/// Joins the hunk to the last one if its lines still pair up with the ones that they replace.
fn push_hunk(hunks: &mut Vec<Hunk>, old: Range<usize>, new: Vec<String>) {
    if old.is_empty() && new.is_empty() {
        return;
    }
    match hunks.last_mut() {
        Some(last) if last.old.end == old.start && last.old.len() == last.new.len() => {
            last.old.end = old.end;
            last.new.extend(new);
        }
        _ => hunks.push(Hunk { old, new }),
    }
}
