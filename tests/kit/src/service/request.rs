//! What the model is asked.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use serde_json::Value;

/// One request for model output.
#[derive(Clone, Debug)]
pub struct Request {
    /// Its place among the service's requests, from 0.
    pub index: usize,
    pub at: Instant,
    /// Uncompressed bytes, with those of the request that warmed the connection for it.
    pub size: usize,
    pub body: Value,
    pub model: String,
    pub effort: Option<String>,
    /// `priority` is the Fast tier.
    pub tier: Option<String>,
    pub path: String,
    /// With names in lower case.
    pub headers: HashMap<String, String>,
    /// The instructions, tools and items of this request and of those that it continues.
    pub context: Vec<Value>,
    pub(super) end: Arc<OnceLock<End>>,
}

#[derive(Debug)]
pub(super) enum End {
    Completed(Instant),
    Unfinished,
}

impl Request {
    /// The text of the last user message.
    pub fn prompt(&self) -> String {
        let message = self.context.iter().rfind(|item| item["role"] == "user");
        let parts = message
            .and_then(|message| message["content"].as_array())
            .into_iter()
            .flatten();
        parts.filter_map(|part| part["text"].as_str()).collect()
    }

    /// Every text that the model would see, unescaped, one after another.
    pub fn history(&self) -> String {
        self.context.iter().map(texts).collect()
    }

    /// What a tool returned, if this request brings that rather than a prompt.
    pub fn tool_output(&self) -> Option<String> {
        let mut since_prompt = self
            .context
            .iter()
            .rev()
            .take_while(|item| item["role"] != "user");
        since_prompt.find_map(|item| item.get("output")).map(texts)
    }

    /// The output schema, or null.
    pub fn schema(&self) -> &Value {
        &self.body["text"]["format"]["schema"]
    }

    /// Whether the model is offered a tool of this name or type, or one that the `exec` tool can call.
    pub fn offers(&self, tool: &str) -> bool {
        self.context.iter().any(|item| has_tool(item, tool))
    }

    /// When `response.completed` was sent.
    pub fn completed_at(&self) -> Option<Instant> {
        match self.end.get()? {
            End::Completed(at) => Some(*at),
            End::Unfinished => None,
        }
    }

    /// Whether the response has completed, failed or lost its listener.
    pub fn has_ended(&self) -> bool {
        self.end.get().is_some()
    }
}

fn has_tool(holder: &Value, name: &str) -> bool {
    holder["tools"]
        .as_array()
        .into_iter()
        .flatten()
        .any(|tool| {
            let is_nested = tool["description"]
                .as_str()
                .is_some_and(|text| text.contains(&format!("### `{name}")));
            tool["name"] == name || tool["type"] == name || is_nested || has_tool(tool, name)
        })
}

fn texts(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(texts).collect(),
        Value::Object(fields) => fields.values().map(texts).collect(),
        _ => String::new(),
    }
}
