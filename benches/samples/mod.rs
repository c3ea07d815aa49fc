//! Real functions to benchmark on, from `examples/` or from the Godot projects that the command
//! line names.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, process};

use godex::gdscript::{Line, Member, MemberKind, Script, outline};
use godex_testkit::workspace::example_game;
use walkdir::{DirEntry, WalkDir};

/// A function, to be answered by its true body.
pub struct Sample {
    /// The script's `res://` path.
    pub path: String,
    /// The whole script, with `\n` line ends.
    pub source: Rc<str>,
    pub name: String,
    /// The lines after the function's header.
    pub body: Range<usize>,
}

impl Sample {
    /// A prompt that describes the function only by its name.
    pub fn prompt(&self) -> String {
        self.name.replace('_', " ").trim().to_owned()
    }

    /// The script with a marker, on line `body.start`, in place of the body.
    pub fn with_marker(&self) -> String {
        let script = Script::new(&self.source);
        let indent = script.lines[self.body.clone()]
            .iter()
            .find(|line| line.starts_statement())
            .map_or("\t", Line::indent);
        let marker = format!("{indent}#I {} /#", self.prompt());
        let mut lines: Vec<&str> = script.lines.iter().map(|line| line.text).collect();
        lines.splice(self.body.clone(), [marker.as_str()]);
        lines.join("\n")
    }
}

/// The folders that the command line names, or else the example game. Exits if one of them is no
/// Godot project.
pub fn projects() -> Vec<PathBuf> {
    let mut projects: Vec<PathBuf> = env::args_os()
        .skip(1)
        .filter(|argument| !argument.to_string_lossy().starts_with("--"))
        .map(PathBuf::from)
        .collect();
    if projects.is_empty() {
        projects.push(example_game());
    }
    for project in &projects {
        if !project.join("project.godot").is_file() {
            let project = project.display();
            eprintln!("{project} has no project.godot. Name the folders of Godot projects.");
            process::exit(2);
        }
    }
    projects
}

/// The `res://` path and the place on disk of every file that Godot sees, in order.
pub fn files(project: &Path) -> Vec<(String, PathBuf)> {
    let entries = WalkDir::new(project)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden_from_godot(entry));
    let mut files = Vec::new();
    for entry in entries.flatten() {
        if entry.file_type().is_file()
            && let Some(path) = resource_path(project, entry.path())
        {
            files.push((path, entry.into_path()));
        }
    }
    files
}

fn is_hidden_from_godot(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with('.') || entry.path().join(".gdignore").exists()
}

fn resource_path(project: &Path, file: &Path) -> Option<String> {
    let relative = file.strip_prefix(project).ok()?.to_str()?;
    Some(format!("res://{}", relative.replace('\\', "/")))
}

/// At most `limit` of the top-level functions outside `addons/`. They are evenly spread, and the
/// same on every run.
pub fn samples(project: &Path, limit: usize) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (path, file) in files(project) {
        if path.ends_with(".gd")
            && !path.starts_with("res://addons/")
            && let Ok(text) = fs::read_to_string(file)
        {
            samples.extend(samples_in_script(&path, &text));
        }
    }
    thin_out(samples, limit)
}

fn samples_in_script(path: &str, text: &str) -> Vec<Sample> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let source: Rc<str> = text.into();
    let script = Script::new(&source);
    let mut samples = Vec::new();
    for member in outline(&script).members {
        if member.kind == MemberKind::Function
            && let Some(body) = working_body(&script, &member)
        {
            samples.push(Sample {
                path: path.into(),
                source: Rc::clone(&source),
                name: member.name,
                body,
            });
        }
    }
    samples
}

/// The lines after a function's header, if they hold any statement other than `pass`.
fn working_body(script: &Script, function: &Member) -> Option<Range<usize>> {
    let body = script.logical_line(function.declared_at).end..function.lines.end;
    let lines = script.lines.get(body.clone())?;
    let mut statements = lines.iter().filter(|line| line.starts_statement());
    if statements.all(|line| line.code() == "pass") {
        return None;
    }
    Some(body)
}

/// Keeps at most `limit` samples, by cutting the list into equal parts and taking the last of each.
fn thin_out(samples: Vec<Sample>, limit: usize) -> Vec<Sample> {
    let count = samples.len();
    if count <= limit {
        return samples;
    }
    let mut kept = Vec::new();
    for (position, sample) in samples.into_iter().enumerate() {
        let part = position * limit / count;
        let next_part = (position + 1) * limit / count;
        if next_part != part {
            kept.push(sample);
        }
    }
    kept
}
