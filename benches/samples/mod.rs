//! Real functions to benchmark on, from `examples/` or from the Godot projects named in the arguments.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use godex::gdscript::{MemberKind, Script, outline};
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

/// The folders that the command line names, or else the example project.
pub fn projects() -> Vec<PathBuf> {
    let arguments = std::env::args_os()
        .skip(1)
        .filter(|argument| !argument.to_string_lossy().starts_with("--"));
    let mut projects: Vec<_> = arguments.map(PathBuf::from).collect();
    if projects.is_empty() {
        projects.push(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    }
    if let Some(wrong) = projects
        .iter()
        .find(|project| !project.join("project.godot").is_file())
    {
        eprintln!(
            "{} has no project.godot. Name the folders of Godot projects.",
            wrong.display()
        );
        std::process::exit(2);
    }
    projects
}

/// The `res://` path and place on disk of every file that Godot sees, in order.
pub fn files(project: &Path) -> Vec<(String, PathBuf)> {
    let is_seen = |entry: &DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.')
            || entry.path().join(".gdignore").exists();
        entry.depth() == 0 || !is_hidden
    };
    let entries = WalkDir::new(project)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_seen)
        .flatten();
    let file = |entry: DirEntry| {
        let relative = entry
            .path()
            .strip_prefix(project)
            .ok()?
            .to_str()?
            .replace('\\', "/");
        entry
            .file_type()
            .is_file()
            .then(|| (format!("res://{relative}"), entry.into_path()))
    };
    entries.filter_map(file).collect()
}

/// At most `limit` of the top-level functions outside `addons/`, evenly spread and the same on every run.
pub fn samples(project: &Path, limit: usize) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (path, file) in files(project) {
        if !path.ends_with(".gd") || path.starts_with("res://addons/") {
            continue;
        }
        let Ok(text) = fs::read_to_string(file) else {
            continue;
        };
        let source: Rc<str> = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .into();
        let script = Script::new(&source);
        for function in outline(&script)
            .members
            .into_iter()
            .filter(|member| member.kind == MemberKind::Function)
        {
            let mut lines = function
                .lines
                .clone()
                .skip_while(|line| !script.lines[*line].starts_function())
                .skip(1);
            let Some(first) = lines.find(|line| !script.lines[*line].continues()) else {
                continue;
            };
            let body = first..function.lines.end;
            let mut statements = script.lines[body.clone()]
                .iter()
                .filter(|line| line.starts_statement());
            if statements.any(|line| line.without_comment().trim() != "pass") {
                samples.push(Sample {
                    path: path.clone(),
                    source: source.clone(),
                    name: function.name,
                    body,
                });
            }
        }
    }
    let count = samples.len();
    let is_taken = |position: usize| {
        count <= limit || position * limit / count != (position + 1) * limit / count
    };
    samples
        .into_iter()
        .enumerate()
        .filter(|(position, _)| is_taken(*position))
        .map(|(_, sample)| sample)
        .collect()
}

impl Sample {
    /// Describes the function only by its name.
    pub fn prompt(&self) -> String {
        self.name.replace('_', " ").trim().to_owned()
    }

    /// The script with a marker, on line `body.start`, in place of the body.
    pub fn with_marker(&self) -> String {
        let script = Script::new(&self.source);
        let first = script.lines[self.body.clone()]
            .iter()
            .find(|line| line.starts_statement());
        let marker = format!(
            "{}#I {} /#",
            first.map_or("\t", |line| line.indent()),
            self.prompt()
        );
        let mut lines: Vec<_> = script.lines.iter().map(|line| line.text).collect();
        lines.splice(self.body.clone(), [marker.as_str()]);
        lines.join("\n")
    }
}
