//! Chooses the scripts to describe, and what each of their members is worth to this request.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::budget::{Group, Item, fit};
use super::odds::{Owner, Relation};
use super::relevance::Relevance;
use crate::gdscript::{CALLBACKS, Member, MemberKind};
use crate::project::scene::{absolute, file_name, folder};
use crate::project::view::{Class, ProjectView};
use crate::project::vocabulary::{Role, names, paths_in};

const RELATED_CLASSES: usize = 64;
const LEAST_WEIGHT: f32 = 0.004;
const AUTOLOAD_WEIGHT: f32 = 0.1;
const IN_WORDS_WEIGHT: f32 = 0.2;
/// From this weight a heading gives the script's path, so that the model can read it.
const LOCATED_WEIGHT: f32 = 0.25;
const PRELOADED_WEIGHT: f32 = 0.25;
/// The weight of a type, for each unit of chance of a member that has it. One member often leads to several uses.
const ONWARD_WEIGHT: f32 = 1.4;
/// What a listed name is worth, for each unit of its chance.
const LISTED_SHARE: f32 = 0.7;
/// For a listed name with nothing to speak for it.
const LISTED_CHANCE: f32 = 0.002;
const GROUP_CHANCE: f32 = 0.02;
/// That the answer uses any of the global classes that nothing speaks for.
const UNFORESEEN_CLASS_CHANCE: f32 = 0.04;

pub struct EditorClient {
    /// The script's outline and what it inherits.
    pub own: String,
    pub others: String,
}

struct Chosen {
    class: Class,
    owner: Owner,
}

pub fn describe(
    sources: &ProjectView,
    relevance: &Relevance,
    window: &Range<usize>,
    on_nodes: &[(String, f32)],
    attached: &[String],
    bytes: usize,
) -> EditorClient {
    let chosen = choose(sources, relevance, on_nodes, attached);
    let mut groups = Vec::new();
    let mut own_groups = 0;
    let worth = Worth { relevance, window };
    for Chosen { class, owner } in chosen
        .iter()
        .filter(|chosen| !attached.contains(&chosen.class.path))
    {
        worth.add_groups(
            heading(sources, class, *owner),
            &class.outline.members,
            *owner,
            &mut groups,
        );
        if owner.relation.is_inside() {
            own_groups = groups.len();
        }
    }

    let described: HashSet<_> = groups
        .iter()
        .flat_map(|group| &group.items)
        .map(|item| item.name)
        .collect();
    let is_foreign = |name: &&str| relevance.is_declared(name) && !described.contains(name);
    let foreign: Vec<_> = relevance
        .after_dots
        .iter()
        .copied()
        .filter(is_foreign)
        .collect();
    let mut class_names: Vec<_> = sources.class_names().map(|(name, _)| name).collect();
    class_names.retain(|name| Some(*name) != sources.own.outline.class_name.as_deref());
    class_names.sort_unstable();
    let actions = sources.settings.unlisted_actions();
    let action_chance = expected_actions(relevance, &actions) / actions.len() as f32;
    let class_chance = LISTED_CHANCE.min(UNFORESEEN_CLASS_CHANCE / class_names.len() as f32);
    let lists = [
        (
            "## Input actions, besides the built-in ui_*",
            actions,
            Role::Bare,
            action_chance,
        ),
        (
            "## Groups that scripts add nodes to",
            sources.groups().into_iter().collect(),
            Role::Bare,
            GROUP_CHANCE,
        ),
        ("## Global classes", class_names, Role::Bare, class_chance),
        (
            "## Names that this script uses after a dot",
            foreign,
            Role::AfterDot,
            LISTED_CHANCE,
        ),
    ];
    for (heading, names, role, prior) in lists {
        let worth = |name| LISTED_SHARE * relevance.chance(name, role) + prior;
        let item = |name| Item {
            name,
            suffix: "",
            signature: None,
            name_worth: worth(name),
            signature_worth: 0.0,
        };
        let items = names.into_iter().map(item).collect();
        groups.push(Group {
            heading: heading.to_owned(),
            label: "",
            is_required: false,
            items,
        });
    }
    let texts = fit(groups, bytes);
    EditorClient {
        own: texts[..own_groups].concat(),
        others: texts[own_groups..].concat(),
    }
}

/// How many input actions the answer is expected to use, besides those that something speaks for.
fn expected_actions(relevance: &Relevance, actions: &[&str]) -> f32 {
    let input = ["Input", "InputEvent", "InputMap"];
    let used = input
        .iter()
        .chain(actions)
        .filter(|name| relevance.is_in_script(name))
        .count();
    let near = if input.iter().any(|name| relevance.is_near(name)) {
        0.6
    } else {
        0.0
    };
    (0.04 + 0.04 * used as f32 + near).min(1.0)
}

/// The script and its ancestors, then a best-first walk from the types that it names to the types that those name.
fn choose(
    sources: &ProjectView,
    relevance: &Relevance,
    on_nodes: &[(String, f32)],
    attached: &[String],
) -> Vec<Chosen> {
    let mut frontier = Frontier {
        sources,
        relevance,
        weights: BTreeMap::new(),
    };
    let classes = sources.class_names().map(|class| (class, 0.0));
    for ((name, path), prior) in classes.chain(
        sources
            .settings
            .autoloads()
            .map(|autoload| (autoload, AUTOLOAD_WEIGHT)),
    ) {
        // "The inventory" names `Inventory` too.
        let in_words = if relevance.is_topic(name) {
            IN_WORDS_WEIGHT
        } else {
            0.0
        };
        let relation = if in_words > 0.0 || relevance.is_near(name) {
            Relation::Named
        } else {
            Relation::Reachable
        };
        frontier.offer(
            path,
            relation,
            prior + in_words + relevance.chance(name, Role::Bare),
        );
    }
    let by_path = relevance
        .paths
        .iter()
        .map(|path| (absolute(&sources.own.path, path), PRELOADED_WEIGHT));
    for (path, weight) in by_path.chain(on_nodes.iter().cloned()) {
        frontier.offer(&path, Relation::Reachable, weight);
    }
    relevance
        .similar
        .iter()
        .for_each(|(path, weight)| frontier.offer(path, Relation::Reachable, *weight));
    attached
        .iter()
        .for_each(|path| frontier.offer(path, Relation::Named, 1.0));

    let mut chosen: Vec<Chosen> = Vec::new();
    let mut next = Some((sources.own.clone(), Relation::Own, 1.0));
    while let Some((class, relation, weight)) = next {
        for (generation, class) in sources.lineage(class).enumerate() {
            if chosen
                .iter()
                .any(|earlier| earlier.class.path == class.path)
            {
                break;
            }
            let relation = if relation == Relation::Own && generation > 0 {
                Relation::Inherited
            } else {
                relation
            };
            let file = file_name(&class.path).trim_end_matches(".gd");
            let owner = Owner {
                relation,
                weight,
                is_in_same_folder: folder(&class.path) == folder(&sources.own.path),
                overlap: relevance.overlap(class.outline.class_name.as_deref().unwrap_or(file)),
                is_nested: false,
            };
            frontier.offer_types(&class, &class.outline.members, owner);
            chosen.push(Chosen { class, owner });
        }
        next = if chosen.len() < RELATED_CLASSES {
            frontier.take_best()
        } else {
            None
        };
    }
    chosen
}

struct Frontier<'a> {
    sources: &'a ProjectView,
    relevance: &'a Relevance<'a>,
    /// By path. Ordered, so that ties fall the same way every time.
    weights: BTreeMap<String, (Relation, f32)>,
}

impl Frontier<'_> {
    fn offer(&mut self, path: &str, relation: Relation, weight: f32) {
        if weight >= LEAST_WEIGHT {
            let known = self
                .weights
                .entry(self.sources.path(path).to_owned())
                .or_insert((relation, 0.0));
            *known = (
                if relation == Relation::Named {
                    relation
                } else {
                    known.0
                },
                known.1 + (1.0 - known.1) * weight.min(1.0),
            );
        }
    }

    fn offer_types(&mut self, class: &Class, members: &[Member], owner: Owner) {
        for (position, member) in members.iter().enumerate() {
            let weight = ONWARD_WEIGHT * owner.chance(self.relevance, members, position);
            if weight < LEAST_WEIGHT {
                continue;
            }
            // Code that uses a variable of the script refers to its type as surely as if it named it.
            let is_named = owner.relation.is_inside() && self.relevance.is_near(&member.name);
            let relation = if is_named {
                Relation::Named
            } else {
                Relation::Reachable
            };
            let types =
                names(&member.signature).filter(|(name, _)| name.starts_with(char::is_uppercase));
            for path in types.filter_map(|(name, _)| self.sources.global(name)) {
                self.offer(path, relation, weight);
            }
            paths_in(&member.signature)
                .for_each(|path| self.offer(&absolute(&class.path, path), relation, weight));
            self.offer_types(class, &member.members, owner.nested());
        }
    }

    fn take_best(&mut self) -> Option<(Class, Relation, f32)> {
        loop {
            let best = self
                .weights
                .iter()
                .max_by(|a, b| a.1.1.total_cmp(&b.1.1))?
                .0
                .clone();
            let (relation, weight) = self.weights.remove(&best)?;
            if let Some(class) = self.sources.class_behind(&best) {
                return Some((class, relation, weight));
            }
        }
    }
}

struct Worth<'a> {
    relevance: &'a Relevance<'a>,
    window: &'a Range<usize>,
}

impl Worth<'_> {
    /// One group for the members, and one for each inner class.
    fn add_groups<'m>(
        &self,
        heading: String,
        members: &'m [Member],
        owner: Owner,
        groups: &mut Vec<Group<'m>>,
    ) {
        let is_visible = |position: &usize| {
            let Member {
                name,
                lines,
                signature,
                ..
            } = &members[*position];
            match owner.relation {
                Relation::Own => lines.start < self.window.start || lines.end > self.window.end,
                Relation::Inherited => true,
                _ if name == "_init" => !signature.contains("_init()"),
                _ if CALLBACKS.contains(&name.as_str()) => false,
                _ => !name.starts_with('_') || self.relevance.is_used_after_dot(name),
            }
        };
        let items = (0..members.len())
            .filter(is_visible)
            .map(|position| self.item(members, position, owner))
            .collect();
        let is_required = owner.relation.is_inside() && heading.starts_with("## ");
        let outer = heading
            .trim_start_matches(['#', ' '])
            .split(" extends ")
            .next()
            .unwrap_or_default()
            .to_owned();
        groups.push(Group {
            heading,
            label: "also: ",
            is_required,
            items,
        });
        for class in members
            .iter()
            .filter(|member| member.kind == MemberKind::Class)
        {
            let is_in_window =
                class.lines.start < self.window.end && self.window.start < class.lines.end;
            let owner = if owner.relation == Relation::Own && is_in_window {
                owner
            } else {
                owner.nested()
            };
            self.add_groups(
                format!("### {}, inside {outer}", class.signature),
                &class.members,
                owner,
                groups,
            );
        }
    }

    fn item<'m>(&self, members: &'m [Member], position: usize, owner: Owner) -> Item<'m> {
        let member = &members[position];
        let chance = owner.chance(self.relevance, members, position);
        let values = (0..member.members.len()).filter(|_| member.kind == MemberKind::Enum);
        let values: f32 = values
            .map(|value| {
                owner
                    .nested()
                    .chance(self.relevance, &member.members, value)
            })
            .sum();
        Item {
            name: &member.name,
            suffix: if member.kind == MemberKind::Function {
                "()"
            } else {
                ""
            },
            signature: Some(if owner.relation.is_inside() {
                &member.signature
            } else {
                interface(member)
            }),
            name_worth: if member.name.is_empty() { 0.0 } else { chance },
            signature_worth: owner.signature_worth(member, chance) + values,
        }
    }
}

/// What another script needs of a declaration: for a variable, neither its annotations nor, if typed, its first value.
fn interface(member: &Member) -> &str {
    let is_variable = matches!(
        member.kind,
        MemberKind::ExportVariable | MemberKind::Variable | MemberKind::OnreadyVariable
    );
    let start = member
        .signature
        .find(&format!("var {}", member.name))
        .filter(|_| is_variable);
    let Some(declaration) = start.map(|start| &member.signature[start..]) else {
        return &member.signature;
    };
    let is_typed = |head: &&str| {
        head.split_once(':')
            .is_some_and(|(_, kind)| !kind.trim().is_empty())
    };
    declaration
        .split('=')
        .next()
        .filter(is_typed)
        .map_or(declaration, str::trim_end)
}

fn heading(
    sources: &ProjectView,
    class: &Class,
    Owner {
        relation, weight, ..
    }: Owner,
) -> String {
    let is_behind = |path: &str| {
        sources
            .class_behind(path)
            .is_some_and(|behind| behind.path == class.path)
    };
    let autoload = sources
        .settings
        .autoloads()
        .find(|(_, path)| is_behind(path))
        .map(|(name, _)| name);
    let names = [
        class
            .outline
            .class_name
            .as_ref()
            .map(|name| format!("class {name}")),
        autoload.map(|name| format!("autoload {name}")),
    ];
    let mut names: Vec<_> = names.into_iter().flatten().collect();
    if relation != Relation::Reachable || weight >= LOCATED_WEIGHT {
        names.push(class.path.clone());
    } else if names.is_empty() {
        names.push(file_name(&class.path).to_owned());
    }
    let role = match relation {
        Relation::Own => "This script: ",
        Relation::Inherited => "Inherited: ",
        Relation::Named | Relation::Reachable => "",
    };
    let extends = class
        .outline
        .extends
        .as_ref()
        .map(|base| format!(" extends {base}"))
        .unwrap_or_default();
    format!("## {role}{}{extends}", names.join(", "))
}
