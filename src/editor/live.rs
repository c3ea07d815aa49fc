//! Copies what the editor knows and the disk may not into plain values, a slice in each frame.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use godex::project::BUILT_IN_ACTION;
use godex::project::EditorSnapshot;
use godex::project::Scene;
use godex::project::SceneNode;
use godex::project::is_wanted_setting;
use godot::builtin::AnyArray;
use godot::classes::object::ConnectFlags;
use godot::classes::{
    AnimatedSprite2D, AnimatedSprite3D, AnimationMixer, Button, ClassDb, CodeEdit, EditorInterface,
    Engine, ProjectSettings, Script,
};
use godot::global::type_string;
use godot::prelude::*;

/// A step stops at the first chance after this long, which leaves room under 8 ms for one slow item.
const SLICE: Duration = Duration::from_millis(2);
/// A buffer that keeps changing while it is read is given up on, and its saved text stands in.
const RESTARTS: u32 = 8;

pub struct Gathering {
    live: EditorSnapshot,
    /// Done from the end.
    work: Vec<Work>,
}

enum Work {
    Engine,
    Settings(Listing),
    Buffer(Buffer),
    Scene(Walk),
}

#[derive(Default)]
struct Listing {
    properties: Array<VarDictionary>,
    next: usize,
    names: Vec<String>,
}

struct Buffer {
    path: String,
    editor: Gd<CodeEdit>,
    version: u32,
    restarts: u32,
    next_line: i32,
    text: String,
}

struct Walk {
    root: Gd<Node>,
    scene: Scene,
    /// For each node from the root down to the one being read: its number, its children and the next of them.
    /// The children are listed at once because the user may remove one between frames, which shifts the rest.
    stack: Vec<(usize, AnyArray, usize)>,
}

impl Gathering {
    /// `open_scripts` are the paths and buffers of the script editor's tabs.
    pub fn new(script_path: &str, open_scripts: Vec<(String, Gd<CodeEdit>)>) -> Self {
        let editor = EditorInterface::singleton();
        let edited = editor.get_edited_scene_root();
        // A new, empty scene tab has no root.
        let roots = editor.get_open_scene_roots().upcast_any_array();
        let roots = roots
            .iter_shared()
            .filter_map(|root| root.try_to::<Gd<Node>>().ok());
        let roots = roots
            .filter(|root| Some(root) != edited.as_ref())
            .chain(edited.clone());
        let mut work: Vec<_> = roots.map(|root| Work::Scene(Walk::new(root))).collect();
        for (path, editor) in open_scripts {
            let version = editor.get_version();
            if path != script_path && version != editor.get_saved_version() {
                work.push(Work::Buffer(Buffer {
                    path,
                    editor,
                    version,
                    restarts: 0,
                    next_line: 0,
                    text: String::new(),
                }));
            }
        }
        work.extend(Self::of_settings().work);
        Self {
            live: EditorSnapshot::default(),
            work,
        }
    }

    /// Only what is kept between requests, so that the next one finds it ready.
    pub fn of_settings() -> Self {
        Self {
            live: EditorSnapshot::default(),
            work: vec![Work::Settings(Listing::default()), Work::Engine],
        }
    }

    /// Call once a frame until it returns the values.
    pub fn step(&mut self) -> Option<EditorSnapshot> {
        let start = Instant::now();
        while let Some(work) = self.work.last_mut() {
            if start.elapsed() > SLICE {
                return None;
            }
            let is_done = match work {
                Work::Engine => read_engine(&mut self.live),
                Work::Settings(listing) => listing.read_name(&mut self.live),
                Work::Buffer(buffer) => buffer.read_line(&mut self.live),
                Work::Scene(walk) => walk.read_node(&mut self.live),
            };
            self.work.truncate(self.work.len() - usize::from(is_done));
        }
        Some(std::mem::take(&mut self.live))
    }
}

fn read_engine(live: &mut EditorSnapshot) -> bool {
    static TYPES: OnceLock<Arc<HashSet<String>>> = OnceLock::new();
    let types = TYPES.get_or_init(|| {
        let classes = ClassDb::singleton().get_class_list();
        let builtins = (0..VariantType::MAX.ord()).map(|kind| type_string(kind.into()).to_string());
        let special = ["Variant", "GlobalScope"].map(str::to_owned);
        Arc::new(
            classes
                .as_slice()
                .iter()
                .map(GString::to_string)
                .chain(builtins)
                .chain(special)
                .collect(),
        )
    });
    live.engine_types = Arc::clone(types);
    let version = Engine::singleton().get_version_info();
    live.engine_version = ["major", "minor", "patch"]
        .map(|part| version.get_or_nil(part).to_string())
        .join(".");
    true
}

/// Listing the settings takes milliseconds, so their names are kept until the engine reports a change.
static SETTING_NAMES: Mutex<Option<Vec<String>>> = Mutex::new(None);

impl Listing {
    fn read_name(&mut self, live: &mut EditorSnapshot) -> bool {
        let mut kept = SETTING_NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        // A one-shot connection that is still there shows that nothing has changed. It calls the engine, not this
        // library, so it may outlive the plugin.
        let mut settings = ProjectSettings::singleton();
        if self.next == 0 {
            let witness = Callable::from_object_method(&settings, "get_class");
            if !settings.is_connected("settings_changed", &witness) {
                settings.connect_flags("settings_changed", &witness, ConnectFlags::ONE_SHOT);
                *kept = None;
            }
            if let Some(names) = &*kept {
                return read_settings(names, live);
            }
            self.properties = settings.get_property_list();
        }
        let Some(property) = self.properties.get(self.next) else {
            return read_settings(kept.insert(std::mem::take(&mut self.names)), live);
        };
        self.next += 1;
        self.names.extend(
            Some(property.get_or_nil("name").to_string()).filter(|name| is_wanted_setting(name)),
        );
        false
    }
}

/// The actions come from here because the editor's `InputMap` holds its own, not the project's.
fn read_settings(names: &[String], live: &mut EditorSnapshot) -> bool {
    let settings = ProjectSettings::singleton();
    for name in names {
        let key = GString::from(name);
        let value = match name.strip_prefix("input/") {
            // The engine does not report a removal.
            _ if !settings.has_setting(&key) => continue,
            Some(action)
                if action.starts_with("ui_") && !settings.property_get_revert(name).is_nil() =>
            {
                BUILT_IN_ACTION.to_owned()
            }
            Some(_) => String::new(),
            None => settings.get_setting(&key).to_string(),
        };
        live.settings.push((name.clone(), value));
    }
    true
}

impl Buffer {
    /// By the line, since `get_text` on a huge script takes longer than a frame.
    fn read_line(&mut self, live: &mut EditorSnapshot) -> bool {
        if !self.editor.is_instance_valid() || self.restarts > RESTARTS {
            return true;
        }
        let version = self.editor.get_version();
        if version != self.version {
            (self.version, self.restarts, self.next_line) = (version, self.restarts + 1, 0);
            self.text.clear();
        }
        self.text += &self.editor.get_line(self.next_line).to_string();
        self.next_line += 1;
        if self.next_line < self.editor.get_line_count() {
            self.text.push('\n');
            return false;
        }
        live.scripts.push((
            std::mem::take(&mut self.path),
            std::mem::take(&mut self.text),
        ));
        true
    }
}

impl Walk {
    fn new(root: Gd<Node>) -> Self {
        let mut scene = Scene::new(root.get_scene_file_path().to_string());
        let number = scene.add(None, describe(&root));
        Self {
            stack: vec![(number, root.get_children().upcast_any_array(), 0)],
            root,
            scene,
        }
    }

    /// Reads the nodes that saving would write. The insides of an instanced scene come from that scene.
    fn read_node(&mut self, live: &mut EditorSnapshot) -> bool {
        if !self.root.is_instance_valid() {
            return true;
        }
        let Some((parent, children, next)) = self.stack.last_mut() else {
            live.scenes.push(Arc::new(std::mem::take(&mut self.scene)));
            return true;
        };
        let (parent, Some(child)) = (*parent, children.get(*next)) else {
            self.stack.pop();
            return false;
        };
        *next += 1;
        let child = child.try_to::<Gd<Node>>().ok();
        let Some((owner, child)) = child.and_then(|child| Some((child.get_owner()?, child))) else {
            return false;
        };
        let is_own = owner == self.root;
        if is_own || self.root.is_ancestor_of(&owner) && self.root.is_editable_instance(&owner) {
            let mut node = describe(&child);
            // A unique name inside an instance belongs to the instance.
            node.is_unique &= is_own;
            let file = child.get_scene_file_path();
            node.instance = (is_own && !file.is_empty()).then(|| file.to_string().into());
            let number = self.scene.add(Some(parent), node);
            self.stack
                .push((number, child.get_children().upcast_any_array(), 0));
        }
        false
    }
}

/// A script that is built into a scene with no file yet has no path of its own.
pub fn script_path(script: &Gd<Script>) -> String {
    let path = script.get_path().to_string();
    if path.starts_with("res://") {
        path
    } else {
        "res://unsaved.tscn::script".into()
    }
}

fn describe(node: &Gd<Node>) -> SceneNode {
    let groups = node.get_groups();
    // The engine's own groups start with an underscore.
    let groups = groups
        .iter_shared()
        .map(|group| group.to_string())
        .filter(|group| !group.starts_with('_'));
    SceneNode {
        name: node.get_name().to_string(),
        class: Some(node.get_class().to_string()),
        script: node.get_script().map(|script| script_path(&script).into()),
        is_unique: node.is_unique_name_in_owner(),
        text: node
            .clone()
            .try_cast::<Button>()
            .ok()
            .map(|button| button.get_text().to_string()),
        groups: groups.collect(),
        animations: animations(node)
            .unwrap_or_default()
            .as_slice()
            .iter()
            .map(GString::to_string)
            .collect(),
        ..SceneNode::default()
    }
}

fn animations(node: &Gd<Node>) -> Option<PackedStringArray> {
    let frames = match_class! { node.clone(),
        mixer @ AnimationMixer => return Some(mixer.get_animation_list()),
        sprite @ AnimatedSprite2D => sprite.get_sprite_frames(),
        sprite @ AnimatedSprite3D => sprite.get_sprite_frames(),
        _ => None,
    };
    Some(frames?.get_animation_names())
}
