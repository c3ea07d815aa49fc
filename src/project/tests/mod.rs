//! The model is tested through `Symbols`, on projects that are written to disk.

mod disk;
mod scenes;
mod scripts;
