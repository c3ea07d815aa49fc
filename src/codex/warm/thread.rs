//! One conversation's thread on the app server.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use super::{Server, rules_file};
use crate::codex::process::PATIENCE;
use crate::codex::progress::Progress;
use crate::codex::rpc::{Answer, TOO_LONG};
use crate::codex::scratch::Scratch;
use crate::codex::setup::Setup;
use crate::codex::{Error, Launch, Options, Reply, Usage, WebSearch};

/// A healthy server accepts a turn within milliseconds.
const ACCEPT_LIMIT: Duration = Duration::from_secs(5);
/// Commands that the model left running would otherwise last as long as the server.
const END_COMMANDS: &str = "thread/backgroundTerminals/clean";

pub enum Outcome {
    /// The model may have been asked, so asking again could cost twice.
    Ran(Result<Reply, Error>),
    NotStarted(String),
}

/// Dropping it interrupts its turn and frees it on the server.
pub struct Thread {
    server: Weak<Server>,
    runtime: Handle,
    id: String,
    web_search: WebSearch,
    /// The rules file that it may not read, which keeps every rule from taking a command out of the sandbox.
    denied: Option<PathBuf>,
    /// Named in each turn that names no other, as the last turn's model would stick.
    default_model: Option<String>,
    /// The options of the last turn that completed.
    last: Option<Options>,
    total: Usage,
    turn: Turn,
}

#[derive(Default)]
enum Turn {
    #[default]
    None,
    Requested(Answer),
    Running(Value),
}

impl Thread {
    pub(super) async fn open(
        server: &Arc<Server>,
        launch: &Launch,
        options: &Options,
    ) -> Result<Self, Error> {
        let (web_search, default_model) = (
            options.web_search(launch),
            server.setup.default_model(launch),
        );
        let mut config = json!({"web_search": web_search.name(), "service_tier": options.tier()});

        config["model_reasoning_effort"] = json!(options.effort);

        // Under a name that a config could know, its own entries would be merged into the profile.
        let (denied, profile) = (rules_file(&server.setup), server.scratch.name());
        if let Some(file) = &denied {
            config["permissions"] = json!({&profile: {"filesystem": {":root": "read", file.to_string_lossy(): "deny"}}});
        }
        let parameters = json!({
            "cwd": launch.project.to_string_lossy(),
            "sandbox": denied.is_none().then_some("read-only"),
            "permissions": denied.is_some().then_some(&profile),
            "approvalPolicy": "never",
            "ephemeral": launch.ephemeral,
            "model": options.model.as_ref().or(default_model.as_ref()),
            "baseInstructions": launch.is_lean().then_some(&launch.instructions),
            "developerInstructions": launch.skips_user_config(&server.setup).then_some(""),
            "config": config,
        });
        let opened = server.rpc.call("thread/start", parameters).await?;
        let id = opened["thread"]["id"]
            .as_str()
            .ok_or_else(|| Error::Protocol("no thread.".into()))?;
        let thread = Self {
            server: Arc::downgrade(server),
            runtime: Handle::current(),
            id: id.into(),
            web_search,
            denied,
            default_model,
            last: None,
            total: Usage::default(),
            turn: Turn::None,
        };
        let sandbox = &opened["sandbox"];
        let is_read_only = sandbox["type"] == "readOnly" && sandbox["networkAccess"] != true;
        let is_confined =
            thread.denied.is_none() || opened["activePermissionProfile"]["id"] == profile;
        if !is_read_only || !is_confined || opened["approvalPolicy"] != "never" {
            return Err(Error::Protocol(
                "it did not confirm a read-only thread.".into(),
            ));
        }
        Ok(thread)
    }

    pub fn has_history(&self) -> bool {
        self.last.is_some()
    }

    pub fn suits(&self, setup: &Arc<Setup>, launch: &Launch, options: &Options) -> bool {
        let family = |options| setup.models.families.get(self.model(options)?);
        self.web_search == options.web_search(launch)
            && self.denied == rules_file(setup)
            && self
                .last
                .as_ref()
                .is_none_or(|last| family(last) == family(options))
            && self
                .server
                .upgrade()
                .is_some_and(|server| server.suits(setup))
    }

    fn model<'a>(&'a self, options: &'a Options) -> Option<&'a String> {
        options.model.as_ref().or(self.default_model.as_ref())
    }

    pub async fn run(
        &mut self,
        options: &Options,
        images: &[PathBuf],
        mut progress: Progress<'_>,
    ) -> Outcome {
        let Some(server) = self.server.upgrade() else {
            return Outcome::NotStarted(Error::Unresponsive.to_string());
        };
        let (parameters, _scratch) =
            match self.parameters(&server, options, images, progress.prompt) {
                Ok(prepared) => prepared,
                Err(error) => return Outcome::Ran(Err(error)),
            };
        let mut notifications = server.rpc.listen(&self.id);
        self.turn = Turn::Requested(server.rpc.send("turn/start", parameters));
        let (before, mut has_started) = (self.total, false);
        let mut limit = std::pin::pin!(sleep(ACCEPT_LIMIT));
        let error = loop {
            let is_requested = matches!(self.turn, Turn::Requested(_));
            tokio::select! {
                biased;
                accepted = self.turn.accepted(), if is_requested => match accepted {
                    Some(Ok(())) => has_started = true,
                    Some(Err(refusal)) => break refusal,
                    None => {}
                },
                notification = notifications.recv() => {
                    let Some(notification) = notification else { break server.rpc.end() };
                    has_started |= notification["method"] == "turn/started";
                    match self.read(&notification, &mut progress) {
                        Ok(false) => {}
                        Ok(true) => {
                            self.last = Some(options.clone());
                            server.rpc.send(END_COMMANDS, json!({"threadId": self.id}));
                            return Outcome::Ran(Ok(progress.finish(self.total.combine(before, u64::saturating_sub))));
                        }
                        Err(error) => return Outcome::Ran(Err(error)),
                    }
                }
                () = &mut limit, if !has_started => break server.rpc.stop(),
            }
        };
        if has_started {
            Outcome::Ran(Err(error))
        } else {
            Outcome::NotStarted(error.to_string())
        }
    }

    fn parameters(
        &self,
        server: &Server,
        options: &Options,
        images: &[PathBuf],
        prompt: &str,
    ) -> Result<(Value, Option<Scratch>), Error> {
        let mut input = Vec::new();
        let mut scratch = (!images.is_empty())
            .then(|| Scratch::new(&server.setup.program))
            .transpose()?;
        if let Some(scratch) = &mut scratch {
            for image in images {
                input.push(json!({"type": "localImage", "path": scratch.copy_image(image)?.to_string_lossy()}));
            }
        }
        input.push(json!({"type": "text", "text": prompt}));
        let schema = options
            .schema
            .map(serde_json::from_str::<Value>)
            .transpose();
        let parameters = json!({
            "threadId": self.id,
            "input": input,
            "model": self.model(options),
            "effort": options.effort,
            "serviceTier": options.tier(),
            "outputSchema": schema.map_err(|error| Error::Failed(format!("the schema is not JSON: {error}.")))?,
        });
        Ok((parameters, scratch))
    }

    /// Whether the turn has completed. Skips whatever it does not know.
    fn read(&mut self, notification: &Value, progress: &mut Progress) -> Result<bool, Error> {
        let parameters = &notification["params"];
        let text = |pointer| {
            parameters
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
        };
        let error = |message, details| format!("{} {}", text(message), text(details));
        match (
            notification["method"].as_str().unwrap_or_default(),
            text("/item/type"),
        ) {
            ("item/started", "commandExecution") => progress.command(text("/item/command")),
            ("item/started" | "item/completed", "webSearch") => {
                progress.web_search(text("/item/query"))
            }
            ("item/completed", "reasoning") => {
                let parts = parameters["item"]["summary"]
                    .as_array()
                    .into_iter()
                    .flatten();
                progress.reasoning(
                    &parts
                        .filter_map(Value::as_str)
                        .collect::<Vec<_>>()
                        .join("\n"),
                );
            }
            ("item/started", "agentMessage") => progress.message_started(text("/item/phase")),
            ("item/agentMessage/delta", _) => progress.delta(text("/delta"))?,
            ("item/completed", "agentMessage") => {
                progress.message(text("/item/phase"), text("/item/text"))
            }
            ("error", _) if parameters["willRetry"] == true => {
                progress.retrying(&error("/error/message", "/error/additionalDetails"))?;
            }
            ("thread/tokenUsage/updated", _) => {
                let names = [
                    "inputTokens",
                    "cachedInputTokens",
                    "outputTokens",
                    "reasoningOutputTokens",
                ];
                self.total = Usage::read(&parameters["tokenUsage"]["total"], names);
            }
            (TOO_LONG, _) => return Err(Error::LineTooLong),
            ("turn/completed", _) => {
                self.turn = Turn::None;
                return match text("/turn/status") {
                    "completed" => Ok(true),
                    "interrupted" => Err(Error::Failed("the turn was interrupted.".into())),
                    _ => Err(Error::from_failure(&error(
                        "/turn/error/message",
                        "/turn/error/additionalDetails",
                    ))),
                };
            }
            _ => {}
        }
        Ok(false)
    }
}

impl Turn {
    /// Waits for the answer to `turn/start`. `None` means that there will be none. Safe to cancel.
    async fn accepted(&mut self) -> Option<Result<(), Error>> {
        let Self::Requested(answer) = self else {
            return None;
        };
        let answer = answer.await.ok();
        *self = match &answer {
            Some(Ok(started)) => Self::Running(started["turn"]["id"].clone()),
            _ => Self::None,
        };
        Some(answer?.map(drop))
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        let (server, id, mut turn) = (
            self.server.clone(),
            self.id.clone(),
            std::mem::take(&mut self.turn),
        );
        // The task holds the server only while it writes, so that it never keeps a stopped one alive.
        let call = async move |method, parameters| {
            let answer = server.upgrade()?.rpc.send(method, parameters);
            timeout(PATIENCE, answer).await.ok()?.ok()
        };
        self.runtime.spawn(async move {
            turn.accepted().await;
            if let Turn::Running(turn) = turn {
                // For a moment after accepting a turn, the server denies that one is running.
                let (interrupt, start) = (json!({"threadId": id, "turnId": turn}), Instant::now());
                while matches!(
                    call("turn/interrupt", interrupt.clone()).await,
                    Some(Err(_))
                ) && start.elapsed() < PATIENCE
                {
                    sleep(Duration::from_millis(20) + start.elapsed() / 4).await;
                }
            }
            call(END_COMMANDS, json!({"threadId": id})).await;
            call("thread/unsubscribe", json!({"threadId": id})).await;
        });
    }
}
