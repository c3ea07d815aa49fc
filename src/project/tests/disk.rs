//! The index follows the disk, and stays inside the project.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::project::fixture::TestProject;

fn global_names(game: &TestProject) -> Vec<String> {
    let symbols = game.symbols();
    symbols.global_names().map(str::to_owned).collect()
}

fn set_modified(game: &TestProject, path: &str, time: SystemTime) {
    let file = File::options().write(true).open(game.file(path)).unwrap();
    file.set_modified(time).unwrap();
}

#[test]
fn a_change_that_keeps_the_size_and_time_is_seen() {
    let game = TestProject::new(&[("a.gd", "class_name Bag\nvar first\n")]);
    game.project.refresh();
    assert!(game.symbols().declares("first"));

    // This is what a file system with a coarse clock does.
    let soon = SystemTime::now() + Duration::from_secs(1);
    set_modified(&game, "a.gd", soon);
    game.project.refresh();
    game.write("a.gd", "class_name Bag\nvar other\n");
    set_modified(&game, "a.gd", soon);
    assert!(game.symbols().declares("other"));
}

#[test]
fn new_and_deleted_files_are_seen() {
    let game = TestProject::new(&[("a.gd", "class_name Bag\n")]);
    game.project.refresh();
    game.write("new/b.gd", "class_name Box\nvar lid\n");
    fs::remove_file(game.file("a.gd")).unwrap();
    assert_eq!(global_names(&game), ["Box"]);
    assert!(game.symbols().declares("lid"));
}

#[test]
fn a_folder_is_forgotten_once_godot_ignores_it() {
    for marker in ["new/.gdignore", "new/project.godot"] {
        let game = TestProject::new(&[("new/b.gd", "class_name Box\n")]);
        assert_eq!(global_names(&game), ["Box"]);
        game.write(marker, "");
        assert!(global_names(&game).is_empty(), "{marker}");
    }
}

#[test]
fn files_in_many_folders_are_all_read() {
    let game = TestProject::new(&[]);
    for number in 0..200 {
        let text = format!("class_name Class{number}");
        game.write(&format!("{number}/in/a.gd"), &text);
    }
    assert_eq!(global_names(&game).len(), 200);
}

#[test]
fn a_script_that_is_too_large_to_cache_is_still_known() {
    let members: String = (0..20_000).map(|n| format!("var member_{n}\n")).collect();
    let game = TestProject::new(&[("a.gd", &format!("class_name Huge\n{members}"))]);
    assert_eq!(game.symbols().members_of("Huge").len(), 20_000);
}

#[test]
fn a_damaged_uid_file_makes_no_global_name() {
    for uid in ["", "Bag"] {
        let game = TestProject::new(&[("a.gd", "var a"), ("a.gd.uid", uid)]);
        assert!(global_names(&game).is_empty(), "{uid}");
    }
}

#[test]
#[cfg(unix)]
fn links_that_lead_out_of_the_project_are_not_followed() {
    use std::os::unix::fs::symlink;

    let game = TestProject::new(&[("../outside/leak.gd", "class_name Leak\nvar password")]);
    symlink(game.file("../outside"), game.file("linked")).unwrap();
    symlink(game.file("../outside/leak.gd"), game.file("link.gd")).unwrap();
    assert!(global_names(&game).is_empty());
    for path in ["res://linked/leak.gd", "res://link.gd"] {
        assert!(game.symbols().members_of(path).is_empty(), "{path}");
    }
}
