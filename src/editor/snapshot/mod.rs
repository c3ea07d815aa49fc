//! Copies what the editor knows and the disk may not into plain values, a slice in each frame.

mod project_settings;
mod scene;
mod script;

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use godex::project::EditorSnapshot;
use godot::classes::{ClassDb, EditorInterface, Engine};
use godot::global::type_string;
use godot::prelude::*;

use crate::tab::Tab;
use project_settings::SettingsReader;
use scene::SceneReader;
use script::ScriptReader;

/// A step stops at the first chance after this long, which leaves room under 8 ms for one slow
/// item.
const FRAME_BUDGET: Duration = Duration::from_millis(2);

pub struct SnapshotReader {
    snapshot: EditorSnapshot,
    /// Read from the last to the first.
    parts: Vec<PartReader>,
}

enum PartReader {
    Engine,
    Settings(SettingsReader),
    Script(ScriptReader),
    Scene(SceneReader),
}

/// Whether a reader has more to read.
#[derive(PartialEq)]
enum Reading {
    GoesOn,
    Done,
}

impl SnapshotReader {
    /// The script at `own_path` is left out, since the request has its text.
    pub fn new(own_path: &str, tabs: &[Rc<Tab>]) -> Self {
        let mut parts = Vec::new();
        for root in open_scene_roots() {
            parts.push(PartReader::Scene(SceneReader::new(root)));
        }
        for tab in tabs {
            let is_unsaved = tab.edit.get_version() != tab.edit.get_saved_version();
            if is_unsaved && tab.path() != own_path {
                parts.push(PartReader::Script(ScriptReader::new(
                    tab.path(),
                    tab.edit.clone(),
                )));
            }
        }
        parts.extend(Self::of_settings().parts);
        Self {
            snapshot: EditorSnapshot::default(),
            parts,
        }
    }

    /// Reads only what is kept between requests, so that the next one finds it ready.
    pub fn of_settings() -> Self {
        Self {
            snapshot: EditorSnapshot::default(),
            parts: vec![
                PartReader::Settings(SettingsReader::default()),
                PartReader::Engine,
            ],
        }
    }

    /// Call it once a frame until it gives the snapshot.
    pub fn step(&mut self) -> Option<EditorSnapshot> {
        let start = Instant::now();
        while let Some(part) = self.parts.last_mut() {
            if start.elapsed() > FRAME_BUDGET {
                return None;
            }
            let reading = match part {
                PartReader::Engine => read_engine(&mut self.snapshot),
                PartReader::Settings(reader) => reader.read_next(&mut self.snapshot),
                PartReader::Script(reader) => reader.read_next(&mut self.snapshot),
                PartReader::Scene(reader) => reader.read_next(&mut self.snapshot),
            };
            if reading == Reading::Done {
                self.parts.pop();
            }
        }
        Some(std::mem::take(&mut self.snapshot))
    }
}

/// The one being edited comes last, so that it is read first.
fn open_scene_roots() -> Vec<Gd<Node>> {
    let editor = EditorInterface::singleton();
    let edited = editor.get_edited_scene_root();
    let mut roots = Vec::new();
    for root in editor
        .get_open_scene_roots()
        .upcast_any_array()
        .iter_shared()
    {
        // A new, empty scene tab has no root.
        if let Ok(root) = root.try_to::<Gd<Node>>() {
            roots.push(root);
        }
    }
    roots.sort_by_key(|root| Some(root) == edited.as_ref());
    roots
}

fn read_engine(snapshot: &mut EditorSnapshot) -> Reading {
    static TYPES: OnceLock<Arc<HashSet<String>>> = OnceLock::new();
    snapshot.engine_types = Arc::clone(TYPES.get_or_init(|| Arc::new(engine_types())));
    let version = Engine::singleton().get_version_info();
    let parts = ["major", "minor", "patch"].map(|part| version.get_or_nil(part).to_string());
    snapshot.engine_version = parts.join(".");
    Reading::Done
}

fn engine_types() -> HashSet<String> {
    let mut types = HashSet::from(["Variant".to_owned(), "GlobalScope".to_owned()]);
    let classes = ClassDb::singleton().get_class_list();
    types.extend(classes.as_slice().iter().map(GString::to_string));
    for variant_type in 0..VariantType::MAX.ord() {
        types.insert(type_string(variant_type.into()).to_string());
    }
    types
}
