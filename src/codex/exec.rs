//! One turn on one `codex exec`.

use std::path::PathBuf;

use tokio::process::Command;

use super::error::{Error, TurnError};
use super::launch::Launch;
use super::process::{CodexProcess, ProcessInput};
use super::process_config::{ProcessConfig, RejectedKeys};
use super::protocol::exec::parse_event;
use super::setup::Setup;
use super::tracker::{EventHandler, TurnTracker};
use super::turn::{Options, Reply, Usage};

/// A process that waits for its prompt. Until it has one, it sends nothing.
///
/// Dropping it kills the process, which would linger for seconds after its turn.
pub struct Exec {
    process: CodexProcess,
    /// Open until the prompt has been sent.
    input: Option<ProcessInput>,
    config: ProcessConfig,
}

impl Exec {
    pub fn start(
        setup: &Setup,
        launch: &Launch,
        options: &Options,
        images: &[PathBuf],
        rejected_keys: &RejectedKeys,
    ) -> Result<Self, Error> {
        let mut config = ProcessConfig::new(setup, launch.is_lean(), rejected_keys)?;
        add_overrides(&mut config, setup, launch, options)?;
        let mut command = setup.cli.command(&["exec"], &config.overrides);
        add_flags(&mut command, setup, launch, options);
        if let Some(schema) = options.schema {
            let file = config.scratch.write("schema.json", schema)?;
            command.arg("--output-schema").arg(file);
        }
        for image in images {
            let file = config.scratch.copy_image(image)?;
            command.arg("--image").arg(file);
        }
        // The prompt comes on stdin.
        command.args(["--", "-"]);

        let (process, input) = CodexProcess::start(command)?;
        Ok(Self {
            process,
            input: Some(input),
            config,
        })
    }

    /// Whether the process still runs and still has its files.
    pub fn is_ready(&mut self) -> bool {
        self.process.is_running() && self.config.scratch.is_intact()
    }

    pub fn config(&self) -> &ProcessConfig {
        &self.config
    }

    /// Sends the prompt, and reads events until the turn ends.
    pub async fn run(
        &mut self,
        prompt: &str,
        on_event: &mut EventHandler<'_>,
    ) -> Result<Reply, TurnError> {
        if let Some(input) = self.input.take() {
            input.send(prompt.into());
        }
        let mut tracker = TurnTracker::new(prompt, Usage::default(), on_event);
        let error = loop {
            let line = match self.process.next_line().await {
                Ok(Some(line)) => line,
                Ok(None) => break self.process.exit_error().await,
                Err(error) => break error,
            };
            let Some(event) = parse_event(&line) else {
                continue;
            };
            match tracker.handle(event) {
                Ok(None) => {}
                Ok(Some(reply)) => return Ok(reply),
                Err(error) => return Err(tracker.failed(error, &self.config.scratch)),
            }
        };
        Err(tracker.cut_short(error))
    }
}

/// Adds the choices that `codex exec` has no flags for.
fn add_overrides(
    config: &mut ProcessConfig,
    setup: &Setup,
    launch: &Launch,
    options: &Options,
) -> Result<(), Error> {
    let overrides = &mut config.overrides;
    overrides.set("web_search", options.web_search(launch).name());
    overrides.set("service_tier", options.tier());
    overrides.set("model_reasoning_effort", options.effort.name());
    if launch.is_lean() {
        let file = config
            .scratch
            .write("instructions.md", &launch.instructions)?;
        overrides.set("model_instructions_file", &*file.to_string_lossy());
    }
    if setup.skips_user_config(launch) {
        for (key, value) in &setup.config.carried {
            overrides.set(key, value.as_str());
        }
    }
    Ok(())
}

fn add_flags(command: &mut Command, setup: &Setup, launch: &Launch, options: &Options) {
    command.args(["--json", "--sandbox", "read-only", "--ignore-rules"]);
    if setup.skips_user_config(launch) {
        command.arg("--ignore-user-config");
    }
    if !launch.use_git {
        command.arg("--skip-git-repo-check");
    }
    if launch.ephemeral {
        command.arg("--ephemeral");
    }
    if let Some(model) = &options.model {
        command.arg(format!("--model={model}"));
    }
}
