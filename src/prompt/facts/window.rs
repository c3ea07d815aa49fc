//! Chooses the lines of the script that the model is shown as they are.

use std::ops::Range;

use super::query::Query;
use crate::gdscript::{Line, Script};

/// A script up to this size is shown whole: its bodies say what signatures cannot, such as what a
/// setter does.
const MAX_WHOLE_SCRIPT_BYTES: usize = 3_500;
/// The same for a question, which is often about how the script works.
const MAX_QUESTIONED_SCRIPT_BYTES: usize = 16_000;
/// How many lines are shown on each side of the target, whatever they belong to.
const MARGIN_LINES: usize = 8;
/// How far the window follows a function on each side of the target.
const MAX_SIDE_LINES: usize = 300;
/// How much it shows on each side of the target, so that lines of embedded data stay out.
pub const MAX_SIDE_BYTES: usize = 16_000;

pub fn shows_whole_script(query: &Query) -> bool {
    let limit = if query.is_question {
        MAX_QUESTIONED_SCRIPT_BYTES
    } else {
        MAX_WHOLE_SCRIPT_BYTES
    };
    let lines = query.script.lines.iter();
    lines.map(|line| line.text.len() + 1).sum::<usize>() <= limit
}

/// The target, its function and a margin.
pub fn around_target(query: &Query) -> Range<usize> {
    let target = &query.target;
    let lines = &query.script.lines;
    let above = lines.get(first_line(query.script, target)..target.start);
    let below = lines.get(target.end..end_line(query.script, target));
    let start = target.start - count_fitting(above.unwrap_or_default().iter().rev());
    let end = target.end + count_fitting(below.unwrap_or_default().iter());
    start..end
}

fn first_line(script: &Script, target: &Range<usize>) -> usize {
    let margin_start = target.start.saturating_sub(MARGIN_LINES);
    let Some(function) = script.enclosing_function(target.start) else {
        return margin_start;
    };
    let earliest = target.start.saturating_sub(MAX_SIDE_LINES);
    function.start.clamp(earliest, margin_start)
}

fn end_line(script: &Script, target: &Range<usize>) -> usize {
    let margin_end = script.lines.len().min(target.end + MARGIN_LINES);
    // A marker between functions is often about the one below it, so the margin is searched too.
    for line in target.end.saturating_sub(1)..margin_end {
        if let Some(function) = script.enclosing_function(line) {
            return function.end.clamp(margin_end, target.end + MAX_SIDE_LINES);
        }
    }
    margin_end
}

/// How many of the first `lines` fit on one side of the target.
fn count_fitting<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> usize {
    let mut count = 0;
    let mut bytes = 0;
    for line in lines {
        bytes += line.text.len();
        if bytes > MAX_SIDE_BYTES {
            break;
        }
        count += 1;
    }
    count
}
