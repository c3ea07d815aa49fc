//! The tokeniser. Everything that reads GDScript reads it through this.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The line in its script, counted from 0.
    pub line: usize,
    /// Where it starts in its line, in bytes.
    pub start: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier. Words that stand for a value, such as `self` and `true`, count as names.
    Name,
    Keyword,
    /// `@export`, without its arguments.
    Annotation,
    Number,
    /// With its quotes. A string that runs over several lines is one token on each.
    String,
    /// `$A/B` or `%A`. In `$"A"` it is the sign alone, and a string follows.
    NodePath,
    /// One character, so `:=` is two symbols.
    Symbol,
    /// From its `#` to the end of the line.
    Comment,
}

/// The tokens of one line.
#[derive(Debug, Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    line: usize,
    position: usize,
    /// The quote that would close the string that is open at `position`.
    open_quote: Option<&'static str>,
    previous: Option<Token<'a>>,
}

impl<'a> Tokens<'a> {
    /// `open_quote` is the quote of a string that an earlier line left open.
    pub(super) fn new(text: &'a str, line: usize, open_quote: Option<&'static str>) -> Self {
        Self {
            text,
            line,
            position: 0,
            open_quote,
            previous: None,
        }
    }

    /// The quote of the string that is open after the tokens read so far.
    pub(super) fn open_quote(&self) -> Option<&'static str> {
        self.open_quote
    }

    /// The kind and length of the token that `rest` starts with.
    fn read(&mut self, rest: &str) -> (TokenKind, usize) {
        if let Some(quote) = self.open_quote {
            return self.read_string(rest, 0, quote);
        }
        match rest.as_bytes() {
            [b'#', ..] => (TokenKind::Comment, rest.len()),
            [b'"' | b'\'', ..] => {
                let quote = opening_quote(rest);
                self.read_string(rest, quote.len(), quote)
            }
            [b'r', b'"' | b'\'', ..] => {
                let quote = opening_quote(&rest[1..]);
                self.read_string(rest, 1 + quote.len(), quote)
            }
            [b'@', ..] => (TokenKind::Annotation, 1 + identifier(&rest[1..]).len()),
            [b'$', ..] => (TokenKind::NodePath, node_path_length(rest)),
            [b'%', next, ..] if *next != b' ' && !self.follows_value() => {
                (TokenKind::NodePath, node_path_length(rest))
            }
            [b'0'..=b'9', ..] => {
                let end = rest.find(|character| !is_in_word(character) && character != '.');
                (TokenKind::Number, end.unwrap_or(rest.len()))
            }
            _ => self.read_word_or_symbol(rest),
        }
    }

    /// Reads a string whose content starts at `from`, up to its closing quote or the line's end.
    fn read_string(&mut self, rest: &str, from: usize, quote: &'static str) -> (TokenKind, usize) {
        match string_end(&rest[from..], quote) {
            Some(end) => {
                self.open_quote = None;
                (TokenKind::String, from + end)
            }
            None => {
                self.open_quote = Some(quote);
                (TokenKind::String, rest.len())
            }
        }
    }

    fn read_word_or_symbol(&self, rest: &str) -> (TokenKind, usize) {
        let word = identifier(rest);
        if word.is_empty() {
            return (TokenKind::Symbol, rest.ceil_char_boundary(1));
        }
        // `text.match(pattern)` is a method.
        let follows_dot = self.previous.is_some_and(|token| token.text == ".");
        if is_keyword(word) && !follows_dot {
            (TokenKind::Keyword, word.len())
        } else {
            (TokenKind::Name, word.len())
        }
    }

    /// After a value, `%` is the remainder and not a unique node.
    fn follows_value(&self) -> bool {
        self.previous.is_some_and(|token| token.ends_value())
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let mut rest = &self.text[self.position..];
        if self.open_quote.is_none() {
            rest = rest.trim_start_matches(is_gap);
        }
        if rest.is_empty() {
            return None;
        }
        let start = self.text.len() - rest.len();
        let (kind, length) = self.read(rest);
        self.position = start + length;
        self.previous = Some(Token {
            kind,
            text: &rest[..length],
            line: self.line,
            start,
        });
        self.previous
    }
}

impl<'a> Token<'a> {
    /// Where it ends in its line, in bytes.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// True for this keyword or symbol, and never for the same text in a string or after a dot.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && matches!(self.kind, TokenKind::Keyword | TokenKind::Symbol)
    }

    pub fn opens_bracket(&self) -> bool {
        self.kind == TokenKind::Symbol && matches!(self.text, "(" | "[" | "{")
    }

    pub fn closes_bracket(&self) -> bool {
        self.kind == TokenKind::Symbol && matches!(self.text, ")" | "]" | "}")
    }

    /// True if an expression can end with this token.
    pub fn ends_value(&self) -> bool {
        match self.kind {
            TokenKind::Name | TokenKind::Number | TokenKind::String | TokenKind::NodePath => true,
            TokenKind::Symbol => self.closes_bracket(),
            TokenKind::Keyword | TokenKind::Annotation | TokenKind::Comment => false,
        }
    }

    /// What is between the quotes of a one-line string that has no escapes.
    pub fn string_value(&self) -> Option<&'a str> {
        if self.kind != TokenKind::String {
            return None;
        }
        let quoted = self.text.strip_prefix('r').unwrap_or(self.text);
        let value = quoted
            .strip_prefix(['"', '\''])?
            .strip_suffix(['"', '\''])?;
        if value.contains(['\\', '"', '\'']) {
            return None;
        }
        Some(value)
    }
}

/// The identifier that `text` starts with, which may be empty.
pub fn identifier(text: &str) -> &str {
    let end = text.find(|character| !is_in_word(character));
    &text[..end.unwrap_or(text.len())]
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The words of text that is not code, such as a prompt, a path or the inside of a string.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character))
        .filter(|word| !word.is_empty())
}

/// The offset just past the `quote` that closes a string, in text that starts inside that string.
pub(super) fn string_end(text: &str, quote: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let first = quote.as_bytes()[0];
    let mut position = 0;
    while position < bytes.len() {
        if bytes[position] == b'\\' {
            // A backslash hides the next quote in raw strings too.
            position += 2;
        } else if bytes[position] == first && bytes[position..].starts_with(quote.as_bytes()) {
            return Some(position + quote.len());
        } else {
            position += 1;
        }
    }
    None
}

/// What separates tokens: white space, a backslash that continues the line, and a byte order mark.
fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\\' | '\u{feff}')
}

fn opening_quote(text: &str) -> &'static str {
    match text.as_bytes() {
        [b'"', b'"', b'"', ..] => "\"\"\"",
        [b'\'', b'\'', b'\'', ..] => "'''",
        [b'"', ..] => "\"",
        _ => "'",
    }
}

/// The length of the path that follows the `$` or `%` at the start of `text`, with that sign.
fn node_path_length(text: &str) -> usize {
    let mut length = 1;
    loop {
        let rest = &text[length..];
        let step = rest.strip_prefix('/').unwrap_or(rest);
        if length > 1 && step.len() == rest.len() {
            return length;
        }
        let step = step.strip_prefix('%').unwrap_or(step);
        let name = identifier(step);
        if name.is_empty() {
            return length;
        }
        length = text.len() - step.len() + name.len();
    }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "as"
            | "await"
            | "break"
            | "class"
            | "class_name"
            | "const"
            | "continue"
            | "elif"
            | "else"
            | "enum"
            | "extends"
            | "for"
            | "func"
            | "if"
            | "in"
            | "is"
            | "match"
            | "not"
            | "or"
            | "pass"
            | "return"
            | "signal"
            | "static"
            | "var"
            | "when"
            | "while"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_kind(line: &str, kind: TokenKind) -> Vec<&str> {
        Tokens::new(line, 0, None)
            .filter(|token| token.kind == kind)
            .map(|token| token.text)
            .collect()
    }

    #[test]
    fn a_percent_sign_after_a_value_is_not_a_node() {
        let line = r#"if %A/B.x %b in $C/%D: print(1.5 %c, $"E", $/root/F / 2) # $G"#;
        assert_eq!(
            of_kind(line, TokenKind::NodePath),
            ["%A/B", "$C/%D", "$", "$/root/F"]
        );
    }

    #[test]
    fn a_keyword_is_a_whole_word_outside_strings() {
        let line = r#"@export_enum("a class b") var enum_index = name.match("if")"#;
        assert_eq!(of_kind(line, TokenKind::Keyword), ["var"]);
        assert_eq!(of_kind(line, TokenKind::Annotation), ["@export_enum"]);
    }

    #[test]
    fn strings_hide_comments() {
        let line = r##"a = r'\'#' + """é"#""" # "b""##;
        assert_eq!(
            of_kind(line, TokenKind::String),
            [r"r'\'#'", r##""""é"#""""##]
        );
        assert_eq!(of_kind(line, TokenKind::Comment), [r#"# "b""#]);
    }
}
