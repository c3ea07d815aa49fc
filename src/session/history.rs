//! What is known of each request of this editor run, and the words in which it is shown. Kept in memory only.

use std::fmt::Write;
use std::time::Duration;

use crate::codex::{Event, Usage};
use crate::request::Intent;
use crate::worker::route::Choice;

/// Older finished requests are forgotten.
pub const MAX_ENTRIES: usize = 50;
const MAX_NOTES: usize = 16;
const MAX_STREAM_BYTES: usize = 256 * 1024;
const MAX_LINE_CHARACTERS: usize = 600;

/// News from a running request.
#[derive(Debug)]
pub enum Progress {
    Stage(Stage),
    /// The standing instructions, once they have been read.
    Instructions(String),
    Attempt {
        choice: Choice,
        message: String,
    },
    Codex(Event),
    /// `sent` is what Codex was given in the end, which for `exec` includes the earlier turns.
    Replied {
        usage: Usage,
        sent: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Waiting,
    Thinking,
    Escalating,
    Checking,
    Repairing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running(Stage),
    Applied,
    Answered,
    Held(Hold),
    Rejected,
    Declined,
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Review,
    Conflict,
    Errors,
}

#[derive(Debug)]
pub struct Entry {
    pub id: u64,
    pub intent: Intent,
    pub path: String,
    /// The first line of its block.
    pub subject: String,
    pub status: Status,
    /// The summary, the reason for a failure, or what the model is doing now.
    pub message: String,
    pub notes: Vec<String>,
    /// Markdown: an explanation, or code that did not land.
    pub answer: String,
    pub attempts: Vec<Choice>,
    pub instructions: String,
    pub sent: Vec<String>,
    pub usage: Usage,
    pub elapsed: Duration,
    /// The answer so far, while it streams in.
    pub stream: String,
}

#[derive(Debug, Default)]
pub struct Totals {
    pub requests: usize,
    pub usage: Usage,
}

impl Entry {
    pub fn new(id: u64, intent: Intent, path: String) -> Self {
        Self {
            id,
            intent,
            path,
            subject: String::new(),
            status: Status::Running(Stage::Thinking),
            message: String::new(),
            notes: Vec::new(),
            answer: String::new(),
            attempts: Vec::new(),
            instructions: String::new(),
            sent: Vec::new(),
            usage: Usage::default(),
            elapsed: Duration::ZERO,
            stream: String::new(),
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.status, Status::Running(_))
    }

    pub fn follow(&mut self, progress: Progress) {
        match progress {
            Progress::Stage(stage) => {
                (self.status, self.message) = (Status::Running(stage), String::new())
            }
            Progress::Instructions(instructions) => self.instructions = instructions,
            Progress::Attempt { choice, message } => {
                choice.notice.iter().for_each(|notice| self.note(notice));
                self.attempts.push(choice);
                self.sent.push(message);
                self.stream.clear();
            }
            Progress::Replied { usage, sent } => {
                self.usage += usage;
                self.sent.pop();
                self.sent.push(sent);
            }
            Progress::Codex(Event::Reasoning(text)) => {
                self.message = one_line(
                    text.trim()
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_matches('*'),
                );
            }
            Progress::Codex(Event::Tool(text)) => self.message = one_line(&text),
            Progress::Codex(Event::Reconnecting(_)) => self.message = "reconnecting".into(),
            Progress::Codex(Event::Notice(text)) => self.note(&text),
            Progress::Codex(Event::Text(text)) if self.stream.len() < MAX_STREAM_BYTES => {
                self.stream += &text;
                self.message = "writing".into();
            }
            Progress::Codex(Event::Text(_)) => {}
            Progress::Codex(Event::TextReset) => self.stream.clear(),
        }
    }

    pub fn note(&mut self, text: &str) {
        let text = one_line(text);
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    pub fn end(&mut self, status: Status, message: &str) {
        (self.status, self.message, self.stream) = (status, one_line(message), String::new());
    }

    /// The marker as typed, without its closer. With no prompt, the code tells it from others.
    pub fn title(&self) -> String {
        let words = if self.intent.prompt.is_empty() {
            &self.subject
        } else {
            &self.intent.prompt
        };
        one_line(&format!("#{} {words}", self.intent.mode.letter()))
    }

    /// The marker line's text while it runs. What may be cut off comes last.
    pub fn progress(&self) -> String {
        let effort = self
            .attempts
            .last()
            .map(|choice| format!("{} · ", choice.effort))
            .unwrap_or_default();
        let doing = match (self.status, self.message.as_str()) {
            (status, "") => status.name().to_owned(),
            (Status::Running(Stage::Thinking), message) => message.to_owned(),
            (status, message) => format!("{}: {message}", status.name()),
        };
        format!("{}s · {effort}{doing}", self.elapsed.as_secs())
    }

    /// Each model and effort that was tried, in order.
    pub fn models(&self) -> String {
        let tier = |choice: &Choice| if choice.fast_tier { "Fast" } else { "standard" };
        let describe = |choice: &Choice| {
            format!(
                "{}, {} effort, {} tier",
                choice.name,
                choice.effort,
                tier(choice)
            )
        };
        let mut models: Vec<String> = self.attempts.iter().map(describe).collect();
        models.dedup();
        models.join(", then ")
    }

    pub fn metrics(&self) -> String {
        let seconds = self.elapsed.as_secs_f64();
        let rate = |tokens: u64| tokens as f64 / seconds.max(0.001);
        let attempts = if self.attempts.len() > 1 {
            format!(" · {} attempts", self.attempts.len())
        } else {
            String::new()
        };
        format!(
            "{}{attempts} · {} · {seconds:.2} s · {:.0} output and {:.0} total tokens/s",
            self.models(),
            tokens(&self.usage),
            rate(self.usage.output),
            rate(self.usage.input + self.usage.output),
        )
    }

    /// What Output gets when it ends.
    pub fn report(&self) -> String {
        let mut text = format!(
            "Godex {} ({}): {}",
            self.status.name(),
            one_line(&self.path),
            self.message
        );
        for line in self
            .notes
            .iter()
            .cloned()
            .chain((!self.attempts.is_empty()).then(|| one_line(&self.metrics())))
        {
            let _ = write!(text, "\n    {line}");
        }
        text
    }

    /// Everything that Godex gave Codex.
    pub fn transcript(&self) -> String {
        let turn = |(index, sent): (usize, &String)| {
            format!("\n──── Message {} ────\n{sent}\n", index + 1)
        };
        format!(
            "──── Instructions ────\n{}{}",
            self.instructions,
            self.sent.iter().enumerate().map(turn).collect::<String>()
        )
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running(Stage::Waiting) => "waiting for a free slot",
            Self::Running(Stage::Thinking) => "thinking",
            Self::Running(Stage::Escalating) => "thinking harder",
            Self::Running(Stage::Checking) => "checking",
            Self::Running(Stage::Repairing) => "repairing",
            Self::Applied => "applied",
            Self::Answered => "answered",
            Self::Held(Hold::Review) => "ready for review",
            Self::Held(Hold::Conflict) => "held, as you edited the block",
            Self::Held(Hold::Errors) => "held, as it does not compile",
            Self::Rejected => "rejected",
            Self::Declined => "declined",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let plural = if self.requests == 1 { "" } else { "s" };
        write!(
            formatter,
            "{} request{plural} · {}",
            self.requests,
            tokens(&self.usage)
        )
    }
}

fn tokens(usage: &Usage) -> String {
    let Usage {
        input,
        cached_input,
        output,
        reasoning,
    } = usage;
    format!(
        "{cached_input} cached input, {input} input, {output} output, {reasoning} reasoning tokens"
    )
}

/// Text from a model, made safe to print: one bounded line, with pictures in place of control characters.
pub fn one_line(text: &str) -> String {
    let visible = |character: char| match character {
        _ if character.is_whitespace() => ' ',
        '\0'..='\u{1f}' => {
            char::from_u32(0x2400 + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    };
    let mut characters = text.trim().chars().map(visible);
    let line: String = characters.by_ref().take(MAX_LINE_CHARACTERS).collect();
    if characters.next().is_some() {
        line + "…"
    } else {
        line
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::request::marker::Mode;

    #[test]
    fn the_report_sums_every_attempt() {
        let mut entry = Entry::new(
            1,
            Intent {
                mode: Mode::Insert,
                prompt: "p".into(),
                effort: None,
            },
            "res://a.gd".into(),
        );
        for (name, effort, fast_tier) in [("small", "low", false), ("big", "high", true)] {
            let choice = Choice {
                model: None,
                name: name.into(),
                effort: effort.to_owned().into(),
                fast_tier,
                notice: None,
            };
            entry.follow(Progress::Attempt {
                choice,
                message: String::new(),
            });
            let usage = Usage {
                input: 1000,
                cached_input: 400,
                output: 100,
                reasoning: 30,
            };
            entry.follow(Progress::Replied {
                usage,
                sent: String::new(),
            });
        }
        entry.elapsed = Duration::from_secs(4);
        entry.follow(Progress::Codex(Event::Reasoning(
            "**Reading the scene**\n\nFirst…".into(),
        )));
        assert_eq!(entry.progress(), "4s · high · Reading the scene");
        entry.end(Status::Applied, "Did [url]it\n\u{1b}[2J");
        expect![[r#"
            Godex applied (res://a.gd): Did [url]it ␛[2J
                small, low effort, standard tier, then big, high effort, Fast tier · 2 attempts · 800 cached input, 2000 input, 200 output, 60 reasoning tokens · 4.00 s · 50 output and 550 total tokens/s"#]]
        .assert_eq(&entry.report());
    }
}
