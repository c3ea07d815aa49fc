//! Tells code from strings and comments, and finds where statements start and end.

use std::ops::Range;

/// A script's lines, counted from 0 as in the editor's buffer.
#[derive(Debug)]
pub struct Script<'a> {
    pub lines: Vec<Line<'a>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// What is still open where the line starts.
    start: Scanner,
}

/// A stretch of one line. A string piece includes its quotes, a comment its `#`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Code(&'a str),
    String(&'a str),
    Comment(&'a str),
}

/// What earlier lines left open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Scanner {
    /// Godot lets every kind of string run over line ends.
    quote: Option<&'static str>,
    brackets: u32,
    backslash: bool,
}

impl<'a> Script<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::from_lines(
            text.split('\n')
                .map(|line| line.strip_suffix('\r').unwrap_or(line)),
        )
    }

    pub fn from_lines(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut scanner = Scanner::default();
        let scan = |text: &'a str| {
            // A bracket that was left open ends with its function, so that the rest of the script stays readable.
            if !scanner.in_string()
                && (text.starts_with("func ") || text.starts_with("static func "))
            {
                scanner = Scanner::default();
            }
            let line = Line {
                text,
                start: scanner,
            };
            scanner.line(text, |_| {});
            line
        };
        Self {
            lines: lines.into_iter().map(scan).collect(),
        }
    }

    /// The statement that starts at `first`, with its continuation lines and its indented body.
    pub fn statement(&self, first: usize) -> Range<usize> {
        let depth = self.lines[first].depth();
        let mut end = first + 1;
        for (index, line) in self.lines.iter().enumerate().skip(end) {
            if line.starts_statement() && line.depth() <= depth {
                break;
            }
            let in_body = line.depth() > depth;
            if !line.is_blank() && (in_body || line.continues()) {
                end = index + 1;
            }
        }
        first..end
    }

    /// `line` with the lines that it continues and that continue it.
    pub fn logical_line(&self, line: usize) -> Range<usize> {
        let is_fresh = |index: &usize| !self.lines[*index].continues();
        (0..=line).rev().find(is_fresh).unwrap_or(0)
            ..(line + 1..self.lines.len())
                .find(is_fresh)
                .unwrap_or(self.lines.len())
    }

    /// The first statement that starts at or after `from`.
    pub fn next_statement(&self, from: usize) -> Option<usize> {
        (from..self.lines.len()).find(|line| self.lines[*line].starts_statement())
    }

    /// True if the statement that starts at `first` ends in a colon, so that an indented body must follow.
    pub fn opens_block(&self, first: usize) -> bool {
        self.lines[self.logical_line(first).end - 1]
            .without_comment()
            .ends_with(':')
    }

    /// The named function that holds `line`, which may be its header, a blank line or a comment in its body.
    pub fn enclosing_function(&self, line: usize) -> Option<Range<usize>> {
        let is_function = |index: &usize| self.lines[*index].starts_function();
        let first = (0..=line.min(self.lines.len().checked_sub(1)?))
            .rev()
            .find(is_function)?;
        Some(self.statement(first)).filter(|function| function.contains(&line))
    }
}

impl<'a> Line<'a> {
    pub fn starts_in_string(&self) -> bool {
        self.start.in_string()
    }

    pub fn ends_in_string(&self) -> bool {
        let mut scanner = self.start;
        scanner.line(self.text, |_| {});
        scanner.in_string()
    }

    /// True inside an earlier line's string or brackets, or after its backslash.
    pub fn continues(&self) -> bool {
        self.start != Scanner::default()
    }

    /// False for blank lines, comments, continuation lines and a block's closer.
    pub fn starts_statement(&self) -> bool {
        let text = self.text.trim_start();
        !self.continues() && !text.is_empty() && !text.starts_with(['#', '/'])
    }

    pub fn starts_function(&self) -> bool {
        let is_prefix = |word: &&str| word.starts_with('@') || *word == "static";
        let annotated = self.text.trim_start().starts_with('@');
        let mut words = self
            .text
            .split_whitespace()
            .skip_while(|word| is_prefix(word) || annotated && *word != "func");
        self.starts_statement()
            && words.next() == Some("func")
            && words.next().is_some_and(|name| !name.starts_with('('))
    }

    pub fn starts_branch(&self) -> bool {
        self.starts_statement() && matches!(self.first_word(), "elif" | "else")
    }

    /// True for a line such as `@rpc("any_peer")`, which belongs to the statement below it.
    pub fn is_annotation_only(&self) -> bool {
        let declares = |word| {
            matches!(
                word,
                "var" | "func" | "const" | "signal" | "class" | "class_name" | "extends"
            )
        };
        self.text.trim_start().starts_with('@')
            && !self.without_comment().split_whitespace().any(declares)
    }

    /// An empty line inside a string is part of that string, and not blank.
    pub fn is_blank(&self) -> bool {
        !self.starts_in_string() && self.text.trim().is_empty()
    }

    pub fn first_word(&self) -> &'a str {
        identifier(self.text.trim_start())
    }

    pub fn indent(&self) -> &'a str {
        indent_of(self.text)
    }

    pub fn depth(&self) -> usize {
        width_of(self.indent())
    }

    pub fn pieces(&self, visit: impl FnMut(Piece<'a>)) {
        self.start.clone().line(self.text, visit);
    }

    /// The line without its comment and trailing white space.
    pub fn without_comment(&self) -> &'a str {
        let mut end = self.text.len();
        self.pieces(|piece| {
            if let Piece::Comment(comment) = piece {
                end -= comment.len();
            }
        });
        self.text[..end].trim_end()
    }
}

impl Scanner {
    pub fn in_string(&self) -> bool {
        self.quote.is_some()
    }

    /// Reads one line, without its line end, and hands out its pieces in order.
    pub fn line<'a>(&mut self, text: &'a str, mut visit: impl FnMut(Piece<'a>)) {
        let bytes = text.as_bytes();
        let (mut start, mut at) = (0, 0);
        while at < bytes.len() {
            match (self.quote, bytes[at]) {
                // A backslash hides the next quote in raw strings too.
                (Some(_), b'\\') => at += 2,
                (Some(quote), b'"' | b'\'') if bytes[at..].starts_with(quote.as_bytes()) => {
                    at += quote.len();
                    visit(Piece::String(&text[start..at]));
                    (self.quote, start) = (None, at);
                }
                (None, b'"' | b'\'') => {
                    visit(Piece::Code(&text[start..at]));
                    let quotes = ["\"\"\"", "'''", "\"", "'"];
                    self.quote = quotes
                        .into_iter()
                        .find(|quote| bytes[at..].starts_with(quote.as_bytes()));
                    start = at;
                    at += self.quote.map_or(1, str::len);
                }
                (None, b'#') => {
                    visit(Piece::Code(&text[start..at]));
                    visit(Piece::Comment(&text[at..]));
                    self.backslash &= text[..at].trim().is_empty();
                    return;
                }
                (None, byte) => {
                    match byte {
                        b'(' | b'[' | b'{' => self.brackets += 1,
                        b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
                        _ => {}
                    }
                    at += 1;
                }
                (Some(_), _) => at += 1,
            }
        }
        let rest = &text[start..];
        self.backslash = !self.in_string() && rest.trim_end().ends_with('\\');
        visit(if self.in_string() {
            Piece::String(rest)
        } else {
            Piece::Code(rest)
        });
    }
}

/// The identifier that `text` starts with, or nothing.
pub fn identifier(text: &str) -> &str {
    &text[..text
        .find(|character| !is_in_word(character))
        .unwrap_or(text.len())]
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_string_hides_comments_and_brackets() {
        let script = Script::new("a = \"\"\"(\n#I x\n\"\"\"\nb = r'\\'#' # (\nc = \"é\\\n#\"\nd");
        let in_string: Vec<_> = script.lines.iter().map(Line::starts_in_string).collect();
        assert_eq!(in_string, [false, true, true, false, false, true, false]);
        assert_eq!(script.lines[3].without_comment(), "b = r'\\'#'");
        assert!(script.lines[6].starts_statement());
    }

    #[test]
    fn a_function_ends_at_its_last_indented_line() {
        let script = Script::new(
            "@rpc(\"a\", \"b\") func a(\nx):\n\tif x:\n# note\n\t\tpass\n\t#I\n\n# b\nfunc b(): pass",
        );
        assert_eq!(script.enclosing_function(5), Some(0..6));
        assert_eq!(script.enclosing_function(7), None);
        assert_eq!(script.statement(2), 2..5);
        assert_eq!(script.enclosing_function(8), Some(8..9));
    }
}
