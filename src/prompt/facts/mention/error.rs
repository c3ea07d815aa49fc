//! Why a mention stops a request, and the real name that the user may have meant.

use crate::project::{ProjectView, file_name};

pub const MAX_MENTIONS: usize = 8;
/// A name that is less like the mention, from 0 to 1, is not suggested.
const MIN_LIKENESS: f64 = 0.5;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MentionError {
    #[error("@{mention} is not in the project. {}", hint(.nearest.as_deref()))]
    Unknown {
        mention: String,
        nearest: Option<String>,
    },
    #[error("@{0} may lead outside the project. Mention a file inside it, by a path without `..`.")]
    Outside(String),
    #[error(
        "@{0} cannot be attached. \
         Mention a script, a text scene, a text file, or a PNG, JPEG, WebP or GIF image."
    )]
    Unreadable(String),
    #[error(
        "@{mention} is over {limit} KB. \
         Mention a smaller file, or name it without the @ for Codex to read."
    )]
    TooLarge { mention: String, limit: u64 },
    #[error("A prompt can mention {MAX_MENTIONS} files at most. Remove some.")]
    TooMany,
}

impl MentionError {
    /// The error for a file that does not exist, with the path that is most like it.
    pub(super) fn unknown_file(mention: &str, view: &ProjectView) -> Self {
        Self::Unknown {
            mention: mention.to_owned(),
            nearest: nearest(view.all_paths(), |path| path_likeness(mention, path)),
        }
    }

    /// The error for a name that does not exist, with the `known` one that is most like it.
    pub(super) fn unknown_name<'a>(mention: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self::Unknown {
            mention: mention.to_owned(),
            nearest: nearest(known, |name| likeness(mention, name)),
        }
    }
}

fn hint(nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!("Did you mean @{name}?"),
        None => "Check the name, or remove the @.".to_owned(),
    }
}

/// The name with the highest score, if that is high enough. Of equals, the one that sorts first.
fn nearest<'a>(
    names: impl Iterator<Item = &'a str>,
    score_of: impl Fn(&str) -> f64,
) -> Option<String> {
    let mut best: Option<&str> = None;
    let mut best_score = MIN_LIKENESS;
    for name in names {
        let score = score_of(name);
        if score > best_score || (score == best_score && best.is_none_or(|best| name < best)) {
            best = Some(name);
            best_score = score;
        }
    }
    best.map(str::to_owned)
}

/// The file's name counts for most, since the folder is what a user often has wrong.
fn path_likeness(a: &str, b: &str) -> f64 {
    0.8 * likeness(file_name(a), file_name(b)) + 0.2 * likeness(a, b)
}

fn likeness(a: &str, b: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(&a.to_lowercase(), &b.to_lowercase())
}
