//! Chooses what the model is told about the project for one request. `docs/facts.md` describes the
//! result.
//!
//! `relevance` guesses which names the answer will use. `scenes` and `files` each fill a small
//! allowance of their own. `related` then picks scripts, `members` and `name_lists` say what each
//! declaration is worth, and `budget` spends the remaining bytes on them.

mod budget;
mod comma_list;
mod configuration;
mod files;
mod member_score;
mod members;
mod mention;
mod name_lists;
mod node_line;
mod occurrences;
mod query;
mod related;
mod relevance;
mod scenes;
mod signature;
mod similar;
#[cfg(test)]
mod tests;
mod tree;
mod window;

use std::iter;
use std::ops::Range;
use std::path::PathBuf;

pub use mention::MentionError;
pub use query::Query;

use super::section::FactSection;
use crate::project::{Project, ProjectView, Symbols};
use relevance::Relevance;

pub struct Facts {
    /// The same for every request, so that it caches.
    pub project: FactSection,
    /// What the prompt names with `@`, one section for each file.
    pub mentions: Vec<FactSection>,
    /// Chosen for this request, the most relevant first.
    pub chosen: Vec<FactSection>,
    /// The lines of the script to show as they are. `chosen` does not repeat them.
    pub window: Range<usize>,
    /// The mentioned images.
    pub images: Vec<PathBuf>,
    pub symbols: Symbols,
}

/// Gathers the facts for a request. It reads files, so call it off the main thread.
pub fn gather(project: &Project, query: &Query) -> Result<Facts, MentionError> {
    project.with_view(query.path, query.script, query.live, |view| {
        choose(view, query)
    })
}

fn choose(view: ProjectView, query: &Query) -> Result<Facts, MentionError> {
    let mentions = mention::attach(query.prompt, &view, &query.live.engine_types)?;
    let nearby = window::around_target(query);
    let relevance = Relevance::new(query, &nearby, &view);
    let window = if window::shows_whole_script(query) {
        0..query.script.lines.len()
    } else {
        nearby
    };

    let project = configuration::describe(&view.configuration, &query.live.engine_version);
    let scenes = scenes::describe(&view, &relevance);
    let files = files::describe(&view, query.prompt);
    let spent = iter::once(&project).chain(&scenes.sections).chain(&files);
    let spent_bytes: usize = spent.map(FactSection::printed_bytes).sum();
    let room = budget::total_bytes(&view, query.script.lines.len()).saturating_sub(spent_bytes);

    let mut scripts = related::choose(&view, &relevance, &scenes.scripts, &mentions.scripts);
    scripts.retain(|related| !mentions.scripts.contains(&related.script.path));
    let mut groups = members::groups(&view, &relevance, &window, &scripts);
    groups.extend(name_lists::groups(&view, &relevance, &groups));
    let mut chosen = budget::fit(groups, room);

    // The scenes come between the script's own declarations and those of other scripts.
    let own_end = chosen.partition_point(|section| section.heading.is_own_or_inherited());
    chosen.splice(own_end..own_end, scenes.sections);
    if let Some(files) = files {
        chosen.push(files);
    }
    Ok(Facts {
        project,
        mentions: mentions.sections,
        chosen,
        window,
        images: mentions.images,
        symbols: Symbols::new(view),
    })
}

impl Facts {
    /// Every section, in the order in which they are told.
    pub fn sections(&self) -> impl Iterator<Item = &FactSection> {
        iter::once(&self.project)
            .chain(&self.mentions)
            .chain(&self.chosen)
    }
}
