//! The JSON that Codex reads and writes, as types. Nothing here does any I/O.
//!
//! What Codex writes is read leniently, as each version adds to it. An unknown event or a line that
//! does not parse is skipped, and a field that is missing or has another type takes its default.

pub mod calls;
pub mod catalog;
pub mod config;
pub mod events;
pub mod exec;
pub mod lenient;
pub mod notifications;
pub mod rpc;
pub mod service_error;
pub mod threads;
