//! Each stated limit from both sides and at ten times its size, in the real editor: the outcome, time and memory.

use std::time::Instant;

use godex_testkit::editor::Editor;
use godex_testkit::meter;
use godex_testkit::rig::Rig;
use godex_testkit::service::Response;
use serde_json::json;

const MIB: usize = 1024 * 1024;

fn main() {
    let rig = Rig::start(Editor::builder());
    meter::attach(&rig);
    rig.open("res://limits.gd", "");
    let lines = |count: usize| {
        (0..count)
            .map(|index| format!("\ttotal += {index}\n"))
            .collect::<String>()
    };
    let function = |body: &str| format!("func a(total: int) -> void:\n{body}");
    let insert = function("\tpass\n\t#I x /");
    let pass = || json!({ "code": "total += 1" });

    for size in [8_000, 8_001, 80_000] {
        rig.reply(pass());
        attempt(
            &rig,
            &format!("prompt of {size} characters"),
            &function(&format!("\tpass\n\t#I {} /", "é".repeat(size))),
        );
    }
    for size in [3_000, 3_001, 30_000] {
        rig.reply(json!({ "code": lines(size).replace("+=", "-=") }));
        attempt(
            &rig,
            &format!("block of {size} lines, all changed"),
            &function(&format!("\t#F\n{}\t#/", lines(size))),
        );
    }
    for size in [10_000, 10_001, 100_000] {
        rig.reply(json!({ "code": lines(size) }));
        attempt(&rig, &format!("answer of {size} lines"), &insert);
    }
    for size in [8 * MIB - 1024, 8 * MIB, 80 * MIB] {
        rig.reply_after("", Response::new().commentary(&"a".repeat(size)), pass());
        attempt(&rig, &format!("event with {size} bytes of text"), &insert);
    }
    for size in [10_000, 100_000] {
        rig.reply(pass());
        let functions: String = (0..size / 100)
            .map(|index| function(&lines(99)).replace(" a(", &format!(" a{index}(")))
            .collect();
        attempt(
            &rig,
            &format!("script of {size} lines"),
            &(functions + &insert),
        );
    }
}

/// Types the `#` that `text` lacks at its end.
fn attempt(rig: &Rig, name: &str, text: &str) {
    let body = "edit.text = args\nedit.clear_undo_history()\nedit.set_caret_line(edit.get_line_count())\n\
                edit.set_caret_column(1000000)\nawait d.sleep(3)";
    rig.run_with(body, text);
    let (memory, reports, start) = (meter::footprint(rig).0, rig.reports().len(), Instant::now());
    meter::read(rig);
    rig.type_text("#");
    rig.wait_until(|_| rig.reports().len() > reports || rig.drawn().contains("limit"));
    let (seconds, step) = (
        start.elapsed().as_secs_f64(),
        meter::read(rig).longest_step / 1000,
    );
    let outcome = rig
        .reports()
        .get(reports)
        .cloned()
        .unwrap_or_else(|| rig.drawn());
    let outcome: String = outcome
        .lines()
        .next()
        .unwrap_or_default()
        .replace(" (res://limits.gd)", "")
        .chars()
        .take(120)
        .collect();
    println!(
        "{name}: {seconds:.2} s, longest step {step} ms, {:+.0} MB, {outcome}",
        meter::footprint(rig).0 - memory
    );
    rig.forget_replies();
}
