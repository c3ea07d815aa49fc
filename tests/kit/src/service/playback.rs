//! Turns the steps of a response into the events of the Responses API.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

use super::request::Request;
use super::response::{Response, ResponseStep, Usage};

const CHARACTERS_PER_TOKEN: usize = 4;
/// A message with no pace comes in this many pieces, so that a long one costs a test no time.
const UNPACED_PIECES: usize = 3;

/// One response on its way to the request that it answers.
pub struct Playback {
    pub response: Response,
    pub request: Request,
    pub events: mpsc::Sender<Value>,
}

impl Playback {
    /// Sends every event. Fails if the stream is cut, from either end.
    pub async fn run(self) -> Result<()> {
        let index = self.request.index;
        let id = format!("response_{index}");
        let created = json!({"type": "response.created", "response": {"id": id}});
        self.send(created).await?;
        for (number, step) in self.response.steps.iter().enumerate() {
            self.play(step, &format!("item_{index}_{number}")).await?;
        }
        let usage = usage_json(self.response.usage);
        self.send(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}))
            .await
    }

    /// Plays one step. `id` names the item that it makes, if any.
    async fn play(&self, step: &ResponseStep, id: &str) -> Result<()> {
        match step {
            ResponseStep::Message { text, phase } => self.send_message(id, text, phase).await?,
            ResponseStep::Reasoning(summary) => self.send_reasoning(id, summary).await?,
            ResponseStep::Shell(arguments) => self.end_item(self.shell_call(id, arguments)).await?,
            ResponseStep::Patch(patch) => self.end_item(self.patch_call(id, patch)).await?,
            ResponseStep::Delay(delay) => sleep(*delay).await,
            ResponseStep::Gate(gate) => gate.wait_until_released().await,
            ResponseStep::Cut => bail!("the response cuts the stream"),
        }
        Ok(())
    }

    async fn send_message(&self, id: &str, text: &str, phase: &str) -> Result<()> {
        let mut item = json!({
            "type": "message",
            "role": "assistant",
            "id": id,
            "phase": phase,
            "content": [],
        });
        self.start_item(&item).await?;
        self.stream_text(text).await?;
        item["content"] = json!([{"type": "output_text", "text": text}]);
        self.end_item(item).await
    }

    async fn stream_text(&self, text: &str) -> Result<()> {
        let characters: Vec<char> = text.chars().collect();
        let pace = self.response.tokens_per_second;
        let piece_length = match pace {
            Some(_) => CHARACTERS_PER_TOKEN,
            None => characters.len() / UNPACED_PIECES + 1,
        };
        let start = Instant::now();
        for (sent, piece) in characters.chunks(piece_length).enumerate() {
            if let Some(tokens_per_second) = pace {
                sleep_until(start + Duration::from_secs_f64(sent as f64 / tokens_per_second)).await;
            }
            let delta = String::from_iter(piece);
            self.send(json!({"type": "response.output_text.delta", "delta": delta}))
                .await?;
        }
        Ok(())
    }

    async fn send_reasoning(&self, id: &str, summary: &str) -> Result<()> {
        let mut item = json!({"type": "reasoning", "id": id, "summary": []});
        self.start_item(&item).await?;
        let delta = json!({
            "type": "response.reasoning_summary_text.delta",
            "delta": summary,
            "summary_index": 0,
        });
        self.send(delta).await?;
        item["summary"] = json!([{"type": "summary_text", "text": summary}]);
        self.end_item(item).await
    }

    fn shell_call(&self, id: &str, arguments: &Value) -> Value {
        if self.is_in_code_mode() {
            let code = format!("text((await tools.exec_command({arguments})).output)");
            return custom_tool_call(id, "exec", &code);
        }
        json!({
            "type": "function_call",
            "call_id": id,
            "name": "exec_command",
            "arguments": arguments.to_string(),
        })
    }

    fn patch_call(&self, id: &str, patch: &str) -> Value {
        if self.is_in_code_mode() {
            let code = format!("text(await tools.apply_patch({}))", json!(patch));
            return custom_tool_call(id, "exec", &code);
        }
        custom_tool_call(id, "apply_patch", patch)
    }

    /// Whether the model reaches its tools by writing JavaScript for the `exec` tool.
    fn is_in_code_mode(&self) -> bool {
        self.request.offers("exec")
    }

    async fn start_item(&self, item: &Value) -> Result<()> {
        self.send(json!({"type": "response.output_item.added", "item": item}))
            .await
    }

    async fn end_item(&self, item: Value) -> Result<()> {
        self.send(json!({"type": "response.output_item.done", "item": item}))
            .await
    }

    async fn send(&self, event: Value) -> Result<()> {
        self.events.send(event).await?;
        Ok(())
    }
}

fn custom_tool_call(id: &str, name: &str, input: &str) -> Value {
    json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input})
}

fn usage_json(usage: Usage) -> Value {
    json!({
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached_input},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    })
}
