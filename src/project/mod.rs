//! A model of the project: its files, scenes, configuration and symbols. It ranks nothing.
//!
//! `Project` keeps an index of what is on disk. A `ProjectView` lays the editor's unsaved work
//! over that index for one request, and is what the rest of Godex asks its questions of.

mod code;
mod configuration;
mod disk;
mod editor_snapshot;
mod engine;
#[cfg(test)]
pub(crate) mod fixture;
mod index;
mod indexed_file;
mod inheritance;
mod node;
mod path;
mod place;
mod resource;
mod scene;
mod scene_file;
mod symbols;
#[cfg(test)]
mod tests;
mod users;
mod view;
mod vocabulary;
mod walk;

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

pub use configuration::{BUILT_IN_ACTION, is_wanted_setting};
pub use editor_snapshot::EditorSnapshot;
pub use engine::{EditorClient, EditorQuestion, EditorQuestions, EngineClass, editor_channel};
pub use scene::{Reference, Scene, SceneNode};
pub use symbols::Symbols;

pub(crate) use code::{names_in_text, referenced_path, referenced_paths, visit_names};
pub(crate) use configuration::{Configuration, PhysicsSpace, WarningLevel};
pub(crate) use disk::LocateError;
pub(crate) use node::TreeNode;
pub(crate) use path::{absolute_path, file_name, folder_of, is_addon};
pub(crate) use place::NodePlace;
pub(crate) use view::{ProjectScript, ProjectView};
pub(crate) use vocabulary::{NameRole, Slot, SlotTable, Vocabulary, stems};

use crate::gdscript::Script;
use index::Index;

/// An index of a project's scripts and scenes. Its methods read files, so call them off the main
/// thread.
pub struct Project {
    index: Mutex<Arc<Index>>,
}

impl Project {
    pub fn new(root: PathBuf) -> Self {
        Self {
            index: Mutex::new(Arc::new(Index::new(root))),
        }
    }

    /// Reads what has changed on disk. Every request does so too; calling this earlier leaves the
    /// request little to read.
    pub fn refresh(&self) {
        self.refreshed_index();
    }

    /// Returns what `read` makes of the project as it is now, seen from the script at `path`.
    ///
    /// Checking every file takes about as long as `read` does and rarely finds a change, so both
    /// run at once. If a file did change, `read` is called a second time.
    pub(crate) fn with_view<T>(
        &self,
        path: &str,
        script: &Script,
        editor: &EditorSnapshot,
        read: impl Fn(ProjectView) -> T,
    ) -> T {
        let earlier = Arc::clone(&self.lock_index());
        thread::scope(|scope| {
            let refresh = scope.spawn(|| self.refreshed_index());
            let result = read(ProjectView::new(Arc::clone(&earlier), path, script, editor));
            let current = refresh.join().unwrap_or_else(|panic| resume_unwind(panic));
            if Arc::ptr_eq(&earlier, &current) {
                return result;
            }
            read(ProjectView::new(current, path, script, editor))
        })
    }

    fn refreshed_index(&self) -> Arc<Index> {
        let mut index = self.lock_index();
        if let Some(newer) = index.updated() {
            *index = Arc::new(newer);
        }
        Arc::clone(&index)
    }

    fn lock_index(&self) -> MutexGuard<'_, Arc<Index>> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
