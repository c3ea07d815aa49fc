//! A stand-in for the model service, on loopback, and a launcher that points the real Codex CLI at
//! it.

mod backend;
mod baseline;
mod launcher;
mod playback;
mod request;
mod response;
mod server;
mod tls;
mod websocket;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};

use crate::wait::{WAIT_TIMEOUT, eventually};
use backend::Backend;
use launcher::Launcher;

pub use baseline::baseline_command;
#[cfg(unix)]
pub use launcher::write_executable;
pub use launcher::{PROVIDER_KEY, SignIn};
pub use request::Request;
pub use response::{Gate, Response, Usage};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Every reply waits this long, and every new connection twice as long again.
    pub round_trip: Duration,
    pub sign_in: SignIn,
}

/// A running service, which stops on drop. It needs no Tokio runtime from its caller, and may be
/// used inside one.
pub struct Service {
    backend: Arc<Backend>,
    launcher: Launcher,
    /// `None` once the service is offline.
    runtime: Option<Runtime>,
    _folder: TempDir,
}

impl Service {
    /// Starts a service with no delay, for a Codex that is signed in with ChatGPT. `model` runs
    /// once for each request, and may block.
    pub fn start(
        codex: &Path,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::start_with(codex, Options::default(), model)
    }

    pub fn start_with(
        codex: &Path,
        options: Options,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Result<Self> {
        let folder = TempDir::with_prefix("godex-service-")?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let launcher = Launcher::write(codex, folder.path(), address, options.sign_in)?;
        let tls = match options.sign_in {
            SignIn::ChatGpt => Some(tls::acceptor(&launcher.authority_file)?),
            SignIn::Provider => None,
        };
        let catalog = launcher.bundled_catalog()?;
        let backend = Arc::new(Backend::new(model, options.round_trip, catalog));
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        runtime.spawn(server::serve(listener, tls, Arc::clone(&backend)));
        Ok(Self {
            backend,
            launcher,
            runtime: Some(runtime),
            _folder: folder,
        })
    }

    /// The value for the `codex_executable` setting. Nothing that it starts can reach another host.
    pub fn launcher(&self) -> &Path {
        &self.launcher.path
    }

    /// The launcher's `CODEX_HOME`.
    pub fn home(&self) -> &Path {
        &self.launcher.home
    }

    /// The scheme, host and port. Any path under it that ends in `/responses` reaches the model.
    pub fn origin(&self) -> &str {
        &self.launcher.origin
    }

    /// The requests for model output so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.backend.requests().clone()
    }

    /// The requests but for the first `skipped`, which are not copied.
    pub fn requests_after(&self, skipped: usize) -> Vec<Request> {
        self.backend.requests()[skipped..].to_vec()
    }

    /// Blocks until `count` requests have arrived, and returns all so far. Panics if that takes a
    /// minute.
    #[track_caller]
    pub fn wait_for_requests(&self, count: usize) -> Vec<Request> {
        eventually(WAIT_TIMEOUT, || self.backend.requests().len() >= count);
        let requests = self.requests();
        let arrived = requests.len();
        assert!(arrived >= count, "{arrived} of {count} requests arrived");
        requests
    }

    /// Closes the port and every connection, as if the network had gone. The launcher stays.
    pub fn go_offline(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.go_offline();
    }
}
