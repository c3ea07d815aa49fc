//! The addon loads, or says in one message why it cannot.

use std::fs;

use godex_testkit::addon::{Addon, FOLDER};
use godex_testkit::editor::{Editor, problems_in};

const IS_LOADED: &str =
    "return GDExtensionManager.is_extension_loaded('res://addons/godex-cli/bin/godex.gdextension')";

#[test]
fn the_checkbox_loads_it_and_can_be_toggled() {
    let editor = Editor::builder().addon_disabled().start();
    assert_eq!(editor.run(IS_LOADED), false);
    for enabled in [true, false, true] {
        editor.set_addon_enabled(enabled);
        assert_eq!(editor.run(IS_LOADED), true);
    }
    assert_eq!(
        editor.run("return d.get_tree().get_node_count_in_group('godex_plugin')"),
        1
    );
    editor.finish();
}

#[test]
fn it_loads_with_every_warning_an_error() {
    let editor = Editor::builder()
        .addon_disabled()
        .allow("Warning treated as error")
        .start();
    let body = r#"
        for property in ProjectSettings.get_property_list():
            if property.name.begins_with("debug/gdscript/warnings/") and property.type == TYPE_INT:
                ProjectSettings.set_setting(property.name, 2)
        ProjectSettings.set_setting("debug/gdscript/warnings/directory_rules", {})
        await d.frames(3)
        EditorInterface.set_plugin_enabled("godex-cli", true)
        await d.frames(2)
        var sloppy = GDScript.new()
        sloppy.resource_path = "res://addons/godex-cli/sloppy.gd"
        sloppy.source_code = "var count := 1"
        return [sloppy.reload() == OK, d.get_tree().get_node_count_in_group("godex_plugin")]
        "#;
    assert_eq!(editor.run(body), serde_json::json!([false, 1]));
    assert_eq!(
        problems_in(&editor.finish()).len(),
        1,
        "only the sloppy script may fail"
    );
}

#[test]
fn a_missing_library_is_one_message() {
    let builder = Editor::builder().allow("Godex cannot start");
    let sandbox = builder.sandbox().unwrap();
    libraries().for_each(|library| fs::remove_file(sandbox.file(library)).unwrap());
    let log = builder.start_in(sandbox).unwrap().finish();
    let [message] = problems_in(&log)[..] else {
        panic!("{log}")
    };
    assert!(
        message.contains("has no library for") && message.contains("cargo xtask install"),
        "{message}"
    );
}

/// The engine adds its own lines, which hold the system's reason.
#[test]
fn a_refused_library_is_one_message_from_godex() {
    let builder = libraries().fold(Editor::builder(), |builder, library| {
        builder.file(library, "damaged")
    });
    let log = builder
        .allow("dynamic library")
        .allow("ERR_FILE_NOT_FOUND")
        .allow("Godex cannot start")
        .start()
        .finish();
    assert_eq!(log.matches("Godex cannot start").count(), 1, "{log}");
    assert!(log.contains("refused its library"), "{log}");
}

#[test]
fn a_godot_that_is_too_old_is_one_message() {
    let path = format!("{FOLDER}/bin/plugin.gd");
    let switch = String::from_utf8_lossy(&Addon::under_test().unwrap().files[&path])
        .replace("0x040600", "0x990000");
    let editor = Editor::builder()
        .file(&path, switch)
        .allow("Update Godot")
        .start();
    assert_eq!(editor.run(IS_LOADED), false);
    assert_eq!(problems_in(&editor.finish()).len(), 1);
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    let text = String::from_utf8_lossy(
        &Addon::under_test().unwrap().files[&format!("{FOLDER}/plugin.cfg")],
    );
    assert!(
        text.contains(&format!("version=\"{}\"", env!("CARGO_PKG_VERSION"))),
        "{text}"
    );
}

fn libraries() -> impl Iterator<Item = &'static String> {
    Addon::under_test()
        .unwrap()
        .files
        .keys()
        .filter(|name| name.contains("godex_editor."))
}
