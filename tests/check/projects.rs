//! The projects that the tests use. An editor takes seconds to start, so tests that only check
//! edits share one for each project.

use std::ffi::c_int;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;

use godex_testkit::editor::{Builder, Editor};

use crate::rig::Rig;

/// The script that the tests edit.
pub const PATH: &str = "res://subject.gd";

const SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://subject.gd" id="1"]
[node name="Root" type="Node2D"]
script = ExtResource("1")
[node name="Body" type="Node2D" parent="."]
[node name="Sprite" type="Sprite2D" parent="Body"]
[node name="Score Label" type="Label" parent="."]
[node name="Clock" type="Timer" parent="."]
unique_name_in_owner = true
"#;

const SETTINGS: &str = r#"[autoload]
Game="*res://game.gd"
[input]
jump={
"deadzone": 0.5,
"events": []
}
"#;

const GAME_SCRIPT: &str = "extends Node
enum Mode { EASY }
func add_score(points: int) -> void:
\tprint(points)
";

const ENEMY_SCRIPT: &str = "class_name Enemy
extends Node2D
var health := 3
func take_damage() -> void:
\tpass
func hurt(amount: int, by: Node = null) -> void:
\tprint(amount, by)
";

const FIGURE_SCRIPT: &str = "@abstract class_name Figure
@abstract func area() -> int
@abstract func sides() -> int
";

const STRICT_SETTINGS: &str = "[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/unused_private_class_variable=2
gdscript/warnings/unused_parameter=2
gdscript/warnings/unused_signal=2
gdscript/warnings/unreachable_code=2
";

static GAME: Mutex<Option<Rig>> = Mutex::new(None);
static PLACES: Mutex<Option<Rig>> = Mutex::new(None);
static STRICT: Mutex<Option<Rig>> = Mutex::new(None);

/// A project with nothing but the script, for a test that needs an editor of its own.
pub fn bare_project() -> Builder {
    let builder = Editor::builder().without_addon();
    builder.file("subject.gd", "extends Node2D\n")
}

/// A small game, with a scene that uses the script, an autoload, an action and two classes.
pub fn game() -> SharedRig {
    let project = bare_project()
        .file("subject.tscn", SCENE)
        .file("game.gd", GAME_SCRIPT)
        .file("enemy.gd", ENEMY_SCRIPT)
        .file("figure.gd", FIGURE_SCRIPT)
        .project_settings(SETTINGS);
    share(&GAME, project)
}

/// A project with odd paths, two classes that use each other, and a script with unsaved changes.
pub fn places() -> SharedRig {
    let hero = "class_name Hero\nextends Node\nvar sword: Sword\n";
    let sword =
        "class_name Sword\nextends Node\nvar hero: Hero\nfunc give(to: Hero):\n\thero = to\n";
    let project = bare_project()
        .file("mes scènes/50% #1+é.gd", hero)
        .file("mes scènes/sword.gd", sword)
        .file("maths.gd", "class_name Maths\n")
        .file("game.gd", "extends Node\nvar score := 0\n")
        .project_settings("[autoload]\nGame=\"*res://game.gd\"\n");
    let mut shared = share(&PLACES, project);
    let unsaved = "class_name Maths\nstatic func half(n):\n\treturn n / 2";
    shared.0.as_mut().unwrap().live.scripts = vec![("res://maths.gd".into(), unsaved.into())];
    shared
}

/// A project that treats several warnings as errors.
pub fn strict() -> SharedRig {
    share(&STRICT, bare_project().project_settings(STRICT_SETTINGS))
}

/// One test's turn with a shared rig.
pub struct SharedRig(MutexGuard<'static, Option<Rig>>);

impl Deref for SharedRig {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        self.0.as_ref().unwrap()
    }
}

fn share(slot: &'static Mutex<Option<Rig>>, project: Builder) -> SharedRig {
    static FINISH_AT_EXIT: Once = Once::new();
    FINISH_AT_EXIT.call_once(|| assert_eq!(atexit(finish_shared_editors), 0));
    let mut rig = lock(slot);
    if rig.is_none() {
        *rig = Some(Rig::new(project.start()));
    }
    SharedRig(rig)
}

/// A test that fails leaves the editor fit for the next.
fn lock(slot: &Mutex<Option<Rig>>) -> MutexGuard<'_, Option<Rig>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

// The test harness has no hook for the end of a run, and statics are never dropped.
unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> c_int;
}

/// Quits the shared editors and deletes their folders. A problem in a log fails the run.
extern "C" fn finish_shared_editors() {
    // The main thread's thread-local values are gone by this time.
    let finishing = thread::spawn(|| {
        for slot in [&GAME, &PLACES, &STRICT] {
            if let Some(rig) = lock(slot).take() {
                rig.editor.finish();
            }
        }
    });
    finishing.join().unwrap();
}
