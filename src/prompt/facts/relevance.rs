//! Guesses how likely the answer is to use a name: from the prompt, the code around the marker, and
//! similar scripts.
//!
//! The weights in this folder are rough chances. Judge a change to them with the `recall`
//! benchmark.

use std::ops::Range;

use super::occurrences::{Occurrences, Proximity};
use super::query::Query;
use super::similar::{LikelyScript, Similarity};
use crate::project::{NameRole, ProjectView, Slot, stems};

/// More than certain, so that a name in the prompt outbids everything else.
pub const NAMED_CHANCE: f32 = 8.0;
const IN_REQUEST_CHANCE: f32 = 0.6;
const IN_WINDOW_CHANCE: f32 = 0.4;
const IN_SCRIPT_CHANCE: f32 = 0.25;
/// Added for a name that every other script uses.
const VOTED_CHANCE: f32 = 0.4;
/// Added for a name whose every word is in the request.
const TOPIC_CHANCE: f32 = 0.3;

pub struct Relevance<'a> {
    view: &'a ProjectView,
    occurrences: Occurrences<'a>,
    similarity: Similarity,
}

/// What speaks for the answer using a name after a dot.
pub struct Evidence {
    /// The prompt spells it as code does.
    pub is_named: bool,
    /// It comes after a dot in the window.
    pub is_near: bool,
    /// The script uses it in any way.
    pub is_in_script: bool,
    /// The share of similar scripts that use it after a dot.
    pub vote: f32,
    /// How many scripts declare it.
    pub declarers: f32,
    /// How many use it without a dot, as they do common words.
    pub bare_users: f32,
    pub words: WordEvidence,
}

/// What speaks for the words of a name.
#[derive(Default)]
pub struct WordEvidence {
    /// The share of them that the request is about.
    pub topic_share: f32,
    /// How rare those are in the project.
    pub topic_rarity: f32,
    /// The share of them that the request or this script's names have.
    pub script_share: f32,
}

impl<'a> Relevance<'a> {
    pub fn new(query: &Query<'a>, window: &Range<usize>, view: &'a ProjectView) -> Self {
        let occurrences = Occurrences::new(query, window, &view.own.outline.members);
        let similarity = Similarity::new(view, &occurrences);
        Self {
            view,
            occurrences,
            similarity,
        }
    }

    /// The chance that the answer uses `name` in this role: from 0 to 1, or `NAMED_CHANCE`.
    pub fn chance(&self, name: &str, role: NameRole) -> f32 {
        let slot = Slot::new(name, role);
        let by_proximity = match self.occurrences.proximity(slot) {
            Proximity::Named => return NAMED_CHANCE,
            Proximity::InRequest => IN_REQUEST_CHANCE,
            Proximity::InWindow => IN_WINDOW_CHANCE,
            Proximity::InScript => IN_SCRIPT_CHANCE,
            Proximity::Nowhere => 0.0,
        };
        let by_votes = VOTED_CHANCE * self.similarity.votes[slot];
        let by_topic = TOPIC_CHANCE * self.topic_share(name).powi(2);
        (by_proximity + by_votes + by_topic).min(1.0)
    }

    pub fn evidence(&self, name: &str) -> Evidence {
        let after_dot = Slot::new(name, NameRole::AfterDot);
        let declared = after_dot.with_role(NameRole::Declared);
        let proximity = self.occurrences.proximity(after_dot);
        Evidence {
            is_named: proximity == Proximity::Named,
            is_near: proximity >= Proximity::InWindow,
            is_in_script: self.occurrences.has(declared),
            vote: self.similarity.votes[after_dot],
            declarers: self.scripts_with(declared),
            bare_users: self.scripts_with(after_dot.with_role(NameRole::Bare)),
            words: self.word_evidence(name),
        }
    }

    /// The share of the name's words that the request is about.
    pub fn topic_share(&self, name: &str) -> f32 {
        self.word_evidence(name).topic_share
    }

    /// True if the request is about every word of the name.
    pub fn is_topic(&self, name: &str) -> bool {
        self.topic_share(name) == 1.0
    }

    fn word_evidence(&self, name: &str) -> WordEvidence {
        let mut words = 0.0;
        let mut in_script = 0.0;
        let mut in_request = 0.0;
        let mut topic_rarity = 0.0;
        for stem in stems(name) {
            words += 1.0;
            if self.occurrences.has(stem) {
                in_script += 1.0;
            }
            if self.occurrences.proximity(stem) == Proximity::InRequest {
                in_request += 1.0;
                topic_rarity += 1.0 / (self.scripts_with(stem) + 1.0).sqrt();
            }
        }
        if words == 0.0 {
            return WordEvidence::default();
        }
        WordEvidence {
            topic_share: in_request / words,
            topic_rarity,
            script_share: in_script / words,
        }
    }

    /// True if the prompt or the code in the window has this name, without a dot before it.
    pub fn is_near(&self, name: &str) -> bool {
        self.occurrences.proximity(Slot::new(name, NameRole::Bare)) >= Proximity::InWindow
    }

    /// True if the prompt or the script has this name in this role.
    pub fn occurs(&self, name: &str, role: NameRole) -> bool {
        self.occurrences.has(Slot::new(name, role))
    }

    /// True if the prompt or any script has this name after a dot.
    pub fn is_used_after_dot(&self, name: &str) -> bool {
        let slot = Slot::new(name, NameRole::AfterDot);
        self.occurrences.has(slot) || self.similarity.votes[slot] > 0.0
    }

    /// The names that the script uses after a dot, sorted.
    pub fn names_after_dots(&self) -> &[&'a str] {
        &self.occurrences.after_dots
    }

    /// The scripts and scenes that the script names by path, as written.
    pub fn referenced_paths(&self) -> &[&'a str] {
        &self.occurrences.paths
    }

    /// The scripts that are most like this one, then those that declare what it may use.
    pub fn likely_scripts(&self) -> &[LikelyScript] {
        &self.similarity.likely_scripts
    }

    fn scripts_with(&self, slot: Slot) -> f32 {
        f32::from(self.view.scripts_with(slot))
    }
}
