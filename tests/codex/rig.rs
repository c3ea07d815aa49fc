//! A project, a service and a `Codex` that talks to it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use godex::codex::{Codex, Conversation, Error, Event, Launch, Message, Options, Reply};
use godex::settings::WebSearch;
#[cfg(unix)]
use godex_testkit::editor::Process;
use godex_testkit::service::{self, Request, Response, Service, SignIn};
use godex_testkit::tools;
use tempfile::TempDir;

pub const INSTRUCTIONS: &str = "Answer in \"tidy\" GDScript, café.";
pub const SCHEMA: &str = r#"{"type":"object","properties":{"code":{"type":"string"}},"required":["code"],"additionalProperties":false}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Exec,
    Warm,
}

pub struct Rig {
    pub codex: Codex,
    pub launch: Launch,
    pub service: Service,
    pub folder: TempDir,
}

impl Rig {
    pub fn new(
        transport: Transport,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        Self::signed_in(SignIn::ChatGpt, transport, model)
    }

    pub fn signed_in(
        sign_in: SignIn,
        transport: Transport,
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let options = service::Options {
            sign_in,
            ..Default::default()
        };
        Self::with(
            Service::start_with(&tools::codex().unwrap(), options, model).unwrap(),
            transport,
        )
    }

    pub fn with(service: Service, transport: Transport) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = dunce::canonicalize(folder.path())
            .unwrap()
            .join("my café, 1");
        fs::create_dir(&project).unwrap();
        let launch = launch(service.launcher(), &project, transport);
        Self {
            codex: Codex::default(),
            launch,
            service,
            folder,
        }
    }

    pub fn conversation(&self) -> Conversation {
        self.codex.conversation(self.launch.clone())
    }

    /// One turn in a new conversation.
    pub async fn ask(&self, text: &str) -> (Result<Reply, Error>, Vec<Event>) {
        let mut events = Vec::new();
        let reply = self
            .conversation()
            .turn(&options(), message(text), |event| events.push(event))
            .await;
        (reply, events)
    }

    /// Fails unless the turn ran on the chosen transport.
    pub async fn answer(&self, text: &str) -> String {
        let (reply, events) = self.ask(text).await;
        assert_eq!(notices(&events), [""; 0]);
        reply.unwrap().text.unwrap()
    }

    pub async fn failure(&self) -> Error {
        self.ask("hello").await.0.unwrap_err()
    }

    pub fn last_request(&self) -> Request {
        self.service.requests().pop().unwrap()
    }

    pub fn write_home(&self, name: &str, text: &str) {
        write(&self.service.home().join(name), text);
    }

    pub fn write_project(&self, name: &str, text: &str) {
        write(&self.launch.project.join(name), text);
    }

    /// Puts a script in front of Codex, as users may. `$codex` in it is the launcher, which runs if the script ends.
    #[cfg(unix)]
    pub fn wrap(&mut self, script: &str) {
        let (path, codex) = (
            self.folder.path().join("wrapper"),
            self.service.launcher().display(),
        );
        let script = format!("#!/bin/sh\ncodex='{codex}'\n{script}\nexec \"$codex\" \"$@\"\n");
        service::write_executable(&path, &script).unwrap();
        self.launch.executable = path.display().to_string();
    }

    /// Puts a script that says nothing in front of the wrapper.
    #[cfg(unix)]
    pub fn hide_wrapper(&mut self) {
        let path = self.folder.path().join("outer");
        service::write_executable(
            &path,
            &format!("#!/bin/sh\nexec '{}' \"$@\"\n", self.launch.executable),
        )
        .unwrap();
        self.launch.executable = path.display().to_string();
    }

    #[cfg(unix)]
    pub fn processes(&self) -> Vec<Process> {
        Process::working_in(&self.launch.project)
    }

    #[cfg(unix)]
    pub fn running(&self, part: &str) -> Vec<u32> {
        self.processes()
            .into_iter()
            .filter(|process| process.command.contains(part))
            .map(|process| process.id)
            .collect()
    }
}

pub fn launch(executable: &Path, project: &Path, transport: Transport) -> Launch {
    Launch {
        executable: executable.display().to_string(),
        project: PathBuf::from(project),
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
        effort: "low".to_owned().into(),
        fast_tier: false,
        schema: Some(SCHEMA),
    }
}

pub fn message(text: &str) -> Message {
    Message {
        text: text.into(),
        images: Vec::new(),
    }
}

pub async fn say(conversation: &mut Conversation, options: &Options, text: &str) -> Reply {
    let on_event = |event| assert!(!matches!(event, Event::Notice(_)), "{event:?}");
    conversation
        .turn(options, message(text), on_event)
        .await
        .unwrap()
}

pub fn notices(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(|event| {
            if let Event::Notice(text) = event {
                Some(&**text)
            } else {
                None
            }
        })
        .collect()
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

pub async fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed().as_secs() < 30,
            "Waited in vain until {what}"
        );
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
