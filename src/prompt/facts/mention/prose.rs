//! Finds the `@` signs in a prompt's prose, and passes over the code that the prompt quotes.
//!
//! Code is an annotation with its arguments, a string, or anything between backticks.

use crate::gdscript::{Line, Script, TokenKind, identifier};

pub const QUOTES: [char; 3] = ['"', '\'', '`'];
/// How far the end of a string or of an annotation's arguments is looked for. It keeps a long
/// prompt with many quotes from taking quadratic time.
const MAX_CODE_BYTES: usize = 1_000;

/// The offset of the first `@` at or after `from` that may start a mention.
pub fn next_at_sign(prompt: &str, from: usize) -> Option<usize> {
    let last_at_sign = prompt.rfind('@')?;
    let mut position = from;
    while position <= last_at_sign {
        let (before, rest) = prompt.split_at(position);
        // Straight after a word, an `@` is in an e-mail address and a quote is an apostrophe.
        if !before.ends_with(is_in_ascii_word) {
            if let Some(length) = code_length(rest) {
                position += length;
                continue;
            }
            if rest.starts_with('@') {
                return Some(position);
            }
        }
        position += rest.ceil_char_boundary(1);
    }
    None
}

/// True if `text` starts with a `res://` path or a `uid://`.
pub fn starts_with_path(text: &str) -> bool {
    text.starts_with("res://") || text.starts_with("uid://")
}

/// Only ASCII counts, since languages that are written without spaces put a mention or a quote
/// straight after a word.
pub fn is_in_ascii_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The length of the code that `text` starts with, if it starts with any.
fn code_length(text: &str) -> Option<usize> {
    if is_quoted_mention(text) {
        return None;
    }
    match text.as_bytes() {
        [b'@', ..] => annotation_length(text),
        [b'`', ..] => Some(backticked_length(text)),
        [b'"' | b'\'', ..] | [b'r', b'"' | b'\'', ..] => string_length(text),
        _ => None,
    }
}

/// True for `"@res://a b.png"`, where the quotes only set a path apart from the sentence.
fn is_quoted_mention(text: &str) -> bool {
    let mention = text.strip_prefix(QUOTES);
    let path = mention.and_then(|mention| mention.strip_prefix('@'));
    path.is_some_and(starts_with_path)
}

/// The length of an annotation and its arguments, if it has any and they end.
fn annotation_length(text: &str) -> Option<usize> {
    // A class starts with a capital, and `@Weapon(the bow)` is a mention.
    let name = identifier(&text[1..]);
    if !name.starts_with(char::is_lowercase) || !text[1 + name.len()..].starts_with('(') {
        return None;
    }
    let mut brackets = 0_usize;
    for token in as_line_of_code(text).code_tokens() {
        if token.opens_bracket() {
            brackets += 1;
        } else if token.closes_bracket() {
            brackets = brackets.checked_sub(1)?;
            if brackets == 0 {
                return Some(token.end());
            }
        }
    }
    None
}

/// The length of a string, if it is closed on its line.
fn string_length(text: &str) -> Option<usize> {
    let line = as_line_of_code(text);
    let string = line.first_token()?;
    let is_unclosed = line.lacks_closing_quote() && string.end() == line.text.len();
    // In `'em all, like @Score's`, the second quote is an apostrophe too.
    let ends_in_word = text[string.end()..].starts_with(is_in_ascii_word);
    if string.kind != TokenKind::String || is_unclosed || ends_in_word {
        return None;
    }
    Some(string.end())
}

/// The length of a run of backticks, with the text up to the next such run if there is one.
fn backticked_length(text: &str) -> usize {
    let code = text.trim_start_matches('`');
    let backticks = &text[..text.len() - code.len()];
    match code.find(backticks) {
        Some(code_bytes) => code_bytes + 2 * backticks.len(),
        None => backticks.len(),
    }
}

/// The start of `text`, as far as the end of its line, read as GDScript.
fn as_line_of_code(text: &str) -> Line<'_> {
    let start = &text[..text.floor_char_boundary(MAX_CODE_BYTES)];
    let line = start.lines().next().unwrap_or_default();
    Script::from_lines([line]).lines[0]
}
