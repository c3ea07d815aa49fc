//! What tests, benchmarks and chores share. Each module imports only those above it.

mod wait;

pub mod files;

pub mod command;

pub mod workspace;

pub mod tools;

pub mod addon;

pub mod service;

pub mod editor;

pub mod live;

pub mod meter;

pub mod rig;

pub mod soak;
