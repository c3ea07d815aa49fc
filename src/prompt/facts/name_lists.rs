//! The lists of bare names that compete with members for the budget.

use std::collections::HashSet;

use super::budget::{FactGroup, FactItem};
use super::configuration::has_too_many_actions;
use super::relevance::Relevance;
use crate::project::{NameRole, ProjectView, Slot};
use crate::prompt::section::FactHeading;

/// What a listed name is worth, as a share of its chance.
const LISTED_SHARE: f32 = 0.7;
/// The chance of a listed name that nothing speaks for.
const LISTED_CHANCE: f32 = 0.002;
/// The same for a group.
const GROUP_CHANCE: f32 = 0.02;
/// The chance that the answer uses any of the global classes that nothing speaks for.
const UNFORESEEN_CLASS_CHANCE: f32 = 0.04;

const INPUT_CLASSES: [&str; 3] = ["Input", "InputEvent", "InputMap"];
/// How many unforeseen input actions any answer is expected to use. Each action and input class
/// that the script has adds as much again.
const BASE_ACTION_USES: f32 = 0.04;
/// Added if an input class is in the prompt or near the marker.
const NEAR_INPUT_ACTION_USES: f32 = 0.6;

struct NameList<'a> {
    heading: FactHeading,
    names: Vec<&'a str>,
    /// How code would use the names.
    role: NameRole,
    /// What a name is worth if nothing speaks for it.
    base_worth: f32,
}

/// A group for each list. `members` are the groups of the scripts that may be described.
pub fn groups<'a>(
    view: &'a ProjectView,
    relevance: &Relevance<'a>,
    members: &[FactGroup],
) -> Vec<FactGroup<'a>> {
    let mut lists = Vec::new();
    if has_too_many_actions(&view.configuration) {
        lists.push(input_actions(view, relevance));
    }
    lists.push(node_groups(view));
    lists.push(global_classes(view));
    lists.push(names_after_dots(view, relevance, members));
    lists
        .into_iter()
        .map(|list| list.into_group(relevance))
        .collect()
}

fn input_actions<'a>(view: &'a ProjectView, relevance: &Relevance) -> NameList<'a> {
    let names: Vec<&str> = view.configuration.own_actions().collect();
    NameList {
        heading: FactHeading::InputActions,
        base_worth: expected_action_uses(relevance, &names) / names.len() as f32,
        names,
        role: NameRole::Bare,
    }
}

/// How many input actions the answer is expected to use, besides those that something speaks for.
fn expected_action_uses(relevance: &Relevance, actions: &[&str]) -> f32 {
    let in_script = INPUT_CLASSES
        .iter()
        .chain(actions)
        .filter(|name| relevance.occurs(name, NameRole::Bare))
        .count();
    let mut uses = BASE_ACTION_USES + BASE_ACTION_USES * in_script as f32;
    if INPUT_CLASSES.iter().any(|name| relevance.is_near(name)) {
        uses += NEAR_INPUT_ACTION_USES;
    }
    uses.min(1.0)
}

fn node_groups(view: &ProjectView) -> NameList<'_> {
    NameList {
        heading: FactHeading::Groups,
        names: view.groups().into_iter().collect(),
        role: NameRole::Bare,
        base_worth: GROUP_CHANCE,
    }
}

fn global_classes(view: &ProjectView) -> NameList<'_> {
    let own_name = view.own.outline.class_name.as_deref();
    let mut names: Vec<&str> = view.class_names().map(|class| class.name).collect();
    names.retain(|name| Some(*name) != own_name);
    names.sort_unstable();
    NameList {
        heading: FactHeading::GlobalClasses,
        base_worth: LISTED_CHANCE.min(UNFORESEEN_CLASS_CHANCE / names.len() as f32),
        names,
        role: NameRole::Bare,
    }
}

/// The names that the script uses after a dot and that the project declares, but not in `members`.
fn names_after_dots<'a>(
    view: &ProjectView,
    relevance: &Relevance<'a>,
    members: &[FactGroup],
) -> NameList<'a> {
    let items = members.iter().flat_map(|group| &group.items);
    let described: HashSet<&str> = items.map(|item| item.name).collect();
    let mut names = Vec::new();
    for name in relevance.names_after_dots() {
        let is_declared = view.scripts_with(Slot::new(name, NameRole::Declared)) > 0;
        if is_declared && !described.contains(name) {
            names.push(*name);
        }
    }
    NameList {
        heading: FactHeading::NamesAfterDots,
        names,
        role: NameRole::AfterDot,
        base_worth: LISTED_CHANCE,
    }
}

impl<'a> NameList<'a> {
    fn into_group(self, relevance: &Relevance) -> FactGroup<'a> {
        let mut items = Vec::new();
        for name in self.names {
            items.push(FactItem {
                name,
                suffix: "",
                signature: None,
                name_worth: LISTED_SHARE * relevance.chance(name, self.role) + self.base_worth,
                signature_worth: 0.0,
            });
        }
        FactGroup::new(self.heading, "", items)
    }
}
