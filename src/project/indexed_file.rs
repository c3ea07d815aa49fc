//! What the index keeps of one script or scene.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::code::{BaseClass, added_groups};
use super::disk::ProjectFolder;
use super::scene::{Reference, Scene};
use super::scene_file::{parse_scene, scene_uid};
use super::vocabulary::{NameRole, Slot, Vocabulary};
use super::walk::FileStamp;
use crate::gdscript::{Member, MemberKind, Outline, Script, outline};

/// About how much memory a member takes, besides its signature.
const BYTES_PER_MEMBER: usize = 200;
/// About how much memory a scene's node takes.
const BYTES_PER_NODE: usize = 400;

pub struct IndexedFile {
    stamp: FileStamp,
    /// A hash of the text, for as long as the stamp is too recent to show every change.
    recent_hash: Mutex<Option<u64>>,
    pub uid: Option<String>,
    /// About how much memory the cached outline or scene takes.
    pub cached_bytes: usize,
    content: IndexedContent,
}

enum IndexedContent {
    Script(IndexedScript),
    Scene(IndexedScene),
}

pub struct IndexedScript {
    pub class_name: Option<String>,
    pub vocabulary: Vocabulary,
    pub line_count: usize,
    /// How many functions it has outside inner classes.
    pub function_count: usize,
    pub(super) base: Option<BaseClass>,
    /// The groups that it adds nodes to, which no scene need list.
    pub(super) groups: Vec<String>,
    pub(super) cached_outline: Option<Arc<Outline>>,
}

pub struct IndexedScene {
    /// The `script_slot` of each script on its nodes, both by path and by `uid://`.
    pub script_slots: Vec<Slot>,
    /// The scene that it inherits.
    pub base: Option<Reference>,
    pub cached_scene: Option<Arc<Scene>>,
}

impl IndexedFile {
    /// Reads a script or a scene. One that cannot be read counts as empty.
    pub fn read(folder: &ProjectFolder, path: &str, stamp: FileStamp, now: SystemTime) -> Self {
        let text = folder.read(path).unwrap_or_default();
        let recent_hash = if stamp.is_recent(now) {
            Some(hash(&text))
        } else {
            None
        };
        let content = if path.ends_with(".gd") {
            IndexedContent::Script(IndexedScript::new(path, &text))
        } else {
            IndexedContent::Scene(IndexedScene::new(path, &text))
        };
        let uid = match content {
            IndexedContent::Script(_) if stamp.has_uid_file => read_uid_file(folder, path),
            IndexedContent::Script(_) => None,
            IndexedContent::Scene(_) => scene_uid(&text),
        };
        Self {
            stamp,
            recent_hash: Mutex::new(recent_hash),
            uid,
            cached_bytes: content.cached_bytes(),
            content,
        }
    }

    /// True if the file on disk, which has `stamp`, is still the one that was read.
    ///
    /// A file that was read just after it was written is compared by its text too, until its stamp
    /// is old enough to be trusted.
    pub fn is_current(
        &self,
        folder: &ProjectFolder,
        path: &str,
        stamp: &FileStamp,
        now: SystemTime,
    ) -> bool {
        if self.stamp != *stamp {
            return false;
        }
        let mut recent_hash = self
            .recent_hash
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let Some(earlier) = *recent_hash else {
            return true;
        };
        if earlier != hash(&folder.read(path).unwrap_or_default()) {
            return false;
        }
        if !stamp.is_recent(now) {
            *recent_hash = None;
        }
        true
    }

    /// Forgets the outline or the scene, which is then read again by each request that needs it.
    pub fn clear_cache(&mut self) {
        match &mut self.content {
            IndexedContent::Script(script) => script.cached_outline = None,
            IndexedContent::Scene(scene) => scene.cached_scene = None,
        }
        self.cached_bytes = 0;
    }

    pub fn script(&self) -> Option<&IndexedScript> {
        match &self.content {
            IndexedContent::Script(script) => Some(script),
            IndexedContent::Scene(_) => None,
        }
    }

    pub fn scene(&self) -> Option<&IndexedScene> {
        match &self.content {
            IndexedContent::Script(_) => None,
            IndexedContent::Scene(scene) => Some(scene),
        }
    }
}

impl IndexedContent {
    fn cached_bytes(&self) -> usize {
        match self {
            Self::Script(script) => {
                let outline = script.cached_outline.as_ref();
                outline.map_or(0, |outline| bytes_of_members(&outline.members))
            }
            Self::Scene(scene) => {
                let scene = scene.cached_scene.as_ref();
                scene.map_or(0, |scene| scene.nodes().len() * BYTES_PER_NODE)
            }
        }
    }
}

impl IndexedScript {
    fn new(path: &str, text: &str) -> Self {
        let script = Script::new(text);
        let outline = outline(&script);
        let functions = outline
            .members
            .iter()
            .filter(|member| member.kind == MemberKind::Function);
        Self {
            class_name: outline.class_name.clone(),
            vocabulary: Vocabulary::new(path, &script, &outline),
            line_count: script.lines.len(),
            function_count: functions.count(),
            base: BaseClass::of(&outline),
            groups: added_groups(&script),
            cached_outline: Some(Arc::new(outline)),
        }
    }
}

impl IndexedScene {
    fn new(path: &str, text: &str) -> Self {
        let scene = parse_scene(path, text);
        let mut script_slots = Vec::new();
        for script in scene.nodes().iter().filter_map(|node| node.script.as_ref()) {
            script_slots.push(script_slot(&script.path));
            if let Some(uid) = &script.uid {
                script_slots.push(script_slot(uid));
            }
        }
        script_slots.sort_unstable();
        script_slots.dedup();
        script_slots.shrink_to_fit();
        Self {
            script_slots,
            base: scene.base().cloned(),
            cached_scene: Some(Arc::new(scene)),
        }
    }
}

/// A small hash of a script's path or `uid://`. A collision only makes a scene be read in vain.
pub fn script_slot(path: &str) -> Slot {
    Slot::new(path, NameRole::Bare)
}

fn read_uid_file(folder: &ProjectFolder, script_path: &str) -> Option<String> {
    let text = folder.read(&format!("{script_path}.uid"))?;
    Some(text.trim().to_owned())
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

fn bytes_of_members(members: &[Member]) -> usize {
    let mut bytes = 0;
    for member in members {
        bytes += BYTES_PER_MEMBER + member.signature.len() + bytes_of_members(&member.members);
    }
    bytes
}
