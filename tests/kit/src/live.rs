//! For the programs that can send requests to a real model, on the user's own sign-in.

use std::io::stdin;
use std::time::Duration;

/// How long to wait for a real model. It is a little over the default of `request_timeout_sec`.
pub const MODEL_TIMEOUT: Duration = Duration::from_secs(320);

/// Prints a warning about credits and waits for Enter. Panics if the input ends first, so that
/// nothing is spent while nobody is there.
pub fn confirm_spending(warning: &str) {
    eprintln!("{warning} Press Enter to go on.");
    let bytes_read = stdin().read_line(&mut String::new()).unwrap_or(0);
    assert!(bytes_read > 0, "Nothing was sent.");
}
