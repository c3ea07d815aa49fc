//! The chance that the answer uses a member of a script, and what the member's signature adds to
//! its name.

use super::relevance::{Evidence, NAMED_CHANCE, Relevance};
use crate::gdscript::{Member, MemberKind};
use crate::project::NameRole;

/// How many members of its own script the answer is expected to use without anything speaking for
/// them. It is overstated, so that their names are the last facts to go.
const OWN_USES: f32 = 10.0;
/// The same for each script that it inherits from.
const INHERITED_USES: f32 = 2.5;
/// Added to the number of members that share those uses.
const MEMBER_COUNT_PADDING: f32 = 10.0;
const MAX_UNFOUNDED_CHANCE: f32 = 0.1;
/// How much of a name's own chance counts, whichever script declares it.
const NAME_ALONE_SHARE: f32 = 0.1;
/// From this chance on, a signature is worth as much as its name.
const SIGNATURE_NEEDED_CHANCE: f32 = NAMED_CHANCE / 4.0;

/// How a script stands to the request.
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
pub struct MemberOwner {
    pub relation: Relation,
    /// The chance that the answer touches the script.
    pub chance: f32,
    pub is_in_same_folder: bool,
    /// The share of the words of the script's name that the request is about.
    pub topic_share: f32,
    /// True for an inner class or an enum.
    pub is_nested: bool,
}

impl Relation {
    pub fn is_own_or_inherited(self) -> bool {
        matches!(self, Self::Own | Self::Inherited)
    }
}

impl MemberOwner {
    /// An inner class or an enum of this owner.
    pub fn nested(self) -> Self {
        Self {
            is_nested: true,
            ..self
        }
    }

    /// The chance that the answer uses the one of this owner's `members` that is at `position`.
    pub fn member_chance(self, relevance: &Relevance, members: &[Member], position: usize) -> f32 {
        let name = &members[position].name;
        if self.is_in_scope() {
            return relevance.chance(name, NameRole::Bare) + self.unfounded_chance(members.len());
        }
        // Without types the script's chance is a poor guess, so a low one is raised.
        let raised_chance = self.chance.powf(0.2);
        let evidence = relevance.evidence(name);
        if evidence.is_named {
            return NAMED_CHANCE * raised_chance;
        }
        let log_odds = self.log_odds(relevance, &evidence, members, position);
        let by_name = NAME_ALONE_SHARE * raised_chance * relevance.chance(name, NameRole::AfterDot);
        1.0 / (1.0 + (-log_odds).exp()) + by_name
    }

    /// What the signature adds to the name of a member that has this chance.
    pub fn signature_worth(self, member: &Member, chance: f32) -> f32 {
        if chance > SIGNATURE_NEEDED_CHANCE {
            return chance;
        }
        // An enum's name is of no use without its values.
        if member.kind == MemberKind::Enum {
            return 0.5 * chance;
        }
        let owner_factor = if self.is_in_scope() {
            // This makes up for their overstated chances.
            0.06
        } else if self.relation == Relation::Reachable {
            0.1
        } else {
            0.25
        };
        chance * signature_factor(member) * owner_factor
    }

    /// True if the answer can use the members without a dot.
    fn is_in_scope(self) -> bool {
        self.relation.is_own_or_inherited() && !self.is_nested
    }

    /// The chance of a member in scope that nothing speaks for. It is higher in a small class.
    fn unfounded_chance(self, member_count: usize) -> f32 {
        let uses = if self.relation == Relation::Own {
            OWN_USES
        } else {
            INHERITED_USES
        };
        (uses / (member_count as f32 + MEMBER_COUNT_PADDING)).min(MAX_UNFOUNDED_CHANCE)
    }

    /// The logarithm of the odds that the answer uses a member after a dot.
    ///
    /// The weights are rounded from a logistic regression on godot-open-rpg and its addon.
    fn log_odds(
        self,
        relevance: &Relevance,
        evidence: &Evidence,
        members: &[Member],
        position: usize,
    ) -> f32 {
        let mut sum = -3.2 + self.chance.ln();
        if self.relation != Relation::Reachable {
            sum += 0.75;
        }
        sum -= 0.35 * (members.len() as f32).ln();
        sum += 0.25 * used_neighbours(relevance, members, position) as f32;
        if self.is_nested {
            sum -= 0.9;
        }
        if self.is_in_same_folder {
            sum += 0.75;
        }
        sum += 1.4 * self.topic_share;
        if members[position].name.starts_with('_') {
            sum -= 0.9;
        }
        if evidence.is_near {
            sum += 1.45;
        }
        if evidence.is_in_script {
            sum += 0.8;
        }
        sum += 0.35 * (evidence.vote + 0.002).ln();
        sum -= 0.6 * evidence.declarers.max(1.0).ln();
        sum -= 0.15 * evidence.bare_users.ln_1p();
        sum += 0.9 * evidence.words.script_share;
        sum += 1.2 * evidence.words.topic_rarity;
        sum += 0.3 * evidence.words.topic_share;
        sum
    }
}

/// How many of the two members beside `position` the request's script uses after a dot.
fn used_neighbours(relevance: &Relevance, members: &[Member], position: usize) -> usize {
    let neighbours = [members[..position].last(), members.get(position + 1)];
    neighbours
        .into_iter()
        .flatten()
        .filter(|member| relevance.occurs(&member.name, NameRole::AfterDot))
        .count()
}

/// How much a signature of this kind tells that the name does not, from 0 to 1.
fn signature_factor(member: &Member) -> f32 {
    match member.kind {
        // Signals call these, and code seldom does.
        MemberKind::Function if member.name.starts_with("_on_") => 0.1,
        // `name()` says as much.
        MemberKind::Function if member.signature == format!("func {}() -> void", member.name) => {
            0.1
        }
        MemberKind::Function | MemberKind::Signal => 1.0,
        _ => 0.4,
    }
}
