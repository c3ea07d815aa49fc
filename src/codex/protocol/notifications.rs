//! What the app server reports about a thread or a spawned process.

use serde::Deserialize;

use super::events::{ErrorDetails, ItemEvent, TokenCounts, TurnEnding, TurnEvent};
use super::lenient;

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Notification {
    #[serde(rename = "turn/started")]
    TurnStarted {},
    #[serde(rename = "item/started")]
    ItemStarted(ItemEvent),
    #[serde(rename = "item/completed")]
    ItemCompleted(ItemEvent),
    #[serde(rename = "item/agentMessage/delta")]
    MessageDelta {
        #[serde(default, deserialize_with = "lenient::field")]
        delta: String,
    },
    #[serde(rename = "error")]
    Error {
        #[serde(default, deserialize_with = "lenient::field")]
        error: ErrorDetails,
        #[serde(default, deserialize_with = "lenient::field")]
        will_retry: bool,
    },
    #[serde(rename = "thread/tokenUsage/updated")]
    UsageUpdated {
        #[serde(default, deserialize_with = "lenient::field")]
        token_usage: ThreadUsage,
    },
    /// The turn has ended, whether well or not.
    #[serde(rename = "turn/completed")]
    TurnCompleted {
        #[serde(default, deserialize_with = "lenient::field")]
        turn: EndedTurn,
    },
    #[serde(rename = "process/exited")]
    ProcessExited {
        #[serde(default, deserialize_with = "lenient::field")]
        exit_code: Option<i64>,
    },
    /// Stands in for a notification that was too long to read.
    #[serde(skip)]
    Oversized,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ThreadUsage {
    #[serde(deserialize_with = "lenient::field")]
    total: TokenCounts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EndedTurn {
    #[serde(deserialize_with = "lenient::field")]
    status: TurnStatus,
    #[serde(deserialize_with = "lenient::field")]
    error: ErrorDetails,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum TurnStatus {
    Completed,
    Interrupted,
    /// A status that is not known counts as this.
    #[default]
    Failed,
}

impl Notification {
    /// What this means for its thread's turn, or `None` if nothing.
    pub fn into_turn_event(self) -> Option<TurnEvent> {
        let event = match self {
            Self::TurnStarted {} => TurnEvent::Started,
            Self::ItemStarted(event) => TurnEvent::ItemStarted(event.item),
            Self::ItemCompleted(event) => TurnEvent::ItemCompleted(event.item),
            Self::MessageDelta { delta } => TurnEvent::TextDelta(delta),
            Self::Error { error, will_retry } if will_retry => {
                TurnEvent::Retrying(error.into_text())
            }
            Self::UsageUpdated { token_usage } => TurnEvent::TotalUsage(token_usage.total.into()),
            Self::TurnCompleted { turn } => TurnEvent::Ended(turn.into_ending()),
            Self::Oversized => TurnEvent::Oversized,
            // An error that is not retried comes again in `turn/completed`.
            Self::Error { .. } | Self::ProcessExited { .. } => return None,
        };
        Some(event)
    }
}

impl EndedTurn {
    fn into_ending(self) -> TurnEnding {
        match self.status {
            TurnStatus::Completed => TurnEnding::Completed { total_usage: None },
            TurnStatus::Interrupted => TurnEnding::Interrupted,
            TurnStatus::Failed => TurnEnding::Failed(self.error.into_text()),
        }
    }
}
