//! Makes sure that a new block does not take over the code around it. Such a change often compiles.

use super::EditError;
use super::draft::Draft;
use crate::gdscript::{Line, Script, outline, stands_alone};
use crate::request::Target;

/// `before` is the script that `draft` started from. Only the block of `target` has changed so far.
pub fn check(before: &Script, target: &Target, draft: &Draft) -> Result<(), EditError> {
    let after = draft.script();
    if !keeps_next_statement(before, target, draft, &after) {
        return Err(EditError::LeavesScope);
    }
    match taken_annotation(before, target, draft, &after) {
        Some(annotation) => Err(EditError::TakesAnnotation(annotation.to_owned())),
        None => Ok(()),
    }
}

/// True if the statement below the block still belongs to what it did.
fn keeps_next_statement(before: &Script, target: &Target, draft: &Draft, after: &Script) -> bool {
    let Some(old_next) = before.next_statement(target.block.end) else {
        return true;
    };
    let next = draft.position_of(old_next);
    // The compiler has its own words for brackets that are left open and for a wrong indent.
    let old_owner = owner(before, old_next);
    let old_previous = before.previous_statement(old_next);
    let was_misplaced = old_owner.is_some_and(|line| !can_own(before, line, old_next))
        || target.has_code() && old_previous.is_some_and(|line| before.opens_empty_block(line));
    if was_misplaced || !after.lines[next].starts_statement() {
        return true;
    }
    let (Some(old_owner), Some(owner)) = (old_owner, owner(after, next)) else {
        return old_owner.is_none() && owner(after, next).is_none();
    };
    if draft.origin(owner) == Some(old_owner) {
        return true;
    }
    let is_in_result = draft.result().is_some_and(|result| result.contains(&owner));
    if after.lines[next].starts_branch() {
        return is_in_result
            && (target.block.contains(&old_owner) || after.lines[owner].starts_branch());
    }
    // The header that it was under may have been rewritten, but not have been followed by another.
    let old_header = before.lines[old_owner].code();
    let is_still_there = draft.result().is_some_and(|mut result| {
        result.any(|line| line != owner && after.lines[line].code() == old_header)
    });
    let is_same = after.lines[owner].code() == old_header;
    is_in_result && target.block.contains(&old_owner) && (is_same || !is_still_there)
}

/// The statement that `line` is nested in or, for `elif` and `else`, the one that it goes on from.
fn owner(script: &Script, line: usize) -> Option<usize> {
    if !script.lines[line].starts_branch() {
        return script.parent(line);
    }
    let depth = script.lines[line].depth();
    let mut above = script.lines[..line].iter();
    above.rposition(|above| above.starts_statement() && above.depth() <= depth)
}

fn can_own(script: &Script, owner: usize, line: usize) -> bool {
    if !script.lines[line].starts_branch() {
        return script.opens_block(owner);
    }
    let is_condition = matches!(script.lines[owner].first_word(), "if" | "elif");
    is_condition && script.lines[owner].depth() == script.lines[line].depth()
}

/// An annotation or doc comment above the block, if the answer puts another member between it and
/// its own.
fn taken_annotation<'a>(
    before: &Script<'a>,
    target: &Target,
    draft: &Draft,
    after: &Script,
) -> Option<&'a str> {
    let start = target.first_line().min(target.block.start);
    let mut above = &before.lines[start.checked_sub(1)?];
    if !above.is_doc_comment() {
        above = &before.lines[before.previous_statement(start)?];
        if !above.is_annotation_only() || stands_alone(above.first_word()) {
            return None;
        }
    }
    let new = member_names(after, draft.result()?);
    let is_taken = if target.has_code() {
        let own = member_names(before, target.code_lines());
        new.iter().position(|name| Some(name) == own.first())? > 0
    } else {
        // With a gap below the marker, it was typed for the new member.
        let below = before.lines.get(target.block.end);
        !new.is_empty() && below.is_some_and(Line::starts_statement)
    };
    if !is_taken {
        return None;
    }
    Some(above.text.trim())
}

fn member_names(script: &Script, lines: impl Iterator<Item = usize>) -> Vec<String> {
    let lines: Vec<usize> = lines.collect();
    let first = lines
        .iter()
        .find(|line| script.lines[**line].starts_statement());
    let indent = first.map_or("", |line| script.lines[*line].indent());
    let texts = lines.iter().map(|line| script.lines[*line].text);
    let code = Script::from_lines(texts.map(|text| text.strip_prefix(indent).unwrap_or(text)));
    outline(&code)
        .members
        .into_iter()
        .map(|member| member.name)
        .collect()
}
