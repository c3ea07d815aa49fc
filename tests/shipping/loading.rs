//! The addon loads, or says in one message why it cannot.

use std::fs;

use godex_testkit::addon::{Addon, FOLDER};
use godex_testkit::editor::{Editor, problems_in};

#[test]
fn the_checkbox_loads_it_once_however_often_it_is_toggled() {
    let editor = Editor::builder().addon_disabled().start();
    assert!(!is_library_loaded(&editor));
    for enabled in [true, false, true] {
        editor.set_addon_enabled(enabled);
        assert!(is_library_loaded(&editor));
    }
    assert_eq!(plugin_count(&editor), 1);
    editor.finish();
}

#[test]
fn it_loads_with_every_warning_an_error() {
    let editor = Editor::builder()
        .addon_disabled()
        .allow("Warning treated as error")
        .start();
    make_every_warning_an_error(&editor);
    editor.set_addon_enabled(true);
    assert_eq!(plugin_count(&editor), 1);

    // A script with a warning shows that the settings do hold in the addon's folder.
    let compile_sloppy_script = r#"
        var sloppy = GDScript.new()
        sloppy.resource_path = "res://addons/godex-cli/sloppy.gd"
        sloppy.source_code = "var count := 1"
        return sloppy.reload() == OK"#;
    assert_eq!(editor.run(compile_sloppy_script), false);
    let log = editor.finish();
    let problems = problems_in(&log);
    assert_eq!(problems.len(), 1, "only the sloppy script may fail");
}

#[test]
fn a_missing_library_is_one_message() {
    let builder = Editor::builder().allow("Godex cannot start");
    let sandbox = builder.sandbox().unwrap();
    for library in library_paths() {
        fs::remove_file(sandbox.file(library)).unwrap();
    }
    let log = builder.start_in(sandbox).unwrap().finish();
    let [message] = problems_in(&log)[..] else {
        panic!("{log}")
    };
    assert!(message.contains("has no library for"), "{message}");
    assert!(message.contains("cargo xtask install"), "{message}");
}

#[test]
fn a_refused_library_is_one_message_from_godex() {
    // The engine adds its own lines, which hold the system's reason.
    let mut builder = Editor::builder()
        .allow("dynamic library")
        .allow("ERR_FILE_NOT_FOUND")
        .allow("Godex cannot start");
    for library in library_paths() {
        builder = builder.file(library, "damaged");
    }
    let log = builder.start().finish();
    assert_eq!(log.matches("Godex cannot start").count(), 1, "{log}");
    assert!(log.contains("refused its library"), "{log}");
}

#[test]
fn a_godot_that_is_too_old_is_one_message() {
    let path = format!("{FOLDER}/bin/plugin.gd");
    let needs_a_later_godot = shipped_text(&path).replace("0x040600", "0x990000");
    let editor = Editor::builder()
        .file(&path, needs_a_later_godot)
        .allow("Update Godot")
        .start();
    assert!(!is_library_loaded(&editor));
    assert_eq!(problems_in(&editor.finish()).len(), 1);
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    let text = shipped_text(&format!("{FOLDER}/plugin.cfg"));
    let version = format!("version=\"{}\"", env!("CARGO_PKG_VERSION"));
    assert!(text.contains(&version), "{text}");
}

fn is_library_loaded(editor: &Editor) -> bool {
    let extension = format!("res://{FOLDER}/bin/godex.gdextension");
    let body = "return GDExtensionManager.is_extension_loaded(args)";
    editor.evaluate(body, extension)
}

fn plugin_count(editor: &Editor) -> usize {
    let body = "return d.get_tree().get_node_count_in_group('godex_plugin')";
    editor.evaluate(body, ())
}

/// Raises every warning to an error, also in `addons/`, which Godot exempts by default.
fn make_every_warning_an_error(editor: &Editor) {
    let body = r#"
        for property in ProjectSettings.get_property_list():
            if property.name.begins_with("debug/gdscript/warnings/") and property.type == TYPE_INT:
                ProjectSettings.set_setting(property.name, 2)
        ProjectSettings.set_setting("debug/gdscript/warnings/directory_rules", {})
        await d.frames(3)"#;
    editor.run(body);
}

fn library_paths() -> impl Iterator<Item = &'static String> {
    let paths = Addon::under_test().unwrap().files.keys();
    paths.filter(|path| path.contains("godex_editor."))
}

fn shipped_text(path: &str) -> String {
    String::from_utf8_lossy(&Addon::under_test().unwrap().files[path]).into_owned()
}
