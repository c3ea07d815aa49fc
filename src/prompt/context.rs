//! The prompt files, which users may edit. They are read anew for each request.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::request::marker::Mode;

pub const FOLDER: &str = "addons/godex-cli/context";
const MAX_FILE_BYTES: u64 = 64 * 1024;

macro_rules! built_in {
    ($name:literal) => {
        ($name, include_str!(concat!("../../context/", $name)))
    };
}

#[derive(Debug, thiserror::Error)]
pub enum ContextError {
    #[error(
        "Cannot read res://{FOLDER}/{0}: {1}. Save it as UTF-8, or delete it to use the built-in one."
    )]
    Unreadable(&'static str, io::Error),
    #[error(
        "res://{FOLDER}/{0} is over the limit of 64 KiB. Shorten it, or delete it to use the built-in one."
    )]
    TooLong(&'static str),
}

/// What every request starts with.
pub fn instructions(project: &Path) -> Result<String, ContextError> {
    Ok(format!(
        "{}\n\n{}\n",
        read(project, built_in!("base.md"))?,
        read(project, built_in!("gdscript_guardrails.md"))?
    ))
}

/// `shape` is the mode whose schema the answer has.
pub fn task(project: &Path, mode: Mode, shape: Mode) -> Result<Vec<String>, ContextError> {
    let files: &[_] = match mode {
        Mode::Insert => &[built_in!("insert.md")],
        Mode::Fix => &[built_in!("fix.md")],
        Mode::Refine if shape == Mode::Insert => &[built_in!("refine.md")],
        Mode::Refine => &[built_in!("fix.md"), built_in!("refine.md")],
        Mode::Ask => &[built_in!("ask.md")],
    };
    files.iter().map(|file| read(project, *file)).collect()
}

fn read(project: &Path, (name, built_in): (&'static str, &str)) -> Result<String, ContextError> {
    let unreadable = |error| ContextError::Unreadable(name, error);
    let file = match File::open(project.join(FOLDER).join(name)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(built_in.trim().to_owned()),
        opened => opened.map_err(unreadable)?,
    };
    if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(ContextError::TooLong(name));
    }
    let text = io::read_to_string(file.take(MAX_FILE_BYTES)).map_err(unreadable)?;
    Ok(clean(&text))
}

/// Git and text editors change line endings and add byte order marks, and that is no edit.
pub fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}')
        .trim()
        .replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn insert_task(bytes: &[u8]) -> Result<Vec<String>, ContextError> {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(project.path().join(FOLDER)).unwrap();
        std::fs::write(project.path().join(FOLDER).join("insert.md"), bytes).unwrap();
        assert!(
            instructions(project.path())
                .unwrap()
                .starts_with("You are Godex")
        );
        task(project.path(), Mode::Insert, Mode::Insert)
    }

    #[test]
    fn a_users_file_wins_however_it_was_saved() {
        assert_eq!(
            insert_task("\u{feff}é\r\nb\r\n".as_bytes()).unwrap(),
            ["é\nb"]
        );
        assert!(
            insert_task(b"\xff\xfea\0")
                .unwrap_err()
                .to_string()
                .contains("insert.md")
        );
        assert!(insert_task(&[b'a'; 65_536]).is_ok());
        assert!(matches!(
            insert_task(&[b'a'; 65_537]),
            Err(ContextError::TooLong(_))
        ));
    }
}
