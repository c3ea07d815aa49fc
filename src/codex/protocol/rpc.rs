//! The JSON-RPC envelopes of the app server. Each is one line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::lenient;
use super::notifications::Notification;

const METHOD_NOT_FOUND: i64 = -32601;

/// The parameters of a request to the server.
pub trait RpcCall: Serialize {
    const METHOD: &str;
    /// What the server answers. A result that cannot be read gives the default.
    type Response: DeserializeOwned + Default;
}

/// A line from the server.
pub enum ServerMessage {
    /// The server asks something of us. Its id is handed back as it came.
    Call { id: Value, method: String },
    Response {
        id: u64,
        result: Result<Value, RpcError>,
    },
    Notification {
        /// The id of its thread, or the handle of its process.
        source: String,
        notification: Notification,
    },
}

/// Why the server refused a call.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RpcError {
    #[serde(deserialize_with = "lenient::field")]
    message: Option<String>,
}

/// The fields that tell the kinds of line apart.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    id: Option<Value>,
    #[serde(deserialize_with = "lenient::field")]
    method: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    params: NotificationSource,
    #[serde(deserialize_with = "lenient::field")]
    error: RpcError,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NotificationSource {
    #[serde(deserialize_with = "lenient::field")]
    thread_id: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    process_handle: Option<String>,
}

impl ServerMessage {
    /// Gives `None` for a line to skip.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let mut object: Map<String, Value> = serde_json::from_slice(line).ok()?;
        let envelope = Envelope::deserialize(&object).ok()?;
        match (envelope.id, envelope.method) {
            (Some(id), Some(method)) => Some(Self::Call { id, method }),
            (Some(id), None) => Some(Self::Response {
                id: id.as_u64()?,
                // Only the caller knows its type. Even a null is a result.
                result: object.remove("result").ok_or(envelope.error),
            }),
            (None, _) => {
                let source = envelope.params;
                Some(Self::Notification {
                    source: source.thread_id.or(source.process_handle)?,
                    notification: Notification::deserialize(object).ok()?,
                })
            }
        }
    }
}

impl RpcError {
    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or("no result")
    }
}

/// A line to the server.
#[derive(Serialize)]
#[serde(untagged)]
enum ClientMessage<'a, P> {
    Call {
        id: u64,
        method: &'a str,
        params: &'a P,
    },
    Notification {
        method: &'a str,
    },
    Approval {
        id: Value,
        result: ApprovalResult,
    },
    Refusal {
        id: Value,
        error: RefusalError,
    },
}

#[derive(Serialize)]
struct ApprovalResult {
    decision: &'static str,
}

#[derive(Serialize)]
struct RefusalError {
    code: i64,
    message: &'static str,
}

pub fn call_line<C: RpcCall>(id: u64, call: &C) -> String {
    let message = ClientMessage::Call {
        id,
        method: C::METHOD,
        params: call,
    };
    message.to_line()
}

/// The notification that ends the greeting.
pub fn initialized_line() -> String {
    let message: ClientMessage<()> = ClientMessage::Notification {
        method: "initialized",
    };
    message.to_line()
}

/// The answer to any call from the server. Nothing is ever approved.
pub fn decline_line(id: Value, method: &str) -> String {
    let message: ClientMessage<()> = if method.ends_with("/requestApproval") {
        let result = ApprovalResult {
            decision: "decline",
        };
        ClientMessage::Approval { id, result }
    } else {
        let error = RefusalError {
            code: METHOD_NOT_FOUND,
            message: "Declined",
        };
        ClientMessage::Refusal { id, error }
    };
    message.to_line()
}

impl<P: Serialize> ClientMessage<'_, P> {
    fn to_line(&self) -> String {
        serde_json::to_string(self).expect("every key and path in a call is text") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer_to(line: &str) -> String {
        let Some(ServerMessage::Call { id, method }) = ServerMessage::parse(line.as_bytes()) else {
            panic!("not a call");
        };
        decline_line(id, &method)
    }

    fn response(line: &str) -> Result<Value, String> {
        let Some(ServerMessage::Response { result, .. }) = ServerMessage::parse(line.as_bytes())
        else {
            panic!("not a response");
        };
        result.map_err(|error| error.message().into())
    }

    #[test]
    fn an_approval_is_declined() {
        assert_eq!(
            answer_to(r#"{"id": 0, "method": "item/fileChange/requestApproval", "params": 7}"#),
            "{\"id\":0,\"result\":{\"decision\":\"decline\"}}\n"
        );
    }

    #[test]
    fn any_other_call_is_refused_under_its_own_id() {
        assert_eq!(
            answer_to(r#"{"id": "a", "method": "item/tool/call"}"#),
            "{\"id\":\"a\",\"error\":{\"code\":-32601,\"message\":\"Declined\"}}\n"
        );
    }

    #[test]
    fn a_null_result_is_a_success() {
        assert_eq!(response(r#"{"id": 1, "result": null}"#), Ok(Value::Null));
    }

    #[test]
    fn a_response_without_a_result_is_a_refusal() {
        let refusal = response(r#"{"id": 1, "error": {"message": "No"}}"#);
        assert_eq!(refusal, Err("No".into()));
        let odd_refusal = response(r#"{"id": 1, "error": 7}"#);
        assert_eq!(odd_refusal, Err("no result".into()));
    }
}
