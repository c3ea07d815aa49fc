//! What the model does, step by step, and the events that say so.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, sleep_until};

use super::request::Request;

const CHARACTERS_PER_TOKEN: usize = 4;

/// A script for one response. Its steps run in order, and then the response completes.
#[derive(Clone, Debug, Default)]
pub struct Response {
    steps: Vec<Step>,
    tokens_per_second: Option<f64>,
    usage: Usage,
    pub(super) error: Option<(u16, Value)>,
}

#[derive(Clone, Debug)]
enum Step {
    Message { text: String, phase: &'static str },
    Reasoning(String),
    Shell(Value),
    Patch(String),
    Delay(Duration),
    Gate(Gate),
    Cut,
}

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
}

impl Response {
    /// No output yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// One final message.
    pub fn answer(text: impl ToString) -> Self {
        Self::new().message(text)
    }

    /// An HTTP error whose body is `{"error": error}`.
    pub fn error(status: u16, error: Value) -> Self {
        Self {
            error: Some((status, error)),
            ..Self::new()
        }
    }

    pub fn message(self, text: impl ToString) -> Self {
        self.then(Step::Message {
            text: text.to_string(),
            phase: "final_answer",
        })
    }

    pub fn commentary(self, text: &str) -> Self {
        self.then(Step::Message {
            text: text.into(),
            phase: "commentary",
        })
    }

    pub fn reasoning(self, summary: &str) -> Self {
        self.then(Step::Reasoning(summary.into()))
    }

    /// Runs a command. The next request has its [`Request::tool_output`].
    pub fn shell(self, command: &str) -> Self {
        self.shell_with(json!({"cmd": command}))
    }

    /// Calls `exec_command` with these arguments.
    pub fn shell_with(self, arguments: Value) -> Self {
        self.then(Step::Shell(arguments))
    }

    /// Calls `apply_patch`.
    pub fn patch(self, patch: &str) -> Self {
        self.then(Step::Patch(patch.into()))
    }

    pub fn delay(self, delay: Duration) -> Self {
        self.then(Step::Delay(delay))
    }

    pub fn gate(self, gate: &Gate) -> Self {
        self.then(Step::Gate(gate.clone()))
    }

    /// Stays silent for as long as Codex listens.
    pub fn hang(self) -> Self {
        self.gate(&Gate::default())
    }

    /// Ends the stream without completing.
    pub fn cut(self) -> Self {
        self.then(Step::Cut)
    }

    /// Streams every message at this rate, counting four characters to a token.
    pub fn pace(self, tokens_per_second: f64) -> Self {
        Self {
            tokens_per_second: Some(tokens_per_second),
            ..self
        }
    }

    pub fn usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    /// Sends the events. `None` means that the stream was cut, from either end.
    pub(super) async fn play(&self, request: &Request, events: mpsc::Sender<Value>) -> Option<()> {
        let send = async |event| events.send(event).await.ok();
        let response = format!("response_{}", request.index);
        send(json!({"type": "response.created", "response": {"id": response}})).await?;
        for (number, step) in self.steps.iter().enumerate() {
            let id = format!("item_{}_{number}", request.index);
            let item = match step {
                Step::Message { text, phase } => {
                    let mut item = json!({"type": "message", "role": "assistant", "id": id, "phase": phase, "content": []});
                    send(json!({"type": "response.output_item.added", "item": item})).await?;
                    self.stream(text, &events).await?;
                    item["content"] = json!([{"type": "output_text", "text": text}]);
                    item
                }
                Step::Reasoning(text) => {
                    let mut item = json!({"type": "reasoning", "id": id, "summary": []});
                    send(json!({"type": "response.output_item.added", "item": item})).await?;
                    send(json!({"type": "response.reasoning_summary_text.delta", "delta": text, "summary_index": 0}))
                        .await?;
                    item["summary"] = json!([{"type": "summary_text", "text": text}]);
                    item
                }
                Step::Shell(arguments) if request.offers("exec") => custom_call(
                    &id,
                    "exec",
                    &format!("text((await tools.exec_command({arguments})).output)"),
                ),
                Step::Shell(arguments) => {
                    json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments.to_string()})
                }
                Step::Patch(patch) if request.offers("exec") => custom_call(
                    &id,
                    "exec",
                    &format!("text(await tools.apply_patch({}))", json!(patch)),
                ),
                Step::Patch(patch) => custom_call(&id, "apply_patch", patch),
                Step::Delay(delay) => {
                    sleep(*delay).await;
                    continue;
                }
                Step::Gate(gate) => {
                    gate.0.subscribe().wait_for(|is_open| *is_open).await.ok()?;
                    continue;
                }
                Step::Cut => return None,
            };
            send(json!({"type": "response.output_item.done", "item": item})).await?;
        }
        let Usage {
            input,
            cached_input,
            output,
            reasoning,
        } = self.usage;
        let usage = json!({
            "input_tokens": input, "input_tokens_details": {"cached_tokens": cached_input},
            "output_tokens": output, "output_tokens_details": {"reasoning_tokens": reasoning},
            "total_tokens": input + output,
        });
        send(json!({"type": "response.completed", "response": {"id": response, "usage": usage}}))
            .await
    }

    /// An unpaced message comes in three pieces, so that a long one costs a test no time.
    async fn stream(&self, text: &str, events: &mpsc::Sender<Value>) -> Option<()> {
        let characters: Vec<char> = text.chars().collect();
        let size = if self.tokens_per_second.is_some() {
            CHARACTERS_PER_TOKEN
        } else {
            characters.len() / 3 + 1
        };
        let start = Instant::now();
        for (sent, piece) in characters.chunks(size).enumerate() {
            if let Some(rate) = self.tokens_per_second {
                sleep_until((start + Duration::from_secs_f64(sent as f64 / rate)).into()).await;
            }
            events.send(json!({"type": "response.output_text.delta", "delta": String::from_iter(piece)})).await.ok()?;
        }
        Some(())
    }
}

fn custom_call(id: &str, name: &str, input: &str) -> Value {
    json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input})
}
