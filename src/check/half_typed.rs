//! Gets Godot past a statement that the user is still typing, so that the answer is still checked.
//!
//! A statement is neutralised only if the answer did not write it and it is broken without the edit
//! too. So nothing that the answer broke is ever hidden.

use std::collections::HashMap;
use std::ops::Range;

use super::comparison::Comparison;
use super::diagnostic::{Diagnostic, DiagnosticKind};
use super::excerpt::Compilation;
use super::parts::SplitScript;
use super::stand_in::{broken_statement, is_left_open, with_stand_in};
use crate::gdscript::{Line, Token, TokenKind};

/// How many broken lines of each script are looked at. After a few the parser is only guessing.
const MAX_CANDIDATES: usize = 20;

/// Both scripts with stand-ins for their half-typed statements. No line has moved.
pub struct NeutralisedTexts {
    pub before: String,
    pub after: String,
    pub statements: Vec<HalfTypedStatement>,
}

/// What is left to know of a statement once a stand-in has taken its place.
#[derive(Clone)]
pub struct HalfTypedStatement {
    /// In the edited script.
    lines: Range<usize>,
    error: Diagnostic,
    used_names: Vec<String>,
    declared_names: Vec<ScopedName>,
}

#[derive(Clone)]
struct ScopedName {
    name: String,
    /// The lines of the edited script that may see it.
    scope: Range<usize>,
}

/// Where one statement stands in both scripts.
struct StatementPair {
    before: Range<usize>,
    after: Range<usize>,
}

/// Neutralises one half-typed statement, if there is any. `earlier` are those that were neutralised
/// already.
pub fn neutralise(
    comparison: &Comparison,
    before: &Compilation,
    after: &Compilation,
    earlier: &[HalfTypedStatement],
) -> Option<NeutralisedTexts> {
    let pair = find_half_typed(comparison, before, after)?;
    let lines = pair.after;
    let mut texts = NeutralisedTexts {
        before: with_stand_in(&comparison.before, &pair.before)?,
        after: with_stand_in(&comparison.after, &lines)?,
        statements: earlier.to_vec(),
    };

    // Godot notices a forgotten bracket or quote only further down.
    let mut error = after.errors().find(|it| it.line >= lines.start)?.clone();
    error.line = error.line.min(lines.end - 1);
    let tokens = comparison.after.script.tokens(lines.clone());
    texts.statements.push(HalfTypedStatement {
        lines,
        error,
        used_names: names_in(&tokens).map(str::to_owned).collect(),
        declared_names: declared_names(&comparison.after, &tokens),
    });
    Some(texts)
}

/// Finds a statement that is broken in both scripts. Only Godot's first error is sure, so it must
/// be the first in at least one of them.
fn find_half_typed(
    comparison: &Comparison,
    before: &Compilation,
    after: &Compilation,
) -> Option<StatementPair> {
    // For Godot a forgotten quote or bracket runs on, so its errors may be anywhere below.
    let old_unclosed = unclosed_lines(&comparison.before);
    let new_unclosed = unclosed_lines(&comparison.after);
    if let Some(pair) = find_pair(comparison, &old_unclosed, &new_unclosed) {
        return Some(pair);
    }

    let old_lines = error_lines(before);
    let new_lines = error_lines(after);
    if let Some(pair) = find_pair(comparison, old_lines.get(..1)?, &new_lines) {
        return Some(pair);
    }
    // The old script's first error may be the one that the answer repairs. That error can make a
    // good statement look misplaced, and so can a wrong answer.
    if after.errors().next()?.kind() == DiagnosticKind::Misplaced {
        return None;
    }
    find_pair(comparison, &old_lines, &new_lines[..1])
}

fn error_lines(compilation: &Compilation) -> Vec<usize> {
    let errors = compilation.errors().take(MAX_CANDIDATES);
    errors.map(|error| error.line).collect()
}

fn unclosed_lines(script: &SplitScript) -> Vec<usize> {
    let lines = script.script.lines.iter();
    lines
        .filter(|line| is_left_open(&script.script, line))
        .map(|line| line.number)
        .take(MAX_CANDIDATES)
        .collect()
}

/// Finds an unwritten statement on one of `new_lines` that equals one on any of `old_lines`.
fn find_pair(
    comparison: &Comparison,
    old_lines: &[usize],
    new_lines: &[usize],
) -> Option<StatementPair> {
    for new_line in new_lines {
        let after = broken_statement(&comparison.after, *new_line);
        if comparison.wrote_any(&after) {
            continue;
        }
        for old_line in old_lines {
            let before = broken_statement(&comparison.before, *old_line);
            if code_of(&comparison.before, &before) == code_of(&comparison.after, &after) {
                return Some(StatementPair { before, after });
            }
        }
    }
    None
}

fn code_of<'a>(script: &SplitScript<'a>, lines: &Range<usize>) -> Vec<&'a str> {
    let lines = script.script.lines[lines.clone()].iter();
    lines.map(Line::without_comment).collect()
}

/// The lines whose errors may only follow from a neutralised statement, each with that statement's
/// own error.
pub fn consequences<'a>(
    comparison: &Comparison,
    after: &Compilation,
    statements: &'a [HalfTypedStatement],
) -> HashMap<usize, &'a Diagnostic> {
    let mut errors: Vec<&Diagnostic> = after.errors().collect();
    errors.sort_by_key(|error| error.line);
    let mut causes = HashMap::new();
    for statement in statements {
        let mut unknown = statement.declared_names.clone();
        for error in &errors {
            let script = &comparison.after.script;
            let tokens = script.tokens(script.logical_line(error.line));
            // The answer's own syntax errors do not depend on any name.
            let uses_unknown = after.is_analysed && uses_any(&tokens, &unknown);
            if uses_unknown {
                // In `var speed := unknown * 2`, the type of `speed` is unknown too.
                unknown.extend(declared_names(&comparison.after, &tokens));
            }
            if uses_unknown || statement.explains(error) {
                causes.entry(error.line).or_insert(&statement.error);
            }
        }
    }
    causes
}

impl HalfTypedStatement {
    /// True for an error in the stand-in, or about a name that only the real statement uses.
    fn explains(&self, error: &Diagnostic) -> bool {
        if let DiagnosticKind::Unused { name } = error.kind() {
            return self.used_names.iter().any(|used| used == name);
        }
        self.lines.contains(&error.line)
    }
}

fn uses_any(tokens: &[Token], names: &[ScopedName]) -> bool {
    tokens.iter().any(|token| {
        let mut names = names.iter();
        names.any(|it| it.name == token.text && it.scope.contains(&token.line))
    })
}

fn names_in<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let names = tokens.iter().filter(|token| token.kind == TokenKind::Name);
    names.map(|token| token.text)
}

/// The names that the statement with these `tokens` may declare.
fn declared_names(script: &SplitScript, tokens: &[Token]) -> Vec<ScopedName> {
    let Some(first) = tokens.first() else {
        return Vec::new();
    };
    let everywhere = 0..script.script.lines.len();
    let part = script
        .parts
        .iter()
        .find(|it| it.lines.contains(&first.line));
    let rest_of_part = first.line..part.map_or(everywhere.end, |part| part.lines.end);
    let own_scope = if script.is_in_class_body(first.line) {
        &everywhere
    } else {
        &rest_of_part
    };

    let mut declared = Vec::new();
    for (index, keyword) in tokens.iter().enumerate() {
        if keyword.kind != TokenKind::Keyword {
            continue;
        }
        for (position, name) in names_in(&tokens[index..]).enumerate() {
            let scope = match keyword.text {
                "var" | "const" | "for" | "signal" | "func" if position == 0 => own_scope,
                "enum" => own_scope,
                // The names after a function's own may be its parameters.
                "func" => &rest_of_part,
                _ => break,
            };
            declared.push(ScopedName {
                name: name.to_owned(),
                scope: scope.clone(),
            });
        }
    }
    declared
}
