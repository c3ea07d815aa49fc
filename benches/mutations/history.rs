//! Right answers that nobody made up: the changes of functions in a project's Git history.

use std::path::Path;
use std::process::Command;

use godex::gdscript::{MemberKind, Script, outline};
use godex::text::diff;

use crate::case::Case;
use crate::fixture::{code, edits};

const MAX_COMMITS: usize = 400;
const MAX_REWRITES: usize = 400;

/// One function before and after a commit.
pub struct Rewrite {
    pub commit: String,
    subject: String,
    old: Vec<String>,
    new: Vec<String>,
}

impl Rewrite {
    pub fn as_code(&self) -> Case {
        Case::right(self.marked(), code(&self.new.join("\n")), self.expected())
    }

    /// One edit, from the line above the first change to the last change.
    pub fn as_edits(&self) -> Case {
        let differences = diff::differences(&self.old, &self.new);
        let first = &differences[0];
        let last = &differences[differences.len() - 1];
        let block = self.old.join("\n");
        let mut start = first.old.start.saturating_sub(1);
        let mut find = self.old[start..last.old.end.max(1)].join("\n");
        while start > 0 && block.matches(find.trim()).count() != 1 {
            start -= 1;
            find = self.old[start..last.old.end].join("\n");
        }
        let end = last.new.end + usize::from(last.old.end == 0);
        let replace = self.new[start..end].join("\n");
        Case::right(self.marked(), edits(&[(&find, &replace)]), self.expected())
    }

    fn marked(&self) -> String {
        format!("#F {}\n{}\n/#\n", self.subject, self.old.join("\n"))
    }

    fn expected(&self) -> String {
        format!("{}\n", self.new.join("\n"))
    }
}

/// From the newest commits that change a single script. A folder with no history has none.
pub fn rewrites(project: &Path) -> Vec<Rewrite> {
    let limit = format!("--max-count={MAX_COMMITS}");
    let format = "--format=%x00%h %s";
    let arguments = [
        "log",
        "--no-merges",
        "--name-only",
        "--relative",
        &limit,
        format,
    ];
    let log = git(project, &[&arguments[..], &["--", "*.gd"]].concat());
    let mut rewrites = Vec::new();
    for entry in log.split('\0') {
        let lines: Vec<&str> = entry.lines().filter(|line| !line.is_empty()).collect();
        if let [title, path] = lines[..]
            && let Some((commit, subject)) = title.split_once(' ')
        {
            let old = git(project, &["show", &format!("{commit}~:./{path}")]);
            let new = git(project, &["show", &format!("{commit}:./{path}")]);
            rewrites.extend(changed_functions(commit, subject, &old, &new));
        }
    }
    rewrites.truncate(MAX_REWRITES);
    rewrites
}

fn changed_functions(commit: &str, subject: &str, old: &str, new: &str) -> Vec<Rewrite> {
    let new_functions = functions(new);
    let mut rewrites = Vec::new();
    for (name, old) in functions(old) {
        if let Some((_, new)) = new_functions.iter().find(|(other, _)| *other == name)
            && *new != old
        {
            rewrites.push(Rewrite {
                commit: commit.into(),
                subject: subject.into(),
                old,
                new: new.clone(),
            });
        }
    }
    rewrites
}

/// The name and the lines of each function.
fn functions(text: &str) -> Vec<(String, Vec<String>)> {
    let script = Script::new(text);
    let mut functions = Vec::new();
    for member in outline(&script).members {
        if member.kind == MemberKind::Function {
            let lines = script.lines[member.lines].iter();
            let texts = lines.map(|line| line.text.trim_end().to_owned());
            functions.push((member.name, texts.collect()));
        }
    }
    functions
}

/// What Git prints, which is nothing if it fails.
fn git(project: &Path, arguments: &[&str]) -> String {
    let output = Command::new("git")
        .current_dir(project)
        .args(arguments)
        .output();
    let bytes = output.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
