//! What an edit changed, part by part. It comes from the two texts, so a deletion counts too.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::comparison::Comparison;
use super::diagnostic::{Diagnostic, DiagnosticKind};
use super::parts::{ScriptPart, SplitScript};
use crate::gdscript::{Line, Member, MemberKind, starts_export_group, words};

#[derive(Default)]
pub struct PartDifference<'a> {
    /// The `code_hash` of each part that was added, removed, changed or written again.
    pub changed_parts: HashSet<u64>,
    /// The names whose declaration was added, removed or changed.
    pub redeclared_names: HashSet<&'a str>,
    /// The untyped functions and variables for which Godot may infer another type.
    pub reinferred_names: HashSet<&'a str>,
    /// True if a base class, an inner class's header or the like changed. That can break anything.
    pub changes_skeleton: bool,
    /// The words of the skeleton before the edit.
    pub skeleton_words: HashSet<&'a str>,
    /// The words of the changed parts, before and after the edit.
    changed_words: HashSet<&'a str>,
    /// True if some class may lack a method that it did not lack before.
    may_lack_method: bool,
}

impl<'a> PartDifference<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        let mut difference = Self::default();
        difference.compare_parts(comparison);
        difference.compare_assignments(comparison);
        difference.compare_skeletons(comparison);
        difference
    }

    /// Whether the edit can have brought this error about what a class lacks.
    pub fn may_cause(&self, error: &Diagnostic) -> bool {
        match error.kind() {
            DiagnosticKind::Unused { name } => self.changed_words.contains(name),
            DiagnosticKind::Unimplemented => self.may_lack_method,
            _ => true,
        }
    }

    fn compare_parts(&mut self, comparison: &'a Comparison) {
        self.changed_parts = unmatched(comparison, |part| part.code_hash);
        for part in &comparison.after.parts {
            if comparison.wrote_any(&part.lines) {
                self.changed_parts.insert(part.code_hash);
            }
        }

        let changed_heads = unmatched(comparison, |part| part.head_hash);
        for script in [&comparison.before, &comparison.after] {
            for part in self.changed_in(script) {
                self.changed_words.extend(script.words_in(&part.lines));
                let names = part.names.iter().map(String::as_str);
                if changed_heads.contains(&part.head_hash) {
                    self.redeclared_names.extend(names);
                } else if part.infers_return_type {
                    self.reinferred_names.extend(names);
                }
            }
        }
        let old_parts = self.changed_in(&comparison.before);
        self.may_lack_method = old_parts
            .iter()
            .any(|part| changed_heads.contains(&part.head_hash));
    }

    /// Finds the untyped variables that lost an assignment. Godot takes `var items = []` for an
    /// array until it meets an assignment of something else, in any function.
    fn compare_assignments(&mut self, comparison: &'a Comparison) {
        let new_lines = self.changed_code(&comparison.after);
        let mut assigned = HashSet::new();
        for code in self.changed_code(&comparison.before).difference(&new_lines) {
            if let Some((target, _)) = code.rsplit_once('=') {
                assigned.extend(words(target));
            }
        }
        if assigned.is_empty() {
            return;
        }
        for member in comparison.after.members() {
            if assigned.contains(member.name.as_str()) && is_untyped_variable(member) {
                self.reinferred_names.insert(&member.name);
            }
        }
    }

    fn compare_skeletons(&mut self, comparison: &'a Comparison) {
        // A class with a new name matters only to code that mentions that name.
        let classes = new_classes(comparison);
        let mut class_lines = Vec::new();
        for class in classes {
            self.redeclared_names.insert(&class.name);
            self.may_lack_method = true;
            class_lines.push(class.lines.clone());
        }

        let old = binding_skeleton(&comparison.before, &[]);
        let new = binding_skeleton(&comparison.after, &class_lines);
        let old_code = old.iter().map(|line| line.without_comment());
        let new_code = new.iter().map(|line| line.without_comment());
        // A line that is the same but was written may have moved, as `@warning_ignore_restore` can.
        let is_written = new.iter().any(|line| comparison.wrote(line.number));
        self.changes_skeleton = is_written || old_code.ne(new_code);
        for line in old {
            self.skeleton_words.extend(words(line.code()));
        }
    }

    fn changed_in(&self, script: &'a SplitScript) -> Vec<&'a ScriptPart> {
        let parts = script.parts.iter();
        parts
            .filter(|part| self.changed_parts.contains(&part.code_hash))
            .collect()
    }

    /// The code of each line in the changed parts.
    fn changed_code(&self, script: &'a SplitScript) -> HashSet<&'a str> {
        let parts = self.changed_in(script).into_iter();
        parts
            .flat_map(|part| part.lines.clone())
            .map(|line| script.code(line))
            .collect()
    }
}

/// The hashes that one script has more often than the other. Counting finds a repeated member.
fn unmatched(comparison: &Comparison, hash: fn(&ScriptPart) -> u64) -> HashSet<u64> {
    let mut surplus: HashMap<u64, isize> = HashMap::new();
    for part in &comparison.after.parts {
        *surplus.entry(hash(part)).or_default() += 1;
    }
    for part in &comparison.before.parts {
        *surplus.entry(hash(part)).or_default() -= 1;
    }
    surplus.retain(|_, count| *count != 0);
    surplus.into_keys().collect()
}

fn is_untyped_variable(member: &Member) -> bool {
    let declaration = format!("var {}", member.name);
    let Some((_, rest)) = member.signature.split_once(&declaration) else {
        return false;
    };
    member.kind.is_variable() && rest.trim_start().starts_with('=')
}

/// The inner classes whose names the script did not declare before the edit.
fn new_classes<'a>(comparison: &'a Comparison) -> Vec<&'a Member> {
    let mut classes = comparison.after.members();
    classes.retain(|member| member.kind == MemberKind::Class);
    if !classes.is_empty() {
        let old_names = comparison.before.declared_names();
        classes.retain(|class| !old_names.contains(class.name.as_str()));
    }
    classes
}

/// The lines of the skeleton that can change the meaning of other lines, but for those in `except`.
fn binding_skeleton<'s, 'a>(
    script: &'s SplitScript<'a>,
    except: &[Range<usize>],
) -> Vec<&'s Line<'a>> {
    let mut lines = script.skeleton();
    lines.retain(|line| !starts_export_group(line.first_word()));
    lines.retain(|line| !except.iter().any(|lines| lines.contains(&line.number)));
    lines
}
