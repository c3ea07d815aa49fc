//! Finds the scenes and assets that a prompt may mean, so that "the jump sound" needs no guessed path.

use std::collections::{HashMap, HashSet};

use super::Query;
use crate::project::configuration::join_within;
use crate::project::index::Index;
use crate::project::scene::{file_name, folder, is_foreign};
use crate::project::vocabulary::{Slot, names, stems};

const LIST_BYTES: usize = 300;
/// Words for a kind of file, and its extensions. Half of a file's name is enough if the prompt also names its kind.
const KINDS: [(&str, &[&str]); 5] = [
    ("sound sfx music song audio voice", &["wav", "ogg", "mp3"]),
    (
        "texture image icon sprite picture",
        &["png", "jpg", "webp", "svg"],
    ),
    (
        "scene spawn instantiate level",
        &["tscn", "scn", "glb", "gltf"],
    ),
    ("shader material", &["gdshader", "material", "tres"]),
    ("dialog dialogue timeline", &["dtl", "dialogue"]),
];
/// More files of one folder are usually frames of one animation.
const FILES_PER_FOLDER: usize = 3;

pub fn describe(index: &Index, query: &Query) -> String {
    let asked: HashSet<Slot> = query
        .prompt
        .split(' ')
        .filter(|word| !word.starts_with('@'))
        .flat_map(words)
        .collect();
    let kinds = KINDS
        .iter()
        .filter(|(kind, _)| words(kind).any(|word| asked.contains(&word)));
    let kinds: Vec<_> = kinds
        .flat_map(|(_, extensions)| extensions.iter().copied())
        .collect();
    let scenes = index
        .files
        .keys()
        .map(|path| &**path)
        .filter(|path| path.ends_with(".tscn"));
    let paths = scenes
        .chain(index.assets.iter().map(String::as_str))
        .filter(|path| !is_foreign(path, query.path));
    let mut scored: Vec<_> = paths
        .filter_map(|path| Some((score(path, &asked, &kinds)?, path)))
        .collect();
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
    let mut counts = HashMap::<&str, usize>::new();
    scored.retain(|(_, path)| {
        *counts
            .entry(folder(path))
            .and_modify(|count| *count += 1)
            .or_insert(1)
            <= FILES_PER_FOLDER
    });
    let list = join_within(scored.iter().map(|(_, path)| *path), LIST_BYTES);
    if list.is_empty() {
        list
    } else {
        format!("## Files named like words of the request\n{list}\n")
    }
}

fn score(path: &str, asked: &HashSet<Slot>, kinds: &[&str]) -> Option<f32> {
    let (name, extension) = file_name(path).rsplit_once('.')?;
    let (hits, all) = words(name).fold((0.0, 0.0), |(hits, all), word| {
        (hits + f32::from(asked.contains(&word)), all + 1.0)
    });
    let is_of_kind = kinds.contains(&extension);
    (hits > 0.0 && hits * if is_of_kind { 2.0 } else { 1.0 } >= all)
        .then(|| hits * hits / all + f32::from(is_of_kind))
}

fn words(text: &str) -> impl Iterator<Item = Slot> {
    names(text)
        .flat_map(|(name, _)| stems(name.trim_end_matches(|last: char| last.is_ascii_digit())))
}
