//! Fits an answer that is whole code, not edits, to its place: at the right depth, in the script's
//! style, and without what does not belong there.

use std::collections::HashMap;

use super::Concern;
use super::clean::{without_outer_blanks, written_lines};
use super::depth::Surroundings;
use super::repeats;
use super::wish::Wish;
use crate::gdscript::{IndentScale, IndentStyle, Line, Role, Script, reindent};

#[derive(Debug, Default)]
pub struct Fitted {
    /// Empty if nothing of the answer belongs at the place.
    pub lines: Vec<String>,
    /// Members that the answer has among a function's statements. They go with the declarations.
    pub members: Vec<String>,
    pub concerns: Vec<Concern>,
}

/// `original` is the block without its markers, and empty for an `#I`.
pub fn fit(answer: &[String], original: &[String], place: &Surroundings, wish: &Wish) -> Fitted {
    let original = Script::from_strings(original);
    let mut fitted = Fitted::default();
    let whole = Script::from_strings(answer);
    let start = repeats::at_start(&whole, &place.script.lines[..place.block.start], &original);

    let mut code = answer.to_vec();
    let repeats_header = start.as_ref().is_some_and(|start| !start.is_single_line);
    if !repeats_header && has_members_out_of_place(&whole, &original, place) {
        code = take_out_members(&whole, &mut fitted.members);
    }
    let code = Script::from_strings(without_outer_blanks(&code));
    if code.lines.is_empty() {
        return fitted;
    }

    let mut copied = &original.lines[..];
    let mut repeated_depth = None;
    if let Some(first) = start.as_ref().and_then(|start| start.first_code) {
        copied = &place.script.lines[first..place.block.start];
        repeated_depth = Some(copied[0].depth());
    }
    let scale = scale_of(&code, copied, place.style);
    let mut depth = choose_depth(&code, scale, &original, place, wish);
    let mut first_new = 0;
    if let Some(start) = start {
        // Lines that are surely repeated also show the depth that the model had in mind.
        let repeated_depth = repeated_depth.unwrap_or(depth);
        if repeats_header || repeated_depth == depth {
            depth = repeated_depth;
            first_new = start.length.min(code.lines.len());
        }
    }
    let lines = indent(&code, scale, depth, &original, place);
    fitted.take_new_lines(lines, first_new, &original, place);
    fitted
}

impl Fitted {
    /// Takes `lines` from `first_new` on, without those at their end that the script has below.
    fn take_new_lines(
        &mut self,
        lines: Vec<String>,
        first_new: usize,
        original: &Script,
        place: &Surroundings,
    ) {
        let rest = Script::from_strings(&lines[first_new..]);
        let below = &place.script.lines[place.block.end..];
        let end =
            repeats::at_end(&rest, below, original).map_or(lines.len(), |end| first_new + end);
        self.lines = without_outer_blanks(&lines[first_new..end]).to_vec();
        let repeated = [&lines[..first_new], &lines[end..]].concat();
        let is_context = first_new > 1 || first_new == 1 && lines[0].trim_end().ends_with(':');
        if self.lines.is_empty() && !is_context {
            // With nothing else in it, the answer may well mean to do the same again.
            if lines[0].trim() != "pass" {
                self.concerns
                    .push(Concern::OnlyRepeats(lines[0].trim().to_owned()));
            }
            self.lines = lines;
            return;
        }
        if !repeated.is_empty() {
            let left_out = written_lines(repeated.iter().map(String::as_str));
            self.concerns.push(Concern::RepeatsLeftOut(left_out));
        }

        let mut rest_of_function = &below[..0];
        if let Some(function) = place.script.enclosing_function(place.block.start)
            && end == lines.len()
            && repeated.contains(&place.script.lines[function.start].text.to_owned())
        {
            rest_of_function = &below[..function.end.saturating_sub(place.block.end)];
        }
        let new = Script::from_strings(&self.lines);
        if let Some(line) = repeats::amid(&new, below, rest_of_function, original) {
            self.concerns.push(Concern::MayRepeat(line.to_owned()));
        }
    }
}

/// An answer that starts just as the lines that it has `copied` do is in the script's style,
/// however odd its depths.
fn scale_of(code: &Script, copied: &[Line], style: IndentStyle) -> IndentScale {
    let own = copied.iter().filter(|line| line.starts_statement());
    let new = code.lines.iter().filter(|line| line.starts_statement());
    let pairs: Vec<(&Line, &Line)> = own.zip(new).take(2).collect();
    if let [(first, _), (second, _)] = pairs[..]
        && second.depth() > first.depth()
        && pairs.iter().all(|(own, new)| own.indent() == new.indent())
        && second.indent().contains('\t') == (style == IndentStyle::Tabs)
    {
        return IndentScale::exact(first.depth(), style);
    }
    IndentScale::guess(code, style)
}

fn choose_depth(
    code: &Script,
    scale: IndentScale,
    original: &Script,
    place: &Surroundings,
    wish: &Wish,
) -> usize {
    let Some(first) = original.next_statement(0) else {
        let written = original.lines.iter().find(|line| !line.is_blank());
        let own = written.unwrap_or(&place.script.lines[place.block.start]);
        return place.nearest_depth(code, scale, own.depth());
    };
    let old_depth = original.lines[first].depth();
    let answer_depth = scale.origin * place.style.step() / scale.step;
    // An answer at column 0 says nothing about its depth.
    if answer_depth == old_depth && answer_depth > 0 {
        return old_depth;
    }
    let first_in_script = place.script.next_statement(place.block.start);
    let is_in_brackets = place.script.lines[place.block.start].continues();
    let is_valid =
        is_in_brackets || first_in_script.is_none_or(|line| place.is_at_valid_depth(line));
    // An answer that differs in nothing else means to move the block in or out.
    let moves = wish.asks_for_move
        || is_same_code(&reindent(code, scale, old_depth, place.style), original);
    if is_valid && (answer_depth == 0 || !moves) {
        return old_depth;
    }
    let wanted = if answer_depth > 0 {
        answer_depth
    } else {
        old_depth
    };
    place.nearest_depth(code, scale, wanted)
}

fn is_same_code(lines: &[String], original: &Script) -> bool {
    let new = lines
        .iter()
        .map(|line| line.trim_end())
        .filter(|line| !line.is_empty());
    let old = original.lines.iter().map(|line| line.text.trim_end());
    new.eq(old.filter(|line| !line.is_empty()))
}

/// The answer at `depth`. Lines that it copied keep the white space at their ends, and comments and
/// continuation lines their alignment too.
fn indent(
    code: &Script,
    scale: IndentScale,
    depth: usize,
    original: &Script,
    place: &Surroundings,
) -> Vec<String> {
    let mut own = HashMap::new();
    for line in original.lines.iter().filter(|line| !line.ends_in_string()) {
        own.insert(line.text.trim_end(), line.text);
    }
    let mut lines = reindent(code, scale, depth, place.style);
    for (line, text) in code.lines.iter().zip(&mut lines) {
        if line.ends_in_string() || line.is_blank() {
            continue;
        }
        let is_aligned = scale.origin == depth && !line.starts_statement();
        let kept = match own.get(line.text.trim_end()) {
            Some(kept) if is_aligned => kept,
            _ => own.get(text.trim_end()).copied().unwrap_or(text.trim_end()),
        };
        *text = kept.to_owned();
    }
    lines
}

/// True if the place is in a function, and the answer has members that cannot stand there.
fn has_members_out_of_place(answer: &Script, original: &Script, place: &Surroundings) -> bool {
    if member_starts(answer).is_empty() || place.script.lines[place.block.start].continues() {
        return false;
    }
    let has_instructions = has_instructions(answer);
    match original.next_statement(0) {
        Some(first) => has_instructions && place.is_in_function(original.lines[first].depth()),
        None => has_instructions || place.is_amid_function(),
    }
}

/// True if any of the answer's outermost statements can only stand in a function.
fn has_instructions(answer: &Script) -> bool {
    let mut next = answer.next_statement(0);
    while let Some(first) = next {
        if !matches!(answer.role(first), Role::Member | Role::Either) {
            return true;
        }
        next = answer.next_statement(answer.statement(first).end);
    }
    false
}

/// The lines on which members start, outside any other member.
fn member_starts(answer: &Script) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut next = answer.next_statement(0);
    while let Some(first) = next {
        if answer.role(first) == Role::Member {
            starts.push(first);
            next = answer.next_statement(answer.statement(first).end);
        } else {
            next = answer.next_statement(first + 1);
        }
    }
    starts
}

/// Moves the answer's members to `members`, with their comments, and gives the other lines.
fn take_out_members(answer: &Script, members: &mut Vec<String>) -> Vec<String> {
    let texts: Vec<&str> = answer.lines.iter().map(|line| line.text).collect();
    // With no instruction beside them, variables are members too.
    if !has_instructions(answer) {
        members.push(texts.join("\n"));
        return Vec::new();
    }
    let mut rest: Vec<String> = Vec::new();
    let mut copied = 0;
    for first in member_starts(answer) {
        if first < copied {
            continue;
        }
        let mut start = first;
        while start > copied && answer.lines[start - 1].is_comment() {
            start -= 1;
        }
        let mut declared_at = first;
        while answer.lines[declared_at].is_annotation_only()
            && let Some(next) = answer.next_statement(declared_at + 1)
        {
            declared_at = next;
        }
        let end = answer.statement(declared_at).end;
        rest.extend(texts[copied..start].iter().map(|text| (*text).to_owned()));
        members.push(texts[start..end].join("\n"));
        copied = end;
    }
    rest.extend(texts[copied..].iter().map(|text| (*text).to_owned()));
    rest
}
