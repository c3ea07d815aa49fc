//! Lists the files that Godot sees, each script and scene with a stamp that changes when it does.

use std::fs::{self, DirEntry};
use std::mem;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, SystemTime};

/// The coarsest clock of a common file system.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// Fewer folders take less time to read than a thread takes to start.
const MIN_FOLDERS_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 4;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    cores.min(MAX_THREADS)
});

/// The files of some folders, in an order that is the same every time.
pub struct FileListing<T> {
    /// What the visitor made of each script and scene.
    pub visited: Vec<T>,
    /// The `res://` paths of all other files.
    pub assets: Vec<String>,
    /// The folders that are still to be read.
    unread: Vec<UnreadFolder>,
}

#[derive(PartialEq)]
pub struct FileStamp {
    modified: SystemTime,
    bytes: u64,
    /// Godot writes a new script's `.uid` file some time after the script appears.
    pub has_uid_file: bool,
}

struct UnreadFolder {
    location: PathBuf,
    /// Its `res://` path, which ends in a slash.
    path: String,
}

struct FolderEntry {
    name: String,
    entry: DirEntry,
}

/// Lists the project, and calls `visit` with the `res://` path of each script and scene.
///
/// Links are not followed, as they could lead out of the project.
pub fn walk<T: Send>(
    root: &Path,
    visit: &(impl Fn(&str, FileStamp) -> T + Sync),
) -> FileListing<T> {
    let mut listing = FileListing::new();
    listing.unread.push(UnreadFolder {
        location: root.to_owned(),
        path: "res://".to_owned(),
    });
    while !listing.unread.is_empty() {
        let folders = mem::take(&mut listing.unread);
        listing.read_in_parallel(&folders, visit);
    }
    listing
}

impl<T: Send> FileListing<T> {
    fn new() -> Self {
        Self {
            visited: Vec::new(),
            assets: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// Shares the folders among threads, because every request waits for the walk.
    fn read_in_parallel(
        &mut self,
        folders: &[UnreadFolder],
        visit: &(impl Fn(&str, FileStamp) -> T + Sync),
    ) {
        let share_size = folders.len().div_ceil(*THREADS).max(MIN_FOLDERS_PER_THREAD);
        let mut shares = folders.chunks(share_size);
        let own_share = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for share in shares {
                threads.push(scope.spawn(|| Self::of_folders(share, visit)));
            }
            self.append(Self::of_folders(own_share, visit));
            for thread in threads {
                self.append(thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
        });
    }

    fn of_folders(folders: &[UnreadFolder], visit: &impl Fn(&str, FileStamp) -> T) -> Self {
        let mut listing = Self::new();
        for folder in folders {
            listing.read_folder(folder, visit);
        }
        listing
    }

    fn append(&mut self, other: Self) {
        self.visited.extend(other.visited);
        self.assets.extend(other.assets);
        self.unread.extend(other.unread);
    }

    fn read_folder(&mut self, folder: &UnreadFolder, visit: &impl Fn(&str, FileStamp) -> T) {
        let entries = sorted_entries(&folder.location);
        if folder.path != "res://" && entries.iter().any(FolderEntry::hides_its_folder) {
            return;
        }
        for (position, entry) in entries.iter().enumerate() {
            let name = entry.name.as_str();
            if name.starts_with('.') {
                continue;
            }
            if entry.is_folder() {
                self.unread.push(UnreadFolder {
                    location: entry.entry.path(),
                    path: [&folder.path, name, "/"].concat(),
                });
            } else if name.ends_with(".gd") || name.ends_with(".tscn") {
                if let Some(stamp) = entry.stamp(&entries[position + 1..]) {
                    let path = [&folder.path, name].concat();
                    self.visited.push(visit(&path, stamp));
                }
            } else if !name.ends_with(".uid") {
                self.assets.push([&folder.path, name].concat());
            }
        }
    }
}

/// What a folder holds, by name, without Godot's `.import` files.
fn sorted_entries(folder: &Path) -> Vec<FolderEntry> {
    let Ok(listing) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut entries = Vec::new();
    for entry in listing.flatten() {
        if let Ok(name) = entry.file_name().into_string()
            && !name.ends_with(".import")
        {
            entries.push(FolderEntry { name, entry });
        }
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    entries
}

impl FolderEntry {
    fn hides_its_folder(&self) -> bool {
        self.name == ".gdignore" || self.name == "project.godot"
    }

    fn is_folder(&self) -> bool {
        self.entry.file_type().is_ok_and(|kind| kind.is_dir())
    }

    /// The stamp of an ordinary file. `later` are the entries that sort after it.
    fn stamp(&self, later: &[FolderEntry]) -> Option<FileStamp> {
        // A `DirEntry` gives this without a second look-up of the path.
        let metadata = self.entry.metadata().ok()?;
        if !metadata.is_file() {
            return None;
        }
        let has_uid_file = later
            .iter()
            .map_while(|other| other.name.strip_prefix(&self.name))
            .any(|suffix| suffix == ".uid");
        Some(FileStamp {
            modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            bytes: metadata.len(),
            has_uid_file,
        })
    }
}

impl FileStamp {
    /// True if the file was written within a clock tick of `now`, so that it could change again
    /// and keep this stamp.
    pub fn is_recent(&self, now: SystemTime) -> bool {
        let distance = match now.duration_since(self.modified) {
            Ok(age) => age,
            Err(ahead) => ahead.duration(),
        };
        distance < CLOCK_TICK
    }
}
