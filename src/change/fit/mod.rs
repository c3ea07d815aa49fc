//! Turns what the model wrote into clean lines for the block, or says why it cannot be used.

mod indent;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

pub use indent::{Style, base_indent, reindent};

use crate::change::answer::{Body, Replacement};
use crate::gdscript::{Line, Scanner, Script};
use crate::pattern;
use crate::prompt::message as prompt;
use crate::request::marker;
use crate::text::diff;

pub const MAX_ANSWER_LINES: usize = 10_000;

/// Worded for the model, which gets to repair it, and for the user, if it does not.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("The edit's `find` text is not in the block: {0:?}")]
    NotFound(String),
    #[error("The edit's `find` text is in the block more than once: {0:?}")]
    Ambiguous(String),
    #[error("Two edits overlap at {0:?}")]
    Overlap(String),
    #[error("The answer holds no code.")]
    Empty,
    #[error("The answer stands a placeholder in for code that it left out: {0:?}")]
    Elided(String),
    #[error("The answer ends inside a string.")]
    OpenString,
    #[error(
        "The answer leaves its scope and would take in the code below it. New members belong in `declarations`."
    )]
    LeavesScope,
    #[error("This is not a complete class-level declaration: {0:?}")]
    NotAMember(String),
    #[error("The answer holds a NUL character.")]
    Nul,
    #[error("The answer is over the limit of 10,000 lines.")]
    TooLong,
}

/// The block's new lines, still in the model's indentation.
pub fn lines(body: &Body, original: &[&str], request_prompt: &str) -> Result<Vec<String>, Flaw> {
    let lines = match body {
        Body::Code(code) => clean(code, original, request_prompt)?,
        Body::Edits(edits) => clean(
            &resolve(edits, &original.join("\n"))?,
            original,
            request_prompt,
        )?,
    };
    let (before, after) = (
        Script::from_lines(original.iter().copied()),
        Script::from_lines(lines.iter().map(String::as_str)),
    );
    placeholder(&before, &after).map_or(Ok(()), |line| Err(Flaw::Elided(line.trim().into())))?;
    Ok(lines)
}

/// Drops what is not code: fences, repeated markers and tags, and blank lines around it.
pub fn clean(code: &str, original: &[&str], request_prompt: &str) -> Result<Vec<String>, Flaw> {
    if code.contains('\0') {
        return Err(Flaw::Nul);
    }
    if code.lines().nth(MAX_ANSWER_LINES).is_some() {
        return Err(Flaw::TooLong);
    }
    // The editor's buffer cannot hold a carriage return.
    let code = code.replace('\r', "");
    let script = Script::from_lines(unfenced(&code));
    let own: HashSet<&str> = original.iter().map(|line| line.trim()).collect();
    let is_echo = |line: &Line| {
        let text = line.text.trim();
        let is_ours = marker::is_closed(text)
            || marker::opens(text, request_prompt)
            || prompt::TAGS.contains(&text);
        is_ours && !line.starts_in_string() && !own.contains(text)
    };
    let kept: Vec<&Line> = script.lines.iter().filter(|line| !is_echo(line)).collect();
    let first = kept
        .iter()
        .position(|line| !line.is_blank())
        .ok_or(Flaw::Empty)?;
    let last = kept
        .iter()
        .rposition(|line| !line.is_blank())
        .unwrap_or(first);
    if kept.iter().any(|line| line.lacks_closing_quote()) {
        return Err(Flaw::OpenString);
    }
    Ok(kept[first..=last]
        .iter()
        .map(|line| line.text.to_owned())
        .collect())
}

/// The lines of `text` without Markdown fences. Backticks inside strings stay.
pub fn unfenced(text: &str) -> Vec<&str> {
    let mut scanner = Scanner::default();
    let is_code = |line: &&str| {
        let is_fence = !scanner.is_in_string() && line.trim_start().starts_with("```");
        if !is_fence {
            scanner.scan(line, &["\"\"\" '''"]);
        }
        !is_fence
    };
    text.trim_start_matches('\u{feff}')
        .split('\n')
        .filter(is_code)
        .collect()
}

fn resolve(edits: &[Replacement], block: &str) -> Result<String, Flaw> {
    let locate = |edit: &Replacement| {
        let find = edit.find.replace('\r', "");
        let start = block
            .find(&find)
            .filter(|_| !find.is_empty())
            .ok_or_else(|| Flaw::NotFound(find.clone()))?;
        if block.rfind(&find) == Some(start) {
            Ok(start..start + find.len())
        } else {
            Err(Flaw::Ambiguous(find))
        }
    };
    let mut places: Vec<_> = edits
        .iter()
        .map(|edit| Ok((locate(edit)?, edit)))
        .collect::<Result<_, Flaw>>()?;
    places.sort_by_key(|(place, _)| place.start);
    let (mut result, mut done) = (String::new(), 0);
    for (place, edit) in places {
        result += block
            .get(done..place.start)
            .ok_or_else(|| Flaw::Overlap(edit.find.clone()))?;
        result += &edit.replace;
        done = place.end;
    }
    Ok(result + &block[done..])
}

/// A new comment that stands where code went missing.
fn placeholder<'a>(before: &Script<'a>, after: &Script<'a>) -> Option<&'a str> {
    static SAYS_SO: LazyLock<Regex> = LazyLock::new(|| {
        let phrases = "same as|as before|unchanged|omitted|for brevity|(rest|remainder) of (the )?(code|function|block|method)|\
                       (existing|previous|remaining|original|other) (code|lines|logic|functions|methods)";
        pattern(&format!(
            r"(?i)^(pass *)?(#+[ (/]*)?(\.\.\.|…)|^(pass *)?#.*({phrases}|\.\.\.$)"
        ))
    });
    let is_code = |line: &&Line| !line.is_blank() && !line.text.trim_start().starts_with('#');
    let count = |lines: &[Line]| lines.iter().filter(is_code).count();
    let trimmed = |script: &Script<'a>| {
        script
            .lines
            .iter()
            .map(|line| line.text.trim())
            .collect::<Vec<_>>()
    };
    let (old, new) = (trimmed(before), trimmed(after));
    let known: HashSet<&str> = old.iter().copied().collect();
    let is_new = |line: &&Line| {
        !line.starts_in_string() && !line.is_blank() && !known.contains(line.text.trim())
    };
    let shrank = count(&before.lines) >= count(&after.lines) + 2;
    diff::steps(&old, &new).into_iter().find_map(|step| {
        let (removed, added) = (
            count(&before.lines[step.old_range()]),
            &after.lines[step.new_range()],
        );
        // Whatever its words or language, a lone comment in place of many lines is a placeholder too.
        let is_lone = removed >= 10 && added.len() <= 3 && count(added) == 0;
        let lost_code = shrank || removed >= count(added) + 2;
        let stands_in = |line: &&Line| is_lone || lost_code && SAYS_SO.is_match(line.text.trim());
        added
            .iter()
            .filter(is_new)
            .find(stands_in)
            .map(|line| line.text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str, original: &str) -> Result<String, Flaw> {
        lines(
            &Body::Code(text.into()),
            &Vec::from_iter(original.lines()),
            "tidy",
        )
        .map(|lines| lines.join("\n"))
    }

    fn edits(pairs: &[(&str, &str)]) -> Result<String, Flaw> {
        let edits = pairs.iter().map(|(find, replace)| Replacement {
            find: (*find).into(),
            replace: (*replace).into(),
        });
        lines(&Body::Edits(edits.collect()), &["\taaa = 1", "\tb = é"], "")
            .map(|lines| lines.join("\n"))
    }

    #[test]
    fn wrapping_is_removed_but_not_from_strings() {
        assert_eq!(
            code(
                "\r\n```gdscript\r\n#F tidy\r\n<block>\r\na\r\n/#\r\n```\r\n",
                ""
            )
            .unwrap(),
            "a"
        );
        let string = "s = \"\"\"\n```\n  #I x /#\n\n\"\"\"";
        assert_eq!(code(&format!("```\n{string}\n```"), "").unwrap(), string);
        assert_eq!(code("```\n#I tidy /#\n```", "a"), Err(Flaw::Empty));
        assert_eq!(code("s = '''a", ""), Err(Flaw::OpenString));
        assert_eq!(code("a\0", ""), Err(Flaw::Nul));
        assert!(code(&"a\n".repeat(10_000), "").is_ok());
        assert_eq!(code(&"a\n".repeat(10_001), ""), Err(Flaw::TooLong));
    }

    #[test]
    fn edits_match_exactly_once_or_not_at_all() {
        assert_eq!(
            edits(&[("é", "aaa"), ("aaa = 1", "c = 2\n\td = 3")]).unwrap(),
            "\tc = 2\n\td = 3\n\tb = aaa"
        );
        assert_eq!(edits(&[("aa", "x")]), Err(Flaw::Ambiguous("aa".into())));
        assert_eq!(
            edits(&[("    b", "x")]),
            Err(Flaw::NotFound("    b".into()))
        );
        assert_eq!(edits(&[("", "x")]), Err(Flaw::NotFound("".into())));
        assert_eq!(
            edits(&[("aaa =", "x"), ("= 1", "y")]),
            Err(Flaw::Overlap("= 1".into()))
        );
        assert_eq!(edits(&[("\taaa = 1\n\tb = é", "")]), Err(Flaw::Empty));
    }

    #[test]
    fn a_placeholder_is_never_taken_for_code() {
        let block: String = (0..20).map(|index| format!("step({index})\n")).collect();
        for stand_in in [
            "# ...same as before",
            "...",
            "pass # existing code here",
            "# 以下同じ",
            "# Rest of the function",
        ] {
            let answer = format!("first()\nstep(1)\n{stand_in}\nstep(19)");
            assert_eq!(code(&answer, &block), Err(Flaw::Elided(stand_in.into())));
        }
        assert!(code("# Run every step.\nfor index in 20:\n\tstep(index)", &block).is_ok());
        assert!(code(&block.replace("step", "# step"), &block).is_ok());
        assert!(code(&format!("# Order is unchanged...\n{block}"), &block).is_ok());
    }
}
