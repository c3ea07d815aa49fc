//! Chooses the parts of a long script that a compile needs.
//!
//! A part is kept whole if it changed, or if it names something that did. Whatever the kept code
//! names is kept too, with a stub for its body. Code that is left out therefore means the same to
//! Godot before and after the edit, and can have no new error.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::comparison::Comparison;
use super::difference::PartDifference;
use super::parts::{ScriptPart, SplitScript};
use crate::gdscript::words;

/// Following inferred types can pull in one function after another. If that keeps more code than
/// this, they are not followed, so that a huge untyped script is still checked.
const MAX_BYTES_WITH_INFERENCE: usize = 128 * 1024;

/// What to compile. One selection serves the script before and after the edit, so that their errors
/// can be compared.
pub enum PartSelection<'a> {
    Everything,
    Only {
        /// The `code_hash` of each part to keep with its body.
        whole: HashSet<u64>,
        /// The words of the kept code. A part that goes by one of them is kept without its body.
        needed: HashSet<&'a str>,
    },
}

/// How much of a part is compiled.
#[derive(PartialEq, Eq)]
pub enum PartExtent {
    Whole,
    Head,
    Nothing,
}

/// Whether a selection follows the types that Godot infers for untyped functions and variables.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inference {
    Followed,
    Ignored,
}

impl<'a> PartSelection<'a> {
    /// Selects all that the edit can have broken.
    pub fn for_edit(comparison: &'a Comparison, difference: &PartDifference<'a>) -> Self {
        if difference.changes_skeleton {
            return Self::Everything;
        }
        Self::within_budget(&comparison.after, |inference| {
            select_for_edit(comparison, difference, inference)
        })
    }

    /// Selects what Godot needs to judge the lines of `block`.
    pub fn for_block(script: &'a SplitScript, block: &Range<usize>) -> Self {
        let mut whole = HashSet::new();
        for part in &script.parts {
            if part.lines.start < block.end && block.start < part.lines.end {
                whole.insert(part.code_hash);
            }
        }
        Self::within_budget(script, |inference| {
            let used = words_of_kept_code(script, &whole);
            with_declarations(script, whole.clone(), used, inference)
        })
    }

    fn within_budget(script: &SplitScript, select: impl Fn(Inference) -> Self) -> Self {
        let selection = select(Inference::Followed);
        if selection.whole_bytes(script) <= MAX_BYTES_WITH_INFERENCE {
            return selection;
        }
        select(Inference::Ignored)
    }

    fn whole_bytes(&self, script: &SplitScript) -> usize {
        let mut bytes = 0;
        for part in &script.parts {
            if self.keeps_whole(part) {
                for line in &script.script.lines[part.lines.clone()] {
                    bytes += line.without_comment().len();
                }
            }
        }
        bytes
    }

    fn keeps_whole(&self, part: &ScriptPart) -> bool {
        match self {
            Self::Everything => true,
            Self::Only { whole, .. } => whole.contains(&part.code_hash),
        }
    }

    pub fn extent(&self, part: &ScriptPart) -> PartExtent {
        let Self::Only { needed, .. } = self else {
            return PartExtent::Whole;
        };
        if self.keeps_whole(part) {
            PartExtent::Whole
        } else if part.is_always_kept || part.names.iter().any(|name| needed.contains(&**name)) {
            PartExtent::Head
        } else {
            PartExtent::Nothing
        }
    }
}

fn select_for_edit<'a>(
    comparison: &'a Comparison,
    difference: &PartDifference<'a>,
    inference: Inference,
) -> PartSelection<'a> {
    let mut whole = difference.changed_parts.clone();
    let mut affected = difference.redeclared_names.clone();
    if inference == Inference::Followed {
        affected.extend(&difference.reinferred_names);
    }
    add_users(&comparison.after, &mut affected, &mut whole, inference);
    // As in `class Inner extends Alias`, where the constant `Alias` has changed.
    if !affected.is_disjoint(&difference.skeleton_words) {
        return PartSelection::Everything;
    }
    let mut used = words_of_kept_code(&comparison.before, &whole);
    used.extend(words_of_kept_code(&comparison.after, &whole));
    with_declarations(&comparison.after, whole, used, inference)
}

/// Adds to `whole` each part that mentions an `affected` name. If that can change the part's own
/// type, as in `var copy := original`, its names are affected in turn.
fn add_users<'a>(
    script: &'a SplitScript,
    affected: &mut HashSet<&'a str>,
    whole: &mut HashSet<u64>,
    inference: Inference,
) {
    if affected.is_empty() {
        return;
    }
    let mut users = users_by_name(script, affected);
    let mut waiting: Vec<&str> = affected.iter().copied().collect();
    while let Some(name) = waiting.pop() {
        affected.insert(name);
        for part in users.remove(name).unwrap_or_default() {
            whole.insert(part.code_hash);
            if body_matters(part, inference) || script.mentions(&part.head, name) {
                waiting.extend(part.names.iter().map(String::as_str));
            }
        }
    }
}

/// The parts that mention each name that the script declares, and each of `other_names`.
fn users_by_name<'a>(
    script: &'a SplitScript,
    other_names: &HashSet<&'a str>,
) -> HashMap<&'a str, Vec<&'a ScriptPart>> {
    let mut users: HashMap<&str, Vec<&ScriptPart>> = HashMap::new();
    for name in other_names {
        users.insert(name, Vec::new());
    }
    for name in script.parts.iter().flat_map(|part| &part.names) {
        users.insert(name, Vec::new());
    }
    for part in &script.parts {
        for word in script.words_in(&part.lines) {
            if let Some(parts) = users.get_mut(word)
                && parts.last().is_none_or(|last| last.lines != part.lines)
            {
                parts.push(part);
            }
        }
    }
    users
}

/// True if what other code sees of the part depends on all of its lines.
fn body_matters(part: &ScriptPart, inference: Inference) -> bool {
    part.stub.is_none() || part.infers_return_type && inference == Inference::Followed
}

/// The words of the skeleton, of the `whole` parts and of the parts that are always kept.
fn words_of_kept_code<'a>(script: &SplitScript<'a>, whole: &HashSet<u64>) -> Vec<&'a str> {
    let mut used = Vec::new();
    for line in script.skeleton() {
        used.extend(words(line.code()));
    }
    for part in &script.parts {
        if whole.contains(&part.code_hash) {
            used.extend(script.words_in(&part.lines));
        } else if part.is_always_kept {
            used.extend(script.words_in(&part.head));
        }
    }
    used
}

/// Selects the `whole` parts, the parts that declare the `used` words, and what those use in turn.
fn with_declarations<'a>(
    script: &'a SplitScript,
    mut whole: HashSet<u64>,
    mut used: Vec<&'a str>,
    inference: Inference,
) -> PartSelection<'a> {
    let mut declaring: HashMap<&str, Vec<&ScriptPart>> = HashMap::new();
    for part in &script.parts {
        for name in &part.names {
            declaring.entry(name).or_default().push(part);
        }
    }
    let mut needed = HashSet::new();
    while let Some(word) = used.pop() {
        needed.insert(word);
        for part in declaring.remove(word).unwrap_or_default() {
            if !body_matters(part, inference) {
                used.extend(script.words_in(&part.head));
            } else if whole.insert(part.code_hash) {
                used.extend(script.words_in(&part.lines));
            }
        }
    }
    PartSelection::Only { whole, needed }
}
