//! JSON-RPC with a `codex app-server` over its stdio.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::timeout;

use super::error::sentence;
use super::process::{Input, PATIENCE, Process};
use super::{Error, lock};

/// The answer to a request. Its sender is dropped if the server ends first.
pub type Answer = oneshot::Receiver<Result<Value, Error>>;

/// The method of the notification that stands in for one that was too long to read.
pub const TOO_LONG: &str = "godex/tooLong";

/// Dropping it kills the server.
pub struct Rpc {
    input: Input,
    routes: Arc<Mutex<Routes>>,
    reader: AbortHandle,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    answers: HashMap<u64, oneshot::Sender<Result<Value, Error>>>,
    threads: HashMap<String, mpsc::Sender<Value>>,
    end: Option<Error>,
}

impl Rpc {
    /// Also gives the server's answer to `initialize`.
    pub async fn start(command: Command) -> Result<(Self, Value), Error> {
        let (process, input) = Process::start(command)?;
        let routes = Arc::<Mutex<Routes>>::default();
        let reader = tokio::spawn(read(process, input.clone(), routes.clone())).abort_handle();
        let rpc = Self {
            input,
            routes,
            reader,
        };
        let client = json!({"name": "godex", "version": env!("CARGO_PKG_VERSION")});
        let hello = rpc
            .call(
                "initialize",
                json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}),
            )
            .await?;
        write(&rpc.input, json!({"method": "initialized"}));
        Ok((rpc, hello))
    }

    /// A server that does not answer is stopped, so that it cannot act on the request later.
    pub async fn call(&self, method: &str, parameters: Value) -> Result<Value, Error> {
        match timeout(PATIENCE, self.send(method, parameters)).await {
            Ok(answer) => answer.unwrap_or_else(|_| Err(self.end())),
            Err(_) => Err(self.stop()),
        }
    }

    pub fn send(&self, method: &str, parameters: Value) -> Answer {
        let (sender, answer) = oneshot::channel();
        let mut routes = lock(&self.routes);
        if routes.end.is_none() {
            routes.last_id += 1;
            let id = routes.last_id;
            routes.answers.insert(id, sender);
            write(
                &self.input,
                json!({"id": id, "method": method, "params": parameters}),
            );
        }
        answer
    }

    /// The notifications of a thread or a spawned process, until the server ends. An unread receiver holds up every
    /// other thread.
    pub fn listen(&self, thread: &str) -> mpsc::Receiver<Value> {
        let (sender, receiver) = mpsc::channel(16);
        let mut routes = lock(&self.routes);
        routes.threads.retain(|_, listener| !listener.is_closed());
        if routes.end.is_none() {
            routes.threads.insert(thread.into(), sender);
        }
        receiver
    }

    pub fn is_running(&self) -> bool {
        lock(&self.routes).end.is_none()
    }

    /// Why the server ended.
    pub fn end(&self) -> Error {
        lock(&self.routes)
            .end
            .clone()
            .unwrap_or(Error::Unresponsive)
    }

    pub fn stop(&self) -> Error {
        self.reader.abort();
        close(&self.routes, Error::Unresponsive);
        Error::Unresponsive
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        self.stop();
    }
}

async fn read(mut process: Process, input: Input, routes: Arc<Mutex<Routes>>) {
    let end = loop {
        match process.next_line().await {
            Ok(Some(line)) => {
                deliver(
                    serde_json::from_slice(&line).unwrap_or_default(),
                    &input,
                    &routes,
                )
                .await
            }
            Ok(None) => break process.exit_error().await,
            Err(_) => match process.skip_line().await {
                Ok(ends) => {
                    let thread = lock(&routes)
                        .threads
                        .keys()
                        .find(|thread| ends.contains(*thread))
                        .cloned();
                    deliver(
                        json!({"method": TOO_LONG, "params": {"threadId": thread}}),
                        &input,
                        &routes,
                    )
                    .await;
                }
                Err(error) => break error,
            },
        }
    };
    close(&routes, end);
}

async fn deliver(message: Value, input: &Input, routes: &Mutex<Routes>) {
    match (message.get("id"), message["method"].as_str()) {
        (Some(id), Some(method)) if method.ends_with("/requestApproval") => {
            write(input, json!({"id": id, "result": {"decision": "decline"}}));
        }
        (Some(id), Some(_)) => write(
            input,
            json!({"id": id, "error": {"code": -32601, "message": "Declined"}}),
        ),
        (Some(id), None) => {
            let Some(sender) = id.as_u64().and_then(|id| lock(routes).answers.remove(&id)) else {
                return;
            };
            let refusal = || {
                Error::Protocol(sentence(
                    message["error"]["message"].as_str().unwrap_or("no result"),
                ))
            };
            drop(sender.send(message.get("result").cloned().ok_or_else(refusal)));
        }
        (None, _) => {
            let source = ["threadId", "processHandle"]
                .into_iter()
                .find_map(|key| message["params"][key].as_str());
            let listener = source.and_then(|id| lock(routes).threads.get(id).cloned());
            if let Some(listener) = listener {
                drop(listener.send(message).await);
            }
        }
    }
}

/// A failure means that the server has gone, which the reader reports.
fn write(input: &Input, message: Value) {
    drop(input.send(format!("{message}\n")));
}

fn close(routes: &Mutex<Routes>, end: Error) {
    *lock(routes) = Routes {
        end: Some(end),
        ..Routes::default()
    };
}
