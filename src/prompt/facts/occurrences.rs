//! Notes which names the prompt and the script have, and how close to the marker.

use std::ops::Range;

use super::query::Query;
use crate::gdscript::{Line, Member};
use crate::project::{
    NameRole, Slot, SlotTable, names_in_text, referenced_paths, stems, visit_names,
};

/// How far from the marker a huge script is read for the names that it uses.
const MAX_DISTANCE_LINES: usize = 1_500;
/// How many of a huge script's members give their words.
const MAX_MEMBERS: usize = 1_500;

/// How close to the request a name comes, from the farthest to the closest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proximity {
    #[default]
    Nowhere,
    InScript,
    InWindow,
    /// In the target or its function, or a word of the prompt.
    InRequest,
    /// Written in the prompt as code is.
    Named,
}

#[derive(Default)]
pub struct Occurrences<'a> {
    proximities: SlotTable<Proximity>,
    /// The slots that other scripts are compared by, each once.
    pub compared: Vec<Slot>,
    /// The names that the script uses after a dot, sorted.
    pub after_dots: Vec<&'a str>,
    /// The scripts and scenes that it names by path, as written.
    pub paths: Vec<&'a str>,
}

impl<'a> Occurrences<'a> {
    /// `members` are those of the request's script.
    pub fn new(query: &Query<'a>, window: &Range<usize>, members: &[Member]) -> Self {
        let lines = query.script.lines.as_slice();
        let target = &query.target;
        let start = target.start.saturating_sub(MAX_DISTANCE_LINES);
        let end = lines.len().min(target.end + MAX_DISTANCE_LINES);
        let in_script = lines.get(start..end).unwrap_or_default();
        let in_window = lines.get(window.clone()).unwrap_or_default();
        let in_function = lines.get(function_in_window(query, window));

        let mut occurrences = Self {
            paths: referenced_paths(in_script),
            ..Self::default()
        };
        occurrences.add_code(in_script, Proximity::InScript);
        occurrences.add_code(in_window, Proximity::InWindow);
        occurrences.add_code(in_function.unwrap_or_default(), Proximity::InRequest);
        occurrences.after_dots.sort_unstable();
        occurrences.after_dots.dedup();

        let enclosing = members
            .iter()
            .find(|member| member.lines.contains(&target.start));
        if let Some(member) = enclosing {
            occurrences.add_enclosing_member(&member.name);
        }
        occurrences.add_prompt(query.prompt);
        for stem in names_in_text(query.path).flat_map(stems) {
            occurrences.add(stem, Proximity::InScript);
        }
        occurrences.add_words_of_own_names(members);
        occurrences
    }

    pub fn proximity(&self, slot: Slot) -> Proximity {
        self.proximities[slot]
    }

    /// True if the prompt or the script has the slot at all.
    pub fn has(&self, slot: Slot) -> bool {
        self.proximity(slot) != Proximity::Nowhere
    }

    fn add_code(&mut self, lines: &[Line<'a>], proximity: Proximity) {
        visit_names(lines, |used| {
            let slot = Slot::of_use(used);
            self.add(slot, proximity);
            // This finds the scripts that declare what this one uses, or the same as it declares.
            self.add(slot.with_role(NameRole::Declared), proximity);
            if used.is_after_dot {
                self.after_dots.push(used.name);
            }
        });
    }

    fn add_enclosing_member(&mut self, name: &str) {
        for stem in stems(name) {
            self.add(stem, Proximity::InRequest);
        }
        self.add(Slot::new(name, NameRole::Declared), Proximity::InRequest);
        // A function often hands its work on to one of the same name, unless the engine calls it.
        if !name.starts_with('_') {
            self.add(Slot::new(name, NameRole::AfterDot), Proximity::InRequest);
        }
    }

    fn add_prompt(&mut self, prompt: &str) {
        for word in names_in_text(prompt) {
            for stem in stems(word) {
                self.add(stem, Proximity::InRequest);
            }
            // A plain word is a topic; one that is written like code is a name.
            if word.contains('_') || word.contains(char::is_uppercase) {
                for role in [NameRole::Bare, NameRole::AfterDot, NameRole::Declared] {
                    self.add(Slot::new(word, role), Proximity::Named);
                }
            }
        }
    }

    /// Notes the stems of the script's members and of what it uses after dots. They are not
    /// `compared`, so this must come after every `add`.
    fn add_words_of_own_names(&mut self, members: &[Member]) {
        let member_names = members.iter().take(MAX_MEMBERS).map(|member| &*member.name);
        let names = self.after_dots.iter().copied().chain(member_names);
        for stem in names.flat_map(stems) {
            self.proximities[stem] = self.proximities[stem].max(Proximity::InScript);
        }
    }

    fn add(&mut self, slot: Slot, proximity: Proximity) {
        if !self.has(slot) {
            self.compared.push(slot);
        }
        self.proximities[slot] = self.proximities[slot].max(proximity);
    }
}

/// The lines of the target and its function, as far as the window shows them.
fn function_in_window(query: &Query, window: &Range<usize>) -> Range<usize> {
    let target = &query.target;
    let function = query.script.enclosing_function(target.start);
    let function = function.unwrap_or(target.clone());
    function.start.max(window.start)..function.end.max(target.end).min(window.end)
}
