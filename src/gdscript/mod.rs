//! The little of GDScript's grammar that Godex reads itself. Whether code is valid is for Godot to say.

mod outline;
mod scan;

pub use outline::{CALLBACKS, Kind, Member, Outline, outline};
pub use scan::{Line, Piece, Scanner, Script, identifier, indent_of, is_in_word, width_of};
