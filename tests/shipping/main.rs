//! The addon as users get it: finding Codex, loading, exporting, installing, and the harness that drives the editor.

#![cfg(test)]

mod export;
mod harness;
mod loading;
mod locate;
mod tree;
mod upgrade;
