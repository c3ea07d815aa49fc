//! Reads `#I`, `#F`, `#R` and `#A` markers and their closers.

use crate::gdscript::Script;
use crate::request::target::MAX_BLOCK_LINES;
use crate::text::document::Document;

pub const MAX_PROMPT_CHARACTERS: usize = 8_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Insert,
    Fix,
    Refine,
    Ask,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marker {
    pub mode: Mode,
    pub prompt: String,
    /// The effort that a numbered closer asks for.
    pub effort: Option<&'static str>,
    pub opener: usize,
    /// The same line as `opener`, except around a block.
    pub closer: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    /// Still being typed.
    Open(Marker),
    Closed(Marker),
    Wrong(Mistake),
}

/// Why nothing was sent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    #[error("Write the opener as #{0}: a capital letter, right after the #.")]
    Misspelt(char),
    #[error("No #F above opens this block.")]
    NoOpener,
    #[error("Say what you want between #{0} and /#.")]
    NoPrompt(char),
    #[error("Close with /#, or /1# to /4# for more effort.")]
    UnknownEffort,
    #[error("Put the marker on a line of its own.")]
    AfterCode,
    #[error("The prompt has {0} characters; the limit is 8,000.")]
    LongPrompt(usize),
    #[error("The block has {0} lines; the limit is 3,000. Mark a smaller part.")]
    LongBlock(usize),
    #[error("There is no code here to work on. Use #I to write new code.")]
    NoCode,
    #[error("The block holds another marker, on line {0}. Finish or delete that one first.")]
    Nested(usize),
    #[error("There is no Godex result in this script to revise. Use #I or #F first.")]
    NothingToRevise,
}

/// What the marker on `line` is, if there is one. Both ends of a block read the same.
pub fn read(document: &Document, line: usize) -> Option<Reading> {
    let shape_at =
        |line: usize| shape(&document.lines()[line]).filter(|_| !document.starts_in_string(line));
    let block_end = |line: usize| {
        shape_at(line)
            .filter(Shape::bounds_a_block)
            .map(|shape| (line, shape))
    };
    let here = (line, shape_at(line)?);
    let ((opener, first), (closer, last)) = match here.1 {
        Shape::Wrong(mistake) => return Some(Reading::Wrong(mistake)),
        Shape::Opener {
            mode: Mode::Fix,
            closer: None,
            ..
        } => {
            let below = (line + 1..document.lines().len())
                .take(MAX_BLOCK_LINES + 1)
                .find_map(block_end);
            (
                here.clone(),
                below
                    .filter(|(_, shape)| matches!(shape, Shape::Closer(_)))
                    .unwrap_or(here),
            )
        }
        Shape::Opener { .. } => (here.clone(), here),
        Shape::Closer(_) | Shape::HalfCloser => (
            (0..line).rev().find_map(block_end).unwrap_or(here.clone()),
            here,
        ),
    };
    let Shape::Opener { mode, prompt, .. } = first else {
        return (last != Shape::HalfCloser).then_some(Reading::Wrong(Mistake::NoOpener));
    };
    let marker = |effort| Marker {
        mode,
        prompt: prompt.to_owned(),
        effort,
        opener,
        closer,
    };
    let (Shape::Closer(digits)
    | Shape::Opener {
        closer: Some(digits),
        ..
    }) = last
    else {
        return Some(Reading::Open(marker(None)));
    };
    Some(
        check(mode, prompt, digits)
            .map_or_else(Reading::Wrong, |effort| Reading::Closed(marker(effort))),
    )
}

/// The `#F` block that `line` lies inside.
pub fn enclosing_block(document: &Document, line: usize) -> Option<Reading> {
    let bounds_a_block =
        |line: &usize| shape(&document.lines()[*line]).is_some_and(|shape| shape.bounds_a_block());
    let reading = (0..line)
        .rev()
        .filter(bounds_a_block)
        .find_map(|line| read(document, line))?;
    matches!(&reading, Reading::Closed(marker) if marker.closer > line).then_some(reading)
}

/// True if the line could be part of a marker, going by its text alone.
pub fn resembles(line: &str) -> bool {
    shape(line).is_some()
}

/// True for a line that has a closer, and so is no ordinary comment or code.
pub fn is_closed(line: &str) -> bool {
    matches!(
        shape(line),
        Some(
            Shape::Closer(_)
                | Shape::Opener {
                    closer: Some(_),
                    ..
                }
        )
    )
}

pub fn closes_a_block(line: &str) -> bool {
    matches!(shape(line), Some(Shape::Closer(_)))
}

/// True for the line that opens a marker with this prompt.
pub fn opens(line: &str, with: &str) -> bool {
    matches!(shape(line), Some(Shape::Opener { prompt, .. }) if prompt == with)
}

impl Mode {
    const ALL: [Self; 4] = [Self::Insert, Self::Fix, Self::Refine, Self::Ask];

    pub fn letter(self) -> char {
        match self {
            Self::Insert => 'I',
            Self::Fix => 'F',
            Self::Refine => 'R',
            Self::Ask => 'A',
        }
    }
}

impl Marker {
    pub fn lines(&self) -> Vec<usize> {
        if self.opener == self.closer {
            vec![self.opener]
        } else {
            vec![self.opener, self.closer]
        }
    }

    /// What to draw while it is being typed.
    pub fn how_to_close(&self) -> &'static str {
        match self.mode {
            Mode::Fix if self.opener == self.closer => "end with /# here, or below the block",
            _ => "end with /#",
        }
    }
}

fn check(mode: Mode, prompt: &str, digits: &str) -> Result<Option<&'static str>, Mistake> {
    match prompt.chars().count() {
        0 if matches!(mode, Mode::Insert | Mode::Ask) => {
            return Err(Mistake::NoPrompt(mode.letter()));
        }
        length if length > MAX_PROMPT_CHARACTERS => return Err(Mistake::LongPrompt(length)),
        _ => {}
    }
    match digits {
        "" => Ok(None),
        "1" => Ok(Some("low")),
        "2" => Ok(Some("medium")),
        "3" => Ok(Some("high")),
        "4" => Ok(Some("xhigh")),
        _ => Err(Mistake::UnknownEffort),
    }
}

/// One line on its own. A closer is given by the digits between its `/` and `#`.
#[derive(Debug, Clone, PartialEq)]
enum Shape<'a> {
    Opener {
        mode: Mode,
        prompt: &'a str,
        closer: Option<&'a str>,
    },
    Closer(&'a str),
    HalfCloser,
    Wrong(Mistake),
}

impl Shape<'_> {
    fn bounds_a_block(&self) -> bool {
        matches!(
            self,
            Self::Closer(_)
                | Self::Opener {
                    mode: Mode::Fix,
                    closer: None,
                    ..
                }
        )
    }
}

fn shape(line: &str) -> Option<Shape<'_>> {
    let line = line.trim();
    let (body, closer) =
        split_closer(line).map_or((line, None), |(body, digits)| (body, Some(digits)));
    match (body, closer) {
        ("" | "#", Some(digits)) => return Some(Shape::Closer(digits)),
        ("/" | "#/", None) => return Some(Shape::HalfCloser),
        _ => {}
    }
    let Some(comment) = body.strip_prefix('#') else {
        return closer
            .filter(|_| follows_code(line))
            .map(|_| Shape::Wrong(Mistake::AfterCode));
    };
    let mut characters = comment.trim_start().chars();
    let (letter, prompt) = (characters.next()?, characters.as_str());
    let mode = Mode::ALL
        .into_iter()
        .find(|mode| mode.letter().eq_ignore_ascii_case(&letter))?;
    if prompt.starts_with(|character: char| !character.is_whitespace()) {
        None
    } else if comment.starts_with(mode.letter()) {
        Some(Shape::Opener {
            mode,
            prompt: prompt.trim(),
            closer,
        })
    } else {
        closer.map(|_| Shape::Wrong(Mistake::Misspelt(mode.letter())))
    }
}

/// A closer may touch the last word, unless that word is a link or a quotation that goes on.
fn split_closer(line: &str) -> Option<(&str, &str)> {
    let (body, digits) = line.strip_suffix('#')?.rsplit_once('/')?;
    let word = body.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_link = word.starts_with("www.")
        || word.contains('/') && !word.starts_with(['@', '$']) && !word.starts_with("res:");
    let in_quotes = ['"', '`']
        .iter()
        .any(|quote| body.matches(*quote).count() % 2 == 1)
        || word == "'";
    let goes_on = !word.is_empty() && (is_link || in_quotes);
    (digits.bytes().all(|byte| byte.is_ascii_digit()) && !goes_on).then_some((body, digits))
}

fn follows_code(line: &str) -> bool {
    let script = Script::new(line);
    script.lines[0]
        .comment()
        .is_some_and(|comment| comment == "#" || is_closed(comment))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the line that holds `$0`.
    fn read_at(text: &str) -> String {
        let line = text[..text.find("$0").unwrap()].matches('\n').count();
        match read(&Document::new(&text.replace("$0", "")), line) {
            None => "nothing".into(),
            Some(Reading::Open(marker)) => format!("open {:?}", marker.mode),
            Some(Reading::Wrong(mistake)) => format!("{mistake:?}"),
            Some(Reading::Closed(marker)) => {
                format!(
                    "{:?} {:?} {} {:?}",
                    marker.mode,
                    marker.prompt,
                    marker.effort.unwrap_or("-"),
                    marker.lines()
                )
            }
        }
    }

    #[test]
    fn markers_as_people_type_them() {
        for (text, expected) in [
            ("#I clamp health /#$0", r#"Insert "clamp health" - [0]"#),
            (
                "\t#I\u{a0}clamp 体力/2#$0  ",
                r#"Insert "clamp 体力" medium [0]"#,
            ),
            (
                "#I like https://a.test/#intro does /#$0",
                r#"Insert "like https://a.test/#intro does" - [0]"#,
            ),
            ("#I like https://a.test/#$0", "open Insert"),
            ("#I split on \"/#$0", "open Insert"),
            ("#I 5\" wide /#$0", r#"Insert "5\" wide" - [0]"#),
            (
                "#I like @res://a/b.gd/#$0",
                r#"Insert "like @res://a/b.gd" - [0]"#,
            ),
            ("#F/#$0", r#"Fix "" - [0]"#),
            ("#R /4#$0", r#"Refine "" xhigh [0]"#),
            ("#A why? /1#$0", r#"Ask "why?" low [0]"#),
            ("#F tidy\na\n\t/#$0", r#"Fix "tidy" - [0, 2]"#),
            ("#F tidy$0\na\n#/3#", r#"Fix "tidy" high [0, 2]"#),
            (
                "#F old\na\n#F new\n#A plain comment\nb\n/#$0",
                r#"Fix "new" - [2, 5]"#,
            ),
            ("#F old$0\na\n#F new\nb\n/#", "open Fix"),
            ("#F\ns = '''\n/#\n'''\n/#$0", r#"Fix "" - [0, 4]"#),
            ("#F\na\n/$0", "open Fix"),
        ] {
            assert_eq!(read_at(text), expected, "{text}");
        }
    }

    #[test]
    fn other_comments_and_strings_are_left_alone() {
        for text in [
            "#If x /#$0",
            "#Instead$0",
            "#FIXME$0",
            "#////$0",
            "/$0",
            "# A note$0",
            "a = \"#I x /#\"$0",
        ] {
            assert_eq!(read_at(text), "nothing", "{text}");
        }
        for quote in ["\"\"\"", "r'''", "\""] {
            assert_eq!(
                read_at(&format!(
                    "a = {quote}\n#I x /#$0\n{}",
                    quote.trim_start_matches('r')
                )),
                "nothing"
            );
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("#i clamp /#$0", "Misspelt('I')"),
            ("# F tidy /#$0", "Misspelt('F')"),
            ("a\n/#$0", "NoOpener"),
            ("#F\na\n/#\nb\n/#$0", "NoOpener"),
            ("#I /#$0", "NoPrompt('I')"),
            ("#I x /7#$0", "UnknownEffort"),
            ("a() #I x /#$0", "AfterCode"),
            ("#F\na() /#$0", "AfterCode"),
        ] {
            assert_eq!(read_at(text), expected, "{text}");
        }
    }

    #[test]
    fn the_prompt_limit_counts_characters() {
        assert!(read_at(&format!("#I {} /#$0", "é".repeat(8000))).starts_with("Insert"));
        assert_eq!(
            read_at(&format!("#I {} /#$0", "é".repeat(8001))),
            "LongPrompt(8001)"
        );
    }
}
