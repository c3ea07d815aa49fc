//! Runs the session inside the editor. It owns the tabs, the tasks and the panel, and carries out
//! the session's effects.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godex::prompt::upgrade;
use godex::session::{Action, BufferId, BufferWrite, Effect, Event, JobId};
use godot::classes::{DisplayServer, EditorInterface, EditorPlugin, ProjectSettings};
use godot::prelude::*;

use crate::actions::{Commands, Shortcuts};
use crate::export::GodexExport;
use crate::link::{Link, Listen, Queued};
use crate::panel::Panel;
use crate::tab::{self, Tab};
use crate::tasks::Tasks;
use crate::{buffer, settings};

/// How often a spinner, a glow or a preview is drawn again.
const REDRAW_INTERVAL: Duration = Duration::from_millis(80);
/// A flood of updates is read over several frames.
const MAX_UPDATES_PER_FRAME: usize = 2_000;

/// Dropping it ends every job, process, connection and control.
pub struct RunningHost(Link);

pub struct Host {
    tasks: Tasks,
    tabs: Vec<Rc<Tab>>,
    link: Link,
    shortcuts: Shortcuts,
    panel: Panel,
    /// When things were last drawn, or `None` if they have changed since.
    drawn_at: Option<Instant>,
    has_written_in_frame: bool,
    _commands: Commands,
    export: Gd<GodexExport>,
    plugin: Gd<EditorPlugin>,
}

impl Host {
    pub fn start(mut plugin: Gd<EditorPlugin>) -> io::Result<RunningHost> {
        let tasks = Tasks::new(project_root())?;
        keep_edited_context();
        settings::register(None);
        let link = Link::new(&mut plugin.clone().upcast());
        let shortcuts = Shortcuts::register();
        listen_to_editor(&plugin, &link);
        let export = GodexExport::new_gd();
        plugin.add_export_plugin(&export);
        let mut host = Self {
            tasks,
            tabs: Vec::new(),
            panel: Panel::new(plugin.clone(), &link, &shortcuts),
            drawn_at: None,
            has_written_in_frame: false,
            _commands: Commands::add(plugin.clone(), &link, &shortcuts),
            link: link.clone(),
            shortcuts,
            export,
            plugin,
        };
        link.on_frame(move || host.frame());
        link.push(Queued::TabsChanged);
        link.push(Queued::SettingsChanged);
        godot_print!(
            "Godex is on. In a script, type  #I what you want /#  or wrap code in  #F  and  /#"
        );
        Ok(RunningHost(link))
    }

    /// Returns whether there is more to do in the next frame.
    fn frame(&mut self) -> bool {
        self.has_written_in_frame = false;
        while let Some(work) = self.link.pop() {
            self.guarded(None, |host| host.take_queued(work));
        }
        self.guarded(None, |host| {
            host.forget_closed_tabs();
            if let Some(report) = host.tasks.advance() {
                host.send(Event::SetupChecked(report));
            }
        });
        for job in self.tasks.jobs() {
            // One answer lands in a frame, which keeps the frame short in a huge script.
            if !self.has_written_in_frame {
                self.guarded(Some(job), |host| host.follow(job));
            }
        }
        self.send(Event::Frame);

        let is_animated = self.link.session().is_animated();
        if self
            .drawn_at
            .is_none_or(|time| is_animated && time.elapsed() >= REDRAW_INTERVAL)
        {
            if !self.guarded(None, Self::draw) {
                self.panel.rebuild();
            }
            self.drawn_at = Some(Instant::now());
        }
        is_animated || self.tasks.is_busy()
    }

    /// Runs `work`. If that panics, `job` fails and Godex goes on. Returns whether all went well.
    fn guarded(&mut self, job: Option<JobId>, work: impl FnOnce(&mut Self)) -> bool {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_ok() {
            return true;
        }
        let effects = self.link.session_mut().handle(Event::Panicked(job));
        for effect in effects {
            // What panicked may be needed to tell of it, and that must not start a loop.
            let _ = catch_unwind(AssertUnwindSafe(|| self.carry_out(effect)));
        }
        false
    }

    /// Gives the session an event, and carries out its effects at once.
    fn send(&mut self, event: Event) {
        let effects = self.link.session_mut().handle(event);
        for effect in effects {
            self.guarded(effect.job(), |host| host.carry_out(effect));
        }
    }

    fn take_queued(&mut self, work: Queued) {
        // A tab is freed at once when it closes, which may be after the work was queued.
        self.forget_closed_tabs();
        match work {
            Queued::TabsChanged => {
                self.current_tab();
            }
            Queued::Command(action) => self.command(action),
            Queued::PanelCommand(action, job) => {
                self.refresh();
                self.send(Event::PanelCommand { action, job });
            }
            Queued::SettingsChanged => self.refresh(),
            Queued::ThemeChanged => {
                self.panel.rebuild();
                self.drawn_at = None;
            }
            Queued::Effect(effect) => {
                self.guarded(effect.job(), |host| host.carry_out(effect));
            }
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Refresh => self.refresh(),
            Effect::Prewarm(input) => self.tasks.prewarm(input),
            Effect::Ask { job, input } => self.tasks.ask(job, input, &self.tabs),
            Effect::Verify { job, input } => self.tasks.verify(job, *input),
            Effect::Stop(job) => self.tasks.stop(job),
            Effect::Write { job, writes } => self.write(job, &writes),
            Effect::CheckSetup {
                settings,
                with_language_server,
            } => self.tasks.check_setup(settings, with_language_server),
            Effect::OfferChoices => {
                let catalog = self.link.session().catalog().cloned();
                settings::register(catalog.as_ref());
            }
            Effect::Print(report) => godot_print!("{report}"),
            Effect::Toast(message) => toast(&message),
            Effect::Copy(text) => DisplayServer::singleton().clipboard_set(&text),
            Effect::Jump { buffer, line } => {
                if let Some(tab) = self.tab(buffer) {
                    tab.bring_to_front(line);
                }
            }
            Effect::Select(job) => self.panel.select(job),
            Effect::Reveal(job) => {
                self.panel.select(job);
                self.panel.reveal();
            }
            Effect::ShowSetup => self.panel.show_setup(),
            Effect::FocusPanel => self.panel.focus(),
            Effect::Redraw => self.drawn_at = None,
        }
    }

    fn command(&mut self, action: Action) {
        let cursor = self.current_tab().map(|tab| tab.cursor());
        self.refresh();
        self.send(Event::Command { action, cursor });
    }

    fn refresh(&mut self) {
        self.send(Event::Refreshed {
            settings: settings::read(),
            scripts: self.tabs.iter().map(|tab| tab.info()).collect(),
        });
    }

    /// Passes on what the job's task has to tell.
    fn follow(&mut self, job: JobId) {
        // Changing the text would cut short what an input method is composing.
        if self.tabs.iter().any(|tab| tab.is_composing()) {
            return;
        }
        for _ in 0..MAX_UPDATES_PER_FRAME {
            let Some(event) = self.tasks.poll(job) else {
                return;
            };
            self.send(event);
        }
    }

    fn write(&mut self, job: JobId, writes: &[BufferWrite]) {
        self.has_written_in_frame = true;
        let mut tabs = Vec::new();
        for write in writes {
            match self.tab(write.buffer) {
                Some(tab) if tab.holds_or_resends(&write.change.expected) => tabs.push(tab),
                _ => return self.send(Event::NotWritten(job)),
            }
        }
        for (tab, write) in tabs.iter().zip(writes) {
            buffer::write(&mut tab.edit.clone(), write);
        }
        self.send(Event::Written(job));
    }

    fn tab(&self, buffer: BufferId) -> Option<Rc<Tab>> {
        self.tabs.iter().find(|tab| tab.id == buffer).cloned()
    }

    /// The script in front. It is watched from the first time that it is there.
    fn current_tab(&mut self) -> Option<Rc<Tab>> {
        let (script, edit) = tab::current()?;
        if let Some(tab) = self.tabs.iter().find(|tab| tab.edit == edit) {
            return Some(Rc::clone(tab));
        }
        let tab = Tab::watch(script, edit, &self.link, &self.shortcuts);
        self.tabs.push(Rc::clone(&tab));
        Some(tab)
    }

    fn forget_closed_tabs(&mut self) {
        while let Some(index) = self.tabs.iter().position(|tab| !tab.is_open()) {
            let tab = self.tabs.remove(index);
            self.send(Event::Closed(tab.id));
            self.link.push(Queued::TabsChanged);
        }
    }

    fn draw(&mut self) {
        for tab in &self.tabs {
            tab.overlay.redraw();
        }
        self.panel.render();
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.plugin.remove_export_plugin(&self.export);
        keep_edited_context();
    }
}

impl Drop for RunningHost {
    fn drop(&mut self) {
        self.0.close();
    }
}

fn listen_to_editor(plugin: &Gd<EditorPlugin>, link: &Link) {
    let editor = EditorInterface::singleton();
    if let Some(scripts) = editor.get_script_editor() {
        scripts.listen(
            "editor_script_changed",
            &link.queueing(|| Queued::TabsChanged),
        );
    }
    if let Some(base) = editor.get_base_control() {
        base.listen("theme_changed", &link.queueing(|| Queued::ThemeChanged));
    }
    if let Some(files) = editor.get_resource_filesystem() {
        files.listen(
            "filesystem_changed",
            &link.sending(|| Event::ProjectChanged),
        );
    }
    plugin.listen("resource_saved", &link.sending(|| Event::ProjectChanged));
    settings::store().listen(
        "settings_changed",
        &link.queueing(|| Queued::SettingsChanged),
    );
}

fn project_root() -> PathBuf {
    let root = ProjectSettings::singleton().globalize_path("res://");
    root.to_string().into()
}

fn keep_edited_context() {
    match upgrade::keep_edited_context(&project_root()) {
        Ok(restored) if restored.is_empty() => {}
        Ok(restored) => {
            godot_print!(
                "Godex kept your edited {} through the upgrade.",
                restored.join(", ")
            );
        }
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
