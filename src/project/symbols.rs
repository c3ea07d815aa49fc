//! The whole of what the project defines, with no budget, for checking an answer.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;

use super::tree::{Lookup, USERS, users};
use super::view::{Class, ProjectView};
use crate::gdscript::{Member, Outline, Script, outline};

/// Only suggestions are drawn from the list of paths, so it need not cover a huge scene.
const LISTED_PATHS: usize = 5_000;

/// Cheap to clone. Its methods may read files.
#[derive(Clone, Default)]
pub struct Symbols(Arc<ProjectView>);

impl Symbols {
    pub(crate) fn new(sources: ProjectView) -> Self {
        Self(Arc::new(sources))
    }

    pub fn has_action(&self, name: &str) -> bool {
        self.actions().any(|action| action == name)
            || !self.0.settings.is_live && name.starts_with("ui_")
    }

    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.0.settings.actions()
    }

    /// Whether `get_node(path)` finds a node from any node that uses this script, in its scene or in one that
    /// inherits it. `path` has no `$` or quotes.
    ///
    /// `None` if no scene uses the script, or the path leaves what is known of a scene.
    pub fn has_node(&self, path: &str) -> Option<bool> {
        let (mut is_missing, mut is_unknown) = (false, false);
        let (mut users, mut heirs) = (users(&self.0), Vec::new());
        for count in 0.. {
            let Some(place) = users.next().or_else(|| heirs.pop()) else {
                break;
            };
            match place.find(&self.0, path) {
                _ if count == USERS => return None,
                Lookup::Found => return Some(true),
                Lookup::Missing => is_missing = true,
                Lookup::Unknown => is_unknown = true,
            }
            heirs.extend(place.in_heirs(&self.0));
        }
        (is_missing && !is_unknown).then_some(false)
    }

    /// The `%Unique` names, and the paths below each node that uses this script.
    pub fn node_paths(&self) -> Vec<String> {
        let mut paths = BTreeSet::new();
        let mut room = 0..LISTED_PATHS;
        for place in users(&self.0).take(LISTED_PATHS / 100) {
            paths.extend(
                place
                    .unique_nodes(&self.0, None)
                    .iter()
                    .map(|place| format!("%{}", place.node().name())),
            );
            let mut pending = VecDeque::from([(String::new(), place.node().clone())]);
            while let Some((prefix, node)) = pending.pop_front() {
                for child in node.children(&self.0, |_| room.next().is_some()) {
                    let path = format!("{prefix}{}", child.name());
                    pending.push_back((format!("{path}/"), child));
                    paths.insert(path);
                }
            }
        }
        paths.into_iter().collect()
    }

    /// Every `class_name` and autoload.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.0
            .class_names()
            .chain(self.0.settings.autoloads())
            .map(|(name, _)| name)
    }

    /// The members, inherited ones included, of `self`, a `class_name`, an autoload or a `res://` script.
    pub fn members_of(&self, name: &str) -> Vec<Member> {
        self.lineage(name)
            .flat_map(|class| class.outline.members.clone())
            .collect()
    }

    /// Whether any script or inner class in the project has a member of this name.
    pub fn declares(&self, name: &str) -> bool {
        let saved = self
            .0
            .index
            .files
            .iter()
            .filter(|(_, entry)| entry.vocabulary.may_declare(name));
        let mut classes = self
            .0
            .buffers
            .iter()
            .cloned()
            .chain(saved.filter_map(|(path, _)| self.0.class(path)));
        classes.any(|class| !signatures(&class.outline.members, name).is_empty())
    }

    /// Whether another script's buffer declares this member or class otherwise than its file, which Godot compiles against.
    pub fn is_unsaved(&self, name: &str) -> bool {
        let mut others = self
            .0
            .buffers
            .iter()
            .filter(|class| class.path != self.0.own.path);
        others.any(|class| {
            let saved = || {
                outline(&Script::new(
                    &self.0.saved_text(&class.path).unwrap_or_default(),
                ))
            };
            let unsaved = declarations(&class.outline, name);
            !unsaved.is_empty() && unsaved != declarations(&saved(), name)
        })
    }

    /// The engine class at the end of the `extends` chain of what `members_of` takes.
    pub fn engine_base_of(&self, name: &str) -> Option<String> {
        Some(
            self.lineage(name)
                .last()?
                .outline
                .extends
                .clone()
                .unwrap_or_else(|| "RefCounted".to_owned()),
        )
    }

    fn lineage(&self, name: &str) -> impl Iterator<Item = Class> {
        let path = if name == "self" {
            &self.0.own.path
        } else {
            self.0.global(name).unwrap_or(name)
        };
        self.0
            .class_behind(path)
            .into_iter()
            .flat_map(|class| self.0.lineage(class))
    }
}

fn declarations<'a>(outline: &'a Outline, name: &str) -> Vec<&'a str> {
    let class = outline.class_name.as_deref().filter(|class| *class == name);
    class
        .into_iter()
        .chain(signatures(&outline.members, name))
        .collect()
}

fn signatures<'a>(members: &'a [Member], name: &str) -> Vec<&'a str> {
    let own = members
        .iter()
        .filter(|member| member.name == name)
        .map(|member| member.signature.as_str());
    own.chain(
        members
            .iter()
            .flat_map(|member| signatures(&member.members, name)),
    )
    .collect()
}

impl fmt::Debug for Symbols {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_tuple("Symbols")
            .field(&self.0.own.path)
            .finish()
    }
}
