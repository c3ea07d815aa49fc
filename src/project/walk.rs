//! Lists the files that Godot sees, each script and scene with a stamp that changes when the file does.

use std::fs::{self, DirEntry, Metadata};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, SystemTime};

/// The coarsest clock of a common file system. A file read this soon after a write could change again unnoticed.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// Fewer folders take less time to read than a thread takes to start.
const FOLDERS_PER_THREAD: usize = 16;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism()
        .map_or(1, usize::from)
        .min(4)
});

#[derive(PartialEq)]
pub struct Stamp {
    modified: SystemTime,
    bytes: u64,
    /// Godot writes a new script's `.uid` file some time after the script appears.
    pub has_uid_file: bool,
}

/// Where a folder is on disk, and its `res://` path.
type Folder = (PathBuf, String);

/// What `visit` makes of each script and scene, and the other files' paths in a fixed order. No links are followed: they could lead out of the project.
///
/// Every request waits for this, so the folders of each depth are shared among threads.
pub fn walk<T: Send>(
    root: &Path,
    visit: &(impl Fn(&str, Stamp) -> T + Sync),
) -> (Vec<T>, Vec<String>) {
    let read = |folders: &[Folder]| {
        let (mut files, mut assets, mut below) = (Vec::new(), Vec::new(), Vec::new());
        for folder in folders {
            list(folder, &mut below, &mut assets, |path, stamp| {
                files.push(visit(path, stamp))
            });
        }
        (files, assets, below)
    };
    let (mut files, mut assets, mut folders) = (
        Vec::new(),
        Vec::new(),
        vec![(root.to_owned(), "res://".to_owned())],
    );
    while !folders.is_empty() {
        let level = std::mem::take(&mut folders);
        let mut shares = level.chunks(level.len().div_ceil(*THREADS).max(FOLDERS_PER_THREAD));
        let first = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let others: Vec<_> = shares.map(|share| scope.spawn(|| read(share))).collect();
            let others = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            for (found, found_assets, below) in [read(first)].into_iter().chain(others) {
                files.extend(found);
                assets.extend(found_assets);
                folders.extend(below);
            }
        });
    }
    (files, assets)
}

/// `read_dir` gives each stamp without a second look-up of the path.
fn list(
    (folder, path): &Folder,
    below: &mut Vec<Folder>,
    assets: &mut Vec<String>,
    mut visit: impl FnMut(&str, Stamp),
) {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = listing.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)));
    let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    let mut entries: Vec<_> = named
        .filter(|(name, _)| !name.ends_with(".import"))
        .collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    if path != "res://"
        && entries
            .iter()
            .any(|(name, _)| name == ".gdignore" || name == "project.godot")
    {
        return;
    }
    for (position, (name, entry)) in entries
        .iter()
        .enumerate()
        .filter(|(_, (name, _))| !name.starts_with('.'))
    {
        if is_folder(entry) {
            below.push((entry.path(), [path, name, "/"].concat()));
        } else if !name.ends_with(".gd") && !name.ends_with(".tscn") {
            assets.extend((!name.ends_with(".uid")).then(|| [path.as_str(), name].concat()));
        } else if let Some(metadata) = entry.metadata().ok().filter(Metadata::is_file) {
            let has_uid_file = entries[position..]
                .iter()
                .map_while(|next| next.0.strip_prefix(name))
                .any(|end| end == ".uid");
            let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            visit(
                &[path.as_str(), name].concat(),
                Stamp {
                    modified,
                    bytes: metadata.len(),
                    has_uid_file,
                },
            );
        }
    }
}

impl Stamp {
    pub fn is_recent(&self, now: SystemTime) -> bool {
        now.duration_since(self.modified)
            .unwrap_or_else(|ahead| ahead.duration())
            < CLOCK_TICK
    }
}
