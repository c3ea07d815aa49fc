//! What a running task tells the main thread.

use super::route::ModelChoice;
use super::{Checked, Failure, Finished};
use crate::change::EditError;
use crate::codex::{self, Usage};

pub enum Update {
    Progress(Progress),
    /// The last update of a request.
    Finished(Box<Finished>),
    /// The only update of a verification.
    Verified(Result<Box<Checked>, EditError>),
}

#[derive(Debug)]
pub enum Progress {
    Stage(Stage),
    /// The standing instructions, once they have been read.
    Instructions(String),
    Attempt {
        choice: ModelChoice,
        message: String,
    },
    Codex(codex::Activity),
    /// `sent` is what Codex was given in the end, which for `exec` includes the earlier turns.
    Replied {
        usage: Usage,
        sent: String,
    },
    /// The outcome will be that of an earlier attempt.
    RepairFailed(Failure),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Waiting,
    Thinking,
    Escalating,
    Checking,
    Repairing,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting for a free slot",
            Self::Thinking => "thinking",
            Self::Escalating => "thinking harder",
            Self::Checking => "checking",
            Self::Repairing => "repairing",
        }
    }
}
