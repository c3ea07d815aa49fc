//! Finds the annotations that an answer lacks on declarations which it keeps.

use std::collections::{HashMap, HashSet};

use super::alignment::Alignment;
use crate::gdscript::{Line, Script, Token, TokenKind, stands_alone, without_annotations};

pub struct LostAnnotation<'a> {
    /// Such as `@rpc`.
    pub name: &'a str,
    /// With its arguments.
    pub text: &'a str,
    /// The names of the annotations that its declaration has now.
    pub successors: Vec<&'a str>,
}

#[derive(Clone, Copy)]
struct Annotation<'a> {
    name: &'a str,
    /// With as much of its arguments as is on its line.
    text: &'a str,
}

/// An annotation whose declaration is gone too is left out, as that is judged as code.
pub fn lost_annotations<'a>(
    old: &Script<'a>,
    new: &Script<'a>,
    alignment: &Alignment,
) -> Vec<LostAnnotation<'a>> {
    let old_counts = count_by_name(old);
    let new_counts = count_by_name(new);
    let new_code: HashSet<&str> = new.lines.iter().map(Line::code).collect();
    let mut lost = Vec::new();
    for line in &old.lines {
        for annotation in annotations_on(line) {
            let Annotation { name, text } = annotation;
            let mut successors = Vec::new();
            let is_lost;
            if !stands_alone(name)
                && let Some(owner) = owner_of(old, line.number)
            {
                let Some(counterpart) = alignment.counterparts[owner] else {
                    continue;
                };
                successors = annotations_of(new, counterpart);
                is_lost = !successors.iter().any(|new| new.is_version_of(annotation));
            } else {
                is_lost = !new.lines.is_empty()
                    && new_counts.get(name) < old_counts.get(name)
                    && !new_code.contains(line.code());
            }
            if is_lost {
                lost.push(LostAnnotation {
                    name,
                    text,
                    successors: successors.iter().map(|new| new.name).collect(),
                });
            }
        }
    }
    lost
}

impl Annotation<'_> {
    /// `@export_range(0, 9)` is a version of `@export`, but the other way round its range is lost.
    fn is_version_of(self, old: Annotation) -> bool {
        let family = old.name.split('_').next().unwrap_or(old.name);
        let has_lost_arguments = old.text != old.name && self.text == self.name;
        self.name.starts_with(family) && !has_lost_arguments
    }
}

/// The declaration that an annotation on `line` belongs to.
fn owner_of(script: &Script, line: usize) -> Option<usize> {
    let mut below = script.lines[line..].iter();
    let owner = below.find(|line| line.starts_statement() && !line.is_annotation_only())?;
    Some(owner.number)
}

/// The annotations of the declaration on `line`, on that line and above it.
fn annotations_of<'a>(script: &Script<'a>, mut line: usize) -> Vec<Annotation<'a>> {
    let mut annotations = annotations_on(&script.lines[line]);
    while let Some(above) = script.previous_statement(line)
        && script.lines[above].is_annotation_only()
    {
        annotations.extend(annotations_on(&script.lines[above]));
        line = above;
    }
    annotations.retain(|annotation| !stands_alone(annotation.name));
    annotations
}

fn annotations_on<'a>(line: &Line<'a>) -> Vec<Annotation<'a>> {
    let tokens: Vec<Token> = line.code_tokens().collect();
    let mut annotations = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.kind != TokenKind::Annotation {
            continue;
        }
        let rest = &tokens[index..];
        let own = &rest[..rest.len() - without_annotations(rest).len()];
        let arguments = own[1..]
            .iter()
            .take_while(|next| next.kind != TokenKind::Annotation);
        let end = arguments.last().unwrap_or(token).end();
        annotations.push(Annotation {
            name: token.text,
            text: &line.text[token.start..end],
        });
    }
    annotations
}

fn count_by_name<'a>(script: &Script<'a>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for annotation in script.lines.iter().flat_map(annotations_on) {
        *counts.entry(annotation.name).or_default() += 1;
    }
    counts
}
