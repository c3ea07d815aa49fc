//! Unzipping a new version over an old one keeps the context files that the user edited, and
//! refreshes the others.

use std::fs;
use std::path::PathBuf;

use godex::prompt::upgrade::keep_edited_context;
use godex_testkit::addon::{Addon, FOLDER};
use tempfile::{TempDir, tempdir};

/// The text of the context files in the first version, then in a later one, in the same again, and
/// in a third.
const FIRST_VERSION: &str = "one\n";
const UPGRADES: [&str; 3] = ["two\n", "two\n", "three\n"];

#[test]
fn an_edited_file_survives_every_upgrade() {
    let game = InstalledGame::new();
    game.write("base.md", "mine\n");
    assert!(game.start_plugin().is_empty());
    for version in UPGRADES {
        assert_eq!(game.upgrade(version), ["base.md"]);
        assert_eq!(game.read("base.md"), "mine\n");
    }
}

#[test]
fn an_unedited_file_is_refreshed_beside_an_edited_one() {
    let game = InstalledGame::new();
    game.write("base.md", "mine\n");
    game.start_plugin();
    for version in UPGRADES {
        game.upgrade(version);
        assert_eq!(game.read("fix.md"), version);
    }
}

#[test]
fn a_byte_order_mark_and_other_line_ends_are_no_edit() {
    let game = InstalledGame::new();
    game.write("fix.md", "\u{feff}one\r\n");
    assert!(game.start_plugin().is_empty());
    assert!(game.upgrade("two\n").is_empty());
    assert_eq!(game.read("fix.md"), "two\n");
}

#[test]
fn a_file_that_the_user_added_is_left_alone() {
    let game = InstalledGame::new();
    game.write("extra.md", "mine\n");
    assert!(game.start_plugin().is_empty());
    for version in UPGRADES {
        assert!(game.upgrade(version).is_empty());
        assert_eq!(game.read("extra.md"), "mine\n");
    }
}

#[test]
fn an_edit_that_was_undone_does_not_come_back() {
    let game = InstalledGame::new();
    game.write("base.md", "mine\n");
    game.start_plugin();
    game.write("base.md", FIRST_VERSION);
    game.start_plugin();
    assert_eq!(game.read("base.md"), FIRST_VERSION);
    assert!(game.upgrade("two\n").is_empty());
    assert_eq!(game.read("base.md"), "two\n");
}

#[test]
fn an_edited_file_that_was_deleted_does_not_come_back() {
    let game = InstalledGame::new();
    game.write("fix.md", "mine\n");
    game.start_plugin();
    fs::remove_file(game.context_file("fix.md")).unwrap();
    game.start_plugin();
    assert!(game.upgrade("two\n").is_empty());
    assert_eq!(game.read("fix.md"), "two\n");
}

#[test]
fn a_project_without_the_addon_is_left_alone() {
    let project = tempdir().unwrap();
    assert!(keep_edited_context(project.path()).unwrap().is_empty());
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 0);
}

/// A project that has the addon.
struct InstalledGame {
    folder: TempDir,
}

impl InstalledGame {
    fn new() -> Self {
        let game = Self {
            folder: tempdir().unwrap(),
        };
        game.upgrade(FIRST_VERSION);
        game
    }

    /// Unzips a version whose context files hold this text, then does [`Self::start_plugin`].
    fn upgrade(&self, text: &str) -> Vec<String> {
        let mut addon = Addon::assemble(&[]).unwrap();
        for name in ["base.md", "fix.md"] {
            addon.add(&format!("context/{name}"), text.into());
            addon.add(&format!("bin/context/{name}"), text.into());
        }
        addon.install(self.folder.path()).unwrap();
        self.start_plugin()
    }

    /// Does what the plugin does when it starts, and returns the names of the files that it put
    /// back.
    fn start_plugin(&self) -> Vec<String> {
        keep_edited_context(self.folder.path()).unwrap()
    }

    fn context_file(&self, name: &str) -> PathBuf {
        self.folder.path().join(FOLDER).join("context").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.context_file(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.context_file(name)).unwrap()
    }
}
