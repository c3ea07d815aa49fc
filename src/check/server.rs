//! The connection to the editor's GDScript language server.
//!
//! It skips `initialize` where it can. Godot compiles opened documents without it, and the first `initialize` parses
//! every script of the project on the main thread, which freezes the editor for seconds.

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::{Diagnostic, Severity, Unavailable};

/// The editor stands still while it compiles. This also keeps a message under the server's own limit of 4 MiB, even
/// if JSON needs six bytes for each.
pub const TEXT_LIMIT: usize = 512 * 1024;
const REPLY_LIMIT: u64 = 64 * 1024 * 1024;
const HEADER_LIMIT: u64 = 256;
const GREETING_TIME: Duration = Duration::from_secs(2);
/// A `preload` may have to load a large scene.
const COMPILE_TIME: Duration = Duration::from_secs(10);
/// What Godot leaves alone in the URIs that it sends back.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

#[derive(Clone)]
pub struct Server {
    /// The project's folder as Godot spells it.
    root: Arc<str>,
    kept: Arc<Mutex<Option<Connection>>>,
}

struct Connection {
    port: u16,
    stream: BufReader<TcpStream>,
}

impl Server {
    pub fn new(project: &Path) -> Self {
        let root = project
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        Self {
            root: root.trim_end_matches('/').into(),
            kept: Arc::default(),
        }
    }

    /// Compiles each of `texts` as the script at `path`, and gives one list for each.
    pub async fn compile(
        &self,
        port: u16,
        path: &str,
        texts: Vec<String>,
    ) -> Result<Vec<Vec<Diagnostic>>, Unavailable> {
        if texts.iter().any(|text| text.len() > TEXT_LIMIT) {
            return Err(Unavailable::TooLarge);
        }
        // A built-in script of a scene that was never saved has no path.
        let uri = self.uri(path.strip_prefix("res://").unwrap_or("unsaved.gd"));
        let (server, mut kept) = (self.clone(), self.kept.clone().lock_owned().await);
        // A task of its own, so that a cancelled request leaves no half-read reply for the next.
        let exchange = tokio::spawn(async move {
            let mut old = kept
                .take()
                .filter(|connection| connection.port == port && connection.is_open());
            loop {
                let is_new = old.is_none();
                let mut connection = match old.take() {
                    Some(connection) => connection,
                    None => server.connect(port).await?,
                };
                match timeout(COMPILE_TIME, connection.compile(&uri, &texts)).await {
                    Ok(Ok(diagnostics)) => {
                        *kept = Some(connection);
                        return Ok(diagnostics);
                    }
                    Ok(Err(_)) if !is_new => {}
                    _ => return Err(Unavailable::Silent(port)),
                }
            }
        });
        exchange.await.unwrap_or(Err(Unavailable::Silent(port)))
    }

    async fn connect(&self, port: u16) -> Result<Connection, Unavailable> {
        let Ok(Ok(stream)) = timeout(
            GREETING_TIME,
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)),
        )
        .await
        else {
            return Err(Unavailable::Refused(port));
        };
        let mut connection = Connection {
            port,
            stream: BufReader::new(stream),
        };
        match self.greet(&mut connection).await {
            Ok(true) => Ok(connection),
            Ok(false) => Err(Unavailable::OtherProject(port)),
            Err(_) => Err(Unavailable::Silent(port)),
        }
    }

    /// True if the server has this project open, which shows in where it looks for a file that is missing.
    async fn greet(&self, connection: &mut Connection) -> io::Result<bool> {
        connection.stream.get_ref().set_nodelay(true)?;
        let uri = self.uri("godex_greeting.gd");
        let greeting = [
            open(&uri, "const A = preload(\"godex_missing\")"),
            close(&uri),
            request("godex/ping", json!({})),
        ];
        let mut replies = timeout(GREETING_TIME, connection.call(&greeting)).await??;
        if !replies.iter().any(is_diagnostics) {
            // The protocol lets a server ignore documents until it is initialised.
            let parameters =
                json!({ "rootPath": &*self.root, "rootUri": self.uri(""), "capabilities": {} });
            timeout(
                COMPILE_TIME,
                connection.call(&[request("initialize", parameters)]),
            )
            .await??;
            replies = timeout(GREETING_TIME, connection.call(&greeting)).await??;
        }
        let reply = replies
            .iter()
            .find(|reply| is_diagnostics(reply))
            .ok_or(io::ErrorKind::InvalidData)?;
        let same_file = reply["params"]["uri"]
            .as_str()
            .is_some_and(|theirs| theirs.eq_ignore_ascii_case(&uri));
        Ok(same_file
            && diagnostics(reply)
                .iter()
                .any(|error| error.message.contains("\"res://godex_missing\"")))
    }

    fn uri(&self, relative: &str) -> String {
        let path = format!("{}/{relative}", self.root.trim_start_matches('/'));
        format!("file:///{}", utf8_percent_encode(&path, ESCAPED))
    }
}

impl Connection {
    fn is_open(&self) -> bool {
        self.stream
            .get_ref()
            .try_read(&mut [0])
            .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    async fn compile(&mut self, uri: &str, texts: &[String]) -> io::Result<Vec<Vec<Diagnostic>>> {
        let Some((first, rest)) = texts.split_first() else {
            return Ok(Vec::new());
        };
        let messages: Vec<_> = [open(uri, first)]
            .into_iter()
            .chain(rest.iter().map(|text| change(uri, text)))
            .collect();
        // Godot stops reading while it writes, so a long reply must be read while the next text is still being sent.
        let (mut reader, mut writer) = tokio::io::split(&mut self.stream);
        let (sent, mut reader) = (framed(&messages), BufReader::new(&mut reader));
        let first =
            async { tokio::try_join!(next_diagnostics(&mut reader), writer.write_all(&sent)) };
        let mut lists = vec![first.await?.0];
        // Closing now acknowledges the first reply. Godot's socket would hold the second back for 40 ms without that.
        writer.write_all(&framed(&[close(uri)])).await?;
        while lists.len() < texts.len() {
            lists.push(next_diagnostics(&mut reader).await?);
        }
        Ok(lists)
    }

    /// Sends `messages`, which end with a request, and gives all that arrives before the response to it.
    async fn call(&mut self, messages: &[Value]) -> io::Result<Vec<Value>> {
        self.stream.write_all(&framed(messages)).await?;
        let mut replies = Vec::new();
        loop {
            match receive(&mut self.stream).await? {
                reply if reply.get("method").is_some() => replies.push(reply),
                _ => return Ok(replies),
            }
        }
    }
}

async fn next_diagnostics(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<Diagnostic>> {
    loop {
        match receive(stream).await? {
            reply if is_diagnostics(&reply) => return Ok(diagnostics(&reply)),
            reply if reply.get("error").is_some() => return Err(io::ErrorKind::InvalidData.into()),
            _ => {}
        }
    }
}

async fn receive(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Value> {
    let (mut length, mut header) = (None, String::new());
    while header != "\r\n" {
        header.clear();
        if (&mut *stream)
            .take(HEADER_LIMIT)
            .read_line(&mut header)
            .await?
            == 0
        {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        length = length.or(header
            .strip_prefix("Content-Length:")
            .and_then(|number| number.trim().parse().ok()));
    }
    let length = length
        .filter(|length| *length <= REPLY_LIMIT)
        .ok_or(io::ErrorKind::InvalidData)?;
    let mut body = Vec::new();
    stream.take(length).read_to_end(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}

fn is_diagnostics(reply: &Value) -> bool {
    reply["method"] == "textDocument/publishDiagnostics"
}

fn diagnostics(reply: &Value) -> Vec<Diagnostic> {
    let read = |entry: &Value| {
        Some(Diagnostic {
            line: entry["range"]["start"]["line"].as_u64()?.try_into().ok()?,
            severity: if entry["severity"] == 1 {
                Severity::Error
            } else {
                Severity::Warning
            },
            message: entry["message"].as_str()?.to_owned(),
        })
    };
    reply["params"]["diagnostics"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(read)
        .collect()
}

fn framed(messages: &[Value]) -> Vec<u8> {
    let frame = |body: String| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    messages
        .iter()
        .map(Value::to_string)
        .map(frame)
        .collect::<String>()
        .into_bytes()
}

fn open(uri: &str, text: &str) -> Value {
    let document = json!({ "uri": uri, "languageId": "gdscript", "version": 1, "text": text });
    notification("textDocument/didOpen", json!({ "textDocument": document }))
}

fn change(uri: &str, text: &str) -> Value {
    let parameters = json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": [{ "text": text }] });
    notification("textDocument/didChange", parameters)
}

fn close(uri: &str) -> Value {
    notification(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": uri } }),
    )
}

fn notification(method: &str, parameters: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": parameters })
}

fn request(method: &str, parameters: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters })
}
