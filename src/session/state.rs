//! The one state that a job is in.
//!
//! ```text
//! Asking -> Verifying -> Writing -> Applied
//!    ^        |   ^
//!    '--------|   | Accept
//!             v   |
//!             Held
//! ```
//!
//! `Verifying` is skipped if the buffer is still the text that was compiled, and repeated for as
//! long as it is not.

use std::sync::Arc;

use crate::request::{Request, RevisionHistory};
use crate::text::diff::Row;
use crate::worker::{Checked, Dialogue, Failure, Stage};

pub enum State {
    /// The worker has the request.
    Asking {
        request: Arc<Request>,
        stage: Stage,
        project_version: u64,
        /// An answer that a change of the script broke. It is held if no better one comes.
        outdated: Option<Box<Delivery>>,
    },
    /// The worker is fitting the answer into the buffer as it is now, and compiling that.
    Verifying(Box<Delivery>),
    /// The answer waits for Accept.
    Held {
        delivery: Box<Delivery>,
        reason: Hold,
        /// The diff that the user is shown.
        rows: Vec<Row>,
    },
    /// The editor has been told to write the answer.
    Writing(Box<Delivery>),
    /// The script changed. There is nothing to revise after a deletion, or after a later revision.
    Applied(Option<Box<Revisable>>),
    /// The answer would leave the script as it is.
    Unchanged,
    Answered,
    Rejected,
    Cancelled,
    Failed(Failure),
}

/// An answer on its way into the buffer.
pub struct Delivery {
    pub(super) request: Arc<Request>,
    /// The latest check.
    pub(super) checked: Box<Checked>,
    /// The session's `project_version` when that check was asked for.
    pub(super) project_version: u64,
    pub(super) turns_before: usize,
    pub(super) dialogue: Option<Dialogue>,
    /// True while the model may be asked once more, should a change of the script break the answer.
    pub(super) may_ask_again: bool,
    /// True if Godot could compile the answer in the script that it was written for.
    pub(super) was_compiled: bool,
    /// What the user was shown when they pressed Accept.
    pub(super) accepted: Option<Box<Checked>>,
}

/// What an `#R` needs of a result.
pub struct Revisable {
    pub(super) history: RevisionHistory,
    pub(super) dialogue: Option<Dialogue>,
}

/// Why an answer waits for Accept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// It would undo an edit of the user's.
    Conflict,
    Errors,
    /// It may have dropped code by accident, or reads a variable too early.
    Risk,
    /// An edit of the user's keeps Godot from compiling it.
    Unchecked,
    /// The user asked to see every change.
    Review,
}

/// The colour and icon that something is shown with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Faint,
    Busy,
    Good,
    Warning,
    Bad,
}

impl State {
    pub fn is_running(&self) -> bool {
        matches!(
            self,
            Self::Asking { .. } | Self::Verifying(_) | Self::Writing(_)
        )
    }

    pub fn is_held(&self) -> bool {
        matches!(self, Self::Held { .. })
    }

    /// The `STATUS` of a report in Output.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Asking { stage, .. } => stage.name(),
            Self::Verifying(_) | Self::Writing(_) => Stage::Checking.name(),
            Self::Held { reason, .. } => match reason {
                Hold::Conflict => "held, as you edited the block",
                Hold::Errors => "held, as it does not compile",
                Hold::Risk => "held, as it may be a mistake",
                Hold::Unchecked => "held, as it cannot be checked",
                Hold::Review => "ready for review",
            },
            Self::Applied(_) => "applied",
            Self::Unchanged => "unchanged",
            Self::Answered => "answered",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::Failed(Failure::Declined(_)) => "declined",
            Self::Failed(_) => "failed",
        }
    }

    pub fn tone(&self) -> Tone {
        match self {
            Self::Asking { .. } | Self::Verifying(_) | Self::Writing(_) => Tone::Busy,
            Self::Held {
                reason: Hold::Review,
                ..
            } => Tone::Busy,
            Self::Applied(_) | Self::Answered => Tone::Good,
            Self::Held { .. } | Self::Unchanged | Self::Failed(Failure::Declined(_)) => {
                Tone::Warning
            }
            Self::Failed(_) => Tone::Bad,
            Self::Rejected | Self::Cancelled => Tone::Faint,
        }
    }
}
