//! The little of GDScript's grammar that Godex reads itself. Whether code is valid is for Godot to say.

mod scan;

pub use scan::{Line, Piece, Scanner, Script, indent_of};
