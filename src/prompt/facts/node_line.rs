//! Words one node of a tree.

use std::collections::BTreeSet;

use super::comma_list::join_within;
use crate::project::{ProjectView, TreeNode, file_name};

/// For a node's groups, and again for its animations.
const MAX_LIST_BYTES: usize = 500;
const MAX_BUTTON_CHARACTERS: usize = 30;

/// The node's label, then what its button says, its groups and its animations.
pub fn node_line(view: &ProjectView, node: &TreeNode) -> String {
    let mut line = node_label(view, node);
    // A button is asked for by what it says, which its name often tells already.
    if let Some(text) = node.text()
        && !letters_of(node.name()).contains(&letters_of(text))
    {
        let start: String = text.chars().take(MAX_BUTTON_CHARACTERS).collect();
        line += &format!(" {start:?}");
    }
    line += &bracketed_list("groups", &node.groups());
    let mut animations = node.animations();
    if animations.has_unreadable {
        animations.names.insert("…".to_owned());
    }
    line + &bracketed_list("animations", &animations.names)
}

/// `Name: Type (script)`. The script is given by its `class_name` if it has one.
pub fn node_label(view: &ProjectView, node: &TreeNode) -> String {
    let mut label = node.name().to_owned();
    if let Some(class) = node.class() {
        label += &format!(": {class}");
    }
    if let Some(path) = defining_file(view, node) {
        let class_name = view
            .script(path)
            .and_then(|script| script.outline.class_name.clone());
        label += &format!(" ({})", class_name.as_deref().unwrap_or(file_name(path)));
    }
    label
}

/// The node's script, unless that is the request's own, or else the unreadable scene that it is.
fn defining_file<'n>(view: &ProjectView, node: &'n TreeNode) -> Option<&'n str> {
    if let Some(script) = node.script()
        && script != view.own.path
    {
        return Some(script);
    }
    if node.is_opaque {
        return node.instance();
    }
    None
}

fn letters_of(text: &str) -> String {
    let mut letters = text.to_lowercase();
    letters.retain(char::is_alphanumeric);
    letters
}

/// ` [label: a, b]`, or nothing if there are no names.
fn bracketed_list(label: &str, names: &BTreeSet<String>) -> String {
    if names.is_empty() {
        return String::new();
    }
    let items = names.iter().map(|name| quoted_if_ambiguous(name));
    format!(" [{label}: {}]", join_within(items, MAX_LIST_BYTES))
}

fn quoted_if_ambiguous(name: &str) -> String {
    if name.contains([',', ']', '\n']) {
        format!("{name:?}")
    } else {
        name.to_owned()
    }
}
