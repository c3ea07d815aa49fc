//! From the last key to the model, and back, beside a plain `codex exec` in the same run.
//!
//! `--live` uses the user's own Codex and sign-in instead of the stand-in service, and spends credits.

#[allow(dead_code, reason = "each benchmark uses its own part")]
mod samples;

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use godex::gdscript::Script;
use godex_testkit::editor::{Builder, Editor};
use godex_testkit::meter::{median, unix_time};
use godex_testkit::rig::{self, Rig};
use godex_testkit::service::{self, Options, Response};
use serde_json::{Value, json};

const ROUNDS: usize = 7;
const ROUND_TRIP: Duration = Duration::from_millis(80);
const TOKENS_A_SECOND: f64 = 74.0;
const PROMPT: &str = "print a short greeting here";

/// Types at about 16 keys a second, and returns when the last key was pressed.
const TYPE: &str = "edit.set_caret_line(args[0])
edit.set_caret_column(edit.get_line(args[0]).length())
var last
for key in args[1]:
    await d.sleep(0.06)
    last = Time.get_unix_time_from_system()
    await d.type_text(key)
return last";

/// A script, the line to type after, and the keys.
struct Case {
    path: String,
    text: String,
    line: usize,
    keys: String,
    /// The baseline's prompt: instructions, a 40-line window and the request.
    plain: String,
}

fn main() {
    for project in samples::projects() {
        println!("\n{}", project.display());
        if std::env::args().any(|argument| argument == "--live") {
            live(&project)
        } else {
            simulated(&project)
        }
    }
}

fn simulated(project: &Path) {
    let rig = Rig::start_with(
        builder(project),
        Options {
            round_trip: ROUND_TRIP,
            ..Options::default()
        },
    );
    let (mut waits, mut bytes) = ([const { Vec::new() }; 3], [0; 3]);
    let case = insert_case(project);
    for round in 0..=ROUNDS {
        for (way, warm) in [None, Some(false), Some(true)].into_iter().enumerate() {
            rig.reply(json!({ "code": "print(\"hello\")" }));
            let count = rig.service.requests().len();
            let start = run(&rig, rig.service.launcher(), &case, warm).0;
            let request = &rig.service.requests()[count];
            // The first round fills Codex's own caches.
            waits[way].extend((round > 0).then(|| (unix_time(request.at) - start) * 1000.0));
            bytes[way] = request.size;
        }
    }
    let waits = waits.map(median);
    println!(
        "Last key to model request, median of {ROUNDS}, in {} ({} lines):",
        case.path,
        case.text.lines().count()
    );
    for (way, name) in ["baseline", "default", "keep_warm"].into_iter().enumerate() {
        let (sooner, share) = (waits[0] / waits[way], 100 * bytes[way] / bytes[0]);
        println!(
            "  {name:10} {:7.1} ms {sooner:6.2}x   {:6} bytes {share:3}%",
            waits[way], bytes[way]
        );
    }

    let case = fix_case();
    let edits = [20, 50, 80]
        .map(|n| json!({ "find": format!("{n}) * scale"), "replace": format!("{n}) / scale") }));
    let whole = [20, 50, 80].iter().fold(block(), |code, n| {
        code.replace(&format!("{n}) * scale"), &format!("{n}) / scale"))
    });
    println!(
        "A 3-line change in a 100-line block, scripted, at {TOKENS_A_SECOND} tokens a second:"
    );
    for (name, warm, fields) in [
        ("baseline", None, json!({ "code": whole })),
        ("default", Some(false), json!({ "edits": edits })),
    ] {
        let (sender, size) = std::sync::mpsc::channel();
        rig.respond("", move |request| {
            let answer = rig::answer(request, &fields).to_string();
            sender.send(answer.len()).expect("the benchmark listens");
            Response::answer(answer).pace(TOKENS_A_SECOND)
        });
        let (start, end, _) = run(&rig, rig.service.launcher(), &case, warm);
        println!(
            "  {name:10} {:6} bytes of output, done after {:.1} s",
            size.recv().expect("it was answered"),
            end - start
        );
    }
}

/// The service's side cannot be seen, so this times whole requests and prints the tokens that Codex reports.
fn live(project: &Path) {
    let codex = which::which("codex").expect("--live needs `codex` on the PATH, signed in");
    eprintln!(
        "--live sends 12 real requests on your own Codex sign-in, and SPENDS CREDITS. Press Enter to go on."
    );
    assert!(
        std::io::stdin()
            .read_line(&mut String::new())
            .is_ok_and(|read| read > 0),
        "Nothing was sent."
    );
    let editor = builder(project)
        .with_users_sign_in()
        .setting("GodexCLI/codex_executable", &codex)
        .start();
    for case in [insert_case(project), fix_case()] {
        println!("{}", case.keys.trim());
        for (name, warm) in [
            ("baseline", None),
            ("default", Some(false)),
            ("keep_warm", Some(true)),
        ]
        .repeat(2)
        {
            let (start, end, usage) = run(&editor, &codex, &case, warm);
            println!("  {name:10} {:5.1} s  {usage}", end - start);
        }
    }
}

fn builder(project: &Path) -> Builder {
    Editor::builder()
        .copy_of(project)
        .file("godex_bench.gd", fix_case().text)
}

/// The baseline if `warm` is `None`. Returns when it began and ended, and what it said of itself.
fn run(editor: &Editor, codex: &Path, case: &Case, warm: Option<bool>) -> (f64, f64, String) {
    let Some(warm) = warm else {
        return baseline(codex, editor.project(), &case.plain);
    };
    editor.set_setting("GodexCLI/keep_warm", warm);
    editor.open_existing(&case.path);
    editor.run_with("edit.text = args\nawait d.sleep(2)", &case.text);
    let mut start = Value::Null;
    let report = editor.report_of(|| start = editor.run_with(TYPE, json!([case.line, case.keys])));
    (
        start.as_f64().expect("a time"),
        unix_time(Instant::now()),
        report.lines().last().unwrap_or_default().trim().into(),
    )
}

fn baseline(codex: &Path, project: &Path, prompt: &str) -> (f64, f64, String) {
    let schema = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("schemas/insert_schema.json");
    let start = unix_time(Instant::now());
    let mut command = service::baseline_command(codex, project, &schema);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("Codex starts");
    child
        .stdin
        .take()
        .expect("piped")
        .write_all(prompt.as_bytes())
        .expect("Codex reads");
    let mut lines = BufReader::new(child.stdout.take().expect("piped"))
        .lines()
        .map_while(Result::ok);
    let last = lines.find(|line| line.contains("turn.completed") || line.contains("turn.failed"));
    let end = unix_time(Instant::now());
    child.wait().expect("Codex ends");
    (start, end, last.unwrap_or_default())
}

/// At the end of a function in the project's script of median length.
fn insert_case(project: &Path) -> Case {
    let mut all = samples::samples(project, usize::MAX);
    all.sort_by_key(|sample| (sample.source.lines().count(), sample.path.clone()));
    all.dedup_by(|a, b| a.path == b.path);
    let sample = &all[all.len() / 2];
    let (text, line) = (sample.source.to_string(), sample.body.end - 1);
    let lines = Script::new(&text)
        .lines
        .iter()
        .skip(line.saturating_sub(20))
        .take(40)
        .map(|line| line.text)
        .collect::<Vec<_>>();
    let plain = plain(&lines.join("\n"), PROMPT);
    Case {
        path: sample.path.clone(),
        keys: format!("\n#I {PROMPT} /#"),
        text,
        line,
        plain,
    }
}

fn fix_case() -> Case {
    let request = "divide instead in the lines for 20, 50 and 80";
    let plain = plain(
        &block(),
        &format!("Rewrite this block and give all of it back: {request}"),
    );
    Case {
        path: "res://godex_bench.gd".into(),
        text: format!("extends Node\n\n{}\n", block()),
        line: 1,
        keys: format!("#F {request} /#"),
        plain,
    }
}

fn block() -> String {
    let body: String = (1..99)
        .map(|n| format!("\ttotal += sqrt({n}) * scale\n"))
        .collect();
    format!("func weigh(total: float, scale: float) -> float:\n{body}\treturn total")
}

fn plain(window: &str, request: &str) -> String {
    let instructions = [
        include_str!("../context/base.md"),
        include_str!("../context/gdscript_guardrails.md"),
    ]
    .concat();
    format!("{instructions}\n{window}\n{request}")
}
