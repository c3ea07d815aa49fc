//! Finds members that no class has. Godot lets `enemy.take_damge()` pass, since a subclass might
//! declare it.

use std::collections::HashSet;

use super::access::MemberAccess;
use super::comparison::Comparison;
use super::problem::{Problem, ProblemKind};
use super::verdict::MAX_PROBLEMS;
use crate::gdscript::identifier;
use crate::project::EditorClient;

/// Members that work but are not in ClassDB's lists.
const UNLISTED: [&str; 3] = ["new", "free", "script"];

/// Doubts each access that cannot work on any engine class that fits, or in any script of the
/// project. A line that has one of `errors` gets no doubt.
pub async fn doubts(
    comparison: &Comparison<'_>,
    accesses: &[MemberAccess],
    errors: &[Problem],
    editor: &EditorClient,
) -> Vec<Problem> {
    let mut asked = HashSet::new();
    let mut questions = Vec::new();
    for access in accesses {
        let Some(class) = &access.class else {
            continue;
        };
        if asked.insert((&access.name, class)) {
            let base = comparison.candidate.symbols.engine_base_of(class);
            let answer = editor.may_have(base.as_deref().unwrap_or(class), &access.name);
            questions.push((access, class, answer));
        }
    }

    let mut doubts = Vec::new();
    for (access, class, answer) in questions {
        // An editor that runs and does not answer will not answer the rest either.
        let Some(may_have) = answer.await else {
            break;
        };
        let has_error = errors.iter().any(|error| error.line == access.line);
        if may_have || has_error || is_vouched_for(comparison, &access.name) {
            continue;
        }
        let kind = ProblemKind::MissingMember {
            class: class.clone(),
            member: access.name.clone(),
        };
        doubts.push(comparison.problem(access.line, kind));
        if doubts.len() == MAX_PROBLEMS {
            break;
        }
    }
    doubts
}

/// True if the member may exist though ClassDB lacks it.
fn is_vouched_for(comparison: &Comparison, name: &str) -> bool {
    UNLISTED.contains(&name)
        || may_be_csharp(name)
        || comparison.candidate.symbols.declares(name)
        || comparison.after.declares(name)
        || is_accessed_in(comparison.before.text, name)
        || is_quoted_in(comparison.after.text, name)
}

/// C# members are not among the symbols, and are in PascalCase.
fn may_be_csharp(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn is_accessed_in(text: &str, name: &str) -> bool {
    let access = format!(".{name}");
    let mut matches = text.match_indices(&access);
    matches.any(|(dot, _)| identifier(&text[dot + 1..]) == name)
}

/// A script may test for a member, as in `has_method("name")`.
fn is_quoted_in(text: &str, name: &str) -> bool {
    text.contains(&format!("\"{name}\"")) || text.contains(&format!("'{name}'"))
}
