//! How far a thread's turn has come, which decides what it takes to close the thread.

use std::sync::Weak;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::server::WarmServer;
use crate::codex::error::Error;
use crate::codex::process::RESPONSE_TIMEOUT;
use crate::codex::protocol::rpc::RpcCall;
use crate::codex::protocol::threads::{EndCommands, InterruptTurn, StartedTurn, Unsubscribe};
use crate::codex::rpc::PendingResponse;

const MIN_INTERRUPT_PAUSE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub enum TurnState {
    #[default]
    Idle,
    /// `turn/start` has been sent, and not yet answered.
    Requested(PendingResponse<StartedTurn>),
    Running {
        id: Option<String>,
    },
}

impl TurnState {
    pub fn is_requested(&self) -> bool {
        matches!(self, Self::Requested(_))
    }

    pub fn is_running(&self) -> bool {
        matches!(self, Self::Running { .. })
    }

    /// Waits for the response to `turn/start`, if one is due, and fails if that is a refusal. It is
    /// safe to cancel.
    pub async fn await_response(&mut self) -> Result<(), Error> {
        let Self::Requested(pending) = self else {
            return Ok(());
        };
        let response = pending.receive().await;
        *self = Self::Idle;
        if let Some(response) = response {
            *self = Self::Running {
                id: response?.turn.id,
            };
        }
        Ok(())
    }
}

/// Interrupts the thread's turn if one is running, ends its commands and frees it.
pub async fn close_thread(server: Weak<WarmServer>, thread_id: String, mut turn: TurnState) {
    let thread_id = thread_id.as_str();
    // A turn that was refused needs no interrupting.
    let _ = turn.await_response().await;
    if let TurnState::Running { id } = turn {
        let turn_id = id.as_deref();
        interrupt(&server, &InterruptTurn { thread_id, turn_id }).await;
    }
    call_if_running(&server, &EndCommands { thread_id }).await;
    call_if_running(&server, &Unsubscribe { thread_id }).await;
}

/// Repeats the call while it is refused. For a moment after accepting a turn, the server denies
/// that one is running.
async fn interrupt(server: &Weak<WarmServer>, call: &InterruptTurn<'_>) {
    let start = Instant::now();
    while let Some(Err(_)) = call_if_running(server, call).await
        && start.elapsed() < RESPONSE_TIMEOUT
    {
        sleep(MIN_INTERRUPT_PAUSE + start.elapsed() / 4).await;
    }
}

/// The response to a call, or `None` if none comes. The server is held only while the call is
/// written, so that a stopped one is never kept alive.
async fn call_if_running<C: RpcCall>(
    server: &Weak<WarmServer>,
    call: &C,
) -> Option<Result<C::Response, Error>> {
    let mut pending = server.upgrade()?.client.send(call);
    timeout(RESPONSE_TIMEOUT, pending.receive()).await.ok()?
}
