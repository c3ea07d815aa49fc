//! One finding of a check, and its wording.

use std::fmt;

use super::diagnostic::without_line_numbers;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 0, in the edited script.
    pub line: usize,
    /// The text of that line, without its indent. A long line is cut short.
    pub code: String,
    pub kind: ProblemKind,
    pub help: Option<ProblemHelp>,
}

/// What is wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProblemKind {
    /// An error in Godot's words.
    CompilerError { message: String },
    /// A path that no scene using the script has.
    MissingNode { path: String },
    /// An action that the Input Map lacks.
    MissingAction { action: String },
    /// A member that neither the class nor any class derived from it has.
    MissingMember { class: String, member: String },
}

/// What the model needs to put a problem right.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProblemHelp {
    /// The real signature of a function that was called wrongly.
    Signature(String),
    /// The declarations of the members whose names are most like the missing one, best first.
    NearestMembers(Vec<String>),
    /// The node paths or actions that are most like the missing one, best first.
    NearestNames(Vec<String>),
    /// Godot 4's name for something from Godot 3.
    Renamed(&'static str),
}

impl Problem {
    /// True for the same finding on the same code, wherever that code has moved to.
    pub fn is_same_as(&self, other: &Problem) -> bool {
        if self.code != other.code {
            return false;
        }
        match (&self.kind, &other.kind) {
            (
                ProblemKind::CompilerError { message },
                ProblemKind::CompilerError { message: other },
            ) => without_line_numbers(message) == without_line_numbers(other),
            (kind, other) => kind == other,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "Line {}, `{}`: {}",
            self.line + 1,
            self.code,
            self.kind
        )?;
        if let Some(help) = &self.help {
            write!(out, " {help}")?;
        }
        Ok(())
    }
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CompilerError { message } => out.write_str(message),
            Self::MissingNode { path } => write!(out, "The scene has no node \"{path}\"."),
            Self::MissingAction { action } => {
                write!(out, "The Input Map has no action \"{action}\".")
            }
            Self::MissingMember { class, member } => {
                write!(out, "{class} has no member \"{member}\".")
            }
        }
    }
}

impl fmt::Display for ProblemHelp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Signature(signature) => write!(out, "Its signature is `{signature}`."),
            Self::NearestMembers(members) => write!(out, "Nearest: `{}`.", members.join("`, `")),
            Self::NearestNames(names) => write!(out, "Nearest: \"{}\".", names.join("\", \"")),
            Self::Renamed(name) => write!(out, "Godot 4 calls it `{name}`."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(line: usize, code: &str, message: &str) -> Problem {
        Problem {
            line,
            code: code.to_owned(),
            kind: ProblemKind::CompilerError {
                message: message.to_owned(),
            },
            help: None,
        }
    }

    #[test]
    fn a_problem_that_moved_is_the_same() {
        let first = error(7, "1: 2})", "Key \"1\" was already used (at line 7).");
        let moved = error(11, "1: 2})", "Key \"1\" was already used (at line 11).");
        assert!(first.is_same_as(&moved));
    }

    #[test]
    fn other_help_does_not_make_another_problem() {
        let first = error(1, "empty()", "Not found.");
        let mut helped = first.clone();
        helped.help = Some(ProblemHelp::Renamed("is_empty"));
        assert!(first.is_same_as(&helped));
    }

    #[test]
    fn other_code_or_another_finding_is_another_problem() {
        let first = error(1, "a(1)", "Expected 2.");
        assert!(!first.is_same_as(&error(1, "a(2)", "Expected 2.")));
        assert!(!first.is_same_as(&error(1, "a(1)", "Expected 3.")));
        let mut missing_node = first.clone();
        missing_node.kind = ProblemKind::MissingNode { path: "A".into() };
        assert!(!first.is_same_as(&missing_node));
    }
}
