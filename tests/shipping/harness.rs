//! Every editor test trusts the remote control, above all to notice what goes wrong.

use std::fs;
use std::net::TcpStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use godex_testkit::editor::Editor;
use godex_testkit::rig::Rig;
use godex_testkit::service::{Gate, Response};
use serde_json::json;

fn bare_editor() -> Editor {
    Editor::builder().without_addon().start()
}

#[test]
fn typed_keys_reach_the_buffer_and_can_be_saved() {
    let editor = bare_editor();
    editor.open("res://scripts/a.gd", "extends Node\n");
    editor.type_text("# foo(\"é\") it's");
    editor.type_burst(" quick");
    assert_eq!(editor.caret(), (1, 21));
    editor.press("ctrl+alt+s");
    let saved = fs::read_to_string(editor.file("scripts/a.gd")).unwrap();
    assert_eq!(saved, "extends Node\n# foo(\"é\") it's quick\n");
    editor.finish();
}

#[test]
fn named_keys_delete_and_undo_in_the_current_tab_alone() {
    let editor = bare_editor();
    editor.open("res://scripts/a.gd", "extends Node3D\n");
    editor.open("b.gd", "extends Node2D\n");
    editor.select((0, 12), (0, 14));
    editor.press("backspace");
    assert_eq!(editor.text(), "extends Node\n");
    editor.press("ctrl+z");
    assert_eq!(editor.text(), "extends Node2D\n");
    assert_eq!(editor.text_of("scripts/a.gd"), "extends Node3D\n");
    editor.finish();
}

#[test]
fn a_setting_stays_an_integer_whether_it_is_set_before_or_after_the_start() {
    let editor = Editor::builder()
        .without_addon()
        .setting("GodexCLI/request_timeout_sec", 7)
        .start();
    editor.set_setting("GodexCLI/count", 3);
    let body = r#"
        var values = []
        for name in ["request_timeout_sec", "count"]:
            values.append(EditorInterface.get_editor_settings().get_setting("GodexCLI/" + name))
        return values"#;
    assert_eq!(editor.run(body), json!([7, 3]));
    editor.finish();
}

#[test]
fn the_language_server_listens_on_its_port() {
    let editor = bare_editor();
    editor.wait_until(|editor| TcpStream::connect(("127.0.0.1", editor.lsp_port())).is_ok());
    editor.finish();
}

#[test]
#[should_panic(expected = "This script failed")]
fn a_script_error_fails_the_call() {
    // No script is open, so `edit` is null.
    bare_editor().run("await d.frames(1)\nreturn edit.text");
}

#[test]
#[should_panic(expected = "The editor logged problems:\n\
                           ERROR: unexpected\n\
                           WARNING: ObjectDB instances leaked")]
fn errors_and_leaks_fail_the_finish() {
    let editor = Editor::builder().without_addon().allow("foreseen").start();
    editor.run("push_error('foreseen')\npush_error('unexpected')\nObject.new()");
    editor.finish();
}

#[cfg(target_os = "linux")]
mod window {
    use super::*;

    fn light_window() -> Editor {
        let builder = Editor::builder().without_addon();
        let editor = builder.window(1280, 720).theme("Light").start();
        editor.open("a.gd", "extends Node\n\nvar health := 3\n");
        editor
    }

    #[test]
    fn a_click_moves_the_caret() {
        let editor = light_window();
        let (x, y) = editor.point_at(2, 6);
        editor.click(x, y);
        assert_eq!(editor.caret().0, 2);
        editor.finish();
    }

    #[test]
    fn a_screenshot_has_the_windows_size_and_theme() {
        let editor = light_window();
        let picture = editor.sandbox().home.join("picture.png");
        editor.screenshot(&picture);
        let body = "
            var image = Image.load_from_file(args)
            var is_light = image.get_pixel(640, 500).get_luminance() > 0.5
            return [image.get_width(), image.get_height(), is_light]";
        assert_eq!(editor.run_with(body, &picture), json!([1280, 720, true]));
        editor.finish();
    }
}

#[test]
#[cfg(unix)]
fn orphans_are_seen_and_end_with_the_test() {
    use godex_testkit::editor::eventually;

    let editor = bare_editor();
    editor.run("OS.create_process('sleep', ['600'])");
    wait_for_process(&editor, "sleep 600");
    editor.kill();
    let [orphan] = editor.descendants().try_into().unwrap();
    drop(editor);
    assert!(eventually(Duration::from_secs(10), || !orphan.is_running()));
}

#[test]
fn a_request_through_exec_is_running_until_it_is_answered() {
    let failure = failure_while_a_request_is_held(Rig::start(Editor::builder()));
    assert!(failure.contains("request 0 at the service"), "{failure}");
    assert!(failure.contains(" exec "), "{failure}");
}

#[test]
fn a_request_on_the_warm_server_is_running_until_it_is_answered() {
    let failure = failure_while_a_request_is_held(warm_rig());
    assert!(failure.contains("request 0 at the service"), "{failure}");
    assert!(!failure.contains("app-server"), "{failure}");
}

#[test]
#[cfg(unix)]
fn a_command_on_the_warm_server_is_running_until_it_is_cancelled() {
    let rig = warm_rig();
    let command = json!({"cmd": "sleep 600", "yield_time_ms": 30_000});
    rig.respond("", |_| Response::new().shell_with(command));
    rig.respond("", |_| Response::new().hang());
    type_marker(&rig);
    wait_for_process(&rig, "sleep 600");

    let failure = failure_of_the_check(&rig);
    assert!(failure.contains("sleep 600"), "{failure}");

    rig.report_of(|| rig.press("escape"));
    rig.assert_no_request_is_running();
    assert!(!rig.descendants().is_empty(), "the server has not stayed");
    rig.finish();
}

fn warm_rig() -> Rig {
    Rig::start(Editor::builder().setting("GodexCLI/keep_warm", true))
}

fn type_marker(editor: &Editor) {
    editor.open("a.gd", "extends Node\n");
    editor.type_text("#I add health /#");
}

#[cfg(unix)]
fn wait_for_process(editor: &Editor, command: &str) {
    editor.wait_until(|editor| {
        let processes = editor.descendants();
        processes.iter().any(|process| process.command == command)
    });
}

/// Holds a request open, and returns how the check for running requests fails meanwhile. Once the
/// request is answered, the check must pass.
fn failure_while_a_request_is_held(rig: Rig) -> String {
    let gate = Gate::default();
    let fields = json!({"code": "var health := 3"});
    rig.reply_after("", Response::new().gate(&gate), fields);
    type_marker(&rig);
    rig.service.wait_for_requests(1);
    let failure = failure_of_the_check(&rig);

    rig.report_of(|| gate.release());
    rig.assert_no_request_is_running();
    rig.finish();
    failure
}

/// The message with which the check for running requests fails, without the editor's log.
fn failure_of_the_check(rig: &Rig) -> String {
    let timeout = Duration::from_millis(500);
    let result = catch_unwind(AssertUnwindSafe(|| {
        rig.assert_no_request_is_running_within(timeout);
    }));
    let panic = result.expect_err("the check passed while a request was running");
    let message = panic.downcast::<String>().unwrap();
    let (failure, _log) = message.split_once("--- editor log ---").unwrap();
    failure.into()
}
