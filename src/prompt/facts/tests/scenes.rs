use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const BASE: &str = r#"[gd_scene format=3 uid="uid://base"]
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

const GUN: &str = r#"[gd_scene format=3]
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

const HERO: &str = r#"[gd_scene format=3]
[ext_resource type="PackedScene" uid="uid://base" path="res://moved_away.tscn" id="1"]
[ext_resource type="Script" uid="uid://hero" path="res://old_name.gd" id="2"]
[ext_resource type="PackedScene" path="res://model.glb" id="3"]
[node name="Hero" groups= ["players"] instance=ExtResource("1")]
script = ExtResource("2")
[node name="Flash é" type="Sprite2D" parent="Gun/Barrel"]
[node name="Model" parent="." instance=ExtResource("3")]
[editable path="Gun"]
"#;

fn game() -> Fixture {
    Fixture::new(&[
        ("base.tscn", BASE),
        ("parts/gun.tscn", GUN),
        ("hero.tscn", &HERO.replace('\n', "\r\n")),
        ("hero.gd", "extends CharacterBody2D"),
        ("hero.gd.uid", "uid://hero"),
        (
            "moves.tres",
            "[gd_resource type=\"AnimationLibrary\"]\n[resource]\n_data = {\n&\"roll\": SubResource(\"a\")\n}",
        ),
    ])
}

#[test]
fn the_tree_runs_through_inherited_and_instanced_scenes() {
    let facts = game().facts("shoot the gun");
    expect![[r###"
        ## This script: res://hero.gd extends Node
        ## Scene res://hero.tscn, from this script's node down
        Hero: CharacterBody2D [groups: actors, players]
         Old: AnimationPlayer [animations: idle, "run, fast"]
         New: AnimationPlayer [animations: moves/roll]
         %Eyes: AnimatedSprite2D [animations: blink]
         Gun: Node2D (gun.tscn::GDScript_a)
          Barrel: Node2D
           Muzzle: Marker2D
           Flash é: Sprite2D
         Model (model.glb) …
        ## res://parts/gun.tscn::GDScript_a extends Node2D
        func shoot(sound := "bang") -> void
        ## Files named like words of the request
        res://parts/gun.tscn
    "###]]
    .assert_eq(&facts.script);
    let found = [
        "Gun/Barrel/Flash é",
        "%Eyes",
        "Gun/%Muzzle",
        "%Eyes/../Old",
        "./Gun/Barrel/Muzzle:position:x",
        "Model",
    ];
    let missing = ["Ghost", "%Muzzle", "%Old", "Gun/Muzzle", "eyes"];
    let unknown = ["..", "../Level", "/root/Score", "Model/Skeleton3D"];
    for (paths, expected) in [
        (&found[..], Some(true)),
        (&missing, Some(false)),
        (&unknown, None),
    ] {
        paths
            .iter()
            .for_each(|path| assert_eq!(facts.symbols.has_node(path), expected, "{path}"));
    }
    expect!["%Eyes | Eyes | Gun | Gun/Barrel | Gun/Barrel/Flash é | Gun/Barrel/Muzzle | Model | New | Old"]
        .assert_eq(&facts.symbols.node_paths().join(" | "));
}

#[test]
fn a_built_in_script_has_its_node() {
    let facts = game()
        .ask("res://parts/gun.tscn::GDScript_a", "extends Node2D\n#I", "")
        .unwrap();
    assert!(
        facts
            .script
            .contains("Gun: Node2D\n Barrel: Node2D\n  %Muzzle: Marker2D\n"),
        "{}",
        facts.script
    );
    assert_eq!(facts.symbols.has_node("%Muzzle"), Some(true));
}

#[test]
fn a_base_class_has_the_scenes_of_its_heirs_and_an_unused_script_has_none() {
    let fixture = game();
    fixture.write("hero.gd", "extends Actor");
    let has_gun = |source| {
        fixture
            .ask("res://actor.gd", source, "")
            .unwrap()
            .symbols
            .has_node("Gun")
    };
    assert_eq!(has_gun("class_name Actor\n#I"), Some(true));
    assert_eq!(has_gun("class_name Other\n#I"), None);
}

#[test]
fn an_open_scene_replaces_its_file() {
    let node = |name: &str| SceneNode {
        name: name.into(),
        class: Some("Node".into()),
        ..SceneNode::default()
    };
    let mut scene = Scene::new("res://hero.tscn".into());
    let root = scene.add(None, node("Level"));
    scene.add(
        Some(root),
        SceneNode {
            script: Some("res://hero.gd".to_owned().into()),
            ..node("Hero")
        },
    );
    scene.add(
        Some(root),
        SceneNode {
            is_unique: true,
            ..node("Door")
        },
    );
    let mut fixture = game();
    fixture.live.scenes.push(scene.into());
    let facts = fixture.facts("");
    expect![[r#"
        ## This script: res://hero.gd extends Node
        ## Scene res://hero.tscn, from this script's node down
        Hero: Node
        %Door: Node
        Its parents, nearest first: Level: Node
    "#]]
    .assert_eq(&facts.script);
    let has = |path| facts.symbols.has_node(path);
    assert_eq!(
        [has("../Door"), has("%Door"), has("Gun"), has("../..")],
        [Some(true), Some(true), Some(false), None]
    );
}

#[test]
fn a_huge_tree_keeps_the_node_that_the_prompt_names() {
    let fixture = game();
    let nodes: String = (0..3_000)
        .map(|n| format!("[node name=\"Rock{n}\" type=\"Node\" parent=\".\"]\n"))
        .collect();
    fixture.write(
        "hero.tscn",
        &format!("{HERO}{nodes}[node name=\"Lever\" type=\"Node\" parent=\"Rock2999\"]"),
    );
    let facts = fixture.facts("pull the Lever");
    assert!(
        facts.script.len() < BUDGET_BYTES
            && facts.script.contains(" Rock2999: Node\n  Lever: Node\n"),
        "{}",
        facts.script
    );
    assert_eq!(facts.symbols.has_node("Rock2999/Lever"), Some(true));
}

#[test]
fn scenes_that_hold_each_other_end() {
    let fixture = game();
    fixture.write(
        "parts/gun.tscn",
        &BASE
            .replace("uid://base", "uid://gun")
            .replace("parts/gun", "../base"),
    );
    assert_eq!(
        fixture.facts("").symbols.has_node("Gun/Gun/Gun/Eyes"),
        Some(true)
    );
    fixture.write(
        "base.tscn",
        HERO.replace("format=3", "uid=\"uid://base\"").as_str(),
    );
    assert_eq!(fixture.facts("").symbols.has_node("Eyes"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]
    #[test]
    fn damaged_scenes_still_give_facts(cuts in prop::collection::vec((0..900_usize, 0..40_usize, r#"[\[\]{}()"\\=é\n;/ ]{0,3}"#), 1..6)) {
        let fixture = game();
        for (path, text) in [("base.tscn", BASE), ("hero.tscn", HERO), ("project.godot", SETTINGS)] {
            let mut text = text.to_owned();
            for (start, length, insert) in &cuts {
                text.replace_range(text.floor_char_boundary(*start)..text.floor_char_boundary(start + length), insert);
            }
            fixture.write(path, &text);
        }
        let facts = fixture.facts("");
        prop_assert!(facts.script.starts_with("## This script"));
        for path in facts.symbols.node_paths().iter().filter(|path| !path.contains(['.', ':', '"', '\n'])) {
            prop_assert!(facts.symbols.has_node(path).is_some() || path.starts_with('/'), "{}", path);
        }
    }
}

#[test]
fn nodes_that_an_inheriting_scene_adds_are_known() {
    let heir = |base: &str, child: &str| {
        format!(
            "[ext_resource path=\"res://{base}.tscn\" id=\"1\"]\n[node name=\"Heir\" instance=ExtResource(\"1\")]\n\
             [node name=\"{child}\" type=\"Node\" parent=\".\"]\n"
        )
    };
    let base = "[ext_resource path=\"res://hero.gd\" id=\"1\"]\n[node name=\"Hero\" type=\"Node\"]\nscript = ExtResource(\"1\")\n";
    let (knight, paladin) = (heir("hero", "Shield"), heir("knight", "Halo"));
    let known = Fixture::new(&[
        ("hero.tscn", base),
        ("knight.tscn", &knight),
        ("paladin.tscn", &paladin),
    ])
    .facts("")
    .symbols;
    assert_eq!(
        ["Shield", "Halo", "Wings"].map(|path| known.has_node(path)),
        [Some(true), Some(true), Some(false)]
    );
}
