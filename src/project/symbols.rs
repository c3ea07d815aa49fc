//! The whole of what the project defines, for checking an answer.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;

use super::node::TreeNode;
use super::place::NodeLookup;
use super::view::{ProjectScript, ProjectView};
use crate::gdscript::{Member, Outline, Script, outline};

/// Only suggestions are drawn from the list of node paths, so it need not cover a huge scene.
const MAX_LISTED_NODES: usize = 5_000;
/// Nor need it cover every node that uses the script.
const MAX_LISTED_USERS: usize = 50;

/// The project as one request sees it. It is cheap to clone, and its methods may read files.
#[derive(Clone, Default)]
pub struct Symbols {
    view: Arc<ProjectView>,
}

impl Symbols {
    pub(crate) fn new(view: ProjectView) -> Self {
        Self {
            view: Arc::new(view),
        }
    }

    pub fn has_action(&self, name: &str) -> bool {
        self.view.configuration.has_action(name)
    }

    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.view.configuration.actions()
    }

    /// Whether `get_node(path)` finds a node from any node that uses this script, in its scene or
    /// in one that inherits it. `path` has no `$` or quotes.
    ///
    /// `None` if no scene uses the script, or the path leaves what is known of a scene.
    pub fn has_node(&self, path: &str) -> Option<bool> {
        match self.view.find_node(path) {
            NodeLookup::Found => Some(true),
            NodeLookup::Missing => Some(false),
            NodeLookup::Unknown => None,
        }
    }

    /// The `%Unique` names, and the paths below each node that uses this script, sorted.
    pub fn node_paths(&self) -> Vec<String> {
        let mut paths = BTreeSet::new();
        let mut room = MAX_LISTED_NODES;
        for place in self.view.script_users().take(MAX_LISTED_USERS) {
            for unique in place.unique_nodes() {
                paths.insert(format!("%{}", unique.node().name()));
            }
            let below = paths_below(place.node(), room);
            room -= below.len();
            paths.extend(below);
        }
        paths.into_iter().collect()
    }

    /// Every `class_name` and autoload.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.view.global_names()
    }

    /// The members, inherited ones included, of `self`, a `class_name`, an autoload or a `res://`
    /// script.
    pub fn members_of(&self, name: &str) -> Vec<Member> {
        let mut members = Vec::new();
        for script in self.scripts_of(name) {
            members.extend_from_slice(&script.outline.members);
        }
        members
    }

    /// Whether what `members_of` takes has this member from another script than the request's own.
    pub fn has_member_elsewhere(&self, class: &str, member: &str) -> bool {
        let mut scripts = self.scripts_of(class);
        scripts.retain(|script| script.path != self.view.own.path);
        let mut members = scripts.iter().flat_map(|script| &script.outline.members);
        members.any(|own| own.name == member)
    }

    /// The engine class at the end of the `extends` chain of what `members_of` takes.
    pub fn engine_base_of(&self, name: &str) -> Option<String> {
        let last = self.scripts_of(name).pop()?;
        let base = last.outline.extends.as_deref().unwrap_or("RefCounted");
        Some(base.to_owned())
    }

    /// Whether any script or inner class in the project has a member of this name.
    pub fn declares(&self, name: &str) -> bool {
        for buffer in &self.view.buffers {
            if has_member(&buffer.outline.members, name) {
                return true;
            }
        }
        for (path, indexed) in self.view.saved_scripts() {
            if indexed.vocabulary.may_declare(name)
                && let Some(script) = self.view.script(path)
                && has_member(&script.outline.members, name)
            {
                return true;
            }
        }
        false
    }

    /// Whether another script's buffer declares this member or class otherwise than its file does.
    /// Godot compiles against the file.
    pub fn is_unsaved(&self, name: &str) -> bool {
        for buffer in &self.view.buffers {
            if buffer.path == self.view.own.path {
                continue;
            }
            let unsaved = declarations(&buffer.outline, name);
            if unsaved.is_empty() {
                continue;
            }
            let saved_text = self.view.saved_text(&buffer.path).unwrap_or_default();
            let saved = outline(&Script::new(&saved_text));
            if unsaved != declarations(&saved, name) {
                return true;
            }
        }
        false
    }

    /// The script that `name` stands for, then those that it inherits from.
    fn scripts_of(&self, name: &str) -> Vec<ProjectScript> {
        let path = if name == "self" {
            &self.view.own.path
        } else {
            self.view.global_path(name).unwrap_or(name)
        };
        match self.view.script_behind(path) {
            Some(script) => self.view.with_ancestors(script).collect(),
            None => Vec::new(),
        }
    }
}

impl fmt::Debug for Symbols {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_tuple("Symbols")
            .field(&self.view.own.path)
            .finish()
    }
}

/// The paths of at most `limit` nodes below `top`, the shallowest first.
fn paths_below(top: &TreeNode, limit: usize) -> Vec<String> {
    let mut paths = Vec::new();
    let mut pending = VecDeque::from([(String::new(), top.clone())]);
    while let Some((prefix, node)) = pending.pop_front() {
        let mut names = node.child_names();
        names.truncate(limit - paths.len());
        for child in node.children_named(&names) {
            let path = format!("{prefix}{}", child.name());
            pending.push_back((format!("{path}/"), child));
            paths.push(path);
        }
    }
    paths
}

fn has_member(members: &[Member], name: &str) -> bool {
    members
        .iter()
        .any(|member| member.name == name || has_member(&member.members, name))
}

/// The script's `class_name` if that is `name`, and the signatures of its members of that name.
fn declarations<'a>(outline: &'a Outline, name: &str) -> Vec<&'a str> {
    let mut declarations = Vec::new();
    if let Some(class_name) = &outline.class_name
        && class_name == name
    {
        declarations.push(class_name.as_str());
    }
    add_signatures(&outline.members, name, &mut declarations);
    declarations
}

fn add_signatures<'a>(members: &'a [Member], name: &str, signatures: &mut Vec<&'a str>) {
    for member in members {
        if member.name == name {
            signatures.push(&member.signature);
        }
    }
    for member in members {
        add_signatures(&member.members, name, signatures);
    }
}
