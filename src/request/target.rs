//! Decides which lines a request is about.

use std::ops::Range;

use super::Buffer;
use super::marker::{MAX_BLOCK_LINES, Marker, MarkerError, Mode};
use crate::gdscript::{Line, Role, Script};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// The lines that the answer replaces.
    pub block: Range<usize>,
    /// The request's own marker lines, in order, inside the block or not. They go when it lands.
    pub markers: Vec<usize>,
}

impl Target {
    /// The marker's own lines, and all between them.
    pub fn around(marker: &Marker) -> Self {
        Self {
            block: marker.opener..marker.closer + 1,
            markers: marker.lines(),
        }
    }

    pub fn without_markers(block: Range<usize>) -> Self {
        Self {
            block,
            markers: Vec::new(),
        }
    }

    /// `result` is the earlier result that an `#R` would revise.
    pub fn of_marker(
        buffer: &Buffer,
        marker: &Marker,
        result: Option<Range<usize>>,
    ) -> Result<Self, MarkerError> {
        let mut target = Self::around(marker);
        match marker.mode {
            Mode::Insert | Mode::Ask => return Ok(target),
            Mode::Fix if marker.opener == marker.closer => {
                let below = code_from(&buffer.script(), marker.closer + 1);
                target.block = below.ok_or(MarkerError::NoCode)?;
            }
            Mode::Fix => {}
            Mode::Refine => target.block = result.ok_or(MarkerError::NothingToRevise)?,
        }
        target.checked(buffer)
    }

    /// The selected lines, widened so that no string or bracket is cut.
    pub fn of_selection(buffer: &Buffer, lines: Range<usize>) -> Result<Self, MarkerError> {
        let script = buffer.script();
        let mut written = lines.filter(|line| !script.lines[*line].is_blank());
        let first = written.next().ok_or(MarkerError::NoCode)?;
        let last = written.next_back().unwrap_or(first);
        let block = script.logical_line(first).start..script.logical_line(last).end;
        Self::without_markers(block).checked(buffer)
    }

    /// The function at the caret, or else its statement.
    pub fn of_caret(buffer: &Buffer, line: usize) -> Result<Self, MarkerError> {
        let script = buffer.script();
        let first = script.logical_line(line).start;
        let mut block = function_at(&script, line);
        if block.is_none() && script.lines[first].starts_statement() {
            block = code_from(&script, first);
        }
        Self::without_markers(block.ok_or(MarkerError::NoCode)?).checked(buffer)
    }

    /// The block's lines without the markers.
    pub fn code_lines(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        let lines = self.block.clone();
        lines.filter(|line| !self.markers.contains(line))
    }

    pub fn has_code(&self) -> bool {
        self.code_lines().next().is_some()
    }

    /// The line that stands for the request, as when the user jumps to it.
    pub fn first_line(&self) -> usize {
        self.markers.first().copied().unwrap_or(self.block.start)
    }

    pub fn touches(&self, line: usize) -> bool {
        self.block.contains(&line) || self.markers.contains(&line)
    }

    fn checked(self, buffer: &Buffer) -> Result<Self, MarkerError> {
        let length = self.code_lines().count();
        if length > MAX_BLOCK_LINES {
            return Err(MarkerError::LongBlock(length));
        }
        let lines = buffer.lines();
        if self.code_lines().all(|line| lines[line].trim().is_empty()) {
            return Err(MarkerError::NoCode);
        }
        for line in self.code_lines() {
            if buffer.holds_closed_marker(line) {
                return Err(MarkerError::Nested(line + 1));
            }
        }
        Ok(self)
    }
}

/// The next statement from line `from` on, with the comments and annotations before it and every
/// branch of an `if`. Inside brackets it is the next entry, or the next statement of a lambda.
fn code_from(script: &Script, from: usize) -> Option<Range<usize>> {
    let start = (from..script.lines.len()).find(|line| !script.lines[*line].is_blank())?;
    if script.lines[start].continues() {
        return entry_from(script, start);
    }
    let mut first = script.next_statement(start)?;
    while script.lines[first].is_annotation_only() {
        first = script.next_statement(first + 1)?;
    }
    if script.lines[first].starts_function() {
        return Some(start..function_end(script, first));
    }
    Some(start..script.statement_with_branches(first).end)
}

/// As `code_from`, for a line inside brackets.
fn entry_from(script: &Script, start: usize) -> Option<Range<usize>> {
    // Read by themselves, the lines up to the closing bracket are statements like any others.
    let brackets = script.lines[start].open_brackets();
    let inside = script.lines[start..script.logical_line(start).end]
        .iter()
        .take_while(|line| is_inside_brackets(line, brackets));
    let inside = Script::from_lines(inside.map(|line| line.text));
    let entry = inside.statement_with_branches(inside.next_statement(0)?);
    Some(start..start + entry.end)
}

/// False from the line that starts with the closing one of `brackets` open brackets.
fn is_inside_brackets(line: &Line, brackets: u32) -> bool {
    let closes = line
        .first_token()
        .is_some_and(|token| token.closes_bracket());
    line.open_brackets() > brackets || line.open_brackets() == brackets && !closes
}

fn function_at(script: &Script, line: usize) -> Option<Range<usize>> {
    let header = script.lines[..=line]
        .iter()
        .rposition(Line::starts_function)?;
    let end = function_end(script, header);
    if line >= end {
        return None;
    }
    Some(header..end)
}

/// Where the function at `header` ends: before the next member. Statements that lack their indent
/// still belong to it, since they can stand nowhere else.
fn function_end(script: &Script, header: usize) -> usize {
    let mut end = script.statement(header).end;
    let mut read_to = end;
    while let Some(next) = script.next_statement(read_to) {
        let statement = script.statement(next);
        let has_stray_body = statement.end > script.logical_line(next).end
            && !script.opens_block(next)
            && script.next_statement(next + 1) < Some(statement.end);
        let is_string = script.lines[next].code().starts_with(['"', '\'']);
        match script.role(next) {
            Role::Member => break,
            // A variable is a member, unless more of the function follows it.
            Role::Either | Role::Pattern if !has_stray_body => {}
            _ if is_string => {}
            _ => end = statement.end,
        }
        read_to = statement.end;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::marker::{self, MarkerState};

    /// The block of the marker that closes last.
    fn block(text: &str) -> Result<Range<usize>, MarkerError> {
        let buffer = Buffer::new(text);
        for line in (0..buffer.lines().len())
            .filter(|line| buffer.holds_closed_marker(*line))
            .rev()
        {
            if let Some(MarkerState::Closed(marker)) = marker::read(&buffer, line) {
                return Target::of_marker(&buffer, &marker, None).map(|target| target.block);
            }
        }
        panic!("no marker in {text}")
    }

    fn at_caret(text: &str, line: usize) -> Range<usize> {
        Target::of_caret(&Buffer::new(text), line).unwrap().block
    }

    #[test]
    fn a_one_line_fix_takes_what_is_below() {
        for (text, expected) in [
            (
                "#F /#\n\n## Doc\n@rpc(\"any_peer\")\nfunc a():\n\tpass\n\nfunc b(): pass",
                2..6,
            ),
            ("#F /#\nif a:\n\tb\nelif c:\n\td\nelse:\n\te\nif f: g", 1..7),
            ("#F /#\n@export var a = [\n1]\nvar b", 1..3),
            ("#F /#\n@export_enum(\"a class b\")\nvar a\nvar b", 1..3),
            ("#F /#\nfunc a():\n\tprint(1\n\nfunc b(): pass", 1..3),
        ] {
            assert_eq!(block(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn inside_brackets_it_takes_the_entry_or_statement_below() {
        for (inside, expected) in [
            ("[\n\t#F /#\n\t1,\n\t2,\n]", Ok(2..3)),
            (
                "{\n\t#F /#\n\t# a\n\t\"a\": [\n\t\t1,\n\t],\n\t\"b\": 2,\n}",
                Ok(2..6),
            ),
            (
                "f(func():\n\t#F /#\n\tif a:\n\t\tb\n\telse:\n\t\tc\n\td\n)",
                Ok(2..6),
            ),
            ("f(func():\n\t#F /#\n\tprint(1))", Ok(2..3)),
            ("[\n\t1,\n\t#F /#\n]", Err(MarkerError::NoCode)),
        ] {
            let text = format!("var a = {inside}\nfunc next():\n\tpass");
            assert_eq!(block(&text), expected, "{inside}");
        }
    }

    #[test]
    fn a_broken_function_ends_at_the_next_member() {
        let rest = "\n\nvar b := 1\nfunc c():\n\tprint(\"c\")";
        for body in [
            "\tprint(\"a)\n\tpass",
            "\tprint(1\n\tpass",
            "print(1)\n\tpass",
            "var x\n\tpass",
        ] {
            for caret in 0..3 {
                assert_eq!(
                    at_caret(&format!("func a():\n{body}{rest}"), caret),
                    0..3,
                    "{body}"
                );
            }
        }
    }

    #[test]
    fn blocks_that_cannot_be_sent_say_why() {
        assert_eq!(block("#F /#\n\n"), Err(MarkerError::NoCode));
        assert_eq!(block("#F\n\t\n/#"), Err(MarkerError::NoCode));
        assert_eq!(block("#F\na\n#I b /#\n/#"), Err(MarkerError::Nested(3)));
        assert_eq!(block("#R b /#"), Err(MarkerError::NothingToRevise));
        assert_eq!(block(&format!("#F\n{}/#", "a\n".repeat(3000))), Ok(0..3002));
        assert_eq!(
            block(&format!("#F\n{}/#", "a\n".repeat(3001))),
            Err(MarkerError::LongBlock(3001))
        );
    }

    #[test]
    fn a_selection_never_cuts_a_string() {
        let buffer = Buffer::new("a\nb = '''\nc\n'''\n\nd");
        assert_eq!(Target::of_selection(&buffer, 2..3).unwrap().block, 1..4);
        assert_eq!(Target::of_selection(&buffer, 3..5).unwrap().block, 1..4);
        assert_eq!(Target::of_caret(&buffer, 4), Err(MarkerError::NoCode));
    }
}
