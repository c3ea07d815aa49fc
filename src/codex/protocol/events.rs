//! The events of a turn, which both transports translate into, and the parts that they share.

use serde::Deserialize;

use super::lenient;
use crate::codex::turn::Usage;

pub enum TurnEvent {
    /// Codex has accepted the turn.
    Started,
    ItemStarted(TurnItem),
    ItemCompleted(TurnItem),
    /// More text of the message that started last.
    TextDelta(String),
    /// A request to the service failed with this message, and Codex will send it again.
    Retrying(String),
    /// The tokens of the whole thread so far.
    TotalUsage(Usage),
    /// An event was too long to read.
    Oversized,
    Ended(TurnEnding),
}

pub enum TurnEnding {
    /// The app server gives no tokens here, as it has sent [`TurnEvent::TotalUsage`] before.
    Completed {
        total_usage: Option<Usage>,
    },
    Interrupted,
    Failed(String),
}

/// An event about one item.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ItemEvent {
    #[serde(deserialize_with = "lenient::field")]
    pub item: TurnItem,
}

/// Something that the model says or does. `codex exec` writes its type in snake case, and the app
/// server in camel case.
#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnItem {
    #[serde(alias = "agentMessage")]
    AgentMessage(MessageItem),
    Reasoning(ReasoningItem),
    #[serde(alias = "commandExecution")]
    CommandExecution(CommandItem),
    #[serde(alias = "webSearch")]
    WebSearch(WebSearchItem),
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MessageItem {
    #[serde(deserialize_with = "lenient::field")]
    pub text: String,
    /// An older `codex exec` gives none, and neither do some providers.
    #[serde(deserialize_with = "lenient::field")]
    phase: Option<MessagePhase>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MessagePhase {
    Commentary,
    FinalAnswer,
}

impl MessageItem {
    pub fn is_commentary(&self) -> bool {
        self.phase == Some(MessagePhase::Commentary)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReasoningItem {
    /// The whole summary, from `codex exec`.
    #[serde(deserialize_with = "lenient::field")]
    text: String,
    /// The parts of the summary, from the app server.
    #[serde(deserialize_with = "lenient::list")]
    summary: Vec<String>,
}

impl ReasoningItem {
    pub fn into_summary(self) -> String {
        if self.summary.is_empty() {
            self.text
        } else {
            self.summary.join("\n")
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CommandItem {
    #[serde(deserialize_with = "lenient::field")]
    pub command: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WebSearchItem {
    /// It may be empty until the search completes.
    #[serde(deserialize_with = "lenient::field")]
    pub query: String,
}

/// Why a request to the service failed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ErrorDetails {
    #[serde(deserialize_with = "lenient::field")]
    message: String,
    /// The app server gives here what `codex exec` adds to its message.
    #[serde(deserialize_with = "lenient::field")]
    additional_details: Option<String>,
}

impl ErrorDetails {
    pub fn into_text(self) -> String {
        match self.additional_details {
            Some(details) => format!("{} {details}", self.message),
            None => self.message,
        }
    }
}

/// [`Usage`] under the names of either transport.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenCounts {
    #[serde(alias = "inputTokens", deserialize_with = "lenient::field")]
    input_tokens: u64,
    #[serde(alias = "cachedInputTokens", deserialize_with = "lenient::field")]
    cached_input_tokens: u64,
    #[serde(alias = "outputTokens", deserialize_with = "lenient::field")]
    output_tokens: u64,
    #[serde(alias = "reasoningOutputTokens", deserialize_with = "lenient::field")]
    reasoning_output_tokens: u64,
}

impl From<TokenCounts> for Usage {
    fn from(counts: TokenCounts) -> Self {
        Self {
            input: counts.input_tokens,
            cached_input: counts.cached_input_tokens,
            output: counts.output_tokens,
            reasoning: counts.reasoning_output_tokens,
        }
    }
}
