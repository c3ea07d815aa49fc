//! Which scripts are described, and which of their members.

use expect_test::expect;

use super::{assert_chosen, assert_not_chosen, long_hero, padding, printed};
use crate::project::fixture::TestProject;
use crate::prompt::facts::budget::BASE_BYTES;

#[test]
fn facts_cover_the_script_its_ancestors_and_what_it_refers_to() {
    let game = TestProject::with_scripts();
    let facts = game.facts_in(&long_hero(), "fire the weapon and add to Score");
    expect![[r###"
        ## This script: res://hero.gd extends Actor
        var health := 3
        func hit() -> void
        ## Inherited: class Actor, res://actors/actor.gd extends "../body.gd"
        var weapon: Weapon
        func _die() -> void
        ## Inherited: res://body.gd extends CharacterBody2D
        const GRAVITY := 9.8
        ## autoload Score, res://score.gd extends Node
        signal changed(total: int)
        func add(points: int) -> void
        ## class Weapon, res://weapon.gd extends Resource
        enum Kind { BOW, AXE }
        func fire(at: Vector2) -> bool
        ## Global classes
        Actor Weapon
    "###]]
    .assert_eq(&printed(&facts.chosen));
}

#[test]
fn an_unsaved_script_is_described_in_place_of_its_file() {
    let mut game = TestProject::with_scripts();
    let sword = "class_name Sword\nfunc swing() -> void: pass";
    game.edit("res://weapon.gd", sword);
    let facts = game.facts("Sword");
    assert_chosen(&facts, "func swing() -> void");
    assert_not_chosen(&facts, "fire");
}

#[test]
fn a_class_named_in_plain_words_comes_with_its_path_and_without_callbacks() {
    let bag = "class_name ItemBag\n\
               @export var size: int = 3\n\
               func _ready(): super._ready()\n\
               static func restore(slot: int): pass";
    let facts = TestProject::new(&[("bag.gd", bag)]).facts("put the key in the item bag");
    assert_chosen(
        &facts,
        "## class ItemBag, res://bag.gd\nvar size: int\nstatic func restore(slot: int)\n##",
    );
}

#[test]
fn a_variable_that_is_named_like_a_callback_is_described() {
    let game = TestProject::new(&[("pad.gd", "class_name Pad\nvar _input: Vector2")]);
    assert_chosen(&game.facts("read Pad._input"), "var _input: Vector2");
}

#[test]
fn a_name_that_starts_with_a_keyword_is_an_ordinary_member() {
    let menu = "class_name Menu\n\
                @export_enum(\"a class b\") var enum_index: int = 0\n\
                var func_name: String";
    assert_chosen(
        &TestProject::new(&[("menu.gd", menu)]).facts("Menu"),
        "res://menu.gd\nvar enum_index: int\nvar func_name: String\n## Global classes",
    );
}

#[test]
fn a_setter_is_told() {
    let base = "var health := 1:\n\tset(value):\n\t\thealth = value\n";
    let game = TestProject::new(&[("base.gd", base)]);
    let facts = game.facts_in("extends \"base.gd\"\n#I", "x");
    assert_chosen(&facts, "var health := 1: set…\n");
}

#[test]
fn an_inner_class_says_what_it_is_inside() {
    let outer = "class_name Outer\nclass Middle extends Node:\n\tclass Inner:\n\t\tvar depth";
    let game = TestProject::new(&[("what extends it.gd", outer)]);
    assert_chosen(
        &game.facts("Outer.Middle.Inner.depth"),
        "### class Inner, inside class Middle, inside class Outer, res://what extends it.gd\n\
         var depth\n",
    );
}

#[test]
fn a_path_counts_in_code_and_not_in_a_comment() {
    let game = TestProject::new(&[("a/gun.gd", "var ammo")]);
    let in_code = game.facts_in("var a = f(\"it's\", \"a/gun.gd\")\n#I", "");
    assert_chosen(&in_code, "## res://a/gun.gd\n");
    let in_comment = game.facts_in("# load(\"a/gun.gd\")\n#I", "");
    assert_not_chosen(&in_comment, "res://a/gun.gd");
}

#[test]
fn a_class_in_a_string_is_not_a_members_type() {
    let game = TestProject::new(&[("a/shop.gd", "class_name Shop\nvar stock")]);
    // Only a likely script's heading has its path.
    let likely = "class Shop, res://a/shop.gd";
    let typed = format!("var my_place: Shop\n{}#I", padding());
    assert_chosen(&game.facts_in(&typed, "set my_place"), likely);
    let titled = format!("var my_title := \"The Shop\"\n{}#I", padding());
    assert_not_chosen(&game.facts_in(&titled, "set my_title"), likely);
}

#[test]
fn scripts_that_extend_each_other_are_each_described_once() {
    let game = TestProject::new(&[
        ("a.gd", "class_name A extends B\nvar a"),
        ("b.gd", "class_name B extends A\nvar b"),
    ]);
    let text = printed(&game.facts_in("extends A\n#I", "").chosen);
    assert_eq!(text.matches("var a").count(), 1);
    assert_eq!(text.matches("var b").count(), 1);
}

fn functions(prefix: &str, count: usize) -> String {
    (0..count)
        .map(|number| format!("func {prefix}_{number}(a: int) -> int:\n\treturn a\n"))
        .collect()
}

/// A project with 500 input actions, and 100 classes of 200 functions.
fn huge_game() -> TestProject {
    let actions: String = (0..500).map(|n| format!("action_{n}={{}}\n")).collect();
    let game = TestProject::new(&[("project.godot", &format!("[input]\n{actions}"))]);
    for class in 0..100 {
        let members = functions(&format!("m{class}"), 200);
        let text = format!("class_name Class{class}\n{members}");
        game.write(&format!("{class}.gd"), &text);
    }
    game
}

#[test]
fn a_huge_project_stays_within_the_budget_and_keeps_what_the_prompt_names() {
    let game = huge_game();
    let shared = game.facts("something else").project;
    for (count, budget) in [(100, BASE_BYTES), (50_000, 2 * BASE_BYTES)] {
        let source = format!("{}#I", functions("own", count));
        let facts = game.facts_in(&source, "call Class97.m97_150 on action_321 and own_777");
        assert!(printed(facts.sections()).len() <= budget);
        assert_chosen(&facts, "func m97_150(a: int) -> int");
        assert_chosen(&facts, "action_321");
        let has_own = printed(&facts.chosen).contains("func own_777(a: int) -> int");
        assert_eq!(has_own, count > 777);
        assert_eq!(facts.project, shared);
    }
}
