//! A script as scanned lines, and where its statements start and end.

use std::ops::Range;

use super::{Line, Scanner, Token};

#[derive(Debug)]
pub struct Script<'a> {
    pub lines: Vec<Line<'a>>,
}

impl<'a> Script<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines = text.split('\n');
        Self::from_lines(lines.map(|line| line.strip_suffix('\r').unwrap_or(line)))
    }

    pub fn from_strings(lines: &'a [String]) -> Self {
        Self::from_lines(lines.iter().map(String::as_str))
    }

    pub fn from_lines(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts: Vec<&str> = texts.into_iter().collect();
        let mut scanner = Scanner::default();
        let mut lines = Vec::with_capacity(texts.len());
        for (index, text) in texts.iter().enumerate() {
            lines.push(scanner.scan(text, &texts[index + 1..]));
        }
        Self { lines }
    }

    /// The tokens of `lines`, without comments.
    pub fn tokens(&self, lines: Range<usize>) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        for line in &self.lines[lines] {
            tokens.extend(line.code_tokens());
        }
        tokens
    }

    /// The statement that starts at `first`, with its continuation lines and its indented body.
    pub fn statement(&self, first: usize) -> Range<usize> {
        let depth = self.lines[first].depth();
        let mut end = first + 1;
        for line in &self.lines[first + 1..] {
            let is_in_body = line.depth() > depth;
            if !is_in_body && line.starts_statement() {
                break;
            }
            if (is_in_body || line.continues()) && !line.is_blank() {
                end = line.number + 1;
            }
        }
        first..end
    }

    /// `line`, with the lines that it continues and the lines that continue it.
    pub fn logical_line(&self, line: usize) -> Range<usize> {
        let mut start = line;
        while start > 0 && self.lines[start].continues() {
            start -= 1;
        }
        let mut end = line + 1;
        while self.lines.get(end).is_some_and(Line::continues) {
            end += 1;
        }
        start..end
    }

    /// The first statement that starts at or after `from`.
    pub fn next_statement(&self, from: usize) -> Option<usize> {
        (from..self.lines.len()).find(|line| self.lines[*line].starts_statement())
    }

    /// The last statement that starts above `before`.
    pub fn previous_statement(&self, before: usize) -> Option<usize> {
        self.lines[..before]
            .iter()
            .rposition(Line::starts_statement)
    }

    /// True if the statement that starts at `first` ends in a colon, so that a body must follow.
    pub fn opens_block(&self, first: usize) -> bool {
        let last = self.logical_line(first).end - 1;
        self.lines[last].without_comment().ends_with(':')
    }

    /// The named function that holds `line`, which may be its header, a blank line or a comment.
    pub fn enclosing_function(&self, line: usize) -> Option<Range<usize>> {
        let above = &self.lines[..self.lines.len().min(line + 1)];
        let function = self.statement(above.iter().rposition(Line::starts_function)?);
        if !function.contains(&line) {
            return None;
        }
        Some(function)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statement_starts(text: &str) -> Vec<usize> {
        let lines = Script::new(text).lines;
        let starts = lines.iter().filter(|line| line.starts_statement());
        starts.map(|line| line.number).collect()
    }

    #[test]
    fn every_kind_of_string_may_run_over_lines() {
        let text = "a = \"\"\"(\n#I x\n\"\"\"\nb = r'\\'#' # (\nc = \"é\\\n#\"\nd";
        assert_eq!(statement_starts(text), [0, 3, 4, 6]);
        assert_eq!(
            statement_starts("a = \"one\nfunc two():\n\tpass # x\"\nb"),
            [0, 3]
        );
        assert_eq!(
            statement_starts("a = 'one\ntwo' + 'three\nfour'\nb"),
            [0, 3]
        );
    }

    #[test]
    fn a_forgotten_quote_ends_with_its_line() {
        for later in [
            "pass",
            "print(\"b\")",
            "print(\"\")",
            "c = \"#fff\"",
            "f(\",\")",
        ] {
            let text = format!("func a():\n\tprint(\"a)\nfunc b():\n\t{later}");
            assert_eq!(statement_starts(&text), [0, 1, 2, 3], "{later}");
            assert!(Script::new(&text).lines[1].lacks_closing_quote());
        }
        assert_eq!(statement_starts("a = 'x\nb\nc # It's fine."), [0, 1, 2]);
    }

    #[test]
    fn a_forgotten_bracket_ends_at_the_next_declaration() {
        assert_eq!(
            statement_starts("var a = [1\nvar b\nfunc c(): pass"),
            [0, 1, 2]
        );
        assert_eq!(
            statement_starts("class A:\n\tfunc a():\n\t\tb(\n\tfunc c(): pass"),
            [0, 1, 2, 3]
        );
        assert_eq!(statement_starts("a(\nfunc():\n\tvar b\n)\nc"), [0, 4]);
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

    #[test]
    fn a_keyword_in_an_annotations_string_declares_nothing() {
        let script = Script::new("@export_enum(\"a class b\", \"a func c\")\nvar kind");
        assert!(script.lines[0].is_annotation_only());
        assert!(!script.lines[0].starts_function());
    }
}
