//! Keeps the blank lines between members as the script has them elsewhere.

use super::class::{ClassScope, STANDARD_GAP};
use super::draft::Draft;
use crate::gdscript::{IndentStyle, MemberKind};

/// Why two members may have come too close.
#[derive(Clone, Copy, PartialEq)]
pub enum Seam {
    /// A marker is gone, which may have been typed on one of the blank lines.
    RemovedMarker,
    /// New code starts or ends here.
    NewCode,
}

/// Adds blank lines before `line` if it lies between a function and another member with too few.
///
/// `depth` is that of the code at the seam, and `usual_gap` is the script's habit, if it has one.
pub fn widen_gap(
    draft: &mut Draft,
    line: usize,
    depth: usize,
    seam: Seam,
    usual_gap: Option<usize>,
    style: IndentStyle,
) {
    let (above, below) = blank_lines_around(draft, line);
    let start = line - above;
    let end = line + below;
    let blank_lines = above + below;
    if blank_lines >= usual_gap.unwrap_or(STANDARD_GAP) || start == 0 || end == draft.len() {
        return;
    }
    let script = draft.script();
    let class = ClassScope::around(&script, line, depth, style);
    let upper = class
        .members
        .iter()
        .find(|member| member.lines.end == start);
    let lower = class
        .members
        .iter()
        .find(|member| member.lines.start == end);
    let (Some(upper), Some(lower)) = (upper, lower) else {
        return;
    };
    let result = draft.result().unwrap_or_default();
    let has_new_member = result.contains(&upper.declared_at) || result.contains(&lower.declared_at);
    if seam == Seam::NewCode && !has_new_member {
        return;
    }
    let functions = [upper, lower]
        .iter()
        .filter(|member| member.kind >= MemberKind::Function)
        .count();
    let wanted = match usual_gap {
        Some(gap) if functions > 0 => gap,
        // With no habit to go by, only two functions are kept apart, and any gap will do for new
        // code.
        None if functions == 2 && (seam == Seam::RemovedMarker || blank_lines == 0) => STANDARD_GAP,
        _ => return,
    };
    let missing = if seam == Seam::RemovedMarker {
        1
    } else {
        wanted - blank_lines
    };
    draft.insert(line, &vec![String::new(); missing]);
}

/// Leaves one gap where deleting the code before `line` has joined two.
pub fn join_gaps(draft: &mut Draft, line: usize) {
    let (above, below) = blank_lines_around(draft, line);
    if line + below == draft.len() {
        draft.remove(line - above..line);
    } else if line == above {
        draft.remove(line..line + below);
    } else {
        draft.remove(line..line + above.min(below));
    }
}

fn blank_lines_around(draft: &Draft, line: usize) -> (usize, usize) {
    let above = (0..line).rev().take_while(|line| draft.is_blank(*line));
    let below = (line..draft.len()).take_while(|line| draft.is_blank(*line));
    (above.count(), below.count())
}
