//! The addon as users get it: finding Codex, loading, exporting and upgrading. The harness that
//! drives the editor is tested here too.

#![cfg(test)]

mod export;
mod harness;
mod loading;
mod locate;
mod tree;
mod upgrade;
