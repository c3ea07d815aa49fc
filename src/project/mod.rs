//! A model of the project: its files, scenes, configuration and symbols. It ranks nothing.

pub(crate) mod configuration;
mod engine;
pub(crate) mod index;
pub(crate) mod resource;
pub(crate) mod scene;
mod symbols;
pub(crate) mod tree;
pub(crate) mod view;
pub(crate) mod vocabulary;
mod walk;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

pub use configuration::{BUILT_IN_ACTION, is_wanted_setting};
pub use engine::{EditorClient, EditorQuestion, EditorQuestions, EngineClass, editor_channel};
use index::Index;
pub use scene::{Reference, Scene, SceneNode};
pub use symbols::Symbols;

/// An index of a project's scripts and scenes. Its methods read files, so call them off the main thread.
pub struct Project {
    pub(crate) index: Mutex<Arc<Index>>,
}

/// What the editor knows and the disk may not.
#[derive(Debug, Clone, Default)]
pub struct EditorSnapshot {
    pub engine_version: String,
    /// The engine's class and type names, which a prompt may write after an `@`.
    pub engine_types: Arc<HashSet<String>>,
    /// Project settings that pass `is_wanted_setting`, as text. If there are none, `project.godot` is read.
    pub settings: Vec<(String, String)>,
    /// The path and text of each other script with unsaved changes.
    pub scripts: Vec<(String, String)>,
    /// The open scenes, the one being edited first.
    pub scenes: Vec<Arc<Scene>>,
}

impl Project {
    pub fn new(root: PathBuf) -> Self {
        Self {
            index: Mutex::new(Arc::new(Index::new(root))),
        }
    }

    /// Reads what has changed on disk. `gather` does so too; calling this earlier leaves it little to read.
    pub fn refresh(&self) {
        self.current_index();
    }

    pub(crate) fn current_index(&self) -> Arc<Index> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(newer) = index.updated() {
            *index = Arc::new(newer);
        }
        Arc::clone(&index)
    }
}
