//! Godex while it is switched on: the open buffers, the jobs, and every decision about them.
//!
//! [`Event`]s come in and [`Effect`]s go out. Nothing here waits, does I/O or calls the editor, so
//! the editor may send an event from inside any signal.

mod commands;
mod decorations;
mod event;
mod job;
mod landing;
mod record;
mod start;
mod state;
mod typing;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use decorations::{Decorations, Label, Tint, Viewport};
pub use event::{Action, BufferId, BufferWrite, Caret, Cursor, Effect, Event, JobId, ScriptInfo};
pub use job::Job;
pub use record::{Record, Totals};
pub use state::{Hold, State, Tone};

use crate::codex::Catalog;
use crate::request::Buffer;
use crate::settings::{SettingError, Settings};
use crate::worker::{Failure, SetupReport};
use decorations::Glow;
use typing::Typing;

pub struct Session {
    buffers: BTreeMap<BufferId, Buffer>,
    /// Oldest first.
    jobs: Vec<Job>,
    typing: Typing,
    glows: Vec<Glow>,
    totals: Totals,
    settings: Result<Settings, SettingError>,
    /// The settings that the set-up was last checked with.
    checked_settings: Option<Settings>,
    setup: SetupReport,
    /// Goes up whenever a file of the project changes. Godot compiles against those files.
    project_version: u64,
    /// The job being worked on, which is the one to fail if that work panics.
    current_job: Option<JobId>,
    effects: Vec<Effect>,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            buffers: BTreeMap::new(),
            jobs: Vec::new(),
            typing: Typing::default(),
            glows: Vec::new(),
            totals: Totals::default(),
            settings: Ok(Settings::default()),
            checked_settings: None,
            setup: SetupReport::default(),
            project_version: 0,
            current_job: None,
            effects: Vec::new(),
        }
    }
}

impl Session {
    /// Gives what the editor must do, in order. A panic fails one job, and the session goes on.
    pub fn handle(&mut self, event: Event) -> Vec<Effect> {
        self.current_job = None;
        if catch_unwind(AssertUnwindSafe(|| self.dispatch(event))).is_err() {
            self.report_panic(self.current_job);
        }
        std::mem::take(&mut self.effects)
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    pub fn setup(&self) -> &SetupReport {
        &self.setup
    }

    pub fn catalog(&self) -> Option<&Catalog> {
        self.setup.catalog.as_deref()
    }

    /// True while a spinner turns or a change glows, and so frames are needed.
    pub fn is_animated(&self) -> bool {
        !self.glows.is_empty() || self.jobs.iter().any(|job| job.state.is_running())
    }

    fn dispatch(&mut self, event: Event) {
        if !matches!(event, Event::LinesEdited { .. }) {
            self.settle();
        }
        match event {
            Event::Opened { buffer, text } => {
                self.buffers.insert(buffer, Buffer::new(&text));
            }
            Event::Closed(buffer) => {
                self.buffers.remove(&buffer);
                self.glows.retain(|glow| glow.buffer != buffer);
                self.review_jobs(buffer);
            }
            Event::KeyPressed { buffer, character } => self.typing.press(buffer, character),
            Event::LinesEdited { buffer, old, new } => self.edit_lines(buffer, old, new),
            Event::EditEnded { buffer, carets } => self.end_edit(buffer, &carets),
            Event::Refreshed { settings, scripts } => self.refresh(settings, scripts),
            Event::ProjectChanged => self.project_version += 1,
            Event::Command { action, cursor } => self.command(action, cursor),
            Event::PanelCommand { action, job } => self.act_on(job, action),
            Event::Worker { job, update } => self.follow(job, update),
            Event::Written(job) => self.confirm_write(job),
            Event::NotWritten(job) => self.retry_write(job),
            Event::SetupChecked(report) => self.take_setup(report),
            Event::Panicked(job) => self.report_panic(job),
            Event::Frame => self.fade_glows(),
        }
    }

    /// Lets anchors follow the edits so far.
    fn settle(&mut self) {
        for buffer in self.buffers.values_mut() {
            buffer.settle();
        }
    }

    fn refresh(&mut self, settings: Result<Settings, SettingError>, scripts: Vec<ScriptInfo>) {
        for script in scripts {
            if let Some(buffer) = self.buffers.get_mut(&script.buffer) {
                buffer.path = script.path;
                buffer.default_style = script.style;
            }
        }
        if let Ok(new) = &settings
            && self.checked_settings.as_ref() != Some(new)
        {
            let old = self.checked_settings.replace(new.clone());
            if old.is_none_or(|old| !starts_same_codex(&old, new)) {
                self.effects.push(Effect::CheckSetup {
                    settings: new.clone(),
                    with_language_server: false,
                });
            }
            self.typing.forget_prewarm();
            self.effects.extend([Effect::OfferChoices, Effect::Redraw]);
        }
        self.settings = settings;
        self.run_typed_markers();
    }

    fn take_setup(&mut self, report: SetupReport) {
        if !report.is_fine() {
            self.effects.push(Effect::ShowSetup);
        }
        self.setup = report;
        self.effects.extend([Effect::OfferChoices, Effect::Redraw]);
    }

    /// The last valid settings. A request that is under way goes on with them.
    fn valid_settings(&self) -> Settings {
        self.checked_settings.clone().unwrap_or_default()
    }

    /// The position of a job in `jobs`. From here on, a panic fails that job.
    fn work_on(&mut self, id: JobId) -> Option<usize> {
        self.current_job = Some(id);
        self.jobs.iter().position(|job| job.id == id)
    }

    fn report_panic(&mut self, job: Option<JobId>) {
        match job.and_then(|id| self.work_on(id)) {
            Some(index) if !matches!(self.jobs[index].state, State::Applied { .. }) => {
                self.end(index, State::Failed(Failure::Bug));
            }
            _ => self.toast(Failure::Bug),
        }
    }

    fn toast(&mut self, message: impl ToString) {
        self.effects.push(Effect::Toast(message.to_string()));
    }
}

fn starts_same_codex(old: &Settings, new: &Settings) -> bool {
    old.codex_executable == new.codex_executable
        && old.fast_mode == new.fast_mode
        && old.keep_warm == new.keep_warm
}
