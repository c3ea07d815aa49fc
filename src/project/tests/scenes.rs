//! Which node paths lead somewhere from the nodes that use a script.

use crate::project::Symbols;
use crate::project::fixture::TestProject;

#[track_caller]
fn assert_has_nodes(symbols: &Symbols, paths: &[&str], expected: Option<bool>) {
    for path in paths {
        assert_eq!(symbols.has_node(path), expected, "{path}");
    }
}

#[test]
fn paths_run_through_inherited_and_instanced_scenes() {
    let paths = [
        "Gun/Barrel/Flash é",
        "%Eyes",
        "Gun/%Muzzle",
        "%Eyes/../Old",
        "./Gun/Barrel/Muzzle:position:x",
        "Model",
    ];
    assert_has_nodes(&TestProject::with_scenes().symbols(), &paths, Some(true));
}

#[test]
fn a_path_that_get_node_would_not_find_is_missing() {
    let paths = ["Ghost", "%Muzzle", "%Old", "Gun/Muzzle", "eyes"];
    assert_has_nodes(&TestProject::with_scenes().symbols(), &paths, Some(false));
}

#[test]
fn a_path_out_of_the_scene_or_into_a_model_is_unknown() {
    let paths = ["..", "../Level", "/root/Score", "Model/Skeleton3D"];
    assert_has_nodes(&TestProject::with_scenes().symbols(), &paths, None);
}

#[test]
fn the_listed_paths_are_the_unique_names_and_all_nodes_below() {
    assert_eq!(
        TestProject::with_scenes().symbols().node_paths(),
        [
            "%Eyes",
            "Eyes",
            "Gun",
            "Gun/Barrel",
            "Gun/Barrel/Flash é",
            "Gun/Barrel/Muzzle",
            "Model",
            "New",
            "Old",
        ]
    );
}

#[test]
fn a_built_in_script_has_its_node() {
    let game = TestProject::with_scenes();
    let symbols = game.symbols_from("res://parts/gun.tscn::GDScript_a", "extends Node2D");
    assert_eq!(symbols.has_node("%Muzzle"), Some(true));
}

#[test]
fn a_base_class_has_the_scenes_of_the_scripts_that_extend_it() {
    let game = TestProject::with_scenes();
    game.write("hero.gd", "extends Actor");
    let symbols = game.symbols_from("res://actor.gd", "class_name Actor");
    assert_eq!(symbols.has_node("Gun"), Some(true));
}

#[test]
fn nothing_is_known_of_the_nodes_of_an_unused_script() {
    let game = TestProject::with_scenes();
    game.write("hero.gd", "extends Actor");
    let symbols = game.symbols_from("res://actor.gd", "class_name Other");
    assert_eq!(symbols.has_node("Gun"), None);
}

#[test]
fn an_open_scene_replaces_its_file() {
    let mut game = TestProject::with_scenes();
    game.open_level();
    let symbols = game.symbols();
    assert_has_nodes(&symbols, &["../Door", "%Door"], Some(true));
    assert_eq!(symbols.has_node("Gun"), Some(false));
    assert_eq!(symbols.has_node("../.."), None);
}

#[test]
fn the_last_node_of_a_huge_scene_is_found() {
    let game = TestProject::with_scenes();
    game.add_rocks();
    assert_eq!(game.symbols().has_node("Rock2999/Lever"), Some(true));
}

/// A scene that inherits `base` and adds one child.
fn inheriting_scene(base: &str, child: &str) -> String {
    format!(
        "[ext_resource path=\"res://{base}\" id=\"1\"]\n\
         [node name=\"Heir\" instance=ExtResource(\"1\")]\n\
         [node name=\"{child}\" type=\"Node\" parent=\".\"]\n"
    )
}

#[test]
fn nodes_that_an_inheriting_scene_adds_are_known() {
    let hero = "[ext_resource path=\"res://hero.gd\" id=\"1\"]\n\
                [node name=\"Hero\" type=\"Node\"]\n\
                script = ExtResource(\"1\")\n";
    let game = TestProject::new(&[
        ("hero.tscn", hero),
        ("knight.tscn", &inheriting_scene("hero.tscn", "Shield")),
        ("paladin.tscn", &inheriting_scene("knight.tscn", "Halo")),
    ]);
    let symbols = game.symbols();
    assert_has_nodes(&symbols, &["Shield", "Halo"], Some(true));
    assert_eq!(symbols.has_node("Wings"), Some(false));
}

#[test]
fn scenes_that_instance_each_other_are_followed_as_far_as_a_path_goes() {
    let game = TestProject::with_scenes();
    game.instance_scenes_in_a_circle();
    assert_eq!(game.symbols().has_node("Gun/Gun/Gun/Eyes"), Some(true));
}

#[test]
fn a_scene_that_inherits_itself_has_unknown_nodes() {
    let game = TestProject::with_scenes();
    game.inherit_scenes_in_a_circle();
    assert_eq!(game.symbols().has_node("Eyes"), None);
}
