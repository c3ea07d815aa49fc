//! Real keys in the real editor, through real Codex and Godot's own compiler.
//!
//! Most tests borrow a running editor with `Rig::shared`. What needs no engine is tested in the
//! core, and has at most one sample here.

#![cfg(test)]

#[macro_use]
mod steps;
mod panel_steps;

mod actions;
mod answers;
mod cancelling;
mod checking;
mod failures;
mod firing;
mod landing;
mod limits;
mod meanwhile;
mod merging;
mod mistakes;
mod panel;
mod progress;
mod rechecking;
mod recovery;
mod revising;
mod screenshots;
mod settings;
mod soak;
mod view;
