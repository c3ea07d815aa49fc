//! Applies an answer's `find` and `replace` edits to the block.
//!
//! Models are exact about code and careless about the white space around it. So an edit is found by
//! its code, and the lines that it does not name keep their depth.

use std::ops::Range;

use super::EditError;
use super::answer::Replacement;
use crate::gdscript::{IndentScale, IndentStyle, Role, Script, indent_of, width_of};

/// Bytes of the block, and the text that takes their place.
struct Splice {
    range: Range<usize>,
    text: String,
}

/// A text, split into the white space before its code, that code, and the white space after it.
struct Padded<'a> {
    before: &'a str,
    code: &'a str,
    after: &'a str,
}

/// The block's text after `edits`.
pub fn apply(edits: &[Replacement], block: &str, style: IndentStyle) -> Result<String, EditError> {
    // With a line end after every line, the last one is no special case.
    let block = format!("{block}\n");
    let script = Script::new(&block);
    let mut splices = Vec::new();
    for edit in edits {
        let find = edit.find.replace('\r', "");
        let replace = edit.replace.replace('\r', "");
        splices.push((splice(&block, &script, &find, &replace, style)?, find));
    }
    splices.sort_by_key(|(splice, _)| splice.range.start);

    let mut result = String::new();
    let mut copied = 0;
    for (splice, find) in splices {
        if splice.range.start < copied {
            return Err(EditError::Overlap(find));
        }
        result += &block[copied..splice.range.start];
        result += &splice.text;
        copied = splice.range.end;
    }
    Ok(result + &block[copied..])
}

fn splice(
    block: &str,
    script: &Script,
    find: &str,
    replace: &str,
    style: IndentStyle,
) -> Result<Splice, EditError> {
    let exact = locate_exactly(block, find)?;
    let find_parts = Padded::new(find);
    let replace_parts = Padded::new(replace);
    let code = match &exact {
        Some(exact) => exact.start + find_parts.before.len()..exact.end - find_parts.after.len(),
        None => locate_loosely(block, find)?,
    };

    // White space is the whole point of an edit that has nothing else, or that is inside a string.
    let first_line = &script.lines[block[..code.start].matches('\n').count()];
    if let Some(range) = exact.clone()
        && (code.is_empty() || first_line.starts_in_string())
    {
        let text = replace.to_owned();
        return Ok(Splice { range, text });
    }

    let line_start = block[..code.start].rfind('\n').map_or(0, |end| end + 1);
    let line_end = code.end + block[code.end..].find('\n').unwrap_or(0);
    let starts_line = block[line_start..code.start].trim().is_empty();
    let ends_line = block[code.end..line_end].trim().is_empty();
    if starts_line && ends_line && replace_parts.code.is_empty() {
        let mut range = line_start..line_end + 1;
        range.end += blank_lines_length(&block[range.end..], find_parts.blank_lines_after());
        if range.end == line_end + 1 {
            range.start -= blank_lines_length_before(&block[..line_start], &find_parts);
        }
        let text = String::new();
        return Ok(Splice { range, text });
    }

    let depths = Depths::new(first_line.depth(), &block[code.clone()], &find_parts);
    let mut range = code.clone();
    let mut text = depths.indent_later_lines(&replace_parts, starts_line, style);
    if starts_line {
        range.start = line_start;
        let blank_lines = replace_parts
            .line_ends_before()
            .saturating_sub(find_parts.line_ends_before());
        let mut depth = depths.of_first_line(&find_parts, &replace_parts, style);
        if depth == first_line.depth() {
            depth = depth.min(depth_of_later_line(&block[code], &replace_parts));
        }
        text = "\n".repeat(blank_lines) + &style.indent(depth) + &text;
    } else if let Some(exact) = &exact {
        range.start = exact.start;
        text.insert_str(0, replace_parts.before);
    }
    if ends_line {
        text += &"\n".repeat(
            replace_parts
                .blank_lines_after()
                .saturating_sub(find_parts.blank_lines_after()),
        );
    } else if let Some(exact) = &exact {
        range.end = exact.end;
        text += replace_parts.after;
    }
    Ok(Splice { range, text })
}

/// `None` if `find` is not in the block just as it is written.
fn locate_exactly(block: &str, find: &str) -> Result<Option<Range<usize>>, EditError> {
    if find.is_empty() {
        return Err(EditError::NotFound(String::new()));
    }
    let Some(start) = block.find(find) else {
        return Ok(None);
    };
    if block.rfind(find) != Some(start) {
        return Err(EditError::Ambiguous(find.to_owned()));
    }
    Ok(Some(start..start + find.len()))
}

/// Where the code of `find` is, ignoring blank lines and the white space at both ends of each line.
fn locate_loosely(block: &str, find: &str) -> Result<Range<usize>, EditError> {
    let wanted: Vec<&str> = find
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let mut squeezed = String::new();
    // For each byte of `squeezed`, its place in the block.
    let mut places = Vec::new();
    let mut line_start = 0;
    for line in block.split_inclusive('\n') {
        let code = line.trim();
        if !code.is_empty() {
            let start = line_start + line.len() - line.trim_start().len();
            squeezed += code;
            squeezed.push('\n');
            places.extend(start..=start + code.len());
        }
        line_start += line.len();
    }
    match locate_exactly(&squeezed, &wanted.join("\n")) {
        Ok(Some(found)) => Ok(places[found.start]..places[found.end - 1] + 1),
        Err(EditError::Ambiguous(_)) => Err(EditError::Ambiguous(find.to_owned())),
        _ => Err(EditError::NotFound(find.to_owned())),
    }
}

/// The length of the blank lines that `text` starts with, taking no more than `most` of them.
fn blank_lines_length(text: &str, most: usize) -> usize {
    let lines = text.split_inclusive('\n').take(most);
    lines
        .take_while(|line| line.trim().is_empty())
        .map(str::len)
        .sum()
}

/// The length of the blank lines at the end of `text` that `find` names before its code.
fn blank_lines_length_before(text: &str, find: &Padded) -> usize {
    let lines = text
        .split_inclusive('\n')
        .rev()
        .take(find.line_ends_before().saturating_sub(1));
    lines
        .take_while(|line| line.trim().is_empty())
        .map(str::len)
        .sum()
}

impl<'a> Padded<'a> {
    fn new(text: &'a str) -> Self {
        let (before, rest) = text.split_at(text.len() - text.trim_start().len());
        let (code, after) = rest.split_at(rest.trim_end().len());
        Self {
            before,
            code,
            after,
        }
    }

    fn line_ends_before(&self) -> usize {
        self.before.matches('\n').count()
    }

    /// The first line end after the code only ends its line.
    fn blank_lines_after(&self) -> usize {
        self.after.matches('\n').count().saturating_sub(1)
    }

    /// The indent of the first line of code.
    fn indent(&self) -> &'a str {
        indent_of(self.before.rsplit('\n').next().unwrap_or_default())
    }
}

/// Relates the depths that an edit writes to the depths in the block.
struct Depths {
    /// The depth of the block's line on which the edit starts.
    line: usize,
    /// A line of `find` that shows how the model counts: its depth there, and in the block.
    sample: Option<(usize, usize)>,
}

impl Depths {
    /// `found` is the block's text that the code of `find` stands for.
    fn new(line: usize, found: &str, find: &Padded) -> Self {
        let mut sample = second_line_depth(find.code).zip(second_line_depth(found));
        if sample.is_none() && !find.indent().is_empty() && find.indent() != " " {
            sample = Some((width_of(find.indent()), line));
        }
        Self { line, sample }
    }

    fn of_first_line(&self, find: &Padded, replace: &Padded, style: IndentStyle) -> usize {
        let found = width_of(find.indent());
        let wanted = width_of(replace.indent());
        let is_reindented = find.code == replace.code;
        if wanted == found || replace.code.is_empty() {
            return self.line;
        }
        if wanted == 0 && !is_reindented && Script::new(replace.code).role(0) != Role::Member {
            // The model left the indent out. Only a member can have been meant for column 0.
            return self.line;
        }
        if found == 0 && !is_reindented {
            // The model wrote the whole indent, though `find` starts after it.
            return in_style(wanted, replace.indent(), style);
        }
        (self.line + in_style(wanted, replace.indent(), style)).saturating_sub(in_style(
            found,
            find.indent(),
            style,
        ))
    }

    /// The code of `replace`, with every line after the first at its depth in the block.
    fn indent_later_lines(
        &self,
        replace: &Padded,
        starts_line: bool,
        style: IndentStyle,
    ) -> String {
        let code = Script::new(replace.code);
        let mut text = code.lines[0].text.to_owned();
        let is_relative =
            replace.indent().is_empty() && self.counts_from_zero(&code, starts_line, style);
        let scale = IndentScale {
            origin: 0,
            ..IndentScale::guess(&code, style)
        };
        for line in &code.lines[1..] {
            text.push('\n');
            if line.starts_in_string() {
                text += line.text;
            } else if !line.is_blank() {
                let written = in_style(line.depth(), line.indent(), style);
                let depth = match self.sample {
                    _ if is_relative => scale.convert(line.depth(), self.line, style),
                    Some((in_find, in_block)) if in_find != in_block => {
                        (written + in_block).saturating_sub(in_style(in_find, line.indent(), style))
                    }
                    _ => written,
                };
                text += &style.indent(depth);
                text += line.text.trim_start_matches([' ', '\t']);
            }
        }
        text
    }

    /// True if the later lines are indented as if the first stood at column 0.
    fn counts_from_zero(&self, code: &Script, starts_line: bool, style: IndentStyle) -> bool {
        if self.line == 0 || !starts_line && self.sample.is_some() {
            return false;
        }
        for line in code.lines[1..]
            .iter()
            .filter(|line| !line.starts_in_string())
        {
            if line.depth() == 0 && !line.code().is_empty() {
                return !line.starts_statement() || code.role(line.number) != Role::Member;
            }
        }
        let body = code.next_statement(1).map(|line| &code.lines[line]);
        code.opens_block(0)
            && body.is_some_and(|body| in_style(body.depth(), body.indent(), style) <= self.line)
    }
}

/// The depth of the later line of `found` that `replace` starts with, if there is one. An edit that
/// deletes the end of a body often takes in the next line, which must not move into that body.
fn depth_of_later_line(found: &str, replace: &Padded) -> usize {
    let first = replace.code.lines().next().unwrap_or_default().trim_end();
    let mut same = found
        .lines()
        .enumerate()
        .filter(|(_, line)| line.trim() == first);
    match same.next() {
        Some((number, line)) if number > 0 => width_of(indent_of(line)),
        _ => usize::MAX,
    }
}

fn second_line_depth(text: &str) -> Option<usize> {
    let second = text.lines().skip(1).find(|line| !line.trim().is_empty())?;
    Some(width_of(indent_of(second)))
}

/// `depth` in the script's style, for a line that the model indented with `indent`.
fn in_style(depth: usize, indent: &str, style: IndentStyle) -> usize {
    if indent.contains('\t') {
        return depth * style.step() / IndentStyle::Tabs.step();
    }
    depth
}
