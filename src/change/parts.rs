//! Finds what an answer leaves out within a line that it keeps: a statement after `;` or `:`, a
//! value of an enum, or an entry of an array or dictionary.

use super::alignment::Alignment;
use crate::gdscript::{Line, Script, Token};

/// For each line whose new version has fewer parts, those that are nowhere in the answer.
pub fn lost_parts<'a>(old: &Script<'a>, new: &Script, alignment: &Alignment) -> Vec<&'a str> {
    let mut lost = Vec::new();
    let mut answer = None;
    for number in alignment
        .passages
        .iter()
        .flat_map(|passage| &passage.removed)
    {
        let Some(counterpart) = alignment.counterparts[*number] else {
            continue;
        };
        let own = parts(&old.lines[*number]);
        let statement = new.statement(counterpart);
        let kept = new.lines[statement].iter().flat_map(parts);
        if kept.filter(|part| *part != "pass").count() >= own.len() {
            continue;
        }
        let answer: &String = answer.get_or_insert_with(|| spaced(new));
        // The first part is what the two versions were matched by.
        for part in own.into_iter().skip(1) {
            if part != "pass" && !answer.contains(&spaced(&Script::new(part))) {
                lost.push(part);
            }
        }
    }
    lost
}

/// The line's code, cut at each `;`, after the colon of a header, and around each entry.
/// Arguments are no parts, since leaving one out is an ordinary fix.
fn parts<'a>(line: &Line<'a>) -> Vec<&'a str> {
    let is_header = matches!(line.first_word(), "if" | "elif" | "else" | "while");
    let mut parts = Vec::new();
    let mut start = 0;
    // For each open bracket, whether it holds entries.
    let mut brackets: Vec<bool> = Vec::new();
    let mut previous: Option<Token> = None;
    for token in line.code_tokens() {
        let mut cuts = token.is(";") || token.is(":") && is_header && brackets.is_empty();
        if token.opens_bracket() {
            let follows_value = previous.is_some_and(|previous| previous.end() == token.start);
            cuts = token.is("{") || token.is("[") && !follows_value;
            brackets.push(cuts);
        } else if token.closes_bracket() {
            cuts = brackets.pop() == Some(true);
        } else if token.is(",") {
            cuts = brackets.last() == Some(&true);
        }
        if cuts {
            parts.push(line.text[start..token.start].trim());
            start = token.end();
        }
        previous = Some(token);
    }
    parts.push(line.text[start..line.without_comment().len().max(start)].trim());
    parts.retain(|part| part.contains(char::is_alphanumeric));
    parts
}

/// The code's tokens, with a space before and after each.
fn spaced(code: &Script) -> String {
    let mut text = String::from(" ");
    for token in code.tokens(0..code.lines.len()) {
        text += token.text;
        text.push(' ');
    }
    text
}
