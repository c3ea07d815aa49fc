//! Several requests in one script, and all that the user, the model and the compiler do, in any
//! order.

use godex::gdscript::indent_of;
use godex::session::{Action, Event, JobId};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::fixture::{Editor, Reply, code, edits};

const FUNCTIONS: usize = 3;
pub const PLACEHOLDER: &str = "# the rest stays";

/// Each number picks among what there is at that moment.
#[derive(Debug, Clone)]
pub enum Step {
    Insert { line: usize },
    Fix { function: usize },
    TypeLine { line: usize },
    TypeAtEnd { line: usize },
    Rename,
    Save,
    Answer { job: usize, kind: usize },
    EndCheck { job: usize },
    Accept,
    Panic { job: usize },
}

pub fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        3 => any_number().prop_map(|line| Step::Insert { line }),
        3 => any_number().prop_map(|function| Step::Fix { function }),
        3 => any_number().prop_map(|line| Step::TypeLine { line }),
        2 => any_number().prop_map(|line| Step::TypeAtEnd { line }),
        1 => Just(Step::Rename),
        1 => Just(Step::Save),
        7 => (any_number(), any_number()).prop_map(|(job, kind)| Step::Answer { job, kind }),
        5 => any_number().prop_map(|job| Step::EndCheck { job }),
        1 => Just(Step::Accept),
        1 => any_number().prop_map(|job| Step::Panic { job }),
    ];
    vec(step, 8..40)
}

fn any_number() -> impl Strategy<Value = usize> {
    0..1000_usize
}

pub struct Story {
    pub editor: Editor,
    /// What the user has typed. No text is there twice.
    pub typed: Vec<String>,
    /// Makes each new name different.
    counter: usize,
}

impl Story {
    pub fn new() -> Self {
        let mut text = String::from("extends Node\n\nvar my_hp = 1\n");
        for n in 0..FUNCTIONS {
            text += &format!(
                "\n\nfunc f{n}():\n\tfirst{n}()\n\tif ready{n}:\n\t\tinner{n}()\n\tlast{n}()\n"
            );
        }
        Self {
            editor: Editor::open(&text),
            typed: Vec::new(),
            counter: 0,
        }
    }

    pub fn take(&mut self, step: &Step) {
        self.counter += 1;
        let counter = self.counter;
        match *step {
            Step::Insert { line } => self.type_new_line(line, &format!("#I add {counter} /#")),
            Step::Fix { function } => {
                self.editor
                    .go_to(&format!("func f{}(", function % FUNCTIONS));
                self.editor.press_without_waiting(Action::Run);
            }
            Step::TypeLine { line } => {
                self.typed.push(format!("typed{counter}()"));
                self.type_new_line(line, &format!("typed{counter}()"));
            }
            Step::TypeAtEnd { line } => {
                self.typed.push(format!(".then{counter}()"));
                self.editor.go_to_line(self.call_line(line));
                self.editor.type_text(&format!(".then{counter}()"));
            }
            Step::Rename => self.editor.replace("my_hp", &format!("my_hp{counter}")),
            Step::Save => self.editor.send(Event::ProjectChanged),
            Step::Answer { job, kind } => {
                if let Some(job) = pick(self.editor.worker.requests.keys(), job) {
                    let reply = self.reply(job, kind);
                    self.editor.answer_without_waiting(job, &reply);
                }
            }
            Step::EndCheck { job } => {
                if let Some(job) = pick(self.editor.worker.checks.keys(), job) {
                    self.editor.finish_check(job);
                }
            }
            Step::Accept => self.editor.press_without_waiting(Action::Accept),
            Step::Panic { job } => {
                let worker = &self.editor.worker;
                let job = pick(worker.requests.keys().chain(worker.checks.keys()), job);
                self.editor.send(Event::Panicked(job));
            }
        }
    }

    /// Any line that is a call.
    fn call_line(&self, number: usize) -> usize {
        let lines = &self.editor.lines;
        let mut calls: Vec<usize> = (0..lines.len()).collect();
        calls.retain(|line| lines[*line].ends_with(')'));
        calls[number % calls.len()]
    }

    /// Presses Enter after a call, and types.
    fn type_new_line(&mut self, number: usize, text: &str) {
        let above = self.call_line(number);
        let indent = indent_of(&self.editor.lines[above]).to_owned();
        self.editor.edit(above + 1..above + 1, &[&indent]);
        self.editor.go_to_line(above + 1);
        self.editor.type_text(text);
    }

    /// An answer to what the model was shown, which may be right, empty of change or faulty.
    fn reply(&self, job: JobId, kind: usize) -> Reply {
        let shown = &self.editor.worker.requests[&job].input.request.shown;
        let member = shown.text.split(' ').find(|word| word.starts_with("my_hp"));
        let new = format!("answer{}({})", self.counter, member.unwrap());
        let mut block = shown.code();
        if block.is_empty() {
            return match kind % 4 {
                0 => code("var tween = 1"),
                1 => code("").declaring(&[&format!("signal s{}", self.counter)]),
                2 => code(&new).declaring(&[&format!("func h{}():\n\tpass", self.counter)]),
                _ => code(&format!("if late:\n    {new}")),
            };
        }
        match kind % 6 {
            0 => return edits(&[(&block[1], &format!("{}\n\t{new}", block[1]))]),
            1 => block.push(format!("\t{new}\n\n\nfunc h{}():\n\tpass", self.counter)),
            2 => block[1] = format!("\t{new}; {}", block[1].trim()),
            3 => block.insert(1, format!("\tif early:\n\t\t{new}")),
            4 => {
                block.truncate(1);
                block.push(format!("\t{new}\n\t{PLACEHOLDER}"));
            }
            _ => {}
        }
        code(&block.join("\n"))
    }
}

fn pick<'a>(jobs: impl Iterator<Item = &'a JobId>, number: usize) -> Option<JobId> {
    let jobs: Vec<&JobId> = jobs.collect();
    Some(*jobs[number.checked_rem(jobs.len())?])
}
