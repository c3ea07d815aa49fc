//! The connection to the editor's GDScript language server.
//!
//! It skips `initialize` where it can. Godot compiles opened documents without it, and the first
//! `initialize` parses every script of the project on the main thread, which freezes the editor for
//! seconds.
//!
//! The server answers only between frames, so every timeout runs on the editor's frame clock.

use std::io;
use std::net::Ipv4Addr;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::Mutex;

use super::diagnostic::Diagnostic;
use super::protocol::{self, MAX_TEXT_BYTES};
use super::verdict::Unavailable;
use crate::project::EditorClient;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const GREETING_TIMEOUT: Duration = Duration::from_secs(2);
/// Long, because a `preload` may have to load a large scene.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(10);

/// What Godot escapes in the URIs that it sends back.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

#[derive(Clone)]
pub struct LanguageServer {
    /// The project's folder as Godot spells it.
    root: Arc<str>,
    editor: EditorClient,
    connection: Arc<Mutex<Option<LspConnection>>>,
}

struct LspConnection {
    port: u16,
    stream: BufReader<TcpStream>,
}

impl LanguageServer {
    pub fn new(project: &Path, editor: EditorClient) -> Self {
        let root = project.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        Self {
            root: root.trim_end_matches('/').into(),
            editor,
            connection: Arc::default(),
        }
    }

    /// Compiles each of `texts` as the script at `path`, and gives one list for each.
    pub async fn compile<const COUNT: usize>(
        &self,
        port: u16,
        path: &str,
        texts: [String; COUNT],
    ) -> Result<[Vec<Diagnostic>; COUNT], Unavailable> {
        if texts.iter().any(|text| text.len() > MAX_TEXT_BYTES) {
            return Err(Unavailable::TooLarge);
        }
        // A built-in script of a scene that was never saved has no path.
        let uri = self.uri(path.strip_prefix("res://").unwrap_or("unsaved.gd"));
        let server = self.clone();
        let mut kept = Arc::clone(&self.connection).lock_owned().await;
        // A task of its own, so that a cancelled request leaves no half-read reply for the next.
        let task =
            tokio::spawn(async move { server.exchange(&mut kept, port, &uri, &texts).await });
        task.await.unwrap_or(Err(Unavailable::Silent(port)))
    }

    /// Compiles on the `kept` connection, or on a new one if that has dropped. Only a connection
    /// that worked is kept.
    async fn exchange<const COUNT: usize>(
        &self,
        kept: &mut Option<LspConnection>,
        port: u16,
        uri: &str,
        texts: &[String; COUNT],
    ) -> Result<[Vec<Diagnostic>; COUNT], Unavailable> {
        loop {
            let (mut connection, is_new) = match kept.take() {
                Some(old) if old.port == port && old.is_open() => (old, false),
                _ => (self.connect(port).await?, true),
            };
            let compile = connection.compile(uri, texts);
            match self.editor.timeout(COMPILE_TIMEOUT, compile).await {
                Some(Ok(diagnostics)) => {
                    *kept = Some(connection);
                    return Ok(diagnostics);
                }
                Some(Err(_)) if !is_new => continue,
                _ => return Err(Unavailable::Silent(port)),
            }
        }
    }

    async fn connect(&self, port: u16) -> Result<LspConnection, Unavailable> {
        let connect = TcpStream::connect((Ipv4Addr::LOCALHOST, port));
        let Some(Ok(stream)) = self.editor.timeout(CONNECT_TIMEOUT, connect).await else {
            return Err(Unavailable::Refused(port));
        };
        let mut connection = LspConnection {
            port,
            stream: BufReader::new(stream),
        };
        match self.serves_this_project(&mut connection).await {
            Ok(true) => Ok(connection),
            Ok(false) => Err(Unavailable::OtherProject(port)),
            Err(_) => Err(Unavailable::Silent(port)),
        }
    }

    /// Greets the server with a script that preloads a missing file. Where the server looks for
    /// that file shows which project it has open.
    async fn serves_this_project(&self, connection: &mut LspConnection) -> io::Result<bool> {
        connection.stream.get_ref().set_nodelay(true)?;
        let uri = self.uri("godex_greeting.gd");
        let greeting = [
            protocol::open(&uri, "const A = preload(\"godex_missing\")"),
            protocol::close(&uri),
            protocol::ping(),
        ];
        let mut replies = self.call(connection, &greeting, GREETING_TIMEOUT).await?;
        if !replies.iter().any(protocol::has_diagnostics) {
            // The protocol lets a server ignore documents until it is initialised.
            let initialize = [protocol::initialize(&self.root, &self.uri(""))];
            self.call(connection, &initialize, COMPILE_TIMEOUT).await?;
            replies = self.call(connection, &greeting, GREETING_TIMEOUT).await?;
        }
        let Some(reply) = replies.into_iter().find(protocol::has_diagnostics) else {
            return Err(io::ErrorKind::InvalidData.into());
        };

        let their_uri = reply["params"]["uri"].as_str().unwrap_or_default();
        let looked_in_root = protocol::diagnostics(&reply)
            .iter()
            .any(|error| error.message.contains("\"res://godex_missing\""));
        Ok(their_uri.eq_ignore_ascii_case(&uri) && looked_in_root)
    }

    async fn call(
        &self,
        connection: &mut LspConnection,
        messages: &[Value],
        limit: Duration,
    ) -> io::Result<Vec<Value>> {
        let replies = self.editor.timeout(limit, connection.call(messages)).await;
        replies.ok_or(io::ErrorKind::TimedOut)?
    }

    fn uri(&self, relative: &str) -> String {
        let path = format!("{}/{relative}", self.root.trim_start_matches('/'));
        format!("file:///{}", utf8_percent_encode(&path, ESCAPED))
    }
}

impl LspConnection {
    /// An idle connection has nothing to read. One that has was closed, or is out of step.
    fn is_open(&self) -> bool {
        let read = self.stream.get_ref().try_read(&mut [0]);
        read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    async fn compile<const COUNT: usize>(
        &mut self,
        uri: &str,
        texts: &[String; COUNT],
    ) -> io::Result<[Vec<Diagnostic>; COUNT]> {
        let mut lists = [const { Vec::new() }; COUNT];
        let Some((first_list, later_lists)) = lists.split_first_mut() else {
            return Ok(lists);
        };
        let mut messages = vec![protocol::open(uri, &texts[0])];
        for text in &texts[1..] {
            messages.push(protocol::change(uri, text));
        }
        let bytes = protocol::encode(&messages);

        // Godot stops reading while it writes, so a long reply must be read while the next text is
        // still being sent.
        let (reader, mut writer) = tokio::io::split(&mut self.stream);
        let mut reader = BufReader::new(reader);
        let (diagnostics, ()) = tokio::try_join!(
            protocol::receive_diagnostics(&mut reader),
            writer.write_all(&bytes)
        )?;
        *first_list = diagnostics;

        // Closing here acknowledges the first reply. Without that, Godot's socket would hold the
        // second back for 40 ms.
        let close = protocol::encode(&[protocol::close(uri)]);
        writer.write_all(&close).await?;
        for list in later_lists {
            *list = protocol::receive_diagnostics(&mut reader).await?;
        }
        Ok(lists)
    }

    /// Sends `messages`, which end with a request, and gives all that arrives before its response.
    async fn call(&mut self, messages: &[Value]) -> io::Result<Vec<Value>> {
        self.stream.write_all(&protocol::encode(messages)).await?;
        let mut replies = Vec::new();
        loop {
            let reply = protocol::receive(&mut self.stream).await?;
            if protocol::is_response(&reply) {
                return Ok(replies);
            }
            replies.push(reply);
        }
    }
}
