//! Follows a job from the worker's answer into the buffer, or decides that it must wait.
//!
//! Every answer goes through [`Session::deliver`], which only ever writes a plan that was made for,
//! and compiled against, the very text that the buffer holds.

use std::sync::Arc;

use super::decorations::Glow;
use super::job::Badge;
use super::record::Notice;
use super::state::{Delivery, Revisable};
use super::{BufferId, BufferWrite, Effect, Hold, JobId, Session, State};
use crate::change::{EditError, Plan, ScriptChange, Weight};
use crate::request::{Anchor, RevisionHistory, Snapshot, Target};
use crate::worker::{Checked, Failure, Finding, Finished, Outcome, Progress, Update};

impl Session {
    pub(super) fn follow(&mut self, id: JobId, update: Update) {
        let Some(index) = self.work_on(id) else {
            return;
        };
        match (update, &self.jobs[index].state) {
            (Update::Progress(progress), State::Asking { .. }) => {
                self.note_progress(index, progress)
            }
            (Update::Finished(finished), State::Asking { .. }) => self.finish(index, *finished),
            (Update::Verified(checked), State::Verifying(_)) => self.take_verified(index, checked),
            // The job has ended meanwhile.
            _ => {}
        }
    }

    pub(super) fn accept(&mut self, index: usize) {
        if let State::Held { mut delivery, .. } = self.jobs[index].take_state() {
            delivery.accepted = Some(delivery.checked.clone());
            delivery.may_ask_again = false;
            self.deliver(index, delivery);
        }
    }

    /// The job counts as applied only once the buffer is seen to hold what was compiled.
    pub(super) fn confirm_write(&mut self, id: JobId) {
        let Some((index, delivery)) = self.take_writing(id) else {
            return;
        };
        for change in &delivery.checked.plan.change.scripts {
            let buffer = self
                .buffer_for(index, &delivery, change)
                .map(|id| &self.buffers[&id]);
            if buffer.is_none_or(|buffer| buffer.lines() != change.new_lines()) {
                return self.end(index, State::Failed(Failure::Miswritten));
            }
        }
        self.mark_applied(index, *delivery);
    }

    pub(super) fn retry_write(&mut self, id: JobId) {
        if let Some((index, delivery)) = self.take_writing(id) {
            self.verify(index, delivery);
        }
    }

    fn note_progress(&mut self, index: usize, progress: Progress) {
        let job = &mut self.jobs[index];
        match progress {
            Progress::Stage(new) => {
                job.record.activity.clear();
                if let State::Asking { stage, .. } = &mut job.state {
                    *stage = new;
                }
            }
            Progress::Instructions(instructions) => job.record.instructions = instructions,
            Progress::Attempt { choice, message } => job.record.start_attempt(choice, message),
            Progress::Codex(event) => job.record.follow_codex(event),
            Progress::Replied { usage, sent } => {
                self.totals.usage += usage;
                job.record.end_attempt(usage, sent);
            }
            Progress::RepairFailed(failure) => {
                job.record.notices.push(Notice::RepairFailed(failure))
            }
        }
    }

    fn finish(&mut self, index: usize, finished: Finished) {
        let State::Asking {
            request,
            project_version,
            outdated,
            ..
        } = self.jobs[index].take_state()
        else {
            return;
        };
        self.jobs[index].record.clear_activity();
        match (finished.outcome, outdated) {
            (Outcome::Explanation { markdown, summary }, _) => {
                self.show_explanation(index, markdown, summary)
            }
            (Outcome::Failed(failure), None) => self.end(index, State::Failed(failure)),
            (Outcome::Failed(failure), Some(outdated)) => {
                self.jobs[index]
                    .record
                    .notices
                    .push(Notice::RepairFailed(failure));
                self.verify(index, outdated);
            }
            (Outcome::Change(checked), outdated) => {
                let delivery = Delivery {
                    request,
                    project_version,
                    // Rolling the request back takes both of its answers out of the conversation.
                    turns_before: outdated.as_ref().map_or(finished.turns_before, |first| {
                        first.turns_before.min(finished.turns_before)
                    }),
                    dialogue: finished.dialogue,
                    may_ask_again: outdated.is_none() && !checked.is_risky(),
                    was_compiled: !checked.is_unchecked(),
                    accepted: None,
                    checked,
                };
                self.deliver(index, Box::new(delivery));
            }
        }
    }

    fn take_verified(&mut self, index: usize, checked: Result<Box<Checked>, EditError>) {
        let State::Verifying(mut delivery) = self.jobs[index].take_state() else {
            return;
        };
        match checked {
            Ok(checked) => {
                delivery.checked = checked;
                self.deliver(index, delivery);
            }
            Err(error) if delivery.may_ask_again => {
                self.ask_again(index, delivery, vec![error.to_string()])
            }
            Err(error) => self.end(index, State::Failed(error.into())),
        }
    }

    /// Verifies, repairs, holds or writes the answer.
    fn deliver(&mut self, index: usize, delivery: Box<Delivery>) {
        let checked = &delivery.checked;
        let job = &mut self.jobs[index];
        job.record.summary = checked.summary.clone();
        job.record.answer = checked.proposal.text();
        let version = self.buffers.get(&job.buffer).map(|buffer| buffer.version());
        if version != Some(checked.plan.snapshot.version)
            || delivery.project_version != self.project_version
        {
            return self.verify(index, delivery);
        }

        job.record.findings = checked.findings.clone();
        if checked.plan.change.is_empty() {
            return self.end(index, State::Unchanged);
        }
        if delivery.may_ask_again && checked.has_errors() && checked.plan.overlaps.is_empty() {
            let problems = checked
                .findings
                .iter()
                .filter_map(Finding::for_model)
                .collect();
            return self.ask_again(index, delivery, problems);
        }
        match reason_to_hold(&delivery, self.valid_settings().review_before_apply) {
            Some(reason) => self.hold(index, delivery, reason),
            None => self.write(index, delivery),
        }
    }

    fn verify(&mut self, index: usize, mut delivery: Box<Delivery>) {
        let Some(snapshot) = self.snapshot_or_cancel(index) else {
            return;
        };
        let compiles = self.valid_settings().check_before_apply;
        let input = Box::new(delivery.checked.verify_input(snapshot, compiles));
        delivery.project_version = self.project_version;
        let job = &mut self.jobs[index];
        job.state = State::Verifying(delivery);
        self.effects.push(Effect::Verify { job: job.id, input });
    }

    /// Shows the model the script as it is now, and what that has done to its answer.
    fn ask_again(&mut self, index: usize, mut delivery: Box<Delivery>, problems: Vec<String>) {
        let Some(snapshot) = self.snapshot_or_cancel(index) else {
            return;
        };
        delivery.may_ask_again = false;
        let Some(request) = delivery.request.on_later_snapshot(snapshot) else {
            return self.verify(index, delivery);
        };
        self.jobs[index].record.findings.clear();
        let dialogue = delivery.dialogue.take();
        self.ask(index, request, dialogue, Some(delivery), problems);
    }

    fn snapshot_or_cancel(&mut self, index: usize) -> Option<Snapshot> {
        let snapshot = self.snapshot(index);
        if snapshot.is_none() {
            self.cancel(
                index,
                "Its marker is gone. The answer is in the Godex panel.",
            );
        }
        snapshot
    }

    fn snapshot(&self, index: usize) -> Option<Snapshot> {
        let job = &self.jobs[index];
        job.anchor.snapshot(self.buffers.get(&job.buffer)?)
    }

    fn hold(&mut self, index: usize, mut delivery: Box<Delivery>, reason: Hold) {
        if delivery.accepted.take().is_some() {
            self.toast("The script has changed. Look at the answer again before you accept it.");
        }
        let rows = delivery.checked.plan.rows();
        self.end(
            index,
            State::Held {
                delivery,
                reason,
                rows,
            },
        );
        self.effects.push(Effect::Reveal(self.jobs[index].id));
    }

    fn write(&mut self, index: usize, delivery: Box<Delivery>) {
        let plan = &delivery.checked.plan;
        let mut writes = Vec::new();
        for change in &plan.change.scripts {
            let Some(buffer) = self.buffer_for(index, &delivery, change) else {
                return self.cancel(
                    index,
                    "Its script is gone. The answer is in the Godex panel.",
                );
            };
            writes.push(BufferWrite {
                buffer,
                change: change.clone(),
                caret_leaves: lines_that_caret_leaves(plan, change),
                last_line: plan.result.end.saturating_sub(1),
            });
        }
        let job = &mut self.jobs[index];
        job.state = State::Writing(delivery);
        self.effects.push(Effect::Write {
            job: job.id,
            writes,
        });
    }

    /// The job's own script is found by its id, as unsaved built-in scripts share one path.
    fn buffer_for(
        &self,
        index: usize,
        delivery: &Delivery,
        change: &ScriptChange,
    ) -> Option<BufferId> {
        let is_own = change.path == delivery.checked.plan.snapshot.path;
        let own = self.jobs[index].buffer;
        let mut buffers = self.buffers.iter();
        let found = buffers.find(|(id, buffer)| {
            if is_own {
                **id == own
            } else {
                buffer.path == change.path
            }
        });
        found.map(|(id, _)| *id)
    }

    fn take_writing(&mut self, id: JobId) -> Option<(usize, Box<Delivery>)> {
        let index = self.work_on(id)?;
        match self.jobs[index].take_state() {
            State::Writing(delivery) => Some((index, delivery)),
            other => {
                self.jobs[index].state = other;
                None
            }
        }
    }

    fn mark_applied(&mut self, index: usize, delivery: Delivery) {
        let Checked { plan, findings, .. } = *delivery.checked;
        let job = &mut self.jobs[index];
        let Some(buffer) = self.buffers.get_mut(&job.buffer) else {
            return;
        };
        for lines in plan
            .own_change()
            .map(ScriptChange::written)
            .unwrap_or_default()
        {
            self.glows.push(Glow::new(job.buffer, buffer.track(lines)));
        }
        let mut revisable = None;
        if plan.result.is_empty() {
            job.anchor = Anchor::new(buffer, &line_above(plan.result.start));
        } else {
            job.anchor = Anchor::new(buffer, &Target::without_markers(plan.result));
            let history = RevisionHistory::new(
                &delivery.request,
                delivery.turns_before,
                plan.answer_lines,
                plan.declared,
            );
            revisable = Some(Box::new(Revisable {
                history,
                dialogue: delivery.dialogue,
            }));
        }
        // A risk that the user has accepted needs no warning.
        let has_warning = findings
            .iter()
            .any(|finding| finding.weight() == Weight::Doubt);
        let badge = if has_warning {
            Badge::Shown
        } else {
            Badge::Summary(buffer.version())
        };
        let revises = job.revises;
        self.end(index, State::Applied(revisable));
        self.jobs[index].badge = badge;

        // From now on the result belongs to this job.
        if let Some(revised) = self.jobs.iter_mut().find(|job| Some(job.id) == revises) {
            revised.state = State::Applied(None);
            revised.badge = Badge::Hidden;
        }
    }

    /// The question's marker is removed, unless the user has typed more on its line.
    fn show_explanation(&mut self, index: usize, markdown: String, summary: String) {
        let id = self.jobs[index].id;
        let buffer = self.jobs[index].buffer;
        if let Some(snapshot) = self.snapshot(index)
            && let (&[marker], []) = (&snapshot.target.markers[..], &snapshot.marker_tails[..])
            && let Some(text) = self.buffers.get_mut(&buffer)
        {
            // A marker on the first line has no line above it, so the one below takes its place.
            let next = if marker == 0 {
                text.lines().len().min(2)
            } else {
                marker
            };
            self.jobs[index].anchor = Anchor::new(text, &line_above(next));
            let write = BufferWrite {
                buffer,
                change: Plan::marker_removal(&Arc::new(snapshot)),
                caret_leaves: Vec::new(),
                last_line: 0,
            };
            self.effects.push(Effect::Write {
                job: id,
                writes: vec![write],
            });
        }
        let record = &mut self.jobs[index].record;
        record.answer = markdown;
        record.summary = summary;
        self.end(index, State::Answered);
        self.effects.push(Effect::Reveal(id));
    }
}

/// After Accept, only what the user has not been shown holds an answer back.
fn reason_to_hold(delivery: &Delivery, reviews_all: bool) -> Option<Hold> {
    let checked = &delivery.checked;
    let accepted = delivery.accepted.as_deref();
    let mut overlaps = checked.plan.overlaps.iter();
    if overlaps.any(|overlap| accepted.is_none_or(|seen| !seen.plan.overlaps.contains(overlap))) {
        return Some(Hold::Conflict);
    }
    // Errors come first among the findings.
    for finding in &checked.findings {
        if accepted.is_some_and(|seen| seen.findings.iter().any(|seen| seen.is_same_as(finding))) {
            continue;
        }
        match finding {
            Finding::Error(_) => return Some(Hold::Errors),
            Finding::Unchecked(_)
                if delivery.was_compiled && !accepted.is_some_and(Checked::is_unchecked) =>
            {
                return Some(Hold::Unchecked);
            }
            _ if finding.weight() == Weight::Risk => return Some(Hold::Risk),
            _ => {}
        }
    }
    if reviews_all && accepted.is_none() {
        return Some(Hold::Review);
    }
    None
}

/// The markers in or just below the block. A caret that is still on one follows the result.
fn lines_that_caret_leaves(plan: &Plan, change: &ScriptChange) -> Vec<usize> {
    let target = &plan.snapshot.target;
    if change.path != plan.snapshot.path || plan.result.is_empty() {
        return Vec::new();
    }
    let mut markers = target.markers.clone();
    markers.retain(|line| (target.block.start..=target.block.end).contains(line));
    markers
}

/// The place of a job that has no result to show.
fn line_above(line: usize) -> Target {
    let above = line.saturating_sub(1);
    Target::without_markers(above..above + 1)
}
