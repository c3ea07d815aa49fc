//! Recall: replaces a real function's body with a marker that gives only its name, and counts how
//! many of the project-defined names in the true body are in the request, as whole identifiers.
//!
//! `cargo bench --bench recall -- [--misses] [PROJECT...]`

mod judge;
#[path = "../samples/mod.rs"]
mod samples;
mod tally;

use std::collections::HashSet;
use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use godex::gdscript::{Script, words};
use godex::project::{EditorSnapshot, Project};
use godex::prompt::{FactSection, MentionError, Query, gather};
use judge::{Judge, engine_names};
use samples::Sample;
use tally::{CountedName, Tally};

const MAX_SAMPLES: usize = 1_000;
/// The request is compared with one that holds only this many lines around the marker.
const BASELINE_LINES: usize = 40;
const RESOURCE_EXTENSIONS: [&str; 3] = ["tscn", "tres", "godot"];
/// A longer string in a resource is not taken for a name.
const MAX_SCENE_NAME_BYTES: usize = 79;

fn main() -> Result<(), Box<dyn Error>> {
    let engine_names = engine_names()?;
    println!(
        "Recall of project-defined names (target: 95% at a median of 8 KB); \
         pairs are median / p95\n"
    );
    println!("{}", Tally::header());
    for project in samples::projects() {
        let folder = project.canonicalize()?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        println!("{}", measure_project(&project, &engine_names)?.row(&name));
    }
    Ok(())
}

fn measure_project(
    original: &Path,
    engine_names: &HashSet<String>,
) -> Result<Tally, Box<dyn Error>> {
    // The body is taken out of a copy on disk too, so that no part of the facts can have seen it.
    let copy = tempfile::tempdir()?;
    let scene_names = copy_project(original, copy.path())?;
    let judge = Judge {
        engine_names,
        scene_names: &scene_names,
    };
    let project = Project::new(copy.path().to_owned());
    let mut tally = Tally::default();
    for sample in samples::samples(original, MAX_SAMPLES) {
        write_file(copy.path(), &sample.path, sample.with_marker().as_bytes())?;
        project.refresh();
        measure_sample(&project, &sample, &judge, &mut tally)?;
        write_file(copy.path(), &sample.path, sample.source.as_bytes())?;
    }
    Ok(tally)
}

fn measure_sample(
    project: &Project,
    sample: &Sample,
    judge: &Judge,
    tally: &mut Tally,
) -> Result<(), MentionError> {
    let text = sample.with_marker();
    let script = Script::new(&text);
    let marker = sample.body.start;
    let query = Query {
        path: &sample.path,
        script: &script,
        target: marker..marker + 1,
        prompt: &sample.prompt(),
        live: &EditorSnapshot::default(),
        is_question: false,
    };
    let start = Instant::now();
    let facts = gather(project, &query)?;
    tally.times.push(start.elapsed());

    let printed: String = facts.sections().map(FactSection::to_string).collect();
    let window = text_of(&script, facts.window.clone());
    tally.fact_bytes.push(printed.len());
    tally.window_bytes.push(window.len());

    let margin = BASELINE_LINES / 2;
    let baseline = text_of(&script, marker.saturating_sub(margin)..marker + margin);
    let baseline_words: HashSet<&str> = words(&baseline).collect();
    let request_words: HashSet<&str> = words(&printed).chain(words(&window)).collect();
    let lists_misses = env::args().any(|argument| argument == "--misses");
    for (name, origin) in judge.names_used(sample, &facts.symbols) {
        let is_in_request = request_words.contains(name.as_str());
        if lists_misses && !is_in_request {
            eprintln!(
                "missed {origin:?} {name} in {} {}",
                sample.path, sample.name
            );
        }
        tally.names.push(CountedName {
            origin,
            is_in_request,
            is_in_baseline: baseline_words.contains(name.as_str()),
        });
    }
    Ok(())
}

/// Copies scripts and resources, and leaves the other files empty. Returns the strings in the
/// resources, among which are the names of all nodes, groups and animations.
fn copy_project(original: &Path, copy: &Path) -> io::Result<HashSet<String>> {
    let mut scene_names = HashSet::new();
    for (path, file) in samples::files(original) {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_resource = RESOURCE_EXTENSIONS.contains(&extension);
        let mut bytes = Vec::new();
        if is_resource || matches!(extension, "gd" | "uid") {
            bytes = fs::read(file)?;
        }
        if is_resource {
            for text in String::from_utf8_lossy(&bytes).split('"') {
                if text.len() <= MAX_SCENE_NAME_BYTES {
                    scene_names.insert(text.to_owned());
                }
            }
        }
        write_file(copy, &path, &bytes)?;
    }
    Ok(scene_names)
}

/// Writes a file and dates it in the past, as it would be in a project that has been open a while.
fn write_file(project: &Path, path: &str, bytes: &[u8]) -> io::Result<()> {
    let location = project.join(path.trim_start_matches("res://"));
    fs::create_dir_all(location.parent().unwrap_or(project))?;
    let mut file = File::create(location)?;
    file.write_all(bytes)?;
    file.set_modified(SystemTime::now() - Duration::from_secs(60))
}

/// The text of those of `lines` that the script has.
fn text_of(script: &Script, lines: Range<usize>) -> String {
    let mut text = String::new();
    for line in script.lines.iter().take(lines.end).skip(lines.start) {
        text.push_str(line.text);
        text.push('\n');
    }
    text
}
