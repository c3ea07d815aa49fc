//! Runs turns on the Codex CLI, read-only. It knows nothing of markers, GDScript or Godot.
//!
//! [`Codex`] finds the CLI (`locate`) and asks it once how it is set up (`setup`). A
//! [`Conversation`] then runs each turn on `codex exec` (`exec`) or on a running `codex app-server`
//! (`warm`). Both start their process from a `process_config`, read its messages with the types in
//! `protocol`, and hand the same events to a `tracker`, which makes the reply.

mod cli;
mod conversation;
mod error;
mod exec;
mod launch;
pub mod locate;
mod lock;
mod overrides;
mod process;
mod process_config;
mod protocol;
mod quote;
mod rpc;
mod scratch;
mod setup;
mod shared;
mod tracker;
mod transcript;
mod turn;
mod version;
mod warm;

use std::path::PathBuf;
use std::sync::Arc;

pub use conversation::Conversation;
pub use error::Error;
pub use launch::Launch;
pub use setup::{Catalog, Model, SignIn};
use shared::SharedState;
pub use turn::{Activity, Message, Options, Reply, Usage};
pub use version::MINIMUM_VERSION;
pub use warm::WarmObstacle;

/// Starts conversations, and remembers what they have in common.
///
/// Dropping the last clone and its conversations ends every process.
#[derive(Clone, Default)]
pub struct Codex {
    shared: Arc<SharedState>,
}

/// Which Codex was found, and how it is set up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installation {
    pub path: PathBuf,
    pub version: String,
    pub sign_in: SignIn,
    /// The custom provider's name, or `None` for OpenAI.
    pub provider: Option<String>,
    /// Why requests would use `codex exec` even with `keep_warm`.
    pub not_warm: Option<WarmObstacle>,
}

impl Codex {
    pub fn conversation(&self, launch: Launch) -> Conversation {
        Conversation::new(self.shared.clone(), launch)
    }

    /// The models that Codex offers.
    ///
    /// After the first time this costs a few `stat` calls, until Codex, its config or its sign-in
    /// changes.
    pub async fn catalog(&self, launch: &Launch) -> Result<Arc<Catalog>, Error> {
        let setup = self.shared.setup(launch).await?;
        Ok(Arc::new(setup.catalog(launch)))
    }

    pub async fn status(&self, launch: &Launch) -> Result<Installation, Error> {
        let setup = self.shared.setup(launch).await?;
        Ok(Installation {
            path: setup.cli.program.path().into(),
            version: setup.cli.version.to_string(),
            sign_in: setup.sign_in,
            provider: setup.config.provider.clone(),
            not_warm: WarmObstacle::find(&setup),
        })
    }
}
