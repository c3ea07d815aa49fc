pub mod diff;
pub mod document;
pub mod markdown;
mod printable;
pub use printable::one_line;
