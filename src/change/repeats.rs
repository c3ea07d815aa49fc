//! Finds where an answer repeats the lines above or below its place, which would then run twice.

use crate::gdscript::{Line, Script, TokenKind};

const MAX_LINES_COMPARED: usize = 100;

/// The start of an answer that the script has just above the block.
pub struct RepeatedStart {
    /// How many of the answer's lines it takes.
    pub length: usize,
    /// The script's line that has its first code.
    pub first_code: Option<usize>,
    /// True if it is a single plain line. Such a line may be meant to run again at another depth.
    pub is_single_line: bool,
}

/// `above` are the script's lines before the block, and `original` is the block.
pub fn at_start(answer: &Script, above: &[Line], original: &Script) -> Option<RepeatedStart> {
    // A model may skip the comments among the lines that it repeats, or repeat nothing else.
    for counts in [is_code, is_written] {
        let answer_lines = select(&answer.lines, counts);
        let neighbours = select(above, counts);
        let own_first = original.lines.iter().find(|line| counts(line));
        if own_first
            .zip(answer_lines.first())
            .is_some_and(|(own, new)| is_same(own, new))
        {
            continue;
        }
        for count in (1..=answer_lines.len().min(neighbours.len())).rev() {
            let repeated = &neighbours[neighbours.len() - count..];
            if are_same(&answer_lines[..count], repeated) {
                let first_code = repeated.iter().find(|line| is_code(line));
                return Some(RepeatedStart {
                    length: past_repeated_comments(answer, answer_lines[count - 1].number, above),
                    first_code: first_code.map(|line| line.number),
                    is_single_line: count == 1 && !repeated[0].code().ends_with(':'),
                });
            }
        }
    }
    None
}

/// The line after `last`, and after the comments that the script has below its last line of code.
fn past_repeated_comments(answer: &Script, last: usize, above: &[Line]) -> usize {
    let comments: Vec<&Line> = above
        .iter()
        .rev()
        .take_while(|line| !is_code(line))
        .collect();
    let mut end = last + 1;
    for line in &answer.lines[last + 1..] {
        if comments.iter().any(|comment| is_same(comment, line)) {
            end = line.number + 1;
        } else if !line.is_blank() {
            break;
        }
    }
    end
}

/// The line from which `answer`, already at its depth, repeats the script's lines `below` the
/// block.
pub fn at_end(answer: &Script, below: &[Line], original: &Script) -> Option<usize> {
    for counts in [is_code, is_written] {
        let answer_lines = select(&answer.lines, counts);
        let neighbours = select(below, counts);
        let own_last = original.lines.iter().rfind(|line| counts(line));
        if own_last
            .zip(answer_lines.last())
            .is_some_and(|(own, new)| is_same(own, new))
        {
            continue;
        }
        for count in (1..=answer_lines.len().min(neighbours.len())).rev() {
            let repeated = &answer_lines[answer_lines.len() - count..];
            let first = repeated[0];
            if first.depth() == neighbours[0].depth()
                && !first.continues()
                && are_same(repeated, &neighbours[..count])
            {
                return Some(with_repeated_comments(answer, first.number, below));
            }
        }
    }
    None
}

/// A line from `below` the block that `answer` seems to have too, though not at its end.
///
/// That is the next line, or a version of one in `rest_of_function`. The latter is given only for
/// an answer that starts with its function's header, and so may be a rewrite of the whole function.
pub fn amid<'a>(
    answer: &Script,
    below: &[Line<'a>],
    rest_of_function: &[Line<'a>],
    original: &Script,
) -> Option<&'a str> {
    if let Some(next) = below.iter().find(|line| is_code(line))
        && count_alike(answer, next, is_same) > count_alike(original, next, is_same)
    {
        return Some(next.code());
    }
    let mut rest = rest_of_function.iter().take(MAX_LINES_COMPARED);
    let repeated = rest.find(|line| {
        count_alike(answer, line, starts_alike) > count_alike(original, line, starts_alike)
    })?;
    Some(repeated.code())
}

/// How many statements of `code` are like `wanted`, at its depth. Lines that start with a keyword,
/// such as `return`, are too common to count.
fn count_alike(code: &Script, wanted: &Line, are_alike: fn(&Line, &Line) -> bool) -> usize {
    let first = wanted.first_token();
    if !wanted.starts_statement() || first.is_none_or(|token| token.kind == TokenKind::Keyword) {
        return 0;
    }
    let lines = code
        .lines
        .iter()
        .filter(|line| line.depth() == wanted.depth());
    lines.filter(|line| are_alike(line, wanted)).count()
}

/// True for two lines that call or set the same thing.
fn starts_alike(first: &Line, second: &Line) -> bool {
    first.code().split(['(', '=']).next() == second.code().split(['(', '=']).next()
}

/// Moves `start` up over the comments that the script has before its next line of code.
fn with_repeated_comments(answer: &Script, mut start: usize, below: &[Line]) -> usize {
    let comments: Vec<&Line> = below.iter().take_while(|line| !is_code(line)).collect();
    while start > 0
        && comments
            .iter()
            .any(|comment| is_same(comment, &answer.lines[start - 1]))
    {
        start -= 1;
    }
    start
}

fn select<'l, 'a>(lines: &'l [Line<'a>], counts: fn(&Line) -> bool) -> Vec<&'l Line<'a>> {
    lines.iter().filter(|line| counts(line)).collect()
}

fn is_code(line: &Line) -> bool {
    !line.code().is_empty()
}

fn is_written(line: &Line) -> bool {
    !line.is_blank()
}

/// Spaces and a comment after code are not compared, as models change those.
fn is_same(first: &Line, second: &Line) -> bool {
    if is_code(first) {
        let tokens = first.code_tokens().map(|token| token.text);
        tokens.eq(second.code_tokens().map(|token| token.text))
    } else {
        first.text.trim() == second.text.trim()
    }
}

fn are_same(first: &[&Line], second: &[&Line]) -> bool {
    first
        .iter()
        .zip(second)
        .all(|(first, second)| is_same(first, second))
}
