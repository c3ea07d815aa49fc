//! Attaches what a prompt names with `@res://path` or `@ClassName`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::tree_text;
use crate::gdscript::identifier;
use crate::project::index::Absent;
use crate::project::scene::file_name;
use crate::project::tree::{Lookup, Node, Place, USERS, users};
use crate::project::view::ProjectView;

const MENTIONS: usize = 8;
const TEXT_BYTES: usize = 32_000;
const IMAGE_BYTES: u64 = 10_000_000;
const TREE_BYTES: usize = 8_000;
const PATH_BYTES: usize = 400;
const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "gif"];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MentionError {
    #[error("@{mention} is not in the project. {}", hint(.nearest))]
    Unknown {
        mention: String,
        nearest: Option<String>,
    },
    #[error("@{0} may lead outside the project. Mention a file inside it, by a path without `..`.")]
    Outside(String),
    #[error(
        "@{0} cannot be attached. Mention a script, a text scene, a text file, or a PNG, JPEG, WebP or GIF image."
    )]
    Unreadable(String),
    #[error(
        "@{mention} is over {limit} KB. Mention a smaller file, or name it without the @ for Codex to read."
    )]
    TooLarge { mention: String, limit: u64 },
    #[error("A prompt can mention {MENTIONS} files at most. Remove some.")]
    TooMany,
}

#[derive(Default)]
pub struct Mentions {
    pub texts: Vec<String>,
    pub images: Vec<PathBuf>,
    /// The scripts that are in `texts`.
    pub scripts: Vec<String>,
}

pub fn attach(
    prompt: &str,
    sources: &ProjectView,
    engine_types: &HashSet<String>,
) -> Result<Mentions, MentionError> {
    let mut mentions = Mentions::default();
    let mut attached = Vec::new();
    let mut read_to = 0;
    for (at, _) in prompt.match_indices('@') {
        // An `@` straight after a word is an e-mail address. Languages written without spaces are left out of that.
        if at < read_to
            || prompt[..at]
                .ends_with(|before: char| before.is_ascii_alphanumeric() || before == '_')
        {
            continue;
        }
        let rest = prompt[at + 1..].trim_start_matches(['"', '\'', '`']);
        let path = if rest.starts_with("res://") || rest.starts_with("uid://") {
            let written = written_path(rest, sources)?;
            read_to = at + written.len();
            Some(sources.path(written))
        } else {
            named_path(rest, sources, engine_types)?
        };
        if let Some(path) = path.filter(|path| !attached.contains(path)) {
            attached.push(path);
            if attached.len() > MENTIONS {
                return Err(MentionError::TooMany);
            }
            mentions.add(path, sources)?;
        }
    }
    Ok(mentions)
}

/// A path may hold spaces and run into punctuation, so it is the longest start of `text` that names a file.
fn written_path<'a>(text: &'a str, sources: &ProjectView) -> Result<&'a str, MentionError> {
    let is_boundary = |next: char| !next.is_ascii_alphanumeric() && next != '_' && next != '/';
    let ends = text
        .match_indices(is_boundary)
        .map(|(end, _)| end)
        .chain([text.len()]);
    // `a.gd.uid` is not `a.gd`, though `a.gd.` ends a sentence.
    let is_whole = |end: &usize| {
        text[*end..]
            .strip_prefix('.')
            .is_none_or(|after| identifier(after).is_empty())
    };
    let ends = ends
        .filter(|end| (7..=PATH_BYTES).contains(end))
        .filter(is_whole);
    let candidates: Vec<_> = ends
        .map(|end| &text[..end])
        .filter(|path| !path.ends_with([' ', '.']))
        .collect();
    let is_file = |path: &str| {
        sources
            .index
            .locate(sources.path(path))
            .is_ok_and(|file| file.is_file())
    };
    if let Some(path) = candidates.iter().rfind(|path| is_file(path)) {
        return Ok(path);
    }
    let word = first_word(text);
    let has_extension = |path: &&str| file_name(path).contains('.');
    let mention = candidates
        .iter()
        .copied()
        .filter(|path| path.len() >= word.len())
        .take(4)
        .find(has_extension);
    let mention = mention.unwrap_or(word).to_owned();
    Err(match sources.index.locate(&mention) {
        Ok(_) => MentionError::Unreadable(mention),
        Err(Absent::Outside) => MentionError::Outside(mention),
        Err(Absent::Missing) => unknown_file(mention, sources),
    })
}

fn named_path<'a>(
    text: &str,
    sources: &'a ProjectView,
    engine_types: &HashSet<String>,
) -> Result<Option<&'a str>, MentionError> {
    let (name, word) = (identifier(text), first_word(text));
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    if ["gd", "tscn", "tres"].contains(&extension) || IMAGE_EXTENSIONS.contains(&extension) {
        return Err(unknown_file(word.to_owned(), sources));
    }
    if let Some(path) = sources.global(name) {
        return Ok(Some(path));
    }
    let is_member = || {
        sources
            .lineage(sources.own.clone())
            .any(|class| class.outline.members.iter().any(|m| m.name == name))
    };
    let finds = |place: &Place, path: &str| matches!(place.find(sources, path), Lookup::Found);
    let is_node = || {
        users(sources)
            .take(USERS)
            .any(|place| finds(&place, name) || finds(&place, &format!("%{name}")))
    };
    // Annotations start with a small letter. The model is told of members and nodes anyway.
    if !name.starts_with(char::is_uppercase)
        || engine_types.contains(name)
        || is_member()
        || is_node()
    {
        return Ok(None);
    }
    let names = sources
        .class_names()
        .chain(sources.settings.autoloads())
        .map(|(name, _)| name);
    let names = names.chain(engine_types.iter().map(String::as_str));
    let nearest = nearest(names.map(|known| (likeness(name, known), known.to_owned())));
    Err(MentionError::Unknown {
        mention: name.to_owned(),
        nearest,
    })
}

impl Mentions {
    fn add(&mut self, path: &str, sources: &ProjectView) -> Result<(), MentionError> {
        let too_large = |bytes: u64| MentionError::TooLarge {
            mention: path.to_owned(),
            limit: bytes / 1_000,
        };
        let file = sources.index.locate(path).ok();
        let bytes = file
            .as_ref()
            .and_then(|file| file.metadata().ok())
            .map_or(0, |metadata| metadata.len());
        let extension = path
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        if IMAGE_EXTENSIONS.contains(&extension.as_str()) {
            self.images.extend(file);
            self.texts.push(format!(
                "## Mentioned: {path}, attached as image {}",
                self.images.len()
            ));
            return if bytes > IMAGE_BYTES {
                Err(too_large(IMAGE_BYTES))
            } else {
                Ok(())
            };
        }
        if let Some(scene) = sources.scene(path) {
            let root = Node::root(sources, scene);
            let tree =
                tree_text::describe(sources, &Place::root(root.clone()), &|_| 0.0, TREE_BYTES);
            self.texts
                .push(format!("## Mentioned: {path}\n{}", tree.text.trim_end()));
            return root
                .script(sources)
                .map_or(Ok(()), |script| self.add_script(script, sources));
        }
        if extension == "gd" {
            return self.add_script(path, sources);
        }
        if bytes > TEXT_BYTES as u64 {
            return Err(too_large(TEXT_BYTES as u64));
        }
        let text = sources.text(path).filter(|text| !text.contains('\0'));
        self.add_text(
            path,
            &text.ok_or_else(|| MentionError::Unreadable(path.to_owned()))?,
        );
        Ok(())
    }

    /// A script too long to attach is given as its outline.
    fn add_script(&mut self, path: &str, sources: &ProjectView) -> Result<(), MentionError> {
        if path == sources.own.path || self.scripts.iter().any(|attached| attached == path) {
            return Ok(());
        }
        let text = sources
            .text(path)
            .ok_or_else(|| MentionError::Unreadable(path.to_owned()))?;
        match sources.class(path).filter(|_| text.len() > TEXT_BYTES) {
            None => self.add_text(path, &text),
            Some(class) => {
                let mut outline: String = class
                    .outline
                    .members
                    .iter()
                    .map(|m| format!("{}\n", m.signature))
                    .collect();
                if outline.len() > TEXT_BYTES {
                    outline.replace_range(outline.floor_char_boundary(TEXT_BYTES).., "…");
                }
                self.add_text(&format!("{path}, declarations only"), &outline);
            }
        }
        self.scripts.push(path.to_owned());
        Ok(())
    }

    fn add_text(&mut self, title: &str, text: &str) {
        // A fence longer than any run of backticks in the text cannot be closed by it.
        let longest = text
            .split(|character| character != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        self.texts.push(format!(
            "## Mentioned: {title}\n{fence}\n{}\n{fence}",
            text.replace("\r\n", "\n").trim_end()
        ));
    }
}

fn first_word(text: &str) -> &str {
    let word = text.split(char::is_whitespace).next().unwrap_or_default();
    let word = &word[..word.floor_char_boundary(PATH_BYTES)];
    word.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '/')
}

fn unknown_file(mention: String, sources: &ProjectView) -> MentionError {
    let paths = sources
        .index
        .files
        .keys()
        .map(|path| &**path)
        .chain(sources.index.assets.iter().map(String::as_str));
    let score = |path| {
        0.8 * likeness(file_name(&mention), file_name(path)) + 0.2 * likeness(&mention, path)
    };
    let scored = paths.map(|path| (score(path), path.to_owned()));
    MentionError::Unknown {
        nearest: nearest(scored),
        mention,
    }
}

fn likeness(a: &str, b: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(&a.to_lowercase(), &b.to_lowercase())
}

fn nearest(scored: impl Iterator<Item = (f64, String)>) -> Option<String> {
    let close = scored.filter(|(score, _)| *score >= 0.5);
    close
        .max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.1.cmp(&a.1)))
        .map(|(_, name)| name)
}

fn hint(nearest: &Option<String>) -> String {
    nearest
        .as_ref()
        .map_or("Check the name, or remove the @.".to_owned(), |name| {
            format!("Did you mean @{name}?")
        })
}
