//! What the user, or bad luck, does while requests run.

use std::time::Duration;

use super::case::{AnswerKind, Case, Progress};
use super::controls;
use super::round::{MAX_RUNNING, Round};
use super::script::{self, Entry, LINES_BETWEEN_BODIES};

/// Longer than Godex waits for a language server that does not answer.
const LONG_STALL: Duration = Duration::from_secs(6);
const SHORT_STALL: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disturbance {
    TypeOutside,
    /// A new line in the block, away from what the answer changes.
    TypeInside,
    /// An edit of the very line that the answer changes.
    TypeOverlap,
    Rename,
    /// Takes an `#I` up into the function above.
    MoveMarker,
    /// Asks for the same local variable again, in the same function.
    SecondRequest,
    /// Deletes a line and undoes that.
    Undo,
    Save,
    Stall,
    Cancel,
    CloseScript,
    SwitchOff,
    KillCodex,
    Panic,
}

impl Disturbance {
    pub const ALL: [Self; 14] = [
        Self::TypeOutside,
        Self::TypeInside,
        Self::TypeOverlap,
        Self::Rename,
        Self::MoveMarker,
        Self::SecondRequest,
        Self::Undo,
        Self::Save,
        Self::Stall,
        Self::Cancel,
        Self::CloseScript,
        Self::SwitchOff,
        Self::KillCodex,
        Self::Panic,
    ];

    /// Those that may race with an answer, as their effect is the same whichever comes first.
    pub(super) const RACING: [Self; 4] = [Self::TypeOutside, Self::Rename, Self::Save, Self::Stall];

    /// How often it happens, relative to the others. What ends requests is rare.
    pub(super) fn weight(self) -> usize {
        match self {
            Self::CloseScript | Self::SwitchOff | Self::KillCodex | Self::Panic => 1,
            Self::Cancel => 2,
            Self::Undo | Self::Stall => 4,
            Self::TypeOutside | Self::Rename => 10,
            _ => 6,
        }
    }
}

impl Round<'_> {
    /// True if the disturbance can be aimed at this case.
    pub(super) fn can_disturb(&self, disturbance: Disturbance, index: usize) -> bool {
        let case = &self.cases[index];
        match disturbance {
            // A placeholder that stays removes all but the block's first line, so any edit
            // overlaps.
            Disturbance::TypeInside => {
                case.kind.has_block() && case.kind != AnswerKind::StubbornPlaceholder
            }
            Disturbance::TypeOverlap => {
                let changes_first_line = matches!(
                    case.kind,
                    AnswerKind::Rewrite | AnswerKind::Edit | AnswerKind::Deletion
                );
                changes_first_line && !case.has_overlap
            }
            Disturbance::MoveMarker => !case.kind.has_block() && self.can_move(index),
            Disturbance::SecondRequest => {
                case.kind == AnswerKind::LocalVariable && self.pending().len() < MAX_RUNNING
            }
            _ => true,
        }
    }

    /// Does it to the case, or to its script.
    pub(super) fn disturb(&mut self, disturbance: Disturbance, index: usize) {
        *self.tally.disturbances.entry(disturbance).or_default() += 1;
        self.steps
            .push(format!("{disturbance:?} at {}", self.cases[index].number));
        let tab = self.cases[index].tab;
        self.show(tab);
        match disturbance {
            Disturbance::TypeOutside => self.type_outside(index),
            Disturbance::TypeInside => self.type_inside(index),
            Disturbance::TypeOverlap => self.type_overlap(index),
            Disturbance::Rename => self.rename(tab),
            Disturbance::MoveMarker => self.move_marker(index),
            Disturbance::SecondRequest => {
                let (function, _) = self.scripts[tab].place_of(index);
                self.ask(AnswerKind::LocalVariable, tab, function);
            }
            Disturbance::Undo => self.delete_and_undo(index),
            Disturbance::Save => self.rig.press("ctrl+alt+s"),
            Disturbance::Stall => self.stall(),
            Disturbance::Cancel => self.cancel(index),
            Disturbance::CloseScript => self.close_script(tab),
            Disturbance::SwitchOff => self.switch_off_and_on(),
            Disturbance::KillCodex => self.kill_codex(),
            Disturbance::Panic => controls::provoke_panic(self.rig),
        }
    }

    /// A line that no other edit of the round has.
    fn new_line(&mut self) -> String {
        let step = self.steps.len();
        if self.random.bool() {
            format!("# note {step} é体")
        } else {
            format!("print(\"mine {step}\")")
        }
    }

    fn type_outside(&mut self, index: usize) {
        let tab = self.cases[index].tab;
        let (function, _) = self.scripts[tab].place_of(index);
        let line = self.new_line();
        self.type_entry(tab, function, &line, Entry::Line(line.clone()));
    }

    fn type_inside(&mut self, index: usize) {
        let line = self.new_line();
        let block = &mut self.cases[index].block;
        let above = self.random.usize(1..block.len());
        controls::type_after(self.rig, &block[above], &format!("\n{line}"));
        block.insert(above + 1, line);
    }

    fn type_overlap(&mut self, index: usize) {
        let case = &mut self.cases[index];
        controls::type_after(self.rig, &case.block[0], "; print(0)");
        case.block[0] += "; print(0)";
        case.has_overlap = true;
    }

    fn rename(&mut self, tab: usize) {
        let new = format!("pace_{}_x", self.steps.len());
        controls::rename(self.rig, &self.scripts[tab].member, &new);
        self.scripts[tab].member = new;
        for case in &mut self.cases {
            if case.tab == tab && case.kind == AnswerKind::Insert {
                case.may_be_broken = true;
            }
        }
    }

    /// True if only plain lines are between the marker and a function above.
    fn can_move(&self, index: usize) -> bool {
        let script = &self.scripts[self.cases[index].tab];
        let (function, position) = script.place_of(index);
        let above = &script.functions[function][..position];
        function > 0 && above.iter().all(|entry| matches!(entry, Entry::Line(_)))
    }

    fn move_marker(&mut self, index: usize) {
        let case = &mut self.cases[index];
        let script = &mut self.scripts[case.tab];
        let (function, position) = script.place_of(index);
        controls::put_caret_on(self.rig, &case.opener());
        for _ in 0..position + LINES_BETWEEN_BODIES {
            self.rig.press("alt+up");
        }
        let entry = script.functions[function].remove(position);
        script.functions[function - 1].push(entry);
        if case.kind == AnswerKind::Insert {
            case.may_be_broken = true;
        }
    }

    fn delete_and_undo(&mut self, index: usize) {
        let tab = self.cases[index].tab;
        let (function, _) = self.scripts[tab].place_of(index);
        let (_, line) = self.random_line(tab, function);
        controls::put_caret_on(self.rig, &line);
        self.rig.press("ctrl+shift+k");
        self.rig.press("ctrl+z");
    }

    fn stall(&mut self) {
        let is_long = self.tally.count_of(Disturbance::Stall) % 8 == 2;
        self.rig
            .stall(if is_long { LONG_STALL } else { SHORT_STALL });
    }

    fn cancel(&mut self, index: usize) {
        let report = self.press_on_marker(index, "escape");
        self.expect_status(&report, "cancelled");
        self.cases[index].progress = Progress::Ended;
    }

    fn close_script(&mut self, tab: usize) {
        let mut reports = self.rig.reports().len();
        self.rig.press("ctrl+alt+s");
        self.rig.press("ctrl+w");
        for index in self.pending() {
            if self.cases[index].tab == tab {
                let report = self.wait_for_report(reports);
                self.expect_status(&report, "cancelled");
                self.cases[index].progress = Progress::Ended;
                reports += 1;
            }
        }
        self.rig.open_existing(&script::path(tab));
    }

    /// This ends every request, with no report.
    fn switch_off_and_on(&mut self) {
        self.rig.set_addon_enabled(false);
        self.rig.set_addon_enabled(true);
        for index in self.pending() {
            self.cases[index].progress = Progress::Ended;
        }
    }

    /// Each request then fails or, if Godex starts another Codex for it, goes on.
    fn kill_codex(&mut self) {
        let first_report = self.rig.reports().len();
        let pending = self.pending();
        for process in self.rig.descendants() {
            process.kill();
        }
        for &index in &pending {
            self.cases[index].may_be_broken = true;
            self.cases[index].gate.release();
        }
        self.wait_for_report(first_report + pending.len() - 1);

        let reports = self.rig.reports().split_off(first_report);
        for index in pending {
            let case = &self.cases[index];
            match reports.iter().find(|report| is_about(report, case)) {
                Some(report) => self.judge_report(index, report),
                None => self.cases[index].progress = Progress::Ended,
            }
        }
        for report in &reports {
            if !self.cases.iter().any(|case| is_about(report, case)) {
                self.expect_status(report, "failed");
            }
        }
    }
}

fn is_about(report: &str, case: &Case) -> bool {
    report.contains(&case.summary(false)) || report.contains(&case.summary(true))
}
