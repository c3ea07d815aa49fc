//! A node as it is when its scene runs, through instanced and inherited scenes. Only the nodes that
//! are looked at are expanded.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::scene::{Reference, Scene, SceneNode};
use super::scene_file::animations_in_file;
use super::view::ProjectView;

/// Ends a chain of scenes that inherit each other in a circle.
const MAX_LAYERS: usize = 32;

#[derive(Clone)]
pub struct TreeNode<'a> {
    pub(super) view: &'a ProjectView,
    /// What each scene says about this node, the outermost scene first. It is never empty.
    layers: Vec<NodeLayer>,
    /// Part of it is in a file that cannot be read as text, such as an imported model.
    pub is_opaque: bool,
}

/// A node in one scene.
#[derive(Clone)]
struct NodeLayer {
    scene: Arc<Scene>,
    number: usize,
}

#[derive(Default)]
pub struct Animations {
    /// As `play` takes them.
    pub names: BTreeSet<String>,
    /// There are more, in a file that cannot be read as text.
    pub has_unreadable: bool,
}

impl<'a> TreeNode<'a> {
    pub(super) fn root(view: &'a ProjectView, scene: Arc<Scene>) -> Self {
        let layer = NodeLayer {
            scene,
            number: Scene::ROOT,
        };
        Self::new(view, vec![layer])
    }

    /// Adds a layer for the scene that the last of `layers` instances, and so on inwards.
    fn new(view: &'a ProjectView, mut layers: Vec<NodeLayer>) -> Self {
        let mut is_opaque = false;
        while let Some(innermost) = layers.last()
            && let Some(instance) = &innermost.node().instance
        {
            if layers.len() < MAX_LAYERS
                && let Some(scene) = view.scene(view.resolve(instance))
            {
                layers.push(NodeLayer {
                    scene,
                    number: Scene::ROOT,
                });
            } else {
                is_opaque = true;
                break;
            }
        }
        Self {
            view,
            layers,
            is_opaque,
        }
    }

    pub fn name(&self) -> &str {
        &self.layers[0].node().name
    }

    pub fn class(&self) -> Option<&str> {
        self.descriptions().find_map(|node| node.class.as_deref())
    }

    /// What it says, if it is a button.
    pub fn text(&self) -> Option<&str> {
        self.descriptions().find_map(|node| node.text.as_deref())
    }

    /// The path of its script.
    pub fn script(&self) -> Option<&str> {
        let script = self.descriptions().find_map(|node| node.script.as_ref())?;
        Some(self.view.resolve(script))
    }

    /// The path of the scene that it is an instance of.
    pub fn instance(&self) -> Option<&str> {
        let scene = self
            .descriptions()
            .find_map(|node| node.instance.as_ref())?;
        Some(self.view.resolve(scene))
    }

    pub fn groups(&self) -> BTreeSet<String> {
        let groups = self.descriptions().flat_map(|node| &node.groups);
        groups.cloned().collect()
    }

    pub fn animations(&self) -> Animations {
        let mut animations = Animations::default();
        for node in self.descriptions() {
            animations.names.extend(node.animations.iter().cloned());
            for (library, file) in &node.animation_files {
                match self.read_animation_file(library, file) {
                    Some(names) => animations.names.extend(names),
                    None => animations.has_unreadable = true,
                }
            }
        }
        animations
    }

    fn read_animation_file(&self, library: &str, file: &Reference) -> Option<Vec<String>> {
        if !file.path.ends_with(".tres") {
            return None;
        }
        animations_in_file(library, &self.view.text(&file.path)?)
    }

    /// True if the outermost scene of both is the same, and they are one node in it.
    pub fn is_same(&self, other: &Self) -> bool {
        let own = &self.layers[0];
        let other = &other.layers[0];
        Arc::ptr_eq(&own.scene, &other.scene) && own.number == other.number
    }

    pub fn has_children(&self) -> bool {
        self.layers.iter().any(|layer| !layer.children().is_empty())
    }

    /// The names of its children. Those of the innermost scene come first, as in the editor.
    pub fn child_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut seen = HashSet::new();
        for layer in self.layers.iter().rev() {
            seen.reserve(layer.children().len());
            for number in layer.children() {
                let name = layer.name_of(*number);
                if seen.insert(name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// The children that have these names, in the same order.
    pub fn children_named(&self, names: &[&str]) -> Vec<Self> {
        let mut layers_by_name: HashMap<&str, Vec<NodeLayer>> =
            names.iter().map(|name| (*name, Vec::new())).collect();
        for layer in &self.layers {
            for number in layer.children() {
                if let Some(layers) = layers_by_name.get_mut(layer.name_of(*number)) {
                    layers.push(layer.in_same_scene(*number));
                }
            }
        }
        names
            .iter()
            .filter_map(|name| self.new_child(layers_by_name.remove(name)?))
            .collect()
    }

    pub(super) fn child(&self, name: &str) -> Option<Self> {
        let mut layers = Vec::new();
        for layer in &self.layers {
            for number in layer.children() {
                if layer.name_of(*number) == name {
                    layers.push(layer.in_same_scene(*number));
                }
            }
        }
        self.new_child(layers)
    }

    fn new_child(&self, layers: Vec<NodeLayer>) -> Option<Self> {
        if layers.is_empty() {
            return None;
        }
        let mut child = Self::new(self.view, layers);
        // No readable scene gives it a class, so it comes from the same file as its parent.
        if self.is_opaque && child.class().is_none() {
            child.is_opaque = true;
        }
        Some(child)
    }

    /// The names that pass `is_wanted` in the scenes that hold this node, and the names of those
    /// nodes' ancestors. At most `limit` nodes are taken from each scene.
    pub fn names_leading_to(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        limit: usize,
    ) -> HashSet<&str> {
        let mut names = HashSet::new();
        for layer in &self.layers {
            let wanted = layer.scene.numbers_where(|node| is_wanted(&node.name));
            for number in wanted.take(limit) {
                names.extend(layer.scene.names_down_to(number));
            }
        }
        names
    }

    pub(super) fn outermost_scene(&self) -> &Scene {
        &self.layers[0].scene
    }

    /// The scenes whose root this node is: more than one if they inherit each other.
    pub(super) fn scenes_rooted_here(&self) -> impl Iterator<Item = &Arc<Scene>> {
        self.layers
            .iter()
            .filter(|layer| layer.number == Scene::ROOT)
            .map(|layer| &layer.scene)
    }

    pub(super) fn is_in_scene(&self, scene: &Arc<Scene>) -> bool {
        let mut layers = self.layers.iter();
        layers.any(|layer| Arc::ptr_eq(&layer.scene, scene))
    }

    /// What each scene says about this node. An earlier one overrides a later one.
    fn descriptions(&self) -> impl Iterator<Item = &SceneNode> {
        self.layers.iter().map(NodeLayer::node)
    }
}

impl NodeLayer {
    fn node(&self) -> &SceneNode {
        &self.scene.nodes()[self.number]
    }

    fn children(&self) -> &[usize] {
        self.scene.children_of(self.number)
    }

    fn name_of(&self, number: usize) -> &str {
        &self.scene.nodes()[number].name
    }

    fn in_same_scene(&self, number: usize) -> Self {
        Self {
            scene: Arc::clone(&self.scene),
            number,
        }
    }
}
