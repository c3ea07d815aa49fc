//! What goes into a turn, and what comes out.

use std::ops::AddAssign;
use std::path::PathBuf;

use super::launch::Launch;
use crate::settings::{Effort, WebSearch};

/// The choices that may differ from turn to turn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `None` lets Codex choose.
    pub model: Option<String>,
    /// `minimal` runs with web search off, as the service refuses the two together.
    pub effort: Effort,
    pub fast_tier: bool,
    /// A JSON Schema's text.
    pub schema: Option<&'static str>,
}

/// What the model is asked.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub text: String,
    pub images: Vec<PathBuf>,
}

/// What a running turn reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The heading of the latest reasoning summary.
    Reasoning(String),
    /// A command, or a web search.
    Tool(String),
    Reconnecting(String),
    /// Something worth telling the user once, such as why `keep_warm` was not used.
    Notice(String),
    /// More of the answer. Only `keep_warm` streams it.
    Text(String),
    /// Another message starts, which replaces the text so far.
    TextReset,
}

/// The result of a turn that completed.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The last message that is not commentary.
    pub text: Option<String>,
    /// The tokens of this turn alone.
    pub usage: Usage,
    /// The exact text that was handed to Codex.
    pub sent: String,
}

/// Counts of tokens. `input` includes `cached_input`, and `output` includes `reasoning`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub cached_input: u64,
    pub output: u64,
    pub reasoning: u64,
}

impl Options {
    pub(super) fn web_search(&self, launch: &Launch) -> WebSearch {
        if self.effort == Effort::Minimal {
            WebSearch::Disabled
        } else {
            launch.web_search
        }
    }

    /// The service tier. It is always named, so that a tier in the user's config cannot spend
    /// credits unasked.
    pub(super) fn tier(&self) -> &'static str {
        if self.fast_tier { "fast" } else { "default" }
    }
}

impl Usage {
    /// The tokens that this total has gained on an earlier one.
    pub(super) fn since(self, earlier: Self) -> Self {
        self.combine(earlier, u64::saturating_sub)
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self {
            input: operation(self.input, other.input),
            cached_input: operation(self.cached_input, other.cached_input),
            output: operation(self.output, other.output),
            reasoning: operation(self.reasoning, other.reasoning),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, u64::saturating_add);
    }
}
