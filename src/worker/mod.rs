//! The tokio runtime, and all that runs on it. Only owned values cross to and from the main thread.

mod attempts;
mod checked;
mod outcome;
mod prewarm;
mod progress;
mod repair;
pub mod route;
mod services;
mod setup;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::AbortHandle;

pub use attempts::RequestInput;
pub use checked::{Checked, CompileInput, Finding, VerifyInput};
pub use outcome::{Dialogue, Failure, Finished, Outcome};
pub use prewarm::PrewarmInput;
pub use progress::{Progress, Stage, Update};
pub use repair::RepairPolicy;
pub use setup::{SetupItem, SetupReport};

use crate::project::{EditorClient, EditorSnapshot};
use crate::settings::Settings;
use services::Services;

/// Tasks kill their processes as they are dropped, and that must be done before the editor exits.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Worker {
    /// Only `None` while it is dropped.
    runtime: Option<Runtime>,
    handle: Handle,
    services: Arc<Services>,
}

/// Work in progress and its messages. Dropping it stops the work and kills its processes.
pub struct Task<Message> {
    handle: AbortHandle,
    messages: UnboundedReceiver<Message>,
}

impl Worker {
    pub fn new(root: PathBuf, editor: EditorClient) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(2)
            .thread_name("godex")
            .enable_all()
            .build()?;
        Ok(Self {
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            services: Arc::new(Services::new(root, editor)),
        })
    }

    /// Runs a request to its end. `port` is the language server's.
    pub fn ask(&self, input: RequestInput, editor: EditorSnapshot, port: u16) -> Task<Update> {
        self.spawn(|services, updates| attempts::run(services, input, editor, port, updates))
    }

    /// Plans and compiles an answer again, for a later snapshot.
    pub fn verify(&self, input: VerifyInput, port: u16) -> Task<Update> {
        self.spawn(|services, updates| async move {
            let checked = input.run(&services.checker, port).await;
            let _ = updates.send(Update::Verified(checked.map(Box::new)));
        })
    }

    /// Does what it can of a request while its marker is being typed. Nothing of the user's is
    /// sent.
    pub fn prewarm(&self, input: PrewarmInput) {
        let project = Arc::clone(&self.services.project);
        self.handle.spawn_blocking(move || project.refresh());
        let services = Arc::clone(&self.services);
        self.handle
            .spawn(async move { services.prewarm(input).await });
    }

    /// Without a port, the language server is left out.
    pub fn check_setup(&self, settings: Settings, port: Option<u16>) -> Task<SetupReport> {
        self.spawn(|services, reports| async move {
            let _ = reports.send(setup::check(&services, &settings, port).await);
        })
    }

    fn spawn<Message, Work>(
        &self,
        work: impl FnOnce(Arc<Services>, UnboundedSender<Message>) -> Work,
    ) -> Task<Message>
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        let (sender, messages) = mpsc::unbounded_channel();
        let task = self.handle.spawn(work(Arc::clone(&self.services), sender));
        Task {
            handle: task.abort_handle(),
            messages,
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
        }
    }
}

impl<Message> Task<Message> {
    pub fn poll(&mut self) -> Option<Message> {
        self.messages.try_recv().ok()
    }

    /// True if no more messages can come. Before the last one, only a panic does that.
    pub fn has_ended(&self) -> bool {
        self.messages.is_closed() && self.messages.is_empty()
    }
}

impl<Message> Drop for Task<Message> {
    fn drop(&mut self) {
        self.handle.abort();
    }
}
