//! Reads `#I`, `#F`, `#R` and `#A` markers and their closers from a buffer.

use super::Buffer;
use super::marker_line::MarkerLine;
pub use super::marker_line::Mode;
use crate::settings::Effort;

pub const MAX_PROMPT_CHARACTERS: usize = 8_000;
pub const MAX_BLOCK_LINES: usize = 3_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marker {
    pub mode: Mode,
    pub prompt: String,
    /// The effort that a numbered closer asks for.
    pub effort: Option<Effort>,
    pub opener: usize,
    /// The same line as `opener`, except around a block.
    pub closer: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MarkerState {
    /// Still being typed.
    Open(Marker),
    Closed(Marker),
    Wrong(MarkerError),
}

/// Why nothing was sent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MarkerError {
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
pub fn read(buffer: &Buffer, line: usize) -> Option<MarkerState> {
    let here = line_at(buffer, line)?;
    match here {
        MarkerLine::Misspelt(mode) => {
            Some(MarkerState::Wrong(MarkerError::Misspelt(mode.letter())))
        }
        MarkerLine::AfterCode => Some(MarkerState::Wrong(MarkerError::AfterCode)),
        MarkerLine::Opener { .. } if here.opens_block() => {
            let below = (line + 1..buffer.lines().len()).take(MAX_BLOCK_LINES + 1);
            match first_block_end(buffer, below) {
                Some((closer, MarkerLine::Closer { .. })) => read_pair(buffer, line, closer),
                _ => read_pair(buffer, line, line),
            }
        }
        MarkerLine::Opener { .. } => read_pair(buffer, line, line),
        MarkerLine::Closer { .. } | MarkerLine::HalfCloser => {
            match first_block_end(buffer, (0..line).rev()) {
                Some((opener, MarkerLine::Opener { .. })) => read_pair(buffer, opener, line),
                _ if here == MarkerLine::HalfCloser => None,
                _ => Some(MarkerState::Wrong(MarkerError::NoOpener)),
            }
        }
    }
}

/// The `#F` block that `line` lies inside.
pub fn enclosing_block(buffer: &Buffer, line: usize) -> Option<MarkerState> {
    let (end_above, _) = first_block_end(buffer, (0..line).rev())?;
    match read(buffer, end_above)? {
        MarkerState::Closed(marker) if marker.closer > line => Some(MarkerState::Closed(marker)),
        _ => None,
    }
}

impl Marker {
    pub fn lines(&self) -> Vec<usize> {
        let mut lines = vec![self.opener, self.closer];
        lines.dedup();
        lines
    }

    /// What to draw while it is being typed.
    pub fn how_to_close(&self) -> &'static str {
        if self.mode == Mode::Fix && self.opener == self.closer {
            "end with /# here, or below the block"
        } else {
            "end with /#"
        }
    }
}

fn line_at(buffer: &Buffer, line: usize) -> Option<MarkerLine<'_>> {
    let found = MarkerLine::read(buffer.lines().get(line)?)?;
    if buffer.starts_in_string(line) {
        return None;
    }
    Some(found)
}

/// The first of `lines` that opens or closes a block.
fn first_block_end(
    buffer: &Buffer,
    lines: impl Iterator<Item = usize>,
) -> Option<(usize, MarkerLine<'_>)> {
    for line in lines {
        if let Some(found) = line_at(buffer, line)
            && (found.opens_block() || matches!(found, MarkerLine::Closer { .. }))
        {
            return Some((line, found));
        }
    }
    None
}

/// The marker that opens on one line and closes, or is about to, on the same or a later one.
fn read_pair(buffer: &Buffer, opener: usize, closer: usize) -> Option<MarkerState> {
    let MarkerLine::Opener { mode, prompt, .. } = line_at(buffer, opener)? else {
        return None;
    };
    let mut marker = Marker {
        mode,
        prompt: prompt.to_owned(),
        effort: None,
        opener,
        closer,
    };
    let Some(digits) = line_at(buffer, closer)?.closer_digits() else {
        return Some(MarkerState::Open(marker));
    };
    match check_prompt(mode, prompt).and_then(|()| effort(digits)) {
        Ok(effort) => {
            marker.effort = effort;
            Some(MarkerState::Closed(marker))
        }
        Err(error) => Some(MarkerState::Wrong(error)),
    }
}

fn check_prompt(mode: Mode, prompt: &str) -> Result<(), MarkerError> {
    let length = prompt.chars().count();
    if length == 0 && matches!(mode, Mode::Insert | Mode::Ask) {
        return Err(MarkerError::NoPrompt(mode.letter()));
    }
    if length > MAX_PROMPT_CHARACTERS {
        return Err(MarkerError::LongPrompt(length));
    }
    Ok(())
}

fn effort(digits: &str) -> Result<Option<Effort>, MarkerError> {
    match digits {
        "" => Ok(None),
        "1" => Ok(Some(Effort::Low)),
        "2" => Ok(Some(Effort::Medium)),
        "3" => Ok(Some(Effort::High)),
        "4" => Ok(Some(Effort::ExtraHigh)),
        _ => Err(MarkerError::UnknownEffort),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the line that holds `$0`.
    fn read_at(text: &str) -> String {
        let line = text[..text.find("$0").unwrap()].matches('\n').count();
        match read(&Buffer::new(&text.replace("$0", "")), line) {
            None => "nothing".into(),
            Some(MarkerState::Open(marker)) => format!("open {:?}", marker.mode),
            Some(MarkerState::Wrong(error)) => format!("{error:?}"),
            Some(MarkerState::Closed(marker)) => {
                format!(
                    "{:?} {:?} {} {:?}",
                    marker.mode,
                    marker.prompt,
                    marker.effort.as_ref().map_or("-", Effort::name),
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
