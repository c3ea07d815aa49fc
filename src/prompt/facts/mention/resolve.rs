//! Works out which file each mention in a prompt stands for.

use std::collections::HashSet;

use super::error::{MAX_MENTIONS, MentionError};
use super::prose::{QUOTES, is_in_ascii_word, next_at_sign, starts_with_path};
use crate::gdscript::{identifier, is_in_word};
use crate::project::{LocateError, ProjectView, file_name};

pub const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "gif"];
const GODOT_EXTENSIONS: [&str; 3] = ["gd", "tscn", "tres"];
const MAX_PATH_BYTES: usize = 400;
/// How many ways to read a missing path are tried, to find where it ends.
const MAX_PATH_GUESSES: usize = 4;

/// The paths of the files that the prompt mentions, each once and in order.
pub fn mentioned_paths<'a>(
    prompt: &'a str,
    view: &'a ProjectView,
    engine_types: &HashSet<String>,
) -> Result<Vec<&'a str>, MentionError> {
    let mut paths = Vec::new();
    let mut position = 0;
    while let Some(at_sign) = next_at_sign(prompt, position) {
        let text = prompt[at_sign + 1..].trim_start_matches(QUOTES);
        let written;
        let path;
        if starts_with_path(text) {
            written = written_path(text, view)?;
            path = Some(view.resolve_uid(written));
        } else {
            written = identifier(text);
            path = named_path(text, view, engine_types)?;
        }
        if let Some(path) = path
            && !paths.contains(&path)
        {
            paths.push(path);
        }
        if paths.len() > MAX_MENTIONS {
            return Err(MentionError::TooMany);
        }
        // A quote that closes the mention must not open a string.
        let rest = text[written.len()..].trim_start_matches(QUOTES);
        position = prompt.len() - rest.len();
    }
    Ok(paths)
}

/// The path that `text` starts with. It may hold spaces and run into punctuation, so it is the
/// longest start of `text` that names a file.
fn written_path<'a>(text: &'a str, view: &ProjectView) -> Result<&'a str, MentionError> {
    let candidates = possible_paths(text);
    for candidate in candidates.iter().rev() {
        let location = view.locate(view.resolve_uid(candidate));
        if location.is_ok_and(|file| file.is_file()) {
            return Ok(candidate);
        }
    }
    let mention = likeliest_path(text, &candidates);
    Err(match view.locate(mention) {
        Ok(_) => MentionError::Unreadable(mention.to_owned()),
        Err(LocateError::Outside) => MentionError::Outside(mention.to_owned()),
        Err(LocateError::Missing) => MentionError::unknown_file(mention, view),
    })
}

/// Each start of `text` that could be a whole path, the shortest first.
fn possible_paths(text: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    for end in "res://".len() + 1..=text.len().min(MAX_PATH_BYTES) {
        if let Some((path, rest)) = text.split_at_checked(end)
            && !path.ends_with([' ', '.'])
            && !continues_path(rest)
        {
            paths.push(path);
        }
    }
    paths
}

/// True if `rest` must belong to the path before it. `a.gd.uid` is not `a.gd`, though `a.gd.` may
/// end a sentence.
fn continues_path(rest: &str) -> bool {
    match rest.strip_prefix('.') {
        Some(after_dot) => after_dot.starts_with(is_in_word),
        None => rest.starts_with(is_in_ascii_word) || rest.starts_with('/'),
    }
}

/// What the user meant as the path when no file has it: up to a nearby extension, or else one word.
fn likeliest_path<'a>(text: &'a str, candidates: &[&'a str]) -> &'a str {
    let word = leading_run(text, |character| !character.is_whitespace());
    candidates
        .iter()
        .copied()
        .filter(|path| path.len() >= word.len())
        .take(MAX_PATH_GUESSES)
        .find(|path| file_name(path).contains('.'))
        .unwrap_or(word)
}

/// The file behind the `class_name` or autoload that `text` starts with, or none if what it starts
/// with is plain text.
fn named_path<'a>(
    text: &str,
    view: &'a ProjectView,
    engine_types: &HashSet<String>,
) -> Result<Option<&'a str>, MentionError> {
    if let Some(file) = bare_file_name(text) {
        return Err(MentionError::unknown_file(file, view));
    }
    let name = identifier(text);
    if let Some(path) = view.global_path(name) {
        return Ok(Some(path));
    }
    // Annotations start with a small letter. The model is told of members and nodes anyway.
    if !name.starts_with(char::is_uppercase)
        || engine_types.contains(name)
        || is_own_member(name, view)
        || view.has_node_named(name)
    {
        return Ok(None);
    }
    let engine_names = engine_types.iter().map(String::as_str);
    let known = view.global_names().chain(engine_names);
    Err(MentionError::unknown_name(name, known))
}

/// The file that `text` starts with, if it is written without `res://`, as in `@weapon.gd`.
fn bare_file_name(text: &str) -> Option<&str> {
    let word = leading_run(text, |character| {
        is_in_word(character) || matches!(character, '.' | '/' | '\\' | ':' | '-')
    });
    let (_, extension) = word.rsplit_once('.')?;
    if GODOT_EXTENSIONS.contains(&extension) || IMAGE_EXTENSIONS.contains(&extension) {
        return Some(word);
    }
    None
}

/// The characters at the start of `text` that pass `belongs`, without punctuation at the end.
fn leading_run(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    let start = &text[..text.floor_char_boundary(MAX_PATH_BYTES)];
    let end = start.find(|character| !belongs(character));
    let run = &start[..end.unwrap_or(start.len())];
    run.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '/')
}

/// True if the request's script declares or inherits a member of this name.
fn is_own_member(name: &str, view: &ProjectView) -> bool {
    view.with_ancestors(view.own.clone()).any(|script| {
        let members = &script.outline.members;
        members.iter().any(|member| member.name == name)
    })
}
