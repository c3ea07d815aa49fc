//! Writes a declaration on one line, as the model and the user are shown it.

use super::{MemberKind, Token, TokenKind};

/// A longer initial value is cut short.
const MAX_VALUE_CHARACTERS: usize = 80;

pub(super) fn signature(kind: MemberKind, annotations: &[Token], declaration: &[Token]) -> String {
    let mut text = String::new();
    // `@warning_ignore` says nothing about how a member is used.
    for annotation in annotations.chunk_by(|_, next| next.kind != TokenKind::Annotation) {
        if annotation[0].text != "@warning_ignore" {
            write_tokens(annotation, 0, &mut text);
            text.push(' ');
        }
    }

    let declaration = without_body(kind, declaration);
    let equals = outside_brackets(declaration).find(|(_, token)| token.is("="));
    let value_start = equals.map_or(declaration.len(), |(index, _)| index);
    write_tokens(&declaration[..value_start], 0, &mut text);
    let value_offset = text.len();
    // Each token has at least one character, so later ones would be cut off anyway.
    let value_end = declaration
        .len()
        .min(value_start + MAX_VALUE_CHARACTERS + 1);
    write_tokens(&declaration[..value_end], value_start, &mut text);

    let value = text[value_offset..].trim_start();
    if let Some((cut, _)) = value.char_indices().nth(MAX_VALUE_CHARACTERS) {
        text.truncate(text.len() - value.len() + cut);
        text.push('…');
    }
    text
}

/// The tokens that no bracket encloses, each with its index. Brackets themselves are left out.
pub(super) fn outside_brackets<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut outside = Vec::new();
    let mut brackets = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        if token.opens_bracket() {
            brackets += 1;
        } else if token.closes_bracket() {
            brackets = brackets.saturating_sub(1);
        } else if brackets == 0 {
            outside.push((index, token));
        }
    }
    outside.into_iter()
}

/// Cuts off the colon that opens a body, and a body on the same line.
fn without_body<'t, 'a>(kind: MemberKind, tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if kind >= MemberKind::Function {
        let colon = outside_brackets(tokens).find(|(_, token)| token.is(":"));
        return &tokens[..colon.map_or(tokens.len(), |(index, _)| index)];
    }
    match tokens {
        [rest @ .., last] if last.is(":") => rest,
        _ => tokens,
    }
}

/// Appends the tokens from index `from` on, with one space wherever the source had a gap.
fn write_tokens(tokens: &[Token], from: usize, text: &mut String) {
    for (index, token) in tokens.iter().enumerate().skip(from) {
        if index > 0 && is_spaced(&tokens[index - 1], token) {
            text.push(' ');
        }
        text.push_str(token.text);
    }
}

fn is_spaced(previous: &Token, token: &Token) -> bool {
    let has_gap = previous.line != token.line || previous.end() < token.start;
    has_gap && !previous.is("(") && !previous.is("[") && !token.is(")") && !token.is("]")
}
