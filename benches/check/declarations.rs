//! Changes declarations in real scripts, and compares the check with a compile of the whole script.
//!
//! Each script is made long, so that the check leaves out all that it thinks the edit cannot
//! affect.

use std::collections::BTreeSet;
use std::ops::Range;

use godex::gdscript::{Member, Script, outline};
use regex::Regex;

use crate::report::{Share, list, some_of};
use crate::rig::{Rig, ScriptEdit};
use crate::samples::Sample;

const MAX_EDITS: usize = 1500;
/// A verdict lists no more than this.
const MAX_REPORTED_ERRORS: usize = 12;

/// Patterns in a declaration's first line, each with what replaces it.
const CHANGES: [(&str, &str); 11] = [
    (
        r"\b(func|var|const|signal|enum|class) (\w+)",
        "$1 ${2}_renamed",
    ),
    (r"\bfunc (\w+)\(", "func $1(extra: int, "),
    (r"^(\s*)static ", "$1"),
    (r"^(\s*)(func|var) ", "${1}static $2 "),
    (r"^(\s*)@onready ", "$1"),
    (r"-> [\w.\[\]]+:$", "-> Vector4:"),
    (r" -> [\w.\[\]]+:$", ":"),
    (r"^(\s*)func .*:$", "$0\n$1\tawait null"),
    (r"\bvar (\w+).*[^:({\[]$", "var $1 := Vector4()"),
    (r"\bvar (\w+).*[^:({\[]$", "var $1 = 0.5"),
    (r"\bconst (\w+).*[^({\[]$", "const $1 = Vector4()"),
];

/// Some lines of a script, and those that take their place.
struct LineChange<'a> {
    sample: &'a Sample,
    old_lines: Range<usize>,
    new_lines: Vec<String>,
}

pub fn compare_with_whole_script(rig: &Rig, samples: &[Sample]) {
    let mut patterns = Vec::new();
    for (pattern, new) in CHANGES {
        patterns.push((Regex::new(pattern).expect("the pattern is valid"), new));
    }
    let mut changes = Vec::new();
    for functions in samples.chunk_by(|sample, next| sample.path == next.path) {
        let sample = &functions[0];
        // Only in a script that compiles is every error the edit's.
        if rig.errors(&sample.path, &sample.source).is_empty() {
            let script = Script::new(&sample.source);
            for member in with_inner_members(&outline(&script).members) {
                changes.extend(changes_to(sample, &script, member, &patterns));
            }
        }
    }

    let mut hidden = Share::default();
    let mut partly_hidden = Share::default();
    let mut false_alarms = Share::default();
    for change in some_of(&changes, MAX_EDITS) {
        let path = &change.sample.path;
        let edit = change.edit();
        let errors = rig.errors(path, &edit.after);
        let (verdict, _) = rig.check(path, &edit.in_long_script());
        let expected: BTreeSet<usize> = errors.iter().map(|error| error.line).collect();
        let found: BTreeSet<usize> = verdict.errors.iter().map(|error| error.line).collect();
        let is_cut_short = verdict.errors.len() == MAX_REPORTED_ERRORS;
        let misses_line = !found.is_superset(&expected) && !is_cut_short;
        if expected.is_empty() {
            false_alarms.count(!found.is_empty());
        } else {
            hidden.count(found.is_empty());
            partly_hidden.count(misses_line);
        }
        if misses_line || !found.is_subset(&expected) {
            let change_text = format!("{:?} -> {:?}", change.old_lines, change.new_lines);
            let lines = format!("errors on {found:?}, not {expected:?}");
            list(
                change.sample,
                format!(
                    "{change_text}: {lines} {:?} {:?}",
                    verdict.unchecked,
                    errors.first()
                ),
            );
        }
    }
    println!("  changed declarations that break the script, and pass (target none): {hidden}");
    println!("  those with a broken line that is not reported: {partly_hidden}");
    println!("  those that break nothing, and are held back (target none): {false_alarms}");
}

fn with_inner_members(members: &[Member]) -> Vec<&Member> {
    let mut all = Vec::new();
    for member in members {
        all.push(member);
        all.extend(with_inner_members(&member.members));
    }
    // An enum's values have the lines of the enum.
    all.dedup_by_key(|member| member.declared_at);
    all
}

/// The member deleted, repeated, and with each of the `patterns` that fits.
fn changes_to<'a>(
    sample: &'a Sample,
    script: &Script,
    member: &Member,
    patterns: &[(Regex, &str)],
) -> Vec<LineChange<'a>> {
    let own_lines = script.lines[member.lines.clone()].iter();
    let deleted = LineChange {
        sample,
        old_lines: member.lines.clone(),
        new_lines: Vec::new(),
    };
    let repeated = LineChange {
        sample,
        old_lines: member.lines.end..member.lines.end,
        new_lines: own_lines.map(|line| line.text.to_owned()).collect(),
    };
    let mut changes = vec![deleted, repeated];

    let line = script.lines[member.declared_at].without_comment();
    for (pattern, new) in patterns {
        if pattern.is_match(line) {
            let changed = pattern.replace(line, *new);
            changes.push(LineChange {
                sample,
                old_lines: member.declared_at..member.declared_at + 1,
                new_lines: changed.lines().map(str::to_owned).collect(),
            });
        }
    }
    changes
}

impl LineChange<'_> {
    fn edit(&self) -> ScriptEdit {
        let mut lines: Vec<&str> = self.sample.source.split('\n').collect();
        let new_lines = self.new_lines.iter().map(String::as_str);
        lines.splice(self.old_lines.clone(), new_lines);
        let written = self.old_lines.start..self.old_lines.start + self.new_lines.len();
        ScriptEdit {
            before: self.sample.source.to_string(),
            after: lines.join("\n"),
            written: vec![written],
        }
    }
}
