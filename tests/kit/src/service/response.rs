//! What the model does, step by step.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;

/// The steps of one response. They run in order, and then the response completes.
#[derive(Clone, Debug, Default)]
pub struct Response {
    pub(super) steps: Vec<ResponseStep>,
    pub(super) tokens_per_second: Option<f64>,
    pub(super) usage: Usage,
    /// Sent in place of any steps.
    pub(super) error: Option<HttpError>,
}

#[derive(Clone, Debug)]
pub(super) enum ResponseStep {
    Message { text: String, phase: &'static str },
    Reasoning(String),
    Shell(Value),
    Patch(String),
    Delay(Duration),
    Gate(Gate),
    Cut,
}

#[derive(Clone, Debug)]
pub(super) struct HttpError {
    pub status: u16,
    pub error: Value,
}

/// The token counts that a response reports.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub input: u64,
    pub cached_input: u64,
    pub output: u64,
    pub reasoning: u64,
}

impl Default for Usage {
    fn default() -> Self {
        Self {
            input: 1234,
            cached_input: 321,
            output: 87,
            reasoning: 19,
        }
    }
}

/// Holds responses back until a test releases it. It then stays open.
#[derive(Clone, Debug, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn release(&self) {
        self.0.send_replace(true);
    }

    pub(super) async fn wait_until_released(&self) {
        // This fails only when no sender is left, and `self` is one.
        let _ = self.0.subscribe().wait_for(|is_open| *is_open).await;
    }
}

impl Response {
    /// A response with no output yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A response that is one final message.
    pub fn answer(text: impl ToString) -> Self {
        Self::new().message(text)
    }

    /// An HTTP error whose body is `{"error": error}`.
    pub fn error(status: u16, error: Value) -> Self {
        Self {
            error: Some(HttpError { status, error }),
            ..Self::new()
        }
    }

    /// Sends a final message.
    pub fn message(self, text: impl ToString) -> Self {
        self.with_step(ResponseStep::Message {
            text: text.to_string(),
            phase: "final_answer",
        })
    }

    /// Sends a message that is not the answer.
    pub fn commentary(self, text: &str) -> Self {
        self.with_step(ResponseStep::Message {
            text: text.into(),
            phase: "commentary",
        })
    }

    /// Sends a summary of the model's reasoning.
    pub fn reasoning(self, summary: &str) -> Self {
        self.with_step(ResponseStep::Reasoning(summary.into()))
    }

    /// Runs a command. The next request has its [`super::Request::tool_output`].
    pub fn shell(self, command: &str) -> Self {
        self.shell_with(json!({"cmd": command}))
    }

    /// Calls `exec_command` with these arguments.
    pub fn shell_with(self, arguments: Value) -> Self {
        self.with_step(ResponseStep::Shell(arguments))
    }

    /// Calls `apply_patch`.
    pub fn patch(self, patch: &str) -> Self {
        self.with_step(ResponseStep::Patch(patch.into()))
    }

    /// Stays silent for this long.
    pub fn delay(self, delay: Duration) -> Self {
        self.with_step(ResponseStep::Delay(delay))
    }

    /// Stays silent until the gate is released.
    pub fn gate(self, gate: &Gate) -> Self {
        self.with_step(ResponseStep::Gate(gate.clone()))
    }

    /// Stays silent for as long as Codex listens.
    pub fn hang(self) -> Self {
        self.gate(&Gate::default())
    }

    /// Ends the stream without completing.
    pub fn cut(self) -> Self {
        self.with_step(ResponseStep::Cut)
    }

    /// Streams every message at this rate, counting four characters to a token.
    pub fn pace(mut self, tokens_per_second: f64) -> Self {
        self.tokens_per_second = Some(tokens_per_second);
        self
    }

    /// Reports these token counts in place of the default ones.
    pub fn usage(mut self, usage: Usage) -> Self {
        self.usage = usage;
        self
    }

    fn with_step(mut self, step: ResponseStep) -> Self {
        self.steps.push(step);
        self
    }
}
