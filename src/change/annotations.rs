//! Finds the annotations that an answer lacks on declarations which it keeps.

use super::alignment::Alignment;
use crate::gdscript::{Line, Script, TokenKind, stands_alone};

pub struct LostAnnotation<'a> {
    /// Such as `@rpc`.
    pub name: &'a str,
    /// With its arguments, if it has a line of its own.
    pub text: &'a str,
    /// True if another stands in its place, as `@export_range` may for `@export`.
    pub is_replaced: bool,
}

/// An annotation whose declaration is gone too is left out, as that is judged as code.
pub fn lost_annotations<'a>(
    old: &Script<'a>,
    new: &Script,
    alignment: &Alignment,
) -> Vec<LostAnnotation<'a>> {
    let mut lost = Vec::new();
    for line in &old.lines {
        for name in annotations_on(line) {
            let mut is_replaced = false;
            match owner_of(old, line.number) {
                Some(owner) if !stands_alone(name) => {
                    let Some(counterpart) = alignment.counterparts[owner] else {
                        continue;
                    };
                    let kept = annotations_of(new, counterpart);
                    if kept.contains(&name) {
                        continue;
                    }
                    is_replaced = kept.len() >= annotations_of(old, owner).len();
                }
                _ if new.lines.is_empty() || count(new, name) >= count(old, name) => continue,
                _ if new.lines.iter().any(|new| new.code() == line.code()) => continue,
                _ => {}
            }
            let text = if line.is_annotation_only() {
                line.code()
            } else {
                name
            };
            lost.push(LostAnnotation {
                name,
                text,
                is_replaced,
            });
        }
    }
    lost
}

/// The declaration that an annotation on `line` belongs to.
fn owner_of(script: &Script, line: usize) -> Option<usize> {
    let mut below = script.lines[line..].iter();
    let owner = below.find(|line| line.starts_statement() && !line.is_annotation_only())?;
    Some(owner.number)
}

/// The annotations of the declaration on `line`, on that line and above it.
fn annotations_of<'a>(script: &Script<'a>, mut line: usize) -> Vec<&'a str> {
    let mut names = annotations_on(&script.lines[line]);
    while let Some(above) = script.previous_statement(line)
        && script.lines[above].is_annotation_only()
    {
        names.extend(annotations_on(&script.lines[above]));
        line = above;
    }
    names.retain(|name| !stands_alone(name));
    names
}

fn annotations_on<'a>(line: &Line<'a>) -> Vec<&'a str> {
    let tokens = line.code_tokens();
    let annotations = tokens.filter(|token| token.kind == TokenKind::Annotation);
    annotations.map(|token| token.text).collect()
}

fn count(script: &Script, name: &str) -> usize {
    let names = script.lines.iter().flat_map(annotations_on);
    names.filter(|own| *own == name).count()
}
