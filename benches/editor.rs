//! What Godex costs the editor: each key, each stage of a request, enabling, and memory.
//!
//! `--memory` measures only the last.

use std::env;
use std::thread::sleep;
use std::time::Duration;

use godex_testkit::editor::Editor;
use godex_testkit::meter::{self, median, unix_time};
use godex_testkit::rig::Rig;
use godex_testkit::service::{Gate, Request, Response};
use serde_json::json;

/// The lengths of the scripts, in lines.
const SIZES: [usize; 5] = [60, 500, 3_000, 10_000, 30_000];
const LINES_PER_FUNCTION: usize = 5;
const ROUNDS: usize = 5;
const MEMORY_ROUNDS: usize = 3;
const REQUESTS_PER_BATCH: usize = 25;

fn main() {
    if !env::args().any(|argument| argument == "--memory") {
        print_times();
    }
    print_idle_memory();
    print_memory_over_many_requests();
}

fn print_times() {
    let rig = Rig::start(Editor::builder().setting("GodexCLI/keep_warm", true));
    meter::attach(&rig);
    println!("Medians of {ROUNDS}, with keep_warm and no network delay. A frame is 6.9 ms.");
    println!(
        "lines | µs a key with 0, 1, 4 requests, and for the timing alone \
         | ms, last key to request: #I, #F, shortcut, #I as the fourth \
         | ms, answer to buffer: unchecked, checked, 4 at once | longest step, ms"
    );
    for size in SIZES {
        print_row(&rig, size);
    }
    print_idle_frames(&rig);
    for size in [60, 3_000, 30_000] {
        rig.open_existing(&script_path(size));
        let time = median((0..ROUNDS).map(|_| time_to_enable(&rig)).collect());
        println!("Enabling, with {size} lines in front: {time:.1} ms");
    }
}

fn print_row(rig: &Rig, size: usize) {
    let tab = TimedTab::open(rig, size);
    let keys = [
        tab.key_cost(0),
        tab.key_cost(1),
        tab.key_cost(4),
        tab.cost_of_timing_a_key(),
    ];
    meter::read(rig);

    let to_request = [
        tab.median_of(|| time_to_request(rig, Trigger::Insert, 0)),
        tab.median_of(|| time_to_request(rig, Trigger::Fix, 0)),
        tab.median_of(|| time_to_request(rig, Trigger::Shortcut, 0)),
        tab.median_of(|| time_to_request(rig, Trigger::Insert, 3)),
    ];

    rig.set("check_before_apply", false);
    let unchecked = tab.median_of(|| HeldRequests::start(rig, 1).land());
    rig.set("check_before_apply", true);
    let checked = tab.median_of(|| HeldRequests::start(rig, 1).land());
    let four_at_once = tab.median_of(|| HeldRequests::start(rig, 4).land());
    let to_buffer = [unchecked, checked, four_at_once];

    let step = meter::read(rig).longest_step as f64 / 1000.0;
    println!("{size:5} | {keys:.1?} | {to_request:.1?} | {to_buffer:.1?} | {step:.1}");
    tab.reset();
}

/// An open script on which Godex's signal handlers are timed.
struct TimedTab<'a> {
    rig: &'a Rig,
    /// A line in the body of the function in the middle.
    caret_line: usize,
}

impl<'a> TimedTab<'a> {
    fn open(rig: &'a Rig, size: usize) -> Self {
        rig.open(&script_path(size), &script_text(size));
        // A headless editor is so small that every key would scroll it.
        rig.run("edit.custom_minimum_size = Vector2(1200, 700)");
        meter::time_handlers(rig);
        let functions_above = size / 2 / LINES_PER_FUNCTION;
        Self {
            rig,
            caret_line: functions_above * LINES_PER_FUNCTION + 3,
        }
    }

    /// Undoes every edit, and puts the caret back in the middle.
    fn reset(&self) {
        let body = "
            while edit.has_undo():
                edit.undo()
            await d.frames(2)
            edit.set_caret_line(args)
            edit.set_caret_column(999)
            edit.center_viewport_to_caret()";
        self.rig.run_with(body, self.caret_line);
    }

    /// Measures several times, each from the same start.
    fn median_of(&self, measure: impl Fn() -> f64) -> f64 {
        let mut values = Vec::new();
        for _ in 0..ROUNDS {
            self.reset();
            values.push(measure());
        }
        median(values)
    }

    /// The microseconds of Godex's handlers, drawing and frame work for a key, with one key in each
    /// frame and this many requests running.
    fn key_cost(&self, running: usize) -> f64 {
        self.reset();
        let requests = HeldRequests::start(self.rig, running);
        self.rig.type_burst("\n# ");
        self.rig.run("await d.sleep(2)");
        let body = "
            var costs = []
            for key in args:
                d.kept.meter.take()
                await d.type_text(key, true)
                costs.append(d.kept.meter.spent)
            return costs";
        let keys = "the quick brown fox jumps over the lazy dog \
                    and goes on running until the line is long";
        let cost = median(self.rig.evaluate(body, keys));
        requests.land();
        cost
    }

    /// The part of [`Self::key_cost`] that is the meter's own.
    fn cost_of_timing_a_key(&self) -> f64 {
        self.rig.run("d.kept.meter.is_dry = true");
        let cost = self.key_cost(0);
        self.rig.run("d.kept.meter.is_dry = false");
        cost
    }
}

/// Requests whose answers the model holds back.
struct HeldRequests<'a> {
    rig: &'a Rig,
    gate: Gate,
    count: usize,
}

impl<'a> HeldRequests<'a> {
    /// Types the markers, and waits until the model has them all. Each answer also declares a
    /// member.
    fn start(rig: &'a Rig, count: usize) -> Self {
        let gate = Gate::default();
        let earlier = rig.service.requests().len();
        for index in 0..count {
            let fields = json!({
                "code": format!("total += extra_{index}"),
                "declarations": [format!("var extra_{index} := 1")],
            });
            rig.reply_after("", Response::new().gate(&gate), fields);
            rig.type_burst("\n#I add /#");
        }
        rig.service.wait_for_requests(earlier + count);
        Self { rig, gate, count }
    }

    /// Lets the answers go, and returns the milliseconds from the model's last event to the last
    /// change of the buffer.
    fn land(self) -> f64 {
        let Self { rig, gate, count } = self;
        let reports = rig.reports().len();
        let start_watching = "
            await d.sleep(0.3)
            d.kept.on_change = func(): d.kept.changed_at = Time.get_unix_time_from_system()
            edit.text_changed.connect(d.kept.on_change)";
        rig.run(start_watching);
        gate.release();
        // This polls slowly, as reading the log takes processor time from what is being measured.
        while rig.reports().len() < reports + count {
            sleep(Duration::from_millis(50));
        }
        let stop_watching = "
            edit.text_changed.disconnect(d.kept.on_change)
            return d.kept.get('changed_at', 0)";
        let changed_at: f64 = rig.evaluate(stop_watching, ());

        let requests = rig.service.requests();
        let latest = requests.iter().rev().take(count);
        match latest.filter_map(Request::completed_at).max() {
            Some(completed_at) => (changed_at - unix_time(completed_at)) * 1000.0,
            None => 0.0,
        }
    }
}

/// A way to start a request.
#[derive(Clone, Copy)]
enum Trigger {
    Insert,
    Fix,
    Shortcut,
}

/// The milliseconds from the last key to the request reaching the model, while others are running.
fn time_to_request(rig: &Rig, trigger: Trigger, running: usize) -> f64 {
    let others = HeldRequests::start(rig, running);
    rig.respond("", |_| Response::new().hang());
    let index = rig.service.requests().len();
    let (first_keys, press_last_key) = match trigger {
        Trigger::Insert => ("\n#I a /", "d.type_text('#')"),
        Trigger::Fix => ("\n#F a\nprint(1)\n/", "d.type_text('#')"),
        Trigger::Shortcut => ("", "d.press('alt+enter')"),
    };
    rig.type_burst(first_keys);
    let body = format!(
        "
        await d.sleep(0.4)
        var now = Time.get_unix_time_from_system()
        await {press_last_key}
        return now"
    );
    let pressed_at: f64 = rig.evaluate(&body, ());
    let arrived_at = unix_time(rig.service.wait_for_requests(index + 1)[index].at);
    rig.report_of(|| rig.press("escape"));
    others.land();
    (arrived_at - pressed_at) * 1000.0
}

fn print_idle_frames(editor: &Editor) {
    editor.run("await d.sleep(2)");
    meter::read(editor);
    editor.frames(200);
    let busy_frames = meter::read(editor).busy_frames;
    println!("Frames out of 200 in which Godex ran while idle: {busy_frames}");
}

/// The milliseconds that ticking the plugin's box takes, with Godex's longest step after it.
fn time_to_enable(editor: &Editor) -> f64 {
    editor.set_addon_enabled(false);
    let body = "
        var start = Time.get_ticks_usec()
        EditorInterface.set_plugin_enabled('godex-cli', true)
        var spent = Time.get_ticks_usec() - start
        await d.frames(3)
        return spent";
    let spent: u64 = editor.evaluate(body, ());
    (spent + meter::read(editor).longest_step) as f64 / 1000.0
}

fn print_idle_memory() {
    let without: Vec<f64> = (0..MEMORY_ROUNDS)
        .map(|_| idle_megabytes(&Editor::builder().without_addon().start()))
        .collect();
    let with: Vec<f64> = (0..MEMORY_ROUNDS)
        .map(|_| idle_megabytes(&Rig::start(Editor::builder())))
        .collect();
    let without = median(without);
    let with = median(with);
    println!(
        "Resident memory, idle: {without:.1} MB without Godex, {with:.1} MB with it: {:+.1}",
        with - without
    );
}

fn print_memory_over_many_requests() {
    // Godot's Output and undo history grow with any printing and typing, so both are kept short.
    let builder = Editor::builder()
        .setting("GodexCLI/keep_warm", true)
        .setting("run/output/max_lines", 100);
    let send_batch = r"
        for request in args:
            edit.set_caret_line(8)
            edit.set_caret_column(999)
            await d.type_text('\n#I add /#', true)
            while edit.get_line(9).contains('#I'):
                await d.frames(1)
            edit.remove_line_at(9)
            edit.clear_undo_history()";

    let rig = Rig::start(builder);
    let mut footprints = vec![idle_megabytes(&rig)];
    for batch in 1..=500 / REQUESTS_PER_BATCH {
        for index in 0..REQUESTS_PER_BATCH {
            rig.reply(json!({ "code": format!("total += {batch} * {index}") }));
        }
        rig.run_with(send_batch, REQUESTS_PER_BATCH);
        if (batch * REQUESTS_PER_BATCH).is_multiple_of(100) {
            let (megabytes, _handles) = meter::footprint(&rig);
            footprints.push(megabytes);
        }
    }
    println!("After 0, 100 ... 500 requests: {footprints:.1?} MB");
}

/// Opens a short script, lets the editor settle, and returns its resident memory.
fn idle_megabytes(editor: &Editor) -> f64 {
    editor.open("res://a.gd", &script_text(60));
    editor.run("await d.sleep(5)");
    let (megabytes, _handles) = meter::footprint(editor);
    megabytes
}

fn script_path(lines: usize) -> String {
    format!("res://lines_{lines}.gd")
}

fn script_text(lines: usize) -> String {
    let mut text = String::from("extends Node\n");
    for index in 0..lines / LINES_PER_FUNCTION {
        text += &format!(
            "\nfunc step_{index}(total: int) -> int:\n\
             \ttotal += {index}\n\
             \ttotal *= 2\n\
             \treturn total\n"
        );
    }
    text
}
