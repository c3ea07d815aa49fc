//! The project as one request sees it: what is open in the editor, over what is on disk.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::code::added_groups;
use super::configuration::{Configuration, GlobalName};
use super::disk::LocateError;
use super::editor_snapshot::EditorSnapshot;
use super::index::Index;
use super::indexed_file::IndexedScript;
use super::path::is_addon;
use super::scene::{Reference, Scene};
use super::scene_file::{built_in_script, parse_scene};
use super::vocabulary::Slot;
use crate::gdscript::{Outline, Script, outline};

/// Its methods may read files. `inheritance` and `users` add more of them.
#[derive(Default)]
pub struct ProjectView {
    pub configuration: Configuration,
    /// The script that the request is for.
    pub own: ProjectScript,
    pub(super) index: Arc<Index>,
    /// The scripts that are taken from the editor: the unsaved ones, and then `own`.
    pub(super) buffers: Vec<ProjectScript>,
    pub(super) open_scenes: Vec<Arc<Scene>>,
    /// The text of each unsaved script but `own`, by path.
    unsaved_texts: HashMap<String, String>,
    /// The groups that `buffers` add nodes to.
    buffer_groups: Vec<String>,
    outlines_read: ReadCache<Outline>,
    scenes_read: ReadCache<Scene>,
}

/// A script of the project, and what it declares.
#[derive(Clone, Default)]
pub struct ProjectScript {
    /// `res://player.gd`, or `res://level.tscn::GDScript_a` for a built-in script.
    pub path: String,
    pub outline: Arc<Outline>,
}

/// What a request has read from files that the index does not cache, by path.
#[derive(Default)]
struct ReadCache<T>(Mutex<HashMap<String, Option<Arc<T>>>>);

impl ProjectView {
    pub(super) fn new(
        index: Arc<Index>,
        own_path: &str,
        own_script: &Script,
        editor: &EditorSnapshot,
    ) -> Self {
        let configuration = if editor.settings.is_empty() {
            let text = index.folder.read("res://project.godot");
            Configuration::parse(&text.unwrap_or_default())
        } else {
            Configuration::from_editor(&editor.settings)
        };
        let mut view = Self {
            configuration,
            own: ProjectScript::default(),
            index,
            buffers: Vec::new(),
            open_scenes: editor.scenes.clone(),
            unsaved_texts: HashMap::new(),
            buffer_groups: Vec::new(),
            outlines_read: ReadCache::default(),
            scenes_read: ReadCache::default(),
        };
        for (path, text) in &editor.scripts {
            if path != own_path {
                view.add_buffer(path, &Script::new(text));
                view.unsaved_texts.insert(path.clone(), text.clone());
            }
        }
        view.own = view.add_buffer(own_path, own_script);
        view
    }

    fn add_buffer(&mut self, path: &str, script: &Script) -> ProjectScript {
        let buffer = ProjectScript {
            path: path.to_owned(),
            outline: Arc::new(outline(script)),
        };
        self.buffers.push(buffer.clone());
        self.buffer_groups.extend(added_groups(script));
        buffer
    }

    /// The text of a file or a built-in script, with other scripts' unsaved changes.
    pub fn text(&self, path: &str) -> Option<String> {
        match self.unsaved_texts.get(path) {
            Some(text) => Some(text.clone()),
            None => self.saved_text(path),
        }
    }

    /// The text of a file or a built-in script, as it is on disk.
    pub(super) fn saved_text(&self, path: &str) -> Option<String> {
        match path.split_once("::") {
            Some((file, id)) => built_in_script(&self.index.folder.read(file)?, id),
            None => self.index.folder.read(path),
        }
    }

    pub fn script(&self, path: &str) -> Option<ProjectScript> {
        Some(ProjectScript {
            path: path.to_owned(),
            outline: self.outline(path)?,
        })
    }

    fn outline(&self, path: &str) -> Option<Arc<Outline>> {
        if let Some(buffer) = self.buffer(path) {
            return Some(Arc::clone(&buffer.outline));
        }
        if let Some(script) = self.index.script(path)
            && let Some(outline) = &script.cached_outline
        {
            return Some(Arc::clone(outline));
        }
        if !path.ends_with(".gd") && !path.contains("::") {
            return None;
        }
        self.outlines_read
            .get_or_read(path, || Some(outline(&Script::new(&self.text(path)?))))
    }

    /// An open scene or a text scene. It has at least a root.
    pub(super) fn scene(&self, path: &str) -> Option<Arc<Scene>> {
        let scene = match self.open_scene(path) {
            Some(scene) => Arc::clone(scene),
            None => self.saved_scene(path)?,
        };
        if scene.nodes().is_empty() {
            return None;
        }
        Some(scene)
    }

    pub(super) fn open_scene(&self, path: &str) -> Option<&Arc<Scene>> {
        self.open_scenes.iter().find(|scene| scene.path == path)
    }

    fn saved_scene(&self, path: &str) -> Option<Arc<Scene>> {
        if let Some(indexed) = self.index.scene(path)
            && let Some(scene) = &indexed.cached_scene
        {
            return Some(Arc::clone(scene));
        }
        if !path.ends_with(".tscn") {
            return None;
        }
        self.scenes_read.get_or_read(path, || {
            Some(parse_scene(path, &self.index.folder.read(path)?))
        })
    }

    /// The `res://` path that a `uid://` stands for. Anything else is returned as it is.
    pub fn resolve_uid<'a>(&'a self, path: &'a str) -> &'a str {
        if path.starts_with("uid://")
            && let Some(resolved) = self.index.paths_by_uid.get(path)
        {
            return resolved;
        }
        path
    }

    /// The path of the file that Godot would load for `reference`.
    pub(super) fn resolve<'a>(&'a self, reference: &'a Reference) -> &'a str {
        // A file that was copied outside the editor shares its uid with the original, so a path
        // that still has the uid wins.
        let file = self.index.files.get(reference.path.as_str());
        let is_in_place = file.is_some_and(|file| file.uid == reference.uid);
        if !is_in_place
            && let Some(uid) = &reference.uid
            && let Some(moved) = self.index.paths_by_uid.get(uid)
        {
            return moved;
        }
        self.resolve_uid(&reference.path)
    }

    /// Where a `res://` path is on disk.
    pub fn locate(&self, path: &str) -> Result<PathBuf, LocateError> {
        self.index.folder.locate(path)
    }

    /// The path of the script or scene that a `class_name` or an autoload's name stands for.
    pub fn global_path(&self, name: &str) -> Option<&str> {
        for buffer in &self.buffers {
            if buffer.outline.class_name.as_deref() == Some(name) {
                return Some(&buffer.path);
            }
        }
        if let Some(path) = self.index.paths_by_class_name.get(name)
            && !self.is_buffer(path)
        {
            return Some(path);
        }
        let mut autoloads = self.configuration.autoloads();
        let autoload = autoloads.find(|autoload| autoload.name == name)?;
        Some(self.resolve_uid(autoload.path))
    }

    /// Every `class_name`, in no fixed order.
    pub fn class_names(&self) -> impl Iterator<Item = GlobalName<'_>> {
        let saved = self
            .index
            .paths_by_class_name
            .iter()
            .map(|(name, path)| GlobalName { name, path })
            .filter(|class| !self.is_buffer(class.path));
        saved.chain(self.buffers.iter().filter_map(ProjectScript::global_name))
    }

    /// The name of every `class_name` and autoload.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.class_names()
            .chain(self.configuration.autoloads())
            .map(|global| global.name)
    }

    /// The groups that scripts add nodes to, without those of foreign scripts.
    pub fn groups(&self) -> BTreeSet<&str> {
        let mut groups: BTreeSet<&str> = self.buffer_groups.iter().map(String::as_str).collect();
        for (path, script) in self.index.scripts() {
            if !script.groups.is_empty() && !self.is_buffer(path) && !self.is_foreign(path) {
                groups.extend(script.groups.iter().map(String::as_str));
            }
        }
        groups
    }

    /// True if `path` is in an addon while the request's script belongs to the game.
    pub fn is_foreign(&self, path: &str) -> bool {
        is_addon(path) && !is_addon(&self.own.path)
    }

    /// The path of every file that Godot sees, in no fixed order.
    pub fn all_paths(&self) -> impl Iterator<Item = &str> {
        self.index.all_paths()
    }

    /// Every script as it is on disk, with its path, in no fixed order.
    pub fn saved_scripts(&self) -> impl Iterator<Item = (&str, &IndexedScript)> {
        self.index.scripts()
    }

    /// How many scripts and text scenes are on disk.
    pub fn indexed_file_count(&self) -> usize {
        self.index.files.len()
    }

    /// How many scripts on disk have `slot` in their vocabulary.
    pub fn scripts_with(&self, slot: Slot) -> u16 {
        self.index.script_counts[slot]
    }

    pub(super) fn is_buffer(&self, path: &str) -> bool {
        self.buffer(path).is_some()
    }

    fn buffer(&self, path: &str) -> Option<&ProjectScript> {
        self.buffers.iter().find(|buffer| buffer.path == path)
    }
}

impl ProjectScript {
    fn global_name(&self) -> Option<GlobalName<'_>> {
        Some(GlobalName {
            name: self.outline.class_name.as_deref()?,
            path: &self.path,
        })
    }
}

impl<T> ReadCache<T> {
    fn get_or_read(&self, path: &str, read: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = cache.entry(path.to_owned());
        entry.or_insert_with(|| read().map(Arc::new)).clone()
    }
}
