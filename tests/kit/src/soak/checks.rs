//! Holds each report and each script of a round to Godex's promises.

use super::case::{AnswerKind, Progress};
use super::controls;
use super::model::Delivery;
use super::round::Round;
use super::script::{self, Entry};

impl Round<'_> {
    /// Checks the report that an answer brought, and what the answer cost.
    pub(super) fn judge_report(&mut self, index: usize, report: &str) {
        self.expect_status(report, self.cases[index].expected_status());
        self.note_progress(index, report);
        let case = &self.cases[index];
        if case.delivery == Delivery::Oversized {
            return;
        }
        *self.tally.answers.entry(case.kind).or_default() += 1;

        let calls = self.calls_of(index);
        let mut needed_calls = 1;
        if case.kind.has_placeholder() {
            needed_calls = 2;
        } else if calls == 2 && (case.may_be_broken || self.has_rival(index)) {
            self.tally.repairs_after_edits += 1;
            needed_calls = 2;
        } else {
            self.tally.single_calls += 1;
        }
        if calls != needed_calls {
            let tab = case.tab;
            self.note_fault(
                tab,
                &format!("{calls} calls, not {needed_calls}:\n{report}"),
            );
        }
    }

    pub(super) fn expect_status(&mut self, report: &str, expected: &str) {
        let (status, _) = report.split_once(" (res://").unwrap_or_default();
        *self.tally.statuses.entry(status.into()).or_default() += 1;
        if status != expected || report.contains("Not checked") {
            let steps = self.steps.join("\n");
            let fault = format!("This should be {expected:?}:\n{report}\n--- steps ---\n{steps}");
            self.tally.faults.push(fault);
        }
    }

    /// Takes Godex at its word. [`Self::check_script`] then finds out whether that was true.
    pub(super) fn note_progress(&mut self, index: usize, report: &str) {
        let case = &mut self.cases[index];
        case.progress = Progress::Ended;
        if report.starts_with("applied") {
            let is_repair = report.contains(&case.summary(true));
            case.progress = Progress::Applied { is_repair };
        }
    }

    /// Checks every line of the script, that it compiles, and the values of its variables.
    pub(super) fn check_script(&mut self, tab: usize) {
        let text = self.rig.text_of(&script::path(tab));
        if let Some(difference) = self.scripts[tab].difference(&text, &self.cases) {
            self.note_fault(tab, &difference);
        }
        self.tally.compilations += 1;
        let Some(values) = controls::compile(self.rig, &text) else {
            return self.note_fault(tab, "The script does not compile.");
        };
        for index in 0..self.cases.len() {
            let case = &self.cases[index];
            let name = format!("hp_{}", case.number);
            let has_variables = case.tab == tab
                && case.kind == AnswerKind::DependentVariables
                && matches!(case.progress, Progress::Applied { .. });
            if has_variables && values[&name] != case.number {
                self.note_fault(tab, &format!("`{name}` starts as {}.", values[&name]));
            }
        }
    }

    /// Checks that one undo brings back `before`, and one redo the result.
    pub(super) fn check_undo(&mut self, tab: usize, before: &str) {
        self.show(tab);
        let after = self.rig.text();
        self.rig.press("ctrl+z");
        if self.rig.text() != before {
            self.note_fault(tab, &format!("Undo should bring back:\n{before}"));
        }
        self.rig.press("ctrl+shift+z");
        if self.rig.text() != after {
            self.note_fault(tab, &format!("Redo should bring back:\n{after}"));
        }
        self.tally.undone += 1;
    }

    /// True if the case declares a local variable, and another one in its function does too.
    fn has_rival(&self, index: usize) -> bool {
        let case = &self.cases[index];
        let script = &self.scripts[case.tab];
        let (function, _) = script.place_of(index);
        let mut declarers = 0;
        for entry in &script.functions[function] {
            if let Entry::Case(other) = entry
                && self.cases[*other].kind == AnswerKind::LocalVariable
            {
                declarers += 1;
            }
        }
        case.kind == AnswerKind::LocalVariable && declarers > 1
    }

    fn note_fault(&mut self, tab: usize, fault: &str) {
        let text = self.rig.text_of(&script::path(tab));
        let steps = self.steps.join("\n");
        let fault = format!("{fault}\n--- script ---\n{text}--- steps ---\n{steps}");
        self.tally.faults.push(fault);
    }
}
