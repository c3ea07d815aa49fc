//! The core as a user meets it, with no engine and no Codex: keys go in, and a script comes out.

#![cfg(test)]

mod answers;
mod commands;
mod fixture;
mod layers;
mod meanwhile;
mod properties;
mod revising;
