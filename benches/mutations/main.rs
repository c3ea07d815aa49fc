//! Answers real functions the ways that models do, rightly and wrongly, and counts what lands.
//!
//! The session is the real one. Nothing is compiled, so no mistake is caught by Godot's help.
//! `--list` prints each case that goes wrong. It fails if a wrong result lands silently, or if 1%
//! of the right answers are held or repaired.

mod case;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/session/fixture/mod.rs"]
mod fixture;
mod function;
mod history;
mod right;
#[allow(dead_code, reason = "other benchmarks use the rest")]
#[path = "../samples/mod.rs"]
mod samples;
mod tally;
mod typing;
mod wrong;

use std::path::PathBuf;
use std::process::ExitCode;

use case::Kind;
use function::Function;
use samples::Sample;
use tally::Tally;

const MAX_FUNCTIONS: usize = 400;
const MAX_NEEDLESS_SHARE: f64 = 0.01;

fn main() -> ExitCode {
    let projects = samples::projects();
    let mut samples = Vec::new();
    for project in &projects {
        samples.extend(samples::samples(project, MAX_FUNCTIONS));
    }
    println!("{} functions", samples.len());

    let mut right = measure("Right answers", &right::KINDS, &samples);
    right += measure(
        "Right answers, while the user types",
        &typing::KINDS,
        &samples,
    );
    let wrong = measure("Wrong answers", &wrong::KINDS, &samples);
    measure_history(&projects);

    let silent = right.silently_wrong + wrong.silently_wrong;
    let needless = right.share_stopped();
    println!("\nSilently wrong results: {silent}");
    println!("Right answers held or repaired: {:.2}%", 100.0 * needless);
    if silent > 0 || needless >= MAX_NEEDLESS_SHARE {
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn measure(title: &str, kinds: &[Kind], samples: &[Sample]) -> Tally {
    Tally::print_heading(title);
    let mut total = Tally::default();
    for kind in kinds {
        let mut tally = Tally::default();
        let mut random = fastrand::Rng::with_seed(seed());
        for sample in samples {
            if let Some(case) = (kind.make)(&Function::new(sample), &mut random) {
                tally.count(kind.name, &sample.path, &case);
            }
        }
        tally.print(kind.name);
        total += tally;
    }
    total.print("All");
    total
}

/// These are not counted towards the targets: a commit's subject says less than a prompt would.
fn measure_history(projects: &[PathBuf]) {
    Tally::print_heading("Functions as their authors changed them");
    let mut whole = Tally::default();
    let mut edited = Tally::default();
    for project in projects {
        for rewrite in history::rewrites(project) {
            whole.count("Whole", &rewrite.commit, &rewrite.as_code());
            edited.count("As edits", &rewrite.commit, &rewrite.as_edits());
        }
    }
    whole.print("Written out whole");
    edited.print("As edits");
}

/// `--seed=N` gives other cases.
fn seed() -> u64 {
    let mut arguments = std::env::args();
    let seed = arguments.find_map(|argument| argument.strip_prefix("--seed=")?.parse().ok());
    seed.unwrap_or(0)
}
