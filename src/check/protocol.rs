//! The few messages of the Language Server Protocol that the check needs, and their framing.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use super::diagnostic::{Diagnostic, Severity};

/// The longest text that is compiled, as the editor stands still meanwhile. This also keeps a
/// message under the server's own limit of 4 MiB, even if JSON needs six bytes for each.
pub const MAX_TEXT_BYTES: usize = 512 * 1024;
const MAX_REPLY_BYTES: u64 = 64 * 1024 * 1024;
const MAX_HEADER_BYTES: u64 = 256;

pub fn open(uri: &str, text: &str) -> Value {
    let document = json!({ "uri": uri, "languageId": "gdscript", "version": 1, "text": text });
    notification("textDocument/didOpen", json!({ "textDocument": document }))
}

pub fn change(uri: &str, text: &str) -> Value {
    let parameters = json!({
        "textDocument": { "uri": uri, "version": 2 },
        "contentChanges": [{ "text": text }],
    });
    notification("textDocument/didChange", parameters)
}

pub fn close(uri: &str) -> Value {
    let parameters = json!({ "textDocument": { "uri": uri } });
    notification("textDocument/didClose", parameters)
}

pub fn initialize(root_path: &str, root_uri: &str) -> Value {
    let parameters = json!({ "rootPath": root_path, "rootUri": root_uri, "capabilities": {} });
    request("initialize", parameters)
}

/// A request that no server knows. Its response shows that all earlier messages were handled.
pub fn ping() -> Value {
    request("godex/ping", json!({}))
}

fn notification(method: &str, parameters: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": parameters })
}

fn request(method: &str, parameters: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters })
}

/// The bytes that send `messages`.
pub fn encode(messages: &[Value]) -> Vec<u8> {
    let mut text = String::new();
    for message in messages {
        let body = message.to_string();
        text += &format!("Content-Length: {}\r\n\r\n{body}", body.len());
    }
    text.into_bytes()
}

/// Reads the next message.
pub async fn receive(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Value> {
    let length = match read_content_length(stream).await? {
        Some(length) if length <= MAX_REPLY_BYTES => length,
        _ => return Err(io::ErrorKind::InvalidData.into()),
    };
    let mut body = Vec::new();
    stream.take(length).read_to_end(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}

/// Reads a message's headers, up to the empty line that ends them.
async fn read_content_length(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        let mut limited = (&mut *stream).take(MAX_HEADER_BYTES);
        if limited.read_line(&mut header).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if header == "\r\n" {
            return Ok(length);
        }
        if let Some(number) = header.strip_prefix("Content-Length:") {
            length = number.trim().parse().ok();
        }
    }
}

/// Reads up to the next list of diagnostics.
pub async fn receive_diagnostics(
    stream: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Vec<Diagnostic>> {
    loop {
        let message = receive(stream).await?;
        if has_diagnostics(&message) {
            return Ok(diagnostics(&message));
        }
        if message.get("error").is_some() {
            return Err(io::ErrorKind::InvalidData.into());
        }
    }
}

pub fn is_response(message: &Value) -> bool {
    message.get("method").is_none()
}

pub fn has_diagnostics(message: &Value) -> bool {
    message["method"] == "textDocument/publishDiagnostics"
}

pub fn diagnostics(message: &Value) -> Vec<Diagnostic> {
    let Some(entries) = message["params"]["diagnostics"].as_array() else {
        return Vec::new();
    };
    entries.iter().filter_map(read_diagnostic).collect()
}

fn read_diagnostic(entry: &Value) -> Option<Diagnostic> {
    let severity = if entry["severity"] == 1 {
        Severity::Error
    } else {
        Severity::Warning
    };
    Some(Diagnostic {
        line: entry["range"]["start"]["line"].as_u64()?.try_into().ok()?,
        severity,
        message: entry["message"].as_str()?.to_owned(),
    })
}
