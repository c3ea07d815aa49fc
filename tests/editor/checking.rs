//! Answers are compiled first, repaired if need be, and held back if that fails.

use std::time::Duration;

use crate::panel_steps::panel_text;
use crate::steps::*;

on_both_transports!(an_error_is_repaired_with_a_hint);

fn an_error_is_repaired_with_a_hint(rig: &Rig) {
    rig.script(BODY);
    rig.reply(code("add_chlid(self)"));
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.wait_for_drawn("repairing");
    assert_applied(&rig.release(&gate), 2);
    assert_has(&rig.last_request().prompt(), &["add_chlid", "add_child("]);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn an_answer_that_two_repairs_do_not_mend_waits_for_accept() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.reply(code("missing_1()"));
    rig.reply(code("missing_2()"));
    let report = rig.ask("#I x /#", code("missing_3()"));
    assert_status(&report, "held, as it does not compile");
    assert_has(&report, &["missing_3", "3 attempts"]);
    assert_has(&rig.drawn(), &["Ctrl+Alt+Enter applies it anyway"]);
    assert_has(
        &panel_text(&rig),
        &["\"missing_3()\" not found", "\tmissing_3()"],
    );
    assert_eq!(rig.text(), body("#I x /#"));

    assert_status(&rig.accept(), "applied");
    assert_eq!(rig.text(), body("missing_3()"));
    rig.press("ctrl+z");
    assert_eq!(rig.text(), body("#I x /#"));
}

#[test]
fn an_unknown_input_action_lands_with_a_warning_after_one_repair() {
    let rig = Rig::shared();
    rig.script(BODY);
    let unknown = code("print(Input.is_action_pressed(\"dash\"))");
    rig.reply(unknown.clone());
    let report = rig.ask("#I x /#", unknown);
    assert_applied(&report, 2);
    assert_has(&report, &["dash"]);
    assert_has(&rig.drawn(), &["dash"]);
}

#[test]
fn an_ambiguous_edit_is_repaired() {
    let rig = Rig::shared();
    rig.script("#F\nvar a := 1\nvar b := 1\n$0");
    rig.reply(edit(":= 1", ":= 2"));
    assert_applied(&rig.ask("/#", edit("b := 1", "b := 2")), 2);
    assert_has(&rig.last_request().prompt(), &["more than once"]);
    assert_eq!(rig.text(), "var a := 1\nvar b := 2\n");
}

#[test]
fn a_declaration_that_clashes_with_a_member_is_repaired() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.reply(declaring("pass", &["func a() -> void:\n\tprint(1)"]));
    assert_applied(&rig.ask("#I x /#", code("print(1)")), 2);
    assert_has(&rig.last_request().prompt(), &["already has `a`"]);
}

#[test]
fn the_model_is_told_of_the_errors_in_the_block() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.type_text("print(nope)");
    rig.fix(code("func a() -> void:\n\tprint(0)\n\tprint(\"nope\")"));
    assert_has(
        &rig.requests()[0].prompt(),
        &["Error at `print(nope)`", "not declared"],
    );
}

#[test]
fn a_new_parameter_of_init_is_checked_against_calls_of_new() {
    let rig = Rig::shared();
    let text = "class_name Bullet\nextends Node\n\n\nfunc _init() -> void:\n\tprint(0)\n\n\n\
                static func make() -> Node:\n\treturn Bullet.new()\n";
    rig.script(text);
    rig.set_caret(4, 0);
    rig.reply(edit("_init()", "_init(speed: int)"));
    assert_applied(&rig.fix(edit("_init()", "_init(speed := 1)")), 2);
    assert_has(
        &rig.last_request().prompt(),
        &["Too few arguments", "Bullet.new()"],
    );
    assert_eq!(rig.text(), text.replace("_init()", "_init(speed := 1)"));
}

#[test]
fn a_member_after_a_semicolon_is_checked_against_its_users() {
    let rig = Rig::shared();
    let text = "extends Node\n\nvar a := 1; var b := 2\n\n\nfunc show() -> void:\n\tprint(b)\n";
    rig.script(text);
    rig.set_caret(2, 0);
    rig.reply(edit("var b", "var c"));
    assert_applied(&rig.fix(edit("2", "3")), 2);
    assert_has(&rig.last_request().prompt(), &["\"b\" not declared"]);
    assert_eq!(rig.text(), text.replace('2', "3"));
}

#[test]
fn a_busy_editor_delays_the_check_and_does_not_skip_it() {
    let rig = Rig::shared();
    rig.script(BODY);
    let gate = rig.begin("#I x /#", code("missing()"));
    rig.reply(code("print(1)"));
    rig.stall(Duration::from_secs(7));
    assert_applied(&rig.release(&gate), 2);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn the_check_can_be_switched_off() {
    let rig = Rig::shared();
    rig.set("check_before_apply", false);
    rig.script(BODY);
    rig.ask("#I x /#", code("missing()"));
    assert_eq!(rig.text(), body("missing()"));
    rig.press("ctrl+z");
}

#[test]
fn a_second_editor_applies_unchecked_and_says_so() {
    let first = Rig::shared();
    let port_setting = "network/language_server/remote_port";
    let rig = Rig::start(Editor::builder().setting(port_setting, first.lsp_port()));
    rig.script(BODY);
    let report = rig.ask("#I x /#", code("print(1)"));
    assert_status(&report, "applied");
    assert_has(&report, &["Not checked", "another project"]);
    assert_has(&rig.drawn(), &["Not checked"]);
    rig.finish();
}

#[test]
fn a_port_from_the_command_line_is_used() {
    let rig = Rig::start(Editor::builder().lsp_port_as_argument());
    rig.script(BODY);
    rig.reply(code("missing()"));
    assert_applied(&rig.ask("#I x /#", code("print(1)")), 2);
    assert_eq!(rig.text(), body("print(1)"));
    rig.finish();
}
