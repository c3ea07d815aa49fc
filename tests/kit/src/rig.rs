//! The real editor with the addon, real Codex, and a model whose replies are queued beforehand.

mod shared;
mod warm_server;

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};

use crate::editor::{Builder, Editor};
use crate::service::{Options, Request, Response, Service};
use crate::tools;
use crate::wait::{WAIT_TIMEOUT, eventually};

pub use shared::SharedRig;

/// An editor whose Codex talks to a stand-in service. It has all the methods of [`Editor`] too.
pub struct Rig {
    pub editor: Editor,
    pub service: Service,
    replies: ReplyQueue,
    /// How many requests and reports belong to earlier tests in this editor.
    earlier_requests: usize,
    earlier_reports: usize,
}

impl Rig {
    pub fn start(builder: Builder) -> Self {
        Self::start_with(builder, Options::default())
    }

    pub fn start_with(builder: Builder, options: Options) -> Self {
        let refusal = Response::error(400, json!({ "message": "No answer was queued." }));
        Self::start_all(builder, options, move |_| refusal.clone())
    }

    /// Starts a rig in which `model` answers each request that no queued reply is meant for.
    pub fn start_with_model(
        builder: Builder,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        Self::start_all(builder, Options::default(), model)
    }

    fn start_all(
        builder: Builder,
        options: Options,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let codex = tools::codex().expect("Codex can be installed");
        let replies = ReplyQueue::default();
        let queue = replies.clone();
        let service = Service::start_with(&codex, options, move |request| {
            match queue.take_reply_to(&request.prompt()) {
                Some(reply) => (reply.respond)(request),
                None => model(request),
            }
        })
        .expect("the service starts");
        let editor = builder
            .setting("GodexCLI/codex_executable", service.launcher())
            .start();
        Self {
            editor,
            service,
            replies,
            earlier_requests: 0,
            earlier_reports: 0,
        }
    }

    /// The requests that the model has had in this test, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.service.requests_after(self.earlier_requests)
    }

    /// Those of [`Editor::reports`] that were printed in this test.
    pub fn reports(&self) -> Vec<String> {
        self.editor.reports().split_off(self.earlier_reports)
    }

    /// Makes the rig look unused to the next test.
    fn forget_history(&mut self) {
        self.forget_replies();
        self.earlier_requests += self.requests().len();
        self.earlier_reports = self.editor.reports().len();
    }

    /// Queues an [`answer`] with these fields for the next request.
    pub fn reply(&self, fields: Value) {
        self.reply_after("", Response::new(), fields);
    }

    /// Queues a reply for the next request whose prompt ends with `ending`. It gets `first`, such
    /// as a gate or some reasoning, and then an [`answer`] with these fields.
    pub fn reply_after(&self, ending: &str, first: Response, fields: Value) {
        self.respond(ending, move |request| {
            first.message(answer(request, &fields))
        });
    }

    /// Queues any response for the next request whose prompt ends with `ending`.
    pub fn respond(&self, ending: &str, reply: impl FnOnce(&Request) -> Response + Send + 'static) {
        self.replies.lock().push(QueuedReply {
            prompt_ending: ending.into(),
            respond: Box::new(reply),
        });
    }

    /// Drops the replies that no request has taken.
    pub fn forget_replies(&self) {
        self.replies.lock().clear();
    }

    /// Waits for up to a minute until nothing of any request is left, and fails otherwise.
    ///
    /// Every request that the service has seen must have ended. With `keep_warm` off, the editor
    /// must have no descendant. With it on, one app server and its permanent helpers may stay.
    #[track_caller]
    pub fn assert_no_request_is_running(&self) {
        self.assert_no_request_is_running_within(WAIT_TIMEOUT);
    }

    /// Does the same as [`Self::assert_no_request_is_running`], with another timeout.
    #[track_caller]
    pub fn assert_no_request_is_running_within(&self, timeout: Duration) {
        let mut leftovers = Vec::new();
        eventually(timeout, || {
            leftovers = self.leftovers();
            leftovers.is_empty()
        });
        if !leftovers.is_empty() {
            let list = leftovers.join("\n");
            self.fail(&format!("Still running after {timeout:?}:\n{list}"));
        }
    }

    /// Describes each request that has not ended, and each process that an idle Godex would lack.
    fn leftovers(&self) -> Vec<String> {
        let mut processes = self.descendants();
        if self.keeps_warm() {
            warm_server::remove_from(&mut processes, self.pid());
        }
        let mut leftovers = Vec::new();
        for request in self.requests() {
            if !request.has_ended() {
                leftovers.push(format!("request {} at the service", request.index));
            }
        }
        for process in processes {
            leftovers.push(format!("process {process:?}"));
        }
        leftovers
    }

    fn keeps_warm(&self) -> bool {
        let body = "
            var settings = EditorInterface.get_editor_settings()
            return settings.has_setting(args) and settings.get_setting(args)";
        self.evaluate(body, "GodexCLI/keep_warm")
    }

    /// Does what [`Editor::finish`] does.
    #[track_caller]
    pub fn finish(self) -> String {
        self.editor.finish()
    }
}

impl Deref for Rig {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.editor
    }
}

/// Makes a whole answer for the request's schema out of `fields`. It adds a summary, the status
/// that the fields imply, and null for all else that the schema requires.
pub fn answer(request: &Request, fields: &Value) -> Value {
    let status = ["code", "edits", "answer"]
        .into_iter()
        .find(|name| fields.get(name).is_some())
        .unwrap_or("escalate");
    let mut answer = json!({ "status": status });
    let Some(required) = request.schema()["required"].as_array() else {
        return answer;
    };
    for name in required.iter().filter_map(Value::as_str) {
        if let Some(value) = fields.get(name) {
            answer[name] = value.clone();
        } else if name == "summary" {
            answer[name] = "Done.".into();
        } else if name != "status" {
            answer[name] = Value::Null;
        }
    }
    answer
}

/// The replies that wait for a request, oldest first. The test and the service share them.
#[derive(Clone, Default)]
struct ReplyQueue(Arc<Mutex<Vec<QueuedReply>>>);

struct QueuedReply {
    prompt_ending: String,
    respond: Box<dyn FnOnce(&Request) -> Response + Send>,
}

impl ReplyQueue {
    /// Takes the reply out of the queue, so that it can block without holding the lock.
    fn take_reply_to(&self, prompt: &str) -> Option<QueuedReply> {
        let mut replies = self.lock();
        let index = replies
            .iter()
            .position(|reply| prompt.ends_with(&reply.prompt_ending))?;
        Some(replies.remove(index))
    }

    fn lock(&self) -> MutexGuard<'_, Vec<QueuedReply>> {
        self.0.lock().expect("no holder of this lock panics")
    }
}
