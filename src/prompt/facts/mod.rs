//! What the model is told about the project, chosen for one request. `docs/facts.md` describes the result.

mod budget;
mod classes;
mod files;
mod mention;
mod odds;
mod relevance;
#[cfg(test)]
mod tests;
mod tree_text;

use std::ops::Range;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use crate::gdscript::Script;
use crate::project::{EditorSnapshot, Project, Symbols, index::Index, view::ProjectView};
pub use mention::MentionError;
use relevance::Relevance;

/// For `Facts::project` and `Facts::script` together.
const BUDGET_BYTES: usize = 8_192;
/// A long script has a long outline and uses more of the project, so each line past `Index::usual_lines` adds to the
/// budget, up to twice it.
const BYTES_PER_EXTRA_LINE: usize = 20;
/// A script up to this size is shown whole: its bodies say what signatures cannot, such as what a setter does.
const SHORT_SCRIPT_BYTES: usize = 3_500;
/// The same for a question, which is often about how the script works.
const QUESTIONED_SCRIPT_BYTES: usize = 16_000;
const MARGIN_LINES: usize = 8;
/// How far the window follows the enclosing function on each side of the target.
const FUNCTION_LINES: usize = 300;
/// What the window may show on each side of the target, so that lines of embedded data stay out.
const SIDE_BYTES: usize = 16_000;

pub struct Query<'a> {
    /// `res://player.gd`, or `res://level.tscn::GDScript_a` for a built-in script.
    pub path: &'a str,
    pub script: &'a Script<'a>,
    /// The marker and its block.
    pub target: Range<usize>,
    pub prompt: &'a str,
    pub live: &'a EditorSnapshot,
    /// True for `#A`, which is shown more of the script.
    pub is_question: bool,
}

pub struct Facts {
    /// The same for every request, so that it caches.
    pub project: String,
    /// What the prompt names with `@`, one text for each file.
    pub mentions: Vec<String>,
    /// Chosen for this request, most relevant first. Each section starts with a `## ` line.
    pub script: String,
    /// The lines to show verbatim. `script` does not repeat them.
    pub window: Range<usize>,
    pub images: Vec<PathBuf>,
    pub symbols: Symbols,
}

pub fn gather(project: &Project, query: &Query) -> Result<Facts, MentionError> {
    let whole_bytes = if query.is_question {
        QUESTIONED_SCRIPT_BYTES
    } else {
        SHORT_SCRIPT_BYTES
    };
    // Looking at every file takes as long as choosing the facts and rarely finds a change, so both run at once.
    let earlier = Arc::clone(&project.index.lock().unwrap_or_else(PoisonError::into_inner));
    let (facts, current) = std::thread::scope(|scope| {
        let current = scope.spawn(|| project.current_index());
        (
            choose(Arc::clone(&earlier), query, whole_bytes),
            current.join().unwrap_or_else(|panic| resume_unwind(panic)),
        )
    });
    if Arc::ptr_eq(&earlier, &current) {
        facts
    } else {
        choose(current, query, whole_bytes)
    }
}

fn choose(index: Arc<Index>, query: &Query, whole_bytes: usize) -> Result<Facts, MentionError> {
    let sources = ProjectView::new(index, query.path, query.script, query.live);
    let mentions = mention::attach(query.prompt, &sources, &query.live.engine_types)?;
    let near = window(query.script, &query.target);
    let relevance = Relevance::new(query, &near, &sources);
    let lines = &query.script.lines;
    let is_short = lines.iter().map(|line| line.text.len() + 1).sum::<usize>() <= whole_bytes;
    let window = if is_short { 0..lines.len() } else { near };
    let project = sources.settings.describe(&query.live.engine_version);
    let scenes = tree_text::describe_users(&sources, &relevance);
    let files = files::describe(&sources.index, query);

    let extra = query
        .script
        .lines
        .len()
        .saturating_sub(sources.index.usual_lines)
        * BYTES_PER_EXTRA_LINE;
    let spent = project.len() + scenes.text.len() + files.len();
    let budget = (BUDGET_BYTES + extra.min(BUDGET_BYTES)).saturating_sub(spent);
    let classes = classes::describe(
        &sources,
        &relevance,
        &window,
        &scenes.scripts,
        &mentions.scripts,
        budget,
    );
    let script = [classes.own, scenes.text, classes.others, files].concat();
    Ok(Facts {
        project,
        mentions: mentions.texts,
        script,
        window,
        images: mentions.images,
        symbols: Symbols::new(sources),
    })
}

fn window(script: &Script, target: &Range<usize>) -> Range<usize> {
    let start = script
        .enclosing_function(target.start)
        .map_or(target.start, |function| function.start);
    let start = start.max(target.start.saturating_sub(FUNCTION_LINES));
    // A marker between functions is often about the one below it.
    let mut below = target.end.saturating_sub(1)..script.lines.len().min(target.end + MARGIN_LINES);
    let end = below
        .find_map(|line| script.enclosing_function(line))
        .map_or(target.end, |function| function.end);
    let end = end.min(target.end + FUNCTION_LINES);
    let start = start.min(target.start.saturating_sub(MARGIN_LINES));
    let end = end.max(target.end + MARGIN_LINES).min(script.lines.len());
    let fitting = |lines: &mut dyn Iterator<Item = usize>| {
        let mut bytes = 0;
        let fits = |line: &usize| {
            bytes += script.lines.get(*line).map_or(0, |line| line.text.len());
            bytes <= SIDE_BYTES
        };
        lines.take_while(fits).count()
    };
    target.start - fitting(&mut (start..target.start).rev())
        ..target.end + fitting(&mut (target.end..end))
}
