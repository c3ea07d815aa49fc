//! Times the check of good code in generated scripts, beside a compile of the whole script.

use std::time::{Duration, Instant};

use godex::check::Verdict;
use godex_testkit::editor::Editor;

use crate::report::spread;
use crate::rig::{Rig, ScriptEdit};

const TIMED_RUNS: usize = 21;
const PATH: &str = "res://long.gd";

/// Ten lines, with `N` for a number.
const MEMBERS: &str = "var speed_N := 1.0

func step_N(target: Node2D, delta: float) -> bool:
\t# Ease in.
\tvar offset := target.global_position - global_position
\tif offset.length() < speed_N * delta:
\t\treturn true
\tposition += offset.normalized() * speed_N * delta
\treturn false

";

const ANSWER: &str = "\tvar parent := get_parent() as Node2D
\tif step_0(parent, delta):
\t\tparent.queue_redraw()
";

pub fn measure() {
    let rig = Rig::new(Editor::builder().without_addon().start());
    println!(
        "\nTime to check good code (target for 500 lines: 50 ms, with two frames for hand-overs)"
    );
    for lines in [500, 1_000, 3_000, 30_000, 100_000] {
        let edit = edit_in_script_of(lines);
        let whole = match time_whole_compiles(&rig, &edit.after) {
            Some(times) => spread(times),
            None => "too large".to_owned(),
        };
        let checks = spread(time_checks(&rig, &edit));
        println!("  {lines} lines: {checks}; compiling the whole script: {whole}");
    }
}

fn edit_in_script_of(lines: usize) -> ScriptEdit {
    let mut before = String::from("extends Node2D\n");
    for index in 0..lines / MEMBERS.lines().count() {
        before += &MEMBERS.replace("_N", &format!("_{index}"));
    }
    before += "func _process(delta: float) -> void:\n";
    let start = before.lines().count();
    let written = start..start + ANSWER.lines().count();
    ScriptEdit {
        after: format!("{before}{ANSWER}"),
        before,
        written: vec![written],
    }
}

fn time_checks(rig: &Rig, edit: &ScriptEdit) -> Vec<Duration> {
    let mut times = Vec::new();
    for _ in 0..TIMED_RUNS {
        let (verdict, time) = rig.check(PATH, edit);
        assert_eq!(verdict, Verdict::default());
        times.push(time);
    }
    times
}

/// `None` if the script is too large to compile.
fn time_whole_compiles(rig: &Rig, text: &str) -> Option<Vec<Duration>> {
    let mut times = Vec::new();
    for _ in 0..TIMED_RUNS {
        let start = Instant::now();
        let diagnose = rig.checker.diagnose(rig.editor.lsp_port(), PATH, text);
        rig.runtime.block_on(diagnose).ok()?;
        times.push(start.elapsed());
    }
    Some(times)
}
