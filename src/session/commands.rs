//! What the shortcuts and the panel's buttons mean, and which job each is meant for.

use super::job::Badge;
use super::{Action, Cursor, Effect, Job, JobId, Session};

impl Session {
    pub(super) fn command(&mut self, action: Action, cursor: Option<Cursor>) {
        self.effects.push(Effect::Redraw);
        match (action, &cursor) {
            (Action::Panel, _) => self.effects.push(Effect::FocusPanel),
            (Action::Setup, _) => {
                self.setup.items.clear();
                self.effects.push(Effect::CheckSetup {
                    settings: self.valid_settings(),
                    with_language_server: true,
                });
                self.effects.push(Effect::ShowSetup);
            }
            (Action::Run | Action::Explain | Action::FixError, Some(cursor)) => {
                self.run_at_cursor(action, cursor);
            }
            (Action::Run | Action::Explain | Action::FixError, None) => {
                self.toast("Open a GDScript file first.");
            }
            _ => match self.job_for(action, cursor.as_ref()) {
                Some(job) => self.act_on(job, action),
                None if action == Action::Cancel => {}
                None => self.toast("There is no request here that this applies to."),
            },
        }
    }

    pub(super) fn act_on(&mut self, id: JobId, action: Action) {
        let Some(index) = self.work_on(id) else {
            return;
        };
        let job = &self.jobs[index];
        // Esc also rejects an answer and dismisses a message.
        if action != Action::Cancel && !self.allows(job, action) {
            return;
        }
        match action {
            Action::Cancel | Action::Reject => self.dismiss(index),
            Action::Copy => self.effects.push(Effect::Copy(job.record.answer.clone())),
            Action::Jump => self.effects.push(Effect::Jump {
                buffer: job.buffer,
                line: self.target_of(job).map(|target| target.first_line()),
            }),
            Action::Accept => self.accept(index),
            Action::Retry => self.retry(index),
            Action::Run | Action::Explain | Action::FixError | Action::Panel | Action::Setup => {}
        }
    }

    /// The job at the cursor or, failing that, the script's newest.
    fn job_for(&self, action: Action, cursor: Option<&Cursor>) -> Option<JobId> {
        let mut best: Option<(u8, JobId)> = None;
        for job in &self.jobs {
            // A later job wins a tie.
            if let Some(priority) = self.priority(job, action, cursor) {
                best = best.max(Some((priority, job.id)));
            }
        }
        best.map(|(_, id)| id)
    }

    /// How likely it is that `action` is meant for `job`. Higher is likelier.
    fn priority(&self, job: &Job, action: Action, cursor: Option<&Cursor>) -> Option<u8> {
        let is_allowed = self.allows(job, action);
        let cursor = match cursor {
            Some(cursor) if cursor.buffer == job.buffer => cursor,
            // Only what changes nothing reaches into a script that is out of sight.
            _ if is_allowed && matches!(action, Action::Copy | Action::Jump) => return Some(0),
            _ => return None,
        };
        let is_at_cursor = self
            .target_of(job)
            .is_some_and(|target| target.touches(cursor.line));
        let is_escape = action == Action::Cancel;
        if is_at_cursor && (is_allowed || is_escape && job.badge == Badge::Shown) {
            Some(3)
        } else if is_allowed {
            Some(2)
        } else if is_escape && matches!(job.badge, Badge::Summary(_)) {
            // A mere summary does not keep Esc from cancelling a request.
            Some(1)
        } else {
            None
        }
    }
}
