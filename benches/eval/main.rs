//! Types tasks into a real editor on a copy of `examples/`, and judges each result by playing the
//! game with it.
//!
//! It uses the user's own Codex and sign-in, and spends credits. `--scripted` replays
//! model-labelled answers instead.

mod judge;
mod tasks;

use std::process::ExitCode;
use std::{env, fs};

use godex::gdscript::Script;
use godex_testkit::editor::{Builder, Editor};
use godex_testkit::live::{MODEL_TIMEOUT, confirm_spending};
use godex_testkit::rig::Rig;
use godex_testkit::workspace::example_game;
use serde_json::json;
use similar::TextDiff;

use judge::{Grade, Judge};
use tasks::{EvalInput, EvalRequest, EvalTask, TASKS};

fn main() -> ExitCode {
    let passed = if env::args().any(|argument| argument == "--scripted") {
        evaluate_scripted_answers()
    } else {
        evaluate_real_model()
    };
    println!("\n{passed} of {} tasks passed.", TASKS.len());
    if passed == TASKS.len() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn evaluate_scripted_answers() -> usize {
    println!("Scripted: no model answers, so this tests Godex and the checks.");
    let rig = Rig::start(game());
    for request in all_requests() {
        rig.reply(json!({ "code": request.code, "declarations": request.declarations }));
    }
    count_passing_tasks(&rig)
}

fn evaluate_real_model() -> usize {
    let codex = which::which("codex").expect("the evaluation needs `codex` on the PATH, signed in");
    confirm_spending(&format!(
        "This sends {} real requests, and any repairs, on your own Codex sign-in, \
         and SPENDS CREDITS.\n\
         It also runs the code that the model writes.",
        all_requests().count()
    ));
    let editor = game()
        .with_users_sign_in()
        .setting("GodexCLI/codex_executable", codex)
        .start();
    count_passing_tasks(&editor)
}

fn game() -> Builder {
    Editor::builder().copy_of(example_game())
}

fn all_requests() -> impl Iterator<Item = &'static EvalRequest> {
    TASKS.iter().flat_map(|task| task.requests)
}

fn count_passing_tasks(editor: &Editor) -> usize {
    let judge = Judge::new(game());
    let mut passed = 0;
    for task in &TASKS {
        if run_task(editor, &judge, task) == Grade::Passes {
            passed += 1;
        }
    }
    passed
}

/// Types a task, grades and prints the result, and puts the script back as it was.
fn run_task(editor: &Editor, judge: &Judge, task: &EvalTask) -> Grade {
    let check = task.check;
    let saved = fs::read_to_string(editor.file(task.script)).expect("examples/ has the script");
    let before = starting_text(&saved, task);
    let untouched = judge.grade(task, &before);
    assert!(
        untouched != Grade::Passes,
        "{check} passes untouched. `git restore examples` starts over."
    );

    editor.open_existing(task.script);
    editor.run_with("edit.text = args\nawait d.frames(2)", &before);
    let mut reports = Vec::new();
    for request in task.requests {
        reports.push(send(editor, request));
    }

    let after = editor.text();
    let grade = judge.grade(task, &after);
    println!("\n{check}: {grade} (untouched, it {untouched})");
    println!("{}", reports.join("\n"));
    if grade != Grade::Passes {
        print!("{}", TextDiff::from_lines(&before, &after).unified_diff());
    }
    editor.run_with("edit.text = args", saved);
    grade
}

/// The script with the task's own code added. Comment lines are left out, as the tour's notes read
/// like requests.
fn starting_text(saved: &str, task: &EvalTask) -> String {
    let mut text = String::new();
    for line in Script::from_lines(saved.lines()).lines {
        if !line.is_comment() {
            text += line.text;
            text += "\n";
        }
    }
    text + task.appended_code
}

/// Types a request, and returns Godex's report of it.
fn send(editor: &Editor, request: &EvalRequest) -> String {
    let earlier = editor.reports().len();
    for input in request.inputs {
        match *input {
            EvalInput::Above { line, text } => {
                let number = find_line(editor, line);
                editor.run_with("edit.insert_line_at(args, '')", number);
                editor.set_caret(number, 0);
                editor.type_burst(text);
            }
            EvalInput::Below { line, text } => {
                editor.set_caret_at_end_of(find_line(editor, line));
                editor.type_burst(&format!("\n{text}"));
            }
            EvalInput::Shortcut { line } => {
                editor.set_caret(find_line(editor, line), 0);
                editor.press("alt+enter");
            }
        }
    }
    editor.wait_within(MODEL_TIMEOUT, |editor| editor.reports().len() > earlier);
    editor.reports().swap_remove(earlier)
}

/// The number of the first line whose code begins with `start`.
fn find_line(editor: &Editor, start: &str) -> usize {
    let text = editor.text();
    let lines = Script::new(&text).lines;
    match lines.iter().find(|line| line.code().starts_with(start)) {
        Some(line) => line.number,
        None => panic!("No line starts with `{start}` in:\n{text}"),
    }
}
