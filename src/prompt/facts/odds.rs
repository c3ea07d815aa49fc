//! The chance that the answer uses a member of a script, and what the member's signature adds to its name.
//!
//! The weights for other scripts' members are rounded from a logistic regression on godot-open-rpg and its addon.

use super::relevance::{NAMED_CHANCE, Relevance};
use crate::gdscript::{Member, MemberKind};
use crate::project::vocabulary::Role;

const NAME_ALONE_SHARE: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Own,
    Inherited,
    /// The prompt or the code in the window names it.
    Named,
    Reachable,
}

/// A script, an inner class or an enum, as the request sees it.
#[derive(Clone, Copy)]
pub struct Owner {
    pub relation: Relation,
    /// The chance that the answer touches the script.
    pub weight: f32,
    pub is_in_same_folder: bool,
    /// The share of the words of the script's name that the request is about.
    pub overlap: f32,
    pub is_nested: bool,
}

impl Relation {
    pub fn is_inside(self) -> bool {
        matches!(self, Self::Own | Self::Inherited)
    }
}

impl Owner {
    pub fn nested(self) -> Self {
        Self {
            is_nested: true,
            ..self
        }
    }

    pub fn chance(self, relevance: &Relevance, members: &[Member], position: usize) -> f32 {
        let name = &members[position].name;
        if self.relation.is_inside() && !self.is_nested {
            // With nothing to speak for it, a member of a small class is likelier than one of a large class.
            let prior = if self.relation == Relation::Own {
                10.0
            } else {
                2.5
            } / (members.len() as f32 + 10.0);
            return relevance.chance(name, Role::Bare) + prior.min(0.1);
        }
        let evidence = relevance.evidence(name);
        if evidence.is_named {
            return NAMED_CHANCE * self.weight.powf(0.2);
        }
        let neighbours = [position.wrapping_sub(1), position + 1]
            .into_iter()
            .filter_map(|next| members.get(next));
        let used_neighbours = neighbours
            .filter(|member| relevance.is_after_dot(&member.name))
            .count();
        let terms = [
            (-3.2, 1.0),
            (1.0, self.weight.ln()),
            (0.75, f32::from(self.relation != Relation::Reachable)),
            (-0.35, (members.len() as f32).ln()),
            (0.25, used_neighbours as f32),
            (-0.9, f32::from(self.is_nested)),
            (0.75, f32::from(self.is_in_same_folder)),
            (1.4, self.overlap),
            (-0.9, f32::from(name.starts_with('_'))),
            (1.45, f32::from(evidence.is_near)),
            (0.8, f32::from(evidence.is_in_script)),
            (0.35, (evidence.vote + 0.002).ln()),
            (-0.6, evidence.declarers.max(1.0).ln()),
            (-0.15, evidence.bare_users.ln_1p()),
            (0.9, evidence.script_overlap),
            (1.2, evidence.topic_rarity),
            (0.3, evidence.overlap),
        ];
        let log_odds: f32 = terms.iter().map(|(weight, value)| weight * value).sum();
        // Without types the class's weight is a poor guess, so what speaks for the name alone counts too.
        let alone =
            NAME_ALONE_SHARE * self.weight.powf(0.2) * relevance.chance(name, Role::AfterDot);
        1.0 / (1.0 + (-log_odds).exp()) + alone
    }

    /// What the signature adds to a name that has this chance.
    pub fn signature_worth(self, member: &Member, chance: f32) -> f32 {
        let telling = match member.kind {
            _ if chance > NAMED_CHANCE / 4.0 => return chance,
            // An enum's name is of no use without its values.
            MemberKind::Enum => return 0.5 * chance,
            // `name()` says as much.
            MemberKind::Function
                if member.signature == format!("func {}() -> void", member.name) =>
            {
                0.1
            }
            // Signals call these, and code seldom does.
            MemberKind::Function if member.name.starts_with("_on_") => 0.1,
            MemberKind::Function | MemberKind::Signal => 1.0,
            _ => 0.4,
        };
        chance
            * telling
            * match self.relation {
                // Their chances are overstated, so that their names are the last to go.
                Relation::Own | Relation::Inherited if !self.is_nested => 0.06,
                Relation::Reachable => 0.1,
                _ => 0.25,
            }
    }
}
