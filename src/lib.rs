//! Godex turns markers typed in Godot's Script Editor into checked edits. `docs/architecture.md` is the map.

pub mod anchor;
pub mod check;
pub mod codex;
pub mod diff;
pub mod document;
pub mod facts;
pub mod gdscript;
pub mod marker;
pub mod target;
pub mod upgrade;
pub mod answer;
pub mod declare;
pub mod edit;
pub mod fit;
pub mod context;
pub mod history;
pub mod markdown;
pub mod policy;
pub mod prompt;
pub mod request;
pub mod route;
pub mod settings;
pub mod worker;
