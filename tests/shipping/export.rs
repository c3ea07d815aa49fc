//! Games hold no trace of Godex.

use std::fs;
use std::process::Command;

use godex_testkit::editor::{Builder, Editor, Sandbox, problems_in};
use godex_testkit::tools;

/// A game that prints what it finds of Godex, and of a text file of its own.
const MAIN_SCRIPT: &str = r#"extends Node

func _ready() -> void:
	print("extensions: ", GDExtensionManager.get_loaded_extensions())
	print("notes: ", FileAccess.file_exists("res://notes.md"))
	print("addon: ", DirAccess.dir_exists_absolute("res://addons/godex-cli"))
	get_tree().quit()
"#;

const MAIN_SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"#;

#[test]
fn running_the_game_does_not_load_the_library() {
    let sandbox = game(Editor::builder(), "");
    let log = run_cleanly(sandbox.godot().unwrap().arg("--import"));
    assert!(log.contains("godot-rust"), "the editor did not load it");
    let printed = play(sandbox.godot().unwrap());
    assert_eq!(printed, ["extensions: []", "notes: true", "addon: true"]);
}

#[test]
fn an_untouched_preset_exports_nothing_of_godex() {
    let printed = export_and_play(&game(Editor::builder(), ""));
    assert_eq!(printed, ["extensions: []", "notes: false", "addon: false"]);
}

#[test]
fn nothing_of_godex_is_exported_while_the_plugin_is_disabled() {
    let printed = export_and_play(&game(Editor::builder().addon_disabled(), ""));
    assert_eq!(printed, ["extensions: []", "notes: false", "addon: false"]);
}

#[test]
fn a_preset_that_asks_for_text_files_exports_nothing_of_godex() {
    let printed = export_and_play(&game(Editor::builder(), "*.md,*.cfg,*LICENSE,*.so"));
    assert_eq!(printed, ["extensions: []", "notes: true", "addon: false"]);
}

/// Makes a game with the export preset `Game`, which also takes the files in `include_filter`.
fn game(builder: Builder, include_filter: &str) -> Sandbox {
    let template = tools::export_template().unwrap().unwrap_or_default();
    let preset = format!(
        r#"[preset.0]
name="Game"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter="{include_filter}"
exclude_filter=""
[preset.0.options]
binary_format/embed_pck=false
custom_template/release={template:?}
"#
    );
    builder
        .file("main.gd", MAIN_SCRIPT)
        .file("main.tscn", MAIN_SCENE)
        .file("notes.md", "Notes")
        .file("export_presets.cfg", preset)
        .project_settings("[application]\nrun/main_scene=\"res://main.tscn\"")
        .sandbox()
        .unwrap()
}

fn export_and_play(sandbox: &Sandbox) -> Vec<String> {
    let exported_game = export(sandbox);
    // With the project emptied, the game can find only what was exported.
    fs::remove_dir_all(&sandbox.project).unwrap();
    fs::create_dir(&sandbox.project).unwrap();
    play(exported_game)
}

/// Exports the game, checks that no other file came with it, and returns the command that runs it.
/// With no export template, only the pack is exported, and the editor's executable runs that.
fn export(sandbox: &Sandbox) -> Command {
    let folder = sandbox.home.join("export");
    fs::create_dir(&folder).unwrap();
    let executable = folder.join("game.x86_64");
    let pack = folder.join("game.pck");

    let mut editor = sandbox.godot().unwrap();
    let exported_game = if tools::export_template().unwrap().is_some() {
        run_cleanly(editor.args(["--export-release", "Game"]).arg(&executable));
        sandbox.command(&executable)
    } else {
        run_cleanly(editor.args(["--export-pack", "Game"]).arg(&pack));
        let mut godot = sandbox.godot().unwrap();
        godot.arg("--main-pack").arg(&pack);
        godot
    };

    for entry in fs::read_dir(&folder).unwrap() {
        let file = entry.unwrap().path();
        assert!(file == executable || file == pack, "{file:?} was exported");
    }
    exported_game
}

/// Runs a game, and returns the lines that it printed.
fn play(mut game: Command) -> Vec<String> {
    let log = run_cleanly(game.arg("--no-header"));
    log.lines().map(String::from).collect()
}

/// Runs Godot to its end and returns what it printed, which must hold no warning or error.
fn run_cleanly(godot: &mut Command) -> String {
    let output = godot.arg("--headless").output().unwrap();
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{log}");
    assert!(problems_in(&log).is_empty(), "{log}");
    assert!(!log.contains("WARNING"), "{log}");
    log
}
