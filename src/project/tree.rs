//! A scene's nodes as they are when it runs, through instanced and inherited scenes, expanded only where looked at.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::resource::sections;
use super::scene::{Reference, Scene, SceneNode, animations};
use super::view::ProjectView;
use super::vocabulary::{Role, slot};

/// Ends a chain of scenes that inherit each other in a circle.
const LAYERS: usize = 32;
/// How many nodes of one tree are considered for the facts.
pub const VISITED_NODES: usize = 400;
/// How many of the nodes that use a script are searched for a path.
pub const USERS: usize = 256;

#[derive(Clone)]
pub struct Node {
    /// What each scene says about this node, the outermost first.
    layers: Vec<(Arc<Scene>, usize)>,
    /// Part of it is in a file that cannot be read as text, such as an imported model.
    pub is_opaque: bool,
}

/// A node and its ancestors, the root first.
#[derive(Clone)]
pub struct Place(Vec<Node>);

pub enum Lookup {
    Found,
    Missing,
    /// The path leaves the scene, or enters a part that cannot be read.
    Unknown,
}

/// The nodes that have the request's script or an heir of it. Those with the script itself and in open scenes lead.
pub fn users(sources: &ProjectView) -> impl Iterator<Item = Place> {
    let family = sources.family();
    let heirs: HashSet<&str> = family.iter().copied().skip(1).collect();
    [HashSet::from([sources.own.path.as_str()]), heirs]
        .into_iter()
        .flat_map(move |scripts| {
            let uids = scripts
                .iter()
                .filter_map(|path| sources.index.files.get(*path)?.uid.as_deref());
            let slots: HashSet<_> = scripts
                .iter()
                .copied()
                .chain(uids)
                .map(|path| slot(path, Role::Bare))
                .collect();
            let saved = sources
                .index
                .files
                .iter()
                .filter(|(_, entry)| entry.scripts.iter().any(|s| slots.contains(s)));
            let mut saved: Vec<&str> = saved.map(|(path, _)| &**path).collect();
            saved.retain(|path| sources.live_scenes.iter().all(|scene| scene.path != *path));
            let stem = sources.own.path.trim_end_matches(".gd");
            saved.sort_unstable_by_key(|path| (path.trim_end_matches(".tscn") != stem, *path));
            let scenes = sources
                .live_scenes
                .iter()
                .cloned()
                .chain(saved.into_iter().filter_map(|path| sources.scene(path)));
            scenes.flat_map(move |scene| {
                let uses = |node: &SceneNode| {
                    node.script
                        .as_ref()
                        .is_some_and(|s| scripts.contains(sources.follow(s)))
                };
                let numbers: Vec<_> = (0..scene.nodes.len())
                    .filter(|number| uses(&scene.nodes[*number]))
                    .collect();
                numbers.into_iter().filter_map(move |number| {
                    Place(vec![Node::root(sources, scene.clone())])
                        .descend(sources, &scene.names_to(number))
                })
            })
        })
}

impl Place {
    pub fn root(node: Node) -> Self {
        Self(vec![node])
    }

    pub fn node(&self) -> &Node {
        &self.0[self.0.len() - 1]
    }

    /// From the parent up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &Node> {
        self.0.iter().rev().skip(1)
    }

    pub fn scene_path(&self) -> &str {
        &self.0[0].layers[0].0.path
    }

    /// The same node in each scene that inherits straight from this node's scene.
    pub fn in_heirs(&self, sources: &ProjectView) -> Vec<Place> {
        let saved = sources
            .index
            .files
            .iter()
            .map(|(path, entry)| (&**path, entry.base.as_ref()));
        let live = sources
            .live_scenes
            .iter()
            .map(|scene| (scene.path.as_str(), scene.base()));
        let saved = saved
            .filter(|(path, base)| base.is_some() && live.clone().all(|(open, _)| open != *path));
        let inherits = |base: &Reference| sources.follow(base) == self.scene_path();
        let heirs = live
            .clone()
            .chain(saved)
            .filter(|(_, base)| base.is_some_and(inherits));
        let names: Vec<_> = self.0.iter().skip(1).map(Node::name).collect();
        let place =
            |path| Self::root(Node::root(sources, sources.scene(path)?)).descend(sources, &names);
        heirs.filter_map(|(path, _)| place(path)).collect()
    }

    /// Follows a node path as `get_node` does.
    pub fn find(&self, sources: &ProjectView, path: &str) -> Lookup {
        if path.starts_with('/') {
            return Lookup::Unknown;
        }
        let mut place = self.clone();
        for name in path.split(':').take(1).flat_map(|path| path.split('/')) {
            let is_opaque = place.node().is_opaque;
            let next = match (name, name.strip_prefix('%')) {
                ("" | ".", _) => continue,
                ("..", _) if place.0.len() == 1 => return Lookup::Unknown,
                ("..", _) => place.0.pop().map(|_| place),
                (_, Some(unique)) => place.unique_nodes(sources, Some(unique)).pop(),
                (_, None) => place.descend(sources, &[name]),
            };
            let Some(next) = next else {
                return if is_opaque {
                    Lookup::Unknown
                } else {
                    Lookup::Missing
                };
            };
            place = next;
        }
        Lookup::Found
    }

    /// The nodes that `%Name` reaches from here: those of this node's own scene and of its owner's.
    pub fn unique_nodes(&self, sources: &ProjectView, name: Option<&str>) -> Vec<Place> {
        let mut found = Vec::new();
        for (depth, owner) in self.0.iter().enumerate() {
            let scenes = || {
                owner
                    .layers
                    .iter()
                    .filter(|(_, number)| *number == 0)
                    .map(|(scene, _)| scene)
            };
            if !scenes().any(|scene| {
                self.node()
                    .layers
                    .iter()
                    .any(|(own, _)| Arc::ptr_eq(own, scene))
            }) {
                continue;
            }
            for scene in scenes() {
                let is_wanted =
                    |node: &SceneNode| node.is_unique && name.is_none_or(|name| name == node.name);
                let numbers =
                    (0..scene.nodes.len()).filter(|number| is_wanted(&scene.nodes[*number]));
                let place = |number| {
                    Place(self.0[..=depth].to_vec()).descend(sources, &scene.names_to(number))
                };
                found.extend(numbers.take(VISITED_NODES).filter_map(place));
            }
        }
        found
    }

    fn descend(mut self, sources: &ProjectView, names: &[&str]) -> Option<Self> {
        for name in names {
            let layers: Vec<_> = self
                .node()
                .child_layers()
                .filter(|(scene, n)| scene.nodes[*n].name == *name)
                .collect();
            let layers: Vec<_> = layers
                .into_iter()
                .map(|(scene, number)| (scene.clone(), number))
                .collect();
            let child =
                (!layers.is_empty()).then(|| Node::new(sources, layers, self.node().is_opaque))?;
            self.0.push(child);
        }
        Some(self)
    }
}

impl Node {
    pub fn root(sources: &ProjectView, scene: Arc<Scene>) -> Self {
        Self::new(sources, vec![(scene, 0)], false)
    }

    fn new(sources: &ProjectView, layers: Vec<(Arc<Scene>, usize)>, is_in_opaque: bool) -> Self {
        let mut node = Self {
            layers,
            is_opaque: false,
        };
        while let Some((scene, number)) = node.layers.last()
            && let Some(instance) = &scene.nodes[*number].instance
        {
            let Some(inner) = sources
                .scene(sources.follow(instance))
                .filter(|_| node.layers.len() < LAYERS)
            else {
                node.is_opaque = true;
                break;
            };
            node.layers.push((inner, 0));
        }
        node.is_opaque |= is_in_opaque && node.class().is_none();
        node
    }

    pub fn children(
        &self,
        sources: &ProjectView,
        mut is_wanted: impl FnMut(&str) -> bool,
    ) -> Vec<Node> {
        let mut positions = HashMap::<&str, usize>::new();
        let mut children: Vec<Vec<_>> = Vec::new();
        // The innermost scene's children come first, as in the editor, but its layer comes last.
        for (scene, parent) in self.layers.iter().rev() {
            for number in &scene.links[*parent].children {
                let name = scene.nodes[*number].name.as_str();
                if let Some(position) = positions.get(name) {
                    children[*position].insert(0, (scene.clone(), *number));
                } else if is_wanted(name) {
                    positions.insert(name, children.len());
                    children.push(vec![(scene.clone(), *number)]);
                }
            }
        }
        children
            .into_iter()
            .map(|layers| Node::new(sources, layers, self.is_opaque))
            .collect()
    }

    /// The names of the nodes in this node's scenes that pass `is_wanted`, and of their ancestors.
    pub fn names_leading_to(&self, is_wanted: impl Fn(&str) -> bool) -> HashSet<&str> {
        let mut names = HashSet::new();
        for (scene, _) in &self.layers {
            let numbers =
                (0..scene.nodes.len()).filter(|number| is_wanted(&scene.nodes[*number].name));
            names.extend(
                numbers
                    .take(VISITED_NODES / 8)
                    .flat_map(|number| scene.names_to(number)),
            );
        }
        names
    }

    pub fn has_children(&self) -> bool {
        self.child_layers().next().is_some()
    }

    pub fn name(&self) -> &str {
        self.said().next().map_or("", |node| &node.name)
    }

    pub fn class(&self) -> Option<&str> {
        self.said().find_map(|node| node.class.as_deref())
    }

    pub fn text(&self) -> Option<&str> {
        self.said().find_map(|node| node.text.as_deref())
    }

    pub fn script<'a>(&'a self, sources: &'a ProjectView) -> Option<&'a str> {
        self.said()
            .find_map(|node| node.script.as_ref())
            .map(|script| sources.follow(script))
    }

    pub fn instance<'a>(&'a self, sources: &'a ProjectView) -> Option<&'a str> {
        self.said()
            .find_map(|node| node.instance.as_ref())
            .map(|scene| sources.follow(scene))
    }

    pub fn is_same(&self, other: &Node) -> bool {
        Arc::ptr_eq(&self.layers[0].0, &other.layers[0].0) && self.layers[0].1 == other.layers[0].1
    }

    pub fn groups(&self) -> Vec<String> {
        sorted(self.said().flat_map(|node| node.groups.clone()).collect())
    }

    pub fn animations(&self, sources: &ProjectView) -> Vec<String> {
        let mut names: Vec<_> = self
            .said()
            .flat_map(|node| node.animations.clone())
            .collect();
        for (library, file) in self.said().flat_map(|node| &node.animation_files) {
            let text = file
                .path
                .ends_with(".tres")
                .then(|| sources.text(&file.path))
                .flatten()
                .unwrap_or_default();
            let resource = sections(&text).find(|section| section.tag == "resource");
            // The mark says that there are more, in a file that cannot be read.
            names.extend(resource.map_or_else(
                || vec!["…".to_owned()],
                |resource| animations(library, &resource),
            ));
        }
        sorted(names)
    }

    fn said(&self) -> impl Iterator<Item = &SceneNode> {
        self.layers
            .iter()
            .map(|(scene, number)| &scene.nodes[*number])
    }

    fn child_layers(&self) -> impl Iterator<Item = (&Arc<Scene>, usize)> {
        self.layers.iter().flat_map(|(scene, parent)| {
            scene.links[*parent]
                .children
                .iter()
                .map(move |n| (scene, *n))
        })
    }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort_unstable();
    names.dedup();
    names
}
