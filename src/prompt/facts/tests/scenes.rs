//! The trees of the scenes that use the script.

use expect_test::expect;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{assert_chosen, printed};
use crate::project::fixture::{BASE_SCENE, HERO_SCENE, PROJECT_FILE, TestProject};
use crate::prompt::facts::budget::BASE_BYTES;

#[test]
fn the_tree_runs_through_inherited_and_instanced_scenes() {
    let facts = TestProject::with_scenes().facts("shoot the gun");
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
    .assert_eq(&printed(&facts.chosen));
}

#[test]
fn a_built_in_script_is_shown_its_node() {
    let game = TestProject::with_scenes();
    let facts = game.gather_for("res://parts/gun.tscn::GDScript_a", "extends Node2D\n#I", "");
    assert_chosen(
        &facts.unwrap(),
        "Gun: Node2D\n Barrel: Node2D\n  %Muzzle: Marker2D\n",
    );
}

#[test]
fn an_open_scene_is_shown_in_place_of_its_file() {
    let mut game = TestProject::with_scenes();
    game.open_level();
    expect![[r#"
        ## This script: res://hero.gd extends Node
        ## Scene res://hero.tscn, from this script's node down
        Hero: Node
        %Door: Node
        Its parents, nearest first: Level: Node
    "#]]
    .assert_eq(&printed(&game.facts("").chosen));
}

#[test]
fn animations_in_a_binary_file_are_marked_as_missing() {
    let game = TestProject::with_scenes();
    game.write("base.tscn", &BASE_SCENE.replace("moves.tres", "moves.res"));
    assert_chosen(&game.facts(""), " New: AnimationPlayer [animations: …]\n");
}

#[test]
fn a_huge_tree_keeps_the_node_that_the_prompt_names() {
    let game = TestProject::with_scenes();
    game.add_rocks();
    let facts = game.facts("pull the Lever");
    assert!(printed(&facts.chosen).len() < BASE_BYTES);
    assert_chosen(&facts, " Rock2999: Node\n  Lever: Node\n");
}

#[test]
fn the_tree_of_scenes_that_hold_each_other_ends() {
    let game = TestProject::with_scenes();
    game.instance_scenes_in_a_circle();
    assert_chosen(&game.facts(""), "## Scene res://hero.tscn");
    game.inherit_scenes_in_a_circle();
    assert_chosen(&game.facts(""), "## Scene res://hero.tscn");
}

/// Replaces about `length` bytes at `start` with `replacement`.
#[derive(Debug)]
struct Damage {
    start: usize,
    length: usize,
    replacement: String,
}

fn damage() -> impl Strategy<Value = Damage> {
    let parts = (0..900_usize, 0..40_usize, r#"[\[\]{}()"\\=é\n;/ ]{0,3}"#);
    parts.prop_map(|(start, length, replacement)| Damage {
        start,
        length,
        replacement,
    })
}

fn damaged(text: &str, damages: &[Damage]) -> String {
    let mut text = text.to_owned();
    for damage in damages {
        let start = text.floor_char_boundary(damage.start);
        let end = text.floor_char_boundary(damage.start + damage.length);
        text.replace_range(start..end, &damage.replacement);
    }
    text
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 64,
        ..ProptestConfig::default()
    })]
    #[test]
    fn damaged_scenes_still_give_facts(damages in prop::collection::vec(damage(), 1..6)) {
        let game = TestProject::with_scenes();
        game.write("base.tscn", &damaged(BASE_SCENE, &damages));
        game.write("hero.tscn", &damaged(HERO_SCENE, &damages));
        game.write("project.godot", &damaged(PROJECT_FILE, &damages));
        let facts = game.facts("");
        prop_assert!(printed(&facts.chosen).starts_with("## This script"));
        for path in facts.symbols.node_paths() {
            // Godot allows none of these in a node's name.
            if !path.contains(['.', ':', '"', '\n']) && !path.starts_with('/') {
                prop_assert!(facts.symbols.has_node(&path).is_some(), "{}", path);
            }
        }
    }
}
