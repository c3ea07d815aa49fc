//! The prompt files, which users may edit. They are read anew for each request.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::request::marker::Mode;

pub(super) const FOLDER: &str = "addons/godex-cli/context";
const MAX_FILE_BYTES: u64 = 64 * 1024;

/// A file in `FOLDER`, and the text to use if the project lacks it.
struct ContextFile {
    name: &'static str,
    built_in: &'static str,
}

macro_rules! context_file {
    ($name:literal) => {
        ContextFile {
            name: $name,
            built_in: include_str!(concat!("../../context/", $name)),
        }
    };
}

const BASE: ContextFile = context_file!("base.md");
const GUARDRAILS: ContextFile = context_file!("gdscript_guardrails.md");
const INSERT: ContextFile = context_file!("insert.md");
const FIX: ContextFile = context_file!("fix.md");
const REFINE: ContextFile = context_file!("refine.md");
const ASK: ContextFile = context_file!("ask.md");

#[derive(Debug, thiserror::Error)]
pub enum ContextError {
    #[error(
        "Cannot read res://{FOLDER}/{0}: {1}. \
         Save it as UTF-8, or delete it to use the built-in one."
    )]
    Unreadable(&'static str, io::Error),
    #[error(
        "res://{FOLDER}/{0} is over the limit of 64 KiB. \
         Shorten it, or delete it to use the built-in one."
    )]
    TooLong(&'static str),
}

/// The instructions that every request starts with.
pub fn instructions(project: &Path) -> Result<String, ContextError> {
    let base = BASE.read(project)?;
    let guardrails = GUARDRAILS.read(project)?;
    Ok(format!("{base}\n\n{guardrails}\n"))
}

/// The texts that say what to do in `mode`. `shape` is the mode whose schema the answer has.
pub fn task(project: &Path, mode: Mode, shape: Mode) -> Result<Vec<String>, ContextError> {
    let files: &[ContextFile] = match mode {
        Mode::Insert => &[INSERT],
        Mode::Fix => &[FIX],
        Mode::Refine if shape == Mode::Insert => &[REFINE],
        Mode::Refine => &[FIX, REFINE],
        Mode::Ask => &[ASK],
    };
    files.iter().map(|file| file.read(project)).collect()
}

impl ContextFile {
    fn read(&self, project: &Path) -> Result<String, ContextError> {
        let file = match File::open(project.join(FOLDER).join(self.name)) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(self.built_in.trim().to_owned());
            }
            Err(error) => return Err(self.unreadable(error)),
        };
        let metadata = file.metadata().map_err(|error| self.unreadable(error))?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(ContextError::TooLong(self.name));
        }
        match io::read_to_string(file.take(MAX_FILE_BYTES)) {
            Ok(text) => Ok(normalize(&text)),
            Err(error) => Err(self.unreadable(error)),
        }
    }

    fn unreadable(&self, error: io::Error) -> ContextError {
        ContextError::Unreadable(self.name, error)
    }
}

/// Removes a byte order mark, Windows line ends and surrounding white space. Git and text editors
/// change these without the user having edited anything.
pub(super) fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}')
        .trim()
        .replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    /// A project whose only context file is an `insert.md` with these bytes.
    fn project_with_insert(bytes: &[u8]) -> TempDir {
        let project = tempfile::tempdir().unwrap();
        let folder = project.path().join(FOLDER);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("insert.md"), bytes).unwrap();
        project
    }

    fn insert_task(bytes: &[u8]) -> Result<Vec<String>, ContextError> {
        let project = project_with_insert(bytes);
        task(project.path(), Mode::Insert, Mode::Insert)
    }

    #[test]
    fn a_missing_file_is_built_in_whatever_the_others_hold() {
        for bytes in [&b"mine"[..], b"\xff\xfea\0", &[b'a'; 65_537]] {
            let project = project_with_insert(bytes);
            let text = instructions(project.path()).unwrap();
            assert!(text.starts_with("You are Godex"));
        }
    }

    #[test]
    fn a_users_file_wins_however_it_was_saved() {
        let texts = insert_task("\u{feff}é\r\nb\r\n".as_bytes()).unwrap();
        assert_eq!(texts, ["é\nb"]);
    }

    #[test]
    fn a_file_that_is_not_utf8_is_named_in_the_error() {
        let error = insert_task(b"\xff\xfea\0").unwrap_err();
        assert!(error.to_string().contains("insert.md"));
    }

    #[test]
    fn a_file_may_hold_64_kib() {
        assert!(insert_task(&[b'a'; 65_536]).is_ok());
        let too_long = insert_task(&[b'a'; 65_537]);
        assert!(matches!(too_long, Err(ContextError::TooLong(_))));
    }
}
