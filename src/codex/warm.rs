//! Keeps one `codex app-server` ready, for as long as it is used and can be kept read-only.

mod thread;

use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use semver::Version;
use tokio::task::JoinSet;

use super::rpc::Rpc;
use super::scratch::Scratch;
use super::settings::{Rejected, Settings};
use super::setup::Setup;
use super::{Error, Launch, MINIMUM_VERSION, Options, lock};
pub use thread::{Outcome, Thread};

const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// The versions that the tests have shown to keep even an allowed command in the sandbox, once the thread is denied
/// any file. Codex does not promise that, and its default sandbox on Windows cannot deny a read.
const CONFINES_RULES: RangeInclusive<Version> = MINIMUM_VERSION..=Version::new(0, 177, 4);

/// Why the app server would not behave as `codex exec` does.
pub fn obstacle(setup: &Setup) -> Option<String> {
    if !setup.config.is_known() {
        return Some(
            "Codex's app server cannot show its config, as when a wrapper script passes --profile or --oss.".into(),
        );
    }
    if setup.has_key_variable {
        return Some(
            "Codex's app server ignores CODEX_API_KEY. Run `codex login --with-api-key` instead."
                .into(),
        );
    }
    let can_confine = cfg!(unix) && CONFINES_RULES.contains(&setup.version);
    let file = rules_file(setup).filter(|_| !can_confine)?;
    Some(format!(
        "The rules in {} could run a command outside the read-only sandbox.",
        file.display()
    ))
}

/// The app server has no `--ignore-rules`. A rule allows by default, so any text counts.
fn rules_file(setup: &Setup) -> Option<PathBuf> {
    let files = setup
        .config
        .folders
        .iter()
        .flat_map(|folder| fs::read_dir(folder.join("rules")))
        .flatten()
        .flatten();
    let mut rules = files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|kind| kind == "rules"));
    let is_blank = |text: String| {
        text.lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with('#'))
    };
    let file = rules.find(|path| !fs::read_to_string(path).is_ok_and(is_blank))?;
    Some(dunce::canonicalize(&file).unwrap_or(file))
}

/// Owns the server. A running turn shares it, so that replacing or stopping it cuts no turn short.
#[derive(Clone, Default)]
pub struct Keeper {
    server: Arc<tokio::sync::Mutex<Option<Arc<Server>>>>,
    timer: Arc<Mutex<JoinSet<()>>>,
}

struct Server {
    rpc: Rpc,
    setup: Arc<Setup>,
    is_lean: bool,
    scratch: Scratch,
}

impl Keeper {
    pub async fn open(
        &self,
        setup: &Arc<Setup>,
        launch: &Launch,
        options: &Options,
        rejected: &Rejected,
    ) -> Result<Thread, Error> {
        let server = {
            let mut kept = self.server.lock().await;
            let server = match kept
                .take()
                .filter(|server| server.suits(setup) && server.is_lean == launch.is_lean())
            {
                Some(server) => server,
                None => Arc::new(Server::start(setup, launch.is_lean(), rejected).await?),
            };
            kept.insert(server).clone()
        };
        Thread::open(&server, launch, options).await
    }

    pub fn postpone_stop(&self) {
        let (server, idle) = (self.server.clone(), tokio::time::sleep(IDLE_LIMIT));
        let mut timer = JoinSet::new();
        timer.spawn(async move {
            idle.await;
            *server.lock().await = None;
        });
        *lock(&self.timer) = timer;
    }
}

impl Server {
    async fn start(setup: &Arc<Setup>, is_lean: bool, rejected: &Rejected) -> Result<Self, Error> {
        loop {
            let mut scratch = Scratch::new(&setup.program)?;
            let settings = Settings::for_turns(setup, is_lean, &mut scratch, rejected)?;
            match Rpc::start(settings.command(
                &setup.program,
                &setup.version,
                &setup.project,
                &["app-server"],
            ))
            .await
            {
                Err(error) if rejected.learn(setup, &settings.optional, &error) => {}
                started => {
                    return Ok(Self {
                        rpc: started?.0,
                        setup: setup.clone(),
                        is_lean,
                        scratch,
                    });
                }
            }
        }
    }

    /// A changed config may hold a server that this process was not told to switch off.
    fn suits(&self, setup: &Arc<Setup>) -> bool {
        self.setup == *setup && self.rpc.is_running()
    }
}
