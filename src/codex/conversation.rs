//! A series of turns, each on whichever transport can run it.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::oneshot;

use super::exec::Exec;
use super::progress::Progress;
use super::setup::Setup;
use super::warm::{self, Outcome, Thread};
use super::{Codex, Error, Event, Launch, SignIn, Usage, WebSearch, lock};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `None` lets Codex choose.
    pub model: Option<String>,
    /// `minimal` runs with web search off, as the service refuses the two together.
    pub effort: crate::settings::Effort,
    pub fast_tier: bool,
    /// A JSON Schema's text.
    pub schema: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub text: String,
    pub images: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Reply {
    /// The last message that is not commentary.
    pub text: Option<String>,
    /// This turn's alone.
    pub usage: Usage,
    /// The exact text that was handed to Codex.
    pub sent: String,
}

/// Dropping it, or a running turn, stops what it started. Between turns it needs no process.
pub struct Conversation {
    codex: Codex,
    launch: Launch,
    transcript: Vec<(Message, Option<String>)>,
    early: Option<Early>,
    opening: Option<oneshot::Receiver<Result<Thread, Error>>>,
    /// A warm thread that has seen the whole transcript, or nothing yet.
    thread: Option<Thread>,
}

/// A `codex exec` that waits for its prompt, and what it was started for.
struct Early {
    exec: Exec,
    options: Options,
    setup: Arc<Setup>,
}

impl Conversation {
    pub(super) fn new(codex: Codex, launch: Launch) -> Self {
        Self {
            codex,
            launch,
            transcript: Vec::new(),
            early: None,
            opening: None,
            thread: None,
        }
    }

    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn turns(&self) -> usize {
        self.transcript.len()
    }

    /// Keeps only the first `turns` turns.
    pub fn rewind(&mut self, turns: usize) {
        if turns < self.transcript.len() {
            self.transcript.truncate(turns);
            self.thread.take_if(|thread| thread.has_history());
        }
    }

    /// Gets ready for a turn, and sends nothing of the user's. Safe to cancel and to repeat. A failure is left for
    /// the turn to meet again and report.
    pub async fn prepare(&mut self, options: &Options) {
        let Ok(setup) = self.usable_setup().await else {
            return;
        };
        if self.launch.keep_warm && warm::obstacle(&setup).is_none() {
            self.thread = self.take_thread(&setup, options).await.ok();
        } else {
            let exec = self.take_exec(&setup, options, &[]).ok();
            self.early = exec.map(|exec| Early {
                exec,
                options: options.clone(),
                setup,
            });
        }
    }

    /// Returns as soon as the turn completes. A turn that fails or is dropped leaves no trace in the conversation.
    pub async fn turn(
        &mut self,
        options: &Options,
        message: Message,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<Reply, Error> {
        let reply = self.run(options, &message, &mut on_event).await;
        self.early = None;
        let reply = reply.inspect_err(|_| self.codex.forget_setup())?;
        self.transcript.push((message, reply.text.clone()));
        Ok(reply)
    }

    async fn run(
        &mut self,
        options: &Options,
        message: &Message,
        on_event: &mut (dyn FnMut(Event) + Send),
    ) -> Result<Reply, Error> {
        let setup = self.usable_setup().await?;
        if self.launch.keep_warm {
            let reason = match self.run_warm(&setup, options, message, on_event).await {
                Outcome::Ran(reply) => return reply,
                Outcome::NotStarted(reason) => reason,
            };
            self.thread = None;
            if mem::replace(&mut *lock(&self.codex.last_notice), reason.clone()) != reason {
                on_event(Event::Notice(format!(
                    "Using `codex exec` in place of keep_warm. {reason}"
                )));
            }
        }
        let whole = self.with_history(message);
        loop {
            let exec = self.take_exec(&setup, options, &whole.images)?;
            let used = exec.optional_keys();
            match exec.run(Progress::new(&whole.text, on_event)).await {
                Err(error) if self.codex.rejected.learn(&setup, &used, &error) => {}
                reply => return reply,
            }
        }
    }

    async fn run_warm(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
        message: &Message,
        on_event: &mut (dyn FnMut(Event) + Send),
    ) -> Outcome {
        if let Some(obstacle) = warm::obstacle(setup) {
            return Outcome::NotStarted(obstacle);
        }
        let mut thread = match self.take_thread(setup, options).await {
            Ok(thread) => thread,
            Err(error) => return Outcome::NotStarted(error.to_string()),
        };
        let message = if thread.has_history() {
            message.clone()
        } else {
            self.with_history(message)
        };
        let outcome = thread
            .run(
                options,
                &message.images,
                Progress::new(&message.text, on_event),
            )
            .await;
        self.codex.warm.postpone_stop();
        if matches!(outcome, Outcome::Ran(Ok(_))) {
            self.thread = Some(thread);
        }
        outcome
    }

    /// Checks what can be known here, so that no prompt is sent in vain.
    async fn usable_setup(&self) -> Result<Arc<Setup>, Error> {
        let setup = self.codex.setup(&self.launch).await?;
        if setup.sign_in == SignIn::SignedOut {
            return Err(Error::SignedOut);
        }
        if self.launch.use_git
            && !self
                .launch
                .project
                .ancestors()
                .any(|folder| folder.join(".git").exists())
        {
            return Err(Error::NotGit);
        }
        Ok(setup)
    }

    fn take_exec(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
        images: &[PathBuf],
    ) -> Result<Exec, Error> {
        if let Some(mut early) = self.early.take()
            && (&early.options, &early.setup) == (options, setup)
            && images.is_empty()
            && early.exec.is_waiting()
        {
            return Ok(early.exec);
        }
        Exec::start(setup, &self.launch, options, images, &self.codex.rejected)
    }

    async fn take_thread(
        &mut self,
        setup: &Arc<Setup>,
        options: &Options,
    ) -> Result<Thread, Error> {
        if self.opening.is_some() {
            self.thread = self.finish_opening().await.ok();
        }
        self.codex.warm.postpone_stop();
        if let Some(thread) = self
            .thread
            .take()
            .filter(|thread| thread.suits(setup, &self.launch, options))
        {
            return Ok(thread);
        }
        let (keeper, rejected) = (self.codex.warm.clone(), self.codex.rejected.clone());
        let (setup, launch, options) = (setup.clone(), self.launch.clone(), options.clone());
        self.opening = Some(
            self.codex
                .detach(async move { keeper.open(&setup, &launch, &options, &rejected).await }),
        );
        self.finish_opening().await
    }

    async fn finish_opening(&mut self) -> Result<Thread, Error> {
        let opened = self.opening.as_mut().ok_or(Error::Unresponsive)?.await;
        self.opening = None;
        opened.unwrap_or(Err(Error::Unresponsive))
    }

    /// `message` for a Codex that has seen none of this conversation.
    fn with_history(&self, message: &Message) -> Message {
        let mut whole = Message::default();
        if self.launch.native_harness {
            whole.text = format!("{}\n\n", self.launch.instructions);
        }
        for (earlier, reply) in &self.transcript {
            let (asked, reply) = (&earlier.text, reply.as_deref().unwrap_or_default());
            whole.text += &format!("<earlier_message>\n{asked}\n</earlier_message>\n");
            whole.text += &format!("<your_reply>\n{reply}\n</your_reply>\n\n");
            whole.images.extend(
                earlier
                    .images
                    .iter()
                    .filter(|image| image.exists())
                    .cloned(),
            );
        }
        whole.text += &message.text;
        whole.images.extend_from_slice(&message.images);
        whole
    }
}

impl Options {
    pub(super) fn web_search(&self, launch: &Launch) -> WebSearch {
        if self.effort == crate::settings::Effort::Minimal {
            WebSearch::Disabled
        } else {
            launch.web_search
        }
    }

    /// Always named, so that a tier in the user's config cannot spend credits unasked.
    pub(super) fn tier(&self) -> &'static str {
        if self.fast_tier { "fast" } else { "default" }
    }
}
