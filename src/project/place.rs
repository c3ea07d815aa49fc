//! A node together with its ancestors, which is what it takes to follow a node path.

use std::sync::Arc;

use super::node::TreeNode;
use super::scene::Scene;
use super::view::ProjectView;

/// How many unique nodes are taken from one scene. Real scenes have far fewer.
const MAX_UNIQUE_NODES: usize = 400;

#[derive(Clone)]
pub struct NodePlace<'a> {
    /// From the scene's root down to the node. It is never empty.
    chain: Vec<TreeNode<'a>>,
}

#[derive(PartialEq, Eq)]
pub(super) enum NodeLookup {
    Found,
    Missing,
    /// The path leaves the scene, or enters a part that cannot be read.
    Unknown,
}

impl<'a> NodePlace<'a> {
    /// The root of the scene at `path`, if that is an open scene or a text scene.
    pub fn scene_root(view: &'a ProjectView, path: &str) -> Option<Self> {
        Some(Self::root(view, view.scene(path)?))
    }

    pub(super) fn root(view: &'a ProjectView, scene: Arc<Scene>) -> Self {
        Self {
            chain: vec![TreeNode::root(view, scene)],
        }
    }

    pub fn node(&self) -> &TreeNode<'a> {
        &self.chain[self.chain.len() - 1]
    }

    /// From the parent up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &TreeNode<'a>> {
        self.chain.iter().rev().skip(1)
    }

    /// Empty for a scene that was never saved.
    pub fn scene_path(&self) -> &str {
        &self.chain[0].outermost_scene().path
    }

    /// Follows a node path as `get_node` does.
    pub(super) fn find(&self, path: &str) -> NodeLookup {
        if path.starts_with('/') {
            return NodeLookup::Unknown;
        }
        // What follows a colon names a property.
        let nodes = path.split_once(':').map_or(path, |(nodes, _)| nodes);
        let mut place = self.clone();
        for name in nodes.split('/') {
            if name == ".." {
                if place.chain.len() == 1 {
                    return NodeLookup::Unknown;
                }
                place.chain.pop();
            } else if !name.is_empty() && name != "." {
                let is_opaque = place.node().is_opaque;
                match place.step(name) {
                    Some(next) => place = next,
                    None if is_opaque => return NodeLookup::Unknown,
                    None => return NodeLookup::Missing,
                }
            }
        }
        NodeLookup::Found
    }

    /// Follows one `Name` or `%Name` of a node path.
    fn step(self, name: &str) -> Option<Self> {
        match name.strip_prefix('%') {
            Some(unique) => self.unique_nodes_where(|name| name == unique).pop(),
            None => self.descend(&[name]),
        }
    }

    /// The nodes that `%Name` reaches from here: those of this node's own scene and of its owner's.
    pub fn unique_nodes(&self) -> Vec<Self> {
        self.unique_nodes_where(|_| true)
    }

    fn unique_nodes_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut found = Vec::new();
        for (depth, owner) in self.chain.iter().enumerate() {
            if !self.belongs_to(owner) {
                continue;
            }
            for scene in owner.scenes_rooted_here() {
                let unique = scene.numbers_where(|node| node.is_unique && is_wanted(&node.name));
                for number in unique.take(MAX_UNIQUE_NODES) {
                    let start = Self {
                        chain: self.chain[..=depth].to_vec(),
                    };
                    if let Some(place) = start.descend(&scene.names_down_to(number)) {
                        found.push(place);
                    }
                }
            }
        }
        found
    }

    /// True if this node is in one of the scenes whose root is `owner`.
    fn belongs_to(&self, owner: &TreeNode) -> bool {
        let mut scenes = owner.scenes_rooted_here();
        scenes.any(|scene| self.node().is_in_scene(scene))
    }

    /// The same node in each scene that inherits straight from this node's scene.
    pub(super) fn in_inheriting_scenes(&self) -> Vec<Self> {
        let view = self.node().view;
        let names: Vec<&str> = self.chain[1..].iter().map(TreeNode::name).collect();
        inheriting_scenes(view, self.scene_path())
            .into_iter()
            .filter_map(|path| Self::scene_root(view, path)?.descend(&names))
            .collect()
    }

    /// Goes down through the children that have these names.
    pub(super) fn descend(mut self, names: &[&str]) -> Option<Self> {
        for name in names {
            let child = self.node().child(name)?;
            self.chain.push(child);
        }
        Some(self)
    }
}

/// The paths of the scenes that inherit straight from the one at `base_path`.
fn inheriting_scenes<'a>(view: &'a ProjectView, base_path: &str) -> Vec<&'a str> {
    let mut paths = Vec::new();
    for scene in &view.open_scenes {
        if let Some(base) = scene.base()
            && view.resolve(base) == base_path
        {
            paths.push(scene.path.as_str());
        }
    }
    for (path, scene) in view.index.scenes() {
        if let Some(base) = &scene.base
            && view.open_scene(path).is_none()
            && view.resolve(base) == base_path
        {
            paths.push(path);
        }
    }
    paths
}
