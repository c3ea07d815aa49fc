//! False alarms, catches and speed of the check, on real functions in a real editor.
//!
//! `--list` prints each false alarm and each mistake that is missed.

mod answers;
mod declarations;
mod half_typed;
mod mistakes;
mod report;
#[path = "../../tests/check/rig.rs"]
mod rig;
#[path = "../samples/mod.rs"]
mod samples;
mod speed;

use std::path::Path;

use godex_testkit::editor::Editor;
use rig::Rig;

const MAX_FUNCTIONS: usize = 400;

fn main() {
    for project in samples::projects() {
        measure(&project);
    }
    speed::measure();
}

fn measure(project: &Path) {
    let rig = open_copy(project);
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    println!("\nCheck on {name}");
    let some = samples::samples(project, MAX_FUNCTIONS);
    let all = samples::samples(project, usize::MAX);
    answers::count_false_alarms(&rig, &some);
    for kind in &mistakes::KINDS {
        answers::count_catches(&rig, &all, kind);
    }
    declarations::compare_with_whole_script(&rig, &all);
    half_typed::count_checked(&rig, &some);
}

fn open_copy(project: &Path) -> Rig {
    let builder = Editor::builder().without_addon().copy_of(project);
    let sandbox = builder.sandbox().expect("the project can be copied");
    // A large project takes longer to import than the editor is given to start.
    let mut import = sandbox.godot().expect("Godot is set up");
    import.args(["--headless", "--import"]);
    import.output().expect("Godot starts");
    Rig::new(builder.start_in(sandbox).expect("the editor starts"))
}
