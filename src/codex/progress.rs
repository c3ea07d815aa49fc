//! What a running turn has said so far, on either transport.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use super::error::one_line;
use super::process::LONGEST_LINE;
use super::{Error, Reply};

/// A shorter gap in the network is sat out.
const OUTAGE_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The heading of the latest reasoning summary.
    Reasoning(String),
    /// A command, or a web search.
    Tool(String),
    Reconnecting(String),
    /// Worth telling the user once, such as why `keep_warm` was not used.
    Notice(String),
    /// More of the answer. Only `keep_warm` streams it.
    Text(String),
    /// Another message starts, which replaces the text so far.
    TextReset,
}

/// Tokens. `input` includes `cached_input`, and `output` includes `reasoning`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub cached_input: u64,
    pub output: u64,
    pub reasoning: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, u64::saturating_add);
    }
}

impl Usage {
    /// From counts under these names, in the order of the fields.
    pub(super) fn read(counts: &serde_json::Value, names: [&str; 4]) -> Self {
        let [input, cached_input, output, reasoning] =
            names.map(|name| counts[name].as_u64().unwrap_or(0));
        Self {
            input,
            cached_input,
            output,
            reasoning,
        }
    }

    pub(super) fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self {
            input: operation(self.input, other.input),
            cached_input: operation(self.cached_input, other.cached_input),
            output: operation(self.output, other.output),
            reasoning: operation(self.reasoning, other.reasoning),
        }
    }
}

pub(super) struct Progress<'a> {
    pub prompt: &'a str,
    on_event: &'a mut (dyn FnMut(Event) + Send),
    answer: Option<String>,
    /// Bytes streamed of the current message, or `None` while it is commentary.
    streamed: Option<usize>,
    has_model_spoken: bool,
    start: Instant,
}

impl<'a> Progress<'a> {
    pub fn new(prompt: &'a str, on_event: &'a mut (dyn FnMut(Event) + Send)) -> Self {
        Self {
            prompt,
            on_event,
            answer: None,
            streamed: None,
            has_model_spoken: false,
            start: Instant::now(),
        }
    }

    /// A summary is paragraphs under bold headings.
    pub fn reasoning(&mut self, summary: &str) {
        let heading = summary
            .lines()
            .rev()
            .find_map(|line| line.trim().strip_prefix("**")?.strip_suffix("**"));
        let text = one_line(heading.unwrap_or(summary));
        if !text.is_empty() {
            self.emit(Event::Reasoning(text));
        }
    }

    /// Shows `cat a.gd` for `/bin/bash -c 'cat a.gd'`.
    pub fn command(&mut self, command: &str) {
        let inner = [" -lc ", " -c ", " -Command "]
            .iter()
            .filter_map(|flag| command.split_once(flag));
        let inner = inner
            .min_by_key(|(shell, _)| shell.len())
            .map_or(command, |(_, inner)| inner);
        let unquoted = ['\'', '"']
            .iter()
            .find_map(|quote| inner.strip_prefix(*quote)?.strip_suffix(*quote));
        self.emit(Event::Tool(one_line(unquoted.unwrap_or(inner))));
    }

    pub fn web_search(&mut self, query: &str) {
        self.emit(Event::Tool(one_line(&format!("web search {query}"))));
    }

    pub fn message_started(&mut self, phase: &str) {
        self.streamed = (phase != "commentary").then_some(0);
        if self.streamed.is_some() {
            self.emit(Event::TextReset);
        }
    }

    pub fn delta(&mut self, text: &str) -> Result<(), Error> {
        let Some(streamed) = &mut self.streamed else {
            return Ok(());
        };
        *streamed += text.len();
        if *streamed > LONGEST_LINE {
            return Err(Error::LineTooLong);
        }
        self.emit(Event::Text(text.into()));
        Ok(())
    }

    pub fn message(&mut self, phase: &str, text: &str) {
        self.has_model_spoken = true;
        if phase != "commentary" {
            self.answer = Some(text.into());
        }
    }

    /// Codex would go on retrying for half a minute where no retry can help. A failed websocket is not such a case,
    /// as HTTPS may yet work; nor is an outage once the model has begun, as the turn is being paid for.
    pub fn retrying(&mut self, message: &str) -> Result<(), Error> {
        let is_https =
            message.contains("error sending request") || message.contains("workspace routing");
        match Error::from_failure(message) {
            error @ (Error::Unauthorized | Error::Model(_)) => return Err(error),
            Error::Offline
                if is_https && !self.has_model_spoken && self.start.elapsed() > OUTAGE_LIMIT =>
            {
                return Err(Error::Offline);
            }
            _ => (self.on_event)(Event::Reconnecting(one_line(message))),
        }
        Ok(())
    }

    pub fn finish(&mut self, usage: Usage) -> Reply {
        Reply {
            text: self.answer.take(),
            usage,
            sent: self.prompt.into(),
        }
    }

    fn emit(&mut self, event: Event) {
        self.has_model_spoken = true;
        (self.on_event)(event);
    }
}
