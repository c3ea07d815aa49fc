//! The choices that hold for a whole conversation.

use std::path::PathBuf;

use crate::settings::WebSearch;

/// How to run Codex for a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// A name or a path, as the user typed it.
    pub executable: String,
    pub project: PathBuf,
    /// They replace Codex's own agent instructions, or lead the first message if `native_harness`
    /// keeps those.
    pub instructions: String,
    /// Refuses to run outside a Git repository.
    pub use_git: bool,
    /// Saves no thread file.
    pub ephemeral: bool,
    /// Skips the user's config, unless that says where requests go.
    pub fast_mode: bool,
    /// Keeps Codex's own instructions and tools.
    pub native_harness: bool,
    /// Runs turns on an app server that stays running.
    pub keep_warm: bool,
    pub web_search: WebSearch,
}

impl Launch {
    /// Whether our instructions replace Codex's. Empty ones cannot, as Codex refuses them.
    pub(super) fn is_lean(&self) -> bool {
        !self.native_harness && !self.instructions.trim().is_empty()
    }
}
