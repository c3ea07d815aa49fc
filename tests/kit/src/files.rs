//! Lists, writes and copies files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// Lists the files in a folder and below it, in order, as relative paths with forward slashes.
/// What Git and Godot keep for themselves is left out.
pub fn files_under(folder: &Path) -> Result<Vec<String>> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".godot");
    let mut names = Vec::new();
    for entry in entries {
        let entry = entry?;
        if entry.file_type().is_file() {
            names.push(with_forward_slashes(entry.path().strip_prefix(folder)?));
        }
    }
    Ok(names)
}

pub(crate) fn with_forward_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// Copies what [`files_under`] lists.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for name in files_under(from)? {
        write_file(&to.join(&name), fs::read(from.join(&name))?)?;
    }
    Ok(())
}

/// Makes a file as [`create_file`] does, and fills it.
pub(crate) fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    create_file(path)?.write_all(content.as_ref())?;
    Ok(())
}

/// Makes a new file, and its folders. An old file is removed first, because overwriting a library
/// in place would crash an editor that has it loaded.
pub(crate) fn create_file(path: &Path) -> Result<File> {
    replace(path).with_context(|| format!("Cannot write {}", path.display()))
}

fn replace(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    if path.exists() {
        fs::remove_file(path)?;
    }
    File::create(path)
}
