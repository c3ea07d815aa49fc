//! The panel's right side: a request's buttons, and below them the page that is on show.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use godex::session::{Action, Job, JobId, Session};
use godex::worker::SetupItem;
use godot::classes::scroll_container::ScrollMode;
use godot::classes::{Button, HFlowContainer, HSplitContainer, ScrollContainer, VBoxContainer};
use godot::prelude::*;

use super::widgets::{add, button, expanded};
use super::{pages, redraw};
use crate::actions::Shortcuts;
use crate::link::{Link, Queued};

/// Each button's action, text, icon and tooltip.
const BUTTONS: [(Action, &str, &str, &str); 6] = [
    (
        Action::Accept,
        "Accept",
        "ImportCheck",
        "Apply this change as one undo step",
    ),
    (
        Action::Reject,
        "Reject",
        "Close",
        "Leave the script as it is",
    ),
    (Action::Cancel, "Cancel", "Stop", "Stop this request"),
    (Action::Copy, "Copy", "ActionCopy", "Copy the answer"),
    (Action::Retry, "", "Reload", "Ask again"),
    (Action::Jump, "", "Script", "Go to its place in the script"),
];

pub struct Detail {
    bar: Gd<HFlowContainer>,
    buttons: Vec<(Action, Gd<Button>)>,
    shows_sent: Gd<Button>,
    scroll: Gd<ScrollContainer>,
    page: Option<ShownPage>,
    /// The request that the buttons act on.
    job: Rc<Cell<JobId>>,
}

struct ShownPage {
    node: Gd<VBoxContainer>,
    /// The hash of what it was made from.
    content: u64,
}

impl Detail {
    /// The buttons' shortcuts work while the keyboard is inside `panel`.
    pub fn new(
        parent: &mut Gd<HSplitContainer>,
        link: &Link,
        shortcuts: &Shortcuts,
        panel: &Gd<Node>,
    ) -> Self {
        let mut column = add(parent, expanded(VBoxContainer::new_alloc()));
        let mut bar = add(&mut column, HFlowContainer::new_alloc());
        let job = Rc::new(Cell::new(JobId(0)));
        let mut buttons = Vec::new();
        for (action, text, icon, tooltip) in BUTTONS {
            let job = Rc::clone(&job);
            let pressed = link.queueing(move || Queued::PanelCommand(action, job.get()));
            let mut button = add(&mut bar, button(text, icon, tooltip, &pressed));
            button.set_shortcut(shortcuts.get(action));
            button.set_shortcut_context(panel);
            buttons.push((action, button));
        }
        let shows_sent = button(
            "",
            "GuiVisibilityVisible",
            "See exactly what was sent",
            &redraw(link),
        );
        let mut shows_sent = add(&mut bar, shows_sent);
        shows_sent.set_toggle_mode(true);

        let mut scroll = add(&mut column, expanded(ScrollContainer::new_alloc()));
        scroll.set_horizontal_scroll_mode(ScrollMode::DISABLED);
        scroll.set_follow_focus(true);
        Self {
            bar,
            buttons,
            shows_sent,
            scroll,
            page: None,
            job,
        }
    }

    pub fn first_button(&self) -> Option<Gd<Button>> {
        let mut buttons = self.buttons.iter().map(|(_, button)| button);
        buttons.find(|button| button.is_visible_in_tree()).cloned()
    }

    pub fn show_request(&mut self, session: &Session, job: &Job) {
        if self.job.replace(job.id) != job.id {
            self.shows_sent.set_pressed_no_signal(false);
        }
        self.bar.show();
        for (action, button) in &mut self.buttons {
            button.set_visible(session.allows(job, *action));
        }
        let record = &job.record;
        self.shows_sent.set_visible(!record.sent.is_empty());

        if self.shows_sent.is_pressed() {
            if let Some(mut page) = self.new_page((job.id, &record.sent)) {
                pages::fill_transcript(&mut page, record);
            }
            return;
        }
        let content = (
            job.id,
            job.state.name(),
            job.message(),
            record.notes(),
            job.rows(),
        );
        if let Some(mut page) = self.new_page(content) {
            pages::fill_request(&mut page, job);
        }
    }

    pub fn show_setup(&mut self, items: &[SetupItem]) {
        self.bar.hide();
        if let Some(mut page) = self.new_page(("setup", items)) {
            pages::fill_setup(&mut page, items);
        }
    }

    pub fn show_welcome(&mut self, shortcuts: &Shortcuts) {
        self.bar.hide();
        if let Some(mut page) = self.new_page("welcome") {
            pages::fill_welcome(&mut page, shortcuts);
        }
    }

    /// An empty page, or none if the one on show was made from the same `content`.
    fn new_page(&mut self, content: impl Hash) -> Option<Gd<VBoxContainer>> {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        let content = hasher.finish();
        if self
            .page
            .as_ref()
            .is_some_and(|page| page.content == content)
        {
            return None;
        }
        if let Some(old) = self.page.take() {
            old.node.free();
        }
        self.scroll.set_v_scroll(0);
        let node = add(&mut self.scroll, expanded(VBoxContainer::new_alloc()));
        self.page = Some(ShownPage {
            node: node.clone(),
            content,
        });
        Some(node)
    }
}
