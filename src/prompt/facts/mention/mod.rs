//! Attaches what a prompt names with `@res://path` or `@ClassName`.

mod error;
mod prose;
mod resolve;

use std::collections::HashSet;
use std::path::PathBuf;

pub use error::MentionError;

use super::tree::write_tree;
use crate::project::{NodePlace, ProjectScript, ProjectView};
use crate::prompt::section::{FactBody, FactHeading, FactSection};
use resolve::{IMAGE_EXTENSIONS, mentioned_paths};

const MAX_TEXT_BYTES: usize = 32_000;
const MAX_IMAGE_BYTES: usize = 10_000_000;
const MAX_TREE_BYTES: usize = 8_000;

#[derive(Default)]
pub struct Mentions {
    pub sections: Vec<FactSection>,
    pub images: Vec<PathBuf>,
    /// The paths of the scripts that are among `sections`.
    pub scripts: Vec<String>,
}

pub fn attach(
    prompt: &str,
    view: &ProjectView,
    engine_types: &HashSet<String>,
) -> Result<Mentions, MentionError> {
    let mut mentions = Mentions::default();
    for path in mentioned_paths(prompt, view, engine_types)? {
        mentions.add(path, view)?;
    }
    Ok(mentions)
}

impl Mentions {
    fn add(&mut self, path: &str, view: &ProjectView) -> Result<(), MentionError> {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let extension = extension.to_ascii_lowercase();
        if IMAGE_EXTENSIONS.contains(&extension.as_str()) {
            self.add_image(path, view)
        } else if let Some(root) = NodePlace::scene_root(view, path) {
            self.add_scene(path, &root, view)
        } else if extension == "gd" {
            self.add_script(path, view)
        } else {
            self.add_text_file(path, view)
        }
    }

    fn add_image(&mut self, path: &str, view: &ProjectView) -> Result<(), MentionError> {
        check_size(path, view, MAX_IMAGE_BYTES)?;
        let Ok(file) = view.locate(path) else {
            return Err(MentionError::Unreadable(path.to_owned()));
        };
        self.images.push(file);
        self.sections.push(FactSection {
            heading: FactHeading::MentionedImage {
                path: path.to_owned(),
                number: self.images.len(),
            },
            body: FactBody::List(Vec::new()),
        });
        Ok(())
    }

    /// Adds the scene's tree, and the script on its root.
    fn add_scene(
        &mut self,
        path: &str,
        root: &NodePlace,
        view: &ProjectView,
    ) -> Result<(), MentionError> {
        let tree = write_tree(view, root, MAX_TREE_BYTES, &|_| 0.0);
        self.sections.push(FactSection {
            heading: FactHeading::MentionedFile {
                path: path.to_owned(),
            },
            body: FactBody::Tree(tree.lines),
        });
        if let Some(script) = root.node().script() {
            self.add_script(script, view)?;
        }
        Ok(())
    }

    /// Adds a script's text, or its outline if the text is too long.
    fn add_script(&mut self, path: &str, view: &ProjectView) -> Result<(), MentionError> {
        if path == view.own.path || self.scripts.iter().any(|attached| attached == path) {
            return Ok(());
        }
        let Some(text) = view.text(path) else {
            return Err(MentionError::Unreadable(path.to_owned()));
        };
        if text.len() > MAX_TEXT_BYTES
            && let Some(script) = view.script(path)
        {
            self.sections.push(outline_section(&script));
        } else {
            self.sections.push(file_section(path, &text));
        }
        self.scripts.push(path.to_owned());
        Ok(())
    }

    fn add_text_file(&mut self, path: &str, view: &ProjectView) -> Result<(), MentionError> {
        check_size(path, view, MAX_TEXT_BYTES)?;
        match view.text(path) {
            Some(text) if !text.contains('\0') => {
                self.sections.push(file_section(path, &text));
                Ok(())
            }
            _ => Err(MentionError::Unreadable(path.to_owned())),
        }
    }
}

fn check_size(path: &str, view: &ProjectView, max_bytes: usize) -> Result<(), MentionError> {
    let max_bytes = max_bytes as u64;
    if let Ok(file) = view.locate(path)
        && let Ok(metadata) = file.metadata()
        && metadata.len() > max_bytes
    {
        return Err(MentionError::TooLarge {
            mention: path.to_owned(),
            limit: max_bytes / 1_000,
        });
    }
    Ok(())
}

fn file_section(path: &str, text: &str) -> FactSection {
    FactSection {
        heading: FactHeading::MentionedFile {
            path: path.to_owned(),
        },
        body: FactBody::File(text.trim_end().replace("\r\n", "\n")),
    }
}

fn outline_section(script: &ProjectScript) -> FactSection {
    let members = script.outline.members.iter();
    let signatures: Vec<&str> = members.map(|member| member.signature.as_str()).collect();
    let mut text = signatures.join("\n");
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text.push('…');
    }
    FactSection {
        heading: FactHeading::MentionedOutline {
            path: script.path.clone(),
        },
        body: FactBody::File(text),
    }
}
