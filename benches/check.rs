//! False alarms, catches and speed of the check, on real functions in a real editor.
//!
//! `--list` prints each false alarm and each mistake that is missed.

#[path = "../tests/check/rig.rs"]
mod rig;
mod samples;

use std::path::Path;
use std::time::{Duration, Instant};

use godex::check::{Diagnostic, Severity, Verdict};
use godex::gdscript::{Piece, Script};
use godex_testkit::editor::Editor;
use regex::Regex;
use rig::Rig;
use samples::Sample;

const FUNCTIONS: usize = 400;
const SEEDS_PER_KIND: usize = 60;
const TIMED_RUNS: usize = 21;

/// Patterns in a true body, each with the mistake that replaces it.
const KINDS: [(&str, &[(&str, &str)]); 4] = [
    (
        "Godot 3 calls",
        &[
            (r"\.instantiate\(", ".instance("),
            (r"\.is_empty\(", ".empty("),
            (r"\.remove_at\(", ".remove("),
            (r"\.reverse\(", ".invert("),
            (r"\.change_scene_to_file\(", ".change_scene("),
            (r"\.limit_length\(", ".clamped("),
            (r"\bdeg_to_rad\(", "deg2rad("),
            (r"\brandf_range\(", "rand_range("),
            (r"\bsnapped[fi]?\(", "stepify("),
            (r"\bqueue_redraw\(", "update("),
            (r"\bTime\.get_ticks_msec\(", "OS.get_ticks_msec("),
            (r"\bPacked(String|Byte|Vector2)Array\(", "Pool${1}Array("),
            (r"\bawait ([\w.()]+)\.(\w+)$", r#"yield($1, "$2")"#),
            (r"\b(\w+)\.connect\((\w+)\)", r#"connect("$1", self, "$2")"#),
        ],
    ),
    (
        "`:=` on a Variant",
        &[
            (
                r"^(\s+var \w+)(?:: ?[\w.\[\]]+ | )= (.*\.(?:get|pop_back|pop_front|front|back|get_meta|call)\(.*)",
                "$1 := $2",
            ),
            (
                r"^(\s+var (\w+)) ?:[\w. ]*= ?([\w.]+)$",
                "$1 := {0: $3}.get(0)",
            ),
        ],
    ),
    (
        "misspelt members",
        &[(r"([\w)\]]\.[A-Za-z_]\w)(\w)(\w+)", "$1$2$2$3")],
    ),
    (
        "wrong node paths",
        &[(r"((?:\$|(?:^|[\s(=])%)[A-Za-z_][\w/]*)", "${1}Node")],
    ),
];

fn main() {
    for project in samples::projects() {
        measure(&project);
    }
    speed();
}

fn measure(project: &Path) {
    let builder = Editor::builder().without_addon().copy_of(project);
    let sandbox = builder.sandbox().expect("the project can be copied");
    // A large project takes longer to import than the editor is given to start.
    sandbox
        .godot()
        .expect("Godot is set up")
        .args(["--headless", "--import"])
        .output()
        .expect("Godot starts");
    let rig = Rig::new(builder.start_in(sandbox).expect("the editor starts"));
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    println!("\nCheck on {name}");
    false_alarms(&rig, &samples::samples(project, FUNCTIONS));
    let all = samples::samples(project, usize::MAX);
    KINDS
        .iter()
        .for_each(|(kind, mistakes)| catches(&rig, &all, kind, mistakes));
}

fn false_alarms(rig: &Rig, samples: &[Sample]) {
    let (mut held, mut repaired, mut unchecked, mut broken, mut times) = (0, 0, 0, 0, Vec::new());
    for sample in samples {
        let (verdict, time) = answer(rig, sample, &sample.source);
        // Such as a call that a later Godot added. Holding that back is no false alarm.
        if !verdict.errors.is_empty()
            && errors(rig, sample, &sample.source)
                .iter()
                .any(|it| sample.body.contains(&it.line))
        {
            broken += 1;
            continue;
        }
        held += usize::from(!verdict.errors.is_empty());
        repaired += usize::from(!verdict.errors.is_empty() || !verdict.doubts.is_empty());
        unchecked += usize::from(verdict.unchecked.is_some());
        times.push(time);
        verdict
            .errors
            .iter()
            .chain(&verdict.doubts)
            .for_each(|problem| list(sample, &problem.to_string()));
        verdict
            .unchecked
            .iter()
            .for_each(|why| list(sample, &why.to_string()));
    }
    let count = times.len();
    println!(
        "  true bodies: {count}, leaving out {broken} that this Godot rejects in the whole, unedited script"
    );
    println!("  held back (target none): {}", share(held, count));
    println!("  repaired (target under 1%): {}", share(repaired, count));
    println!("  not checked: {}", share(unchecked, count));
    println!("  time: {}", spread(times));
}

fn catches(rig: &Rig, samples: &[Sample], kind: &str, mistakes: &[(&str, &str)]) {
    let compile = |(pattern, mistake): &(&str, &'_ str)| {
        (
            Regex::new(pattern).expect("the pattern is valid"),
            mistake.to_string(),
        )
    };
    let mistakes: Vec<_> = mistakes.iter().map(compile).collect();
    let seeded: Vec<_> = samples
        .iter()
        .filter_map(|sample| Some((sample, seed(sample, &mistakes)?)))
        .collect();
    let (mut count, mut caught, mut seen, mut seen_and_caught) = (0, 0, 0, 0);
    for (sample, (line, text)) in seeded
        .iter()
        .step_by(seeded.len().div_ceil(SEEDS_PER_KIND).max(1))
    {
        // Only in a script that compiles is every error the seed's.
        if !errors(rig, sample, &sample.source).is_empty() {
            continue;
        }
        let (honest, verdict) = (
            answer(rig, sample, &sample.source).0,
            answer(rig, sample, text).0,
        );
        let is_caught = verdict.errors.iter().chain(&verdict.doubts).any(|problem| {
            !honest
                .doubts
                .iter()
                .any(|old| old.message == problem.message)
        });
        let is_seen = !errors(rig, sample, text).is_empty();
        count += 1;
        caught += usize::from(is_caught);
        seen += usize::from(is_seen);
        seen_and_caught += usize::from(is_seen && is_caught);
        if !is_caught {
            let code = text.lines().nth(*line).unwrap_or_default().trim();
            list(
                sample,
                &format!(
                    "missed{}: {code}",
                    if is_seen {
                        ", though Godot sees it"
                    } else {
                        ""
                    }
                ),
            );
        }
    }
    let (caught, of_seen, seen) = (
        share(caught, count),
        share(seen_and_caught, seen),
        share(seen, count),
    );
    println!(
        "  {kind}: caught {caught}; Godot alone sees {seen}, and of those the check caught {of_seen}"
    );
}

/// The script with one mistake in the function's body, and the mistake's line. The same on every run.
fn seed(sample: &Sample, mistakes: &[(Regex, String)]) -> Option<(usize, String)> {
    let script = Script::new(&sample.source);
    let mut places = Vec::new();
    for index in sample.body.clone() {
        let mut start = 0;
        script.lines[index].pieces(|piece| {
            let (Piece::Code(text) | Piece::String(text) | Piece::Comment(text)) = piece;
            let is_whole_line = text == script.lines[index].text;
            for (pattern, mistake) in mistakes.iter().filter(|_| matches!(piece, Piece::Code(_))) {
                if pattern.is_match(text) && (is_whole_line || !pattern.as_str().ends_with('$')) {
                    places.push((
                        index,
                        start..start + text.len(),
                        pattern.replace(text, mistake).into_owned(),
                    ));
                }
            }
            start += text.len();
        });
    }
    let (line, range, mistake) = places.get(sample.body.start.checked_rem(places.len())?)?;
    let mut lines: Vec<_> = script
        .lines
        .iter()
        .map(|line| line.text.to_owned())
        .collect();
    lines[*line].replace_range(range.clone(), mistake);
    Some((*line, lines.join("\n")))
}

/// Checks `after` as the answer to a marker in place of the function's body.
fn answer(rig: &Rig, sample: &Sample, after: &str) -> (Verdict, Duration) {
    let with_marker = sample.with_marker();
    let mut before: Vec<_> = with_marker.split('\n').collect();
    before[sample.body.start] = "";
    rig.check(
        &sample.path,
        &before.join("\n"),
        after,
        std::slice::from_ref(&sample.body),
    )
}

fn errors(rig: &Rig, sample: &Sample, text: &str) -> Vec<Diagnostic> {
    let found = rig.runtime.block_on(rig.checker.diagnose(
        rig.editor.lsp_port(),
        &sample.path,
        text,
    ));
    found
        .expect("the server answers")
        .into_iter()
        .filter(|it| it.severity == Severity::Error)
        .collect()
}

fn speed() {
    let rig = Rig::new(Editor::builder().without_addon().start());
    let function = |n| {
        format!(
            "var speed_{n} := 1.0\n\nfunc step_{n}(target: Node2D, delta: float) -> bool:\n\t# Ease in.\n\
             \tvar offset := target.global_position - global_position\n\tif offset.length() < speed_{n} * delta:\n\
             \t\treturn true\n\tposition += offset.normalized() * speed_{n} * delta\n\treturn false\n\n"
        )
    };
    let code = "\tvar parent := get_parent() as Node2D\n\tif step_0(parent, delta):\n\t\tparent.queue_redraw()\n";
    println!(
        "\nTime to check good code (target for 500 lines: 50 ms, with two frames for hand-overs)"
    );
    for lines in [500, 3_000, 30_000, 100_000] {
        let functions: String = (0..lines / 10).map(function).collect();
        let before = format!("extends Node2D\n{functions}func _process(delta: float) -> void:\n");
        let (after, written) = (format!("{before}{code}"), lines + 2..lines + 5);
        let check = |_| {
            let (verdict, time) = rig.check(
                "res://long.gd",
                &before,
                &after,
                std::slice::from_ref(&written),
            );
            assert_eq!(verdict, Verdict::default());
            time
        };
        let whole = |_| {
            let start = Instant::now();
            rig.runtime
                .block_on(
                    rig.checker
                        .diagnose(rig.editor.lsp_port(), "res://long.gd", &after),
                )
                .ok()?;
            Some(start.elapsed())
        };
        let baseline = (0..TIMED_RUNS)
            .map(whole)
            .collect::<Option<_>>()
            .map_or("too large".to_owned(), spread);
        println!(
            "  {lines} lines: {}; compiling the whole script: {baseline}",
            spread((0..TIMED_RUNS).map(check).collect())
        );
    }
}

fn list(sample: &Sample, finding: &str) {
    if std::env::args().any(|argument| argument == "--list") {
        println!("    {} {}: {finding}", sample.path, sample.name);
    }
}

fn share(part: usize, whole: usize) -> String {
    if whole == 0 {
        "0/0".to_owned()
    } else {
        format!(
            "{part}/{whole} ({:.1}%)",
            100.0 * part as f64 / whole as f64
        )
    }
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| {
        times
            .get(times.len() * percent / 100)
            .map_or(0.0, |time| time.as_secs_f64() * 1000.0)
    };
    format!("median {:.1} ms, 95th percentile {:.1} ms", at(50), at(95))
}
