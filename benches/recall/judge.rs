//! Decides which names in a function's body the project defines.

use std::collections::{BTreeMap, HashSet};

use gdextension_api::version_4_6::load_extension_api_json;
use godex::gdscript::{Member, Script, Token, TokenKind, is_in_word, words};
use godex::project::Symbols;
use serde_json::Value;

use crate::samples::Sample;

/// The keys in Godot's API description that lead to names which code may use after a dot.
const API_LISTS: [&str; 9] = [
    "classes",
    "builtin_classes",
    "methods",
    "properties",
    "members",
    "signals",
    "constants",
    "enums",
    "values",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameOrigin {
    /// A member of the script, or one that it inherits from a project script.
    OwnScript,
    /// A `class_name` or an autoload.
    Global,
    /// A member of another script.
    OtherScript,
    /// A node, an input action, a group or an animation.
    Scene,
}

pub struct Judge<'a> {
    pub engine_names: &'a HashSet<String>,
    /// Every string in the project's resources.
    pub scene_names: &'a HashSet<String>,
}

/// What the names in one function may stand for.
struct FunctionScope<'a> {
    symbols: &'a Symbols,
    locals: HashSet<&'a str>,
    globals: HashSet<&'a str>,
}

/// The names of the engine's classes and of all their members.
pub fn engine_names() -> serde_json::Result<HashSet<String>> {
    let api: Value = serde_json::from_str(&load_extension_api_json())?;
    let mut names = HashSet::from(["new".to_owned()]);
    add_api_names(&api, &mut names);
    Ok(names)
}

fn add_api_names(value: &Value, names: &mut HashSet<String>) {
    if let Some(name) = value["name"].as_str() {
        names.insert(name.to_owned());
    }
    for items in API_LISTS.iter().filter_map(|key| value[key].as_array()) {
        for item in items {
            add_api_names(item, names);
        }
    }
}

impl Judge<'_> {
    /// The project's names in the sample's true body, each with where it is defined.
    pub fn names_used(&self, sample: &Sample, symbols: &Symbols) -> BTreeMap<String, NameOrigin> {
        let script = Script::new(&sample.source);
        let function = script.enclosing_function(sample.body.start);
        let scope = FunctionScope {
            symbols,
            locals: locals(&script.tokens(function.unwrap_or(sample.body.clone()))),
            globals: symbols.global_names().collect(),
        };
        let body = script.tokens(sample.body.clone());
        let mut names = BTreeMap::new();
        for (position, token) in body.iter().enumerate() {
            if token.kind == TokenKind::Name
                && let Some(origin) = self.origin(token.text, &body[..position], &scope)
            {
                names.entry(token.text.to_owned()).or_insert(origin);
            }
        }
        for (position, token) in body.iter().enumerate() {
            let in_scenes = self.scene_names_in(token, &body[..position], symbols);
            for name in in_scenes.into_iter().flat_map(words) {
                names.entry(name.to_owned()).or_insert(NameOrigin::Scene);
            }
        }
        names
    }

    /// Where the project defines the name that follows the tokens `before`, if it does.
    ///
    /// Types are not inferred. So a name after a dot that the engine has too, such as `size`,
    /// counts only straight after `self`, a `class_name` or an autoload that declares it.
    fn origin(&self, name: &str, before: &[Token], scope: &FunctionScope) -> Option<NameOrigin> {
        let receiver = match before {
            [.., receiver, dot] if dot.is(".") => receiver.text,
            _ => return scope.origin_of_bare(name),
        };
        if receiver == "self" && scope.has_member("self", name) {
            return Some(NameOrigin::OwnScript);
        }
        if scope.globals.contains(receiver) && scope.has_member(receiver, name) {
            return Some(NameOrigin::OtherScript);
        }
        if !self.engine_names.contains(name) && scope.symbols.declares(name) {
            return Some(NameOrigin::OtherScript);
        }
        None
    }

    /// The nodes, groups, animations and input actions of the project that a token names.
    fn scene_names_in<'t>(
        &self,
        token: &Token<'t>,
        before: &[Token],
        symbols: &Symbols,
    ) -> Vec<&'t str> {
        if token.kind == TokenKind::NodePath {
            return self.known_parts(token.text);
        }
        let Some(text) = token.string_value() else {
            return Vec::new();
        };
        if expects_scene_name(before) {
            return self.known_parts(text);
        }
        if text.chars().all(is_in_word) && !text.starts_with("ui_") && symbols.has_action(text) {
            return vec![text];
        }
        Vec::new()
    }

    fn known_parts<'t>(&self, node_path: &'t str) -> Vec<&'t str> {
        node_path
            .split(['$', '/', '%'])
            .filter(|name| self.scene_names.contains(*name))
            .collect()
    }
}

impl FunctionScope<'_> {
    fn origin_of_bare(&self, name: &str) -> Option<NameOrigin> {
        if self.locals.contains(name) {
            None
        } else if self.globals.contains(name) {
            Some(NameOrigin::Global)
        } else if self.has_member("self", name) {
            Some(NameOrigin::OwnScript)
        } else {
            None
        }
    }

    fn has_member(&self, class: &str, name: &str) -> bool {
        let members = self.symbols.members_of(class);
        members.iter().any(|member| declares(member, name))
    }
}

/// True if `member` has this name, or is an unnamed enum with a value of this name.
fn declares(member: &Member, name: &str) -> bool {
    if member.name.is_empty() {
        return member.members.iter().any(|value| value.name == name);
    }
    member.name == name
}

/// The variables, constants and parameters that a function and its lambdas declare.
fn locals<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let mut locals = HashSet::new();
    for (position, token) in tokens.iter().enumerate() {
        let rest = &tokens[position + 1..];
        if token.is("func") {
            locals.extend(parameters(rest));
        } else if (token.is("var") || token.is("const") || token.is("for"))
            && let Some(name) = rest.first()
        {
            locals.insert(name.text);
        }
    }
    locals
}

/// The names in the first parameter list among `tokens`.
fn parameters<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut brackets = 0;
    for pair in tokens.windows(2) {
        if pair[0].opens_bracket() {
            brackets += 1;
        } else if pair[0].closes_bracket() {
            brackets -= 1;
            if brackets <= 0 {
                break;
            }
        }
        if brackets == 1 && (pair[0].is("(") || pair[0].is(",")) {
            names.push(pair[1].text);
        }
    }
    names
}

/// True if a string after these tokens names a node, a group or an animation.
fn expects_scene_name(before: &[Token]) -> bool {
    match before {
        [.., sign] if sign.kind == TokenKind::NodePath => true,
        [.., method, bracket] if bracket.is("(") => takes_scene_name(method.text),
        [.., method, bracket, sign] if bracket.is("(") && (sign.is("&") || sign.is("^")) => {
            takes_scene_name(method.text)
        }
        _ => false,
    }
}

/// True for methods such as `get_node`, `is_in_group` and `play_backwards`.
fn takes_scene_name(method: &str) -> bool {
    let endings = ["node", "node_or_null", "group"];
    method.contains("play") || endings.iter().any(|ending| method.ends_with(ending))
}
