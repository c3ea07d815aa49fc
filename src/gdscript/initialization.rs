//! Which variables a variable's initial value reads.
//!
//! Godot sets static variables first, then the others, then the `@onready` ones, each group from
//! the top of the script down. A value that reads a later variable compiles, and silently gets
//! zero.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::line::without_annotations;
use super::signature::outside_brackets;
use super::{Member, MemberKind, Script, Token, TokenKind};

/// A variable whose initial value reads another before that one is set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EarlyRead {
    pub reader: String,
    pub variable: String,
}

/// The members of one class, which may come from several texts.
#[derive(Default)]
pub struct Initializers<'s, 'a> {
    members: HashMap<&'s str, (&'s Script<'a>, &'s Member)>,
}

/// Every early read among `members` and in their inner classes.
pub fn early_reads(script: &Script, members: &[Member]) -> Vec<EarlyRead> {
    let mut initializers = Initializers::default();
    initializers.add(script, members);
    let mut variables: Vec<&Member> = members.iter().filter(|it| it.kind.is_variable()).collect();
    variables.sort_by_key(|variable| variable.kind.initialization_phase());

    let mut unset = HashSet::new();
    for variable in &variables {
        if !initial_value(script, variable).is_empty() {
            unset.insert(variable.name.as_str());
        }
    }
    let mut found = Vec::new();
    let mut followed = HashSet::new();
    for variable in variables {
        unset.remove(variable.name.as_str());
        for name in initializers.reads(&variable.name, &mut followed) {
            if unset.contains(name) {
                found.push(EarlyRead {
                    reader: variable.name.clone(),
                    variable: name.to_owned(),
                });
            }
        }
    }
    for class in members.iter().filter(|it| it.kind == MemberKind::Class) {
        found.extend(early_reads(script, &class.members));
    }
    found
}

impl MemberKind {
    /// Variables of a lower phase are set before those of a higher one, wherever they stand.
    pub fn initialization_phase(self) -> u8 {
        match self {
            Self::StaticVariable => 0,
            Self::OnreadyVariable => 2,
            _ => 1,
        }
    }
}

impl<'s, 'a> Initializers<'s, 'a> {
    pub fn add(&mut self, script: &'s Script<'a>, members: &'s [Member]) {
        for member in members {
            self.members.insert(&member.name, (script, member));
        }
    }

    /// The variables that the initial value of `variable` reads, also in the functions and getters
    /// that it calls.
    ///
    /// A function in `followed` is skipped, and each one that is read is added. One set for a whole
    /// class keeps the work linear: only the first variable that reaches a function matters.
    pub fn reads(&self, variable: &str, followed: &mut HashSet<&'s str>) -> Vec<&'s str> {
        let Some((script, member)) = self.members.get(variable) else {
            return Vec::new();
        };
        let mut variables = Vec::new();
        let mut pending = vec![initial_value(script, member)];
        while let Some(tokens) = pending.pop() {
            let locals = local_names(&tokens);
            for (index, token) in tokens.iter().enumerate() {
                let Some((script, member)) = self.members.get(token.text) else {
                    continue;
                };
                if !names_own_member(&tokens, index) || locals.contains(token.text) {
                    continue;
                }
                let name = member.name.as_str();
                let is_call = tokens.get(index + 1).is_some_and(|next| next.is("("));
                if member.kind.is_variable() && !variables.contains(&name) {
                    variables.push(name);
                }
                if let Some(getter) = getter(script, member)
                    && followed.insert(name)
                {
                    pending.push(script.tokens(getter));
                }
                if member.kind == MemberKind::Function && is_call && followed.insert(name) {
                    pending.push(script.tokens(member.declared_at..member.lines.end));
                }
            }
        }
        variables
    }
}

/// The lines of a variable's `get` block.
fn getter(script: &Script, member: &Member) -> Option<Range<usize>> {
    if !member.kind.is_variable() {
        return None;
    }
    let mut body = script.lines[member.declared_at..member.lines.end].iter();
    let header = body.find(|line| line.starts_statement() && line.first_word() == "get")?;
    Some(script.statement(header.number))
}

/// The tokens that run when the variable is set. A lambda's body runs later, so it is cut off.
fn initial_value<'a>(script: &Script<'a>, variable: &Member) -> Vec<Token<'a>> {
    let tokens = script.tokens(script.logical_line(variable.declared_at));
    let mut declarations = tokens.split(|token| token.is(";")).map(without_annotations);
    let own = declarations.find(|tokens| {
        let mut pairs = tokens.windows(2);
        pairs.any(|pair| pair[0].is("var") && pair[1].text == variable.name)
    });
    let own = own.unwrap_or_default();
    let Some((equals, _)) = outside_brackets(own).find(|(_, token)| token.is("=")) else {
        return Vec::new();
    };
    let lambda = own.iter().position(|token| token.is("func"));
    own[equals..lambda.unwrap_or(own.len()).max(equals)].to_vec()
}

/// The parameters and local variables in a function's tokens, which hide members of the same name.
fn local_names<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    let mut is_in_parameters = false;
    for pair in tokens.windows(2) {
        if pair[0].is("func") {
            is_in_parameters = true;
        } else if pair[0].is(")") {
            is_in_parameters = false;
        }
        let starts_parameter = is_in_parameters && (pair[0].is("(") || pair[0].is(","));
        if starts_parameter || pair[0].is("var") || pair[0].is("for") {
            names.insert(pair[1].text);
        }
    }
    names
}

/// False for another object's member, and for a dictionary's key as in `{speed = 1}`.
fn names_own_member(tokens: &[Token], index: usize) -> bool {
    match (&tokens[..index], &tokens[index + 1..]) {
        ([.., receiver, dot], _) if dot.is(".") => receiver.text == "self",
        ([.., before], [equals, after, ..]) if equals.is("=") && !after.is("=") => {
            !before.is("{") && !before.is(",")
        }
        _ => tokens[index].kind == TokenKind::Name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gdscript::outline;

    fn early(text: &str) -> Vec<String> {
        let script = Script::new(text);
        let reads = early_reads(&script, &outline(&script).members);
        let reads = reads.iter();
        reads
            .map(|read| format!("{} {}", read.reader, read.variable))
            .collect()
    }

    #[test]
    fn a_value_that_reads_a_later_variable_is_found() {
        for text in [
            "var a := b\nvar b := 1",
            "var a := self.b; var b := 1",
            "@onready var a := b\n@onready var b := 1",
            "@onready var b := 1\nvar a := b",
            "var a := f()\nvar b := 1\nfunc f():\n\treturn b",
            "class C:\n\tvar a := [b]\n\tvar b := 1",
        ] {
            assert_eq!(early(text), ["a b"], "{text}");
        }
    }

    #[test]
    fn a_variable_that_is_set_in_time_or_not_read_is_fine() {
        for text in [
            "var b := 1\nvar a := b",
            "@onready var a := b\nvar b := 1",
            "var a := b\nstatic var b := 1",
            "var a := b\nconst b := 1",
            "var a := b\nvar b: int",
            "var a := func(): return b\nvar b := 1",
            "var a := {b = 2, c = other.b}\nvar b := 1",
            "var a := f\nvar b := 1\nfunc f():\n\treturn b",
            "var a := f(2)\nvar b := 1\nfunc f(b):\n\treturn b",
        ] {
            assert!(early(text).is_empty(), "{text}");
        }
    }
}
