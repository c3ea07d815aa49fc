//! Adds to an error what the model needs to put it right: the real signature, or the nearest real names.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::members::Access;
use super::{ClassMember, Classes, Edit, Problem, pattern};
use crate::gdscript::Member;

const NEAREST: usize = 3;
const LEAST_LIKENESS: f64 = 0.55;

pub struct Help<'a> {
    pub classes: &'a Classes,
    pub edit: &'a Edit<'a>,
    pub accesses: &'a [Access<'a>],
}

impl Help<'_> {
    pub async fn for_error(&self, error: &Problem) -> Option<String> {
        static MISSING: LazyLock<Regex> = LazyLock::new(|| {
            let base = r#"(?:not found in base|in base|not declared in|is not present on the inferred type)"#;
            pattern(&format!(r#"^(?:\w+ )+"(\w+)(?:\(\))?" {base} (?:"([^"]+)"|(\w+)\.)?"#))
        });
        static MISUSED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:arguments? for|call to) "(\w+)\(\)""#));
        if let Some(found) = MISSING.captures(&error.message).filter(|_| !error.message.contains("Did you mean")) {
            let class = found.get(2).or(found.get(3)).map_or("self", |class| class.as_str());
            return self.nearest_members(class, &found[1]).await;
        }
        let name = MISUSED.captures(&error.message)?.get(1)?.as_str();
        let start = self.edit.after.statement_start(error.line);
        let access =
            self.accesses.iter().find(|access| access.name == name && (start..=error.line).contains(&access.line));
        let class = match access {
            Some(access) => access.class.as_deref().unwrap_or(&access.receiver),
            None if error.code.contains(&format!(".{name}")) => return None,
            None => "self",
        };
        let name = if name == "new" { "_init" } else { name };
        let member = self.members(class).await.into_iter().find(|member| member.name == name)?;
        Some(format!("Its signature is `{}`.", member.signature))
    }

    pub async fn nearest_members(&self, class: &str, name: &str) -> Option<String> {
        let near = nearest(name, self.members(class).await, |member| &member.name);
        let near: Vec<_> = near.into_iter().map(|member| member.signature).collect();
        (!near.is_empty()).then(|| format!("Nearest: `{}`.", near.join("`, `")))
    }

    /// `class` is `self`, a class of the engine or of the project, or a script's path.
    async fn members(&self, class: &str) -> Vec<ClassMember> {
        let (known, outline) = (self.edit.known, &self.edit.after.outline);
        let own = |member: &Member| ClassMember { name: member.name.clone(), signature: member.signature.clone() };
        let is_self = class == "self" || class == self.edit.path || outline.class_name.as_deref() == Some(class);
        let inner = outline.members.iter().find(|member| member.name == class && !member.members.is_empty());
        let mut members: Vec<_> = match inner {
            Some(inner) => inner.members.iter().map(own).collect(),
            None => outline.members.iter().filter(|_| is_self).map(own).collect(),
        };
        let class = if is_self { "self" } else { class };
        members.extend(known.members_of(class).iter().map(own));
        members.extend(self.classes.members(known.engine_base_of(class).as_deref().unwrap_or(class)).await);
        members
    }
}

/// The few `items` whose names are most like `wrong`, best first.
pub fn nearest<T>(wrong: &str, items: Vec<T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let mut seen = HashSet::new();
    let items = items.into_iter().filter(|item| name(item) != wrong && seen.insert(name(item).to_owned()));
    let mut scored: Vec<_> = items.map(|item| (likeness(wrong, name(&item)), item)).collect();
    scored.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    let least = scored.first().map_or(0.0, |(best, _)| best - 0.2).max(LEAST_LIKENESS);
    scored.into_iter().take(NEAREST).filter(|(score, _)| *score >= least).map(|(_, item)| item).collect()
}

/// From 0 to 1. Godot 4 added or dropped a word in many names, as in `rect_size` and `change_scene_to_file`, and a
/// wrong node path often has the right last part.
fn likeness(wrong: &str, real: &str) -> f64 {
    let (wrong, real) = (wrong.to_lowercase(), real.to_lowercase());
    let spelling = strsim::normalized_damerau_levenshtein(&wrong, &real);
    let parts = |name: &str| format!("_{}_", name.replace(['/', '%'], "_"));
    let last = |name: &str| name.rsplit(['/', '%']).next().map(str::to_owned);
    let is_part = parts(&wrong).contains(&parts(&real)) || parts(&real).contains(&parts(&wrong));
    if is_part || last(&wrong) == last(&real) { 0.65 + spelling * 0.35 } else { spelling }
}
