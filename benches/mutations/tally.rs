//! Runs cases, and counts how they end.

use std::env;
use std::ops::AddAssign;

use godex::gdscript::Script;
use godex::session::Action;
use godex::text::diff::{self, Row};

use crate::case::Case;
use crate::fixture::Editor;

#[derive(Default)]
pub struct Tally {
    /// The true script landed for one model call.
    right: usize,
    /// A repair was asked for, or nothing landed.
    stopped: usize,
    /// Another script landed, with a note on what differs.
    noted: usize,
    pub silently_wrong: usize,
}

impl Tally {
    /// `kind` and `source` name the case in the list.
    pub fn count(&mut self, kind: &str, source: &str, case: &Case) {
        let editor = run(case);
        let (counter, problem) = if editor.status() != "applied" {
            (&mut self.stopped, "stopped")
        } else if code_of(&editor.text()) == code_of(&case.expected) {
            self.right += 1;
            return;
        } else if editor.newest_job().record.notes().is_empty() {
            (&mut self.silently_wrong, "silently wrong")
        } else {
            (&mut self.noted, "noted")
        };
        *counter += 1;
        let is_in_order = case.is_mistake && problem == "stopped";
        if !is_in_order && env::args().any(|argument| argument == "--list") {
            println!("== {problem}: {kind}, {source}");
            print_details(editor, case);
        }
    }

    pub fn share_stopped(&self) -> f64 {
        self.stopped as f64 / self.total().max(1) as f64
    }

    pub fn print_heading(title: &str) {
        println!("\n{title:<46} Cases  Right  Stopped  Noted  Silently wrong");
    }

    pub fn print(&self, name: &str) {
        println!(
            "{name:<46} {:>5}  {:>5}  {:>7}  {:>5}  {:>14}",
            self.total(),
            self.right,
            self.stopped,
            self.noted,
            self.silently_wrong
        );
    }

    fn total(&self) -> usize {
        self.right + self.stopped + self.noted + self.silently_wrong
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.right += other.right;
        self.stopped += other.stopped;
        self.noted += other.noted;
        self.silently_wrong += other.silently_wrong;
    }
}

/// The editor after the model's first answer.
fn run(case: &Case) -> Editor {
    let mut editor = Editor::open(&case.script);
    editor.settings.check_before_apply = false;
    editor.press(Action::Run);
    if let Some((line, text)) = &case.typed {
        editor.edit(*line..*line, &[text]);
    }
    if !editor.worker.requests.is_empty() {
        editor.answer(&case.reply);
    }
    editor
}

/// The script without the white space that means nothing. A statement gets a tab for each one that
/// it is nested in, and only a string or a lambda keeps the indent of its later lines.
fn code_of(text: &str) -> Vec<String> {
    let script = Script::new(text);
    let mut levels = vec![0; script.lines.len()];
    let mut lines = Vec::new();
    let mut has_lambda = false;
    for (line, parent) in script.lines.iter().zip(script.parents()) {
        let is_in_lambda = has_lambda && line.continues();
        has_lambda = is_in_lambda || line.has_keyword("func") && !line.starts_function();
        levels[line.number] = parent.map_or(0, |parent| levels[parent] + 1);
        if line.starts_in_string() || is_in_lambda && !line.code().is_empty() {
            lines.push(line.text.trim_end().to_owned());
        } else if !line.is_blank() {
            lines.push("\t".repeat(levels[line.number]) + line.text.trim());
        }
    }
    lines
}

fn print_details(mut editor: Editor, case: &Case) {
    editor.insist(&case.reply);
    println!("{:?}", case.reply.0.body);
    println!("{}: {}", editor.status(), editor.newest_job().message());
    for note in editor.newest_job().record.notes() {
        println!("{note}");
    }
    editor.press(Action::Accept);
    let expected: Vec<&str> = case.expected.lines().collect();
    for row in diff::rows(&expected, &editor.text().lines().collect::<Vec<_>>()) {
        match row {
            Row::Same(text) => println!(" {text}"),
            Row::Removed(text) => println!("-{text}"),
            Row::Added(text) => println!("+{text}"),
            Row::Gap => println!("…"),
        }
    }
}
