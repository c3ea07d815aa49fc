//! What tests, benchmarks and chores share.
