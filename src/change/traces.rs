//! Tells a missing line that was put in other words from one that left no trace, by its names.

use std::collections::{HashMap, HashSet};

use super::alignment::{Alignment, Passage};
use crate::gdscript::{Line, Script, TokenKind, words};

/// A line that gains this many names does more than its old version did.
const MIN_NAMES_GAINED: usize = 2;

pub struct Traces<'s, 'a> {
    old: &'s Script<'a>,
    new: &'s Script<'a>,
    new_code: HashSet<&'a str>,
    /// The names that the answer uses in some place where the block did not.
    new_names: HashSet<&'a str>,
    /// The answer's lines that are new, or do more than their old versions.
    grown_lines: HashSet<usize>,
    /// The block's local variables that the answer does without.
    spare_variables: HashSet<&'a str>,
}

impl<'s, 'a> Traces<'s, 'a> {
    /// `declared` is the text of the answer's declarations.
    pub fn new(
        old: &'s Script<'a>,
        new: &'s Script<'a>,
        declared: &Script<'a>,
        alignment: &Alignment,
    ) -> Self {
        let mut traces = Self {
            old,
            new,
            new_code: new.lines.iter().map(Line::code).collect(),
            new_names: declared.lines.iter().flat_map(names).collect(),
            grown_lines: HashSet::new(),
            spare_variables: spare_variables(old, new),
        };
        let mut origins = HashMap::new();
        for (line, counterpart) in old.lines.iter().zip(&alignment.counterparts) {
            if let Some(counterpart) = counterpart {
                origins.insert(*counterpart, line);
            }
        }
        for line in alignment.passages.iter().flat_map(|passage| &passage.added) {
            let mut gained = names(&new.lines[*line]);
            if let Some(origin) = origins.get(line) {
                let old_names = names(origin);
                gained.retain(|name| !old_names.contains(name));
            }
            if !origins.contains_key(line) || gained.len() >= MIN_NAMES_GAINED {
                traces.grown_lines.insert(*line);
            }
            traces.new_names.extend(gained);
        }
        traces
    }

    pub fn untraced(&self, passage: &Passage) -> Vec<usize> {
        let mut added_names = HashSet::new();
        for line in &passage.added {
            added_names.extend(names(&self.new.lines[*line]));
        }
        let has_grown = passage
            .added
            .iter()
            .any(|line| self.grown_lines.contains(line));
        let mut has_merged_header = false;
        let mut untraced = Vec::new();
        for &number in &passage.missing {
            let line = &self.old.lines[number];
            let mut own = names(line);
            own.retain(|name| !self.spare_variables.contains(name));
            let total = own.len();
            own.retain(|name| added_names.contains(name) || self.new_names.contains(name));
            // New code may put the same thing in other words. With none, every name must live on.
            let needed = if has_grown { total.div_ceil(2) } else { total };
            let lives_on = own.len() >= needed && (total > 0 || !passage.added.is_empty());
            if lives_on {
                has_merged_header |= line.code().ends_with(':');
            } else {
                untraced.push(number);
            }
        }
        // Two branches that are merged into one need their body only once.
        if has_merged_header {
            untraced.retain(|line| !self.new_code.contains(self.old.lines[*line].code()));
        }
        untraced
    }
}

fn spare_variables<'a>(old: &Script<'a>, new: &Script) -> HashSet<&'a str> {
    let used: HashSet<&str> = new.lines.iter().flat_map(names).collect();
    let mut spare = HashSet::new();
    for pair in old.tokens(0..old.lines.len()).windows(2) {
        if matches!(pair[0].text, "var" | "for") && !used.contains(pair[1].text) {
            spare.insert(pair[1].text);
        }
    }
    spare
}

/// What a line is about: its identifiers, the words of its strings, and where it jumps or waits.
/// With none of those, it is about its numbers.
fn names<'a>(line: &Line<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for token in line.code_tokens() {
        match token.kind {
            TokenKind::Name if matches!(token.text, "true" | "false" | "null") => {}
            TokenKind::Name => names.push(token.text),
            TokenKind::String | TokenKind::NodePath => names.extend(words(token.text)),
            TokenKind::Keyword
                if matches!(token.text, "return" | "break" | "continue" | "await") =>
            {
                names.push(token.text);
            }
            _ => {}
        }
    }
    if names.is_empty() {
        let numbers = line
            .code_tokens()
            .filter(|token| token.kind == TokenKind::Number);
        names.extend(numbers.map(|token| token.text));
    }
    names
}
