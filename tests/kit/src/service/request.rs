//! What the model is asked.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::Result;
use axum::http::request::Parts;
use serde_json::{Value, json};

/// One request for model output.
#[derive(Clone, Debug)]
pub struct Request {
    /// Its place among the service's requests, from 0.
    pub index: usize,
    /// When it arrived.
    pub at: Instant,
    /// Its uncompressed bytes, with those of the request that warmed the connection for it.
    pub size: usize,
    pub body: Value,
    pub model: String,
    pub effort: Option<String>,
    /// The service tier. `priority` is the Fast tier.
    pub tier: Option<String>,
    pub path: String,
    /// The HTTP headers, with their names in lower case.
    pub headers: HashMap<String, String>,
    /// The instructions, tools and items of this request and of those that it continues.
    pub context: Vec<Value>,
    /// Shared between all clones, so that a test's copy learns of the end too.
    end: Arc<OnceLock<ResponseEnd>>,
}

#[derive(Debug)]
pub(super) enum ResponseEnd {
    Completed(Instant),
    /// The response failed or lost its listener.
    Unfinished,
}

impl Request {
    /// Reads a request that has just arrived. `earlier` is the context of the one before it on the
    /// same connection. The index is left at 0.
    pub(super) fn parse(head: &Parts, text: &str, earlier: Vec<Value>) -> Result<Self> {
        let at = Instant::now();
        let body: Value = serde_json::from_str(text)?;
        let context = context_of(&body, earlier);
        let mut headers = HashMap::new();
        for (name, value) in &head.headers {
            headers.insert(name.to_string(), value.to_str()?.to_owned());
        }
        Ok(Self {
            index: 0,
            at,
            size: text.len(),
            model: body["model"].as_str().unwrap_or_default().into(),
            effort: effort_of(&body, &context),
            tier: body["service_tier"].as_str().map(String::from),
            path: head.uri.path().into(),
            headers,
            body,
            context,
            end: Arc::default(),
        })
    }

    /// The text of the last user message.
    pub fn prompt(&self) -> String {
        let Some(message) = self.context.iter().rfind(|item| item["role"] == "user") else {
            return String::new();
        };
        let parts = elements(&message["content"]).iter();
        parts.filter_map(|part| part["text"].as_str()).collect()
    }

    /// Every text that the model would see, unescaped, one after another.
    pub fn history(&self) -> String {
        self.context.iter().map(strings_in).collect()
    }

    /// What a tool returned, if this request brings that rather than a prompt.
    pub fn tool_output(&self) -> Option<String> {
        self.context
            .iter()
            .rev()
            .take_while(|item| item["role"] != "user")
            .find_map(|item| item.get("output"))
            .map(strings_in)
    }

    /// The output schema, or null.
    pub fn schema(&self) -> &Value {
        &self.body["text"]["format"]["schema"]
    }

    /// Whether the model is offered a tool of this name or type, directly or through the `exec`
    /// tool.
    pub fn offers(&self, tool: &str) -> bool {
        self.context.iter().any(|item| has_tool(item, tool))
    }

    /// When `response.completed` was sent.
    pub fn completed_at(&self) -> Option<Instant> {
        match self.end.get()? {
            ResponseEnd::Completed(at) => Some(*at),
            ResponseEnd::Unfinished => None,
        }
    }

    /// Whether the response has completed, failed or lost its listener.
    pub fn has_ended(&self) -> bool {
        self.end.get().is_some()
    }

    /// Records how the response ended. Only the first call counts.
    pub(super) fn set_end(&self, end: ResponseEnd) {
        self.end.get_or_init(|| end);
    }
}

/// What the model sees for `body`. `earlier` counts only if the body continues it.
fn context_of(body: &Value, earlier: Vec<Value>) -> Vec<Value> {
    let mut context = if body["previous_response_id"].is_null() {
        vec![json!({"instructions": body["instructions"], "tools": body["tools"]})]
    } else {
        earlier
    };
    context.extend_from_slice(elements(&body["input"]));
    context
}

/// The effort in force. A continued thread changes it with an item and not in the body, which keeps
/// the cached prefix valid.
fn effort_of(body: &Value, context: &[Value]) -> Option<String> {
    let mut newest_first = context.iter().rev().chain([body]);
    let effort = newest_first.find_map(|item| item["reasoning"]["effort"].as_str())?;
    Some(effort.into())
}

/// Whether `holder` lists the tool. A tool may hold further tools, and `exec` describes those that
/// it can call under headings.
fn has_tool(holder: &Value, name: &str) -> bool {
    let heading = format!("### `{name}");
    elements(&holder["tools"]).iter().any(|tool| {
        let description = tool["description"].as_str().unwrap_or_default();
        tool["name"] == name
            || tool["type"] == name
            || description.contains(&heading)
            || has_tool(tool, name)
    })
}

/// Every string in a value, each with a line end after it.
fn strings_in(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(strings_in).collect(),
        Value::Object(fields) => fields.values().map(strings_in).collect(),
        _ => String::new(),
    }
}

/// The elements of an array. Any other value has none.
fn elements(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ => &[],
    }
}
