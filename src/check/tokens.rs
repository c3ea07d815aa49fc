//! Splits statements finely enough to find node paths, call arguments and what stands before a dot.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::gdscript::{Line, Piece, Script, is_in_word};
use crate::pattern;

/// The keywords that an expression can follow. Any other word ends one.
const OPERATOR_WORDS: [&str; 14] = [
    "and", "as", "await", "elif", "else", "if", "in", "is", "match", "not", "or", "return", "when",
    "while",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    Number,
    /// With its quotes. One that runs over several lines is a token on each.
    String,
    /// `$A/B` or `%A`. In `$"A"` it is the sign alone, and a string follows.
    NodePath,
    Symbol,
}

/// The tokens of every statement that has a line in `lines`, without the block below it.
pub fn statements<'a>(script: &Script<'a>, lines: &[Range<usize>]) -> Vec<Vec<Token<'a>>> {
    let (mut statements, mut start) = (Vec::new(), 0);
    for end in 1..=script.lines.len() {
        if script.lines.get(end).is_some_and(Line::continues) {
            continue;
        }
        if lines
            .iter()
            .any(|lines| lines.start < end && start < lines.end)
        {
            let mut tokens = Vec::new();
            (start..end).for_each(|line| read_line(&script.lines[line], line, &mut tokens));
            statements.extend(Some(tokens).filter(|tokens| !tokens.is_empty()));
        }
        start = end;
    }
    statements
}

fn read_line<'a>(source: &Line<'a>, line: usize, tokens: &mut Vec<Token<'a>>) {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9][\w.]*|\w+|[^\s\\]"));
    static NODE_PATH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\$/?%?|%)(?:\w+(?:/%?\w+)*)?"));
    source.pieces(|piece| match piece {
        Piece::Comment(_) => {}
        Piece::String(text) => tokens.push(Token {
            kind: Kind::String,
            text,
            line,
        }),
        Piece::Code(mut code) => {
            while let Some(found) = TOKEN.find(code) {
                let is_remainder =
                    found.as_str() == "%" && tokens.last().is_some_and(Token::ends_value);
                let (kind, text) = match (NODE_PATH.find(&code[found.start()..]), found.as_str()) {
                    (Some(path), _) if !is_remainder => (Kind::NodePath, path.as_str()),
                    (_, text) if text.starts_with(|first: char| first.is_ascii_digit()) => {
                        (Kind::Number, text)
                    }
                    (_, text)
                        if OPERATOR_WORDS.contains(&text)
                            && tokens.last().is_none_or(|last| last.text != ".") =>
                    {
                        (Kind::Keyword, text)
                    }
                    (_, text) if text.starts_with(is_in_word) => (Kind::Name, text),
                    (_, text) => (Kind::Symbol, text),
                };
                tokens.push(Token { kind, text, line });
                code = &code[found.start() + text.len()..];
            }
        }
    });
}

impl<'a> Token<'a> {
    pub fn ends_value(&self) -> bool {
        !matches!(self.kind, Kind::Keyword | Kind::Symbol) || matches!(self.text, ")" | "]" | "}")
    }

    /// What is between the quotes of a one-line string with no escapes.
    pub fn string(&self) -> Option<&'a str> {
        let inner = self
            .text
            .strip_prefix(['"', '\''])?
            .strip_suffix(['"', '\''])?;
        Some(inner).filter(|inner| self.kind == Kind::String && !inner.contains(['\\', '"', '\'']))
    }
}

/// Every word, those in strings and comments included.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character))
        .filter(|word| !word.is_empty())
}

pub fn has_keyword(line: &Line, keyword: &str) -> bool {
    let mut found = false;
    if line.text.contains(keyword) {
        line.pieces(|piece| {
            found |= matches!(piece, Piece::Code(code) if words(code).any(|word| word == keyword))
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percent_sign_after_a_value_is_not_a_node() {
        let script = Script::new("if %A/B.x %b in $C/%D: print(1.5 %c, \\\n\t$\"E\") # $F\nnext");
        let first_line = 0..1;
        let tokens = statements(&script, &[first_line]).concat();
        let paths: Vec<_> = tokens
            .iter()
            .filter(|token| token.kind == Kind::NodePath)
            .map(|token| token.text)
            .collect();
        assert_eq!(paths, ["%A/B", "$C/%D", "$"]);
        assert_eq!(
            tokens.last().map(|token| (token.text, token.line)),
            Some((")", 1))
        );
    }
}
