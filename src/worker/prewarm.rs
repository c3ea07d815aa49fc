//! Starts Codex while a marker is being typed, and keeps it for the request that follows.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::route::Route;
use crate::codex::{self, Codex, Conversation, Launch};
use crate::request::marker::Mode;
use crate::settings::Settings;

/// A marker that is left unfinished for this long has been abandoned.
const PREWARM_TIMEOUT: Duration = Duration::from_secs(30);

/// The request that is expected.
#[derive(Debug)]
pub struct PrewarmInput {
    pub settings: Settings,
    pub route: Route,
    pub mode: Mode,
}

#[derive(Default)]
pub struct Prewarmed {
    waiting: Mutex<Option<WaitingConversation>>,
}

struct WaitingConversation {
    conversation: Conversation,
    expiry: Instant,
}

impl Prewarmed {
    /// Prepares a conversation, and drops it again if no request has claimed it in time.
    pub async fn keep_ready(&self, codex: &Codex, launch: Launch, input: &PrewarmInput) {
        // An `#R` continues the conversation of its result.
        if input.mode == Mode::Refine {
            return;
        }
        let expiry = Instant::now() + PREWARM_TIMEOUT;
        let prepared = timeout_at(expiry, self.prepare(codex, launch, input, expiry)).await;
        if !matches!(prepared, Ok(Ok(()))) {
            return;
        }
        sleep_until(expiry).await;
        let mut waiting = self.waiting.lock().await;
        if waiting
            .as_ref()
            .is_some_and(|waiting| waiting.expiry <= expiry)
        {
            *waiting = None;
        }
    }

    /// A conversation with no turns yet: the prepared one, if it fits.
    pub async fn claim(&self, codex: &Codex, launch: Launch) -> Conversation {
        reuse(codex, self.waiting.lock().await.take(), launch)
    }

    async fn prepare(
        &self,
        codex: &Codex,
        launch: Launch,
        input: &PrewarmInput,
        expiry: Instant,
    ) -> Result<(), codex::Error> {
        let catalog = codex.catalog(&launch).await?;
        let options = input
            .route
            .resolve(&catalog)
            .options(&input.settings, input.mode);
        // A request that comes meanwhile waits at this lock, and does not start a second Codex.
        let mut waiting = self.waiting.lock().await;
        let mut conversation = reuse(codex, waiting.take(), launch);
        conversation.prepare(&options).await;
        *waiting = Some(WaitingConversation {
            conversation,
            expiry,
        });
        Ok(())
    }
}

fn reuse(codex: &Codex, waiting: Option<WaitingConversation>, launch: Launch) -> Conversation {
    match waiting {
        Some(waiting) if *waiting.conversation.launch() == launch => waiting.conversation,
        _ => codex.conversation(launch),
    }
}
