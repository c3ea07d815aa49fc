//! Finds the scenes and assets that a prompt may mean, so that "the jump sound" needs no guessed path.

use std::collections::{HashMap, HashSet};

use super::Query;
use super::index::Index;
use super::scene::{file_name, folder, is_foreign};
use super::settings::join_within;
use super::vocabulary::{Slot, names, stems};

const LIST_BYTES: usize = 300;
/// Of the words in a file's name.
const LEAST_SHARE: f32 = 0.5;
/// What a word of the prompt is worth in a folder's name, beside one in the file's.
const FOLDER_WORTH: f32 = 0.3;
/// More files of one folder are usually frames of one animation.
const FILES_PER_FOLDER: usize = 3;

pub fn describe(index: &Index, query: &Query) -> String {
    let asked: HashSet<Slot> = words(query.prompt).collect();
    let scenes = index.files.keys().map(|path| &**path).filter(|path| path.ends_with(".tscn"));
    let paths = scenes.chain(index.assets.iter().map(String::as_str)).filter(|path| !is_foreign(path, query.path));
    let mut scored: Vec<_> = paths.filter_map(|path| Some((score(path, &asked)?, path))).collect();
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
    let mut counts = HashMap::<&str, usize>::new();
    scored.retain(|(_, path)| {
        *counts.entry(folder(path)).and_modify(|count| *count += 1).or_insert(1) <= FILES_PER_FOLDER
    });
    let list = join_within(scored.iter().map(|(_, path)| *path), LIST_BYTES);
    if list.is_empty() { list } else { format!("## Files named like words of the request\n{list}\n") }
}

fn score(path: &str, asked: &HashSet<Slot>) -> Option<f32> {
    let name = file_name(path);
    let count =
        |text| words(text).fold((0.0, 0.0), |(hits, all), word| (hits + f32::from(asked.contains(&word)), all + 1.0));
    let (hits, all) = count(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    (hits > 0.0 && hits >= LEAST_SHARE * all).then(|| hits * hits / all + FOLDER_WORTH * count(folder(path)).0)
}

fn words(text: &str) -> impl Iterator<Item = Slot> {
    names(text).flat_map(|(name, _)| stems(name.trim_end_matches(|last: char| last.is_ascii_digit())))
}
