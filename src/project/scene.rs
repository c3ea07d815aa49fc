//! One scene's own nodes, from its file or from the editor. `TreeNode` joins them with the scenes
//! that they instance.

#[derive(Debug, Default)]
pub struct Scene {
    /// Empty for a scene that was never saved.
    pub path: String,
    /// The root first, and every parent before its children. A node's position is its number.
    nodes: Vec<SceneNode>,
    /// For each of `nodes`.
    links: Vec<NodeLinks>,
}

/// What a scene says about a node. Of one that comes from an instanced or inherited scene, it may
/// say only the name.
#[derive(Debug, Default)]
pub struct SceneNode {
    pub name: String,
    pub class: Option<String>,
    pub script: Option<Reference>,
    pub instance: Option<Reference>,
    pub is_unique: bool,
    /// What a button says.
    pub text: Option<String>,
    pub groups: Vec<String>,
    pub animations: Vec<String>,
    /// Animation libraries and sprite frames that have files of their own, each after its
    /// library's name.
    pub animation_files: Vec<(String, Reference)>,
}

/// Another file. Godot trusts the `uid://` first, since the file may have moved.
#[derive(Debug, Clone)]
pub struct Reference {
    pub path: String,
    pub uid: Option<String>,
}

#[derive(Debug)]
struct NodeLinks {
    parent: Option<usize>,
    children: Vec<usize>,
}

impl Scene {
    /// The number of the root node.
    pub(super) const ROOT: usize = 0;

    pub fn new(path: String) -> Self {
        Self {
            path,
            ..Self::default()
        }
    }

    /// Adds a node under one that was added earlier, and returns its number.
    pub fn add(&mut self, parent: Option<usize>, node: SceneNode) -> usize {
        let number = self.nodes.len();
        if let Some(parent) = parent {
            self.links[parent].children.push(number);
        }
        self.nodes.push(node);
        self.links.push(NodeLinks {
            parent,
            children: Vec::new(),
        });
        number
    }

    pub(super) fn nodes(&self) -> &[SceneNode] {
        &self.nodes
    }

    /// The numbers of a node's children.
    pub(super) fn children_of(&self, number: usize) -> &[usize] {
        &self.links[number].children
    }

    /// The numbers of the nodes that pass `is_wanted`.
    pub(super) fn numbers_where(
        &self,
        is_wanted: impl Fn(&SceneNode) -> bool,
    ) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |number| is_wanted(&self.nodes[*number]))
    }

    /// The scene that this one inherits.
    pub(super) fn base(&self) -> Option<&Reference> {
        self.nodes.first()?.instance.as_ref()
    }

    /// The names from below the root down to a node.
    pub(super) fn names_down_to(&self, mut number: usize) -> Vec<&str> {
        let mut names = Vec::new();
        while number != Self::ROOT {
            names.push(self.nodes[number].name.as_str());
            number = self.links[number].parent.unwrap_or(Self::ROOT);
        }
        names.reverse();
        names
    }
}

impl From<String> for Reference {
    fn from(path: String) -> Self {
        Self { path, uid: None }
    }
}
