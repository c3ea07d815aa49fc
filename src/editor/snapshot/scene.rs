//! Reads the nodes of an open scene that saving would write. The insides of an instanced scene come
//! from that scene's own file.

use std::sync::Arc;

use godex::project::{EditorSnapshot, Scene, SceneNode};
use godot::classes::{AnimatedSprite2D, AnimatedSprite3D, AnimationMixer, Button};
use godot::prelude::*;

use super::Reading;
use crate::tab::script_path;

pub struct SceneReader {
    root: Gd<Node>,
    scene: Scene,
    /// The nodes from the root down to the one being read.
    parents: Vec<ParentNode>,
}

struct ParentNode {
    /// Its number in the scene.
    number: usize,
    /// Listed at once, because the user may remove one between frames, which shifts the rest.
    children: AnyArray,
    next_child: usize,
}

impl SceneReader {
    pub fn new(root: Gd<Node>) -> Self {
        let mut scene = Scene::new(root.get_scene_file_path().to_string());
        let number = scene.add(None, describe(&root));
        Self {
            parents: vec![ParentNode::new(number, &root)],
            root,
            scene,
        }
    }

    /// Reads one node.
    pub(super) fn read_next(&mut self, snapshot: &mut EditorSnapshot) -> Reading {
        if !self.root.is_instance_valid() {
            return Reading::Done;
        }
        let Some(parent) = self.parents.last_mut() else {
            snapshot
                .scenes
                .push(Arc::new(std::mem::take(&mut self.scene)));
            return Reading::Done;
        };
        let Some(child) = parent.children.get(parent.next_child) else {
            self.parents.pop();
            return Reading::GoesOn;
        };
        parent.next_child += 1;
        let parent_number = parent.number;
        if let Ok(child) = child.try_to::<Gd<Node>>() {
            self.add(parent_number, &child);
        }
        Reading::GoesOn
    }

    fn add(&mut self, parent: usize, child: &Gd<Node>) {
        let Some(owner) = child.get_owner() else {
            return;
        };
        let mut node = describe(child);
        if owner == self.root {
            let file = child.get_scene_file_path();
            if !file.is_empty() {
                node.instance = Some(file.to_string().into());
            }
        } else if self.root.is_ancestor_of(&owner) && self.root.is_editable_instance(&owner) {
            // A unique name inside an instance belongs to the instance.
            node.is_unique = false;
        } else {
            return;
        }
        let number = self.scene.add(Some(parent), node);
        self.parents.push(ParentNode::new(number, child));
    }
}

impl ParentNode {
    fn new(number: usize, node: &Gd<Node>) -> Self {
        Self {
            number,
            children: node.get_children().upcast_any_array(),
            next_child: 0,
        }
    }
}

fn describe(node: &Gd<Node>) -> SceneNode {
    let mut groups: Vec<String> = node.get_groups().iter_shared().map(String::from).collect();
    // The engine's own groups start with an underscore.
    groups.retain(|group| !group.starts_with('_'));
    let button = node.clone().try_cast::<Button>().ok();
    let animations = animation_names(node).unwrap_or_default();
    SceneNode {
        name: node.get_name().to_string(),
        class: Some(node.get_class().to_string()),
        script: node.get_script().map(|script| script_path(&script).into()),
        is_unique: node.is_unique_name_in_owner(),
        text: button.map(|button| button.get_text().to_string()),
        groups,
        animations: animations
            .as_slice()
            .iter()
            .map(GString::to_string)
            .collect(),
        ..SceneNode::default()
    }
}

fn animation_names(node: &Gd<Node>) -> Option<PackedStringArray> {
    let frames = match_class! { node.clone(),
        mixer @ AnimationMixer => return Some(mixer.get_animation_list()),
        sprite @ AnimatedSprite2D => sprite.get_sprite_frames(),
        sprite @ AnimatedSprite3D => sprite.get_sprite_frames(),
        _ => None,
    };
    Some(frames?.get_animation_names())
}
