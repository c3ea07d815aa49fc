//! What all tasks share.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::prewarm::{PrewarmInput, Prewarmed};
use crate::check::Checker;
use crate::codex::{Codex, Launch};
use crate::project::{EditorClient, Project};
use crate::prompt::context::{self, ContextError};
use crate::prompt::upgrade;
use crate::settings::Settings;

const MAX_RUNNING_REQUESTS: usize = 4;

pub struct Services {
    pub root: PathBuf,
    pub codex: Codex,
    pub project: Arc<Project>,
    pub checker: Checker,
    pub request_slots: Semaphore,
    pub prewarmed: Prewarmed,
}

impl Services {
    pub fn new(root: PathBuf, editor: EditorClient) -> Self {
        Self {
            codex: Codex::default(),
            project: Arc::new(Project::new(root.clone())),
            checker: Checker::new(root.clone(), editor),
            request_slots: Semaphore::new(MAX_RUNNING_REQUESTS),
            prewarmed: Prewarmed::default(),
            root,
        }
    }

    /// How Codex is started under these settings, with the context files as they are now.
    pub fn launch(&self, settings: &Settings) -> Result<Launch, ContextError> {
        // The editor reports a failure of this when Godex is switched on or off.
        let _ = upgrade::keep_edited_context(&self.root);
        Ok(Launch {
            executable: settings.codex_executable.clone(),
            project: self.root.clone(),
            instructions: context::instructions(&self.root)?,
            use_git: settings.use_git,
            ephemeral: settings.use_ephemeral,
            fast_mode: settings.fast_mode,
            native_harness: settings.use_native_harness,
            keep_warm: settings.keep_warm,
            web_search: settings.web_search_mode,
        })
    }

    /// Whatever goes wrong here goes wrong again in the request, which reports it.
    pub async fn prewarm(&self, input: PrewarmInput) {
        if let Ok(launch) = self.launch(&input.settings) {
            self.prewarmed.keep_ready(&self.codex, launch, &input).await;
        }
    }
}
