//! Merges the user's edits of a block with the answer's, line by line.
//!
//! `similar` has a three-way merge, but it takes edits of neighbouring lines for a conflict, and it
//! cannot know that a line must stay in the body that it was typed in.

use std::ops::Range;

use super::clean::written_lines;
use crate::gdscript::Script;
use crate::text::diff::{self, Difference};

pub struct Merged {
    /// Where the two overlap, these have the answer's version.
    pub lines: Vec<String>,
    pub overlaps: Vec<Overlap>,
}

/// An edit of the user's that cannot stand beside the answer. Lines are without their indents.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Overlap {
    pub removed: Vec<String>,
    pub typed: Vec<String>,
}

/// A line of the merged block, by its number in the text that it comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Origin {
    Base(usize),
    User(usize),
    Answer(usize),
}

/// One of the two changed versions of the block.
struct Side<'a> {
    script: Script<'a>,
    /// Against the base. Those that keep the number of lines are split, one for each line.
    edits: Vec<Difference>,
    /// For each line of the base, its number here if it is unchanged.
    kept: Vec<Option<usize>>,
}

pub fn merge(base: &[String], user: &[String], answer: &[String]) -> Merged {
    // Saving trims the ends of lines, and that is no edit of the user's.
    let mut user = Side::new(base, user, str::trim_end);
    let answer = Side::new(base, answer, blank_as_empty);
    let mut overlaps = Vec::new();

    let mut edits = Vec::new();
    for edit in std::mem::take(&mut user.edits) {
        match answer
            .edits
            .iter()
            .find(|other| collide(&edit, other, &user, &answer))
        {
            None => edits.push(edit),
            Some(other) if is_done_too(&edit, other, &user, &answer, base) => {}
            Some(_) => overlaps.push(overlap(&edit, base, &user)),
        }
    }
    user.edits = edits;

    loop {
        let origins = interleave(base.len(), &user, &answer);
        let mut lines = Vec::with_capacity(origins.len());
        for origin in &origins {
            lines.push(match *origin {
                Origin::Base(line) => {
                    user.kept[line].map_or(base[line].as_str(), |own| user.text(own))
                }
                Origin::User(line) => user.text(line),
                Origin::Answer(line) => answer.text(line),
            });
        }
        let Some(index) =
            misplaced_edit(&Script::from_lines(lines.clone()), &origins, &user, &answer)
        else {
            let lines = lines.into_iter().map(str::to_owned).collect();
            return Merged { lines, overlaps };
        };
        let edit = user.edits.remove(index);
        overlaps.push(overlap(&edit, base, &user));
    }
}

/// Blank lines are alike, whatever indent the editor left on them.
pub fn blank_as_empty(line: &str) -> &str {
    if line.trim().is_empty() { "" } else { line }
}

impl<'a> Side<'a> {
    fn new(base: &[String], lines: &'a [String], compared: fn(&str) -> &str) -> Self {
        let old: Vec<&str> = base.iter().map(|line| compared(line)).collect();
        let new: Vec<&str> = lines.iter().map(|line| compared(line)).collect();
        let differences = diff::differences(&old, &new);
        let kept = diff::kept_items(base.len(), &differences);
        let mut edits = Vec::new();
        for difference in differences {
            if difference.old.len() != difference.new.len() {
                edits.push(difference);
                continue;
            }
            for (old, new) in difference.old.zip(difference.new) {
                edits.push(Difference {
                    old: old..old + 1,
                    new: new..new + 1,
                });
            }
        }
        Self {
            script: Script::from_strings(lines),
            edits,
            kept,
        }
    }

    fn text(&self, line: usize) -> &'a str {
        self.script.lines[line].text
    }

    /// The lines that are not blank, without their indents.
    fn written(&self, lines: &Range<usize>) -> Vec<String> {
        written_lines(
            self.script.lines[lines.clone()]
                .iter()
                .map(|line| line.text),
        )
    }

    /// The index of the edit that wrote `line`.
    fn edit_writing(&self, line: usize) -> Option<usize> {
        self.edits.iter().position(|edit| edit.new.contains(&line))
    }

    /// The index of the edit that replaced the base's `line`.
    fn edit_replacing(&self, line: usize) -> Option<usize> {
        self.edits.iter().position(|edit| edit.old.contains(&line))
    }
}

/// True if both edits touch the same line, or one adds a line inside the other, or both add the
/// same.
fn collide(own: &Difference, other: &Difference, user: &Side, answer: &Side) -> bool {
    if own.old.is_empty() && own.old == other.old {
        return user.written(&own.new) == answer.written(&other.new);
    }
    own.old.start < other.old.end && other.old.start < own.old.end
}

/// True if nothing of the user's edit is lost when the answer's takes its place.
fn is_done_too(
    own: &Difference,
    other: &Difference,
    user: &Side,
    answer: &Side,
    base: &[String],
) -> bool {
    let typed = user.written(&own.new);
    let removed = written_lines(base[own.old.clone()].iter().map(String::as_str));
    let is_covered = other.old.start <= own.old.start && own.old.end <= other.old.end;
    let is_only_blank_lines = typed.is_empty() && removed.is_empty();
    // A line that was only indented anew has the same text, and is an edit all the same.
    is_only_blank_lines || is_covered && typed != removed && typed == answer.written(&other.new)
}

fn overlap(edit: &Difference, base: &[String], user: &Side) -> Overlap {
    Overlap {
        removed: written_lines(base[edit.old.clone()].iter().map(String::as_str)),
        typed: user.written(&edit.new),
    }
}

/// The merged block. The two sides' edits do not overlap.
fn interleave(base_length: usize, user: &Side, answer: &Side) -> Vec<Origin> {
    let mut origins = Vec::new();
    let mut copied = 0;
    let mut user_edits = user.edits.iter().peekable();
    for edit in &answer.edits {
        while let Some(own) =
            user_edits.next_if(|own| own.old.end <= edit.old.start && own.old != edit.old)
        {
            origins.extend((copied..own.old.start).map(Origin::Base));
            origins.extend(own.new.clone().map(Origin::User));
            copied = own.old.end;
        }
        origins.extend((copied..edit.old.start).map(Origin::Base));
        copied = edit.old.end;
        let Some(own) = user_edits.next_if(|own| own.old == (copied..copied)) else {
            origins.extend(edit.new.clone().map(Origin::Answer));
            continue;
        };
        let split = split_for_insertion(edit, own, user, answer);
        origins.extend((edit.new.start..split).map(Origin::Answer));
        origins.extend(own.new.clone().map(Origin::User));
        origins.extend((split..edit.new.end).map(Origin::Answer));
    }
    for own in user_edits {
        origins.extend((copied..own.old.start).map(Origin::Base));
        origins.extend(own.new.clone().map(Origin::User));
        copied = own.old.end;
    }
    origins.extend((copied..base_length).map(Origin::Base));
    origins
}

/// Where in the answer's `edit` the lines go that the user added at its end.
///
/// They come before whatever leaves their body, such as a helper after the function. If both sides
/// only add lines at the same depth, the user's come first.
fn split_for_insertion(edit: &Difference, own: &Difference, user: &Side, answer: &Side) -> usize {
    let typed = user.script.lines[own.new.clone()]
        .iter()
        .find(|line| !line.is_blank());
    let Some(typed) = typed else {
        return edit.new.end;
    };
    let lines = &answer.script.lines;
    let mut statements = edit
        .new
        .clone()
        .filter(|line| lines[*line].starts_statement());
    let mut split = if edit.old.is_empty() {
        // An `else` at the same depth must stay next to its `if`.
        statements.find(|line| {
            let line = &lines[*line];
            line.depth() < typed.depth() || line.depth() == typed.depth() && !line.starts_branch()
        })
    } else {
        // The edit may rewrite the header that the user's lines are under, so skip to its body.
        let mut rest = statements.skip_while(|line| lines[*line].depth() < typed.depth());
        rest.find(|line| lines[*line].depth() < typed.depth())
    };
    while let Some(line) = split
        && line > edit.new.start
        && (lines[line - 1].is_blank() || lines[line - 1].is_comment())
    {
        split = Some(line - 1);
    }
    split.unwrap_or(edit.new.end)
}

/// The index of a user's edit because of which some new statement, of either side, is in another
/// body than the one that it was written in, or can never run.
fn misplaced_edit(
    merged: &Script,
    origins: &[Origin],
    user: &Side,
    answer: &Side,
) -> Option<usize> {
    if user.edits.is_empty() {
        return None;
    }
    let user_parents = user.script.parents();
    let answer_parents = answer.script.parents();
    for (number, parent) in merged.parents().into_iter().enumerate() {
        let parent = parent.map(|line| origins[line]);
        match origins[number] {
            Origin::User(line) => {
                let wanted = user_parents[line].map(|line| origin_of(user, line, Origin::User));
                let is_cut_off =
                    is_unreachable(merged, number) && !is_unreachable(&user.script, line);
                if is_cut_off || !stands_for(parent, wanted, user, answer) {
                    return user.edit_writing(line);
                }
            }
            Origin::Answer(line) => {
                let wanted =
                    answer_parents[line].map(|line| origin_of(answer, line, Origin::Answer));
                match (parent, wanted) {
                    _ if stands_for(parent, wanted, user, answer) => {}
                    (Some(Origin::User(header)), _) => return user.edit_writing(header),
                    (_, Some(Origin::Base(header))) => return user.edit_replacing(header),
                    _ => {}
                }
            }
            Origin::Base(_) => {}
        }
    }
    None
}

/// True if the statement on `line` follows a `return`, `break` or `continue` in its own body.
fn is_unreachable(script: &Script, line: usize) -> bool {
    let own = &script.lines[line];
    let Some(above) = script.previous_statement(line) else {
        return false;
    };
    let above = &script.lines[above];
    own.starts_statement() && above.is_jump() && above.depth() == own.depth()
}

/// What `line` of `side` is in the merged block. `own` names a line that the side wrote.
fn origin_of(side: &Side, line: usize, own: fn(usize) -> Origin) -> Origin {
    let base = side.kept.iter().position(|kept| *kept == Some(line));
    base.map_or(own(line), Origin::Base)
}

/// True if `found` is the line `wanted`, or what an edit put in its place.
fn stands_for(found: Option<Origin>, wanted: Option<Origin>, user: &Side, answer: &Side) -> bool {
    match (found, wanted) {
        (Some(Origin::User(line)), Some(Origin::Base(old))) => {
            user.edit_writing(line) == user.edit_replacing(old)
        }
        (Some(Origin::Answer(line)), Some(Origin::Base(old))) => {
            answer.edit_writing(line) == answer.edit_replacing(old)
        }
        // Both made the same change of a header, and the answer's was taken.
        (Some(Origin::Answer(line)), Some(Origin::User(own))) => {
            answer.text(line) == user.text(own)
        }
        _ => found == wanted,
    }
}
