//! Compares the request's script with the project's others. Scripts that share rare names with it
//! tend to use the same other names too.

use super::occurrences::{Occurrences, Proximity};
use crate::project::{NameRole, ProjectView, Slot, SlotTable, Vocabulary, folder_of};

/// How many times more a name counts if it is in the request, and not only in the script.
const IN_REQUEST_FACTOR: f32 = 4.0;
/// Added to the size of a vocabulary, so that a tiny script does not win on one shared name.
const SIZE_PADDING: f32 = 50.0;
/// An addon says little about how the game is written.
const ADDON_FACTOR: f32 = 0.3;
const MAX_SIMILAR_SCRIPTS: usize = 12;

/// The chance that the answer touches the most similar script.
const SIMILAR_CHANCE: f32 = 0.15;
/// The chance that it touches a script, for each member there that it is expected to use.
const PROVIDER_CHANCE: f32 = 0.2;
/// The chance that it uses a name after a dot, if this script does so already.
const REUSE_CHANCE: f32 = 0.25;
/// The chance that it touches one of the scripts that have a word of the request in their names,
/// for each such word.
const TOPIC_PROVIDER_CHANCE: f32 = 0.15;
/// The same for a word of this script's names.
const WORD_PROVIDER_CHANCE: f32 = 0.005;
/// The chance that it touches one of the scripts in its folder.
const FOLDER_CHANCE: f32 = 0.1;

pub struct Similarity {
    /// The share of the other scripts that have each slot, with similar ones counting for more.
    pub votes: SlotTable<f32>,
    /// The scripts that are most like this one, then those that declare what it may use.
    pub likely_scripts: Vec<LikelyScript>,
}

/// A script, and one reason's estimate of the chance that the answer touches it.
pub struct LikelyScript {
    pub path: String,
    pub chance: f32,
}

struct ComparedScript<'a> {
    path: &'a str,
    vocabulary: &'a Vocabulary,
    likeness: f32,
}

impl Similarity {
    pub fn new(view: &ProjectView, occurrences: &Occurrences) -> Self {
        // The table is large, so one serves first for the weights and then for the votes.
        let mut table = SlotTable::default();
        for slot in &occurrences.compared {
            table[*slot] = slot_weight(view, occurrences, *slot);
        }
        let mut scripts = rank_scripts(view, &table);
        for slot in &occurrences.compared {
            table[*slot] = 0.0;
        }
        count_votes(&scripts, &mut table);

        // Game code reaches an addon through its global names, never by resembling it.
        scripts.retain(|script| !view.is_foreign(script.path));
        let mut similarity = Self {
            votes: table,
            likely_scripts: most_similar(&scripts),
        };
        similarity.add_providers(view, occurrences, &scripts);
        similarity
    }

    /// Adds the scripts that declare what is likely to come after a dot. Untyped code gives no
    /// class to follow, so this is the only way to them.
    fn add_providers(
        &mut self,
        view: &ProjectView,
        occurrences: &Occurrences,
        scripts: &[ComparedScript],
    ) {
        let own_folder = folder_of(&view.own.path);
        let neighbours = scripts
            .iter()
            .filter(|script| folder_of(script.path) == own_folder);
        let neighbour_chance = FOLDER_CHANCE / (neighbours.count() as f32 + 2.0);
        for script in scripts {
            let mut chance = 0.0;
            for slot in script.vocabulary.slots() {
                chance += self.provider_chance(view, occurrences, slot);
            }
            if folder_of(script.path) == own_folder {
                chance += neighbour_chance;
            }
            self.likely_scripts.push(LikelyScript {
                path: script.path.to_owned(),
                chance,
            });
        }
    }

    /// What one slot of a script adds to the chance that the answer touches that script. It is
    /// shared among all the scripts that have the slot.
    fn provider_chance(&self, view: &ProjectView, occurrences: &Occurrences, slot: Slot) -> f32 {
        match slot.role() {
            NameRole::Bare | NameRole::AfterDot => 0.0,
            NameRole::Declared => {
                let used = slot.with_role(NameRole::AfterDot);
                let mut demand = self.votes[used];
                if occurrences.has(used) {
                    demand += REUSE_CHANCE;
                }
                PROVIDER_CHANCE * (demand / f32::from(view.scripts_with(slot)))
            }
            NameRole::Stem => {
                let chance = match occurrences.proximity(slot) {
                    Proximity::Nowhere => return 0.0,
                    Proximity::InRequest => TOPIC_PROVIDER_CHANCE,
                    _ => WORD_PROVIDER_CHANCE,
                };
                chance / f32::from(view.scripts_with(slot))
            }
        }
    }
}

/// How much it says that another script shares this slot. Rare names say most.
fn slot_weight(view: &ProjectView, occurrences: &Occurrences, slot: Slot) -> f32 {
    let files = view.indexed_file_count() as f32 + 2.0;
    let scripts = f32::from(view.scripts_with(slot)) + 1.0;
    let weight = (files / scripts).ln().max(0.0).powi(2);
    if occurrences.proximity(slot) >= Proximity::InRequest {
        return weight * IN_REQUEST_FACTOR;
    }
    weight
}

/// All other scripts, the most alike first. Likeness is a cosine of weighted slots.
fn rank_scripts<'a>(view: &'a ProjectView, weights: &SlotTable<f32>) -> Vec<ComparedScript<'a>> {
    let mut scripts = Vec::new();
    for (path, script) in view.saved_scripts() {
        if path == view.own.path {
            continue;
        }
        let vocabulary = &script.vocabulary;
        let shared: f32 = vocabulary.slots().map(|slot| weights[slot]).sum();
        let mut likeness = shared / (vocabulary.slots().len() as f32 + SIZE_PADDING).sqrt();
        if view.is_foreign(path) {
            likeness *= ADDON_FACTOR;
        }
        scripts.push(ComparedScript {
            path,
            vocabulary,
            likeness,
        });
    }
    scripts.sort_unstable_by(|a, b| {
        let by_likeness = b.likeness.total_cmp(&a.likeness);
        by_likeness.then_with(|| a.path.cmp(b.path))
    });
    scripts
}

/// Has each script vote for its slots. All scripts together have one vote.
fn count_votes(ranked: &[ComparedScript], votes: &mut SlotTable<f32>) {
    let total: f32 = (0..ranked.len()).map(rank_weight).sum();
    for (rank, script) in ranked.iter().enumerate() {
        let vote = rank_weight(rank) / total;
        for slot in script.vocabulary.slots() {
            votes[slot] += vote;
        }
    }
}

fn most_similar(ranked: &[ComparedScript]) -> Vec<LikelyScript> {
    let mut similar = Vec::new();
    for (rank, script) in ranked.iter().take(MAX_SIMILAR_SCRIPTS).enumerate() {
        if script.likeness > 0.0 {
            similar.push(LikelyScript {
                path: script.path.to_owned(),
                chance: SIMILAR_CHANCE * rank_weight(rank),
            });
        }
    }
    similar
}

/// 1 for the most similar script, and ever less for the next.
fn rank_weight(rank: usize) -> f32 {
    2.0 / (rank as f32 + 2.0)
}
