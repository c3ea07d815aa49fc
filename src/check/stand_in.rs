//! Finds how far a broken statement reaches, and writes valid code to stand in for it.

use std::ops::Range;

use super::parts::SplitScript;
use crate::gdscript::{Line, Script, Token, TokenKind, stands_alone};

const BLOCK_KEYWORDS: [&str; 7] = ["elif", "else", "for", "func", "if", "match", "while"];

/// The lines of the statement that has a syntax error on `line`, with its annotations and without
/// the block below it.
pub fn broken_statement(script: &SplitScript, line: usize) -> Range<usize> {
    let script = &script.script;
    let logical = script.logical_line(line);
    let mut lines = if bracket_balance(&script.lines[logical.clone()]) <= 0 {
        closed_statement(script, logical, line)
    } else {
        unclosed_statement(script, logical)
    };
    let first = &script.lines[lines.start];
    if first.continues() {
        return lines;
    }
    // A variable's setter, getter or lambda cannot stay without it.
    if first_keyword(&script.tokens(lines.clone())) == Some("var") {
        let end = hanging_end(script, lines.start, script.lines.len());
        lines.end = lines.end.max(end);
    }
    while let Some(above) = script.previous_statement(lines.start)
        && script.lines[above].is_annotation_only()
        && !stands_alone(script.lines[above].first_word())
    {
        lines.start = above;
    }
    lines
}

/// True if `line` has a forgotten quote, or starts a statement with a forgotten bracket.
pub fn is_left_open(script: &Script, line: &Line) -> bool {
    if line.lacks_closing_quote() {
        return true;
    }
    !line.continues() && bracket_balance(&script.lines[script.logical_line(line.number)]) > 0
}

/// All of the `logical` line, or only `line` if that is a statement in a lambda's body.
fn closed_statement(script: &Script, logical: Range<usize>, line: usize) -> Range<usize> {
    let alone = line..line + 1;
    if is_in_lambda(script, logical.start, line)
        && bracket_balance(&script.lines[alone.clone()]) == 0
    {
        return alone;
    }
    logical
}

/// A forgotten bracket takes in the statements below it, so only indentation shows where its own
/// statement ends. In a lambda, that is the last statement that leaves a bracket open.
fn unclosed_statement(script: &Script, logical: Range<usize>) -> Range<usize> {
    let mut lines = logical.start..hanging_end(script, logical.start, logical.end);
    for line in lines.clone().skip(1) {
        if bracket_balance(&script.lines[line..line + 1]) <= 0 {
            continue;
        }
        let inner = line..hanging_end(script, line, logical.end);
        if bracket_balance(&script.lines[inner.clone()]) > 0
            && is_in_lambda(script, logical.start, line)
        {
            lines = inner;
        }
    }
    // What hangs from a block's header is its body.
    let tokens = script.tokens(lines.start..lines.start + 1);
    if first_keyword(&tokens).is_some_and(|keyword| BLOCK_KEYWORDS.contains(&keyword)) {
        lines.end = lines.start + 1;
    }
    lines
}

/// The end of the lines that hang from `first`: those that are indented further, and those that
/// start with a closing bracket at its own depth.
fn hanging_end(script: &Script, first: usize, limit: usize) -> usize {
    let depth = script.lines[first].depth();
    let mut end = first + 1;
    for line in &script.lines[first + 1..limit] {
        let Some(token) = line.first_token() else {
            continue;
        };
        let closes = line.depth() == depth && token.closes_bracket();
        if line.depth() <= depth && !closes && !line.starts_in_string() {
            break;
        }
        end = line.number + 1;
    }
    end
}

/// True if `line` is in the block of a lambda, within the statement that starts on `start`.
fn is_in_lambda(script: &Script, start: usize, line: usize) -> bool {
    let above = &script.lines[start..line];
    let depth = script.lines[line].depth();
    let header = above
        .iter()
        .rfind(|above| above.depth() < depth && !above.code().is_empty());
    header.is_some_and(|header| header.code().ends_with(':'))
        && above.iter().any(|above| above.has_keyword("func"))
}

/// How many more brackets `lines` open than they close. A string with a forgotten quote has
/// swallowed its line's closing brackets, so that line does not count.
fn bracket_balance(lines: &[Line]) -> isize {
    let mut balance = 0;
    for line in lines.iter().filter(|line| !line.lacks_closing_quote()) {
        for token in line.code_tokens() {
            if token.opens_bracket() {
                balance += 1;
            } else if token.closes_bracket() {
                balance -= 1;
            }
        }
    }
    balance
}

/// The script's text with a stand-in for the statement on `lines`, and no line moved. `None` if the
/// rest of the script would mean something else without that statement.
pub fn with_stand_in(script: &SplitScript, lines: &Range<usize>) -> Option<String> {
    let tokens = script.script.tokens(lines.clone());
    let mut keywords = tokens.iter().filter(|it| it.kind == TokenKind::Keyword);
    if keywords.any(|it| matches!(it.text, "extends" | "class_name" | "class")) {
        return None;
    }
    let indent = script.script.lines[lines.start].indent();
    let stand_in = format!("{indent}{}", stand_in(script, lines, &tokens));

    let mut texts: Vec<&str> = script.script.lines.iter().map(|line| line.text).collect();
    texts[lines.clone()].fill("");
    texts[lines.start] = &stand_in;
    Some(texts.join("\n"))
}

/// A header stays a header of its kind, so that its body and its other branches stay valid.
fn stand_in(script: &SplitScript, lines: &Range<usize>, tokens: &[Token]) -> String {
    let all = &script.script.lines;
    let depth = all[lines.start].depth();
    let below = all[lines.end..].iter().find(|it| !it.code().is_empty());
    let has_body = below.is_some_and(|below| below.depth() > depth);
    let is_in_class_body = script.is_in_class_body(lines.start);

    let header = match first_keyword(tokens) {
        Some("func") if is_in_class_body => function_header(tokens, lines.start),
        _ if is_in_class_body => return filler(script, lines.start),
        Some("if") => "if true:".to_owned(),
        Some("elif") if continues_if(script, lines.start) => "elif true:".to_owned(),
        Some("else") if continues_if(script, lines.start) => "else:".to_owned(),
        Some("return") if !has_body => return "return".to_owned(),
        _ if !has_body => return filler(script, lines.start),
        Some("for" | "while") => "while true:".to_owned(),
        Some("match") => "match null:".to_owned(),
        _ if script.is_match_arm(lines.start) => "null:".to_owned(),
        _ => "if true:".to_owned(),
    };
    if has_body { header } else { header + " pass" }
}

/// The keyword that starts a statement, after any annotations and `static`.
fn first_keyword<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let first = tokens.first()?;
    if !matches!(first.kind, TokenKind::Keyword | TokenKind::Annotation) {
        return None;
    }
    let keywords = tokens.iter().filter(|it| it.kind == TokenKind::Keyword);
    keywords.map(|it| it.text).find(|text| *text != "static")
}

/// Keeps the function's name, which a `super()` in its body depends on.
fn function_header(tokens: &[Token], line: usize) -> String {
    let mut from_keyword = tokens.iter().skip_while(|token| !token.is("func"));
    match from_keyword.nth(1) {
        Some(name) if name.kind == TokenKind::Name => format!("func {}():", name.text),
        _ => format!("func _godex_unnamed_{line}():"),
    }
}

/// True if the statement before `line` in its block is an `if` or an `elif`.
fn continues_if(script: &SplitScript, line: usize) -> bool {
    let lines = &script.script.lines;
    let depth = lines[line].depth();
    for above in lines[..line].iter().rev() {
        // A condition that runs over several lines may end with a bracket at this depth.
        let starts_anew = above.first_token().is_some_and(|it| !it.closes_bracket());
        if starts_anew && above.depth() <= depth {
            return above.depth() == depth && matches!(above.first_word(), "if" | "elif");
        }
    }
    false
}

/// `pass` for a block's first statement, which cannot go, and otherwise nothing. Nothing is also
/// right for a statement at the wrong depth.
fn filler(script: &SplitScript, line: usize) -> String {
    let lines = &script.script.lines;
    let above = lines[..line].iter().rfind(|it| !it.code().is_empty());
    match above {
        Some(above) if above.code().ends_with(':') && above.depth() < lines[line].depth() => {
            "pass".to_owned()
        }
        _ => String::new(),
    }
}
