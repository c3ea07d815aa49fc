//! Finds each `receiver.name` in the written lines, and learns the receiver's type from Godot.
//!
//! The compiler knows the type before a dot, and names it when asked to index that value with an
//! array. So each access gets a probe, `receiver[[]]`, in a place that sees the same names.

use std::sync::LazyLock;

use regex::Regex;

use super::comparison::Comparison;
use super::excerpt::{ProbeReply, TypeProbe};
use super::parts::SplitScript;
use crate::gdscript::{Token, TokenKind};
use crate::pattern;

/// Each probe is a line to compile.
const MAX_ACCESSES: usize = 400;
const MAX_RECEIVER_TOKENS: usize = 60;

pub struct MemberAccess {
    pub line: usize,
    pub receiver: String,
    pub name: String,
    /// The receiver's class, if Godot knows it to be an object.
    pub class: Option<String>,
    place: Option<ProbePlace>,
}

/// Where a probe can go.
#[derive(Clone)]
struct ProbePlace {
    before_line: usize,
    indent: String,
    /// In a class's body, a probe needs a function around it.
    needs_function: bool,
}

pub fn find(comparison: &Comparison) -> Vec<MemberAccess> {
    let mut accesses = Vec::new();
    for tokens in &comparison.written_statements {
        let mut reader = AccessReader {
            comparison,
            tokens,
            place: place_for(&comparison.after, tokens),
            lambda: None,
            value_start: 0,
            outer_starts: Vec::new(),
        };
        reader.read(&mut accesses);
        if accesses.len() == MAX_ACCESSES {
            break;
        }
    }
    accesses
}

/// The probes for `accesses`. Each has its access's index as its id.
pub fn probes(accesses: &[MemberAccess]) -> Vec<TypeProbe> {
    let mut probes = Vec::new();
    for (id, access) in accesses.iter().enumerate() {
        let Some(place) = &access.place else {
            continue;
        };
        let mut text = place.indent.clone();
        if place.needs_function {
            text += &format!("func _godex_{id}(): ");
        }
        text += &format!("{}[[]]", access.receiver);
        probes.push(TypeProbe {
            id,
            before_line: place.before_line,
            text,
        });
    }
    probes
}

/// Sets the class of each access whose probe showed an object.
pub fn read_types(accesses: &mut [MemberAccess], replies: &[ProbeReply]) {
    static OBJECT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^Only "String" .* for type "(?<class>[^"]+)""#));
    for reply in replies {
        let Some(found) = OBJECT.captures(&reply.message) else {
            continue;
        };
        let class = &found["class"];
        let access = &mut accesses[reply.id];
        // Godot itself checks the members of classes used as values, and those of enums, whether
        // global (`Key`) or not (`Owner.Name`).
        let is_class_value = matches!(class, "GDScript" | "GDScriptNativeClass");
        let is_enum = class == access.receiver || class.contains('.') && !class.ends_with(".gd");
        if !is_class_value && !is_enum {
            access.class = Some(class.to_owned());
        }
    }
}

/// Reads the accesses of one statement.
struct AccessReader<'s, 'a> {
    comparison: &'s Comparison<'a>,
    tokens: &'s [Token<'a>],
    /// The place for probes of the code that is being read.
    place: Option<ProbePlace>,
    /// The last lambda, until its brackets close.
    lambda: Option<OpenLambda>,
    /// The index of the token that starts the value being read.
    value_start: usize,
    /// The same for each enclosing bracket.
    outer_starts: Vec<usize>,
}

struct OpenLambda {
    /// How many brackets are open at its `func`.
    brackets: usize,
    /// True once a block of statements has opened.
    has_block: bool,
}

impl AccessReader<'_, '_> {
    fn read(&mut self, accesses: &mut Vec<MemberAccess>) {
        for (index, token) in self.tokens.iter().enumerate() {
            // Nothing may stand before a pattern, and in brackets the lines do not show which are
            // patterns.
            if accesses.len() == MAX_ACCESSES || token.is("match") && self.lambda.is_some() {
                return;
            }
            if self.starts_lambda_statement(index) {
                self.enter_lambda_statement(index);
            }
            let follows_dot = index > 0 && self.tokens[index - 1].is(".");
            if token.kind != TokenKind::Name || !follows_dot {
                self.follow_value(index);
            } else if let Some(access) = self.access_at(index) {
                accesses.push(access);
            }
        }
    }

    fn starts_lambda_statement(&self, index: usize) -> bool {
        let Some(lambda) = &self.lambda else {
            return false;
        };
        let previous = &self.tokens[index - 1];
        previous.line < self.tokens[index].line
            && self.outer_starts.len() == lambda.brackets
            && (lambda.has_block || previous.is(":"))
    }

    fn enter_lambda_statement(&mut self, index: usize) {
        if let Some(lambda) = &mut self.lambda {
            lambda.has_block = true;
        }
        self.value_start = index;
        let token = &self.tokens[index];
        let is_next_argument = self.tokens[index - 1].is(",");
        self.place = if token.is("elif") || token.is("else") || is_next_argument {
            None
        } else {
            Some(place_before(&self.comparison.after, token.line))
        };
    }

    /// Keeps track of where the current value starts.
    fn follow_value(&mut self, index: usize) {
        let token = &self.tokens[index];
        let previous = self.tokens[..index].last();
        if token.is("func") {
            // A lambda's parameters exist only in its block, and a signature holds only types.
            self.place = None;
            self.lambda = Some(OpenLambda {
                brackets: self.outer_starts.len(),
                has_block: false,
            });
        } else if token.opens_bracket() {
            let is_call_or_index = previous.is_some_and(Token::ends_value);
            let start = if is_call_or_index {
                self.value_start
            } else {
                index
            };
            self.outer_starts.push(start);
            self.value_start = index + 1;
        } else if token.closes_bracket() {
            self.value_start = self.outer_starts.pop().unwrap_or(index);
            let brackets = self.outer_starts.len();
            if self
                .lambda
                .as_ref()
                .is_some_and(|it| brackets < it.brackets)
            {
                self.lambda = None;
            }
        } else if token.is(".") || is_quoted_node_path(previous, token) {
            // The value goes on.
        } else if token.ends_value() {
            self.value_start = index;
        } else {
            self.value_start = index + 1;
        }
    }

    /// The access whose name is the token at `index`.
    fn access_at(&self, index: usize) -> Option<MemberAccess> {
        let name = &self.tokens[index];
        let receiver = self.tokens.get(self.value_start..index - 1)?;
        let is_value = match receiver {
            [] => false,
            [only] => only.text != "super",
            _ => receiver.len() < MAX_RECEIVER_TOKENS,
        };
        if !is_value || !self.comparison.wrote(name.line) {
            return None;
        }
        Some(MemberAccess {
            line: name.line,
            receiver: on_one_line(receiver),
            name: name.text.to_owned(),
            class: None,
            place: self.place.clone(),
        })
    }
}

/// True for the string in `$"A b"`.
fn is_quoted_node_path(previous: Option<&Token>, token: &Token) -> bool {
    token.kind == TokenKind::String && previous.is_some_and(|it| it.kind == TokenKind::NodePath)
}

fn on_one_line(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.kind == TokenKind::Keyword {
            text += &format!(" {} ", token.text);
        } else {
            text += token.text;
        }
    }
    text
}

/// Where a probe can go that sees the same names as the statement with these `tokens`.
fn place_for(script: &SplitScript, tokens: &[Token]) -> Option<ProbePlace> {
    let lines = &script.script.lines;
    let first = tokens.first()?;
    let last = tokens.last()?;

    let is_declaration =
        first.kind == TokenKind::Annotation || matches!(first.text, "var" | "static" | "class");
    if last.is(":") && !is_declaration && !first.is("match") {
        // Nothing may stand before an `elif` or a pattern, so the probe goes into the block.
        let body = script.script.next_statement(last.line + 1)?;
        if lines[body].depth() <= lines[first.line].depth() {
            return None;
        }
        return Some(place_before(script, body));
    }

    let must_not_be_preceded = matches!(
        first.text,
        "elif" | "else" | "get" | "set" | "extends" | "class_name" | "class"
    );
    let above = script.script.previous_statement(first.line);
    let is_annotated = above.is_some_and(|above| lines[above].is_annotation_only());
    if must_not_be_preceded || is_annotated || script.is_match_arm(first.line) {
        return None;
    }
    Some(ProbePlace {
        needs_function: script.is_in_class_body(first.line),
        ..place_before(script, first.line)
    })
}

fn place_before(script: &SplitScript, line: usize) -> ProbePlace {
    ProbePlace {
        before_line: line,
        indent: script.script.lines[line].indent().to_owned(),
        needs_function: false,
    }
}
