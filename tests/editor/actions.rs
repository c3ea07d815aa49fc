//! Shortcuts, the command palette and the context menu need no marker.

use crate::panel_steps::{open_menu_at, panel_text, pick};
use crate::steps::*;

const TWO_FUNCTIONS: &str = "func a():\n\tprint(1)\n\tprint(2)\n\n\nfunc b():\n\tpass$0\n";

#[test]
fn the_run_shortcut_fixes_the_selected_lines() {
    let rig = Rig::shared();
    rig.script(TWO_FUNCTIONS);
    let text = rig.text();
    rig.select((1, 3), (2, 0));
    assert_applied(&rig.fix(code("print(3)")), 1);
    assert_eq!(rig.text(), text.replace('1', "3"));
    rig.press("ctrl+z");
    assert_eq!(rig.text(), text);
}

#[test]
fn the_explain_shortcut_asks_about_the_function_at_the_caret() {
    let rig = Rig::shared();
    rig.script(TWO_FUNCTIONS);
    let text = rig.text();
    rig.reply(json!({ "answer": "It passes." }));
    assert_status(&rig.report_of(|| rig.press("alt+shift+enter")), "answered");
    assert_has(
        &rig.last_request().prompt(),
        &["<block>\nfunc b():\n\tpass\n</block>"],
    );
    assert_has(&panel_text(&rig), &["It passes."]);
    assert_eq!(rig.text(), text);
}

#[test]
fn the_palette_fixes_the_function_at_the_caret() {
    let rig = Rig::shared_window();
    rig.script(TWO_FUNCTIONS);
    let text = rig.text();
    rig.reply(code("func b() -> void:\n\tpass"));
    rig.press("ctrl+shift+p");
    rig.frames(5);
    rig.type_burst("Godex: Run Marker");
    rig.frames(3);
    rig.report_of(|| rig.press("enter"));
    assert_eq!(rig.text(), text.replace("b()", "b() -> void"));
}

#[test]
fn the_menu_offers_to_fix_an_error_only_on_its_line() {
    let rig = Rig::shared_window();
    rig.script("func a():\n\tprint(1)$0\n");
    rig.type_text("\nprnt(2)");
    rig.wait_until(|editor| editor.run("return edit.get_line_background_color(2).a > 0") == true);
    let titles = open_menu_at(&rig, 1);
    assert_has(&titles, &["Godex: Fix | Godex: Explain"]);
    assert_lacks(&titles, "This Error");
    rig.press("escape");

    open_menu_at(&rig, 2);
    rig.reply(edit("prnt", "print"));
    rig.report_of(|| pick(&rig, "Godex: Fix This Error"));
    let prompt = rig.last_request().prompt();
    assert_has(
        &prompt,
        &["Error at `prnt(2)`", "Fix the error at `prnt(2)`"],
    );
    assert_eq!(rig.text(), "func a():\n\tprint(1)\n\tprint(2)\n");
}

#[test]
fn the_default_shortcuts_are_free() {
    let rig = Rig::shared();
    let clashes = rig.run(
        "
        var settings = EditorInterface.get_editor_settings()
        var clashes = []
        for ours in settings.get_shortcut_list():
            if not ours.begins_with('godex/') or ours == 'godex/cancel':
                continue
            for event in settings.get_shortcut(ours).events:
                for theirs in settings.get_shortcut_list():
                    if theirs != ours and settings.is_shortcut(theirs, event):
                        clashes.append([ours, theirs])
                for action in InputMap.get_actions():
                    if InputMap.event_is_action(event, action, true):
                        clashes.append([ours, action])
        return clashes",
    );
    assert_eq!(clashes, json!([]));
}

#[test]
fn a_shortcut_can_be_rebound() {
    let rig = Rig::start(Editor::builder());
    rig.run(
        "
        var event = InputEventKey.new()
        event.keycode = KEY_F9
        event.alt_pressed = true
        EditorInterface.get_editor_settings().get_shortcut('godex/run').events = [event]",
    );
    rig.script(&body("#I x /#$0"));
    assert_has(&rig.drawn(), &["Alt+F9 runs this"]);
    rig.reply(code("pass"));
    assert_applied(&rig.report_of(|| rig.press("alt+f9")), 1);
    assert_eq!(rig.finish().matches("Godex is on").count(), 1);
}
