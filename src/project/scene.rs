//! One scene file's own nodes, from disk or from the editor. `tree` joins it with the scenes that it instances.

use std::collections::HashMap;

use super::resource::{Section, entries, items, sections, unquote};

#[derive(Debug, Default)]
pub struct Scene {
    /// Empty for a scene that was never saved.
    pub path: String,
    /// The root first, and every parent before its children.
    pub(crate) nodes: Vec<SceneNode>,
    pub(crate) links: Vec<Links>,
}

/// What a scene says about a node. One that comes from an instanced or inherited scene may say only its name.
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
    /// Animation libraries and sprite frames that have files of their own, each after its library's name.
    pub animation_files: Vec<(String, Reference)>,
}

/// Another file. Godot trusts the `uid://` first, since the file may have moved.
#[derive(Debug, Clone)]
pub struct Reference {
    pub path: String,
    pub uid: Option<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Links {
    pub parent: Option<usize>,
    pub children: Vec<usize>,
}

impl Scene {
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
        self.links.push(Links {
            parent,
            children: Vec::new(),
        });
        number
    }

    pub(crate) fn parse(path: &str, text: &str) -> Self {
        let mut scene = Self::new(path.to_owned());
        let mut resources = Resources {
            path,
            external: HashMap::new(),
            internal: HashMap::new(),
        };
        let mut numbers = HashMap::<(usize, String), usize>::new();
        for section in sections(text) {
            if section.tag != "node" {
                resources.add(section);
            } else if scene.nodes.is_empty() {
                scene.add(None, resources.node(&section));
            } else if let Some(parent_path) = section.attribute("parent") {
                // The parent may belong to an instanced scene, and so have no section here.
                let mut parent = 0;
                for name in parent_path.split('/').filter(|name| *name != ".") {
                    let stand_in = || {
                        scene.add(
                            Some(parent),
                            SceneNode {
                                name: name.into(),
                                ..SceneNode::default()
                            },
                        )
                    };
                    parent = *numbers
                        .entry((parent, name.to_owned()))
                        .or_insert_with(stand_in);
                }
                let node = resources.node(&section);
                numbers.insert((parent, node.name.clone()), scene.add(Some(parent), node));
            }
        }
        scene
    }

    /// The scene that this one inherits.
    pub(crate) fn base(&self) -> Option<&Reference> {
        self.nodes.first()?.instance.as_ref()
    }

    /// The names from below the root down to `node`.
    pub(crate) fn names_to(&self, node: usize) -> Vec<&str> {
        let upward = std::iter::successors(Some(node), |node| self.links[*node].parent)
            .filter(|node| *node != 0);
        let mut names: Vec<_> = upward.map(|node| self.nodes[node].name.as_str()).collect();
        names.reverse();
        names
    }
}

impl From<String> for Reference {
    fn from(path: String) -> Self {
        Self { path, uid: None }
    }
}

/// The resources that a scene lists before its nodes, by id.
struct Resources<'a> {
    path: &'a str,
    external: HashMap<String, Reference>,
    internal: HashMap<String, Section<'a>>,
}

impl<'a> Resources<'a> {
    fn add(&mut self, section: Section<'a>) {
        let Some(id) = section.attribute("id") else {
            return;
        };
        if let Some(path) = section.attribute("path") {
            self.external.insert(
                id,
                Reference {
                    path: absolute(self.path, &path),
                    uid: section.attribute("uid"),
                },
            );
        } else {
            self.internal.insert(id, section);
        }
    }

    fn node(&self, section: &Section) -> SceneNode {
        let placeholder = section
            .attribute("instance_placeholder")
            .map(Reference::from);
        let is_button = section
            .attribute("type")
            .is_some_and(|class| class.ends_with("Button") || class == "CheckBox");
        let mut node = SceneNode {
            name: section.attribute("name").unwrap_or_default(),
            class: section.attribute("type"),
            script: section
                .property("script")
                .and_then(|value| self.reference(value)),
            instance: section
                .raw_attribute("instance")
                .and_then(|value| self.reference(value))
                .or(placeholder),
            is_unique: section.property("unique_name_in_owner") == Some("true"),
            text: section.property("text").filter(|_| is_button).map(unquote),
            groups: items(section.raw_attribute("groups").unwrap_or(""))
                .map(unquote)
                .collect(),
            ..SceneNode::default()
        };
        // Godot 4.6 writes a property for each library, and earlier versions one dictionary.
        let listed =
            section
                .properties
                .iter()
                .filter_map(|(key, value)| match unquote(key).as_str() {
                    "sprite_frames" => Some((String::new(), *value)),
                    key => Some((key.strip_prefix("libraries/")?.to_owned(), *value)),
                });
        for (library, value) in entries(section.property("libraries").unwrap_or("")).chain(listed) {
            match self
                .internal
                .get(&id(value))
                .filter(|_| value.starts_with("SubResource"))
            {
                Some(resource) => node.animations.extend(animations(&library, resource)),
                None => node
                    .animation_files
                    .extend(self.reference(value).map(|file| (library, file))),
            }
        }
        node
    }

    fn reference(&self, value: &str) -> Option<Reference> {
        if value.starts_with("SubResource") {
            return Some(format!("{}::{}", self.path, id(value)).into());
        }
        self.external.get(&id(value)).cloned()
    }
}

fn id(value: &str) -> String {
    items(value).next().map(unquote).unwrap_or_default()
}

/// The names in an `AnimationLibrary` or `SpriteFrames`, as `play` takes them.
pub fn animations(library: &str, resource: &Section) -> Vec<String> {
    let in_library = entries(resource.property("_data").unwrap_or("")).map(|(name, _)| name);
    let in_frames = items(resource.property("animations").unwrap_or("")).flat_map(entries);
    let names = in_library.chain(
        in_frames
            .filter(|(key, _)| key == "name")
            .map(|(_, name)| unquote(name)),
    );
    names
        .map(|name| {
            if library.is_empty() {
                name
            } else {
                format!("{library}/{name}")
            }
        })
        .collect()
}

pub fn is_addon(path: &str) -> bool {
    path.starts_with("res://addons/")
}

/// Whether `path` is in an addon while the request's script, at `own`, is the game's.
pub fn is_foreign(path: &str, own: &str) -> bool {
    is_addon(path) && !is_addon(own)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The full form of a `path` that is written in the file `from`.
pub fn absolute(from: &str, path: &str) -> String {
    if path.contains("://") {
        return path.to_owned();
    }
    let mut parts: Vec<_> = from.trim_start_matches("res://").split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("res://{}", parts.join("/"))
}
