//! Sends many requests through one editor, with a user's edits and mishaps in between, and checks
//! that Godex keeps its promises:
//!
//! - Godot's compiler accepts the script after each answer.
//! - Every line that the user typed is still in its place.
//! - No other line comes or goes, but those of the answers that were reported as applied.
//! - A request is reported as applied exactly if its answer is in the script.
//! - Variables are initialised in an order that works.
//! - A right answer lands for one call of the model, unless an edit has broken it.
//! - Requests go on after a panic.

mod case;
mod checks;
mod controls;
mod disturbance;
mod model;
mod round;
mod script;
mod tally;

use std::fs;
use std::time::Duration;

use fastrand::Rng;

use crate::editor::{Editor, count_panics, problems_in};
use crate::meter;
use crate::rig::Rig;
use crate::wait::eventually;
use model::Model;
use round::Round;

pub use case::AnswerKind;
pub use disturbance::Disturbance;
pub use tally::Tally;

/// How long Godex's processes may outlive it.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(10);
/// The run has this many parts. The transport changes and the memory is measured after each.
const PARTS: usize = 10;

/// Makes at least this many requests. The seed decides what is done, but not who wins a race.
pub fn run(seed: u64, requests: usize) -> Tally {
    // Enter would accept a completion, and the text would depend on timing.
    let builder = Editor::builder()
        .setting("text_editor/completion/code_complete_enabled", false)
        .allow(controls::PROVOKED_PANIC);
    let model = Model::default();
    let responder = model.clone();
    let rig = Rig::start_with_model(builder, move |request| responder.respond(request));
    for tab in 0..script::TABS {
        rig.open(&script::path(tab), "");
    }
    meter::attach(&rig);

    let mut random = Rng::with_seed(seed);
    let mut tally = Tally::default();
    for part in 0..PARTS {
        rig.set("keep_warm", part % 2 == 1);
        while tally.requests * PARTS < requests * (part + 1) {
            Round::new(&rig, &model, &mut random, &mut tally).run();
        }
        tally.footprints.push(meter::footprint(&rig));
    }
    tally.timing = meter::read(&rig);

    check_log(&rig.log(), &mut tally);
    check_leftovers(&rig, &mut tally);
    if tally.faults.is_empty() {
        rig.finish();
    }
    tally
}

fn check_log(log: &str, tally: &mut Tally) {
    for problem in problems_in(log) {
        if problem.contains(controls::PROVOKED_PANIC) {
            continue;
        }
        // Godot names the place in the lines below.
        let start = log.find(problem).unwrap_or_default();
        let lines: Vec<&str> = log[start..].lines().take(4).collect();
        tally
            .faults
            .push(format!("The editor logged:\n{}", lines.join("\n")));
    }
    let provoked = tally.count_of(Disturbance::Panic);
    let logged = count_panics(log);
    if logged != provoked {
        tally.faults.push(format!(
            "{provoked} panics were provoked, and {logged} logged."
        ));
    }
}

fn check_leftovers(rig: &Rig, tally: &mut Tally) {
    rig.set_addon_enabled(false);
    eventually(CLEANUP_TIMEOUT, || rig.descendants().is_empty());
    for process in rig.descendants() {
        tally.faults.push(format!("A process is left: {process:?}"));
    }
    let files = fs::read_dir(&rig.sandbox().temporary).expect("the sandbox has this folder");
    for file in files.flatten() {
        tally
            .faults
            .push(format!("A file is left: {}", file.path().display()));
    }
}
