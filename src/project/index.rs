//! The project's scripts and scenes as they were on disk at one moment, small enough to keep.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::disk::ProjectFolder;
use super::indexed_file::{IndexedFile, IndexedScene, IndexedScript};
use super::path::is_addon;
use super::vocabulary::SlotTable;
use super::walk::{FileStamp, walk};

/// Outlines and node trees are kept in memory up to about this size. The rest are read again when
/// a request needs them.
const MAX_CACHED_BYTES: usize = 3 << 20;

/// Scripts and scenes by their `res://` paths.
type IndexedFiles = HashMap<Arc<str>, Arc<IndexedFile>>;

#[derive(Default)]
pub struct Index {
    pub folder: ProjectFolder,
    pub files: IndexedFiles,
    /// The paths of all other files.
    assets: Vec<String>,
    pub paths_by_class_name: HashMap<String, Arc<str>>,
    pub paths_by_uid: HashMap<String, Arc<str>>,
    /// How many scripts have each slot in their vocabulary.
    pub script_counts: SlotTable<u16>,
}

/// A file that the walk found, compared with the index.
enum FoundFile<'a> {
    Unchanged(&'a Arc<str>, &'a Arc<IndexedFile>),
    Changed(ChangedFile),
}

/// A file that is new, or differs from what the index has.
struct ChangedFile {
    path: Arc<str>,
    stamp: FileStamp,
}

impl Index {
    /// An index that has read nothing yet.
    pub fn new(root: PathBuf) -> Self {
        Self {
            folder: ProjectFolder { root },
            ..Self::default()
        }
    }

    /// A newer index, or none if nothing has changed on disk.
    pub fn updated(&self) -> Option<Self> {
        let now = SystemTime::now();
        let listing = walk(&self.folder.root, &|path, stamp| {
            self.compare(path, stamp, now)
        });
        if listing.visited.len() == self.files.len()
            && listing.visited.iter().all(FoundFile::is_unchanged)
            && listing.assets == self.assets
        {
            return None;
        }
        let mut index = Self {
            folder: self.folder.clone(),
            files: read_changes(&self.folder, listing.visited, now),
            assets: listing.assets,
            ..Self::default()
        };
        index.collect_names();
        Some(index)
    }

    pub fn script(&self, path: &str) -> Option<&IndexedScript> {
        self.files.get(path)?.script()
    }

    pub fn scene(&self, path: &str) -> Option<&IndexedScene> {
        self.files.get(path)?.scene()
    }

    /// Every script with its path, in no fixed order.
    pub fn scripts(&self) -> impl Iterator<Item = (&str, &IndexedScript)> {
        self.files
            .iter()
            .filter_map(|(path, file)| Some((path.as_ref(), file.script()?)))
    }

    /// Every text scene with its path, in no fixed order.
    pub fn scenes(&self) -> impl Iterator<Item = (&str, &IndexedScene)> {
        self.files
            .iter()
            .filter_map(|(path, file)| Some((path.as_ref(), file.scene()?)))
    }

    /// The path of every file of any kind, in no fixed order.
    pub fn all_paths(&self) -> impl Iterator<Item = &str> {
        let indexed = self.files.keys().map(Arc::as_ref);
        indexed.chain(self.assets.iter().map(String::as_str))
    }

    fn compare(&self, path: &str, stamp: FileStamp, now: SystemTime) -> FoundFile<'_> {
        if let Some((path, file)) = self.files.get_key_value(path)
            && file.is_current(&self.folder, path, &stamp, now)
        {
            return FoundFile::Unchanged(path, file);
        }
        FoundFile::Changed(ChangedFile {
            path: path.into(),
            stamp,
        })
    }

    /// Fills the tables that are derived from `files`.
    fn collect_names(&mut self) {
        for (path, file) in &self.files {
            if let Some(uid) = &file.uid {
                insert_first_path(&mut self.paths_by_uid, uid, path);
            }
            let Some(script) = file.script() else {
                continue;
            };
            if let Some(class_name) = &script.class_name {
                insert_first_path(&mut self.paths_by_class_name, class_name, path);
            }
            for slot in script.vocabulary.slots() {
                self.script_counts[slot] = self.script_counts[slot].saturating_add(1);
            }
        }
    }
}

impl FoundFile<'_> {
    fn is_unchanged(&self) -> bool {
        matches!(self, Self::Unchanged(..))
    }
}

/// Keeps the files that are unchanged, and reads the others.
fn read_changes(folder: &ProjectFolder, found: Vec<FoundFile>, now: SystemTime) -> IndexedFiles {
    let mut files = HashMap::with_capacity(found.len());
    let mut changed = Vec::new();
    let mut room = MAX_CACHED_BYTES;
    for file in found {
        match file {
            FoundFile::Unchanged(path, file) => {
                room = room.saturating_sub(file.cached_bytes);
                files.insert(Arc::clone(path), Arc::clone(file));
            }
            FoundFile::Changed(file) => changed.push(file),
        }
    }
    // Other people's addons are the least likely to be asked about, so they are cached last.
    changed.sort_by_key(|file| is_addon(&file.path));
    for ChangedFile { path, stamp } in changed {
        let mut file = IndexedFile::read(folder, &path, stamp, now);
        if file.cached_bytes > room {
            file.clear_cache();
        }
        room -= file.cached_bytes;
        files.insert(path, Arc::new(file));
    }
    files
}

/// Records that `name` stands for `path`, unless it stands for a path that sorts earlier.
///
/// A copied file shares its names with the original, and the choice between the two must not vary
/// from one request to the next.
fn insert_first_path(paths: &mut HashMap<String, Arc<str>>, name: &str, path: &Arc<str>) {
    if paths.get(name).is_none_or(|known| path < known) {
        paths.insert(name.to_owned(), Arc::clone(path));
    }
}
