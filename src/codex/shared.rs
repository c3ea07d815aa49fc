//! What all conversations share.

use std::sync::{Arc, Mutex};

use tokio::sync::{Mutex as AsyncMutex, oneshot};
use tokio::task::JoinSet;

use super::error::Error;
use super::launch::Launch;
use super::locate::locate;
use super::lock::lock;
use super::process_config::RejectedKeys;
use super::setup::Setup;
use super::warm::ServerKeeper;

/// Dropping it stops the app server and all start-up work.
#[derive(Default)]
pub struct SharedState {
    pub rejected_keys: RejectedKeys,
    pub keeper: ServerKeeper,
    /// The last notice that the user was given, which is not given again.
    pub last_notice: Mutex<String>,
    setup: Arc<AsyncMutex<Option<Arc<Setup>>>>,
    tasks: Mutex<JoinSet<()>>,
}

impl SharedState {
    /// How Codex is set up. It is asked again only when the last answer may no longer hold.
    pub async fn setup(&self, launch: &Launch) -> Result<Arc<Setup>, Error> {
        let program = locate(&launch.executable).await?;
        let mut cached = self.setup.clone().lock_owned().await;
        if let Some(setup) = &*cached
            && setup.holds_for(&program, &launch.project)
        {
            return Ok(setup.clone());
        }
        let project = launch.project.clone();
        let probe = self.detach(async move {
            let setup = Arc::new(Setup::probe(program, project).await?);
            *cached = Some(setup.clone());
            Ok(setup)
        });
        probe.await.unwrap_or(Err(Error::Unresponsive))
    }

    /// Has Codex asked again next time. A failure may come of something that no file shows, such as
    /// a retired model or a catalog that was fetched offline.
    pub fn forget_setup(&self) {
        if let Ok(mut cached) = self.setup.try_lock() {
            *cached = None;
        }
    }

    /// Runs start-up work in a task, so that it finishes for the next caller when this one is
    /// cancelled. `work` must not hold this state, or dropping the state would not end it.
    pub fn detach<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        let mut tasks = lock(&self.tasks);
        // The set keeps finished tasks until they are joined.
        while tasks.try_join_next().is_some() {}
        tasks.spawn(async move {
            // The caller may have stopped waiting.
            let _ = sender.send(work.await);
        });
        receiver
    }
}
