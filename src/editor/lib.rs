//! The only part of Godex that names Godot. It turns editor state into plain values and applies plain edits.

mod actions;
mod buffer;
mod canvas;
mod class_db;
mod escape;
mod export;
mod inbox;
mod live;
mod overlay;
mod panel;
mod plugin;
mod session;
mod settings;
mod tab;
mod theme;

use godot::prelude::*;

struct Godex;

#[gdextension]
unsafe impl ExtensionLibrary for Godex {}
