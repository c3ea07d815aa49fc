//! What Godex costs the editor: each key, each stage of a request, enabling, and memory.
//!
//! `--memory` measures only the last.

use std::time::Duration;

use godex_testkit::editor::Editor;
use godex_testkit::meter::{self, median, unix_time};
use godex_testkit::rig::Rig;
use godex_testkit::service::{Gate, Response};
use serde_json::{Value, json};

const SIZES: [usize; 5] = [60, 500, 3_000, 10_000, 30_000];
const ROUNDS: usize = 5;
const KEYS: &str =
    "the quick brown fox jumps over the lazy dog and goes on running until the line is long";

fn main() {
    if !std::env::args().any(|argument| argument == "--memory") {
        breadth();
    }
    memory();
}

fn breadth() {
    let rig = Rig::start(Editor::builder().setting("GodexCLI/keep_warm", true));
    meter::attach(&rig);
    println!("Medians of {ROUNDS}, with keep_warm and no network delay. A frame is 6.9 ms.");
    println!(
        "lines | µs a key with 0, 1, 4 requests, and for the timing alone | ms, last key to request: #I, #F, shortcut, #I as the fourth | ms, answer to buffer: unchecked, checked, 4 at once | longest step, ms"
    );
    for size in SIZES {
        rig.open(&format!("res://lines_{size}.gd"), &script(size));
        // A headless editor is so small that every key would scroll it.
        rig.run("edit.custom_minimum_size = Vector2(1200, 700)");
        meter::time_handlers(&rig);
        let middle = size / 2 / 5 * 5 + 3;
        let reset = || {
            rig.run("while edit.has_undo(): edit.undo()\nawait d.frames(2)");
            rig.run_with(
                "edit.set_caret_line(args)\nedit.set_caret_column(999)\nedit.center_viewport_to_caret()",
                middle,
            );
        };
        let keys = [(0, false), (1, false), (4, false), (0, true)].map(|(count, is_dry)| {
            rig.run_with("d.kept.meter.is_dry = args", is_dry);
            reset();
            let gate = start(&rig, count);
            let cost = key_cost(&rig);
            finish(&rig, &gate, count);
            cost
        });
        rig.run("d.kept.meter.is_dry = false");
        meter::read(&rig);
        let sample = |measure: &dyn Fn() -> f64| {
            median(Vec::from_iter((0..ROUNDS).map(|_| {
                reset();
                measure()
            })))
        };
        let fires = [
            ("\n#I a /", "#", 0),
            ("\n#F a\nprint(1)\n/", "#", 0),
            ("", "", 0),
            ("\n#I a /", "#", 3),
        ]
        .map(|(typed, key, others)| sample(&|| fire(&rig, typed, key, others)));
        let lands = [(false, 1), (true, 1), (true, 4)].map(|(check, count)| {
            rig.set("check_before_apply", check);
            sample(&|| finish(&rig, &start(&rig, count), count))
        });
        println!(
            "{size:5} | {keys:.1?} | {fires:.1?} | {lands:.1?} | {:.1}",
            meter::read(&rig).longest_step as f64 / 1000.0
        );
        reset();
    }
    rig.run("await d.sleep(2)");
    meter::read(&rig);
    rig.frames(200);
    println!(
        "Frames out of 200 in which Godex ran while idle: {}",
        meter::read(&rig).busy_frames
    );
    for size in [60, 3_000, 30_000] {
        rig.open_existing(&format!("res://lines_{size}.gd"));
        let enable = |_| {
            rig.set_addon_enabled(false);
            let body = "var start = Time.get_ticks_usec()\nEditorInterface.set_plugin_enabled('godex-cli', true)\n\
                        var spent = Time.get_ticks_usec() - start\nawait d.frames(3)\nreturn spent";
            (number(rig.run(body)) + meter::read(&rig).longest_step as f64) / 1000.0
        };
        println!(
            "Enabling, with {size} lines in front: {:.1} ms",
            median((0..ROUNDS).map(enable).collect())
        );
    }
}

/// Requests that the model holds until the gate is released. Each answer also declares a member.
fn start(rig: &Rig, count: usize) -> Gate {
    let (gate, before) = (Gate::default(), rig.service.requests().len());
    for index in 0..count {
        let fields = json!({ "code": format!("total += extra_{index}"), "declarations": [format!("var extra_{index} := 1")] });
        rig.reply_after("", Response::new().gate(&gate), fields);
        rig.type_burst("\n#I add /#");
    }
    rig.service.wait_for_requests(before + count);
    gate
}

/// Milliseconds from the model's last event to the last change of the buffer.
fn finish(rig: &Rig, gate: &Gate, count: usize) -> f64 {
    let reports = rig.reports().len();
    rig.run(
        "await d.sleep(0.3)\nd.kept.note = func(): d.kept.changed = Time.get_unix_time_from_system()\n\
         edit.text_changed.connect(d.kept.note)",
    );
    gate.release();
    while rig.reports().len() < reports + count {
        std::thread::sleep(Duration::from_millis(50));
    }
    let changed =
        rig.run("edit.text_changed.disconnect(d.kept.note)\nreturn d.kept.get('changed', 0)");
    let completed = rig
        .service
        .requests()
        .iter()
        .rev()
        .take(count)
        .filter_map(|request| request.completed_at())
        .max();
    completed.map_or(0.0, |completed| {
        (number(changed) - unix_time(completed)) * 1000.0
    })
}

/// Godex's handlers, drawing and frame work, with one key in each frame.
fn key_cost(rig: &Rig) -> f64 {
    rig.type_burst("\n# ");
    rig.run("await d.sleep(2)");
    let body = "var costs = []\nfor key in args:\n    d.kept.meter.take()\n    await d.type_text(key, true)\n    \
                costs.append(d.kept.meter.spent)\nreturn costs";
    median(serde_json::from_value(rig.run_with(body, KEYS)).expect("numbers"))
}

fn fire(rig: &Rig, typed: &str, key: &str, others: usize) -> f64 {
    let gate = start(rig, others);
    rig.respond("", |_| Response::new().hang());
    let before = rig.service.requests().len();
    rig.type_burst(typed);
    let body = "await d.sleep(0.4)\nvar now = Time.get_unix_time_from_system()\n\
                if args: await d.type_text(args)\nelse: await d.press('alt+enter')\nreturn now";
    let pressed = number(rig.run_with(body, key));
    let arrived = rig.service.wait_for_requests(before + 1)[before].at;
    let wait = (unix_time(arrived) - pressed) * 1000.0;
    rig.report_of(|| rig.press("escape"));
    finish(rig, &gate, others);
    wait
}

fn memory() {
    let settle = |editor: &Editor| {
        editor.open("res://a.gd", &script(60));
        editor.run("await d.sleep(5)");
        meter::footprint(editor).0
    };
    let without = median(
        (0..3)
            .map(|_| settle(&Editor::builder().without_addon().start()))
            .collect(),
    );
    let with = median(
        (0..3)
            .map(|_| settle(&Rig::start(Editor::builder())))
            .collect(),
    );
    println!(
        "Resident memory, idle: {without:.1} MB without Godex, {with:.1} MB with it: {:+.1}",
        with - without
    );

    // Godot's undo history and Output grow with any typing and printing, so they are kept short.
    let rig = Rig::start(
        Editor::builder()
            .setting("GodexCLI/keep_warm", true)
            .setting("run/output/max_lines", 100),
    );
    let mut footprints = vec![settle(&rig)];
    let requests = "for request in 25:
    edit.set_caret_line(8)
    edit.set_caret_column(999)
    await d.type_text('\\n#I add /#', true)
    while edit.get_line(9).contains('#I'): await d.frames(1)
    edit.remove_line_at(9)
    edit.clear_undo_history()";
    for batch in 1..=20 {
        (0..25)
            .for_each(|index| rig.reply(json!({ "code": format!("total += {batch} * {index}") })));
        rig.run(requests);
        footprints.extend((batch % 4 == 0).then(|| meter::footprint(&rig).0));
    }
    println!("After 0, 100 ... 500 requests: {footprints:.1?} MB");
}

fn script(lines: usize) -> String {
    let function = |index| {
        format!(
            "\nfunc step_{index}(total: int) -> int:\n\ttotal += {index}\n\ttotal *= 2\n\treturn total\n"
        )
    };
    format!(
        "extends Node\n{}",
        (0..lines / 5).map(function).collect::<String>()
    )
}

fn number(value: Value) -> f64 {
    value.as_f64().expect("a number")
}
