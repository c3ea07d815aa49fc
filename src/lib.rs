//! Godex turns markers typed in Godot's Script Editor into checked edits. `docs/architecture.md` is the map.

pub mod anchor;
pub mod answer;
pub mod check;
pub mod codex;
pub mod context;
pub mod declare;
pub mod diff;
pub mod document;
pub mod edit;
pub mod facts;
pub mod fit;
pub mod gdscript;
pub mod history;
pub mod markdown;
pub mod marker;
pub mod policy;
pub mod prompt;
pub mod request;
pub mod route;
pub mod settings;
pub mod target;
pub mod upgrade;
pub mod worker;

/// For a pattern that is written in the source.
fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
