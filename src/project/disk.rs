//! Reads files by their `res://` paths, and never outside the project.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// The rest of a larger file is not read.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// The folder that holds `project.godot`.
#[derive(Clone, Default)]
pub struct ProjectFolder {
    pub root: PathBuf,
}

pub enum LocateError {
    Missing,
    /// The path has a `..`, is absolute, or leaves the project through a link.
    Outside,
}

impl ProjectFolder {
    /// Where a file or folder is on disk.
    pub fn locate(&self, path: &str) -> Result<PathBuf, LocateError> {
        let Some(relative) = path.strip_prefix("res://") else {
            return Err(LocateError::Missing);
        };
        // This comes before the disk is touched: on Windows, looking at `\\host\share` connects to
        // that host.
        for part in Path::new(relative).components() {
            if !matches!(part, Component::Normal(_) | Component::CurDir) {
                return Err(LocateError::Outside);
            }
        }
        let file = self.root.join(relative);
        if !follow_links(&file)?.starts_with(follow_links(&self.root)?) {
            return Err(LocateError::Outside);
        }
        Ok(file)
    }

    /// A file's text, without its byte order mark.
    pub fn read(&self, path: &str) -> Option<String> {
        let location = self.locate(path).ok()?;
        if !location.is_file() {
            return None;
        }
        let file = File::open(location).ok()?;
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.trim_start_matches('\u{feff}').to_owned())
    }
}

fn follow_links(path: &Path) -> Result<PathBuf, LocateError> {
    path.canonicalize().map_err(|_| LocateError::Missing)
}
