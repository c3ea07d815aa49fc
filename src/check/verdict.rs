//! The result of a check.

use super::problem::Problem;
use super::protocol::MAX_TEXT_BYTES;

/// The most errors, and the most doubts, in a verdict. More are nearly always one mistake repeated.
pub(super) const MAX_PROBLEMS: usize = 12;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Compile errors that the edit brings.
    pub errors: Vec<Problem>,
    /// Likely mistakes that are no reason to refuse the edit.
    pub doubts: Vec<Problem>,
    /// Why the compiler could not judge the edit.
    pub unchecked: Option<Unavailable>,
}

/// Why the compiler cannot judge some code, and what the user can do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error(
        "Godot's language server is not on port {0}. See Network > Language Server in Editor \
         Settings."
    )]
    Refused(u16),
    #[error(
        "Port {0} belongs to another project's editor. Close that editor and restart this one, or \
         choose another port under Network > Language Server in Editor Settings."
    )]
    OtherProject(u16),
    #[error(
        "No language server answered on port {0}. If another program uses that port, choose \
         another under Network > Language Server in Editor Settings."
    )]
    Silent(u16),
    #[error(
        "The code that this edit touches is over {} KiB. Split it into smaller parts.",
        MAX_TEXT_BYTES / 1024
    )]
    TooLarge,
    #[error(
        "Godot stops at an error on line {}, before it checks the new code. Fix that first: \
         {message}",
        line + 1
    )]
    Blocked { line: usize, message: String },
    #[error(
        "`{0}` comes from a script with unsaved changes, which Godot's compiler cannot see. Save \
         that script."
    )]
    Unsaved(String),
    #[error("The new code uses a script that Godot cannot load. Fix or save that script: {0}")]
    BrokenDependency(String),
}
