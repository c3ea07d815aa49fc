//! One conversation's thread on the app server.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::obstacle::rules_file;
use super::server::WarmServer;
use super::turn_state::{TurnState, close_thread};
use crate::codex::error::{Error, TurnError};
use crate::codex::launch::Launch;
use crate::codex::protocol::events::TurnEvent;
use crate::codex::protocol::notifications::Notification;
use crate::codex::protocol::threads::{
    ApprovalPolicy, EndCommands, PermissionProfile, SandboxMode, StartThread, StartTurn,
    ThreadConfig, TurnInput,
};
use crate::codex::scratch::Scratch;
use crate::codex::setup::Setup;
use crate::codex::tracker::{EventHandler, TurnTracker};
use crate::codex::turn::{Message, Options, Reply, Usage};
use crate::settings::WebSearch;

/// A healthy server accepts a turn within milliseconds.
const ACCEPT_TIMEOUT: Duration = Duration::from_secs(5);

/// A thread that the server has confirmed to be read-only. Dropping it interrupts its turn and
/// frees it on the server.
pub struct WarmThread {
    server: Weak<WarmServer>,
    /// Where to close the thread, which may be dropped outside any runtime.
    runtime: Handle,
    id: String,
    web_search: WebSearch,
    /// The rules file that the thread may not read. That keeps every rule from taking a command out
    /// of the sandbox.
    denied_file: Option<PathBuf>,
    /// Named in each turn that names no other, as the last turn's model would stick.
    default_model: Option<String>,
    /// The options of the last turn that completed.
    last_options: Option<Options>,
    total_usage: Usage,
    turn: TurnState,
}

impl WarmThread {
    pub(super) async fn open(
        server: &Arc<WarmServer>,
        launch: &Launch,
        options: &Options,
    ) -> Result<Self, Error> {
        let default_model = server.setup.default_model(launch);
        let denied_file = rules_file(&server.setup);
        let model = options.model.as_deref().or(default_model.as_deref());
        let mut call = start_thread_call(&server.setup, launch, options, model);
        if let Some(file) = &denied_file {
            // Under a name that a config could know, its own entries would be merged into the
            // profile.
            deny_file(&mut call, file, server.config.scratch.name());
        }
        let started = server.client.call(&call).await?;
        let is_confined =
            call.permissions.is_none() || started.active_permission_profile.id == call.permissions;
        let is_safe = started.is_read_only() && is_confined;
        let Some(id) = started.thread.id else {
            return Err(Error::Protocol("no thread.".into()));
        };
        // It is made even if it is not safe, so that dropping it frees it on the server.
        let thread = Self {
            server: Arc::downgrade(server),
            runtime: Handle::current(),
            id,
            web_search: options.web_search(launch),
            denied_file,
            default_model,
            last_options: None,
            total_usage: Usage::default(),
            turn: TurnState::Idle,
        };
        if !is_safe {
            let problem = "it did not confirm a read-only thread.";
            return Err(Error::Protocol(problem.into()));
        }
        Ok(thread)
    }

    /// Whether a turn has completed on it.
    pub fn has_history(&self) -> bool {
        self.last_options.is_some()
    }

    /// Whether the temporary files of its server have vanished.
    pub fn has_lost_files(&self) -> bool {
        let server = self.server.upgrade();
        server.is_some_and(|server| !server.config.scratch.is_intact())
    }

    /// Whether it can run a turn with these options, as safely and cheaply as a new thread.
    pub fn suits(&self, setup: &Arc<Setup>, launch: &Launch, options: &Options) -> bool {
        let Some(server) = self.server.upgrade() else {
            return false;
        };
        let keeps_family = match &self.last_options {
            Some(last) => {
                let models = &setup.models;
                models.are_one_family(self.model(last), self.model(options))
            }
            None => true,
        };
        keeps_family
            && self.web_search == options.web_search(launch)
            && self.denied_file == rules_file(setup)
            && server.suits(setup)
    }

    /// Runs a turn. A thread whose turn fails must be dropped, which interrupts that turn.
    pub async fn run(
        &mut self,
        options: &Options,
        message: &Message,
        on_event: &mut EventHandler<'_>,
    ) -> Result<Reply, TurnError> {
        let Some(server) = self.server.upgrade() else {
            return Err(TurnError::NotStarted(Error::Unresponsive));
        };
        let mut tracker = TurnTracker::new(&message.text, self.total_usage, on_event);
        let notifications = server.client.listen(&self.id);
        // The copies must last until the turn ends.
        let _images = self
            .send_turn(&server, options, message)
            .map_err(TurnError::Failed)?;
        let reply = self
            .follow_turn(&server, notifications, &mut tracker)
            .await?;

        self.total_usage = tracker.total_usage();
        self.last_options = Some(options.clone());
        let thread_id = &self.id;
        server.client.send(&EndCommands { thread_id });
        Ok(reply)
    }

    fn model<'a>(&'a self, options: &'a Options) -> Option<&'a str> {
        options.model.as_deref().or(self.default_model.as_deref())
    }

    /// Sends `turn/start`, and gives the folder with the copies of the message's images, if any.
    fn send_turn(
        &mut self,
        server: &WarmServer,
        options: &Options,
        message: &Message,
    ) -> Result<Option<Scratch>, Error> {
        let mut input = Vec::new();
        let mut images = None;
        if !message.images.is_empty() {
            let scratch = images.insert(Scratch::new(&server.setup.cli.program)?);
            for image in &message.images {
                let path = scratch.copy_image(image)?.to_string_lossy().into();
                input.push(TurnInput::LocalImage { path });
            }
        }
        let text = &message.text;
        input.push(TurnInput::Text { text });
        let call = StartTurn {
            thread_id: &self.id,
            input,
            model: self.model(options),
            effort: options.effort.name(),
            service_tier: options.tier(),
            output_schema: options.schema.map(parse_schema).transpose()?,
        };
        self.turn = TurnState::Requested(server.client.send(&call));
        Ok(images)
    }

    /// Hands the turn's notifications to `tracker` until the turn ends.
    async fn follow_turn(
        &mut self,
        server: &WarmServer,
        mut notifications: mpsc::Receiver<Notification>,
        tracker: &mut TurnTracker<'_>,
    ) -> Result<Reply, TurnError> {
        let mut accept_timeout = pin!(sleep(ACCEPT_TIMEOUT));
        loop {
            tokio::select! {
                biased;
                response = self.turn.await_response(), if self.turn.is_requested() => {
                    response.map_err(|refusal| tracker.cut_short(refusal))?;
                    if self.turn.is_running() {
                        tracker.mark_started();
                    }
                }
                notification = notifications.recv() => {
                    let Some(notification) = notification else {
                        return Err(tracker.cut_short(server.client.end_error()));
                    };
                    match self.handle(notification, tracker) {
                        Ok(None) => {}
                        Ok(Some(reply)) => return Ok(reply),
                        Err(error) => return Err(tracker.failed(error, &server.config.scratch)),
                    }
                }
                () = &mut accept_timeout, if !tracker.has_started() => {
                    // Stopped, the server cannot start the turn after it has run elsewhere.
                    server.client.stop();
                    return Err(TurnError::NotStarted(Error::Unresponsive));
                }
            }
        }
    }

    fn handle(
        &mut self,
        notification: Notification,
        tracker: &mut TurnTracker<'_>,
    ) -> Result<Option<Reply>, Error> {
        let Some(event) = notification.into_turn_event() else {
            return Ok(None);
        };
        if matches!(event, TurnEvent::Ended(_)) {
            self.turn = TurnState::Idle;
        }
        tracker.handle(event)
    }
}

impl Drop for WarmThread {
    fn drop(&mut self) {
        let turn = mem::take(&mut self.turn);
        let closing = close_thread(self.server.clone(), self.id.clone(), turn);
        self.runtime.spawn(closing);
    }
}

/// The call that opens a thread in Codex's own read-only sandbox.
fn start_thread_call<'a>(
    setup: &Setup,
    launch: &'a Launch,
    options: &'a Options,
    model: Option<&'a str>,
) -> StartThread<'a> {
    let mut call = StartThread {
        cwd: launch.project.to_string_lossy().into(),
        sandbox: Some(SandboxMode::ReadOnly),
        permissions: None,
        approval_policy: ApprovalPolicy::Never,
        ephemeral: launch.ephemeral,
        model,
        base_instructions: None,
        developer_instructions: None,
        config: ThreadConfig {
            web_search: options.web_search(launch).name(),
            service_tier: options.tier(),
            model_reasoning_effort: options.effort.name(),
            permissions: BTreeMap::new(),
        },
    };
    if launch.is_lean() {
        call.base_instructions = Some(&launch.instructions);
    }
    // The app server cannot skip the user's config, so its instructions are blanked.
    if setup.skips_user_config(launch) {
        call.developer_instructions = Some("");
    }
    call
}

/// Replaces the call's sandbox with a read-only profile that also denies `file`.
fn deny_file(call: &mut StartThread<'_>, file: &Path, profile_name: String) {
    let profile = PermissionProfile::read_all_but(file.to_string_lossy().into());
    call.config
        .permissions
        .insert(profile_name.clone(), profile);
    call.permissions = Some(profile_name);
    call.sandbox = None;
}

fn parse_schema(schema: &str) -> Result<Value, Error> {
    serde_json::from_str(schema)
        .map_err(|error| Error::Failed(format!("the schema is not JSON: {error}.")))
}
