//! A stand-in for the model service, on loopback, and a launcher that points the real Codex CLI at it.

mod launcher;
mod request;
mod response;
mod server;

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub use request::Request;
pub use response::{Gate, Response, Usage};

/// The made-up key that [`SignIn::Provider`] expects as a bearer token.
pub const PROVIDER_KEY: &str = "made-up-provider-key";

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Every reply waits this long, and every new connection twice as long again.
    pub round_trip: Duration,
    pub sign_in: SignIn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SignIn {
    /// TLS and a websocket, with made-up tokens in `auth.json`.
    #[default]
    ChatGpt,
    /// Plain HTTP and server-sent events, as the provider `local` in `config.toml`. Its model is `local-model`.
    Provider,
}

/// Serves until it is dropped. It needs no runtime from its caller, and may be used inside one.
pub struct Service {
    state: Arc<server::State>,
    launcher: launcher::Launcher,
    runtime: Option<Runtime>,
    _folder: TempDir,
}

impl Service {
    /// Signed in with ChatGPT, with no delay. `model` runs once for each request and may block.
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
        let folder = tempfile::Builder::new()
            .prefix("godex-service-")
            .tempdir()?;
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        let launcher = launcher::Launcher::write(
            codex,
            folder.path(),
            listener.local_addr()?,
            options.sign_in,
        )?;
        let tls = (options.sign_in == SignIn::ChatGpt)
            .then(|| server::tls(&launcher.certificate))
            .transpose()?;
        let state = Arc::new(server::State {
            model: Box::new(model),
            round_trip: options.round_trip,
            catalog: launcher.bundled_catalog()?.into(),
            requests: Mutex::default(),
        });
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        runtime.spawn(server::serve(listener, tls, state.clone()));
        Ok(Self {
            state,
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

    /// Scheme, host and port. Any path under it that ends in `/responses` reaches the model.
    pub fn origin(&self) -> &str {
        &self.launcher.origin
    }

    /// The requests for model output so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.state
            .requests
            .lock()
            .expect("no holder of this lock panics")
            .clone()
    }

    /// Blocks until `count` requests have arrived, and panics if that takes a minute.
    pub fn wait_for_requests(&self, count: usize) -> Vec<Request> {
        let start = Instant::now();
        loop {
            let requests = self.requests();
            if requests.len() >= count {
                return requests;
            }
            assert!(
                start.elapsed().as_secs() < 60,
                "{} of {count} requests arrived",
                requests.len()
            );
            thread::sleep(Duration::from_millis(5));
        }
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

/// The plain launch that benchmarks compare Godex with. `codex` is a launcher or the user's own; the prompt goes on stdin.
pub fn baseline_command(codex: &Path, project: &Path, schema: &Path) -> Command {
    let mut command = Command::new(codex);
    // After the subcommand, these would make an older Codex drop the launcher's own.
    for setting in [
        "model_reasoning_effort=low",
        "web_search=cached",
        "features.image_generation=false",
    ] {
        command.args(["-c", setting]);
    }
    command.args([
        "exec",
        "--json",
        "--sandbox",
        "read-only",
        "--skip-git-repo-check",
        "--ephemeral",
    ]);
    command
        .args(["--ignore-user-config", "--ignore-rules", "--output-schema"])
        .arg(schema);
    command.arg("-").current_dir(project);
    command
}

/// Writes a script that can run at once. A child writes it: had this process the file open while another thread
/// forked, running it would fail with "Text file busy".
#[cfg(unix)]
pub fn write_executable(path: &Path, script: &str) -> Result<()> {
    let write = r#"printf %s "$2" > "$1" && chmod +x "$1""#;
    let status = Command::new("/bin/sh")
        .args(["-c", write, "sh"])
        .arg(path)
        .arg(script)
        .status()?;
    anyhow::ensure!(status.success(), "Cannot write {}", path.display());
    Ok(())
}
