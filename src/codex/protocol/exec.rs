//! The lines of `codex exec --json`.

use serde::Deserialize;

use super::events::{ErrorDetails, ItemEvent, TokenCounts, TurnEnding, TurnEvent, TurnItem};
use super::lenient;

/// What a line means for its turn, or `None` for a line to skip.
pub fn parse_event(line: &[u8]) -> Option<TurnEvent> {
    let event = match lenient::parse_object(line)? {
        ExecEvent::TurnStarted => TurnEvent::Started,
        // `codex exec` streams no text, so there is no preview to start.
        ExecEvent::ItemStarted(ItemEvent {
            item: TurnItem::AgentMessage(_),
        }) => return None,
        ExecEvent::ItemStarted(event) => TurnEvent::ItemStarted(event.item),
        ExecEvent::ItemCompleted(event) => TurnEvent::ItemCompleted(event.item),
        ExecEvent::Error(error) => {
            let message = error.into_text();
            // Any other error is followed by `turn.failed`, if it is fatal.
            if !message.starts_with("Reconnecting") {
                return None;
            }
            TurnEvent::Retrying(message)
        }
        ExecEvent::TurnFailed { error } => TurnEvent::Ended(TurnEnding::Failed(error.into_text())),
        ExecEvent::TurnCompleted { usage } => TurnEvent::Ended(TurnEnding::Completed {
            total_usage: Some(usage.into()),
        }),
    };
    Some(event)
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum ExecEvent {
    #[serde(rename = "turn.started")]
    TurnStarted,
    #[serde(rename = "item.started")]
    ItemStarted(ItemEvent),
    #[serde(rename = "item.completed")]
    ItemCompleted(ItemEvent),
    #[serde(rename = "error")]
    Error(ErrorDetails),
    #[serde(rename = "turn.failed")]
    TurnFailed {
        #[serde(default, deserialize_with = "lenient::field")]
        error: ErrorDetails,
    },
    #[serde(rename = "turn.completed")]
    TurnCompleted {
        #[serde(default, deserialize_with = "lenient::field")]
        usage: TokenCounts,
    },
}
