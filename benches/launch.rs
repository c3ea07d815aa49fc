//! Times Godex from the last key to the model, and back, beside a plain `codex exec` in the same
//! run.
//!
//! `--live` uses the user's own Codex and sign-in instead of the stand-in service, and spends
//! credits.

#[allow(dead_code, reason = "each benchmark uses its own part")]
mod samples;

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use godex_testkit::editor::{Builder, Editor};
use godex_testkit::live::confirm_spending;
use godex_testkit::meter::{median, unix_time};
use godex_testkit::rig::{self, Rig};
use godex_testkit::service::{Options, Response, baseline_command};
use godex_testkit::workspace::checkout;
use serde_json::{Value, json};

const ROUNDS: usize = 7;
const LIVE_ROUNDS: usize = 2;
const ROUND_TRIP: Duration = Duration::from_millis(80);
const TOKENS_A_SECOND: f64 = 74.0;
/// How many lines around the marker the baseline sends.
const WINDOW_LINES: usize = 40;
const FIX_SCRIPT: &str = "res://godex_bench.gd";

/// A way to ask the model.
#[derive(Clone, Copy)]
enum Contender {
    /// A plain `codex exec`.
    Baseline,
    /// Godex with its default settings.
    Default,
    KeepWarm,
}

impl Contender {
    const ALL: [Self; 3] = [Self::Baseline, Self::Default, Self::KeepWarm];

    fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Default => "default",
            Self::KeepWarm => "keep_warm",
        }
    }
}

/// One request, as Godex and the baseline each get it.
struct LaunchCase {
    path: String,
    text: String,
    /// The line at whose end the keys are typed.
    line: usize,
    keys: String,
    baseline_prompt: String,
}

/// One timed request. Its moments are in seconds of Unix time.
struct TimedRequest {
    started_at: f64,
    ended_at: f64,
    /// The last line that Codex or Godex printed, which has the token counts.
    usage: String,
}

impl TimedRequest {
    fn seconds(&self) -> f64 {
        self.ended_at - self.started_at
    }
}

/// One contender's figures over all rounds.
#[derive(Default)]
struct LaunchFigures {
    milliseconds_to_request: Vec<f64>,
    request_bytes: usize,
}

fn main() {
    let is_live = env::args().any(|argument| argument == "--live");
    for project in samples::projects() {
        println!("\n{}", project.display());
        if is_live {
            compare_live(&project);
        } else {
            let options = Options {
                round_trip: ROUND_TRIP,
                ..Options::default()
            };
            let rig = Rig::start_with(editor_in(&project), options);
            compare_time_to_request(&rig, &insert_case(&project));
            compare_small_change(&rig);
        }
    }
}

fn editor_in(project: &Path) -> Builder {
    let builder = Editor::builder().copy_of(project);
    builder.file(FIX_SCRIPT, fix_case().text)
}

fn compare_time_to_request(rig: &Rig, case: &LaunchCase) {
    let mut all_figures: [LaunchFigures; 3] = Default::default();
    for round in 0..=ROUNDS {
        for (contender, figures) in Contender::ALL.into_iter().zip(&mut all_figures) {
            rig.reply(json!({ "code": "print(\"hello\")" }));
            let index = rig.service.requests().len();
            let timed = run(contender, case, rig, rig.service.launcher());
            let request = &rig.service.requests()[index];
            figures.request_bytes = request.size;
            // The first round only fills Codex's own caches.
            if round > 0 {
                let seconds = unix_time(request.at) - timed.started_at;
                figures.milliseconds_to_request.push(seconds * 1000.0);
            }
        }
    }

    println!(
        "Last key to model request, median of {ROUNDS}, in {} ({} lines):",
        case.path,
        case.text.lines().count()
    );
    let [baseline, ..] = &all_figures;
    let baseline_wait = median(baseline.milliseconds_to_request.clone());
    for (contender, figures) in Contender::ALL.into_iter().zip(&all_figures) {
        let name = contender.name();
        let wait = median(figures.milliseconds_to_request.clone());
        let sooner = baseline_wait / wait;
        let bytes = figures.request_bytes;
        let share = 100 * bytes / baseline.request_bytes;
        println!("  {name:10} {wait:7.1} ms {sooner:6.2}x   {bytes:6} bytes {share:3}%");
    }
}

/// Compares the baseline, which gives the whole block back, with Godex's answer of edits.
fn compare_small_change(rig: &Rig) {
    let mut edits = Vec::new();
    let mut whole_block = long_function();
    for number in [20, 50, 80] {
        let find = format!("{number}) * scale");
        let replace = format!("{number}) / scale");
        whole_block = whole_block.replace(&find, &replace);
        edits.push(json!({ "find": find, "replace": replace }));
    }
    println!(
        "A 3-line change in a 100-line block, scripted, at {TOKENS_A_SECOND} tokens a second:"
    );
    print_paced_answer(rig, Contender::Baseline, json!({ "code": whole_block }));
    print_paced_answer(rig, Contender::Default, json!({ "edits": edits }));
}

fn print_paced_answer(rig: &Rig, contender: Contender, fields: Value) {
    let (sender, answer_size) = mpsc::channel();
    rig.respond("", move |request| {
        let answer = rig::answer(request, &fields).to_string();
        sender.send(answer.len()).expect("the benchmark listens");
        Response::answer(answer).pace(TOKENS_A_SECOND)
    });
    let seconds = run(contender, &fix_case(), rig, rig.service.launcher()).seconds();
    let bytes = answer_size.recv().expect("it was answered");
    let name = contender.name();
    println!("  {name:10} {bytes:6} bytes of output, done after {seconds:.1} s");
}

/// Times whole requests and prints the tokens that Codex reports, since the real service's side
/// cannot be seen.
fn compare_live(project: &Path) {
    let codex = which::which("codex").expect("--live needs `codex` on the PATH, signed in");
    let cases = [insert_case(project), fix_case()];
    let requests = cases.len() * LIVE_ROUNDS * Contender::ALL.len();
    confirm_spending(&format!(
        "--live sends {requests} real requests on your own Codex sign-in, and SPENDS CREDITS."
    ));
    let editor = editor_in(project)
        .with_users_sign_in()
        .setting("GodexCLI/codex_executable", &codex)
        .start();
    for case in cases {
        println!("{}", case.keys.trim());
        for contender in Contender::ALL.repeat(LIVE_ROUNDS) {
            let timed = run(contender, &case, &editor, &codex);
            let name = contender.name();
            println!("  {name:10} {:5.1} s  {}", timed.seconds(), timed.usage);
        }
    }
}

fn run(contender: Contender, case: &LaunchCase, editor: &Editor, codex: &Path) -> TimedRequest {
    match contender {
        Contender::Baseline => return run_baseline(codex, editor.project(), case),
        Contender::Default => editor.set("keep_warm", false),
        Contender::KeepWarm => editor.set("keep_warm", true),
    }
    run_in_editor(editor, case)
}

/// Types at about 16 keys a second. The time starts at the last key.
fn run_in_editor(editor: &Editor, case: &LaunchCase) -> TimedRequest {
    editor.open_existing(&case.path);
    editor.run_with("edit.text = args\nawait d.sleep(2)", &case.text);
    editor.set_caret_at_end_of(case.line);
    let type_keys = "
        var pressed_at
        for key in args:
            await d.sleep(0.06)
            pressed_at = Time.get_unix_time_from_system()
            await d.type_text(key)
        return pressed_at";
    let mut started_at = 0.0;
    let report = editor.report_of(|| started_at = editor.evaluate(type_keys, &case.keys));
    TimedRequest {
        started_at,
        ended_at: unix_time(Instant::now()),
        usage: report.lines().last().unwrap_or_default().trim().into(),
    }
}

/// Runs a plain `codex exec`. The time starts with its prompt ready, and ends with the turn, as the
/// process stays for seconds after that.
fn run_baseline(codex: &Path, project: &Path, case: &LaunchCase) -> TimedRequest {
    let schema = checkout().join("schemas/insert_schema.json");
    let started_at = unix_time(Instant::now());
    let mut child = baseline_command(codex, project, &schema)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("Codex starts");
    let mut stdin = child.stdin.take().expect("stdin is piped");
    let prompt = case.baseline_prompt.as_bytes();
    stdin.write_all(prompt).expect("Codex reads");
    // Codex begins once its input is closed.
    drop(stdin);

    let stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
    let mut events = stdout.lines().map_while(Result::ok);
    let last = events.find(|line| line.contains("turn.completed") || line.contains("turn.failed"));
    let ended_at = unix_time(Instant::now());
    child.wait().expect("Codex ends");
    TimedRequest {
        started_at,
        ended_at,
        usage: last.unwrap_or_default(),
    }
}

/// An insertion at the end of a function, in the project's script of median length.
fn insert_case(project: &Path) -> LaunchCase {
    let mut one_per_script = samples::samples(project, usize::MAX);
    one_per_script.dedup_by(|a, b| a.path == b.path);
    one_per_script.sort_by_key(|sample| (sample.source.lines().count(), sample.path.clone()));
    let sample = &one_per_script[one_per_script.len() / 2];

    let prompt = "print a short greeting here";
    let line = sample.body.end - 1;
    let window: Vec<&str> = sample
        .source
        .split('\n')
        .skip(line.saturating_sub(WINDOW_LINES / 2))
        .take(WINDOW_LINES)
        .collect();
    LaunchCase {
        path: sample.path.clone(),
        text: sample.source.to_string(),
        line,
        keys: format!("\n#I {prompt} /#"),
        baseline_prompt: baseline_prompt(&window.join("\n"), prompt),
    }
}

/// A change to three lines of [`long_function`].
fn fix_case() -> LaunchCase {
    let function = long_function();
    let prompt = "divide instead in the lines for 20, 50 and 80";
    let rewrite = format!("Rewrite this block and give all of it back: {prompt}");
    LaunchCase {
        path: FIX_SCRIPT.into(),
        text: format!("extends Node\n\n{function}\n"),
        line: 1,
        keys: format!("#F {prompt} /#"),
        baseline_prompt: baseline_prompt(&function, &rewrite),
    }
}

/// A function of 100 lines.
fn long_function() -> String {
    let body: String = (1..99)
        .map(|number| format!("\ttotal += sqrt({number}) * scale\n"))
        .collect();
    format!("func weigh(total: float, scale: float) -> float:\n{body}\treturn total")
}

fn baseline_prompt(code: &str, request: &str) -> String {
    let instructions = concat!(
        include_str!("../context/base.md"),
        include_str!("../context/gdscript_guardrails.md")
    );
    format!("{instructions}\n{code}\n{request}")
}
