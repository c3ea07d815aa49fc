//! The project as one request sees it: what is open in the editor, over what is on disk.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use super::EditorSnapshot;
use super::configuration::Settings;
use super::index::{Index, groups_in};
use super::resource::{sections, unquote};
use super::scene::{Reference, Scene, absolute, is_foreign};
use super::tree::Node;
use crate::gdscript::{Outline, Script, identifier, outline};

/// Ends a chain of scripts that extend each other in a circle.
const ANCESTORS: usize = 32;

#[derive(Default)]
pub struct ProjectView {
    pub index: Arc<Index>,
    pub settings: Settings,
    /// The script that the request is for.
    pub own: Class,
    pub live_scenes: Vec<Arc<Scene>>,
    unsaved: HashMap<String, String>,
    /// The groups that `own` and the unsaved scripts add nodes to.
    buffer_groups: Vec<String>,
    /// The outlines of `own` and the unsaved scripts.
    pub buffers: Vec<Class>,
    read_outlines: Mutex<HashMap<String, Option<Arc<Outline>>>>,
    read_scenes: Mutex<HashMap<String, Option<Arc<Scene>>>>,
}

#[derive(Clone, Default)]
pub struct Class {
    pub path: String,
    pub outline: Arc<Outline>,
}

impl ProjectView {
    pub fn new(index: Arc<Index>, own_path: &str, script: &Script, live: &EditorSnapshot) -> Self {
        let live = live;
        let settings = match live.settings.as_slice() {
            [] => Settings::parse(&index.read("res://project.godot").unwrap_or_default()),
            values => Settings::live(values),
        };
        let class = |path: &str, script: &Script| Class {
            path: path.to_owned(),
            outline: Arc::new(outline(script)),
        };
        let own = class(own_path, script);
        let others = live.scripts.iter().filter(|(path, _)| path != own_path);
        let buffers = others
            .clone()
            .map(|(path, text)| class(path, &Script::new(text)))
            .chain([own.clone()])
            .collect();
        let texts = others
            .clone()
            .map(|(_, text)| &**text)
            .chain(script.lines.iter().map(|line| line.text));
        let buffer_groups = texts.flat_map(groups_in).map(str::to_owned).collect();
        let (read_outlines, read_scenes) = Default::default();
        let (unsaved, live_scenes) = (others.cloned().collect(), live.scenes.clone());
        Self {
            index,
            settings,
            own,
            live_scenes,
            unsaved,
            buffer_groups,
            buffers,
            read_outlines,
            read_scenes,
        }
    }

    /// The text of a file or a built-in script.
    pub fn text(&self, path: &str) -> Option<String> {
        self.unsaved
            .get(path)
            .cloned()
            .or_else(|| self.saved_text(path))
    }

    pub fn saved_text(&self, path: &str) -> Option<String> {
        let Some((file, id)) = path.split_once("::") else {
            return self.index.read(path);
        };
        let text = self.index.read(file)?;
        let script =
            sections(&text).find(|section| section.attribute("id").as_deref() == Some(id))?;
        script.property("script/source").map(unquote)
    }

    pub fn class(&self, path: &str) -> Option<Class> {
        let buffer = self
            .buffers
            .iter()
            .find(|class| class.path == path)
            .map(|class| class.outline.clone());
        let outline = buffer
            .or_else(|| self.index.files.get(path)?.outline.clone())
            .or_else(|| {
                let is_script = path.ends_with(".gd") || path.contains("::");
                remember(&self.read_outlines, path, || {
                    Some(outline(&Script::new(&is_script.then(|| self.text(path))??)))
                })
            })?;
        Some(Class {
            path: path.to_owned(),
            outline,
        })
    }

    pub fn scene(&self, path: &str) -> Option<Arc<Scene>> {
        let live = self
            .live_scenes
            .iter()
            .find(|scene| scene.path == path)
            .cloned();
        let scene = live
            .or_else(|| self.index.files.get(path)?.scene.clone())
            .or_else(|| {
                let text = || path.ends_with(".tscn").then(|| self.index.read(path))?;
                remember(&self.read_scenes, path, || {
                    Some(Scene::parse(path, &text()?))
                })
            });
        scene.filter(|scene| !scene.nodes.is_empty())
    }

    /// The `res://` path for a path or a `uid://`.
    pub fn path<'a>(&'a self, path: &'a str) -> &'a str {
        self.index
            .paths
            .get(path)
            .filter(|_| path.starts_with("uid://"))
            .map_or(path, |path| path)
    }

    pub fn follow<'a>(&'a self, reference: &'a Reference) -> &'a str {
        let moved = reference
            .uid
            .as_ref()
            .and_then(|uid| self.index.paths.get(uid));
        // A file copied outside the editor shares its uid with the original, so a path that still has it wins.
        let is_in_place = self
            .index
            .files
            .get(reference.path.as_str())
            .is_some_and(|file| file.uid == reference.uid);
        moved
            .filter(|_| !is_in_place)
            .map_or(self.path(&reference.path), Arc::as_ref)
    }

    /// Each `class_name` with its script's path.
    pub fn class_names(&self) -> impl Iterator<Item = (&str, &str)> {
        let saved = self
            .index
            .paths
            .iter()
            .map(|(name, path)| (name.as_str(), &**path));
        let saved =
            saved.filter(|(name, path)| !name.starts_with("uid://") && !self.is_buffer(path));
        saved.chain(
            self.buffers
                .iter()
                .filter_map(|class| Some((class.outline.class_name.as_deref()?, &*class.path))),
        )
    }

    /// The groups that scripts add nodes to, but for those that an addon keeps to itself.
    pub fn groups(&self) -> BTreeSet<&str> {
        let saved = self
            .index
            .files
            .iter()
            .filter(|(path, _)| !self.is_buffer(path) && !is_foreign(path, &self.own.path));
        saved
            .flat_map(|(_, entry)| &entry.groups)
            .chain(&self.buffer_groups)
            .map(String::as_str)
            .collect()
    }

    /// The script or scene that a `class_name` or an autoload's name stands for.
    pub fn global(&self, name: &str) -> Option<&str> {
        let buffer = self
            .buffers
            .iter()
            .find(|class| class.outline.class_name.as_deref() == Some(name));
        let saved = || {
            self.index
                .paths
                .get(name)
                .map(|path| &**path)
                .filter(|path| !self.is_buffer(path))
        };
        let autoload = || {
            self.settings
                .autoloads()
                .find(|autoload| autoload.0 == name)
                .map(|(_, path)| self.path(path))
        };
        buffer
            .map(|class| class.path.as_str())
            .or_else(saved)
            .or_else(autoload)
    }

    /// The script at `path`, or the one on the root of the scene there.
    pub fn class_behind(&self, path: &str) -> Option<Class> {
        let path = self.path(path);
        self.class(path)
            .or_else(|| self.class(Node::root(self, self.scene(path)?).script(self)?))
    }

    /// `class`, then the project scripts that it inherits from.
    pub fn lineage(&self, class: Class) -> impl Iterator<Item = Class> {
        let base = |class: &Class| {
            self.class(&self.base_path(&class.path, class.outline.extends.as_deref()?)?)
        };
        std::iter::successors(Some(class), base).take(ANCESTORS)
    }

    /// The paths of this request's script and of those that inherit from it, nearest first.
    pub fn family(&self) -> Vec<&str> {
        let saved = self
            .index
            .files
            .iter()
            .map(|(path, entry)| (&**path, entry.extends.as_deref()));
        let buffers = self
            .buffers
            .iter()
            .map(|class| (class.path.as_str(), class.outline.extends.as_deref()));
        let mut heirs = HashMap::<String, Vec<&str>>::new();
        for (path, extends) in saved
            .filter(|(path, _)| !self.is_buffer(path))
            .chain(buffers)
        {
            if let Some(base) = extends.and_then(|extends| self.base_path(path, extends)) {
                heirs.entry(base).or_default().push(path);
            }
        }
        let mut family = vec![self.own.path.as_str()];
        let mut next = 0;
        while let Some(path) = family.get(next) {
            let mut children = heirs.remove(*path).unwrap_or_default();
            children.sort_unstable();
            family.extend(children);
            next += 1;
        }
        family
    }

    fn base_path(&self, path: &str, extends: &str) -> Option<String> {
        match extends.split(['"', '\'']).nth(1) {
            Some(written) => Some(self.path(&absolute(path, written)).to_owned()),
            None => self.global(identifier(extends)).map(str::to_owned),
        }
    }

    fn is_buffer(&self, path: &str) -> bool {
        self.buffers.iter().any(|class| class.path == path)
    }
}

fn remember<T>(
    known: &Mutex<HashMap<String, Option<Arc<T>>>>,
    path: &str,
    read: impl FnOnce() -> Option<T>,
) -> Option<Arc<T>> {
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    known
        .entry(path.to_owned())
        .or_insert_with(|| read().map(Arc::new))
        .clone()
}
