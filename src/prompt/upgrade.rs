//! Carries the user's edits of the context files across an upgrade, which is usually an unzip over
//! the old copy.
//!
//! The zip holds a second copy of each context file, to tell edited ones by, and a flag file that
//! says an unzip has happened. Without the flag, a user who undoes their edits would look the same
//! as an upgrade.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::context;

const ORIGINALS: &str = "addons/godex-cli/bin/context";
const UNZIP_FLAG: &str = "addons/godex-cli/bin/just-unzipped";
const BACKUPS: &str = ".godot/godex/edited-context";

/// The three places of one context file.
struct ContextCopies {
    /// The one that requests use, and that the user may edit.
    in_use: PathBuf,
    original: PathBuf,
    backup: PathBuf,
}

/// Backs up each edited file, and restores those that an unzip has overwritten since. Returns the
/// names of the restored files.
pub fn keep_edited_context(project: &Path) -> io::Result<Vec<String>> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);

    let was_unzipped = project.join(UNZIP_FLAG).exists();
    let mut restored = Vec::new();
    for original in list_originals(project)? {
        let name = original.file_name();
        let copies = ContextCopies::new(project, &name);
        let backup = if_present(fs::read(&copies.backup))?;
        if let Some(edited) = copies.edited_text()? {
            if backup.as_ref() != Some(&edited) {
                fs::create_dir_all(project.join(BACKUPS))?;
                fs::write(&copies.backup, edited)?;
            }
        } else if let Some(backup) = backup {
            if was_unzipped {
                fs::write(&copies.in_use, backup)?;
                restored.push(name.to_string_lossy().into_owned());
            } else {
                // The user has undone their edits.
                fs::remove_file(&copies.backup)?;
            }
        }
    }
    if was_unzipped {
        fs::remove_file(project.join(UNZIP_FLAG))?;
    }
    restored.sort();
    Ok(restored)
}

fn list_originals(project: &Path) -> io::Result<Vec<fs::DirEntry>> {
    match if_present(fs::read_dir(project.join(ORIGINALS)))? {
        Some(entries) => entries.collect(),
        None => Ok(Vec::new()),
    }
}

impl ContextCopies {
    fn new(project: &Path, name: &OsStr) -> Self {
        Self {
            in_use: project.join(context::FOLDER).join(name),
            original: project.join(ORIGINALS).join(name),
            backup: project.join(BACKUPS).join(name),
        }
    }

    /// The file in use, if it exists and differs from the original.
    fn edited_text(&self) -> io::Result<Option<Vec<u8>>> {
        let original = fs::read(&self.original)?;
        let Some(text) = if_present(fs::read(&self.in_use))? else {
            return Ok(None);
        };
        if normalize(&text) == normalize(&original) {
            return Ok(None);
        }
        Ok(Some(text))
    }
}

fn normalize(bytes: &[u8]) -> String {
    context::normalize(&String::from_utf8_lossy(bytes))
}

/// Turns the error for a missing file into `None`.
fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
