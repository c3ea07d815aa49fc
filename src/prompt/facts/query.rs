//! The request that facts are gathered for.

use std::ops::Range;

use crate::gdscript::Script;
use crate::project::EditorSnapshot;

pub struct Query<'a> {
    /// `res://player.gd`, or `res://level.tscn::GDScript_a` for a built-in script.
    pub path: &'a str,
    pub script: &'a Script<'a>,
    /// The lines of the marker and its block.
    pub target: Range<usize>,
    pub prompt: &'a str,
    pub live: &'a EditorSnapshot,
    /// True for `#A`, which is shown more of the script.
    pub is_question: bool,
}
