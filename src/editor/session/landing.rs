//! Follows a running job to its end, and puts the answer into the script or holds it back.

use std::rc::Rc;

use godex::change::edit::{self, Plan, Proposal};
use godex::change::fit::Flaw;
use godex::request::anchor::Anchor;
use godex::request::target::Target;
use godex::session::history::{Hold, Progress, Status};
use godex::worker::policy::Outcome;
use godex::worker::{Finished, Update};

use super::job::{Held, Job, Phase};
use super::{Session, toast};
use crate::tab::Tab;
use crate::{buffer, settings};

/// A flood of events is read over several frames.
const UPDATES_PER_FRAME: usize = 2_000;

impl Session {
    pub(super) fn advance(&mut self, index: usize) {
        let job = &mut self.jobs[index];
        if !job.entry.is_running() {
            return;
        }
        job.entry.elapsed = job.started.elapsed();
        if let Phase::Gathering(work) = &mut job.phase
            && let Some(live) = work.0.step()
            && let Phase::Gathering(work) = std::mem::replace(&mut job.phase, Phase::Ended)
        {
            job.phase = Phase::Running(self.worker.start(work.1, live));
        }
        // Changing the text would cut short what an input method is composing.
        let is_composing = job.tab().is_some_and(|tab| tab.edit.has_ime_text());
        let (Phase::Running(task), false) = (&mut job.phase, is_composing) else {
            return;
        };
        for update in std::iter::from_fn(|| task.poll()).take(UPDATES_PER_FRAME) {
            match update {
                Update::Finished(finished) => return self.finish(index, *finished),
                Update::Progress(progress) => {
                    if let Progress::Replied { usage, .. } = progress {
                        self.totals.usage += usage;
                    }
                    job.entry.follow(progress);
                }
            }
        }
        if task.is_silent() {
            job.end(
                Status::Failed,
                "Godex hit a bug and changed nothing. Please report it, with the error in Output.",
            );
            self.shown = None;
        }
    }

    /// Applies what the user was shown. If the script would now change in another way, that is shown instead.
    pub(super) fn accept(&mut self, index: usize) {
        let job = &mut self.jobs[index];
        let Phase::Held(held) = &job.phase else {
            return;
        };
        match plan_for(job, &held.checked.proposal) {
            None => job.dismiss(),
            Some(Err(flaw)) => toast(&flaw.to_string()),
            Some(Ok(landing)) => {
                let Phase::Held(mut held) = std::mem::replace(&mut job.phase, Phase::Ended) else {
                    return;
                };
                if job.is_intact() {
                    return self.land(index, &landing, *held);
                }
                held.rows = landing.show(job);
                (job.phase, job.entry.status) = (Phase::Held(held), Status::Held(Hold::Conflict));
                self.panel.select(job.entry.id, true);
                toast("The block has changed. Look at the new diff, and accept again.");
            }
        }
    }

    fn finish(
        &mut self,
        index: usize,
        Finished {
            outcome,
            lineage,
            thread,
        }: Finished,
    ) {
        self.shown = None;
        let job = &mut self.jobs[index];
        let checked = match outcome {
            Outcome::Failed(reason) => return job.end(Status::Failed, &reason),
            Outcome::Declined(reason) => return job.end(Status::Declined, &reason),
            Outcome::Explanation { markdown, summary } => {
                let removal = plan_for(job, &Proposal::default()).and_then(Result::ok);
                if let Some(landing) =
                    removal.filter(|landing| !landing.target.markers.is_empty() && job.is_intact())
                {
                    landing.apply(job);
                }
                job.entry.answer = markdown;
                job.end(Status::Answered, &summary);
                return self.panel.select(job.entry.id, true);
            }
            Outcome::Change(checked) => checked,
        };
        let declarations = checked
            .proposal
            .declarations
            .iter()
            .map(|declaration| declaration.lines().join("\n"));
        job.entry.answer = [checked.proposal.code.join("\n")]
            .into_iter()
            .chain(declarations)
            .collect::<Vec<_>>()
            .join("\n\n");
        let unchecked = checked
            .unchecked
            .iter()
            .map(|why| format!("Not checked. {why}"));
        checked
            .errors
            .iter()
            .chain(&checked.doubts)
            .cloned()
            .chain(unchecked)
            .for_each(|note| job.entry.note(&note));
        let landing = match plan_for(job, &checked.proposal) {
            Some(Ok(landing)) => landing,
            Some(Err(flaw)) => {
                return job.end(
                    Status::Failed,
                    &format!("The answer is in the Godex panel. {flaw}"),
                );
            }
            None => {
                return job.end(
                    Status::Cancelled,
                    "Its marker is gone. The answer is in the Godex panel.",
                );
            }
        };
        let mut held = Held {
            checked,
            lineage,
            thread,
            rows: Vec::new(),
        };
        let hold = match () {
            () if !job.is_intact() => Hold::Conflict,
            () if !held.checked.errors.is_empty() => Hold::Errors,
            () if settings::get("review_before_apply").booleanize() => Hold::Review,
            () => return self.land(index, &landing, held),
        };
        held.rows = landing.show(job);
        job.end(Status::Held(hold), &held.checked.summary);
        job.phase = Phase::Held(Box::new(held));
        self.panel.select(job.entry.id, true);
    }

    fn land(
        &mut self,
        index: usize,
        landing: &Landing,
        Held {
            checked,
            mut lineage,
            thread,
            ..
        }: Held,
    ) {
        let job = &mut self.jobs[index];
        landing.apply(job);
        landing
            .plan
            .refused
            .iter()
            .for_each(|refusal| job.entry.note(refusal));
        job.end(Status::Applied, &checked.summary);
        let has_warning = !checked.doubts.is_empty()
            || checked.unchecked.is_some()
            || !landing.plan.refused.is_empty();
        job.is_shown = has_warning || !job.entry.message.is_empty();
        job.summary_at = (!has_warning).then(|| landing.tab.edit.get_version());
        lineage.declarations = landing.plan.owned.clone();
        job.phase = Phase::Landed {
            lineage: Box::new(lineage),
            thread: thread.map(Box::new),
        };
        if let Some(revised) = job.revises.and_then(|id| self.index_of(id)) {
            (self.jobs[revised].phase, self.jobs[revised].is_shown) = (Phase::Ended, false);
        }
    }
}

/// A plan for the buffer as it is at this moment.
struct Landing {
    tab: Rc<Tab>,
    target: Target,
    plan: Plan,
}

fn plan_for(job: &Job, proposal: &Proposal) -> Option<Result<Landing, Flaw>> {
    let (tab, target) = job.place()?;
    tab.verify(&target);
    let (tab, target) = job.place()?;
    let plan = edit::plan(&tab.document().script(), &target, proposal, tab.style());
    Some(plan.map(|plan| Landing { tab, target, plan }))
}

impl Landing {
    /// The job's anchor moves to the result.
    fn apply(&self, job: &mut Job) {
        buffer::apply(&mut self.tab.edit.clone(), &self.plan, &self.target);
        let mut document = self.tab.document();
        self.plan
            .written
            .iter()
            .for_each(|lines| self.tab.overlay.glow(document.track(lines.clone())));
        // With no result, a question keeps the line above its marker as its place.
        let above = self.plan.result.start.saturating_sub(1);
        let block = if self.plan.result.is_empty() {
            above..above + 1
        } else {
            self.plan.result.clone()
        };
        job.anchor = Rc::new(Anchor::new(
            &mut document,
            &Target {
                block,
                markers: Vec::new(),
            },
        ));
    }

    /// The diff to show. From now on the job's target counts as intact while it stays as the diff has it.
    fn show(&self, job: &mut Job) -> Vec<godex::text::diff::Row> {
        // A marker's line may hold the user's own text by now, and then its removal must be seen.
        let unseen: &[usize] = if job.is_intact() {
            &self.target.markers
        } else {
            &[]
        };
        let mut document = self.tab.document();
        job.anchor = Rc::new(Anchor::new(&mut document, &self.target));
        self.plan.rows(&document.script(), unseen)
    }
}
