//! A series of turns, each on whichever transport can run it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::oneshot;

use super::error::{Error, TurnError};
use super::exec::Exec;
use super::launch::Launch;
use super::lock::lock;
use super::process_config::Restarts;
use super::setup::{Setup, SignIn};
use super::shared::SharedState;
use super::tracker::EventHandler;
use super::transcript::Transcript;
use super::turn::{Activity, Message, Options, Reply};
use super::warm::{WarmObstacle, WarmThread};

/// Turns that build on each other.
///
/// Dropping it, or a running turn, stops what it started. Between turns it needs no process.
pub struct Conversation {
    shared: Arc<SharedState>,
    launch: Launch,
    transcript: Transcript,
    prepared_exec: Option<PreparedExec>,
    /// A thread that is being opened. It stays here if the caller is cancelled meanwhile.
    opening_thread: Option<oneshot::Receiver<Result<WarmThread, Error>>>,
    /// A thread that has seen the whole transcript, or nothing yet.
    thread: Option<WarmThread>,
}

/// A `codex exec` that waits for its prompt, and what it was started for.
struct PreparedExec {
    exec: Exec,
    options: Options,
    setup: Arc<Setup>,
}

/// Why a turn runs on `codex exec` in spite of `keep_warm`.
#[derive(Debug, thiserror::Error)]
enum FallbackReason {
    #[error(transparent)]
    Obstacle(WarmObstacle),
    /// The server failed before it asked the model.
    #[error(transparent)]
    ServerFailed(Error),
}

impl Conversation {
    pub(super) fn new(shared: Arc<SharedState>, launch: Launch) -> Self {
        Self {
            shared,
            launch,
            transcript: Transcript::default(),
            prepared_exec: None,
            opening_thread: None,
            thread: None,
        }
    }

    /// Runs a turn, and returns as soon as it completes. A turn that fails or is dropped leaves no
    /// trace in the conversation.
    pub async fn turn(
        &mut self,
        options: &Options,
        message: Message,
        mut on_event: impl FnMut(Activity) + Send,
    ) -> Result<Reply, Error> {
        let result = self.run(options, &message, &mut on_event).await;
        self.prepared_exec = None;
        match &result {
            Ok(reply) => {
                let text = reply.text.clone().unwrap_or_default();
                self.transcript.push(message, text);
            }
            Err(_) => self.shared.forget_setup(),
        }
        result
    }

    /// Gets ready for a turn, and sends nothing of the user's.
    ///
    /// It is safe to cancel and to repeat. A failure is left for the turn to meet again and report.
    pub async fn prepare(&mut self, options: &Options) {
        let Ok(setup) = self.usable_setup().await else {
            return;
        };
        if self.launch.keep_warm && WarmObstacle::find(&setup).is_none() {
            self.thread = self.take_thread(&setup, options).await.ok();
        } else if let Ok(exec) = self.take_exec(&setup, options, &[]) {
            self.prepared_exec = Some(PreparedExec {
                exec,
                options: options.clone(),
                setup,
            });
        }
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// How many turns have completed.
    pub fn turns(&self) -> usize {
        self.transcript.turns()
    }

    /// Keeps only the first `turns` turns.
    pub fn rewind(&mut self, turns: usize) {
        if turns >= self.transcript.turns() {
            return;
        }
        self.transcript.truncate(turns);
        if self.thread.as_ref().is_some_and(WarmThread::has_history) {
            self.thread = None;
        }
    }

    async fn run(
        &mut self,
        options: &Options,
        message: &Message,
        on_event: &mut EventHandler<'_>,
    ) -> Result<Reply, Error> {
        let setup = self.usable_setup().await?;
        if self.launch.keep_warm {
            let reason = match WarmObstacle::find(&setup) {
                Some(obstacle) => FallbackReason::Obstacle(obstacle),
                None => match self.run_warm(&setup, options, message, on_event).await {
                    Ok(reply) => return Ok(reply),
                    Err(TurnError::Failed(error)) => return Err(error),
                    Err(TurnError::NotStarted(error)) => FallbackReason::ServerFailed(error),
                },
            };
            self.thread = None;
            self.report_fallback(&reason, on_event);
        }
        self.run_exec(&setup, options, message, on_event).await
    }

    /// The set-up, if it can run a turn. No prompt is sent that is sure to be refused.
    async fn usable_setup(&self) -> Result<Arc<Setup>, Error> {
        let setup = self.shared.setup(&self.launch).await?;
        if setup.sign_in == SignIn::SignedOut {
            return Err(Error::SignedOut);
        }
        if self.launch.use_git && !is_in_git_repository(&self.launch.project) {
            return Err(Error::NotGit);
        }
        Ok(setup)
    }

    /// Tells the user why `keep_warm` is not used, unless that is what they were last told.
    fn report_fallback(&self, reason: &FallbackReason, on_event: &mut EventHandler<'_>) {
        let notice = format!("Using `codex exec` in place of keep_warm. {reason}");
        let mut last_notice = lock(&self.shared.last_notice);
        if *last_notice == notice {
            return;
        }
        last_notice.clone_from(&notice);
        drop(last_notice);
        on_event(Activity::Notice(notice));
    }

    async fn run_exec(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
        message: &Message,
        on_event: &mut EventHandler<'_>,
    ) -> Result<Reply, Error> {
        let message = self.transcript.with_history(&self.launch, message);
        let mut restarts = Restarts::new(&self.shared.rejected_keys);
        loop {
            let mut exec = self.take_exec(setup, options, &message.images)?;
            match exec.run(&message.text, on_event).await {
                Ok(reply) => return Ok(reply),
                Err(TurnError::Failed(error)) => return Err(error),
                Err(TurnError::NotStarted(error)) => restarts.recover(exec.config(), error)?,
            }
        }
    }

    /// The prepared `codex exec` if it can run this turn, or else a new one.
    fn take_exec(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
        images: &[PathBuf],
    ) -> Result<Exec, Error> {
        if let Some(mut prepared) = self.prepared_exec.take()
            && prepared.options == *options
            && prepared.setup == *setup
            && images.is_empty()
            && prepared.exec.is_ready()
        {
            return Ok(prepared.exec);
        }
        let rejected_keys = &self.shared.rejected_keys;
        Exec::start(setup, &self.launch, options, images, rejected_keys)
    }

    async fn run_warm(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
        message: &Message,
        on_event: &mut EventHandler<'_>,
    ) -> Result<Reply, TurnError> {
        let mut restarts = Restarts::new(&self.shared.rejected_keys);
        loop {
            let opened = self.take_thread(setup, options).await;
            let mut thread = opened.map_err(TurnError::NotStarted)?;
            let message = if thread.has_history() {
                message.clone()
            } else {
                self.transcript.with_history(&self.launch, message)
            };
            let result = thread.run(options, &message, on_event).await;
            self.shared.keeper.postpone_stop();
            match result {
                Ok(reply) => {
                    self.thread = Some(thread);
                    return Ok(reply);
                }
                Err(TurnError::NotStarted(error)) if thread.has_lost_files() => {
                    let recovered = restarts.recover_from_lost_files(error);
                    recovered.map_err(TurnError::NotStarted)?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// The conversation's thread if it can run this turn, or else a new one.
    async fn take_thread(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
    ) -> Result<WarmThread, Error> {
        if self.opening_thread.is_some() {
            self.thread = self.finish_opening().await.ok();
        }
        self.shared.keeper.postpone_stop();
        if let Some(thread) = self.thread.take()
            && thread.suits(setup, &self.launch, options)
        {
            return Ok(thread);
        }
        self.start_opening(setup.clone(), options.clone());
        self.finish_opening().await
    }

    fn start_opening(&mut self, setup: Arc<Setup>, options: Options) {
        let keeper = self.shared.keeper.clone();
        let rejected_keys = self.shared.rejected_keys.clone();
        let launch = self.launch.clone();
        self.opening_thread = Some(self.shared.detach(async move {
            keeper
                .open_thread(&setup, &launch, &options, &rejected_keys)
                .await
        }));
    }

    async fn finish_opening(&mut self) -> Result<WarmThread, Error> {
        let Some(opening) = &mut self.opening_thread else {
            return Err(Error::Unresponsive);
        };
        let opened = opening.await;
        self.opening_thread = None;
        opened.unwrap_or(Err(Error::Unresponsive))
    }
}

fn is_in_git_repository(project: &Path) -> bool {
    project
        .ancestors()
        .any(|folder| folder.join(".git").exists())
}
