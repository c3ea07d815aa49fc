//! The only part of Godex that names Godot. It turns editor state into plain values and applies plain edits.

use godot::prelude::*;

struct Godex;

#[gdextension]
unsafe impl ExtensionLibrary for Godex {}
