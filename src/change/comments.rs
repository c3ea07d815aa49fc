//! Puts back the comments that a model dropped from code which it kept.

use std::collections::{HashMap, HashSet};

use super::alignment::Alignment;
use crate::gdscript::{Line, Script};

#[derive(Default)]
pub struct CommentRepair {
    /// The answer, with the comments that could be put back.
    pub lines: Vec<String>,
    pub kept: Vec<String>,
    /// Comments that are gone, and that no new comment stands for.
    pub removed: Vec<String>,
}

/// With `may_restore` false, every missing comment is only reported.
pub fn restore(
    old: &Script,
    new: &Script,
    alignment: &Alignment,
    may_restore: bool,
) -> CommentRepair {
    let mut repair = CommentRepair::default();
    let mut texts: Vec<String> = new.lines.iter().map(|line| line.text.to_owned()).collect();
    // For each line of the answer, and for its end, the comments to put before it.
    let mut before: Vec<Vec<String>> = vec![Vec::new(); texts.len() + 1];
    let old_comments: HashSet<&str> = old.lines.iter().filter_map(Line::comment).collect();

    for line in missing_comments(old, new) {
        let comment = line.comment().unwrap_or_default();
        let place = if line.is_comment() {
            place_above(line, old, new, alignment, &old_comments)
        } else {
            place_after(line, new, alignment)
        };
        match place {
            CommentPlace::Reworded => continue,
            CommentPlace::Above { line: at, indent } if may_restore => {
                before[at].push(format!("{indent}{comment}"));
            }
            CommentPlace::After(at) if may_restore => {
                let gap_and_comment = line.text[line.without_comment().len()..].trim_end();
                texts[at] = format!("{}{gap_and_comment}", texts[at].trim_end());
            }
            _ => {
                repair.removed.push(comment.to_owned());
                continue;
            }
        }
        repair.kept.push(comment.to_owned());
    }

    let mut texts = texts.into_iter();
    for comments in before {
        repair.lines.extend(comments);
        if let Some(text) = texts.next() {
            repair.lines.push(text);
        }
    }
    repair
}

enum CommentPlace<'a> {
    Above {
        line: usize,
        indent: &'a str,
    },
    After(usize),
    /// The answer has a new comment there.
    Reworded,
    /// Its code is gone.
    Nowhere,
}

/// The block's lines whose comment the answer has neither as a comment nor, uncommented, as code.
fn missing_comments<'s, 'a>(old: &'s Script<'a>, new: &Script) -> Vec<&'s Line<'a>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for comment in new.lines.iter().filter_map(Line::comment) {
        *counts.entry(comment).or_default() += 1;
    }
    let old_code: HashSet<&str> = old.lines.iter().map(Line::code).collect();
    let mut new_code: HashSet<&str> = new.lines.iter().map(Line::code).collect();
    new_code.retain(|code| !old_code.contains(code));

    let mut missing = Vec::new();
    for line in &old.lines {
        let Some(comment) = line.comment() else {
            continue;
        };
        match counts.get_mut(comment) {
            Some(count) if *count > 0 => *count -= 1,
            _ if new_code.contains(comment[1..].trim()) => {}
            _ => missing.push(line),
        }
    }
    missing
}

/// The place for a comment that followed the code on `line`.
fn place_after(line: &Line, new: &Script, alignment: &Alignment) -> CommentPlace<'static> {
    let counterpart = if line.is_annotation_only() {
        new.lines.iter().position(|new| new.code() == line.code())
    } else {
        alignment.counterparts[line.number]
    };
    let Some(counterpart) = counterpart else {
        return CommentPlace::Nowhere;
    };
    let counterpart = &new.lines[counterpart];
    if counterpart.comment().is_some() {
        return CommentPlace::Reworded;
    }
    if counterpart.ends_in_string() || counterpart.code().ends_with('\\') {
        return CommentPlace::Nowhere;
    }
    CommentPlace::After(counterpart.number)
}

/// The place for a comment on a line of its own: above the code that followed it.
fn place_above<'a>(
    comment: &Line<'a>,
    old: &Script<'a>,
    new: &Script<'a>,
    alignment: &Alignment,
    old_comments: &HashSet<&str>,
) -> CommentPlace<'a> {
    let is_region = comment.starts_region() || comment.ends_region();
    let mut below = old.lines[comment.number..]
        .iter()
        .filter(|line| can_own_comment(line));
    // A region must stay closed, so its comments settle for the next code that is left.
    let next = if is_region {
        below.find(|line| alignment.counterparts[line.number].is_some())
    } else {
        below.next()
    };
    let mut at = match next {
        Some(next) => match alignment.counterparts[next.number] {
            Some(counterpart) => counterpart,
            None => return CommentPlace::Nowhere,
        },
        None if new.lines.is_empty() => return CommentPlace::Nowhere,
        None => new.lines.len(),
    };
    let mut indent = comment.indent();
    if next.is_some_and(|next| next.depth() == comment.depth()) {
        indent = new.lines[at].indent();
    }
    if new
        .lines
        .get(at)
        .is_some_and(|line| line.starts_in_string())
    {
        return CommentPlace::Nowhere;
    }

    // Go up past the annotations, blank lines and comments that followed it in the block.
    let block_end = next.map_or(old.lines.len(), |next| next.number);
    let followers = &old.lines[comment.number + 1..block_end];
    while at > 0 && !can_own_comment(&new.lines[at - 1]) {
        let above = &new.lines[at - 1];
        if !is_region
            && above
                .comment()
                .is_some_and(|text| !old_comments.contains(text))
        {
            return CommentPlace::Reworded;
        }
        let followed = followers
            .iter()
            .any(|line| line.text.trim() == above.text.trim());
        if !followed && !above.is_annotation_only() {
            break;
        }
        at -= 1;
    }
    // New code in the place of a plain comment does what a `# TODO` asked for.
    let passages = &alignment.passages;
    let above = passages.partition_point(|passage| passage.span.start < at);
    let last_fresh = passages[..above]
        .last()
        .and_then(|passage| passage.fresh.last());
    let follows_new_code = last_fresh.is_some_and(|line| line + 1 == at);
    if follows_new_code && !is_region && !comment.is_doc_comment() {
        return CommentPlace::Nowhere;
    }
    CommentPlace::Above { line: at, indent }
}

fn can_own_comment(line: &Line) -> bool {
    !line.code().is_empty() && !line.is_annotation_only()
}
