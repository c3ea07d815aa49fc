//! The tokio runtime, and all that runs on it. Only owned values cross to and from the main thread.

mod conduct;
pub mod policy;
pub mod route;
mod setup;
mod standby;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::AbortHandle;

pub use conduct::Finished;
pub use setup::{Finding, Survey};
use standby::Standby;
pub struct Thread {
    conversation: crate::codex::Conversation,
    briefing: crate::prompt::Briefing,
}

use crate::change::fit::Style;
use crate::check::Checker;
use crate::codex::{Codex, Launch};
use crate::project::EditorClient;
use crate::project::EditorSnapshot;
use crate::project::Project;
use crate::prompt::context::{self, ContextError};
use crate::prompt::upgrade;
use crate::request::Request;
use crate::request::marker::Mode;
use crate::session::history::Progress;
use crate::settings::Settings;
use crate::worker::route::Route;

pub const MAX_RUNNING: usize = 4;

pub struct Worker {
    /// Only `None` while it is dropped.
    runtime: Option<Runtime>,
    handle: Handle,
    services: Arc<Services>,
}

/// What the editor knew when a request was made.
pub struct Order {
    pub request: Request,
    pub settings: Settings,
    /// For a script with no indented line yet.
    pub style: Style,
    pub language_server_port: u16,
    /// The conversation that an `#R` continues.
    pub thread: Option<Thread>,
}

pub enum Update {
    Progress(Progress),
    Finished(Box<Finished>),
}

/// Work in progress and its news. Dropping it stops the work and kills its processes.
pub struct Task<News> {
    handle: AbortHandle,
    news: UnboundedReceiver<News>,
}

struct Services {
    root: PathBuf,
    codex: Codex,
    project: Arc<Project>,
    checker: Checker,
    slots: Semaphore,
    standby: Standby,
}

impl Worker {
    pub fn new(root: PathBuf, classes: EditorClient) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(2)
            .thread_name("godex")
            .enable_all()
            .build()?;
        let services = Services {
            codex: Codex::default(),
            project: Arc::new(Project::new(root.clone())),
            checker: Checker::new(root.clone(), classes),
            slots: Semaphore::new(MAX_RUNNING),
            standby: Standby::default(),
            root,
        };
        Ok(Self {
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            services: Arc::new(services),
        })
    }

    pub fn start(&self, order: Order, live: EditorSnapshot) -> Task<Update> {
        self.spawn(|services, news| conduct::run(services, order, live, news))
    }

    /// Does what it can of a request while its marker is being typed. Nothing of the user's is sent.
    pub fn anticipate(&self, settings: Settings, route: Route, mode: Mode) {
        let project = Arc::clone(&self.services.project);
        self.handle.spawn_blocking(move || project.refresh());
        self.handle.spawn(standby::prepare(
            Arc::clone(&self.services),
            settings,
            route,
            mode,
        ));
    }

    /// Without a port, the language server is left out.
    pub fn survey(&self, settings: Settings, language_server_port: Option<u16>) -> Task<Survey> {
        self.spawn(|services, news| async move {
            let _ = news.send(setup::survey(&services, &settings, language_server_port).await);
        })
    }

    fn spawn<News, Work>(
        &self,
        work: impl FnOnce(Arc<Services>, UnboundedSender<News>) -> Work,
    ) -> Task<News>
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        let (sender, news) = mpsc::unbounded_channel();
        Task {
            handle: self
                .handle
                .spawn(work(Arc::clone(&self.services), sender))
                .abort_handle(),
            news,
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Tasks kill their processes as they are dropped, and that must be done before the editor exits.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(Duration::from_millis(500));
        }
    }
}

impl<News> Task<News> {
    pub fn poll(&mut self) -> Option<News> {
        self.news.try_recv().ok()
    }

    /// True if no more news can come. Before the last message, only a panic does that.
    pub fn is_silent(&self) -> bool {
        self.news.is_closed() && self.news.is_empty()
    }
}

impl<News> Drop for Task<News> {
    fn drop(&mut self) {
        self.handle.abort();
    }
}

impl Services {
    fn launch(&self, settings: &Settings) -> Result<Launch, ContextError> {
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
}
