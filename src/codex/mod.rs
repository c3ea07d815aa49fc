//! Runs turns on the Codex CLI, read-only. It knows nothing of markers, GDScript or Godot.
//!
//! [`Codex`] asks the CLI once how it is set up (`setup`). A [`Conversation`] then runs each turn on `codex exec`
//! (`exec`) or on a running `codex app-server` (`warm`). Both take their configuration from `settings` and report
//! through `progress`.

mod catalog;
mod conversation;
mod error;
mod exec;
pub mod locate;
mod process;
mod progress;
mod rpc;
mod scratch;
mod settings;
mod setup;
mod warm;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;
use tokio::task::JoinSet;

use crate::settings::WebSearch;
pub use catalog::{Catalog, Model};
pub use conversation::{Conversation, Message, Options, Reply};
pub use error::Error;
pub use progress::{Event, Usage};
use setup::Setup;
pub use setup::{MINIMUM_VERSION, SignIn};

/// What is remembered between requests. Dropping the last clone and its conversations ends every process.
#[derive(Clone, Default)]
pub struct Codex {
    setup: Arc<tokio::sync::Mutex<Option<Arc<Setup>>>>,
    rejected: settings::Rejected,
    warm: warm::Keeper,
    last_notice: Arc<Mutex<String>>,
    tasks: Arc<Mutex<JoinSet<()>>>,
}

/// The settings that hold for a whole conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub executable: String,
    pub project: PathBuf,
    /// They replace Codex's own agent instructions, or lead the first message if `native_harness` keeps those.
    pub instructions: String,
    pub use_git: bool,
    pub ephemeral: bool,
    /// Skips the user's config, unless that says where requests go.
    pub fast_mode: bool,
    pub native_harness: bool,
    pub keep_warm: bool,
    pub web_search: WebSearch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub path: PathBuf,
    pub version: String,
    pub sign_in: SignIn,
    /// The custom provider's name, or `None` for OpenAI.
    pub provider: Option<String>,
    /// Why requests would use `codex exec` even with `keep_warm`.
    pub not_warm: Option<String>,
}

impl Codex {
    pub fn conversation(&self, launch: Launch) -> Conversation {
        Conversation::new(self.clone(), launch)
    }

    /// Costs a few `stat` calls after the first time, until Codex, its config or its sign-in changes.
    pub async fn catalog(&self, launch: &Launch) -> Result<Arc<Catalog>, Error> {
        Ok(Arc::new(self.setup(launch).await?.catalog(launch)))
    }

    pub async fn status(&self, launch: &Launch) -> Result<Status, Error> {
        let setup = self.setup(launch).await?;
        Ok(Status {
            path: setup.program.path().into(),
            version: setup.version.to_string(),
            sign_in: setup.sign_in,
            provider: setup.config.provider.clone(),
            not_warm: warm::obstacle(&setup),
        })
    }

    async fn setup(&self, launch: &Launch) -> Result<Arc<Setup>, Error> {
        let program = locate::locate(&launch.executable).await?;
        let mut cached = self.setup.clone().lock_owned().await;
        if let Some(setup) = cached
            .as_ref()
            .filter(|setup| setup.holds_for(&program, &launch.project))
        {
            return Ok(setup.clone());
        }
        let project = launch.project.clone();
        let probe = self.detach(async move {
            let setup = Arc::new(Setup::probe(program, project).await?);
            Ok(cached.insert(setup).clone())
        });
        probe.await.unwrap_or(Err(Error::Unresponsive))
    }

    /// A failure may come of something that no file shows, such as a retired model or a catalog fetched offline.
    fn forget_setup(&self) {
        if let Ok(mut cached) = self.setup.try_lock() {
            *cached = None;
        }
    }

    /// Lets start-up work finish for the next caller when this one is cancelled. It still ends with the last clone.
    fn detach<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        let mut tasks = lock(&self.tasks);
        while tasks.try_join_next().is_some() {}
        tasks.spawn(async move { drop(sender.send(work.await)) });
        receiver
    }
}

impl Launch {
    /// Codex refuses empty instructions.
    fn is_lean(&self) -> bool {
        !self.native_harness && !self.instructions.trim().is_empty()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
