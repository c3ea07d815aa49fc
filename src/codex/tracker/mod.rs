//! Follows a running turn on either transport: reports its progress, and makes its reply.

use std::time::{Duration, Instant};

use super::error::{Error, TurnError};
use super::process::MAX_LINE_BYTES;
use super::protocol::events::{TurnEnding, TurnEvent, TurnItem};
use super::quote::short_line;
use super::scratch::Scratch;
use super::turn::{Activity, Reply, Usage};

/// A gap in the network that is shorter than this is sat out.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(3);
/// What stands between a shell and the script that it is to run.
const SHELL_FLAGS: [&str; 3] = [" -lc ", " -c ", " -Command "];

pub type EventHandler<'a> = dyn FnMut(Activity) + Send + 'a;

pub struct TurnTracker<'a> {
    prompt: &'a str,
    on_event: &'a mut EventHandler<'a>,
    sent_at: Instant,
    has_started: bool,
    has_model_spoken: bool,
    answer: Option<String>,
    /// How much of the current message has been streamed, or `None` while it is commentary.
    streamed_bytes: Option<usize>,
    /// Codex counts tokens over the whole thread. This is the count before the turn.
    earlier_usage: Usage,
    total_usage: Usage,
}

impl<'a> TurnTracker<'a> {
    pub fn new(prompt: &'a str, earlier_usage: Usage, on_event: &'a mut EventHandler<'a>) -> Self {
        Self {
            prompt,
            on_event,
            sent_at: Instant::now(),
            has_started: false,
            has_model_spoken: false,
            answer: None,
            streamed_bytes: None,
            earlier_usage,
            total_usage: earlier_usage,
        }
    }

    /// Takes in an event. It gives the reply if that completed the turn, and an error if the turn
    /// has failed or should be given up.
    pub fn handle(&mut self, event: TurnEvent) -> Result<Option<Reply>, Error> {
        match event {
            TurnEvent::Started => self.mark_started(),
            TurnEvent::ItemStarted(item) => self.start_item(item),
            TurnEvent::ItemCompleted(item) => self.complete_item(item),
            TurnEvent::TextDelta(text) => self.stream(text)?,
            TurnEvent::Retrying(message) => self.judge_retry(&message)?,
            TurnEvent::TotalUsage(total) => self.total_usage = total,
            TurnEvent::Oversized => return Err(Error::LineTooLong),
            TurnEvent::Ended(ending) => return self.end(ending).map(Some),
        }
        Ok(None)
    }

    /// Notes that Codex has accepted the turn, and so may ask the model.
    pub fn mark_started(&mut self) {
        self.has_started = true;
    }

    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// The tokens of the whole thread so far.
    pub fn total_usage(&self) -> Usage {
        self.total_usage
    }

    /// What an error from [`Self::handle`] means for a turn whose process needs `files`.
    ///
    /// Codex reads its files again before each request to the model, and fails the turn if they are
    /// gone. If the model has not spoken by then, it was never asked.
    pub fn failed(&self, error: Error, files: &Scratch) -> TurnError {
        if matches!(error, Error::Failed(_)) && !self.has_model_spoken && !files.is_intact() {
            TurnError::NotStarted(error)
        } else {
            TurnError::Failed(error)
        }
    }

    /// What it means for the turn that its events broke off with `error`.
    pub fn cut_short(&self, error: Error) -> TurnError {
        if self.has_started {
            TurnError::Failed(error)
        } else {
            TurnError::NotStarted(error)
        }
    }

    fn start_item(&mut self, item: TurnItem) {
        match item {
            TurnItem::CommandExecution(item) => self.report_tool(shell_script(&item.command)),
            TurnItem::WebSearch(item) => self.report_web_search(&item.query),
            TurnItem::AgentMessage(message) if message.is_commentary() => {
                self.streamed_bytes = None;
            }
            TurnItem::AgentMessage(_) => {
                self.streamed_bytes = Some(0);
                self.report(Activity::TextReset);
            }
            TurnItem::Reasoning(_) | TurnItem::Other => {}
        }
    }

    fn complete_item(&mut self, item: TurnItem) {
        match item {
            TurnItem::WebSearch(item) => self.report_web_search(&item.query),
            TurnItem::Reasoning(item) => {
                let heading = short_line(last_heading(&item.into_summary()));
                if !heading.is_empty() {
                    self.report(Activity::Reasoning(heading));
                }
            }
            TurnItem::AgentMessage(message) => {
                self.has_model_spoken = true;
                if !message.is_commentary() {
                    self.answer = Some(message.text);
                }
            }
            TurnItem::CommandExecution(_) | TurnItem::Other => {}
        }
    }

    fn stream(&mut self, text: String) -> Result<(), Error> {
        let Some(streamed_bytes) = &mut self.streamed_bytes else {
            return Ok(());
        };
        *streamed_bytes += text.len();
        if *streamed_bytes > MAX_LINE_BYTES {
            return Err(Error::LineTooLong);
        }
        self.report(Activity::Text(text));
        Ok(())
    }

    /// Reports a retry, or gives up if none can help. Codex would go on for half a minute.
    fn judge_retry(&mut self, message: &str) -> Result<(), Error> {
        let error = Error::from_failure(message);
        let is_hopeless = match error {
            Error::Unauthorized | Error::Model(_) => true,
            Error::Offline => self.is_lasting_outage(message),
            _ => false,
        };
        if is_hopeless {
            return Err(error);
        }
        (self.on_event)(Activity::Reconnecting(short_line(message)));
        Ok(())
    }

    /// Whether to stop waiting for the network. A failed websocket is no reason to, as HTTPS may
    /// yet work. Nor is an outage once the model has begun, as the turn is being paid for.
    fn is_lasting_outage(&self, message: &str) -> bool {
        let is_https =
            message.contains("error sending request") || message.contains("workspace routing");
        is_https && !self.has_model_spoken && self.sent_at.elapsed() > OUTAGE_TIMEOUT
    }

    fn end(&mut self, ending: TurnEnding) -> Result<Reply, Error> {
        match ending {
            TurnEnding::Completed { total_usage } => {
                if let Some(total) = total_usage {
                    self.total_usage = total;
                }
                Ok(Reply {
                    text: self.answer.take(),
                    usage: self.total_usage.since(self.earlier_usage),
                    sent: self.prompt.into(),
                })
            }
            TurnEnding::Interrupted => Err(Error::Failed("the turn was interrupted.".into())),
            TurnEnding::Failed(message) => Err(Error::from_failure(&message)),
        }
    }

    fn report_web_search(&mut self, query: &str) {
        self.report_tool(&format!("web search {query}"));
    }

    fn report_tool(&mut self, description: &str) {
        self.report(Activity::Tool(short_line(description)));
    }

    /// Reports something that the model did.
    fn report(&mut self, event: Activity) {
        self.has_model_spoken = true;
        (self.on_event)(event);
    }
}

/// The last bold heading of a reasoning summary, or all of a summary that has none.
fn last_heading(summary: &str) -> &str {
    let mut lines = summary.lines().rev();
    let heading = lines.find_map(|line| between(line.trim(), "**"));
    heading.unwrap_or(summary)
}

/// The script in a shell's command line: `cat a.gd` for `/bin/bash -c 'cat a.gd'`.
fn shell_script(command: &str) -> &str {
    let at_first_flag = SHELL_FLAGS
        .iter()
        .filter_map(|flag| command.split_once(flag))
        .min_by_key(|(shell, _)| shell.len());
    let script = match at_first_flag {
        Some((_, script)) => script,
        None => command,
    };
    let unquoted = between(script, "'").or(between(script, "\""));
    unquoted.unwrap_or(script)
}

/// What is inside `text`, if it starts and ends with `mark`.
fn between<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.strip_prefix(mark)?.strip_suffix(mark)
}

#[cfg(test)]
mod tests;
