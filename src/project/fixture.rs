//! Small projects on disk, for the tests of this folder and of those that use it.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{EditorSnapshot, Project, Scene, SceneNode, Symbols};
use crate::gdscript::Script;

/// The project's folder, with a space and an accent in its name.
const FOLDER: &str = "my gàme";

pub struct TestProject {
    parent: TempDir,
    pub project: Project,
    pub editor: EditorSnapshot,
}

impl TestProject {
    /// A project with these paths and texts, and an empty `project.godot` unless that is one.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let parent = tempfile::tempdir().unwrap();
        let game = Self {
            project: Project::new(parent.path().join(FOLDER)),
            parent,
            editor: EditorSnapshot::default(),
        };
        game.write("project.godot", "");
        for (path, text) in files {
            game.write(path, text);
        }
        game
    }

    /// A project with settings, an autoload, and scripts that extend and refer to each other.
    pub fn with_scripts() -> Self {
        Self::new(&SCRIPT_FILES)
    }

    /// A project whose `hero.tscn` uses `hero.gd`, inherits one scene and instances others.
    pub fn with_scenes() -> Self {
        Self::new(&[
            ("base.tscn", BASE_SCENE),
            ("parts/gun.tscn", GUN_SCENE),
            ("hero.tscn", &HERO_SCENE.replace('\n', "\r\n")),
            ("hero.gd", "extends CharacterBody2D"),
            ("hero.gd.uid", "uid://hero"),
            ("moves.tres", MOVES),
        ])
    }

    pub fn file(&self, path: &str) -> PathBuf {
        self.parent.path().join(FOLDER).join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        let file = self.file(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// Gives a script unsaved text.
    pub fn edit(&mut self, path: &str, text: &str) {
        self.editor.scripts.push((path.to_owned(), text.to_owned()));
    }

    /// Gives the editor a setting, so that `project.godot` is not read.
    pub fn set(&mut self, key: &str, value: &str) {
        let setting = (key.to_owned(), value.to_owned());
        self.editor.settings.push(setting);
    }

    /// Opens `hero.tscn` with other nodes than its file has: `Hero` and `%Door`, under `Level`.
    pub fn open_level(&mut self) {
        let hero = SceneNode {
            script: Some("res://hero.gd".to_owned().into()),
            ..plain_node("Hero")
        };
        let door = SceneNode {
            is_unique: true,
            ..plain_node("Door")
        };
        let mut scene = Scene::new("res://hero.tscn".into());
        let root = scene.add(None, plain_node("Level"));
        scene.add(Some(root), hero);
        scene.add(Some(root), door);
        self.editor.scenes.push(scene.into());
    }

    /// Gives the hero 3,000 rocks, the last of which holds a `Lever`.
    pub fn add_rocks(&self) {
        let mut text = HERO_SCENE.to_owned();
        for number in 0..3_000 {
            text += &format!("[node name=\"Rock{number}\" type=\"Node\" parent=\".\"]\n");
        }
        text += "[node name=\"Lever\" type=\"Node\" parent=\"Rock2999\"]";
        self.write("hero.tscn", &text);
    }

    /// Makes the gun's scene instance the base scene, which instances the gun.
    pub fn instance_scenes_in_a_circle(&self) {
        let gun = BASE_SCENE
            .replace("uid://base", "uid://gun")
            .replace("parts/gun", "../base");
        self.write("parts/gun.tscn", &gun);
    }

    /// Makes the base scene inherit itself.
    pub fn inherit_scenes_in_a_circle(&self) {
        let base = HERO_SCENE.replace("format=3", "uid=\"uid://base\"");
        self.write("base.tscn", &base);
    }

    /// The project as it is seen from the script at `path`, whose buffer holds `source`.
    pub fn symbols_from(&self, path: &str, source: &str) -> Symbols {
        let script = Script::new(source);
        self.project
            .with_view(path, &script, &self.editor, Symbols::new)
    }

    /// The project as it is seen from `hero.gd`.
    pub fn symbols(&self) -> Symbols {
        self.symbols_from("res://hero.gd", "extends Node")
    }
}

fn plain_node(name: &str) -> SceneNode {
    SceneNode {
        name: name.into(),
        class: Some("Node".into()),
        ..SceneNode::default()
    }
}

pub const SCRIPT_FILES: [(&str, &str); 7] = [
    ("project.godot", PROJECT_FILE),
    ("score.gd", SCORE_SCRIPT),
    ("score.gd.uid", "uid://score\n"),
    ("actors/actor.gd", ACTOR_SCRIPT),
    ("body.gd", "extends CharacterBody2D\nconst GRAVITY := 9.8\n"),
    ("weapon.gd", WEAPON_SCRIPT),
    ("hero.gd", "extends Node\nvar only_on_disk := 1\n"),
];

pub const PROJECT_FILE: &str = r#"; A comment with "a quote and a [bracket
config_version=5

[autoload]
Score="*uid://score"
Hidden="res://score.gd"

[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/unsafe_cast=1
gdscript/warnings/unused_signal=1

[input]
jump={
"deadzone": 0.5,
"events": [Object(InputEventKey,"keycode":32,"script":null)
]
}
"open map"={
}

[layer_names]
2d_physics/layer_3="Enemies"
2d_render/layer_1="Sky"
"#;

pub const SCORE_SCRIPT: &str = "extends Node
signal changed(total: int)
var _secret := 1
func add(points: int) -> void:
\tpass
";

const ACTOR_SCRIPT: &str = "class_name Actor
extends \"../body.gd\"
var weapon: Weapon
func _die() -> void:
\tpass
";

const WEAPON_SCRIPT: &str = "class_name Weapon extends Resource
enum Kind { BOW, AXE }
func fire(at: Vector2) -> bool:
\treturn true
";

pub const BASE_SCENE: &str = r#"[gd_scene format=3 uid="uid://base"]
[ext_resource type="PackedScene" path="parts/gun.tscn" id="1"]
[ext_resource type="AnimationLibrary" path="res://moves.tres" id="2"]
[sub_resource type="AnimationLibrary" id="Library_a"]
_data = {
&"idle": SubResource("Animation_a"),
&"run, fast": SubResource("Animation_b")
}
[sub_resource type="SpriteFrames" id="Frames_a"]
animations = [{
"frames": [{ "duration": 1.0 }],
"name": &"blink"
}]
[node name="Base" type="CharacterBody2D" groups=["actors"]]
[node name="Old" type="AnimationPlayer" parent="."]
libraries = {
"": SubResource("Library_a")
}
[node name="New" type="AnimationPlayer" parent="." unique_id=12]
libraries/moves = ExtResource("2")
[node name="Eyes" type="AnimatedSprite2D" parent="."]
unique_name_in_owner = true
editor_description = "A trap:
[node name=\"Ghost\" parent=\".\"]"
sprite_frames = SubResource("Frames_a")
[node name="Gun" parent="." instance=ExtResource("1")]
"#;

const GUN_SCENE: &str = r#"[gd_scene format=3]
[sub_resource type="GDScript" id="GDScript_a"]
script/source = "extends Node2D
func shoot(sound := \"bang\") -> void:
	pass
"
[node name="Gun" type="Node2D"]
script = SubResource("GDScript_a")
[node name="Barrel" type="Node2D" parent="."]
[node name="Muzzle" type="Marker2D" parent="Barrel"]
unique_name_in_owner = true
"#;

pub const HERO_SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="PackedScene" uid="uid://base" path="res://moved_away.tscn" id="1"]
[ext_resource type="Script" uid="uid://hero" path="res://old_name.gd" id="2"]
[ext_resource type="PackedScene" path="res://model.glb" id="3"]
[node name="Hero" groups= ["players"] instance=ExtResource("1")]
script = ExtResource("2")
[node name="Flash é" type="Sprite2D" parent="Gun/Barrel"]
[node name="Model" parent="." instance=ExtResource("3")]
[editable path="Gun"]
"#;

const MOVES: &str = r#"[gd_resource type="AnimationLibrary"]
[resource]
_data = {
&"roll": SubResource("a")
}"#;
