//! The body of an HTTP error from the model service, which Codex quotes whole.

use serde::Deserialize;
use serde_json::Deserializer;

use super::lenient;

/// The message inside the JSON body that `text` quotes, if it quotes one.
pub fn message_in(text: &str) -> Option<String> {
    let start = text.find('{')?;
    // More text may follow the body, and is not read.
    let body = ErrorBody::deserialize(&mut Deserializer::from_str(&text[start..])).ok()?;
    let outer_message = body.detail.or(body.message);
    match body.error {
        Some(ErrorField::Object { message }) => Some(message),
        Some(ErrorField::Text(text)) => outer_message.or(Some(text)),
        None => outer_message,
    }
}

/// Providers differ in where they put the message.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorBody {
    #[serde(deserialize_with = "lenient::field")]
    error: Option<ErrorField>,
    #[serde(deserialize_with = "lenient::field")]
    detail: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ErrorField {
    Object { message: String },
    Text(String),
}
