//! When Codex or the model misbehaves, the text stays and the user is told what to do.

use crate::steps::*;

on_both_transports!(
    a_turn_without_an_answer_fails_after_one_repair,
    a_usage_limit_is_named,
    a_request_that_hangs_times_out,
    a_missing_codex_is_named,
);

/// Runs a marker, and checks that it fails with these words after this many calls of the model.
#[track_caller]
fn check_fails(rig: &Rig, said: &[&str], calls: usize) {
    rig.script(BODY);
    let report = rig.report_of(|| rig.type_text("#I x /2#"));
    assert_has(&report, said);
    assert_has(&rig.drawn(), said);
    assert_eq!(rig.text(), body("#I x /2#"));
    assert_eq!(rig.requests().len(), calls);
    rig.assert_no_request_is_running();
    rig.press("escape");
    assert_has(&rig.drawn(), &["runs this"]);
}

fn respond_twice(rig: &Rig, response: fn() -> Response) {
    rig.respond("", move |_| response());
    rig.respond("", move |_| response());
}

fn a_turn_without_an_answer_fails_after_one_repair(rig: &Rig) {
    respond_twice(rig, || Response::new().commentary("Hm."));
    check_fails(rig, &["without an answer"], 2);
}

fn a_usage_limit_is_named(rig: &Rig) {
    let error = json!({ "type": "usage_limit_reached", "plan_type": "plus" });
    rig.respond("", |_| Response::error(429, error));
    check_fails(rig, &["usage limit"], 1);
}

fn a_request_that_hangs_times_out(rig: &Rig) {
    rig.set("request_timeout_sec", 3);
    rig.respond("", |_| Response::new().hang());
    rig.script(BODY);
    let report = rig.report_of(|| rig.type_text("#I x /#"));
    assert_has(&report, &["within 3 s", "request_timeout_sec"]);
    assert_has(&rig.drawn(), &["within 3 s", "request_timeout_sec"]);
    assert_eq!(rig.text(), body("#I x /#"));
    rig.assert_no_request_is_running();
}

fn a_missing_codex_is_named(rig: &Rig) {
    rig.set("codex_executable", "no-such-codex");
    check_fails(rig, &["no-such-codex"], 0);
}

#[test]
fn prose_fails_after_one_repair() {
    let rig = Rig::shared();
    respond_twice(&rig, || Response::answer("Sure, here it is."));
    check_fails(&rig, &["prose"], 2);
}

#[test]
fn a_wrong_shape_fails_after_one_repair() {
    let rig = Rig::shared();
    respond_twice(&rig, || Response::answer(json!({ "script": "pass" })));
    check_fails(&rig, &["wrong shape"], 2);
}

#[test]
fn an_empty_answer_fails() {
    let rig = Rig::shared();
    rig.reply(code(" \n"));
    check_fails(&rig, &["empty"], 1);
}

#[test]
fn escalating_to_the_same_effort_fails() {
    let rig = Rig::shared();
    rig.reply(json!({ "effort": "medium" }));
    check_fails(&rig, &["no higher"], 1);
}

#[test]
fn the_reason_for_declining_is_shown_as_plain_text() {
    let rig = Rig::shared();
    let reason = "No [url]such[/url] [img]res://x[/img]";
    rig.reply(json!({ "status": "decline", "summary": format!("{reason}\u{7}") }));
    check_fails(&rig, &[&format!("{reason}␇")], 1);
}

#[test]
fn a_mention_of_a_missing_file_fails_before_the_model_is_asked() {
    let rig = Rig::shared();
    rig.script(BODY);
    let report = rig.report_of(|| rig.type_text("#I like @res://missing.gd /#"));
    assert_status(&report, "failed");
    assert_has(&report, &["missing.gd"]);
    assert_eq!(rig.requests().len(), 0);
}
