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

/// The script without the white space that means nothing: blank lines, and the indent of comments
/// and of continuation lines. A lambda's lines keep theirs.
fn code_of(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut has_lambda = false;
    for line in Script::new(text).lines {
        let is_in_lambda = has_lambda && line.continues();
        has_lambda = is_in_lambda || line.has_keyword("func") && !line.starts_function();
        let is_lambdas_code = is_in_lambda && !line.code().is_empty();
        if line.starts_statement() || line.starts_in_string() || is_lambdas_code {
            lines.push(line.text.trim_end());
        } else if !line.is_blank() {
            lines.push(line.text.trim());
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
    for row in diff::rows(&code_of(&case.expected), &code_of(&editor.text())) {
        match row {
            Row::Same(text) => println!(" {text}"),
            Row::Removed(text) => println!("-{text}"),
            Row::Added(text) => println!("+{text}"),
            Row::Gap => println!("…"),
        }
    }
}
