//! Which nodes have which scripts.

use std::collections::HashSet;
use std::sync::Arc;

use super::indexed_file::script_slot;
use super::place::{NodeLookup, NodePlace};
use super::scene::Scene;
use super::view::{ProjectScript, ProjectView};

/// How many of the nodes that use a script are searched for a path.
const MAX_SEARCHED_USERS: usize = 256;

impl ProjectView {
    /// The nodes that have the request's script, then those whose script inherits from it.
    ///
    /// Each of the two starts with the open scenes, then the scene that is named like the script.
    /// A scene is read only when the iterator gets to it.
    pub fn script_users(&self) -> impl Iterator<Item = NodePlace<'_>> {
        let own = HashSet::from([self.own.path.as_str()]);
        [own, self.descendants()]
            .into_iter()
            .flat_map(|scripts| users_of(self, scripts))
    }

    /// The script at a path or `uid://`, or the one on the root of the scene there.
    pub fn script_behind(&self, path: &str) -> Option<ProjectScript> {
        let path = self.resolve_uid(path);
        if let Some(script) = self.script(path) {
            return Some(script);
        }
        let root = NodePlace::scene_root(self, path)?;
        self.script(root.node().script()?)
    }

    /// True if one of the `script_users` has a child or a unique node of this name.
    pub fn has_node_named(&self, name: &str) -> bool {
        let unique = format!("%{name}");
        self.script_users().take(MAX_SEARCHED_USERS).any(|place| {
            place.find(name) == NodeLookup::Found || place.find(&unique) == NodeLookup::Found
        })
    }

    /// Follows a node path from each of the `script_users`, in its own scene and in those that
    /// inherit it. It is missing only if there are users, and it is missing from them all.
    pub(super) fn find_node(&self, path: &str) -> NodeLookup {
        let mut users = self.script_users();
        let mut inherited = Vec::new();
        let mut searched = 0;
        let mut is_unknown = false;
        while let Some(place) = users.next().or_else(|| inherited.pop()) {
            if searched == MAX_SEARCHED_USERS {
                return NodeLookup::Unknown;
            }
            searched += 1;
            match place.find(path) {
                NodeLookup::Found => return NodeLookup::Found,
                NodeLookup::Missing => {}
                NodeLookup::Unknown => is_unknown = true,
            }
            inherited.extend(place.in_inheriting_scenes());
        }
        if searched == 0 || is_unknown {
            return NodeLookup::Unknown;
        }
        NodeLookup::Missing
    }
}

/// The nodes that have one of the scripts at these paths.
fn users_of<'a>(
    view: &'a ProjectView,
    scripts: HashSet<&'a str>,
) -> impl Iterator<Item = NodePlace<'a>> {
    let open = view.open_scenes.iter().cloned();
    let saved = saved_scenes_with(view, &scripts)
        .into_iter()
        .filter_map(|path| view.scene(path));
    open.chain(saved)
        .flat_map(move |scene| users_in(view, scene, &scripts))
}

/// The paths of the scenes that are not open and may use one of `scripts`.
fn saved_scenes_with<'a>(view: &'a ProjectView, scripts: &HashSet<&str>) -> Vec<&'a str> {
    let mut slots = HashSet::new();
    for path in scripts {
        slots.insert(script_slot(path));
        if let Some(file) = view.index.files.get(*path)
            && let Some(uid) = &file.uid
        {
            slots.insert(script_slot(uid));
        }
    }
    let mut paths = Vec::new();
    for (path, scene) in view.index.scenes() {
        let may_use = scene.script_slots.iter().any(|slot| slots.contains(slot));
        if may_use && view.open_scene(path).is_none() {
            paths.push(path);
        }
    }
    let namesake = format!("{}.tscn", view.own.path.trim_end_matches(".gd"));
    paths.sort_unstable_by_key(|path| (*path != namesake, *path));
    paths
}

fn users_in<'a>(
    view: &'a ProjectView,
    scene: Arc<Scene>,
    scripts: &HashSet<&str>,
) -> impl Iterator<Item = NodePlace<'a>> + use<'a> {
    let mut numbers = Vec::new();
    for (number, node) in scene.nodes().iter().enumerate() {
        if let Some(script) = &node.script
            && scripts.contains(view.resolve(script))
        {
            numbers.push(number);
        }
    }
    numbers.into_iter().filter_map(move |number| {
        NodePlace::root(view, Arc::clone(&scene)).descend(&scene.names_down_to(number))
    })
}
