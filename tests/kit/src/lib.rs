//! What tests, benchmarks and chores share.

pub mod tools;
