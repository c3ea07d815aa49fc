//! One request from its start until it is forgotten: its state, its place and its record.

use super::{Action, BufferId, Effect, JobId, Record, Session, State};
use crate::request::{Anchor, Target};
use crate::text::diff::Row;
use crate::text::one_line;
use crate::worker::Failure;

pub struct Job {
    pub id: JobId,
    pub state: State,
    pub record: Record,
    pub(super) buffer: BufferId,
    /// The target and, once the answer has landed, the result.
    pub(super) anchor: Anchor,
    /// The job whose result this one revises.
    pub(super) revises: Option<JobId>,
    pub(super) badge: Badge,
}

/// Whether something is drawn for a job in its script.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Badge {
    Hidden,
    Shown,
    /// Only the summary of a result, for as long as the buffer has this version.
    Summary(u64),
}

impl Job {
    /// What the model is doing, its summary, or why the request failed.
    pub fn message(&self) -> String {
        let summary = &self.record.summary;
        match &self.state {
            State::Failed(failure) => one_line(&failure.to_string()),
            State::Unchanged => one_line(&format!("Nothing was changed. {summary}")),
            state if state.is_running() => self.record.activity.clone(),
            _ => one_line(summary),
        }
    }

    /// The diff of an answer that waits for Accept.
    pub fn rows(&self) -> &[Row] {
        match &self.state {
            State::Held { rows, .. } => rows,
            _ => &[],
        }
    }

    /// Takes the state out, to make the next one from its parts. Should that panic, the job has
    /// failed.
    pub(super) fn take_state(&mut self) -> State {
        std::mem::replace(&mut self.state, State::Failed(Failure::Bug))
    }

    /// What Output gets when the job ends.
    fn report(&self) -> String {
        let record = &self.record;
        let mut lines = vec![format!(
            "Godex {} ({}): {}",
            self.state.name(),
            one_line(&record.path),
            self.message()
        )];
        lines.extend(record.notes());
        if !record.attempts.is_empty() {
            lines.push(one_line(&record.metrics()));
        }
        lines.join("\n    ")
    }
}

impl Session {
    /// Whether `action` would do something to `job`.
    pub fn allows(&self, job: &Job, action: Action) -> bool {
        match action {
            Action::Accept | Action::Reject => job.state.is_held(),
            Action::Cancel => job.state.is_running(),
            Action::Copy => !job.record.answer.is_empty(),
            Action::Jump => self.buffers.contains_key(&job.buffer),
            Action::Retry => {
                let is_spent = matches!(job.state, State::Applied(None));
                !is_spent && !job.state.is_running() && self.target_of(job).is_some()
            }
            Action::Run | Action::Explain | Action::FixError | Action::Panel | Action::Setup => {
                false
            }
        }
    }

    /// Where the job's target or result is now, unless that or its buffer is gone.
    pub(super) fn target_of(&self, job: &Job) -> Option<Target> {
        job.anchor.locate(self.buffers.get(&job.buffer)?)
    }

    pub(super) fn is_intact(&self, job: &Job) -> bool {
        let buffer = self.buffers.get(&job.buffer);
        buffer.is_some_and(|buffer| job.anchor.is_intact(buffer))
    }

    /// Stops the job's work, puts it in `state` and tells Output.
    pub(super) fn end(&mut self, index: usize, state: State) {
        let job = &mut self.jobs[index];
        job.badge = match state {
            State::Held { .. } | State::Unchanged | State::Failed(_) => Badge::Shown,
            _ => Badge::Hidden,
        };
        job.state = state;
        job.record.clear_activity();
        job.record.stop_clock();
        self.effects.extend([
            Effect::Stop(job.id),
            Effect::Print(job.report()),
            Effect::Redraw,
        ]);
    }

    pub(super) fn cancel(&mut self, index: usize, reason: &str) {
        self.jobs[index].record.summary = reason.to_owned();
        self.end(index, State::Cancelled);
    }

    /// Takes the job off its script, cancelling or rejecting it if need be.
    pub(super) fn dismiss(&mut self, index: usize) {
        if self.jobs[index].state.is_running() {
            self.cancel(index, "Nothing was changed.");
        }
        let job = &mut self.jobs[index];
        if job.state.is_held() {
            job.state = State::Rejected;
        }
        job.badge = Badge::Hidden;
        self.effects.push(Effect::Redraw);
    }

    /// Looks at the jobs of a buffer after it has been edited or closed.
    pub(super) fn review_jobs(&mut self, buffer: BufferId) {
        let version = self.buffers.get(&buffer).map(|buffer| buffer.version());
        for index in 0..self.jobs.len() {
            let job = &self.jobs[index];
            // A job's own write removes its marker.
            let is_writing = matches!(job.state, State::Writing(_));
            if job.buffer != buffer || job.badge == Badge::Hidden || is_writing {
                continue;
            }
            self.current_job = Some(job.id);
            let is_gone = self.target_of(job).is_none();
            let is_stale = match job.badge {
                Badge::Summary(shown_at) => version != Some(shown_at),
                // A message about text that the user has since worked on is in the way.
                _ => !job.state.is_running() && !job.state.is_held() && !self.is_intact(job),
            };
            if is_gone && job.state.is_running() {
                self.cancel(index, "Its marker or script is gone.");
            } else if is_gone || is_stale {
                self.dismiss(index);
            }
        }
        self.current_job = None;
    }
}
