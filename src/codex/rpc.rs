//! JSON-RPC with a `codex app-server` over its stdio.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::process::Command;
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::timeout;

use super::error::Error;
use super::lock::lock;
use super::process::{CodexProcess, ProcessInput, RESPONSE_TIMEOUT};
use super::protocol::calls::{Initialize, ServerInfo};
use super::protocol::lenient;
use super::protocol::notifications::Notification;
use super::protocol::rpc::{self, RpcCall, RpcError, ServerMessage};
use super::quote::sentence;

const MAX_QUEUED_NOTIFICATIONS: usize = 16;

/// A running app server. Dropping it kills the server.
pub struct RpcClient {
    input: ProcessInput,
    listeners: Arc<Mutex<Listeners>>,
    /// The task that reads the server's output, and owns its process.
    reader: AbortHandle,
}

/// Who waits for which of the server's messages.
#[derive(Default)]
struct Listeners {
    last_call_id: u64,
    responses: HashMap<u64, oneshot::Sender<Result<Value, RpcError>>>,
    /// By the id of a thread, or the handle of a spawned process.
    notifications: HashMap<String, mpsc::Sender<Notification>>,
    /// Why the server ended, once it has.
    end: Option<Error>,
}

/// The response to a call that has been sent.
pub struct PendingResponse<T> {
    receiver: oneshot::Receiver<Result<Value, RpcError>>,
    response_type: PhantomData<T>,
}

impl RpcClient {
    /// Starts the server and greets it.
    pub async fn start(command: Command) -> Result<(Self, ServerInfo), Error> {
        let (process, input) = CodexProcess::start(command)?;
        let listeners = Arc::new(Mutex::new(Listeners::default()));
        let reader = ServerReader {
            process,
            input: input.clone(),
            listeners: listeners.clone(),
        };
        let client = Self {
            input,
            listeners,
            reader: tokio::spawn(reader.run()).abort_handle(),
        };
        let info = client.call(&Initialize::as_godex()).await?;
        client.input.send(rpc::initialized_line());
        Ok((client, info))
    }

    /// Sends a call and waits for its response. A server that does not answer is stopped, so that
    /// it cannot act on the call later.
    pub async fn call<C: RpcCall>(&self, call: &C) -> Result<C::Response, Error> {
        match timeout(RESPONSE_TIMEOUT, self.send(call).receive()).await {
            Ok(Some(response)) => response,
            Ok(None) => Err(self.end_error()),
            Err(_) => {
                self.stop();
                Err(Error::Unresponsive)
            }
        }
    }

    /// Sends a call, whose response need not be waited for.
    pub fn send<C: RpcCall>(&self, call: &C) -> PendingResponse<C::Response> {
        let (sender, receiver) = oneshot::channel();
        let mut listeners = lock(&self.listeners);
        if listeners.end.is_none() {
            listeners.last_call_id += 1;
            let id = listeners.last_call_id;
            listeners.responses.insert(id, sender);
            self.input.send(rpc::call_line(id, call));
        }
        PendingResponse {
            receiver,
            response_type: PhantomData,
        }
    }

    /// The notifications of a thread or a spawned process, until the server ends.
    ///
    /// A receiver that is kept but not read holds up every other thread.
    pub fn listen(&self, source: &str) -> mpsc::Receiver<Notification> {
        let (sender, receiver) = mpsc::channel(MAX_QUEUED_NOTIFICATIONS);
        let mut listeners = lock(&self.listeners);
        listeners
            .notifications
            .retain(|_, listener| !listener.is_closed());
        if listeners.end.is_none() {
            listeners.notifications.insert(source.into(), sender);
        }
        receiver
    }

    pub fn is_running(&self) -> bool {
        lock(&self.listeners).end.is_none()
    }

    /// Why the server ended.
    pub fn end_error(&self) -> Error {
        let end = lock(&self.listeners).end.clone();
        end.unwrap_or(Error::Unresponsive)
    }

    /// Kills the server. Whoever still waits for it gets [`Error::Unresponsive`].
    pub fn stop(&self) {
        self.reader.abort();
        lock(&self.listeners).close(Error::Unresponsive);
    }
}

impl Drop for RpcClient {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Listeners {
    /// Drops every sender, which tells each listener that the server has ended.
    fn close(&mut self, end: Error) {
        self.responses.clear();
        self.notifications.clear();
        self.end = Some(end);
    }
}

impl<T: DeserializeOwned + Default> PendingResponse<T> {
    /// Waits for the response, and gives `None` if the server ends first. It is safe to cancel, but
    /// must not be called again once it has returned.
    pub async fn receive(&mut self) -> Option<Result<T, Error>> {
        let response = (&mut self.receiver).await.ok()?;
        Some(match response {
            Ok(result) => Ok(lenient::from_value(result)),
            Err(error) => Err(Error::Protocol(sentence(error.message()))),
        })
    }
}

/// Hands each of the server's messages to whoever waits for it.
struct ServerReader {
    process: CodexProcess,
    input: ProcessInput,
    listeners: Arc<Mutex<Listeners>>,
}

impl ServerReader {
    async fn run(mut self) {
        let end = loop {
            match self.next_message().await {
                Ok(Some(message)) => self.deliver(message).await,
                Ok(None) => {}
                Err(end) => break end,
            }
        };
        lock(&self.listeners).close(end);
    }

    /// Reads one line. It gives `None` for a line to skip, and an error when the server has ended.
    async fn next_message(&mut self) -> Result<Option<ServerMessage>, Error> {
        match self.process.next_line().await {
            Ok(Some(line)) => Ok(ServerMessage::parse(&line)),
            Ok(None) => Err(self.process.exit_error().await),
            Err(_) => self.skip_oversized_line().await,
        }
    }

    /// Skips a line that is too long, and makes a notification for the thread that either of its
    /// ends names. The turns of other threads go on.
    async fn skip_oversized_line(&mut self) -> Result<Option<ServerMessage>, Error> {
        let ends = self.process.skip_line().await?;
        for source in lock(&self.listeners).notifications.keys() {
            if ends.contains(source) {
                return Ok(Some(ServerMessage::Notification {
                    source: source.clone(),
                    notification: Notification::Oversized,
                }));
            }
        }
        Ok(None)
    }

    /// A listener may have stopped waiting, and then its message is dropped.
    async fn deliver(&self, message: ServerMessage) {
        match message {
            ServerMessage::Call { id, method } => self.input.send(rpc::decline_line(id, &method)),
            ServerMessage::Response { id, result } => {
                let listener = lock(&self.listeners).responses.remove(&id);
                if let Some(listener) = listener {
                    let _ = listener.send(result);
                }
            }
            ServerMessage::Notification {
                source,
                notification,
            } => {
                let listener = lock(&self.listeners).notifications.get(&source).cloned();
                if let Some(listener) = listener {
                    let _ = listener.send(notification).await;
                }
            }
        }
    }
}
