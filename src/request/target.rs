//! Decides which lines a request may change.

use std::ops::Range;

use crate::gdscript::Script;
use crate::request::marker::{self, Marker, Mistake, Mode};
use crate::text::document::Document;

pub const MAX_BLOCK_LINES: usize = 3_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// The lines that the answer replaces.
    pub block: Range<usize>,
    /// The request's own marker lines, in order, inside the block or not. They go when the answer lands.
    pub markers: Vec<usize>,
}

impl Target {
    /// `result` is the earlier result that an `#R` would revise.
    pub fn of_marker(
        document: &Document,
        marker: &Marker,
        result: Option<Range<usize>>,
    ) -> Result<Self, Mistake> {
        let own = marker.opener..marker.closer + 1;
        let block = match marker.mode {
            Mode::Insert | Mode::Ask => {
                return Ok(Self {
                    block: own,
                    markers: marker.lines(),
                });
            }
            Mode::Fix if own.len() == 1 => {
                statement_from(&document.script(), own.end).ok_or(Mistake::NoCode)?
            }
            Mode::Fix => own,
            Mode::Refine => result.ok_or(Mistake::NothingToRevise)?,
        };
        Self {
            block,
            markers: marker.lines(),
        }
        .checked(document)
    }

    /// The selected lines, widened to whole statements' lines so that no string or bracket is cut.
    pub fn of_selection(document: &Document, lines: Range<usize>) -> Result<Self, Mistake> {
        let script = document.script();
        let mut written = lines.filter(|line| !script.lines[*line].is_blank());
        let first = written.next().ok_or(Mistake::NoCode)?;
        let block = script.logical_line(first).start
            ..script
                .logical_line(written.next_back().unwrap_or(first))
                .end;
        Self {
            block,
            markers: Vec::new(),
        }
        .checked(document)
    }

    /// The function at the caret, or else its statement.
    pub fn of_caret(document: &Document, line: usize) -> Result<Self, Mistake> {
        let script = &document.script();
        let first = script.logical_line(line).start;
        let statement = || {
            script.lines[first]
                .starts_statement()
                .then(|| statement_from(script, first))
                .flatten()
        };
        let block = script
            .enclosing_function(line)
            .or_else(statement)
            .ok_or(Mistake::NoCode)?;
        Self::of_selection(document, block)
    }

    /// The block's lines without the markers.
    pub fn code_lines(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.block
            .clone()
            .filter(|line| !self.markers.contains(line))
    }

    pub fn code<'a>(&self, script: &Script<'a>) -> Vec<&'a str> {
        self.code_lines()
            .map(|line| script.lines[line].text)
            .collect()
    }

    /// Where progress is drawn.
    pub fn headline(&self) -> usize {
        self.markers.first().copied().unwrap_or(self.block.start)
    }

    pub fn touches(&self, line: usize) -> bool {
        self.block.contains(&line) || self.markers.contains(&line)
    }

    fn checked(self, document: &Document) -> Result<Self, Mistake> {
        let length = self.code_lines().count();
        if length > MAX_BLOCK_LINES {
            return Err(Mistake::LongBlock(length));
        }
        if self
            .code_lines()
            .all(|line| document.lines()[line].trim().is_empty())
        {
            return Err(Mistake::NoCode);
        }
        let nested = self.code_lines().find(|line| holds_marker(document, *line));
        nested.map_or(Ok(self), |line| Err(Mistake::Nested(line + 1)))
    }
}

pub fn holds_marker(document: &Document, line: usize) -> bool {
    marker::is_closed(&document.lines()[line]) && !document.starts_in_string(line)
}

/// The next statement, with the comments and annotations before it and every branch of an `if`.
fn statement_from(script: &Script, from: usize) -> Option<Range<usize>> {
    let start = (from..script.lines.len()).find(|line| !script.lines[*line].is_blank())?;
    let mut first = script.next_statement(start)?;
    while script.lines[first].is_annotation_only() {
        first = script.next_statement(first + 1)?;
    }
    let is_branch = |next: &usize| {
        script.lines[*next].starts_branch()
            && script.lines[*next].depth() == script.lines[first].depth()
    };
    let mut end = script.statement(first).end;
    while let Some(branch) = script.next_statement(end).filter(is_branch) {
        end = script.statement(branch).end;
    }
    Some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::marker::Reading;

    fn block(text: &str) -> Result<Range<usize>, Mistake> {
        let document = Document::new(text);
        let closer = document
            .lines()
            .iter()
            .position(|line| line == "/#")
            .unwrap_or(0);
        let Some(Reading::Closed(marker)) = marker::read(&document, closer) else {
            panic!("no marker in {text}")
        };
        Target::of_marker(&document, &marker, None).map(|target| target.block)
    }

    #[test]
    fn a_one_line_fix_takes_what_is_below() {
        assert_eq!(
            block("#F /#\n\n## Doc\n@rpc(\"any_peer\")\nfunc a():\n\tpass\n\nfunc b(): pass"),
            Ok(2..6)
        );
        assert_eq!(
            block("#F /#\nif a:\n\tb\nelif c:\n\td\nelse:\n\te\nif f: g"),
            Ok(1..7)
        );
        assert_eq!(block("#F /#\n@export var a = [\n1]\nvar b"), Ok(1..3));
        assert_eq!(
            block("#F /#\nfunc a():\n\tprint(1\n\nfunc b(): pass"),
            Ok(1..3)
        );
    }

    #[test]
    fn blocks_that_cannot_be_sent_say_why() {
        assert_eq!(block("#F /#\n\n"), Err(Mistake::NoCode));
        assert_eq!(block("#F\n\t\n/#"), Err(Mistake::NoCode));
        assert_eq!(block("#F\na\n#I b /#\n/#"), Err(Mistake::Nested(3)));
        assert_eq!(block("#R b /#"), Err(Mistake::NothingToRevise));
        assert_eq!(block(&format!("#F\n{}/#", "a\n".repeat(3000))), Ok(0..3002));
        assert_eq!(
            block(&format!("#F\n{}/#", "a\n".repeat(3001))),
            Err(Mistake::LongBlock(3001))
        );
    }

    #[test]
    fn a_selection_never_cuts_a_string() {
        let script = Document::new("a\nb = '''\nc\n'''\n\nd");
        assert_eq!(Target::of_selection(&script, 2..3).unwrap().block, 1..4);
        assert_eq!(Target::of_selection(&script, 3..5).unwrap().block, 1..4);
        assert_eq!(Target::of_caret(&script, 4), Err(Mistake::NoCode));
    }
}
