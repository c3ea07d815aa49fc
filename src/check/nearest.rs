//! Finds the real names that a wrong one was probably meant to be.

use std::collections::HashSet;

const MAX_NEAREST: usize = 3;
const MIN_LIKENESS: f64 = 0.62;
/// A name that is this much less alike than the best is not worth listing beside it.
const MAX_GAP_TO_BEST: f64 = 0.2;
/// The least likeness of two names that share their words or their last step.
const RELATED_LIKENESS: f64 = 0.65;

/// The few `items` whose names are most like `wrong`, best first.
pub fn nearest<T>(wrong: &str, items: Vec<T>, name_of: impl Fn(&T) -> &str) -> Vec<T> {
    let mut seen = HashSet::new();
    let mut scored = Vec::new();
    for item in items {
        let name = name_of(&item);
        if name != wrong && seen.insert(name.to_owned()) {
            scored.push((likeness(wrong, name), item));
        }
    }
    scored.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    scored.truncate(MAX_NEAREST);
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    scored.retain(|(score, _)| *score >= MIN_LIKENESS.max(best - MAX_GAP_TO_BEST));
    scored.into_iter().map(|(_, item)| item).collect()
}

/// From 0 to 1. Godot 4 added or dropped a word in many names, as in `rect_size` and
/// `change_scene_to_file`, and a wrong node path often has the right last step.
fn likeness(wrong: &str, real: &str) -> f64 {
    let wrong = wrong.to_lowercase();
    let real = real.to_lowercase();
    let spelling = strsim::normalized_damerau_levenshtein(&wrong, &real);
    if has_words_of(&wrong, &real)
        || has_words_of(&real, &wrong)
        || last_step(&wrong) == last_step(&real)
    {
        RELATED_LIKENESS + spelling * (1.0 - RELATED_LIKENESS)
    } else {
        spelling
    }
}

/// True if `name` holds all of `part` as whole words. One or two letters would match by chance.
fn has_words_of(name: &str, part: &str) -> bool {
    part.len() > 2 && delimited(name).contains(&delimited(part))
}

fn delimited(name: &str) -> String {
    format!("_{}_", name.replace(['/', '%'], "_"))
}

/// The name of the node that a path leads to.
pub fn last_step(path: &str) -> &str {
    path.rsplit(['/', '%']).next().unwrap_or(path)
}
