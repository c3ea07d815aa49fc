//! A snapshot of the project's scripts and scenes on disk, small enough to keep.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use super::resource::sections;
use super::scene::Scene;
use super::vocabulary::{Role, SLOTS, Slot, Vocabulary, slot};
use crate::gdscript::{Member, Outline, Script, outline};

/// Outlines and node trees are kept up to about this size. The rest are read again when a request needs them.
const KEPT_BYTES: usize = 3 << 20;
const FILE_BYTES: u64 = 64 << 20;
/// The coarsest clock of a common file system. A file read this soon after a write could change again unnoticed.
const CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Index {
    pub root: PathBuf,
    /// By `res://` path.
    pub files: HashMap<Arc<str>, Arc<Entry>>,
    /// The path of each `class_name` and each `uid://`.
    pub paths: HashMap<String, Arc<str>>,
    /// How many scripts use or declare each name.
    pub spread: Vec<u16>,
}

#[derive(Default)]
pub struct Entry {
    stamp: Option<Stamp>,
    /// A hash of the text, if it was read within a clock tick of being written: the stamp alone cannot vouch for it.
    unsettled: Mutex<Option<u64>>,
    pub uid: Option<String>,
    pub class_name: Option<String>,
    pub extends: Option<String>,
    pub vocabulary: Vocabulary,
    /// The paths of a scene's scripts, both as written and as `uid://`.
    pub scripts: Vec<Slot>,
    pub outline: Option<Arc<Outline>>,
    pub scene: Option<Arc<Scene>>,
    kept_bytes: usize,
}

pub enum Absent {
    Missing,
    Outside,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    bytes: u64,
    /// Godot writes a new script's `.uid` file some time after the script appears.
    has_uid_file: bool,
}

impl Index {
    pub fn new(root: PathBuf) -> Self {
        Self { root, ..Self::default() }
    }

    /// A newer snapshot, or none if nothing has changed.
    pub fn updated(&self) -> Option<Self> {
        let now = SystemTime::now();
        let (mut kept, mut changed) = (Vec::with_capacity(self.files.len()), Vec::new());
        walk(&self.root, &mut "res://".to_owned(), &mut |path, stamp| match self.files.get_key_value(path) {
            Some(file) if self.is_current(path, file.1, &stamp, now) => kept.push(file),
            _ => changed.push((Arc::<str>::from(path), stamp)),
        });
        if changed.is_empty() && kept.len() == self.files.len() {
            return None;
        }
        let mut room = KEPT_BYTES.saturating_sub(kept.iter().map(|(_, entry)| entry.kept_bytes).sum());
        let mut files: HashMap<_, _> = kept.into_iter().map(|(path, entry)| (path.clone(), entry.clone())).collect();
        // Other people's addons are the least likely to be asked about, so they are the last to be kept.
        changed.sort_by_key(|(path, _)| path.starts_with("res://addons/"));
        for (path, stamp) in changed {
            let entry = self.read_entry(&path, stamp, now, room);
            room -= entry.kept_bytes;
            files.insert(path, Arc::new(entry));
        }
        let (mut paths, mut spread) = (HashMap::<String, Arc<str>>::new(), vec![0_u16; SLOTS]);
        for (path, entry) in &files {
            for name in entry.class_name.iter().chain(&entry.uid) {
                // A copied file shares its names with the original; the choice must not vary between requests.
                let chosen = paths.entry(name.clone()).or_insert_with(|| path.clone());
                *chosen = path.min(chosen).clone();
            }
            entry.vocabulary.slots().for_each(|slot| spread[slot] = spread[slot].saturating_add(1));
        }
        Some(Self { root: self.root.clone(), files, paths, spread })
    }

    fn is_current(&self, path: &str, entry: &Entry, stamp: &Stamp, now: SystemTime) -> bool {
        let mut unsettled = entry.unsettled.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = entry.stamp.as_ref() == Some(stamp)
            && unsettled.is_none_or(|earlier| earlier == hash(&self.read(path).unwrap_or_default()));
        unsettled.take_if(|_| is_current && !stamp.is_recent(now));
        is_current
    }

    fn read_entry(&self, path: &str, stamp: Stamp, now: SystemTime, room: usize) -> Entry {
        let text = self.read(path).unwrap_or_default();
        let mut entry = Entry { unsettled: Mutex::new(stamp.is_recent(now).then(|| hash(&text))), ..Entry::default() };
        if path.ends_with(".gd") {
            let script = Script::new(&text);
            let outline = outline(&script);
            let uid = stamp.has_uid_file.then(|| self.read(&format!("{path}.uid"))).flatten();
            entry.uid = uid.map(|uid| uid.trim().to_owned());
            entry.vocabulary = Vocabulary::new(path, &script.lines, &outline);
            (entry.class_name, entry.extends) = (outline.class_name.clone(), outline.extends.clone());
            entry.kept_bytes = size_of_members(&outline.members);
            entry.outline = Some(Arc::new(outline));
        } else {
            let scene = Scene::parse(path, &text);
            entry.uid = sections(&text).next().and_then(|header| header.attribute("uid"));
            let scripts = scene.nodes.iter().filter_map(|node| node.script.as_ref());
            entry.scripts = scripts
                .flat_map(|script| script.uid.iter().chain([&script.path]))
                .map(|s| slot(s, Role::Bare))
                .collect();
            entry.scripts.sort_unstable();
            entry.scripts.dedup();
            entry.scripts.shrink_to_fit();
            entry.kept_bytes = scene.nodes.len() * 400;
            entry.scene = Some(Arc::new(scene));
        }
        if entry.kept_bytes > room {
            (entry.outline, entry.scene, entry.kept_bytes) = (None, None, 0);
        }
        Entry { stamp: Some(stamp), ..entry }
    }

    /// Where a `res://` path is on disk, with links followed.
    pub fn locate(&self, path: &str) -> Result<PathBuf, Absent> {
        let relative = Path::new(path.strip_prefix("res://").ok_or(Absent::Missing)?);
        // Checked before the disk is touched: on Windows, looking at `\\host\share` connects to that host.
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(Absent::Outside);
        }
        let file = self.root.join(relative);
        let real = |path: &Path| path.canonicalize().map_err(|_| Absent::Missing);
        if real(&file)?.starts_with(real(&self.root)?) { Ok(file) } else { Err(Absent::Outside) }
    }

    pub fn read(&self, path: &str) -> Option<String> {
        let file = self.locate(path).ok().filter(|file| file.is_file())?;
        let mut bytes = Vec::new();
        File::open(file).ok()?.take(FILE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    }
}

/// Visits the scripts and scenes that Godot sees, but follows no links: they could lead out of the project.
///
/// `read_dir` gives each stamp without a second look-up of the path, which is most of the time that a request takes.
fn walk(folder: &Path, path: &mut String, visit: &mut impl FnMut(&str, Stamp)) {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = listing.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)));
    let is_wanted =
        |name: &str| [".gd", ".gd.uid", ".tscn", ".gdignore", "project.godot"].iter().any(|end| name.ends_with(end));
    let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    let mut entries: Vec<_> = named.filter(|(name, entry)| is_wanted(name) || is_folder(entry)).collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    if path != "res://" && entries.iter().any(|(name, _)| name == ".gdignore" || name == "project.godot") {
        return;
    }
    let length = path.len();
    for (position, (name, entry)) in entries.iter().enumerate().filter(|(_, (name, _))| !name.starts_with('.')) {
        path.push_str(name);
        if is_folder(entry) {
            path.push('/');
            walk(&entry.path(), path, visit);
        } else if (name.ends_with(".gd") || name.ends_with(".tscn"))
            && let Some(metadata) = entry.metadata().ok().filter(Metadata::is_file)
        {
            let has_uid_file = entries.get(position + 1).is_some_and(|next| next.0.strip_suffix(".uid") == Some(name));
            let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            visit(path, Stamp { modified, bytes: metadata.len(), has_uid_file });
        }
        path.truncate(length);
    }
}

impl Stamp {
    fn is_recent(&self, now: SystemTime) -> bool {
        now.duration_since(self.modified).unwrap_or_else(|ahead| ahead.duration()) < CLOCK_TICK
    }
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

fn size_of_members(members: &[Member]) -> usize {
    members.iter().map(|member| 200 + member.signature.len() + size_of_members(&member.members)).sum()
}
