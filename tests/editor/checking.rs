//! Answers are compiled first, repaired if need be, and held back if that fails.

use crate::*;

on_both_transports!(errors_are_repaired_or_held_back);

fn errors_are_repaired_or_held_back(rig: Rig) {
    rig.script(BODY);
    rig.reply(code("add_chlid(self)"));
    let gate = Gate::default();
    rig.reply_after("", Response::new().gate(&gate), code("print(1)"));
    rig.type_text("#I x /#");
    rig.wait_for_drawn("repairing");
    assert_has(
        &rig.report_of(|| gate.release()),
        &["applied", "2 attempts"],
    );
    assert_has(&rig.last_request().prompt(), &["add_chlid", "add_child("]);
    assert_eq!(rig.text(), body("print(1)"));

    rig.script(BODY);
    (1..3).for_each(|index| rig.reply(code(&format!("missing_{index}()"))));
    assert_has(
        &rig.ask("#I x /#", code("missing_3()")),
        &["does not compile", "missing_3", "3 attempts"],
    );
    assert_has(&rig.drawn(), &["Ctrl+Alt+Enter applies it anyway"]);
    assert_has(
        &crate::flow::panel_text(&rig),
        &["\"missing_3()\" not found", "\tmissing_3()"],
    );
    assert_eq!(rig.text(), body("#I x /#"));
    rig.press("ctrl+alt+enter");
    assert_eq!(rig.text(), body("missing_3()"));
    rig.press("ctrl+z");
    assert_eq!(rig.text(), body("#I x /#"));

    rig.script(BODY);
    let unknown = code("print(Input.is_action_pressed(\"dash\"))");
    rig.reply(unknown.clone());
    assert_has(
        &rig.ask("#I x /#", unknown),
        &["applied", "dash", "2 attempts"],
    );
    assert_has(&rig.drawn(), &["dash"]);

    rig.script("#F\nvar a := 1\nvar b := 1\n$0");
    rig.reply(json!({ "edits": [{ "find": ":= 1", "replace": ":= 2" }] }));
    rig.ask(
        "/#",
        json!({ "edits": [{ "find": "b := 1", "replace": "b := 2" }] }),
    );
    assert_has(&rig.last_request().prompt(), &["more than once"]);
    assert_eq!(rig.text(), "var a := 1\nvar b := 2\n");
    rig.finish();
}

#[test]
fn declarations_and_unchecked_answers() {
    let rig = Rig::start(Editor::builder());
    rig.script(BODY);
    let declaring =
        |code: &str| json!({ "code": code, "declarations": ["signal hit", "var hits := 0"] });
    let gate = rig.hold("#I count /#", declaring("hits += 1"));
    rig.ask("\n#I tell /#", declaring("hit.emit()"));
    let between = rig.text();
    rig.report_of(|| gate.release());
    assert_eq!(
        rig.text(),
        body("hits += 1\n\thit.emit()").replace("Node\n", "Node\n\nsignal hit\n\nvar hits := 0\n")
    );
    rig.press("ctrl+z");
    assert_eq!(rig.text(), between);
    rig.press("ctrl+z");
    assert_eq!(rig.text(), body("#I count /#\n\t#I tell /#"));

    rig.script(BODY);
    rig.reply(json!({ "code": "pass", "declarations": ["func a() -> void:\n\tprint(1)"] }));
    rig.ask("#I x /#", code("print(1)"));
    assert_has(&rig.last_request().prompt(), &["already has `a`"]);

    rig.script("func a():\n\tpass\n\t$0\n\tprint(\"mine\")\n");
    let gate = rig.hold("#I x /#", code("pass"));
    rig.press("delete");
    rig.report_of(|| gate.release());
    assert_has(
        &crate::flow::panel_text(&rig),
        &["\t#I x /#\tprint(\"mine\")"],
    );

    rig.script(BODY);
    rig.type_text("print(nope)");
    rig.reply(code("func a() -> void:\n\tpass"));
    rig.report_of(|| rig.press("alt+enter"));
    assert_has(
        &rig.last_request().prompt(),
        &["Error at `print(nope)`", "not declared"],
    );

    rig.set("check_before_apply", false);
    rig.script(BODY);
    rig.ask("#I x /#", code("missing()"));
    assert_eq!(rig.text(), body("missing()"));
    rig.press("ctrl+z");
    rig.finish();
}

#[test]
fn a_second_editor_applies_unchecked_and_says_so() {
    let first = Editor::builder().without_addon().start();
    let rig = Rig::start(
        Editor::builder().setting("network/language_server/remote_port", first.lsp_port()),
    );
    rig.script(BODY);
    assert_has(
        &rig.ask("#I x /#", code("print(1)")),
        &["applied", "Not checked", "another project"],
    );
    assert_has(&rig.drawn(), &["Not checked"]);
    rig.finish();
}

#[test]
fn a_port_from_the_command_line_is_used() {
    let rig = Rig::start(Editor::builder().lsp_port_as_argument());
    rig.script(BODY);
    rig.reply(code("missing()"));
    rig.ask("#I x /#", code("print(1)"));
    assert_eq!(rig.text(), body("print(1)"));
    rig.finish();
}
