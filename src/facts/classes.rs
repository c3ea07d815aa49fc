//! Chooses the scripts to describe, and what each of their members is worth to this request.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::budget::{Group, Item, fit};
use super::relevance::Relevance;
use super::scene::absolute;
use super::sources::{Class, Sources};
use super::vocabulary::{Role, names, paths_in};
use crate::gdscript::{Kind, Member};

const RELATED_CLASSES: usize = 40;
const LEAST_WEIGHT: f32 = 0.02;
const AUTOLOAD_WEIGHT: f32 = 0.03;
const PRELOADED_WEIGHT: f32 = 0.25;
/// That code which uses a name goes on to use a member of its type.
const ONWARD_CHANCE: f32 = 0.7;
/// For a listed name with nothing to speak for it.
const LISTED_CHANCE: f32 = 0.002;

pub struct Classes {
    /// The script's outline and what it inherits.
    pub own: String,
    pub others: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Own,
    Inherited,
    /// The prompt or the code in the window names it.
    Named,
    Reachable,
}

/// A script and the chance that the answer touches it.
struct Chosen {
    class: Class,
    relation: Relation,
    weight: f32,
}

pub fn describe(
    sources: &Sources,
    relevance: &Relevance,
    window: &Range<usize>,
    on_nodes: &[(String, f32)],
    attached: &[String],
    bytes: usize,
) -> Classes {
    let chosen = choose(sources, relevance, on_nodes, attached);
    let mut groups = Vec::new();
    let mut own_groups = 0;
    for Chosen { class, relation, weight } in chosen.iter().filter(|chosen| !attached.contains(&chosen.class.path)) {
        let worth = Worth { relevance, relation: *relation, window };
        worth.add_groups(heading(sources, class, *relation), &class.outline.members, *weight, &mut groups);
        if relation.is_inside() {
            own_groups = groups.len();
        }
    }

    let described: HashSet<_> = groups.iter().flat_map(|group| &group.items).map(|item| item.name).collect();
    let is_foreign = |name: &&str| relevance.is_declared(name) && !described.contains(name);
    let foreign: Vec<_> = relevance.after_dots.iter().copied().filter(is_foreign).collect();
    let mut class_names: Vec<_> = sources.class_names().map(|(name, _)| name).collect();
    class_names.retain(|name| Some(*name) != sources.own.outline.class_name.as_deref());
    class_names.sort_unstable();
    let lists = [
        ("## Input actions, besides the built-in ui_*", sources.settings.unlisted_actions(), Role::Bare),
        ("## Global classes", class_names, Role::Bare),
        ("## Names that this script uses after a dot", foreign, Role::AfterDot),
    ];
    for (heading, names, role) in lists {
        let worth = |name| ONWARD_CHANCE * relevance.chance(name, role) + LISTED_CHANCE;
        let item = |name| Item { name, suffix: "", signature: None, name_worth: worth(name), signature_worth: 0.0 };
        let items = names.into_iter().map(item).collect();
        groups.push(Group { heading: heading.to_owned(), label: "", is_required: false, items });
    }
    let texts = fit(groups, bytes);
    Classes { own: texts[..own_groups].concat(), others: texts[own_groups..].concat() }
}

/// The script and its ancestors, then a best-first walk from the types that it names to the types that those name.
fn choose(sources: &Sources, relevance: &Relevance, on_nodes: &[(String, f32)], attached: &[String]) -> Vec<Chosen> {
    let mut frontier = Frontier { sources, relevance, weights: BTreeMap::new() };
    let classes = sources.class_names().map(|class| (class, 0.0));
    for ((name, path), prior) in classes.chain(sources.settings.autoloads().map(|autoload| (autoload, AUTOLOAD_WEIGHT)))
    {
        let relation = if relevance.is_near(name) { Relation::Named } else { Relation::Reachable };
        frontier.offer(path, relation, prior + relevance.chance(name, Role::Bare));
    }
    let by_path = relevance.paths.iter().map(|path| (absolute(&sources.own.path, path), PRELOADED_WEIGHT));
    for (path, weight) in by_path.chain(on_nodes.iter().cloned()) {
        frontier.offer(&path, Relation::Reachable, weight);
    }
    relevance.similar.iter().for_each(|(path, weight)| frontier.offer(path, Relation::Reachable, *weight));
    attached.iter().for_each(|path| frontier.offer(path, Relation::Named, 1.0));

    let mut chosen: Vec<Chosen> = Vec::new();
    let mut next = Some(Chosen { class: sources.own.clone(), relation: Relation::Own, weight: 1.0 });
    while let Some(Chosen { class, relation, weight }) = next {
        for (generation, class) in sources.lineage(class).enumerate() {
            if chosen.iter().any(|earlier| earlier.class.path == class.path) {
                break;
            }
            let relation = if relation == Relation::Own && generation > 0 { Relation::Inherited } else { relation };
            frontier.offer_types(&class, &class.outline.members, relation, weight);
            chosen.push(Chosen { class, relation, weight });
        }
        next = if chosen.len() < RELATED_CLASSES { frontier.take_best() } else { None };
    }
    chosen
}

struct Frontier<'a> {
    sources: &'a Sources,
    relevance: &'a Relevance<'a>,
    /// By path. Ordered, so that ties fall the same way every time.
    weights: BTreeMap<String, (Relation, f32)>,
}

impl Frontier<'_> {
    fn offer(&mut self, path: &str, relation: Relation, weight: f32) {
        if weight >= LEAST_WEIGHT {
            let known = self.weights.entry(self.sources.path(path).to_owned()).or_insert((relation, 0.0));
            *known = (
                if relation == Relation::Named { relation } else { known.0 },
                known.1 + (1.0 - known.1) * weight.min(1.0),
            );
        }
    }

    fn offer_types(&mut self, class: &Class, members: &[Member], owner: Relation, weight: f32) {
        for member in members {
            let weight = ONWARD_CHANCE * owner.chance(self.relevance, member, members.len(), weight);
            if weight < LEAST_WEIGHT {
                continue;
            }
            // Code that uses a variable of the script refers to its type as surely as if it named it.
            let is_named = owner.is_inside() && self.relevance.is_near(&member.name);
            let relation = if is_named { Relation::Named } else { Relation::Reachable };
            let types = names(&member.signature).filter(|(name, _)| name.starts_with(char::is_uppercase));
            for path in types.filter_map(|(name, _)| self.sources.global(name)) {
                self.offer(path, relation, weight);
            }
            paths_in(&member.signature).for_each(|path| self.offer(&absolute(&class.path, path), relation, weight));
            self.offer_types(class, &member.members, owner, weight);
        }
    }

    fn take_best(&mut self) -> Option<Chosen> {
        loop {
            let best = self.weights.iter().max_by(|a, b| a.1.1.total_cmp(&b.1.1))?.0.clone();
            let (relation, weight) = self.weights.remove(&best)?;
            if let Some(class) = self.sources.class_behind(&best) {
                return Some(Chosen { class, relation, weight });
            }
        }
    }
}

struct Worth<'a> {
    relevance: &'a Relevance<'a>,
    relation: Relation,
    window: &'a Range<usize>,
}

impl Worth<'_> {
    /// One group for the members, and one for each inner class.
    fn add_groups<'m>(&self, heading: String, members: &'m [Member], weight: f32, groups: &mut Vec<Group<'m>>) {
        let is_visible = |member: &&Member| match self.relation {
            Relation::Own => member.lines.start < self.window.start || member.lines.end > self.window.end,
            Relation::Inherited => true,
            _ => {
                !member.name.starts_with('_')
                    || member.name == "_init"
                    || self.relevance.is_used_after_dot(&member.name)
            }
        };
        let items = members.iter().filter(is_visible).map(|member| self.item(member, members.len(), weight)).collect();
        let is_required = self.relation.is_inside() && heading.starts_with("## ");
        let owner = heading.trim_start_matches(['#', ' ']).split(" extends ").next().unwrap_or_default().to_owned();
        groups.push(Group { heading, label: "also: ", is_required, items });
        for class in members.iter().filter(|member| member.kind == Kind::Class) {
            let weight = weight * (self.relation.chance(self.relevance, class, members.len(), 1.0) * 2.0).min(1.0);
            self.add_groups(format!("### {}, inside {owner}", class.signature), &class.members, weight, groups);
        }
    }

    fn item<'m>(&self, member: &'m Member, siblings: usize, weight: f32) -> Item<'m> {
        let chance = self.relation.chance(self.relevance, member, siblings, weight);
        let signature_share = match self.relation {
            // An enum's name is of no use without its values.
            _ if member.kind == Kind::Enum => 2.0,
            Relation::Own | Relation::Inherited => 0.3,
            Relation::Named => 0.5,
            Relation::Reachable => 0.15,
        };
        Item {
            name: &member.name,
            suffix: if member.kind == Kind::Function { "()" } else { "" },
            signature: Some(&member.signature),
            name_worth: if member.name.is_empty() { 0.0 } else { chance },
            signature_worth: chance * signature_share,
        }
    }
}

impl Relation {
    fn is_inside(self) -> bool {
        matches!(self, Self::Own | Self::Inherited)
    }

    /// The chance that the answer uses a member of a class that it touches with the chance `weight`.
    fn chance(self, relevance: &Relevance, member: &Member, siblings: usize, weight: f32) -> f32 {
        let values = member.members.iter().filter(|_| member.kind == Kind::Enum);
        let role = if self.is_inside() { Role::Bare } else { Role::AfterDot };
        let evidence = values.chain([member]).map(|member| relevance.chance(&member.name, role)).fold(0.0, f32::max);
        // With nothing to speak for it, a member of a small class is likelier than one of a large class.
        let prior = 0.5 / (siblings as f32 + 10.0);
        match self {
            Self::Own => weight * (evidence + (prior * 20.0).min(0.1)),
            Self::Inherited => weight * (evidence + prior * 5.0),
            // Evidence for a member is evidence for its class too, so the weight counts for less than in full.
            Self::Named | Self::Reachable => weight.powf(0.2) * evidence + weight.powf(0.7) * prior,
        }
    }
}

fn heading(sources: &Sources, class: &Class, relation: Relation) -> String {
    let is_behind = |path: &str| sources.class_behind(path).is_some_and(|behind| behind.path == class.path);
    let autoload = sources.settings.autoloads().find(|(_, path)| is_behind(path)).map(|(name, _)| name);
    let names = [
        class.outline.class_name.as_ref().map(|name| format!("class {name}")),
        autoload.map(|name| format!("autoload {name}")),
    ];
    let mut names: Vec<_> = names.into_iter().flatten().collect();
    if relation != Relation::Reachable {
        names.push(class.path.clone());
    } else if names.is_empty() {
        names.extend(class.path.rsplit('/').next().map(str::to_owned));
    }
    let role = match relation {
        Relation::Own => "This script: ",
        Relation::Inherited => "Inherited: ",
        Relation::Named | Relation::Reachable => "",
    };
    let extends = class.outline.extends.as_ref().map(|base| format!(" extends {base}")).unwrap_or_default();
    format!("## {role}{}{extends}", names.join(", "))
}
