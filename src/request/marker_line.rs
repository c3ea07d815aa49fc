//! Reads one line as a part of a marker, going by its text alone.

use crate::gdscript::{Line, Script};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Insert,
    Fix,
    Refine,
    Ask,
}

/// A closer is given by the digits between its `/` and `#`, which may be none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MarkerLine<'a> {
    Opener {
        mode: Mode,
        prompt: &'a str,
        digits: Option<&'a str>,
    },
    Closer {
        digits: &'a str,
    },
    /// A `/` that the next key may make a closer.
    HalfCloser,
    /// A closed marker whose opener is `#i` or `# I`.
    Misspelt(Mode),
    /// A closed marker at the end of a line of code.
    AfterCode,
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

impl<'a> MarkerLine<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let (body, digits) = match split_closer(line) {
            Some((body, digits)) => (body, Some(digits)),
            None => (line, None),
        };
        match (body, digits) {
            ("" | "#", Some(digits)) => return Some(Self::Closer { digits }),
            ("/" | "#/", None) => return Some(Self::HalfCloser),
            _ => {}
        }
        let Some(comment) = body.strip_prefix('#') else {
            if digits.is_some() && ends_with_marker(line) {
                return Some(Self::AfterCode);
            }
            return None;
        };

        let mut characters = comment.trim_start().chars();
        let letter = characters.next()?.to_ascii_uppercase();
        let mode = Mode::ALL.into_iter().find(|mode| mode.letter() == letter)?;
        let prompt = characters.as_str();
        if prompt.starts_with(|character: char| !character.is_whitespace()) {
            return None;
        }
        if comment.starts_with(letter) {
            return Some(Self::Opener {
                mode,
                prompt: prompt.trim(),
                digits,
            });
        }
        // With no closer, `# A note` is just a comment.
        digits.and(Some(Self::Misspelt(mode)))
    }

    /// True for an `#F` that has no closer on its own line.
    pub fn opens_block(self) -> bool {
        matches!(
            self,
            Self::Opener {
                mode: Mode::Fix,
                digits: None,
                ..
            }
        )
    }

    pub fn closer_digits(self) -> Option<&'a str> {
        match self {
            Self::Opener { digits, .. } => digits,
            Self::Closer { digits } => Some(digits),
            _ => None,
        }
    }
}

/// True for a line that has a closer, and so is no ordinary comment or code.
pub fn is_closed_marker(line: &Line) -> bool {
    has_closer(line.text) && !line.starts_in_string()
}

/// True for a closed `#I`, where code is about to be inserted.
pub fn awaits_code(line: &Line) -> bool {
    let marker = MarkerLine::read(line.text);
    let is_insert = matches!(
        marker,
        Some(MarkerLine::Opener {
            mode: Mode::Insert,
            ..
        })
    );
    is_insert && is_closed_marker(line)
}

/// True for a closer on a line of its own.
pub fn closes_block(line: &Line) -> bool {
    matches!(MarkerLine::read(line.text), Some(MarkerLine::Closer { .. }))
}

/// True for the line that opens a marker with this prompt.
pub fn opens_marker(line: &Line, wanted: &str) -> bool {
    match MarkerLine::read(line.text) {
        Some(MarkerLine::Opener { prompt, .. }) => prompt == wanted,
        _ => false,
    }
}

pub(super) fn resembles_marker(line: &str) -> bool {
    MarkerLine::read(line).is_some()
}

pub(super) fn has_closer(line: &str) -> bool {
    MarkerLine::read(line).is_some_and(|line| line.closer_digits().is_some())
}

/// The text before the closer that ends `line`, and the closer's digits.
///
/// A closer may touch the last word, unless that word is a link or a quotation that goes on.
fn split_closer(line: &str) -> Option<(&str, &str)> {
    let (body, digits) = line.strip_suffix('#')?.rsplit_once('/')?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let word = body.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_in_quotes =
        word == "'" || body.matches('"').count() % 2 == 1 || body.matches('`').count() % 2 == 1;
    if !word.is_empty() && (is_link(word) || is_in_quotes) {
        return None;
    }
    Some((body, digits))
}

/// Mentions, node paths and resource paths have slashes too.
fn is_link(word: &str) -> bool {
    let is_path = word.starts_with(['@', '$']) || word.starts_with("res:");
    word.starts_with("www.") || word.contains('/') && !is_path
}

/// True if the comment of a line of code is a marker, or the `#` of a closer.
fn ends_with_marker(line: &str) -> bool {
    let comment = Script::new(line).lines[0].comment();
    comment.is_some_and(|comment| comment == "#" || has_closer(comment))
}
