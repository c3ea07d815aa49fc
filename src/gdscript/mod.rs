//! The little of GDScript's grammar that Godex reads itself. Whether code is valid is for Godot to say.

mod outline;
mod scan;

pub use outline::{Kind, Member, Outline, identifier, outline};
pub use scan::{Line, Piece, Scanner, Script, indent_of, width_of};
