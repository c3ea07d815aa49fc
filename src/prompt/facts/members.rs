//! Lists the members of the chosen scripts that may be shown, each with its worth to this request.

use std::ops::Range;

use super::budget::{FactGroup, FactItem};
use super::member_score::{MemberOwner, Relation};
use super::related::RelatedScript;
use super::relevance::Relevance;
use super::signature::{has_parameters, interface};
use crate::gdscript::{CALLBACKS, Member, MemberKind};
use crate::project::{ProjectView, file_name};
use crate::prompt::section::{FactHeading, ScriptRole, ScriptTitle};

/// From this chance on, a heading gives the script's path, so that the model can read it.
const PATH_SHOWN_CHANCE: f32 = 0.25;
const NAMES_LABEL: &str = "also: ";

/// An autoload's name, and the path of the script that it runs.
struct AutoloadScript<'a> {
    name: &'a str,
    path: String,
}

struct MemberLister<'a> {
    relevance: &'a Relevance<'a>,
    /// The lines of the request's script that the model is shown anyway.
    window: &'a Range<usize>,
}

/// A group for each script, followed by one for each of its inner classes.
pub fn groups<'s>(
    view: &ProjectView,
    relevance: &Relevance,
    window: &Range<usize>,
    scripts: &'s [RelatedScript],
) -> Vec<FactGroup<'s>> {
    let lister = MemberLister { relevance, window };
    let autoloads = autoload_scripts(view);
    let mut groups = Vec::new();
    for related in scripts {
        let outline = &related.script.outline;
        let title = title(related, &autoloads);
        let heading = FactHeading::Script {
            title: title.clone(),
            extends: outline.extends.clone(),
        };
        let mut group = lister.group(heading, &outline.members, related.owner);
        group.is_required = related.owner.relation.is_own_or_inherited();
        groups.push(group);
        groups.extend(lister.inner_class_groups(&outline.members, related.owner, &title, &[]));
    }
    groups
}

fn autoload_scripts(view: &ProjectView) -> Vec<AutoloadScript<'_>> {
    let mut autoloads = Vec::new();
    for autoload in view.configuration.autoloads() {
        if let Some(script) = view.script_behind(autoload.path) {
            autoloads.push(AutoloadScript {
                name: autoload.name,
                path: script.path,
            });
        }
    }
    autoloads
}

fn title(related: &RelatedScript, autoloads: &[AutoloadScript]) -> ScriptTitle {
    let RelatedScript { script, owner } = related;
    let role = match owner.relation {
        Relation::Own => ScriptRole::Own,
        Relation::Inherited => ScriptRole::Inherited,
        Relation::Named | Relation::Reachable => ScriptRole::Other,
    };
    let class_name = script.outline.class_name.clone();
    let autoload = autoloads
        .iter()
        .find(|autoload| autoload.path == script.path)
        .map(|autoload| autoload.name.to_owned());
    let location = if owner.relation != Relation::Reachable || owner.chance >= PATH_SHOWN_CHANCE {
        Some(script.path.clone())
    } else if class_name.is_none() && autoload.is_none() {
        Some(file_name(&script.path).to_owned())
    } else {
        None
    };
    ScriptTitle {
        role,
        class_name,
        autoload,
        location,
    }
}

impl MemberLister<'_> {
    /// A group for each class among `members`, followed by those of its own inner classes.
    fn inner_class_groups<'m>(
        &self,
        members: &'m [Member],
        owner: MemberOwner,
        script: &ScriptTitle,
        outer_classes: &[String],
    ) -> Vec<FactGroup<'m>> {
        let mut groups = Vec::new();
        for class in members {
            if class.kind != MemberKind::Class {
                continue;
            }
            // The members of a class that the window reaches into may be in scope at the marker.
            let owner = if owner.relation == Relation::Own && self.overlaps_window(class) {
                owner
            } else {
                owner.nested()
            };
            let heading = FactHeading::InnerClass {
                signature: class.signature.clone(),
                outer_classes: outer_classes.to_vec(),
                script: script.clone(),
            };
            groups.push(self.group(heading, &class.members, owner));

            let mut names = vec![class.name.clone()];
            names.extend_from_slice(outer_classes);
            groups.extend(self.inner_class_groups(&class.members, owner, script, &names));
        }
        groups
    }

    fn group<'m>(
        &self,
        heading: FactHeading,
        members: &'m [Member],
        owner: MemberOwner,
    ) -> FactGroup<'m> {
        let mut items = Vec::new();
        for (position, member) in members.iter().enumerate() {
            if self.is_listed(member, owner.relation) {
                items.push(self.item(members, position, owner));
            }
        }
        FactGroup::new(heading, NAMES_LABEL, items)
    }

    fn is_listed(&self, member: &Member, relation: Relation) -> bool {
        match relation {
            Relation::Own => !self.is_within_window(member),
            Relation::Inherited => true,
            Relation::Named | Relation::Reachable => self.is_for_other_scripts(member),
        }
    }

    /// False for the engine's callbacks, and for private members that no script uses from outside.
    fn is_for_other_scripts(&self, member: &Member) -> bool {
        let name = member.name.as_str();
        if member.kind == MemberKind::Function && CALLBACKS.contains(&name) {
            // `_init` says what `new` takes.
            return name == "_init" && has_parameters(member);
        }
        !name.starts_with('_') || self.relevance.is_used_after_dot(name)
    }

    fn item<'m>(&self, members: &'m [Member], position: usize, owner: MemberOwner) -> FactItem<'m> {
        let member = &members[position];
        let chance = owner.member_chance(self.relevance, members, position);
        let mut signature_worth = owner.signature_worth(member, chance);
        if member.kind == MemberKind::Enum {
            signature_worth += self.total_chance(&member.members, owner.nested());
        }
        let signature = if owner.relation.is_own_or_inherited() {
            &member.signature
        } else {
            interface(member)
        };
        let is_function = member.kind == MemberKind::Function;
        FactItem {
            name: &member.name,
            suffix: if is_function { "()" } else { "" },
            signature: Some(signature),
            // An enum need not have a name.
            name_worth: if member.name.is_empty() { 0.0 } else { chance },
            signature_worth,
        }
    }

    fn total_chance(&self, members: &[Member], owner: MemberOwner) -> f32 {
        (0..members.len())
            .map(|position| owner.member_chance(self.relevance, members, position))
            .sum()
    }

    fn is_within_window(&self, member: &Member) -> bool {
        self.window.start <= member.lines.start && member.lines.end <= self.window.end
    }

    fn overlaps_window(&self, member: &Member) -> bool {
        member.lines.start < self.window.end && self.window.start < member.lines.end
    }
}
