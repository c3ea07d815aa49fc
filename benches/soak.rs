//! `cargo xtask soak [REQUESTS [SEED]]` sends many disturbed requests through one editor. It fails
//! on a broken promise, an engine error or a leak.

use std::env;
use std::process::ExitCode;

use godex_testkit::soak;

const DEFAULT_REQUESTS: usize = 1000;
const DEFAULT_SEED: usize = 1;

fn main() -> ExitCode {
    // Cargo adds an argument of its own, `--bench`.
    let mut numbers = env::args().filter_map(|argument| argument.parse().ok());
    let requests = numbers.next().unwrap_or(DEFAULT_REQUESTS);
    let seed = numbers.next().unwrap_or(DEFAULT_SEED);

    let tally = soak::run(seed as u64, requests);
    println!("Seed: {seed}\n{tally}");
    if tally.faults.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
