//! Chooses the scripts to describe: the request's own and its ancestors, then a best-first walk
//! from the types that they name to the types that those name.

use std::collections::BTreeMap;

use super::member_score::{MemberOwner, Relation};
use super::relevance::Relevance;
use super::signature::signature_tokens;
use super::similar::LikelyScript;
use crate::gdscript::{Member, Token, TokenKind};
use crate::project::{
    NameRole, ProjectScript, ProjectView, absolute_path, file_name, folder_of, names_in_text,
    referenced_path,
};

const MAX_SCRIPTS: usize = 64;
/// A weaker reason to describe a script is ignored.
const MIN_CHANCE: f32 = 0.004;
/// The chance that the answer touches an autoload that nothing speaks for.
const AUTOLOAD_CHANCE: f32 = 0.1;
/// Added for a class that the prompt names in plain words, as "the inventory" does `Inventory`.
const IN_WORDS_CHANCE: f32 = 0.2;
/// The chance of a script or scene that the script names by its path.
const PRELOADED_CHANCE: f32 = 0.25;
/// The chance of a type, as a multiple of that of a member which has it. One member often leads to
/// several uses.
const TYPE_FACTOR: f32 = 1.4;

pub struct RelatedScript {
    pub script: ProjectScript,
    pub owner: MemberOwner,
}

/// All that speaks for a script so far.
#[derive(Clone, Copy)]
struct Standing {
    relation: Relation,
    chance: f32,
}

struct ScriptChooser<'a> {
    view: &'a ProjectView,
    relevance: &'a Relevance<'a>,
    /// The scripts and scenes that may be chosen next, by path. They are ordered, so that ties fall
    /// the same way every time.
    offered: BTreeMap<String, Standing>,
    chosen: Vec<RelatedScript>,
}

/// The scripts in the order in which they were chosen.
///
/// `on_nodes` are the scripts in the trees that are shown, and `mentioned` the paths of those that
/// the prompt attaches.
pub fn choose(
    view: &ProjectView,
    relevance: &Relevance,
    on_nodes: &[LikelyScript],
    mentioned: &[String],
) -> Vec<RelatedScript> {
    let mut chooser = ScriptChooser {
        view,
        relevance,
        offered: BTreeMap::new(),
        chosen: Vec::new(),
    };
    for class in view.class_names() {
        chooser.offer_global(class.name, class.path, 0.0);
    }
    for autoload in view.configuration.autoloads() {
        chooser.offer_global(autoload.name, autoload.path, AUTOLOAD_CHANCE);
    }
    for written in relevance.referenced_paths() {
        let path = absolute_path(&view.own.path, written);
        chooser.offer(&path, Relation::Reachable, PRELOADED_CHANCE);
    }
    for script in on_nodes.iter().chain(relevance.likely_scripts()) {
        chooser.offer(&script.path, Relation::Reachable, script.chance);
    }
    for path in mentioned {
        chooser.offer(path, Relation::Named, 1.0);
    }
    chooser.choose_all()
}

impl ScriptChooser<'_> {
    fn choose_all(mut self) -> Vec<RelatedScript> {
        let own = Standing {
            relation: Relation::Own,
            chance: 1.0,
        };
        self.choose_with_ancestors(self.view.own.clone(), own);
        while self.chosen.len() < MAX_SCRIPTS
            && let Some(path) = self.likeliest_path()
            && let Some(standing) = self.offered.remove(&path)
        {
            if let Some(script) = self.view.script_behind(&path) {
                self.choose_with_ancestors(script, standing);
            }
        }
        self.chosen
    }

    fn likeliest_path(&self) -> Option<String> {
        let offers = self.offered.iter();
        let (path, _) = offers.max_by(|(_, a), (_, b)| a.chance.total_cmp(&b.chance))?;
        Some(path.clone())
    }

    fn choose_with_ancestors(&mut self, script: ProjectScript, mut standing: Standing) {
        for script in self.view.with_ancestors(script) {
            if self.is_chosen(&script.path) {
                break;
            }
            let owner = self.owner(&script, standing);
            self.offer_types(&script.path, &script.outline.members, owner);
            self.chosen.push(RelatedScript { script, owner });
            if standing.relation == Relation::Own {
                standing.relation = Relation::Inherited;
            }
        }
    }

    fn is_chosen(&self, path: &str) -> bool {
        self.chosen.iter().any(|chosen| chosen.script.path == path)
    }

    fn owner(&self, script: &ProjectScript, standing: Standing) -> MemberOwner {
        let name = match &script.outline.class_name {
            Some(class_name) => class_name,
            None => file_name(&script.path).trim_end_matches(".gd"),
        };
        MemberOwner {
            relation: standing.relation,
            chance: standing.chance,
            is_in_same_folder: folder_of(&script.path) == folder_of(&self.view.own.path),
            topic_share: self.relevance.topic_share(name),
            is_nested: false,
        }
    }

    /// Offers a `class_name` or an autoload, which has `base_chance` if nothing speaks for it.
    fn offer_global(&mut self, name: &str, path: &str, base_chance: f32) {
        let is_topic = self.relevance.is_topic(name);
        let relation = if is_topic || self.relevance.is_near(name) {
            Relation::Named
        } else {
            Relation::Reachable
        };
        let mut chance = base_chance;
        if is_topic {
            chance += IN_WORDS_CHANCE;
        }
        chance += self.relevance.chance(name, NameRole::Bare);
        self.offer(path, relation, chance);
    }

    /// Offers the scripts that the signatures of `members` name. They are declared in the script at
    /// `path`.
    fn offer_types(&mut self, path: &str, members: &[Member], owner: MemberOwner) {
        for (position, member) in members.iter().enumerate() {
            let chance = TYPE_FACTOR * owner.member_chance(self.relevance, members, position);
            if chance < MIN_CHANCE {
                continue;
            }
            // Code that uses a variable of the script refers to its type as surely as if it named
            // the type.
            let is_used = self.relevance.is_near(&member.name);
            let relation = if is_used && owner.relation.is_own_or_inherited() {
                Relation::Named
            } else {
                Relation::Reachable
            };
            for token in signature_tokens(member) {
                self.offer_token(token, path, Standing { relation, chance });
            }
            self.offer_types(path, &member.members, owner.nested());
        }
    }

    /// Offers what a token in the script at `path` stands for. A node is often named after its
    /// class, so the names in a node path count as types.
    fn offer_token(&mut self, token: Token, path: &str, standing: Standing) {
        let Standing { relation, chance } = standing;
        if let Some(written) = referenced_path(token) {
            self.offer(&absolute_path(path, written), relation, chance);
        } else if matches!(token.kind, TokenKind::Name | TokenKind::NodePath) {
            for name in names_in_text(token.text) {
                if name.starts_with(char::is_uppercase)
                    && let Some(global) = self.view.global_path(name)
                {
                    self.offer(global, relation, chance);
                }
            }
        }
    }

    /// Adds one reason to choose a script or a scene. Reasons combine as independent chances do.
    fn offer(&mut self, path: &str, relation: Relation, chance: f32) {
        if chance < MIN_CHANCE {
            return;
        }
        let path = self.view.resolve_uid(path).to_owned();
        let standing = self.offered.entry(path).or_insert(Standing {
            relation,
            chance: 0.0,
        });
        if relation == Relation::Named {
            standing.relation = Relation::Named;
        }
        standing.chance += (1.0 - standing.chance) * chance.min(1.0);
    }
}
