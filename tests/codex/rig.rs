//! A project, a service and a `Codex` that talks to it.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use godex::codex::{
    Activity, Catalog, Codex, Conversation, Error, Installation, Launch, Message, Options, Reply,
};
use godex::settings::{Effort, WebSearch};
#[cfg(unix)]
use godex_testkit::editor::Process;
use godex_testkit::service::{self, Request, Response, Service, SignIn};
use godex_testkit::tools;
use tempfile::TempDir;

pub const INSTRUCTIONS: &str = "Answer in \"tidy\" GDScript, café.";
pub const SCHEMA: &str = r#"{
    "type": "object",
    "properties": {"code": {"type": "string"}},
    "required": ["code"],
    "additionalProperties": false
}"#;

const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Exec,
    Warm,
}

pub struct Rig {
    pub codex: Codex,
    pub launch: Launch,
    pub service: Service,
    /// Holds the project, and whatever else a test writes.
    pub folder: TempDir,
}

/// How a turn ended, and what it reported on the way.
#[derive(Debug)]
pub struct Turn {
    pub result: Result<Reply, Error>,
    pub events: Vec<Activity>,
}

impl Rig {
    pub fn new(
        transport: Transport,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let service = Service::start(&tools::codex().unwrap(), model).unwrap();
        Self::with_service(transport, service)
    }

    /// A rig whose Codex has a custom provider in place of a ChatGPT sign-in.
    pub fn with_provider(
        transport: Transport,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let options = service::Options {
            sign_in: SignIn::Provider,
            ..Default::default()
        };
        let service = Service::start_with(&tools::codex().unwrap(), options, model).unwrap();
        Self::with_service(transport, service)
    }

    pub fn with_service(transport: Transport, service: Service) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let project = root.join("my café, 1");
        fs::create_dir(&project).unwrap();
        Self {
            codex: Codex::default(),
            launch: launch(service.launcher(), &project, transport),
            service,
            folder,
        }
    }

    pub fn conversation(&self) -> Conversation {
        self.codex.conversation(self.launch.clone())
    }

    pub async fn status(&self) -> Installation {
        self.codex.status(&self.launch).await.unwrap()
    }

    pub async fn catalog(&self) -> Arc<Catalog> {
        self.codex.catalog(&self.launch).await.unwrap()
    }

    /// Runs one turn in a new conversation.
    pub async fn ask(&self, text: &str) -> Turn {
        Turn::run(&mut self.conversation(), &options(), message(text)).await
    }

    /// The answer to one turn in a new conversation, which must run on the chosen transport.
    pub async fn answer(&self, text: &str) -> String {
        let reply = say(&mut self.conversation(), &options(), text).await;
        reply.text.unwrap()
    }

    /// The error of one turn in a new conversation.
    pub async fn failure(&self) -> Error {
        self.ask("hello").await.result.unwrap_err()
    }

    pub fn request_count(&self) -> usize {
        self.service.requests().len()
    }

    pub fn last_request(&self) -> Request {
        self.service.requests().pop().unwrap()
    }

    #[track_caller]
    pub fn only_request(&self) -> Request {
        assert_eq!(self.request_count(), 1);
        self.last_request()
    }

    pub fn write_home(&self, name: &str, text: &str) {
        write(&self.service.home().join(name), text);
    }

    pub fn write_project(&self, name: &str, text: &str) {
        write(&self.launch.project.join(name), text);
    }

    /// The processes that run in this rig's project.
    #[cfg(unix)]
    pub fn processes(&self) -> Vec<Process> {
        Process::working_in(&self.launch.project)
    }

    /// Those of [`Self::processes`] that have `part` in their command line.
    #[cfg(unix)]
    pub fn processes_with(&self, part: &str) -> Vec<Process> {
        let mut processes = self.processes();
        processes.retain(|process| process.command.contains(part));
        processes
    }

    #[cfg(unix)]
    pub fn is_running(&self, part: &str) -> bool {
        !self.processes_with(part).is_empty()
    }
}

impl Turn {
    pub async fn run(conversation: &mut Conversation, options: &Options, message: Message) -> Self {
        let mut events = Vec::new();
        let result = conversation
            .turn(options, message, |event| events.push(event))
            .await;
        Self { result, events }
    }

    #[track_caller]
    pub fn answer(&self) -> &str {
        self.result.as_ref().unwrap().text.as_ref().unwrap()
    }

    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        for event in &self.events {
            if let Activity::Notice(text) = event {
                notices.push(text.clone());
            }
        }
        notices
    }

    /// Asserts that a warm turn said once why it used `codex exec`, and any other nothing.
    #[cfg(unix)]
    #[track_caller]
    pub fn assert_fell_back(&self, transport: Transport, reason: &str) {
        let notices = self.notices();
        match transport {
            Transport::Exec => assert!(notices.is_empty(), "{notices:?}"),
            Transport::Warm => {
                assert_eq!(notices.len(), 1, "{notices:?}");
                assert_contains(&notices[0], reason);
            }
        }
    }
}

pub fn launch(executable: &Path, project: &Path, transport: Transport) -> Launch {
    Launch {
        executable: executable.display().to_string(),
        project: project.into(),
        instructions: INSTRUCTIONS.into(),
        use_git: false,
        ephemeral: true,
        fast_mode: true,
        native_harness: false,
        keep_warm: transport == Transport::Warm,
        web_search: WebSearch::Cached,
    }
}

pub fn options() -> Options {
    Options {
        model: None,
        effort: Effort::Low,
        fast_tier: false,
        schema: Some(SCHEMA),
    }
}

pub fn options_with_model(model: &str) -> Options {
    Options {
        model: Some(model.into()),
        ..options()
    }
}

pub fn options_with_effort(effort: Effort) -> Options {
    Options {
        effort,
        ..options()
    }
}

pub fn message(text: &str) -> Message {
    Message {
        text: text.into(),
        images: Vec::new(),
    }
}

/// Runs a turn, which must succeed on the chosen transport.
pub async fn say(conversation: &mut Conversation, options: &Options, text: &str) -> Reply {
    let turn = Turn::run(conversation, options, message(text)).await;
    assert!(turn.notices().is_empty(), "{:?}", turn.notices());
    turn.result.unwrap()
}

/// A model that answers with the number of the request.
pub fn counting(request: &Request) -> Response {
    Response::answer(format!("answer {}", request.index))
}

/// A model that runs the prompt's last line as a command and answers with its output.
pub fn obedient(request: &Request) -> Response {
    match request.tool_output() {
        Some(output) => Response::answer(output),
        None => Response::new().shell(request.prompt().lines().last().unwrap()),
    }
}

/// Waits until `condition` holds, and fails if that takes too long.
pub async fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < WAIT_TIMEOUT,
            "Waited in vain until {what}"
        );
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in: {text}");
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
