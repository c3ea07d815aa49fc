//! What was asked: the marker or shortcut, the lines it is about, and the script at that moment.

mod anchor;
mod buffer;
pub mod marker;
mod marker_line;
mod revision;
mod snapshot;
mod target;

use std::sync::Arc;

pub use anchor::Anchor;
pub use buffer::Buffer;
pub use marker_line::{awaits_code, closes_block, is_closed_marker, opens_marker};
pub use revision::{Revision, RevisionHistory};
pub use snapshot::{MarkerTail, Snapshot, without_markers};
pub use target::Target;

use crate::settings::Effort;
use marker::{Marker, Mode};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Intent {
    pub mode: Mode,
    pub prompt: String,
    /// Set by a numbered closer.
    pub effort: Option<Effort>,
}

/// A request never changes. The buffer may, and the answer is then fitted to a later snapshot.
#[derive(Debug, Clone)]
pub struct Request {
    pub intent: Intent,
    /// The mode whose schema the answer has.
    pub shape: Mode,
    /// The buffer when the request was made.
    pub snapshot: Arc<Snapshot>,
    /// The script that the model is shown. It is `snapshot`, unless an earlier answer is rolled
    /// back.
    pub shown: Arc<Snapshot>,
    /// What an `#R` builds on.
    pub revision: Revision,
}

impl Intent {
    /// A shortcut's intent, which has no prompt of the user's.
    pub fn without_prompt(mode: Mode) -> Self {
        Self {
            mode,
            prompt: String::new(),
            effort: None,
        }
    }
}

impl From<&Marker> for Intent {
    fn from(marker: &Marker) -> Self {
        Self {
            mode: marker.mode,
            prompt: marker.prompt.clone(),
            effort: marker.effort.clone(),
        }
    }
}

impl Request {
    pub fn new(intent: Intent, snapshot: Snapshot) -> Self {
        let snapshot = Arc::new(snapshot);
        Self {
            shape: intent.mode,
            intent,
            shown: Arc::clone(&snapshot),
            snapshot,
            revision: Revision::default(),
        }
    }

    /// The same request for the buffer as it is later. `None` for one that rolls an answer back,
    /// since the model was not shown the buffer for that.
    pub fn on_later_snapshot(&self, snapshot: Snapshot) -> Option<Self> {
        if self.revision.rolls_back_to.is_some() {
            return None;
        }
        let mut request = Self::new(self.intent.clone(), snapshot);
        request.shape = self.shape;
        request.revision = self.revision.clone();
        Some(request)
    }
}
