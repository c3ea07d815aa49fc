//! One turn on one `codex exec`.

use std::path::PathBuf;

use serde_json::Value;

use super::process::{Input, Process};
use super::progress::Progress;
use super::scratch::Scratch;
use super::settings::{Rejected, Settings};
use super::setup::Setup;
use super::{Error, Launch, Options, Reply, Usage};

/// A process that waits for its prompt. Until it has one it sends nothing.
pub struct Exec {
    process: Process,
    input: Input,
    optional_keys: Vec<&'static str>,
    _scratch: Scratch,
}

impl Exec {
    pub fn start(
        setup: &Setup,
        launch: &Launch,
        options: &Options,
        images: &[PathBuf],
        rejected: &Rejected,
    ) -> Result<Self, Error> {
        let mut scratch = Scratch::new(&setup.program)?;
        let mut settings = Settings::for_turns(setup, launch.is_lean(), &mut scratch, rejected)?;
        settings.set("web_search", options.web_search(launch).name());
        settings.set("service_tier", options.tier());
        settings.set("model_reasoning_effort", options.effort.name());
        if launch.is_lean() {
            let file = scratch.write("instructions.md", &launch.instructions)?;
            settings.set("model_instructions_file", &*file.to_string_lossy());
        }
        if launch.skips_user_config(setup) {
            setup
                .config
                .carried
                .iter()
                .for_each(|(key, value)| settings.set(key, &**value));
        }

        let mut command =
            settings.command(&setup.program, &setup.version, &setup.project, &["exec"]);
        command.args(["--json", "--sandbox", "read-only", "--ignore-rules"]);
        command.args(
            launch
                .skips_user_config(setup)
                .then_some("--ignore-user-config"),
        );
        command.args((!launch.use_git).then_some("--skip-git-repo-check"));
        command.args(launch.ephemeral.then_some("--ephemeral"));
        command.args(
            options
                .model
                .as_ref()
                .map(|model| format!("--model={model}")),
        );
        if let Some(schema) = options.schema {
            command
                .arg("--output-schema")
                .arg(scratch.write("schema.json", schema)?);
        }
        for image in images {
            command.arg("--image").arg(scratch.copy_image(image)?);
        }
        command.args(["--", "-"]);
        let (process, input) = Process::start(command)?;
        Ok(Self {
            process,
            input,
            optional_keys: settings.optional,
            _scratch: scratch,
        })
    }

    pub fn is_waiting(&mut self) -> bool {
        self.process.is_running()
    }

    pub fn optional_keys(&self) -> Vec<&'static str> {
        self.optional_keys.clone()
    }

    /// Kills the process at `turn.completed`, as it would linger for seconds.
    pub async fn run(mut self, mut progress: Progress<'_>) -> Result<Reply, Error> {
        // If this fails the process has gone, and its stderr says why.
        let _ = self.input.send(progress.prompt.into());
        drop(self.input);
        while let Some(line) = self.process.next_line().await? {
            if let Some(reply) = read(
                &serde_json::from_slice(&line).unwrap_or_default(),
                &mut progress,
            )? {
                return Ok(reply);
            }
        }
        Err(self.process.exit_error().await)
    }
}

/// Skips whatever it does not know.
fn read(event: &Value, progress: &mut Progress) -> Result<Option<Reply>, Error> {
    let text = |pointer| {
        event
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    match (text("/type"), text("/item/type")) {
        ("item.started", "command_execution") => progress.command(text("/item/command")),
        ("item.started" | "item.completed", "web_search") => {
            progress.web_search(text("/item/query"))
        }
        ("item.completed", "reasoning") => progress.reasoning(text("/item/text")),
        ("item.completed", "agent_message") => {
            progress.message(text("/item/phase"), text("/item/text"))
        }
        ("error", _) if text("/message").starts_with("Reconnecting") => {
            progress.retrying(text("/message"))?
        }
        ("turn.failed", _) => return Err(Error::from_failure(text("/error/message"))),
        ("turn.completed", _) => {
            let names = [
                "input_tokens",
                "cached_input_tokens",
                "output_tokens",
                "reasoning_output_tokens",
            ];
            return Ok(Some(progress.finish(Usage::read(&event["usage"], names))));
        }
        _ => {}
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::codex::Event;

    fn event() -> impl Strategy<Value = Value> {
        let field = || {
            prop_oneof![
                r#"(Reconnecting|commentary|\*\*| -c |['"\n é漢]|\PC{0,200}){0,6}"#
                    .prop_map(Value::from),
                select(vec![
                    json!(null),
                    json!(-1),
                    json!(u64::MAX),
                    json!([[]]),
                    json!({"message": {}})
                ]),
            ]
        };
        let kind = select(vec![
            "item.started",
            "item.completed",
            "error",
            "turn.failed",
            "turn.completed",
            "new",
        ]);
        let item = select(vec![
            "command_execution",
            "web_search",
            "reasoning",
            "agent_message",
            "error",
        ]);
        (kind, item, field(), field()).prop_map(|(kind, item, text, other)| {
            let item = json!({"type": item, "text": text, "command": text, "query": text, "phase": other});
            json!({"type": kind, "item": item, "message": text, "error": other, "usage": {"input_tokens": other}})
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_a_completed_turn_replies_and_progress_is_one_short_line(event in event()) {
            let mut on_event = |shown| {
                let (Event::Reasoning(text) | Event::Tool(text) | Event::Reconnecting(text)) = shown else {
                    panic!("{shown:?}");
                };
                assert!(!text.contains('\n') && text.chars().count() <= 301, "{text}");
            };
            let reply = read(&event, &mut Progress::new("", &mut on_event));
            prop_assert_eq!(matches!(reply, Ok(Some(_))), event["type"] == "turn.completed");
        }
    }
}
