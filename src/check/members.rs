//! Finds members that no class has. Godot lets `enemy.take_damge()` pass, since a subclass might declare it.
//!
//! The compiler does know the type before the dot, and names it when asked to index that value with an array.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::excerpt::Probe;
use super::tokens::{Kind, Token};
use super::{Edit, EditorClient};
use crate::gdscript::identifier;
use crate::pattern;

/// Each probe is a line to compile.
const ACCESS_LIMIT: usize = 400;
const RECEIVER_TOKENS: usize = 60;
/// Members that work but are not in ClassDB's lists.
const UNLISTED: [&str; 3] = ["new", "free", "script"];

/// A `receiver.name` on a written line.
pub struct Access<'a> {
    pub line: usize,
    pub name: &'a str,
    pub receiver: String,
    /// The receiver's class, if Godot knows it to be an object.
    pub class: Option<String>,
    /// The line that a probe can go before, and what must lead it there.
    place: Option<(usize, String)>,
}

pub fn accesses<'a>(edit: &Edit<'a>) -> Vec<Access<'a>> {
    let mut accesses = Vec::new();
    for tokens in &edit.statements {
        let mut place = place(edit, tokens);
        // The depth of brackets at the last `func`, and whether a block of statements has opened there.
        let mut lambda = None;
        // Where the value being read starts, at each depth of brackets.
        let (mut start, mut outer) = (0, Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            let previous = index.checked_sub(1).map(|previous| &tokens[previous]);
            let mut continues = previous.is_some_and(Token::ends_value);
            if let Some((depth, has_block)) = &mut lambda
                && let Some(previous) =
                    previous.filter(|previous| previous.line < token.line && outer.len() == *depth)
                && (*has_block || previous.text == ":")
            {
                (*has_block, continues, start) = (true, false, index);
                let is_statement = !matches!(token.text, "elif" | "else") && previous.text != ",";
                place = is_statement.then(|| {
                    (
                        token.line,
                        edit.after.script.lines[token.line].indent().to_owned(),
                    )
                });
            }
            match (token.kind, token.text) {
                // A lambda's parameters exist only in its block, and a signature holds only types.
                (Kind::Name, "func") => (place, lambda) = (None, Some((outer.len(), false))),
                // Nothing may stand before a pattern, and in brackets the lines do not show which are patterns.
                (Kind::Keyword, "match") if lambda.is_some() => break,
                (Kind::Symbol, "(" | "[" | "{") => {
                    outer.push(if continues { start } else { index });
                    start = index + 1;
                }
                (Kind::Symbol, ")" | "]" | "}") => {
                    start = outer.pop().unwrap_or(index);
                    lambda.take_if(|(depth, _)| outer.len() < *depth);
                }
                (Kind::Symbol, ".") => {}
                (Kind::Symbol | Kind::Keyword, _) => start = index + 1,
                (Kind::Name, name) if previous.is_some_and(|previous| previous.text == ".") => {
                    let receiver = tokens
                        .get(start..index - 1)
                        .filter(|it| (1..RECEIVER_TOKENS).contains(&it.len()));
                    // `super` alone is not a value.
                    let is_value =
                        |receiver: &&[Token]| !matches!(receiver, [only] if only.text == "super");
                    if let Some(receiver) =
                        receiver.filter(is_value).filter(|_| edit.wrote(token.line))
                    {
                        let receiver = receiver.iter().map(spaced).collect();
                        accesses.push(Access {
                            line: token.line,
                            name,
                            receiver,
                            class: None,
                            place: place.clone(),
                        });
                    }
                }
                (Kind::String, _)
                    if previous.is_some_and(|previous| previous.kind == Kind::NodePath) => {}
                _ => start = index,
            }
            if accesses.len() == ACCESS_LIMIT {
                return accesses;
            }
        }
    }
    accesses
}

fn spaced(token: &Token) -> String {
    if token.kind == Kind::Keyword {
        format!(" {} ", token.text)
    } else {
        token.text.to_owned()
    }
}

/// Where a statement can go that sees the same names as this one.
fn place(edit: &Edit, tokens: &[Token]) -> Option<(usize, String)> {
    let lines = &edit.after.script.lines;
    let (first, last) = (tokens.first()?, tokens.last()?);
    let depth = lines[first.line].depth();
    if last.text == ":" && !matches!(first.text, "match" | "var" | "@" | "static" | "class") {
        // Nothing may stand before an `elif` or a pattern, so go into the block.
        let body = edit.after.script.next_statement(last.line + 1)?;
        return (lines[body].depth() > depth).then(|| (body, lines[body].indent().to_owned()));
    }
    let above = |line: &usize| lines[*line].starts_statement();
    let parent = (0..first.line)
        .rev()
        .filter(above)
        .find(|line| depth == 0 || lines[*line].depth() < depth);
    let parent = parent.map_or("", |line| lines[line].first_word());
    let is_annotated = (0..first.line)
        .rfind(above)
        .is_some_and(|line| lines[line].is_annotation_only());
    let indent = lines[first.line].indent();
    match first.text {
        "elif" | "else" | "get" | "set" | "extends" | "class_name" | "class" => None,
        _ if is_annotated || depth > 0 && parent == "match" => None,
        _ if depth == 0 || parent == "class" => {
            Some((first.line, format!("{indent}func _godex_{{}}(): ")))
        }
        _ => Some((first.line, indent.to_owned())),
    }
}

pub fn probes(accesses: &[Access]) -> Vec<Probe> {
    let probe = |(id, access): (usize, &Access)| {
        let (before, lead) = access.place.as_ref()?;
        Some(Probe {
            id,
            before: *before,
            text: format!(
                "{}{}[[]]",
                lead.replace("{}", &id.to_string()),
                access.receiver
            ),
        })
    };
    accesses.iter().enumerate().filter_map(probe).collect()
}

pub fn read_types(accesses: &mut [Access], answers: &[(usize, String)]) {
    static OBJECT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^Only "String" .* for type "([^"]+)""#));
    for (id, message) in answers {
        let Some(found) = OBJECT.captures(message) else {
            continue;
        };
        // Godot itself checks the members of classes used as values and of enums, global (`Key`) or not (`Owner.Name`).
        let is_enum = found[1] == accesses[*id].receiver
            || found[1].contains('.') && !found[1].ends_with(".gd");
        if !is_enum && !matches!(&found[1], "GDScript" | "GDScriptNativeClass") {
            accesses[*id].class = Some(found[1].to_owned());
        }
    }
}

/// The accesses that cannot work on any engine class that fits or in any script of the project, with their classes.
pub async fn missing<'b, 'a>(
    accesses: &'b [Access<'a>],
    edit: &Edit<'_>,
    classes: &EditorClient,
) -> Vec<(&'b Access<'a>, &'b str)> {
    let mut seen = HashSet::new();
    let mut suspects: Vec<_> = accesses
        .iter()
        .filter_map(|access| Some((access, access.class.as_deref()?)))
        .collect();
    suspects.retain(|(access, class)| seen.insert((access.name, *class)));
    let ask = |(access, class): &(&Access, &str)| {
        classes.may_have(
            edit.symbols
                .engine_base_of(class)
                .as_deref()
                .unwrap_or(class),
            access.name,
        )
    };
    let questions: Vec<_> = suspects.iter().map(ask).collect();
    let mut missing = Vec::new();
    for (suspect, question) in suspects.into_iter().zip(questions) {
        if question.await == Some(false) && !is_vouched_for(edit, suspect.0.name) {
            missing.push(suspect);
        }
    }
    missing
}

/// Some script declares the name, or this one used it already or tests for it as in `has_method("name")`. C# members are not in
/// the facts, and start with a capital.
fn is_vouched_for(edit: &Edit, name: &str) -> bool {
    let is_used = |text: &str| {
        text.match_indices(&format!(".{name}"))
            .any(|(at, _)| identifier(&text[at + 1..]) == name)
    };
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
        || UNLISTED.contains(&name)
        || edit.symbols.declares(name)
        || edit.after.declared().contains(name)
        || is_used(edit.before.text)
        || ['"', '\'']
            .iter()
            .any(|quote| edit.after.text.contains(&format!("{quote}{name}{quote}")))
}
