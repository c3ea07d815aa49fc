//! Keeps one `codex app-server` ready, for as long as it is used and can be kept read-only.

mod obstacle;
mod server;
mod thread;
mod turn_state;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Mutex as AsyncMutex;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::error::Error;
use super::launch::Launch;
use super::lock::lock;
use super::process_config::{RejectedKeys, Restarts};
use super::setup::Setup;
use super::turn::Options;
pub use obstacle::WarmObstacle;
use server::WarmServer;
pub use thread::WarmThread;

const IDLE_TIMEOUT: Duration = Duration::from_secs(10 * 60);

/// Owns the server. A running turn shares it, so that replacing or stopping it cuts no turn short.
#[derive(Clone, Default)]
pub struct ServerKeeper {
    server: Arc<AsyncMutex<Option<Arc<WarmServer>>>>,
    /// Holds the one task that stops the server when it has been idle.
    idle_timer: Arc<Mutex<JoinSet<()>>>,
}

impl ServerKeeper {
    /// Opens a thread, on a new server if the kept one will not do.
    pub async fn open_thread(
        &self,
        setup: &Arc<Setup>,
        launch: &Launch,
        options: &Options,
        rejected_keys: &RejectedKeys,
    ) -> Result<WarmThread, Error> {
        let mut restarts = Restarts::new(rejected_keys);
        loop {
            let server = self.server(setup, launch.is_lean(), rejected_keys).await?;
            match WarmThread::open(&server, launch, options).await {
                Ok(thread) => return Ok(thread),
                Err(error) => restarts.recover(&server.config, error)?,
            }
        }
    }

    /// Starts the idle time afresh.
    pub fn postpone_stop(&self) {
        let server = self.server.clone();
        let idle_time = sleep(IDLE_TIMEOUT);
        let mut timer = JoinSet::new();
        timer.spawn(async move {
            idle_time.await;
            *server.lock().await = None;
        });
        *lock(&self.idle_timer) = timer;
    }

    async fn server(
        &self,
        setup: &Arc<Setup>,
        is_lean: bool,
        rejected_keys: &RejectedKeys,
    ) -> Result<Arc<WarmServer>, Error> {
        let mut kept = self.server.lock().await;
        if let Some(server) = &*kept
            && server.suits(setup)
            && server.is_lean == is_lean
        {
            return Ok(server.clone());
        }
        // The old server goes first, and stays gone if no new one starts.
        *kept = None;
        let server = Arc::new(WarmServer::start(setup, is_lean, rejected_keys).await?);
        *kept = Some(server.clone());
        Ok(server)
    }
}
