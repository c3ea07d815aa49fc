//! Decides which of the edited script's errors are the edit's fault.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::comparison::Comparison;
use super::diagnostic::{Diagnostic, DiagnosticKind, without_line_numbers};
use super::excerpt::Compilation;
use super::half_typed::{self, HalfTypedStatement};
use super::problem::{Problem, ProblemKind};
use super::verdict::{Unavailable, Verdict};

/// The errors after the edit, by how they compare with those before it.
#[derive(Default)]
struct ComparedErrors<'a> {
    new: Vec<&'a Diagnostic>,
    /// The same message as before, on a line that the answer changed.
    rewritten: Vec<&'a Diagnostic>,
    /// The same message on the same code.
    kept: Vec<&'a Diagnostic>,
}

/// A verdict whose findings are still Godot's diagnostics.
#[derive(Default)]
struct Blame<'a> {
    errors: Vec<&'a Diagnostic>,
    doubts: Vec<&'a Diagnostic>,
    unchecked: Option<Unavailable>,
}

/// Compares what Godot says without the edit and with it. `half_typed` are the statements that were
/// neutralised in both.
pub fn verdict(
    comparison: &Comparison,
    before: &Compilation,
    after: &Compilation,
    half_typed: &[HalfTypedStatement],
) -> Verdict {
    let compared = compare_errors(comparison, before, after);
    let mut blame = if before.is_analysed {
        Blame {
            errors: compared.new,
            doubts: compared.rewritten,
            unchecked: None,
        }
    } else if after.is_analysed {
        blame_after_repair(comparison, compared)
    } else {
        blame_while_stopped(comparison, compared, after)
    };

    if !after.is_analysed {
        // A statement's later syntax errors only follow from its first.
        blame.errors = first_of_each_statement(comparison, blame.errors);
    }
    blame.excuse_half_typed(&half_typed::consequences(comparison, after, half_typed));
    blame.excuse_other_scripts(comparison);
    Verdict {
        errors: problems(comparison, blame.errors),
        doubts: problems(comparison, blame.doubts),
        unchecked: blame.unchecked,
    }
}

/// Errors are matched by message and code, as their line numbers cannot be compared.
fn compare_errors<'a>(
    comparison: &Comparison,
    before: &Compilation,
    after: &'a Compilation,
) -> ComparedErrors<'a> {
    let left_empty: HashSet<usize> = comparison.blocks_left_empty().into_values().collect();
    let mut old_errors = Multiset::default();
    let mut old_messages = Multiset::default();
    for error in before.errors() {
        if !is_owed_return(comparison, error, &left_empty) {
            old_errors.add((wording(error), comparison.before.code(error.line)));
            old_messages.add(wording(error));
        }
    }

    // Of two equal lines with one old error between them, the written one has the new error.
    let mut errors: Vec<&Diagnostic> = after.errors().collect();
    errors.sort_by_key(|error| comparison.wrote(error.line));
    let mut compared = ComparedErrors::default();
    let mut unmatched = Vec::new();
    for error in errors {
        if old_errors.take((wording(error), comparison.after.code(error.line))) {
            old_messages.take(wording(error));
            compared.kept.push(error);
        } else {
            unmatched.push(error);
        }
    }
    for error in unmatched {
        if comparison.wrote(error.line) && old_messages.take(wording(error)) {
            compared.rewritten.push(error);
        } else {
            compared.new.push(error);
        }
    }
    compared
}

fn wording(error: &Diagnostic) -> Cow<'_, str> {
    without_line_numbers(&error.message)
}

/// True for the missing `return` of a function that was empty and has been given a body. That is
/// no old error: a function with a return type must return on every path, so a whole new body is
/// checked for that.
fn is_owed_return(
    comparison: &Comparison,
    old_error: &Diagnostic,
    left_empty: &HashSet<usize>,
) -> bool {
    if old_error.kind() != DiagnosticKind::MissingReturn {
        return false;
    }
    let header_end = comparison.before.script.logical_line(old_error.line).end - 1;
    comparison.before.opens_empty_block(header_end) && !left_empty.contains(&header_end)
}

/// The edit repaired the syntax, so Godot sees the script's other errors for the first time. Only
/// those in new code, or about a name that the edit removed, are surely the edit's.
fn blame_after_repair<'a>(comparison: &Comparison, compared: ComparedErrors<'a>) -> Blame<'a> {
    let old_lines = comparison.before.script.lines.iter();
    let old_code: HashSet<&str> = old_lines.map(|line| line.code()).collect();
    let removed_names = &comparison.before.declared_names() - &comparison.after.declared_names();

    let mut blame = Blame {
        doubts: compared.rewritten,
        ..Blame::default()
    };
    for error in compared.new {
        let is_written = comparison.wrote(error.line);
        let is_new_code = is_written && !old_code.contains(comparison.after.code(error.line));
        let missing_name = error.missing_name();
        if is_new_code || missing_name.is_some_and(|name| removed_names.contains(name)) {
            blame.errors.push(error);
        } else if is_written {
            blame.doubts.push(error);
        }
    }
    blame
}

/// Godot stops early with and without the edit. After its first error the parser is guessing, and
/// mistakes in one place show up in another, so errors count only if the first is in the answer.
fn blame_while_stopped<'a>(
    comparison: &Comparison,
    compared: ComparedErrors<'a>,
    after: &Compilation,
) -> Blame<'a> {
    let mut blame = Blame::default();
    let topmost = after.errors().min_by_key(|error| error.line);
    if topmost.is_some_and(|error| is_in_answer(comparison, error)) {
        blame.errors = compared.new;
        blame.errors.retain(|error| is_in_answer(comparison, error));
        blame.doubts = [compared.rewritten, compared.kept].concat();
        blame.doubts.retain(|error| is_in_answer(comparison, error));
    }
    if blame.errors.is_empty() {
        blame.unchecked = after.errors().next().map(blocked_by);
    }
    blame
}

fn is_in_answer(comparison: &Comparison, error: &Diagnostic) -> bool {
    comparison.wrote(comparison.after.statement_start(error.line))
}

fn blocked_by(error: &Diagnostic) -> Unavailable {
    Unavailable::Blocked {
        line: error.line,
        message: error.message.clone(),
    }
}

fn first_of_each_statement<'a>(
    comparison: &Comparison,
    errors: Vec<&'a Diagnostic>,
) -> Vec<&'a Diagnostic> {
    let mut statements = HashSet::new();
    let mut first_errors = Vec::new();
    for error in errors {
        if statements.insert(comparison.after.statement_start(error.line)) {
            first_errors.push(error);
        }
    }
    first_errors
}

impl Blame<'_> {
    /// Drops the findings that may only follow from a half-typed statement. `causes` maps the line
    /// of each to that statement's own error.
    fn excuse_half_typed(&mut self, causes: &HashMap<usize, &Diagnostic>) {
        let mut findings = self.errors.iter().chain(&self.doubts);
        if let Some(cause) = findings.find_map(|finding| causes.get(&finding.line)) {
            self.unchecked.get_or_insert(blocked_by(cause));
        }
        self.errors.retain(|it| !causes.contains_key(&it.line));
        self.doubts.retain(|it| !causes.contains_key(&it.line));
    }

    /// Drops the errors on each line where another script is at fault, as no repair would help.
    fn excuse_other_scripts(&mut self, comparison: &Comparison) {
        let mut excused_lines = HashSet::new();
        for error in &self.errors {
            if let Some(reason) = fault_of_other_script(comparison, error) {
                excused_lines.insert(error.line);
                self.unchecked.get_or_insert(reason);
            }
        }
        self.errors.retain(|it| !excused_lines.contains(&it.line));
    }
}

fn fault_of_other_script(comparison: &Comparison, error: &Diagnostic) -> Option<Unavailable> {
    let symbols = comparison.candidate.symbols;
    match error.kind() {
        DiagnosticKind::BrokenDependency => {
            Some(Unavailable::BrokenDependency(error.message.clone()))
        }
        DiagnosticKind::Missing { name, class }
            if symbols.is_unsaved(name) && exists_in_other_script(comparison, name, class) =>
        {
            Some(Unavailable::Unsaved(name.to_owned()))
        }
        DiagnosticKind::WrongCall { name }
            if symbols.is_unsaved(name) && !comparison.after.declares(name) =>
        {
            Some(Unavailable::Unsaved(name.to_owned()))
        }
        _ => None,
    }
}

/// The script's own members are as the edit left them, whatever the symbols remember.
fn exists_in_other_script(comparison: &Comparison, name: &str, class: &str) -> bool {
    let symbols = comparison.candidate.symbols;
    if symbols.global_names().any(|global| global == name) {
        return true;
    }
    symbols.has_member_elsewhere(class, name) && !comparison.before.declares(name)
}

fn problems(comparison: &Comparison, mut errors: Vec<&Diagnostic>) -> Vec<Problem> {
    errors.sort_by_key(|error| error.line);
    errors.dedup_by(|error, previous| repeats(error, previous));
    let mut problems = Vec::new();
    for error in errors {
        let message = error.message.clone();
        problems.push(comparison.problem(error.line, ProblemKind::CompilerError { message }));
    }
    problems
}

/// Godot reports a missing method of a built-in type twice, in other words.
fn repeats(error: &Diagnostic, previous: &Diagnostic) -> bool {
    if error.line != previous.line {
        return false;
    }
    let name = error.missing_name();
    error == previous || name.is_some() && name == previous.missing_name()
}

/// A set that counts how often it holds each item.
#[derive(Default)]
struct Multiset<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Multiset<T> {
    fn add(&mut self, item: T) {
        *self.0.entry(item).or_default() += 1;
    }

    /// Removes the item once. False if there was none.
    fn take(&mut self, item: T) -> bool {
        match self.0.get_mut(&item) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}
