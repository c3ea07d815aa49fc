//! The checker against the real editor's language server.
//!
//! An edit is written as a diff. A line that starts with `-` is only in the script before the edit,
//! and one with `+` only after it. One with `=` is in both, and counts as written.

#![cfg(test)]

mod blame;
mod busy;
mod diffs;
mod doubts;
mod half_typed;
mod help;
mod hidden;
mod long_scripts;
mod projects;
mod rig;
mod safety;
mod server;
mod warnings;
