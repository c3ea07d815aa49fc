//! Each kind of marker is replaced by its answer, in one undo step.

use crate::steps::*;

on_both_transports!(a_request_is_reported_once_and_leaves_nothing_running);

fn a_request_is_reported_once_and_leaves_nothing_running(rig: &Rig) {
    rig.script(BODY);
    let report = rig.ask("#I x /#", code("print(1)"));
    assert_applied(&report, 1);
    assert_has(&report, &["Done.", "low effort, Fast tier", "cached input"]);
    assert_has(&report, &["reasoning tokens", "total tokens/s"]);
    assert_eq!(rig.text(), body("print(1)"));
    rig.assert_no_request_is_running();
    assert_eq!(rig.reports().len(), 1);
}

/// Types `keys` into `text`, and checks the result, and that one undo and one redo cover it.
#[track_caller]
fn check(text: &str, keys: &str, answer: &str, expected: &str) {
    let rig = Rig::shared();
    rig.script(text);
    let gate = rig.begin(keys, code(answer));
    let marked = rig.text();
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(rig.text(), expected);
    rig.press("ctrl+z");
    assert_eq!(rig.text(), marked);
    rig.press("ctrl+shift+z");
    assert_eq!(rig.text(), expected);
}

#[test]
fn a_fenced_answer_with_spaces_is_inserted_with_tabs() {
    let answer = "```gdscript\r\nif true:\r\n    print(1)\r\n```";
    check(BODY, "#I x /#", answer, &body("if true:\n\t\tprint(1)"));
}

#[test]
fn a_block_on_the_first_line_is_replaced() {
    let text = "#F type it\nvar a = 1\n$0\nvar b = 2\n";
    check(text, "/#", "var a := 1", "var a := 1\nvar b = 2\n");
}

#[test]
fn a_block_on_the_last_line_is_replaced() {
    let text = "var b = 2\n#F\nvar a = 1\n$0";
    check(text, "/#", "var a := 1", "var b = 2\nvar a := 1\n");
}

#[test]
fn a_marker_on_one_line_fixes_the_function_below() {
    check(
        "$0\nfunc a():\n\tpass\n\n\nfunc b():\n\tpass\n",
        "#F /#",
        "func a() -> void:\n  pass",
        "func a() -> void:\n\tpass\n\n\nfunc b():\n\tpass\n",
    );
}

#[test]
fn a_script_from_windows_keeps_its_spaces() {
    check(
        "\u{feff}func a():\r\n    pass\r\n    $0\r\n",
        "#I x /#",
        "if true:\n\tpass",
        "func a():\n    pass\n    if true:\n        pass\n",
    );
}

#[test]
fn declarations_are_undone_with_their_answer() {
    let rig = Rig::shared();
    rig.script(BODY);
    let members = ["signal hit", "var hits := 0"];
    let gate = rig.begin("#I count /#", declaring("hits += 1", &members));
    rig.ask("\n#I tell /#", declaring("hit.emit()", &members));
    let between = rig.text();
    assert_applied(&rig.release(&gate), 1);
    let both = body("hits += 1\n\thit.emit()");
    assert_eq!(
        rig.text(),
        both.replace("Node\n", "Node\n\nsignal hit\n\nvar hits := 0\n")
    );
    rig.press("ctrl+z");
    assert_eq!(rig.text(), between);
    rig.press("ctrl+z");
    assert_eq!(rig.text(), body("#I count /#\n\t#I tell /#"));
}
