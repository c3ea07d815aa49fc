//! How a request ends.

use super::Checked;
use crate::change::EditError;
use crate::change::answer::AnswerError;
use crate::codex::{self, Conversation};
use crate::prompt::context::ContextError;
use crate::prompt::{Briefing, MentionError};
use crate::request::marker::MarkerError;
use crate::settings::SettingError;

pub struct Finished {
    pub outcome: Outcome,
    /// How many turns the conversation had before this request.
    pub turns_before: usize,
    pub dialogue: Option<Dialogue>,
}

#[derive(Debug)]
pub enum Outcome {
    Change(Box<Checked>),
    Explanation { markdown: String, summary: String },
    Failed(Failure),
}

/// A conversation that a later request can go on with, and what it has been told.
pub struct Dialogue {
    pub(super) conversation: Conversation,
    pub(super) briefing: Briefing,
}

/// Why a request changed nothing. Each message says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Marker(#[from] MarkerError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Context(#[from] ContextError),
    #[error(transparent)]
    Mention(#[from] MentionError),
    #[error(transparent)]
    Codex(#[from] codex::Error),
    #[error("{0} Run it again, or choose another model.")]
    Answer(#[from] AnswerError),
    #[error("Nothing was changed: reword the prompt or close it with /3#. {0}")]
    Edit(#[from] EditError),
    /// The model's own reason.
    #[error("{0}")]
    Declined(String),
    #[error(
        "The model asked for more effort but named no higher one. Ask for less at once, or close \
         with /4#."
    )]
    NoHigherEffort,
    #[error(
        "No answer within {seconds} s. Run it again, or raise GodexCLI/request_timeout_sec in \
         Editor Settings."
    )]
    Timeout { seconds: u32 },
    #[error("The editor did not take the change as it was written. Look at the script, and undo.")]
    Miswritten,
    #[error("Godex hit a bug and changed nothing. Please report it, with the error in Output.")]
    Bug,
}
