//! An edit to check: the script without it, and the script with it.

use std::collections::HashMap;
use std::ops::Range;

use super::parts::SplitScript;
use super::problem::{Problem, ProblemKind};
use crate::gdscript::{Line, Token};
use crate::project::Symbols;
use crate::text::diff;

/// How much of its line a problem quotes.
const MAX_CODE_CHARACTERS: usize = 200;

pub struct Candidate<'a> {
    /// The script's `res://` path.
    pub path: &'a str,
    /// The script without the edit, with every marker line blank.
    pub before: &'a str,
    pub after: &'a str,
    /// The lines of `after` that the answer wrote, declarations included. A deletion has none.
    pub written: &'a [Range<usize>],
    pub symbols: &'a Symbols,
}

/// A candidate with both of its texts scanned.
pub(super) struct Comparison<'a> {
    pub candidate: &'a Candidate<'a>,
    pub before: SplitScript<'a>,
    pub after: SplitScript<'a>,
    /// The tokens of each statement that has a written line.
    pub written_statements: Vec<Vec<Token<'a>>>,
    /// For each line of `after`, whether the answer wrote it.
    is_written: Vec<bool>,
}

impl<'a> Comparison<'a> {
    pub fn new(candidate: &'a Candidate<'a>) -> Self {
        let after = SplitScript::new(candidate.after);
        let line_count = after.script.lines.len();
        let mut is_written = vec![false; line_count];
        for lines in candidate.written {
            is_written[lines.start.min(line_count)..lines.end.min(line_count)].fill(true);
        }
        let written_lines = (0..line_count).filter(|line| is_written[*line]);
        Self {
            candidate,
            before: SplitScript::new(candidate.before),
            written_statements: after.statements(written_lines),
            after,
            is_written,
        }
    }

    /// True if the answer wrote this line of `after`.
    pub fn wrote(&self, line: usize) -> bool {
        self.is_written[line]
    }

    pub fn wrote_any(&self, lines: &Range<usize>) -> bool {
        self.is_written[lines.clone()].contains(&true)
    }

    /// The blocks that were empty and that the edit left so, such as those of other markers. Each
    /// header's line in `after` maps to its line in `before`.
    pub fn blocks_left_empty(&self) -> HashMap<usize, usize> {
        let mut new_headers = empty_block_headers(&self.after);
        new_headers.retain(|line| !self.wrote(*line));
        if new_headers.is_empty() {
            return HashMap::new();
        }
        let old_headers = empty_block_headers(&self.before);
        let old_lines = self.old_lines();
        let mut blocks = HashMap::new();
        for header in new_headers {
            let code = self.after.code(header);
            let old_header = match old_lines.get(&header) {
                Some(old_line) => old_headers.iter().find(|old| *old == old_line),
                // A diff that runs out of time pairs too few lines.
                None => old_headers
                    .iter()
                    .find(|old| self.before.code(**old) == code),
            };
            if let Some(old_header) = old_header {
                blocks.insert(header, *old_header);
            }
        }
        blocks
    }

    /// Maps each line of code in `after` that the answer did not write to its line in `before`.
    fn old_lines(&self) -> HashMap<usize, usize> {
        let old = code_lines(&self.before);
        let mut new = code_lines(&self.after);
        new.retain(|line| !self.wrote(line.number));
        let old_texts: Vec<&str> = old.iter().map(|line| line.text).collect();
        let new_texts: Vec<&str> = new.iter().map(|line| line.text).collect();

        let mut old_lines = HashMap::new();
        let differences = diff::differences(&old_texts, &new_texts);
        for (line, kept) in old.iter().zip(diff::kept_items(old.len(), &differences)) {
            if let Some(index) = kept {
                old_lines.insert(new[index].number, line.number);
            }
        }
        old_lines
    }

    /// A problem on this line of `after`, with no help yet.
    pub fn problem(&self, line: usize, kind: ProblemKind) -> Problem {
        let text = self.after.script.lines[line].text.trim();
        Problem {
            line,
            code: text.chars().take(MAX_CODE_CHARACTERS).collect(),
            kind,
            help: None,
        }
    }
}

fn empty_block_headers(script: &SplitScript) -> Vec<usize> {
    let lines = 0..script.script.lines.len();
    lines
        .filter(|line| script.opens_empty_block(*line))
        .collect()
}

fn code_lines<'s, 'a>(script: &'s SplitScript<'a>) -> Vec<&'s Line<'a>> {
    let lines = script.script.lines.iter();
    lines.filter(|line| !line.code().is_empty()).collect()
}
