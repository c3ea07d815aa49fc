//! The real editor with the addon, real Codex, and a model whose answers are queued up beforehand.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::editor::{Builder, Editor};
use crate::service::{Options, Request, Response, Service};
use crate::tools;

type Reply = Box<dyn FnOnce(&Request) -> Response + Send>;

pub struct Rig {
    pub editor: Editor,
    pub service: Service,
    /// Each with the text that its request must end with.
    queue: Arc<Mutex<Vec<(String, Reply)>>>,
}

/// A whole answer for the request's schema: `fields`, with a summary, the status that they imply, and nulls.
pub fn answer(request: &Request, fields: &Value) -> Value {
    let status = ["code", "edits", "answer"]
        .into_iter()
        .find(|name| fields.get(name).is_some());
    let mut whole = json!({ "status": status.unwrap_or("escalate") });
    for name in request.schema()["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
    {
        whole[name] = match (fields.get(name), name) {
            (Some(value), _) => value.clone(),
            (None, "status") => continue,
            (None, "summary") => "Done.".into(),
            (None, _) => Value::Null,
        };
    }
    whole
}

impl Rig {
    pub fn start(builder: Builder) -> Self {
        Self::start_with(builder, Options::default())
    }

    pub fn start_with(builder: Builder, options: Options) -> Self {
        let queue = Arc::new(Mutex::new(Vec::<(String, Reply)>::new()));
        let waiting = Arc::clone(&queue);
        let model = move |request: &Request| {
            let mut waiting = waiting.lock().expect("no holder of this lock panics");
            let next = waiting
                .iter()
                .position(|(ending, _)| request.prompt().ends_with(ending));
            let reply = next.map(|index| waiting.remove(index).1);
            drop(waiting);
            reply.map_or_else(
                || Response::error(400, json!({ "message": "No answer was queued." })),
                |reply| reply(request),
            )
        };
        let codex = tools::codex().expect("Codex can be installed");
        let service = Service::start_with(&codex, options, model).expect("the service starts");
        Self {
            editor: builder
                .setting("GodexCLI/codex_executable", service.launcher())
                .start(),
            service,
            queue,
        }
    }

    /// The next request gets these fields as its [`answer`].
    pub fn reply(&self, fields: Value) {
        self.reply_after("", Response::new(), fields);
    }

    /// The next request whose prompt ends with `ending` gets `first`, such as a gate or some reasoning, then the answer.
    pub fn reply_after(&self, ending: &str, first: Response, fields: Value) {
        self.respond(ending, move |request| {
            first.message(answer(request, &fields))
        });
    }

    pub fn respond(&self, ending: &str, reply: impl FnOnce(&Request) -> Response + Send + 'static) {
        self.queue
            .lock()
            .expect("no holder of this lock panics")
            .push((ending.into(), Box::new(reply)));
    }

    pub fn forget_replies(&self) {
        self.queue
            .lock()
            .expect("no holder of this lock panics")
            .clear();
    }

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
