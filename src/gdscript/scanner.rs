//! Carries open strings and brackets from line to line. A quote or bracket that the user forgot
//! to close ends early, so that the rest of the script stays readable.

use super::line::{Ending, Line, Open, indent_of, width_of};
use super::token::{TokenKind, Tokens, is_in_word, string_end};

/// The state between two lines.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scanner {
    number: usize,
    open: Open,
    /// The depth of the line on which the current statement started.
    statement_depth: usize,
    /// The furthest line that was read to see whether a string ends.
    looked_ahead_to: usize,
}

impl Scanner {
    /// Reads the next line. `below` are the lines after it, which show whether a string ever ends.
    pub fn scan<'a>(&mut self, text: &'a str, below: &[impl AsRef<str>]) -> Line<'a> {
        if self.open.brackets > 0 && !self.is_in_string() && self.starts_anew(text) {
            self.open = Open::default();
        }
        let mut line = Line {
            text,
            number: self.number,
            start: self.open,
            code_end: text.len(),
            ending: Ending::InCode,
        };
        self.number += 1;
        if !line.continues() {
            self.statement_depth = line.depth();
        }

        let mut tokens = line.tokens();
        let mut last_start = 0;
        for token in &mut tokens {
            last_start = token.start;
            if token.kind == TokenKind::Comment {
                line.code_end = token.start;
            } else if token.opens_bracket() {
                self.open.brackets += 1;
            } else if token.closes_bracket() {
                self.open.brackets = self.open.brackets.saturating_sub(1);
            }
        }
        self.open.quote = tokens.open_quote();

        if let Some(quote) = self.open.quote {
            let opened_here = !line.starts_in_string() || last_start > 0;
            if opened_here && !self.is_closed_below(quote, below) {
                line.ending = Ending::MissingQuote;
                // The string has swallowed this line's closing brackets.
                self.open.brackets = line.start.brackets;
                self.open.quote = None;
            } else {
                line.ending = Ending::InString;
            }
        }
        // A comment may stand between a backslash and the line that it continues on.
        if !self.open.backslash || !line.is_comment() {
            self.open.backslash =
                line.ending == Ending::InCode && line.without_comment().ends_with('\\');
        }
        line
    }

    /// True if the next line starts inside a string.
    pub fn is_in_string(&self) -> bool {
        self.open.quote.is_some()
    }

    /// True if an edit of `line`, which has not been scanned yet, could have changed this state.
    pub fn depends_on(&self, line: usize) -> bool {
        self.looked_ahead_to > 0 && self.looked_ahead_to >= line
    }

    /// Whether a string that is open at the end of a line ends in the lines `below`.
    fn is_closed_below(&mut self, quote: &str, below: &[impl AsRef<str>]) -> bool {
        for (offset, text) in below.iter().enumerate() {
            if let Some(end) = string_end(text.as_ref(), quote) {
                self.looked_ahead_to = self.looked_ahead_to.max(self.number + offset);
                return quote.len() > 1 || is_closing_quote(text.as_ref(), end, quote);
            }
        }
        self.looked_ahead_to = usize::MAX;
        false
    }

    /// True for a line that cannot belong inside the open brackets. It starts a statement, and is
    /// not indented as the body of a lambda would be.
    fn starts_anew(&self, text: &str) -> bool {
        if width_of(indent_of(text)) > self.statement_depth {
            return false;
        }
        let mut tokens = Tokens::new(text, 0, None);
        let Some(first) = tokens.next() else {
            return false;
        };
        match first.text {
            "func" => tokens.next().is_some_and(|name| !name.is("(")),
            "static" | "var" | "const" | "signal" | "enum" | "class" => true,
            "return" | "for" | "while" | "elif" | "pass" => true,
            _ => first.kind == TokenKind::Annotation,
        }
    }
}

/// Whether the quote that ends at `end` closes a string from an earlier line.
///
/// After a forgotten quote, the next quote is one that opens another string. That shows on its
/// line: the quotes there pair up among themselves, or a word follows straight after the first.
fn is_closing_quote(text: &str, end: usize, quote: &str) -> bool {
    let mut rest = &text[end..];
    if rest.starts_with(is_in_word) {
        return false;
    }
    // As in `end" + "start`, one line may close a string and open the next.
    if rest.trim_start().starts_with(['+', ',']) && !text[..end - 1].ends_with(['(', '[', ' ']) {
        return true;
    }
    let mut later_quotes = 0;
    while let Some(end) = string_end(rest, quote) {
        later_quotes += 1;
        rest = &rest[end..];
    }
    later_quotes % 2 == 0
}
