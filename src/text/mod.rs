//! Lines of text, whatever their language: following them through edits, comparing and showing
//! them.

pub mod diff;
mod document;
mod hunk;
pub mod markdown;
mod printable;
mod tracking;

pub use document::{Document, Span};
pub use hunk::{Hunk, apply_hunks, line_after_hunks};
pub use printable::one_line;
