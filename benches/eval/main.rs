//! Types tasks into a real editor on a copy of `examples/`, and judges each result by playing the game with it.
//!
//! It uses the user's own Codex and sign-in, and spends credits. `--scripted` replays model-labelled answers instead.

mod judge;
mod tasks;

use std::process::ExitCode;
use std::time::Duration;

use godex_testkit::addon::checkout;
use godex_testkit::editor::{Builder, Editor};
use godex_testkit::rig::Rig;
use serde_json::json;

use judge::{Judge, Verdict};
use tasks::{Action, Step, TASKS, Task};

/// A little over the default of `request_timeout_sec`.
const PATIENCE: Duration = Duration::from_secs(320);

fn main() -> ExitCode {
    let steps = TASKS.iter().flat_map(|task| task.steps);
    let passed = if std::env::args().any(|argument| argument == "--scripted") {
        println!("Scripted: no model answers, so this tests Godex and the checks.");
        let rig = Rig::start(game());
        steps.for_each(|step| {
            rig.reply(json!({ "code": step.code, "declarations": step.declarations }))
        });
        evaluate(&rig)
    } else {
        let codex =
            which::which("codex").expect("the evaluation needs `codex` on the PATH, signed in");
        eprintln!(
            "This sends {} real requests, and any repairs, on your own Codex sign-in, and SPENDS CREDITS.\n\
             It also runs the code that the model writes. Press Enter to go on.",
            steps.count()
        );
        assert!(
            std::io::stdin()
                .read_line(&mut String::new())
                .is_ok_and(|read| read > 0),
            "Nothing was sent."
        );
        evaluate(
            &game()
                .with_users_sign_in()
                .setting("GodexCLI/codex_executable", codex)
                .start(),
        )
    };
    println!("\n{passed} of {} tasks passed.", TASKS.len());
    if passed == TASKS.len() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn game() -> Builder {
    Editor::builder().copy_of(checkout().join("examples"))
}

/// Returns how many tasks passed.
fn evaluate(editor: &Editor) -> usize {
    let judge = Judge::new(game());
    let passes = |task: &&Task| {
        let before = starting_text(editor, task);
        let untouched = judge.verdict(task, &before);
        assert!(
            untouched != Verdict::Passes,
            "{} passes untouched. `git restore examples` starts over.",
            task.check
        );
        editor.open_existing(task.script);
        editor.run_with("edit.text = args\nawait d.frames(2)", &before);
        let reports: Vec<_> = task
            .steps
            .iter()
            .map(|step| perform(editor, step))
            .collect();
        let after = editor.text();
        let verdict = judge.verdict(task, &after);
        println!(
            "\n{}: {verdict} (untouched, it {untouched})\n{}",
            task.check,
            reports.join("\n")
        );
        if verdict != Verdict::Passes {
            print!(
                "{}",
                similar::TextDiff::from_lines(&before, &after).unified_diff()
            );
        }
        editor.run_with("edit.text = args", saved_text(editor, task));
        verdict == Verdict::Passes
    };
    TASKS.iter().filter(passes).count()
}

fn saved_text(editor: &Editor, task: &Task) -> String {
    std::fs::read_to_string(editor.file(task.script)).expect("examples/ has the script")
}

/// The tour's notes are left out, as they read like requests.
fn starting_text(editor: &Editor, task: &Task) -> String {
    let saved = saved_text(editor, task);
    let code = saved
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    code.chain(task.added.lines())
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// Returns Godex's report.
fn perform(editor: &Editor, step: &Step) -> String {
    let reported = editor.reports().len();
    for action in step.actions {
        match *action {
            Action::Below(start, marker) => {
                let (line, length) = find(editor, start);
                editor.set_caret(line, length);
                editor.type_burst(&format!("\n{marker}"));
            }
            Action::Above(start, marker) => {
                let (line, _) = find(editor, start);
                editor.run_with("edit.insert_line_at(args, '')", line);
                editor.set_caret(line, 0);
                editor.type_burst(marker);
            }
            Action::Shortcut(start) => {
                editor.set_caret(find(editor, start).0, 0);
                editor.press("alt+enter");
            }
        }
    }
    editor.wait_within(PATIENCE, |editor| editor.reports().len() > reported);
    editor.reports().swap_remove(reported)
}

/// The number and length of the first line that starts so, after its indent.
fn find(editor: &Editor, start: &str) -> (usize, usize) {
    let text = editor.text();
    let found = text
        .lines()
        .enumerate()
        .find(|(_, line)| line.trim_start().starts_with(start));
    let (number, line) =
        found.unwrap_or_else(|| panic!("No line starts with `{start}` in:\n{text}"));
    (number, line.chars().count())
}
