//! What tests, benchmarks and chores share.

pub mod addon;
pub mod editor;
pub mod meter;
pub mod rig;
pub mod service;
pub mod soak;
pub mod tools;
