//! Turns a marker, a shortcut or a retry into a running job.

use std::ops::Range;
use std::sync::Arc;

use super::job::Badge;
use super::state::Delivery;
use super::{Action, BufferId, Cursor, Effect, Job, JobId, Record, Session, State};
use crate::request::marker::{self, Marker, MarkerError, MarkerState, Mode};
use crate::request::{Anchor, Buffer, Intent, Request, Target};
use crate::text::one_line;
use crate::worker::{Dialogue, Failure, RequestInput, Stage};

/// Older jobs that have ended are forgotten.
const MAX_JOBS: usize = 50;

/// A result that an `#R` can revise.
struct EarlierResult {
    job: JobId,
    block: Range<usize>,
}

impl Session {
    pub(super) fn run_marker(&mut self, id: BufferId, marker: &Marker) {
        let mut result = None;
        if marker.mode == Mode::Refine {
            result = self.nearest_result(id, marker.opener);
        }
        let revises = result.as_ref().map(|result| result.job);
        match Target::of_marker(
            &self.buffers[&id],
            marker,
            result.map(|result| result.block),
        ) {
            Ok(target) => self.start(id, marker.into(), target, revises),
            Err(error) => self.refuse(id, marker.into(), &Target::around(marker), error.into()),
        }
    }

    /// Runs the marker at the cursor. With none, it fixes or explains the code there.
    pub(super) fn run_at_cursor(&mut self, action: Action, cursor: &Cursor) {
        let Some(buffer) = self.buffers.get(&cursor.buffer) else {
            return;
        };
        if action == Action::Run && cursor.selection.is_none() {
            let state = marker::read(buffer, cursor.line);
            match state.or_else(|| marker::enclosing_block(buffer, cursor.line)) {
                Some(MarkerState::Closed(marker)) => {
                    return self.run_marker(cursor.buffer, &marker);
                }
                Some(MarkerState::Open(marker)) => {
                    return self.toast(format!("To run this marker, {}.", marker.how_to_close()));
                }
                Some(MarkerState::Wrong(error)) => return self.toast(error),
                None => {}
            }
        }

        let mode = if action == Action::Explain {
            Mode::Ask
        } else {
            Mode::Fix
        };
        let mut intent = Intent::without_prompt(mode);
        if action == Action::FixError {
            if !cursor.is_on_error {
                return self.toast("This line has no error.");
            }
            let code = one_line(&buffer.lines()[cursor.line]);
            intent.prompt = format!("Fix the error at `{code}`, and change nothing else.");
        }
        match target_at(buffer, cursor) {
            Ok(target) => self.start(cursor.buffer, intent, target, None),
            Err(error) => self.toast(error),
        }
    }

    /// A result that landed is generated again. Anything else is asked again where it stands.
    pub(super) fn retry(&mut self, index: usize) {
        let job = &self.jobs[index];
        let id = job.buffer;
        let Some(target) = self.target_of(job) else {
            return;
        };
        let buffer = &self.buffers[&id];
        if let Some(&opener) = target.markers.first() {
            return match marker::read(buffer, opener) {
                Some(MarkerState::Closed(marker)) => self.run_marker(id, &marker),
                _ => self.toast("That marker has changed. Close it again to run it."),
            };
        }

        let mut intent = job.record.intent.clone();
        let mut revises = job.revises;
        if matches!(job.state, State::Applied(_)) {
            intent = Intent::without_prompt(Mode::Refine);
            revises = Some(job.id);
        }
        if intent.mode == Mode::Ask {
            return self.start(id, intent, target, revises);
        }
        match Target::of_selection(buffer, target.block) {
            Ok(target) => self.start(id, intent, target, revises),
            Err(error) => self.toast(error),
        }
    }

    /// Hands a request to the worker. `outdated` is an earlier answer to it that no longer fits,
    /// and `outdated_by` says why.
    pub(super) fn ask(
        &mut self,
        index: usize,
        request: Request,
        dialogue: Option<Dialogue>,
        outdated: Option<Box<Delivery>>,
        outdated_by: Vec<String>,
    ) {
        let request = Arc::new(request);
        let input = RequestInput {
            request: Arc::clone(&request),
            settings: self.valid_settings(),
            dialogue,
            outdated_by,
        };
        let job = &mut self.jobs[index];
        job.state = State::Asking {
            request,
            stage: if outdated.is_some() {
                Stage::Repairing
            } else {
                Stage::Thinking
            },
            project_version: self.project_version,
            outdated,
        };
        self.effects.push(Effect::Ask {
            job: job.id,
            input: Box::new(input),
        });
    }

    fn start(&mut self, id: BufferId, intent: Intent, target: Target, revises: Option<JobId>) {
        if self
            .jobs
            .iter()
            .any(|job| job.buffer == id && self.is_doing(job, &intent, &target))
        {
            return;
        }
        if let Err(error) = &self.settings {
            return self.refuse(id, intent, &target, error.clone().into());
        }
        let index = self.add_job(id, intent.clone(), &target);
        self.jobs[index].revises = revises;
        let snapshot = self.buffers[&id].snapshot(target);

        let revised = self.jobs.iter_mut().find(|job| Some(job.id) == revises);
        let (request, dialogue) = match revised.map(|job| &mut job.state) {
            Some(State::Applied(Some(result))) => (
                result.history.revise(intent, snapshot),
                result.dialogue.take(),
            ),
            _ => (Request::new(intent, snapshot), None),
        };
        self.typing.forget_prewarm();
        self.ask(index, request, dialogue, None, Vec::new());
    }

    fn refuse(&mut self, id: BufferId, intent: Intent, target: &Target, failure: Failure) {
        let index = self.add_job(id, intent, target);
        self.end(index, State::Failed(failure));
    }

    /// Adds a job in place of any other on the same target, and gives its position. The caller sets
    /// its state.
    fn add_job(&mut self, id: BufferId, intent: Intent, target: &Target) -> usize {
        for index in 0..self.jobs.len() {
            let job = &self.jobs[index];
            if job.buffer == id && job.badge != Badge::Hidden && self.is_rival(job, &intent, target)
            {
                self.dismiss(index);
            }
        }
        if self.jobs.len() >= MAX_JOBS {
            let mut jobs = self.jobs.iter();
            if let Some(oldest) =
                jobs.position(|job| !job.state.is_running() && !job.state.is_held())
            {
                self.jobs.remove(oldest);
            }
        }

        let buffer = self
            .buffers
            .get_mut(&id)
            .expect("the caller has read the target from it");
        let first_line = target.code_lines().next();
        let subject = first_line.map_or(String::new(), |line| one_line(&buffer.lines()[line]));
        let job = Job {
            id: JobId(self.totals.requests),
            state: State::Failed(Failure::Bug),
            record: Record::new(intent, buffer.path.clone(), subject),
            buffer: id,
            anchor: Anchor::new(buffer, target),
            revises: None,
            badge: Badge::Shown,
        };
        self.totals.requests += 1;
        self.current_job = Some(job.id);
        self.effects
            .extend([Effect::Select(job.id), Effect::Redraw]);
        self.jobs.push(job);
        self.jobs.len() - 1
    }

    /// True if asking for this would pay for the same answer twice.
    fn is_doing(&self, job: &Job, intent: &Intent, target: &Target) -> bool {
        job.state.is_running()
            && job.record.intent == *intent
            && self.target_of(job).as_ref() == Some(target)
            && self.is_intact(job)
    }

    /// True for a job on the same marker or, with no marker, of the same kind on the same lines.
    fn is_rival(&self, job: &Job, intent: &Intent, target: &Target) -> bool {
        let Some(theirs) = self.target_of(job) else {
            return false;
        };
        match target.markers.first() {
            Some(opener) => theirs.markers.first() == Some(opener),
            None => theirs == *target && job.record.intent.mode == intent.mode,
        }
    }

    /// The result nearest to `line`. One above wins a tie, and then the newer.
    fn nearest_result(&self, id: BufferId, line: usize) -> Option<EarlierResult> {
        let buffer = &self.buffers[&id];
        let mut results = Vec::new();
        for job in self.jobs.iter().rev() {
            if job.buffer == id
                && matches!(job.state, State::Applied(Some(_)))
                && let Some(Target { block, .. }) = self.target_of(job)
                && is_still_a_result(buffer, &block, line)
            {
                results.push(EarlierResult { job: job.id, block });
            }
        }
        results.into_iter().min_by_key(|result| {
            let below = result.block.start.saturating_sub(line);
            let above = (line + 1).saturating_sub(result.block.end);
            (below.max(above), below > 0)
        })
    }
}

/// False for a result that was emptied, or undone, which brings its marker back.
fn is_still_a_result(buffer: &Buffer, block: &Range<usize>, new_marker: usize) -> bool {
    let mut has_text = false;
    for line in block.clone().filter(|line| *line != new_marker) {
        if buffer.holds_closed_marker(line) {
            return false;
        }
        has_text |= !buffer.lines()[line].trim().is_empty();
    }
    has_text
}

fn target_at(buffer: &Buffer, cursor: &Cursor) -> Result<Target, MarkerError> {
    let Some(selection) = &cursor.selection else {
        return Target::of_caret(buffer, cursor.line);
    };
    // A selection that ends at the start of a line does not include that line.
    let mut lines = selection.start.line..selection.end.line;
    if selection.end.column > 0 {
        lines.end += 1;
    }
    Target::of_selection(buffer, lines)
}
