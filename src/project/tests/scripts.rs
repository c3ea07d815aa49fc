//! What scripts declare and inherit, and what the settings define.

use crate::project::fixture::{SCORE_SCRIPT, TestProject};
use crate::project::{BUILT_IN_ACTION, Symbols};

const HERO: &str = "extends Actor\nvar health := 3\nfunc hit() -> void:\n\tpass";

fn hero_symbols() -> Symbols {
    TestProject::with_scripts().symbols_from("res://hero.gd", HERO)
}

fn member_names(symbols: &Symbols, class: &str) -> Vec<String> {
    let members = symbols.members_of(class).into_iter();
    members.map(|member| member.name).collect()
}

#[test]
fn members_are_inherited_through_class_names_and_paths() {
    assert_eq!(
        member_names(&hero_symbols(), "self"),
        ["health", "hit", "weapon", "_die", "GRAVITY"]
    );
}

#[test]
fn the_engine_base_is_at_the_end_of_the_chain() {
    let base = hero_symbols().engine_base_of("Actor");
    assert_eq!(base.as_deref(), Some("CharacterBody2D"));
}

#[test]
fn an_autoload_is_found_by_its_uid() {
    assert_eq!(
        member_names(&hero_symbols(), "Score"),
        ["changed", "_secret", "add"]
    );
}

#[test]
fn members_and_enum_values_of_any_script_are_declared() {
    let symbols = hero_symbols();
    assert!(symbols.declares("fire"));
    assert!(symbols.declares("AXE"));
}

#[test]
fn the_requests_buffer_replaces_its_file() {
    assert!(!hero_symbols().declares("only_on_disk"));
}

#[test]
fn an_unsaved_script_replaces_its_file() {
    let mut game = TestProject::with_scripts();
    let sword = "class_name Sword\nfunc swing() -> void: pass";
    game.edit("res://weapon.gd", sword);
    let symbols = game.symbols();
    assert!(symbols.members_of("Weapon").is_empty());
    assert_eq!(member_names(&symbols, "Sword"), ["swing"]);
    assert!(symbols.is_unsaved("swing"));
}

#[test]
fn only_a_changed_declaration_is_unsaved() {
    let mut game = TestProject::with_scripts();
    let text = SCORE_SCRIPT.replace("total: int", "") + "# typing";
    game.edit("res://score.gd", &text);
    let symbols = game.symbols();
    assert!(symbols.is_unsaved("changed"));
    assert!(!symbols.is_unsaved("add"));
}

#[test]
fn the_project_file_lists_actions_but_not_the_built_in_ones() {
    let symbols = hero_symbols();
    assert!(symbols.has_action("open map"));
    assert!(symbols.has_action("ui_accept"));
    assert!(!symbols.has_action("jum"));
}

#[test]
fn the_editor_lists_the_built_in_actions() {
    let mut game = TestProject::with_scripts();
    game.set("input/ui_up", BUILT_IN_ACTION);
    let symbols = game.symbols();
    assert!(symbols.has_action("ui_up"));
    assert!(!symbols.has_action("ui_upp"));
}
