//! What the editor hands over with a request.

use std::collections::HashSet;
use std::sync::Arc;

use super::scene::Scene;

/// What the editor knows and the disk may not.
#[derive(Debug, Clone, Default)]
pub struct EditorSnapshot {
    pub engine_version: String,
    /// The engine's class and type names, which a prompt may write after an `@`.
    pub engine_types: Arc<HashSet<String>>,
    /// The key and value of each project setting that passes `is_wanted_setting`. If there are
    /// none, `project.godot` is read.
    pub settings: Vec<(String, String)>,
    /// The path and text of each other script with unsaved changes.
    pub scripts: Vec<(String, String)>,
    /// The open scenes, the one being edited first.
    pub scenes: Vec<Arc<Scene>>,
}
