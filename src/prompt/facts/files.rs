//! Finds the scenes and assets that a prompt may mean, so that "the jump sound" needs no guessed
//! path.

use std::collections::{HashMap, HashSet};

use super::comma_list::join_within;
use crate::project::{ProjectView, Slot, file_name, folder_of, names_in_text, stems};
use crate::prompt::section::{FactBody, FactHeading, FactSection};

const MAX_LIST_BYTES: usize = 300;
/// More files of one folder are usually frames of one animation.
const MAX_FILES_PER_FOLDER: usize = 3;

struct FileKind {
    /// What a prompt may call such a file.
    words: &'static str,
    extensions: &'static [&'static str],
}

const FILE_KINDS: [FileKind; 5] = [
    FileKind {
        words: "sound sfx music song audio voice",
        extensions: &["wav", "ogg", "mp3"],
    },
    FileKind {
        words: "texture image icon sprite picture",
        extensions: &["png", "jpg", "webp", "svg"],
    },
    FileKind {
        words: "scene spawn instantiate level",
        extensions: &["tscn", "scn", "glb", "gltf"],
    },
    FileKind {
        words: "shader material",
        extensions: &["gdshader", "material", "tres"],
    },
    FileKind {
        words: "dialog dialogue timeline",
        extensions: &["dtl", "dialogue"],
    },
];

/// What a prompt says about the files that it may mean.
struct FileSearch {
    stems: HashSet<Slot>,
    /// Those of the kinds of file that it names.
    extensions: Vec<&'static str>,
}

struct ScoredFile<'a> {
    path: &'a str,
    score: f32,
}

/// Lists the files whose names are most like the prompt's words, if there are any.
pub fn describe(view: &ProjectView, prompt: &str) -> Option<FactSection> {
    let search = FileSearch::new(prompt);
    let mut files = Vec::new();
    for path in view.all_paths() {
        if !path.ends_with(".gd")
            && !view.is_foreign(path)
            && let Some(score) = search.score(path)
        {
            files.push(ScoredFile { path, score });
        }
    }
    if files.is_empty() {
        return None;
    }
    files.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.path.cmp(b.path)));
    let list = join_within(first_of_each_folder(&files), MAX_LIST_BYTES);
    Some(FactSection {
        heading: FactHeading::Files,
        body: FactBody::List(vec![list]),
    })
}

fn first_of_each_folder<'a>(files: &[ScoredFile<'a>]) -> Vec<&'a str> {
    let mut paths = Vec::new();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for file in files {
        let count = counts.entry(folder_of(file.path)).or_default();
        *count += 1;
        if *count <= MAX_FILES_PER_FOLDER {
            paths.push(file.path);
        }
    }
    paths
}

impl FileSearch {
    fn new(prompt: &str) -> Self {
        // A mention names its file already.
        let words = prompt.split(' ').filter(|word| !word.starts_with('@'));
        let stems: HashSet<Slot> = words.flat_map(stems_without_numbers).collect();
        let mut extensions = Vec::new();
        for kind in &FILE_KINDS {
            if stems_without_numbers(kind.words).any(|stem| stems.contains(&stem)) {
                extensions.extend(kind.extensions);
            }
        }
        Self { stems, extensions }
    }

    /// How well a file fits, or none if the prompt lacks a word of its name. Half of the words are
    /// enough if the prompt also names the file's kind.
    fn score(&self, path: &str) -> Option<f32> {
        let (name, extension) = file_name(path).rsplit_once('.')?;
        let mut words = 0.0;
        let mut matches = 0.0;
        for stem in stems_without_numbers(name) {
            words += 1.0;
            if self.stems.contains(&stem) {
                matches += 1.0;
            }
        }
        let is_of_named_kind = self.extensions.contains(&extension);
        let needed = if is_of_named_kind { words / 2.0 } else { words };
        if matches == 0.0 || matches < needed {
            return None;
        }
        let bonus = if is_of_named_kind { 1.0 } else { 0.0 };
        Some(matches * matches / words + bonus)
    }
}

/// The stems in `text`, with `Jump2` read as `Jump`.
fn stems_without_numbers(text: &str) -> impl Iterator<Item = Slot> {
    names_in_text(text)
        .map(|name| name.trim_end_matches(|last: char| last.is_ascii_digit()))
        .flat_map(stems)
}
