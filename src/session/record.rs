//! What is known of a request, and the words in which it is shown. It is kept in memory only.

use std::fmt;
use std::time::{Duration, Instant};

use crate::codex::{self, Usage};
use crate::request::Intent;
use crate::text::one_line;
use crate::worker::route::ModelChoice;
use crate::worker::{Failure, Finding};

const MAX_NOTES: usize = 16;
const MAX_STREAM_BYTES: usize = 256 * 1024;

#[derive(Debug)]
pub struct Record {
    pub intent: Intent,
    pub path: String,
    /// The first line of its block.
    pub(super) subject: String,
    /// What the model is doing now.
    pub(super) activity: String,
    /// The model's summary, or why the request was cancelled.
    pub(super) summary: String,
    /// Those of the latest check.
    pub(super) findings: Vec<Finding>,
    pub(super) notices: Vec<Notice>,
    /// An explanation in Markdown, or the answer's code.
    pub answer: String,
    pub attempts: Vec<ModelChoice>,
    pub(super) instructions: String,
    pub sent: Vec<String>,
    pub usage: Usage,
    /// The answer so far, while it streams in.
    pub(super) stream: String,
    started: Instant,
    /// Set when the request first ends. Waiting for Accept does not count.
    duration: Option<Duration>,
}

/// Something that happened on the way and that the user should know of.
#[derive(Debug)]
pub(super) enum Notice {
    RetiredModel { wanted: String, used: String },
    Codex(String),
    RepairFailed(Failure),
}

#[derive(Debug, Default)]
pub struct Totals {
    pub requests: u64,
    pub usage: Usage,
}

impl Record {
    pub(super) fn new(intent: Intent, path: String, subject: String) -> Self {
        Self {
            intent,
            path,
            subject,
            activity: String::new(),
            summary: String::new(),
            findings: Vec::new(),
            notices: Vec::new(),
            answer: String::new(),
            attempts: Vec::new(),
            instructions: String::new(),
            sent: Vec::new(),
            usage: Usage::default(),
            stream: String::new(),
            started: Instant::now(),
            duration: None,
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.duration.unwrap_or_else(|| self.started.elapsed())
    }

    /// The marker as typed, without its closer. With no prompt, the code tells it from others.
    pub fn title(&self) -> String {
        let prompt = &self.intent.prompt;
        let words = if prompt.is_empty() {
            &self.subject
        } else {
            prompt
        };
        one_line(&format!("#{} {words}", self.intent.mode.letter()))
    }

    /// The findings and notices, a line each.
    pub fn notes(&self) -> Vec<String> {
        let findings = self.findings.iter().map(Finding::to_string);
        let mut notes = Vec::new();
        for text in findings.chain(self.notices.iter().map(Notice::to_string)) {
            let note = one_line(&text);
            if notes.len() < MAX_NOTES && !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes
    }

    /// The models that were tried, and the tokens and time summed over all attempts.
    pub fn metrics(&self) -> String {
        let mut models: Vec<String> = self.attempts.iter().map(describe_choice).collect();
        models.dedup();
        let mut text = models.join(", then ");
        if self.attempts.len() > 1 {
            text += &format!(" · {} attempts", self.attempts.len());
        }
        let seconds = self.elapsed().as_secs_f64().max(0.001);
        format!(
            "{text} · {} · {seconds:.2} s · {:.0} output and {:.0} total tokens/s",
            describe_usage(&self.usage),
            self.usage.output as f64 / seconds,
            (self.usage.input + self.usage.output) as f64 / seconds,
        )
    }

    /// Everything that Godex gave Codex.
    pub fn transcript(&self) -> String {
        let mut text = format!("──── Instructions ────\n{}", self.instructions);
        for (index, sent) in self.sent.iter().enumerate() {
            text += &format!("\n──── Message {} ────\n{sent}\n", index + 1);
        }
        text
    }

    pub(super) fn start_attempt(&mut self, choice: ModelChoice, message: String) {
        if let Some(wanted) = &choice.retired_model {
            self.notices.push(Notice::RetiredModel {
                wanted: wanted.clone(),
                used: choice.name.clone(),
            });
        }
        self.attempts.push(choice);
        self.sent.push(message);
        self.stream.clear();
    }

    pub(super) fn end_attempt(&mut self, usage: Usage, sent: String) {
        self.usage += usage;
        self.sent.pop();
        self.sent.push(sent);
    }

    pub(super) fn follow_codex(&mut self, event: codex::Activity) {
        match event {
            codex::Activity::Reasoning(text) => {
                let heading = text.trim().lines().next().unwrap_or_default();
                self.activity = one_line(heading.trim_matches('*'));
            }
            codex::Activity::Tool(text) => self.activity = one_line(&text),
            codex::Activity::Reconnecting(_) => self.activity = "reconnecting".into(),
            codex::Activity::Notice(text) => {
                if self.notices.len() < MAX_NOTES {
                    self.notices.push(Notice::Codex(one_line(&text)));
                }
            }
            codex::Activity::Text(text) => {
                self.activity = "writing".into();
                if self.stream.len() < MAX_STREAM_BYTES {
                    self.stream += &text;
                }
            }
            codex::Activity::TextReset => self.stream.clear(),
        }
    }

    /// Forgets what only matters while the model works.
    pub(super) fn clear_activity(&mut self) {
        self.activity.clear();
        self.stream = String::new();
    }

    pub(super) fn stop_clock(&mut self) {
        self.duration = Some(self.elapsed());
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RetiredModel { wanted, used } => write!(
                out,
                "Codex no longer lists {wanted}, so {used} answered. Choose a model in the Godex \
                 panel."
            ),
            Self::Codex(text) => out.write_str(text),
            Self::RepairFailed(failure) => write!(out, "The repair did not succeed. {failure}"),
        }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.requests == 1 { "" } else { "s" };
        write!(
            out,
            "{} request{plural} · {}",
            self.requests,
            describe_usage(&self.usage)
        )
    }
}

fn describe_choice(choice: &ModelChoice) -> String {
    let tier = if choice.fast_tier { "Fast" } else { "standard" };
    format!("{}, {} effort, {tier} tier", choice.name, choice.effort)
}

fn describe_usage(usage: &Usage) -> String {
    format!(
        "{} cached input, {} input, {} output, {} reasoning tokens",
        usage.cached_input, usage.input, usage.output, usage.reasoning
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::marker::Mode;
    use crate::settings::Effort;

    #[test]
    fn the_metrics_sum_every_attempt() {
        let intent = Intent::without_prompt(Mode::Insert);
        let mut record = Record::new(intent, String::new(), String::new());
        for (name, effort, fast_tier) in
            [("small", Effort::Low, false), ("big", Effort::High, true)]
        {
            let choice = ModelChoice {
                model: None,
                name: name.into(),
                effort,
                fast_tier,
                retired_model: None,
            };
            let usage = Usage {
                input: 1000,
                cached_input: 400,
                output: 100,
                reasoning: 30,
            };
            record.start_attempt(choice, String::new());
            record.end_attempt(usage, String::new());
        }
        record.duration = Some(Duration::from_secs(4));
        assert_eq!(
            record.metrics(),
            "small, low effort, standard tier, then big, high effort, Fast tier · 2 attempts · \
             800 cached input, 2000 input, 200 output, 60 reasoning tokens · 4.00 s · \
             50 output and 550 total tokens/s"
        );
    }
}
