//! Which lines of the script are shown as they are.

use std::ops::Range;

use super::long_hero;
use crate::gdscript::Script;
use crate::project::fixture::TestProject;
use crate::prompt::facts::window::MAX_SIDE_BYTES;
use crate::prompt::{Query, gather};

fn window_of(source: &str) -> Range<usize> {
    TestProject::new(&[]).facts_in(source, "").window
}

fn statements(count: usize) -> String {
    "\tpass\n".repeat(count)
}

/// The window in a long script, whose function at line 50 has this text around the marker.
fn window_in_function(before: &str, after: &str) -> Range<usize> {
    let above = "var b\n".repeat(50);
    let below = "var c\n".repeat(999);
    window_of(&format!("{above}func a():\n{before}\t#I\n{after}{below}"))
}

/// The window of a marker below this many variables, and above a function of 41 lines.
fn window_above_function(variables: usize) -> Range<usize> {
    let above = "var b\n".repeat(variables);
    let body = statements(40);
    window_of(&format!("{above}#I\nfunc a():\n{body}func b():\n\tpass"))
}

#[test]
fn a_short_function_gets_a_margin() {
    assert_eq!(window_in_function("", ""), 43..60);
}

#[test]
fn the_margin_ends_with_the_script() {
    assert_eq!(window_of(&long_hero()), 15..25);
}

#[test]
fn a_long_function_is_shown_whole() {
    let half = statements(100);
    assert_eq!(window_in_function(&half, &half), 50..252);
}

#[test]
fn a_huge_function_is_cut_on_both_sides() {
    let half = statements(1_000);
    assert_eq!(window_in_function(&half, &half), 751..1_352);
}

#[test]
fn a_line_of_embedded_data_stays_out() {
    let before = format!("\tvar data = '{}'\n\tpass\n", "x".repeat(MAX_SIDE_BYTES));
    assert_eq!(window_in_function(&before, ""), 52..62);
}

#[test]
fn a_short_script_is_shown_whole() {
    assert_eq!(window_above_function(100), 0..144);
}

#[test]
fn the_function_below_a_marker_is_shown_whole() {
    assert_eq!(window_above_function(1_000), 992..1_042);
}

#[test]
fn a_question_is_shown_a_longer_script_whole() {
    let game = TestProject::new(&[]);
    let source = "var b\n".repeat(1_000);
    let script = Script::new(&source);
    let query = Query {
        path: "res://a.gd",
        script: &script,
        target: 0..1,
        prompt: "",
        live: &game.editor,
        is_question: true,
    };
    let facts = gather(&game.project, &query).unwrap();
    assert_eq!(facts.window, 0..script.lines.len());
}
