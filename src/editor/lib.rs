//! The only part of Godex that names Godot. It turns signals into the session's events, and carries
//! out the session's effects. It decides nothing.

mod actions;
mod buffer;
mod canvas;
mod class_db;
mod escape;
mod export;
mod host;
mod link;
mod overlay;
mod panel;
mod plugin;
mod settings;
mod snapshot;
mod tab;
mod tasks;
mod theme;

use godot::prelude::*;

struct Godex;

#[gdextension]
unsafe impl ExtensionLibrary for Godex {}
