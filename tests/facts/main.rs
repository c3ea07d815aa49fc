//! What reaches the model from the real editor, through real Codex.

#![cfg(test)]

use godex_testkit::editor::{Builder, Editor};
use godex_testkit::rig::Rig;
use godex_testkit::service::Request;
use serde_json::json;

const SETTINGS: &str = r#"
[autoload]
Score="*res://score.gd"

[input]
jump={"deadzone": 0.5, "events": []}
ui_pause={"deadzone": 0.5, "events": []}
"#;

const HERO: &str = r#"[gd_scene format=3]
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

const GUN: &str = r#"[gd_scene format=3]
[sub_resource type="GDScript" id="GDScript_a"]
script/source = "extends Node2D
"
[node name="Gun" type="Node2D"]
script = SubResource("GDScript_a")
[node name="Barrel" type="Marker2D" parent="."]
"#;

fn game() -> Builder {
    Editor::builder()
        .project_settings(SETTINGS)
        .file("score.gd", "extends Node\n")
        .file("hero.gd", "extends Node2D\n")
        .file("hero.tscn", HERO)
        .file("gun.tscn", GUN)
}

/// Types a marker at the end of the current script.
fn send(rig: &Rig, prompt: &str) -> Request {
    let count = rig.service.requests().len();
    rig.reply(json!({ "code": format!("var answer_{count} := 1") }));
    let report = rig.report_of(|| rig.type_burst(&format!("\n#I {prompt} /#")));
    rig.service
        .requests()
        .get(count)
        .unwrap_or_else(|| panic!("{report}"))
        .clone()
}

fn ask_in_hero(rig: &Rig, prompt: &str) -> String {
    rig.open_existing("hero.gd");
    send(rig, prompt).prompt()
}

#[track_caller]
fn assert_facts(prompt: &str, present: &[&str], absent: &[&str]) {
    present
        .iter()
        .for_each(|part| assert!(prompt.contains(part), "{part:?} is not in:\n{prompt}"));
    absent
        .iter()
        .for_each(|part| assert!(!prompt.contains(part), "{part:?} is in:\n{prompt}"));
}

#[test]
fn unsaved_scenes_scripts_and_settings_reach_the_model() {
    let rig = Rig::start(game());
    let tree = "Hero: Node2D [groups: players]\n Gun: Node2D (gun.tscn::GDScript_a)\n  Barrel: Marker2D\n   Flash: Sprite2D\n";
    let buttons = " Button2: Button \"New game\"\n QuitButton: Button\n";
    let saved = [
        tree,
        buttons,
        " Doomed: Timer\n",
        "Godot 4.",
        "Autoloads: Score\n",
        "ui_*: jump, ui_pause\n",
    ];
    assert_facts(
        &ask_in_hero(&rig, "count"),
        &saved,
        &["untyped_declaration"],
    );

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
        ProjectSettings.set_setting("input/dash", {"deadzone": 0.5, "events": []})
        ProjectSettings.set_setting("layer_names/2d_physics/layer_2", "Foes")
        ProjectSettings.set_setting("debug/gdscript/warnings/untyped_declaration", 1)
        "#,
    );
    rig.open_existing("score.gd");
    rig.type_burst("var unsaved_total := 0");
    let live = [
        tree,
        buttons,
        " %Fresh: AnimationPlayer [animations: moves/walk]\n",
        "var unsaved_total := 0\n",
        "ui_*: jump, ui_pause, dash\n",
        "2D physics layers: 2 Foes\n",
        "Warnings to avoid here: untyped_declaration\n",
    ];
    assert_facts(&ask_in_hero(&rig, "add to Score"), &live, &["Doomed"]);

    // The scene stays live in a tab behind another, and an action is removed as the settings dialog does it.
    rig.open_scene("gun.tscn");
    rig.run("EditorInterface.get_edited_scene_root().get_node('Barrel').add_to_group('hot', true)");
    rig.run("ProjectSettings.clear('input/dash')");
    std::fs::write(
        rig.file("bag.gd"),
        "class_name Bag\nvar from_outside := 1\n",
    )
    .unwrap();
    assert_facts(
        &ask_in_hero(&rig, "fill a Bag"),
        &["%Fresh", "var from_outside := 1\n"],
        &["dash"],
    );

    rig.run("EditorInterface.edit_script(EditorInterface.get_edited_scene_root().get_script(), 1)\nawait d.frames(3)");
    rig.run("edit.grab_focus()\nedit.set_caret_line(1)");
    assert_facts(
        &send(&rig, "aim").prompt(),
        &["Gun: Node2D\n Barrel: Marker2D [groups: hot]\n"],
        &[],
    );
    rig.finish();
}

#[test]
fn mentions_are_attached_and_a_wrong_one_sends_nothing() {
    let rig = Rig::start(game().file("notes/to do.md", "Make it bouncy."));
    rig.run("Image.create(8, 8, false, Image.FORMAT_RGB8).save_png('res://notes/mock, v2.png')");
    rig.open_existing("hero.gd");
    for is_warm in [false, true] {
        rig.set("keep_warm", is_warm);
        let request = send(
            &rig,
            "an @export @Vector2 for a @Node2D: @res://notes/to do.md, @res://notes/mock, v2.png.",
        );
        assert_facts(
            &request.history(),
            &["Make it bouncy.", "mock, v2.png, attached as image 1"],
            &[],
        );
        assert_eq!(
            json!(request.context)
                .to_string()
                .matches("data:image/png;base64,")
                .count(),
            1
        );
    }
    let report = rig.report_of(|| rig.type_burst("\n#I add to @Scroe /#"));
    assert_facts(&report, &["Did you mean @Score?"], &[]);
    assert_eq!(rig.service.requests().len(), 2);
    rig.finish();
}

#[test]
fn a_scene_that_takes_many_frames_arrives_whole_and_may_change_meanwhile() {
    let rig = Rig::start(game());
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
    assert_facts(
        &ask_in_hero(&rig, "pull the Lever"),
        &[" Late: Node …\n", "  Lever: Node\n"],
        &["Rock100"],
    );

    rig.reply(json!({ "code": "var pulled := true" }));
    let free_early = "await d.type_text('\\n#I pull the Lever /#', true)\nawait d.frames(1)\n\
                      EditorInterface.get_edited_scene_root().get_node('Early').free()";
    rig.report_of(|| drop(rig.run(free_early)));
    assert_facts(&rig.text(), &["var pulled := true"], &[]);
    assert_facts(
        &rig.service.requests()[1].prompt(),
        &[" Late: Node …\n", "  Lever: Node\n"],
        &[],
    );
    rig.finish();
}
