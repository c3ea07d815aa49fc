//! Starts Codex while a marker is being typed, and keeps it for the request that follows.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::Services;
use crate::codex::{Conversation, Launch};
use crate::request::marker::Mode;
use crate::settings::Settings;
use crate::worker::route::Route;

/// A marker that is left unfinished for this long has been abandoned.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Standby(Mutex<Option<(Conversation, Instant)>>);

/// Whatever goes wrong here goes wrong again in the request, which reports it.
pub async fn prepare(services: Arc<Services>, settings: Settings, route: Route, mode: Mode) {
    let expiry = Instant::now() + PATIENCE;
    let ready = async {
        let launch = services.launch(&settings).ok()?;
        let catalog = services.codex.catalog(&launch).await.ok()?;
        let mut slot = services.standby.0.lock().await;
        let mut conversation = reuse(&services, slot.take(), launch);
        conversation
            .prepare(&route.resolve(&catalog).options(&settings, mode))
            .await;
        *slot = Some((conversation, expiry));
        Some(())
    };
    // An `#R` continues the conversation of its result.
    if mode != Mode::Refine && timeout_at(expiry, ready).await == Ok(Some(())) {
        sleep_until(expiry).await;
        services
            .standby
            .0
            .lock()
            .await
            .take_if(|(_, until)| *until <= expiry);
    }
}

/// A conversation with no turns yet: the prepared one, if it fits.
pub async fn claim(services: &Services, launch: Launch) -> Conversation {
    reuse(services, services.standby.0.lock().await.take(), launch)
}

fn reuse(
    services: &Services,
    waiting: Option<(Conversation, Instant)>,
    launch: Launch,
) -> Conversation {
    let fitting = waiting
        .map(|(conversation, _)| conversation)
        .filter(|conversation| *conversation.launch() == launch);
    fitting.unwrap_or_else(|| services.codex.conversation(launch))
}
