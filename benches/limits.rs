//! Tries each stated limit from both sides and at ten times its size, in the real editor, and
//! prints the outcome, the time and the memory.

use std::time::Instant;

use godex_testkit::editor::Editor;
use godex_testkit::meter;
use godex_testkit::rig::Rig;
use godex_testkit::service::Response;
use serde_json::{Value, json};

const PATH: &str = "res://limits.gd";
const MIB: usize = 1024 * 1024;
const MAX_OUTCOME_CHARACTERS: usize = 120;

fn main() {
    let rig = Rig::start(Editor::builder());
    meter::attach(&rig);
    rig.open(PATH, "");

    for size in [8_000, 8_001, 80_000] {
        rig.reply(short_answer());
        let name = format!("prompt of {size} characters");
        attempt(&rig, &name, &function_with_marker(&"é".repeat(size)));
    }
    for size in [3_000, 3_001, 30_000] {
        let block = statements(size);
        rig.reply(json!({ "code": block.replace("+=", "-=") }));
        let name = format!("block of {size} lines, all changed");
        attempt(&rig, &name, &function("a", &format!("\t#F\n{block}\t#/")));
    }
    for size in [10_000, 10_001, 100_000] {
        rig.reply(json!({ "code": statements(size) }));
        let name = format!("answer of {size} lines");
        attempt(&rig, &name, &function_with_marker("x"));
    }
    for size in [8 * MIB - 1024, 8 * MIB, 80 * MIB] {
        let commentary = Response::new().commentary(&"a".repeat(size));
        rig.reply_after("", commentary, short_answer());
        let name = format!("event with {size} bytes of text");
        attempt(&rig, &name, &function_with_marker("x"));
    }
    for size in [10_000, 100_000] {
        rig.reply(short_answer());
        let name = format!("script of {size} lines");
        attempt(&rig, &name, &(functions(size) + &function_with_marker("x")));
    }
}

/// Puts `text` in the buffer, types the `#` that its marker lacks, and prints what came of it.
fn attempt(rig: &Rig, name: &str, text: &str) {
    let body = "
        edit.text = args
        edit.clear_undo_history()
        edit.set_caret_line(edit.get_line_count())
        edit.set_caret_column(1000000)
        await d.sleep(3)";
    rig.run_with(body, text);
    let (megabytes_before, _handles) = meter::footprint(rig);
    let reports = rig.reports().len();
    let start = Instant::now();
    meter::read(rig);

    rig.type_text("#");
    // A request that is refused at once gets a label and no report.
    rig.wait_until(|editor| editor.reports().len() > reports || editor.drawn().contains("limit"));

    let seconds = start.elapsed().as_secs_f64();
    let step = meter::read(rig).longest_step / 1000;
    let outcome = match rig.reports().get(reports) {
        Some(report) => shorten(report),
        None => shorten(&rig.drawn()),
    };
    let (megabytes_after, _handles) = meter::footprint(rig);
    let growth = megabytes_after - megabytes_before;
    println!("{name}: {seconds:.2} s, longest step {step} ms, {growth:+.0} MB, {outcome}");
    rig.forget_replies();
}

fn shorten(outcome: &str) -> String {
    let first_line = outcome.lines().next().unwrap_or_default();
    let without_path = first_line.replace(&format!(" ({PATH})"), "");
    without_path.chars().take(MAX_OUTCOME_CHARACTERS).collect()
}

fn short_answer() -> Value {
    json!({ "code": "total += 1" })
}

/// A function that ends in an `#I` marker without its last `#`.
fn function_with_marker(prompt: &str) -> String {
    function("a", &format!("\tpass\n\t#I {prompt} /"))
}

/// Functions of 100 lines each, with this many lines in all.
fn functions(lines: usize) -> String {
    (0..lines / 100)
        .map(|index| function(&format!("a{index}"), &statements(99)))
        .collect()
}

fn function(name: &str, body: &str) -> String {
    format!("func {name}(total: int) -> void:\n{body}")
}

fn statements(count: usize) -> String {
    (0..count)
        .map(|index| format!("\ttotal += {index}\n"))
        .collect()
}
