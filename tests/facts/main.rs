//! What reaches the model from the real editor, through real Codex.

#![cfg(test)]

use std::fs;

use godex_testkit::editor::{Builder, Editor};
use godex_testkit::rig::Rig;
use godex_testkit::service::Request;
use serde_json::json;

const PROJECT_SETTINGS: &str = r#"
[autoload]
Score="*res://score.gd"

[input]
jump={"deadzone": 0.5, "events": []}
ui_pause={"deadzone": 0.5, "events": []}
"#;

const HERO_SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://hero.gd" id="1"]
[ext_resource type="PackedScene" path="res://gun.tscn" id="2"]
[node name="Hero" type="Node2D" groups=["players"]]
script = ExtResource("1")
[node name="Gun" parent="." instance=ExtResource("2")]
[node name="Flash" type="Sprite2D" parent="Gun/Barrel"]
[node name="Doomed" type="Timer" parent="."]
[node name="Button2" type="Button" parent="."]
text = "New game"
[node name="QuitButton" type="Button" parent="."]
text = "Quit"
[editable path="Gun"]
"#;

const GUN_SCENE: &str = r#"[gd_scene format=3]
[sub_resource type="GDScript" id="GDScript_a"]
script/source = "extends Node2D
"
[node name="Gun" type="Node2D"]
script = SubResource("GDScript_a")
[node name="Barrel" type="Marker2D" parent="."]
"#;

/// The lines that tell of the hero's gun, with a node that the hero's scene adds to it.
const GUN_TREE: &str = "\
Hero: Node2D [groups: players]
 Gun: Node2D (gun.tscn::GDScript_a)
  Barrel: Marker2D
   Flash: Sprite2D
";
const BUTTONS: &str = " Button2: Button \"New game\"\n QuitButton: Button\n";
const LEVER_TREE: [&str; 2] = [" Late: Node …\n", "  Lever: Node\n"];

fn game() -> Builder {
    Editor::builder()
        .project_settings(PROJECT_SETTINGS)
        .file("score.gd", "extends Node\n")
        .file("hero.gd", "extends Node2D\n")
        .file("hero.tscn", HERO_SCENE)
        .file("gun.tscn", GUN_SCENE)
}

/// Types a marker at the end of the current script, and returns what the model is sent.
fn send(rig: &Rig, prompt: &str) -> Request {
    let count = rig.service.requests().len();
    rig.reply(json!({ "code": format!("var answer_{count} := 1") }));
    let report = rig.report_of(|| rig.type_burst(&format!("\n#I {prompt} /#")));
    match rig.service.requests().get(count) {
        Some(request) => request.clone(),
        None => panic!("{report}"),
    }
}

fn ask_in_hero(rig: &Rig, prompt: &str) -> String {
    rig.open_existing("hero.gd");
    send(rig, prompt).prompt()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// Opens the hero's scene, and adds `%Fresh` and removes `Doomed` without saving.
fn edit_hero_scene(rig: &Rig) {
    rig.open_scene("hero.tscn");
    rig.run(
        r#"
        var root = EditorInterface.get_edited_scene_root()
        var player = AnimationPlayer.new()
        var library = AnimationLibrary.new()
        library.add_animation("walk", Animation.new())
        player.add_animation_library("moves", library)
        root.add_child(player)
        player.name = "Fresh"
        player.owner = root
        player.unique_name_in_owner = true
        root.get_node("Doomed").free()
        "#,
    );
}

/// Opens the hero's scene, and adds two nodes with 2,000 children each. The last is a `Lever`.
fn enlarge_hero_scene(rig: &Rig) {
    rig.open_scene("hero.tscn");
    rig.run(
        r#"
        var root = EditorInterface.get_edited_scene_root()
        for name in ["Early", "Late"]:
            var group = Node.new()
            group.name = name
            root.add_child(group)
            group.owner = root
            for number in 2000:
                var node = Node.new()
                node.name = "Lever" if number == 1999 else "Rock%d" % number
                group.add_child(node)
                node.owner = root
        "#,
    );
}

#[test]
fn saved_scenes_and_settings_reach_the_model() {
    let rig = Rig::start(game());
    let prompt = ask_in_hero(&rig, "count");
    assert_has(&prompt, &[GUN_TREE, BUTTONS, " Doomed: Timer\n"]);
    assert_has(
        &prompt,
        &["Godot 4.", "Autoloads: Score\n", "ui_*: jump, ui_pause\n"],
    );
    assert_lacks(&prompt, "untyped_declaration");
    rig.finish();
}

#[test]
fn an_unsaved_scene_reaches_the_model_from_any_tab() {
    let rig = Rig::start(game());
    edit_hero_scene(&rig);
    let prompt = ask_in_hero(&rig, "count");
    let fresh = " %Fresh: AnimationPlayer [animations: moves/walk]\n";
    assert_has(&prompt, &[GUN_TREE, BUTTONS, fresh]);
    assert_lacks(&prompt, "Doomed");

    rig.open_scene("gun.tscn");
    assert_has(&ask_in_hero(&rig, "count again"), &["%Fresh"]);
    rig.finish();
}

#[test]
fn unsaved_settings_reach_the_model() {
    let rig = Rig::start(game());
    ask_in_hero(&rig, "count");
    rig.run(
        r#"
        ProjectSettings.set_setting("input/dash", {"deadzone": 0.5, "events": []})
        ProjectSettings.set_setting("layer_names/2d_physics/layer_2", "Foes")
        ProjectSettings.set_setting("debug/gdscript/warnings/untyped_declaration", 1)
        "#,
    );
    let changed = [
        "ui_*: jump, ui_pause, dash\n",
        "2D physics layers: 2 Foes\n",
        "Warnings to avoid here: untyped_declaration\n",
    ];
    assert_has(&ask_in_hero(&rig, "count again"), &changed);

    // This is how the settings dialog removes an action.
    rig.run("ProjectSettings.clear('input/dash')");
    assert_lacks(&ask_in_hero(&rig, "count once more"), "dash");
    rig.finish();
}

#[test]
fn another_scripts_unsaved_text_reaches_the_model() {
    let rig = Rig::start(game());
    rig.open_existing("score.gd");
    rig.type_burst("var unsaved_total := 0");
    let prompt = ask_in_hero(&rig, "add to Score");
    assert_has(&prompt, &["var unsaved_total := 0\n"]);
    rig.finish();
}

#[test]
fn a_script_written_outside_the_editor_reaches_the_model() {
    let rig = Rig::start(game());
    ask_in_hero(&rig, "count");
    let bag = "class_name Bag\nvar from_outside := 1\n";
    fs::write(rig.file("bag.gd"), bag).unwrap();
    let prompt = ask_in_hero(&rig, "fill a Bag");
    assert_has(&prompt, &["var from_outside := 1\n"]);
    rig.finish();
}

#[test]
fn a_built_in_script_is_told_of_its_unsaved_scene() {
    let rig = Rig::start(game());
    rig.open_scene("gun.tscn");
    rig.run(
        r#"
        var root = EditorInterface.get_edited_scene_root()
        root.get_node("Barrel").add_to_group("hot", true)
        EditorInterface.set_main_screen_editor("Script")
        EditorInterface.edit_script(root.get_script(), 1)
        await d.frames(3)
        "#,
    );
    rig.run("edit.grab_focus()\nedit.set_caret_line(1)");
    let prompt = send(&rig, "aim").prompt();
    assert_has(&prompt, &["Gun: Node2D\n Barrel: Marker2D [groups: hot]\n"]);
    rig.finish();
}

#[test]
fn mentions_are_attached_on_both_transports() {
    let rig = Rig::start(game().file("notes/to do.md", "Make it bouncy."));
    rig.run("Image.create(8, 8, false, Image.FORMAT_RGB8).save_png('res://notes/mock, v2.png')");
    rig.open_existing("hero.gd");
    let prompt = "an @export @Vector2 for a @Node2D: \
                  @res://notes/to do.md, @res://notes/mock, v2.png.";
    for is_warm in [false, true] {
        rig.set("keep_warm", is_warm);
        let request = send(&rig, prompt);
        let attached = ["Make it bouncy.", "mock, v2.png, attached as image 1"];
        assert_has(&request.history(), &attached);
        let context = json!(request.context).to_string();
        assert_eq!(context.matches("data:image/png;base64,").count(), 1);
    }
    assert_eq!(rig.service.requests().len(), 2);
    rig.finish();
}

#[test]
fn an_annotation_with_arguments_is_sent_as_it_was_typed() {
    let rig = Rig::start(game());
    let request = "add an @export_file(\"*.tscn\") for the next level";
    assert_has(&ask_in_hero(&rig, request), &[request]);
    rig.finish();
}

#[test]
fn a_wrong_mention_sends_nothing() {
    let rig = Rig::start(game());
    rig.open_existing("hero.gd");
    let report = rig.report_of(|| rig.type_burst("\n#I add to @Scroe /#"));
    assert_has(&report, &["Did you mean @Score?"]);
    assert!(rig.service.requests().is_empty());
    rig.finish();
}

#[test]
fn a_scene_that_takes_many_frames_to_read_arrives_whole() {
    let rig = Rig::start(game());
    enlarge_hero_scene(&rig);
    let prompt = ask_in_hero(&rig, "pull the Lever");
    assert_has(&prompt, &LEVER_TREE);
    assert_lacks(&prompt, "Rock100");
    rig.finish();
}

#[test]
fn a_scene_may_change_while_it_is_read() {
    let rig = Rig::start(game());
    enlarge_hero_scene(&rig);
    rig.open_existing("hero.gd");
    rig.reply(json!({ "code": "var pulled := true" }));
    rig.report_of(|| {
        rig.run(
            r#"
            await d.type_text("\n#I pull the Lever /#", true)
            await d.frames(1)
            EditorInterface.get_edited_scene_root().get_node("Early").free()
            "#,
        );
    });
    assert_has(&rig.text(), &["var pulled := true"]);
    assert_has(&rig.service.requests()[0].prompt(), &LEVER_TREE);
    rig.finish();
}
