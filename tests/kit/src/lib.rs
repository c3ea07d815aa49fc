//! What tests, benchmarks and chores share.

pub mod addon;
pub mod editor;
pub mod rig;
pub mod service;
pub mod tools;
pub mod meter;
pub mod soak;
