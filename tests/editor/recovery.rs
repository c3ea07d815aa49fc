//! Godex goes on after a panic, and after something that it relies on is taken away.

use std::fs;

use godex_testkit::editor::count_panics;

use crate::panel_steps::{panel_text, run_in_panel, toasts};
use crate::steps::*;

/// Checks that requests still land, in the script in front and in a new one.
#[track_caller]
fn assert_still_works(rig: &Rig) {
    rig.run("edit.grab_focus()");
    assert_applied(&rig.ask("\n#I same script /#", code("print(2)")), 1);
    assert_eq!(rig.text(), body("print(1)\n\tprint(2)"));
    rig.script(BODY);
    assert_applied(&rig.ask("#I other script /#", code("print(3)")), 1);
    assert_eq!(rig.text(), body("print(3)"));
}

#[test]
fn a_panic_in_a_frame_is_reported_and_requests_go_on() {
    let rig = Rig::start(
        Editor::builder()
            .allow("after it has been freed")
            .allow("[panic"),
    );
    rig.script(BODY);
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.press("alt+shift+g");
    // The panel updates this list for as long as a request runs.
    let free_list = "
    dock.find_children('*', 'Tree', true, false)[0].free()";
    run_in_panel(&rig, free_list, "");
    rig.wait_until(|_| toasts(&rig).contains("Godex hit a bug"));

    assert_applied(&rig.release(&gate), 1);
    assert_still_works(&rig);
    assert_has(&panel_text(&rig), &["#I x", "#I other script"]);
    assert_eq!(count_panics(&rig.finish()), 1);
}

#[test]
fn a_script_is_watched_again_after_its_overlay_is_freed() {
    let rig = Rig::shared();
    rig.script(BODY);
    let _gate = rig.begin("#I x /#", code("pass"));
    let report = rig.report_of(|| {
        rig.run("edit.get_node('GodexOverlay').free()");
    });
    assert_status(&report, "cancelled");
    assert_applied(&rig.fix(code("print(1)")), 1);
    assert_still_works(&rig);
}

on_both_transports!(the_temp_folder_may_be_cleared_while_a_marker_is_typed);

fn the_temp_folder_may_be_cleared_while_a_marker_is_typed(rig: &Rig) {
    let folder = &rig.sandbox().temporary;
    rig.script(BODY);
    rig.type_text("#I x");
    // Godex starts Codex as soon as a marker is opened.
    rig.wait_until(|editor| {
        let processes = editor.descendants();
        let mut commands = processes.iter().map(|process| &process.command);
        commands.any(|command| command.contains(" exec ") || command.contains(" app-server"))
    });
    assert_ne!(fs::read_dir(folder).unwrap().count(), 0);
    fs::remove_dir_all(folder).unwrap();
    fs::create_dir(folder).unwrap();
    assert_applied(&rig.ask(" /#", code("print(1)")), 1);
    assert_eq!(rig.text(), body("print(1)"));
}
