//! Godex turns markers typed in Godot's Script Editor into checked edits.
//!
//! `docs/architecture.md` is the map. Each module here imports only those above it.

pub mod settings;

pub mod text;

pub mod gdscript;

pub mod project;

pub mod request;

pub mod prompt;

pub mod codex;

pub mod change;

pub mod check;

pub mod worker;

pub mod session;

/// Compiles a regular expression that is written in the source.
fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
