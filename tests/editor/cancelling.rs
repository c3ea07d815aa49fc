//! Every way to end a request early leaves the text alone and stops Codex.

use std::time::Duration;

use godex_testkit::editor::eventually;

use crate::steps::*;

on_both_transports!(
    escape_stops_the_request,
    closing_the_script_stops_the_request,
    switching_godex_off_stops_the_request,
);

fn escape_stops_the_request(rig: &Rig) {
    rig.script(BODY);
    let _gate = rig.begin("#I x /#", code("pass"));
    assert_status(&rig.report_of(|| rig.press("escape")), "cancelled");
    rig.assert_no_request_is_running();
    assert_eq!(rig.text(), body("#I x /#"));
}

fn closing_the_script_stops_the_request(rig: &Rig) {
    rig.script(BODY);
    let _gate = rig.begin("#I x /#", code("pass"));
    rig.press("ctrl+alt+s");
    assert_status(&rig.report_of(|| rig.press("ctrl+w")), "cancelled");
    rig.assert_no_request_is_running();
}

fn switching_godex_off_stops_the_request(rig: &Rig) {
    rig.script(BODY);
    let _gate = rig.begin("#I x /#", code("pass"));
    rig.set_addon_enabled(false);
    rig.wait_until(|editor| editor.descendants().is_empty());
    assert_eq!(rig.text(), body("#I x /#"));
    assert_eq!(rig.drawn(), "");

    rig.set_addon_enabled(true);
    rig.run("edit.grab_focus()");
    rig.press("backspace");
    assert_applied(&rig.ask("#", code("print(1)")), 1);
}

#[test]
fn escape_first_does_what_the_script_uses_it_for() {
    let rig = Rig::shared();
    rig.script(BODY);
    let gate = rig.begin("#I x /#", code("print(1)"));
    for first_use in [
        "edit.select_all()",
        "edit.set_code_hint('a()')",
        "edit.add_caret(0, 0)",
    ] {
        rig.run(first_use);
        rig.press("escape");
    }
    assert_eq!(rig.reports(), [""; 0]);
    assert_applied(&rig.release(&gate), 1);
}

#[test]
fn escape_cancels_the_request_at_the_caret_and_then_the_newest() {
    let rig = Rig::shared();
    rig.script(BODY);
    for keys in ["#I first /#", "\n#I second /#", "\n#I third /#"] {
        rig.begin(keys, code("pass"));
    }
    let marked = rig.text();
    for (caret, still_running) in [
        (5, vec!["Line 7", "Line 8"]),
        (0, vec!["Line 7"]),
        (0, vec![]),
    ] {
        rig.set_caret(caret, 0);
        assert_status(&rig.report_of(|| rig.press("escape")), "cancelled");
        let drawn = rig.drawn();
        let labels = drawn.lines().filter(|label| label.contains("thinking"));
        let lines: Vec<&str> = labels.filter_map(|label| label.split(':').next()).collect();
        assert_eq!(lines, still_running);
    }
    assert_eq!(rig.text(), marked);
}

#[test]
fn deleting_rewording_or_undoing_the_marker_cancels() {
    let rig = Rig::shared();
    for keys in ["ctrl+shift+k", "backspace", "ctrl+z"] {
        rig.script(BODY);
        let _gate = rig.begin("#I x /#", code("pass"));
        assert_status(&rig.report_of(|| rig.press(keys)), "cancelled");
    }
    rig.assert_no_request_is_running();
}

fn start_a_request(keeps_warm: bool) -> Rig {
    let rig = Rig::start(Editor::builder().setting("GodexCLI/keep_warm", keeps_warm));
    rig.script(BODY);
    rig.begin("#I x /#", code("pass"));
    assert!(!rig.descendants().is_empty());
    rig
}

#[test]
fn codex_ends_with_an_editor_that_quits() {
    for keeps_warm in [false, true] {
        // This fails if a process is left behind.
        start_a_request(keeps_warm).finish();
    }
}

#[test]
fn codex_ends_with_an_editor_that_is_killed() {
    for keeps_warm in [false, true] {
        let rig = start_a_request(keeps_warm);
        rig.kill();
        let has_ended = eventually(Duration::from_secs(20), || rig.descendants().is_empty());
        assert!(has_ended, "{:?}", rig.descendants());
    }
}
