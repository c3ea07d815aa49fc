//! One request from its start until it is forgotten: its record, its place in the script and its work.

use std::rc::{Rc, Weak};
use std::time::Instant;

use godex::change::answer;
use godex::request::anchor::Anchor;
use godex::request::target::Target;
use godex::request::{Intent, Lineage};
use godex::session::history::{Entry, Hold, Status};
use godex::text::diff::Row;
use godex::worker::policy::Checked;
use godex::worker::{Order, Task, Thread, Update};
use godot::classes::{DisplayServer, EditorInterface};
use godot::prelude::*;

use crate::actions::{Action, Shortcuts};
use crate::canvas::Label;
use crate::live::Gathering;
use crate::overlay::Badge;
use crate::panel::View;
use crate::tab::Tab;
use crate::theme::Tone;

pub struct Job {
    pub entry: Entry,
    pub phase: Phase,
    /// The target, and once the answer has landed, the result.
    pub anchor: Rc<Anchor>,
    /// The job whose result this one revises.
    pub revises: Option<u64>,
    /// Whether anything is drawn for it in the script.
    pub is_shown: bool,
    /// Set while only the summary of a result is shown: the buffer's version, as the next edit takes it away.
    pub summary_at: Option<u32>,
    pub started: Instant,
    tab: Weak<Tab>,
}

pub enum Phase {
    Gathering(Box<(Gathering, Order)>),
    Running(Task<Update>),
    Held(Box<Held>),
    Landed {
        lineage: Box<Lineage>,
        thread: Option<Box<Thread>>,
    },
    Ended,
}

/// An answer that waits for the user's word.
pub struct Held {
    pub checked: Checked,
    pub lineage: Lineage,
    pub thread: Option<Thread>,
    /// The diff that the user is shown.
    pub rows: Vec<Row>,
}

impl Job {
    pub fn new(entry: Entry, tab: &Rc<Tab>, target: &Target) -> Self {
        let anchor = Rc::new(Anchor::new(&mut tab.document(), target));
        Self {
            entry,
            phase: Phase::Ended,
            anchor,
            revises: None,
            is_shown: true,
            summary_at: None,
            started: Instant::now(),
            tab: Rc::downgrade(tab),
        }
    }

    pub fn is_in(&self, tab: &Rc<Tab>) -> bool {
        self.tab.as_ptr() == Rc::as_ptr(tab)
    }

    pub fn tab(&self) -> Option<Rc<Tab>> {
        self.tab.upgrade().filter(|tab| tab.is_open())
    }

    pub fn place(&self) -> Option<(Rc<Tab>, Target)> {
        let tab = self.tab()?;
        let target = self.anchor.locate(&tab.document())?;
        Some((tab, target))
    }

    pub fn has_caret(&self) -> bool {
        self.place()
            .is_some_and(|(tab, target)| target.touches(tab.caret_line()))
    }

    pub fn is_intact(&self) -> bool {
        self.tab()
            .is_some_and(|tab| self.anchor.intact(&tab.document()).is_some())
    }

    /// True if asking for this would pay for the same answer twice.
    pub fn is_doing(&self, intent: &Intent, target: &Target) -> bool {
        let is_there = || self.place().is_some_and(|(_, own)| own == *target) && self.is_intact();
        self.entry.is_running() && self.entry.intent == *intent && is_there()
    }

    pub fn allows(&self, action: Action) -> bool {
        match action {
            Action::Accept | Action::Reject => matches!(self.phase, Phase::Held(_)),
            Action::Cancel => self.entry.is_running(),
            Action::Copy => !self.entry.answer.is_empty(),
            Action::Jump => self.tab().is_some(),
            // A result that has been revised since belongs to the later job.
            Action::Retry
                if self.entry.status == Status::Applied && matches!(self.phase, Phase::Ended) =>
            {
                false
            }
            Action::Retry => !self.entry.is_running() && self.place().is_some(),
            _ => false,
        }
    }

    /// Looks at the job's place after an edit, and returns whether the job changed.
    pub fn review(&mut self) -> bool {
        let is_gone = self.is_shown && self.place().is_none();
        // A message about text that the user has since worked on is in the way.
        let is_stale = self.is_shown
            && match self.summary_at {
                Some(version) => self
                    .tab()
                    .is_some_and(|tab| tab.edit.get_version() != version),
                None => {
                    matches!(self.phase, Phase::Ended | Phase::Landed { .. })
                        && self.has_caret()
                        && !self.is_intact()
                }
            };
        if is_gone && self.entry.is_running() {
            self.end(Status::Cancelled, "Its marker or script is gone.");
        } else if is_gone || is_stale {
            self.dismiss();
        }
        is_gone || is_stale
    }

    /// Takes the job off the script, stopping or rejecting it if need be.
    pub fn dismiss(&mut self) {
        match self.phase {
            Phase::Gathering(_) | Phase::Running(_) => {
                self.end(Status::Cancelled, "Nothing was changed.")
            }
            Phase::Held(_) => (self.phase, self.entry.status) = (Phase::Ended, Status::Rejected),
            Phase::Landed { .. } | Phase::Ended => {}
        }
        self.is_shown = false;
    }

    /// Stops the work, and tells Output.
    pub fn end(&mut self, status: Status, message: &str) {
        if self.entry.is_running() {
            self.entry.elapsed = self.started.elapsed();
        }
        self.entry.end(status, message);
        self.phase = Phase::Ended;
        self.is_shown = matches!(status, Status::Held(_) | Status::Declined | Status::Failed);
        godot_print!("{}", self.entry.report());
    }

    pub fn copy(&self) {
        DisplayServer::singleton().clipboard_set(&self.entry.answer);
    }

    pub fn jump(&self) {
        let Some(tab) = self.tab() else { return };
        let line = self
            .place()
            .map_or(-1, |(_, target)| target.headline() as i32 + 1);
        let mut editor = EditorInterface::singleton();
        editor.set_main_screen_editor("Script");
        editor.edit_script_ex(&tab.script).line(line).done();
    }

    pub fn badge(&self, shortcuts: &Shortcuts) -> Option<Badge> {
        let entry = Some(&self.entry).filter(|_| self.is_shown)?;
        let keys = |verb: &str| format!("{} {verb}", shortcuts.name(Action::Accept));
        let (tone, text) = match entry.status {
            Status::Running(_) => (Tone::Busy, entry.progress()),
            Status::Held(Hold::Review) => (Tone::Busy, format!("Ready: {}.", keys("accepts"))),
            Status::Held(Hold::Conflict) => (
                Tone::Warning,
                format!(
                    "You edited this, so the answer waits: {}.",
                    keys("applies it")
                ),
            ),
            Status::Held(Hold::Errors) => (
                Tone::Bad,
                format!("Does not compile: {}.", keys("applies it anyway")),
            ),
            Status::Applied if self.summary_at.is_none() => (Tone::Warning, entry.notes.join(" ")),
            Status::Declined => (Tone::Warning, format!("Declined: {}", entry.message)),
            status => (Tone::of(status), entry.message.clone()),
        };
        Some(Badge {
            anchor: Rc::clone(&self.anchor),
            label: Label {
                tone,
                text,
                spinner: entry.is_running().then_some(entry.elapsed.as_secs_f32()),
            },
            is_tinted: matches!(entry.status, Status::Running(_) | Status::Held(_)),
            preview: answer::preview(&entry.stream),
        })
    }

    pub fn view(&self) -> View<'_> {
        let rows = if let Phase::Held(held) = &self.phase {
            held.rows.as_slice()
        } else {
            &[]
        };
        View {
            entry: &self.entry,
            rows,
            allows: Box::new(|action| self.allows(action)),
        }
    }
}
