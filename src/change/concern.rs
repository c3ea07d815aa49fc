//! What is worth saying about a change that Godot's compiler would not say.

use std::fmt;

use crate::gdscript::EarlyRead;

const MAX_QUOTED_LINES: usize = 4;
const MAX_QUOTED_CHARACTERS: usize = 80;

/// Lines are kept without their indents.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Concern {
    /// A new comment stands where code went missing, as in `# rest is the same`.
    Placeholder {
        comment: String,
        missing: Vec<String>,
    },
    /// Lines went missing with no sign that this was meant.
    Dropped(Vec<String>),
    EarlyRead(EarlyRead),
    /// The script has a different member of this name, which stays.
    AlreadyDeclared(String),
    /// The answer has this line from below its place, or a version of it, among its own.
    MayRepeat(String),
    /// The whole answer is a line that stands right beside it.
    OnlyRepeats(String),
    /// Lines went in a way that looks meant.
    Removed(Vec<String>),
    /// The answer repeated these lines from around its place, and they were left out of it.
    RepeatsLeftOut(Vec<String>),
    /// The answer lacked these comments, and they were put back.
    CommentsKept(Vec<String>),
}

/// What follows from a concern.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// The user is told.
    Remark,
    /// The model gets one repair. If it remains, the change lands with a warning.
    Doubt,
    /// The model gets one repair. If it remains, the change waits for Accept.
    Risk,
}

impl Concern {
    pub fn weight(&self) -> Weight {
        match self {
            Self::Placeholder { .. }
            | Self::Dropped(_)
            | Self::EarlyRead(_)
            | Self::MayRepeat(_) => Weight::Risk,
            Self::AlreadyDeclared(_) | Self::OnlyRepeats(_) => Weight::Doubt,
            Self::Removed(_) | Self::RepeatsLeftOut(_) | Self::CommentsKept(_) => Weight::Remark,
        }
    }

    /// The concern with what the model can do about it.
    pub fn for_model(&self) -> String {
        let advice = match self {
            Self::Placeholder { .. } | Self::Dropped(_) => {
                " Write out every line that should stay. If these should go, say in the summary \
                 that you removed them, and use `edits` if your answer may have that status."
            }
            Self::EarlyRead(_) => " Use `@onready` or a constant, or set it in a function.",
            _ => "",
        };
        format!("{self}{advice}")
    }
}

impl fmt::Display for Concern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Placeholder { comment, missing } => write!(
                out,
                "{} may be a placeholder for code that the answer leaves out: {}.",
                quote(comment),
                quote_all(missing)
            ),
            Self::Dropped(lines) => write!(out, "The answer leaves out {}.", quote_all(lines)),
            Self::EarlyRead(EarlyRead { reader, variable }) => write!(
                out,
                "The initial value of `{reader}` reads `{variable}` before that is set."
            ),
            Self::AlreadyDeclared(name) => write!(
                out,
                "The script already has `{name}`, which cannot be changed from here, so the \
                 answer's version is left out."
            ),
            Self::MayRepeat(line) => write!(
                out,
                "The answer seems to repeat {}, which stays below it and would run as well.",
                quote(line)
            ),
            Self::OnlyRepeats(line) => write!(
                out,
                "The answer only repeats the code beside it, so {} is there twice.",
                quote(line)
            ),
            Self::Removed(lines) => write!(out, "Removed {}.", quote_all(lines)),
            Self::RepeatsLeftOut(lines) => {
                write!(out, "Did not add {} a second time.", quote_all(lines))
            }
            Self::CommentsKept(lines) => {
                write!(out, "Kept {}, which the answer lacked.", quote_all(lines))
            }
        }
    }
}

fn quote(line: &str) -> String {
    match line.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((cut, _)) => format!("`{}…`", &line[..cut]),
        None => format!("`{line}`"),
    }
}

fn quote_all(lines: &[String]) -> String {
    let shown = lines.iter().take(MAX_QUOTED_LINES);
    let quoted: Vec<String> = shown.map(|line| quote(line)).collect();
    match lines.len() - quoted.len() {
        0 => quoted.join(", "),
        1 => format!("{} and 1 more line", quoted.join(", ")),
        more => format!("{} and {more} more lines", quoted.join(", ")),
    }
}
