//! Godex turns markers typed in Godot's Script Editor into checked edits. `docs/architecture.md` is the map.

pub mod codex;
pub mod facts;
pub mod gdscript;
