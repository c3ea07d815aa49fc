//! Reads a `.tscn` file, and the resources that its nodes use.

use std::collections::HashMap;

use super::path::absolute_path;
use super::resource::{ResourceSection, entries, items, sections, unquote};
use super::scene::{Reference, Scene, SceneNode};

/// Reads whatever can be read: a damaged file gives a scene with fewer nodes, or none.
pub fn parse_scene(path: &str, text: &str) -> Scene {
    let mut reader = SceneFileReader {
        scene: Scene::new(path.to_owned()),
        external: HashMap::new(),
        internal: HashMap::new(),
        numbers: HashMap::new(),
    };
    for section in sections(text) {
        if section.tag == "node" {
            reader.add_node(&section);
        } else {
            reader.add_resource(section);
        }
    }
    reader.scene
}

/// The `uid://` in a scene file's header.
pub fn scene_uid(text: &str) -> Option<String> {
    sections(text).next()?.attribute("uid")
}

/// The source of the script that is built into a scene file under this id.
pub fn built_in_script(text: &str, id: &str) -> Option<String> {
    let script = sections(text).find(|section| section.attribute("id").as_deref() == Some(id))?;
    script.property("script/source").map(unquote)
}

/// The `animation_names` in a `.tres` file.
pub fn animations_in_file(library: &str, text: &str) -> Option<Vec<String>> {
    let resource = sections(text).find(|section| section.tag == "resource")?;
    Some(animation_names(library, &resource))
}

struct SceneFileReader<'a> {
    scene: Scene,
    /// The resources in other files, by id. A file lists its resources before its nodes.
    external: HashMap<String, Reference>,
    /// The resources that are built into this file, by id.
    internal: HashMap<String, ResourceSection<'a>>,
    /// Each node's number, by its parent's number and its own name.
    numbers: HashMap<(usize, String), usize>,
}

impl<'a> SceneFileReader<'a> {
    fn add_resource(&mut self, section: ResourceSection<'a>) {
        let Some(id) = section.attribute("id") else {
            return;
        };
        if let Some(path) = section.attribute("path") {
            let reference = Reference {
                path: absolute_path(&self.scene.path, &path),
                uid: section.attribute("uid"),
            };
            self.external.insert(id, reference);
        } else {
            self.internal.insert(id, section);
        }
    }

    fn add_node(&mut self, section: &ResourceSection) {
        let node = self.read_node(section);
        if self.scene.nodes().is_empty() {
            self.scene.add(None, node);
        } else if let Some(parent_path) = section.attribute("parent") {
            let parent = self.find_or_add(&parent_path);
            self.add_child(parent, node);
        }
    }

    /// The number of the node at `path`. Nodes on the way that belong to an instanced scene have no
    /// section in this file, and are added with only their names.
    fn find_or_add(&mut self, path: &str) -> usize {
        let mut number = Scene::ROOT;
        for name in path.split('/').filter(|name| *name != ".") {
            if let Some(child) = self.numbers.get(&(number, name.to_owned())) {
                number = *child;
            } else {
                let node = SceneNode {
                    name: name.to_owned(),
                    ..SceneNode::default()
                };
                number = self.add_child(number, node);
            }
        }
        number
    }

    fn add_child(&mut self, parent: usize, node: SceneNode) -> usize {
        let name = node.name.clone();
        let number = self.scene.add(Some(parent), node);
        self.numbers.insert((parent, name), number);
        number
    }

    fn read_node(&self, section: &ResourceSection) -> SceneNode {
        let groups = items(section.raw_attribute("groups").unwrap_or(""));
        let mut node = SceneNode {
            name: section.attribute("name").unwrap_or_default(),
            class: section.attribute("type"),
            script: section
                .property("script")
                .and_then(|value| self.reference(value)),
            instance: self.instance(section),
            is_unique: section.property("unique_name_in_owner") == Some("true"),
            groups: groups.map(unquote).collect(),
            ..SceneNode::default()
        };
        if node.class.as_deref().is_some_and(is_button) {
            node.text = section.property("text").map(unquote);
        }
        self.read_animations(section, &mut node);
        node
    }

    fn instance(&self, section: &ResourceSection) -> Option<Reference> {
        if let Some(value) = section.raw_attribute("instance")
            && let Some(scene) = self.reference(value)
        {
            return Some(scene);
        }
        let placeholder = section.attribute("instance_placeholder")?;
        Some(placeholder.into())
    }

    /// Godot 4.6 writes a property for each library, and earlier versions one dictionary.
    fn read_animations(&self, section: &ResourceSection, node: &mut SceneNode) {
        for entry in entries(section.property("libraries").unwrap_or("")) {
            self.read_library(&unquote(entry.key), entry.value, node);
        }
        for property in &section.properties {
            let key = unquote(property.key);
            if key == "sprite_frames" {
                self.read_library("", property.value, node);
            } else if let Some(library) = key.strip_prefix("libraries/") {
                self.read_library(library, property.value, node);
            }
        }
    }

    fn read_library(&self, library: &str, value: &str, node: &mut SceneNode) {
        if is_built_in(value)
            && let Some(resource) = self.internal.get(&resource_id(value))
        {
            node.animations.extend(animation_names(library, resource));
        } else if let Some(file) = self.reference(value) {
            node.animation_files.push((library.to_owned(), file));
        }
    }

    /// What `ExtResource("id")` or `SubResource("id")` refers to.
    fn reference(&self, value: &str) -> Option<Reference> {
        let id = resource_id(value);
        if is_built_in(value) {
            return Some(format!("{}::{id}", self.scene.path).into());
        }
        self.external.get(&id).cloned()
    }
}

fn is_button(class: &str) -> bool {
    class.ends_with("Button") || class == "CheckBox"
}

fn is_built_in(value: &str) -> bool {
    value.starts_with("SubResource")
}

fn resource_id(value: &str) -> String {
    items(value).next().map(unquote).unwrap_or_default()
}

/// The names in an `AnimationLibrary` or `SpriteFrames`, as `play` takes them.
fn animation_names(library: &str, resource: &ResourceSection) -> Vec<String> {
    let mut names = Vec::new();
    for entry in entries(resource.property("_data").unwrap_or("")) {
        names.push(unquote(entry.key));
    }
    for entry in items(resource.property("animations").unwrap_or("")).flat_map(entries) {
        if unquote(entry.key) == "name" {
            names.push(unquote(entry.value));
        }
    }
    if !library.is_empty() {
        for name in &mut names {
            *name = format!("{library}/{name}");
        }
    }
    names
}
