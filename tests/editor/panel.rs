//! The Godex panel, worked with the mouse and with the keyboard.

use std::fs;

use crate::panel_steps::{click, panel_text, pick, run_in_panel, wait_for_panel};
use crate::steps::*;

const EXPLANATION: &str = "`Timer.start()` [img]res://x[/img]\n\n```gdscript\ntimer.start()\n```";

fn clipboard(rig: &Rig) -> String {
    rig.evaluate("return DisplayServer.clipboard_get()", ())
}

/// Has an answer held, because the user changed `2` to `20` in a line that it changes too.
fn hold_a_conflict(rig: &Rig) {
    rig.script("#F\nvar a = 1\nvar b = 2$0\n");
    let gate = rig.begin("\n#/#", code("var a := 1\nvar b := 2"));
    rig.set_caret(2, 9);
    rig.type_text("0");
    assert_status(&rig.release(&gate), "held, as you edited the block");
}

fn hold_for_review(rig: &Rig) {
    rig.set("review_before_apply", true);
    rig.script(BODY);
    assert_status(&rig.ask("#I x /#", code("print(1)")), "ready for review");
}

fn explain(rig: &Rig) {
    rig.script(BODY);
    let report = rig.ask("#A why? /#", json!({ "answer": EXPLANATION }));
    assert_status(&report, "answered");
}

/// Opens the panel, and gives the keyboard back to the script.
fn open_panel(rig: &Rig) {
    let body = "
    dock.make_visible()
    await d.frames(3)
    edit.grab_focus()";
    run_in_panel(rig, body, "");
}

#[test]
fn a_held_answer_opens_the_panel_and_leaves_the_keyboard_in_the_script() {
    let rig = Rig::shared_window();
    assert_eq!(panel_text(&rig), "");
    hold_a_conflict(&rig);
    assert_has(&panel_text(&rig), &["var b = 20\n", "var b := 2"]);
    rig.type_text("0");
    assert_eq!(rig.text(), "#F\nvar a = 1\nvar b = 200\n#/#\n");
}

#[test]
fn accept_first_shows_an_edit_that_the_diff_lacked() {
    let rig = Rig::shared_window();
    hold_a_conflict(&rig);
    rig.type_text("0");
    let edited = rig.text();
    let report = rig.report_of(|| click(&rig, "Accept"));
    assert_status(&report, "held, as you edited the block");
    assert_has(&panel_text(&rig), &["var b = 200\n"]);
    assert_eq!(rig.text(), edited);

    assert_applied(&rig.report_of(|| click(&rig, "Accept")), 1);
    assert_eq!(rig.text(), "var a := 1\nvar b := 2\n");
    click(&rig, "Go to its place");
    rig.press("ctrl+z");
    assert_eq!(rig.text(), edited);
}

#[test]
fn copy_takes_the_answer_and_leaves_the_script() {
    let rig = Rig::shared_window();
    hold_a_conflict(&rig);
    click(&rig, "Copy");
    assert_eq!(clipboard(&rig), "var a := 1\nvar b := 2");
    assert_eq!(rig.text(), "#F\nvar a = 1\nvar b = 20\n#/#\n");
}

#[test]
fn the_review_switch_holds_a_clean_answer() {
    let rig = Rig::shared_window();
    rig.script(BODY);
    open_panel(&rig);
    click(&rig, "Review");
    rig.run("edit.grab_focus()");
    assert_status(&rig.ask("#I x /#", code("print(1)")), "ready for review");
    assert_eq!(rig.text(), body("#I x /#"));
}

#[test]
fn the_keyboard_accepts() {
    let rig = Rig::shared_window();
    hold_for_review(&rig);
    rig.press("alt+shift+g");
    assert_applied(&rig.report_of(|| rig.press("enter")), 1);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn a_rejected_answer_stays_readable_and_can_be_asked_again() {
    let rig = Rig::shared_window();
    hold_for_review(&rig);
    for keys in ["alt+shift+g", "tab", "space"] {
        rig.press(keys);
    }
    assert_has(&panel_text(&rig), &["Rejected", "print(1)"]);
    rig.reply(code("print(2)"));
    assert_status(
        &rig.report_of(|| click(&rig, "Ask again")),
        "ready for review",
    );
    assert_has(&panel_text(&rig), &["print(2)"]);
    assert_eq!(rig.text(), body("#I x /#"));
}

#[test]
fn all_that_was_sent_can_be_read() {
    let rig = Rig::shared_window();
    hold_for_review(&rig);
    click(&rig, "See exactly");
    assert_has(
        &panel_text(&rig),
        &["You are Godex", &rig.last_request().prompt()],
    );
}

#[test]
fn an_explanation_is_shown_and_its_marker_is_removed_in_one_undo_step() {
    let rig = Rig::shared();
    explain(&rig);
    assert_eq!(rig.text(), BODY.replace("\t$0\n", ""));
    assert_has(
        &panel_text(&rig),
        &["#A why?", "[img]res://x[/img]", "timer.start()"],
    );
    rig.press("ctrl+z");
    assert_eq!(rig.text(), body("#A why? /#"));
}

#[test]
fn the_code_in_an_explanation_can_be_copied() {
    let rig = Rig::shared_window();
    explain(&rig);
    click(&rig, "Copy this code");
    assert_eq!(clipboard(&rig), "timer.start()");
}

#[test]
fn an_engine_name_in_an_explanation_opens_its_help() {
    let rig = Rig::shared_window();
    explain(&rig);
    let click_name = "
    for label in dock.find_children('*', 'RichTextLabel', true, false):
        if label.get_parsed_text().begins_with('Timer'):
            await d.click(label.global_position + Vector2(20, 10), MOUSE_BUTTON_LEFT)";
    run_in_panel(&rig, click_name, "");
    rig.wait_until(|editor| editor.run("return edit == null") == true);
}

#[test]
fn the_model_that_is_picked_is_asked() {
    let rig = Rig::shared_window();
    rig.script(BODY);
    open_panel(&rig);
    let focus_picker = "
    dock.find_child('fast_model', true, false).grab_focus()";
    run_in_panel(&rig, focus_picker, "");
    rig.press("space");
    pick(&rig, "gpt-5.5");
    rig.run("edit.grab_focus()");
    rig.ask("#I x /#", code("pass"));
    assert_eq!(rig.last_request().model, "gpt-5.5");
}

#[test]
fn cancel_stops_a_request() {
    let rig = Rig::shared_window();
    rig.script(BODY);
    let _gate = rig.begin("#I x /#", code("pass"));
    open_panel(&rig);
    assert_status(&rig.report_of(|| click(&rig, "Cancel")), "cancelled");
    rig.assert_no_request_is_running();
}

#[test]
fn the_totals_count_every_request() {
    let rig = Rig::shared();
    // Godex counts from when it was switched on.
    rig.set_addon_enabled(false);
    rig.set_addon_enabled(true);
    hold_for_review(&rig);
    explain(&rig);
    assert_has(&panel_text(&rig), &["2 requests"]);
}

#[test]
fn the_set_up_can_be_checked() {
    let rig = Rig::shared_window();
    rig.script(BODY);
    open_panel(&rig);
    click(&rig, "Check the set-up");
    wait_for_panel(&rig, "Language server: On port");
    assert_has(
        &panel_text(&rig),
        &["Codex: 0.", "Sign-in: ChatGPT", "Provider: OpenAI"],
    );
}

#[test]
fn the_set_up_shows_itself_when_codex_is_missing() {
    let rig = Rig::shared();
    rig.set("codex_executable", "no-such-codex");
    wait_for_panel(&rig, "no-such-codex");
}

#[test]
fn the_set_up_shows_itself_when_codex_is_signed_out() {
    let rig = Rig::start(Editor::builder());
    fs::remove_file(rig.service.home().join("auth.json")).unwrap();
    rig.script(BODY);
    assert_has(
        &rig.report_of(|| rig.type_text("#I x /#")),
        &["codex login"],
    );
    // A change of this setting has the set-up checked again.
    rig.set("fast_mode", false);
    wait_for_panel(&rig, "Sign-in: Codex is not signed in");
    assert_eq!(rig.requests().len(), 0);
    rig.finish();
}
