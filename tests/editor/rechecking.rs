//! What is written is what was compiled, whatever has changed since the request began.

use crate::steps::*;

const WITH_SPEED: &str =
    "extends Node\n\nvar speed := 1\n\n\nfunc a() -> void:\n\tprint(0)\n\t$0\n";
const TWEEN: &str = "var tween := create_tween()";

/// `WITH_SPEED` after its member was renamed, with this in place of its caret.
fn renamed(with: &str) -> String {
    WITH_SPEED.replace("speed", "pace").replace("$0", with)
}

/// Lands the first of two answers that declare the same variable. Returns the second one's gate.
fn land_first_tween(rig: &Rig) -> Gate {
    rig.script(BODY);
    let first = rig.begin("#I fade /#", code(&format!("{TWEEN}\ntween.play()")));
    let second = rig.begin("\n#I grow /#", code(&format!("{TWEEN}\ntween.stop()")));
    assert_applied(&rig.release(&first), 1);
    second
}

#[test]
fn the_second_answer_to_declare_a_variable_is_repaired() {
    let rig = Rig::shared();
    let second = land_first_tween(&rig);
    rig.reply(code("tween.stop()"));
    assert_applied(&rig.release(&second), 2);
    assert_has(
        &rig.last_request().prompt(),
        &["already a variable named \"tween\""],
    );
    assert_eq!(
        rig.text(),
        body(&format!("{TWEEN}\n\ttween.play()\n\ttween.stop()"))
    );
}

#[test]
fn the_second_answer_to_declare_a_variable_is_held_if_the_repair_fails() {
    let rig = Rig::shared();
    let second = land_first_tween(&rig);
    rig.reply(json!({ "status": "decline" , "summary": "No." }));
    assert_status(&rig.release(&second), "held, as it does not compile");
    assert_eq!(
        rig.text(),
        body(&format!("{TWEEN}\n\ttween.play()\n\t#I grow /#"))
    );
}

on_both_transports!(a_rename_while_the_request_runs_has_the_answer_repaired);

fn a_rename_while_the_request_runs_has_the_answer_repaired(rig: &Rig) {
    rig.script(WITH_SPEED);
    let gate = rig.begin("#I x /#", code("print(speed)"));
    rig.type_over("speed", "pace");
    rig.reply(code("print(pace)"));
    assert_applied(&rig.release(&gate), 2);
    assert_has(
        &rig.last_request().prompt(),
        &["var pace", "\"speed\" not declared"],
    );
    assert_eq!(rig.text(), renamed("print(pace)"));
}

#[test]
fn a_rename_before_accept_holds_the_answer_again() {
    let rig = Rig::shared();
    rig.set("review_before_apply", true);
    rig.script(WITH_SPEED);
    assert_status(
        &rig.ask("#I x /#", code("print(speed)")),
        "ready for review",
    );
    rig.type_over("speed", "pace");
    let report = rig.accept();
    assert_status(&report, "held, as it does not compile");
    assert_has(&report, &["\"speed\" not declared"]);
    assert_eq!(rig.text(), renamed("#I x /#"));
}

#[test]
fn a_harmless_edit_before_accept_needs_no_second_accept() {
    let rig = Rig::shared();
    rig.set("review_before_apply", true);
    rig.script(WITH_SPEED);
    assert_status(&rig.ask("#I x /#", code("print(1)")), "ready for review");
    rig.type_over("speed", "pace");
    assert_applied(&rig.accept(), 1);
    assert_eq!(rig.text(), renamed("print(1)"));
}

#[test]
fn a_marker_that_is_moved_to_another_function_is_checked_there() {
    let rig = Rig::shared();
    let above = "func a():\n\tprint(0)\n";
    rig.script(&format!(
        "{above}\n\nfunc b(delta):\n\t$0\n\tprint(delta)\n"
    ));
    let gate = rig.begin("#I x /#", code("print(delta * 2)"));
    for _ in 0..3 {
        rig.press("alt+up");
    }
    rig.reply(code("print(2)"));
    assert_applied(&rig.release(&gate), 2);
    assert_has(&rig.last_request().prompt(), &["\"delta\" not declared"]);
    assert_eq!(
        rig.text(),
        format!("{above}\tprint(2)\n\n\nfunc b(delta):\n\tprint(delta)\n")
    );
}

#[test]
fn a_change_to_another_script_before_accept_holds_the_answer_again() {
    let rig = Rig::shared();
    rig.set("review_before_apply", true);
    let base = rig.script("extends Node\n\nvar speed := 1\n");
    let path = rig.script(&BODY.replace("Node", &format!("\"{base}\"")));
    assert_status(
        &rig.ask("#I x /#", code("print(speed)")),
        "ready for review",
    );
    rig.open_existing(&base);
    rig.type_over("speed", "pace");
    rig.press("ctrl+alt+s");
    rig.open_existing(&path);
    assert_status(&rig.accept(), "held, as it does not compile");
    assert_has(&rig.text(), &["#I x /#"]);
}

#[test]
fn an_edit_that_stops_the_compiler_holds_the_answer() {
    let rig = Rig::shared();
    rig.script(BODY);
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.type_over("Node", "Nowhere");
    assert_status(&rig.release(&gate), "held, as it cannot be checked");
    assert_has(&rig.drawn(), &["Cannot be checked"]);

    rig.type_over("Nowhere", "Node");
    rig.set_caret(5, 1);
    assert_applied(&rig.accept(), 1);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn a_rename_is_not_blamed_on_another_unsaved_script() {
    let rig = Rig::shared();
    rig.script("extends Node\n$0");
    rig.type_burst("var speed := 2");
    rig.script(WITH_SPEED);
    let gate = rig.begin("#I x /#", code("print(speed)"));
    rig.type_over("speed", "pace");
    rig.reply(code("print(pace)"));
    assert_applied(&rig.release(&gate), 2);
    assert_eq!(rig.text(), renamed("print(pace)"));
}
