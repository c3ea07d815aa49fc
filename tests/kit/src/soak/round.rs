//! One round of the soak: fresh scripts, a few requests, disturbances, and then each answer.

use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;

use super::case::{AnswerKind, Case, Indentation, Progress};
use super::model::{Delivery, Model, Replies};
use super::script::{self, Entry, FUNCTIONS, Script, TABS};
use super::{Disturbance, Tally, controls};
use crate::rig::Rig;
use crate::service::Gate;

/// Godex makes any further request wait.
pub const MAX_RUNNING: usize = 4;
const MAX_DISTURBANCES: usize = 3;
/// About as long as an answer takes from the model into the script.
const MAX_RACE_MILLISECONDS: u64 = 150;

pub struct Round<'a> {
    pub rig: &'a Rig,
    pub random: &'a mut Rng,
    pub tally: &'a mut Tally,
    pub scripts: Vec<Script>,
    pub cases: Vec<Case>,
    /// What has been done so far, for the description of a fault.
    pub steps: Vec<String>,
    model: &'a Model,
}

impl<'a> Round<'a> {
    pub fn new(rig: &'a Rig, model: &'a Model, random: &'a mut Rng, tally: &'a mut Tally) -> Self {
        Self {
            rig,
            random,
            tally,
            scripts: (0..TABS).map(|_| Script::new()).collect(),
            cases: Vec::new(),
            steps: Vec::new(),
            model,
        }
    }

    pub fn run(mut self) {
        for tab in 0..TABS {
            self.show(tab);
            controls::set_text(self.rig, &self.scripts[tab].first_text());
        }
        for _ in 0..self.random.usize(1..MAX_RUNNING) {
            let kind = self.rarest_kind();
            let tab = self.random.usize(..TABS);
            let function = self.random.usize(..FUNCTIONS);
            self.ask(kind, tab, function);
        }
        for _ in 0..self.random.usize(..=MAX_DISTURBANCES) {
            let pending = self.pending();
            self.disturb_one_of(&pending, &Disturbance::ALL);
        }

        let mut pending = self.pending();
        self.random.shuffle(&mut pending);
        for index in pending {
            self.deliver(index);
        }
        for tab in 0..TABS {
            self.check_script(tab);
        }
    }

    /// The positions of the cases whose answers are still held back.
    pub fn pending(&self) -> Vec<usize> {
        let indices = 0..self.cases.len();
        indices
            .filter(|index| self.cases[*index].progress == Progress::Pending)
            .collect()
    }

    pub fn show(&self, tab: usize) {
        self.rig.open_existing(&script::path(tab));
    }

    /// Types a request, and waits until the model has it.
    pub fn ask(&mut self, kind: AnswerKind, tab: usize, function: usize) {
        self.tally.requests += 1;
        let number = self.tally.requests;
        let case = Case {
            number,
            kind,
            tab,
            parameter: script::parameter(function),
            block: Case::new_block(kind, number),
            indentation: Indentation::ALL[self.random.usize(..Indentation::ALL.len())],
            delivery: self.random_delivery(),
            gate: Gate::default(),
            progress: Progress::Pending,
            may_be_broken: false,
            has_overlap: false,
        };
        let member = &self.scripts[tab].member;
        let replies = Replies {
            first: case.answer(member, false),
            repair: case.answer(member, true),
            gate: case.gate.clone(),
            delivery: case.delivery,
            calls: 0,
        };
        self.model.expect(number, replies);
        self.steps.push(format!(
            "Ask {number}: {kind:?}, {:?}, {:?}",
            case.delivery, case.indentation
        ));

        self.show(tab);
        let keys = case.marked_lines().join("\n");
        self.type_entry(tab, function, &keys, Entry::Case(self.cases.len()));
        self.cases.push(case);
        self.rig.wait_until(|_| self.model.calls(number) > 0);
    }

    /// Types `keys` on a new line, below a random line of the user's in the function.
    pub fn type_entry(&mut self, tab: usize, function: usize, keys: &str, entry: Entry) {
        let (position, line) = self.random_line(tab, function);
        controls::type_after(self.rig, &line, &format!("\n{keys}"));
        self.scripts[tab].functions[function].insert(position + 1, entry);
    }

    /// One of the user's lines in the function, and its position there.
    pub fn random_line(&mut self, tab: usize, function: usize) -> (usize, String) {
        let mut lines = Vec::new();
        for (position, entry) in self.scripts[tab].functions[function].iter().enumerate() {
            if let Entry::Line(line) = entry {
                lines.push((position, line.clone()));
            }
        }
        self.random.choice(lines).expect("every function has lines")
    }

    /// Presses keys with the caret on the case's marker, and returns the report that follows.
    pub fn press_on_marker(&self, index: usize, keys: &str) -> String {
        self.show(self.cases[index].tab);
        controls::put_caret_on(self.rig, &self.cases[index].opener());
        self.rig.report_of(|| self.rig.press(keys))
    }

    /// Waits for the report with this position among all of the soak's.
    pub fn wait_for_report(&self, position: usize) -> String {
        self.rig.wait_until(|_| self.rig.reports().len() > position);
        self.rig.reports().swap_remove(position)
    }

    /// How often the model has been called for the case.
    pub fn calls_of(&self, index: usize) -> usize {
        self.model.calls(self.cases[index].number)
    }

    /// Releases an answer, perhaps in a race with an edit, and checks what comes of it.
    fn deliver(&mut self, index: usize) {
        let tab = self.cases[index].tab;
        let position = self.rig.reports().len();
        let before = self.rig.text_of(&script::path(tab));
        self.steps
            .push(format!("Release {}", self.cases[index].number));
        self.cases[index].gate.release();
        self.cases[index].progress = Progress::Released;

        let is_raced = self.random.usize(..5) < 2;
        if is_raced {
            sleep(Duration::from_millis(
                self.random.u64(..MAX_RACE_MILLISECONDS),
            ));
            self.disturb_one_of(&[index], &Disturbance::RACING);
        }
        let report = self.wait_for_report(position);
        self.judge_report(index, &report);
        if self.cases[index].has_overlap && report.starts_with("held") && self.random.bool() {
            self.accept(index);
        }
        self.check_script(tab);
        if !is_raced && matches!(self.cases[index].progress, Progress::Applied { .. }) {
            self.check_undo(tab, &before);
        }
    }

    /// The answer then wins over the user's edit of the same line.
    fn accept(&mut self, index: usize) {
        self.check_script(self.cases[index].tab);
        self.steps
            .push(format!("Accept {}", self.cases[index].number));
        let report = self.press_on_marker(index, "ctrl+alt+enter");
        self.expect_status(&report, "applied");
        self.note_progress(index, &report);
    }

    /// Of the disturbances that fit one of the cases, does the one that is furthest behind its
    /// share. So even a short soak has some of each.
    fn disturb_one_of(&mut self, cases: &[usize], disturbances: &[Disturbance]) {
        let mut choices = Vec::new();
        for &disturbance in disturbances {
            for &index in cases {
                if self.can_disturb(disturbance, index) {
                    choices.push((disturbance, index));
                }
            }
        }
        self.random.shuffle(&mut choices);
        let rarest = choices.into_iter().min_by_key(|(disturbance, _)| {
            share(self.tally.count_of(*disturbance), disturbance.weight())
        });
        if let Some((disturbance, index)) = rarest {
            self.disturb(disturbance, index);
        }
    }

    /// The kind of answer that is furthest behind its share.
    fn rarest_kind(&mut self) -> AnswerKind {
        let mut kinds = AnswerKind::ALL;
        self.random.shuffle(&mut kinds);
        let rarest = kinds.into_iter().min_by_key(|kind| {
            let asked = self.cases.iter().filter(|case| case.kind == *kind).count();
            share(self.tally.answers_of(*kind) + asked, kind.weight())
        });
        rarest.expect("there are kinds")
    }

    fn random_delivery(&mut self) -> Delivery {
        match self.random.usize(..50) {
            0 | 1 => Delivery::AfterCut,
            2 => Delivery::AfterFlood,
            3 => Delivery::Oversized,
            _ => Delivery::Plain,
        }
    }
}

/// `count / weight`, in hundredths.
fn share(count: usize, weight: usize) -> usize {
    count * 100 / weight
}
