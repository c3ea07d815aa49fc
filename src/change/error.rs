//! Why an answer cannot be put into the script at all.

/// Worded for the model, which gets to repair it, and for the user, if it does not.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("The edit's `find` text is not in the block: {0:?}")]
    NotFound(String),
    #[error("The edit's `find` text is in the block more than once: {0:?}")]
    Ambiguous(String),
    #[error("Two edits overlap at {0:?}")]
    Overlap(String),
    #[error("The answer is empty.")]
    Empty,
    #[error("The answer ends inside a string.")]
    OpenString,
    #[error(
        "The answer leaves its scope and would take in the code below it. New members belong in \
         `declarations`."
    )]
    LeavesScope,
    #[error(
        "The answer would come between `{0}` and the declaration that it belongs to. New members \
         belong in `declarations`."
    )]
    TakesAnnotation(String),
    #[error("This is not a complete class-level declaration: {0:?}")]
    NotAMember(String),
    #[error("The answer holds a NUL character.")]
    Nul,
    #[error("The answer is over the limit of 10,000 lines.")]
    TooLong,
}

impl EditError {
    /// False if pointing it out to the model would not mend it.
    pub fn is_repairable(&self) -> bool {
        !matches!(self, Self::Empty | Self::TooLong)
    }
}
