//! Finds node paths and input actions that the project lacks. Godot notices these only when the
//! game runs.

use std::collections::HashSet;

use super::comparison::Comparison;
use super::nearest::last_step;
use super::parts::SplitScript;
use super::problem::{Problem, ProblemKind};
use super::verdict::MAX_PROBLEMS;
use crate::gdscript::{Token, TokenKind};
use crate::project::Symbols;

/// How many of the lines that mention a name are read to see whether the script vouches for it.
const MAX_MENTIONS: usize = 200;

const ACTION_METHODS: [&str; 12] = [
    "action_get_events",
    "action_press",
    "action_release",
    "get_action_raw_strength",
    "get_action_strength",
    "is_action",
    "is_action_just_pressed",
    "is_action_just_pressed_by_event",
    "is_action_just_released",
    "is_action_just_released_by_event",
    "is_action_pressed",
    "is_action_released",
];

/// A statement with one of these words makes the node or action that it names, or tests for it.
const VOUCHING_WORDS: [&str; 6] = [
    "add_action",
    "get_node_or_null",
    "has_action",
    "has_node",
    "name",
    "set_name",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NameKind {
    Node,
    Action,
}

/// A node path, without its `$` or quotes, or an action.
struct UsedName {
    kind: NameKind,
    name: String,
    line: usize,
}

pub fn doubts(comparison: &Comparison) -> Vec<Problem> {
    let mut seen = HashSet::new();
    let mut doubts = Vec::new();
    for used in uses_in(&comparison.written_statements) {
        if !comparison.wrote(used.line) || !seen.insert((used.kind, used.name.clone())) {
            continue;
        }
        if !is_missing(comparison.candidate.symbols, &used) || is_vouched_for(comparison, &used) {
            continue;
        }
        let kind = match used.kind {
            NameKind::Node => ProblemKind::MissingNode { path: used.name },
            NameKind::Action => ProblemKind::MissingAction { action: used.name },
        };
        doubts.push(comparison.problem(used.line, kind));
        if doubts.len() == MAX_PROBLEMS {
            break;
        }
    }
    doubts
}

fn is_missing(symbols: &Symbols, used: &UsedName) -> bool {
    match used.kind {
        NameKind::Node => symbols.has_node(&used.name) == Some(false),
        NameKind::Action => !symbols.has_action(&used.name),
    }
}

/// True if the script used the name before the edit, or makes it or tests for it.
fn is_vouched_for(comparison: &Comparison, used: &UsedName) -> bool {
    let node_name = last_step(&used.name);
    let old_uses = uses_in(&statements_with(&comparison.before, node_name));
    let mut old_uses = old_uses.iter();
    if old_uses.any(|old| old.kind == used.kind && old.name == used.name) {
        return true;
    }
    for tokens in statements_with(&comparison.after, node_name) {
        let mut strings = tokens.iter().filter_map(Token::string_value);
        if strings.any(|text| text == used.name || text == node_name)
            && tokens.iter().any(|it| VOUCHING_WORDS.contains(&it.text))
        {
            return true;
        }
    }
    false
}

fn statements_with<'a>(script: &SplitScript<'a>, text: &str) -> Vec<Vec<Token<'a>>> {
    let lines = script.script.lines.iter();
    let mentions = lines.filter(|line| line.text.contains(text));
    script.statements(mentions.take(MAX_MENTIONS).map(|line| line.number))
}

fn uses_in(statements: &[Vec<Token>]) -> Vec<UsedName> {
    let mut uses = Vec::new();
    for tokens in statements {
        for (index, token) in tokens.iter().enumerate() {
            let earlier = &tokens[..index];
            let later = &tokens[index + 1..];
            let line = token.line;
            if let Some(name) = node_path(earlier, token, later) {
                let kind = NameKind::Node;
                uses.push(UsedName { kind, name, line });
            } else if let Some(kind) = kind_of_arguments(earlier, token) {
                for name in literal_arguments(later) {
                    uses.push(UsedName { kind, name, line });
                }
            }
        }
    }
    uses
}

/// The path in `$A/B`, `%A` or `$"A b"`.
fn node_path(earlier: &[Token], token: &Token, later: &[Token]) -> Option<String> {
    if token.kind != TokenKind::NodePath {
        return None;
    }
    // The tokeniser reads each line alone, and the value before a remainder may be on the one
    // above.
    if token.text.starts_with('%') && earlier.last().is_some_and(Token::ends_value) {
        return None;
    }
    let mut path = token.text.trim_start_matches('$').to_owned();
    if token.text.len() == 1 {
        path += later.first()?.string_value()?;
    }
    Some(path)
}

/// What the arguments of a call to `method` name, if it takes paths or actions.
fn kind_of_arguments(earlier: &[Token], method: &Token) -> Option<NameKind> {
    let receiver = match earlier {
        [.., receiver, dot] if dot.is(".") => receiver.text,
        _ => "self",
    };
    match method.text {
        "get_node" if receiver == "self" => Some(NameKind::Node),
        "get_axis" | "get_vector" if receiver == "Input" => Some(NameKind::Action),
        name if receiver != "self" && ACTION_METHODS.contains(&name) => Some(NameKind::Action),
        _ => None,
    }
}

/// The leading arguments of a call that are nothing but a string. `tokens` follow the method's
/// name.
fn literal_arguments(tokens: &[Token]) -> Vec<String> {
    let mut arguments = Vec::new();
    // These make a string a `StringName` or a `NodePath`.
    let mut tokens = tokens.iter().filter(|it| !it.is("&") && !it.is("^"));
    if !tokens.next().is_some_and(|token| token.is("(")) {
        return arguments;
    }
    while let Some(text) = tokens.next().and_then(Token::string_value)
        && let Some(separator) = tokens.next()
    {
        if separator.is(",") || separator.is(")") {
            arguments.push(text.to_owned());
        }
        if !separator.is(",") {
            break;
        }
    }
    arguments
}
