//! Decides which of the edited script's errors are the edit's fault.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::LazyLock;

use regex::Regex;

use super::complaint::Complaint;
use super::excerpt::Compiled;
use super::{Diagnostic, Edit, Problem, Unavailable, Verdict};
use crate::pattern;

pub fn judge(edit: &Edit, before: &Compiled, after: &Compiled) -> Verdict {
    let Sorted {
        mut new,
        rewritten,
        kept,
    } = Sorted::new(edit, before, after);
    let mut doubts = rewritten;
    let mut unchecked = None;
    if !before.analysed && after.analysed {
        // The edit repaired the syntax, so Godot sees the script's other errors for the first time.
        let old_lines: HashSet<_> = (0..edit.before.script.lines.len())
            .map(|line| edit.before.code(line))
            .collect();
        let (old_names, names) = (edit.before.declared(), edit.after.declared());
        let was_removed = |name| old_names.contains(name) && !names.contains(name);
        for error in std::mem::take(&mut new) {
            let is_written = edit.wrote(error.line);
            if is_written && !old_lines.contains(edit.after.code(error.line))
                || missing(error).is_some_and(was_removed)
            {
                new.push(error);
            } else if is_written {
                doubts.push(error);
            }
        }
    } else if !before.analysed {
        // After its first error the parser is guessing, and mistakes in one place show up in another.
        let is_written = |error: &Diagnostic| edit.wrote(edit.after.statement_start(error.line));
        let starts_in_answer = after
            .errors()
            .min_by_key(|error| error.line)
            .is_some_and(is_written);
        new.retain(|error| starts_in_answer && is_written(error));
        doubts.extend(kept);
        doubts.retain(|error| starts_in_answer && is_written(error));
        let first = after.errors().next().filter(|_| new.is_empty());
        unchecked = first.map(|error| Unavailable::Blocked {
            line: error.line,
            message: error.message.clone(),
        });
    }
    if !after.analysed {
        // A statement's later syntax errors only follow from its first.
        let mut statements = HashSet::new();
        new.retain(|error| statements.insert(edit.after.statement_start(error.line)));
    }
    let excused: Vec<_> = new
        .iter()
        .filter_map(|error| Some((error.line, excuse(edit, error)?)))
        .collect();
    let excused_lines: HashSet<_> = excused.iter().map(|(line, _)| *line).collect();
    new.retain(|error| !excused_lines.contains(&error.line));
    let unchecked = unchecked.or(excused.into_iter().next().map(|(_, why)| why));
    Verdict {
        errors: problems(edit, new),
        doubts: problems(edit, doubts),
        unchecked,
    }
}

/// Why an error is another script's fault, so that no repair would help.
fn excuse(edit: &Edit, error: &Diagnostic) -> Option<Unavailable> {
    let symbols = edit.symbols;
    let (name, exists) = match Complaint::read(&error.message) {
        Complaint::BrokenDependency => {
            return Some(Unavailable::BrokenDependency(error.message.clone()));
        }
        Complaint::Missing { name, .. } | Complaint::Misused { name }
            if !symbols.is_unsaved(name) =>
        {
            return None;
        }
        // The script's own members are as the edit left them, whatever the facts remember.
        Complaint::Missing { name, class } => {
            let is_member = symbols
                .members_of(class)
                .iter()
                .any(|member| member.name == name);
            let is_global = symbols.global_names().any(|global| global == name);
            (
                name,
                is_global || is_member && !edit.before.declared().contains(name),
            )
        }
        Complaint::Misused { name } => (name, !edit.after.declared().contains(name)),
        Complaint::Other => return None,
    };
    exists.then(|| Unavailable::Unsaved(name.to_owned()))
}

/// The errors after the edit, by how they compare with those before it. Line numbers cannot be compared.
struct Sorted<'a> {
    new: Vec<&'a Diagnostic>,
    /// The same message, on a line that the answer changed.
    rewritten: Vec<&'a Diagnostic>,
    /// The same message on the same code.
    kept: Vec<&'a Diagnostic>,
}

impl<'a> Sorted<'a> {
    fn new(edit: &Edit, before: &'a Compiled, after: &'a Compiled) -> Self {
        static AT_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"at line \d+"));
        let message = |error: &Diagnostic| AT_LINE.replace_all(&error.message, "").into_owned();
        // A function that was empty lacks a `return` only because it was filled. Whoever writes its body owes one.
        let still_empty: HashSet<_> = after
            .filled
            .iter()
            .map(|line| edit.after.code(*line))
            .collect();
        let is_owed = |error: &Diagnostic| {
            let header = edit.before.script.logical_line(error.line).end - 1;
            error.message.starts_with("Not all code paths")
                && before.filled.contains(&header)
                && !still_empty.contains(edit.before.code(header))
        };
        let mut old = tally(
            before
                .errors()
                .filter(|error| !is_owed(error))
                .map(|error| (message(error), edit.before.code(error.line))),
        );
        // Of two equal lines with one old error between them, the one that the answer wrote is the new one.
        let mut errors: Vec<_> = after.errors().collect();
        errors.sort_by_key(|error| edit.wrote(error.line));
        let (kept, rest): (Vec<_>, Vec<_>) = errors
            .into_iter()
            .partition(|error| take(&mut old, (message(error), edit.after.code(error.line))));
        let mut old = tally(
            old.into_iter()
                .flat_map(|((message, _), count)| std::iter::repeat_n(message, count)),
        );
        let (rewritten, new) = rest
            .into_iter()
            .partition(|error| edit.wrote(error.line) && take(&mut old, message(error)));
        Self {
            new,
            rewritten,
            kept,
        }
    }
}

fn tally<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn take<T: Hash + Eq>(counts: &mut HashMap<T, usize>, item: T) -> bool {
    counts
        .get_mut(&item)
        .filter(|count| **count > 0)
        .map(|count| *count -= 1)
        .is_some()
}

fn missing(error: &Diagnostic) -> Option<&str> {
    Complaint::read(&error.message).missing_name()
}

fn problems(edit: &Edit, mut errors: Vec<&Diagnostic>) -> Vec<Problem> {
    errors.sort_by_key(|error| error.line);
    // Godot reports a missing method of a built-in type twice, in other words.
    errors.dedup_by(|a, b| {
        a == b || a.line == b.line && missing(a).is_some() && missing(a) == missing(b)
    });
    errors
        .into_iter()
        .map(|error| edit.problem(error.line, error.message.clone()))
        .collect()
}
