//! Godex while it is switched on: the watched tabs, the jobs, and the frame that moves them along.

mod begin;
mod job;
mod landing;

use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use godex::codex::Catalog;
use godex::project::EditorQuestions;
use godex::session::history::{MAX_ENTRIES, Status, Totals};
use godex::settings::Settings;
use godex::worker::{Survey, Task, Worker};
use godot::classes::{EditorInterface, EditorPlugin, ProjectSettings};
use godot::prelude::*;

use crate::actions::{Action, Commands, Shortcuts};
use crate::export::GodexExport;
use crate::inbox::{Event, Inbox, Listen};
use crate::live::Gathering;
use crate::panel::Panel;
use crate::tab::{self, Tab};
use crate::{class_db, settings};
use begin::Anticipation;
use job::Job;

/// How often a spinner, a glow or a preview is drawn again.
const REFRESH: Duration = Duration::from_millis(80);

/// Dropping it ends the session, and with it every job, process, connection and control.
pub struct Running(Inbox);

pub struct Session {
    /// Oldest first. Dropped before the worker that runs them.
    jobs: Vec<Job>,
    tabs: Vec<Rc<Tab>>,
    survey: Option<Task<Survey>>,
    worker: Worker,
    class_questions: EditorQuestions,
    catalog: Option<Arc<Catalog>>,
    surveyed: Option<Settings>,
    anticipation: Option<Anticipation>,
    rehearsal: Option<Gathering>,
    totals: Totals,
    inbox: Inbox,
    shortcuts: Shortcuts,
    panel: Panel,
    /// When things were last drawn, or `None` if they have changed since.
    shown: Option<Instant>,
    _commands: Commands,
    export: Gd<GodexExport>,
    plugin: Gd<EditorPlugin>,
}

impl Session {
    pub fn start(mut plugin: Gd<EditorPlugin>) -> io::Result<Running> {
        let (classes, class_questions) = godex::project::editor_channel();
        let worker = Worker::new(project_root(), classes)?;
        keep_edited_context();
        settings::register(None);
        let (inbox, shortcuts) = (
            Inbox::new(&mut plugin.clone().upcast()),
            Shortcuts::register(),
        );
        let editor = EditorInterface::singleton();
        if let (Some(scripts), Some(base)) = (editor.get_script_editor(), editor.get_base_control())
        {
            scripts.listen(
                "editor_script_changed",
                &inbox.callable(|| Event::ScriptShown),
            );
            base.listen("theme_changed", &inbox.callable(|| Event::ThemeChanged));
        }
        settings::store().listen(
            "settings_changed",
            &inbox.callable(|| Event::SettingsChanged),
        );
        let export = GodexExport::new_gd();
        plugin.add_export_plugin(&export);
        let mut session = Self {
            jobs: Vec::new(),
            tabs: Vec::new(),
            survey: None,
            worker,
            class_questions,
            catalog: None,
            surveyed: None,
            anticipation: None,
            rehearsal: None,
            totals: Totals::default(),
            panel: Panel::new(plugin.clone(), &inbox, &shortcuts),
            shown: None,
            _commands: Commands::add(plugin.clone(), &inbox, &shortcuts),
            inbox: inbox.clone(),
            shortcuts,
            export,
            plugin,
        };
        inbox.on_frame(move || session.frame());
        inbox.push(Event::ScriptShown);
        inbox.push(Event::SettingsChanged);
        godot_print!(
            "Godex is on. In a script, type  #I what you want /#  or wrap code in  #F  and  /#"
        );
        Ok(Running(inbox))
    }

    /// Returns whether there is more to do in the next frame.
    fn frame(&mut self) -> bool {
        while let Some(event) = self.inbox.pop() {
            self.handle(event);
        }
        class_db::serve(&mut self.class_questions);
        // One answer lands in a frame, which keeps the frame short in a huge script.
        (0..self.jobs.len()).find(|index| {
            let was_running = self.jobs[*index].entry.is_running();
            self.advance(*index);
            was_running && !self.jobs[*index].entry.is_running()
        });
        self.follow_survey();
        self.rehearsal
            .take_if(|gathering| gathering.step().is_some());
        let is_animated = self.jobs.iter().any(|job| job.entry.is_running())
            || self.tabs.iter().any(|tab| tab.overlay.is_glowing());
        if self
            .shown
            .is_none_or(|shown| is_animated && shown.elapsed() >= REFRESH)
        {
            self.show();
        }
        is_animated || self.survey.is_some() || self.rehearsal.is_some()
    }

    fn handle(&mut self, event: Event) {
        // A tab is freed at once when it closes, which may be in the frame of an earlier event.
        if !self.tabs.iter().all(|tab| tab.is_open()) {
            self.tabs.retain(|tab| tab.is_open());
            self.review_jobs();
        }
        match event {
            Event::TabClosed => {}
            Event::ScriptShown => drop(self.current_tab()),
            Event::Edited => self.review_jobs(),
            Event::Typing(tab, line) => tab
                .upgrade()
                .into_iter()
                .for_each(|tab| self.anticipate(&tab, line)),
            Event::Closed(tab, line) => tab
                .upgrade()
                .into_iter()
                .for_each(|tab| self.run_typed(&tab, &line)),
            Event::Act(action) => self.act(action),
            Event::ActOn(action, id) => self
                .index_of(id)
                .into_iter()
                .for_each(|index| self.act_on(action, index)),
            Event::PanelChanged => self.shown = None,
            Event::SettingsChanged => self.follow_settings(),
            Event::ThemeChanged => {
                self.panel.rebuild();
                self.shown = None;
            }
        }
    }

    fn act(&mut self, action: Action) {
        self.shown = None;
        let tab = self.current_tab();
        match (action, tab) {
            (Action::Panel, _) => self.panel.focus(),
            (Action::Setup, _) => {
                self.begin_survey(Some(settings::language_server_port()));
                self.panel.show_findings(Vec::new(), true);
            }
            (Action::Run | Action::Explain | Action::FixError, Some(tab)) => {
                self.run_at_caret(&tab, action)
            }
            (Action::Run | Action::Explain | Action::FixError, None) => {
                toast("Open a GDScript file first.")
            }
            (_, tab) => match self.job_for(action, tab.as_ref()) {
                Some(index) => self.act_on(action, index),
                None if action == Action::Cancel => {}
                None => toast("There is no request here that this applies to."),
            },
        }
    }

    /// The job at the caret or, failing that, the script's newest.
    fn job_for(&self, action: Action, tab: Option<&Rc<Tab>>) -> Option<usize> {
        let newest = |wanted: &dyn Fn(&Job) -> bool| {
            self.jobs
                .iter()
                .rposition(|job| tab.is_some_and(|tab| job.is_in(tab)) && wanted(job))
        };
        // Esc also dismisses a message, but a mere summary does not keep it from cancelling a request.
        let dismisses = |job: &Job| action == Action::Cancel && job.is_shown;
        newest(&|job| {
            (job.allows(action) || dismisses(job) && job.summary_at.is_none()) && job.has_caret()
        })
        .or_else(|| newest(&|job| job.allows(action)))
        .or_else(|| newest(&|job| dismisses(job) && job.summary_at.is_some()))
        // Only what changes nothing reaches into a script that is out of sight.
        .or_else(|| {
            self.jobs.iter().rposition(|job| {
                matches!(action, Action::Copy | Action::Jump) && job.allows(action)
            })
        })
    }

    fn act_on(&mut self, action: Action, index: usize) {
        self.shown = None;
        let job = &mut self.jobs[index];
        match action {
            Action::Cancel if !job.allows(action) => job.dismiss(),
            _ if !job.allows(action) => {}
            Action::Cancel => job.end(Status::Cancelled, "Nothing was changed."),
            Action::Reject => job.dismiss(),
            Action::Copy => job.copy(),
            Action::Jump => job.jump(),
            Action::Accept => self.accept(index),
            Action::Retry => self.retry(index),
            Action::Run | Action::Explain | Action::FixError | Action::Panel | Action::Setup => {}
        }
    }

    /// Starts to watch the script in front, if that is new.
    fn current_tab(&mut self) -> Option<Rc<Tab>> {
        let (script, edit) = tab::current()?;
        if self.tabs.iter().all(|tab| tab.edit != edit) {
            self.tabs.push(Tab::watch(
                script,
                edit.clone(),
                &self.inbox,
                &self.shortcuts,
            ));
        }
        self.tabs.iter().find(|tab| tab.edit == edit).cloned()
    }

    fn review_jobs(&mut self) {
        if self
            .jobs
            .iter_mut()
            .map(Job::review)
            .filter(|has_changed| *has_changed)
            .count()
            > 0
        {
            self.shown = None;
        }
    }

    fn index_of(&self, id: u64) -> Option<usize> {
        self.jobs.iter().position(|job| job.entry.id == id)
    }

    fn add(&mut self, job: Job) {
        if self.jobs.len() >= MAX_ENTRIES {
            let spare = self
                .jobs
                .iter()
                .position(|job| !job.entry.is_running() && !job.allows(Action::Accept));
            spare
                .into_iter()
                .for_each(|index| drop(self.jobs.remove(index)));
        }
        self.totals.requests += 1;
        self.panel.select(job.entry.id, false);
        self.jobs.push(job);
        self.shown = None;
    }

    fn follow_settings(&mut self) {
        let Some(now) = settings::read()
            .ok()
            .filter(|now| self.surveyed.as_ref() != Some(now))
        else {
            return;
        };
        let source = |settings: &Settings| {
            (
                settings.codex_executable.clone(),
                settings.fast_mode,
                settings.keep_warm,
            )
        };
        if self.surveyed.replace(now.clone()).as_ref().map(source) != Some(source(&now)) {
            self.begin_survey(None);
        }
        settings::register(self.catalog.as_deref());
        (self.anticipation, self.shown) = (None, None);
    }

    fn begin_survey(&mut self, language_server_port: Option<u16>) {
        self.survey = Some(
            self.worker
                .survey(settings::read().unwrap_or_default(), language_server_port),
        );
    }

    fn follow_survey(&mut self) {
        let Some(survey) = self.survey.as_mut().and_then(Task::poll) else {
            self.survey.take_if(|task| task.is_silent());
            return;
        };
        (self.survey, self.catalog, self.shown) = (None, survey.catalog, None);
        settings::register(self.catalog.as_deref());
        let is_wrong = survey.findings.iter().any(|finding| !finding.is_fine);
        self.panel.show_findings(survey.findings, is_wrong);
    }

    fn show(&mut self) {
        self.shown = Some(Instant::now());
        for tab in &self.tabs {
            let badges: Vec<_> = self
                .jobs
                .iter()
                .filter(|job| job.is_in(tab))
                .filter_map(|job| job.badge(&self.shortcuts))
                .collect();
            if !badges.is_empty() || tab.overlay.has_badges() || tab.overlay.is_glowing() {
                tab.overlay.show(badges, &tab.document());
            }
        }
        if self.panel.is_visible() {
            self.panel.render(
                &self.jobs.iter().map(Job::view).collect::<Vec<_>>(),
                &self.totals,
                self.catalog.as_deref(),
            );
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.plugin.remove_export_plugin(&self.export);
        keep_edited_context();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.close();
    }
}

fn project_root() -> PathBuf {
    ProjectSettings::singleton()
        .globalize_path("res://")
        .to_string()
        .into()
}

fn keep_edited_context() {
    match godex::prompt::upgrade::keep_edited_context(&project_root()) {
        Ok(restored) if restored.is_empty() => {}
        Ok(restored) => godot_print!(
            "Godex kept your edited {} through the upgrade.",
            restored.join(", ")
        ),
        Err(error) => godot_print!(
            "Godex cannot keep a copy of your edited context files for upgrades: {error}"
        ),
    }
}

fn toast(message: &str) {
    if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
        toaster.push_toast(&format!("Godex: {message}"));
    }
}
