//! Unzipping a new version over an old one keeps the context files that the user edited, and refreshes the others.

use std::fs;
use std::path::Path;

use godex::prompt::upgrade::keep_edited_context;
use godex_testkit::addon::{Addon, FOLDER};

#[test]
fn edits_survive_and_the_rest_is_refreshed() {
    let game = tempfile::tempdir().unwrap();
    let game = game.path();
    unzip(game, "one\n");
    write(game, "base.md", "mine\n");
    write(game, "fix.md", "\u{feff}one\r\n");
    write(game, "extra.md", "also mine\n");
    assert!(keep_edited_context(game).unwrap().is_empty());
    for version in ["two\n", "two\n", "three\n"] {
        assert_eq!(unzip(game, version), ["base.md"]);
        assert_eq!(
            ["base.md", "fix.md", "extra.md"].map(|name| read(game, name)),
            ["mine\n", version, "also mine\n"]
        );
    }
}

#[test]
fn an_edit_that_was_undone_or_deleted_does_not_come_back() {
    let game = tempfile::tempdir().unwrap();
    let game = game.path();
    unzip(game, "one\n");
    write(game, "base.md", "mine\n");
    write(game, "fix.md", "mine\n");
    keep_edited_context(game).unwrap();
    write(game, "base.md", "one\n");
    fs::remove_file(game.join(FOLDER).join("context/fix.md")).unwrap();
    keep_edited_context(game).unwrap();
    assert_eq!(read(game, "base.md"), "one\n");
    assert!(unzip(game, "two\n").is_empty());
    assert_eq!(
        [read(game, "base.md"), read(game, "fix.md")],
        ["two\n", "two\n"]
    );
}

#[test]
fn a_project_without_the_addon_is_left_alone() {
    let game = tempfile::tempdir().unwrap();
    assert!(keep_edited_context(game.path()).unwrap().is_empty());
    assert_eq!(fs::read_dir(game.path()).unwrap().count(), 0);
}

/// Installs a version whose context files hold this text, and does what the plugin does when it starts.
fn unzip(game: &Path, text: &str) -> Vec<String> {
    let mut addon = Addon::assemble(&[]).unwrap();
    for path in [
        "context/base.md",
        "context/fix.md",
        "bin/context/base.md",
        "bin/context/fix.md",
    ] {
        addon.add(path, text.into());
    }
    addon.install(game).unwrap();
    keep_edited_context(game).unwrap()
}

fn write(game: &Path, name: &str, text: &str) {
    fs::write(game.join(FOLDER).join("context").join(name), text).unwrap();
}

fn read(game: &Path, name: &str) -> String {
    fs::read_to_string(game.join(FOLDER).join("context").join(name)).unwrap()
}
