//! Guesses how likely the answer is to use a name: from the prompt, the code around the marker, and similar scripts.
//!
//! The weights here and in `classes` are rough chances. Judge a change to them with `benches/recall.rs`.

use std::ops::Range;

use super::Query;
use crate::project::scene::{folder, is_foreign};
use crate::project::view::ProjectView;
use crate::project::vocabulary::{
    Role, SLOTS, Vocabulary, names, paths_in, slot, stems, visit_names,
};

/// How far from the marker a huge script is read for the names that it uses.
const REACH_LINES: usize = 1_500;
/// More than certain, so that a name in the prompt outbids everything else.
pub const NAMED_CHANCE: f32 = 8.0;
const IN_REQUEST_CHANCE: f32 = 0.6;
const IN_WINDOW_CHANCE: f32 = 0.4;
const IN_SCRIPT_CHANCE: f32 = 0.25;
/// Added for a name that every other script uses.
const VOTED_CHANCE: f32 = 0.4;
/// Added for a name whose every word is in the prompt.
const TOPIC_CHANCE: f32 = 0.3;
/// An addon says little about how the game is written.
const ADDON_LIKENESS: f32 = 0.3;
const SIMILAR_SCRIPTS: usize = 12;
/// That the answer touches the most similar script.
const SIMILAR_CHANCE: f32 = 0.15;
/// That it touches a script, for each of that script's members that it is expected to use.
const PROVIDER_CHANCE: f32 = 0.2;
/// That it touches one of the scripts that have a word of the request in their names, for each such word.
const TOPIC_PROVIDER_CHANCE: f32 = 0.15;
/// The same for a word of this script's names.
const WORD_PROVIDER_CHANCE: f32 = 0.005;
/// That it touches one of the scripts in its folder.
const FOLDER_CHANCE: f32 = 0.1;

/// What speaks for the answer using a name after a dot.
pub struct Evidence {
    pub is_named: bool,
    /// After a dot in the window.
    pub is_near: bool,
    pub is_in_script: bool,
    pub vote: f32,
    /// How many scripts declare the name.
    pub declarers: f32,
    /// How many use it without a dot, as they do common words.
    pub bare_users: f32,
    /// The share of its words that the request is about.
    pub overlap: f32,
    /// How rare those words are.
    pub topic_rarity: f32,
    /// The share of its words that this script's names have.
    pub script_overlap: f32,
}

pub struct Relevance<'a> {
    /// Where each slot is seen.
    seen: Vec<Seen>,
    /// The share of scripts that have each slot, with similar scripts counting for more.
    votes: Vec<f32>,
    spread: &'a [u16],
    /// The names that the script uses after a dot, sorted.
    pub after_dots: Vec<&'a str>,
    /// The scripts and scenes that it names by path.
    pub paths: Vec<&'a str>,
    /// The scripts most like it and those that declare what it may use, with the chance that the answer touches each.
    pub similar: Vec<(&'a str, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seen {
    Nowhere,
    InScript,
    InWindow,
    /// In the target or its function, or a word of the prompt.
    InRequest,
    /// Written in the prompt as code is.
    Named,
}

impl<'a> Relevance<'a> {
    pub fn new(query: &Query<'a>, window: &Range<usize>, sources: &'a ProjectView) -> Self {
        let lines = |range: Range<usize>| query.script.lines.get(range).unwrap_or_default();
        let target = &query.target;
        let reach = target.start.saturating_sub(REACH_LINES)
            ..query.script.lines.len().min(target.end + REACH_LINES);
        let function = query
            .script
            .enclosing_function(target.start)
            .unwrap_or(target.clone());
        let function =
            function.start.max(window.start)..function.end.max(target.end).min(window.end);

        let (mut seen, mut present) = (vec![Seen::Nowhere; SLOTS], Vec::new());
        let mut mark = |slot: u32, place: Seen| {
            let slot = slot as usize;
            present.extend((seen[slot] == Seen::Nowhere).then_some(slot));
            seen[slot] = seen[slot].max(place);
        };
        let mut after_dots = Vec::new();
        for (range, place) in [
            (reach.clone(), Seen::InScript),
            (window.clone(), Seen::InWindow),
            (function, Seen::InRequest),
        ] {
            visit_names(lines(range), |name, role| {
                mark(slot(name, role), place);
                // Finds the scripts that declare what this one uses, or that declare the same as it does.
                mark(slot(name, Role::Declared), place);
                after_dots.extend((role == Role::AfterDot).then_some(name));
            });
        }
        let members = &sources.own.outline.members;
        let enclosing = members
            .iter()
            .find(|member| member.lines.contains(&target.start))
            .map(|m| m.name.as_str());
        if let Some(name) = enclosing {
            // A function often hands its work on to one of the same name, unless the engine calls it.
            let roles = if name.starts_with('_') {
                &[Role::Declared][..]
            } else {
                &[Role::Declared, Role::AfterDot]
            };
            stems(name)
                .chain(roles.iter().map(|role| slot(name, *role)))
                .for_each(|slot| mark(slot, Seen::InRequest));
        }
        for (name, _) in names(query.prompt) {
            stems(name).for_each(|stem| mark(stem, Seen::InRequest));
            // A plain word is a topic; one written like code is a name.
            if name.contains(|character: char| character == '_' || character.is_uppercase()) {
                for role in [Role::Bare, Role::AfterDot, Role::Declared] {
                    mark(slot(name, role), Seen::Named);
                }
            }
        }
        names(query.path)
            .flat_map(|(name, _)| stems(name))
            .for_each(|stem| mark(stem, Seen::InScript));
        after_dots.sort_unstable();
        after_dots.dedup();
        let own_names = after_dots
            .iter()
            .copied()
            .chain(members.iter().take(REACH_LINES).map(|m| m.name.as_str()));
        for stem in own_names.flat_map(stems) {
            seen[stem as usize] = seen[stem as usize].max(Seen::InScript);
        }
        let paths = lines(reach)
            .iter()
            .flat_map(|line| paths_in(line.text))
            .collect();
        let spread = &sources.index.spread;
        let mut relevance = Self {
            seen,
            votes: vec![0.0; SLOTS],
            spread,
            after_dots,
            paths,
            similar: Vec::new(),
        };
        relevance.count_votes(sources, &present);
        relevance
    }

    /// Scripts that share rare names with this one tend to use the same other names too.
    fn count_votes(&mut self, sources: &'a ProjectView, present: &[usize]) {
        let files = &sources.index.files;
        // Until the scripts are scored, `votes` holds the weight of each of this script's names.
        for slot in present {
            let rarity = ((files.len() as f32 + 2.0) / (self.spread(*slot) + 1.0))
                .ln()
                .max(0.0);
            self.votes[*slot] = rarity.powi(2)
                * if self.seen[*slot] >= Seen::InRequest {
                    4.0
                } else {
                    1.0
                };
        }
        let others = files
            .iter()
            .filter(|(path, _)| path.ends_with(".gd") && ***path != *sources.own.path);
        // A cosine, padded so that a tiny script does not win on one shared name.
        let likeness = |words: &Vocabulary| {
            words.slots().map(|slot| self.votes[slot]).sum::<f32>()
                / (words.slots().len() as f32 + 50.0).sqrt()
        };
        let share = |path: &str| {
            if is_foreign(path, &sources.own.path) {
                ADDON_LIKENESS
            } else {
                1.0
            }
        };
        let mut scored: Vec<_> = others
            .map(|(path, entry)| (share(path) * likeness(&entry.vocabulary), &**path, entry))
            .collect();
        present.iter().for_each(|slot| self.votes[*slot] = 0.0);
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
        let weight = |rank: usize| 2.0 / (rank as f32 + 2.0);
        let total: f32 = (0..scored.len()).map(weight).sum();
        for (rank, (_, _, entry)) in scored.iter().enumerate() {
            let vote = weight(rank) / total;
            entry
                .vocabulary
                .slots()
                .for_each(|slot| self.votes[slot] += vote);
        }
        // Game code reaches an addon through its global names, never by resembling it.
        scored.retain(|(_, path, _)| !is_foreign(path, &sources.own.path));
        let nearest = scored
            .iter()
            .filter(|script| script.0 > 0.0)
            .take(SIMILAR_SCRIPTS)
            .enumerate();
        self.similar = nearest
            .map(|(rank, (_, path, _))| (*path, SIMILAR_CHANCE * weight(rank)))
            .collect();

        // Untyped code gives no class to follow, so find the scripts that declare what is likely to come after a dot.
        let demand = |declared: usize| {
            let used = Role::AfterDot.in_place_of(declared);
            let own = if self.seen[used] == Seen::Nowhere {
                0.0
            } else {
                IN_SCRIPT_CHANCE
            };
            (own + self.votes[used]) / self.spread(declared).max(1.0)
        };
        let topic = |slot: usize| match self.seen[slot] {
            Seen::Nowhere => 0.0,
            Seen::InRequest => TOPIC_PROVIDER_CHANCE / self.spread(slot),
            _ => WORD_PROVIDER_CHANCE / self.spread(slot),
        };
        let supply = |slot: usize| match Role::of(slot) {
            Role::Declared => PROVIDER_CHANCE * demand(slot),
            Role::Stem => topic(slot),
            Role::Bare | Role::AfterDot => 0.0,
        };
        let is_beside = |path: &str| folder(path) == folder(&sources.own.path);
        let beside = FOLDER_CHANCE
            / (scored.iter().filter(|script| is_beside(script.1)).count() as f32 + 2.0);
        let providers = scored.iter().map(|(_, path, entry)| {
            (
                *path,
                entry.vocabulary.slots().map(supply).sum::<f32>()
                    + if is_beside(path) { beside } else { 0.0 },
            )
        });
        let providers: Vec<_> = providers.collect();
        self.similar.extend(providers);
    }

    /// From 0 to 1, or `NAMED_CHANCE`: what speaks for the answer using `name` in this way.
    pub fn chance(&self, name: &str, role: Role) -> f32 {
        let slot = slot(name, role) as usize;
        let seen = match self.seen[slot] {
            Seen::Named => return NAMED_CHANCE,
            Seen::InRequest => IN_REQUEST_CHANCE,
            Seen::InWindow => IN_WINDOW_CHANCE,
            Seen::InScript => IN_SCRIPT_CHANCE,
            Seen::Nowhere => 0.0,
        };
        (seen + VOTED_CHANCE * self.votes[slot] + TOPIC_CHANCE * self.overlap(name).powi(2))
            .min(1.0)
    }

    /// Whether the prompt or the code in the window has this name.
    pub fn is_near(&self, name: &str) -> bool {
        self.seen[slot(name, Role::Bare) as usize] >= Seen::InWindow
    }

    pub fn evidence(&self, name: &str) -> Evidence {
        let slot = slot(name, Role::AfterDot) as usize;
        let (mut words, mut in_request, mut in_script, mut topic_rarity) = (0.0_f32, 0.0, 0.0, 0.0);
        for stem in stems(name).map(|stem| stem as usize) {
            words += 1.0;
            in_script += f32::from(self.seen[stem] != Seen::Nowhere);
            if self.seen[stem] == Seen::InRequest {
                in_request += 1.0;
                topic_rarity += 1.0 / (self.spread(stem) + 1.0).sqrt();
            }
        }
        Evidence {
            is_named: self.seen[slot] == Seen::Named,
            is_near: self.seen[slot] >= Seen::InWindow,
            is_in_script: self.seen[Role::Declared.in_place_of(slot)] != Seen::Nowhere,
            vote: self.votes[slot],
            declarers: self.spread(Role::Declared.in_place_of(slot)),
            bare_users: self.spread(Role::Bare.in_place_of(slot)),
            overlap: in_request / words.max(1.0),
            topic_rarity,
            script_overlap: in_script / words.max(1.0),
        }
    }

    /// In this script.
    pub fn is_after_dot(&self, name: &str) -> bool {
        self.seen[slot(name, Role::AfterDot) as usize] != Seen::Nowhere
    }

    /// In any script.
    pub fn is_used_after_dot(&self, name: &str) -> bool {
        self.is_after_dot(name) || self.votes[slot(name, Role::AfterDot) as usize] > 0.0
    }

    pub fn is_in_script(&self, name: &str) -> bool {
        self.seen[slot(name, Role::Bare) as usize] != Seen::Nowhere
    }

    /// Whether the request is about every word of the name.
    pub fn is_topic(&self, name: &str) -> bool {
        let mut stems = stems(name).peekable();
        stems.peek().is_some() && stems.all(|stem| self.seen[stem as usize] == Seen::InRequest)
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.spread(slot(name, Role::Declared) as usize) > 0.0
    }

    /// The share of the name's words that the request is about.
    pub fn overlap(&self, name: &str) -> f32 {
        let is_topic = |stem: u32| self.seen[stem as usize] == Seen::InRequest;
        let (shared, all) = stems(name).fold((0.0, 0.0_f32), |(shared, all), stem| {
            (shared + f32::from(is_topic(stem)), all + 1.0)
        });
        shared / all.max(1.0)
    }

    fn spread(&self, slot: usize) -> f32 {
        self.spread.get(slot).copied().unwrap_or(0).into()
    }
}
