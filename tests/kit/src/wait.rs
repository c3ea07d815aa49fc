//! Waits for something that happens in another process.

use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long a test waits by default. It is long, because a loaded machine must not fail a test.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Polls the condition, and returns whether it came true in time.
pub fn eventually(timeout: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        sleep(POLL_INTERVAL);
    }
    true
}
