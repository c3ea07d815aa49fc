//! One line of a script, with what the lines above it left open.

use super::token::{Token, TokenKind, Tokens, identifier};

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Counted from 0, as in the editor's buffer.
    pub number: usize,
    pub(super) start: Open,
    /// Where the comment starts, or the line's length if it has none.
    pub(super) code_end: usize,
    pub(super) ending: Ending,
}

/// What is still open where a line starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Open {
    /// Godot lets every kind of string run over line ends.
    pub quote: Option<&'static str>,
    pub brackets: u32,
    pub backslash: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    InCode,
    InString,
    /// In a string that nothing closes. The next line is read as code.
    MissingQuote,
}

impl<'a> Line<'a> {
    /// Every token, the comment included.
    pub fn tokens(&self) -> Tokens<'a> {
        Tokens::new(self.text, self.number, self.start.quote)
    }

    /// Every token but the comment.
    pub fn code_tokens(&self) -> Tokens<'a> {
        Tokens::new(&self.text[..self.code_end], self.number, self.start.quote)
    }

    pub fn first_token(&self) -> Option<Token<'a>> {
        self.code_tokens().next()
    }

    /// The text of the first token, or nothing.
    pub fn first_word(&self) -> &'a str {
        self.first_token().map_or("", |token| token.text)
    }

    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.text.contains(keyword) && self.code_tokens().any(|token| token.is(keyword))
    }

    /// The line without its comment and trailing white space.
    pub fn without_comment(&self) -> &'a str {
        self.text[..self.code_end].trim_end()
    }

    /// The line without its indent, comment and trailing white space.
    pub fn code(&self) -> &'a str {
        self.without_comment().trim_start()
    }

    /// The comment from its `#` on, whether it stands alone or follows code.
    pub fn comment(&self) -> Option<&'a str> {
        if self.code_end == self.text.len() {
            return None;
        }
        Some(self.text[self.code_end..].trim_end())
    }

    /// True if the line holds a comment and nothing else.
    pub fn is_comment(&self) -> bool {
        self.comment().is_some() && self.first_token().is_none()
    }

    pub fn is_doc_comment(&self) -> bool {
        self.is_comment() && self.text.trim_start().starts_with("##")
    }

    pub fn starts_region(&self) -> bool {
        self.is_comment_tagged("region")
    }

    pub fn ends_region(&self) -> bool {
        self.is_comment_tagged("endregion")
    }

    fn is_comment_tagged(&self, tag: &str) -> bool {
        let comment = self.comment().unwrap_or("#");
        identifier(&comment[1..]) == tag && self.is_comment()
    }

    /// An empty line inside a string is part of that string, and not blank.
    pub fn is_blank(&self) -> bool {
        !self.starts_in_string() && self.text.trim().is_empty()
    }

    pub fn starts_in_string(&self) -> bool {
        self.start.quote.is_some()
    }

    /// True if a string goes on in the next line.
    pub fn ends_in_string(&self) -> bool {
        self.ending == Ending::InString
    }

    /// True if a string opens on this line and nothing closes it.
    pub fn lacks_closing_quote(&self) -> bool {
        self.ending == Ending::MissingQuote
    }

    /// True inside an earlier line's string or brackets, or after its backslash.
    pub fn continues(&self) -> bool {
        self.start != Open::default()
    }

    /// How many brackets are open where the line starts.
    pub fn open_brackets(&self) -> u32 {
        self.start.brackets
    }

    /// False for blank lines, comments, continuation lines and a marker's closer.
    pub fn starts_statement(&self) -> bool {
        let code = self.code().trim_start_matches('\u{feff}');
        !self.continues() && !code.is_empty() && !code.starts_with('/')
    }

    /// True for the header of a named function, with any annotations before it.
    pub fn starts_function(&self) -> bool {
        if !self.starts_statement() || !self.text.contains("func") {
            return false;
        }
        let tokens: Vec<Token> = self.code_tokens().collect();
        let mut rest = without_annotations(&tokens);
        if rest.first().is_some_and(|token| token.is("static")) {
            rest = &rest[1..];
        }
        matches!(rest, [keyword, name, ..] if keyword.is("func") && !name.is("("))
    }

    pub fn starts_branch(&self) -> bool {
        self.starts_statement() && matches!(self.first_word(), "elif" | "else")
    }

    /// True for a statement after which nothing in its body can run.
    pub fn is_jump(&self) -> bool {
        matches!(self.first_word(), "return" | "break" | "continue")
    }

    /// True for a line such as `@rpc("any_peer")`, which holds annotations and nothing else.
    pub fn is_annotation_only(&self) -> bool {
        if !self.starts_statement() || !self.code().starts_with('@') {
            return false;
        }
        let tokens: Vec<Token> = self.code_tokens().collect();
        without_annotations(&tokens).is_empty()
    }

    pub fn indent(&self) -> &'a str {
        indent_of(self.text)
    }

    /// The indent's width, with a tab as four columns.
    pub fn depth(&self) -> usize {
        width_of(self.indent())
    }
}

/// The tokens after the leading annotations and their arguments.
pub fn without_annotations<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut brackets = 0_usize;
    let mut follows_annotation = false;
    for (index, token) in tokens.iter().enumerate() {
        let is_annotation = token.kind == TokenKind::Annotation;
        if token.opens_bracket() && (follows_annotation || brackets > 0) {
            brackets += 1;
        } else if token.closes_bracket() && brackets > 0 {
            brackets -= 1;
        } else if brackets == 0 && !is_annotation {
            return &tokens[index..];
        }
        follows_annotation = is_annotation;
    }
    &[]
}

pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// An indent's width, with a tab as four columns.
pub fn width_of(indent: &str) -> usize {
    indent
        .bytes()
        .map(|byte| if byte == b'\t' { 4 } else { 1 })
        .sum()
}
