//! Games hold no trace of Godex.

use std::fs;
use std::process::Command;

use godex_testkit::editor::{Builder, Editor, Sandbox, problems_in};
use godex_testkit::tools;

const GAME: &str = r#"extends Node

func _ready() -> void:
	print("extensions: ", GDExtensionManager.get_loaded_extensions())
	print("notes: ", FileAccess.file_exists("res://notes.md"))
	print("addon: ", DirAccess.dir_exists_absolute("res://addons/godex-cli"))
	get_tree().quit()
"#;

const SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"#;

#[test]
fn running_the_game_does_not_load_the_library() {
    let sandbox = game(Editor::builder(), "");
    assert!(
        quietly(sandbox.godot().unwrap().arg("--import")).contains("godot-rust"),
        "the editor did not load it"
    );
    assert_eq!(
        play(sandbox.godot().unwrap()),
        ["extensions: []", "notes: true", "addon: true"]
    );
}

#[test]
fn an_untouched_preset_exports_nothing_of_godex() {
    assert_eq!(
        export_and_play(Editor::builder(), ""),
        ["extensions: []", "notes: false", "addon: false"]
    );
}

#[test]
fn nor_does_it_while_the_plugin_is_disabled() {
    let printed = export_and_play(Editor::builder().addon_disabled(), "");
    assert_eq!(printed, ["extensions: []", "notes: false", "addon: false"]);
}

#[test]
fn nor_does_a_preset_that_asks_for_text_files() {
    let printed = export_and_play(Editor::builder(), "*.md,*.cfg,*LICENSE,*.so");
    assert_eq!(printed, ["extensions: []", "notes: true", "addon: false"]);
}

fn game(builder: Builder, include: &str) -> Sandbox {
    let template = tools::export_template().unwrap().unwrap_or_default();
    let preset = format!(
        "[preset.0]\nname=\"Game\"\nplatform=\"Linux\"\nrunnable=true\nexport_filter=\"all_resources\"\n\
         include_filter=\"{include}\"\nexclude_filter=\"\"\n[preset.0.options]\nbinary_format/embed_pck=false\n\
         custom_template/release={template:?}\n"
    );
    let builder = builder
        .file("main.gd", GAME)
        .file("main.tscn", SCENE)
        .file("notes.md", "Notes");
    let builder = builder.project_settings("[application]\nrun/main_scene=\"res://main.tscn\"");
    builder
        .file("export_presets.cfg", preset)
        .sandbox()
        .unwrap()
}

/// With no template, only the pack is exported, and the editor's executable plays it.
fn export_and_play(builder: Builder, include: &str) -> Vec<String> {
    let sandbox = game(builder, include);
    let folder = sandbox.home.join("export");
    fs::create_dir(&folder).unwrap();
    let (executable, pack) = (folder.join("game.x86_64"), folder.join("game.pck"));
    let (mut export, mut game) = (sandbox.godot().unwrap(), sandbox.godot().unwrap());
    if tools::export_template().unwrap().is_some() {
        export.args(["--export-release", "Game"]).arg(&executable);
        game = sandbox.command(&executable);
    } else {
        export.args(["--export-pack", "Game"]).arg(&pack);
        game.arg("--main-pack").arg(&pack);
    }
    quietly(&mut export);
    let exported: Vec<_> = fs::read_dir(&folder)
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(
        exported
            .iter()
            .all(|file| [&executable, &pack].contains(&file)),
        "{exported:?}"
    );
    fs::remove_dir_all(&sandbox.project).unwrap();
    fs::create_dir(&sandbox.project).unwrap();
    play(game)
}

fn play(mut command: Command) -> Vec<String> {
    quietly(command.arg("--no-header"))
        .lines()
        .map(String::from)
        .collect()
}

/// Runs Godot to its end and returns what it printed, which must hold no warning or error.
fn quietly(command: &mut Command) -> String {
    let output = command.arg("--headless").output().unwrap();
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && problems_in(&log).is_empty() && !log.contains("WARNING"),
        "{log}"
    );
    log
}
