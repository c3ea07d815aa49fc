//! What the user may do outside the block while a request runs.

use std::fs;

use crate::steps::*;

#[test]
fn the_block_is_followed_past_its_twin_and_typing_goes_on() {
    let rig = Rig::shared();
    let twin = "\tprint(1)\n\tprint(2)\n";
    rig.script(&format!(
        "# gone\nfunc a():\n{twin}func b():\n\t#F\n{twin}\t$0\n"
    ));
    let gate = rig.begin("/#", code("print(3)"));
    rig.type_text("\nprint(4");
    rig.run(
        "
        edit.remove_line_at(0)
        edit.insert_line_at(0, 'extends Node')
        edit.insert_line_at(1, '')",
    );
    assert_applied(&rig.release(&gate), 1);
    rig.type_text("5");
    let expected = format!("extends Node\n\nfunc a():\n{twin}func b():\n\tprint(3)\n\tprint(45)\n");
    assert_eq!(rig.text(), expected);
}

#[test]
fn the_answer_follows_a_marker_that_is_moved() {
    let rig = Rig::shared();
    rig.script(BODY);
    let gate = rig.begin("#I moved /#", code("print(1)"));
    rig.press("alt+up");
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(
        rig.text(),
        "extends Node\n\n\nfunc a() -> void:\n\tprint(1)\n\tprint(0)\n"
    );
}

#[test]
fn a_save_that_converts_the_indentation_is_no_conflict() {
    let rig = Rig::shared();
    let path = rig.script("func a():\n    #F\n    if true:\n        pass\n    $0\n");
    let gate = rig.begin("#/#", code("if false:\n  pass"));
    rig.run("edit.indent_use_spaces = false");
    rig.press("ctrl+alt+s");
    let saved = fs::read_to_string(rig.file(&path)).unwrap();
    assert_eq!(saved, "func a():\n\t#F\n\tif true:\n\t\tpass\n\t#/#\n");
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(rig.text(), "func a():\n\tif false:\n\t\tpass\n");
}

/// Runs `leave` during a request, and checks that the answer lands and the focus stays.
#[track_caller]
fn check_lands_out_of_sight(leave: &str) {
    let rig = Rig::shared();
    let other = rig.script("extends Node\n");
    let path = rig.script(BODY);
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.run_with(leave, other);
    let read_focus = "await d.frames(5)\nreturn str(d.get_viewport().gui_get_focus_owner())";
    let focus = rig.run(read_focus);
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(rig.text_of(&path), body("print(1)"));
    assert_eq!(rig.run(read_focus), focus);
}

#[test]
fn an_answer_lands_behind_another_script() {
    check_lands_out_of_sight("await d.open(args)");
}

#[test]
fn an_answer_lands_behind_a_help_page() {
    check_lands_out_of_sight("EditorInterface.get_script_editor().goto_help('class_name:Node')");
}

#[test]
fn an_answer_lands_behind_the_2d_view() {
    check_lands_out_of_sight("EditorInterface.set_main_screen_editor('2D')");
}

on_both_transports!(four_requests_run_at_once_and_a_fifth_waits);

fn four_requests_run_at_once_and_a_fifth_waits(rig: &Rig) {
    let first = rig.script(BODY);
    let mut gates = vec![rig.begin("#I a /#", code("print(1)"))];
    gates.push(rig.begin("\n#I b /#", code("print(2)")));
    rig.script(BODY);
    gates.push(rig.begin("#I c /#", code("print(3)")));
    gates.push(rig.begin("\n#I d /#", code("print(4)")));
    rig.reply(code("print(5)"));
    rig.type_text("\n#I e /#");
    rig.wait_for_drawn("waiting");
    // Running a marker that is waiting already must not add a request.
    rig.press("alt+enter");
    assert_eq!(rig.requests().len(), 4);
    for gate in gates.iter().rev() {
        gate.release();
    }
    rig.wait_until(|_| rig.reports().len() == 5);
    assert_eq!(rig.text_of(&first), body("print(1)\n\tprint(2)"));
    assert_eq!(rig.text(), body("print(3)\n\tprint(4)\n\tprint(5)"));
    assert_eq!(rig.requests().len(), 5);
}
