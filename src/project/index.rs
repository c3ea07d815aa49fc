//! A snapshot of the project's scripts and scenes on disk, small enough to keep.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::resource::sections;
use super::scene::{Reference, Scene, is_addon};
use super::vocabulary::{Role, SLOTS, Slot, Vocabulary, slot};
use super::walk::{Stamp, walk};
use crate::gdscript::{Member, MemberKind, Outline, Script, outline};

/// Outlines and node trees are kept up to about this size. The rest are read again when a request needs them.
const KEPT_BYTES: usize = 3 << 20;
const USUAL_LINES: RangeInclusive<usize> = 150..=800;
const FILE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Index {
    pub root: PathBuf,
    /// By `res://` path.
    pub files: HashMap<Arc<str>, Arc<Entry>>,
    /// The paths of all other files.
    pub assets: Vec<String>,
    /// The path of each `class_name` and each `uid://`.
    pub paths: HashMap<String, Arc<str>>,
    /// How many scripts use or declare each name.
    pub spread: Vec<u16>,
    /// Most of the project's own functions are in scripts no longer than this.
    pub usual_lines: usize,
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
    /// The groups that a script adds nodes to, which no scene need list.
    pub groups: Vec<String>,
    /// The paths of a scene's scripts, both as written and as `uid://`.
    pub scripts: Vec<Slot>,
    /// The scene that a scene inherits.
    pub base: Option<Reference>,
    pub outline: Option<Arc<Outline>>,
    pub scene: Option<Arc<Scene>>,
    kept_bytes: usize,
    lines: usize,
    functions: usize,
}

pub enum Absent {
    Missing,
    Outside,
}

impl Index {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }

    /// A newer snapshot, or none if nothing has changed.
    pub fn updated(&self) -> Option<Self> {
        let now = SystemTime::now();
        let (mut kept, mut changed) = (Vec::with_capacity(self.files.len()), Vec::new());
        let check = |path: &str, stamp| match self.files.get_key_value(path) {
            Some(file) if self.is_current(path, file.1, &stamp, now) => Ok(file),
            _ => Err((Arc::<str>::from(path), stamp)),
        };
        let (found, assets) = walk(&self.root, &check);
        for file in found {
            match file {
                Ok(file) => kept.push(file),
                Err(file) => changed.push(file),
            }
        }
        if changed.is_empty() && kept.len() == self.files.len() && assets == self.assets {
            return None;
        }
        let mut room =
            KEPT_BYTES.saturating_sub(kept.iter().map(|(_, entry)| entry.kept_bytes).sum());
        let mut files: HashMap<_, _> = kept
            .into_iter()
            .map(|(path, entry)| (path.clone(), entry.clone()))
            .collect();
        // Other people's addons are the least likely to be asked about, so they are the last to be kept.
        changed.sort_by_key(|(path, _)| is_addon(path));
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
            entry
                .vocabulary
                .slots()
                .for_each(|slot| spread[slot] = spread[slot].saturating_add(1));
        }
        Some(Self {
            root: self.root.clone(),
            usual_lines: usual_lines(&files),
            files,
            assets,
            paths,
            spread,
        })
    }

    fn is_current(&self, path: &str, entry: &Entry, stamp: &Stamp, now: SystemTime) -> bool {
        let mut unsettled = entry
            .unsettled
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let is_current = entry.stamp.as_ref() == Some(stamp)
            && unsettled
                .is_none_or(|earlier| earlier == hash(&self.read(path).unwrap_or_default()));
        unsettled.take_if(|_| is_current && !stamp.is_recent(now));
        is_current
    }

    fn read_entry(&self, path: &str, stamp: Stamp, now: SystemTime, room: usize) -> Entry {
        let text = self.read(path).unwrap_or_default();
        let mut entry = Entry {
            unsettled: Mutex::new(stamp.is_recent(now).then(|| hash(&text))),
            ..Entry::default()
        };
        if path.ends_with(".gd") {
            let script = Script::new(&text);
            let outline = outline(&script);
            let uid = stamp
                .has_uid_file
                .then(|| self.read(&format!("{path}.uid")))
                .flatten();
            entry.uid = uid.map(|uid| uid.trim().to_owned());
            entry.vocabulary = Vocabulary::new(path, &script.lines, &outline);
            (entry.class_name, entry.extends) =
                (outline.class_name.clone(), outline.extends.clone());
            entry.groups = groups_in(&text).map(str::to_owned).collect();
            entry.lines = script.lines.len();
            entry.functions = outline
                .members
                .iter()
                .filter(|member| member.kind == MemberKind::Function)
                .count();
            entry.kept_bytes = size_of_members(&outline.members);
            entry.outline = Some(Arc::new(outline));
        } else {
            let scene = Scene::parse(path, &text);
            entry.uid = sections(&text)
                .next()
                .and_then(|header| header.attribute("uid"));
            let scripts = scene.nodes.iter().filter_map(|node| node.script.as_ref());
            entry.scripts = scripts
                .flat_map(|script| script.uid.iter().chain([&script.path]))
                .map(|s| slot(s, Role::Bare))
                .collect();
            entry.scripts.sort_unstable();
            entry.scripts.dedup();
            entry.scripts.shrink_to_fit();
            entry.base = scene.base().cloned();
            entry.kept_bytes = scene.nodes.len() * 400;
            entry.scene = Some(Arc::new(scene));
        }
        if entry.kept_bytes > room {
            (entry.outline, entry.scene, entry.kept_bytes) = (None, None, 0);
        }
        Entry {
            stamp: Some(stamp),
            ..entry
        }
    }

    /// Where a `res://` path is on disk, with links followed.
    pub fn locate(&self, path: &str) -> Result<PathBuf, Absent> {
        let relative = Path::new(path.strip_prefix("res://").ok_or(Absent::Missing)?);
        // Checked before the disk is touched: on Windows, looking at `\\host\share` connects to that host.
        if !relative
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(Absent::Outside);
        }
        let file = self.root.join(relative);
        let real = |path: &Path| path.canonicalize().map_err(|_| Absent::Missing);
        if real(&file)?.starts_with(real(&self.root)?) {
            Ok(file)
        } else {
            Err(Absent::Outside)
        }
    }

    pub fn read(&self, path: &str) -> Option<String> {
        let file = self.locate(path).ok().filter(|file| file.is_file())?;
        let mut bytes = Vec::new();
        File::open(file)
            .ok()?
            .take(FILE_BYTES)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(
            String::from_utf8_lossy(&bytes)
                .trim_start_matches('\u{feff}')
                .to_owned(),
        )
    }
}

pub fn groups_in(script: &str) -> impl Iterator<Item = &str> {
    script
        .split("add_to_group(")
        .skip(1)
        .filter_map(|argument| {
            let (name, _) = argument
                .trim_start_matches('&')
                .strip_prefix(['"', '\''])?
                .split_once(['"', '\''])?;
            Some(name).filter(|name| !name.is_empty() && !name.contains('\n'))
        })
}

fn usual_lines(files: &HashMap<Arc<str>, Arc<Entry>>) -> usize {
    let own = files.iter().filter(|(path, _)| !is_addon(path));
    let mut lengths: Vec<_> = own
        .flat_map(|(_, entry)| std::iter::repeat_n(entry.lines, entry.functions))
        .collect();
    lengths.sort_unstable();
    lengths
        .get(lengths.len() * 55 / 100)
        .copied()
        .unwrap_or(0)
        .clamp(*USUAL_LINES.start(), *USUAL_LINES.end())
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

fn size_of_members(members: &[Member]) -> usize {
    members
        .iter()
        .map(|member| 200 + member.signature.len() + size_of_members(&member.members))
        .sum()
}
