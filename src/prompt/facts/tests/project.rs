//! The facts that are about the whole project: its settings, its lists and its files.

use std::fs;

use expect_test::expect;

use super::{assert_chosen, assert_not_chosen, long_hero, printed};
use crate::project::BUILT_IN_ACTION;
use crate::project::fixture::{SCRIPT_FILES, TestProject};

#[test]
fn the_shared_facts_come_from_the_project_file() {
    let facts = TestProject::with_scripts().facts("");
    expect![[r#"
        Warnings that are errors here: untyped_declaration
        Warnings to avoid here: unsafe_cast
        Autoloads: Score
        Input actions, besides the built-in ui_*: jump, open map
        2D physics layers: 3 Enemies
    "#]]
    .assert_eq(&facts.project.to_string());
}

#[test]
fn the_editors_settings_win_over_the_project_file() {
    let mut game = TestProject::with_scripts();
    game.set("input/dash", "");
    game.set("input/ui_pause", "");
    game.set("input/ui_up", BUILT_IN_ACTION);
    game.editor.engine_version = "4.6.3".into();
    assert_eq!(
        game.facts("").project.to_string(),
        "Godot 4.6.3\nInput actions, besides the built-in ui_*: dash, ui_pause\n"
    );
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let windows = TestProject::new(&[]);
    for (path, text) in SCRIPT_FILES {
        windows.write(path, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    let facts = windows.facts_in(&long_hero(), "see @Weapon");
    let expected = TestProject::with_scripts().facts_in(&long_hero(), "see @Weapon");
    assert_eq!(printed(facts.sections()), printed(expected.sections()));
}

#[test]
fn a_change_on_disk_shows_in_the_next_request() {
    let game = TestProject::new(&[("a.gd", "class_name Bag\nvar first\n")]);
    assert_chosen(&game.facts("Bag"), "var first");
    game.write("new/b.gd", "class_name Box\nvar lid\n");
    fs::remove_file(game.file("a.gd")).unwrap();
    let facts = game.facts("Bag Box");
    assert_chosen(&facts, "var lid");
    assert_not_chosen(&facts, "Bag");
}

#[test]
fn groups_that_the_games_scripts_add_nodes_to_are_listed() {
    let mut game = TestProject::new(&[
        ("base.gd", "func _ready():\n\tadd_to_group(&\"units\")\n"),
        ("other.gd", "func a(): add_to_group('old')"),
        ("addons/x/a.gd", "func a(): add_to_group('private')"),
    ]);
    game.edit("res://other.gd", "func a(): add_to_group('selected')");
    let source = "func b(): add_to_group('mine') # add_to_group('comment')\n#I";
    assert_chosen(
        &game.facts_in(source, "x"),
        "nodes to\nmine selected units\n",
    );
}

fn game_with_assets() -> TestProject {
    TestProject::new(&[
        ("HeroJump2.wav", ""),
        ("HeroJump2.wav.import", ""),
        ("art/jump.png", ""),
        ("art/jump_pad.png", ""),
        ("Coin.tscn", ""),
        ("coin.gd", ""),
        ("addons/x/jump.svg", ""),
        (".hidden/jump.ogg", ""),
        ("walk.png", ""),
    ])
}

fn listed_files(game: &TestProject) -> String {
    let facts = game.facts("play the jump sound and drop coins");
    printed(&facts.chosen).lines().last().unwrap().to_owned()
}

#[test]
fn files_named_in_plain_words_come_with_their_paths() {
    assert_eq!(
        listed_files(&game_with_assets()),
        "res://HeroJump2.wav, res://Coin.tscn, res://art/jump.png"
    );
}

#[test]
fn a_deleted_asset_is_not_listed() {
    let game = game_with_assets();
    game.project.refresh();
    fs::remove_file(game.file("art/jump.png")).unwrap();
    assert_eq!(listed_files(&game), "res://HeroJump2.wav, res://Coin.tscn");
}
