//! An edit of whole lines.

use std::ops::Range;

/// Replaces the lines in `old` with `new`. Either may be empty.
///
/// The hunks in a list are in order and do not overlap, and all count lines as they were before the
/// first. So an editor applies them from the last to the first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Vec<String>,
}

pub fn apply_hunks<'a>(lines: &[&'a str], hunks: &'a [Hunk]) -> Vec<&'a str> {
    let mut result = Vec::with_capacity(lines.len());
    let mut copied = 0;
    for hunk in hunks {
        result.extend(&lines[copied..hunk.old.start]);
        result.extend(hunk.new.iter().map(String::as_str));
        copied = hunk.old.end;
    }
    result.extend(&lines[copied..]);
    result
}

/// Where `line` ends up. A line that a hunk replaces ends up where that hunk's new lines start.
pub fn line_after_hunks(line: usize, hunks: &[Hunk]) -> usize {
    let mut moved = line;
    for hunk in hunks {
        if hunk.old.end <= line {
            moved = moved + hunk.new.len() - hunk.old.len();
        } else {
            return moved - line.saturating_sub(hunk.old.start);
        }
    }
    moved
}
