//! Runs the Codex CLI.

pub mod locate;
