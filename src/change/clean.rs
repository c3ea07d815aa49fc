//! Takes out of a model's code what is not code.

use std::collections::HashSet;

use super::EditError;
use crate::gdscript::{Line, Script};
use crate::prompt::message::TAGS;
use crate::request::{is_closed_marker, opens_marker};

pub const MAX_ANSWER_LINES: usize = 10_000;

/// The lines of `code` without fences, repeated markers and tags, and the blank lines around it.
///
/// `original` is the block that the model was shown, and `prompt` what it was asked.
pub fn clean(code: &str, original: &[String], prompt: &str) -> Result<Vec<String>, EditError> {
    if code.contains('\0') {
        return Err(EditError::Nul);
    }
    if code.lines().nth(MAX_ANSWER_LINES).is_some() {
        return Err(EditError::TooLong);
    }
    // The editor's buffer cannot hold a carriage return.
    let code = code.trim_start_matches('\u{feff}').replace('\r', "");
    let mut own = HashSet::new();
    for line in Script::from_strings(original).lines {
        if !line.starts_in_string() {
            own.insert(line.text.trim());
        }
    }
    let mut lines = Vec::new();
    for line in Script::new(&code).lines {
        let is_own = own.contains(line.text.trim());
        if line.lacks_closing_quote() && !is_own {
            return Err(EditError::OpenString);
        }
        if is_own || !is_wrapping(&line, prompt) {
            lines.push(line.text.to_owned());
        }
    }
    Ok(without_outer_blanks(&lines).to_vec())
}

pub fn without_outer_blanks(lines: &[String]) -> &[String] {
    &lines[written_range(lines)]
}

/// The lines that are not blank, without their indents.
pub fn written_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let lines = lines.map(str::trim).filter(|line| !line.is_empty());
    lines.map(str::to_owned).collect()
}

/// From the first line that is not blank to the last. It is empty, at the end, if all are blank.
pub fn written_range(lines: &[String]) -> std::ops::Range<usize> {
    let start = lines.iter().position(|line| !line.trim().is_empty());
    let last = lines.iter().rposition(|line| !line.trim().is_empty());
    start.unwrap_or(lines.len())..last.map_or(lines.len(), |last| last + 1)
}

fn is_wrapping(line: &Line, prompt: &str) -> bool {
    if line.starts_in_string() {
        return false;
    }
    let text = line.text.trim();
    text.starts_with("```")
        || TAGS.contains(&text)
        || is_closed_marker(line)
        || opens_marker(line, prompt)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(code: &str) -> Result<String, EditError> {
        Ok(clean(code, &[], "tidy")?.join("\n"))
    }

    #[test]
    fn wrapping_is_removed_but_not_from_strings() {
        let wrapped = "\r\n```gdscript\r\n#F tidy\r\n<block>\r\na\r\n/#\r\n```\r\n";
        assert_eq!(cleaned(wrapped).unwrap(), "a");
        let string = "s = \"\"\"\n```\n  #I x /#\n\n\"\"\"";
        assert_eq!(cleaned(&format!("```\n{string}\n```")).unwrap(), string);
        assert_eq!(cleaned("```\n#I tidy /#\n```").unwrap(), "");
    }

    #[test]
    fn what_no_buffer_can_take_is_refused() {
        assert_eq!(cleaned("s = '''a"), Err(EditError::OpenString));
        assert_eq!(cleaned("a\0"), Err(EditError::Nul));
        assert!(cleaned(&"a\n".repeat(10_000)).is_ok());
        assert_eq!(cleaned(&"a\n".repeat(10_001)), Err(EditError::TooLong));
    }
}
