//! Adds to an error what the model needs to put it right: the real signature, or the nearest real names.

use std::collections::HashSet;

use super::complaint::Complaint;
use super::members::Access;
use super::{Edit, EditorClient, Problem};
use crate::gdscript::Member;

const NEAREST: usize = 3;
const LEAST_LIKENESS: f64 = 0.62;
/// Common Godot 3 names for which Godot gives no hint and spelling finds nothing.
const RENAMED: [(&str, &str); 9] = [
    ("clamped", "limit_length"),
    ("empty", "is_empty"),
    ("instance", "instantiate"),
    ("invert", "reverse"),
    ("linear_interpolate", "lerp"),
    ("remove", "remove_at"),
    ("tangent", "orthogonal"),
    ("translation", "position"),
    ("update", "queue_redraw"),
];

pub struct Help<'a> {
    pub classes: &'a EditorClient,
    pub edit: &'a Edit<'a>,
    pub accesses: &'a [Access<'a>],
}

struct ClassMember {
    name: String,
    declared: Declared,
}

enum Declared {
    /// By a script, with this signature.
    As(String),
    /// By this engine class.
    In(String),
}

impl Help<'_> {
    pub async fn add_to(&self, error: &mut Problem) {
        let message = error.message.clone();
        error.help = match Complaint::read(&message) {
            _ if message.contains("Did you mean") => None,
            // Godot's name for any engine class or singleton that is used as a value.
            Complaint::Missing {
                name,
                class: class @ "GDScriptNativeClass",
            } => {
                let Some(access) = self.access(error.line, name) else {
                    return;
                };
                error.message = message.replace(class, &access.receiver);
                self.nearest_members(&access.receiver, name).await
            }
            Complaint::Missing { name, class } => self.nearest_members(class, name).await,
            Complaint::Misused { name } => self.signature(error, name).await,
            Complaint::BrokenDependency | Complaint::Other => None,
        };
    }

    async fn signature(&self, error: &Problem, name: &str) -> Option<String> {
        let class = match self.access(error.line, name) {
            Some(access) => access.class.as_deref().unwrap_or(&access.receiver),
            None if error.code.contains(&format!(".{name}")) => return None,
            None => "self",
        };
        let name = if name == "new" { "_init" } else { name };
        let member = self
            .members(class)
            .await
            .into_iter()
            .find(|member| member.name == name)?;
        Some(format!(
            "Its signature is `{}`.",
            self.describe(member).await
        ))
    }

    async fn describe(&self, ClassMember { name, declared }: ClassMember) -> String {
        match declared {
            Declared::As(signature) => signature,
            Declared::In(class) => self
                .classes
                .signature(class, name.clone())
                .await
                .unwrap_or(name),
        }
    }

    /// An error about an argument is on the argument's line, which may be below the call's.
    fn access(&self, line: usize, name: &str) -> Option<&Access<'_>> {
        let lines = self.edit.after.statement_start(line)..=line;
        self.accesses
            .iter()
            .find(|access| access.name == name && lines.contains(&access.line))
    }

    pub async fn nearest_members(&self, class: &str, name: &str) -> Option<String> {
        let members = self.members(class).await;
        // ClassDB does not list the members of built-in types, so there the new name cannot be confirmed.
        let fits =
            |new: &str| members.is_empty() || members.iter().any(|member| member.name == new);
        if let Some((_, new)) = RENAMED.iter().find(|(old, new)| *old == name && fits(new)) {
            return Some(format!("Godot 4 calls it `{new}`."));
        }
        let mut near = Vec::new();
        for member in nearest(name, members, |member| &member.name) {
            near.push(self.describe(member).await);
        }
        (!near.is_empty()).then(|| format!("Nearest: `{}`.", near.join("`, `")))
    }

    /// `class` is `self`, a class of the engine or of the project, or a script's path.
    async fn members(&self, class: &str) -> Vec<ClassMember> {
        let (symbols, outline) = (self.edit.symbols, &self.edit.after.outline);
        let own = |member: &Member| ClassMember {
            name: member.name.clone(),
            declared: Declared::As(member.signature.clone()),
        };
        let is_self = class == "self"
            || class == self.edit.path
            || outline.class_name.as_deref() == Some(class);
        let inner = outline
            .members
            .iter()
            .find(|member| member.name == class && !member.members.is_empty());
        let mut members: Vec<_> = match inner {
            Some(inner) => inner.members.iter().map(own).collect(),
            None => outline
                .members
                .iter()
                .filter(|_| is_self)
                .map(own)
                .collect(),
        };
        let class = if is_self { "self" } else { class };
        members.extend(symbols.members_of(class).iter().map(own));
        let inherited = self
            .classes
            .members(symbols.engine_base_of(class).as_deref().unwrap_or(class))
            .await;
        members.extend(inherited.into_iter().map(|(name, class)| ClassMember {
            name,
            declared: Declared::In(class),
        }));
        members
    }
}

/// The few `items` whose names are most like `wrong`, best first.
pub fn nearest<T>(wrong: &str, items: Vec<T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let mut seen = HashSet::new();
    let items = items
        .into_iter()
        .filter(|item| name(item) != wrong && seen.insert(name(item).to_owned()));
    let mut scored: Vec<_> = items
        .map(|item| (likeness(wrong, name(&item)), item))
        .collect();
    scored.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    let least = scored
        .first()
        .map_or(0.0, |(best, _)| best - 0.2)
        .max(LEAST_LIKENESS);
    scored
        .into_iter()
        .take(NEAREST)
        .filter(|(score, _)| *score >= least)
        .map(|(_, item)| item)
        .collect()
}

/// From 0 to 1. Godot 4 added or dropped a word in many names, as in `rect_size` and `change_scene_to_file`, and a
/// wrong node path often has the right last part.
fn likeness(wrong: &str, real: &str) -> f64 {
    let (wrong, real) = (wrong.to_lowercase(), real.to_lowercase());
    let spelling = strsim::normalized_damerau_levenshtein(&wrong, &real);
    let parts = |name: &str| format!("_{}_", name.replace(['/', '%'], "_"));
    let last = |name: &str| name.rsplit(['/', '%']).next().map(str::to_owned);
    let is_part = parts(&wrong).contains(&parts(&real)) || parts(&real).contains(&parts(&wrong));
    if is_part && wrong.len().min(real.len()) > 2 || last(&wrong) == last(&real) {
        0.65 + spelling * 0.35
    } else {
        spelling
    }
}
