//! Node paths and input actions that the facts lack. Godot finds these only when the game runs.

use std::collections::HashSet;

use super::help::nearest;
use super::tokens::{Kind, Token};
use super::{Edit, Problem};

const ACTION_METHODS: [&str; 12] = [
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
    "action_get_events",
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Use {
    Node(String),
    Action(String),
}

pub fn doubts(edit: &Edit) -> Vec<Problem> {
    let symbols = edit.symbols;
    let uses: Vec<_> = edit
        .statements
        .iter()
        .flat_map(|tokens| uses(tokens))
        .collect();
    let mut seen = HashSet::new();
    let mut doubts = Vec::new();
    for (line, used) in uses
        .iter()
        .filter(|(line, used)| edit.wrote(*line) && seen.insert(used))
    {
        let (message, name, real): (_, _, Vec<_>) = match used {
            Use::Node(path) if symbols.has_node(path) == Some(false) => (
                format!("The scene has no node \"{path}\"."),
                path,
                symbols.node_paths(),
            ),
            Use::Action(action) if !symbols.has_action(action) => (
                format!("The Input Map has no action \"{action}\"."),
                action,
                symbols.actions().map(str::to_owned).collect(),
            ),
            _ => continue,
        };
        if !is_vouched_for(edit, used, name) {
            let near = nearest(name, real, |name| name);
            let help = (!near.is_empty()).then(|| format!("Nearest: \"{}\".", near.join("\", \"")));
            doubts.push(Problem {
                help,
                ..edit.problem(*line, message)
            });
        }
        if doubts.len() == super::PROBLEM_LIMIT {
            break;
        }
    }
    doubts
}

/// The script used it already, or has the name in a string that makes it or tests for it.
fn is_vouched_for(edit: &Edit, used: &Use, name: &str) -> bool {
    let last = name.rsplit(['/', '%']).next().unwrap_or(name);
    let mentioning = |source: &super::Source<'_>| -> Vec<_> {
        let lines = source.script.lines.iter().enumerate();
        lines
            .filter(|(_, line)| line.text.contains(last))
            .map(|(index, _)| index..index + 1)
            .take(200)
            .collect()
    };
    let before = super::tokens::statements(&edit.before.script, &mentioning(&edit.before));
    let after = super::tokens::statements(&edit.after.script, &mentioning(&edit.after));
    let makes_or_tests = |tokens: &Vec<Token>| {
        let is_verb = |token: &Token| {
            matches!(
                token.text,
                "name" | "set_name" | "has_node" | "get_node_or_null" | "add_action" | "has_action"
            )
        };
        tokens.iter().any(is_verb)
            && tokens
                .iter()
                .filter_map(Token::string)
                .any(|text| text == name || text == last)
    };
    before
        .iter()
        .flat_map(|tokens| uses(tokens))
        .any(|(_, old)| old == *used)
        || after.iter().any(makes_or_tests)
}

fn uses(tokens: &[Token]) -> Vec<(usize, Use)> {
    let mut uses = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (earlier, rest) = (&tokens[..index], &tokens[index + 1..]);
        let receiver = match earlier {
            [.., receiver, dot] if dot.text == "." => receiver.text,
            _ => "self",
        };
        let arguments = || literal_arguments(rest).into_iter();
        let found: Vec<_> = match (token.kind, token.text) {
            (Kind::NodePath, sign @ ("$" | "%")) => {
                let path = rest.first().and_then(Token::string);
                path.map(|path| Use::Node(sign.replace('$', "") + path))
                    .into_iter()
                    .collect()
            }
            (Kind::NodePath, path) => vec![Use::Node(path.replace('$', ""))],
            (Kind::Name, "get_node") if receiver == "self" => arguments().map(Use::Node).collect(),
            (Kind::Name, "get_axis" | "get_vector") if receiver == "Input" => {
                arguments().map(Use::Action).collect()
            }
            (Kind::Name, method) if receiver != "self" && ACTION_METHODS.contains(&method) => {
                arguments().map(Use::Action).collect()
            }
            _ => continue,
        };
        uses.extend(found.into_iter().map(|used| (token.line, used)));
    }
    uses
}

/// The leading arguments of a call that are nothing but a string.
fn literal_arguments(tokens: &[Token]) -> Vec<String> {
    let mut tokens = tokens
        .iter()
        .filter(|token| !matches!(token.text, "&" | "^"));
    let mut arguments = Vec::new();
    let mut separator = tokens.next().filter(|token| token.text == "(");
    while separator.is_some_and(|token| token.text != ")")
        && let Some(text) = tokens.next().and_then(Token::string)
    {
        separator = tokens
            .next()
            .filter(|token| matches!(token.text, "," | ")"));
        arguments.extend(separator.map(|_| text.to_owned()));
    }
    arguments
}
