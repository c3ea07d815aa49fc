//! A right answer lands for one call of the model, and "applied" means that the script changed.

use godex_testkit::rig::answer;

use crate::steps::*;

#[test]
fn a_statement_at_the_wrong_depth_is_mended() {
    let rig = Rig::shared();
    rig.broken_script(&body("\tprint(1)"));
    rig.select((5, 0), (5, 10));
    assert_applied(&rig.fix(code("\tprint(1)")), 1);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn a_new_match_arm_lands_beside_the_others() {
    let rig = Rig::shared();
    let text = "func a(b):\n\tmatch b:\n\t\t1:\n\t\t\tprint(1)";
    rig.script(&format!("{text}$0\n"));
    assert_applied(&rig.ask("\n#I and two /#", code("2:\n\tprint(2)")), 1);
    assert_eq!(rig.text(), format!("{text}\n\t\t2:\n\t\t\tprint(2)\n"));
}

#[test]
fn an_answer_that_changes_nothing_says_so_and_keeps_the_marker() {
    let rig = Rig::shared();
    rig.script("extends Node\n$0\nvar a := 1\n");
    let report = rig.ask("#F type it /#", code("var a := 1"));
    assert_status(&report, "unchanged");
    assert_has(&rig.drawn(), &["Nothing was changed"]);
    assert_eq!(rig.text(), "extends Node\n#F type it /#\nvar a := 1\n");
    assert_eq!(rig.requests().len(), 1);
}

#[test]
fn a_deletion_that_was_asked_for_lands_with_a_note() {
    let rig = Rig::shared();
    rig.script(&body("$0\n\tprint(1)\n\tprint(2)"));
    let report = rig.ask("#F remove this /#", edit("print(1)", ""));
    assert_applied(&report, 1);
    assert_has(&report, &["Removed `print(1)`"]);
    assert_eq!(rig.text(), body("print(2)"));
    assert_has(&rig.drawn(), &["Removed `print(1)`"]);
}

#[test]
fn an_answer_may_only_declare() {
    let rig = Rig::shared();
    rig.script(BODY);
    let report = rig.ask("#I add a died signal /#", declaring("", &["signal died"]));
    assert_applied(&report, 1);
    assert_eq!(
        rig.text(),
        "extends Node\n\nsignal died\n\n\nfunc a() -> void:\n\tprint(0)\n"
    );
}

#[test]
fn a_variable_follows_the_one_that_its_value_needs() {
    let rig = Rig::shared();
    rig.script("extends RefCounted\n\n$0\n");
    let fields = declaring("var hp := max_hp", &["var max_hp := 10"]);
    assert_applied(&rig.ask("#I add hp /#", fields), 1);
    let read_hp = "
        var script = GDScript.new()
        script.source_code = '@tool\\n' + edit.text
        script.reload()
        return script.new().hp";
    assert_eq!(rig.run(read_hp), 10, "{}", rig.text());
}

#[test]
fn json_after_a_think_tag_is_used() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.respond("", |request| {
        let json = answer(request, &code("print(1)"));
        Response::answer(format!("<think>Perhaps {{\"code\": 0}}?</think>\n{json}"))
    });
    assert_applied(&rig.report_of(|| rig.type_text("#I x /#")), 1);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn an_answer_of_the_wrong_shape_is_repaired() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.respond("", |_| Response::answer(json!({ "script": "pass" })));
    assert_applied(&rig.ask("#I x /#", code("print(1)")), 2);
    assert_has(&rig.last_request().prompt(), &["wrong shape"]);
    assert_eq!(rig.text(), body("print(1)"));
}
