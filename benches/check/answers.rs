//! Answers a marker with the function's true body, or with one seeded mistake in it.

use godex::check::{Problem, Verdict};

use crate::mistakes::{MistakeKind, SeededScript, Seeder};
use crate::report::{Share, list, some_of, spread};
use crate::rig::{Rig, ScriptEdit};
use crate::samples::Sample;

const MAX_SEEDS_PER_KIND: usize = 60;

pub fn count_false_alarms(rig: &Rig, samples: &[Sample]) {
    let mut held = Share::default();
    let mut repaired = Share::default();
    let mut unchecked = Share::default();
    let mut broken = 0;
    let mut times = Vec::new();
    for sample in samples {
        let (verdict, time) = rig.check(&sample.path, &answer(sample, &sample.source));
        if !verdict.errors.is_empty() && has_broken_body(rig, sample) {
            broken += 1;
            continue;
        }
        held.count(!verdict.errors.is_empty());
        repaired.count(problems(&verdict).next().is_some());
        unchecked.count(verdict.unchecked.is_some());
        times.push(time);
        for problem in problems(&verdict) {
            list(sample, problem);
        }
        if let Some(reason) = &verdict.unchecked {
            list(sample, reason);
        }
    }
    println!(
        "  true bodies: {}, leaving out {broken} that this Godot rejects in the whole, unedited \
         script",
        times.len()
    );
    println!("  held back (target none): {held}");
    println!("  repaired (target under 1%): {repaired}");
    println!("  not checked: {unchecked}");
    println!("  time: {}", spread(times));
}

/// A true body may have a call that a later Godot added. Holding that back is no false alarm.
fn has_broken_body(rig: &Rig, sample: &Sample) -> bool {
    let errors = rig.errors(&sample.path, &sample.source);
    errors.iter().any(|error| sample.body.contains(&error.line))
}

pub fn count_catches(rig: &Rig, samples: &[Sample], kind: &MistakeKind) {
    let seeder = Seeder::new(kind);
    let mut seeds = Vec::new();
    for sample in samples {
        if let Some(seeded) = seeder.seed(sample) {
            seeds.push((sample, seeded));
        }
    }

    let mut caught = Share::default();
    let mut seen = Share::default();
    let mut caught_of_seen = Share::default();
    for (sample, seeded) in some_of(&seeds, MAX_SEEDS_PER_KIND) {
        // Only in a script that compiles is every error the seed's.
        if !rig.errors(&sample.path, &sample.source).is_empty() {
            continue;
        }
        let is_caught = is_caught(rig, sample, seeded);
        let is_seen = !rig.errors(&sample.path, &seeded.text).is_empty();
        caught.count(is_caught);
        seen.count(is_seen);
        if is_seen {
            caught_of_seen.count(is_caught);
        }
        if !is_caught {
            let remark = if is_seen {
                ", though Godot sees it"
            } else {
                ""
            };
            list(sample, format!("missed{remark}: {}", seeded.line.trim()));
        }
    }
    println!(
        "  {}: caught {caught}; Godot alone sees {seen}, and of those the check caught \
         {caught_of_seen}",
        kind.name
    );
}

/// True if the seeded body gets a finding that the true body does not.
fn is_caught(rig: &Rig, sample: &Sample, seeded: &SeededScript) -> bool {
    let (honest, _) = rig.check(&sample.path, &answer(sample, &sample.source));
    let (verdict, _) = rig.check(&sample.path, &answer(sample, &seeded.text));
    problems(&verdict).any(|problem| honest.doubts.iter().all(|old| old.kind != problem.kind))
}

fn problems(verdict: &Verdict) -> impl Iterator<Item = &Problem> {
    verdict.errors.iter().chain(&verdict.doubts)
}

/// The edit from a marker in place of the function's body to `after`.
fn answer(sample: &Sample, after: &str) -> ScriptEdit {
    let with_marker = sample.with_marker();
    let mut before: Vec<&str> = with_marker.split('\n').collect();
    before[sample.body.start] = "";
    ScriptEdit {
        before: before.join("\n"),
        after: after.to_owned(),
        written: vec![sample.body.clone()],
    }
}
