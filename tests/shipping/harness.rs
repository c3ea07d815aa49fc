//! Every editor test trusts the remote control, above all to notice what goes wrong.

use godex_testkit::editor::Editor;
use serde_json::json;

#[test]
fn keys_edit_save_and_undo() {
    let editor = Editor::builder()
        .without_addon()
        .setting("GodexCLI/request_timeout_sec", 7)
        .start();
    editor.open("res://scripts/a.gd", "extends Node\n");
    editor.type_text("# foo(\"é\") it's");
    editor.type_burst(" quick");
    assert_eq!(editor.caret(), (1, 21));
    editor.press("ctrl+alt+s");
    let saved = "extends Node\n# foo(\"é\") it's quick\n";
    assert_eq!(
        std::fs::read_to_string(editor.file("scripts/a.gd")).unwrap(),
        saved
    );

    editor.open("b.gd", "extends Node2D\n");
    editor.select((0, 12), (0, 14));
    editor.press("backspace");
    assert_eq!(editor.text(), "extends Node\n");
    editor.press("ctrl+z");
    assert_eq!(editor.text(), "extends Node2D\n");
    assert_eq!(editor.text_of("scripts/a.gd"), saved);

    editor.set_setting("GodexCLI/count", 3);
    let settings = editor.run(
        r#"
        var values = []
        for name in ["request_timeout_sec", "count"]:
            values.append(EditorInterface.get_editor_settings().get_setting("GodexCLI/" + name))
        return values
        "#,
    );
    assert_eq!(settings, json!([7, 3]));
    editor.wait_until(|editor| {
        std::net::TcpStream::connect(("127.0.0.1", editor.lsp_port())).is_ok()
    });
    editor.finish();
}

#[test]
#[cfg(target_os = "linux")]
fn a_window_takes_clicks_and_screenshots() {
    let editor = Editor::builder()
        .without_addon()
        .window(1280, 720)
        .theme("Light")
        .start();
    editor.open("a.gd", "extends Node\n\nvar health := 3\n");
    let (x, y) = editor.point_at(2, 6);
    editor.click(x, y);
    assert_eq!(editor.caret().0, 2);
    let picture = editor.sandbox().home.join("picture.png");
    editor.screenshot(&picture);
    let body = "var image = Image.load_from_file(args)\n\
                return [image.get_width(), image.get_height(), image.get_pixel(640, 500).get_luminance() > 0.5]";
    assert_eq!(editor.run_with(body, &picture), json!([1280, 720, true]));
    editor.finish();
}

#[test]
#[should_panic(expected = "This script failed")]
fn a_script_error_fails_the_call() {
    Editor::builder()
        .without_addon()
        .start()
        .run("await d.frames(1)\nreturn edit.text");
}

#[test]
#[should_panic(
    expected = "The editor logged problems:\nERROR: unexpected\nWARNING: ObjectDB instances leaked"
)]
fn errors_and_leaks_fail_the_finish() {
    let editor = Editor::builder().without_addon().allow("foreseen").start();
    editor.run("push_error('foreseen')\npush_error('unexpected')\nObject.new()");
    editor.finish();
}

#[test]
#[cfg(unix)]
fn orphans_are_seen_and_end_with_the_test() {
    let editor = Editor::builder().without_addon().start();
    editor.run("OS.create_process('sleep', ['600'])");
    editor.wait_until(|editor| {
        editor
            .descendants()
            .iter()
            .any(|process| process.command == "sleep 600")
    });
    editor.kill();
    let [orphan] = editor.descendants().try_into().unwrap();
    drop(editor);
    assert!(godex_testkit::editor::eventually(
        std::time::Duration::from_secs(10),
        || !orphan.is_running()
    ));
}
